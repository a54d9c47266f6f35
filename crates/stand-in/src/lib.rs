//! A stand-in for the Scratch website, for tests. It shares no code with the client.
//!
//! It keeps users, projects, studios, comments and cloud variables, and enforces what the website is known to: session
//! cookies, CSRF, tokens, ownership and limits. A test reads and changes its [`State`], and adds [`Fault`]s.

#![forbid(unsafe_code)]

mod accounts;
mod cloud;
mod comments;
mod community;
mod projects;
mod request;
mod state;

use std::{
    net::TcpListener,
    sync::{Arc, Mutex, MutexGuard},
    thread,
    time::Duration,
};

use axum::{
    Router,
    body::Body,
    extract::{self, FromRequestParts, WebSocketUpgrade},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use tokio::sync::oneshot;

pub use request::Request;
pub use state::{Comment, Project, State, Studio, User};

/// Every account's password.
pub const PASSWORD: &str = "pa$$ word-31337";

type Shared = Arc<Mutex<State>>;

/// A server on a free loopback port, until it is dropped.
pub struct StandIn {
    origin: String,
    state: Shared,
    _stop: oneshot::Sender<()>,
}

/// What goes wrong with a request.
#[derive(Clone, Debug)]
pub enum Fault {
    /// It gets this status and body, and has no effect. It is told to try again at once.
    Reply(u16, String),
    Redirect(String),
    /// It has its effect, and then gets a 502.
    LoseReply,
    /// It is never answered.
    Hang,
}

struct Trouble {
    prefix: String,
    spared: usize,
    times: usize,
    fault: Fault,
}

impl Trouble {
    fn strike(&mut self, request: &Request) -> Option<Fault> {
        if !request.line().starts_with(&self.prefix) {
            return None;
        }
        if let Some(spared) = self.spared.checked_sub(1) {
            self.spared = spared;
            return None;
        }
        self.times = self.times.checked_sub(1)?;
        Some(self.fault.clone())
    }
}

impl Fault {
    pub fn status(status: u16) -> Self {
        Self::Reply(status, String::new())
    }
}

impl StandIn {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        listener.set_nonblocking(true).expect("a socket that can be polled");
        let origin = format!("http://{}", listener.local_addr().expect("a bound socket"));
        let state = Shared::default();
        let router = Router::new().fallback(serve).with_state(state.clone());
        let (stop, stopped) = oneshot::channel();
        // Its own thread, so that a test may block.
        thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime").block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).expect("a listener");
                tokio::spawn(axum::serve(listener, router).into_future());
                let _ = stopped.await;
            });
        });
        Self { origin, state, _stop: stop }
    }

    /// The value for `GREENFLAG_SITE_ORIGIN`.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// No request is answered while this is held.
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Spoils the next `times` requests whose [`Request::line`] starts with `prefix`, such as `PUT projects/`.
    pub fn fail(&self, prefix: &str, times: usize, fault: Fault) {
        self.state().faults.push(Trouble { prefix: prefix.into(), spared: 0, times, fault });
    }

    /// Lets `spared` such requests through, and spoils all that follow until [`StandIn::recover`].
    pub fn fail_from(&self, prefix: &str, spared: usize, fault: Fault) {
        self.state().faults.push(Trouble { prefix: prefix.into(), spared, times: usize::MAX, fault });
    }

    pub fn recover(&self) {
        self.state().faults.clear();
    }
}

fn lock(state: &Shared) -> MutexGuard<'_, State> {
    state.lock().expect("no test has panicked")
}

async fn serve(extract::State(shared): extract::State<Shared>, request: extract::Request<Body>) -> Response {
    let (mut parts, body) = request.into_parts();
    let upgrade = WebSocketUpgrade::from_request_parts(&mut parts, &()).await.ok();
    let request = Request::new(parts, axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default());
    let (fault, latency) = lock(&shared).receive(&request);
    if latency > Duration::ZERO {
        tokio::time::sleep(latency).await;
    }
    lock(&shared).in_flight -= 1;
    match (fault, upgrade) {
        (None, Some(upgrade)) => cloud::connect(shared, &request, upgrade).into_response(),
        (None, None) => route(&mut lock(&shared), &request).into_response(),
        (Some(Fault::Reply(status, body)), _) => {
            (StatusCode::from_u16(status).expect("a valid status"), [("retry-after", "0")], body).into_response()
        }
        (Some(Fault::Redirect(location)), _) => request::redirect(&location),
        (Some(Fault::LoseReply), _) => {
            let _ = route(&mut lock(&shared), &request);
            StatusCode::BAD_GATEWAY.into_response()
        }
        (Some(Fault::Hang), _) => std::future::pending().await,
    }
}

fn route(state: &mut State, request: &Request) -> request::Answer {
    let path: Vec<_> = request.path.split('/').collect();
    let families = [accounts::route, projects::route, comments::route, community::route, cloud::route];
    for family in families {
        match family(state, request, (&request.method, &request.host, &path)) {
            Err(request::Refusal::NoRoute) => {}
            answer => return answer,
        }
    }
    Err(request::Refusal::NoRoute)
}
