//! Everything about the stage that changes while a project runs.

mod bubbles;
mod color;
mod touching;

use std::sync::Arc;

use crate::bubble::Bubble;
use crate::costume::{CostumeId, Costumes, Detail};
use crate::drawable::Drawable;
use crate::effects::{Effect, Effects};
use crate::geometry::{Area, Shape};
use crate::output::Image;
use crate::paint::{Layer, Source, Surface};
use crate::pen::{Pen, PenLayer};
use crate::texture::Texture;

/// The longest side of a stage. Larger ones are cut down to it.
const LARGEST_STAGE: u32 = 4096;

/// How many pixels of a line take as long to draw as one of a stamp.
const STAMP_COST: f64 = 4.0;
const STAMP_COST_WITH_EFFECTS: f64 = 24.0;

/// A backdrop, sprite or clone in a [`Scene`]. Ids are small, and are reused after removal.
#[derive(Copy, Clone, PartialEq, Eq, Debug)]
pub struct DrawableId(pub u32);

/// What takes up a layer in front of the pen.
#[derive(Copy, Clone, PartialEq, Eq)]
enum Item {
    Sprite(DrawableId),
    BubbleOf(DrawableId),
}

#[derive(Clone)]
struct Slot {
    drawable: Drawable,
    bubble: Option<Bubble>,
    /// A bubble keeps to its side, from one text to the next, until it no longer fits there.
    is_bubble_on_right: bool,
}

/// The stage, as plain data. A clone is a cheap snapshot whose future is the same as the original's.
///
/// Methods panic if given an id that this scene, or its [`Costumes`], never had.
#[derive(Clone)]
pub struct Scene {
    costumes: Arc<Costumes>,
    stage: Area,
    slots: Vec<Slot>,
    free_ids: Vec<DrawableId>,
    backdrops: Vec<DrawableId>,
    /// From back to front.
    items: Vec<Item>,
    pen: PenLayer,
    /// For each costume, the finest detail at which it has been used so far. Scratch senses it at that detail.
    finest: Vec<Detail>,
}

impl Scene {
    /// An empty stage, which in Scratch is 480 by 360.
    pub fn new(costumes: Arc<Costumes>, width: u32, height: u32) -> Scene {
        let [width, height] = [width, height].map(|side| side.clamp(1, LARGEST_STAGE) as i32);
        Scene {
            stage: Area { left: -width / 2, right: width - width / 2, bottom: -height / 2, top: height - height / 2 },
            slots: Vec::new(),
            free_ids: Vec::new(),
            backdrops: Vec::new(),
            items: Vec::new(),
            pen: PenLayer::default(),
            finest: vec![Detail::COARSEST; costumes.count()],
            costumes,
        }
    }

    /// Adds a drawable behind the pen layer.
    pub fn add_backdrop(&mut self) -> DrawableId {
        let id = self.add_slot();
        self.backdrops.push(id);
        id
    }

    /// Adds a drawable in front of all others.
    pub fn add_sprite(&mut self) -> DrawableId {
        let id = self.add_slot();
        self.items.push(Item::Sprite(id));
        id
    }

    fn add_slot(&mut self) -> DrawableId {
        let slot = Slot { drawable: Drawable::new(), bubble: None, is_bubble_on_right: true };
        if let Some(id) = self.free_ids.pop() {
            *self.slot(id) = slot;
            return id;
        }
        self.slots.push(slot);
        DrawableId(self.slots.len() as u32 - 1)
    }

    /// Removes a drawable and its bubble.
    pub fn remove(&mut self, id: DrawableId) {
        self.clear_bubble(id);
        if let Some(index) = self.layer_of(Item::Sprite(id)) {
            self.items.remove(index);
        } else if let Some(index) = self.backdrops.iter().position(|&backdrop| backdrop == id) {
            self.backdrops.remove(index);
        } else {
            return;
        }
        self.slot(id).drawable = Drawable::new();
        self.free_ids.push(id);
    }

    #[inline]
    fn slot(&mut self, id: DrawableId) -> &mut Slot {
        &mut self.slots[id.0 as usize]
    }

    #[inline]
    fn drawable(&self, id: DrawableId) -> &Drawable {
        &self.slots[id.0 as usize].drawable
    }

