//! One thread's turn: choosing the tier, and all that happens between stretches of code.

mod aside;
mod calls;
mod interpreter;
pub mod slow_paths;
mod tiering;

pub(crate) use calls::RECURSION_WINDOW;
pub(crate) use tiering::{NativeCode, Tiering};

use crate::Vm;
use crate::bytecode::{Function, Instruction, Position, Space};
use crate::limits::{STACK_SLOTS, TEXT_LENGTH};
use crate::native::{Exit, INLINE_SLOTS, REGISTER_ARGUMENTS, Signal};
use crate::program::{Program, STAGE};
use crate::resources::Poll;
use crate::threads::{Status, ThreadId, Wait};
use crate::value::Value;

/// A stack with more slots than this gives back what it no longer uses.
const LARGE_STACK: usize = 1 << 14;

pub(crate) enum Turn {
    Ended(Status),
    Interrupted,
}

/// Where a thread is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Cursor {
    pub position: Position,
    /// Where the innermost call's frame starts in the thread's stack.
    pub frame: usize,
}

impl Vm {
    /// Runs a thread until it yields, waits or ends.
    #[inline]
    pub(crate) fn take_turn(&mut self, program: &Program, id: ThreadId) -> Turn {
        let thread = &mut self.threads[id];
        thread.is_asleep = false;
        self.step.turn_start = thread.cursor;
        self.threads.running_target = thread.target;
        self.begin_budget();
        let is_empty = self.registers.fuel == 0;
        if is_empty {
            self.refuel();
        }
        self.registers.fuel -= 1;
        if is_empty && let Some(turn) = self.poll_in_turn(program, self.step.turn_start) {
            return turn;
        }
        self.resume_turn(program, id)
    }

    /// Goes on with a turn, as if nothing had interrupted it.
    #[inline]
    pub(crate) fn resume_turn(&mut self, program: &Program, id: ThreadId) -> Turn {
        self.registers.signal = Signal::None;
        for (space, owner) in [STAGE, self.threads.running_target].into_iter().enumerate() {
            self.registers.spaces[Space::Global as usize + space] = self.targets[owner].variables.as_mut_ptr();
            self.registers.lists[space] = self.targets[owner].lists.as_mut_ptr();
        }
        let mut cursor = self.threads[id].cursor;
        let turn = self.run_thread(program, id, &mut cursor);
        let thread = &mut self.threads[id];
        thread.cursor = cursor;
        if thread.stack.len() > LARGE_STACK {
            thread.trim_stack(program);
        }
        let start = self.step.turn_start;
        if matches!(turn, Turn::Ended(_)) && (cursor != start || start.position.is_warp()) {
            self.note_change();
        }
        turn
    }

    #[inline]
    fn run_thread(&mut self, program: &Program, id: ThreadId, cursor: &mut Cursor) -> Turn {
        let mut exit = Exit::Transfer;
        loop {
            let function = program.function(cursor.position);
            if cursor.frame + function.frame_size as usize + REGISTER_ARGUMENTS > self.threads[id].stack.len()
                && let Some(turn) = self.grow_stack(program, *cursor, function, 0)
            {
                return turn;
            }
            exit = match self.native_code(program, cursor.position).filter(|_| exit == Exit::Transfer) {
                Some(code) => self.run_native(code, id, cursor),
                None if self.coverage.is_some() => self.interpret::<true>(program, function, id, cursor),
                None => self.interpret::<false>(program, function, id, cursor),
            };
            let turn = match exit {
                Exit::Transfer | Exit::Interpret => continue,
                Exit::Yield => return Turn::Ended(Status::Running),
                Exit::Returned if cursor.frame == 0 => return Turn::Ended(Status::Done),
                Exit::Returned => {
                    *cursor = self.after_call(program, id, cursor.frame);
                    // The same position could be reached again with other arguments.
                    self.registers.changed |= u64::from(cursor.frame < self.step.turn_start.frame);
                    exit = Exit::Transfer;
                    continue;
                }
                Exit::Signal => self.obey_signal(program, cursor),
                Exit::Fuel => self.out_of_fuel(program, *cursor),
                Exit::Stack => {
                    let function = program.function(cursor.position);
                    self.grow_stack(program, *cursor, function, INLINE_SLOTS as usize)
                }
                Exit::Surprised => {
                    self.note_surprise(program, cursor.position);
                    None
                }
            };
            if let Some(turn) = turn {
                return turn;
            }
        }
    }

