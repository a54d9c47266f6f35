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
            "Shows the VM's stage as a PNG. Before any is loaded, shows how the project starts.",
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
    screenshot(workspace, args, call, "image/png", Image::to_png)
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
    screenshot(workspace, args.picture, call, "image/jpeg", |image| image.to_jpeg(args.quality.unwrap_or(80)))
}

fn screenshot(
    workspace: &mut Workspace,
    args: Png,
    call: &Call,
    mime_type: &str,
    encode: impl FnOnce(&Image) -> Vec<u8>,
) -> Result<Reply> {
    if args.source == Some(Source::Editor) {
        let file = call.block_on(Bridge::get()?.screenshot())??;
        let image = Image::decode(&file).context("The editor's screenshot is damaged.")?;
        return Ok(Reply::image(&encode(&image), mime_type));
    }
    let file = encode(&stage(workspace)?);
    if workspace.is_vm_stale() {
        return Ok(Reply::text(super::vm::STALE).with_image(&file, mime_type));
    }
    Ok(Reply::image(&file, mime_type))
}

pub(super) fn stage(workspace: &mut Workspace) -> Result<Image> {
    Ok(match &mut workspace.playtest.loaded {
        Some(loaded) => loaded.player.vm.screenshot_with_monitors(),
        None => Player::new(workspace.project()?, Engine::default()).vm.screenshot_with_monitors(),
    })
}
