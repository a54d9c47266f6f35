//! Playing the open project.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_playtest::{Engine, EventLog, Key, Mouse, Player, Report, Scenario, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{CORE, SB3, Tool, number};
use crate::workspace::{Workspace, no_such_target};

const DEFAULT_SECONDS: f64 = 10.0;
const MOST_SECONDS: f64 = 60.0;
const DEFAULT_EVENTS: usize = 100;
const PAGING: &str = "Call sb3_vm_state with `target` and `listOffset` to read the rest.";

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_load",
            "Loads the open project into a fresh VM, and returns its state. Nothing runs yet.",
            load,
        )
        .sets(&[CORE, SB3]),
        Tool::new(
            "sb3_vm_green_flag",
            "Presses the green flag. Its scripts start with the next sb3_vm_run.",
            green_flag,
        )
        .sets(&[CORE, SB3]),
        Tool::new(
            "sb3_vm_input",
            "Presses keys, moves the mouse or answers a question. What is left out stays as it was. \
             The project sees it during the next sb3_vm_run.",
            input,
        )
        .sets(&[CORE, SB3]),
        Tool::new(
            "sb3_vm_run",
            "Runs the VM for up to 60 s of project time, as fast as it can. \
             Returns the state, and the events since the last run.",
            run,
        )
        .sets(&[CORE, SB3]),
        Tool::new(
            "sb3_vm_state",
            "Reads the VM's sprites, clones, variables, lists, bubbles and open question.",
            state,
        )
        .sets(&[CORE, SB3])
        .read_only(),
        Tool::new("sb3_vm_stop", "Presses the stop button: ends all scripts and deletes clones.", stop).sets(&[SB3]),
        Tool::new("sb3_vm_seed", "Restarts the loaded VM's random numbers from a seed.", seed).sets(&[SB3]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Seed {
    /// The seed of the random numbers. Default 1.
    seed: Option<i64>,
}

impl Seed {
    fn state(&self) -> u32 {
        match self.seed.map(|seed| seed as u32) {
            None => Scenario::default().seed,
            // As in scratch-unified-mcp, so that a seed gives the same numbers in both.
            Some(0) => 0x9E37_79B9,
            Some(seed) => seed,
        }
    }
}

fn load(workspace: &mut Workspace, args: Seed, _: &Call) -> Result<Reply> {
    let mut player = Player::new(workspace.project()?, Engine::default());
    player.vm.seed(args.state());
    let mut reply = json!(State::of(&player.vm));
    if !player.warnings.is_empty() {
        reply["warnings"] = json!(player.warnings);
    }
    workspace.player = Some(player);
    Ok(Reply::json(reply).paging(PAGING))
}

fn seed(workspace: &mut Workspace, args: Seed, _: &Call) -> Result<Reply> {
    let mut reply = json!({"seed": args.seed, "randomOverridden": args.seed.is_some()});
    match &mut workspace.player {
        Some(player) => player.vm.seed(args.state()),
        None => reply["note"] = "No VM is loaded, and loading resets the seed. Pass `seed` to sb3_vm_load.".into(),
    }
    Ok(Reply::json(reply))
}

fn green_flag(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    workspace.player()?.vm.green_flag();
    Ok(Reply::json(json!({"greenFlag": true})))
}

fn stop(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    workspace.player()?.vm.stop_all();
    Ok(Reply::json(json!({"stopped": true})))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Input {
    keys: Option<Vec<KeyPress>>,
    /// From -240 (left) to 240.
    mouse_x: Option<f64>,
    /// From -180 (bottom) to 180.
    mouse_y: Option<f64>,
    /// To click: true, run a frame, then false.
    mouse_down: Option<bool>,
    /// The answer to the open question.
    answer: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct KeyPress {
    key: Key,
    /// True holds the key, false releases it. Leave out to tap it for one frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    is_down: Option<bool>,
}

fn input(workspace: &mut Workspace, args: Input, _: &Call) -> Result<Reply> {
    let player = workspace.player()?;
    let is_asking = player.vm.question().is_some();
    // Some clients fill every parameter, so an empty answer to no question is no answer.
    let answer = args.answer.filter(|answer| is_asking || !answer.is_empty());
    ensure!(
        is_asking || answer.is_none(),
        "No question is open, so no input was sent. Run until `question` is not null."
    );

    let mut reply = json!({});
    if let Some(keys) = args.keys {
        keys.iter().for_each(|press| player.press(&press.key, press.is_down));
        reply["keys"] = json!(keys);
    }
    let mouse = Mouse { x: args.mouse_x, y: args.mouse_y, down: args.mouse_down };
    if mouse != Mouse::default() {
        player.point(mouse);
    }
    let (x, y, down) = player.vm.mouse();
    reply["mouse"] = json!({"mouseX": number(x), "mouseY": number(y), "mouseDown": down});
    if let Some(answer) = answer {
        player.vm.answer(&answer);
        reply["answer"] = answer.into();
    }
    Ok(Reply::json(reply))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Run {
    /// Project time to run. Default 10.
    #[schemars(range(min = 0))]
    seconds: Option<f64>,
    /// Frames to run, at 30 to the second. Wins over `seconds`.
    frames: Option<u64>,
    /// Stop early when no script is running. Default true.
    until_idle: Option<bool>,
    /// Run no faster than real time.
    #[serde(default)]
    paced: bool,
    /// The most events to return; debug events and older ones are dropped first. Default 100.
    max_events: Option<usize>,
}

impl Run {
    /// Zero means "not given".
    fn frames(&self, frame_rate: f64) -> u64 {
        let in_frames = |seconds: f64| (seconds * frame_rate).ceil() as u64;
        let seconds = self.seconds.filter(|&seconds| seconds > 0.0).unwrap_or(DEFAULT_SECONDS);
        self.frames.filter(|&frames| frames > 0).unwrap_or(in_frames(seconds)).min(in_frames(MOST_SECONDS))
    }
}

fn run(workspace: &mut Workspace, args: Run, call: &Call) -> Result<Reply> {
    let player = workspace.player()?;
    let (frames, start) = (args.frames(player.vm.frame_rate()), Instant::now());
    let is_cancelled = call.cancellation();
    player.vm.set_interrupt(Some(Arc::new(move |_| is_cancelled())));
    let outcome = player.run(frames, args.until_idle.unwrap_or(true), |vm, count| {
        if args.paced {
            call.sleep(Duration::from_secs_f64(count as f64 / vm.frame_rate()).saturating_sub(start.elapsed()))?;
        }
        call.progress(count, frames);
        call.check_cancelled().map(|()| false)
    });
    player.vm.set_interrupt(None);
    let frames_run = outcome?;
    call.check_cancelled()?;
    let mut events = EventLog::take(&mut player.vm);
    events.trim(args.max_events.unwrap_or(DEFAULT_EVENTS));
    Ok(Reply::json(json!(Report::new(&player.vm, frames_run, events))).paging(PAGING))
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
    let only = args.target.as_deref().filter(|name| !name.is_empty());
    if let Some(name) = only.filter(|&name| vm.targets().all(|target| target.name() != name)) {
        let originals = vm.targets().filter(|target| !target.is_clone());
        return Err(no_such_target(name, originals.map(|target| target.name().to_owned())));
    }
    Ok(Reply::json(json!(State::of(vm).page(only, args.list_offset))).paging(PAGING))
}
