//! What a server offers, the same for all its clients.

use std::{borrow::Cow, sync::Arc, time::Duration};

use anyhow::Result;
use rmcp::{ServiceExt, service::ServerInitializeError};

use crate::{Connection, Tool, shorten::clip, suggest};

/// How long a handler gets to notice that its client has gone.
pub(crate) const CLOSING_TIME: Duration = Duration::from_secs(5);

/// A document that clients can read.
pub struct Resource {
    pub uri: String,
    pub name: String,
    pub description: String,
    pub mime_type: &'static str,
    pub text: Box<dyn Fn() -> Cow<'static, str> + Send + Sync>,
}

struct Entry<S> {
    tool: Tool<S>,
    /// Why the tool is not on offer, and how to get it.
    withheld: Option<String>,
}

/// Tools over state `S`. Each connection gets a state of its own, which is dropped when the connection ends.
pub struct Server<S> {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) instructions: Option<String>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) stack_size: usize,
    pub(crate) read_only: bool,
    pub(crate) stateless: bool,
    /// The transport would lose the state between calls on a protocol version that has no sessions.
    pub(crate) needs_session: bool,
    pub(crate) new_state: Box<dyn Fn() -> S + Send + Sync>,
    entries: Vec<Entry<S>>,
    optional_prefix: &'static str,
}

impl<S: 'static> Server<S> {
    pub fn new(
        name: &str,
        version: &str,
        tools: Vec<Tool<S>>,
        new_state: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            version: version.to_owned(),
            instructions: None,
            resources: Vec::new(),
            stack_size: 8 << 20,
            read_only: false,
            stateless: false,
            needs_session: false,
            new_state: Box::new(new_state),
            entries: tools.into_iter().map(|tool| Entry { tool, withheld: None }).collect(),
            optional_prefix: "",
        }
    }

    pub fn instructions(self, instructions: impl Into<String>) -> Self {
        Self { instructions: Some(instructions.into()), ..self }
    }

    pub fn resources(self, resources: Vec<Resource>) -> Self {
        Self { resources, ..self }
    }

    /// The stack that handlers run on, in bytes.
    pub fn stack_size(self, stack_size: usize) -> Self {
        Self { stack_size, ..self }
    }

    /// No call depends on an earlier one, so HTTP clients need no session.
    pub fn stateless(self) -> Self {
        Self { stateless: true, ..self }
    }

    /// A name that is no tool's is tried again with this in front.
    pub fn optional_prefix(self, optional_prefix: &'static str) -> Self {
        Self { optional_prefix, ..self }
    }

    /// Unlists each tool for which `reason` gives one, and refuses calls to it with "NAME REASON".
    pub fn withhold(mut self, reason: impl Fn(&Tool<S>) -> Option<String>) -> Self {
        for entry in self.entries.iter_mut().filter(|entry| entry.withheld.is_none()) {
            entry.withheld = reason(&entry.tool);
        }
        self
    }

    /// Offers only the tools in these sets, or every tool if one of them is `all`.
    pub fn toolsets(self, chosen: &[String]) -> Self {
        self.withhold(|tool| {
            if chosen.iter().any(|set| set == "all" || tool.toolsets.contains(set)) {
                return None;
            }
            let (chosen, needed) = (chosen.join(","), tool.toolsets.last().map_or("all", String::as_str));
            Some(format!("is not in the chosen toolsets. Start the server with `--toolsets {chosen},{needed}`."))
        })
    }

    /// If `read_only`, withholds every tool that writes.
    pub fn read_only(self, read_only: bool) -> Self {
        Self { read_only, ..self }.withhold(|tool| {
            (read_only && tool.writes).then(|| "writes, and the server was started with --read-only.".to_owned())
        })
    }

    pub fn offered(&self) -> impl Iterator<Item = &Tool<S>> {
        self.entries.iter().filter(|entry| entry.withheld.is_none()).map(|entry| &entry.tool)
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<&Tool<S>, String> {
        let find = |name: &str| self.entries.iter().find(|entry| entry.tool.name == name);
        match find(name).or_else(|| find(&format!("{}{name}", self.optional_prefix))) {
            Some(Entry { tool, withheld: None }) => Ok(tool),
            Some(Entry { tool, withheld: Some(reason) }) => Err(format!("{} {reason}", tool.name)),
            None => {
                let advice = suggest(name, self.offered().map(|tool| &tool.name));
                Err(format!("There is no tool `{}`. {advice}", clip(name, 80)))
            }
        }
    }

    /// Serves one client on standard input and output, until it leaves or the process is told to stop.
    pub fn serve_stdio(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(async {
            let connection = Connection::new(Arc::new(self))?;
            let closed = connection.closed();
            let serve = async {
                match connection.serve(rmcp::transport::stdio()).await {
                    Ok(service) => service.waiting().await.map(drop)?,
                    Err(ServerInitializeError::ConnectionClosed(_)) => {}
                    Err(error) => anyhow::bail!("The client did not start an MCP session: {error}"),
                }
                Ok(())
            };
            let outcome = tokio::select! {
                outcome = serve => outcome,
                Ok(()) = told_to_stop() => Ok(()),
            };
            let _ = tokio::time::timeout(CLOSING_TIME, closed).await;
            outcome
        });
        // A read of standard input cannot be interrupted, so do not wait for it.
        runtime.shutdown_background();
        outcome
    }
}

pub(crate) async fn told_to_stop() -> std::io::Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
    }
}
