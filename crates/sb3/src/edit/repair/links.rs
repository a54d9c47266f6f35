//! Rebuilds the links between a target's blocks from what Scratch would run.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use crate::edit::object;
use crate::tree::Script;
use crate::{Error, Problem, ProblemKind, Project, json};

pub(super) fn repair(project: &mut Project, problems: &[Problem], changes: &mut Vec<String>) -> Result<(), Error> {
    let broken: Vec<_> = problems.iter().filter(|problem| problem.kind == ProblemKind::BrokenLink).collect();
    for of_target in broken.chunk_by(|a, b| a.target == b.target) {
        let Some((index, name)) = &of_target[0].target else { continue };
        let blocks = object(project.members_mut(*index).get_mut("blocks"));
        let held: FxHashSet<String> = blocks.values().flat_map(links).map(json::string).collect();
        for (id, block) in blocks.iter_mut().filter(|(_, block)| block.is_object()) {
            // A stack that nothing holds would be dropped below, so it becomes a script of its own.
            if !held.contains(id) && !json::is_truthy(&block["shadow"]) {
                block["topLevel"] = true.into();
            }
            for field in block["fields"].as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
                match field {
                    Value::Array(_) => {}
                    Value::Object(_) => *field = json!([field["value"], field["id"]]),
                    _ => *field = json!([field, null]),
                }
            }
        }
        let mut lost: FxHashSet<String> =
            blocks.iter().filter(|(_, it)| it.is_object() && it["shadow"] != true).map(|(id, _)| id.clone()).collect();
        crate::blocks::check_limits(project.target_at(*index).json())?;
        let scripts = without_copies(project.target_at(*index).scripts());
        for script in &scripts {
            script.visit(&mut |block| _ = block.id.as_ref().map(|id| lost.remove(id)));
        }
        project.set_scripts(*index, &scripts)?;
        changes.extend(of_target.iter().map(|problem| format!("{problem}. Relinked")));
        let members = project.target_at(*index).json();
        lost.retain(|id| members["blocks"].get(id).is_none());
        if !lost.is_empty() {
            changes.push(format!("{name}: {} blocks are now saved inline or were in no script.", lost.len()));
        }
    }
    Ok(())
}

fn links(block: &Value) -> impl Iterator<Item = &Value> {
    let slots = json::entries(&block["inputs"]).into_iter().flat_map(|(_, input)| json::items(input).iter().skip(1));
    slots.chain([&block["next"]]).filter(|link| link.is_string())
}

/// Leaves out a script that is only a part of another, wrongly marked as top level.
fn without_copies(scripts: Vec<Script>) -> Vec<Script> {
    let mut holders = FxHashMap::default();
    for (at, script) in scripts.iter().enumerate() {
        script.visit(&mut |block| {
            if !std::ptr::eq(block, &script.blocks[0]) {
                holders.extend(block.id.clone().map(|id| (id, at)));
            }
        });
    }
    let mut kept = vec![true; scripts.len()];
    for (at, script) in scripts.iter().enumerate().filter(|(_, script)| !crate::check::starts_with_hat(script)) {
        let holder = script.blocks.first().and_then(|top| holders.get(top.id.as_ref()?));
        kept[at] = holder.is_none_or(|&holder| !kept[holder]);
    }
    scripts.into_iter().zip(kept).filter_map(|(script, kept)| kept.then_some(script)).collect()
}
