//! Running until something happens.

use anyhow::Result;
use greenflag_mcp::{Call, Reply, suggest};
use greenflag_sb3::Scalar;
use greenflag_vm::{Vm, parse_number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::eval::Prepared;
use super::run::{Play, report, run_reply};
use super::{find_variable, targets_named};
use crate::tools::{CORE, SB3, Tool};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_run_until",
            "As sb3_vm_run, but stops after the first frame in which `condition` or any part of `until` holds, and \
             says if it was `reached`.",
            run_until,
        )
        .sets(&[CORE, SB3]),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RunUntil {
    /// In scratchblocks, such as `<(score) > (4)>`.
    condition: Option<String>,
    /// Whose blocks `condition` is. Default "Stage".
    target: Option<String>,
    #[serde(default)]
    until: Until,
    #[serde(flatten)]
    play: Play,
    /// Also show the stage.
    #[serde(default)]
    screenshot: bool,
    /// Ignored: every frame is checked.
    #[serde(rename = "chunkFrames")]
    _chunk_frames: Option<u64>,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Until {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    var_equals: Vec<VarEquals>,
    /// Names of broadcasts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    broadcast_seen: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threads_idle: Option<bool>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct VarEquals {
    /// Default "Stage".
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    name: String,
    value: Value,
}

/// One part of `until`, made ready to be tested after every frame.
enum Test {
    /// The stage and the sprites never leave their places among the targets.
    Variable {
        target: usize,
        variable: usize,
        text: String,
        number: f64,
    },
    Broadcast,
    Idle,
}

impl Test {
    fn holds(&self, vm: &mut Vm) -> bool {
        match self {
            Test::Variable { target, variable, text, number } => {
                let found = vm.targets().nth(*target).and_then(|target| target.variables().nth(*variable));
                found.is_some_and(|(_, value)| match value.to_scalar() {
                    Scalar::Number(value) if !number.is_nan() => value == *number,
                    value => value.to_string() == *text || as_number(&value.to_string()) == *number,
                })
            }
            Test::Broadcast => vm.has_awaited_message(),
            Test::Idle => vm.is_idle(),
        }
    }
}

/// NaN, which equals nothing, unless the text is a number.
fn as_number(text: &str) -> f64 {
    if text.trim().is_empty() { f64::NAN } else { parse_number(text) }
}

impl Until {
    /// A name that the project lacks never matches, and is a warning.
    fn prepare(&self, vm: &mut Vm, warnings: &mut Vec<String>) -> Vec<Test> {
        let mut tests = vec![Test::Broadcast];
        tests.extend((self.threads_idle == Some(true)).then_some(Test::Idle));
        for wanted in &self.var_equals {
            match wanted.prepare(vm) {
                Ok(test) => tests.push(test),
                Err(error) => warnings.push(error.to_string()),
            }
        }
        for name in self.broadcast_seen.iter().filter(|&name| vm.messages().all(|message| message != name)) {
            warnings.push(format!("There is no broadcast named {name:?}. {}", suggest(name, vm.messages())));
        }
        vm.await_messages(self.broadcast_seen.clone());
        tests
    }
}

impl VarEquals {
    fn prepare(&self, vm: &Vm) -> Result<Test> {
        let target = targets_named(vm, self.target.as_deref())?[0];
        let (variable, text) = (find_variable(vm, target, &self.name)?, Scalar::from(&self.value).to_string());
        Ok(Test::Variable { target: target.id() as usize, variable, number: as_number(&text), text })
    }
}

fn run_until(workspace: &mut Workspace, args: RunUntil, call: &Call) -> Result<Reply> {
    let (mut warnings, mut reached) = (Vec::new(), false);
    let condition = args.condition.as_deref().filter(|text| !text.trim().is_empty());
    let condition = condition.map(|text| Prepared::condition(workspace, text, args.target.as_deref())).transpose()?;
    let vm = &mut workspace.player()?.vm;
    let (tests, stint) = (args.until.prepare(vm, &mut warnings), args.play.stint(vm, false));
    let outcome = args.play.run(workspace, stint, call, |vm, _| {
        reached = tests.iter().any(|test| test.holds(vm)) || condition.as_ref().map_or(Ok(false), |it| it.holds(vm))?;
        Ok(reached)
    });
    let player = workspace.player()?;
    player.vm.await_messages(Vec::new());

    let mut body = report(player, &outcome?, None);
    body["reached"] = reached.into();
    body["predicate"] = json!(args.until);
    if let Some(condition) = args.condition.filter(|text| !text.is_empty()) {
        body["predicate"]["condition"] = condition.into();
    }
    if !reached && !warnings.is_empty() {
        body["warnings"] = json!(warnings);
    }
    run_reply(workspace, body, args.screenshot)
}
