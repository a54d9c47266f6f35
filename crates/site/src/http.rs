//! The only code that touches the network. It offers reads, the login, and writes in exchange for a [`Consent`].

mod reply;
mod request;
mod route;
mod socket;

use std::{
    cell::{Cell, OnceCell, RefCell},
    env,
    time::{Duration, Instant},
};

use greenflag_mcp::Consent;
use greenflag_sb3::limits::MAX_ENTRY_BYTES;
use reqwest::{Client, Method, RequestBuilder, header};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

pub(crate) use reply::{Reply, explain_rejection};
pub(crate) use request::{Answer, Host, Request};
pub(crate) use socket::CloudSocket;

use crate::{Error, Result, Username, limits};
use route::Route;

const USER_AGENT: &str = concat!("greenflag/", env!("CARGO_PKG_VERSION"), " (an MCP server for Scratch projects)");
pub(crate) const SESSION_COOKIE: &str = "scratchsessionsid";
const CSRF_COOKIE: &str = "scratchcsrftoken";
const PAUSES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(5)];
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 3;
/// An upload gets a second more for each this many bytes.
const SLOWEST_UPLOAD: usize = 20_000;

/// The Scratch website. Making one costs nothing: the connection is set up by the first request.
pub struct Site {
    origin: Option<String>,
    patience: Duration,
    connection: OnceCell<(Client, Route)>,
    csrf_token: tokio::sync::OnceCell<String>,
    last_cloud_write: Cell<Option<Instant>>,
    pub(crate) creations: RefCell<Vec<Instant>>,
}

/// A part of a list.
#[derive(Clone, Copy)]
pub struct Window {
    pub offset: usize,
    pub limit: usize,
}

impl Default for Site {
    /// The real website, or the stand-in that `GREENFLAG_SITE_ORIGIN` names.
    fn default() -> Self {
        Self::new(env::var_os(route::VARIABLE).map(|origin| origin.to_string_lossy().into_owned()))
    }
}

impl Site {
    /// With an `origin`, which must be on the loopback interface, `https://HOST/PATH` is sent to `ORIGIN/HOST/PATH`.
    pub fn new(origin: Option<String>) -> Self {
        Self {
            origin,
            patience: Duration::from_secs(30),
            connection: OnceCell::new(),
            csrf_token: tokio::sync::OnceCell::new(),
            last_cloud_write: Cell::new(None),
            creations: RefCell::default(),
        }
    }

    /// How long the website may stay silent.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// A GET. It waits and tries again while the website is busy, and follows redirects within Scratch.
    pub(crate) async fn read(&self, mut request: Request<'_>) -> Result<Reply> {
        let csrf_token = self.csrf_token_for(&request).await?;
        for _ in 0..=MOST_REDIRECTS {
            let reply = self.send_patiently(Method::GET, &request, csrf_token).await?;
            let Some(location) = reply.redirect() else { return reply.successful() };
            request.url = route::follow(&request.url, location)?;
        }
        Err(Error::Unexpected("it redirects in a loop"))
    }

    /// A part of a list, in as many requests as it takes.
    pub(crate) async fn read_list(&self, request: Request<'_>, window: Window) -> Result<Vec<Value>> {
        let mut items = Vec::new();
        while items.len() < window.limit {
            let wanted = (window.limit - items.len()).min(limits::PAGE);
            let page =
                request.clone().query("limit", wanted).query("offset", window.offset.saturating_add(items.len()));
            let Value::Array(page) = self.read(page).await?.json()? else {
                return Err(Error::Unexpected("it is not a list"));
            };
            let is_last = page.len() < wanted;
            items.extend(page.into_iter().take(wanted));
            if is_last {
                break;
            }
        }
        Ok(items)
    }

    /// A request that changes the website. It is sent once, unless it is [`Request::repeatable`].
    pub(crate) async fn write(&self, _: &Consent, method: Method, request: Request<'_>) -> Result<Reply> {
        let csrf_token = self.csrf_token_for(&request).await?;
        if request.is_repeatable {
            return self.send_patiently(method, &request, csrf_token).await?.accepted(&request);
        }
        match self.send(method, &request, csrf_token).await.and_then(|reply| reply.accepted(&request)) {
            Err(error @ (Error::Interrupted(_) | Error::Status(500..))) => Err(error.uncertain()),
            outcome => outcome,
        }
    }

    /// Trades a password for a session id. This is the one POST that needs no consent, so its address is fixed here.
    pub(crate) async fn send_password(&self, username: &Username, password: &str) -> Result<String> {
        let request = Host::Site.at("/login/").json(&json!({"username": username, "password": password}));
        let reply = self.send(Method::POST, &request, Some(self.csrf_token().await?)).await?;
        let body = reply.json().unwrap_or_default();
        if body[0]["success"] == 0 || body[0]["success"] == false {
            let reason = body[0]["msg"].as_str().filter(|message| !message.contains(password));
            let reason = reason.unwrap_or("The username or password is wrong, or the website wants a captcha solved.");
            return Err(Error::Rejected(format!("{reason:.200}")));
        }
        reply.successful()?.cookie(SESSION_COOKIE).ok_or(Error::Unexpected("the login set no session cookie"))
    }

