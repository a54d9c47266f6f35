//! The thread list, and how hats start, restart and stop what is in it.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use crate::Vm;
use crate::blocks::Glide;
use crate::bytecode::Position;
use crate::events::EventKind;
use crate::exec::Cursor;
use crate::program::{ListenersId, Program, Trigger};
use crate::value::Value;

/// An index that is reused once its thread has left the list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ThreadId(u32);

/// Names one start of a script: it goes stale when the thread is restarted or leaves the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ticket {
    id: ThreadId,
    serial: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    #[default]
    Running,
    /// Waits for a timeout, a sound or an answer, as a promise does in Scratch.
    Promised,
    /// Waits for the next frame.
    YieldedTick,
    Done,
}

/// What a block that takes several passes remembers between them.
#[derive(Clone, Copy, Default)]
pub(crate) enum Wait {
    #[default]
    None,
    /// For `Thread::wake_at`.
    Time,
    Glide(Glide),
    /// For `Thread::awaited`.
    Threads,
}

/// Between turns, this is all there is to a running script.
#[derive(Clone, Default)]
pub(crate) struct Thread {
    pub status: Status,
    pub target: u32,
    /// Among its sprite's scripts. `None` for blocks that are not under a hat.
    pub script: Option<u32>,
    pub cursor: Cursor,
    pub stack: Vec<Value>,
    pub wait: Wait,
    pub wake_at: f64,
    /// Whether the scheduler may pass over it until `wake_at`.
    pub is_asleep: bool,
    pub awaited: Vec<Ticket>,
    /// 0 while it is not in the list.
    pub serial: u64,
}

impl Thread {
    fn stack_top(&self, program: &Program) -> usize {
        self.cursor.frame + program.function(self.cursor.position).frame_size as usize
    }

    #[cold]
    pub fn trim_stack(&mut self, program: &Program) {
        let top = self.stack_top(program);
        if top * 4 < self.stack.len() {
            self.stack.truncate(top * 2);
            self.stack.shrink_to_fit();
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Threads {
    slots: Vec<Thread>,
    free: Vec<ThreadId>,
    pub list: Vec<ThreadId>,
    /// The list that `stop all` threw away, which the pass in progress still goes through.
    pub orphans: Option<Vec<ThreadId>>,
    pub running: Option<ThreadId>,
    pub running_target: u32,
    /// Their promises are kept at the start of the next step.
    pub resolved: Vec<Ticket>,
    /// What the last event started.
    pub started: Vec<Ticket>,
    last_serial: u64,
}

impl Threads {
    /// A thread that is not in the list.
    pub fn create(&mut self, target: u32, script: Option<u32>, function: u32) -> ThreadId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Thread::default());
            ThreadId(self.slots.len() as u32 - 1)
        });
        self.reset(id, target, script, function);
        id
    }

    fn reset(&mut self, id: ThreadId, target: u32, script: Option<u32>, function: u32) {
        let thread = &mut self[id];
        (thread.status, thread.target, thread.script) = (Status::Running, target, script);
        thread.cursor = Cursor { position: Position::new(function, 0, false), frame: 0 };
        (thread.wait, thread.is_asleep) = (Wait::None, false);
    }

    pub fn release(&mut self, id: ThreadId) {
        let thread = &mut self[id];
        (thread.serial, thread.status) = (0, Status::Done);
        if thread.stack.len() > 1024 {
            thread.stack = Vec::new();
        }
        self.free.push(id);
    }

    /// Marks a thread as one that is in the list.
    pub fn issue_ticket(&mut self, id: ThreadId) -> Ticket {
        self.last_serial += 1;
        self[id].serial = self.last_serial;
        self.ticket(id)
    }

    pub fn ticket(&self, id: ThreadId) -> Ticket {
        Ticket { id, serial: self[id].serial }
    }

    pub fn is_listed(&self, id: ThreadId) -> bool {
        self[id].serial != 0
    }

    pub fn listed(&self, ticket: Ticket) -> Option<ThreadId> {
        (ticket.serial != 0 && self[ticket.id].serial == ticket.serial).then_some(ticket.id)
    }

    fn unfinished(&self) -> impl Iterator<Item = &Thread> {
        self.slots.iter().filter(|thread| thread.status != Status::Done)
    }

    /// The part of each stack that is in use. A thread that yielded at a call may not have made that frame yet.
    pub fn stacks<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = &'a [Value]> {
        self.unfinished().map(|thread| &thread.stack[..thread.stack_top(program).min(thread.stack.len())])
    }

    /// What the calls need, which unlike the room that the stacks have is the same in both tiers.
    pub fn bytes_in_use(&self, program: &Program) -> usize {
        self.unfinished().map(|thread| thread.stack_top(program) * size_of::<Value>()).sum()
    }
}

impl Index<ThreadId> for Threads {
    type Output = Thread;

    #[inline]
    fn index(&self, id: ThreadId) -> &Thread {
        &self.slots[id.0 as usize]
    }
}

impl IndexMut<ThreadId> for Threads {
    #[inline]
    fn index_mut(&mut self, id: ThreadId) -> &mut Thread {
        &mut self.slots[id.0 as usize]
    }
}

impl Vm {
    /// Threads that have not finished or been stopped, waiting ones included.
    pub fn thread_count(&self) -> usize {
        self.threads.list.iter().filter(|&&id| self.threads[id].status != Status::Done).count()
    }

