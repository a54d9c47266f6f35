//! The `spy_*` tools: console Python as ScratchPy Studio blocks.

mod python;
mod store;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use greenflag_mcp::{Call, NoArgs, Reply, suggest};
use greenflag_spy::{CATEGORIES, Project, Report, limits::MAX_SOURCE_BYTES, module_name};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{SPY, Tool, resolve_path};
use crate::workspace::{Origin, Workspace};

pub fn tools() -> Vec<Tool> {
    let write = "Converts Python into ScratchPy blocks in a tab, and saves. What no block means exactly stays Python.";
    let export = "Compiles a tab of beginner's Python to real Scratch blocks, as the open Scratch project. Takes numbers, \
        text, lists, loops, functions, print, input, random and turtle; names any line that Scratch cannot do.";
    let mut tools = vec![
        Tool::new(
            "spy_open_project",
            "Opens or creates a .spy file: ScratchPy Studio blocks for console Python.",
            open,
        ),
        Tool::new("spy_project_overview", "Summarises the open .spy project.", overview).read_only(),
        Tool::new("spy_read_blocks", "Outlines the blocks of a tab.", read_blocks).read_only(),
        Tool::new("spy_read_code", "Gives the Python of a tab.", read_code).read_only(),
        Tool::new("spy_write_python", write, write_python).writes().destructive(),
        Tool::new("spy_import_python_file", "Converts a .py file into the tab named after it, and saves.", import_file)
            .writes()
            .destructive(),
        Tool::new("spy_delete_file", "Removes a tab and saves. Its .py stays on disk.", delete_file)
            .writes()
            .destructive(),
        Tool::new("spy_set_variable", "Creates a variable or list, or sets a start value, and saves.", set_variable)
            .writes(),
        Tool::new("spy_list_block_types", "Lists the kinds of ScratchPy block, with their Python.", block_types)
            .read_only(),
        Tool::new("spy_remove_package_blocks", "Removes a module's blocks. Those in use become Python.", remove_pack)
            .writes(),
        Tool::new("spy_export_sb3", export, export_sb3),
    ];
    tools.extend(python::tools());
    tools.into_iter().map(|tool| tool.sets(&[SPY])).collect()
}

/// The tab of that name, or the first for an empty one.
fn find_tab(project: &Project, name: &str) -> Result<usize> {
    let names = || project.tabs.iter().map(|tab| &tab.name);
    let converted = || names().position(|known| *known == tab_name(name));
    let found = if name.is_empty() { Some(0) } else { names().position(|known| known == name).or_else(converted) };
    found.with_context(|| format!("There is no tab named {name:?}. {}", suggest(name, names())))
}

fn tab_name(given: &str) -> String {
    module_name(if given.is_empty() { "main" } else { given.strip_suffix(".py").unwrap_or(given) })
}

#[derive(Deserialize, JsonSchema)]
struct Open {
    /// A .spy file. The Python of each tab is written beside it.
    path: String,
}

fn open(workspace: &mut Workspace, args: Open, call: &Call) -> Result<Reply> {
    let path = resolve_path(&args.path)?;
    let reply = if path.exists() {
        format!("Opened {} with {} tab(s).", path.display(), store::read(&path)?.tabs.len())
    } else {
        call.check_may_write()?;
        ensure!(
            path.extension().is_none_or(|ending| ending != "py"),
            "A project cannot be a .py file. End its name in .spy."
        );
        store::save(&path, &Project::default())?;
        format!("Created a new project at {}", path.display())
    };
    workspace.spy_file = Some(path);
    Ok(Reply::text(reply))
}

fn overview(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let path = workspace.spy_file.as_deref();
    let [file, folder] =
        [path, path.and_then(Path::parent)].map(|path| path.map_or("(not saved yet)".into(), Path::to_string_lossy));
    let overview = store::current(workspace)?.overview();
    Ok(Reply::text(format!("project: {file}\nfolder for the generated .py files: {folder}\n\n{overview}")))
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    /// The tab. Default: the first.
    #[serde(default)]
    file: String,
    /// The number of lines to skip.
    #[serde(default)]
    offset: usize,
}

fn page(text: &str, offset: usize) -> Reply {
    Reply::text(text.split_inclusive('\n').skip(offset).collect::<String>())
        .paging("Pass `offset` to skip the lines read.")
}

fn read_blocks(workspace: &mut Workspace, args: Read, _: &Call) -> Result<Reply> {
    let project = store::current(workspace)?;
    Ok(page(&project.outline(&project.tabs[find_tab(&project, &args.file)?]), args.offset))
}

fn read_code(workspace: &mut Workspace, args: Read, _: &Call) -> Result<Reply> {
    let project = store::current(workspace)?;
    Ok(page(&project.python(&project.tabs[find_tab(&project, &args.file)?]), args.offset))
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    source: String,
    /// The tab. Default: main.
    #[serde(default)]
    file: String,
    /// Default true. False keeps a tab of that name, and numbers the new one.
    replace: Option<bool>,
}

fn write_python(workspace: &mut Workspace, args: Write, _: &Call) -> Result<Reply> {
    let (source, name) = (store::without_seal(&args.source), tab_name(&args.file));
    store::edit(workspace, |project| {
        Ok(describe(&project.write_python(source, &name, args.replace.unwrap_or(true))?))
    })
}

