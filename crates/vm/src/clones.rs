//! Making and deleting clones.

use crate::Vm;
use crate::blocks::Bubble;
use crate::list::List;
use crate::program::{STAGE, Trigger};
use crate::target::{ScriptState, Target};

impl Vm {
    pub fn clone_count(&self) -> usize {
        self.targets.alive.len() - self.program.sprites.len()
    }

    /// Returns whether there was room for one.
    pub(crate) fn create_clone(&mut self, parent_index: u32) -> bool {
        if parent_index == STAGE || self.clone_count() >= self.program.settings.max_clones {
            return false;
        }
        let parent = &self.targets[parent_index];
        // Scratch takes pen, sound and music state from the sprite itself, whichever clone is the parent.
        let original = &self.targets[parent.sprite];
        let clone = Target {
            sprite: parent.sprite,
            id: self.targets.next_id,
            drawable: self.scene.add_sprite(),
            pose: parent.pose,
            variables: parent.variables.clone(),
            lists: parent.lists.iter().map(|list| List::from(list.items().to_vec())).collect(),
            scripts: parent.scripts.iter().map(|&script| ScriptState { thread: None, ..script }).collect(),
            volume: 100.0,
            sound_effects: original.sound_effects,
            instrument: original.instrument,
            pen: original.pen,
            bubble: Bubble::default(),
        };
        clone.pose.send(&self.program.sprites[clone.sprite as usize], &mut self.scene, clone.drawable);
        self.scene.move_behind(clone.drawable, parent.drawable);
        self.note_growth(clone.bytes_in_use());
        self.spend(self.targets.alive.len() / 16);

        let targets = &mut self.targets;
        targets.next_id += 1;
        targets.drawables[clone.sprite as usize].push(clone.drawable);
        let index = targets.free.pop().unwrap_or(targets.slots.len() as u32);
        match targets.slots.get_mut(index as usize) {
            Some(gap) => *gap = clone,
            None => targets.slots.push(clone),
        }
        targets.alive.push(index);
        let layer = targets.order.iter().position(|&other| other == parent_index).unwrap_or_default();
        targets.order.insert(layer.max(1), index);
        self.redraw_if_visible(index);
        self.fire(&Trigger::CloneStarted, Some(index));
        true
    }

    pub(crate) fn delete_clone(&mut self, index: u32) {
        self.stop_threads_of(index, None);
        self.forget_bubble(index);
        self.redraw_if_visible(index);
        let Target { sprite, drawable, .. } = self.targets[index];
        self.scene.remove(drawable);
        let targets = &mut self.targets;
        remove(&mut targets.drawables[sprite as usize], drawable);
        remove(&mut targets.alive, index);
        remove(&mut targets.order, index);
        targets.free.push(index);
        // Its thread, if it is the running one, ends before it could look at them again.
        targets[index].lists = Vec::new();
    }

    pub(crate) fn delete_all_clones(&mut self) {
        while self.clone_count() > 0 {
            self.delete_clone(self.targets.alive[self.targets.alive.len() - 1]);
        }
    }
}

fn remove<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if let Some(index) = items.iter().rposition(|other| *other == item) {
        items.remove(index);
    }
}
