//! The tools that start a Python.

use std::{
    env,
    io::Write,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_spy::{
    INSPECT_SCRIPT, Requirement, is_module_path,
    limits::MAX_FILE_BYTES,
    process::{self, Outcome},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Module, Tool, find_tab, store};
use crate::{files::resolve_path, workspace::Workspace};

const PIP: [&str; 4] = ["-m", "pip", "--disable-pip-version-check", "--no-input"];

pub fn tools() -> Vec<Tool> {
    let runs_code = |tool: Tool| tool.writes().destructive().open_world();
    let install = "Installs a package into the project's own virtual environment, and adds its blocks. Asks first.";
    vec![
        runs_code(Tool::new(
            "spy_run",
            "Runs a tab's Python in the project's folder, with the user's rights.",
            run_tab,
        )),
        Tool::new("spy_list_packages", "Lists the Python packages that the project can import.", list_packages)
            .read_only(),
        runs_code(Tool::new("spy_install_package", install, install_package)).asks(),
        runs_code(Tool::new(
            "spy_add_package_blocks",
            "Imports a module, which runs it, and makes blocks of it.",
            add_pack,
        )),
    ]
}

/// The project's virtual environment, which exists once a package has been installed.
fn environment(project: &Path) -> PathBuf {
    project.with_extension("venv")
}

fn environment_python(project: &Path) -> PathBuf {
    environment(project).join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
}

fn interpreter(project: Option<&Path>) -> Result<PathBuf> {
    if let Some(python) = project.map(environment_python).filter(|python| python.is_file()) {
        return Ok(python);
    }
    let on_path = |name: &str| {
        let folders = env::var_os("PATH")?;
        let files = env::split_paths(&folders).map(|folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX)));
        files.into_iter().find(|file| file.is_absolute() && file.is_file())
    };
    if let Some(chosen) = env::var("GREENFLAG_PYTHON").ok().filter(|chosen| !chosen.is_empty()) {
        let found = Some(resolve_path(&chosen)?).filter(|file| file.is_file()).or_else(|| on_path(&chosen));
        return found
            .with_context(|| format!("No Python was found: GREENFLAG_PYTHON is {chosen}, which does not exist."));
    }
    // On Windows, python3 is usually a link to the Store.
    let names = if cfg!(windows) { ["py", "python"] } else { ["python3", "python"] };
    let advice = "Install Python 3 on the PATH, or set GREENFLAG_PYTHON. Converting and exporting work without one";
    names.into_iter().find_map(on_path).with_context(|| format!("No Python was found. {advice}."))
}

fn execute(command: Command, input: &str, seconds: f64, call: &Call) -> Result<Outcome> {
    let program = Path::new(command.get_program()).display().to_string();
    let outcome = process::run(command, input, Duration::from_secs_f64(seconds), call.cancellation());
    call.check_cancelled()?;
    outcome.with_context(|| format!("Cannot start {program}"))
}

/// Runs one of Python's own tools. `-I` keeps a tab named like a standard module from standing in for it.
fn tool(python: &Path, arguments: &[&str], seconds: f64, call: &Call) -> Result<Outcome> {
    let mut command = Command::new(python);
    command.arg("-I").args(arguments);
    execute(command, "", seconds, call)
}

