//! Reading a reply, including the failures that arrive with status 200.

use std::{borrow::Cow, time::Duration};

use reqwest::header::{self, HeaderMap, HeaderName};
use serde_json::Value;

use super::{Answer, Request};
use crate::{Error, Result};

/// Error objects are shorter than this, so a longer body need not be parsed to find one.
const SHORT: usize = 1000;

pub struct Reply {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    pub fn json(&self) -> Result<Value> {
        let value: Value = serde_json::from_slice(&self.body).map_err(|_| Error::Unexpected("it is not JSON"))?;
        match value["code"].as_str() {
            None => Ok(value),
            Some("NotFound") => Err(not_found()),
            Some("Unauthorized" | "Forbidden") => Err(Error::Denied),
            Some(code) => Err(Error::Rejected(format!("{}.", plain(code)))),
        }
    }

    /// For a body that need not be JSON, but may be one of the website's short error objects.
    pub fn unless_error(self) -> Result<Reply> {
        match (self.body.len() < SHORT).then(|| self.json()) {
            Some(Err(error @ (Error::NotFound(_) | Error::Denied | Error::Rejected(_)))) => Err(error),
            _ => Ok(self),
        }
    }

    /// Refuses a whole web page, such as a maintenance notice or a school network's login, where data should be.
    pub fn data(self) -> Result<Reply> {
        let start = self.body.trim_ascii_start();
        let begins = |with: &[u8]| start.get(..with.len()).is_some_and(|start| start.eq_ignore_ascii_case(with));
        if begins(b"<!doctype html") || begins(b"<html") {
            Err(Error::Unexpected("it is a web page"))
        } else {
            Ok(self)
        }
    }

    pub(super) fn successful(self) -> Result<Reply> {
        match self.status {
            _ if self.is_rate_limited() => Err(Error::RateLimited),
            200..300 => Ok(self),
            300..=399 | 401 | 403 => Err(Error::Denied),
            404 => Err(not_found()),
            status => Err(Error::Status(status)),
        }
    }

    /// As [`Reply::successful`] for a write, whose body may say that it was turned down.
    pub(super) fn accepted(self, request: &Request) -> Result<Reply> {
        if request.answer == Answer::PageOrRedirect && self.redirect().is_some() {
            return Ok(self);
        }
        if let Some(reason) = self.json().ok().filter(|_| self.status < 500).as_ref().and_then(explain_rejection) {
            return Err(Error::Rejected(reason));
        }
        let reply = self.successful()?.unless_error()?;
        if request.answer == Answer::Data { reply.data().map_err(Error::uncertain) } else { Ok(reply) }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.status == 503 || self.is_rate_limited()
    }

    fn is_rate_limited(&self) -> bool {
        let says_so = || self.json().is_ok_and(|body| body["response"] == "Too many requests");
        self.status == 429 || (self.body.len() < SHORT && says_so())
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        self.header(header::RETRY_AFTER)?.parse().ok().map(Duration::from_secs)
    }

    pub(super) fn redirect(&self) -> Option<&str> {
        self.header(header::LOCATION).filter(|_| (300..400).contains(&self.status))
    }

    pub(super) fn cookie(&self, name: &str) -> Option<String> {
        self.headers.get_all(header::SET_COOKIE).iter().find_map(|cookie| {
            Some(cookie.to_str().ok()?.split(';').next()?.strip_prefix(name)?.strip_prefix('=')?.to_owned())
        })
    }

    fn header(&self, name: HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

/// A code from the website, if it is a mere word. Anything else might repeat a secret from the request.
fn plain(code: &str) -> &str {
    let is_word = code.len() <= 30 && code.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '-' | '_' | ' '));
    if is_word { code } else { "an unknown code" }
}

fn not_found() -> Error {
    Error::NotFound("such page".into())
}

/// Why a write was turned down, if this body says that it was. The website's parts each say so in their own way.
pub fn explain_rejection(body: &Value) -> Option<String> {
    let body = body.get(0).unwrap_or(body);
    let mutes = [&body["mute_status"], &body["status"]["mute_status"]];
    let mute_end =
        mutes.iter().find_map(|mute| jiff::Timestamp::from_second(mute["muteExpiresAt"].as_f64()? as i64).ok());
    let has_failed = body["success"] == false || body["status"].as_str().is_some_and(|status| status == "error");
    let code = [&body["rejected"], &body["error"], &body["errors"][0]].into_iter().find_map(Value::as_str);
    let code = code.or(mute_end.map(|_| "isMuted")).or(has_failed.then_some("error"))?;
    let meaning = match code {
        "isEmpty" => "the comment is empty",
        "isFlood" => "the account is commenting too fast; wait a minute",
        "isBad" | "isUnconstructive" => "its filter found the text against the community guidelines",
        "hasChatSite" => "the text mentions a chat website",
        "isSpam" => "it looks like spam",
        "isMuted" | "isIPMuted" => "the account or its network is muted",
        "isDisallowed" => "comments are turned off there",
        "isTooLong" => "the text is too long",
        "isNotPermitted" => "the account's email address is not confirmed",
        "thumbnail-too-large" => "the picture is too large",
        _ => "it gave no reason",
    };
    let mute = mute_end.map(|end| format!(" The account is muted until {end}.")).unwrap_or_default();
    Some(format!("{meaning} ({}).{mute}", plain(code)))
}
