//! What is wrong with the file itself: its shape, its links, its assets and its size.

use rustc_hash::FxHashMap;

use super::{Finding, Findings, Program, Severity};
use crate::{ProblemKind, Project, validate};

const MB: f64 = (1 << 20) as f64;
/// What the Scratch website stores at most, in MB.
const SITE_PROJECT_JSON: f64 = 5.0;
const SITE_ASSET: f64 = 10.0;

pub(super) fn check(project: &Project, program: &Program, findings: &mut Findings) {
    let mut places = FxHashMap::default();
    for problem in validate(project) {
        if places.is_empty() {
            places.extend(program.all.iter().filter_map(|at| Some(((at.target, at.block.id.as_deref()?), at))));
        }
        let target = problem.target.as_ref().map(|(index, _)| *index);
        let block = problem.pointer.strip_prefix("/blocks/").and_then(|rest| rest.split('/').next());
        let block = block.map(|id| id.replace("~1", "/").replace("~0", "~"));
        let place = target.zip(block).and_then(|(target, id)| places.get(&(target, id.as_str())).map(|at| at.place()));
        let (severity, rule, effect) = match problem.kind {
            ProblemKind::Rejected => (Severity::Error, "rejected", "Scratch refuses the file"),
            ProblemKind::BrokenLink => (Severity::Warning, "broken-link", "The file is damaged"),
        };
        let message = format!("{effect}: {} {}.", problem.pointer, problem.message);
        findings.0.push(Finding { severity, rule, target, place, message });
    }

    let mut add =
        |severity, rule, target, message| findings.0.push(Finding { severity, rule, target, place: None, message });
    // The editor uploads it without white space.
    let size = project.compact_json_text().len() as f64 / MB;
    if size > SITE_PROJECT_JSON {
        let message = format!(
            "project.json is {size:.2} MB, and the Scratch website saves at most {SITE_PROJECT_JSON} MB. \
             Remove blocks, or empty the lists that scripts fill."
        );
        add(Severity::Error, "too-large", None, message);
    }
    for target in project.targets() {
        let costumes = target.costumes().into_iter().map(|it| ("costume", it.name, it.file_name));
        for (kind, name, file) in costumes.chain(target.sounds().into_iter().map(|it| ("sound", it.name, it.file_name)))
        {
            let owner = Some(target.index());
            match project.asset(&file).map(|asset| (asset.size() as f64 / MB, asset.verify())) {
                Some((size, _)) if size > SITE_ASSET => {
                    let limit = format!("the Scratch website takes at most {SITE_ASSET} MB for one file");
                    add(
                        Severity::Error,
                        "too-large",
                        owner,
                        format!("The {kind} {name:?} is {size:.2} MB, and {limit}."),
                    );
                }
                Some((_, Err(damage))) => {
                    add(Severity::Error, "damaged-file", owner, format!("The {kind} {name:?}: {damage}."))
                }
                // A bare project.json has no files at all, and is not damaged.
                None if project.asset_count() > 0 => {
                    let message = format!("The {kind} {name:?} names the file {file}, which the project lacks.");
                    add(Severity::Warning, "missing-file", owner, message);
                }
                _ => {}
            }
        }
    }
}
