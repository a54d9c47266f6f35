//! What happened during a run, for whoever is watching it.

use std::collections::VecDeque;
use std::sync::Arc;

use greenflag_render::BubbleKind;

use crate::Vm;

const MOST_ERRORS: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub frame: u64,
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EventKind {
    Load {
        targets: Vec<String>,
    },
    GreenFlag,
    Stop,
    /// A bubble changed. Empty text means that it was cleared.
    Bubble {
        sprite: Arc<str>,
        kind: BubbleKind,
        text: String,
    },
    Question {
        text: String,
    },
    Answer {
        text: String,
    },
    Broadcast {
        name: Arc<str>,
    },
    /// The flag, a key, a click or a backdrop started at least one script.
    Hat {
        opcode: &'static str,
        target: Option<Arc<str>>,
    },
    RunStart,
    RunStop,
    Error {
        message: String,
    },
}

#[derive(Clone)]
pub(crate) struct Log {
    events: VecDeque<Event>,
    limit: usize,
    dropped: u64,
    errors: Vec<String>,
    pub keeps_repeated_speech: bool,
}

impl Default for Log {
    fn default() -> Log {
        Log { events: VecDeque::new(), limit: 1000, dropped: 0, errors: Vec::new(), keeps_repeated_speech: false }
    }
}

impl Log {
    pub fn clear_errors(&mut self) {
        self.errors.clear();
    }
}

impl Vm {
    pub(crate) fn record(&mut self, kind: EventKind) {
        let log = &mut self.log;
        log.events.push_back(Event { frame: self.clock.frame, kind });
        while log.events.len() > log.limit {
            log.events.pop_front();
            log.dropped += 1;
        }
    }

    /// Clones tend to fail all in the same way, which is reported once.
    pub(crate) fn record_error(&mut self, message: String) {
        if self.log.errors.len() < MOST_ERRORS && !self.log.errors.contains(&message) {
            self.log.errors.push(message.clone());
            self.record(EventKind::Error { message });
        }
    }

    /// Empties the log. The number is that of older events that did not fit in it.
    pub fn take_events(&mut self) -> (Vec<Event>, u64) {
        (self.log.events.drain(..).collect(), std::mem::take(&mut self.log.dropped))
    }

    /// How many of the newest events are kept: 1,000 at first.
    pub fn set_event_limit(&mut self, limit: usize) {
        self.log.limit = limit;
    }

    /// Whether saying what the bubble already holds is an event. At first it is not.
    pub fn log_repeated_speech(&mut self, on: bool) {
        self.log.keeps_repeated_speech = on;
    }

    /// The run-time errors since the green flag.
    pub fn errors(&self) -> &[String] {
        &self.log.errors
    }
}
