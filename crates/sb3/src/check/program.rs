//! A project's blocks, listed once for all rules, each with where it lies.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Place, starts_with_hat};
use crate::catalogue::{self, Shape};
use crate::tree::{Block, Operand, Script};
use crate::{Project, Scalar};

pub(super) struct Program<'a> {
    pub project: &'a Project,
    pub scripts: &'a [Vec<Script>],
    /// Every block but the shadows, in reading order.
    pub all: Vec<Use<'a>>,
    /// The script that defines each custom block of each target.
    pub definitions: FxHashMap<(usize, &'a str), usize>,
    /// The scripts that have a hat, and the definitions that those reach.
    live: FxHashSet<(usize, usize)>,
    /// A block that can run is another editor's, and so might do anything.
    pub has_foreign_blocks: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub target: usize,
    pub script: usize,
    pub hat: &'a Block,
    /// The block of the stack that is or holds this one.
    pub statement: &'a Block,
    pub block: &'a Block,
    /// It lies in a loop that goes on for as long as the game does.
    pub in_game_loop: bool,
}

impl Use<'_> {
    pub fn place(&self) -> Place {
        Place { script: self.script, block: self.statement.id.clone().unwrap_or_default() }
    }
}

impl<'a> Program<'a> {
    pub fn new(project: &'a Project, scripts: &'a [Vec<Script>]) -> Self {
        let (mut all, mut definitions, mut unvisited) = (Vec::new(), FxHashMap::default(), Vec::new());
        for (target, of_target) in scripts.iter().enumerate() {
            for (script, saved) in of_target.iter().enumerate() {
                let Some(hat) = saved.blocks.first() else { continue };
                let top = Use { target, script, hat, statement: hat, block: hat, in_game_loop: false };
                list(&saved.blocks, top, true, &mut all);
                match hat.prototype().and_then(Block::proccode) {
                    Some(code) => _ = definitions.entry((target, code)).or_insert(script),
                    None if starts_with_hat(saved) => unvisited.push((target, script)),
                    None => {}
                }
            }
        }
        let mut live: FxHashSet<_> = unvisited.iter().copied().collect();
        while let Some((target, script)) = unvisited.pop() {
            scripts[target][script].visit(&mut |block| {
                let called = block.proccode().and_then(|code| definitions.get(&(target, code)));
                unvisited.extend(called.map(|&script| (target, script)).filter(|&called| live.insert(called)));
            });
        }
        let is_foreign =
            |it: &Use| live.contains(&(it.target, it.script)) && catalogue::get(&it.block.opcode).is_none();
        Program { project, scripts, has_foreign_blocks: all.iter().any(is_foreign), all, definitions, live }
    }

    pub fn is_live(&self, at: &Use) -> bool {
        self.live.contains(&(at.target, at.script))
    }

    /// The blocks that can run.
    pub fn live(&self) -> impl Iterator<Item = &Use<'a>> {
        self.all.iter().filter(|at| self.is_live(at))
    }

    pub fn live_of(&self, opcodes: &[&str]) -> impl Iterator<Item = &Use<'a>> {
        self.all.iter().filter(|at| opcodes.contains(&at.block.opcode.as_str()) && self.is_live(at))
    }
}

fn list<'a>(blocks: &'a [Block], around: Use<'a>, is_stack: bool, all: &mut Vec<Use<'a>>) {
    for block in blocks.iter().filter(|block| !block.shadow && block.opcode != "procedures_prototype") {
        let mut at = Use { block, statement: if is_stack { block } else { around.statement }, ..around };
        all.push(at);
        // A `repeat until` that never waits is likelier to lay out a grid than to run the game.
        let waits = || stack(block, "SUBSTACK").iter().any(|inner| inner.opcode == "control_wait");
        at.in_game_loop |= block.opcode == "control_forever" || block.opcode == "control_repeat_until" && waits();
        for input in &block.inputs {
            if let Some(Operand::Blocks(inner)) = &input.value {
                list(inner, at, input.name.starts_with("SUBSTACK"), all);
            }
        }
    }
}

pub(super) fn stack<'a>(block: &'a Block, input: &str) -> &'a [Block] {
    if let Some(Operand::Blocks(blocks)) = block.input(input) { blocks } else { &[] }
}

pub(super) fn field(block: &Block, name: &str) -> String {
    block.field(name).map(|field| field.value.to_string()).unwrap_or_default()
}

/// What an input is set to, unless a reporter computes it.
pub(super) fn constant(block: &Block, input: &str) -> Option<Scalar> {
    match block.input(input)? {
        Operand::Literal(_, value) => Some(value.clone()),
        Operand::Broadcast(message) => Some(message.name.as_str().into()),
        Operand::Blocks(blocks) => {
            let menu = blocks.first()?;
            let is_menu = catalogue::get(&menu.opcode).is_some_and(|spec| spec.shape == Shape::Menu);
            menu.fields.first().filter(|_| is_menu).map(|field| field.value.clone())
        }
        Operand::Variable(_) | Operand::List(_) => None,
    }
}
