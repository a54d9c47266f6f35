use std::sync::Mutex;

use greenflag_mcp::{NoArgs, Reply, Tool};
use rmcp::{
    ClientHandler, ErrorData, RoleClient,
    model::{
        CallToolResponse, ClientConfig, ElicitRequestParams, ElicitResult, ElicitationCapability, ProtocolVersion,
    },
    service::{ClientLifecycleMode, RequestContext},
};
use serde_json::{Value, json};

use crate::{Client, Log, call, connect_as, request, server};

struct User {
    version: ProtocolVersion,
    /// What they say to every question; `None` if their client cannot ask.
    answer: Option<Value>,
    asked: Mutex<Vec<Value>>,
}

impl ClientHandler for User {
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
        self.asked.lock().unwrap().push(json!(form)["message"].take());
        serde_json::from_value(self.answer.clone().unwrap()).map_err(|_| ErrorData::internal_error("no screen", None))
    }
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"confirm": true}})
}

async fn user(version: &ProtocolVersion, answer: Option<Value>) -> Client<User> {
    let post = Tool::new("post", "", |log: &mut Log, NoArgs {}, call| {
        call.confirm(format!("Make post {}?", log.len() + 1))?;
        log.push("posted".into());
        Ok(Reply::text("done"))
    });
    let twice = Tool::new("twice", "", |_, NoArgs {}, call| {
        call.confirm("Make post 1?")?;
        call.confirm("Really?")?;
        Ok(Reply::text("done"))
    });
    let count = Tool::new("count", "", |log: &mut Log, NoArgs {}, _| Ok(Reply::json(log.len())));
    let lifecycle = match version.has_initialize() {
        true => ClientLifecycleMode::Initialize,
        false => ClientLifecycleMode::Discover { preferred_versions: vec![version.clone()] },
    };
    let user = User { version: version.clone(), answer, asked: Mutex::default() };
    let client = connect_as(server(vec![post.asks(), twice.asks(), count]).into(), user, lifecycle).await;
    assert_eq!(&client.peer_info().unwrap().protocol_version, version);
    client
}

async fn posts(client: &Client<User>) -> String {
    call(client, "count", json!({})).await.unwrap()
}

#[tokio::test]
async fn a_yes_lets_the_tool_act_once() {
    for version in ProtocolVersion::KNOWN_VERSIONS {
        let client = user(version, Some(yes())).await;
        assert_eq!(call(&client, "post", json!({})).await.unwrap(), "done");
        assert_eq!(posts(&client).await, "1");
        assert_eq!(call(&client, "twice", json!({})).await.unwrap(), "done");
        assert_eq!(*client.service().asked.lock().unwrap(), ["Make post 1?", "Make post 1?", "Really?"], "{version}");
    }
}

#[tokio::test]
async fn anything_but_a_yes_stops_it_whatever_the_argument_says() {
    for version in ProtocolVersion::KNOWN_VERSIONS {
        for answer in [
            json!({"action": "decline", "content": {"confirm": true}}),
            json!({"action": "cancel"}),
            json!({"action": "accept", "content": {"confirm": false}}),
            json!({"action": "accept"}),
            json!("the client fails"),
        ] {
            let client = user(version, Some(answer)).await;
            let result = client.call_tool(request("post", json!({"confirm": true}))).await;
            assert!(result.is_err() || result.unwrap().is_error == Some(true));
            assert_eq!(client.service().asked.lock().unwrap().len(), 1);
            assert_eq!(posts(&client).await, "0");
        }
    }
}

#[tokio::test]
async fn a_client_that_cannot_ask_needs_the_argument() {
    for version in ProtocolVersion::KNOWN_VERSIONS {
        let client = user(version, None).await;
        let refusal = call(&client, "post", json!({"confirm": false})).await.unwrap_err();
        assert!(refusal.contains("Make post 1?") && refusal.contains("`confirm: true`"), "{refusal}");
        assert_eq!(posts(&client).await, "0");
        call(&client, "post", json!({"confirm": true})).await.unwrap();
        assert_eq!(posts(&client).await, "1");
    }
}

#[tokio::test]
async fn a_yes_holds_only_for_the_call_and_the_words_that_were_shown() {
    let client = user(&ProtocolVersion::V_2026_07_28, Some(yes())).await;
    // Sends a yes with this ticket, and gives the new ticket if the server asks again.
    let round = async |tool, arguments, ticket: Option<String>| {
        let mut request = request(tool, arguments);
        request.request_state = ticket;
        request.input_responses = Some([("confirm".to_owned(), yes())].into());
        match client.call_tool_once(request).await.unwrap() {
            CallToolResponse::InputRequired(question) => question.request_state,
            _ => None,
        }
    };
    let ticket = async |tool| Some(round(tool, json!({}), None).await.expect("a yes to no question"));
    assert!(round("post", json!({}), Some("made up".into())).await.is_some());
    assert!(round("post", json!({}), ticket("twice").await).await.is_some(), "another tool");
    assert!(round("post", json!({"confirm": true}), ticket("post").await).await.is_some(), "other arguments");
    assert_eq!(posts(&client).await, "0");

    let (first, stale) = (ticket("post").await, ticket("post").await);
    assert!(round("post", json!({}), first).await.is_none());
    assert!(round("post", json!({}), stale).await.is_some(), "the question has changed");
    assert_eq!(posts(&client).await, "1");

    let last = round("twice", json!({}), ticket("twice").await).await;
    assert!(round("twice", json!({}), last.clone()).await.is_none());
    assert!(round("twice", json!({}), last).await.is_some(), "used already");
}
