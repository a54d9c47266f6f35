//! Making, opening, downloading and closing projects.

use std::{path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};
use greenflag_gobo::CONFIG_FILE;
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_site::Id;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Which, building, change, describe, find, real_path, registry};
use crate::{
    files::resolve_path,
    gobo::{self, registry::Entry},
    tools::{Tool, site::publish},
    workspace::Workspace,
};

pub(super) const BLANK: &str = "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"2\" height=\"2\"/>\n";
const STARTER: [(&str, &str); 4] = [
    ("stage.gs", "costumes \"assets/blank.svg\";\n"),
    ("main.gs", "costumes \"assets/blank.svg\";\n\nonflag {\n    say \"Hello, World!\";\n}\n"),
    ("assets/blank.svg", BLANK),
    (
        CONFIG_FILE,
        "# Sprites from back to front. Those left out go in front, in alphabetical order.\n# layers = [\"main\"]\n",
    ),
];

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("project_new", "Creates a goboscript project with one sprite, and makes it the active one.", new)
            .writes(),
        Tool::new("project_open", "Makes an existing goboscript folder the active project.", open),
        Tool::new(
            "project_download",
            "Decompiles an .sb3 or a project on scratch.mit.edu into a goboscript folder, and makes that active. \
             A later save makes a new project on the site.",
            download,
        )
        .writes()
        .destructive()
        .open_world(),
        Tool::new("project_list", "Lists the open goboscript projects.", list).read_only(),
        Tool::new("project_select", "Makes an open goboscript project the active one.", select),
        Tool::new("project_close", "Takes a goboscript project off the list. Its files and its site id stay.", close),
        Tool::new("project_info", "Describes a goboscript project: its sprites, its build and its site id.", info)
            .read_only(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct New {
    /// A folder that is new or empty.
    path: String,
    /// A project on the site for project_save_to_cloud to overwrite.
    published_project_id: Option<String>,
    /// Also run `git init`.
    #[serde(default)]
    git: bool,
}

fn new(workspace: &mut Workspace, args: New, call: &Call) -> Result<Reply> {
    let published_project_id = site_id(args.published_project_id)?;
    let dir = resolve_path(&args.path)?;
    gobo::ensure_free(&dir, false, "project_open")?;
    for (path, text) in STARTER.into_iter().chain(args.git.then_some((".gitignore", "*.sb3\n"))) {
        gobo::write_inside(&dir, &dir.join(path), text.as_bytes())?;
    }
    let mut summary = activate(workspace, call, &Entry { published_project_id, ..Entry::new(real_path(&args.path)?) });
    if args.git && !init_repository(&dir) {
        summary["warning"] = "The project was made, but `git init` failed. Is git installed?".into();
    }
    Ok(Reply::object(summary))
}

fn init_repository(dir: &Path) -> bool {
    Command::new("git").arg("init").current_dir(dir).output().is_ok_and(|output| output.status.success())
}

#[derive(Deserialize, JsonSchema)]
struct Open {
    /// The folder that holds stage.gs.
    path: String,
    /// A project on the site for project_save_to_cloud to overwrite. Default: the one it had.
    published_project_id: Option<String>,
}

fn open(workspace: &mut Workspace, args: Open, call: &Call) -> Result<Reply> {
    let dir = real_path(&args.path)?;
    ensure!(
        dir.join(CONFIG_FILE).is_file() || !greenflag_gobo::sprites(&dir).is_empty(),
        "{} is not a folder with a .gs file or {CONFIG_FILE}. Use project_new, or project_download for an .sb3.",
        dir.display()
    );
    let mut entry = registry(workspace).state.recall(&dir).cloned().unwrap_or_else(|| Entry::new(dir));
    entry.published_project_id = site_id(args.published_project_id)?.or(entry.published_project_id);
    Ok(Reply::object(activate(workspace, call, &entry)))
}

#[derive(Deserialize, JsonSchema)]
struct Download {
    /// The folder to write.
    path: String,
    /// A project's number or URL. Give this or sb3_path.
    project_id: Option<String>,
    sb3_path: Option<String>,
    /// Write into a folder that holds files, replacing those of the same names.
    #[serde(default)]
    overwrite: bool,
    /// Build the result. Default true.
    verify: Option<bool>,
}

fn download(workspace: &mut Workspace, args: Download, call: &Call) -> Result<Reply> {
    let dir = resolve_path(&args.path)?;
    gobo::ensure_free(&dir, args.overwrite, "`overwrite: true`")?;
    let (project, downloaded_from) = match [args.project_id, args.sb3_path].map(|it| it.filter(|it| !it.is_empty())) {
        [Some(id), None] => {
            let id = Id::project(&id)?;
            (publish::download(&mut workspace.website, id, call)?.1.project, Some(id.0))
        }
        [None, Some(path)] => {
            let path = resolve_path(&path)?;
            ensure!(path.is_file(), "{} is not a file. Give the path of an .sb3.", path.display());
            (gobo::open_original(&path, &dir)?, None)
        }
        _ => bail!("Give either `project_id` or `sb3_path`."),
    };
    let notes = gobo::decompile(&project, &dir)?;
    let mut entry = Entry { downloaded_from, ..Entry::new(real_path(&args.path)?) };
    let verified = args.verify.unwrap_or(true).then(|| building::build_and_write(&mut entry));
    Ok(Reply::object(json!({
        "project": activate(workspace, call, &entry),
        "compiles": verified.as_ref().map(Result::is_ok),
        "diagnostics": verified
            .map(|built| built.map_or_else(|error| format!("{error:#}"), |(build, _)| build.warnings))
            .filter(|text| !text.is_empty()),
        "note": Some(notes.join("\n")).filter(|note| !note.is_empty()),
    })))
}

fn list(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let entries = registry(workspace).state.open_projects.clone();
    let projects: Value = entries.iter().map(|entry| describe(workspace, entry)).collect();
    let active = registry(workspace).state.active_project.as_ref().map(|path| path.to_string_lossy());
    Ok(Reply::object(json!({"active": active, "projects": projects})))
}

#[derive(Deserialize, JsonSchema)]
struct Select {
    /// An open project's folder.
    path: String,
}

fn select(workspace: &mut Workspace, args: Select, call: &Call) -> Result<Reply> {
    let entry = find(workspace, Some(args.path))?;
    change(workspace, call, |state| state.active_project = Some(entry.path.clone()));
    Ok(Reply::object(describe(workspace, &entry)))
}

fn close(workspace: &mut Workspace, args: Which, call: &Call) -> Result<Reply> {
    let entry = find(workspace, args.path)?;
    change(workspace, call, |state| state.close(&entry));
    let active = match &registry(workspace).state.active_project {
        Some(path) => format!("Active project: '{}'.", path.display()),
        None => "No project is active.".to_owned(),
    };
    Ok(Reply::text(format!("Closed '{}' (files left on disk). {active}", entry.path.display())))
}

fn info(workspace: &mut Workspace, args: Which, _: &Call) -> Result<Reply> {
    let entry = find(workspace, args.path)?;
    Ok(Reply::object(describe(workspace, &entry)))
}

fn activate(workspace: &mut Workspace, call: &Call, entry: &Entry) -> Value {
    change(workspace, call, |state| {
        state.put(entry);
        state.active_project = Some(entry.path.clone());
    });
    describe(workspace, entry)
}

fn site_id(given: Option<String>) -> Result<Option<String>> {
    let id = given.filter(|id| !id.is_empty()).map(|id| Id::project(&id)).transpose();
    Ok(id.context("`published_project_id`")?.map(|id| id.to_string()))
}