/// The end of what a failed process said.
fn complaint(outcome: &Outcome) -> &str {
    let text = if outcome.errors.is_empty() { &outcome.output } else { &outcome.errors };
    if outcome.code.is_none() {
        "It ran out of time."
    } else {
        &text[text.floor_char_boundary(text.len().saturating_sub(1500))..]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Run {
    /// The tab. Default: the first.
    #[serde(default)]
    file: String,
    /// What the program reads, a line for each `input()`.
    #[serde(default)]
    stdin: String,
    /// Seconds. Default 30.
    #[serde(default)]
    #[schemars(range(min = 0, max = 3600))]
    timeout: f64,
}

fn run_tab(workspace: &mut Workspace, args: Run, call: &Call) -> Result<Reply> {
    let project = store::current(workspace)?;
    let tab = &project.tabs[find_tab(&project, &args.file)?];
    let mut command = Command::new(interpreter(workspace.spy_file.as_deref())?);
    let (path, note) = store::location(workspace)?;
    let folder = path.parent().context("The project has no folder.")?;
    let mut foreign = store::write_python(&path, &project)?;
    let file = store::python_file(&path, tab);
    // Where the tab's own name is taken, its code runs from a file beside that one.
    let mut stand_in = None;
    if foreign.contains(&file) {
        let mut copy = tempfile::Builder::new().prefix(".tab-").suffix(".py").tempfile_in(folder)?;
        copy.write_all(project.python(tab).as_bytes())?;
        stand_in = Some(copy.into_temp_path());
        foreign.retain(|other| *other != file);
    }
    command.arg(stand_in.as_deref().unwrap_or(&file)).current_dir(folder);
    let seconds = if args.timeout > 0.0 { args.timeout } else { 30.0 };
    let outcome = execute(command, &args.stdin, seconds, call)?;
    let mut text = match outcome.code {
        Some(code) => format!("exit code {code}"),
        None => format!("The program was still running after the time limit of {seconds} s, and was stopped."),
    };
    text += &(note + &store::foreign_note(&foreign));
    for (heading, stream) in [("output", outcome.output), ("errors", outcome.errors)] {
        if !stream.is_empty() {
            text += &format!("\n\n{heading}:\n{stream}");
        }
    }
    Ok(Reply::text(text))
}

fn list_packages(workspace: &mut Workspace, _: NoArgs, call: &Call) -> Result<Reply> {
    let outcome = tool(&interpreter(workspace.spy_file.as_deref())?, &[&PIP[..], &["list"]].concat(), 120.0, call)?;
    ensure!(outcome.code == Some(0), "pip failed:\n{}", complaint(&outcome));
    Ok(Reply::text(outcome.output))
}

#[derive(Deserialize, JsonSchema)]
struct Install {
    /// A package name with an optional version, such as requests==2.32.3.
    name: String,
}

fn install_package(workspace: &mut Workspace, args: Install, call: &Call) -> Result<Reply> {
    let package = Requirement::parse(&args.name)?;
    let base = interpreter(workspace.spy_file.as_deref())?;
    let place = workspace
        .spy_file
        .as_deref()
        .map_or("a new environment".into(), |path| environment(path).display().to_string());
    call.confirm(format!(
        "Install the Python package {} into {place}? Its code will run on this computer.",
        package.text
    ))?;
    let (path, note) = store::location(workspace)?;
    let python = environment_python(&path);
    if !python.is_file() {
        let folder = environment(&path);
        ensure!(
            !folder.exists(),
            "{} is not a working virtual environment. Move it away and try again.",
            folder.display()
        );
        // What the project could import before stays within reach. pip never changes it from inside an environment.
        let made = tool(&base, &["-m", "venv", "--system-site-packages", &folder.to_string_lossy()], 300.0, call);
        if !made.as_ref().is_ok_and(|outcome| outcome.code == Some(0)) {
            let _ = std::fs::remove_dir_all(&folder);
            bail!("Cannot create a virtual environment:\n{}", complaint(&made?));
        }
    }
    let outcome = tool(&python, &[&PIP[..], &["install", "--", &package.text]].concat(), 900.0, call)?;
    if outcome.code != Some(0) {
        return Ok(Reply::text(format!("pip failed:\n{}{note}", complaint(&outcome))));
    }
    let lines: Vec<_> = outcome.output.lines().collect();
    let added = inspect(workspace, &package.module, call)?;
    Ok(Reply::text(format!("{}\n{added}{note}", lines[lines.len().saturating_sub(4)..].join("\n"))))
}

fn add_pack(workspace: &mut Workspace, args: Module, call: &Call) -> Result<Reply> {
    inspect(workspace, args.module.trim(), call).map(Reply::text)
}

fn inspect(workspace: &mut Workspace, module: &str, call: &Call) -> Result<String> {
    if !is_module_path(module) {
        return Ok(format!("Could not read the module {module}. Give its name as `import` takes it."));
    }
    let scratch = tempfile::tempdir()?;
    let result = scratch.path().join("members.json");
    let project = workspace.spy_file.as_deref();
    let mut command = Command::new(interpreter(project)?);
    let script = scratch.path().join("inspect_module.py");
    std::fs::write(&script, INSPECT_SCRIPT)?;
    command.arg(script).arg(module).arg(&result).current_dir(project.and_then(Path::parent).unwrap_or(scratch.path()));
    let outcome = execute(command, "", 300.0, call)?;
    let Ok(members) = store::read_text(&result, MAX_FILE_BYTES) else {
        let reason = complaint(&outcome).lines().last().unwrap_or("It ended the program.");
        return Ok(format!("Could not read the module {module}. {reason}"));
    };
    store::edit_text(workspace, |project| {
        Ok(format!("Added {} blocks for {module}.", project.add_pack(module, &members)?))
    })
}
