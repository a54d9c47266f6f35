//! What text does not say (ids, positions, covered shadows) passes from replaced scripts to those that replace them.

use std::collections::VecDeque;

use greenflag_sb3::tree::{Block, Operand, Script};
use rustc_hash::FxHashMap;

/// The old script that each new one continues.
#[derive(Clone, Copy)]
pub struct Ancestor {
    pub index: usize,
    pub is_unchanged: bool,
}

/// Pairs scripts that have the same blocks, then those with the same first block, and then a last one with a last one.
pub fn inherit(new: &mut [Script], old: &[Script], text: impl Fn(&Script) -> String) -> Vec<Option<Ancestor>> {
    let mut ancestors = vec![None; new.len()];
    if old.is_empty() {
        return ancestors;
    }
    let (new_texts, old_texts): (Vec<_>, Vec<_>) = (new.iter().map(&text).collect(), old.iter().map(&text).collect());
    let mut is_taken = vec![false; old.len()];
    for is_unchanged in [true, false] {
        let mut waiting: FxHashMap<&str, VecDeque<usize>> = FxHashMap::default();
        for index in (0..old.len()).filter(|&index| !is_taken[index]) {
            waiting.entry(identity(&old_texts[index], is_unchanged)).or_default().push_back(index);
        }
        for (ancestor, text) in ancestors.iter_mut().zip(&new_texts).filter(|(ancestor, _)| ancestor.is_none()) {
            if let Some(index) = waiting.get_mut(identity(text, is_unchanged)).and_then(VecDeque::pop_front) {
                (*ancestor, is_taken[index]) = (Some(Ancestor { index, is_unchanged }), true);
            }
        }
    }
    let left: Vec<_> = (0..old.len()).filter(|&index| !is_taken[index]).collect();
    if let ([index], Some(orphan)) = (&left[..], ancestors.iter_mut().find(|ancestor| ancestor.is_none())) {
        *orphan = Some(Ancestor { index: *index, is_unchanged: false });
    }

    for (script, ancestor) in new.iter_mut().zip(&ancestors) {
        if let Some(ancestor) = ancestor {
            script.position = old[ancestor.index].position;
            stack(&mut script.blocks, &old[ancestor.index].blocks);
        }
    }
    ancestors
}

fn identity(text: &str, is_whole: bool) -> &str {
    if is_whole { text } else { text.lines().next().unwrap_or_default() }
}

/// Pairs blocks from both ends for as long as they are of one kind.
fn stack(new: &mut [Block], old: &[Block]) {
    let is_alike = |(new, old): &(&mut Block, &Block)| new.opcode == old.opcode && new.comment == old.comment;
    let from_top = new.iter_mut().zip(old).take_while(is_alike).map(|(new, old)| block(new, old)).count();
    let (new, old) = (&mut new[from_top..], &old[from_top..]);
    let from_bottom =
        new.iter_mut().rev().zip(old.iter().rev()).take_while(is_alike).map(|(new, old)| block(new, old)).count();
    let (new_end, old_end) = (new.len() - from_bottom, old.len() - from_bottom);
    let between = new[..new_end].iter_mut().zip(&old[..old_end]);
    between.filter(|(new, old)| new.opcode == old.opcode).for_each(|(new, old)| block(new, old));
}

fn block(new: &mut Block, old: &Block) {
    new.id.clone_from(&old.id);
    for input in &mut new.inputs {
        let Some(before) = old.inputs.iter().find(|before| before.name == input.name) else { continue };
        if let (Some(Operand::Blocks(new)), Some(Operand::Blocks(old))) = (&mut input.value, &before.value) {
            stack(new, old);
        }
        if input.covered.is_some() && before.covered.as_ref().is_some_and(Operand::is_shadow) {
            input.covered.clone_from(&before.covered);
        }
    }
}
