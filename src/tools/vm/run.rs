//! Letting time pass.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_playtest::{EventLog, Input, Limit, Outcome, Player, Report, State, Stint};
use greenflag_vm::Vm;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::inspect::thread_id;
use super::{PAGING, reply};
use crate::tools::{CORE, SB3, Tool};
use crate::workspace::Workspace;

const DEFAULT_SECONDS: f64 = 10.0;
const MOST_PACED_SECONDS: f64 = 60.0;
const DEFAULT_EVENTS: usize = 100;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_run",
            "Runs the VM as fast as it can, playing any `inputs`. Returns the state, and the events since the last \
             run. A script that hogs the VM pauses the run, and is named under `runaway`.",
            run,
        )
        .sets(&[CORE, SB3]),
        Tool::new("sb3_vm_step_frame", "Runs one frame. Returns the state, new threads and events.", step_frame)
            .sets(&[SB3]),
    ]
}

/// What the tools that run the VM have in common.
#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct Play {
    /// Project time to run. Default 10, or to the last input.
    #[schemars(range(min = 0))]
    seconds: Option<f64>,
    /// Wins over `seconds`.
    frames: Option<u64>,
    /// A timeline of keys and mouse moves. Frame 1 is this call's first.
    #[serde(default)]
    inputs: Vec<Input>,
    /// For the questions asked during this call, in turn. A further one stays open.
    #[serde(default)]
    answers: Vec<String>,
    /// Multiplies the limit on work, for heavy projects.
    #[schemars(range(min = 0, max = 100))]
    patience: Option<f64>,
}

impl Play {
    /// Zero means "not given".
    pub fn stint(&self, vm: &Vm, until_idle: bool) -> Stint {
        let in_frames = |seconds: f64| (seconds * vm.frame_rate()).ceil() as u64;
        let seconds = self.seconds.filter(|&seconds| seconds > 0.0);
        let default = || self.inputs.iter().map(|input| input.frame).fold(in_frames(DEFAULT_SECONDS), u64::max);
        let frames = self.frames.filter(|&frames| frames > 0).or(seconds.map(in_frames)).unwrap_or_else(default);
        let limit = self.patience.filter(|&patience| patience > 0.0).map_or_else(Limit::default, Limit::new);
        Stint { frames, until_idle, limit }
    }

    /// `watch` is called after each frame, and ends the run by giving true.
    pub fn run(
        self,
        workspace: &mut Workspace,
        stint: Stint,
        call: &Call,
        watch: impl FnMut(&mut Vm, u64) -> Result<bool>,
    ) -> Result<Outcome> {
        for (index, input) in self.inputs.iter().enumerate() {
            input.check().with_context(|| format!("`inputs[{index}]` cannot be played"))?;
        }
        let (loaded, replays) = workspace.playtest.with_replays()?;
        if !self.inputs.is_empty() {
            loaded.player.schedule(self.inputs);
        }
        loaded.player.set_answers(self.answers);
        let heartbeat = |frames| {
            call.progress(frames, stint.frames);
            Ok(call.check_cancelled()?)
        };
        replays.record(&mut loaded.player, |player| player.run_within(stint, heartbeat, watch))
    }
}

pub(super) fn take_events(vm: &mut Vm, most: Option<usize>) -> EventLog {
    vm.log_monitors();
    let mut events = EventLog::take(vm);
    if most.is_none() {
        events.fold_broadcasts();
    }
    events.trim(most.unwrap_or(DEFAULT_EVENTS));
    events
}

/// Adds what kept a run from its end, and what is left over for the next.
pub(super) fn add_remarks(body: &mut Value, player: &Player, outcome: &Outcome) {
    if let Some(runaway) = &outcome.runaway {
        let advice = match runaway.limit {
            Some(_) => " The VM is paused. If the loop is not endless, run again to go on, or raise `patience`.",
            None => "",
        };
        body["runaway"] = json!(runaway);
        body["runaway"]["message"] = format!("{runaway}{advice}").into();
    }
    if player.inputs_to_come() > 0 {
        body["inputsToCome"] = player.inputs_to_come().into();
    }
}

/// The state and the events after a run.
pub(super) fn report(player: &mut Player, outcome: &Outcome, most_events: Option<usize>) -> Value {
    let events = take_events(&mut player.vm, most_events);
    let mut body = json!(Report::new(&player.vm, outcome.frames, events).brief());
    add_remarks(&mut body, player, outcome);
    body
}

/// The reply to a run, with a picture of the stage if one is wanted.
pub(super) fn run_reply(workspace: &mut Workspace, body: Value, screenshot: bool) -> Result<Reply> {
    let reply = reply(workspace, body).paging(PAGING);
    if !screenshot {
        return Ok(reply);
    }
    Ok(reply.with_image(&workspace.player()?.vm.screenshot_with_monitors().to_png(), "image/png"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Run {
    #[serde(flatten)]
    play: Play,
    /// Stop when no script is running and no input is to come. Default true.
    until_idle: Option<bool>,
    /// Also show the stage.
    #[serde(default)]
    screenshot: bool,
    /// Run no faster than real time, for up to 60 s.
    #[serde(default)]
    paced: bool,
    /// Default 100, with frequent broadcasts only counted. Debug events and older ones are dropped first.
    max_events: Option<usize>,
}

fn run(workspace: &mut Workspace, args: Run, call: &Call) -> Result<Reply> {
    let vm = &workspace.player()?.vm;
    let (mut stint, frame_rate) = (args.play.stint(vm, args.until_idle.unwrap_or(true)), vm.frame_rate());
    let (start, time_of) = (Instant::now(), |frames: u64| Duration::from_secs_f64(frames as f64 / frame_rate));
    if args.paced {
        stint.frames = stint.frames.min((MOST_PACED_SECONDS * frame_rate) as u64);
        stint.limit.grace = time_of(stint.frames);
    }
    let outcome = args.play.run(workspace, stint, call, |_, count| {
        if args.paced {
            call.sleep(time_of(count).saturating_sub(start.elapsed()))?;
        }
        Ok(false)
    })?;
    let body = report(workspace.player()?, &outcome, args.max_events);
    run_reply(workspace, body, args.screenshot)
}

fn step_frame(workspace: &mut Workspace, _: NoArgs, call: &Call) -> Result<Reply> {
    let before: HashSet<u64> = workspace.player()?.vm.threads().map(|thread| thread.serial).collect();
    let stint = Stint { frames: 1, until_idle: false, limit: Limit::default() };
    let outcome = Play::default().run(workspace, stint, call, |_, _| Ok(false))?;

    let player = workspace.player()?;
    let mut log = json!(take_events(&mut player.vm, None));
    let new_threads = player.vm.threads().filter(|thread| !before.contains(&thread.serial)).map(|thread| {
        json!({
            "id": thread_id(&thread),
            "target": thread.target,
            "isClone": thread.is_clone,
            "topBlock": thread.block_id,
            "script": thread.script,
        })
    });
    let mut body = json!({
        "framesRun": outcome.frames,
        "idle": player.vm.is_idle(),
        "before": {"threads": before.len()},
        "after": State::of(&player.vm).brief(),
        "delta": {"newThreads": new_threads.collect::<Value>(), "newEvents": log["events"].take()},
    });
    for key in ["eventsDropped", "repeatedBroadcasts"] {
        if let Some(count) = log.get_mut(key) {
            body[key] = count.take();
        }
    }
    add_remarks(&mut body, player, &outcome);
    run_reply(workspace, body, false)
}