    pub(crate) async fn csrf_token(&self) -> Result<&str> {
        let fetch = async || {
            let reply = self.send_patiently(Method::GET, &Host::Site.at("/csrf_token/"), None).await?;
            reply.successful()?.cookie(CSRF_COOKIE).ok_or(Error::Unexpected("it set no CSRF cookie"))
        };
        Ok(self.csrf_token.get_or_try_init(fetch).await?)
    }

    async fn csrf_token_for(&self, request: &Request<'_>) -> Result<Option<&str>> {
        if request.sends_cookies { self.csrf_token().await.map(Some) } else { Ok(None) }
    }

    async fn send_patiently(&self, method: Method, request: &Request<'_>, csrf_token: Option<&str>) -> Result<Reply> {
        for pause in PAUSES {
            let reply = self.send(method.clone(), request, csrf_token).await?;
            let pause = reply.retry_after().unwrap_or(pause);
            if !reply.is_busy() || pause > LONGEST_PAUSE {
                return Ok(reply);
            }
            sleep(pause).await;
        }
        self.send(method, request, csrf_token).await
    }

    async fn send(&self, method: Method, request: &Request<'_>, csrf_token: Option<&str>) -> Result<Reply> {
        let upload_time = request.body.as_ref().map_or(0, |(_, bytes)| bytes.len() / SLOWEST_UPLOAD);
        let sending = self.prepare(method, request, csrf_token)?.send();
        let mut response = within(self.patience + Duration::from_secs(upload_time as u64), sending).await?;
        let mut body = Vec::new();
        while let Some(chunk) = within(self.patience, response.chunk()).await? {
            if (body.len() + chunk.len()) as u64 > MAX_ENTRY_BYTES {
                return Err(Error::Interrupted(format!("the reply is over {} MB", MAX_ENTRY_BYTES >> 20)));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Reply { status: response.status().as_u16(), headers: std::mem::take(response.headers_mut()), body })
    }

    fn prepare(&self, method: Method, request: &Request<'_>, csrf_token: Option<&str>) -> Result<RequestBuilder> {
        let (client, route) = self.connection()?;
        let is_read = method == Method::GET;
        let mut builder = client.request(method, route.to(&request.url));
        let mut cookies = Vec::new();
        if let Some(login) = request.login {
            builder = builder.header("X-Token", login.token());
            cookies.extend(request.sends_cookies.then(|| login.cookie()));
        }
        if let Some(token) = csrf_token {
            builder = (builder.header("X-CSRFToken", token))
                .header("X-Requested-With", "XMLHttpRequest")
                .header(header::REFERER, "https://scratch.mit.edu/");
            cookies.push(format!("{CSRF_COOKIE}={token}"));
        }
        if !cookies.is_empty() {
            builder = builder.header(header::COOKIE, cookies.join("; "));
        }
        Ok(match &request.body {
            Some((kind, bytes)) => builder.header(header::CONTENT_TYPE, kind).body(bytes.clone()),
            None if is_read => builder,
            // Some servers answer 411 to a write that states no length.
            None => builder.header(header::CONTENT_LENGTH, 0),
        })
    }

    fn connection(&self) -> Result<&(Client, Route)> {
        if let Some(connection) = self.connection.get() {
            return Ok(connection);
        }
        let route = Route::new(self.origin.as_deref())?;
        let builder = greenflag_tls::client_builder()
            .user_agent(USER_AGENT)
            .http1_only()
            .connect_timeout(self.patience / 3)
            // reqwest would carry `X-Token` to any host, and send a write's body twice.
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never());
        let builder = match route {
            Route::Direct => builder.https_only(true),
            Route::Loopback(_) => builder.no_proxy().tls_certs_only([]),
        };
        let client = builder.build().map_err(transport_error)?;
        Ok(self.connection.get_or_init(|| (client, route)))
    }
}

async fn within<T>(patience: Duration, work: impl Future<Output = reqwest::Result<T>>) -> Result<T> {
    let silent = |_| Error::Interrupted(format!("there was no answer for {patience:?}"));
    timeout(patience, work).await.map_err(silent)?.map_err(transport_error)
}

fn transport_error(error: reqwest::Error) -> Error {
    let was_sent = !error.is_connect() && !error.is_builder();
    // A URL can hold a project's token.
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    if was_sent { Error::Interrupted(cause) } else { Error::Unreachable(cause) }
}
