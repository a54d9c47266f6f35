//! The streamable HTTP transport.

use std::{
    fs,
    process::{Command, Stdio},
    time::Duration,
};

use greenflag_sb3::Project;
use reqwest::{RequestBuilder, StatusCode};
use rmcp::{
    model::ProtocolVersion,
    service::{ClientLifecycleMode, ClientServiceExt},
    transport::{StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig},
};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::harness::{GAME, PROBE, Sandbox, Session, assert_has};

const TOKEN_VARIABLE: &str = "GREENFLAG_HTTP_TOKEN";
const TOKEN: &str = "0123456789abcdef";

/// The binary on a free loopback port, until this is dropped.
pub struct HttpServer {
    url: String,
    http: reqwest::Client,
    _process: tokio::process::Child,
    sandbox: Sandbox,
}

pub fn sessionless() -> ClientLifecycleMode {
    ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] }
}

impl HttpServer {
    pub async fn start(configure: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&[]);
        configure(command.env_remove(TOKEN_VARIABLE)).args(["--transport", "http", "--port", "0"]);
        let mut process =
            tokio::process::Command::from(command).stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.as_mut().unwrap()).lines();
        let url = loop {
            if let Some(url) = lines.next_line().await.unwrap().unwrap().strip_prefix("Serving MCP at ") {
                break url.to_owned();
            }
        };
        let http = greenflag_tls::client_builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { url, http, _process: process, sandbox }
    }

    pub async fn connect(&self) -> Session {
        self.connect_with(ClientLifecycleMode::Initialize).await.unwrap()
    }

    pub async fn connect_with(&self, lifecycle: ClientLifecycleMode) -> Result<Session, String> {
        let config = StreamableHttpClientTransportConfig::with_uri(&*self.url).auth_header(TOKEN);
        let transport = StreamableHttpClientTransport::with_client(self.http.clone(), config);
        let client = ().serve_with_lifecycle(transport, lifecycle).await.map_err(|error| error.to_string())?;
        Ok(Session { client, sandbox: Sandbox::new() })
    }

    fn post(&self, method: &str, params: serde_json::Value) -> RequestBuilder {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.http.post(&self.url).header("Accept", "application/json, text/event-stream").json(&message)
    }

    fn initialize(&self) -> RequestBuilder {
        let client = json!({"name": "test", "version": "1"});
        self.post("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}))
    }
}

async fn status(request: RequestBuilder) -> StatusCode {
    request.send().await.unwrap().status()
}

#[tokio::test]
async fn clients_keep_their_own_projects() {
    let server = HttpServer::start(|command| command).await;
    let (first, second) = (server.connect().await, server.connect().await);
    first.json("sb3_open_project", json!({"path": GAME})).await;
    let game = first.json("sb3_project_info", json!({})).await;
    assert_has(&second.error("sb3_project_info", json!({})).await, "No project is open");
    second.json("sb3_open_project", json!({"path": PROBE})).await;
    assert_ne!(second.json("sb3_project_info", json!({})).await, game);
    assert_eq!(first.json("sb3_project_info", json!({})).await, game);
}

#[tokio::test]
async fn clients_keep_their_own_logins() {
    let site = crate::site::website();
    let server =
        HttpServer::start(|command| command.args(["--toolsets", "all"]).env("GREENFLAG_SITE_ORIGIN", site.origin()))
            .await;
    let first = server.connect().await;
    let login = json!({"scratch_username": "gobo", "scratch_password": greenflag_stand_in::PASSWORD, "remember": true});
    first.text("social_connect_session", login).await;
    assert_has(&first.text("social_list_sessions", json!({})).await, "gobo");
    let second = server.connect().await;
    assert!(!second.text("social_list_sessions", json!({})).await.contains("gobo"));
}

#[tokio::test]
async fn state_is_never_offered_without_a_session() {
    let server = HttpServer::start(|command| command).await;
    assert_has(&server.connect_with(sessionless()).await.err().unwrap(), "needs a session");
    let probing =
        ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::V_2026_07_28], legacy_version: None };
    let session = server.connect_with(probing).await.unwrap();
    assert_eq!(session.client.peer_info().unwrap().protocol_version, ProtocolVersion::V_2025_11_25);
    session.json("sb3_open_project", json!({"path": GAME})).await;
    session.json("sb3_project_info", json!({})).await;

    // A session id does not make a sessionless version usable.
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let request = server.post("tools/list", json!({"_meta": meta})).header("Mcp-Session-Id", "any");
    let request = request.header("MCP-Protocol-Version", "2026-07-28").header("Mcp-Method", "tools/list");
    assert_has(&request.send().await.unwrap().text().await.unwrap(), "Unsupported protocol version");
}

