//! Where compiled code can be entered, and what each loop keeps in registers from one turn to the next.

use std::ops::Range;

use greenflag_vm::bytecode::{Instruction, Node, Operand, Space};

use crate::cache::{Cached, Cell, Fact};
use crate::integers::{TERM_BITS, has_whole_form};
use crate::plan::Body;

/// x86-64 has 16 floating-point registers, and formulas need some.
const MOST_CARRIED: usize = 9;
const MOST_INDEXES: usize = 4;
/// A loop that uses more cells than this is too long for a few reloads to matter.
const MOST_TRACKED: usize = 64;

impl Body<'_> {
    /// The head of each loop, and the point just after each real call, with what is in registers there.
    pub fn entries(&self) -> Vec<(u32, Cached)> {
        let mut entries: Vec<(u32, Cached)> = Vec::new();
        let mut outer: Vec<(u32, Vec<Use>)> = Vec::new();
        // Backwards, so that a loop comes before those inside it.
        for (pc, instruction) in (0..self.function.code.len() as u32).zip(&self.function.code).rev() {
            outer.retain(|&(head, _)| head <= pc);
            let entry = match *instruction {
                Instruction::Loop { to } if self.start.is_warp() => {
                    let carried = self.carried(to..pc, outer.last().map_or(&[], |(_, uses)| uses));
                    let cached = cached_at_head(&carried, !self.function.is_irregular(to));
                    outer.push((to, carried));
                    (to, cached)
                }
                Instruction::Loop { to } => (to, Cached::default()),
                Instruction::Call { .. } if self.inlined_at(pc).is_none() => (pc + 1, Cached::default()),
                _ => continue,
            };
            if entries.iter().all(|(known, _)| *known != entry.0) {
                entries.push(entry);
            }
        }
        entries
    }

    /// What a loop reads before it writes it, then what the loop around it is changing.
    fn carried(&self, code: Range<u32>, outer: &[Use]) -> Vec<Use> {
        let mut usage = Usage(Vec::new());
        if !usage.scan(self, code) {
            return Vec::new();
        }
        let passing = outer.iter().filter(|it| it.is_written && usage.0.iter().all(|own| own.cell != it.cell));
        let passing: Vec<Use> = passing.copied().collect();
        let mut carried: Vec<Use> = usage.0.into_iter().filter(|it| it.is_read_first).collect();
        // Those that change come first: reading them back from memory would hold up the next turn.
        carried.sort_by_key(|it| !it.is_written);
        carried.extend(passing);
        carried.truncate(MOST_CARRIED);
        carried
    }
}

fn cached_at_head(carried: &[Use], may_bet: bool) -> Cached {
    let values = carried.iter().map(|it| (it.cell, Fact::number_if(it.is_number && may_bet)));
    let indexes = carried.iter().filter_map(|it| it.cell.whole().zip(it.index_bits.map(Fact::Within)));
    let indexes = indexes.take(if may_bet { MOST_INDEXES } else { 0 });
    Cached(values.chain(indexes).chain((!carried.is_empty()).then_some((Cell::Fuel, Fact::Nothing))).collect())
}

#[derive(Clone, Copy)]
struct Use {
    cell: Cell,
    is_read_first: bool,
    is_written: bool,
    /// Whether the loop bets that it is a number, and only ever sets it to one.
    is_number: bool,
    /// Its bound, if it is part of the index of a list or text.
    index_bits: Option<u32>,
}

struct Usage(Vec<Use>);

impl Usage {
    /// Returns false on meeting a call, which registers would not survive.
    fn scan(&mut self, body: &Body, mut code: Range<u32>) -> bool {
        code.all(|pc| {
            let bets = !body.function.is_irregular(pc);
            match body.function.code[pc as usize] {
                Instruction::Set { place, value } => {
                    self.operand(body, value, bets, false);
                    let node = (value.space == Space::Node).then(|| body.function.nodes[value.index as usize]);
                    let constant =
                        (value.space == Space::Constant).then(|| body.function.constants[value.index as usize]);
                    let is_number = (bets && matches!(node, Some(Node::Arithmetic(..) | Node::Math(..))))
                        || constant.is_some_and(|constant| !constant.double().is_nan());
                    self.write(body.cell(place), is_number);
                }
                Instruction::Replace { index, item, .. } => {
                    self.index(body, index, bets);
                    self.operand(body, item, bets, false);
                }
                Instruction::Push { item: it, .. }
                | Instruction::Delete { index: it, .. }
                | Instruction::Branch { test: it, .. } => {
                    self.operand(body, it, bets, false);
                }
                Instruction::StartCount { slot, times } => {
                    self.operand(body, times, bets, bets);
                    self.write(Cell::Counter(body.offset + slot), false);
                }
                Instruction::Count { slot, .. } => {
                    self.read(Cell::Counter(body.offset + slot), false);
                    self.write(Cell::Counter(body.offset + slot), false);
                }
                Instruction::Call { .. } => {
                    return body.inlined_at(pc).is_some_and(|it| self.scan(it, 0..it.function.code.len() as u32));
                }
                Instruction::Block { .. } => return false,
                Instruction::Nop | Instruction::Jump { .. } | Instruction::Loop { .. } | Instruction::Return => {}
            }
            self.0.len() <= MOST_TRACKED
        })
    }

    fn read(&mut self, cell: Cell, is_number: bool) {
        if self.0.iter().all(|it| it.cell != cell) {
            self.0.push(Use { cell, is_read_first: true, is_written: false, is_number, index_bits: None });
        }
    }

    fn write(&mut self, cell: Cell, is_number: bool) {
        match self.0.iter_mut().find(|it| it.cell == cell) {
            Some(known) => (known.is_written, known.is_number) = (true, known.is_number && is_number),
            None => self.0.push(Use { cell, is_read_first: false, is_written: true, is_number, index_bits: None }),
        }
    }

    fn index(&mut self, body: &Body, index: Operand, bets: bool) {
        self.operand(body, index, bets, bets);
        let mut cells = Vec::new();
        if !bets || !has_whole_form(body, index, TERM_BITS, &mut cells) {
            return;
        }
        for (cell, bits) in cells {
            if let Some(known) = self.0.iter_mut().find(|it| it.cell == cell) {
                known.index_bits = Some(known.index_bits.map_or(bits, |known| known.min(bits)));
            }
        }
    }

    /// `bets` is whether the instruction bets on numbers, and `is_number` whether it does so on this operand.
    fn operand(&mut self, body: &Body, operand: Operand, bets: bool, is_number: bool) {
        match operand.space {
            Space::Constant => {}
            Space::Node => match body.function.nodes[operand.index as usize] {
                Node::Arithmetic(_, a, b) | Node::Compare(_, a, b) => {
                    self.operand(body, a, bets, bets);
                    self.operand(body, b, bets, bets);
                }
                Node::Letter { position, text } => {
                    self.index(body, position, bets);
                    self.operand(body, text, bets, false);
                }
                Node::Math(_, number) => self.operand(body, number, bets, bets),
                Node::Item(_, index) => self.index(body, index, bets),
                Node::And(a, b) | Node::Or(a, b) => {
                    [a, b].into_iter().for_each(|it| self.operand(body, it, bets, false))
                }
                Node::Length(it) | Node::Not(it) => self.operand(body, it, bets, false),
                Node::ListLength(_) => {}
            },
            _ => self.read(body.cell(operand), is_number),
        }
    }
}