fn describe(report: &Report) -> String {
    let Report { tab, blocks, statements, python_lines, python_expressions, packages } = report;
    let chunks = python_lines.len();
    let mut text = format!("Built {blocks} blocks in the '{tab}' tab ({chunks} chunks kept as plain Python).");
    if chunks + python_expressions > 0 {
        text += &format!("\nnotes: {} of {statements} statements became blocks", statements - chunks);
    }
    if chunks > 0 {
        let lines: Vec<_> = python_lines.iter().take(20).map(usize::to_string).collect();
        text +=
            &format!("; no block means the same as line {}{}", lines.join(", "), if chunks > 20 { ", …" } else { "" });
    }
    if *python_expressions > 0 {
        text += &format!("; {python_expressions} expression(s) stay Python inside their blocks");
    }
    if !packages.is_empty() {
        text += &format!("\npackages this needs: {}", packages.join(", "));
    }
    text
}

#[derive(Deserialize, JsonSchema)]
struct Import {
    /// A Python file in UTF-8. It is never changed.
    path: String,
}

fn import_file(workspace: &mut Workspace, args: Import, call: &Call) -> Result<Reply> {
    let path = resolve_path(&args.path)?;
    let source = store::read_text(&path, MAX_SOURCE_BYTES as u64)?;
    let file = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    write_python(workspace, Write { source, file, replace: None }, call)
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    /// The tab. An empty name means the first.
    file: String,
}

fn delete_file(workspace: &mut Workspace, args: Delete, _: &Call) -> Result<Reply> {
    store::edit(workspace, |project| {
        Ok(format!("Removed the tab {}", project.remove_tab(find_tab(project, &args.file)?).name))
    })
}

#[derive(Deserialize, JsonSchema)]
struct SetVariable {
    name: String,
    /// Python for the start value, so text needs quotes. Default 0. A list starts empty.
    #[serde(default)]
    value: String,
    /// "variable" (the default) or "list".
    #[serde(default)]
    kind: String,
}

fn set_variable(workspace: &mut Workspace, args: SetVariable, _: &Call) -> Result<Reply> {
    let value = Some(args.value.trim()).filter(|value| !value.is_empty()).unwrap_or("0");
    let (kind, start) = if args.kind == "list" { ("list", None) } else { ("variable", Some(value)) };
    store::edit(workspace, |project| {
        let name = args.name.trim();
        let changed =
            project.declare(name, start)?.into_iter().map(|tab| format!("\nThe tab {tab} now starts it at {value}."));
        Ok(format!("{kind} {name} is ready.{}", changed.collect::<String>()))
    })
}

#[derive(Deserialize, JsonSchema)]
struct BlockTypes {
    /// events, control, operators, text, sound, variables, lists, files, web, functions, python or packages.
    #[serde(default)]
    category: String,
}

fn block_types(workspace: &mut Workspace, args: BlockTypes, _: &Call) -> Result<Reply> {
    let category = args.category.trim().to_lowercase();
    if !category.is_empty() && !CATEGORIES.contains(&category.as_str()) {
        bail!("There is no category {category:?}. {}", suggest(&category, CATEGORIES));
    }
    let only = Some(category.as_str()).filter(|category| !category.is_empty());
    Ok(Reply::text(store::current(workspace)?.block_types(only)).paging("Pass a `category`."))
}

#[derive(Deserialize, JsonSchema)]
struct Module {
    /// As it is imported, such as statistics or os.path.
    module: String,
}

fn remove_pack(workspace: &mut Workspace, Module { module }: Module, _: &Call) -> Result<Reply> {
    store::edit(workspace, |project| {
        let outcome = if project.remove_pack(&module)? { "Removed the" } else { "There are no" };
        Ok(format!("{outcome} blocks for {module}"))
    })
}

#[derive(Deserialize, JsonSchema)]
struct Export {
    /// The tab. Default: the first.
    #[serde(default)]
    file: String,
    /// Also save the Scratch project as this .sb3 file.
    #[serde(default)]
    path: String,
    /// Replace a file that was not opened or saved here.
    #[serde(default)]
    overwrite: bool,
    /// Drop the unsaved edits of the open Scratch project.
    #[serde(default)]
    discard: bool,
}

fn export_sb3(workspace: &mut Workspace, args: Export, call: &Call) -> Result<Reply> {
    workspace.ensure_replaceable(args.discard)?;
    let project = store::current(workspace)?;
    let tab = &project.tabs[find_tab(&project, &args.file)?];
    let exported = project.export(tab)?;
    let (origin, place) = if args.path.is_empty() {
        (Origin::New, "sb3_save_project writes it to a file.".to_owned())
    } else {
        call.check_may_write()?;
        let path = resolve_path(&args.path)?;
        workspace.files.save(&path, &exported.to_bytes(6)?, args.overwrite)?;
        let place = format!("It is saved as {}", path.display());
        (Origin::File(path), place)
    };
    workspace.open(exported, origin, args.discard)?;
    Ok(Reply::text(format!(
        "The tab {} is now the open Scratch project. The green flag runs it, and it prints to the list `output`. {place}",
        tab.name
    )))
}
