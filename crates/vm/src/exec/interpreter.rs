//! The first tier. It also notes which instructions meet more than plain numbers, for the compiler.

use super::{Cursor, slow_paths};
use crate::Vm;
use crate::bytecode::{
    Arithmetic, Comparison, Function, Instruction, ListId, MOST_TURNS, Node, Operand, Position, RETURN_SLOT, Space,
};
use crate::list::List;
use crate::native::{Exit, LETTERS, Signal};
use crate::number::{modulo, round};
use crate::program::Program;
use crate::threads::ThreadId;
use crate::value::Value;

/// Leaving the interpreter and coming back takes about as long as this many instructions.
const TRANSFER_COST: u64 = 3;

struct Interpreter<'a> {
    vm: &'a mut Vm,
    function: &'a Function,
    pc: u32,
}

impl Vm {
    /// Runs until control leaves the function, or comes to a loop at which machine code could take over.
    pub(super) fn interpret<const COUNTS: bool>(
        &mut self,
        program: &Program,
        function: &Function,
        id: ThreadId,
        cursor: &mut Cursor,
    ) -> Exit {
        self.registers.spaces[Space::Slot as usize] = self.threads[id].stack.as_mut_ptr().wrapping_add(cursor.frame);
        self.registers.spaces[Space::Constant as usize] = function.constants.as_ptr().cast_mut();
        let start = cursor.position;
        let mut interpreter = Interpreter { vm: self, function, pc: start.pc() };
        let mut instructions = TRANSFER_COST;
        let exit = loop {
            instructions += 1;
            let (pc, effort) = (interpreter.pc, interpreter.vm.effort());
            let leaving = interpreter.step(start.is_warp());
            let work = 1 + interpreter.vm.effort() - effort;
            if COUNTS && let Some(coverage) = &mut interpreter.vm.coverage {
                coverage.count(start.at(pc), work);
            }
            if let Some(exit) = leaving {
                break exit;
            }
        };
        cursor.position = start.at(interpreter.pc);
        let exit = match exit {
            Leaving::Exit(exit) => exit,
            Leaving::Call { callee, base, recursive } => self.enter_call(program, id, cursor, callee, base, recursive),
        };
        self.add_heat(program, start, instructions);
        exit
    }

    #[inline]
    fn enter_call(
        &mut self,
        program: &Program,
        id: ThreadId,
        cursor: &mut Cursor,
        callee: u32,
        base: u32,
        recursive: bool,
    ) -> Exit {
        let call = *cursor;
        let is_warp = call.position.is_warp() || program.functions[callee as usize].is_warp;
        self.registers.changed |= u64::from(is_warp);
        *cursor = Cursor { position: Position::new(callee, 0, is_warp), frame: call.frame + base as usize };
        self.threads[id].stack[cursor.frame + RETURN_SLOT as usize] = call.position.to_value();
        if recursive && !is_warp && self.is_recursive_call(program, id, call, callee) {
            Exit::Yield
        } else {
            Exit::Transfer
        }
    }
}

enum Leaving {
    Exit(Exit),
    Call { callee: u32, base: u32, recursive: bool },
}

