//! How long one run may take, so that no project holds up its caller for ever.

use std::fmt;
use std::time::{Duration, Instant};

use greenflag_vm::{Vm, inspect::ThreadView};
use serde::Serialize;

const WORK: f64 = 1e9;
const SECONDS: f64 = 4.0;
/// Each frame that ends earns this much more, so that a long game is not taken for a runaway.
const WORK_PER_FRAME: f64 = 250_000.0;
const SECONDS_PER_FRAME: f64 = 1.0 / 60.0;
/// MCP hosts give up on a call after a minute.
const MOST_SECONDS_EARNED: f64 = 36.0;

/// A limit on counted work, which ends a run at the same point on every machine, and one on real time, for blocks that
/// take longer than they count for. Either only pauses the VM, so neither changes what a project does.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// Multiplies the work and time that a run starts with. At 1, an endless loop gets a few seconds.
    pub patience: f64,
    /// Time that the caller means to spend on other things during the run.
    pub grace: Duration,
}

impl Limit {
    pub fn new(patience: f64) -> Self {
        Self { patience, grace: Duration::ZERO }
    }
}

impl Default for Limit {
    fn default() -> Self {
        Self::new(1.0)
    }
}

/// Why a run ended before its last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Exceeded {
    Work,
    Time,
}

/// Measures one run against its limit.
pub struct Meter {
    limit: Limit,
    start: Instant,
    work_before: u64,
}

impl Meter {
    pub fn start(limit: Limit, vm: &Vm) -> Self {
        Self { limit, start: Instant::now(), work_before: vm.work() }
    }

    pub fn check(&self, vm: &Vm, frames: u64) -> Option<Exceeded> {
        if (vm.work() - self.work_before) as f64 > WORK * self.limit.patience + WORK_PER_FRAME * frames as f64 {
            return Some(Exceeded::Work);
        }
        self.is_late(frames).then_some(Exceeded::Time)
    }

    pub fn is_late(&self, frames: u64) -> bool {
        let granted = SECONDS * self.limit.patience;
        let earned = (SECONDS_PER_FRAME * frames as f64).min(MOST_SECONDS_EARNED.max(granted));
        self.start.elapsed().saturating_sub(self.limit.grace).as_secs_f64() > granted + earned
    }
}

/// A run that met its limit, or that ended with a script still hogging its frames. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Runaway {
    /// `None` if all the frames were run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<Exceeded>,
    #[serde(flatten)]
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    pub target: String,
    pub script: String,
    /// The innermost custom block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    pub block: String,
}

impl Runaway {
    pub fn find(vm: &Vm, limit: Option<Exceeded>) -> Option<Self> {
        let place = vm.busy_thread().map(Place::of);
        (limit.is_some() || place.is_some()).then_some(Self { limit, place })
    }
}

impl Place {
    fn of(thread: ThreadView) -> Self {
        Self {
            target: thread.target.to_owned(),
            script: thread.script.to_owned(),
            within: thread.calls.first().map(|&title| title.to_owned()),
            block: thread.block_id.unwrap_or_default().to_owned(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}'s script \"{}\", at block {}", self.target, self.script, self.block)?;
        self.within.iter().try_for_each(|within| write!(formatter, " in \"{within}\""))
    }
}

impl fmt::Display for Runaway {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.limit {
            Some(Exceeded::Work) => write!(formatter, "The run reached its limit on work")?,
            Some(Exceeded::Time) => write!(formatter, "The run reached its limit on real time")?,
            None => write!(formatter, "A loop without screen refresh has not ended, and would freeze Scratch:")?,
        }
        match &self.place {
            Some(place) if self.limit.is_some() => write!(formatter, " in {place}."),
            Some(place) => write!(formatter, " {place}."),
            None => write!(formatter, "."),
        }
    }
}
