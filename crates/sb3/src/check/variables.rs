//! Variables that are never reset, never declared, or waited for and never changed.

use rustc_hash::FxHashSet;

use super::{Finding, Findings, Program, Severity, Use};
use crate::MonitorMode;
use crate::edit::Kind;
use crate::tree::{Block, Operand};

/// Words in the name of a variable that is meant to outlast a run.
const KEPT: [&str; 7] = ["high", "hiscore", "hi score", "hi-score", "best", "record", "top score"];

/// A variable, by the index of its owner and its id.
type Key<'a> = (usize, &'a str);

struct Variables<'a> {
    program: &'a Program<'a>,
    /// The ids of those that change from outside the scripts: cloud variables, and those with a slider.
    external: FxHashSet<String>,
    set: FxHashSet<Key<'a>>,
    changed: FxHashSet<Key<'a>>,
}

pub(super) fn check<'a>(program: &'a Program<'a>, undeclared: &[(Kind, String, usize)], findings: &mut Findings) {
    for (kind, name, target) in undeclared.iter().filter(|(kind, ..)| *kind != Kind::Broadcast) {
        let message =
            format!("Blocks use a {kind} that is not declared. Scratch makes {name:?} on the stage for them.");
        findings.0.push(Finding {
            severity: Severity::Warning,
            rule: "undeclared",
            target: Some(*target),
            place: None,
            message,
        });
    }
    if program.has_foreign_blocks {
        return;
    }
    let project = program.project;
    let cloud = project.stage().variables().into_iter().filter(|variable| variable.cloud).map(|variable| variable.id);
    let sliders = project.monitors().into_iter().filter(|it| it.mode == MonitorMode::Slider).map(|it| it.id);
    let external = cloud.chain(sliders).collect();
    let mut variables = Variables { program, external, set: FxHashSet::default(), changed: FxHashSet::default() };
    variables.set = variables.written_by(&["data_setvariableto", "control_for_each"]).map(|(key, _)| key).collect();
    variables.changed = variables.written_by(&["data_changevariableby"]).map(|(key, _)| key).collect();
    variables.check_resets(findings);
    variables.check_conditions(findings);
}

impl<'a> Variables<'a> {
    fn key(&self, target: usize, id: &'a str) -> Key<'a> {
        let project = self.program.project;
        let is_own = project.target_at(target).json()["variables"].get(id).is_some();
        (if is_own { target } else { project.stage().index() }, id)
    }

    fn written_by(&self, opcodes: &'static [&str]) -> impl Iterator<Item = (Key<'a>, &'a Use<'a>)> {
        let written = |at: &'a Use<'a>| Some((self.key(at.target, at.block.field("VARIABLE")?.id.as_deref()?), at));
        self.program.live_of(opcodes).filter_map(written)
    }

    fn check_resets(&self, findings: &mut Findings) {
        let project = self.program.project;
        let cloned: FxHashSet<_> = self.program.live_of(&["control_start_as_clone"]).map(|at| at.target).collect();
        let mut reported = FxHashSet::default();
        for (key @ (owner, id), at) in self.written_by(&["data_changevariableby"]) {
            // A clone changes its own copy, which goes when the clone does.
            let may_be_in_clone =
                owner != project.stage().index() && cloned.contains(&owner) && at.hat.opcode != "event_whenflagclicked";
            if self.set.contains(&key) || self.external.contains(id) || may_be_in_clone || !reported.insert(key) {
                continue;
            }
            let name = super::program::field(at.block, "VARIABLE");
            if !KEPT.iter().any(|word| name.to_lowercase().contains(word)) {
                let message =
                    format!("{name:?} is changed but never set, so each run starts where the last one ended.");
                findings.warn("never-reset", at, message);
            }
        }
    }

    fn check_conditions(&self, findings: &mut Findings) {
        for at in self.program.live_of(&["control_wait_until", "control_repeat_until", "control_while"]) {
            let mut names = Vec::new();
            if at.block.input("CONDITION").is_some_and(|condition| self.is_fixed(at.target, condition, &mut names))
                && !names.is_empty()
                && !has_exit(at.block)
            {
                let message =
                    format!("No script changes {:?}, so once this starts to loop or wait, it cannot end.", names[0]);
                findings.warn("endless-loop", at, message);
            }
        }
    }

    /// Whether it has the same value all through a run. Adds the variables in it to `names`.
    fn is_fixed(&self, target: usize, operand: &'a Operand, names: &mut Vec<&'a str>) -> bool {
        match operand {
            Operand::Literal(..) => true,
            Operand::Variable(variable) => variable.id.as_deref().is_some_and(|id| {
                let key = self.key(target, id);
                names.push(&variable.name);
                !self.set.contains(&key) && !self.changed.contains(&key) && !self.external.contains(id)
            }),
            Operand::Blocks(blocks) => blocks.iter().all(|block| {
                let mut operands = block.inputs.iter().filter_map(|input| input.value.as_ref());
                let is_pure = block.opcode.starts_with("operator_") && block.opcode != "operator_random";
                is_pure && operands.all(|operand| self.is_fixed(target, operand, names))
            }),
            Operand::Broadcast(_) | Operand::List(_) => false,
        }
    }
}

fn has_exit(block: &Block) -> bool {
    let mut found = false;
    block.visit(&mut |inner| found |= matches!(inner.opcode.as_str(), "control_stop" | "control_delete_this_clone"));
    found
}
