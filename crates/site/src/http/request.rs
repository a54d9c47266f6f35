//! A request, short of its method, which only [`Site`](super::Site) chooses.

use serde_json::Value;
use url::Url;

use crate::Login;

#[derive(Clone, Copy)]
pub enum Host {
    Site,
    Api,
    Projects,
    Assets,
    Cloud,
}

impl Host {
    pub fn at<'a>(self, path: impl AsRef<str>) -> Request<'a> {
        let prefix = match self {
            Host::Site => "",
            Host::Api => "api.",
            Host::Projects => "projects.",
            Host::Assets => "assets.",
            Host::Cloud => "clouddata.",
        };
        let mut url = Url::parse(&format!("https://{prefix}scratch.mit.edu")).expect("the hosts are valid");
        url.set_path(path.as_ref());
        Request { url, login: None, sends_cookies: false, body: None, is_repeatable: false, answer: Answer::Data }
    }
}

#[derive(Clone)]
pub struct Request<'a> {
    pub(super) url: Url,
    pub(super) login: Option<&'a Login>,
    pub(super) sends_cookies: bool,
    /// The content type and the content.
    pub(super) body: Option<(String, Vec<u8>)>,
    pub(super) is_repeatable: bool,
    pub(super) answer: Answer,
}

/// What a write gets when it succeeds. A redirect that is not expected leads to the login page.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Data,
    Page,
    PageOrRedirect,
}

impl<'a> Request<'a> {
    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        self.url.query_pairs_mut().append_pair(name, &value.to_string());
        self
    }

    /// Sends the login's token, if there is a login.
    pub fn token(self, login: impl Into<Option<&'a Login>>) -> Self {
        Self { login: login.into(), ..self }
    }

    /// Sends the login's token, its session cookie and the CSRF token.
    pub fn session(self, login: &'a Login) -> Self {
        Self { login: Some(login), sends_cookies: true, ..self }
    }

    pub fn body(self, content_type: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { body: Some((content_type.into(), bytes.into())), ..self }
    }

    pub fn json(self, value: &Value) -> Self {
        self.body("application/json", value.to_string())
    }

    /// A write that does no harm if it lands twice, and so may be tried again while the website is busy.
    pub fn repeatable(self) -> Self {
        Self { is_repeatable: true, ..self }
    }

    pub fn expecting(self, answer: Answer) -> Self {
        Self { answer, ..self }
    }
}
