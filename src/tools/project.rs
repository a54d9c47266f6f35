//! Creating, opening and saving a project, and reading what is in it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_sb3::{ProblemKind, Project, Target, edit::Kind, validate};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{CORE, SB3, Tool, editing::given, number, resolve_path};
use crate::{
    bridge::Bridge,
    workspace::{Origin, Workspace},
};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_open_project", "Opens a Scratch project from disk, in place of the one that is open.", open)
            .sets(&[CORE, SB3]),
        Tool::new(
            "sb3_new_project",
            "Starts a project with one backdrop and one sprite. Their art stays as number 1 until you remove it.",
            new,
        )
        .sets(&[CORE, SB3]),
        Tool::new("sb3_save_project", "Saves the open project as an .sb3 file.", save)
            .sets(&[CORE, SB3])
            .destructive()
            .writes(),
        Tool::new("sb3_project_info", "Summarises the open project: its path, targets and extensions.", info)
            .sets(&[CORE, SB3])
            .read_only(),
        Tool::new("sb3_list_sprites", "Lists the sprites as saved: position, size, costumes and sounds.", list_sprites)
            .sets(&[SB3])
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
    /// An .sb3 or .sb2 file, or a project.json.
    path: String,
    /// Drop the open project's unsaved edits.
    #[serde(default)]
    discard: bool,
}

fn open(workspace: &mut Workspace, args: Open, _: &Call) -> Result<Reply> {
    workspace.ensure_replaceable(args.discard)?;
    let path = project_path(&args.path)?;
    let project = workspace.files.open_project(&path)?;
    let reply = with_recovery_notice(workspace, opened(path.to_string_lossy().into_owned(), &project));
    workspace.open(project, Origin::File(path), args.discard)?;
    Ok(reply)
}

/// A path argument that names a project to read.
pub(super) fn project_path(path: &str) -> Result<PathBuf> {
    let path = resolve_path(path)?;
    let is_unpacked = path.join("project.json").is_file();
    ensure!(!is_unpacked, "{} is an unpacked folder. Make an .sb3 of it with sb3_git_pack.", path.display());
    // Reading a pipe or a device could block the server for good.
    ensure!(path.is_file() || !path.exists(), "{} is not a file. Give the path of an .sb3 file.", path.display());
    Ok(path)
}

/// The reply of each tool that opens a project from `source`.
pub(super) fn opened(source: String, project: &Project) -> Value {
    let of_stage = |kind| names(project.items(kind, project.stage().index()), |item| item.name);
    json!({
        "opened": source,
        "sprites": names(sprites(project), Target::name),
        "variables": of_stage(Kind::Variable),
        "lists": of_stage(Kind::List),
        "broadcasts": of_stage(Kind::Broadcast),
        "assets": project.asset_count(),
        "meta": project.meta(),
    })
}

/// Some hosts hide a server's instructions, so the first project of a session repeats what they say of recovery files.
pub(super) fn with_recovery_notice(workspace: &mut Workspace, mut reply: Value) -> Reply {
    if let Some(notice) = workspace.recovery_notice.take() {
        reply["recovery"] = notice.into();
    }
    Reply::json(reply)
}

#[derive(Deserialize, JsonSchema)]
struct New {
    /// The sprite's name. Default "Sprite1".
    sprite: Option<String>,
    /// Drop the open project's unsaved edits.
    #[serde(default)]
    discard: bool,
}

fn new(workspace: &mut Workspace, args: New, _: &Call) -> Result<Reply> {
    let project = Project::starter(given(&args.sprite).unwrap_or("Sprite1"))?;
    let reply = with_recovery_notice(workspace, opened("a new project".into(), &project));
    workspace.open(project, Origin::New, args.discard)?;
    Ok(reply)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Save {
    /// Default: the file that was opened or first saved.
    path: Option<String>,
    /// Replace a file that was not opened or saved here, or has changed since.
    #[serde(default)]
    overwrite: bool,
    /// 1 to 9. Default 6.
    #[schemars(range(max = 9))]
    compression_level: Option<u8>,
}

fn save(workspace: &mut Workspace, args: Save, call: &Call) -> Result<Reply> {
    let project = workspace.project()?.clone();
    let path = match given(&args.path) {
        Some(path) => match resolve_path(path)? {
            // Scratch's file picker offers no file without the extension.
            path if path.extension().is_none() && !path.exists() => path.with_extension("sb3"),
            path => path,
        },
        None => match workspace.path().context("The project has no file yet. Pass `path`, such as game.sb3.")? {
            // A Scratch 2 file was converted on opening, and the original is kept.
            path if project.is_converted() => path.with_extension("sb3"),
            path => path.to_owned(),
        },
    };
    let bytes = if has_extension(&path, "json") {
        let advice = "Pass a `path` that ends in .sb3";
        ensure!(!project.has_files(), "{} could not hold the costumes and sounds. {advice}.", path.display());
        project.to_json_text().into_bytes()
    } else {
        project.to_bytes(args.compression_level.filter(|&level| level > 0).unwrap_or(6))?
    };
    workspace.files.save(&path, &bytes, args.overwrite)?;
    workspace.mark_saved(Origin::File(path.clone()));

    let mut reply = json!({"saved": path.to_string_lossy(), "bytes": bytes.len(), "reloaded": 0});
    if let Ok(bridge) = Bridge::get() {
        let answers = call.block_on(bridge.load(Some(&path), bytes))?;
        reply["reloaded"] = answers.done.into();
        reply = answers.report(reply);
    }
    // No edit adds these, so they came with the project.
    let rejections = validate(&project).into_iter().filter(|problem| problem.kind == ProblemKind::Rejected);
    let rejections: Vec<_> = rejections.take(5).map(|problem| problem.to_string()).collect();
    if !rejections.is_empty() {
        reply["warning"] =
            "Scratch will not load this, for damage that it had when opened. Run `greenflag check --fix`.".into();
        reply["problems"] = rejections.into();
    }
    Ok(Reply::json(reply))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn info(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let project = workspace.project()?;
    Ok(Reply::json(json!({
        "path": workspace.path().map(|path| path.to_string_lossy()),
        "targets": names(project.targets(), Target::name),
        "sprites": names(sprites(project), Target::name),
        "extensions": project.extensions(),
        "unsavedEdits": workspace.has_unsaved_edits(),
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
    reply["costume"] = target.costumes().get(target.current_costume()).map(|costume| &*costume.name).into();
    reply["variables"] = target.variables().iter().map(|variable| (&*variable.name, &variable.value)).collect();
    reply["lists"] = (target.lists().iter())
        .map(|list| (&*list.name, list.items.iter().skip(args.list_offset).collect::<Value>()))
        .collect();
    Ok(Reply::json(reply).paging("Pass `listOffset` to read further into the lists."))
}

pub(super) fn sprite_summary(sprite: Target) -> Value {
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
    let mut summary = stage_settings(stage);
    summary["name"] = stage.name().into();
    summary["costumes"] = stage.costumes().into_iter().map(|it| asset(it.name, it.format, it.file_name)).collect();
    summary["sounds"] = stage.sounds().into_iter().map(|it| asset(it.name, it.format, it.file_name)).collect();
    summary
}

pub(super) fn stage_settings(stage: Target) -> Value {
    json!({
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
