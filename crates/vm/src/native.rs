//! The contract between the VM and a compiler of its [`bytecode`](crate::bytecode).
//!
//! Machine code keeps no state of its own. It writes every variable and slot through to memory, and calls keep their
//! frames on the thread's stack just as the interpreter's do. To suspend or give up, it stores a position and returns.

use std::any::Any;
use std::cell::Cell;
use std::mem::offset_of;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicPtr;

use crate::Vm;
use crate::bytecode::{BlockFn, Function, Position};
pub use crate::exec::slow_paths;
pub use crate::list::List;
use crate::text::Texts;
pub use crate::text::{Entry as TextEntry, LETTERS, key as text_key};
pub use crate::value::Value;

/// How many of a call's arguments are passed in registers as well as in its frame.
pub const REGISTER_ARGUMENTS: usize = 4;
/// How far past its own frame a function may put the frames of the calls that it inlines.
pub const INLINE_SLOTS: u32 = 128;

/// Runs one version of a function from `pc`. Unless it returns, it leaves its position and frame in the registers.
pub type Code = unsafe extern "C" fn(*mut Vm, frame: *mut Value, pc: u32, f64, f64, f64, f64) -> Exit;

/// Why a tier handed control back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Exit {
    /// The function that was entered has returned.
    Returned,
    /// Let the other threads run, then go on at the position.
    Yield,
    /// The block at the position has run, and raised a signal.
    Signal,
    /// The instruction at the position needs fuel, and there is none.
    Fuel,
    /// Go on at the position, in either tier.
    Transfer,
    /// The instruction at the position is left to the interpreter.
    Interpret,
    /// Likewise, because a value was not what the code had assumed.
    Surprised,
    /// Likewise, because the function's frames would pass the stack limit.
    Stack,
}

/// What a block asks of its thread. Machine code only tests it for 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Signal {
    None,
    /// Look at the memory and the interrupt.
    Poll,
    /// Run the block again: in the next pass, or at once in warp.
    Retry,
    /// Likewise, but nothing that this thread does can end the wait.
    Blocked,
    /// Run the block again in the next frame.
    RetryNextFrame,
    /// Go on after the block once its promise is resolved.
    Promise,
    Stop,
    TextTooLong,
    Panic,
}

/// What running code needs at hand. The pointers are set anew for each turn, and mean nothing between turns.
#[derive(Clone)]
#[repr(C)]
pub struct Registers {
    /// Indexed by [`Space`](crate::bytecode::Space). Machine code stores its frame in the first when it exits.
    pub spaces: [*mut Value; 4],
    /// The stage's, then the running target's.
    pub lists: [*mut List; 2],
    pub stack_limit: *const Value,
    pub text_entries: *const TextEntry,
    pub text_units: *const u16,
    pub fuel: u64,
    pub position: Position,
    /// The start of the compiled function that exited, which `position` is not in if it was inlined there.
    pub compiled: Position,
    /// Not 0 if anything has changed in this pass. Code in warp does not keep it up: entering warp counts as a change.
    pub changed: u64,
    pub signal: Signal,
}

// SAFETY: the pointers are only followed during a turn, which has the VM to itself and sets them first.
unsafe impl Send for Registers {}
// SAFETY: as above.
unsafe impl Sync for Registers {}

impl Registers {
    /// Where the registers are in a [`Vm`].
    pub const OFFSET: usize = offset_of!(Vm, registers);

    pub(crate) fn new() -> Registers {
        Registers {
            spaces: [null_mut(); 4],
            lists: [null_mut(); 2],
            stack_limit: null(),
            text_entries: null(),
            text_units: null(),
            fuel: 0,
            position: Position::default(),
            compiled: Position::default(),
            changed: 0,
            signal: Signal::None,
        }
    }
}

/// What a compiler works from.
pub struct Unit<'a> {
    pub functions: &'a [Function],
    /// The code of each [`Position::version`], or null. It stays at this address as long as the compiler lives.
    pub table: &'a [AtomicPtr<u8>],
    /// The start of the version to compile.
    pub start: Position,
    pub(crate) texts: &'a Texts,
}

impl Unit<'_> {
    /// The [`text_key`] of one of the program's constants, if that is text.
    pub fn key_of(&self, constant: Value) -> Option<u64> {
        constant.as_text().map(|handle| text_key::of(self.texts.units(handle)))
    }
}

/// # Safety
///
/// The code must do to the VM exactly what the interpreter would, and stay valid until the compiler is dropped.
pub unsafe trait Compiler: Send {
    /// `None` if it cannot be done, as when the system refuses executable memory.
    fn compile(&mut self, unit: &Unit) -> Option<Code>;

    /// How many instructions to interpret, for each one in a function, before compiling it is worth the time.
    fn patience(&self) -> u32;
}

thread_local! {
    /// A panic cannot unwind through machine code, so it waits here until that has returned.
    pub(crate) static PANIC: Cell<Option<Box<dyn Any + Send>>> = const { Cell::new(None) };
}

/// How machine code calls a block or a slow path.
#[allow(improper_ctypes_definitions, reason = "`run` is only an address to the caller")]
pub extern "C" fn call_block(vm: &mut Vm, a: Value, b: Value, c: Value, run: BlockFn) -> Value {
    let result = catch_unwind(AssertUnwindSafe(|| run(vm, a, b, c))).unwrap_or_else(|panic| {
        PANIC.set(Some(panic));
        vm.registers.signal = Signal::Panic;
        Value::ZERO
    });
    vm.locate_texts();
    result
}

impl Vm {
    #[inline]
    pub(crate) fn locate_texts(&mut self) {
        (self.registers.text_entries, self.registers.text_units) = self.texts.addresses();
    }
}