    #[cold]
    fn grow_stack(&mut self, program: &Program, cursor: Cursor, function: &Function, extra: usize) -> Option<Turn> {
        let end = cursor.frame + function.frame_size as usize;
        if end > STACK_SLOTS {
            return Some(self.fail(program, cursor, "its custom blocks call each other too deeply"));
        }
        let stack = &mut self.thread().stack;
        let (before, wanted) = (stack.len(), end + REGISTER_ARGUMENTS + extra);
        if wanted > before {
            stack.resize(wanted.max((before * 2).min(STACK_SLOTS)), Value::ZERO);
        }
        None
    }

    #[cold]
    fn out_of_fuel(&mut self, program: &Program, cursor: Cursor) -> Option<Turn> {
        self.refuel();
        if cursor.position.is_warp() && self.is_budget_spent() {
            self.step.is_overdue = true;
            return Some(Turn::Ended(Status::Running));
        }
        self.poll_in_turn(program, cursor)
    }

    fn poll_in_turn(&mut self, program: &Program, cursor: Cursor) -> Option<Turn> {
        self.thread().cursor = cursor;
        self.note_growth_quietly(cursor.frame * size_of::<Value>());
        match self.poll() {
            Poll::GoOn => None,
            Poll::Interrupted => Some(Turn::Interrupted),
            Poll::OutOfMemory => {
                let reason =
                    format!("the project needs over {} MB, so all of it was stopped", self.memory_limit() >> 20);
                let turn = self.fail(program, cursor, &reason);
                self.stop_everything();
                Some(turn)
            }
        }
    }

    fn obey_signal(&mut self, program: &Program, cursor: &mut Cursor) -> Option<Turn> {
        let signal = std::mem::replace(&mut self.registers.signal, Signal::None);
        let (at, pc) = (*cursor, cursor.position.pc());
        cursor.position = at.position.at(pc + 1);
        if matches!(signal, Signal::Retry | Signal::Blocked | Signal::RetryNextFrame)
            && let Instruction::Block { retry, .. } = program.function(at.position).code[pc as usize]
        {
            cursor.position = at.position.at(retry);
        }
        let status = match signal {
            Signal::None | Signal::Poll => return self.poll_in_turn(program, *cursor),
            Signal::Retry if at.position.is_warp() => return None,
            Signal::Retry | Signal::Blocked => {
                // In warp, Scratch would spin here until its time was up.
                self.step.is_overdue |= at.position.is_warp();
                let thread = self.thread();
                thread.is_asleep = matches!(thread.wait, Wait::Time) && *cursor == at && !at.position.is_warp();
                Status::Running
            }
            Signal::RetryNextFrame => Status::YieldedTick,
            Signal::Promise => Status::Promised,
            Signal::Stop => Status::Done,
            Signal::TextTooLong => {
                return Some(self.fail(program, at, &format!("it made a text of over {TEXT_LENGTH} characters")));
            }
            Signal::Panic => unreachable!("a panic is resumed as soon as machine code returns"),
        };
        Some(Turn::Ended(status))
    }

    #[cold]
    fn fail(&mut self, program: &Program, cursor: Cursor, reason: &str) -> Turn {
        let place = self.describe_place(program, self.running(), cursor);
        self.record_error(format!("{place} was stopped: {reason}"));
        Turn::Ended(Status::Done)
    }
}
