//! Coverage after the fact. Runs are deterministic, so a copy of the player from the start of each is enough to count
//! its blocks later, and nobody has to ask for coverage beforehand or pay for it unasked.

use std::collections::VecDeque;

use greenflag_vm::{Vm, inspect::Coverage};

use crate::{Limit, Player, limit::Meter};

const MOST_BYTES: usize = 256 << 20;
const MOST_RUNS: usize = 2000;

/// The runs of one project, and the coverage of those that have been replayed.
#[derive(Default)]
pub struct Replays {
    waiting: VecDeque<Run>,
    bytes: usize,
    coverage: Option<Coverage>,
    frames_counted: u64,
    frames_lost: u64,
}

struct Run {
    player: Player,
    bytes: usize,
    frames: u64,
    end: Moment,
}

/// Later moments of one run are greater.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Moment {
    frames_ended: u64,
    /// 0 between frames, since a condition that is tested there adds work that a replay does not do.
    work: u64,
}

impl Moment {
    fn of(vm: &Vm) -> Self {
        let (frames_ended, work) = if vm.is_mid_frame() { (vm.frame() - 1, vm.work()) } else { (vm.frame(), 0) };
        Self { frames_ended, work }
    }
}

impl Replays {
    /// Calls `run`, and remembers what it played. It may step the player and look at it, but do nothing else to it.
    pub fn record<T>(&mut self, player: &mut Player, run: impl FnOnce(&mut Player) -> T) -> T {
        let (bytes, start) = (player.vm.snapshot_bytes(), Moment::of(&player.vm));
        let copy = (bytes <= MOST_BYTES).then(|| player.clone());
        let outcome = run(player);
        let end = Moment::of(&player.vm);
        let frames = end.frames_ended - start.frames_ended;
        let Some(player) = copy else {
            self.frames_lost += frames;
            return outcome;
        };
        self.bytes += bytes;
        self.waiting.push_back(Run { player, bytes, frames, end });
        while self.bytes > MOST_BYTES || self.waiting.len() > MOST_RUNS {
            self.frames_lost += self.pop().map_or(0, |run| run.frames);
        }
        outcome
    }

    fn pop(&mut self) -> Option<Run> {
        self.waiting.pop_front().inspect(|run| self.bytes -= run.bytes)
    }

    /// Replays the runs that wait, as far as the limit allows. It calls `heartbeat` often, with the frames so far.
    pub fn catch_up<E>(&mut self, limit: Limit, mut heartbeat: impl FnMut(u64) -> Result<(), E>) -> Result<(), E> {
        let Some(first) = self.waiting.front() else { return Ok(()) };
        let (meter, mut frames) = (Meter::start(limit, &first.player.vm), 0);
        while let Some(Run { player, end, .. }) = self.waiting.front_mut() {
            player.vm.start_coverage();
            player.pause_often();
            let (mut outcome, mut is_late) = (Ok(()), false);
            while Moment::of(&player.vm) < *end && outcome.is_ok() && !is_late {
                frames += u64::from(player.step());
                (outcome, is_late) = (heartbeat(frames), meter.is_late(frames));
            }
            if let Some(counts) = player.vm.take_coverage() {
                self.coverage.get_or_insert_with(|| Coverage::new(player.vm.program())).add(&counts);
            }
            let left = end.frames_ended - Moment::of(&player.vm).frames_ended.min(end.frames_ended);
            self.frames_counted += std::mem::replace(&mut self.waiting[0].frames, left) - left;
            if outcome.is_err() || is_late {
                return outcome;
            }
            self.pop();
        }
        Ok(())
    }

    /// `None` until something has been replayed.
    pub fn coverage(&self) -> Option<&Coverage> {
        self.coverage.as_ref()
    }

    pub fn frames_counted(&self) -> u64 {
        self.frames_counted
    }

    /// `None` if no run waits to be replayed.
    pub fn frames_waiting(&self) -> Option<u64> {
        self.waiting.iter().map(|run| run.frames).reduce(|sum, frames| sum + frames)
    }

    /// The frames of runs that there was no room to remember.
    pub fn frames_lost(&self) -> u64 {
        self.frames_lost
    }
}
