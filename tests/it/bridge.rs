//! The bridge, against a stand-in for the userscript. `bridge/test` runs the real one in a browser.

use std::{fs, net::TcpListener};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::{SinkExt, StreamExt};
use greenflag_render::Image;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Error, Message, client::IntoClientRequest},
};

use crate::harness::{GAME, Session, assert_has};

const DESKTOP: &str = "tw-editor://.";

type Editor = WebSocketStream<TcpStream>;

async fn start(port: u16) -> Session {
    let port = port.to_string();
    let session =
        Session::start_with((), |it| it.args(["--toolsets", "all"]).env("SCRATCH_MCP_BRIDGE_PORT", port)).await;
    session.json("sb3_open_project", json!({"path": GAME})).await;
    session
}

async fn connect(port: u16, origin: &str) -> Result<Editor, Error> {
    let mut request = format!("ws://127.0.0.1:{port}").into_client_request()?;
    request.headers_mut().insert("Origin", origin.parse().unwrap());
    Ok(client_async(request, TcpStream::connect(("127.0.0.1", port)).await?).await?.0)
}

/// Answers the next request, and returns it.
async fn answer(editor: &mut Editor, mut reply: Value) -> Value {
    let request: Value = editor.next().await.unwrap().unwrap().to_text().unwrap().parse().unwrap();
    reply["id"] = request["id"].clone();
    editor.send(Message::text("not JSON")).await.unwrap();
    editor.send(Message::text(reply.to_string())).await.unwrap();
    request
}

async fn download(port: u16, origin: &str, path: &str) -> Vec<u8> {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    stream
        .write_all(format!("GET /get.sb3?path={path} HTTP/1.0\r\nOrigin: {origin}\r\n\r\n").as_bytes())
        .await
        .unwrap();
    let mut response = Vec::new();
    stream.read_to_end(&mut response).await.unwrap();
    response
}

#[tokio::test]
async fn the_bridge_is_off_unless_asked_for() {
    let session = Session::open(GAME).await;
    assert_has(&session.error("sb3_reload", json!({})).await, "SCRATCH_MCP_BRIDGE_PORT");
    assert_has(&session.error("sb3_screenshot", json!({"source": "editor"})).await, "SCRATCH_MCP_BRIDGE_PORT");
}

#[tokio::test]
async fn only_the_editor_gets_only_the_announced_project() {
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = holder.local_addr().unwrap().port();
    let session = start(port).await;
    assert_has(&session.error("sb3_run_project", json!({})).await, "cannot listen");
    drop(holder);
    assert_has(&session.error("sb3_screenshot", json!({"source": "editor"})).await, "No editor");

    assert!(connect(port, "https://example.com").await.is_err());
    let mut editor = connect(port, DESKTOP).await.unwrap();
    let save = session.json("sb3_save_project", json!({"path": "copy.sb3"}));
    let (saved, request) = tokio::join!(save, answer(&mut editor, json!({"ok": true})));
    assert_eq!((&saved["reloaded"], &request["method"]), (&json!(1), &json!("loadSB3")));
    let (path, file) = (request["params"]["path"].as_str().unwrap(), session.sandbox.path("copy.sb3"));
    assert!(download(port, DESKTOP, path).await.ends_with(&fs::read(&file).unwrap()));
    assert_eq!(&download(port, "https://example.com", path).await[9..12], b"403");
    assert_eq!(&download(port, DESKTOP, file.to_str().unwrap()).await[9..12], b"404");

    let refusal = answer(&mut editor, json!({"ok": false, "error": "busy"}));
    let (reloaded, _) = tokio::join!(session.json("sb3_reload", json!({})), refusal);
    assert_eq!(reloaded, json!({"reloaded": 0, "clients": 1, "editorErrors": ["busy"]}));
    for (tool, method, key) in [("sb3_run_project", "start", "started"), ("sb3_stop_project", "stop", "stopped")] {
        let (reply, request) = tokio::join!(session.json(tool, json!({})), answer(&mut editor, json!({"ok": true})));
        assert_eq!((reply, &request["method"]), (json!({key: 1}), &json!(method)));
    }
    let png = STANDARD.encode(Image { width: 1, height: 1, rgba: vec![1, 2, 3, 255] }.to_png());
    let picture =
        answer(&mut editor, json!({"ok": true, "result": {"dataURL": format!("data:image/png;base64,{png}")}}));
    let (shown, _) = tokio::join!(session.image("sb3_screenshot", json!({"source": "editor"})), picture);
    assert_eq!(shown.into_raw(), [1, 2, 3]);
}
