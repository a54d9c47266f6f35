//! What scripts are lowered to, and both tiers run.
//!
//! An instruction has one effect, and its operands are trees without any. So machine code may give up anywhere inside
//! an instruction and let the interpreter run it from its start.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::Vm;
use crate::exec::slow_paths;
pub use crate::number::MathOp;
use crate::value::Value;

/// A call's frame is a run of slots on its thread's stack: these two, the arguments, then counters and temporaries.
pub const RETURN_SLOT: u32 = 0;
pub const RESULT_SLOT: u32 = 1;
pub const FIRST_ARGUMENT: u32 = 2;

/// `repeat (Infinity)` counts down from here, which no run will get to the end of.
pub const MOST_TURNS: f64 = (1u64 << 51) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(u8)]
pub enum Space {
    Slot,
    /// The stage's variables.
    Global,
    /// The variables of the sprite or clone that is running.
    Local,
    Constant,
    Node,
}

/// Where a value comes from. One in the first three spaces can also be written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Operand {
    pub space: Space,
    pub index: u32,
}

impl Operand {
    pub const fn slot(index: u32) -> Operand {
        Operand { space: Space::Slot, index }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListId {
    pub is_local: bool,
    pub index: u32,
}

impl ListId {
    /// The form in which a [`BlockFn`] is told its list.
    pub fn to_value(self) -> Value {
        Value::from_bits(u64::from(self.index) << 1 | u64::from(self.is_local))
    }

    pub(crate) fn from_value(value: Value) -> ListId {
        ListId { is_local: value.bits() & 1 == 1, index: (value.bits() >> 1) as u32 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Comparison {
    Less,
    Equal,
    Greater,
}

impl Comparison {
    pub fn slow_path(self) -> BlockFn {
        match self {
            Comparison::Less => slow_paths::less,
            Comparison::Equal => slow_paths::equal,
            Comparison::Greater => slow_paths::greater,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Node {
    Arithmetic(Arithmetic, Operand, Operand),
    Math(MathOp, Operand),
    Compare(Comparison, Operand, Operand),
    /// These three are for values. A condition is lowered to jumps instead.
    Not(Operand),
    And(Operand, Operand),
    Or(Operand, Operand),
    Item(ListId, Operand),
    ListLength(ListId),
    Letter {
        position: Operand,
        text: Operand,
    },
    Length(Operand),
}

/// A block that is written in Rust. It raises a signal to wait, or to end its thread. A command gives
/// [`Value::ZERO`] if it changed nothing.
pub type BlockFn = fn(&mut Vm, Value, Value, Value) -> Value;

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    /// A block that does nothing.
    Nop,
    Set {
        place: Operand,
        value: Operand,
    },
    Push {
        list: ListId,
        item: Operand,
    },
    Replace {
        list: ListId,
        index: Operand,
        item: Operand,
    },
    Delete {
        list: ListId,
        index: Operand,
    },
    /// A block that has to wait is run again from `retry`.
    Block {
        run: BlockFn,
        arguments: [Operand; 3],
        result: Option<Operand>,
        retry: u32,
    },
    Jump {
        to: u32,
    },
    /// Jumps forward if the test's truth is `when`.
    Branch {
        test: Operand,
        when: bool,
        to: u32,
    },
    /// Puts the number of turns of a `repeat` in a slot, as an integer.
    StartCount {
        slot: u32,
        times: Operand,
    },
    /// Jumps if the slot is 0, and counts it down otherwise.
    Count {
        slot: u32,
        exit: u32,
    },
    /// The only backward jump. It burns fuel in warp, and yields otherwise.
    Loop {
        to: u32,
    },
    /// The callee's frame starts at slot `base`, where its arguments already are. `recursive` says that it might be
    /// running already.
    Call {
        function: u32,
        base: u32,
        recursive: bool,
    },
    Return,
}

/// The block that an instruction came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    /// An index into [`Function::block_ids`].
    pub block: u32,
    /// How many C blocks are around it.
    pub depth: u32,
}

/// A script, a custom block or the test of a hat.
#[derive(Default)]
pub struct Function {
    pub code: Vec<Instruction>,
    pub nodes: Vec<Node>,
    pub constants: Vec<Value>,
    pub parameters: u32,
    pub frame_size: u32,
    /// "Run without screen refresh". What it calls inherits that.
    pub is_warp: bool,
    pub(crate) sprite: u32,
    /// Such as `when flag clicked` or `define jump %s`.
    pub(crate) title: String,
    pub(crate) sites: Vec<Site>,
    /// The first is the hat.
    pub(crate) block_ids: Vec<String>,
    pub(crate) irregular: Box<[AtomicBool]>,
}

impl Function {
    /// Whether the instruction has met text, a boolean or NaN where it wanted a number, or an index out of range.
    pub fn is_irregular(&self, pc: u32) -> bool {
        self.irregular[pc as usize].load(Relaxed)
    }

    #[inline]
    pub(crate) fn mark_irregular(&self, pc: u32) {
        // Reading first keeps the cache line shared between the VMs that run this program.
        if !self.is_irregular(pc) {
            self.irregular[pc as usize].store(true, Relaxed);
        }
    }
}

/// A point in the program, and whether it is being run in warp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Position(u64);

impl Position {
    #[inline]
    pub fn new(function: u32, pc: u32, warp: bool) -> Position {
        Position(u64::from(function) << 33 | u64::from(warp) << 32 | u64::from(pc))
    }

    #[inline]
    pub fn function(self) -> u32 {
        (self.0 >> 33) as u32
    }

    /// The low 32 bits.
    #[inline]
    pub fn pc(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub fn is_warp(self) -> bool {
        self.0 >> 32 & 1 == 1
    }

    #[inline]
    pub fn at(self, pc: u32) -> Position {
        Position(self.0 >> 32 << 32 | u64::from(pc))
    }

    /// A function is compiled twice over if it runs both in and out of warp. This numbers those versions.
    #[inline]
    pub fn version(self) -> usize {
        (self.0 >> 32) as usize
    }

    /// The form in which a frame's return slot holds the position of its call.
    pub fn to_value(self) -> Value {
        Value::from_bits(self.0)
    }

    pub(crate) fn from_value(value: Value) -> Position {
        Position(value.bits())
    }
}
