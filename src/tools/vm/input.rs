//! The keyboard, the mouse and answers.

use anyhow::{Result, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_playtest::{Key, Mouse};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::tools::{CORE, SB3, Tool, number};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_input",
            "Presses keys, moves the mouse or answers a question. What is left out stays as it was. \
             The project sees it during the next sb3_vm_run.",
            input,
        )
        .sets(&[CORE, SB3]),
    ]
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
    Ok(super::reply(workspace, reply))
}
