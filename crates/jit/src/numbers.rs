//! Arithmetic and the maths block.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use greenflag_vm::bytecode::{Arithmetic, MathOp, Operand};
use greenflag_vm::native::slow_paths;

use crate::operands::Typed;
use crate::translator::Translator;

impl Translator<'_> {
    pub fn arithmetic(&mut self, operator: Arithmetic, left: Operand, right: Operand) -> Typed {
        let ((a, a_is_number), (b, b_is_number)) = (self.number(left), self.number(right));
        let constant =
            |operand| self.constant_of(operand).map(|constant| constant.double()).filter(|it| it.is_normal());
        let right_constant = constant(right);
        // Only 0 and the infinities can make NaN out of a number.
        let stays_number = a_is_number && b_is_number && constant(left).or(right_constant).is_some();
        let result = match (operator, right_constant) {
            (Arithmetic::Add, _) => self.ins().fadd(a, b),
            (Arithmetic::Subtract, _) => self.ins().fsub(a, b),
            (Arithmetic::Multiply, _) => self.ins().fmul(a, b),
            (Arithmetic::Divide, Some(divisor)) if has_exact_reciprocal(divisor) => self.times(a, 1.0 / divisor),
            (Arithmetic::Divide, _) => self.ins().fdiv(a, b),
            (Arithmetic::Modulo, _) => return self.modulo(a, b, right_constant),
        };
        if stays_number { Typed::Number(result) } else { Typed::Computed(result) }
    }

    fn times(&mut self, value: Value, factor: f64) -> Value {
        let factor = self.ins().f64const(factor);
        self.ins().fmul(value, factor)
    }

    /// Guesses the quotient, and takes its multiple off in one fused step, which is exact. The guess was right if what
    /// is left lies from 0 up to the divisor.
    fn modulo(&mut self, number: Value, divisor: Value, constant: Option<f64>) -> Typed {
        let fast = |it: &mut Self, failed: Block| {
            let divisor_bits = it.bits(divisor);
            let quotient = match constant.filter(|&divisor| divisor > 0.0) {
                Some(divisor) if has_exact_reciprocal(divisor) => it.times(number, 1.0 / divisor),
                // Rounded up, so that a multiple of the divisor does not fall just short.
                Some(divisor) => it.times(number, (1.0 / divisor).next_up()),
                None => {
                    let is_positive =
                        it.ins().icmp_imm_s(IntCC::UnsignedLessThan, divisor_bits, f64::INFINITY.to_bits() as i64);
                    it.require(is_positive, failed);
                    it.ins().fdiv(number, divisor)
                }
            };
            let quotient = it.ins().floor(quotient);
            let negated = it.ins().fneg(quotient);
            let remainder = it.ins().fma(negated, divisor, number);
            // As integers, negative numbers and NaN are above every positive number. A negative multiple must leave
            // -0, which the second test sends to the slow path.
            let (remainder_bits, number_bits) = (it.bits(remainder), it.bits(number));
            let is_in_range = it.ins().icmp(IntCC::UnsignedLessThan, remainder_bits, divisor_bits);
            it.require(is_in_range, failed);
            let below = it.ins().iadd_imm_s(remainder_bits, -1);
            let sign = it.ins().band(below, number_bits);
            let has_right_sign = it.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, sign, 0);
            it.require(has_right_sign, failed);
            remainder
        };
        let slow = |it: &mut Self| {
            let address = it.integer(slow_paths::modulo as *const () as u64);
            it.call(address, &[F64, F64], F64, &[number, divisor])
        };
        let remainder = self.attempt(F64, fast, slow);
        if self.is_irregular { Typed::Computed(remainder) } else { Typed::Number(remainder) }
    }

    /// Halves go up.
    pub fn round(&mut self, number: Value) -> Value {
        let (above, half) = (self.ins().ceil(number), self.ins().f64const(0.5));
        let midpoint = self.ins().fsub(above, half);
        let is_too_high = self.ins().fcmp(FloatCC::GreaterThan, midpoint, number);
        let correction = self.bit_as_number(is_too_high);
        self.ins().fsub(above, correction)
    }

    pub fn math(&mut self, operator: MathOp, operand: Operand) -> Typed {
        let (number, is_number) = self.number(operand);
        let result = match operator {
            MathOp::Round => self.round(number),
            MathOp::Abs => self.ins().fabs(number),
            MathOp::Floor => self.ins().floor(number),
            MathOp::Ceiling => self.ins().ceil(number),
            MathOp::Sqrt => return Typed::Computed(self.ins().sqrt(number)),
            _ => {
                let number = if is_number { number } else { self.bet_on_number(number) };
                let (address, operator) =
                    (self.integer(slow_paths::math as *const () as u64), self.ins().iconst(I8, operator as i64));
                let result = self.call(address, &[I8, F64], F64, &[operator, number]);
                self.forget_all();
                return Typed::Computed(result);
            }
        };
        if is_number { Typed::Number(result) } else { Typed::Computed(result) }
    }
}

fn has_exact_reciprocal(number: f64) -> bool {
    number.to_bits() << 12 == 0 && (1.0 / number).is_normal()
}
