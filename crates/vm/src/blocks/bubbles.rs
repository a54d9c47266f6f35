//! Saying and thinking.

use std::sync::Arc;

use greenflag_render::BubbleKind;

use super::Parameter::{Number, Telling};
use super::{DONE, Parameter, Primitive, command, done};
use crate::Vm;
use crate::events::EventKind;
use crate::lower::Tells;
use crate::number::for_bubble;
use crate::threads::Ticket;
use crate::value::{Unpacked, Value};

const LONGEST_BUBBLE: usize = 330;
const MESSAGE: Parameter = Telling("MESSAGE", Tells::BUBBLE);

pub(super) const BLOCKS: &[Primitive] = &[
    command("looks_say", &[MESSAGE], |vm, text, _, _| done(vm.say(BubbleKind::Say, text))),
    command("looks_think", &[MESSAGE], |vm, text, _, _| done(vm.say(BubbleKind::Think, text))),
    command("looks_sayforsecs", &[MESSAGE, Number("SECS")], |vm, text, time, _| {
        vm.say_for(BubbleKind::Say, text, time)
    }),
    command("looks_thinkforsecs", &[MESSAGE, Number("SECS")], |vm, text, time, _| {
        vm.say_for(BubbleKind::Think, text, time)
    }),
];

#[derive(Clone)]
pub(crate) struct Bubble {
    pub kind: BubbleKind,
    pub text: String,
    /// Tells this bubble from the next, even if they say the same.
    serial: u64,
    is_shown: bool,
}

impl Default for Bubble {
    fn default() -> Bubble {
        Bubble { kind: BubbleKind::Say, text: String::new(), serial: 0, is_shown: false }
    }
}

/// It clears its bubble even if the thread has been stopped.
#[derive(Clone, Copy)]
struct Timeout {
    due: f64,
    target: u32,
    bubble: u64,
    thread: Ticket,
}

#[derive(Clone, Default)]
pub(crate) struct Speech {
    timeouts: Vec<Timeout>,
    last_serial: u64,
}

impl Speech {
    pub fn bytes_in_use(&self) -> usize {
        size_of_val(self.timeouts.as_slice())
    }
}

impl Vm {
    /// As much of a value's text as a bubble holds.
    pub(crate) fn shown_text(&self, value: Value) -> String {
        self.texts.with_units(value, |units| greenflag_sb3::text::from_utf16(&units[..units.len().min(LONGEST_BUBBLE)]))
    }

    fn say(&mut self, kind: BubbleKind, message: Value) {
        let text =
            if let Unpacked::Number(number) = message.unpack() { for_bubble(number) } else { self.shown_text(message) };
        self.spend(16);
        self.set_bubble(self.me(), kind, text);
    }

    fn say_for(&mut self, kind: BubbleKind, message: Value, seconds: Value) -> Value {
        self.say(kind, message);
        let milliseconds = 1000.0 * self.number(seconds);
        let (due, target, bubble) = (self.clock.timeout(milliseconds), self.me(), self.speech.last_serial);
        let thread = self.promise();
        self.note_growth_quietly(size_of::<Timeout>());
        self.speech.timeouts.push(Timeout { due, target, bubble, thread });
        DONE
    }

    pub(super) fn set_bubble(&mut self, target: u32, kind: BubbleKind, text: String) {
        let old = &self.targets[target].bubble;
        if old.text != text || (!text.is_empty() && (old.kind != kind || self.log.keeps_repeated_speech)) {
            self.record(EventKind::Bubble {
                sprite: Arc::clone(&self.sprite_of(target).name),
                kind,
                text: text.clone(),
            });
        }
        self.speech.last_serial += 1;
        let bubble = &mut self.targets[target].bubble;
        (bubble.kind, bubble.text, bubble.serial) = (kind, text, self.speech.last_serial);
        self.show_bubble(target);
    }

    /// Brings the stage in line with a target's bubble, which a hidden sprite keeps but does not show.
    pub(crate) fn show_bubble(&mut self, index: u32) {
        let target = &mut self.targets[index];
        if !target.pose.visible || target.bubble.text.is_empty() {
            return self.hide_bubble(index);
        }
        target.bubble.is_shown = true;
        self.scene.set_bubble(target.drawable, target.bubble.kind, &target.bubble.text);
        self.step.redraw = true;
    }

    fn hide_bubble(&mut self, index: u32) {
        let target = &mut self.targets[index];
        if std::mem::take(&mut target.bubble.is_shown) {
            self.scene.clear_bubble(target.drawable);
            self.step.redraw = true;
        }
    }

    /// Takes a bubble away without an event, and so that no timeout finds it.
    pub(crate) fn forget_bubble(&mut self, target: u32) {
        self.hide_bubble(target);
        self.targets[target].bubble = Bubble::default();
    }

    pub(crate) fn clear_bubbles(&mut self) {
        self.speech.timeouts.clear();
        for target in self.targets.alive.clone() {
            self.forget_bubble(target);
        }
    }

    pub(crate) fn expire_bubbles(&mut self) {
        let now = self.clock.now;
        let due: Vec<Timeout> = self.speech.timeouts.extract_if(.., |timeout| timeout.due <= now).collect();
        for Timeout { target, bubble, thread, .. } in due {
            if self.targets[target].bubble.serial == bubble {
                self.set_bubble(target, self.targets[target].bubble.kind, String::new());
            }
            self.threads.resolved.push(thread);
        }
    }
}
