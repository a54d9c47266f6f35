//! Which calls to inline.

use greenflag_vm::bytecode::{Function, Instruction, Operand, Position, Space};
use greenflag_vm::native::INLINE_SLOTS;

use crate::cache::Cell;

const LONGEST_INLINED: usize = 128;
/// The instructions that inlining may add to one function.
const INLINE_BUDGET: usize = 256;
const DEEPEST_INLINING: u32 = 3;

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
}

fn is_loop(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Loop { .. })
}
