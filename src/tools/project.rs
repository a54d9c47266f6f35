//! Opening a project and reading what is in it.

use anyhow::{Result, ensure};
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_sb3::{Project, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{CORE, SB3, Tool, number, resolve_path};
use crate::workspace::{Origin, Workspace};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_open_project", "Opens a Scratch project from disk, in place of the one that is open.", open)
            .sets(&[CORE, SB3]),
        Tool::new("sb3_project_info", "Summarises the open project: its path, targets and extensions.", info)
            .sets(&[CORE, SB3])
            .read_only(),
        Tool::new("sb3_list_sprites", "Lists the sprites as saved: position, size, costumes and sounds.", list_sprites)
            .sets(&[CORE, SB3])
            .read_only(),
        Tool::new(
            "sb3_get_target",
            "Describes one sprite or the stage as saved, with its variables and lists.",
            get_target,
        )
        .sets(&[CORE, SB3])
        .read_only(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Open {
    /// An .sb3 file or a project.json.
    path: String,
}

fn open(workspace: &mut Workspace, args: Open, _: &Call) -> Result<Reply> {
    let path = resolve_path(&args.path)?;
    // Reading a pipe or a device could block the server for good.
    ensure!(path.is_file() || !path.exists(), "{} is not a file. Give the path of an .sb3 file.", path.display());
    let project = Project::open(&path)?;
    let reply = opened(path.to_string_lossy().into_owned(), &project);
    workspace.open(project, Origin::File(path), false)?;
    Ok(Reply::json(reply))
}

/// The reply to opening a project.
pub(super) fn opened(source: String, project: &Project) -> Value {
    let stage = project.stage();
    json!({
        "opened": source,
        "sprites": names(sprites(project), Target::name),
        "variables": names(stage.variables(), |variable| variable.name),
        "lists": names(stage.lists(), |list| list.name),
        "broadcasts": names(stage.broadcasts(), |broadcast| broadcast.name),
        "assets": project.asset_count(),
        "meta": project.meta(),
    })
}

fn info(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let project = workspace.project()?;
    Ok(Reply::json(json!({
        "path": workspace.path().map(|path| path.to_string_lossy()),
        "targets": names(project.targets(), Target::name),
        "sprites": names(sprites(project), Target::name),
        "extensions": project.extensions(),
        "monitors": project.monitors().len(),
        "meta": project.meta(),
    })))
}

fn list_sprites(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let summaries: Value = sprites(workspace.project()?).map(sprite_summary).collect();
    Ok(Reply::json(summaries).paging("sb3_project_info names every sprite, and sb3_get_target describes one."))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GetTarget {
    /// A sprite's name, or "Stage".
    name: String,
    /// Skip this many items of each list.
    #[serde(default)]
    list_offset: usize,
}

fn get_target(workspace: &mut Workspace, args: GetTarget, _: &Call) -> Result<Reply> {
    let target = workspace.target(&args.name)?;
    let mut reply = if target.is_stage() { stage_summary(target) } else { sprite_summary(target) };
    reply["isStage"] = target.is_stage().into();
    reply["volume"] = number(target.volume());
    reply["variables"] = target.variables().iter().map(|variable| (&*variable.name, &variable.value)).collect();
    reply["lists"] = (target.lists().iter())
        .map(|list| (&*list.name, list.items.iter().skip(args.list_offset).collect::<Value>()))
        .collect();
    Ok(Reply::json(reply).paging("Pass `listOffset` to read further into the lists."))
}

fn sprite_summary(sprite: Target) -> Value {
    json!({
        "name": sprite.name(),
        "x": number(sprite.x()),
        "y": number(sprite.y()),
        "size": number(sprite.size()),
        "direction": number(sprite.direction()),
        "visible": sprite.visible(),
        "rotationStyle": sprite.rotation_style().as_str(),
        "draggable": sprite.draggable(),
        "layerOrder": sprite.layer_order().map(number),
        "costumes": names(sprite.costumes(), |costume| costume.name),
        "sounds": names(sprite.sounds(), |sound| sound.name),
    })
}

fn stage_summary(stage: Target) -> Value {
    let asset = |name, format, file| json!({"name": name, "format": format, "md5ext": file});
    json!({
        "name": stage.name(),
        "costumes": Value::from_iter(stage.costumes().into_iter().map(|it| asset(it.name, it.format, it.file_name))),
        "sounds": Value::from_iter(stage.sounds().into_iter().map(|it| asset(it.name, it.format, it.file_name))),
        "tempo": number(stage.tempo()),
        "videoState": stage.json()["videoState"],
        "videoTransparency": stage.json()["videoTransparency"],
        "broadcasts": names(stage.broadcasts(), |broadcast| broadcast.name),
    })
}

fn sprites(project: &Project) -> impl Iterator<Item = Target<'_>> {
    project.targets().filter(|target| !target.is_stage())
}

fn names<T, N: Into<Value>>(items: impl IntoIterator<Item = T>, name: impl Fn(T) -> N) -> Value {
    items.into_iter().map(name).collect()
}
