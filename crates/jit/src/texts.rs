//! What can be read straight from a text's entry: its length, its letters and its key.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use greenflag_vm::bytecode::Operand;
use greenflag_vm::native::{self, LETTERS, Registers, TextEntry, slow_paths, text_key};

use crate::translator::{PLAIN, Translator};

impl Translator<'_> {
    /// The handle, which is valid only if the condition that comes with it holds.
    fn handle(&mut self, value: Value) -> (Value, Value) {
        let bits = self.bits(value);
        let handle = self.ins().bxor_imm_s(bits, native::Value::TEXT_TAG as i64);
        (handle, self.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, handle, i64::from(i32::MAX)))
    }

    fn entry(&mut self, handle: Value) -> Value {
        let entries = self.load_register(I64, offset_of!(Registers, text_entries));
        let offset = self.ins().imul_imm_u(handle, size_of::<TextEntry>() as i64);
        self.ins().iadd(entries, offset)
    }

    fn checked_entry(&mut self, value: Value, otherwise: Block) -> Value {
        let (handle, is_text) = self.handle(value);
        self.require(is_text, otherwise);
        self.entry(handle)
    }

    /// A text's key, and the bits of any other value.
    pub fn key(&mut self, value: Value) -> Value {
        let ((handle, is_text), zero, bits) = (self.handle(value), self.integer(0), self.bits(value));
        let handle = self.ins().select(is_text, handle, zero);
        let entry = self.entry(handle);
        let key = self.ins().load(I64, PLAIN, entry, offset_of!(TextEntry, key) as i32);
        self.ins().select(is_text, key, bits)
    }

    /// A packed key settles it against another, and against any finite number.
    pub fn equal_as_text(&mut self, left: Value, right: Value) -> Value {
        let by_keys = |it: &mut Self, failed| {
            let keys = [left, right].map(|value| it.key(value));
            let packed = keys.map(|key| {
                let tag = it.ins().ushr_imm_u(key, i64::from(text_key::PACKED_BITS));
                it.ins().icmp_imm_u(IntCC::Equal, tag, (text_key::PACKED >> text_key::PACKED_BITS) as i64)
            });
            let either_is_packed = it.ins().bor(packed[0], packed[1]);
            it.require(either_is_packed, failed);
            for (key, is_packed) in keys.into_iter().zip(packed) {
                let magnitude = it.ins().ishl_imm_u(key, 1);
                let exponent = it.ins().ushr_imm_u(magnitude, 53);
                let is_finite = it.ins().icmp_imm_u(IntCC::NotEqual, exponent, 0x7FF);
                let is_known = it.ins().bor(is_packed, is_finite);
                it.require(is_known, failed);
            }
            it.ins().icmp(IntCC::Equal, keys[0], keys[1])
        };
        self.either(I8, by_keys, |it| it.slow_truth(slow_paths::equal, &[left, right]))
    }

    pub fn text_length(&mut self, text: Operand) -> Value {
        let (text, _) = self.settled(text);
        let fast = |it: &mut Self, failed| {
            let entry = it.checked_entry(text, failed);
            let len = it.ins().uload32(PLAIN, entry, offset_of!(TextEntry, len) as i32);
            it.ins().fcvt_from_sint(F64, len)
        };
        self.attempt(F64, fast, |it| it.slow_value(slow_paths::length, &[text]))
    }

    pub fn letter(&mut self, position_operand: Operand, text: Operand) -> Value {
        let ((position, _), (text, _)) = (self.raw(position_operand), self.settled(text));
        let fast = |it: &mut Self, failed| {
            let (entry, index) = (it.checked_entry(text, failed), it.index_from(position_operand, position));
            let len = it.ins().uload32(PLAIN, entry, offset_of!(TextEntry, len) as i32);
            it.require_below(index, len, failed);
            let start = it.ins().uload32(PLAIN, entry, offset_of!(TextEntry, start) as i32);
            let index = it.ins().iadd(start, index);
            let (units, offset) =
                (it.load_register(I64, offset_of!(Registers, text_units)), it.ins().ishl_imm_u(index, 1));
            let address = it.ins().iadd(units, offset);
            let (unit, letters) = (it.ins().uload16(I64, PLAIN, address, 0), it.integer(LETTERS.into()));
            it.require_below(unit, letters, failed);
            let bits = it.ins().bor_imm_s(unit, native::Value::TEXT_TAG as i64);
            it.double(bits)
        };
        self.attempt(F64, fast, |it| it.slow_value(slow_paths::letter, &[position, text]))
    }
}
