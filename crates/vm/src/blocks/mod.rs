//! The blocks that are written in Rust, a table for each category. Both tiers call these same functions.

#![allow(clippy::unit_arg, reason = "`done(...)` lets a command be one line of its table")]

mod bubbles;
pub(crate) mod control;
pub(crate) mod data;
mod events;
mod looks;
mod motion;
mod music;
mod offline;
mod operators;
mod pen;
mod questions;
mod sensing;
mod sound;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(crate) use bubbles::{Bubble, Speech};
pub(crate) use motion::{Glide, tidy_coordinate};
pub(crate) use pen::PenState;
pub(crate) use questions::Questions;
pub(crate) use sensing::DATE_PARTS;
pub(crate) use sound::Sounds;

use crate::Vm;
use crate::bytecode::BlockFn;
use crate::lower::Tells;
use crate::native::Signal;
use crate::threads::{Ticket, Wait};
use crate::value::Value;

/// What a command gives, unless it is sure that another pass would find everything as it was.
const DONE: Value = Value::TRUE;
const UNCHANGED: Value = Value::ZERO;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Command,
    Reporter,
}

/// An input or field, by name, and what the block makes of it.
#[derive(Clone, Copy)]
pub(crate) enum Parameter {
    Number(&'static str),
    /// Any value, of which only the text matters.
    Text(&'static str),
    /// Any value, where a number and its text may differ.
    Telling(&'static str, Tells),
    /// A field, passed as its place among the choices, or as their count if it is none of them.
    Choice(&'static str, &'static [&'static str]),
    /// The number of the message in the slot's own menu, or `false` if a reporter covers that.
    Message(&'static str),
}

pub(crate) struct Primitive {
    pub opcode: &'static str,
    pub shape: Shape,
    /// At most three.
    pub parameters: &'static [Parameter],
    pub run: BlockFn,
}

const fn command(opcode: &'static str, parameters: &'static [Parameter], run: BlockFn) -> Primitive {
    Primitive { opcode, shape: Shape::Command, parameters, run }
}

const fn reporter(opcode: &'static str, parameters: &'static [Parameter], run: BlockFn) -> Primitive {
    Primitive { opcode, shape: Shape::Reporter, parameters, run }
}

/// Ends a command that has nothing more to say.
fn done((): ()) -> Value {
    DONE
}

fn changed_if(has_changed: bool) -> Value {
    if has_changed { DONE } else { UNCHANGED }
}

pub(crate) fn primitive(opcode: &str) -> Option<&'static Primitive> {
    static BY_OPCODE: LazyLock<FxHashMap<&str, &Primitive>> = LazyLock::new(|| {
        let categories = [
            bubbles::BLOCKS,
            control::BLOCKS,
            events::BLOCKS,
            looks::BLOCKS,
            motion::BLOCKS,
            music::BLOCKS,
            offline::BLOCKS,
            operators::BLOCKS,
            pen::BLOCKS,
            questions::BLOCKS,
            sensing::BLOCKS,
            sound::BLOCKS,
        ];
        categories.into_iter().flatten().map(|primitive| (primitive.opcode, primitive)).collect()
    });
    BY_OPCODE.get(opcode).copied()
}

impl Vm {
    fn signal(&mut self, signal: Signal) -> Value {
        self.registers.signal = signal;
        UNCHANGED
    }

    /// Suspends the thread until the ticket is put among the resolved.
    fn promise(&mut self) -> Ticket {
        self.signal(Signal::Promise);
        self.threads.ticket(self.running())
    }

    /// A promise that is resolved at once still costs the rest of the frame.
    fn wait_for_next_frame(&mut self) -> Value {
        let ticket = self.promise();
        self.threads.resolved.push(ticket);
        DONE
    }

    /// The body of a block that takes time. `start` runs on its first pass, and gives the milliseconds to wait, if
    /// any. Even 0 of them is a yield.
    fn take_time(&mut self, start: impl FnOnce(&mut Vm) -> Option<f64>) -> Value {
        let (now, is_first_pass) = (self.clock.now, !matches!(self.thread().wait, Wait::Time));
        if is_first_pass {
            let Some(milliseconds) = start(self) else { return DONE };
            self.note_change();
            let thread = self.thread();
            (thread.wait, thread.wake_at) = (Wait::Time, now + milliseconds.ceil());
        }
        if self.thread().wake_at > now {
            self.signal(Signal::Blocked)
        } else if is_first_pass {
            self.signal(Signal::Retry)
        } else {
            self.thread().wait = Wait::None;
            DONE
        }
    }
}
