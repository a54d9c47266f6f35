//! Variables, lists and messages as saved. A loaded VM keeps its own values.

use anyhow::{Result, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_sb3::{
    Project, Scalar,
    edit::{Item, Kind},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::remover;
use crate::{
    tools::{CORE, SB3, Tool},
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_set_variable", "Creates a variable or sets its saved value.", set_variable).sets(&[CORE, SB3]),
        Tool::new("sb3_set_list", "Creates a list or sets its saved items.", set_list).sets(&[CORE, SB3]),
        remover("sb3_delete_variable", "Deletes a variable and its monitor.", Kind::Variable, "deleted").sets(&[SB3]),
        remover("sb3_delete_list", "Deletes a list and its monitor.", Kind::List, "deleted").sets(&[SB3]),
        Tool::new("sb3_add_broadcast", "Adds a message unless it exists, and gives its id.", add_broadcast)
            .sets(&[SB3]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct SetVariable {
    /// "Stage" for all sprites, or one sprite's name.
    target: String,
    name: String,
    /// Text, a number or a boolean.
    value: Option<Value>,
    /// Show or hide it on the stage.
    visible: Option<bool>,
}

fn set_variable(workspace: &mut Workspace, args: SetVariable, _: &Call) -> Result<Reply> {
    let target = workspace.target(&args.target)?;
    let value = match (&args.value, args.visible) {
        (Some(value), _) => scalar(value, "`value`")?,
        (None, Some(_)) => {
            target.variables().into_iter().find(|it| it.name == args.name).map_or(0.0.into(), |it| it.value)
        }
        (None, None) => "".into(),
    };
    let target = target.index();
    workspace.edit(format!("set variable {}", args.name), |project| {
        let item = project.set_variable(target, &args.name, &value)?;
        Ok(finish(project, &item, args.visible, json!({"variable": args.name, "value": Value::from(&value)})))
    })
}

#[derive(Deserialize, JsonSchema)]
struct SetList {
    /// "Stage" for all sprites, or one sprite's name.
    target: String,
    name: String,
    /// Texts, numbers and booleans.
    items: Option<Vec<Value>>,
    /// Show or hide it on the stage.
    visible: Option<bool>,
}

fn set_list(workspace: &mut Workspace, args: SetList, _: &Call) -> Result<Reply> {
    let target = workspace.target(&args.target)?;
    let items = match (&args.items, args.visible) {
        (Some(items), _) => items.iter().map(|item| scalar(item, "Each of `items`")).collect::<Result<_>>()?,
        (None, Some(_)) => target.lists().into_iter().find(|it| it.name == args.name).map_or(Vec::new(), |it| it.items),
        (None, None) => Vec::new(),
    };
    let target = target.index();
    workspace.edit(format!("set list {}", args.name), |project| {
        let item = project.set_list(target, &args.name, &items)?;
        Ok(finish(project, &item, args.visible, json!({"list": args.name, "length": items.len()})))
    })
}

/// Sets the monitor, and completes the reply.
fn finish(project: &mut Project, item: &Item, visible: Option<bool>, mut reply: Value) -> Reply {
    if let Some(visible) = visible {
        project.set_monitor_visible(item, visible);
    }
    reply["target"] = project.target_at(item.owner).name().into();
    reply["id"] = item.key.as_str().into();
    Reply::json(reply)
}

fn scalar(value: &Value, what: &str) -> Result<Scalar> {
    ensure!(
        value.is_string() || value.is_number() || value.is_boolean(),
        "{what} must be text, a number or a boolean."
    );
    Ok(value.into())
}

#[derive(Deserialize, JsonSchema)]
struct AddBroadcast {
    name: String,
}

fn add_broadcast(workspace: &mut Workspace, args: AddBroadcast, _: &Call) -> Result<Reply> {
    let item =
        workspace.edit(format!("add message {}", args.name), |project| Ok(project.add_broadcast(&args.name)?))?;
    Ok(Reply::json(json!({"id": item.key})))
}