    /// Whether [`Vm::thread_count`] is 0, without counting.
    pub fn is_idle(&self) -> bool {
        self.threads.list.iter().all(|&id| self.threads[id].status == Status::Done)
    }

    #[inline]
    pub(crate) fn running(&self) -> ThreadId {
        self.threads.running.expect("blocks run only in a thread's turn")
    }

    #[inline]
    pub(crate) fn thread(&mut self) -> &mut Thread {
        let id = self.running();
        &mut self.threads[id]
    }

    /// Starts the scripts that a trigger starts, in one target or in all.
    pub(crate) fn fire(&mut self, trigger: &Trigger, target: Option<u32>) {
        self.threads.started.clear();
        let Some(listeners) = self.program.hats.find(trigger) else { return };
        self.start_scripts(listeners, target);
        if !self.threads.started.is_empty() && *trigger != Trigger::CloneStarted {
            let target = target.map(|target| Arc::clone(&self.sprite_of(target).name));
            self.record(EventKind::Hat { opcode: self.program.hats.listeners(listeners).opcode, target });
        }
    }

    /// Front sprite first, stage last.
    pub(crate) fn start_scripts(&mut self, listeners: ListenersId, only: Option<u32>) {
        self.threads.started.clear();
        if let Some(target) = only {
            return self.start_scripts_of(listeners, target);
        }
        self.spend(self.targets.order.len() / 4);
        for layer in (0..self.targets.order.len()).rev() {
            self.start_scripts_of(listeners, self.targets.order[layer]);
        }
    }

    #[inline]
    fn start_scripts_of(&mut self, id: ListenersId, target: u32) {
        let sprite = self.targets[target].sprite;
        for index in 0..self.program.hats.listeners(id).of(sprite).len() {
            let listeners = self.program.hats.listeners(id);
            let script = listeners.of(sprite)[index];
            if listeners.restarts {
                self.restart_script(target, script);
            } else if !self.is_running_script(target, script) {
                self.start_script(target, script);
            }
        }
    }

    pub(crate) fn is_running_script(&self, target: u32, script: u32) -> bool {
        self.targets[target].scripts[script as usize].thread.is_some_and(|id| self.threads[id].status != Status::Done)
    }

    pub(crate) fn start_script(&mut self, target: u32, script: u32) {
        let function = self.sprite_of(target).scripts[script as usize].function;
        let id = self.threads.create(target, Some(script), function);
        self.threads.list.push(id);
        self.enlist(id, target, script);
    }

    /// A thread that is still in the list, even a finished one, is restarted in its place.
    fn restart_script(&mut self, target: u32, script: u32) {
        let Some(mut id) = self.targets[target].scripts[script as usize].thread else {
            return self.start_script(target, script);
        };
        let function = self.sprite_of(target).scripts[script as usize].function;
        if self.threads.running == Some(id) {
            // A script that restarts itself goes on until it yields, no longer in the list.
            let old = id;
            self.threads[old].serial = 0;
            id = self.threads.create(target, Some(script), function);
            self.threads.list.iter_mut().filter(|listed| **listed == old).for_each(|listed| *listed = id);
        } else {
            self.threads.reset(id, target, Some(script), function);
        }
        self.enlist(id, target, script);
    }

    fn enlist(&mut self, id: ThreadId, target: u32, script: u32) {
        self.targets[target].scripts[script as usize].thread = Some(id);
        let ticket = self.threads.issue_ticket(id);
        self.threads.started.push(ticket);
        self.note_change();
    }

    /// Parts a thread from its script, so that hats no longer find it.
    fn unlist(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id];
        thread.serial = 0;
        // The target's index may be another clone's by now.
        if let Some(script) = thread.script.and_then(|it| self.targets[thread.target].scripts.get_mut(it as usize))
            && script.thread == Some(id)
        {
            script.thread = None;
        }
    }

    pub(crate) fn remove_finished_threads(&mut self) {
        let mut list = std::mem::take(&mut self.threads.list);
        list.retain(|&id| {
            let is_done = self.threads[id].status == Status::Done;
            if is_done {
                self.unlist(id);
                self.threads.release(id);
                self.note_change();
            }
            !is_done
        });
        self.threads.list = list;
        self.step.has_stopped_threads = false;
    }

    pub(crate) fn stop_threads_of(&mut self, target: u32, except: Option<ThreadId>) {
        self.withdraw_questions(target);
        self.stop_awaited_sounds(target);
        self.spend(self.threads.list.len() / 16);
        let Threads { slots, list, .. } = &mut self.threads;
        for &id in list.iter().filter(|&&id| Some(id) != except) {
            let thread = &mut slots[id.0 as usize];
            if thread.target == target {
                thread.status = Status::Done;
                self.step.has_stopped_threads = true;
            }
        }
    }

    /// In the middle of a pass, the threads further down the old list still take their turn.
    pub(crate) fn drop_all_threads(&mut self) {
        let list = std::mem::take(&mut self.threads.list);
        list.iter().for_each(|&id| self.unlist(id));
        if self.threads.running.is_some() && self.threads.orphans.is_none() {
            self.threads.orphans = Some(list);
        } else {
            list.into_iter().for_each(|id| self.threads.release(id));
        }
    }
}
