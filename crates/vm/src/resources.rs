//! Counted work and memory: what bounds a run without the real clock ever steering it.

use std::sync::Arc;

use crate::Vm;
use crate::limits::{MEMORY, WARP_BUDGET};
use crate::list::List;
use crate::native::Signal;
use crate::target::Target;

/// The work between two looks at the budget, the memory and the interrupt.
const SLICE: u64 = 1 << 14;
const TEXT_READ_BETWEEN_POLLS: u64 = 1 << 29;
/// Small enough that short-lived text stays in the processor's cache.
const SMALLEST_NURSERY: usize = 1 << 18;
const GROWTH_BETWEEN_CHECKS: usize = 1 << 24;

/// Asked now and then, with [`Vm::work`], whether to interrupt the frame.
pub type Interrupt = Arc<dyn Fn(u64) -> bool + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Resources {
    /// All the fuel ever put in the registers. A turn, a call and a loop turn in warp each burn one unit.
    granted: u64,
    burnt_before_turn: u64,
    /// The work of blocks that take long, in about the same unit.
    effort: u64,
    effort_at_next_poll: u64,
    nursery: usize,
    growth: usize,
    memory_limit: usize,
    interrupt: Option<Interrupt>,
}

impl Default for Resources {
    fn default() -> Resources {
        Resources {
            granted: 0,
            burnt_before_turn: 0,
            effort: 0,
            effort_at_next_poll: SLICE,
            nursery: SMALLEST_NURSERY,
            growth: 0,
            memory_limit: MEMORY,
            interrupt: None,
        }
    }
}

pub(crate) enum Poll {
    GoOn,
    Interrupted,
    OutOfMemory,
}

impl Target {
    pub fn bytes_in_use(&self) -> usize {
        let lists: usize = self.lists.iter().map(|list| size_of::<List>() + list.bytes_in_use()).sum();
        size_of::<Target>() + size_of_val(self.variables.as_slice()) + size_of_val(self.scripts.as_slice()) + lists
    }
}

impl Vm {
    /// The work done so far. It is the same on every machine and in both tiers; a unit is a few nanoseconds.
    pub fn work(&self) -> u64 {
        self.burnt() + self.resources.effort
    }

    /// The part of [`Vm::work`] that blocks which take long have done.
    #[inline]
    pub(crate) fn effort(&self) -> u64 {
        self.resources.effort
    }

    /// An interrupted frame is only paused, so this never changes what a run does.
    pub fn set_interrupt(&mut self, interrupt: Option<Interrupt>) {
        self.resources.interrupt = interrupt;
    }

    /// For what cannot be paused half way. The budget of a turn still bounds it.
    pub fn without_interrupt<T>(&mut self, run: impl FnOnce(&mut Vm) -> T) -> T {
        let interrupt = self.resources.interrupt.take();
        let result = run(self);
        self.resources.interrupt = interrupt;
        result
    }

    /// Runs something on fuel of its own, so that the budgets of the project's threads end where they would have.
    pub(crate) fn on_spare_fuel<T>(&mut self, run: impl FnOnce(&mut Vm) -> T) -> T {
        let (fuel, Resources { granted, burnt_before_turn, .. }) = (self.registers.fuel, &self.resources);
        let (granted, burnt_before_turn, burnt) = (*granted, *burnt_before_turn, self.burnt());
        let result = run(self);
        self.resources.effort += self.burnt() - burnt;
        (self.registers.fuel, self.resources.granted, self.resources.burnt_before_turn) =
            (fuel, granted, burnt_before_turn);
        result
    }

    /// A project that needs more bytes than this is stopped with an error.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.resources.memory_limit = bytes;
    }

    pub(crate) fn memory_limit(&self) -> usize {
        self.resources.memory_limit
    }

    #[inline]
    fn burnt(&self) -> u64 {
        self.resources.granted - self.registers.fuel
    }

    #[inline]
    pub(crate) fn begin_budget(&mut self) {
        self.resources.burnt_before_turn = self.burnt();
    }

    pub(crate) fn is_budget_spent(&self) -> bool {
        self.burnt() - self.resources.burnt_before_turn >= WARP_BUDGET
    }

    pub(crate) fn refuel(&mut self) {
        self.resources.granted += self.slice();
        self.registers.fuel += self.slice();
    }

    /// An operand can read all of a text and cannot ask for a poll, so polls come sooner once texts are very long.
    fn slice(&self) -> u64 {
        (TEXT_READ_BETWEEN_POLLS / self.texts.longest().max(1)).clamp(1, SLICE)
    }

    #[inline]
    fn request_poll(&mut self) {
        if self.registers.signal == Signal::None {
            self.registers.signal = Signal::Poll;
        }
    }

    /// Counts the work of a block that takes long.
    #[inline]
    pub(crate) fn spend(&mut self, effort: usize) {
        self.resources.effort += effort as u64;
        if self.resources.effort >= self.resources.effort_at_next_poll {
            self.request_poll();
        }
    }

    #[inline]
    pub(crate) fn note_growth(&mut self, bytes: usize) {
        self.resources.growth += bytes;
        if self.resources.growth > GROWTH_BETWEEN_CHECKS {
            self.request_poll();
        }
    }

    /// For growth outside a block, where no signal can be raised. The next poll sees it.
    pub(crate) fn note_growth_quietly(&mut self, bytes: usize) {
        self.resources.growth += bytes;
    }

    /// To be called by a block that has made text.
    #[inline]
    pub(crate) fn note_text(&mut self) {
        if self.texts.allocated() > self.resources.nursery {
            self.request_poll();
        }
    }

    /// Only between instructions, where every value is in a variable, a list or a stack.
    pub(crate) fn poll(&mut self) -> Poll {
        let has_much_text = self.texts.allocated() > self.resources.nursery;
        if has_much_text || self.resources.growth > GROWTH_BETWEEN_CHECKS {
            self.collect_text();
            let excess = self.registers.fuel.saturating_sub(self.slice());
            (self.registers.fuel, self.resources.granted) =
                (self.registers.fuel - excess, self.resources.granted - excess);
            self.resources.growth = 0;
            let bytes = self.bytes_in_use();
            self.resources.nursery = (bytes / 2).max(SMALLEST_NURSERY);
            if bytes > self.resources.memory_limit {
                return Poll::OutOfMemory;
            }
        }
        self.resources.effort_at_next_poll = self.resources.effort + SLICE;
        match &self.resources.interrupt {
            Some(interrupt) if interrupt(self.work()) => Poll::Interrupted,
            _ => Poll::GoOn,
        }
    }

    fn collect_text(&mut self) {
        self.resources.effort += self.texts.allocated() as u64 / 64;
        let in_targets = (self.targets.iter())
            .flat_map(|target| target.lists.iter().map(List::items).chain([target.variables.as_slice()]));
        let answer = std::slice::from_ref(&self.questions.answer);
        let in_snippets = self.program.snippets.iter().map(|snippet| snippet.constants.as_slice());
        self.texts.collect(in_targets.chain(self.threads.stacks(&self.program)).chain(in_snippets).chain([answer]));
    }

    /// The bytes of text, variables, lists, calls, and questions and bubbles that wait.
    pub fn bytes_in_use(&self) -> usize {
        let targets: usize = self.targets.iter().map(Target::bytes_in_use).sum();
        let waiting = self.questions.bytes_in_use() + self.speech.bytes_in_use();
        targets + waiting + self.texts.bytes_in_use() + self.threads.bytes_in_use(&self.program)
    }
}
