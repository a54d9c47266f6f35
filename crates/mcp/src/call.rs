//! What a running handler can ask of its client.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use rmcp::{RoleServer, model::ProgressNotificationParam, service::RequestContext};
use tokio::runtime::Handle;

use crate::confirm::Gate;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// The client cancelled the call or went away.
#[derive(Debug, thiserror::Error)]
#[error("The call was cancelled.")]
pub struct Cancelled;

/// One call of a tool.
pub struct Call {
    pub(crate) request: RequestContext<RoleServer>,
    pub(crate) gate: Gate,
    runtime: Handle,
    read_only: bool,
    last_progress: Cell<Instant>,
}

impl Call {
    pub(crate) fn new(request: RequestContext<RoleServer>, gate: Gate, read_only: bool) -> Self {
        Self { request, gate, runtime: Handle::current(), read_only, last_progress: Cell::new(Instant::now()) }
    }

    /// Long work calls this often, and stops on the error.
    pub fn check_cancelled(&self) -> Result<(), Cancelled> {
        if self.request.ct.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// The same test, for code that cannot borrow the call. It gives true once the call is cancelled.
    pub fn cancellation(&self) -> impl Fn() -> bool + Send + Sync + use<> {
        let token = self.request.ct.clone();
        move || token.is_cancelled()
    }

    /// Reports progress to a client that asked for it. Call it freely: at most ten reports a second are sent.
    pub fn progress(&self, done: u64, total: u64) {
        if self.last_progress.get().elapsed() < PROGRESS_INTERVAL {
            return;
        }
        self.last_progress.set(Instant::now());
        if let Some(token) = self.request.meta.get_progress_token() {
            let report = ProgressNotificationParam::new(token, done as f64).with_total(total as f64);
            // A report that is lost changes nothing about the work.
            let _ = self.block_on(self.request.peer.notify_progress(report));
        }
    }

    /// Waits for async work, such as an HTTP request. Cancelling the call drops it.
    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> Result<T, Cancelled> {
        self.runtime.block_on(self.request.ct.run_until_cancelled(work)).ok_or(Cancelled)
    }

    pub fn sleep(&self, duration: Duration) -> Result<(), Cancelled> {
        self.block_on(async { tokio::time::sleep(duration).await })
    }

    /// The server's runtime, for work that must outlive the call or must not be cancelled.
    pub fn runtime(&self) -> &Handle {
        &self.runtime
    }

    /// For a tool that writes only with some arguments, and so stays on offer in a read-only server.
    pub fn check_may_write(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.read_only, "This would write, and the server was started with --read-only.");
        Ok(())
    }
}
