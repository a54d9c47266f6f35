//! Projects as folders for git.

use anyhow::{Result, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_sb3::{Project, Target};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{SB3, Tool, editing::given, project::project_path, resolve_path};
use crate::{unpacked, workspace::Workspace};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_git_unpack",
            "Unpacks a project file to a folder: an indented project.json and assets/.",
            unpack,
        )
        .sets(&[SB3])
        .writes(),
        Tool::new("sb3_git_pack", "Packs a folder's project.json, and the assets that it names, into an .sb3.", pack)
            .sets(&[SB3])
            .writes(),
        Tool::new(
            "sb3_git_diff",
            "Counts what an unpacked folder holds, and shows how it differs from another project.",
            diff,
        )
        .sets(&[SB3])
        .read_only(),
    ]
}

fn guard(overwrite: bool) -> Option<&'static str> {
    (!overwrite).then_some("`overwrite: true`")
}

#[derive(Deserialize, JsonSchema)]
struct Unpack {
    sb3_path: String,
    out_dir: String,
    /// Replace files that were not written here, or have changed since.
    #[serde(default)]
    overwrite: bool,
}

fn unpack(workspace: &mut Workspace, args: Unpack, _: &Call) -> Result<Reply> {
    let project = workspace.files.open_project(&project_path(&args.sb3_path)?)?;
    let folder = resolve_path(&args.out_dir)?;
    Ok(Reply::text(unpacked::unpack(&project, &folder, &mut workspace.files, guard(args.overwrite))?))
}

#[derive(Deserialize, JsonSchema)]
struct Pack {
    project_dir: String,
    sb3_path: String,
    /// Replace a file that was not opened or written here, or has changed since.
    #[serde(default)]
    overwrite: bool,
}

fn pack(workspace: &mut Workspace, args: Pack, _: &Call) -> Result<Reply> {
    let (folder, output) = (resolve_path(&args.project_dir)?, resolve_path(&args.sb3_path)?);
    let report = unpacked::pack(&folder, &output, &mut workspace.files, guard(args.overwrite))?;
    // Otherwise a later save of the open project would replace the packed one unasked.
    if workspace.path() == Some(&output) {
        workspace.files.forget(&output);
    }
    Ok(Reply::text(report))
}

#[derive(Deserialize, JsonSchema)]
struct Diff {
    project_dir: String,
    /// An earlier version, as a file or a folder. Changed scripts are shown as text.
    against: Option<String>,
}

fn diff(_: &mut Workspace, args: Diff, _: &Call) -> Result<Reply> {
    let folder = resolve_path(&args.project_dir)?;
    ensure!(!folder.is_file(), "`project_dir` takes an unpacked folder. sb3_git_unpack makes one of this file.");
    let project = Project::open_folder(&folder)?;
    let mut text: String = project.targets().map(counts).collect();
    text += &format!("{} loose asset files.", Project::files_in_folder(&folder).len());
    if let Some(path) = given(&args.against).map(resolve_path).transpose()? {
        ensure!(path.is_dir() || path.is_file(), "{} is neither a file nor a folder.", path.display());
        let changes = greenflag_review::diff(&Project::open(&path)?, &project);
        text.extend(["\n\n", if changes.is_empty() { "No differences." } else { &changes }]);
    }
    Ok(Reply::text(text).paging("`greenflag diff` prints all of it."))
}

fn counts(target: Target) -> String {
    let blocks = target.json()["blocks"].as_object().map_or(0, |blocks| blocks.len());
    let (costumes, sounds) = (target.costumes().len(), target.sounds().len());
    format!("{}: {blocks} blocks, {costumes} costumes, {sounds} sounds\n", target.name())
}
