//! What happened during a run, for whoever is watching it.

use std::collections::VecDeque;
use std::sync::Arc;

use greenflag_render::BubbleKind;
use greenflag_sb3::Scalar;

use crate::{MonitorValue, Vm};

const MOST_ERRORS: usize = 20;
const LONGEST_MONITOR_TEXT: usize = 200;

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
    /// A visible monitor differs from when [`Vm::log_monitors`] last looked. A list's value is its length.
    Monitor {
        id: String,
        label: String,
        value: Scalar,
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
    monitors_seen: Vec<Option<Scalar>>,
    awaited_messages: Vec<String>,
    has_awaited_message: bool,
}

impl Default for Log {
    fn default() -> Log {
        Log {
            events: VecDeque::new(),
            limit: 1000,
            dropped: 0,
            errors: Vec::new(),
            keeps_repeated_speech: false,
            monitors_seen: Vec::new(),
            awaited_messages: Vec::new(),
            has_awaited_message: false,
        }
    }
}

impl Log {
    pub fn clear_errors(&mut self) {
        self.errors.clear();
    }

    fn is_awaited(&self, kind: &EventKind) -> bool {
        matches!(kind, EventKind::Broadcast { name } if self.awaited_messages.iter().any(|awaited| **awaited == **name))
    }
}

impl Vm {
    pub(crate) fn record(&mut self, kind: EventKind) {
        let log = &mut self.log;
        log.has_awaited_message |= log.is_awaited(&kind);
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

    /// Logs each visible monitor that has changed since the last call. Monitors can change in every frame, so logging
    /// them as they do would push all else out.
    pub fn log_monitors(&mut self) {
        let mut seen = std::mem::take(&mut self.log.monitors_seen);
        seen.resize(self.program.monitors.len(), None);
        let mut changes = Vec::new();
        for (monitor, seen) in self.monitors().into_iter().zip(&mut seen).filter(|(monitor, _)| monitor.visible) {
            let value = match monitor.value {
                MonitorValue::List(items) => Scalar::Number(items.len() as f64),
                MonitorValue::Scalar(Scalar::Text(text)) => {
                    Scalar::Text(text.chars().take(LONGEST_MONITOR_TEXT).collect())
                }
                MonitorValue::Scalar(scalar) => scalar,
            };
            if seen.replace(value.clone()).is_none_or(|seen| seen.to_string() != value.to_string()) {
                changes.push(EventKind::Monitor { id: monitor.id, label: monitor.label, value });
            }
        }
        self.log.monitors_seen = seen;
        changes.into_iter().for_each(|change| self.record(change));
    }

    /// Starts to look out for these broadcasts, however full the log gets. Those that are still in it count.
    pub fn await_messages(&mut self, names: Vec<String>) {
        self.log.awaited_messages = names;
        self.log.has_awaited_message = self.log.events.iter().any(|event| self.log.is_awaited(&event.kind));
    }

    pub fn has_awaited_message(&self) -> bool {
        self.log.has_awaited_message
    }

    /// The names of the project's broadcasts.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.program.names.messages.iter().map(|name| &**name)
    }

    /// The log, oldest first.
    pub fn events(&self) -> impl ExactSizeIterator<Item = &Event> {
        self.log.events.iter()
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
