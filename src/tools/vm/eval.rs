//! Blocks that are given as text and run in the live VM.

use anyhow::{Context, Error, Result, bail, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_notation::parse_snippet;
use greenflag_sb3::{Project, tree::Block};
use greenflag_vm::{Snippet, Vm};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{reply, targets_named};
use crate::tools::{CORE, SB3, Tool};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "sb3_vm_eval",
            "Reads a reporter such as `(x position)`, or runs blocks, in the live VM. No time passes: blocks that wait \
             or loop go on during the next run.",
            eval,
        )
        .sets(&[CORE, SB3]),
    ]
}

/// Blocks that are ready to run as one sprite, clone or stage.
pub(super) struct Prepared {
    snippet: Snippet,
    target: u64,
}

impl Prepared {
    /// `clone` counts from 1, and 0 is the sprite itself.
    pub fn new(workspace: &mut Workspace, text: &str, target: Option<&str>, clone: usize) -> Result<Self> {
        let loaded = workspace.playtest.loaded()?;
        let (name, blocks) = parse(&loaded.project, &loaded.player.vm, text, target.filter(|name| !name.is_empty()))?;
        let vm = &mut loaded.player.vm;
        let family = targets_named(vm, name)?;
        let target = family.get(clone).map(|target| target.id());
        let target = target.with_context(|| format!("{} has {} clones now.", family[0].name(), family.len() - 1))?;
        Ok(Prepared { snippet: vm.prepare(target, &blocks).map_err(Error::msg)?, target })
    }

    /// For text that must give a value.
    pub fn condition(workspace: &mut Workspace, text: &str, target: Option<&str>) -> Result<Self> {
        // A missing VM is no fault of the condition.
        workspace.player()?;
        let prepared = Prepared::new(workspace, text, target, 0).context("`condition` cannot be read")?;
        ensure!(prepared.snippet.is_reporter(), "`condition` must be one condition, such as `<(score) > (4)>`.");
        Ok(prepared)
    }

    pub fn holds(&self, vm: &mut Vm) -> Result<bool> {
        vm.holds(&self.snippet, self.target).map_err(Error::msg)
    }
}

/// With no `name` the blocks are the stage's, or else those of the only sprite if they make sense only there.
fn parse<'a>(
    project: &'a Project,
    vm: &Vm,
    text: &str,
    name: Option<&'a str>,
) -> Result<(Option<&'a str>, Vec<Block>)> {
    let target = targets_named(vm, name)?[0];
    let saved = project.target(target.name()).filter(|_| !target.is_stage()).unwrap_or(project.stage());
    let error = match parse_snippet(text, Some(saved)) {
        Ok(blocks) => return Ok((name, blocks)),
        Err(error) if name.is_some() => return Err(error.into()),
        Err(error) => error,
    };
    match &project.targets().filter(|target| !target.is_stage()).collect::<Vec<_>>()[..] {
        [sprite] => Ok((Some(sprite.name()), parse_snippet(text, Some(*sprite))?)),
        _ => bail!("{error}\nThese were read as the stage's blocks. For a sprite's, pass `target`."),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Eval {
    /// Scratchblocks, with no hat.
    text: String,
    /// Whose blocks they are. Default "Stage".
    target: Option<String>,
    /// Run as the sprite's nth clone, from 1.
    #[serde(default)]
    clone: usize,
}

fn eval(workspace: &mut Workspace, args: Eval, _: &Call) -> Result<Reply> {
    let prepared = Prepared::new(workspace, &args.text, args.target.as_deref(), args.clone)?;
    let vm = &mut workspace.player()?.vm;
    let body = if prepared.snippet.is_reporter() {
        json!({"value": Value::from(&vm.report(&prepared.snippet, prepared.target).map_err(Error::msg)?)})
    } else {
        json!({"finished": vm.start_snippet(&prepared.snippet, prepared.target).map_err(Error::msg)?})
    };
    Ok(reply(workspace, body))
}
