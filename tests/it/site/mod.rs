//! The website tools, against the stand-in.

mod cloud;
mod comments;
mod community;
mod gate;
mod network;
mod projects;
mod sessions;

use std::{io::Cursor, process::Command, sync::Mutex};

use greenflag_stand_in::{PASSWORD, StandIn};
use rmcp::{
    ClientHandler, ErrorData, RoleClient,
    model::{ClientConfig, ElicitRequestParams, ElicitResult, ElicitationCapability, ProtocolVersion},
    service::{ClientLifecycleMode, RequestContext},
};
use serde_json::json;

use crate::harness::Session;

/// A website with two users: `gobo`, whom the tests act as, and `pico`.
pub fn website() -> StandIn {
    let site = StandIn::start();
    site.state().add_user("gobo");
    site.state().add_user("pico");
    site
}

/// A session whose user agrees to everything, with nobody logged in.
pub async fn visit(site: &StandIn) -> Session<Person> {
    visit_with(site, Person::answering(|| true), |command| command).await
}

/// As [`visit`], logged in as `gobo`.
pub async fn log_in(site: &StandIn) -> Session<Person> {
    log_in_with(site, Person::answering(|| true)).await
}

pub async fn log_in_with(site: &StandIn, person: Person) -> Session<Person> {
    let session = visit_with(site, person, |command| command).await;
    session.json("sb3_scratch_login", json!({"username": "gobo", "password": PASSWORD})).await;
    session
}

pub async fn visit_with(
    site: &StandIn,
    person: Person,
    configure: impl FnOnce(&mut Command) -> &mut Command,
) -> Session<Person> {
    let lifecycle = match person.version.has_initialize() {
        true => ClientLifecycleMode::Initialize,
        false => ClientLifecycleMode::Discover { preferred_versions: vec![person.version.clone()] },
    };
    Session::start_as(person, lifecycle, |command| {
        configure(command.args(["--toolsets", "all"]).env("GREENFLAG_SITE_ORIGIN", site.origin()))
    })
    .await
}

pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The user behind a client.
pub struct Person {
    /// `None` if their client cannot ask.
    answer: Option<Box<dyn Fn() -> bool + Send + Sync>>,
    version: ProtocolVersion,
    asked: Mutex<Vec<String>>,
}

impl Person {
    pub fn answering(answer: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { answer: Some(Box::new(answer)), ..Self::out_of_reach() }
    }

    pub fn out_of_reach() -> Self {
        Self { answer: None, version: ProtocolVersion::V_2025_11_25, asked: Mutex::default() }
    }
}

impl Session<Person> {
    /// The questions since this was last called.
    pub fn questions(&self) -> Vec<String> {
        std::mem::take(&mut self.client.service().asked.lock().unwrap())
    }

    #[track_caller]
    pub fn only_question(&self) -> String {
        let [question] = self.questions().try_into().unwrap();
        question
    }
}

impl ClientHandler for Person {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default().with_protocol_version(self.version.clone());
        info.capabilities.elicitation = self.answer.as_ref().map(|_| ElicitationCapability::default());
        info
    }

    async fn create_elicitation(
        &self,
        form: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        self.asked.lock().unwrap().push(json!(form)["message"].as_str().unwrap().to_owned());
        let answer = match self.answer.as_ref().unwrap()() {
            true => json!({"action": "accept", "content": {"confirm": true}}),
            false => json!({"action": "decline"}),
        };
        Ok(serde_json::from_value(answer).unwrap())
    }
}
