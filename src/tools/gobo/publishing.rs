//! Saving a goboscript project to the website.

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow};
use greenflag_mcp::{Call, Reply};
use greenflag_playtest::{Engine, Player};
use greenflag_sb3::Project;
use greenflag_site::{Details, Id, Picture};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Which, assets::locate, building::last_build, change, find, folders::BLANK, name, registry};
use crate::{
    gobo,
    tools::{
        Tool,
        site::publish::{self, Publication},
    },
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    let tools = [
        Tool::new(
            "project_save_to_cloud",
            "Builds a goboscript project and saves it to scratch.mit.edu: as a new project the first time, and over \
             that one from then on. Asks the user.",
            save,
        ),
        Tool::new(
            "project_set_thumbnail",
            "Replaces the thumbnail of a published goboscript project. Asks the user.",
            set_thumbnail,
        ),
    ];
    tools.map(|tool| tool.destructive().open_world().writes().asks()).into()
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Visibility {
    Public,
    Private,
    #[default]
    Unchanged,
}

#[derive(Deserialize, JsonSchema)]
struct Save {
    #[serde(flatten)]
    which: Which,
    /// Default for a new project: the folder's name.
    title: Option<String>,
    /// Default: unchanged, and a new project is private.
    visibility: Option<Visibility>,
    /// False sends the last build as it is. Default true.
    build: Option<bool>,
    /// "auto" (the first backdrop), "none" or an image's path. Default: "auto" for a new project, else "none".
    thumbnail: Option<String>,
}

fn save(workspace: &mut Workspace, args: Save, call: &Call) -> Result<Reply> {
    let mut entry = find(workspace, args.which.path)?;
    let build = args.build.unwrap_or(true).then(|| gobo::build(&entry.path)).transpose()?;
    let project = match &build {
        Some(build) => build.project.clone(),
        None => last_build(&entry)?.0,
    };
    let target = entry.published_project_id.as_deref().map(Id::project).transpose()?;
    let (title, visibility) = (args.title.filter(|title| !title.is_empty()), args.visibility.unwrap_or_default());
    let original = entry.downloaded_from.filter(|_| target.is_none()).map(Id);
    let plan = Publication {
        target,
        remix_of: publish::foreign_original(&mut workspace.website, original, call)?,
        details: Details {
            title: title.clone().or_else(|| target.is_none().then(|| name(&entry))),
            ..Details::default()
        },
        thumbnail: match args.thumbnail.as_deref().unwrap_or(if target.is_none() { "auto" } else { "none" }) {
            "none" | "" => None,
            "auto" => Some(first_backdrop(&project)?),
            file => Some(read_picture(&locate(&entry.path, file)?)?),
        },
        shared: (visibility != Visibility::Unchanged).then_some(visibility == Visibility::Public),
    };
    let mut published = publish::publish(&mut workspace.website, &project, plan, call)?;

    (entry.published_project_id, entry.is_scratch_compatible) = (Some(published.id.to_string()), true);
    change(workspace, call, |state| state.put(&entry));
    published.warnings.extend(registry(workspace).problem.clone());
    if let Some(Err(error)) = build.map(|build| gobo::write_build(&entry.path, &build)) {
        published.warnings.push(format!("The build was saved to the site, but not to disk: {error:#}"));
    }
    Ok(Reply::object(json!({
        "project_id": published.id.to_string(),
        "url": published.id.project_url(),
        "created": published.created,
        "assets_uploaded": published.assets_uploaded,
        "assets_skipped": published.assets_skipped,
        "visibility": visibility,
        "title": title,
        "backup": published.backup.as_ref().map(|path| path.to_string_lossy()),
        "warnings": published.warnings,
    })))
}

#[derive(Deserialize, JsonSchema)]
struct SetThumbnail {
    /// A PNG, JPEG, GIF or SVG. Default: the first backdrop of the last build.
    file: Option<String>,
    #[serde(flatten)]
    which: Which,
}

fn set_thumbnail(workspace: &mut Workspace, args: SetThumbnail, call: &Call) -> Result<Reply> {
    let entry = find(workspace, args.which.path)?;
    let id = entry
        .published_project_id
        .as_deref()
        .context("It is not on the site yet. Call project_save_to_cloud first.")?;
    let id = Id::project(id)?;
    let (picture, source) = match args.file.filter(|file| !file.is_empty()) {
        Some(file) => {
            locate(&entry.path, &file).and_then(|path| Ok((read_picture(&path)?, path.display().to_string())))?
        }
        None => (first_backdrop(&last_build(&entry)?.0)?, "the first backdrop".to_owned()),
    };
    publish::set_thumbnail(&mut workspace.website, id, &picture, call)?;
    Ok(Reply::object(json!({
        "project_id": id.to_string(),
        "url": id.project_url(),
        "source": source,
        "format": picture.format,
        "width": picture.width,
        "height": picture.height,
        "kilobytes": picture.kilobytes(),
        "note": "The site may show the old thumbnail for some minutes.",
    })))
}

fn read_picture(path: &Path) -> Result<Picture> {
    Picture::check_size(path.metadata()?.len())?;
    let bytes = fs::read(path).with_context(|| format!("Cannot read {}", path.display()))?;
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        return Ok(Picture::new(bytes)?);
    }
    let images = greenflag_render::import_image(&bytes).map_err(|cause| anyhow!("{} {cause}.", path.display()))?;
    let [width, height] = images[0].size;
    draw(json!({}), "svg", &bytes, (480.0 / width).min(360.0 / height))
}

fn first_backdrop(project: &Project) -> Result<Picture> {
    let stage = project.stage();
    let backdrop = stage.costumes().into_iter().next();
    let found = backdrop.and_then(|backdrop| Some((project.asset(&backdrop.file_name)?, backdrop.format)));
    let (file, format) = found.context("The first backdrop has no file to make a thumbnail of. Name an image.")?;
    draw(stage.json()["costumes"][0].clone(), &format, &file.bytes()?, 1.0)
}

/// One costume on an empty stage.
fn draw(mut costume: Value, format: &str, bytes: &[u8], scale: f64) -> Result<Picture> {
    let id = greenflag_sb3::Asset::id_of;
    (costume["assetId"], costume["dataFormat"]) = (id(bytes).into(), format.into());
    let mut project = Project::from_json(json!({"targets": [
        {"isStage": true, "costumes": [{"assetId": id(BLANK.as_bytes()), "dataFormat": "svg"}]},
        {"name": "picture", "size": 100.0 * scale, "costumes": [costume]},
    ]}))?;
    project.add_asset("svg", BLANK.as_bytes())?;
    project.add_asset(format, bytes)?;
    Ok(Picture::new(Player::new(&project, Engine::default()).vm.screenshot().to_png())?)
}
