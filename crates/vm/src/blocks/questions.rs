//! `ask and wait`. Questions queue up, and are asked one at a time.

use std::collections::VecDeque;

use greenflag_render::BubbleKind;

use super::Parameter::Text;
use super::{DONE, Primitive, command, reporter};
use crate::Vm;
use crate::events::EventKind;
use crate::program::STAGE;
use crate::text::word;
use crate::threads::Ticket;
use crate::value::Value;

pub(super) const BLOCKS: &[Primitive] = &[
    command("sensing_askandwait", &[Text("QUESTION")], ask),
    reporter("sensing_answer", &[], |vm, _, _, _| vm.questions.answer),
];

#[derive(Clone)]
struct Question {
    text: String,
    target: u32,
    /// A visible sprite asks in a bubble, and anything else above the answer box.
    is_in_bubble: bool,
    thread: Ticket,
}

#[derive(Clone)]
pub(crate) struct Questions {
    queue: VecDeque<Question>,
    pub answer: Value,
}

impl Default for Questions {
    fn default() -> Questions {
        Questions { queue: VecDeque::new(), answer: word::EMPTY }
    }
}

impl Question {
    fn bytes_in_use(&self) -> usize {
        size_of::<Question>() + self.text.len()
    }
}

impl Questions {
    /// A script that is restarted leaves its question in the queue, so that can grow without end.
    pub fn bytes_in_use(&self) -> usize {
        self.queue.iter().map(Question::bytes_in_use).sum()
    }

    pub fn clear(&mut self) {
        self.queue.clear();
    }

    /// `None` if no question is open, and empty if it is asked in a bubble.
    pub fn text_above_box(&self) -> Option<&str> {
        self.queue.front().map(|question| if question.is_in_bubble { "" } else { &question.text })
    }
}

fn ask(vm: &mut Vm, text: Value, _: Value, _: Value) -> Value {
    let (text, target) = (vm.shown_text(text), vm.me());
    let question =
        Question { text, target, is_in_bubble: target != STAGE && vm.mine().pose.visible, thread: vm.promise() };
    vm.note_growth_quietly(question.bytes_in_use());
    vm.questions.queue.push_back(question);
    if vm.questions.queue.len() == 1 {
        vm.ask_next();
    }
    DONE
}

impl Vm {
    /// The question that is waiting for its answer.
    pub fn question(&self) -> Option<String> {
        self.questions.queue.front().map(|question| question.text.clone())
    }

    /// Returns false, and does nothing, if no question is open.
    pub fn answer(&mut self, text: &str) -> bool {
        let Some(question) = self.questions.queue.pop_front() else { return false };
        self.questions.answer = self.texts.add_str(text);
        self.record(EventKind::Answer { text: text.to_owned() });
        if question.is_in_bubble {
            self.set_bubble(question.target, BubbleKind::Say, String::new());
        }
        self.threads.resolved.push(question.thread);
        self.ask_next();
        true
    }

    fn ask_next(&mut self) {
        let Some(Question { text, target, is_in_bubble, .. }) = self.questions.queue.front().cloned() else { return };
        if is_in_bubble {
            self.set_bubble(target, BubbleKind::Say, text.clone());
        }
        self.record(EventKind::Question { text });
    }

    pub(crate) fn withdraw_questions(&mut self, target: u32) {
        let was_asking = self.questions.queue.front().is_some_and(|question| question.target == target);
        self.spend(self.questions.queue.len());
        self.questions.queue.retain(|question| question.target != target);
        if was_asking {
            self.set_bubble(target, BubbleKind::Say, String::new());
            self.ask_next();
        }
    }
}
