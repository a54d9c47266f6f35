//! Operands, and the bets that make them fast.
//!
//! Whatever is not a usable number is a NaN, and NaN spreads through arithmetic. So in a regular instruction a whole
//! formula is computed on raw values and checked once, at its root.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::Ieee64;
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Type, Value};
use greenflag_vm::bytecode::{BlockFn, Comparison, Node, Operand, Space};
use greenflag_vm::native::{self, Exit, slow_paths};

use crate::cache::Fact;
use crate::integers::integer_condition;
use crate::translator::{PLAIN, Translator};

/// A value in a register, and what is known of it.
#[derive(Clone, Copy)]
pub(crate) enum Typed {
    /// A double that is not NaN.
    Number(Value),
    /// The result of arithmetic. In a regular instruction, NaN means that an input may not have been a number.
    Computed(Value),
    /// Any value, as a double.
    Any(Value),
    /// A condition.
    Truth(Value),
}

/// What a double was made from.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Bits(Value),
    Constant(u64),
    /// It is still there for as long as that instruction is being emitted, since an effect comes last.
    Memory {
        base: Value,
        offset: i32,
        instruction: usize,
    },
}

impl Translator<'_> {
    /// Moving between the two kinds of register is slow, so this goes back to where the double came from if it can.
    pub fn bits(&mut self, double: Value) -> Value {
        match self.origins.get(&double).copied() {
            Some(Origin::Bits(bits)) => bits,
            Some(Origin::Constant(bits)) => self.integer(bits),
            Some(Origin::Memory { base, offset, instruction }) if instruction == self.instructions => {
                self.ins().load(I64, PLAIN, base, offset)
            }
            _ => self.ins().bitcast(I64, MemFlagsData::new(), double),
        }
    }

    pub fn double(&mut self, bits: Value) -> Value {
        let double = self.ins().bitcast(F64, MemFlagsData::new(), bits);
        self.origins.insert(double, Origin::Bits(bits));
        double
    }

    pub fn literal(&mut self, value: native::Value) -> Value {
        let double = self.ins().f64const(Ieee64::with_bits(value.bits()));
        self.origins.insert(double, Origin::Constant(value.bits()));
        double
    }

    pub fn load_value(&mut self, base: Value, offset: i32) -> Value {
        let double = self.ins().load(F64, PLAIN, base, offset);
        self.origins.insert(double, Origin::Memory { base, offset, instruction: self.instructions });
        double
    }

    pub fn store_value(&mut self, value: Value, base: Value, offset: i32) {
        let is_bits = matches!(self.origins.get(&value), Some(Origin::Bits(_) | Origin::Constant(_)));
        let value = if is_bits { self.bits(value) } else { value };
        self.ins().store(PLAIN, value, base, offset);
    }

    pub fn constant_of(&self, operand: Operand) -> Option<native::Value> {
        (operand.space == Space::Constant).then(|| self.current.body.function.constants[operand.index as usize])
    }

    pub fn node_of(&self, operand: Operand) -> Option<Node> {
        (operand.space == Space::Node).then(|| self.current.body.function.nodes[operand.index as usize])
    }

    /// `fast` jumps to the block that it is given if it cannot do the job. In a regular instruction that leaves the
    /// code, and in an irregular one it leads to `slow`.
    pub fn attempt(
        &mut self,
        ty: Type,
        fast: impl FnOnce(&mut Self, Block) -> Value,
        slow: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if self.is_irregular {
            return self.either(ty, fast, slow);
        }
        let surprised = self.exit(Exit::Surprised);
        fast(self, surprised)
    }

    /// As [`Translator::attempt`] in an irregular instruction. Neither side may read or write a cell.
    pub fn either(
        &mut self,
        ty: Type,
        fast: impl FnOnce(&mut Self, Block) -> Value,
        slow: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let failed = self.cold_block();
        self.merge(ty, failed, fast, slow)
    }

    /// As [`Translator::either`], where both ways are common.
    pub fn fork(
        &mut self,
        ty: Type,
        first: impl FnOnce(&mut Self, Block) -> Value,
        second: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let failed = self.builder.create_block();
        self.merge(ty, failed, first, second)
    }

    fn merge(
        &mut self,
        ty: Type,
        failed: Block,
        fast: impl FnOnce(&mut Self, Block) -> Value,
        slow: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let done = self.builder.create_block();
        let result = self.builder.append_block_param(done, ty);
        let value = fast(self, failed);
        self.ins().jump(done, &[value.into()]);
        self.enter(failed);
        let value = slow(self);
        self.ins().jump(done, &[value.into()]);
        self.enter(done);
        result
    }

    pub fn slow_value(&mut self, run: BlockFn, values: &[Value]) -> Value {
        let bits = self.call_block(run, values);
        self.double(bits)
    }

    pub fn slow_truth(&mut self, run: BlockFn, values: &[Value]) -> Value {
        let bits = self.call_block(run, values);
        self.ins().icmp_imm_s(IntCC::Equal, bits, native::Value::TRUE.bits() as i64)
    }

    pub fn require_numbers(&mut self, left: Value, right: Value, otherwise: Block) {
        let are_numbers = self.ins().fcmp(FloatCC::Ordered, left, right);
        self.require(are_numbers, otherwise);
    }

    pub fn operand(&mut self, operand: Operand) -> Typed {
        if let Some(constant) = self.constant_of(operand) {
            let value = self.literal(constant);
            return if constant.double().is_nan() { Typed::Any(value) } else { Typed::Number(value) };
        }
        match self.node_of(operand) {
            Some(Node::Arithmetic(operator, left, right)) => self.arithmetic(operator, left, right),
            Some(Node::Math(operator, number)) => self.math(operator, number),
            Some(Node::Compare(operator, left, right)) => Typed::Truth(self.compare(operator, left, right)),
            Some(Node::Not(operand)) => {
                let truth = self.truth(operand);
                Typed::Truth(self.ins().bxor_imm_u(truth, 1))
            }
            Some(Node::And(left, right)) => {
                let (left, right) = (self.truth(left), self.truth(right));
                Typed::Truth(self.ins().band(left, right))
            }
            Some(Node::Or(left, right)) => {
                let (left, right) = (self.truth(left), self.truth(right));
                Typed::Truth(self.ins().bor(left, right))
            }
            Some(Node::Item(list, index)) => Typed::Any(self.item(list, index)),
            Some(Node::ListLength(list)) => {
                let len = self.list_length(list);
                Typed::Number(self.ins().fcvt_from_sint(F64, len))
            }
            Some(Node::Letter { position, text }) => Typed::Any(self.letter(position, text)),
            Some(Node::Length(text)) => Typed::Number(self.text_length(text)),
            None => {
                let cell = self.current.body.cell(operand);
                let value = self.read(cell);
                if self.cached.is_number(cell) { Typed::Number(value) } else { Typed::Any(value) }
            }
        }
    }

    /// An operand as a double, and whether it is known to be a usable number. In a regular instruction the caller must
    /// not go on with a NaN.
    pub fn raw(&mut self, operand: Operand) -> (Value, bool) {
        let typed = self.operand(operand);
        self.unwrap(typed)
    }

    fn unwrap(&mut self, typed: Typed) -> (Value, bool) {
        match typed {
            Typed::Number(value) => (value, true),
            Typed::Computed(value) | Typed::Any(value) => (value, false),
            Typed::Truth(truth) => {
                let bit = self.ins().uextend(I64, truth);
                let bits = self.ins().iadd_imm_s(bit, native::Value::FALSE.bits() as i64);
                (self.double(bits), false)
            }
        }
    }

    /// As [`Translator::raw`], but certain to be the operand's true value.
    pub fn settled(&mut self, operand: Operand) -> (Value, bool) {
        let typed = self.operand(operand);
        self.settle(typed)
    }

    fn settle(&mut self, typed: Typed) -> (Value, bool) {
        match typed {
            Typed::Computed(value) if !self.is_irregular => (self.bet_on_number(value), true),
            typed => self.unwrap(typed),
        }
    }

    pub fn bet_on_number(&mut self, value: Value) -> Value {
        let surprised = self.exit(Exit::Surprised);
        self.require_numbers(value, value, surprised);
        value
    }

    /// An operand in a number slot. As with [`Translator::raw`], a NaN is the caller's to catch.
    pub fn number(&mut self, operand: Operand) -> (Value, bool) {
        let value = match self.operand(operand) {
            Typed::Number(number) => return (number, true),
            Typed::Truth(truth) => return (self.bit_as_number(truth), true),
            Typed::Computed(value) | Typed::Any(value) if !self.is_irregular => return (value, false),
            Typed::Computed(value) | Typed::Any(value) => value,
        };
        let cast = |it: &mut Self, failed| {
            let number = it.numeric(value);
            it.require_numbers(number, number, failed);
            number
        };
        (self.either(F64, cast, |it| it.slow_value(slow_paths::number, &[value])), true)
    }

    pub fn bit_as_number(&mut self, bit: Value) -> Value {
        let bit = self.ins().uextend(I64, bit);
        self.ins().fcvt_from_sint(F64, bit)
    }

    /// The number that a value stands for. It is NaN if there is none, or if a text has yet to be read as one.
    fn numeric(&mut self, value: Value) -> Value {
        let as_it_is = |it: &mut Self, failed| {
            it.require_numbers(value, value, failed);
            value
        };
        let from_boolean = |it: &mut Self, failed| {
            let bit = it.boolean(value, failed);
            it.bit_as_number(bit)
        };
        let from_text = |it: &mut Self| {
            let key = it.key(value);
            it.double(key)
        };
        self.fork(F64, as_it_is, |it| it.fork(F64, from_boolean, from_text))
    }

    fn boolean(&mut self, value: Value, otherwise: Block) -> Value {
        let bits = self.bits(value);
        let bit = self.ins().bxor_imm_s(bits, native::Value::FALSE.bits() as i64);
        let is_boolean = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, bit, 2);
        self.require(is_boolean, otherwise);
        self.ins().ireduce(I8, bit)
    }

    pub fn checked_number(&mut self, operand: Operand) -> Value {
        match self.number(operand) {
            (value, true) => value,
            (value, false) => self.bet_on_number(value),
        }
    }

    pub fn truth(&mut self, operand: Operand) -> Value {
        let value = match self.operand(operand) {
            Typed::Truth(truth) => return truth,
            typed => self.settle(typed).0,
        };
        self.attempt(I8, |it, failed| it.boolean(value, failed), |it| it.slow_truth(slow_paths::truth, &[value]))
    }

    fn compare(&mut self, operator: Comparison, left: Operand, right: Operand) -> Value {
        if let Some(((a, _), (b, _))) = self.whole(left).zip(self.whole(right)) {
            return self.ins().icmp(integer_condition(operator), a, b);
        }
        let ((a, a_is_number), (b, b_is_number)) = (self.raw(left), self.raw(right));
        if a_is_number && b_is_number {
            return self.compare_numbers(operator, a, b);
        }
        if !self.is_irregular {
            let surprised = self.exit(Exit::Surprised);
            self.require_numbers(a, b, surprised);
            self.learn_number(left, a);
            self.learn_number(right, b);
            return self.compare_numbers(operator, a, b);
        }
        let slowly = |it: &mut Self| it.slow_truth(operator.slow_path(), &[a, b]);
        let as_numbers = |it: &mut Self, failed| {
            let [a, b] = [(a, a_is_number), (b, b_is_number)]
                .map(|(side, is_number)| if is_number { side } else { it.numeric(side) });
            it.require_numbers(a, b, failed);
            it.compare_numbers(operator, a, b)
        };
        let as_text = |it: &mut Self, failed| it.equal_as_text([(left, a), (right, b)], failed);
        let is_text = |operand| {
            matches!(self.node_of(operand), Some(Node::Letter { .. }))
                || self.constant_of(operand).is_some_and(|it| it.as_text().is_some())
        };
        match operator {
            Comparison::Equal if is_text(left) || is_text(right) => {
                self.fork(I8, as_text, |it| it.either(I8, as_numbers, slowly))
            }
            Comparison::Equal => self.fork(I8, as_numbers, |it| it.either(I8, as_text, slowly)),
            _ => self.either(I8, as_numbers, slowly),
        }
    }

    /// After a bet on an operand was won.
    pub fn learn_number(&mut self, operand: Operand, value: Value) {
        if !self.is_irregular && !matches!(operand.space, Space::Constant | Space::Node) {
            self.remember(self.current.body.cell(operand), value, Fact::Number);
        }
    }
}
