//! Going back in time.

use anyhow::Result;
use greenflag_mcp::{Call, Reply};
use greenflag_playtest::State;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{PAGING, reply};
use crate::tools::{CORE, SB3, Tool};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_snapshot",
            "Saves the whole VM under a name: threads, clones, pen, held keys, clock and random numbers.",
            snapshot,
        )
        .sets(&[CORE, SB3]),
        Tool::new(
            "sb3_vm_restore",
            "Goes back to a snapshot, as often as you like. The same input then gives the same future.",
            restore,
        )
        .sets(&[CORE, SB3]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Snapshot {
    name: String,
    /// Snapshots to delete first.
    #[serde(default)]
    forget: Vec<String>,
}

fn snapshot(workspace: &mut Workspace, args: Snapshot, _: &Call) -> Result<Reply> {
    let frame = workspace.player()?.vm.frame();
    args.forget.iter().for_each(|name| workspace.playtest.forget(name));
    workspace.playtest.snapshot(&args.name)?;
    let all: Value = workspace.playtest.snapshots().collect();
    Ok(reply(workspace, json!({"name": args.name, "frame": frame, "snapshots": all})))
}

#[derive(Deserialize, JsonSchema)]
struct Restore {
    name: String,
}

fn restore(workspace: &mut Workspace, args: Restore, _: &Call) -> Result<Reply> {
    workspace.playtest.restore(&args.name)?;
    let mut body = json!(State::of(&workspace.player()?.vm).brief());
    body["restored"] = args.name.into();
    Ok(reply(workspace, body).paging(PAGING))
}
