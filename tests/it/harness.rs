//! Starts the binary, as an MCP host or a shell would.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use rmcp::{
    ClientHandler, RoleClient,
    model::{CallToolRequestParams, CallToolResult},
    service::{ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::TokioChildProcess,
};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The example game. With seed 1, a star lands at x = -209 near frame 83, and none lands at the right edge before 100.
pub const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/star-catcher.sb3");

/// Its flag script sets `roll` to a random number from 1 to 1000, then for 20 frames adds 1 to `held` if space is down.
/// Key 1 asks "Name?" and says the answer. The stage has an empty list, `items`.
pub const PROBE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/probe.json");

/// A temporary working directory for the binary.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// The binary, set to run here and to ignore the settings of whoever runs the tests.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_greenflag"));
        command.args(args).current_dir(&self.0).env_remove("GREENFLAG_TOOLSETS");
        command.env("SCRATCH_MCP_DATA_DIR", self.path("data")).env_remove("SCRATCH_MCP_BRIDGE_PORT");
        // With an origin that is not valid, no request leaves unless a test names its stand-in.
        command.env("GREENFLAG_SITE_ORIGIN", "none").env_remove("SCRATCH_MCP_SESSION_FILE");
        command.env_remove("SCRATCH_USER").env_remove("SCRATCH_PASS");
        command
    }

    /// Standard output if the command succeeds, and standard error if it fails. A panic fails the test.
    pub fn run(&self, args: &[&str]) -> Result<String, String> {
        let output = self.command(args).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        if output.status.success() { Ok(stdout) } else { Err(stderr) }
    }
}

/// A server process under rmcp's client.
pub struct Session<H: ClientHandler = ()> {
    pub client: RunningService<RoleClient, H>,
    pub sandbox: Sandbox,
}

impl Session {
    /// A server with every tool.
    pub async fn start() -> Self {
        Self::start_with((), |command| command.args(["--toolsets", "all"])).await
    }

    /// A server with this project open.
    pub async fn open(path: impl AsRef<Path>) -> Self {
        let session = Self::start().await;
        session.json("sb3_open_project", json!({"path": path.as_ref()})).await;
        session
    }

    /// A server with this project loaded and the green flag pressed.
    pub async fn play(path: impl AsRef<Path>) -> Self {
        let session = Self::open(path).await;
        session.json("sb3_vm_load", json!({})).await;
        session.json("sb3_vm_green_flag", json!({})).await;
        session
    }
}

impl<H: ClientHandler> Session<H> {
    /// `configure` adds arguments and environment variables.
    pub async fn start_with(handler: H, configure: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self::start_as(handler, ClientLifecycleMode::Initialize, configure).await
    }

    pub async fn start_as(
        handler: H,
        lifecycle: ClientLifecycleMode,
        configure: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Self {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&[]);
        configure(&mut command);
        let mut command = tokio::process::Command::from(command);
        // Left to end by itself, it would write a recovery file into a sandbox that has been removed.
        command.kill_on_drop(true);
        let process = TokioChildProcess::new(command).unwrap();
        Self { client: handler.serve_with_lifecycle(process, lifecycle).await.unwrap(), sandbox }
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> CallToolResult {
        let arguments = arguments.as_object().expect("arguments are an object").clone();
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = self.client.call_tool(request).await.unwrap();
        crate::contract::note_reply(tool, &result);
        result
    }

    /// The text of a call that must succeed.
    pub async fn text(&self, tool: &str, arguments: Value) -> String {
        first_text(tool, self.call(tool, arguments).await, false)
    }

    /// The JSON of a call that must succeed.
    pub async fn json(&self, tool: &str, arguments: Value) -> Value {
        self.text(tool, arguments).await.parse().unwrap()
    }

    /// The message of a call that must fail.
    pub async fn error(&self, tool: &str, arguments: Value) -> String {
        first_text(tool, self.call(tool, arguments).await, true)
    }

    /// The picture in a reply, decoded as the type that it claims to be.
    pub async fn image(&self, tool: &str, arguments: Value) -> image::RgbImage {
        let result = self.call(tool, arguments).await;
        let picture = result.content.iter().find_map(|block| block.as_image()).unwrap_or_else(|| panic!("{result:?}"));
        let format = image::ImageFormat::from_mime_type(&picture.mime_type).unwrap();
        image::load_from_memory_with_format(&STANDARD.decode(&picture.data).unwrap(), format).unwrap().into_rgb8()
    }
}

fn first_text(tool: &str, result: CallToolResult, is_error: bool) -> String {
    let text = result.content[0].as_text().unwrap().text.clone();
    assert_eq!(result.is_error == Some(true), is_error, "{tool}: {text}");
    text
}

/// The probe project, with the numbers below `count` in its list.
pub fn probe_with_items(count: u32) -> String {
    let mut project: Value = fs::read_to_string(PROBE).unwrap().parse().unwrap();
    project["targets"][0]["lists"]["items"][1] = (0..count).collect();
    project.to_string()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in {text:?}");
}
