//! Removing an item, and what would be left pointing at it.

use rustc_hash::FxHashSet;

use super::references::{Scope, monitor_mention};
use super::{EditError, Item, Kind, Use, array, object};
use crate::Project;
use crate::tree::{Block, Input, Operand, Script};

impl Project {
    /// Removes an item with its monitors and the files that only it used. One that blocks use needs `force`.
    ///
    /// Returns those uses, whose fate [`Kind::takes_its_blocks`] tells.
    pub fn remove(&mut self, item: &Item, force: bool) -> Result<Vec<Use>, EditError> {
        if item.kind == Kind::Costume && self.items(item.kind, item.owner).len() == 1 {
            return Err(EditError::LastCostume(item.name.clone()));
        }
        let uses = self.uses(item);
        if !force && !uses.is_empty() {
            return Err(EditError::InUse { kind: item.kind, name: item.name.clone(), uses });
        }
        let before = self.clone();
        if !uses.is_empty() && item.kind.takes_its_blocks() {
            self.remove_blocks_using(&before, item)?;
        }
        for (index, monitor) in before.monitors().iter().enumerate().rev() {
            if monitor_mention(&before, item, monitor).is_some() {
                array(&mut self.root_mut()["monitors"]).remove(index);
            }
        }
        match item.kind {
            Kind::Sprite => self.remove_target(item.owner),
            Kind::Costume | Kind::Sound => self.remove_media(item),
            _ => _ = object(self.members_mut(item.owner).get_mut(item.kind.member())).shift_remove(&item.key),
        }
        self.drop_files_unused_since(&before);
        Ok(uses)
    }

    fn remove_blocks_using(&mut self, before: &Project, item: &Item) -> Result<(), EditError> {
        for target in before.targets() {
            let scope = Scope::new(item, target);
            let mentions: Vec<_> = scope.mentions().into_iter().filter(|mention| !mention.covered).collect();
            if mentions.is_empty() {
                continue;
            }
            // An inline reporter goes alone, and leaves the block that holds it.
            let in_full = mentions.iter().filter(|it| it.opcode == it.user.1 || item.kind == Kind::Sprite);
            let pruner = Pruner { kind: item.kind, doomed: in_full.map(|it| it.user.0).collect(), scope };
            let mut scripts: Vec<Script> = target.scripts();
            scripts.iter_mut().for_each(|script| pruner.stack(&mut script.blocks));
            self.set_scripts(target.index(), &scripts)?;
        }
        Ok(())
    }
}

struct Pruner<'a> {
    kind: Kind,
    doomed: FxHashSet<&'a str>,
    scope: Scope<'a>,
}

impl Pruner<'_> {
    fn stack(&self, blocks: &mut Vec<Block>) {
        blocks.retain(|block| block.id.as_deref().is_none_or(|id| !self.doomed.contains(id)));
        blocks.iter_mut().for_each(|block| block.inputs.retain_mut(|input| self.input(input)));
    }

    /// Uncovers the shadow of a reporter that goes, and says whether anything is left in the input.
    fn input(&self, input: &mut Input) -> bool {
        let is_gone = match (&mut input.value, self.kind) {
            (Some(Operand::Variable(to)), Kind::Variable) | (Some(Operand::List(to)), Kind::List) => {
                self.scope.resolves(&to.name, to.id.as_deref())
            }
            (Some(Operand::Blocks(blocks)), _) => {
                self.stack(blocks);
                blocks.is_empty()
            }
            _ => false,
        };
        if is_gone {
            input.value = input.covered.take();
        }
        !is_gone || input.value.is_some()
    }
}
