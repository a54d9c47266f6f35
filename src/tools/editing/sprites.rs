//! Adding, changing, renaming and removing sprites, and the stage's settings.

use anyhow::{Result, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_sb3::{
    Project,
    edit::{EditError, Kind},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{find, given, media, remove_item, rename_item};
use crate::{
    tools::{
        CORE, SB3, Tool, number,
        project::{sprite_summary, stage_settings},
    },
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_add_sprite", "Adds a sprite on the top layer.", add).sets(&[CORE, SB3]),
        Tool::new("sb3_set_sprite", "Sets where and how a sprite starts.", set).sets(&[CORE, SB3]),
        Tool::new("sb3_rename_target", "Renames a sprite, in every block and monitor too.", rename).sets(&[CORE, SB3]),
        Tool::new("sb3_remove_sprite", "Removes a sprite.", remove).sets(&[CORE, SB3]).destructive(),
        Tool::new("sb3_set_stage", "Sets the stage's backdrop, tempo, volume and video.", set_stage).sets(&[SB3]),
    ]
}

/// Properties, which may come at the top level or inside `props`. Each serialises to its key in `project.json`.
#[derive(Deserialize, JsonSchema)]
struct Properties<P> {
    #[serde(flatten)]
    direct: P,
    /// The same properties, as one object.
    props: Option<Nested<P>>,
}

#[derive(Deserialize, JsonSchema)]
struct Nested<P> {
    #[serde(flatten)]
    known: P,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SpriteProperties {
    x: Option<f64>,
    y: Option<f64>,
    size: Option<f64>,
    direction: Option<f64>,
    visible: Option<bool>,
    draggable: Option<bool>,
    rotation_style: Option<RotationStyle>,
    layer_order: Option<i64>,
    volume: Option<f64>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
enum RotationStyle {
    #[serde(rename = "all around")]
    AllAround,
    #[serde(rename = "left-right")]
    LeftRight,
    #[serde(rename = "don't rotate")]
    DontRotate,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StageProperties {
    tempo: Option<f64>,
    volume: Option<f64>,
    video_state: Option<VideoState>,
    video_transparency: Option<f64>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum VideoState {
    On,
    Off,
    OnFlipped,
}

impl<P: Serialize> Properties<P> {
    fn apply(&self, project: &mut Project, target: usize) {
        for properties in self.props.iter().map(|nested| &nested.known).chain([&self.direct]) {
            for (key, value) in json!(properties).as_object().into_iter().flatten().filter(|(_, it)| !it.is_null()) {
                project.set_property(target, key, value.as_f64().map_or(value.clone(), number));
            }
        }
    }

    /// Says which keys of `props` were no properties.
    fn reply(&self, mut summary: Value) -> Reply {
        if let Some(nested) = self.props.as_ref().filter(|nested| !nested.others.is_empty()) {
            summary["ignored"] = nested.others.keys().map(String::as_str).collect();
        }
        Reply::json(summary)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Add {
    name: String,
    /// SVG markup for its costume. Default: a ball, until sb3_add_costume replaces it.
    svg: Option<String>,
    #[serde(flatten)]
    properties: Properties<SpriteProperties>,
}

fn add(workspace: &mut Workspace, args: Add, _: &Call) -> Result<Reply> {
    let costume = given(&args.svg).map(|svg| media::inline_costume("costume1", svg)).transpose()?;
    workspace.edit(format!("add sprite {}", args.name), |project| {
        let sprite = project.add_sprite(&args.name, costume)?;
        args.properties.apply(project, sprite);
        Ok(args.properties.reply(media::with_font_warning(sprite_summary(project.target_at(sprite)), given(&args.svg))))
    })
}

#[derive(Deserialize, JsonSchema)]
struct Set {
    name: String,
    /// The costume to wear.
    costume: Option<String>,
    #[serde(flatten)]
    properties: Properties<SpriteProperties>,
}

fn set(workspace: &mut Workspace, args: Set, _: &Call) -> Result<Reply> {
    let target = workspace.target(&args.name)?;
    ensure!(!target.is_stage(), "The stage is not a sprite. Its properties are set by sb3_set_stage.");
    let sprite = target.index();
    workspace.edit(format!("set sprite {}", args.name), |project| {
        args.properties.apply(project, sprite);
        wear(project, sprite, given(&args.costume))?;
        Ok(args.properties.reply(sprite_summary(project.target_at(sprite))))
    })
}

#[derive(Deserialize, JsonSchema)]
struct SetStage {
    /// The backdrop to show.
    backdrop: Option<String>,
    #[serde(flatten)]
    properties: Properties<StageProperties>,
}

fn set_stage(workspace: &mut Workspace, args: SetStage, _: &Call) -> Result<Reply> {
    workspace.edit("set stage", |project| {
        let stage = project.stage().index();
        args.properties.apply(project, stage);
        wear(project, stage, given(&args.backdrop))?;
        Ok(args.properties.reply(stage_settings(project.stage())))
    })
}

fn wear(project: &mut Project, target: usize, costume: Option<&str>) -> Result<()> {
    if let Some(name) = costume {
        let index = find(project, Kind::Costume, target, name)?.index();
        project.set_property(target, "currentCostume", index.into());
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Rename {
    name: String,
    new_name: String,
}

fn rename(workspace: &mut Workspace, args: Rename, _: &Call) -> Result<Reply> {
    ensure!(!workspace.target(&args.name)?.is_stage(), EditError::Stage);
    rename_item(workspace, Kind::Sprite, 0, &args.name, &args.new_name)
}

#[derive(Deserialize, JsonSchema)]
struct Remove {
    name: String,
    /// Also remove the other sprites' blocks that name it.
    #[serde(default)]
    force: bool,
}

fn remove(workspace: &mut Workspace, args: Remove, _: &Call) -> Result<Reply> {
    ensure!(!workspace.project()?.target(&args.name).is_some_and(|target| target.is_stage()), EditError::Stage);
    remove_item(workspace, (Kind::Sprite, 0, &args.name), args.force, "removed")
}
