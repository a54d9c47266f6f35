//! Scratch 2 projects, converted as Scratch 3 converts them when it loads one.

mod assets;
mod comments;
mod monitors;
mod names;
mod scripts;
mod selectors;
mod svg;

use serde_json::{Map, Value, json};

use self::assets::Assets;
use self::comments::Comments;
use self::names::{Messages, Scope};
use crate::archive::Files;
use crate::{Error, Project, RotationStyle, Scalar, json};

/// Scratch 3's blocks are larger, so it spreads scripts and comments out by this much.
const WORKSPACE_SCALE: [f64; 2] = [1.5, 2.2];
const MOST_CLOUD_VARIABLES: usize = 10;

/// Whether this is the stage or a sprite in the JSON of Scratch 2.
pub(crate) fn is_object(saved: &Value) -> bool {
    saved.get("objName").is_some() && saved.get("targets").is_none()
}

/// Whether this is a Scratch 2 sprite with no stage around it.
pub(crate) fn is_sprite(saved: &Value) -> bool {
    is_object(saved) && saved.get("scratchX").is_some() && saved.get("children").is_none()
}

/// Converts a stage with its children. `files` are named as in an `.sb2`, or by their MD5 as on the website.
pub(crate) fn convert(stage: &Value, files: &Files) -> Result<Project, Error> {
    let (sprites, watchers): (Vec<_>, Vec<_>) = json::items(&stage["children"]).iter().partition(|it| is_object(it));
    // The children lie back to front, and the sprite pane has an order of its own.
    let mut objects: Vec<_> = [stage].into_iter().chain(sprites).enumerate().collect();
    objects[1..].sort_by_key(|(_, sprite)| json::number(&sprite["indexInLibrary"]).map_or(i64::MAX, |at| at as i64));

    let mut assets = Assets::new(files);
    let mut messages = Messages::default();
    let (mut targets, mut scripts, mut scopes) = (Vec::new(), Vec::new(), Vec::<Scope>::new());
    for &(layer, object) in &objects {
        let mut scope = Scope::new(object, layer);
        let mut target = target(object, layer, &scope, &mut assets);
        let mut comments = Comments::new(object);
        scripts.push(scripts::convert(object, &mut scope, scopes.first(), &mut messages, &mut comments));
        target["comments"] = comments.finish();
        targets.push(target);
        scopes.push(scope);
    }
    targets[0]["broadcasts"] = messages.finish();

    let owners: Vec<_> = objects.iter().map(|&(_, object)| json::string(&object["objName"])).zip(&scopes).collect();
    let monitors = monitors::convert(&watchers, &owners);
    let meta = json!({"semver": "3.0.0", "vm": "0.2.0", "agent": "greenflag"});
    let mut project =
        Project::from_json(json!({"targets": targets, "monitors": monitors, "extensions": [], "meta": meta}))?
            .with_files(assets.finish());
    for (index, scripts) in scripts.iter().enumerate() {
        project.set_scripts(index, scripts)?;
    }
    project.bind_references();
    project.number_namesakes();
    Ok(project)
}

/// All of a target but its blocks, comments and messages.
fn target(object: &Value, layer: usize, scope: &Scope, assets: &mut Assets) -> Value {
    let is_stage = layer == 0;
    let stated = |key: &str, default| json::number(&object[key]).unwrap_or(default);
    let costumes: Vec<_> = json::items(&object["costumes"]).iter().map(|it| assets.costume(it, is_stage)).collect();
    let mut target = json!({
        "isStage": is_stage,
        "name": if is_stage { "Stage".to_owned() } else { json::string(&object["objName"]) },
        "variables": variables(object, is_stage, scope),
        "lists": lists(object, scope),
        "broadcasts": {},
        "blocks": {},
        "comments": {},
        "currentCostume": (stated("currentCostumeIndex", 0.0) as usize).min(costumes.len().saturating_sub(1)),
        "costumes": costumes,
        "sounds": Value::from_iter(json::items(&object["sounds"]).iter().map(|sound| assets.sound(sound))),
        "volume": 100,
        "layerOrder": layer,
    });
    if is_stage {
        let video_is_on = object["info"].get("videoOn").is_none_or(json::is_truthy);
        target["tempo"] = number(stated("tempoBPM", 60.0));
        target["videoTransparency"] = number(100.0 - 100.0 * stated("videoAlpha", 0.5));
        target["videoState"] = if video_is_on { "on" } else { "off" }.into();
        target["textToSpeechLanguage"] = Value::Null;
    } else {
        let rotation_style = match object["rotationStyle"].as_str() {
            Some("none") => RotationStyle::DontRotate,
            Some("leftRight") => RotationStyle::LeftRight,
            _ => RotationStyle::AllAround,
        };
        target["visible"] = object.get("visible").is_none_or(json::is_truthy).into();
        target["x"] = number(stated("scratchX", 0.0));
        target["y"] = number(stated("scratchY", 0.0));
        target["size"] = number(100.0 * stated("scale", 1.0));
        target["direction"] = number(stated("direction", 90.0));
        target["draggable"] = json::is_truthy(&object["isDraggable"]).into();
        target["rotationStyle"] = rotation_style.as_str().into();
    }
    target
}

fn variables(object: &Value, is_stage: bool, scope: &Scope) -> Map<String, Value> {
    let mut cloud_places = if is_stage { 0..MOST_CLOUD_VARIABLES } else { 0..0 };
    let convert = |saved: &Value| {
        let name = json::string(&saved["name"]);
        let mut variable = vec![name.as_str().into(), saved.get("value").map_or(0.into(), scalar)];
        if json::is_truthy(&saved["isPersistent"]) && cloud_places.next().is_some() {
            variable.push(true.into());
        }
        (scope.own_id(names::VARIABLE, &name), variable.into())
    };
    json::items(&object["variables"]).iter().map(convert).collect()
}

fn lists(object: &Value, scope: &Scope) -> Map<String, Value> {
    let convert = |saved: &Value| {
        let name = json::string(&saved["listName"]);
        let items: Value = json::items(&saved["contents"]).iter().map(scalar).collect();
        (scope.own_id(names::LIST, &name), vec![name.into(), items].into())
    };
    json::items(&object["lists"]).iter().map(convert).collect()
}

fn scalar(saved: &Value) -> Value {
    (&Scalar::from(saved)).into()
}

fn number(value: f64) -> Value {
    (&Scalar::Number(value)).into()
}

/// A place or size in the workspace, from the two numbers that `saved` starts with.
fn spread(saved: &[Value]) -> [f64; 2] {
    [0, 1].map(|axis| (saved.get(axis).and_then(json::number).unwrap_or(0.0) * WORKSPACE_SCALE[axis]).round())
}
