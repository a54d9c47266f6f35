//! Plays Scratch projects from a script of inputs, and reports what happened.

#![forbid(unsafe_code)]

mod coverage;
mod cue;
mod event;
mod film;
mod gif;
mod limit;
mod player;
mod printable;
mod replay;
mod scenario;
mod soundtrack;
mod state;
mod trace;

pub use coverage::{BusyScript, CoverageReport, PartlyRunScript, ScriptName, Stretch, Tally, UnrunScript};
pub use cue::{Cue, start_blocks};
pub use event::EventLog;
pub use film::{ContactSheet, Film};
pub use gif::GifError;
pub use limit::{Exceeded, Limit, Meter, Place, Runaway};
pub use player::{Engine, Outcome, Player, Stint};
pub use printable::{counted, shortened, without_controls};
pub use replay::Replays;
pub use scenario::{Error, Input, Key, Mouse, Scenario};
pub use soundtrack::Soundtrack;
pub use state::{Report, State, monitor_value, short_value};
pub use trace::write_trace_line;
