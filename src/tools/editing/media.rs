//! Costumes and sounds.

use std::fs;

use anyhow::{Context, Result, anyhow, bail, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_render::{ImportedImage, has_glyph, import_image};
use greenflag_sb3::{
    edit::{EditError, Kind, NewCostume, NewSound},
    limits::MAX_ENTRY_BYTES,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{given, remover};
use crate::{
    files::resolve_path,
    tools::{CORE, SB3, Tool, number},
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_add_costume", "Adds a costume, or a backdrop to the stage, from `svg` or a file. Only the first that is added is put on; sb3_set_sprite picks another.", add_costume)
            .sets(&[CORE, SB3]),
        remover("sb3_remove_costume", "Removes a costume or backdrop.", Kind::Costume, "removed").sets(&[CORE, SB3]),
        Tool::new("sb3_add_sound", "Adds a sound from a WAV or MP3 file.", add_sound).sets(&[CORE, SB3]),
        remover("sb3_remove_sound", "Removes a sound.", Kind::Sound, "removed").sets(&[SB3]),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddCostume {
    /// A sprite's name, or "Stage".
    target: String,
    name: String,
    /// SVG markup with a viewBox. The stage is 480 by 360.
    svg: Option<String>,
    /// An SVG, PNG, JPEG or GIF file.
    path: Option<String>,
    /// Unused: the content decides.
    #[serde(rename = "dataFormat")]
    _data_format: Option<String>,
    /// In the image's own pixels. Default: its middle.
    rotation_center_x: Option<f64>,
    rotation_center_y: Option<f64>,
    /// Replace the costume of this name.
    #[serde(default)]
    replace: bool,
}

fn add_costume(workspace: &mut Workspace, args: AddCostume, _: &Call) -> Result<Reply> {
    let target = workspace.target(&args.target)?.index();
    let frames = match (given(&args.svg), given(&args.path)) {
        (Some(svg), None) => vec![inline_image(svg)?],
        (None, Some(path)) => import_image(&read(path)?).map_err(|cause| anyhow!("{path} {cause}."))?,
        _ => bail!("Give either `svg`, the markup itself, or `path`, an image file."),
    };
    let size = frames.first().context("The image has no frames.")?.size;
    workspace.edit(format!("add costume {}", args.name), |project| {
        let mut files = Vec::new();
        for (index, frame) in frames.into_iter().enumerate() {
            // The editor numbers the frames of a GIF in this way.
            let name = if index == 0 { args.name.clone() } else { format!("{}{}", args.name, index + 1) };
            let costume = costume(name, frame, [args.rotation_center_x, args.rotation_center_y]);
            files.push(project.add_costume(target, costume, args.replace).map_err(advise)?);
        }
        let target = project.target_at(target);
        let costumes: Vec<_> = target.costumes().into_iter().map(|costume| costume.name).collect();
        let reply = json!({
            "added": args.name, "md5ext": files[0], "width": number(size[0]), "height": number(size[1]),
            "costume": costumes[target.current_costume()], "costumes": costumes,
        });
        Ok(Reply::json(with_font_warning(reply, given(&args.svg))))
    })
}

pub(super) fn with_font_warning(mut reply: Value, svg: Option<&str>) -> Value {
    if let Some(missing) = svg.filter(|svg| svg.contains("<text")).and_then(|svg| svg.chars().find(|&c| !has_glyph(c)))
    {
        reply["warning"] = format!(
            "Scratch's fonts have no {missing}. Here it shows and collides as a box, and in Scratch as each computer \
             draws it. Draw it with shapes."
        )
        .into();
    }
    reply
}

pub(super) fn inline_costume(name: &str, svg: &str) -> Result<NewCostume> {
    Ok(costume(name.to_owned(), inline_image(svg)?, [None; 2]))
}

fn inline_image(svg: &str) -> Result<ImportedImage> {
    // Scratch supplies a missing namespace only to a root that has attributes.
    let is_bare = svg.find("<svg").is_some_and(|root| svg[root..].starts_with("<svg>"));
    ensure!(!is_bare, "Scratch shows a bare <svg> as a question mark. Give it a size: <svg viewBox=\"0 0 40 40\">.");
    let image = import_image(svg.as_bytes()).ok().and_then(|mut frames| frames.pop());
    image.context(
        "`svg` is not SVG markup. It starts like <svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 40 40\">.",
    )
}

fn costume(name: String, image: ImportedImage, center: [Option<f64>; 2]) -> NewCostume {
    let rotation_center = [0, 1].map(|axis| center[axis].map_or(image.center[axis], |given| given * image.scale));
    let ImportedImage { format, bytes, bitmap_resolution, .. } = image;
    NewCostume { name, format, bytes, rotation_center, bitmap_resolution }
}

#[derive(Deserialize, JsonSchema)]
struct AddSound {
    /// A sprite's name, or "Stage".
    target: String,
    name: String,
    path: String,
    /// Unused: the content decides.
    #[serde(rename = "dataFormat")]
    _data_format: Option<String>,
    /// Replace the sound of this name.
    #[serde(default)]
    replace: bool,
}

fn add_sound(workspace: &mut Workspace, args: AddSound, _: &Call) -> Result<Reply> {
    let target = workspace.target(&args.target)?.index();
    let bytes = read(&args.path)?;
    let info = greenflag_audio::probe(&bytes).with_context(|| format!("Cannot add {}", args.path))?;
    let (format, rate, sample_count) = (info.format.extension(), info.rate, info.sample_count);
    let sound = NewSound { name: args.name.clone(), format, bytes, rate, sample_count };
    let label = format!("add sound {}", args.name);
    let file = workspace.edit(label, |project| project.add_sound(target, sound, args.replace).map_err(advise))?;
    let seconds = number((sample_count as f64 / f64::from(rate) * 1000.0).round() / 1000.0);
    Ok(Reply::json(json!({"added": args.name, "md5ext": file, "seconds": seconds})))
}

fn advise(error: EditError) -> anyhow::Error {
    match error {
        EditError::NameTaken(..) => anyhow!("{error} To replace it, pass `replace: true`."),
        other => other.into(),
    }
}

fn read(path: &str) -> Result<Vec<u8>> {
    let path = resolve_path(path)?;
    let unreadable = || format!("Cannot read {}", path.display());
    let metadata = fs::metadata(&path).with_context(unreadable)?;
    // Reading a pipe or a device could block the server for good.
    ensure!(metadata.is_file(), "{} is not a file.", path.display());
    ensure!(metadata.len() <= MAX_ENTRY_BYTES, "{} is over the limit of {} MB.", path.display(), MAX_ENTRY_BYTES >> 20);
    fs::read(&path).with_context(unreadable)
}
