//! Broadcasts, and the tests of edge-triggered hats.

use std::sync::Arc;

use super::Parameter::{Choice, Message, Number, Text};
use super::sensing::{LOUDNESS, touching};
use super::{DONE, Parameter, Primitive, command, done, reporter};
use crate::Vm;
use crate::events::EventKind;
use crate::native::Signal;
use crate::program::ListenersId;
use crate::threads::{Status, Wait};
use crate::value::Value;

const MESSAGE: &[Parameter] = &[Text("BROADCAST_INPUT"), Message("BROADCAST_INPUT")];

pub(super) const BLOCKS: &[Primitive] = &[
    command("event_broadcast", MESSAGE, |vm, name, message, _| done(vm.broadcast(name, message))),
    command("event_broadcastandwait", MESSAGE, |vm, name, message, _| {
        vm.start_and_wait(|vm| vm.broadcast(name, message))
    }),
    reporter("event_whentouchingobject", &[Text("TOUCHINGOBJECTMENU")], touching),
    reporter(
        "event_whengreaterthan",
        &[Choice("WHENGREATERTHANMENU", &["timer", "loudness"]), Number("VALUE")],
        is_greater,
    ),
];

fn is_greater(vm: &mut Vm, quantity: Value, threshold: Value, _: Value) -> Value {
    let threshold = vm.number(threshold);
    [vm.clock.timer(), LOUDNESS].get(quantity.index()).is_some_and(|&level| level > threshold).into()
}

impl Vm {
    fn broadcast(&mut self, name: Value, message: Value) {
        let message = if message == Value::FALSE {
            self.spend(16);
            self.program.names.message_named(&self.texts.string(name))
        } else {
            Some(message.index() as u32)
        };
        let name = match message {
            Some(message) => {
                self.start_scripts(ListenersId(message), None);
                Arc::clone(&self.program.names.messages[message as usize])
            }
            None => {
                self.threads.started.clear();
                self.shown_text(name).into()
            }
        };
        self.record(EventKind::Broadcast { name });
    }

    /// The body of a block that starts scripts on its first pass, and waits until they have left the thread list.
    pub(super) fn start_and_wait(&mut self, start: impl FnOnce(&mut Vm)) -> Value {
        let id = self.running();
        if !matches!(self.threads[id].wait, Wait::Threads) {
            start(self);
            self.note_change();
            let started = std::mem::take(&mut self.threads.started);
            self.threads.started = std::mem::replace(&mut self.threads[id].awaited, started);
            self.threads[id].wait = Wait::Threads;
        }
        let threads = &self.threads;
        let mut listed = threads[id].awaited.iter().filter_map(|&ticket| threads.listed(ticket)).peekable();
        if listed.peek().is_none() {
            self.threads[id].wait = Wait::None;
            DONE
        } else if listed.any(|awaited| threads[awaited].status == Status::Running) {
            self.signal(Signal::Blocked)
        } else {
            self.signal(Signal::RetryNextFrame)
        }
    }
}
