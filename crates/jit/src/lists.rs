//! Reading, replacing, appending and popping the items of a list.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use greenflag_vm::bytecode::{ListId, MathOp, Node, Operand};
use greenflag_vm::native::{Exit, List, Registers, slow_paths};

use crate::translator::{PLAIN, Translator};

/// A whole number added to this appears in the low bits of the sum.
const INTEGER_BIAS: f64 = (1u64 << 52) as f64;

impl Translator<'_> {
    fn field(&mut self, list: ListId, field: usize) -> (Value, i32) {
        let lists = self.fixed_pointer(offset_of!(Registers, lists) + usize::from(list.is_local) * 8);
        (lists, (list.index as usize * size_of::<List>() + field) as i32)
    }

    fn load_field(&mut self, list: ListId, field: usize) -> Value {
        let (base, offset) = self.field(list, field);
        self.ins().load(I64, PLAIN, base, offset)
    }

    pub fn list_length(&mut self, list: ListId) -> Value {
        self.load_field(list, offset_of!(List, len))
    }

    fn set_list_length(&mut self, list: ListId, len: Value) {
        let (base, offset) = self.field(list, offset_of!(List, len));
        self.ins().store(PLAIN, len, base, offset);
    }

    /// The index from 0 for an operand's position from 1. It is huge for anything that is no such position, NaN included.
    pub fn index_from(&mut self, operand: Operand, position: Value) -> Value {
        if let Some((whole, _)) = self.whole(operand) {
            return self.ins().iadd_imm_s(whole, -1);
        }
        let whole = match self.node_of(operand) {
            Some(Node::Math(MathOp::Floor | MathOp::Ceiling | MathOp::Round, _)) => position,
            _ => self.ins().floor(position),
        };
        let bias = self.ins().f64const(INTEGER_BIAS);
        let biased = self.ins().fadd(whole, bias);
        let bits = self.bits(biased);
        self.ins().iadd_imm_s(bits, -(INTEGER_BIAS.to_bits() as i64 + 1))
    }

    pub fn require_below(&mut self, index: Value, end: Value, otherwise: Block) {
        let is_within = self.ins().icmp(IntCC::UnsignedLessThan, index, end);
        self.require(is_within, otherwise);
    }

    fn item_address(&mut self, list: ListId, index: Value) -> Value {
        let (first, offset) = (self.load_field(list, offset_of!(List, first)), self.ins().ishl_imm_u(index, 3));
        self.ins().iadd(first, offset)
    }

    fn checked_address(&mut self, list: ListId, operand: Operand, position: Value, otherwise: Block) -> Value {
        let (index, len) = (self.index_from(operand, position), self.list_length(list));
        self.require_below(index, len, otherwise);
        self.item_address(list, index)
    }

    pub fn item(&mut self, list: ListId, index: Operand) -> Value {
        let (position, _) = self.raw(index);
        let fast = |it: &mut Self, failed| {
            let address = it.checked_address(list, index, position, failed);
            it.load_value(address, 0)
        };
        let item = self.attempt(F64, fast, |it| {
            let list = it.literal(list.to_value());
            it.slow_value(slow_paths::item, &[list, position])
        });
        self.learn_number(index, position);
        item
    }

    pub fn replace(&mut self, list: ListId, index: Operand, item: Operand) {
        let ((position, _), (item, _)) = (self.raw(index), self.settled(item));
        let fast = |it: &mut Self, failed| {
            let address = it.checked_address(list, index, position, failed);
            it.store_value(item, address, 0);
            address
        };
        self.attempt(I64, fast, |it| {
            let list = it.literal(list.to_value());
            it.call_block(slow_paths::replace, &[list, position, item])
        });
        self.learn_number(index, position);
        self.note_change();
    }

    pub fn push(&mut self, list: ListId, item: Operand) {
        // Checked first, since an irregular operand may draw a random number, and must not do so twice.
        let (len, room, full) =
            (self.list_length(list), self.load_field(list, offset_of!(List, room)), self.exit(Exit::Interpret));
        self.require_below(len, room, full);
        let ((item, _), address) = (self.settled(item), self.item_address(list, len));
        self.store_value(item, address, 0);
        let len = self.ins().iadd_imm_u(len, 1);
        self.set_list_length(list, len);
        self.note_change();
    }

    pub fn delete(&mut self, list: ListId, index: Operand) {
        let (position, _) = self.settled(index);
        self.note_change();
        let pop = |it: &mut Self, failed| {
            let (index, len) = (it.index_from(index, position), it.list_length(list));
            it.require(len, failed);
            let last = it.ins().iadd_imm_s(len, -1);
            let is_last = it.ins().icmp(IntCC::Equal, index, last);
            it.require(is_last, failed);
            it.set_list_length(list, last);
            last
        };
        self.either(I64, pop, |it| {
            let list = it.literal(list.to_value());
            let result = it.call_block(slow_paths::delete, &[list, position]);
            it.obey_signal();
            result
        });
    }
}
