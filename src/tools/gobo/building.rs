//! Building a project, and describing the result.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use greenflag_gobo::Build;
use greenflag_mcp::{Call, Reply};
use greenflag_sb3::{Asset, Project, Target, catalogue, tree::Operand};
use greenflag_site::limits::{ASSET_BYTES, PROJECT_JSON_BYTES};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Which, change, describe, find};
use crate::{
    gobo::{self, registry::Entry},
    tools::Tool,
    workspace::{Origin, Workspace},
};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "project_build",
            "Compiles a goboscript project to <folder>/<folder>.sb3 and opens that, ready for sb3_vm_load. \
             Reports every error at once.",
            build,
        )
        .writes(),
        Tool::new(
            "project_summary",
            "Describes the last build: targets, assets, and what Scratch would refuse.",
            summary,
        )
        .read_only(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct BuildArgs {
    #[serde(flatten)]
    which: Which,
    /// Open the result even if the open .sb3 project has unsaved edits.
    #[serde(default)]
    discard: bool,
}

fn build(workspace: &mut Workspace, args: BuildArgs, call: &Call) -> Result<Reply> {
    let mut entry = find(workspace, args.which.path)?;
    let (Build { project, warnings }, path) = build_and_write(&mut entry)?;
    change(workspace, call, |state| state.put(&entry));
    let (extensions, foreign) = extensions(&project);
    // It has no file of its own, or block edits could be saved where the next build would replace them.
    let opened = workspace.open(project, Origin::New, args.discard);
    let outcome = match &opened {
        Ok(()) => "It is now the open project: call sb3_vm_load to play it.".to_owned(),
        Err(refusal) => format!("It was not opened. {refusal}"),
    };
    Ok(Reply::object(json!({
        "sb3_path": path.to_string_lossy(),
        "output": format!("Built {}. {outcome}\n\n{warnings}", path.display()).trim_end(),
        "opened": opened.is_ok(),
        "extensions": extensions,
        "turbowarp_only_extensions": foreign,
        "is_scratch_compatible": entry.is_scratch_compatible,
    })))
}

pub(super) fn build_and_write(entry: &mut Entry) -> Result<(Build, PathBuf)> {
    let build = gobo::build(&entry.path)?;
    let path = gobo::write_build(&entry.path, &build)?;
    entry.is_scratch_compatible = extensions(&build.project).1.is_empty();
    Ok((build, path))
}

pub(super) fn last_build(entry: &Entry) -> Result<(Project, PathBuf)> {
    let path = gobo::output_path(&entry.path)?;
    ensure!(path.is_file(), "{} has not been built. Call project_build first.", entry.path.display());
    Ok((Project::open(&path)?, path))
}

/// All that the project's blocks use, and those of them that Scratch lacks.
fn extensions(project: &Project) -> (Vec<String>, Vec<String>) {
    let blocks =
        project.targets().filter_map(|target| target.json()["blocks"].as_object()).flat_map(|all| all.values());
    let used: BTreeSet<_> = blocks.filter_map(|block| catalogue::extension_of(block["opcode"].as_str()?)).collect();
    let foreign = used.iter().filter(|&&id| catalogue::extensions().all(|built_in| built_in != id));
    (used.iter().map(ToString::to_string).collect(), foreign.map(ToString::to_string).collect())
}

fn summary(workspace: &mut Workspace, args: Which, _: &Call) -> Result<Reply> {
    let entry = find(workspace, args.path)?;
    let (project, path) = last_build(&entry)?;
    let mut targets: Vec<_> = project.targets().collect();
    targets.sort_by_key(|target| (!target.is_stage(), target.layer_order().unwrap_or_default() as u64));
    let mut users: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for target in &targets {
        let costumes = target.costumes().into_iter().map(|costume| costume.file_name);
        for file in costumes.chain(target.sounds().into_iter().map(|sound| sound.file_name)) {
            users.entry(file).or_default().insert(target.name());
        }
    }
    let size = |file: &str| project.asset(file).map_or(0, |asset| asset.size());
    let mut assets: Vec<_> = users.into_iter().collect();
    assets.sort_by_key(|(file, _)| Reverse(size(file)));

    let (json, (extensions, foreign)) = (project.to_json_text(), extensions(&project));
    let stale = is_stale(&entry.path, &path, &json);
    let mut unused = Vec::new();
    find_unused(&entry.path, Path::new("assets"), &project, &mut unused);
    let large: Vec<_> =
        assets.iter().map(|(file, _)| file.as_str()).filter(|file| size(file) > ASSET_BYTES as u64).collect();
    let warnings = [
        stale.then(|| "The sources have changed since this build. Call project_build.".to_owned()),
        (!unused.is_empty()).then(|| format!("Unused assets: {}.", unused.join(", "))),
        (!large.is_empty()).then(|| format!("Over Scratch's limit of {ASSET_BYTES} bytes: {}.", large.join(", "))),
        (json.len() > PROJECT_JSON_BYTES)
            .then(|| format!("project.json has {} bytes, and Scratch takes {PROJECT_JSON_BYTES}.", json.len())),
        (!foreign.is_empty()).then(|| format!("Scratch lacks these extensions: {}.", foreign.join(", "))),
    ];
    let targets: Vec<Value> = targets.into_iter().map(describe_target).collect();
    Ok(Reply::object(json!({
        "project": describe(workspace, &entry),
        "sb3_path": path.to_string_lossy(),
        "sb3_kb": kilobytes(path.metadata()?.len()),
        "stale": stale,
        "total_blocks": targets.iter().filter_map(|target| target["blocks"].as_u64()).sum::<u64>(),
        "extensions": extensions,
        "turbowarp_only_extensions": foreign,
        "global_variables": targets[0]["variables"],
        "global_lists": targets[0]["lists"],
        "targets": targets,
        "assets": Value::from_iter(
            assets.iter().map(|(file, users)| json!({"filename": file, "kb": kilobytes(size(file)), "used_by": users}))
        ),
        "warnings": Value::from_iter(warnings.into_iter().flatten()),
    })))
}

fn describe_target(target: Target) -> Value {
    let (scripts, mut blocks) = (target.scripts(), 0);
    for script in &scripts {
        script.visit(&mut |block| {
            let is_reporter = |operand: &&Operand| matches!(operand, Operand::Variable(_) | Operand::List(_));
            let reporters = block.inputs.iter().filter_map(|input| input.value.as_ref()).filter(is_reporter);
            blocks += usize::from(!block.shadow) + reporters.count();
        });
    }
    json!({
        "name": target.name(),
        "is_stage": target.is_stage(),
        "layer_order": target.json()["layerOrder"],
        "blocks": blocks,
        "scripts": scripts.len(),
        "costumes": Value::from_iter(target.costumes().into_iter().map(|it| it.name)),
        "sounds": Value::from_iter(target.sounds().into_iter().map(|it| it.name)),
        "variables": Value::from_iter(target.variables().into_iter().map(|it| it.name)),
        "lists": Value::from_iter(target.lists().into_iter().map(|it| it.name)),
    })
}

/// Builds are reproducible, so building again finds a change in any file that the project reads.
fn is_stale(dir: &Path, built: &Path, built_json: &str) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    greenflag_gobo::sprites(dir).iter().any(|stem| modified(&dir.join(format!("{stem}.gs"))) > modified(built))
        || !gobo::build(dir).is_ok_and(|again| again.project.to_json_text() == built_json)
}

/// Adds the pictures and sounds below `folder` that the project does not hold.
fn find_unused(dir: &Path, folder: &Path, project: &Project, unused: &mut Vec<String>) {
    let mut entries: Vec<_> = fs::read_dir(dir.join(folder)).into_iter().flatten().flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let (path, Ok(kind)) = (folder.join(entry.file_name()), entry.file_type()) else { continue };
        let format = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let kinds = [greenflag_gobo::AssetKind::Costume, greenflag_gobo::AssetKind::Sound];
        if kind.is_dir() {
            find_unused(dir, &path, project, unused);
        } else if kind.is_file()
            && kinds.iter().any(|kind| kind.formats().contains(&format.as_str()))
            && fs::read(entry.path())
                .is_ok_and(|bytes| project.asset(&format!("{}.{format}", Asset::id_of(&bytes))).is_none())
        {
            unused.push(path.to_string_lossy().into_owned());
        }
    }
}

/// To one decimal place.
fn kilobytes(bytes: u64) -> f64 {
    (bytes as f64 / 102.4).round() / 10.0
}
