//! What can be read straight from a text's entry: its length, its letters and its key.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use greenflag_vm::bytecode::Operand;
use greenflag_vm::native::{self, LETTERS, Registers, TextEntry, slow_paths, text_key};

use crate::translator::{PLAIN, Translator};

impl Translator<'_> {
    fn checked_entry(&mut self, value: Value, otherwise: Block) -> Value {
        let bits = self.bits(value);
        let tag = self.ins().ushr_imm_u(bits, 32);
        let is_text = self.ins().icmp_imm_u(IntCC::Equal, tag, (native::Value::TEXT_TAG >> 32) as i64);
        self.require(is_text, otherwise);
        let handle = self.ins().ireduce(I32, bits);
        let handle = self.ins().uextend(I64, handle);
        let entries = self.load_register(I64, offset_of!(Registers, text_entries));
        let offset = self.ins().imul_imm_u(handle, size_of::<TextEntry>() as i64);
        self.ins().iadd(entries, offset)
    }

    /// A text's key, and the bits of any other value.
    pub fn key(&mut self, value: Value) -> Value {
        let bits = self.bits(value);
        let of_text = |it: &mut Self, not_text| {
            let entry = it.checked_entry(value, not_text);
            it.ins().load(I64, PLAIN, entry, offset_of!(TextEntry, key) as i32)
        };
        self.either(I64, of_text, |_| bits)
    }

    /// A packed key settles it against another, and against any finite number.
    pub fn equal_as_text(&mut self, sides: [(Operand, Value); 2], failed: Block) -> Value {
        let [(_, left), (_, right)] = sides;
        let packed_constant =
            |operand| self.unit.key_of(self.constant_of(operand)?).filter(|&key| text_key::is_packed(key));
        let (packed, other) = match sides.map(|(operand, _)| packed_constant(operand)) {
            [_, Some(key)] => (self.integer(key), self.key(left)),
            [Some(key), _] => (self.integer(key), self.key(right)),
            [None, None] => {
                let key = self.key(right);
                let is_packed = self.is_packed(key);
                self.require(is_packed, failed);
                (key, self.key(left))
            }
        };
        let (is_packed, not_packed, settled) = (self.is_packed(other), self.cold_block(), self.builder.create_block());
        self.ins().brif(is_packed, settled, &[], not_packed, &[]);
        self.enter(not_packed);
        let magnitude = self.ins().ishl_imm_u(other, 1);
        let is_finite =
            self.ins().icmp_imm_s(IntCC::UnsignedLessThan, magnitude, (f64::INFINITY.to_bits() << 1) as i64);
        self.ins().brif(is_finite, settled, &[], failed, &[]);
        self.enter(settled);
        self.ins().icmp(IntCC::Equal, packed, other)
    }

    fn is_packed(&mut self, key: Value) -> Value {
        let tag = self.ins().ushr_imm_u(key, i64::from(text_key::PACKED_BITS));
        self.ins().icmp_imm_u(IntCC::Equal, tag, (text_key::PACKED >> text_key::PACKED_BITS) as i64)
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
            it.ins().bor_imm_s(unit, native::Value::TEXT_TAG as i64)
        };
        let bits = self.attempt(I64, fast, |it| it.call_block(slow_paths::letter, &[position, text]));
        self.double(bits)
    }
}
