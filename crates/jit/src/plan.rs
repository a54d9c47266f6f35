//! What to inline, and what each loop keeps in registers.

use greenflag_vm::bytecode::{Function, Instruction, Node, Operand, Position, Space};
use greenflag_vm::native::INLINE_SLOTS;

use crate::cache::Cell;

const LONGEST_INLINED: usize = 64;
/// The instructions that inlining may add to one function.
const INLINE_BUDGET: usize = 192;
const DEEPEST_INLINING: u32 = 3;
/// Half of the 16 floating-point registers of x86-64.
const MOST_CARRIED: usize = 8;

/// One copy of a function's code: that of the function being compiled, or of a call inlined in it.
pub(crate) struct Body<'a> {
    pub function: &'a Function,
    pub start: Position,
    /// Where its frame starts within the compiled function's.
    pub offset: u32,
    /// By the `pc` of the call.
    inlined: Vec<(u32, Body<'a>)>,
}

impl<'a> Body<'a> {
    pub fn plan(functions: &'a [Function], start: Position) -> Body<'a> {
        let function = &functions[start.function() as usize];
        let mut root = Body { function, start, offset: 0, inlined: Vec::new() };
        let mut budget = INLINE_BUDGET;
        // A level at a time, so that the first call does not spend the whole budget on its own callees.
        for level in 0..DEEPEST_INLINING {
            root.inline_level(functions, level, function.frame_size + INLINE_SLOTS, &[], &mut budget);
        }
        root
    }

    fn inline_level(&mut self, functions: &'a [Function], level: u32, slots: u32, outer: &[u32], budget: &mut usize) {
        let within = [outer, &[self.start.function()]].concat();
        if level > 0 {
            return self
                .inlined
                .iter_mut()
                .for_each(|(_, it)| it.inline_level(functions, level - 1, slots, &within, budget));
        }
        for (pc, instruction) in (0..).zip(&self.function.code) {
            let Instruction::Call { function: id, base, recursive } = *instruction else { continue };
            let (function, offset) = (&functions[id as usize], self.offset + base);
            let start = self.callee_start(functions, id);
            let is_small = function.code.len() <= LONGEST_INLINED.min(*budget) && offset + function.frame_size <= slots;
            // A recursive function is unrolled just once.
            let is_unrolled = within.iter().filter(|&&it| it == id).count() > 1;
            if is_small && !is_unrolled && (start.is_warp() || !recursive) && !function.code.iter().any(is_loop) {
                *budget -= function.code.len();
                self.inlined.push((pc, Body { function, start, offset, inlined: Vec::new() }));
            }
        }
    }

    pub fn callee_start(&self, functions: &[Function], callee: u32) -> Position {
        Position::new(callee, 0, self.start.is_warp() || functions[callee as usize].is_warp)
    }

    pub fn inlined_at(&self, pc: u32) -> Option<&Body<'a>> {
        self.inlined.iter().find(|(call, _)| *call == pc).map(|(_, body)| body)
    }

    /// The slots that it and everything inlined in it need.
    pub fn extent(&self) -> u32 {
        self.inlined.iter().map(|(_, body)| body.extent()).fold(self.offset + self.function.frame_size, u32::max)
    }

    pub fn cell(&self, place: Operand) -> Cell {
        Cell::Value(place.space, if place.space == Space::Slot { self.offset + place.index } else { place.index })
    }

    /// Where the code can be entered, other than at its start: the head of each loop, and just after each real call.
    /// With each comes what is kept in registers there.
    pub fn entries(&self) -> Vec<(u32, Vec<Cell>)> {
        let mut entries: Vec<(u32, Vec<Cell>)> = Vec::new();
        for (pc, instruction) in (0..).zip(&self.function.code) {
            let entry = match *instruction {
                Instruction::Loop { to } if self.start.is_warp() => (to, self.carried(to, pc)),
                Instruction::Loop { to } => (to, Vec::new()),
                Instruction::Call { .. } if self.inlined_at(pc).is_none() => (pc + 1, Vec::new()),
                _ => continue,
            };
            if entries.iter().all(|(known, _)| *known != entry.0) {
                entries.push(entry);
            }
        }
        entries
    }

    /// What an innermost loop reads before it writes it.
    fn carried(&self, head: u32, end: u32) -> Vec<Cell> {
        let mut usage = Usage::default();
        if !usage.scan(self, head..end) {
            return Vec::new();
        }
        // Those that change come first: reading them back from memory would hold up the next turn.
        usage.read.sort_by_key(|cell| !usage.written.contains(cell));
        usage.read.truncate(MOST_CARRIED);
        usage.read.push(Cell::Fuel);
        usage.read
    }
}

fn is_loop(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Loop { .. })
}

#[derive(Default)]
struct Usage {
    read: Vec<Cell>,
    written: Vec<Cell>,
}

impl Usage {
    /// Returns false on meeting anything that registers would not survive.
    fn scan(&mut self, body: &Body, range: std::ops::Range<u32>) -> bool {
        range.into_iter().all(|pc| {
            match body.function.code[pc as usize] {
                Instruction::Set { place, value } => {
                    self.operand(body, value);
                    self.written.push(body.cell(place));
                }
                Instruction::Replace { index, item, .. } => {
                    [index, item].into_iter().for_each(|it| self.operand(body, it))
                }
                Instruction::Push { item: it, .. }
                | Instruction::Delete { index: it, .. }
                | Instruction::Branch { test: it, .. } => {
                    self.operand(body, it);
                }
                Instruction::Count { slot, .. } => {
                    self.note(Cell::Counter(body.offset + slot));
                    self.written.push(Cell::Counter(body.offset + slot));
                }
                Instruction::Call { .. } => {
                    return body.inlined_at(pc).is_some_and(|it| self.scan(it, 0..it.function.code.len() as u32));
                }
                Instruction::Block { .. } | Instruction::StartCount { .. } | Instruction::Loop { .. } => return false,
                Instruction::Nop | Instruction::Jump { .. } | Instruction::Return => {}
            }
            true
        })
    }

    fn note(&mut self, cell: Cell) {
        if self.read.len() < 4 * MOST_CARRIED && !self.read.contains(&cell) && !self.written.contains(&cell) {
            self.read.push(cell);
        }
    }

    fn operand(&mut self, body: &Body, operand: Operand) {
        match operand.space {
            Space::Constant => {}
            Space::Node => match body.function.nodes[operand.index as usize] {
                Node::Arithmetic(_, a, b) | Node::Compare(_, a, b) | Node::Letter { position: a, text: b } => {
                    self.operand(body, a);
                    self.operand(body, b);
                }
                Node::Math(_, it) | Node::Item(_, it) | Node::Length(it) => self.operand(body, it),
                Node::ListLength(_) => {}
            },
            _ => self.note(body.cell(operand)),
        }
    }
}
