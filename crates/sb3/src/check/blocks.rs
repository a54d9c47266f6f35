//! Holds each block to the catalogue.

use rustc_hash::FxHashSet;

use super::program::constant;
use super::{Findings, OTHER_EXTENSION, Program, Severity, Use};
use crate::catalogue::{self, BlockSpec, Menu};

/// Finding the nearest opcode is slow, so only the first few that are unknown get one.
const MOST_SUGGESTIONS: usize = 50;

pub(super) fn check(program: &Program, findings: &mut Findings) {
    let listed: FxHashSet<_> = program.project.extensions().into_iter().collect();
    let (mut extensions, mut unknown) = (FxHashSet::default(), FxHashSet::default());
    for at in &program.all {
        let opcode = at.block.opcode.as_str();
        let nearest = || format!("The nearest block is {}.", catalogue::nearest(opcode, 1)[0].opcode);
        let extension = catalogue::extension_of(opcode);
        let is_foreign = extension.is_some_and(|id| !catalogue::extensions().any(|known| known == id));
        if let Some(id) = extension.filter(|id| extensions.insert(*id)) {
            match (is_foreign, listed.contains(id)) {
                (false, true) => {}
                (false, false) => {
                    let message = format!("{opcode} needs the extension {id:?}, which is not enabled in the project.");
                    findings.warn("extension-not-enabled", at, message);
                }
                (true, true) => {
                    let message =
                        format!("Scratch lacks the extension {id:?}, so only another editor loads this project.");
                    findings.warn(OTHER_EXTENSION, at, message);
                }
                (true, false) => {
                    let hint = if extensions.len() <= MOST_SUGGESTIONS { nearest() } else { String::new() };
                    let message = format!("Scratch cannot load {opcode}, as it has no extension {id:?}. {hint}");
                    findings.add(Severity::Error, "unknown-extension", at, message);
                }
            }
        }
        match catalogue::get(opcode) {
            Some(spec) => check_slots(at, spec, findings),
            None if !is_foreign && !is_literal(opcode) && unknown.insert((at.target, opcode)) => {
                let hint = if unknown.len() <= MOST_SUGGESTIONS { nearest() } else { String::new() };
                findings.warn("unknown-opcode", at, format!("Scratch has no block {opcode}. {hint}"));
            }
            None => {}
        }
    }
}

/// The editor sometimes leaves a slot's own block lying in the workspace.
fn is_literal(opcode: &str) -> bool {
    opcode == "text" || opcode == "colour_picker" || opcode.starts_with("math_")
}

fn check_slots(at: &Use, spec: &BlockSpec, findings: &mut Findings) {
    let Use { block, .. } = at;
    if spec.category == "procedures" || spec.hidden {
        return;
    }
    // Scratch hands a block its fields and inputs alike, so either may stand in for the other.
    let is_known = |name: &str| spec.input(name).is_some() || spec.field(name).is_some();
    let inputs = block.inputs.iter().filter(|input| input.value.is_some()).map(|input| ("input", &input.name));
    for (kind, name) in inputs.chain(block.fields.iter().map(|field| ("field", &field.name))) {
        if !is_known(name) {
            let known: Vec<_> =
                spec.inputs.iter().map(|it| it.name).chain(spec.fields.iter().map(|it| it.name)).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            findings.warn("unexpected-slot", at, format!("{} has no {kind} {name}. It has {known}.", block.opcode));
        }
    }
    let fields = spec.fields.iter().filter_map(|it| Some((it.name, it.menu()?, block.field(it.name)?.value.clone())));
    let menus = spec.inputs.iter().filter_map(|it| Some((it.name, it.menu()?, constant(block, it.name)?)));
    for (name, menu, value) in fields.chain(menus.filter(|_| spec.extension().is_none_or(|id| id == "pen"))) {
        let value = value.to_string();
        if menu.names.is_none() && !accepts(name, menu, &value) {
            let choices: Vec<_> = menu.choices.iter().take(12).map(|choice| choice.value).collect();
            let message =
                format!("{value:?} is not a choice for {name} of {}. Use one of {}.", block.opcode, choices.join(", "));
            findings.warn("bad-choice", at, message);
        }
    }
}

fn accepts(slot: &str, menu: &Menu, value: &str) -> bool {
    let is_other_key =
        slot == "KEY_OPTION" && (value.chars().count() == 1 || value == "enter" || value.parse::<u8>().is_ok());
    is_other_key || menu.choices.iter().any(|choice| choice.value.eq_ignore_ascii_case(value))
}
