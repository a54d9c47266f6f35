//! Tools that change the open project, apart from its scripts as text. The edits themselves are in `greenflag_sb3::edit`.

mod comments;
mod data;
mod media;
mod raw;
mod sprites;

use anyhow::{Result, anyhow};
use greenflag_mcp::{Call, Reply, suggest};
use greenflag_sb3::{
    Project,
    edit::{EditError, Item, Kind},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{CORE, SB3, Tool};
use crate::workspace::{History, Workspace};

pub fn tools() -> Vec<Tool> {
    let own = vec![
        Tool::new("sb3_rename", "Renames a variable, list, message, costume or sound, in every block too.", rename)
            .sets(&[SB3]),
        Tool::new("sb3_undo", "Takes back the last edit to the open project.", undo).sets(&[CORE, SB3]),
        Tool::new("sb3_redo", "Makes an undone edit again.", redo).sets(&[CORE, SB3]),
    ];
    [sprites::tools(), data::tools(), media::tools(), comments::tools(), raw::tools(), own]
        .into_iter()
        .flatten()
        .collect()
}

#[derive(Deserialize, JsonSchema)]
struct Steps {
    /// How many edits. Default 1.
    #[schemars(range(min = 1))]
    steps: Option<usize>,
}

fn undo(workspace: &mut Workspace, args: Steps, _: &Call) -> Result<Reply> {
    travel(workspace.history()?, args, ("undo", "undone"), History::undo)
}

fn redo(workspace: &mut Workspace, args: Steps, _: &Call) -> Result<Reply> {
    travel(workspace.history()?, args, ("redo", "redone"), History::redo)
}

fn travel(
    history: &mut History,
    args: Steps,
    (verb, key): (&str, &str),
    step: fn(&mut History) -> Option<String>,
) -> Result<Reply> {
    let labels: Vec<_> = (0..args.steps.unwrap_or(1)).map_while(|_| step(history)).collect();
    anyhow::ensure!(!labels.is_empty(), "There is nothing to {verb}.");
    let (undo_left, redo_left) = history.depths();
    Ok(Reply::json(json!({key: labels, "undoLeft": undo_left, "redoLeft": redo_left})))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Rename {
    kind: Renamed,
    /// The sprite that has it. Default: the stage.
    target: Option<String>,
    name: String,
    new_name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Renamed {
    Variable,
    List,
    Broadcast,
    Costume,
    Sound,
}

fn rename(workspace: &mut Workspace, args: Rename, _: &Call) -> Result<Reply> {
    let kind = match args.kind {
        Renamed::Variable => Kind::Variable,
        Renamed::List => Kind::List,
        Renamed::Broadcast => Kind::Broadcast,
        Renamed::Costume => Kind::Costume,
        Renamed::Sound => Kind::Sound,
    };
    let target = workspace.target(given(&args.target).unwrap_or("_stage_"))?.index();
    rename_item(workspace, kind, target, &args.name, &args.new_name)
}

fn rename_item(workspace: &mut Workspace, kind: Kind, target: usize, name: &str, new_name: &str) -> Result<Reply> {
    workspace.edit(format!("rename {kind} {name} to {new_name}"), |project| {
        let item = find(project, kind, target, name)?;
        let blocks = project.uses(&item).len();
        project.rename(&item, new_name)?;
        let mut reply = json!({"renamed": new_name, "blocksUpdated": blocks});
        // Only a variable or list cannot be chosen by a text that a script supplies.
        let typed = if matches!(kind, Kind::Variable | Kind::List) { Vec::new() } else { project.literal_uses(name) };
        if !typed.is_empty() && name != new_name {
            reply["oldNameStillTypedIn"] = typed.iter().take(20).map(ToString::to_string).collect();
        }
        Ok(Reply::json(reply))
    })
}

/// The arguments of each tool that removes something from a target.
#[derive(Deserialize, JsonSchema)]
struct Remove {
    /// A sprite's name, or "Stage".
    target: String,
    name: String,
    /// Go ahead although blocks use it.
    #[serde(default)]
    force: bool,
}

/// A tool whose reply says under `key` whether there was anything to remove.
fn remover(name: &str, description: &str, kind: Kind, key: &'static str) -> Tool {
    let handler = move |workspace: &mut Workspace, args: Remove, _: &Call| {
        let target = workspace.target(&args.target)?.index();
        remove_item(workspace, (kind, target, &args.name), args.force, key)
    };
    Tool::new(name, description, handler).destructive()
}

fn remove_item(
    workspace: &mut Workspace,
    (kind, target, name): (Kind, usize, &str),
    force: bool,
    key: &str,
) -> Result<Reply> {
    let item = match find(workspace.project()?, kind, target, name) {
        Ok(item) => item,
        Err(absent) => return Ok(Reply::json(json!({key: false, "note": absent.to_string()}))),
    };
    let fate = if kind.takes_its_blocks() { "remove them with it" } else { "leave them naming it" };
    let uses = workspace.edit(format!("remove {kind} {name}"), |project| {
        project.remove(&item, force).map_err(|error| match error {
            EditError::InUse { .. } => anyhow!("{error} Change those blocks first, or pass `force: true` to {fate}."),
            other => other.into(),
        })
    })?;
    let mut reply = json!({key: true});
    if !uses.is_empty() {
        let key = if kind.takes_its_blocks() { "removedFrom" } else { "stillNamedBy" };
        reply[key] = uses.iter().map(ToString::to_string).collect();
    }
    Ok(Reply::json(reply))
}

fn find(project: &Project, kind: Kind, target: usize, name: &str) -> Result<Item> {
    project.find(kind, target, name).ok_or_else(|| {
        let owner = if kind == Kind::Sprite { "The project" } else { project.target_at(target).name() };
        let names = project.items(kind, target).into_iter().map(|item| item.name);
        anyhow!("{owner} has no {kind} named {name:?}. {}", suggest(name, names))
    })
}

/// An optional text parameter, for which empty text means "not given".
pub(super) fn given(parameter: &Option<String>) -> Option<&str> {
    parameter.as_deref().filter(|text| !text.is_empty())
}
