//! Variables, slots and counters in registers. Every write also goes to memory, so registers are only a cache, and
//! leaving the code has nothing to flush.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use greenflag_vm::bytecode::Space;
use greenflag_vm::native::Registers;

use crate::translator::{PLAIN, Translator, register};

/// More than fit in registers would only be spilled, to be read from memory after all.
const CAPACITY: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    /// A slot's index counts from the compiled function's frame.
    Value(Space, u32),
    /// The same value as an integer. It exists only in a register.
    Whole(Space, u32),
    /// The slot of a `repeat`, which holds an integer.
    Counter(u32),
    Fuel,
}

impl Cell {
    fn ty(self) -> Type {
        if matches!(self, Cell::Value(..)) { F64 } else { I64 }
    }

    pub fn whole(self) -> Option<Cell> {
        if let Cell::Value(space, index) = self { Some(Cell::Whole(space, index)) } else { None }
    }
}

/// What is known of a cell, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fact {
    /// An integer whose size is at most 2 to this power.
    Within(u32),
    /// Not NaN.
    Number,
    Nothing,
}

impl Fact {
    pub fn number_if(is_number: bool) -> Fact {
        if is_number { Fact::Number } else { Fact::Nothing }
    }
}

/// The cells that are in registers at a point in the code, the most recently used last.
#[derive(Clone, Default)]
pub(crate) struct Cached(pub Vec<(Cell, Fact)>);

impl Cached {
    pub fn fact(&self, cell: Cell) -> Option<Fact> {
        self.0.iter().find(|(cached, _)| *cached == cell).map(|&(_, fact)| fact)
    }

    pub fn is_number(&self, cell: Cell) -> bool {
        self.fact(cell) == Some(Fact::Number)
    }

    /// Keeps what also holds on another way to the same point.
    pub fn meet(&mut self, other: &Cached) {
        self.0.retain_mut(|(cell, fact)| other.fact(*cell).inspect(|&other| *fact = other.max(*fact)).is_some());
    }

    fn take(&mut self, cell: Cell) -> Option<Fact> {
        let index = self.0.iter().position(|(cached, _)| *cached == cell)?;
        Some(self.0.remove(index).1)
    }

    fn put(&mut self, cell: Cell, fact: Fact) {
        self.take(cell);
        if self.0.len() == CAPACITY {
            self.0.remove(0);
        }
        self.0.push((cell, fact));
    }
}

impl Translator<'_> {
    fn address(&mut self, cell: Cell) -> (Value, i32) {
        match cell {
            Cell::Fuel => (self.vm, register(offset_of!(Registers, fuel))),
            Cell::Counter(slot) | Cell::Value(Space::Slot, slot) => (self.frame, slot as i32 * 8),
            Cell::Whole(..) => unreachable!("it is read only while it is in a register"),
            Cell::Value(space, index) => {
                (self.fixed_pointer(offset_of!(Registers, spaces) + space as usize * 8), index as i32 * 8)
            }
        }
    }

    /// Says that a register holds what the cell does.
    pub fn remember(&mut self, cell: Cell, value: Value, fact: Fact) {
        let variable = *self.variables.entry(cell).or_insert_with(|| self.builder.declare_var(cell.ty()));
        self.builder.def_var(variable, value);
        self.cached.put(cell, fact);
    }

    pub fn read(&mut self, cell: Cell) -> Value {
        if let Some(fact) = self.cached.take(cell) {
            self.cached.put(cell, fact);
            return self.builder.use_var(self.variables[&cell]);
        }
        let (base, offset) = self.address(cell);
        let value =
            if cell.ty() == F64 { self.load_value(base, offset) } else { self.ins().load(I64, PLAIN, base, offset) };
        self.remember(cell, value, Fact::Nothing);
        value
    }

    pub fn write(&mut self, cell: Cell, value: Value, fact: Fact) {
        let (base, offset) = self.address(cell);
        self.store_value(value, base, offset);
        self.cached.0.retain(|(cached, _)| Some(*cached) != cell.whole());
        self.remember(cell, value, fact);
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
