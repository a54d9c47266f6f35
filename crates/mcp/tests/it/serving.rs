use std::{sync::Arc, time::Duration};

use anyhow::Context;
use greenflag_mcp::{NoArgs, Reply, Resource, Tool};
use rmcp::{
    ClientHandler, RoleClient,
    model::{CallToolRequest, ClientRequest, PingRequest, ProgressNotificationParam, ReadResourceRequestParams},
    service::{ClientLifecycleMode, NotificationContext, PeerRequestOptions},
};
use serde_json::json;
use tokio::sync::Notify;

use crate::{Log, call, connect, connect_as, request, server};

/// Logs its own name, and replies with the whole log.
fn logger(name: &'static str) -> Tool<Log> {
    Tool::new(name, "", move |log: &mut Log, NoArgs {}, _| {
        log.push(name.to_owned());
        Ok(Reply::text(log.join(" ")))
    })
}

#[tokio::test]
async fn withheld_tools_are_unlisted_and_refused_with_the_flag() {
    let export = Tool::new("export", "", |_, NoArgs {}, call| call.check_may_write().map(|()| Reply::text("")));
    let tools = vec![
        logger("x_look").sets(&["core"]),
        logger("x_save").sets(&["core"]).writes(),
        logger("x_rare").sets(&["extra"]),
        export.sets(&["core"]),
    ];
    let client = connect(server(tools).optional_prefix("x_").read_only(true).toolsets(&["core".into()])).await;
    let listed: Vec<_> = client.list_all_tools().await.unwrap().into_iter().map(|tool| tool.name).collect();
    assert_eq!(listed, ["x_look", "export"]);
    for (name, way_out) in [
        ("x_rare", "`--toolsets core,extra`"),
        ("rare", "`--toolsets core,extra`"),
        ("save", "--read-only"),
        ("export", "--read-only"),
        ("x_lok", "Did you mean `x_look`?"),
    ] {
        let error = call(&client, name, json!({})).await.unwrap_err();
        assert!(error.contains(way_out), "{error}");
    }
    assert_eq!(call(&client, "look", json!({})).await.unwrap(), "x_look");
}

#[tokio::test]
async fn calls_run_in_order_on_each_connections_own_state() {
    let server = Arc::new(server(vec![logger("a"), logger("b"), logger("c")]));
    let (one, other) = (connect(server.clone()).await, connect(server).await);
    let (_, _, last) =
        tokio::join!(biased; call(&one, "c", json!({})), call(&one, "a", json!({})), call(&one, "b", json!({})));
    assert_eq!(last.unwrap(), "c a b");
    assert_eq!(call(&other, "a", json!({})).await.unwrap(), "a");
}

#[tokio::test]
async fn an_error_or_a_panic_costs_one_call() {
    let fail = Tool::new("fail", "", |_, NoArgs {}, _| Err(anyhow::anyhow!("no disk")).context("cannot save"));
    let crash = Tool::new("crash", "", |_, NoArgs {}, _| panic!("boom"));
    let client = connect(server(vec![logger("a"), fail, crash])).await;
    call(&client, "a", json!({})).await.unwrap();
    assert_eq!(call(&client, "fail", json!({})).await.unwrap_err(), "cannot save: no disk");
    assert!(call(&client, "crash", json!({})).await.unwrap_err().contains("boom"));
    assert_eq!(call(&client, "a", json!({})).await.unwrap(), "a a");
}

struct Watcher(Arc<Notify>);

impl ClientHandler for Watcher {
    async fn on_progress(&self, _: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        self.0.notify_one();
    }
}

#[tokio::test]
async fn a_long_call_reports_progress_lets_pings_through_and_can_be_cancelled() {
    let long = Tool::new("long", "", |log: &mut Log, NoArgs {}, call| {
        for step in 0..6000 {
            std::thread::sleep(Duration::from_millis(5));
            call.progress(step, 6000);
            call.check_cancelled()?;
        }
        log.push("finished".into());
        Ok(Reply::text(""))
    });
    let progressed = Arc::new(Notify::new());
    let server = server(vec![long, logger("a")]).into();
    let client = connect_as(server, Watcher(progressed.clone()), ClientLifecycleMode::Initialize).await;
    let long = ClientRequest::CallToolRequest(CallToolRequest::new(request("long", json!({}))));
    let running = client.send_cancellable_request(long, PeerRequestOptions::no_options()).await.unwrap();
    tokio::time::timeout(Duration::from_secs(60), progressed.notified()).await.unwrap();
    client.send_request(ClientRequest::PingRequest(PingRequest::default())).await.unwrap();
    running.cancel(None).await.unwrap();
    assert_eq!(call(&client, "a", json!({})).await.unwrap(), "a");
}

#[tokio::test]
async fn instructions_and_resources_are_served() {
    let guide = Resource {
        uri: "test://guide".into(),
        name: "Guide".into(),
        description: "How to.".into(),
        mime_type: "text/markdown",
        text: Box::new(|| "# Guide".into()),
    };
    let client = connect(server(Vec::new()).instructions("Read the guide.").resources(vec![guide])).await;
    assert_eq!(client.peer_info().unwrap().instructions.as_deref(), Some("Read the guide."));
    assert_eq!(client.list_all_resources().await.unwrap()[0].uri, "test://guide");
    let read = client.read_resource(ReadResourceRequestParams::new("test://guide")).await.unwrap();
    assert_eq!(json!(read.contents[0])["text"], "# Guide");
    let missing = client.read_resource(ReadResourceRequestParams::new("test://gide")).await.unwrap_err();
    assert!(missing.to_string().contains("test://guide"));
}
