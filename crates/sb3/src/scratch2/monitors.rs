//! The readouts on the stage, which Scratch 2 calls watchers.

use serde_json::{Map, Value, json};

use super::names::{LIST, Scope, VARIABLE};
use super::selectors::{Selector, choice};
use crate::{MonitorMode, Scalar, json};

/// The name of the stage or a sprite, with its variables and lists.
type Owner<'a> = (String, &'a Scope);

/// `owners` starts with the stage. A watcher of something that does not exist is left out.
pub(super) fn convert(watchers: &[&Value], owners: &[Owner]) -> Vec<Value> {
    let monitors = watchers.iter().filter_map(|watcher| monitor(watcher, owners));
    let by_id: Map<_, _> = monitors.map(|monitor| (json::string(&monitor["id"]), monitor)).collect();
    by_id.into_values().collect()
}

fn monitor(saved: &Value, owners: &[Owner]) -> Option<Value> {
    let list = saved.get("listName");
    let selector = Selector::find(if list.is_some() { "contentsOfList:" } else { saved["cmd"].as_str()? })?;
    let (spec, parameter) = (selector.spec, json::string(list.unwrap_or(&saved["param"])));
    let visible = saved.get("visible").is_none_or(json::is_truthy);
    if !spec.inputs.is_empty() || spec.extension().is_some() && !visible {
        return None;
    }
    let mut block = selector.block();
    if let Some(field) = spec.fields.first().filter(|_| block.fields.is_empty()) {
        block = block.with_field(field.name, choice(field.name, Scalar::Text(parameter.clone())));
    }
    let owner = owners.iter().find(|(name, scope)| match saved.get("target") {
        Some(target) => json::string(target) == *name,
        None => scope.find(LIST, &parameter).is_some(),
    })?;
    let (id, (owner, scope)) = if spec.category == "data" {
        let kind = if spec.opcode == "data_variable" { VARIABLE } else { LIST };
        [owner, &owners[0]].into_iter().find_map(|owner| Some((owner.1.find(kind, &parameter)?, owner)))?
    } else {
        // The palette's tick box knows its monitor by this id.
        let mut id = match spec.extension() {
            Some(_) => spec.opcode.clone(),
            None => spec.opcode.split_once('_')?.1.to_owned(),
        };
        if spec.sprite_only || spec.opcode == "sound_volume" {
            id = format!("{}_{id}", owner.0);
        }
        id.extend(block.fields.iter().map(|field| format!("_{}", field.value).to_lowercase()));
        (id, owner)
    };

    let mode = match saved["mode"].as_u64() {
        _ if spec.opcode == "data_listcontents" => MonitorMode::List,
        Some(2) => MonitorMode::Large,
        Some(3) => MonitorMode::Slider,
        _ => MonitorMode::Default,
    };
    let stated = |key: &str, default| super::number(json::number(&saved[key]).unwrap_or(default));
    let mut monitor = json!({
        "id": id,
        "mode": mode.as_str(),
        "opcode": spec.opcode,
        "params": Value::from_iter(block.fields.iter().map(|field| (&*field.name, &field.value))),
        "spriteName": (!scope.is_stage()).then_some(owner),
        "value": if mode == MonitorMode::List { json!([]) } else { json!("") },
        "width": stated("width", 0.0),
        "height": stated("height", 0.0),
        "x": stated("x", 0.0),
        "y": stated("y", 0.0),
        "visible": visible,
    });
    if mode != MonitorMode::List {
        monitor["sliderMin"] = stated("sliderMin", 0.0);
        monitor["sliderMax"] = stated("sliderMax", 100.0);
        monitor["isDiscrete"] = saved.get("isDiscrete").is_none_or(json::is_truthy).into();
    }
    Some(monitor)
}
