//! When to compile a function, and how its machine code is entered.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

use super::Cursor;
use crate::Vm;
use crate::bytecode::{FIRST_ARGUMENT, Position, Space};
use crate::limits::STACK_SLOTS;
use crate::native::{Code, Compiler, Exit, PANIC, REGISTER_ARGUMENTS, Signal, Unit};
use crate::program::Program;
use crate::threads::ThreadId;
use crate::value::Value;

/// Compiling anything costs about as much as compiling this many instructions more.
const FIXED_COST: u64 = 12;
/// What leaving machine code for the interpreter costs, in interpreted instructions.
const SURPRISE_COST: u64 = 16;
/// Machine code calls on the native stack too. After this many slots it unwinds, which bounds that stack's depth.
const NATIVE_WINDOW: usize = 4096;

/// A program's machine code, which all its VMs share. Each table has an entry for each [`Position::version`].
pub(crate) struct NativeCode {
    table: Box<[AtomicPtr<u8>]>,
    /// Whether there is no code, or the code has met values that it was not compiled for.
    is_wanted: Box<[AtomicBool]>,
    times_compiled: Box<[AtomicU32]>,
    compiler: Mutex<Option<Box<dyn Compiler>>>,
}

impl NativeCode {
    pub fn new(functions: usize) -> NativeCode {
        let versions = || 0..functions * 2;
        NativeCode {
            table: versions().map(|_| AtomicPtr::default()).collect(),
            is_wanted: versions().map(|_| true.into()).collect(),
            times_compiled: versions().map(|_| 0.into()).collect(),
            compiler: Mutex::new(None),
        }
    }
}

/// Nothing in here affects what a run does.
#[derive(Clone, Default)]
pub(crate) struct Tiering {
    /// For each version, the instructions interpreted since it was compiled. Empty if there is no compiler.
    heat: Vec<u64>,
    patience: u64,
    fuel_burnt_natively: u64,
}

impl Tiering {
    #[inline]
    pub fn is_on(&self) -> bool {
        !self.heat.is_empty()
    }
}

impl Vm {
    /// Lets hot functions run as machine code. VMs of one program share the first compiler that any of them is given.
    pub fn set_compiler(&mut self, compiler: Box<dyn Compiler>) {
        self.tiering.patience = u64::from(compiler.patience());
        self.tiering.heat = vec![0; self.program.native.table.len()];
        if let Ok(mut shared) = self.program.native.compiler.lock() {
            shared.get_or_insert(compiler);
        }
    }

    /// How much of [`Vm::work`] was loop turns and calls in machine code.
    pub fn native_work(&self) -> u64 {
        self.tiering.fuel_burnt_natively
    }

    #[inline]
    pub(crate) fn native_code(&self, program: &Program, position: Position) -> Option<Code> {
        self.tiering.heat.get(position.version())?;
        let address = program.native.table[position.version()].load(Acquire);
        // SAFETY: the table holds null, which is `None`, or `Code` from the compiler that the program still owns.
        unsafe { std::mem::transmute::<*mut u8, Option<Code>>(address) }
    }

    #[inline]
    pub(super) fn run_native(&mut self, code: Code, id: ThreadId, cursor: &mut Cursor) -> Exit {
        self.locate_texts();
        let stack = &mut self.threads[id].stack;
        let arguments = &stack[cursor.frame + FIRST_ARGUMENT as usize..][..REGISTER_ARGUMENTS];
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| arguments[index].double());
        let limit = stack.len().min(STACK_SLOTS).min(cursor.frame + NATIVE_WINDOW);
        let (bottom, fuel) = (stack.as_mut_ptr(), self.registers.fuel);
        self.registers.stack_limit = bottom.wrapping_add(limit);
        // SAFETY: `take_turn` set the other registers, and the code checks its frames against `stack_limit`. No block
        // resizes the running thread's stack, or the variables and lists of the stage or of a target that goes on.
        let exit = unsafe { code(self, bottom.wrapping_add(cursor.frame), cursor.position.pc(), a, b, c, d) };
        if exit != Exit::Returned {
            let frame = (self.registers.spaces[Space::Slot as usize].addr() - bottom.addr()) / size_of::<Value>();
            *cursor = Cursor { position: self.registers.position, frame };
        }
        if self.registers.signal == Signal::Panic {
            std::panic::resume_unwind(PANIC.take().expect("the signal comes with its panic"));
        }
        self.tiering.fuel_burnt_natively += fuel - self.registers.fuel;
        exit
    }

    #[cold]
    pub(super) fn note_surprise(&mut self, program: &Program, at: Position) {
        program.function(at).mark_irregular(at.pc());
        let compiled = self.registers.compiled;
        program.native.is_wanted[compiled.version()].store(true, Relaxed);
        self.add_heat(program, compiled, SURPRISE_COST);
    }

    #[inline]
    pub(super) fn add_heat(&mut self, program: &Program, position: Position, instructions: u64) {
        let Some(heat) = self.tiering.heat.get_mut(position.version()) else { return };
        *heat += instructions;
        // Compiling is put off until interpreting has cost as much, so it can at worst double the time.
        let size = program.function(position).code.len() as u64 + FIXED_COST;
        if *heat > size * self.tiering.patience {
            self.consider_compiling(program, position.at(0), size);
        }
    }

    #[inline(never)]
    fn consider_compiling(&mut self, program: &Program, start: Position, size: u64) {
        let (native, version) = (&program.native, start.version());
        let backoff = (native.times_compiled[version].load(Relaxed) / 2).min(24);
        if self.tiering.heat[version] <= (size * self.tiering.patience) << backoff {
            return;
        }
        self.tiering.heat[version] = 0;
        // Another VM may be compiling, and there is no need to wait for it.
        if let Ok(mut compiler) = native.compiler.try_lock()
            && let Some(compiler) = compiler.as_mut()
            && native.is_wanted[version].swap(false, Relaxed)
            && let Some(code) = compiler.compile(&Unit {
                functions: &program.functions,
                table: &native.table,
                start,
                texts: &program.symbols.texts,
            })
        {
            native.times_compiled[version].fetch_add(1, Relaxed);
            native.table[version].store(code as *mut u8, Release);
        }
    }
}
