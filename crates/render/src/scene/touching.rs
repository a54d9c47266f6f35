//! Questions about shapes: bounds, fencing, touching and picking.

use super::{DrawableId, Item, Scene};
use crate::costume::Detail;
use crate::effects::Effect;
use crate::geometry::{Area, Rect};
use crate::mask::Silhouette;

/// How much of a sprite must stay on the stage.
const FENCE: f64 = 15.0;

/// The drawables whose bounds meet those of the one that asks.
pub(super) struct Neighbours {
    pub ids: Vec<DrawableId>,
    /// The bounds of all the overlaps. Scratch tests every neighbour at every point of it.
    pub overlap: Option<Area>,
}

impl Scene {
    /// Where a sprite that is sent to a position ends up, given that part of its rectangle must stay on the stage.
    #[inline]
    pub fn fenced_position(&mut self, id: DrawableId, x: f64, y: f64) -> (f64, f64) {
        let stage = self.stage.rect();
        let (drawable, costumes) = self.with_costumes(id);
        // If the middle of the costume is inside the fence, so is enough of it, however it is turned.
        let margin = FENCE + drawable.reach(costumes);
        if x.abs() + margin < stage.right && y.abs() + margin < stage.top { (x, y) } else { self.push_inside(id, x, y) }
    }

    fn push_inside(&mut self, id: DrawableId, x: f64, y: f64) -> (f64, f64) {
        let stage = self.stage.rect();
        let (drawable, costumes) = self.with_costumes(id);
        let (bounds, [old_x, old_y]) = (drawable.quad(costumes).bounds(), drawable.position());
        let fence = |new: f64, old: f64, [low, high]: [f64; 2], edge: f64| {
            if high + (new - old) >= FENCE - edge && low + (new - old) <= edge - FENCE {
                return new;
            }
            let thickness = (bounds.right - bounds.left).min(bounds.top - bounds.bottom);
            let limit = edge - FENCE.min((thickness / 2.0).floor());
            if high + (new - old) < -limit {
                (old - (limit + high)).ceil()
            } else if low + (new - old) > limit {
                (old + (limit - low)).floor()
            } else {
                new
            }
        };
        (
            fence(x, old_x, [bounds.left, bounds.right], stage.right),
            fence(y, old_y, [bounds.bottom, bounds.top], stage.top),
        )
    }

    /// Has the lasting effects of asking Scratch for a drawable's tight bounds.
    pub(super) fn order_outline(&mut self, id: DrawableId) {
        let detail = self.sensed_detail(id);
        let (drawable, costumes) = self.with_costumes(id);
        if drawable.wants_outline(costumes, detail) {
            self.note_sensing(id);
            let detail = self.sensed_detail(id);
            self.slot(id).drawable.order_outline(detail);
        }
    }

    /// Has the lasting effects of Scratch reading a drawable's mask.
    pub(super) fn note_sensing(&mut self, id: DrawableId) {
        self.note_use(id);
        if self.drawable(id).effects().get(Effect::Pixelate).is_some() {
            self.note_detail(id, Detail::LIFE_SIZE);
        }
    }

    /// The bounds of a drawable's visible pixels. For one that is hidden or has none, those of its rectangle.
    pub fn bounds(&mut self, id: DrawableId) -> Rect {
        self.order_outline(id);
        let (drawable, costumes) = self.with_costumes(id);
        drawable.current_bounds(costumes)
    }

    pub fn touching_edge(&mut self, id: DrawableId) -> bool {
        self.order_outline(id);
        let stage = self.stage.rect();
        let (drawable, costumes) = self.with_costumes(id);
        drawable.loose_bounds(costumes).sticks_out_of(stage) && drawable.current_bounds(costumes).sticks_out_of(stage)
    }

