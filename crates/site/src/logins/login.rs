use std::io::Read;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use flate2::read::ZlibDecoder;
use serde_json::Value;

use crate::{Error, Id, Result, Username, http::SESSION_COOKIE};

const LONGEST_PAYLOAD: u64 = 1 << 16;

/// Full access to one account. It has no `Debug`, and its secrets do not leave this crate.
#[derive(Clone)]
pub struct Login {
    pub username: Username,
    pub user_id: Option<Id>,
    /// The cookie's value, without its quotes.
    session_id: String,
    token: String,
}

impl Login {
    pub(crate) fn new(username: Username, user_id: Option<Id>, session_id: &str, token: &str) -> Self {
        Self { username, user_id, session_id: unquoted(session_id).to_owned(), token: token.to_owned() }
    }

    /// Reads the account out of a session id, offline, so the website may no longer honour it.
    pub fn from_session_id(session_id: &str) -> Result<Self> {
        let decode = || {
            let session_id = Some(unquoted(session_id)).filter(|id| id.bytes().all(is_cookie_byte))?;
            let payload = payload(session_id.split(':').next()?)?;
            let username = Username::parse(payload["username"].as_str()?).ok()?;
            Some(Self::new(username, Id::from_json(&payload["_auth_user_id"]), session_id, payload["token"].as_str()?))
        };
        let advice = "Give the whole value of the scratchsessionsid cookie";
        decode().ok_or_else(|| Error::Invalid(format!("That is not the session id of a Scratch login. {advice}.")))
    }

    /// When the website issued the session, in ISO 8601.
    pub fn created_at(&self) -> Option<String> {
        const DIGITS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        let add_digit = |sum: i64, digit| sum.checked_mul(62)?.checked_add(DIGITS.find(digit)? as i64);
        let seconds = self.session_id.split(':').nth(1)?.chars().try_fold(0, add_digit)?;
        Some(jiff::Timestamp::from_second(seconds).ok()?.to_string())
    }

    pub(crate) fn session_id(&self) -> String {
        format!("\"{}\"", self.session_id)
    }

    pub(crate) fn cookie(&self) -> String {
        format!("{SESSION_COOKIE}={}", self.session_id())
    }

    pub(crate) fn token(&self) -> &str {
        &self.token
    }
}

/// The value alone, from any of the forms in which browsers show a cookie.
fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let value = text.strip_prefix(SESSION_COOKIE).map_or(text, |rest| rest.trim_start_matches(['=', ':']));
    value.trim_matches(['"', '\'', '\\', ';', ' '])
}

fn is_cookie_byte(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b"\";,\\".contains(&byte)
}

/// Django's signed JSON, where a leading dot marks it as compressed.
fn payload(text: &str) -> Option<Value> {
    match text.strip_prefix('.') {
        Some(text) => {
            let compressed = URL_SAFE_NO_PAD.decode(text).ok()?;
            serde_json::from_reader(ZlibDecoder::new(&compressed[..]).take(LONGEST_PAYLOAD)).ok()
        }
        None => serde_json::from_slice(&URL_SAFE_NO_PAD.decode(text).ok()?).ok(),
    }
}
