//! Cases are text, and the text that it prints as, or what is said about it.

mod editing;
mod generated;
mod mistakes;
mod odd_projects;
mod spellings;
mod writing;

use greenflag_notation::{Error, Mode, Written, print, write};
use greenflag_sb3::tree::Script;
use greenflag_sb3::{Project, validate};

const STAGE: usize = 0;
const CAT: usize = 1;
const DOG: usize = 2;

/// The sprites Cat and Dog, with the variable `score` and the list `names` on the stage.
fn project() -> Project {
    let mut project = Project::starter("Cat").unwrap();
    project.add_sprite("Dog", None).unwrap();
    project.set_variable(STAGE, "score", &0.0.into()).unwrap();
    project.set_list(STAGE, "names", &[]).unwrap();
    project
}

#[track_caller]
fn append(project: &mut Project, target: usize, text: &str) -> Written {
    let written = write(project, target, text, Mode::Append).unwrap_or_else(|error| panic!("{text}\n{error}"));
    assert_eq!(validate(project), []);
    written
}

#[track_caller]
fn with_scripts(text: &str) -> Project {
    let mut project = project();
    append(&mut project, CAT, text);
    project
}

fn text_of(project: &Project) -> String {
    print(project.target_at(CAT))
}

fn scripts_of(project: &Project) -> Vec<Script> {
    project.target_at(CAT).scripts()
}

/// What is said about text that is refused.
#[track_caller]
fn refusal(text: &str) -> String {
    match write(&mut project(), CAT, text, Mode::Append) {
        Err(error @ Error::Text { .. }) => error.to_string(),
        other => panic!("{text}\n{other:?}"),
    }
}

fn warnings(written: &Written) -> String {
    written.warnings.iter().map(|warning| format!("{warning}\n")).collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// Runs a test that nests deeply.
fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(greenflag_sb3::STACK_SIZE).spawn(test).unwrap().join().unwrap();
}
