//! Where speech and thought bubbles go.

use std::sync::Arc;

use super::{DrawableId, Item, Scene, upright_layer};
use crate::bubble::{Bubble, BubbleKind};
use crate::paint::Layer;

impl Scene {
    /// Shows a bubble that follows `owner`. A new one goes in front of everything. Empty text removes it.
    pub fn set_bubble(&mut self, owner: DrawableId, kind: BubbleKind, text: &str) {
        if text.is_empty() {
            return self.clear_bubble(owner);
        }
        match &mut self.slot(owner).bubble {
            Some(bubble) => bubble.set(kind, text),
            none => {
                *none = Some(Bubble::new(kind, text));
                self.items.push(Item::BubbleOf(owner));
            }
        }
        self.choose_bubble_side(owner);
    }

    pub fn clear_bubble(&mut self, owner: DrawableId) {
        if self.slot(owner).bubble.take().is_some() {
            self.items.retain(|&item| item != Item::BubbleOf(owner));
        }
    }

    /// Moves a bubble to its owner's other side if it only fits there.
    pub(super) fn choose_bubble_side(&mut self, owner: DrawableId) {
        if !self.drawable(owner).is_visible() {
            return;
        }
        self.order_outline(owner);
        let (stage, slot) = (self.stage.rect(), &mut self.slots[owner.0 as usize]);
        let Some(bubble) = &mut slot.bubble else { return };
        let (loose, widest) = (slot.drawable.loose_bounds(&self.costumes), bubble.width_at_most());
        let room = if slot.is_bubble_on_right { stage.right - loose.right } else { loose.left - stage.left };
        if room >= widest {
            return;
        }
        let (crown, [width, _]) = (slot.drawable.crown(&self.costumes), bubble.size());
        let (left, right) = (crown.left - stage.left, stage.right - crown.right);
        let (here, there) = if slot.is_bubble_on_right { (right, left) } else { (left, right) };
        slot.is_bubble_on_right ^= here < width && there > width;
    }

    pub(super) fn bubble_layer(&mut self, owner: DrawableId) -> Option<Layer> {
        let (stage, slot) = (self.stage.rect(), &mut self.slots[owner.0 as usize]);
        let bubble = slot.bubble.as_mut().filter(|_| slot.drawable.is_visible())?;
        let (crown, size @ [width, height]) = (slot.drawable.crown(&self.costumes), bubble.size());
        let left = if slot.is_bubble_on_right { crown.right } else { crown.left - width };
        let corner = [left.min(stage.right - width).max(stage.left), stage.top.min(crown.bottom + height)];
        let texture = Arc::new(bubble.paint(slot.is_bubble_on_right)?);
        upright_layer(texture, size, corner.map(|value| (value + 0.5).floor()))
    }
}
