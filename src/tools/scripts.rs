//! Scripts as scratchblocks text.

use anyhow::{Result, anyhow, ensure};
use greenflag_mcp::{Call, REPLY_LIMIT, Reply, Resource};
use greenflag_notation::{self as notation, Diagnostic, Kind, Written};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{CORE, SB3, Tool};
use crate::workspace::Workspace;

/// Leaves room for the line that says how to go on.
const PAGE_BYTES: usize = REPLY_LIMIT - 2_000;
const GUIDE_URI: &str = "greenflag://notation";

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_read_scripts", "Reads the scripts of one target, or of all, as scratchblocks text.", read)
            .sets(&[CORE, SB3])
            .read_only(),
        Tool::new(
            "sb3_write_scripts",
            "Adds scripts as scratchblocks text, creating their variables, lists and messages. One block a line, \
             `end` after a C block, a blank line only between scripts:\n\
             when green flag clicked\nforever\nif <(score) > (9)> then\nsay [Won]\nbroadcast (over v)\nend\nend\n\n\
             define hop (n) <fast> :: warp\nset [speed v] to (n) :: local\n\
             `:: local` is for this sprite only, `:: warp` is no screen refresh. Guide: greenflag://notation",
            write,
        )
        .sets(&[CORE, SB3]),
        Tool::new(
            "sb3_edit_scripts",
            "Replaces one passage of a target's text, as sb3_read_scripts gives it. Other scripts are untouched.",
            edit,
        )
        .sets(&[CORE, SB3]),
    ]
}

pub fn guide() -> Resource {
    Resource {
        uri: GUIDE_URI.into(),
        name: "notation".into(),
        description: "How to write Scratch scripts as scratchblocks text.".into(),
        mime_type: "text/markdown",
        text: Box::new(|| notation::GUIDE.into()),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    /// A sprite or "Stage". Default all.
    target: Option<String>,
    /// Where to go on, as the last page says.
    #[serde(default)]
    offset: usize,
}

fn read(workspace: &mut Workspace, args: Read, _: &Call) -> Result<Reply> {
    let text = match args.target.as_deref().filter(|name| !name.is_empty()) {
        Some(name) => notation::print(workspace.target(name)?),
        None => notation::print_project(workspace.project()?),
    };
    ensure!(args.offset <= text.len(), "`offset` is past the end of the text, which has {} bytes.", text.len());
    let start = text.floor_char_boundary(args.offset);
    let page = first_page(&text[start..]);
    let end = start + page.len();
    Ok(Reply::text(match end < text.len() {
        // This is no comment, so a page that is written back as if it were the whole is refused.
        true => format!("{page}\nShown up to byte {end} of {}. For the rest, pass offset: {end}", text.len()),
        false => page.to_owned(),
    }))
}

/// As much as fits in a reply, up to the end of a script if one is near, or else of a line.
fn first_page(text: &str) -> &str {
    if text.len() <= PAGE_BYTES {
        return text;
    }
    let most = &text[..text.floor_char_boundary(PAGE_BYTES)];
    let after = |end: &str| most.rfind(end).map(|at| at + end.len()).filter(|&at| at > PAGE_BYTES / 2);
    &most[..after("\n\n").or_else(|| after("\n")).unwrap_or(most.len())]
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    /// A sprite or "Stage".
    target: String,
    text: String,
    /// Default append. `replace` removes all of the target's scripts first.
    mode: Option<Mode>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Append,
    Replace,
}

fn write(workspace: &mut Workspace, args: Write, _: &Call) -> Result<Reply> {
    let mode = if matches!(args.mode, Some(Mode::Replace)) { notation::Mode::Replace } else { notation::Mode::Append };
    let target = workspace.target(&args.target)?.index();
    let written = workspace.edit(format!("write scripts of {}", args.target), |project| {
        notation::write(project, target, &args.text, mode).map_err(refusal)
    })?;
    Ok(reply(&args.target, &written))
}

#[derive(Deserialize, JsonSchema)]
struct Edit {
    target: String,
    /// Part of a line, or whole lines. It must occur once.
    old: String,
    /// Empty to delete the passage.
    #[serde(default)]
    new: String,
}

fn edit(workspace: &mut Workspace, args: Edit, _: &Call) -> Result<Reply> {
    let target = workspace.target(&args.target)?.index();
    let written = workspace.edit(format!("edit scripts of {}", args.target), |project| {
        notation::edit(project, target, &args.old, &args.new).map_err(refusal)
    })?;
    Ok(reply(&args.target, &written))
}

fn refusal(error: notation::Error) -> anyhow::Error {
    anyhow!("Nothing was changed:\n{error}")
}

fn reply(target: &str, written: &Written) -> Reply {
    let mut reply = json!({"target": target, "scripts": written.scripts});
    let kinds = [
        ("variables", Kind::Variable, false),
        ("lists", Kind::List, false),
        ("messages", Kind::Message, false),
        ("spriteVariables", Kind::Variable, true),
        ("spriteLists", Kind::List, true),
    ];
    for (key, kind, local) in kinds {
        let created = written.created.iter().filter(|it| it.kind == kind && it.local == local);
        if let names @ [_, ..] = &created.map(|it| &it.name).collect::<Vec<_>>()[..] {
            reply["created"][key] = json!(names);
        }
    }
    if !written.extensions.is_empty() {
        reply["extensionsEnabled"] = json!(written.extensions);
    }
    if !written.warnings.is_empty() {
        reply["warnings"] = written.warnings.iter().map(Diagnostic::to_string).collect();
    }
    Reply::json(reply)
}
