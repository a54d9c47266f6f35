//! Pictures of the stage.

use anyhow::{Context, Result};
use greenflag_mcp::{Call, Reply};
use greenflag_playtest::{Engine, Player};
use greenflag_render::Image;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{CORE, SB3, Tool};
use crate::{bridge::Bridge, workspace::Workspace};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_screenshot",
            "Shows the VM's stage as a PNG. Before sb3_vm_load, shows the project as saved.",
            png,
        )
        .sets(&[CORE, SB3])
        .read_only(),
        Tool::new("sb3_screenshot_jpeg", "As sb3_screenshot, but as a JPEG.", jpeg).sets(&[SB3]).read_only(),
    ]
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Source {
    Vm,
    Editor,
}

#[derive(Deserialize, JsonSchema)]
struct Png {
    /// Default vm. editor is a connected TurboWarp Desktop.
    source: Option<Source>,
}

fn png(workspace: &mut Workspace, args: Png, call: &Call) -> Result<Reply> {
    Ok(Reply::image(&picture(workspace, args, call)?.to_png(), "image/png"))
}

#[derive(Deserialize, JsonSchema)]
struct Jpeg {
    #[serde(flatten)]
    picture: Png,
    /// Default 80.
    #[schemars(range(min = 1, max = 100))]
    quality: Option<u8>,
}

fn jpeg(workspace: &mut Workspace, args: Jpeg, call: &Call) -> Result<Reply> {
    Ok(Reply::image(&picture(workspace, args.picture, call)?.to_jpeg(args.quality.unwrap_or(80)), "image/jpeg"))
}

fn picture(workspace: &mut Workspace, args: Png, call: &Call) -> Result<Image> {
    if args.source == Some(Source::Editor) {
        let file = call.block_on(Bridge::get()?.screenshot())??;
        return Image::decode(&file).context("The editor's screenshot is damaged.");
    }
    stage(workspace)
}

pub(super) fn stage(workspace: &mut Workspace) -> Result<Image> {
    Ok(match &mut workspace.player {
        Some(player) => player.vm.screenshot_with_monitors(),
        None => Player::new(workspace.project()?, Engine::default()).vm.screenshot_with_monitors(),
    })
}