    /// A drawable, with the costumes that most of its methods need.
    #[inline]
    fn with_costumes(&mut self, id: DrawableId) -> (&mut Drawable, &Costumes) {
        (&mut self.slots[id.0 as usize].drawable, &self.costumes)
    }

    #[inline]
    fn change(&mut self, id: DrawableId, change: impl FnOnce(&mut Drawable)) {
        let slot = self.slot(id);
        change(&mut slot.drawable);
        if slot.bubble.is_some() {
            self.choose_bubble_side(id);
        }
    }

    /// The position is rounded to whole numbers.
    #[inline]
    pub fn set_position(&mut self, id: DrawableId, x: f64, y: f64) {
        self.change(id, |drawable| drawable.set_position([x, y]));
    }

    /// `scale` is in percent. A negative one mirrors.
    #[inline]
    pub fn set_direction_scale(&mut self, id: DrawableId, direction: f64, scale: [f64; 2]) {
        self.change(id, |drawable| drawable.set_direction_scale(direction, scale));
    }

    pub fn set_visible(&mut self, id: DrawableId, visible: bool) {
        self.change(id, |drawable| drawable.set_visible(visible));
    }

    pub fn set_costume(&mut self, id: DrawableId, costume: CostumeId) {
        self.change(id, |drawable| drawable.set_costume(costume));
    }

    /// `value` is the one that blocks use, such as 100 for a ghost that cannot be seen.
    pub fn set_effect(&mut self, id: DrawableId, effect: Effect, value: f64) {
        self.change(id, |drawable| drawable.set_effect(effect, value));
    }

    fn layer_of(&self, item: Item) -> Option<usize> {
        self.items.iter().rposition(|&other| other == item)
    }

    fn move_item(&mut self, from: usize, to: usize) {
        if from != to {
            let item = self.items.remove(from);
            self.items.insert(to.min(self.items.len()), item);
        }
    }

    /// Moves a sprite forward. Bubbles count as layers, and the infinities mean the front and the back.
    pub fn move_layers(&mut self, id: DrawableId, by: f64) {
        if let Some(from) = self.layer_of(Item::Sprite(id)) {
            self.move_item(from, (from as f64 + by) as usize);
        }
    }

    /// Gives a sprite the layer of `other`. From in front, as a new clone is, that puts it directly behind.
    pub fn move_behind(&mut self, id: DrawableId, other: DrawableId) {
        if let (Some(from), Some(to)) = (self.layer_of(Item::Sprite(id)), self.layer_of(Item::Sprite(other))) {
            self.move_item(from, to);
        }
    }

    /// The backdrop and the sprites, from back to front.
    pub fn draw_order(&self) -> impl DoubleEndedIterator<Item = DrawableId> {
        let sprites = self.items.iter().filter_map(|item| match *item {
            Item::Sprite(id) => Some(id),
            Item::BubbleOf(_) => None,
        });
        self.backdrops.iter().copied().chain(sprites)
    }

    /// The width and height of a costume in stage units.
    pub fn costume_size(&self, costume: CostumeId) -> [f64; 2] {
        self.costumes.get(costume).size_and_center().0
    }

    /// Records that Scratch would now have rasterised the drawable's costume at `detail`.
    fn note_detail(&mut self, id: DrawableId, detail: Detail) {
        if let Some(costume) = self.drawable(id).costume() {
            let finest = &mut self.finest[costume.0 as usize];
            *finest = detail.max(*finest);
        }
    }

    /// Records that Scratch would now have rasterised the drawable's costume at its present scale.
    #[inline]
    fn note_use(&mut self, id: DrawableId) {
        if !self.drawable(id).is_detail_noted {
            self.slot(id).drawable.is_detail_noted = true;
            self.note_detail(id, self.drawable(id).detail());
        }
    }

    fn sensed_detail(&self, id: DrawableId) -> Detail {
        self.drawable(id).costume().map_or(Detail::COARSEST, |costume| self.finest[costume.0 as usize])
    }

    /// Call once a frame. It has the lasting effects of Scratch drawing the stage, but draws nothing.
    pub fn end_frame(&mut self) {
        for id in (0..self.slots.len() as u32).map(DrawableId) {
            if self.drawable(id).is_visible() {
                self.note_use(id);
            }
        }
    }

