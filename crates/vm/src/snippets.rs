//! Blocks that are not part of the project, run in a live VM.

use std::collections::BTreeSet;
use std::sync::Arc;

use greenflag_sb3::catalogue::{self, Shape};
use greenflag_sb3::tree::{Block, Scalar};

use crate::Vm;
use crate::bytecode::Function;
use crate::lower::Lowering;
use crate::value::Value;

/// Blocks made ready for one sprite and its clones. It works in the VM that prepared it, and in later copies of that.
#[derive(Clone)]
pub struct Snippet {
    index: usize,
    function: Arc<Function>,
    is_reporter: bool,
}

impl Snippet {
    /// Whether it is for [`Vm::report`] rather than [`Vm::start_snippet`].
    pub fn is_reporter(&self) -> bool {
        self.is_reporter
    }
}

fn is_reporter(block: &Block) -> bool {
    match block.opcode.as_str() {
        "procedures_call" => block.mutation.as_ref().is_some_and(|mutation| mutation.contains_key("return")),
        opcode => catalogue::get(opcode).is_some_and(|spec| matches!(spec.shape, Shape::Reporter | Shape::Boolean)),
    }
}

impl Vm {
    pub(crate) fn target_with_id(&self, id: u64) -> Result<u32, String> {
        let found = self.targets.alive.iter().find(|&&target| self.targets[target].id == id);
        found.copied().ok_or_else(|| "that clone no longer exists".to_owned())
    }

    /// Takes a stack with no hat, or one reporter. Names mean what they do in that target's own scripts.
    pub fn prepare(&mut self, target_id: u64, blocks: &[Block]) -> Result<Snippet, String> {
        let target = self.target_with_id(target_id)?;
        let (sprite, names) = (self.targets[target].sprite, &self.program.names);
        let mut missing = names.first_missing(sprite, blocks);
        for block in blocks {
            block.visit(&mut |block| {
                if let Some(code) = block.proccode().filter(|code| names.procedure(sprite, code).is_none()) {
                    missing.get_or_insert_with(|| format!("custom block \"{code}\""));
                }
            });
        }
        if let Some(missing) = missing {
            return Err(format!("{} has no {missing}", self.sprite_of(target).name));
        }

        let (mut unknown, mut intern) = (BTreeSet::new(), |text: &str| {
            let text = self.texts.add_str(text);
            self.program.symbols.canonical(&self.texts, text)
        });
        let is_reporter = matches!(blocks, [block] if is_reporter(block));
        let lowered = Lowering::new(names, sprite, &mut intern, &mut unknown).snippet(blocks, is_reporter);
        if let Some(opcode) = unknown.first() {
            return Err(format!("the block {opcode} cannot be run here"));
        }
        let function = Arc::new(lowered.into_function());
        let snippets = &mut Arc::make_mut(&mut self.program).snippets;
        snippets.push(Arc::clone(&function));
        Ok(Snippet { index: snippets.len() - 1, function, is_reporter })
    }

    /// The target's index and the snippet's function.
    fn locate(&self, snippet: &Snippet, target_id: u64) -> Result<(u32, u32), String> {
        let target = self.target_with_id(target_id)?;
        let is_own = self.program.snippets.get(snippet.index).is_some_and(|own| Arc::ptr_eq(own, &snippet.function));
        if !is_own || snippet.function.sprite != self.targets[target].sprite {
            return Err("the blocks were prepared for another run or another sprite".to_owned());
        }
        Ok((target, (self.program.functions.len() + snippet.index) as u32))
    }

    /// What a reporter gives now. No time passes.
    pub fn report(&mut self, snippet: &Snippet, target_id: u64) -> Result<Scalar, String> {
        self.outcome(snippet, target_id).map(|value| self.texts.scalar(value))
    }

    /// Whether `if` would take what a reporter gives now as true.
    pub fn holds(&mut self, snippet: &Snippet, target_id: u64) -> Result<bool, String> {
        self.outcome(snippet, target_id).map(|value| self.texts.truth(value))
    }

    fn outcome(&mut self, snippet: &Snippet, target_id: u64) -> Result<Value, String> {
        let (target, function) = self.locate(snippet, target_id)?;
        let value = self.evaluate(&Arc::clone(&self.program), target, function).filter(|_| snippet.is_reporter);
        value.ok_or_else(|| "the blocks give no value at once".to_owned())
    }

    /// Runs a stack until it first yields or waits. Returns whether it finished; if not, it goes on as a thread.
    pub fn start_snippet(&mut self, snippet: &Snippet, target_id: u64) -> Result<bool, String> {
        let (target, function) = self.locate(snippet, target_id)?;
        let id = self.threads.create(target, None, function);
        self.threads.list.push(id);
        self.threads.issue_ticket(id);
        self.step.has_stopped_threads = true;
        self.note_change();
        Ok(self.take_turn_aside(&Arc::clone(&self.program), id))
    }
}