    /// Where Scratch looks for a drawable's pixels, and which of `others` it would test there.
    /// With `only_if_near`, gives up before reading any pixels if none of them is close.
    pub(super) fn neighbours(
        &mut self,
        id: DrawableId,
        others: &[DrawableId],
        only_if_near: bool,
    ) -> Option<(Area, Neighbours)> {
        self.note_detail(id, Detail::LIFE_SIZE);
        let stage = self.stage;
        let (drawable, costumes) = self.with_costumes(id);
        let loose = drawable.loose_bounds(costumes);
        // Close to the edge, only the outline tells whether any of the drawable is on the stage.
        if loose.sticks_out_of(stage.rect()) {
            drawable.area_on(stage, costumes)?;
        }
        // Two sets of bounds can each grow by a unit when they are pushed out to whole numbers.
        let reach = loose.grown(2.0);
        let mut ids = Vec::new();
        for &other in others {
            if other != id && self.drawable(other).is_visible() {
                self.note_use(other);
                let (drawable, costumes) = self.with_costumes(other);
                if drawable.loose_bounds(costumes).meets(reach) {
                    ids.push(other);
                }
            }
        }
        if only_if_near && ids.is_empty() {
            return None;
        }
        let (drawable, costumes) = self.with_costumes(id);
        let area = drawable.area_on(stage, costumes)?;
        let mut overlap = None;
        ids.retain(|&other| {
            let (drawable, costumes) = self.with_costumes(other);
            let Some(shared) = drawable.current_bounds(costumes).snapped().intersection(area) else { return false };
            overlap = Some(overlap.map_or(shared, |all: Area| all.union(shared)));
            true
        });
        Some((area, Neighbours { ids, overlap }))
    }

    pub(super) fn silhouette(&self, id: DrawableId) -> Option<Silhouette<'_>> {
        self.drawable(id).silhouette(&self.costumes, self.sensed_detail(id))
    }

    /// Whether a drawable shares a point of the stage with any of `others`. Hidden ones touch nothing.
    pub fn touching_drawables(&mut self, id: DrawableId, others: &[DrawableId]) -> bool {
        let Some((_, Neighbours { ids, overlap: Some(overlap) })) = self.neighbours(id, others, true) else {
            return false;
        };
        if !self.drawable(id).is_visible() {
            return false;
        }
        self.note_sensing(id);
        let Some(own) = self.silhouette(id) else { return false };
        ids.iter().filter_map(|&other| self.silhouette(other)).any(|other| {
            let may_meet = |area| other.may_touch(area) && own.may_touch(area);
            overlap.search(&may_meet, &|x, y| own.touches(x, y) && other.touches(x, y))
        })
    }

    /// Whether a drawable, even a hidden one, has a pixel under the mouse.
    pub fn touching_point(&mut self, id: DrawableId, x: f64, y: f64) -> bool {
        self.note_sensing(id);
        let [x, y] = [x.floor(), y.ceil()];
        let (drawable, costumes) = self.with_costumes(id);
        // A mask reaches one of its pixels beyond the rectangle, which for the smallest masks is its whole size.
        let bounds = drawable.loose_bounds(costumes);
        let reach = bounds.grown((bounds.right - bounds.left).max(bounds.top - bounds.bottom));
        reach.meets(Rect::around([[x, y]])) && self.silhouette(id).is_some_and(|own| own.touches(x, y))
    }

    /// The drawable that a click lands on. `None` if that is a bubble, or nothing.
    pub fn pick(&mut self, x: f64, y: f64) -> Option<DrawableId> {
        let [x, y] = [x.floor(), y.ceil()];
        let point = Rect::around([[x, y]]);
        let mut items: Vec<Item> =
            self.backdrops.iter().map(|&id| Item::Sprite(id)).chain(self.items.clone()).collect();
        items.retain(|item| {
            let Item::Sprite(id) = *item else { return true };
            let (drawable, costumes) = self.with_costumes(id);
            let is_under = drawable.is_visible()
                && drawable.effects().opacity() > 0.0
                && drawable.loose_bounds(costumes).meets(point)
                && drawable.current_bounds(costumes).meets(point);
            if is_under {
                self.note_sensing(id);
            }
            is_under
        });
        let hit = items.into_iter().rev().find(|item| match *item {
            Item::Sprite(id) => self.silhouette(id).is_some_and(|own| own.touches(x, y)),
            Item::BubbleOf(owner) => self.bubble_layer(owner).is_some_and(|bubble| bubble.sensed(x, y)[3] > 0),
        });
        match hit? {
            Item::Sprite(id) => Some(id),
            Item::BubbleOf(_) => None,
        }
    }
}