    pub fn pen_clear(&mut self) {
        self.pen.clear();
    }

    pub fn pen_point(&mut self, pen: Pen, x: f64, y: f64) {
        self.pen_line(pen, x, y, x, y);
    }

    pub fn pen_line(&mut self, pen: Pen, x0: f64, y0: f64, x1: f64, y1: f64) {
        self.pen.add_line(pen, [x0, y0], [x1, y1]);
        self.pen.add_cost((pen.diameter * (pen.diameter + (x1 - x0).abs() + (y1 - y0).abs())).min(self.stage_pixels()));
        self.bound_pen_queue();
    }

    /// Draws a drawable on the pen layer, even if it is hidden.
    pub fn pen_stamp(&mut self, id: DrawableId) {
        self.pen.exists = true;
        self.note_detail(id, Detail::LIFE_SIZE);
        let stage = self.stage.rect();
        let (drawable, costumes) = self.with_costumes(id);
        let bounds = drawable.loose_bounds(costumes);
        if bounds.meets(stage) {
            let pixels = ((bounds.right - bounds.left) * (bounds.top - bounds.bottom)).min(self.stage_pixels());
            let has_effects = self.drawable(id).effects().distorts() || self.drawable(id).effects().tints();
            self.pen.add_cost(pixels * if has_effects { STAMP_COST_WITH_EFFECTS } else { STAMP_COST });
            self.note_use(id);
            self.pen.add_stamp(self.drawable(id).clone());
            self.bound_pen_queue();
        }
    }

    fn stage_pixels(&self) -> f64 {
        f64::from(self.stage.width() * self.stage.height())
    }

    /// About how much memory it has of its own. Costumes are shared, and do not count.
    pub fn bytes_in_use(&self) -> usize {
        size_of_val(self.slots.as_slice()) + self.pen.bytes_in_use()
    }

    fn bound_pen_queue(&mut self) {
        if self.pen.is_queue_full() {
            self.pen.pixels(&self.costumes, self.stage);
        }
    }

    /// The pen's marks as a layer, or `None` if there are none.
    fn pen_marks(&mut self) -> Option<Layer> {
        let size = [self.stage.width(), self.stage.height()].map(f64::from);
        let corner = [self.stage.left, self.stage.top].map(f64::from);
        upright_layer(self.pen.pixels(&self.costumes, self.stage)?, size, corner)
    }

    fn blank_stage(&self, level: u8) -> Texture {
        Texture::filled(self.stage.width() as usize, self.stage.height() as usize, level)
    }

    /// A picture of the stage with its pen marks, sprites and bubbles. Taking one changes no later answer.
    pub fn render(&mut self) -> Image {
        let mut pixels = self.blank_stage(255);
        let mut target = Surface::screen(&mut pixels, self.stage);
        for id in self.backdrops.clone() {
            self.draw(id, &mut target);
        }
        if let Some(marks) = self.pen_marks() {
            marks.draw(&mut target, self.stage);
        }
        for item in self.items.clone() {
            match item {
                Item::Sprite(id) => self.draw(id, &mut target),
                Item::BubbleOf(owner) => {
                    if let Some(bubble) = self.bubble_layer(owner) {
                        bubble.draw(&mut target, self.stage);
                    }
                }
            }
        }
        Image::from_texture(pixels)
    }

    fn draw(&mut self, id: DrawableId, target: &mut Surface) {
        let (drawable, costumes) = self.with_costumes(id);
        if drawable.is_visible() {
            drawable.draw(costumes, target);
        }
    }

    /// A picture of the pen layer alone. Taking one changes no later answer.
    pub fn pen_layer(&mut self) -> Image {
        let pixels = self.pen.pixels(&self.costumes, self.stage);
        Image::from_texture(pixels.map_or_else(|| self.blank_stage(0), Arc::unwrap_or_clone))
    }
}

/// A texture stretched to `size`, with its top left corner at `corner`.
fn upright_layer(texture: Arc<Texture>, size: [f64; 2], corner: [f64; 2]) -> Option<Layer> {
    let to_texture = Shape::upright(size).at(corner).inverse()?;
    Some(Layer { source: Source::Passing(texture), to_texture, effects: Effects::NONE, size, smooth: false })
}
