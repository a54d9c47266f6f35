//! MCP's streamable HTTP transport. Each session is a [`Connection`], with a state of its own.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use axum::{
    Json, Router,
    body::{Body, to_bytes},
    extract::{Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::any,
};
use rmcp::{
    model::ErrorCode,
    transport::{
        StreamableHttpServerConfig, StreamableHttpService, common::http_header::HEADER_SESSION_ID,
        streamable_http_server::session::local::LocalSessionManager,
    },
};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;
use tokio::{
    net::TcpListener,
    sync::{Mutex, mpsc},
};

use crate::{
    Connection, Server,
    server::{CLOSING_TIME, told_to_stop},
};

const PATH: &str = "/mcp";
const LARGEST_REQUEST: usize = 32 << 20;
const SHORTEST_TOKEN: usize = 16;
const NEEDS_SESSION: &str = "This server keeps state for each client, so over HTTP it needs a session. Start with \
    `initialize`, on protocol 2025-11-25 or earlier, or use stdio.";

/// Where to serve HTTP, and to whom.
pub struct Http {
    pub address: SocketAddr,
    /// The bearer token that every request must carry. Only a loopback address may go without.
    pub token: Option<String>,
    pub most_sessions: usize,
    /// A session ends after this long with no request and no open stream.
    pub idle_time: Duration,
}

impl<S: 'static> Server<S> {
    /// Serves until the process is told to stop. `listening` is given the URL once clients can connect.
    pub fn serve_http(mut self, http: Http, listening: impl FnOnce(&str)) -> Result<()> {
        let Http { address, token, most_sessions, idle_time } = http;
        ensure!(token.is_some() || address.ip().is_loopback(), "Serving on {} needs a bearer token.", address.ip());
        ensure!(
            token.as_ref().is_none_or(|t| t.len() >= SHORTEST_TOKEN && t.bytes().all(|byte| byte.is_ascii_graphic())),
            "The bearer token must be at least {SHORTEST_TOKEN} ASCII characters, with no spaces."
        );
        let needs_session = !self.stateless;
        self.needs_session = needs_session;
        let server = Arc::new(self);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(async {
            let listener = (TcpListener::bind(address).await)
                .with_context(|| format!("Cannot listen on {address}. Choose another address or port"))?;
            let address = listener.local_addr()?;
            let config = config_for(address);
            let stop = config.cancellation_token.clone();
            let mut sessions = LocalSessionManager::default();
            sessions.session_config.keep_alive = Some(idle_time);
            let sessions = Arc::new(sessions);

            // Each connection holds a sender until its state has been dropped.
            let (open, mut all_closed) = mpsc::channel::<()>(1);
            let weak = open.downgrade();
            let connect = move || -> io::Result<_> {
                let connection = Connection::new(server.clone())?;
                let (closed, open) = (connection.closed(), weak.upgrade());
                tokio::spawn(async move {
                    closed.await;
                    drop(open);
                });
                Ok(connection)
            };
            let service = StreamableHttpService::new(connect, sessions.clone(), config);
            let door = Door { service, sessions, token, most_sessions, needs_session, opening: Mutex::new(()) };
            let router = Router::new()
                .route(PATH, any(admit::<S>))
                .fallback(async || (StatusCode::NOT_FOUND, format!("MCP is served at {PATH}.")))
                .with_state(Arc::new(door));
            listening(&format!("http://{address}{PATH}"));
            tokio::select! {
                outcome = axum::serve(listener, router).into_future() => outcome?,
                Ok(()) = told_to_stop() => {}
            }
            stop.cancel();
            drop(open);
            let _ = tokio::time::timeout(CLOSING_TIME, all_closed.recv()).await;
            Ok(())
        });
        runtime.shutdown_background();
        outcome
    }
}

/// A web page can reach a loopback port, by its address or through a name that it controls. The first shows in
/// `Origin` and the second in `Host`. On other addresses the names in use are unknown, and the token does that job.
fn config_for(address: SocketAddr) -> StreamableHttpServerConfig {
    let config = StreamableHttpServerConfig::default().with_max_request_body_bytes(LARGEST_REQUEST);
    let origins = [format!("http://{address}"), format!("http://localhost:{}", address.port())];
    let config = config.with_allowed_origins(origins);
    if address.ip().is_loopback() {
        config.with_allowed_hosts(["localhost".to_owned(), address.ip().to_string()])
    } else {
        config.disable_allowed_hosts()
    }
}

/// What a request passes on its way to the transport.
struct Door<S: 'static> {
    service: StreamableHttpService<Connection<S>, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    token: Option<String>,
    most_sessions: usize,
    needs_session: bool,
    /// Held from counting the sessions until the new one exists.
    opening: Mutex<()>,
}

async fn admit<S: 'static>(State(door): State<Arc<Door<S>>>, request: Request) -> Response {
    if door.token.as_ref().is_some_and(|token| !bears(request.headers(), token)) {
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        return (StatusCode::UNAUTHORIZED, challenge, "Send `Authorization: Bearer TOKEN`.").into_response();
    }
    if request.method() != Method::POST || request.headers().contains_key(HEADER_SESSION_ID) {
        let is_delete = request.method() == Method::DELETE;
        let mut response = door.service.handle(request).await.into_response();
        // The Python SDK reports rmcp's 202 as a failure to end the session.
        if is_delete && response.status() == StatusCode::ACCEPTED {
            *response.status_mut() = StatusCode::NO_CONTENT;
        }
        return response;
    }
    let (parts, body) = request.into_parts();
    let Ok(body) = to_bytes(body, LARGEST_REQUEST).await else {
        let message = format!("A request may have at most {} MB.", LARGEST_REQUEST >> 20);
        return (StatusCode::PAYLOAD_TOO_LARGE, message).into_response();
    };
    let message: Value = serde_json::from_slice(&body).unwrap_or_default();
    let request = Request::from_parts(parts, Body::from(body));
    let refuse = |status: StatusCode, text: &str| {
        let error = json!({"code": ErrorCode::INVALID_REQUEST, "message": text});
        (status, Json(json!({"jsonrpc": "2.0", "id": message["id"], "error": error}))).into_response()
    };
    if message["method"] == "initialize" {
        let _opening = door.opening.lock().await;
        if door.sessions.sessions.read().await.len() >= door.most_sessions {
            let text = format!("All {} sessions are in use. Close a client, or try later.", door.most_sessions);
            return refuse(StatusCode::SERVICE_UNAVAILABLE, &text);
        }
        door.service.handle(request).await.into_response()
    } else if door.needs_session {
        // On this error, unlike "unsupported version", a client that probes with `server/discover` falls back.
        refuse(StatusCode::BAD_REQUEST, NEEDS_SESSION)
    } else {
        door.service.handle(request).await.into_response()
    }
}

fn bears(headers: &HeaderMap, token: &str) -> bool {
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer") && given.trim().as_bytes().ct_eq(token.as_bytes()).into()
    })
}
