//! Watching a run.

use anyhow::Result;
use greenflag_mcp::{Call, Reply};
use greenflag_playtest::{ContactSheet, Film};
use schemars::JsonSchema;
use serde::Deserialize;

use super::output::Destination;
use super::run::{Play, report};
use super::{PAGING, reply};
use crate::tools::{CORE, SB3, Tool};
use crate::workspace::Workspace;

const DEFAULT_TILES: usize = 12;

/// Hosts refuse a reply of over 1 MB, which a sheet of photographs would be.
const LARGEST_PNG: usize = 600_000;
const JPEG_QUALITY: u8 = 75;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_record",
            "As sb3_vm_run, and shows evenly spaced frames in one labelled picture. With `path`, also saves the run \
             as an animated GIF.",
            record,
        )
        .sets(&[CORE, SB3])
        .destructive(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Record {
    #[serde(flatten)]
    play: Play,
    /// Frames in the picture. Default 12.
    #[schemars(range(min = 1, max = 36))]
    tiles: Option<usize>,
    #[serde(flatten)]
    destination: Destination,
}

fn record(workspace: &mut Workspace, args: Record, call: &Call) -> Result<Reply> {
    let path = args.destination.check(workspace, "gif", call)?;
    let vm = &workspace.player()?.vm;
    let stint = args.play.stint(vm, false);
    let mut sheet = ContactSheet::new(vm, stint.frames, args.tiles.unwrap_or(DEFAULT_TILES));
    let mut film = path.map(|path| (path, Film::default()));
    let outcome = args.play.run(workspace, stint, call, |vm, _| {
        sheet.watch(vm);
        film.iter_mut().try_for_each(|(_, film)| film.watch(vm))?;
        Ok(false)
    })?;

    let player = workspace.player()?;
    let (picture, frames) = sheet.finish(&mut player.vm);
    let mut body = report(player, &outcome, None);
    // The picture shows the clones, which would be most of the text.
    if let Some(targets) = body["targets"].as_array_mut() {
        body["clones"] = targets.extract_if(.., |target| target["isClone"] == true).count().into();
    }
    body["sheetFrames"] = frames.into();
    if let Some((path, film)) = film {
        let gif = film.finish(&mut player.vm)?;
        args.destination.save(workspace, &path, &gif, &mut body)?;
    }
    let (bytes, kind) = match picture.to_png() {
        png if png.len() <= LARGEST_PNG => (png, "image/png"),
        _ => (picture.to_jpeg(JPEG_QUALITY), "image/jpeg"),
    };
    Ok(reply(workspace, body).paging(PAGING).with_image(&bytes, kind))
}
