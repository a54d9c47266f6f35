//! Turns that are not part of a pass: the test of a hat, and blocks that are run from outside.

use super::Turn;
use crate::Vm;
use crate::bytecode::RESULT_SLOT;
use crate::program::Program;
use crate::threads::{Status, ThreadId};
use crate::value::Value;

impl Vm {
    /// Gives a thread one turn now, leaving any interrupted turn as it is. Returns whether the thread finished.
    pub(crate) fn take_turn_aside(&mut self, program: &Program, id: ThreadId) -> bool {
        let (paused, target, start) =
            (self.threads.running.replace(id), self.threads.running_target, self.step.turn_start);
        let target_id = self.targets[target].id;
        let turn = self.on_spare_fuel(|vm| vm.take_turn(program, id));
        (self.threads.running, self.threads.running_target, self.step.turn_start) = (paused, target, start);
        if let Turn::Ended(status) = turn {
            self.threads[id].status = status;
        }
        match paused {
            // The paused thread's clone may just have been deleted, and its variables with it.
            Some(paused) if self.targets[target].id != target_id || !self.targets.alive.contains(&target) => {
                self.threads[paused].status = Status::Done;
            }
            Some(_) => {}
            None => self.release_orphans(),
        }
        matches!(turn, Turn::Ended(Status::Done))
    }

    /// The result of a function, unless it has to wait.
    pub(crate) fn evaluate(&mut self, program: &Program, target: u32, function: u32) -> Option<Value> {
        let id = self.threads.create(target, None, function);
        let is_finished = self.take_turn_aside(program, id);
        let result = self.threads[id].stack.get(RESULT_SLOT as usize).copied();
        self.threads.release(id);
        result.filter(|_| is_finished)
    }
}
