//! Sends each request once, to the one configured server.

use std::{net::IpAddr, sync::OnceLock, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::{
    ClientBuilder, Method, StatusCode, Url,
    header::{AUTHORIZATION, CONTENT_LENGTH, HeaderValue},
};

use crate::{Settings, request::Request};

const DEFAULT_BASE: &str = "http://localhost:8080/APIV2";
const CONNECT_TIME: Duration = Duration::from_secs(10);
const REPLY_TIME: Duration = Duration::from_secs(120);
const LARGEST_REPLY: usize = 128 << 20;

pub(crate) struct Client {
    base: Url,
    key: Option<HeaderValue>,
    // Made on first use, since loading certificates would slow start-up.
    http: OnceLock<reqwest::Result<reqwest::Client>>,
}

pub(crate) struct Response {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

impl Client {
    /// `declared` is the spec's own server. It counts only on this machine, so that a spec cannot send the key away.
    pub fn new(settings: &Settings, declared: Option<&str>) -> Result<Self> {
        let declared = declared.filter(|url| Url::parse(url).is_ok_and(|url| is_local(&url)));
        let base = settings.base.as_deref().or(declared).unwrap_or(DEFAULT_BASE);
        let base = if base.contains("://") { Url::parse(base) } else { Url::parse(&format!("http://{base}")) };
        let is_plain =
            |url: &Url| url.username().is_empty() && url.query().or(url.fragment()).or(url.password()).is_none();
        let base = (base.ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_plain(url)))
            .with_context(|| format!("ASSIM_BASE must be a URL such as {DEFAULT_BASE}, with no login or query."))?;
        let key = settings.key.as_deref().map(HeaderValue::from_str).transpose();
        let mut key = key.ok().context("ASSIM_KEY has a character that cannot be sent, such as a line break.")?;
        key.iter_mut().for_each(|key| key.set_sensitive(true));
        Ok(Self { base, key, http: OnceLock::new() })
    }

    pub async fn send(&self, request: Request) -> Result<Response> {
        let http = self.http.get_or_init(|| {
            // A connection kept from an earlier call may have gone stale, and a write cannot be tried on another.
            let once = builder(&self.base).retry(reqwest::retry::never()).pool_max_idle_per_host(0);
            let direct = once.no_proxy().redirect(reqwest::redirect::Policy::none());
            direct.connect_timeout(CONNECT_TIME).timeout(REPLY_TIME).build()
        });
        let http = http.as_ref().map_err(|error| anyhow!("Cannot set up the connection: {error:?}"))?;
        let base = self.base.as_str().trim_end_matches('/');
        let is_read = request.method == Method::GET;
        let mut outgoing = http.request(request.method, format!("{base}{}", request.target));
        if let Some(key) = &self.key {
            outgoing = outgoing.header(AUTHORIZATION, key);
        }
        outgoing = match &request.body {
            Some(body) => outgoing.json(body),
            None if is_read => outgoing,
            None => outgoing.header(CONTENT_LENGTH, 0),
        };
        let no_reply = if is_read {
            "Assimilate gave no usable reply"
        } else {
            "Assimilate gave no usable reply, but may have made the change. It was not sent again: read the current \
             state before repeating it"
        };
        let response = outgoing.send().await.map_err(|error| {
            let context = if error.is_connect() {
                format!(
                    "Cannot connect to {base}, so nothing was sent. Start SCRATCH or Live FX and enable the HTTP \
                     server in System Settings, or set ASSIM_BASE to its address"
                )
            } else {
                no_reply.to_owned()
            };
            anyhow::Error::new(error.without_url()).context(context)
        })?;
        Ok(Response { status: response.status(), body: read_body(response, LARGEST_REPLY).await.context(no_reply)? })
    }
}

fn is_local(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// A client for `url`.
pub(crate) fn builder(url: &Url) -> ClientBuilder {
    let builder = greenflag_tls::client_builder();
    let builder = if is_local(url) { builder.no_proxy() } else { builder };
    // Plain HTTP must work on a machine that has no root certificates.
    if url.scheme() == "https" { builder } else { builder.tls_certs_only([]) }
}

pub(crate) async fn read_body(mut response: reqwest::Response, limit: usize) -> Result<Vec<u8>> {
    let (declared, mut body) = (response.content_length().unwrap_or(0), Vec::new());
    loop {
        ensure!(declared.max(body.len() as u64) <= limit as u64, "it is larger than {} MB", limit >> 20);
        let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? else { return Ok(body) };
        body.extend_from_slice(&chunk);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_cannot_choose_another_machine() {
        let base = |base: Option<&str>, declared| {
            let settings = Settings { base: base.map(str::to_owned), spec: None, key: None };
            Client::new(&settings, Some(declared)).map(|client| client.base.to_string()).ok()
        };
        assert_eq!(base(None, "http://localhost:9/V3").unwrap(), "http://localhost:9/V3");
        assert_eq!(base(None, "http://elsewhere.invalid/V3").unwrap(), DEFAULT_BASE);
        assert_eq!(base(Some("suite.invalid:81/V2"), DEFAULT_BASE).unwrap(), "http://suite.invalid:81/V2");
        assert_eq!(base(Some("ftp://suite.invalid"), DEFAULT_BASE), None);
    }
}
