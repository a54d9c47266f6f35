//! The WebSocket of the cloud server. It is opened through the HTTP client, to share its route, proxy and TLS.

use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use greenflag_mcp::Consent;
use reqwest::{Method, StatusCode, Upgraded, header};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, handshake::client::generate_key, protocol::Role},
};

use super::{Host, Reply, Site, within};
use crate::{Error, Id, Login, Result, limits};

/// A connection to one project's variables. Dropping it ends the connection.
pub struct CloudSocket<'a> {
    site: &'a Site,
    stream: WebSocketStream<Upgraded>,
    login: &'a Login,
    project: Id,
}

impl<'a> CloudSocket<'a> {
    pub async fn open(site: &'a Site, login: &'a Login, project: Id) -> Result<Self> {
        let request = (site.prepare(Method::GET, &Host::Cloud.at("/"), None)?)
            .header(header::COOKIE, format!("{};", login.cookie()))
            .header(header::ORIGIN, "https://scratch.mit.edu")
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, generate_key());
        let response = within(site.patience, request.send()).await?;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            Reply { status: response.status().as_u16(), headers: Default::default(), body: Vec::new() }.successful()?;
            return Err(Error::Unexpected("the cloud server opened no WebSocket"));
        }
        let upgraded = within(site.patience, response.upgrade()).await?;
        let stream = WebSocketStream::from_raw_socket(upgraded, Role::Client, None).await;
        let mut socket = Self { site, stream, login, project };
        socket.send(json!({"method": "handshake"})).await?;
        Ok(socket)
    }

    /// The names and values in the next frame, or `None` if none comes in time.
    pub async fn receive(&mut self, wait: Duration) -> Result<Option<Vec<(String, Value)>>> {
        let Ok(frame) = timeout(wait, self.stream.next()).await else { return Ok(None) };
        let text = match frame {
            Some(Ok(Message::Text(text))) => text,
            Some(Ok(Message::Close(_)) | Err(_)) | None => {
                return Err(Error::Interrupted("the cloud server hung up, as it does on an expired login".into()));
            }
            Some(Ok(_)) => return Ok(Some(Vec::new())),
        };
        let setting = |line| {
            let packet = serde_json::from_str::<Value>(line).ok().filter(|packet| packet["method"] == "set")?;
            Some((packet["name"].as_str()?.to_owned(), packet["value"].clone()))
        };
        Ok(Some(text.lines().filter_map(setting).collect()))
    }

    pub async fn set(&mut self, _: &Consent, name: &str, value: &str) -> Result<()> {
        if let Some(last) = self.site.last_cloud_write.get() {
            sleep(limits::CLOUD_INTERVAL.saturating_sub(last.elapsed())).await;
        }
        self.site.last_cloud_write.set(Some(Instant::now()));
        self.send(json!({"method": "set", "name": name, "value": value})).await.map_err(Error::uncertain)
    }

    /// Waits briefly for the server's own close, which shows that it has read all that was sent.
    pub async fn close(mut self) {
        let closing = async {
            if self.stream.close(None).await.is_ok() {
                while let Some(Ok(_)) = self.stream.next().await {}
            }
        };
        let _ = timeout(Duration::from_secs(1), closing).await;
    }

    async fn send(&mut self, mut packet: Value) -> Result<()> {
        packet["user"] = json!(self.login.username);
        packet["project_id"] = self.project.to_string().into();
        let sent = self.stream.send(Message::text(format!("{packet}\n"))).await;
        sent.map_err(|error| Error::Interrupted(error.to_string()))
    }
}
