//! Finds what stops a project from loading, and the bugs that can be seen without running it.
//!
//! A rule speaks only when no run could prove it wrong: a name that a reporter computes may be any name.

mod blocks;
mod events;
mod file;
mod flow;
mod names;
mod program;
mod variables;

use crate::Project;
use crate::catalogue::{self, Shape};
use crate::tree::Script;
use program::{Program, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Scratch cannot load the project, or its website would refuse it.
    Error,
    /// The project loads, but is unlikely to do what its author meant.
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    /// One of the names in `docs/checking.md`, such as `missing-costume`.
    pub rule: &'static str,
    /// The index of the target that has it, unless it is the whole project's.
    pub target: Option<usize>,
    pub place: Option<Place>,
    pub message: String,
}

/// A block among the scripts of a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// An index into [`Target::scripts`](crate::Target::scripts).
    pub script: usize,
    /// The id of the hat or stack block that is at fault, or that holds the reporter at fault.
    pub block: String,
}

/// The rule for an extension that the project lists on purpose, but that Scratch lacks.
pub const OTHER_EXTENSION: &str = "other-extension";

/// Errors first, then in the order of targets and scripts.
pub fn check(project: &Project) -> Vec<Finding> {
    let mut bound = project.clone();
    let declared = bound.bind_references().declared;
    let scripts: Vec<_> = bound.targets().map(|target| target.scripts()).collect();
    let program = Program::new(&bound, &scripts);

    let mut findings = Findings(Vec::new());
    file::check(project, &program, &mut findings);
    blocks::check(&program, &mut findings);
    names::check(&program, &mut findings);
    events::check(&program, &mut findings);
    flow::check(&program, &mut findings);
    variables::check(&program, &declared, &mut findings);
    findings.0.sort_by_key(|it| (it.severity, it.target, it.place.as_ref().map(|place| place.script)));
    findings.0
}

struct Findings(Vec<Finding>);

impl Findings {
    fn warn(&mut self, rule: &'static str, at: &Use, message: String) {
        self.add(Severity::Warning, rule, at, message);
    }

    fn add(&mut self, severity: Severity, rule: &'static str, at: &Use, message: String) {
        self.0.push(Finding { severity, rule, target: Some(at.target), place: Some(at.place()), message });
    }
}

/// A block that the catalogue lacks may be another editor's hat.
pub(crate) fn starts_with_hat(script: &Script) -> bool {
    script.blocks.first().is_some_and(|top| catalogue::get(&top.opcode).is_none_or(|spec| spec.shape == Shape::Hat))
}
