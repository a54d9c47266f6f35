//! The messages and sounds that a test has yet to ask about.

use std::collections::BTreeSet;

use greenflag_vm::{EventKind, Vm, inspect::SoundKind};

/// The log is emptied after each frame, so this is how many one frame can have with none lost.
pub const EVENTS_PER_FRAME: usize = 100_000;

#[derive(Default)]
pub struct Heard {
    pub messages: BTreeSet<String>,
    pub sounds: BTreeSet<String>,
    sound_calls: u64,
}

impl Heard {
    pub fn listen(&mut self, vm: &mut Vm) {
        for event in vm.take_events().0 {
            if let EventKind::Broadcast { name } = event.kind {
                self.messages.insert(name.to_string());
            }
        }
        let calls = vm.sound_calls();
        let new = calls.total() - std::mem::replace(&mut self.sound_calls, calls.total());
        for call in calls.iter().rev().take(new as usize) {
            let name = match call.kind {
                SoundKind::Play { sound, .. } => vm.sound(call.sprite, sound).name,
                SoundKind::Note { .. } => "a note",
                SoundKind::Drum { .. } => "a drum",
                _ => continue,
            };
            self.sounds.insert(name.to_owned());
        }
    }

    pub fn forget(&mut self) {
        self.messages.clear();
        self.sounds.clear();
    }
}
