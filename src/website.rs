//! One client's dealings with the Scratch website: its connection, its logins and the project versions it has seen.

use std::{collections::HashMap, env, path::PathBuf};

use anyhow::{Result, anyhow, ensure};
use greenflag_mcp::{Call, Consent};
use greenflag_site::{Id, Login, Logins, Site, Version};

use crate::files::{data_dir, resolve_path};

#[derive(Default)]
pub struct Website {
    pub client: Site,
    /// The content of each project when it was last downloaded or pushed.
    pub seen: HashMap<Id, Version>,
    is_local_user: bool,
    /// Read on first use, so that starting up reads no file.
    logins: Option<Logins>,
    store_problem: Option<String>,
}

impl Website {
    pub fn for_local_user() -> Self {
        Self { is_local_user: true, ..Self::default() }
    }

    /// Refuses a source of logins that belongs to whoever sits at this computer, unless that is the client.
    pub fn ensure_local_user(&self, parameter: &str) -> Result<()> {
        ensure!(self.is_local_user, "`{parameter}` works only over stdio. Give a password or a session id instead.");
        Ok(())
    }

    pub fn logins(&mut self) -> &mut Logins {
        self.logins.get_or_insert_with(|| {
            let (logins, problem) = match self.is_local_user.then(session_file) {
                None => (Logins::default(), None),
                Some(Err(error)) => (Logins::default(), Some(error.to_string())),
                Some(Ok(path)) => {
                    let (logins, problem) = Logins::load(path);
                    (logins, problem.map(|error| error.to_string()))
                }
            };
            self.store_problem = problem;
            logins
        })
    }

    /// Why the remembered logins could not be read.
    pub fn store_problem(&mut self) -> Option<String> {
        self.logins();
        self.store_problem.clone()
    }

    pub fn optional_login(&mut self) -> Option<Login> {
        self.logins().active().cloned()
    }

    pub fn login(&mut self) -> Result<Login> {
        self.optional_login().ok_or_else(|| {
            let problem = self.store_problem().map(|problem| format!(" {problem}")).unwrap_or_default();
            anyhow!("Nobody is logged in to Scratch. Call sb3_scratch_login or social_connect_session first.{problem}")
        })
    }
}

/// The file of remembered logins. It may not exist yet.
pub fn session_file() -> Result<PathBuf> {
    match env::var("SCRATCH_MCP_SESSION_FILE") {
        Ok(path) if !path.is_empty() => resolve_path(&path),
        _ => Ok(data_dir()?.join("sessions.json")),
    }
}

/// Asks the user whether an account may change the website. `change` goes on from "As NAME,".
pub fn ask(call: &Call, login: &Login, change: impl AsRef<str>) -> Result<Consent> {
    call.check_may_write()?;
    Ok(call.confirm(format!("As '{}' on scratch.mit.edu, {}", login.username, change.as_ref()))?)
}

/// Someone's text in quotes and on one line, so that it cannot pass for a part of the question around it.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Waits for the website, unless the call is cancelled.
pub fn wait<T>(call: &Call, request: impl Future<Output = greenflag_site::Result<T>>) -> Result<T> {
    Ok(call.block_on(request)??)
}
