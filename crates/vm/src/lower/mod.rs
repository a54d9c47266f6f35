//! Script trees to bytecode. Every oddity of a file is settled here, once.

mod control;
mod data;
mod literals;
mod operands;
mod primitives;
mod procedures;

use std::collections::BTreeSet;

use greenflag_sb3::tree::{self, Block};

pub(crate) use literals::Tells;

use crate::bytecode::{FIRST_ARGUMENT, Function, Instruction, ListId, Node, Operand, RESULT_SLOT, Site, Space};
use crate::monitors::Data;
use crate::program::{Names, Procedure, Sprite};
use crate::text::{Texts, word};
use crate::value::Value;

/// A function, with what [`link`] needs to know about it.
#[derive(Default)]
pub(crate) struct Lowered {
    function: Function,
    /// Operands of blocks that can tell a number from its text.
    observed: Vec<(Operand, Tells)>,
    /// Where `... of` blocks are, and the names that they read.
    property_reads: Vec<(u32, Value)>,
    inserted: Vec<(ListId, Operand)>,
    /// Lists that are used as one text.
    joined_lists: Vec<ListId>,
    /// What it shows or hides the monitor of.
    pub monitored: Vec<Data>,
}

impl Lowered {
    pub fn into_function(mut self) -> Function {
        self.function.irregular = self.function.code.iter().map(|_| false.into()).collect();
        self.function
    }
}

/// The steps that need the whole program.
pub(crate) fn link(mut lowered: Vec<Lowered>, sprites: &mut [Sprite], texts: &Texts) -> Vec<Function> {
    literals::turn_into_numbers(&mut lowered, sprites, texts);
    let mut functions: Vec<Function> = lowered.into_iter().map(Lowered::into_function).collect();
    procedures::mark_recursive_calls(&mut functions);
    functions
}

pub(crate) struct Lowering<'a> {
    names: &'a Names,
    sprite: u32,
    intern: &'a mut dyn FnMut(&str) -> Value,
    /// Opcodes that mean nothing here.
    unknown: &'a mut BTreeSet<String>,
    out: Lowered,
    parameters: &'a [String],
    next_slot: u32,
    site: Site,
    /// Where the statement being lowered starts.
    statement_start: u32,
    operand_depth: u32,
}

