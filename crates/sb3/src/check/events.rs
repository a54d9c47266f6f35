//! Messages with only one end, and clones that are never made or never deleted.

use rustc_hash::FxHashSet;

use super::program::{constant, field};
use super::{Findings, Program, Use};
use crate::tree::{Block, Operand};

const SENDS: [&str; 2] = ["event_broadcast", "event_broadcastandwait"];
const RECEIVES: [&str; 1] = ["event_whenbroadcastreceived"];

pub(super) fn check(program: &Program, findings: &mut Findings) {
    check_messages(program, findings);
    check_clones(program, findings);
}

/// The message that a block sends, unless it is computed. Scratch ignores the case of messages.
fn sent(block: &Block) -> Option<String> {
    constant(block, "BROADCAST_INPUT").map(|name| name.to_string().to_uppercase())
}

fn received(hat: &Block) -> String {
    field(hat, "BROADCAST_OPTION").to_uppercase()
}

fn check_messages(program: &Program, findings: &mut Findings) {
    let heard: FxHashSet<_> = program.live_of(&RECEIVES).map(|at| received(at.block)).collect();
    let (mut named, mut computed) = (FxHashSet::default(), FxHashSet::default());
    for at in program.live_of(&SENDS) {
        match sent(at.block) {
            Some(message) if named.insert(message.clone()) && !heard.contains(&message) && !message.is_empty() => {
                let name = constant(at.block, "BROADCAST_INPUT").map(|name| name.to_string()).unwrap_or_default();
                findings.warn("never-received", at, format!("No script receives the message {name:?}."));
            }
            Some(_) => {}
            None => _ = computed.insert(fixed_start(at.block, "BROADCAST_INPUT").to_uppercase()),
        }
    }
    let may_be_computed = |message: &str| {
        (0..=message.len()).any(|length| message.get(..length).is_some_and(|start| computed.contains(start)))
    };
    for at in program.live_of(&RECEIVES).filter(|at| has_body(program, at) && !program.has_foreign_blocks) {
        let message = received(at.block);
        if !may_be_computed(&message) && named.insert(message) {
            let name = field(at.block, "BROADCAST_OPTION");
            findings.warn("never-sent", at, format!("No script sends the message {name:?}, so this one never starts."));
        }
    }
}

/// The text that an input is sure to start with.
fn fixed_start(block: &Block, input: &str) -> String {
    match (constant(block, input), block.input(input)) {
        (Some(value), _) => value.to_string(),
        (None, Some(Operand::Blocks(inner))) if inner[0].opcode == "operator_join" => fixed_start(&inner[0], "STRING1"),
        _ => String::new(),
    }
}

fn check_clones(program: &Program, findings: &mut Findings) {
    let deleting: FxHashSet<_> = program.live_of(&["control_delete_this_clone"]).map(|at| at.target).collect();
    let (mut cloned, mut reported, mut clones_any) = (FxHashSet::default(), FxHashSet::default(), false);
    for at in program.live_of(&["control_create_clone_of"]) {
        let name = constant(at.block, "CLONE_OPTION").map(|name| name.to_string());
        clones_any |= name.is_none();
        let sprite = match name.as_deref() {
            Some("_myself_") => Some(program.project.target_at(at.target)),
            name => name.and_then(|name| program.project.target(name)),
        };
        let Some(sprite) = sprite.filter(|sprite| !sprite.is_stage()) else { continue };
        cloned.insert(sprite.index());
        let repeats = at.in_game_loop || at.hat.opcode == "event_whenkeypressed";
        if repeats
            && !deleting.contains(&sprite.index())
            && !program.has_foreign_blocks
            && reported.insert(sprite.index())
        {
            let message = format!(
                "This keeps making clones of {}, which never deletes one. At 300 clones, Scratch makes no more.",
                sprite.name()
            );
            findings.warn("clones-never-deleted", at, message);
        }
    }
    for at in program.live_of(&["control_start_as_clone"]).filter(|_| !clones_any && !program.has_foreign_blocks) {
        if has_body(program, at) && cloned.insert(at.target) {
            findings.warn(
                "never-cloned",
                at,
                "No script makes a clone of this sprite, so this one never starts.".into(),
            );
        }
    }
}

fn has_body(program: &Program, hat: &Use) -> bool {
    program.scripts[hat.target][hat.script].blocks.len() > 1
}
