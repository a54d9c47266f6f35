//! Writing into the running VM.

use anyhow::{Context, Result, bail, ensure};
use greenflag_mcp::{Call, Reply, suggest};
use greenflag_sb3::Scalar;
use greenflag_vm::inspect::Poke;
use greenflag_vm::limits::{LIST_LENGTH, TEXT_LENGTH};
use greenflag_vm::{TargetView, Vm};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{find_data, find_variable, reply, targets_named};
use crate::tools::{CORE, SB3, Tool, number};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_poke",
            "Sets variables, lists and sprites in the running VM, all or nothing. A sprite's name covers its clones.",
            poke,
        )
        .sets(&[CORE, SB3]),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Pokes {
    variables: Vec<Variable>,
    lists: Vec<List>,
    sprites: Vec<Sprite>,
}

#[derive(Deserialize, JsonSchema)]
struct Variable {
    /// Default "Stage".
    target: Option<String>,
    name: String,
    value: Value,
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Default "Stage".
    target: Option<String>,
    name: String,
    items: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Sprite {
    target: String,
    x: Option<f64>,
    y: Option<f64>,
    direction: Option<f64>,
    size: Option<f64>,
    visible: Option<bool>,
    /// A name, or an index from 0.
    costume: Option<Value>,
}

/// A change to one target, which has been checked and can no longer fail.
type Change = (u64, Poke);

fn poke(workspace: &mut Workspace, args: Pokes, _: &Call) -> Result<Reply> {
    let vm = &mut workspace.player()?.vm;
    let mut changes = Vec::new();
    let (variables, lists, sprites) = (|| {
        let variables = rows(&args.variables, |variable| variable.plan(vm, &mut changes))?;
        let lists = rows(&args.lists, |list| list.plan(vm, &mut changes))?;
        anyhow::Ok((variables, lists, rows(&args.sprites, |sprite| sprite.plan(vm, &mut changes))?))
    })()
    .context("Nothing was changed")?;
    changes.iter().for_each(|(target, poke)| vm.poke(*target, poke));

    // Fencing may have put a sprite elsewhere, so its row is read back.
    let sprites =
        sprites.into_iter().filter_map(|(id, sprite)| Some(sprite.row(vm.targets().find(|it| it.id() == id)?)));
    let body = json!({"applied": {"variables": variables, "lists": lists, "sprites": sprites.collect::<Value>()}});
    Ok(reply(workspace, body))
}

fn rows<'a, T, R>(pokes: &'a [T], plan: impl FnMut(&'a T) -> Result<Vec<R>>) -> Result<Vec<R>> {
    Ok(pokes.iter().map(plan).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn scalar(value: &Value) -> Result<Scalar> {
    match value {
        Value::String(text) if text.len() > TEXT_LENGTH => bail!("A text may have at most {TEXT_LENGTH} characters."),
        Value::String(_) | Value::Number(_) | Value::Bool(_) => Ok(value.into()),
        _ => bail!("A value must be text, a number or a boolean. To set a list, use `lists`."),
    }
}

impl Variable {
    fn plan(&self, vm: &Vm, changes: &mut Vec<Change>) -> Result<Vec<Value>> {
        let targets = targets_named(vm, self.target.as_deref())?;
        let poke = Poke::Variable(find_variable(vm, targets[0], &self.name)?, scalar(&self.value)?);
        changes.extend(targets.iter().map(|target| (target.id(), poke.clone())));
        Ok(targets.iter().map(|it| json!({"target": it.name(), "name": self.name, "value": self.value})).collect())
    }
}

impl List {
    fn plan(&self, vm: &Vm, changes: &mut Vec<Change>) -> Result<Vec<Value>> {
        let (targets, length) = (targets_named(vm, self.target.as_deref())?, self.items.len());
        let index = find_data(vm, targets[0], ("list", &self.name), |target| target.lists().map(|(name, _)| name))?;
        ensure!(length <= LIST_LENGTH, "A list may have at most {LIST_LENGTH} items.");
        let poke = Poke::List(index, self.items.iter().map(scalar).collect::<Result<_>>()?);
        changes.extend(targets.iter().map(|target| (target.id(), poke.clone())));
        Ok(targets.iter().map(|it| json!({"target": it.name(), "name": self.name, "items": length})).collect())
    }
}

impl Sprite {
    fn plan(&self, vm: &Vm, changes: &mut Vec<Change>) -> Result<Vec<(u64, &Self)>> {
        let targets = targets_named(vm, Some(&self.target))?;
        let costume = self.costume.as_ref().map(|costume| find_costume(targets[0], costume)).transpose()?;
        // The costume and the size come first, since they decide where fencing lets a sprite go.
        let looks = [self.size.map(Poke::Size), self.direction.map(Poke::Direction), self.visible.map(Poke::Visible)];
        let is_moved = self.x.or(self.y).is_some();
        let is_sprite_only = is_moved || looks.iter().any(Option::is_some);
        ensure!(!is_sprite_only || !targets[0].is_stage(), "The stage takes only `costume`, which is its backdrop.");
        for target in &targets {
            let position = is_moved.then(|| Poke::Position(self.x.unwrap_or(target.x()), self.y.unwrap_or(target.y())));
            let pokes = [costume.map(Poke::Costume)].into_iter().chain(looks.clone()).chain([position]);
            changes.extend(pokes.flatten().map(|poke| (target.id(), poke)));
        }
        Ok(targets.iter().map(|target| (target.id(), self)).collect())
    }

    fn row(&self, target: TargetView) -> Value {
        let fields = [
            Some(("target", target.name().into())),
            target.is_clone().then(|| ("clone", target.id().into())),
            self.x.map(|_| ("x", number(target.x()))),
            self.y.map(|_| ("y", number(target.y()))),
            self.direction.map(|_| ("direction", number(target.direction()))),
            self.size.map(|_| ("size", number(target.size()))),
            self.visible.map(|_| ("visible", target.visible().into())),
            self.costume.as_ref().map(|_| ("costume", target.costume_name().into())),
        ];
        fields.into_iter().flatten().collect()
    }
}

/// Some clients can send only text, so digits that name no costume are an index too.
fn find_costume(target: TargetView, wanted: &Value) -> Result<usize> {
    let text = Scalar::from(wanted).to_string();
    let named = target.costume_names().position(|name| name == text).filter(|_| wanted.is_string());
    named.or(text.parse().ok().filter(|&index| index < target.costume_names().count())).with_context(|| {
        format!("{} has no costume {wanted}. {}", target.name(), suggest(&text, target.costume_names()))
    })
}
