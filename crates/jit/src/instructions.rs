//! Each instruction, as machine code.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use greenflag_vm::bytecode::{BlockFn, Instruction, MOST_TURNS, Operand, Space};
use greenflag_vm::native::{Exit, Registers};

use crate::cache::{Cell, Fact};
use crate::translator::Translator;

impl Translator<'_> {
    pub fn instruction(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Nop => {}
            Instruction::Set { place, value } => {
                let whole = self.whole(value);
                let (value, is_number) = if whole.is_some() { (self.raw(value).0, true) } else { self.settled(value) };
                self.set(place, value, is_number);
                self.remember_whole(self.current.body.cell(place), whole);
            }
            Instruction::Push { list, item } => self.push(list, item),
            Instruction::Replace { list, index, item } => self.replace(list, index, item),
            Instruction::Delete { list, index } => self.delete(list, index),
            Instruction::Block { run, arguments, result, .. } => self.block(run, arguments, result),
            Instruction::Jump { to } => {
                let block = self.approach_pc(to);
                self.ins().jump(block, &[]);
                self.is_reachable = false;
            }
            Instruction::Branch { test, when, to } => {
                let truth = self.truth(test);
                self.branch(truth, when, to);
            }
            Instruction::StartCount { slot, times } => self.start_count(slot, times),
            Instruction::Count { slot, exit } => {
                let counter = Cell::Counter(self.current.body.offset + slot);
                self.note_change();
                let left = self.read(counter);
                self.branch(left, false, exit);
                let left = self.ins().iadd_imm_s(left, -1);
                self.write(counter, left, Fact::Nothing);
            }
            Instruction::Loop { to } if self.is_warp() => {
                self.burn_fuel();
                let head = self.prepare_entry(to);
                self.ins().jump(head, &[]);
                self.is_reachable = false;
            }
            Instruction::Loop { to } => self.leave(to, Exit::Yield),
            Instruction::Call { function, base, recursive } => self.call_function(function, base, recursive),
            Instruction::Return => self.return_from_function(),
        }
    }

    pub fn is_warp(&self) -> bool {
        self.current.body.start.is_warp()
    }

    pub fn note_change(&mut self) {
        if !self.is_warp() {
            let one = self.integer(1);
            self.store_register(offset_of!(Registers, changed), one);
        }
    }

    /// It is a change if any of the bits is set.
    fn note_change_if(&mut self, bits: Value) {
        let changed = self.load_register(I64, offset_of!(Registers, changed));
        let changed = self.ins().bor(changed, bits);
        self.store_register(offset_of!(Registers, changed), changed);
    }

    pub fn burn_fuel(&mut self) {
        let (fuel, empty) = (self.read(Cell::Fuel), self.exit(Exit::Fuel));
        self.require(fuel, empty);
        let fuel = self.ins().iadd_imm_s(fuel, -1);
        self.write(Cell::Fuel, fuel, Fact::Nothing);
    }

    pub fn obey_signal(&mut self) {
        let signal = self.load_register(I8, offset_of!(Registers, signal));
        let (is_quiet, raised) = (self.ins().icmp_imm_u(IntCC::Equal, signal, 0), self.exit(Exit::Signal));
        self.require(is_quiet, raised);
    }

    fn set(&mut self, place: Operand, value: Value, is_number: bool) {
        let cell = self.current.body.cell(place);
        if !self.is_warp() && place.space != Space::Slot {
            let (old, new) = (self.stored_bits(cell), self.bits(value));
            let difference = self.ins().bxor(old, new);
            self.note_change_if(difference);
        }
        self.write(cell, value, Fact::number_if(is_number));
    }

    fn branch(&mut self, condition: Value, when: bool, to: u32) {
        let (taken, next) = (self.approach_pc(to), self.builder.create_block());
        let (if_true, if_false) = if when { (taken, next) } else { (next, taken) };
        self.ins().brif(condition, if_true, &[], if_false, &[]);
        self.enter(next);
    }

    fn start_count(&mut self, slot: u32, times: Operand) {
        let times = self.checked_number(times);
        let times = self.round(times);
        let times = self.ins().fcvt_to_sint_sat(I64, times);
        let (least, most) = (self.integer(0), self.integer(MOST_TURNS as u64));
        let times = self.ins().smax(times, least);
        let times = self.ins().smin(times, most);
        self.write(Cell::Counter(self.current.body.offset + slot), times, Fact::Nothing);
    }

    fn block(&mut self, run: BlockFn, arguments: [Operand; 3], result: Option<Operand>) {
        let arguments = arguments.map(|argument| self.settled(argument).0);
        let bits = self.call_block(run, &arguments);
        self.forget_all();
        match result {
            Some(place) => {
                let value = self.double(bits);
                self.set(place, value, false);
            }
            None if self.is_warp() => {}
            None => self.note_change_if(bits),
        }
        self.obey_signal();
    }
}
