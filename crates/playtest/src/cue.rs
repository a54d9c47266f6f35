//! What a scenario does between frames, beyond the keyboard and the mouse.

use greenflag_notation::parse_snippet;
use greenflag_vm::{Snippet, TargetView, Vm};
use serde::{Deserialize, Serialize};

use crate::Error;

/// Blocks to run, or an answer to give, once a frame has ended.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    /// 0 is just after the green flag.
    pub after: u64,
    /// Who runs the blocks, if not the stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprite: Option<String>,
    /// Each of the sprite's clones runs them, in its place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clones: bool,
    /// As scratchblocks text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
}

/// The cues still to come with their frames, the last first.
#[derive(Clone, Default)]
pub(crate) struct Cues(Vec<(u64, Deed)>);

#[derive(Clone)]
enum Deed {
    Run { snippet: Snippet, sprite: u64, clones: bool },
    Answer(String),
}

impl Cue {
    fn prepare(&self, vm: &mut Vm) -> Result<Deed, String> {
        match (&self.blocks, &self.answer) {
            (None, Some(answer)) => Ok(Deed::Answer(answer.clone())),
            (Some(text), None) => {
                let name = self.sprite.as_deref();
                let target = vm.targets().find(|it| (!it.is_stage()).then(|| it.name()) == name);
                let id = target.ok_or_else(|| format!("there is no sprite \"{}\"", name.unwrap_or_default()))?.id();
                let blocks = parse_snippet(text, None).map_err(|error| error.to_string())?;
                Ok(Deed::Run { snippet: vm.prepare(id, &blocks)?, sprite: id, clones: self.clones })
            }
            _ => Err("it needs either `blocks` or an `answer`".to_owned()),
        }
    }
}

impl Cues {
    pub fn prepare(cues: &[Cue], vm: &mut Vm) -> Result<Self, Error> {
        let mut deeds = Vec::with_capacity(cues.len());
        for (index, cue) in cues.iter().enumerate() {
            let deed = cue.prepare(vm).map_err(|cause| Error::Cue { index, cause })?;
            deeds.push((vm.frame().saturating_add(cue.after), deed));
        }
        deeds.sort_by_key(|&(frame, _)| frame);
        deeds.reverse();
        Ok(Self(deeds))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn give_due(&mut self, vm: &mut Vm) {
        while let Some((_, deed)) = self.0.pop_if(|(frame, _)| *frame <= vm.frame()) {
            match deed {
                Deed::Answer(text) => _ = vm.answer(&text),
                Deed::Run { snippet, sprite, clones } => _ = start_blocks(vm, &snippet, sprite, clones),
            }
        }
    }
}

/// Starts blocks in the sprite of this id, or else in each of its `clones`. Returns how many took them.
pub fn start_blocks(vm: &mut Vm, snippet: &Snippet, sprite: u64, clones: bool) -> usize {
    let name = vm.targets().find(|it| it.id() == sprite).map(|it| it.name());
    let is_meant = |it: &TargetView| if clones { it.is_clone() && Some(it.name()) == name } else { it.id() == sprite };
    let ids: Vec<_> = vm.targets().filter(is_meant).map(|it| it.id()).collect();
    // What one clone does may delete the next.
    ids.into_iter().filter(|&id| vm.without_interrupt(|vm| vm.start_snippet(snippet, id)).is_ok()).count()
}
