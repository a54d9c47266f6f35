//! The stage, sprites and clones of a run, and the changes to them that the renderer must hear of.

use std::ops::{Index, IndexMut};

use greenflag_render::{DrawableId, Effect, Scene};
use greenflag_sb3::RotationStyle;

use crate::Vm;
use crate::blocks::{Bubble, PenState};
use crate::list::List;
use crate::number::{round, wrap, wrap_index};
use crate::program::{Program, STAGE, Sprite};
use crate::threads::ThreadId;
use crate::value::Value;

pub(crate) const EFFECT_NAMES: [&str; 7] = ["color", "fisheye", "whirl", "pixelate", "mosaic", "brightness", "ghost"];
pub(crate) const EFFECTS: [Effect; 7] = [
    Effect::Color,
    Effect::Fisheye,
    Effect::Whirl,
    Effect::Pixelate,
    Effect::Mosaic,
    Effect::Brightness,
    Effect::Ghost,
];

/// What a clone takes over from its parent, variables aside.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub x: f64,
    pub y: f64,
    pub direction: f64,
    pub size: f64,
    pub visible: bool,
    pub draggable: bool,
    pub rotation_style: RotationStyle,
    pub costume: usize,
    pub effects: [f64; 7],
}

impl Pose {
    fn send_direction_and_size(&self, scene: &mut Scene, drawable: DrawableId) {
        let (direction, flip) = match self.rotation_style {
            RotationStyle::AllAround => (self.direction, 1.0),
            RotationStyle::LeftRight if self.direction < 0.0 => (90.0, -1.0),
            RotationStyle::LeftRight | RotationStyle::DontRotate => (90.0, 1.0),
        };
        scene.set_direction_scale(drawable, direction, [flip * self.size, self.size]);
    }

    pub fn send(&self, sprite: &Sprite, scene: &mut Scene, drawable: DrawableId) {
        scene.set_position(drawable, self.x, self.y);
        self.send_direction_and_size(scene, drawable);
        scene.set_visible(drawable, self.visible);
        scene.set_costume(drawable, sprite.costumes[self.costume].id);
        for (effect, value) in EFFECTS.into_iter().zip(self.effects).filter(|&(_, value)| value != 0.0) {
            scene.set_effect(drawable, effect, value);
        }
    }
}

/// One target's part in one of its sprite's scripts.
#[derive(Clone, Copy, Default)]
pub(crate) struct ScriptState {
    /// Its newest thread, for as long as that is in the list.
    pub thread: Option<ThreadId>,
    /// What an edge-triggered hat's test last gave.
    pub was_true: bool,
}

#[derive(Clone)]
pub(crate) struct Target {
    pub sprite: u32,
    /// Unlike its index, never reused. A sprite's is the number of the sprite.
    pub id: u64,
    pub drawable: DrawableId,
    pub pose: Pose,
    pub variables: Vec<Value>,
    pub lists: Vec<List>,
    pub scripts: Vec<ScriptState>,
    pub volume: f64,
    /// Pitch and pan.
    pub sound_effects: [f64; 2],
    pub instrument: usize,
    pub pen: PenState,
    pub bubble: Bubble,
}

impl Target {
    pub fn is_clone(&self) -> bool {
        self.id != u64::from(self.sprite)
    }
}

#[derive(Clone)]
pub(crate) struct Targets {
    /// The stage and sprites at their own numbers, then clones and the gaps that clones have left.
    pub slots: Vec<Target>,
    pub free: Vec<u32>,
    /// The stage, the sprites, then the clones from the oldest.
    pub alive: Vec<u32>,
    /// Back to front. Hats start in the reverse of this order, in which bubbles do not count as layers.
    pub order: Vec<u32>,
    /// For each sprite: itself and its clones.
    pub drawables: Vec<Vec<DrawableId>>,
    pub next_id: u64,
}

impl Targets {
    pub fn new(program: &Program, scene: &mut Scene) -> Targets {
        let alive: Vec<u32> = (0..program.sprites.len() as u32).collect();
        let mut order = alive.clone();
        if program.sprites[1..].iter().all(|sprite| sprite.layer.is_some()) {
            let layer = |sprite: &u32| program.sprites[*sprite as usize].layer.unwrap_or_default();
            order[1..].sort_by(|a, b| layer(a).total_cmp(&layer(b)));
        }
        let mut drawables = vec![Vec::new(); order.len()];
        for &sprite in &order {
            drawables[sprite as usize].push(if sprite == STAGE { scene.add_backdrop() } else { scene.add_sprite() });
        }
        let original = |(index, sprite): (usize, &Sprite)| {
            sprite.pose.send(sprite, scene, drawables[index][0]);
            Target {
                sprite: index as u32,
                id: index as u64,
                drawable: drawables[index][0],
                pose: sprite.pose,
                variables: sprite.variables.clone(),
                lists: sprite.lists.iter().map(|items| List::from(items.clone())).collect(),
                scripts: vec![ScriptState::default(); sprite.scripts.len()],
                volume: sprite.volume,
                sound_effects: [0.0; 2],
                instrument: 0,
                pen: PenState::default(),
                bubble: Bubble::default(),
            }
        };
        let slots = program.sprites.iter().enumerate().map(original).collect();
        Targets { slots, free: Vec::new(), next_id: alive.len() as u64, alive, order, drawables }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Target> {
        self.alive.iter().map(|&target| &self[target])
    }

    pub fn for_each_mut(&mut self, mut change: impl FnMut(&mut Target)) {
        self.alive.iter().for_each(|&target| change(&mut self.slots[target as usize]));
    }

    /// Moves a sprite forward in the order of hats, though never behind the stage.
    fn reorder(&mut self, target: u32, by: f64) {
        let Some(old) = self.order.iter().position(|&other| other == target) else { return };
        self.order.remove(old);
        let new = (old as f64 + by).min(self.order.len() as f64);
        self.order.insert(if new <= 0.0 { 1 } else { new as usize }, target);
    }
}

impl Index<u32> for Targets {
    type Output = Target;

