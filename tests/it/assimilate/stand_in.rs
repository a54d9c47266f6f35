//! A loopback server in place of Assimilate's, which records what it is sent.

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    http::{HeaderMap, Method, StatusCode, Uri, header},
};
use serde_json::Value;
use tokio::net::TcpListener;

pub struct Seen {
    /// Such as `GET /APIV2/system`.
    pub line: String,
    pub key: Option<String>,
    /// Null if there was none.
    pub body: Value,
}

#[derive(Default)]
struct State {
    seen: Vec<Seen>,
    answer: (StatusCode, Vec<u8>),
}

pub struct StandIn {
    pub base: String,
    state: Arc<Mutex<State>>,
}

impl StandIn {
    /// It answers with an empty 200 until told otherwise.
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base = format!("http://{}/APIV2", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let record = move |method: Method, uri: Uri, headers: HeaderMap, body: String| async move {
            let key = headers.get(header::AUTHORIZATION).map(|key| key.to_str().unwrap().to_owned());
            let body = if body.is_empty() { Value::Null } else { body.parse().unwrap() };
            let mut state = shared.lock().unwrap();
            state.seen.push(Seen { line: format!("{method} {uri}"), key, body });
            let (status, body) = state.answer.clone();
            (status, [(header::CONTENT_TYPE, "image/jpeg"), (header::LOCATION, "/APIV2/application/shutdown")], body)
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(record)).into_future());
        Self { base, state }
    }

    pub fn answer(&self, status: u16, body: impl Into<Vec<u8>>) {
        self.state.lock().unwrap().answer = (status.try_into().unwrap(), body.into());
    }

    /// The requests since the last look.
    pub fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut self.state.lock().unwrap().seen)
    }

    #[track_caller]
    pub fn take_one(&self) -> Seen {
        let mut seen = self.take();
        assert_eq!(seen.len(), 1);
        seen.remove(0)
    }
}
