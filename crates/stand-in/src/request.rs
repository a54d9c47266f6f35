//! Requests, their credentials, and the website's ways of answering.

use std::collections::HashMap;

use axum::{
    Json,
    body::Bytes,
    extract::Query,
    http::{HeaderMap, StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use crate::State;

pub(crate) const CSRF_TOKEN: &str = "csrf-0f3a";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// `site`, `api`, `projects`, `assets` or `clouddata`, or else the whole name.
    pub host: String,
    /// With no leading slash.
    pub path: String,
    pub query: HashMap<String, String>,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// The method, the host and the parts of the path. A final slash gives a last part that is empty.
pub(crate) type Route<'a> = (&'a str, &'a str, &'a [&'a str]);
pub(crate) type Answer = Result<Response, Refusal>;

pub(crate) enum Refusal {
    NoRoute,
    NotFound,
    BadRequest,
    Forbidden,
    Duplicate,
    TooLarge,
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, code) = match self {
            Self::NoRoute => (StatusCode::NOT_IMPLEMENTED, "NoRoute"),
            Self::NotFound => (StatusCode::NOT_FOUND, "NotFound"),
            Self::BadRequest => (StatusCode::BAD_REQUEST, "BadRequest"),
            Self::Forbidden => (StatusCode::FORBIDDEN, "Forbidden"),
            Self::Duplicate => (StatusCode::CONFLICT, "Conflict"),
            Self::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "PayloadTooLarge"),
        };
        (status, Json(json!({"code": code, "message": ""}))).into_response()
    }
}

pub(crate) fn ok(value: impl Into<Value>) -> Answer {
    Ok(Json(value.into()).into_response())
}

pub(crate) fn redirect(location: &str) -> Response {
    (StatusCode::FOUND, [("location", location)]).into_response()
}

pub(crate) fn allow(condition: bool) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(Refusal::Forbidden) }
}

pub(crate) fn number(text: &str) -> Result<u64, Refusal> {
    text.parse().map_err(|_| Refusal::BadRequest)
}

impl Request {
    pub(crate) fn new(parts: Parts, body: Bytes) -> Self {
        let (host, path) = parts.uri.path()[1..].split_once('/').unwrap_or_default();
        let host = if host == "scratch.mit.edu" { "site" } else { host.trim_end_matches(".scratch.mit.edu") };
        let query = Query::try_from_uri(&parts.uri).map(|query| query.0).unwrap_or_default();
        Self {
            method: parts.method.to_string(),
            host: host.into(),
            path: path.into(),
            query,
            headers: parts.headers,
            body,
        }
    }

    /// Such as `GET api/projects/1`.
    pub fn line(&self) -> String {
        format!("{} {}/{}", self.method, self.host, self.path)
    }

    /// Whether it tries to change anything but the list of sessions.
    pub fn is_write(&self) -> bool {
        (self.method != "GET" && self.path != "login/") || self.path.ends_with("promote-to-scratcher/")
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(crate) fn json(&self) -> Result<Value, Refusal> {
        let is_json = self.header("content-type") == Some("application/json");
        serde_json::from_slice(&self.body).ok().filter(|_| is_json).ok_or(Refusal::BadRequest)
    }

    pub(crate) fn parameter(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    /// The part of a list that is asked for.
    pub(crate) fn page(&self, items: impl IntoIterator<Item = Value>) -> Answer {
        let limit = self.parameter("limit").parse().unwrap_or(20);
        if limit > 40 {
            return Err(Refusal::BadRequest);
        }
        ok(Value::from_iter(items.into_iter().skip(self.parameter("offset").parse().unwrap_or(0)).take(limit)))
    }

    fn cookie(&self, name: &str) -> Option<&str> {
        self.header("cookie")?.split(';').find_map(|cookie| cookie.trim().strip_prefix(name)?.strip_prefix('='))
    }

    pub(crate) fn check_csrf(&self) -> Result<(), Refusal> {
        allow(self.cookie("scratchcsrftoken") == Some(CSRF_TOKEN) && self.header("x-csrftoken") == Some(CSRF_TOKEN))?;
        allow(self.header("referer") == Some("https://scratch.mit.edu/"))?;
        allow(self.header("x-requested-with") == Some("XMLHttpRequest"))
    }

    pub(crate) fn cookie_user(&self, state: &State) -> Result<String, Refusal> {
        let cookie = self.cookie("scratchsessionsid");
        let user = state.users.iter().find(|user| user.is_logged_in && cookie == Some(&user.session_id()));
        user.map(|user| user.name.clone()).ok_or(Refusal::Forbidden)
    }

    pub(crate) fn token_user(&self, state: &State) -> Result<String, Refusal> {
        let user = state.users.iter().find(|user| user.is_logged_in && self.header("x-token") == Some(&user.token()));
        user.map(|user| user.name.clone()).ok_or(Refusal::Forbidden)
    }

    /// The user whom the cookie and the token both name, in a request that passes the CSRF check.
    pub(crate) fn user(&self, state: &State) -> Result<String, Refusal> {
        self.check_csrf()?;
        let user = self.cookie_user(state)?;
        allow(self.token_user(state)? == user).map(|()| user)
    }
}