impl<'a> Lowering<'a> {
    pub fn new(
        names: &'a Names,
        sprite: u32,
        intern: &'a mut dyn FnMut(&str) -> Value,
        unknown: &'a mut BTreeSet<String>,
    ) -> Lowering<'a> {
        let function = Function { sprite, frame_size: FIRST_ARGUMENT, ..Function::default() };
        Lowering {
            names,
            sprite,
            intern,
            unknown,
            out: Lowered { function, ..Lowered::default() },
            parameters: &[],
            next_slot: FIRST_ARGUMENT,
            site: Site { block: 0, depth: 0 },
            statement_start: 0,
            operand_depth: 0,
        }
    }

    /// `blocks` start with the hat.
    pub fn script(mut self, blocks: &[Block]) -> Lowered {
        self.begin(&blocks[0], describe_hat(&blocks[0]));
        self.statements(&blocks[1..]);
        self.finish()
    }

    /// `blocks` start with the definition.
    pub fn procedure(mut self, procedure: &'a Procedure, blocks: &[Block]) -> Lowered {
        self.begin(&blocks[0], format!("define {}", procedure.code));
        self.parameters = &procedure.names[..procedure.names.len().min(procedure.ids.len())];
        self.out.function.is_warp = procedure.is_warp;
        self.out.function.parameters = procedure.ids.len() as u32;
        self.reserve(procedure.ids.len() as u32);
        self.statements(&blocks[1..]);
        self.finish()
    }

    /// A function that leaves the value of an edge-triggered hat's test in its result slot.
    pub fn hat_test(mut self, hat: &Block) -> Lowered {
        self.begin(hat, describe_hat(hat));
        let value = self.reporter(hat);
        self.assign(Operand::slot(RESULT_SLOT), value);
        self.finish()
    }

    /// Blocks with no hat: a stack, or one reporter whose value is left in the result slot.
    pub fn snippet(mut self, blocks: &[Block], is_reporter: bool) -> Lowered {
        self.begin(&Block::default(), "blocks run from outside".to_owned());
        if is_reporter {
            let value = self.reporter(&blocks[0]);
            self.assign(Operand::slot(RESULT_SLOT), value);
        } else {
            self.statements(blocks);
        }
        self.finish()
    }

    fn begin(&mut self, hat: &Block, title: String) {
        self.out.function.title = title;
        self.out.function.block_ids.push(hat.id.clone().unwrap_or_default());
    }

    fn finish(mut self) -> Lowered {
        self.emit(Instruction::Return);
        self.out
    }

    fn statements(&mut self, blocks: &[Block]) {
        let (outer_site, outer_start, first_free) = (self.site, self.statement_start, self.next_slot);
        for block in blocks {
            self.site.block = self.out.function.block_ids.len() as u32;
            self.out.function.block_ids.push(block.id.clone().unwrap_or_default());
            let start = self.here();
            self.statement_start = start;
            if !self.control_statement(block) && !self.data_statement(block) && !self.command(block) {
                self.reporter(block);
            }
            if self.here() == start {
                self.emit(Instruction::Nop);
            }
            self.next_slot = first_free;
        }
        (self.site, self.statement_start) = (outer_site, outer_start);
    }

    fn substack(&mut self, block: &Block, name: &str) {
        if let Some(tree::Operand::Blocks(blocks)) = block.input(name) {
            self.site.depth += 1;
            self.statements(blocks);
            self.site.depth -= 1;
        }
    }

    fn here(&self) -> u32 {
        self.out.function.code.len() as u32
    }

    fn emit(&mut self, instruction: Instruction) -> u32 {
        self.out.function.code.push(instruction);
        self.out.function.sites.push(self.site);
        self.here() - 1
    }

    /// Points earlier jumps at the next instruction.
    fn land(&mut self, jumps: impl IntoIterator<Item = u32>) {
        let here = self.here();
        for jump in jumps {
            match &mut self.out.function.code[jump as usize] {
                Instruction::Jump { to } | Instruction::Branch { to, .. } | Instruction::Count { exit: to, .. } => {
                    *to = here;
                }
                other => unreachable!("{other:?} is not a forward jump"),
            }
        }
    }

    /// The first of some slots that stay free until the statement ends.
    fn reserve(&mut self, count: u32) -> u32 {
        self.next_slot += count;
        self.out.function.frame_size = self.out.function.frame_size.max(self.next_slot);
        self.next_slot - count
    }

    fn temporary(&mut self) -> Operand {
        Operand::slot(self.reserve(1))
    }

    /// Each use gets a constant of its own, since [`literals`] may turn just some of them into numbers.
    fn constant(&mut self, value: impl Into<Value>) -> Operand {
        self.out.function.constants.push(value.into());
        Operand { space: Space::Constant, index: self.out.function.constants.len() as u32 - 1 }
    }

    /// What an empty slot or a block without a value gives.
    fn undefined(&mut self) -> Operand {
        self.constant(word::UNDEFINED)
    }

    fn node(&mut self, node: Node) -> Operand {
        self.out.function.nodes.push(node);
        Operand { space: Space::Node, index: self.out.function.nodes.len() as u32 - 1 }
    }

    fn assign(&mut self, place: Operand, value: Operand) {
        let is_temporary = value.space == Space::Slot && value.index >= FIRST_ARGUMENT + self.out.function.parameters;
        match self.out.function.code.last_mut() {
            // The value was just computed for this, so it can skip its temporary.
            Some(Instruction::Block { result: Some(result), .. }) if is_temporary && *result == value => {
                *result = place
            }
            _ => {
                self.emit(Instruction::Set { place, value });
            }
        }
    }
}

fn describe_hat(hat: &Block) -> String {
    let choice = hat.fields.first().map(|field| field.value.to_string()).unwrap_or_default();
    match hat.opcode.as_str() {
        "event_whenflagclicked" => "when flag clicked".to_owned(),
        "event_whenthisspriteclicked" => "when this sprite clicked".to_owned(),
        "event_whenstageclicked" => "when stage clicked".to_owned(),
        "control_start_as_clone" => "when I start as a clone".to_owned(),
        "event_whentouchingobject" => "when this sprite touches".to_owned(),
        "event_whengreaterthan" => format!("when [{} v] >", choice.to_lowercase()),
        "event_whenkeypressed" => format!("when [{choice} v] key pressed"),
        "event_whenbackdropswitchesto" => format!("when backdrop switches to [{choice} v]"),
        "event_whenbroadcastreceived" => format!("when I receive [{choice} v]"),
        other => other.to_owned(),
    }
}
