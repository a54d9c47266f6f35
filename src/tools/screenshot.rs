//! Pictures of the stage.

use anyhow::Result;
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_playtest::{Engine, Player};
use greenflag_render::Image;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{CORE, SB3, Tool};
use crate::workspace::Workspace;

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

fn png(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    Ok(Reply::image(&stage(workspace)?.to_png(), "image/png"))
}

#[derive(Deserialize, JsonSchema)]
struct Jpeg {
    /// Default 80.
    #[schemars(range(min = 1, max = 100))]
    quality: Option<u8>,
}

fn jpeg(workspace: &mut Workspace, args: Jpeg, _: &Call) -> Result<Reply> {
    Ok(Reply::image(&stage(workspace)?.to_jpeg(args.quality.unwrap_or(80)), "image/jpeg"))
}

pub(super) fn stage(workspace: &mut Workspace) -> Result<Image> {
    Ok(match &mut workspace.player {
        Some(player) => player.vm.screenshot_with_monitors(),
        None => Player::new(workspace.project()?, Engine::default()).vm.screenshot_with_monitors(),
    })
}