    #[inline]
    fn index(&self, target: u32) -> &Target {
        &self.slots[target as usize]
    }
}

impl IndexMut<u32> for Targets {
    #[inline]
    fn index_mut(&mut self, target: u32) -> &mut Target {
        &mut self.slots[target as usize]
    }
}

impl Vm {
    /// The target whose thread is running.
    #[inline]
    pub(crate) fn me(&self) -> u32 {
        self.threads.running_target
    }

    #[inline]
    pub(crate) fn mine(&mut self) -> &mut Target {
        &mut self.targets[self.threads.running_target]
    }

    #[inline]
    pub(crate) fn sprite_of(&self, target: u32) -> &Sprite {
        &self.program.sprites[self.targets[target].sprite as usize]
    }

    /// Any change to how a visible target looks ends the frame's passes, even one that changes nothing.
    #[inline]
    pub(crate) fn redraw_if_visible(&mut self, target: u32) {
        self.step.redraw |= self.targets[target].pose.visible;
    }

    #[inline(always)]
    pub(crate) fn move_to(&mut self, index: u32, x: f64, y: f64) {
        if index == STAGE {
            return;
        }
        let target = &mut self.targets[index];
        let (x, y) =
            if self.program.settings.fencing { self.scene.fenced_position(target.drawable, x, y) } else { (x, y) };
        let from = (std::mem::replace(&mut target.pose.x, x), std::mem::replace(&mut target.pose.y, y));
        self.scene.set_position(target.drawable, x, y);
        self.step.redraw |= target.pose.visible;
        if target.pen.is_down {
            self.draw_line(index, from);
        }
    }

    pub(crate) fn point_in(&mut self, target: u32, direction: f64) {
        if target != STAGE && direction.is_finite() {
            self.targets[target].pose.direction = wrap(direction, -179.0, 180.0);
            self.send_direction_and_size(target);
        }
    }

    pub(crate) fn resize(&mut self, target: u32, size: f64) {
        if target == STAGE {
            return;
        }
        let settings = &self.program.settings;
        let (smallest, largest) = if settings.fencing {
            let [width, height] =
                self.scene.costume_size(self.sprite_of(target).costumes[self.targets[target].pose.costume].id);
            let room = |side: u32, costume_side: f64| 1.5 * f64::from(side) / costume_side;
            ((5.0 / width).max(5.0 / height).min(1.0), room(settings.width, width).min(room(settings.height, height)))
        } else {
            (0.0, f64::INFINITY)
        };
        self.targets[target].pose.size = (size / 100.0).max(smallest).min(largest) * 100.0;
        self.send_direction_and_size(target);
    }

    pub(crate) fn send_direction_and_size(&mut self, index: u32) {
        let target = &self.targets[index];
        target.pose.send_direction_and_size(&mut self.scene, target.drawable);
        self.redraw_if_visible(index);
    }

    pub(crate) fn set_visible(&mut self, target: u32, visible: bool) {
        if target != STAGE {
            self.targets[target].pose.visible = visible;
            self.scene.set_visible(self.targets[target].drawable, visible);
            self.redraw_if_visible(target);
        }
        self.show_bubble(target);
    }

    /// `index` counts from 0, and wraps around.
    pub(crate) fn wear(&mut self, target: u32, index: f64) {
        let costumes = &self.sprite_of(target).costumes;
        let index = if index.is_finite() { wrap_index(round(index), costumes.len()) } else { 0 };
        let costume = costumes[index].id;
        self.scene.set_costume(self.targets[target].drawable, costume);
        self.targets[target].pose.costume = index;
        self.redraw_if_visible(target);
    }

    pub(crate) fn set_effect(&mut self, target: u32, effect: usize, value: f64) {
        self.targets[target].pose.effects[effect] = value;
        self.scene.set_effect(self.targets[target].drawable, EFFECTS[effect], value);
        self.redraw_if_visible(target);
    }

    pub(crate) fn clear_effects(&mut self, target: u32) {
        (0..EFFECTS.len()).for_each(|effect| self.set_effect(target, effect, 0.0));
    }

    pub(crate) fn move_layers(&mut self, target: u32, by: f64) {
        if target != STAGE {
            self.scene.move_layers(self.targets[target].drawable, by);
            self.targets.reorder(target, by);
        }
    }
}