impl Interpreter<'_> {
    #[inline(always)]
    fn step(&mut self, is_warp: bool) -> Option<Leaving> {
        let function = self.function;
        let mut next = self.pc + 1;
        match function.code[self.pc as usize] {
            Instruction::Nop => {}
            Instruction::Set { place, value } => {
                let value = self.value(value);
                self.store(place, value);
            }
            Instruction::Push { list, item } => {
                let item = self.value(item);
                let grown = self.list(list).push(item);
                self.vm.note_growth_quietly(grown);
                self.vm.note_change();
            }
            Instruction::Replace { list, index, item } => {
                let (index, item) = (self.value(index), self.value(item));
                match self.plain_index(list, index) {
                    Some(index) => self.list(list).items_mut()[index] = item,
                    None => _ = slow_paths::replace(self.vm, list.to_value(), index, item),
                }
                self.vm.note_change();
            }
            Instruction::Delete { list, index } => {
                let index = self.value(index);
                slow_paths::delete(self.vm, list.to_value(), index, index);
                self.vm.note_change();
                if self.vm.registers.signal != Signal::None {
                    return Some(Leaving::Exit(Exit::Signal));
                }
            }
            Instruction::Block { run, arguments: [a, b, c], result, .. } => {
                let (a, b, c) = (self.value(a), self.value(b), self.value(c));
                let value = run(self.vm, a, b, c);
                match result {
                    Some(place) => self.store(place, value),
                    None => self.vm.registers.changed |= value.bits(),
                }
                if self.vm.registers.signal != Signal::None {
                    return Some(Leaving::Exit(Exit::Signal));
                }
            }
            Instruction::Jump { to } => next = to,
            Instruction::Branch { test, when, to } => {
                if self.truth(test) == when {
                    next = to;
                }
            }
            Instruction::StartCount { slot, times } => {
                let times = round(self.number(times)).clamp(0.0, MOST_TURNS) as i64;
                self.store(Operand::slot(slot), Value::from_bits(times as u64));
            }
            Instruction::Count { slot, exit } => {
                match self.load(Operand::slot(slot)).bits().checked_sub(1) {
                    Some(left) => self.store(Operand::slot(slot), Value::from_bits(left)),
                    None => next = exit,
                }
                self.vm.note_change();
            }
            Instruction::Loop { to } if !is_warp => {
                self.pc = to;
                return Some(Leaving::Exit(Exit::Yield));
            }
            Instruction::Loop { .. } | Instruction::Call { .. } if self.vm.registers.fuel == 0 => {
                return Some(Leaving::Exit(Exit::Fuel));
            }
            Instruction::Loop { to } => {
                self.vm.registers.fuel -= 1;
                next = to;
                if self.vm.tiering.is_on() {
                    self.pc = to;
                    return Some(Leaving::Exit(Exit::Transfer));
                }
            }
            Instruction::Call { function: callee, base, recursive } => {
                self.vm.registers.fuel -= 1;
                return Some(Leaving::Call { callee, base, recursive });
            }
            Instruction::Return => return Some(Leaving::Exit(Exit::Returned)),
        }
        self.pc = next;
        None
    }

    #[inline(always)]
    fn address(&self, operand: Operand) -> *mut Value {
        self.vm.registers.spaces[operand.space as usize & 3].wrapping_add(operand.index as usize)
    }

    #[inline(always)]
    fn load(&self, operand: Operand) -> Value {
        // SAFETY: the registers point at this turn's frame, variables and constants, and the lowering only makes
        // indexes that lie within them.
        unsafe { *self.address(operand) }
    }

    #[inline(always)]
    fn store(&mut self, place: Operand, value: Value) {
        // SAFETY: as for `load`, and the lowering never makes a constant a place.
        let old = unsafe { self.address(place).replace(value) };
        if place.space != Space::Slot {
            self.vm.registers.changed |= old.bits() ^ value.bits();
        }
    }

    #[inline(always)]
    fn list(&mut self, list: ListId) -> &mut List {
        // SAFETY: as for `load`. The reference borrows the VM, so nothing else reaches the list while it lives.
        unsafe { &mut *self.vm.registers.lists[usize::from(list.is_local)].add(list.index as usize) }
    }

    #[inline]
    fn irregular(&mut self) -> &mut Vm {
        self.function.mark_irregular(self.pc);
        self.vm
    }

    #[inline(always)]
    fn plain_index(&mut self, list: ListId, index: Value) -> Option<usize> {
        let index = (index.double() as i64 as usize).wrapping_sub(1);
        if index < self.list(list).len {
            return Some(index);
        }
        self.irregular();
        None
    }

    #[inline(always)]
    fn value(&mut self, operand: Operand) -> Value {
        if operand.space == Space::Node { self.node(operand.index) } else { self.load(operand) }
    }

    #[inline(always)]
    fn number(&mut self, operand: Operand) -> f64 {
        let value = self.value(operand);
        if value.double().is_nan() { self.cast_to_number(value) } else { value.double() }
    }

    #[inline(never)]
    fn cast_to_number(&mut self, value: Value) -> f64 {
        self.irregular().number(value)
    }

    #[inline(always)]
    fn truth(&mut self, operand: Operand) -> bool {
        match self.value(operand) {
            Value::TRUE => true,
            Value::FALSE => false,
            other => self.irregular().texts.truth(other),
        }
    }

    fn node(&mut self, index: u32) -> Value {
        match self.function.nodes[index as usize] {
            Node::Arithmetic(operator, left, right) => {
                let (left, right) = (self.number(left), self.number(right));
                Value::from(match operator {
                    Arithmetic::Add => left + right,
                    Arithmetic::Subtract => left - right,
                    Arithmetic::Multiply => left * right,
                    Arithmetic::Divide => left / right,
                    Arithmetic::Modulo => modulo(left, right),
                })
            }
            Node::Math(operator, number) => operator.apply(self.number(number)).into(),
            Node::Compare(operator, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                let (a, b) = (left.double(), right.double());
                if a.is_nan() || b.is_nan() {
                    return operator.slow_path()(self.irregular(), left, right, right);
                }
                Value::from(match operator {
                    Comparison::Less => a < b,
                    Comparison::Equal => a == b,
                    Comparison::Greater => a > b,
                })
            }
            Node::Not(operand) => (!self.truth(operand)).into(),
            Node::And(left, right) => (self.truth(left) & self.truth(right)).into(),
            Node::Or(left, right) => (self.truth(left) | self.truth(right)).into(),
            Node::Item(list, index) => {
                let index = self.value(index);
                match self.plain_index(list, index) {
                    Some(index) => self.list(list).items()[index],
                    None => slow_paths::item(self.vm, list.to_value(), index, index),
                }
            }
            Node::ListLength(list) => self.list(list).len.into(),
            Node::Letter { position, text } => {
                let (position, text) = (self.value(position), self.value(text));
                let letter = slow_paths::letter(self.vm, position, text, text);
                if text.as_text().is_none() || position.double().is_nan() || letter.as_text() >= Some(LETTERS) {
                    self.irregular();
                }
                letter
            }
            Node::Length(text) => {
                let text = self.value(text);
                if text.as_text().is_none() {
                    self.irregular();
                }
                slow_paths::length(self.vm, text, text, text)
            }
        }
    }
}
