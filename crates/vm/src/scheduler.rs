//! Frames, and the passes over the thread list within one.

use std::sync::Arc;

use crate::Vm;
use crate::events::EventKind;
use crate::exec::{Cursor, Turn};
use crate::program::{Program, Trigger};
use crate::threads::{Status, ThreadId};

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Between,
    /// The clock has moved, and input is being given.
    Begun,
    /// Only seen from outside if the frame was interrupted.
    Stepping,
}

/// How far the current frame has got.
#[derive(Clone)]
pub(crate) struct Step {
    phase: Phase,
    passes_per_frame: u32,
    passes: u32,
    /// The next place in the thread list.
    next: usize,
    /// Whether the pass has met a thread that wants another.
    has_active: bool,
    /// Whether it has met a finished thread. If not, those that were stopped behind it stay in the list for now.
    has_finished: bool,
    pub has_stopped_threads: bool,
    /// Where the running thread was when its turn began.
    pub turn_start: Cursor,
    pub redraw: bool,
    /// A warp budget was spent, which in Scratch takes longer than a frame has.
    pub is_overdue: bool,
    is_running: bool,
}

impl Default for Step {
    fn default() -> Step {
        Step {
            phase: Phase::Between,
            passes_per_frame: 100,
            passes: 0,
            next: 0,
            has_active: false,
            has_finished: false,
            has_stopped_threads: false,
            turn_start: Cursor::default(),
            redraw: false,
            is_overdue: false,
            is_running: false,
        }
    }
}

impl Vm {
    /// The number of the last frame to have begun.
    pub fn frame(&self) -> u64 {
        self.clock.frame
    }

    pub fn frame_rate(&self) -> f64 {
        self.program.settings.frame_rate
    }

    /// How many passes stand in for the three quarters of a frame that Scratch gives its threads: 100 at first.
    pub fn set_passes_per_frame(&mut self, passes: u32) {
        self.step.passes_per_frame = passes;
    }

    /// Runs one frame, or the rest of an interrupted one. Returns false if it is interrupted.
    pub fn step(&mut self) -> bool {
        self.begin_frame();
        self.finish_frame()
    }

    /// Moves the clock and fires the timeouts that are due. The frame's input comes after this.
    pub fn begin_frame(&mut self) {
        if self.step.phase == Phase::Between {
            self.step.phase = Phase::Begun;
            self.clock.advance();
            self.expire_bubbles();
            self.expire_sounds();
        }
    }

    /// Whether a frame was interrupted, and is still to be finished.
    pub fn is_mid_frame(&self) -> bool {
        self.step.phase == Phase::Stepping
    }

    /// Runs the frame's threads. Returns false if it is interrupted: the next call then goes on exactly where it was.
    pub fn finish_frame(&mut self) -> bool {
        let program = Arc::clone(&self.program);
        self.begin_frame();
        if self.step.phase == Phase::Begun {
            self.prepare_step(&program);
        }
        loop {
            if !self.finish_pass(&program) {
                return false;
            }
            let step = &mut self.step;
            step.passes += 1;
            let wants_more = step.has_active && !step.is_overdue && (!step.redraw || program.settings.turbo);
            // After a pass that changed nothing, all the others would be the same.
            if !wants_more || self.registers.changed == 0 || step.passes >= step.passes_per_frame {
                break;
            }
            self.prepare_pass();
        }
        self.step.phase = Phase::Between;
        self.scene.end_frame();
        true
    }

    /// Lets the flag or the stop sign cut an interrupted frame short.
    pub(crate) fn abandon_frame(&mut self) {
        if self.is_mid_frame() {
            if let Some(id) = self.threads.running {
                self.end_turn(id);
            }
            self.release_orphans();
            self.step.phase = Phase::Between;
        }
    }

