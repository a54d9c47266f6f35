//! Reading the VM without running it.

use std::collections::HashSet;

use anyhow::Result;
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_playtest::{State, monitor_value, short_value};
use greenflag_vm::inspect::{ThreadStatus, ThreadView};
use greenflag_vm::{MonitorValue, TargetView};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::block_text::BlockTexts;
use super::{PAGING, find_variable, reply, targets_named};
use crate::tools::{CORE, SB3, Tool, number};
use crate::workspace::{Loaded, Workspace};

/// More than a reply can hold.
const MOST_ROWS: usize = 1000;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_state",
            "Reads the VM's sprites, clones, variables, lists, bubbles and open question.",
            state,
        )
        .sets(&[CORE, SB3])
        .read_only(),
        Tool::new("sb3_vm_threads", "Lists the running scripts, with the block that each is at.", threads)
            .sets(&[CORE, SB3])
            .read_only(),
        Tool::new("sb3_vm_monitors", "Lists the monitors and their values, hidden ones included.", monitors)
            .sets(&[SB3])
            .read_only(),
        Tool::new("sb3_vm_clones", "Lists the live clones.", clones).sets(&[SB3]).read_only(),
        Tool::new("sb3_vm_watch", "Reports variables beside their values at the last call of this tool.", watch)
            .sets(&[SB3]),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Page {
    /// Only this sprite and its clones, or "Stage".
    target: Option<String>,
    /// Skip this many items of each list.
    #[serde(default)]
    list_offset: usize,
}

fn state(workspace: &mut Workspace, args: Page, _: &Call) -> Result<Reply> {
    let vm = &workspace.player()?.vm;
    let only = args.target.filter(|name| !name.is_empty()).map(|name| targets_named(vm, Some(&name))).transpose()?;
    let body = json!(State::of(vm).page(only.map(|targets| targets[0].name()), args.list_offset).brief());
    Ok(reply(workspace, body).paging(PAGING))
}

pub(super) fn thread_id(thread: &ThreadView) -> String {
    format!("{}&{}", thread.target_id, thread.hat_id)
}

#[derive(Deserialize, JsonSchema)]
struct Only {
    /// Only this sprite and its clones, or "Stage".
    target: Option<String>,
}

fn threads(workspace: &mut Workspace, args: Only, _: &Call) -> Result<Reply> {
    let Loaded { player, project, .. } = workspace.playtest.loaded()?;
    let vm = &player.vm;
    let only = args.target.filter(|name| !name.is_empty()).map(|name| targets_named(vm, Some(&name))).transpose()?;
    let mut threads = vm.threads().filter(|it| only.as_ref().is_none_or(|targets| targets[0].name() == it.target));
    let shown: Vec<_> = threads.by_ref().take(MOST_ROWS).collect();
    let texts = BlockTexts::new(project, shown.iter().filter_map(|thread| Some((thread.target, thread.block_id?))));
    let rows: Vec<Value> = shown.into_iter().map(|thread| thread_row(thread, &texts)).collect();
    let body = json!({"count": rows.len() + threads.count(), "threads": rows});
    Ok(reply(workspace, body).paging("Pass `target` to list fewer."))
}

fn thread_row(thread: ThreadView, texts: &BlockTexts) -> Value {
    let status_name = match thread.status {
        ThreadStatus::Running => "running",
        ThreadStatus::Promised => "promise-wait",
        ThreadStatus::Waiting => "yield",
        ThreadStatus::WaitingForNextFrame => "yield-tick",
        ThreadStatus::Done => "done",
    };
    let mut row = json!({
        "id": thread_id(&thread),
        "target": thread.target,
        "isClone": thread.is_clone,
        "script": thread.script,
        "status": thread.status as u8,
        "statusName": status_name,
        "topBlock": thread.block_id,
        "text": thread.block_id.map(|id| texts.get(thread.target, id)),
        "stackDepth": thread.depth,
        "isCompiled": thread.is_compiled,
        // Monitors are worked out when they are asked for, and have no threads.
        "updateMonitor": false,
        "isKilled": thread.status == ThreadStatus::Done,
    });
    if !thread.calls.is_empty() {
        row["calls"] = json!(thread.calls);
        row["warp"] = thread.is_warp.into();
    }
    row
}

fn monitors(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let vm = &workspace.player()?.vm;
    let rows = vm.monitors().into_iter().map(|monitor| {
        let owner = vm.targets().find(|target| Some(target.name()) == monitor.sprite_name.as_deref());
        let mut row = json!({
            "id": monitor.id,
            "label": monitor.label,
            "opcode": monitor.opcode,
            "value": monitor_value(&monitor.value),
            "mode": monitor.mode,
            "visible": monitor.visible,
            "spriteName": monitor.sprite_name,
            "targetId": owner.map(|target| target.id()),
        });
        if let MonitorValue::List(list) = monitor.value {
            row["length"] = list.len().into();
        }
        row
    });
    let body = json!({"monitors": rows.collect::<Value>()});
    Ok(reply(workspace, body).paging(PAGING))
}

fn clones(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let vm = &workspace.player()?.vm;
    let tenths = |value: f64| number((value * 10.0 + 0.5).floor() / 10.0);
    let row = |clone: TargetView| {
        json!({
            "name": clone.name(),
            "id": clone.id(),
            "x": tenths(clone.x()),
            "y": tenths(clone.y()),
            "direction": tenths(clone.direction()),
            "size": tenths(clone.size()),
            "visible": clone.visible(),
            "costume": clone.costume_name(),
            "variables": clone.variables().map(|(name, value)| (name, short_value(value))).collect::<Value>(),
        })
    };
    let rows: Value = vm.targets().filter(TargetView::is_clone).take(MOST_ROWS).map(row).collect();
    let body = json!({"clones": rows, "count": vm.clone_count()});
    Ok(reply(workspace, body).paging(PAGING))
}

#[derive(Deserialize, JsonSchema)]
struct Watch {
    /// Default: all of the target's variables.
    name: Option<String>,
    /// A sprite, with its clones. Default "Stage".
    target: Option<String>,
}

fn watch(workspace: &mut Workspace, args: Watch, _: &Call) -> Result<Reply> {
    let Loaded { player, watched, .. } = workspace.playtest.loaded()?;
    let (vm, only) = (&player.vm, args.name.as_deref().filter(|name| !name.is_empty()));
    let targets = targets_named(vm, args.target.as_deref());
    let mut rows = Vec::new();
    for target in targets.iter().flatten() {
        for (name, value) in target.variables().filter(|&(name, _)| only.is_none_or(|only| only == name)) {
            let seen = (value.fingerprint(), short_value(value));
            let previous = watched.insert((target.id(), name.to_owned()), seen.clone());
            let changed = previous.as_ref().is_some_and(|previous| previous.0 != seen.0);
            let previous = previous.map(|(_, value)| value);
            let mut row = json!({"target": target.name(), "name": name, "value": seen.1, "changed": changed, "previous": previous});
            if target.is_clone() {
                row["cloneId"] = target.id().into();
            }
            rows.push(row);
        }
    }
    let alive: HashSet<u64> = vm.targets().map(|target| target.id()).collect();
    watched.retain(|(id, _), _| alive.contains(id));

    let mut body = json!({"watches": rows});
    let found = targets.and_then(|targets| only.map(|name| find_variable(vm, targets[0], name)).transpose());
    if let Err(error) = found {
        body["warnings"] = json!([error.to_string()]);
    }
    Ok(reply(workspace, body).paging("Pass `name` to watch fewer."))
}
