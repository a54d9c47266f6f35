//! Variables, slots and counters in registers. Every write also goes to memory, so registers are only a cache, and
//! leaving the code has nothing to flush.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use greenflag_vm::bytecode::Space;
use greenflag_vm::native::Registers;

use crate::translator::{PLAIN, Translator, register};

/// More than fit in registers would only be spilled, to be read from memory after all.
const CAPACITY: usize = 14;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    /// A slot's index counts from the compiled function's frame.
    Value(Space, u32),
    /// The slot of a `repeat`, which holds an integer.
    Counter(u32),
    Fuel,
}

impl Cell {
    fn ty(self) -> Type {
        if matches!(self, Cell::Value(..)) { F64 } else { I64 }
    }
}

/// The cells that are in registers at a point in the code, the most recently used last, and whether each is known to
/// hold a usable number.
#[derive(Clone, Default)]
pub(crate) struct Cached(pub Vec<(Cell, bool)>);

impl Cached {
    pub fn is_number(&self, cell: Cell) -> bool {
        self.0.contains(&(cell, true))
    }

    /// Keeps what also holds on another way to the same point.
    pub fn meet(&mut self, other: &Cached) {
        self.0.retain_mut(|(cell, is_number)| {
            *is_number &= other.is_number(*cell);
            other.0.iter().any(|(other, _)| other == cell)
        });
    }

    fn take(&mut self, cell: Cell) -> Option<bool> {
        let index = self.0.iter().position(|(cached, _)| *cached == cell)?;
        Some(self.0.remove(index).1)
    }

    fn put(&mut self, cell: Cell, is_number: bool) {
        self.take(cell);
        if self.0.len() == CAPACITY {
            self.0.remove(0);
        }
        self.0.push((cell, is_number));
    }
}

impl Translator<'_> {
    fn address(&mut self, cell: Cell) -> (Value, i32) {
        match cell {
            Cell::Fuel => (self.vm, register(offset_of!(Registers, fuel))),
            Cell::Counter(slot) | Cell::Value(Space::Slot, slot) => (self.frame, slot as i32 * 8),
            Cell::Value(space, index) => {
                (self.fixed_pointer(offset_of!(Registers, spaces) + space as usize * 8), index as i32 * 8)
            }
        }
    }

    /// Says that a register holds what the cell does.
    pub fn remember(&mut self, cell: Cell, value: Value, is_number: bool) {
        let variable = *self.variables.entry(cell).or_insert_with(|| self.builder.declare_var(cell.ty()));
        self.builder.def_var(variable, value);
        self.cached.put(cell, is_number);
    }

    pub fn read(&mut self, cell: Cell) -> Value {
        if let Some(is_number) = self.cached.take(cell) {
            self.cached.put(cell, is_number);
            return self.builder.use_var(self.variables[&cell]);
        }
        let (base, offset) = self.address(cell);
        let value =
            if cell.ty() == F64 { self.load_value(base, offset) } else { self.ins().load(I64, PLAIN, base, offset) };
        self.remember(cell, value, false);
        value
    }

    pub fn write(&mut self, cell: Cell, value: Value, is_number: bool) {
        let (base, offset) = self.address(cell);
        self.store_value(value, base, offset);
        self.remember(cell, value, is_number);
    }

    /// The cell's bits, straight from memory.
    pub fn stored_bits(&mut self, cell: Cell) -> Value {
        let (base, offset) = self.address(cell);
        self.ins().load(I64, PLAIN, base, offset)
    }

    /// A call leaves no floating-point register as it was.
    pub fn forget_all(&mut self) {
        self.cached = Cached::default();
    }
}
