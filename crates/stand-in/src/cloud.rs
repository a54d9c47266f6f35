//! The cloud server, which answers no write and drops a bad one without a word.

use std::time::SystemTime;

use axum::extract::{
    WebSocketUpgrade,
    ws::{Message, WebSocket},
};
use serde_json::{Value, json};

use crate::{
    Request, Shared, State, lock,
    request::{Answer, Refusal, Route, allow, number, ok},
};

pub(crate) fn route(state: &mut State, request: &Request, route: Route) -> Answer {
    let ("GET", "clouddata", ["logs"]) = route else { return Err(Refusal::NoRoute) };
    let [id, offset, limit] = ["projectid", "offset", "limit"].map(|name| number(request.parameter(name)));
    let rows = state.projects.get(&id?).into_iter().flat_map(|project| project.cloud_log.iter().rev().cloned());
    ok(Value::from_iter(rows.skip(offset? as usize).take(limit? as usize)))
}

pub(crate) fn connect(shared: Shared, request: &Request, upgrade: WebSocketUpgrade) -> Answer {
    allow(request.host == "clouddata" && request.header("origin") == Some("https://scratch.mit.edu"))?;
    let (user, request) = (request.cookie_user(&lock(&shared))?, request.clone());
    Ok(upgrade.on_upgrade(|socket| talk(shared, request, user, socket)))
}

async fn talk(shared: Shared, request: Request, user: String, mut socket: WebSocket) {
    let mut project = None;
    while let Some(Ok(message)) = socket.recv().await {
        let Message::Text(text) = message else { continue };
        let packet = text.strip_suffix('\n').and_then(|line| line.parse::<Value>().ok()).unwrap_or_default();
        let id = packet["project_id"].as_str().and_then(|id| id.parse().ok());
        let Some(id) = id.filter(|id| packet["user"] == user && lock(&shared).projects.contains_key(id)) else {
            return;
        };
        if packet["method"] == "handshake" {
            project = Some(id);
            let line = |(name, value)| format!("{}\n", json!({"method": "set", "name": name, "value": value}));
            let values: String = lock(&shared).project(id).cloud.iter().map(line).collect();
            let _ = socket.send(Message::text(format!("not JSON\n{values}"))).await;
        } else if project == Some(id) {
            let mut state = lock(&shared);
            state.requests.push(Request { method: "SET".into(), path: id.to_string(), ..request.clone() });
            set(&mut state, id, &user, &packet);
        }
    }
}

fn set(state: &mut State, id: u64, user: &str, packet: &Value) -> Option<()> {
    let (name, value) = (packet["name"].as_str()?, packet["value"].as_str()?);
    let is_valid = packet["method"] == "set" && value.len() <= 256 && value.parse::<f64>().is_ok();
    let may_write = !state.user(user).is_new_scratcher;
    let project = state.project(id);
    let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_millis() as u64;
    let tenth_last = project.cloud_log.iter().rev().nth(9).and_then(|row| row["timestamp"].as_u64());
    // Ten a second, with some slack for a busy machine.
    let is_in_rate = tenth_last.is_none_or(|time| now - time >= 700);
    *project.cloud.get_mut(name).filter(|_| is_valid && may_write && is_in_rate)? = value.into();
    project.cloud_log.push(json!({"user": user, "verb": "set_var", "name": name, "value": value, "timestamp": now}));
    Some(())
}
