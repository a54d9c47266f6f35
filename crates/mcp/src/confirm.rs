//! The one gate through which a tool gets a person's yes.
//!
//! Up to protocol 2025-11-25 the server asks in mid-call. From 2026-07-28 it may not: the call ends with the question,
//! and the client repeats the call with the answer. The handler then runs again from its start.

use std::{cell::RefCell, collections::VecDeque};

use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema,
    InputRequest, InputRequiredResult,
};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Call, Cancelled};

/// The name of the tool parameter, of the field in the form and of the input request.
pub(crate) const PARAMETER: &str = "confirm";
pub(crate) const DESCRIPTION: &str = "True once the user has agreed. Ignored if the client can ask the user itself.";
const MOST_OPEN_QUESTIONS: usize = 64;

/// Proof that a person agreed. Only [`Call::confirm`] makes one, so a function that takes it cannot run unasked.
#[derive(Debug)]
pub struct Consent(());

/// Why there is no [`Consent`]. The handler must return it at once.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("The user did not agree, so nothing was done. Do not try again unless they ask.")]
    Declined,
    #[error("Nothing was done yet. Ask the user this, and only if they agree call again with `confirm: true`:\n{0}")]
    Unconfirmed(String),
    #[error("Waiting for the user's answer.")]
    Pending,
    #[error("Nothing was done, because the user could not be asked: {0}")]
    Failed(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Call {
    /// Asks the user, who should learn from `question` exactly what will happen. The tool must be marked
    /// [`asks`](crate::Tool::asks).
    ///
    /// Change nothing before this returns, and ask the same thing given the same facts: the handler may be run a second
    /// time to receive the answer, and a yes holds only for the very words that were shown.
    pub fn confirm(&self, question: impl Into<String>) -> Result<Consent, Refusal> {
        let question = question.into();
        let Some(confirmed) = self.gate.argument else {
            return Err(Refusal::Failed("this tool is not declared as one that asks".into()));
        };
        let elicitation = self.request.client_capabilities().and_then(|client| client.elicitation);
        if !elicitation.is_some_and(|elicitation| elicitation.supports_form()) {
            return if confirmed { Ok(Consent(())) } else { Err(Refusal::Unconfirmed(question)) };
        }
        let agreed = if self.request.protocol_version().is_none_or(|version| version.has_initialize()) {
            let answer = self.block_on(self.request.peer.create_elicitation(form(question)))?;
            is_yes(&answer.map_err(|error| Refusal::Failed(error.to_string()))?)
        } else {
            self.gate.recall(question)?
        };
        if agreed { Ok(Consent(())) } else { Err(Refusal::Declined) }
    }
}

fn form(message: String) -> ElicitRequestParams {
    let requested_schema = ElicitationSchema::builder()
        .required_bool_with(PARAMETER, |field| field.title("Yes, go ahead"))
        .build()
        .expect("the required field is defined");
    ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema }
}

fn is_yes(answer: &ElicitResult) -> bool {
    answer.action == ElicitationAction::Accept && answer.content.as_ref().is_some_and(|form| form[PARAMETER] == true)
}

/// Questions that one call has asked in its earlier rounds, each with whether the user agreed.
type Answers = Vec<(String, bool)>;

/// What one call knows of the user's wishes.
pub(crate) struct Gate {
    /// The `confirm` argument; `None` for a tool that does not ask.
    argument: Option<bool>,
    answers: Answers,
    unanswered: RefCell<Option<String>>,
}

impl Gate {
    pub(crate) fn new(asks: bool, arguments: &Map<String, Value>, answers: Answers) -> Self {
        let argument = asks.then(|| arguments.get(PARAMETER) == Some(&Value::Bool(true)));
        Self { argument, answers, unanswered: RefCell::new(None) }
    }

    fn recall(&self, question: String) -> Result<bool, Refusal> {
        if let Some(&(_, agreed)) = self.answers.iter().find(|(asked, _)| *asked == question) {
            return Ok(agreed);
        }
        self.unanswered.borrow_mut().get_or_insert(question);
        Err(Refusal::Pending)
    }
}

/// Questions that a connection has sent and had no answer to. They stay here, and the client gets only a random
/// ticket that works once, so it cannot move a yes to another question or use one twice.
#[derive(Default)]
pub(crate) struct OpenQuestions(VecDeque<OpenQuestion>);

struct OpenQuestion {
    ticket: String,
    tool: String,
    arguments: Option<Map<String, Value>>,
    question: String,
    earlier: Answers,
}

impl OpenQuestions {
    /// If the handler stopped for an answer, the result that asks for it.
    pub(crate) fn ask(&mut self, request: CallToolRequestParams, gate: Gate) -> Option<InputRequiredResult> {
        let question = gate.unanswered.into_inner()?;
        let ticket = uuid::Uuid::new_v4().to_string();
        let input = InputRequest::Elicitation(ElicitRequest::new(form(question.clone())));
        let result = InputRequiredResult::new(Some([(PARAMETER.to_owned(), input)].into()), Some(ticket.clone()));
        if self.0.len() == MOST_OPEN_QUESTIONS {
            self.0.pop_front();
        }
        let (tool, arguments) = (request.name.into_owned(), request.arguments);
        self.0.push_back(OpenQuestion { ticket, tool, arguments, question, earlier: gate.answers });
        Some(result)
    }

    /// The answers that a repeated call brings. They count only if it is the very call that asked.
    pub(crate) fn redeem(&mut self, request: &CallToolRequestParams) -> Option<Answers> {
        let index = self.0.iter().position(|open| request.request_state.as_ref() == Some(&open.ticket))?;
        let open =
            self.0.remove(index).filter(|open| open.tool == request.name && open.arguments == request.arguments)?;
        let answer = ElicitResult::deserialize(request.input_responses.as_ref()?.get(PARAMETER)?).ok()?;
        let mut answers = open.earlier;
        answers.push((open.question, is_yes(&answer)));
        Some(answers)
    }
}
