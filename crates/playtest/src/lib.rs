//! Plays Scratch projects from a script of inputs, and reports what happened.

#![forbid(unsafe_code)]

mod event;
mod player;
mod scenario;
mod state;
mod trace;

pub use event::EventLog;
pub use player::{Engine, Player};
pub use scenario::{Error, Input, Key, Mouse, Scenario};
pub use state::{Report, State};
pub use trace::write_trace_line;
