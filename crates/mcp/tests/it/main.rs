//! Small servers, driven by rmcp's client over an in-memory pipe.

mod arguments;
mod confirm;
mod replies;
mod serving;

use std::sync::Arc;

use greenflag_mcp::{Connection, Server, Tool};
use rmcp::{
    ClientHandler, RoleClient, ServiceExt,
    model::{CallToolRequestParams, CallToolResult},
    service::{ClientLifecycleMode, ClientServiceExt, RunningService},
};
use serde_json::Value;

/// Tools note here what they have done.
type Log = Vec<String>;
type Client<H = ()> = RunningService<RoleClient, H>;

fn server(tools: Vec<Tool<Log>>) -> Server<Log> {
    Server::new("test", "1", tools, Log::new)
}

async fn connect_as<H: ClientHandler>(
    server: Arc<Server<Log>>,
    client: H,
    lifecycle: ClientLifecycleMode,
) -> Client<H> {
    let (near, far) = tokio::io::duplex(1 << 16);
    let connection = Connection::new(server).unwrap();
    tokio::spawn(async { connection.serve(far).await.unwrap().waiting().await });
    client.serve_with_lifecycle(near, lifecycle).await.unwrap()
}

async fn connect(server: impl Into<Arc<Server<Log>>>) -> Client {
    connect_as(server.into(), (), ClientLifecycleMode::Initialize).await
}

fn request(name: &'static str, arguments: Value) -> CallToolRequestParams {
    CallToolRequestParams::new(name).with_arguments(arguments.as_object().unwrap().clone())
}

fn text(result: &CallToolResult) -> &str {
    &result.content[0].as_text().unwrap().text
}

/// The reply's text, as an error if it is a tool error.
async fn call<H: ClientHandler>(client: &Client<H>, name: &'static str, arguments: Value) -> Result<String, String> {
    let result = client.call_tool(request(name, arguments)).await.unwrap();
    let text = text(&result).to_owned();
    if result.is_error == Some(true) { Err(text) } else { Ok(text) }
}
