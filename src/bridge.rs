//! The bridge to TurboWarp Desktop: a loopback server that the editor's userscript connects to. `docs/editing.md` has
//! the protocol.

mod server;

use std::{
    env,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use axum::body::Bytes;
use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

const PORT_VARIABLE: &str = "SCRATCH_MCP_BRIDGE_PORT";
const ORIGINS_VARIABLE: &str = "GREENFLAG_BRIDGE_ORIGINS";
const DESKTOP_ORIGIN: &str = "tw-editor://.";
const PATIENCE: Duration = Duration::from_secs(10);

/// One for the process, since it holds a port.
static BRIDGE: OnceLock<Arc<Bridge>> = OnceLock::new();

pub struct Bridge {
    origins: Vec<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// In the order in which they connected.
    editors: Vec<mpsc::UnboundedSender<Request>>,
    /// The one project on offer, and the unguessable path that it was announced under.
    announced: Option<(String, Bytes)>,
}

struct Request {
    method: &'static str,
    params: Value,
    answer: oneshot::Sender<Result<Value, String>>,
}

/// What became of a request to every editor.
pub struct Answers {
    pub asked: usize,
    pub done: usize,
    pub errors: Vec<String>,
}

impl Bridge {
    /// The bridge, which starts listening if it has not yet. Call it inside a tokio runtime.
    pub fn get() -> Result<&'static Bridge> {
        if let Some(bridge) = BRIDGE.get() {
            return Ok(bridge);
        }
        let port = env::var(PORT_VARIABLE).ok().filter(|port| !port.trim().is_empty()).with_context(|| {
            format!("The bridge to TurboWarp Desktop is off. Start the server with {PORT_VARIABLE}=9060 to turn it on.")
        })?;
        let port = (port.trim().parse().ok().filter(|&port: &u16| port != 0))
            .with_context(|| format!("{PORT_VARIABLE} must be a port from 1 to 65535, not {port:?}."))?;
        let others = env::var(ORIGINS_VARIABLE).unwrap_or_default();
        let others = others.split(',').map(|origin| origin.trim().trim_end_matches('/')).filter(|it| !it.is_empty());
        let origins = others.chain([DESKTOP_ORIGIN]).map(str::to_owned).collect();
        let bridge = Arc::new(Bridge { origins, state: Mutex::default() });
        server::listen(port, &bridge).with_context(|| {
            format!("The bridge cannot listen on port {port}. Stop the program that has it, and try again")
        })?;
        Ok(BRIDGE.get_or_init(|| bridge))
    }

    /// Has every editor load this `.sb3`, which takes the place of any that was on offer.
    pub async fn load(&self, file: Option<&Path>, bytes: Vec<u8>) -> Answers {
        let name = file.and_then(Path::file_name).map_or("project.sb3".into(), |name| name.to_string_lossy());
        let path = format!("{}/{name}", uuid::Uuid::new_v4().simple());
        self.state().announced = Some((path.clone(), bytes.into()));
        self.broadcast("loadSB3", json!({"path": path})).await
    }

    pub async fn ask_all(&self, method: &'static str) -> Answers {
        self.broadcast(method, json!({})).await
    }

    /// The first editor's stage, as a PNG.
    pub async fn screenshot(&self) -> Result<Vec<u8>> {
        let editor = self.editors().into_iter().next();
        let editor = editor.context("No editor is connected. Open TurboWarp Desktop with greenflag's userscript.")?;
        let answer = ask(editor, "screenshot", json!({})).await.map_err(|cause| anyhow!("No screenshot: {cause}."))?;
        let encoded = answer["dataURL"].as_str().and_then(|url| url.strip_prefix("data:image/png;base64,"));
        encoded.and_then(|encoded| STANDARD.decode(encoded).ok()).context("The editor's screenshot is not a PNG.")
    }

    async fn broadcast(&self, method: &'static str, params: Value) -> Answers {
        let answers = join_all(self.editors().into_iter().map(|editor| ask(editor, method, params.clone()))).await;
        let asked = answers.len();
        let errors: Vec<_> = answers.into_iter().filter_map(Result::err).collect();
        Answers { asked, done: asked - errors.len(), errors }
    }

    fn editors(&self) -> Vec<mpsc::UnboundedSender<Request>> {
        let mut state = self.state();
        state.editors.retain(|editor| !editor.is_closed());
        state.editors.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn ask(editor: mpsc::UnboundedSender<Request>, method: &'static str, params: Value) -> Result<Value, String> {
    let (answer, answered) = oneshot::channel();
    // If the editor has gone, so has `answer`, and the wait below fails.
    let _ = editor.send(Request { method, params, answer });
    match tokio::time::timeout(PATIENCE, answered).await {
        Ok(Ok(answer)) => answer,
        Ok(Err(_)) => Err("the editor disconnected".into()),
        Err(_) => Err(format!("the editor did not answer in {} seconds", PATIENCE.as_secs())),
    }
}

impl Answers {
    /// Adds the editors' errors, if any, to a tool's reply.
    pub fn report(&self, mut reply: Value) -> Value {
        if !self.errors.is_empty() {
            reply["editorErrors"] = self.errors.clone().into();
        }
        reply
    }
}
