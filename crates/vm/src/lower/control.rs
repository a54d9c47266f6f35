//! Loops, conditions and stops.

use greenflag_sb3::tree::Block;

use super::Lowering;
use super::operands::{Source, Use, inputs_have_effects};
use crate::blocks::control::{stop_all, stop_other_scripts};
use crate::bytecode::{Arithmetic, Comparison, Instruction, Node, Operand, RESULT_SLOT};
use crate::text::word;

impl Lowering<'_> {
    /// Returns whether the block is one of these.
    pub(super) fn control_statement(&mut self, block: &Block) -> bool {
        match block.opcode.as_str() {
            "control_if" | "control_if_else" => self.conditional(block),
            "control_forever" => self.loop_body(block, self.here(), Vec::new()),
            "control_repeat_until" | "control_wait_until" | "control_while" => {
                let top = self.here();
                let exits = self.jump_on(block, "CONDITION", block.opcode != "control_while");
                self.loop_body(block, top, exits);
            }
            "control_repeat" => self.repeat(block),
            "control_for_each" => self.for_each(block),
            "control_all_at_once" => self.substack(block, "SUBSTACK"),
            "control_stop" => match Source::of(block, "STOP_OPTION").text() {
                Some("all") => self.run(stop_all, &[], None),
                Some("other scripts in sprite" | "other scripts in stage") => self.run(stop_other_scripts, &[], None),
                Some("this script") => {
                    let nothing = self.constant(word::EMPTY);
                    self.leave(nothing);
                }
                _ => {}
            },
            "procedures_return" => {
                let [value] = self.inputs(block, [("VALUE", Use::AsItIs)]);
                self.leave(value);
            }
            "procedures_call" => {
                self.call(block, false);
            }
            _ => return false,
        }
        true
    }

    fn leave(&mut self, value: Operand) {
        self.assign(Operand::slot(RESULT_SLOT), value);
        self.emit(Instruction::Return);
    }

    fn conditional(&mut self, block: &Block) {
        let first_free = self.next_slot;
        let mut to_end = self.jump_on(block, "CONDITION", false);
        self.next_slot = first_free;
        self.substack(block, "SUBSTACK");
        if block.opcode == "control_if_else" {
            let past_else = self.emit(Instruction::Jump { to: 0 });
            self.land(std::mem::replace(&mut to_end, vec![past_else]));
            self.substack(block, "SUBSTACK2");
        }
        self.land(to_end);
    }

    fn loop_body(&mut self, block: &Block, top: u32, exits: Vec<u32>) {
        self.substack(block, "SUBSTACK");
        self.emit(Instruction::Loop { to: top });
        self.land(exits);
    }

    fn repeat(&mut self, block: &Block) {
        let slot = self.reserve(1);
        let [times] = self.inputs(block, [("TIMES", Use::Number)]);
        self.emit(Instruction::StartCount { slot, times });
        self.next_slot = slot + 1;
        if inputs_have_effects(block) && !self.calls_a_reporter(block) {
            // Scratch evaluates the count again after every turn, and ignores it, but random numbers are used up.
            let first_turn = self.emit(Instruction::Jump { to: 0 });
            let top = self.here();
            self.inputs(block, [("TIMES", Use::Number)]);
            self.land([first_turn]);
            let exit = self.emit(Instruction::Count { slot, exit: 0 });
            self.loop_body(block, top, vec![exit]);
        } else {
            let top = self.emit(Instruction::Count { slot, exit: 0 });
            self.loop_body(block, top, vec![top]);
        }
    }

    fn for_each(&mut self, block: &Block) {
        let (index, zero, one) = (self.temporary(), self.constant(0.0), self.constant(1.0));
        self.emit(Instruction::Set { place: index, value: zero });
        let top = self.here();
        let [last] = self.inputs(block, [("VALUE", Use::Number)]);
        let last = self.node(Node::Arithmetic(Arithmetic::Add, last, zero));
        let test = self.node(Node::Compare(Comparison::Less, index, last));
        let exit = self.emit(Instruction::Branch { test, when: false, to: 0 });
        let value = self.node(Node::Arithmetic(Arithmetic::Add, index, one));
        self.emit(Instruction::Set { place: index, value });
        if let Some(place) = self.variable_field(block) {
            self.emit(Instruction::Set { place, value: index });
        }
        self.loop_body(block, top, vec![exit]);
    }
}