#[tokio::test]
async fn web_pages_are_turned_away() {
    let server = HttpServer::start(|command| command).await;
    assert!(server.url.starts_with("http://127.0.0.1:"));
    for (name, value) in [
        ("Origin", "https://page.invalid"),
        ("Origin", "null"),
        ("Origin", "http://localhost:1"),
        ("Host", "page.invalid"),
    ] {
        assert_eq!(status(server.initialize().header(name, value)).await, 403, "{name}: {value}");
    }
    assert_eq!(status(server.initialize().header("Origin", server.url.trim_end_matches("/mcp"))).await, 200);
}

#[tokio::test]
async fn a_token_guards_every_request() {
    let server = HttpServer::start(|command| command.env(TOKEN_VARIABLE, TOKEN)).await;
    let opened = server.initialize().bearer_auth(TOKEN).send().await.unwrap();
    let id = &opened.headers()["Mcp-Session-Id"];
    assert_eq!(status(server.initialize()).await, 401);
    assert_eq!(status(server.initialize().bearer_auth(&TOKEN[1..])).await, 401);
    assert_eq!(status(server.post("ping", json!({})).header("Mcp-Session-Id", id)).await, 401);
    assert_eq!(status(server.http.delete(&server.url).header("Mcp-Session-Id", id)).await, 401);
    server.connect().await.json("sb3_open_project", json!({"path": GAME})).await;
}

#[test]
fn other_addresses_need_a_real_token() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["--transport", "http", "--port", "0", "--host", "0.0.0.0"]);
    let refusal = |command: &mut Command| String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert_has(&refusal(command.env_remove(TOKEN_VARIABLE)), TOKEN_VARIABLE);
    assert_has(&refusal(command.env(TOKEN_VARIABLE, "")), "at least 16");
    assert_has(&sandbox.run(&["--port", "0"]).unwrap_err(), "--transport http");
}

#[tokio::test]
async fn sessions_are_bounded_in_number_and_idle_time() {
    let server = HttpServer::start(|command| command.args(["--max-sessions", "1"])).await;
    let opened = server.initialize().send().await.unwrap();
    assert_eq!(status(server.initialize()).await, 503);
    let close = server.http.delete(&server.url).header("Mcp-Session-Id", &opened.headers()["Mcp-Session-Id"]);
    assert_eq!(status(close).await, 204);
    assert_eq!(status(server.initialize()).await, 200);

    let server = HttpServer::start(|command| command.args(["--max-sessions", "1", "--idle-timeout", "1"])).await;
    let opened = server.initialize().send().await.unwrap();
    let room = async {
        while status(server.initialize()).await == 503 {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), room).await.unwrap();
    let ping = server.post("ping", json!({})).header("Mcp-Session-Id", &opened.headers()["Mcp-Session-Id"]);
    assert_eq!(status(ping).await, 404);
}

#[tokio::test]
async fn the_unsaved_edits_of_an_idle_session_go_to_a_recovery_file() {
    let server = HttpServer::start(|command| command.args(["--idle-timeout", "2"])).await;
    let opened = server.initialize().send().await.unwrap();
    let id = &opened.headers()["Mcp-Session-Id"];
    let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let notify = server.http.post(&server.url).header("Accept", "application/json, text/event-stream");
    assert_eq!(status(notify.json(&initialized).header("Mcp-Session-Id", id)).await, 202);
    for (tool, arguments) in [("sb3_new_project", json!({})), ("sb3_add_sprite", json!({"name": "Unsaved"}))] {
        let call = server.post("tools/call", json!({"name": tool, "arguments": arguments}));
        call.header("Mcp-Session-Id", id).send().await.unwrap().text().await.unwrap();
    }
    let recovered = async {
        loop {
            let mut files = fs::read_dir(server.sandbox.path("data/recovery")).into_iter().flatten().flatten();
            match files.find_map(|file| Project::open(&file.path()).ok()) {
                Some(project) => break project,
                None => tokio::time::sleep(Duration::from_millis(200)).await,
            }
        }
    };
    let project = tokio::time::timeout(Duration::from_secs(30), recovered).await.unwrap();
    assert!(project.target("Unsaved").is_some());
}
