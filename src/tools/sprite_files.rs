//! Moving a sprite between projects as a `.sprite3` file.

use anyhow::Result;
use greenflag_mcp::{Call, Reply};
use greenflag_sb3::{limits::MAX_PROJECT_BYTES, read_file};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{SB3, Tool, editing::given, project::project_path, resolve_path};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_import_sprite", "Adds the sprite in a .sprite3 or .sprite2 file to the open project.", import)
            .sets(&[SB3]),
        Tool::new(
            "sb3_export_sprite",
            "Writes a sprite, with its scripts, costumes and sounds, to a .sprite3 file.",
            export,
        )
        .sets(&[SB3])
        .writes(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Import {
    path: String,
    /// Default: its own name, numbered if that is taken.
    name: Option<String>,
}

fn import(workspace: &mut Workspace, args: Import, _: &Call) -> Result<Reply> {
    let bytes = read_file(&project_path(&args.path)?, MAX_PROJECT_BYTES)?;
    let label = format!("import {}", args.path);
    let imported = workspace.edit(label, |project| Ok(project.import_sprite(bytes, given(&args.name))?))?;
    let renamed = imported.renamed.iter().map(|(kind, old, new)| format!("{kind} {old:?} to {new:?}"));
    let created = imported.bound.declared.iter().map(|(kind, name, _)| format!("{kind} {name:?}"));
    Ok(Reply::json(json!({
        "imported": workspace.project()?.target_at(imported.index).name(),
        "renamed": Value::from_iter(renamed),
        "created": Value::from_iter(created),
        "missingFiles": imported.missing_files,
    })))
}

#[derive(Deserialize, JsonSchema)]
struct Export {
    /// The sprite's name.
    name: String,
    /// The file to write, such as Cat.sprite3.
    path: String,
    /// Replace a file that was not written here, or has changed since.
    #[serde(default)]
    overwrite: bool,
}

fn export(workspace: &mut Workspace, args: Export, _: &Call) -> Result<Reply> {
    let bytes = workspace.project()?.export_sprite(workspace.target(&args.name)?.index())?;
    let path = resolve_path(&args.path)?;
    // A project that was opened here could otherwise be replaced unasked.
    let is_sprite_file = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sprite3"));
    anyhow::ensure!(is_sprite_file, "Give a path that ends in .sprite3.");
    workspace.files.save(&path, &bytes, args.overwrite)?;
    Ok(Reply::json(json!({"exported": args.name, "path": path.to_string_lossy(), "bytes": bytes.len()})))
}
