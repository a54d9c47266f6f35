mod conversion;
mod export;
mod format;

use std::{fs, path::Path, process::Command, sync::LazyLock, time::Duration};

use greenflag_spy::{Project, Report, process};

/// A Python to compare with. Without one, says so, unless `GREENFLAG_REQUIRE_PYTHON` makes that a failure.
fn python() -> Option<Command> {
    // Asked for its own path once, since the one on the PATH may be a slow wrapper.
    static PATH: LazyLock<Option<String>> = LazyLock::new(|| {
        let name = std::env::var("GREENFLAG_PYTHON").unwrap_or("python3".into());
        let answer = Command::new(name).args(["-c", "import sys; print(sys.executable, end='')"]).output().ok()?;
        String::from_utf8(answer.stdout).ok().filter(|_| answer.status.success())
    });
    if let Some(path) = &*PATH {
        return Some(Command::new(path));
    }
    assert!(std::env::var_os("GREENFLAG_REQUIRE_PYTHON").is_none(), "there is no Python");
    eprintln!("skipped: there is no Python");
    None
}

/// What a program prints. It must succeed.
fn run(code: &str, input: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("program.py"), code).unwrap();
    let mut command = python()?;
    command.arg("program.py").current_dir(&folder);
    let outcome = process::run(command, input, Duration::from_secs(300), || false).unwrap();
    assert_eq!(outcome.code, Some(0), "{}\n{code}", outcome.errors);
    Some(outcome.output)
}

/// The project for some Python, once saved and opened again.
fn convert(source: &str) -> (Project, Report) {
    let mut project = Project::default();
    let report = project.write_python(source, "main", true).unwrap();
    (Project::from_json(&project.to_json()).unwrap(), report)
}

fn code(project: &Project) -> String {
    project.python(&project.tabs[0])
}

/// The project without the mark that ScratchPy Studio drops when it saves.
fn resaved(project: &Project) -> Project {
    let mut json: serde_json::Value = project.to_json().parse().unwrap();
    json["files"][0].as_object_mut().unwrap().remove("module");
    Project::from_json(&json.to_string()).unwrap()
}

struct Program {
    name: String,
    source: String,
    input: String,
}

/// The programs in a file of `tests/programs`. Each starts with `#### name`, and `|` before each line that it reads.
fn programs(file: &str) -> Vec<Program> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(file)).unwrap();
    let read = |program: &str| {
        let (heading, source) = program.split_once('\n').unwrap();
        let mut words = heading.split('|').map(str::trim);
        let name = words.next().unwrap().to_owned();
        Program { name, source: source.to_owned(), input: words.map(|line| format!("{line}\n")).collect() }
    };
    text.split("#### ").skip(1).map(read).collect()
}
