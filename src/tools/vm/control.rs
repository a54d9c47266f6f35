//! Loading the VM, and its two buttons.

use anyhow::Result;
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_playtest::{Engine, Scenario, State};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{PAGING, reply};
use crate::tools::{CORE, SB3, Tool};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_load",
            "Starts afresh: loads the open project into a new VM, and returns its state. Nothing runs yet.",
            load,
        )
        .sets(&[CORE, SB3]),
        Tool::new(
            "sb3_vm_green_flag",
            "Presses the green flag, first loading the project if it is new or was edited. \
             Its scripts start with the next sb3_vm_run.",
            green_flag,
        )
        .sets(&[CORE, SB3]),
        Tool::new("sb3_vm_stop", "Presses the stop button: ends all scripts and deletes clones.", stop).sets(&[SB3]),
        Tool::new("sb3_vm_seed", "Restarts the loaded VM's random numbers from a seed.", seed).sets(&[SB3]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Load {
    /// The seed of the random numbers. Default 1.
    seed: Option<i64>,
    /// Honour the frame rate, stage size and limits that TurboWarp stored in the project.
    #[serde(default)]
    turbowarp: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Seed {
    /// Default 1.
    seed: Option<i64>,
}

fn random_state(seed: Option<i64>) -> u32 {
    match seed.map(|seed| seed as u32) {
        None => Scenario::default().seed,
        // As in scratch-unified-mcp, so that a seed gives the same numbers in both.
        Some(0) => 0x9E37_79B9,
        Some(seed) => seed,
    }
}

fn load(workspace: &mut Workspace, args: Load, _: &Call) -> Result<Reply> {
    workspace.load_vm(Engine { turbowarp: args.turbowarp, ..Engine::default() }, random_state(args.seed))?;
    let state = json!(State::of(&workspace.player()?.vm).brief());
    Ok(Reply::json(with_warnings(workspace, state)?).paging(PAGING))
}

fn with_warnings(workspace: &mut Workspace, mut body: Value) -> Result<Value> {
    let warnings = &workspace.player()?.warnings;
    if !warnings.is_empty() {
        body["warnings"] = json!(warnings);
    }
    Ok(body)
}

fn green_flag(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let mut body = json!({"greenFlag": true});
    if workspace.playtest.loaded.is_none() {
        workspace.load_vm(Engine::default(), random_state(None))?;
        body = with_warnings(workspace, body)?;
    } else if workspace.is_vm_stale() {
        let loaded = workspace.playtest.loaded()?;
        let (engine, seed) = (loaded.engine, loaded.seed);
        workspace.load_vm(engine, seed)?;
        body = with_warnings(workspace, json!({"greenFlag": true, "reloaded": true}))?;
    }
    workspace.player()?.vm.green_flag();
    Ok(Reply::json(body))
}

fn stop(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    workspace.player()?.vm.stop_all();
    Ok(reply(workspace, json!({"stopped": true})))
}

fn seed(workspace: &mut Workspace, args: Seed, _: &Call) -> Result<Reply> {
    let mut body = json!({"seed": args.seed, "randomOverridden": args.seed.is_some()});
    match &mut workspace.playtest.loaded {
        Some(loaded) => {
            loaded.seed = random_state(args.seed);
            loaded.player.vm.seed(loaded.seed);
        }
        None => body["note"] = "No VM is loaded, and loading resets the seed. Pass `seed` to sb3_vm_load.".into(),
    }
    Ok(reply(workspace, body))
}
