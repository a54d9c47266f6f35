//! All that one client's tools share.

mod history;
mod playtest;
pub mod recovery;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use greenflag_playtest::{Engine, Player};
use greenflag_sb3::{Problem, Project, Target, validate_edit};

use crate::{bridge::Bridge, files::KnownFiles, website::Website};
pub use history::History;
use history::Version;
pub use playtest::{Loaded, Playtest};

const NO_PROJECT: &str = "No project is open. Call sb3_open_project or sb3_new_project first.";

#[derive(Default)]
pub struct Workspace {
    open: Option<OpenProject>,
    last_revision: u64,
    /// Unsaved edits go to a recovery file when this is dropped.
    recovers: bool,
    /// What the first reply to open a project says of earlier recovery files.
    pub recovery_notice: Option<String>,
    /// Guards every file that a tool replaces.
    pub files: KnownFiles,
    pub playtest: Playtest,
    /// The Scratch website, and this client's logins to it.
    pub website: Website,
    /// The open goboscript projects, once a tool has asked for them.
    pub folders: Option<crate::gobo::registry::Registry>,
    /// The open ScratchPy project.
    pub spy_file: Option<PathBuf>,
}

/// Where the open project came from.
pub enum Origin {
    New,
    File(PathBuf),
    /// The project of this id on the Scratch website.
    Site(u64),
}

struct OpenProject {
    history: History,
    /// The version that was last opened, saved or published.
    kept_revision: u64,
    path: Option<PathBuf>,
    site_id: Option<u64>,
}

impl Workspace {
    /// For a client that is the person at this computer, and so gets their remembered logins. The default gets none.
    pub fn for_local_user() -> Self {
        let mut workspace = Self::default();
        workspace.website = Website::for_local_user();
        workspace.recovery_notice = recovery::notice();
        workspace
    }

    /// Readies it for a client that has just connected. A read-only server writes no recovery file.
    pub fn serving(mut self, read_only: bool) -> Self {
        // Editors can connect before the first save. The tools that need the bridge say why if it is not there.
        let _ = Bridge::get();
        self.recovers = !read_only;
        self
    }

    /// Refuses to go on over unsaved edits. Call it before any slow or confirmed work that ends in [`Self::open`].
    pub fn ensure_replaceable(&self, discard: bool) -> Result<()> {
        let advice = "Call sb3_save_project first, or pass `discard: true` to drop them";
        ensure!(discard || !self.has_unsaved_edits(), "The open project has unsaved edits. {advice}.");
        Ok(())
    }

    /// Makes this the open project, and unloads the VM so that it cannot be taken for the new project's.
    pub fn open(&mut self, project: Project, origin: Origin, discard: bool) -> Result<()> {
        self.ensure_replaceable(discard)?;
        let (path, site_id) = match origin {
            Origin::New => (None, None),
            Origin::File(path) => (Some(path), None),
            Origin::Site(id) => (None, Some(id)),
        };
        let version = self.version(project);
        self.open =
            Some(OpenProject { kept_revision: version.revision, history: History::new(version), path, site_id });
        self.playtest = Playtest::default();
        Ok(())
    }

    /// Changes the open project, all or nothing, as one step that can be undone. `label` says what, as in "add sprite Cat".
    ///
    /// The edit is refused if it adds anything that Scratch would reject or breaks a link between blocks.
    pub fn edit<T>(&mut self, label: impl Into<String>, change: impl FnOnce(&mut Project) -> Result<T>) -> Result<T> {
        let before = self.project()?;
        let mut after = before.clone();
        let outcome = change(&mut after)?;
        if !after.is_same_version(before) {
            refuse_problems(&validate_edit(before, &after))?;
            let version = self.version(after);
            self.history()?.push(label.into(), version);
        }
        Ok(outcome)
    }

    pub fn history(&mut self) -> Result<&mut History> {
        Ok(&mut self.open.as_mut().context(NO_PROJECT)?.history)
    }

