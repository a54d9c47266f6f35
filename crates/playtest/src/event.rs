//! What happened during a run, as JSON.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use greenflag_vm::{BubbleKind, Event, EventKind, Vm};
use serde::{Serialize, Serializer, ser::SerializeMap};

/// A broadcast that is sent more often than this is folded.
const MOST_REPEATS: usize = 10;

/// Events taken from a VM, oldest first. It serialises as `events` and, if any were lost or folded, `eventsDropped`
/// and `repeatedBroadcasts`.
pub struct EventLog {
    pub events: Vec<Event>,
    pub dropped: u64,
    /// How often each folded broadcast was sent.
    repeated: BTreeMap<String, usize>,
}

impl EventLog {
    /// Empties the VM's log.
    pub fn take(vm: &mut Vm) -> Self {
        let (events, dropped) = vm.take_events();
        Self { events, dropped, repeated: BTreeMap::new() }
    }

    /// Keeps only the first and last of a frequent broadcast. Many games send one in every frame, which would crowd out
    /// all other events.
    pub fn fold_broadcasts(&mut self) {
        let mut sent: HashMap<Arc<str>, Vec<usize>> = HashMap::new();
        for (index, event) in self.events.iter().enumerate() {
            if let EventKind::Broadcast { name } = &event.kind {
                sent.entry(name.clone()).or_default().push(index);
            }
        }
        let mut stays = vec![true; self.events.len()];
        for (name, indices) in sent.into_iter().filter(|(_, indices)| indices.len() > MOST_REPEATS) {
            indices[1..indices.len() - 1].iter().for_each(|&index| stays[index] = false);
            self.repeated.insert(name.to_string(), indices.len());
        }
        let mut stays = stays.into_iter();
        self.events.retain(|_| stays.next() == Some(true));
    }

    /// Keeps at most `limit` events. Debug events go first, and older ones before newer.
    pub fn trim(&mut self, limit: usize) {
        for expendable in [&["debug"][..], &["info", "error"]] {
            let mut excess = self.events.len().saturating_sub(limit);
            self.events.retain(|event| {
                let goes = excess > 0 && expendable.contains(&classify(&event.kind).0);
                excess -= usize::from(goes);
                self.dropped += u64::from(goes);
                !goes
            });
        }
    }
}

impl Serialize for EventLog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("events", &self.events.iter().map(Entry).collect::<Vec<_>>())?;
        if self.dropped > 0 {
            map.serialize_entry("eventsDropped", &self.dropped)?;
        }
        if !self.repeated.is_empty() {
            map.serialize_entry("repeatedBroadcasts", &self.repeated)?;
        }
        map.end()
    }
}

pub(crate) fn bubble_name(kind: BubbleKind) -> &'static str {
    match kind {
        BubbleKind::Say => "say",
        BubbleKind::Think => "think",
    }
}

/// The event's level and type.
fn classify(kind: &EventKind) -> (&'static str, &'static str) {
    match kind {
        EventKind::Load { .. } => ("info", "load"),
        EventKind::GreenFlag => ("info", "greenflag"),
        EventKind::Stop => ("info", "stop"),
        EventKind::Bubble { text, .. } if text.is_empty() => ("debug", "bubble"),
        EventKind::Bubble { kind, .. } => ("info", bubble_name(*kind)),
        EventKind::Question { .. } => ("info", "question"),
        EventKind::Answer { .. } => ("info", "answer"),
        EventKind::Broadcast { .. } => ("info", "broadcast"),
        EventKind::Hat { .. } => ("debug", "hat"),
        EventKind::Monitor { .. } => ("debug", "monitor"),
        EventKind::RunStart => ("debug", "run-start"),
        EventKind::RunStop => ("debug", "run-stop"),
        EventKind::Error { .. } => ("error", "error"),
    }
}

struct Entry<'a>(&'a Event);

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Event { frame, kind } = self.0;
        let (level, name) = classify(kind);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("frame", frame)?;
        map.serialize_entry("level", level)?;
        map.serialize_entry("type", name)?;
        let message = match kind {
            EventKind::Load { targets } => {
                map.serialize_entry("targets", targets)?;
                format!("loaded {} targets", targets.len())
            }
            EventKind::GreenFlag => "green flag".into(),
            EventKind::Stop => "stop all".into(),
            EventKind::Bubble { sprite, text, .. } => {
                map.serialize_entry("sprite", &**sprite)?;
                if text.is_empty() {
                    format!("{sprite} bubble cleared")
                } else {
                    map.serialize_entry("text", text)?;
                    format!("{sprite} {name}s: \"{text}\"")
                }
            }
            EventKind::Question { text } => {
                map.serialize_entry("text", text)?;
                format!("asks: \"{text}\"")
            }
            EventKind::Answer { text } => {
                map.serialize_entry("text", text)?;
                format!("answered: \"{text}\"")
            }
            EventKind::Broadcast { name } => {
                map.serialize_entry("name", &**name)?;
                format!("broadcast \"{name}\"")
            }
            EventKind::Hat { opcode, target } => {
                map.serialize_entry("opcode", opcode)?;
                map.serialize_entry("target", &target.as_deref())?;
                format!("hat {opcode} on {}", target.as_deref().unwrap_or("all targets"))
            }
            EventKind::Monitor { id, label, value } => {
                map.serialize_entry("id", id)?;
                map.serialize_entry("label", label)?;
                map.serialize_entry("value", &serde_json::Value::from(value))?;
                format!("monitor {label} = {value}")
            }
            EventKind::RunStart => "scripts started running".into(),
            EventKind::RunStop => "scripts finished running".into(),
            EventKind::Error { message } => {
                map.serialize_entry("error", message)?;
                format!("runtime error: {message}")
            }
        };
        map.serialize_entry("message", &message)?;
        map.end()
    }
}
