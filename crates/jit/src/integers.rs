//! Integer registers as a shortcut. Values stay doubles, but after a mispredicted branch the processor must wait for
//! the next index and comparison, and it gets both in half the time from integers.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value};
use greenflag_vm::bytecode::{Arithmetic, Comparison, Node, Operand, Space};
use greenflag_vm::native::Exit;

use crate::cache::{Cell, Fact};
use crate::operands::Origin;
use crate::plan::Body;
use crate::translator::Translator;

/// What a loop bets that the terms of an index are within, as a power of 2.
pub(crate) const TERM_BITS: u32 = 48;
/// Likewise its factors. No list is longer, and two multiply exactly.
const FACTOR_BITS: u32 = 24;
/// Up to here, doubles and integers add and multiply alike.
const EXACT_BITS: u32 = 53;
/// An integer of either sign added to this appears in the low bits of the sum.
const SIGNED_BIAS: f64 = (3u64 << 51) as f64;

pub(crate) fn integer_condition(operator: Comparison) -> IntCC {
    match operator {
        Comparison::Less => IntCC::SignedLessThan,
        Comparison::Equal => IntCC::Equal,
        Comparison::Greater => IntCC::SignedGreaterThan,
    }
}

fn as_integer(number: f64) -> Option<i64> {
    Some(i64::from(number as i32)).filter(|&integer| integer as f64 == number)
}

/// Whether an operand is an integer if the cells that it reads are. It adds those to `cells`, each with its bound.
pub(crate) fn has_whole_form(body: &Body, operand: Operand, bits: u32, cells: &mut Vec<(Cell, u32)>) -> bool {
    match operand.space {
        Space::Constant => as_integer(body.function.constants[operand.index as usize].double()).is_some(),
        Space::Node => match body.function.nodes[operand.index as usize] {
            Node::Arithmetic(Arithmetic::Divide | Arithmetic::Modulo, ..) => false,
            Node::Arithmetic(operator, left, right) => {
                let bits = if operator == Arithmetic::Multiply { FACTOR_BITS } else { bits };
                has_whole_form(body, left, bits, cells) && has_whole_form(body, right, bits, cells)
            }
            node => matches!(node, Node::ListLength(_)),
        },
        _ => {
            cells.push((body.cell(operand), bits));
            true
        }
    }
}

impl Translator<'_> {
    /// The operand as an integer and the power of 2 that bounds it, if that takes no conversion and no bet.
    pub fn whole(&mut self, operand: Operand) -> Option<(Value, u32)> {
        if let Some(constant) = self.constant_of(operand) {
            let integer = as_integer(constant.double())?;
            return Some((self.integer(integer as u64), 64 - integer.unsigned_abs().leading_zeros()));
        }
        match self.node_of(operand) {
            Some(Node::ListLength(list)) => Some((self.list_length(list), FACTOR_BITS)),
            Some(Node::Arithmetic(operator, left, right)) => {
                let ((a, a_bits), (b, b_bits)) = (self.whole(left)?, self.whole(right)?);
                let result = match operator {
                    Arithmetic::Add => (self.ins().iadd(a, b), a_bits.max(b_bits) + 1),
                    Arithmetic::Subtract => (self.ins().isub(a, b), a_bits.max(b_bits) + 1),
                    Arithmetic::Multiply => (self.ins().imul(a, b), a_bits + b_bits),
                    Arithmetic::Divide | Arithmetic::Modulo => return None,
                };
                Some(result).filter(|&(_, bits)| bits <= EXACT_BITS)
            }
            Some(_) => None,
            None => self.whole_cell(self.current.body.cell(operand)),
        }
    }

    fn whole_cell(&mut self, cell: Cell) -> Option<(Value, u32)> {
        let cell = cell.whole()?;
        let Fact::Within(bits) = self.cached.fact(cell)? else { return None };
        Some((self.read(cell), bits))
    }

    pub fn remember_whole(&mut self, cell: Cell, whole: Option<(Value, u32)>) {
        if let Some((cell, (value, bits))) = cell.whole().zip(whole) {
            self.remember(cell, value, Fact::Within(bits));
        }
    }

    /// Bets that a cell holds an integer within 2 to the power of `bound`.
    pub fn bet_on_index(&mut self, cell: Cell, bound: u32) {
        let surprised = self.exit(Exit::Surprised);
        let (integer, bits) = self.whole_cell(cell).unwrap_or_else(|| {
            let (number, bias) = (self.read(cell), self.ins().f64const(SIGNED_BIAS));
            let biased = self.ins().fadd(number, bias);
            let rounded = self.ins().fsub(biased, bias);
            let is_whole = self.ins().fcmp(FloatCC::Equal, rounded, number);
            self.require(is_whole, surprised);
            let bits = self.bits(biased);
            (self.ins().iadd_imm_s(bits, -(SIGNED_BIAS.to_bits() as i64)), 64)
        });
        if bits > bound {
            let (shifted, span) = (self.ins().iadd_imm_u(integer, 1 << bound), self.integer(2 << bound));
            self.require_below(shifted, span, surprised);
        }
        self.remember_whole(cell, Some((integer, bound)));
    }

    /// Neither may be NaN. An item that was just read is compared as an integer that sorts as it does.
    pub fn compare_numbers(&mut self, operator: Comparison, left: Value, right: Value) -> Value {
        let origins = [left, right].map(|value| self.origins.get(&value).copied());
        let is_fresh = |origin: &Option<Origin>| matches!(origin, Some(Origin::Memory { instruction, .. }) if *instruction == self.instructions);
        if !origins.iter().any(is_fresh) {
            let condition = match operator {
                Comparison::Less => FloatCC::LessThan,
                Comparison::Equal => FloatCC::Equal,
                Comparison::Greater => FloatCC::GreaterThan,
            };
            return self.ins().fcmp(condition, left, right);
        }
        // Against a positive number, the bits sort well enough as they are.
        let has_positive = origins.iter().any(|it| matches!(it, Some(Origin::Constant(bits)) if *bits as i64 > 0));
        let [left, right] = [left, right].map(|value| {
            let bits = self.bits(value);
            if has_positive {
                return bits;
            }
            let (sign, is_negative) = (self.integer(1 << 63), self.ins().icmp_imm_s(IntCC::SignedLessThan, bits, 0));
            let mirrored = self.ins().isub(sign, bits);
            self.ins().select(is_negative, mirrored, bits)
        });
        self.ins().icmp(integer_condition(operator), left, right)
    }
}
