//! What Scratch would reject in a project, and the links between blocks that are broken.

mod schema;

use std::{fmt, ptr};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::{Project, Target, blocks};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// Scratch refuses to load the project.
    Rejected,
    /// Scratch loads the project, but something in it names what is missing, ambiguous or elsewhere.
    BrokenLink,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    /// The index and name of the target that has it, unless it is the project's own.
    pub target: Option<(usize, String)>,
    /// A JSON pointer into that target, or else into `project.json`.
    pub pointer: String,
    /// What is wrong. It does not say where, so it stays the same when the fault moves.
    pub message: String,
    /// The test that the value failed, if it has the wrong shape.
    pub(crate) fits: Option<fn(&Value) -> bool>,
}

impl PartialEq for Problem {
    fn eq(&self, other: &Self) -> bool {
        (&self.target, &self.pointer, &self.message) == (&other.target, &other.pointer, &other.message)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = self.target.as_ref().map_or("project.json", |(_, name)| name);
        write!(f, "{owner}: {} {}", self.pointer, self.message)
    }
}

/// Every problem of a project.
pub fn validate(project: &Project) -> Vec<Problem> {
    problems(project, |_| true)
}

/// The problems that an edit added. It skips the blocks and lists that both versions share.
pub fn validate_edit(before: &Project, after: &Project) -> Vec<Problem> {
    let unshared_problems = |project, other: &Project| {
        let shared = other.member_addresses();
        problems(project, |member| !shared.contains(&ptr::from_ref(member)))
    };
    let mut added = unshared_problems(after, before);
    if added.is_empty() {
        return added;
    }
    let old = unshared_problems(before, after);
    let places: FxHashSet<_> = old.iter().map(|problem| (&problem.pointer, &problem.message)).collect();
    let mut allowance = FxHashMap::<&str, usize>::default();
    old.iter().for_each(|problem| *allowance.entry(&problem.message).or_default() += 1);
    // Those that stayed in place use up the allowance first, which leaves the new ones to be named.
    added.sort_by_cached_key(|problem| !places.contains(&(&problem.pointer, &problem.message)));
    added.retain(|problem| allowance.get_mut(&*problem.message).filter(|left| **left > 0).map(|n| *n -= 1).is_none());
    added
}

fn problems(project: &Project, wanted: impl Fn(&Value) -> bool) -> Vec<Problem> {
    let mut report = Report { target: None, problems: Vec::new() };
    schema::meta(project.meta(), &mut report);
    let mut sprite_names = FxHashSet::default();
    for target in project.targets() {
        report.target = Some(target);
        schema::target(target, &wanted, &mut report);
        if wanted(&target.json()["blocks"]) {
            blocks::check_links(target.json(), |path, message| report.add(ProblemKind::BrokenLink, path, message));
        }
        if !target.is_stage() && !sprite_names.insert(target.name()) {
            let message = format!("is {:?}, which another sprite is named too", target.name());
            report.add(ProblemKind::BrokenLink, &["name"], message);
        }
    }
    report.problems
}

struct Report<'a> {
    target: Option<Target<'a>>,
    problems: Vec<Problem>,
}

impl Report<'_> {
    fn add(&mut self, kind: ProblemKind, path: &[&str], message: String) {
        self.problems.push(Problem {
            kind,
            target: self.target.map(|target| (target.index(), target.name().to_owned())),
            pointer: path.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect(),
            message,
            fits: None,
        });
    }
}
