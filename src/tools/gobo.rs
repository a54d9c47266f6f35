//! The `project_*` tools, which keep a game as a folder of goboscript.

mod assets;
mod building;
mod folders;
mod help;
mod publishing;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use greenflag_mcp::{Call, suggest};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{PROJECT, Tool};
use crate::{
    files::resolve_path,
    gobo::{
        self,
        registry::{Entry, Registry, State},
    },
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    let families = [help::tools(), folders::tools(), building::tools(), assets::tools(), publishing::tools()];
    families.into_iter().flatten().map(|tool| tool.sets(&[PROJECT])).collect()
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    /// An open project's folder. Default: the active one.
    path: Option<String>,
}

/// It is read on first use, so that starting up reads no file.
fn registry(workspace: &mut Workspace) -> &mut Registry {
    workspace.folders.get_or_insert_with(|| Registry::load(workspace.website.logins().file()))
}

fn change(workspace: &mut Workspace, call: &Call, change: impl Fn(&mut State)) {
    registry(workspace).change(call.check_may_write().is_ok(), change);
}

/// A folder has one entry, by whichever way it is reached.
fn real_path(path: &str) -> Result<PathBuf> {
    let path = resolve_path(path)?;
    Ok(path.canonicalize().unwrap_or(path))
}

/// The open project at `path`, or the active one.
fn find(workspace: &mut Workspace, path: Option<String>) -> Result<Entry> {
    let state = &registry(workspace).state;
    let path = match path.filter(|path| !path.is_empty()) {
        Some(path) => real_path(&path)?,
        None => (state.active_project.clone())
            .context("No goboscript project is open. Call project_new, project_open or project_download first.")?,
    };
    state.open_projects.iter().find(|entry| entry.path == path).cloned().ok_or_else(|| {
        let open = state.open_projects.iter().map(|entry| entry.path.to_string_lossy());
        anyhow!(
            "{} is not open. Call project_open, or name one that is. {}",
            path.display(),
            suggest(&path.to_string_lossy(), open)
        )
    })
}

fn describe(workspace: &mut Workspace, entry: &Entry) -> Value {
    let (registry, dir) = (registry(workspace), &entry.path);
    let built = gobo::output_path(dir).ok().filter(|path| path.is_file());
    let mut summary = json!({
        "path": dir.to_string_lossy(),
        "name": name(entry),
        "is_active": registry.state.active_project.as_ref() == Some(dir),
        "published_project_id": entry.published_project_id,
        "is_scratch_compatible": entry.is_scratch_compatible,
        "sprites": greenflag_gobo::sprites(dir),
        "has_config": dir.join(greenflag_gobo::CONFIG_FILE).is_file(),
        "built_sb3": built.as_ref().map(|path| path.to_string_lossy()),
    });
    if let Some(problem) = &registry.problem {
        summary["warning"] = problem.as_str().into();
    }
    summary
}

fn name(entry: &Entry) -> String {
    entry.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
