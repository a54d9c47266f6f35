//! Where each thread is, and what it waits for.

use crate::Vm;
use crate::exec::Cursor;
use crate::threads::{Status, ThreadId, Wait};

/// The innermost calls that a view names.
const CALLS_SHOWN: usize = 8;

/// Numbered as in scratch-vm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadStatus {
    Running = 0,
    /// Waits for a sound, a timed bubble or an answer.
    Promised = 1,
    /// Waits for time to pass, or for other scripts.
    Waiting = 2,
    WaitingForNextFrame = 3,
    Done = 4,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ThreadView<'a> {
    /// Differs for each start of a script.
    pub serial: u64,
    pub target_id: u64,
    pub target: &'a str,
    pub is_clone: bool,
    pub status: ThreadStatus,
    /// Such as `when flag clicked`.
    pub script: &'a str,
    pub hat_id: &'a str,
    /// The block that it is in or will run next. `None` once it is done.
    pub block_id: Option<&'a str>,
    /// That block, and the C blocks and calls around it.
    pub depth: usize,
    /// The custom blocks that it is in, from the innermost. At most eight.
    pub calls: Vec<&'a str>,
    /// Whether it is running without screen refresh.
    pub is_warp: bool,
    pub is_compiled: bool,
}

impl Vm {
    /// In the order in which they take turns, with those that have just been stopped.
    pub fn threads(&self) -> impl Iterator<Item = ThreadView<'_>> {
        // A stopped clone's threads stay in the list for a while, and another clone may have its index by now.
        let is_own = |&&id: &&ThreadId| self.threads[id].status != Status::Done || !self.is_mid_frame();
        self.threads.list.iter().filter(is_own).map(|&id| self.view_thread(id))
    }

    /// The thread that keeps frames from ending: the one that an interrupt paused, or else one that has used up all
    /// the time that Scratch gives to running without screen refresh.
    pub fn busy_thread(&self) -> Option<ThreadView<'_>> {
        let is_spinning = |&id: &ThreadId| {
            let thread = &self.threads[id];
            thread.status == Status::Running && thread.cursor.position.is_warp() && matches!(thread.wait, Wait::None)
        };
        let spinning = || self.threads.list.iter().copied().find(is_spinning).filter(|_| self.step.is_overdue);
        self.threads.running.or_else(spinning).map(|id| self.view_thread(id))
    }

    fn view_thread(&self, id: ThreadId) -> ThreadView<'_> {
        let (program, thread) = (&*self.program, &self.threads[id]);
        let (target, position) = (&self.targets[thread.target], thread.cursor.position);
        let status = match (thread.status, thread.wait) {
            (Status::Running, Wait::None) => ThreadStatus::Running,
            (Status::Running, _) => ThreadStatus::Waiting,
            (Status::Promised, _) => ThreadStatus::Promised,
            (Status::YieldedTick, _) => ThreadStatus::WaitingForNextFrame,
            (Status::Done, _) => ThreadStatus::Done,
        };
        // A promise leaves its thread just after the block that made it.
        let position = position.at(position.pc() - u32::from(status == ThreadStatus::Promised));
        let frames = || self.frames(program, id, Cursor { position, ..thread.cursor });
        let site = |cursor: Cursor| program.function(cursor.position).sites[cursor.position.pc() as usize];
        let (inner, outer) = (program.function(position), frames().last().map_or(position, |cursor| cursor.position));
        let (outer, is_done) = (program.function(outer), status == ThreadStatus::Done);
        let calls = frames().filter(|cursor| cursor.frame > 0).take(CALLS_SHOWN);
        ThreadView {
            serial: thread.serial,
            target_id: target.id,
            target: &program.sprites[outer.sprite as usize].name,
            is_clone: target.is_clone(),
            status,
            script: &outer.title,
            hat_id: outer.block_ids.first().map_or("", String::as_str),
            block_id: (inner.block_ids.get(inner.sites[position.pc() as usize].block as usize))
                .filter(|_| !is_done)
                .map(String::as_str),
            depth: if is_done { 0 } else { frames().map(|cursor| site(cursor).depth as usize + 1).sum() },
            calls: calls.map(|cursor| program.function(cursor.position).title.as_str()).collect(),
            is_warp: position.is_warp(),
            is_compiled: self.native_code(program, position).is_some(),
        }
    }
}
