//! The bridge's two routes: a WebSocket for requests, and the download of the announced project.

use std::{
    collections::HashMap,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener},
    sync::Arc,
};

use axum::{
    Router,
    extract::{
        self, Query, State,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{Bridge, Request};

pub(super) fn listen(port: u16, bridge: &Arc<Bridge>) -> io::Result<()> {
    let router = Router::new()
        .route("/", get(connect))
        .route("/get.sb3", get(download))
        .layer(middleware::from_fn_with_state(bridge.clone(), check_origin))
        .with_state(bridge.clone());
    let serve = |address: IpAddr| {
        let listener = TcpListener::bind((address, port))?;
        listener.set_nonblocking(true)?;
        tokio::spawn(axum::serve(tokio::net::TcpListener::from_std(listener)?, router.clone()).into_future());
        Ok::<_, io::Error>(())
    };
    serve(Ipv4Addr::LOCALHOST.into())?;
    // `localhost` may mean either, but not every machine has IPv6.
    let _ = serve(Ipv6Addr::LOCALHOST.into());
    Ok(())
}

/// Keeps out the pages of any website. A browser names a page's origin whenever it could hand it the answer.
async fn check_origin(State(bridge): State<Arc<Bridge>>, request: extract::Request, next: Next) -> Response {
    let Some(origin) = request.headers().get(header::ORIGIN).cloned() else { return next.run(request).await };
    if !bridge.origins.iter().any(|allowed| origin == allowed) {
        return (StatusCode::FORBIDDEN, "This origin is not the editor's.").into_response();
    }
    ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)], next.run(request).await).into_response()
}

#[derive(Deserialize)]
struct Download {
    #[serde(default)]
    path: String,
}

async fn download(State(bridge): State<Arc<Bridge>>, Query(query): Query<Download>) -> Response {
    match &bridge.state().announced {
        Some((path, bytes)) if *path == query.path => bytes.clone().into_response(),
        _ => (StatusCode::NOT_FOUND, "That is not the project on offer.").into_response(),
    }
}

async fn connect(State(bridge): State<Arc<Bridge>>, upgrade: WebSocketUpgrade) -> Response {
    // Listed before the handshake ends, so that an editor which knows it is connected is never missed.
    let (editor, requests) = mpsc::unbounded_channel();
    bridge.state().editors.push(editor);
    upgrade.on_upgrade(|socket| relay(socket, requests))
}

/// Numbers and sends one editor's requests, and hands back its answers, until it leaves.
async fn relay(mut socket: WebSocket, mut requests: mpsc::UnboundedReceiver<Request>) {
    let mut waiting = HashMap::new();
    let mut last_id = 0u64;
    loop {
        tokio::select! {
            Some(Request { method, params, answer }) = requests.recv() => {
                last_id += 1;
                waiting.insert(last_id, answer);
                waiting.retain(|_, answer| !answer.is_closed());
                let frame = json!({"id": last_id, "method": method, "params": params}).to_string();
                if socket.send(Message::text(frame)).await.is_err() {
                    return;
                }
            }
            frame = socket.recv() => {
                let Some(Ok(frame)) = frame else { return };
                let mut reply: Value = serde_json::from_slice(&frame.into_data()).unwrap_or_default();
                if let Some(answer) = reply["id"].as_u64().and_then(|id| waiting.remove(&id)) {
                    let _ = answer.send(match reply["ok"] == true {
                        true => Ok(reply["result"].take()),
                        false => Err(reply["error"].as_str().unwrap_or("the editor gave no reason").to_owned()),
                    });
                }
            }
        }
    }
}
