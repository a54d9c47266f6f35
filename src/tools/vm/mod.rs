//! Playing and debugging the open project.

mod block_text;
mod control;
mod coverage;
mod eval;
mod input;
mod inspect;
mod output;
mod poke;
mod record;
mod run;
mod snapshot;
mod until;

use anyhow::Result;
use greenflag_mcp::Reply;
use greenflag_vm::{TargetView, Vm};
use serde_json::Value;

use super::Tool;
use crate::workspace::{Workspace, no_such_target};

const PAGING: &str = "Call sb3_vm_state with `target` and `listOffset` to read the rest.";

pub fn tools() -> Vec<Tool> {
    let families = [
        control::tools,
        input::tools,
        run::tools,
        until::tools,
        inspect::tools,
        eval::tools,
        poke::tools,
        snapshot::tools,
        record::tools,
        coverage::tools,
        output::tools,
    ];
    families.into_iter().flat_map(|tools| tools()).collect()
}

/// A reply about the VM, which says so if that runs an older version of the project.
pub(super) fn reply(workspace: &Workspace, mut body: Value) -> Reply {
    if workspace.is_vm_stale() {
        body["stale"] = true.into();
        body["staleNote"] = STALE.into();
    }
    Reply::json(body)
}

pub(super) const STALE: &str =
    "The VM is stale: the project was edited after it was loaded. sb3_vm_green_flag runs the new version.";

/// A sprite and then its clones, or the stage. With no name, it is the stage.
fn targets_named<'a>(vm: &'a Vm, name: Option<&str>) -> Result<Vec<TargetView<'a>>> {
    let name = name.filter(|name| !name.is_empty());
    let mut found: Vec<_> = vm.targets().filter(|target| Some(target.name()) == name).collect();
    match name {
        _ if !found.is_empty() => {}
        None | Some("Stage") => found.extend(vm.targets().take(1)),
        Some(name) => {
            let originals = vm.targets().filter(|target| !target.is_clone());
            return Err(no_such_target(name, originals.map(|target| target.name())));
        }
    }
    Ok(found)
}

/// The place of a target's own variable or list among `names`, or an error that says whose it is.
fn find_data<'a, I: Iterator<Item = &'a str>>(
    vm: &'a Vm,
    target: TargetView<'a>,
    (kind, name): (&str, &str),
    names: impl Fn(TargetView<'a>) -> I,
) -> Result<usize> {
    names(target).position(|own| own == name).ok_or_else(|| {
        let advice = match vm.targets().find(|&other| names(other).any(|own| own == name)) {
            Some(owner) => format!("It belongs to {:?}: pass that as `target`.", owner.name()),
            None => greenflag_mcp::suggest(name, names(target)),
        };
        anyhow::anyhow!("{} has no {kind} named {name:?}. {advice}", target.name())
    })
}

fn find_variable(vm: &Vm, target: TargetView, name: &str) -> Result<usize> {
    find_data(vm, target, ("variable", name), |target| target.variables().map(|(name, _)| name))
}
