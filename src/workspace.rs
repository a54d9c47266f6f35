//! All that one client's tools share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use greenflag_playtest::Player;
use greenflag_sb3::{Project, Target};

const NO_PROJECT: &str = "No project is open. Call sb3_open_project first.";
const NO_VM: &str = "No project is loaded in the VM. Call sb3_vm_load first.";

#[derive(Default)]
pub struct Workspace {
    open: Option<OpenProject>,
    /// The VM, which runs its own copy of the project.
    pub player: Option<Player>,
}

struct OpenProject {
    project: Project,
    /// The file that it came from, if any.
    path: Option<PathBuf>,
}

impl Workspace {
    /// Makes this the open project, and unloads the VM so that it cannot be taken for the new project's.
    pub fn open(&mut self, project: Project, path: Option<PathBuf>) {
        self.open = Some(OpenProject { project, path });
        self.player = None;
    }

    pub fn project(&self) -> Result<&Project> {
        Ok(&self.open.as_ref().context(NO_PROJECT)?.project)
    }

    pub fn path(&self) -> Option<&Path> {
        self.open.as_ref()?.path.as_deref()
    }

    /// The sprite of that name, or the stage.
    pub fn target(&self, name: &str) -> Result<Target<'_>> {
        let project = self.project()?;
        project.target(name).ok_or_else(|| no_such_target(name, project.targets().map(Target::name)))
    }

    pub fn player(&mut self) -> Result<&mut Player> {
        self.player.as_mut().context(NO_VM)
    }
}

pub fn no_such_target(name: &str, targets: impl Iterator<Item = impl AsRef<str>>) -> anyhow::Error {
    anyhow::anyhow!("There is no sprite named {name:?}. {}", greenflag_mcp::suggest(name, targets))
}