    /// Names the present version of the open project: no other version or project has the same, and undoing brings the
    /// earlier one back. It is 0 while none is open.
    pub fn revision(&self) -> u64 {
        self.open.as_ref().map_or(0, |open| open.history.present.revision)
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.kept_revision != self.revision())
    }

    /// Records that the present version is in that file or on the website, which becomes its home if it had none there.
    pub fn mark_saved(&mut self, place: Origin) {
        let Some(open) = &mut self.open else { return };
        open.kept_revision = open.history.present.revision;
        match place {
            Origin::New => {}
            Origin::File(path) => _ = open.path.get_or_insert(path),
            Origin::Site(id) => _ = open.site_id.get_or_insert(id),
        }
    }

    pub fn project(&self) -> Result<&Project> {
        Ok(&self.open.as_ref().context(NO_PROJECT)?.history.present.project)
    }

    /// The file that the open project came from, or was first saved to.
    pub fn path(&self) -> Option<&Path> {
        self.open.as_ref()?.path.as_deref()
    }

    /// The website project that the open project came from, or was first published as.
    pub fn site_id(&self) -> Option<u64> {
        self.open.as_ref()?.site_id
    }

    /// Makes this the open project's home on the website, in place of any other.
    pub fn set_site_id(&mut self, id: u64) {
        if let Some(open) = &mut self.open {
            open.site_id = Some(id);
        }
    }

    /// The sprite of that name, or the stage.
    pub fn target(&self, name: &str) -> Result<Target<'_>> {
        let project = self.project()?;
        project.target(name).ok_or_else(|| no_such_target(name, project.targets().map(Target::name)))
    }

    /// The target of that name, or all of them.
    pub fn targets(&self, name: Option<&str>) -> Result<Vec<Target<'_>>> {
        name.map_or_else(|| Ok(self.project()?.targets().collect()), |name| Ok(vec![self.target(name)?]))
    }

    pub fn player(&mut self) -> Result<&mut Player> {
        Ok(&mut self.playtest.loaded()?.player)
    }

    /// Loads the present version of the open project into a fresh VM.
    pub fn load_vm(&mut self, engine: Engine, seed: u32) -> Result<()> {
        self.playtest.load(self.project()?.clone(), self.revision(), engine, seed);
        Ok(())
    }

    /// Whether the project has been edited since the VM was loaded.
    pub fn is_vm_stale(&self) -> bool {
        self.playtest.loaded.as_ref().is_some_and(|loaded| loaded.revision != self.revision())
    }

    fn version(&mut self, project: Project) -> Version {
        self.last_revision += 1;
        Version { project, revision: self.last_revision }
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        let Some(project) = self.project().ok().filter(|_| self.recovers && self.has_unsaved_edits()) else { return };
        // Standard error may have gone with the client.
        let _ = match recovery::keep(project, self.path()) {
            Ok(path) => writeln!(io::stderr(), "The unsaved edits are in {}.", path.display()),
            Err(error) => writeln!(io::stderr(), "The unsaved edits could not be kept: {error:#}"),
        };
    }
}

fn refuse_problems(problems: &[Problem]) -> Result<()> {
    const SHOWN: usize = 20;
    if problems.is_empty() {
        return Ok(());
    }
    let mut lines: Vec<_> = problems.iter().take(SHOWN).map(Problem::to_string).collect();
    lines.extend((problems.len() > SHOWN).then(|| format!("and {} more", problems.len() - SHOWN)));
    bail!(
        "Nothing was changed, because Scratch would reject the result or its links would break:\n{}",
        lines.join("\n")
    )
}

pub fn no_such_target(name: &str, targets: impl Iterator<Item = impl AsRef<str>>) -> anyhow::Error {
    anyhow::anyhow!("There is no sprite named {name:?}. {}", greenflag_mcp::suggest(name, targets))
}
