//! What has run, and what never has.

use anyhow::Result;
use greenflag_mcp::{Call, Reply};
use greenflag_playtest::{CoverageReport, Limit, Replays};
use greenflag_sb3::Project;
use greenflag_vm::inspect::Coverage;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::block_text::BlockTexts;
use super::{reply, targets_named};
use crate::tools::{CORE, SB3, Tool};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_coverage",
            "Says which scripts and blocks never ran, and which did the most work, over all runs since the project was \
             loaded.",
            coverage,
        )
        .sets(&[CORE, SB3]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Args {
    /// List only this sprite's scripts, or "Stage".
    target: Option<String>,
    /// Count afresh after this report.
    #[serde(default)]
    reset: bool,
}

fn coverage(workspace: &mut Workspace, args: Args, call: &Call) -> Result<Reply> {
    let (loaded, replays) = workspace.playtest.with_replays()?;
    let vm = &loaded.player.vm;
    let only = args.target.filter(|name| !name.is_empty()).map(|name| targets_named(vm, Some(&name))).transpose()?;
    let waiting = replays.frames_waiting().unwrap_or_default();
    replays.catch_up(Limit::default(), |frames| {
        call.progress(frames, waiting);
        call.check_cancelled()
    })?;

    let mut report = match replays.coverage() {
        Some(coverage) => CoverageReport::new(&loaded.project, coverage),
        None => CoverageReport::new(&loaded.project, &Coverage::new(vm.program())),
    };
    if let Some(name) = only.map(|targets| targets[0].name()) {
        report.never_ran.retain(|script| script.name.target == name);
        report.partly_ran.retain(|script| script.name.target == name);
    }
    let mut body = with_block_texts(&report, &loaded.project);
    body["frames"] = replays.frames_counted().into();
    if replays.frames_lost() > 0 {
        body["framesLost"] = replays.frames_lost().into();
        body["note"] = "The oldest runs were too many or too large to keep. Call this more often.".into();
    }
    if let Some(frames) = replays.frames_waiting() {
        body["framesWaiting"] = frames.into();
        body["note"] = "Counting reached its limit on time, so this is incomplete. Call again to go on.".into();
    }
    if args.reset {
        *replays = Replays::default();
    }
    Ok(reply(workspace, body).paging("Pass `target` to list fewer."))
}

/// The report, with the text of each busiest block and of the first block of each missed stretch.
fn with_block_texts(report: &CoverageReport, project: &Project) -> Value {
    let mut places = Vec::new();
    for (index, script) in report.busiest.iter().enumerate() {
        places.push((format!("/busiest/{index}"), script.name.target.as_str(), script.busiest_block.as_str()));
    }
    for (index, script) in report.partly_ran.iter().enumerate() {
        places.extend(script.missed.iter().enumerate().map(|(at, stretch)| {
            (format!("/partlyRan/{index}/missed/{at}"), script.name.target.as_str(), stretch.id.as_str())
        }));
    }
    let texts = BlockTexts::new(project, places.iter().map(|&(_, target, id)| (target, id)));
    let mut body = json!(report);
    for (pointer, target, id) in places {
        if let Some(row) = body.pointer_mut(&pointer) {
            row["text"] = texts.get(target, id);
        }
    }
    body
}