    fn prepare_step(&mut self, program: &Program) {
        self.keep_promises();
        if self.step.has_stopped_threads {
            self.remove_finished_threads();
        }
        let has_failed_hat = program.hats.has_edges && self.without_interrupt(|vm| vm.test_edge_hats(program));
        self.clock.update_timer();
        let is_running = !self.threads.list.is_empty();
        if std::mem::replace(&mut self.step.is_running, is_running) != is_running {
            self.record(if is_running { EventKind::RunStart } else { EventKind::RunStop });
        }
        self.step = Step { phase: Phase::Stepping, passes: 0, redraw: false, is_overdue: false, ..self.step };
        self.prepare_pass();
        // In Scratch, monitors and hats that do not fire are threads too, which finish in the first pass.
        self.step.has_finished = has_failed_hat || self.monitors_shown.contains(&true);
    }

    fn prepare_pass(&mut self) {
        (self.step.next, self.step.has_active, self.step.has_finished) = (0, false, false);
        self.registers.changed = 0;
    }

    /// Returns whether any hat was tested and did not fire.
    fn test_edge_hats(&mut self, program: &Program) -> bool {
        let mut has_failed = false;
        for listeners in [Trigger::Touching, Trigger::GreaterThan].iter().filter_map(|it| program.hats.find(it)) {
            for target in self.targets.order.clone().into_iter().rev() {
                let sprite = self.targets[target].sprite;
                for &script in program.hats.listeners(listeners).of(sprite) {
                    let Some(test) = program.sprites[sprite as usize].scripts[script as usize].test else { continue };
                    if !self.targets.alive.contains(&target) || self.is_running_script(target, script) {
                        continue;
                    }
                    let is_true = self.evaluate(program, target, test).is_some_and(|value| self.texts.truth(value));
                    let was_true =
                        std::mem::replace(&mut self.targets[target].scripts[script as usize].was_true, is_true);
                    if is_true && !was_true {
                        self.start_script(target, script);
                    } else {
                        has_failed = true;
                    }
                }
            }
        }
        self.threads.started.clear();
        has_failed
    }

    /// Returns false if it is interrupted.
    fn finish_pass(&mut self, program: &Program) -> bool {
        if let Some(id) = self.threads.running {
            let is_stopped = self.threads[id].status == Status::Done;
            let turn = if is_stopped { Turn::Ended(Status::Done) } else { self.resume_turn(program, id) };
            if !self.conclude(id, turn) {
                return false;
            }
        }
        while let Some(&id) = self.threads.orphans.as_ref().unwrap_or(&self.threads.list).get(self.step.next) {
            self.step.next += 1;
            let thread = &mut self.threads[id];
            match thread.status {
                Status::Done => self.step.has_finished = true,
                Status::Promised => {}
                Status::YieldedTick if self.step.passes > 0 => {}
                Status::Running if thread.is_asleep && thread.wake_at > self.clock.now => self.step.has_active = true,
                Status::Running | Status::YieldedTick => {
                    self.threads.running = Some(id);
                    let turn = self.take_turn(program, id);
                    if !self.conclude(id, turn) {
                        return false;
                    }
                }
            }
        }
        self.release_orphans();
        if self.step.has_finished {
            self.remove_finished_threads();
        }
        true
    }

    /// Returns false if the turn is not over.
    #[inline]
    fn conclude(&mut self, id: ThreadId, turn: Turn) -> bool {
        let Turn::Ended(status) = turn else { return false };
        if std::mem::replace(&mut self.threads[id].status, status) != status {
            self.note_change();
        }
        self.step.has_active |= status == Status::Running;
        self.step.has_finished |= status == Status::Done;
        self.end_turn(id);
        true
    }

    #[inline]
    fn end_turn(&mut self, id: ThreadId) {
        self.threads.running = None;
        // A thread that restarted itself is in no list now.
        if !self.threads.is_listed(id) && !self.threads.orphans.as_ref().is_some_and(|orphans| orphans.contains(&id)) {
            self.threads.release(id);
        }
    }

    pub(crate) fn release_orphans(&mut self) {
        for id in self.threads.orphans.take().into_iter().flatten() {
            self.threads.release(id);
        }
    }
}
