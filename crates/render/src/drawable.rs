//! One backdrop, sprite or clone: its properties, and what follows from them.

use std::sync::Arc;

use crate::costume::{CostumeId, Costumes, Detail};
use crate::effects::{Effect, Effects};
use crate::geometry::{Area, Quad, Rect, Shape, floor, single};
use crate::mask::Silhouette;
use crate::paint::{Layer, Source, Surface};

/// Scratch traces an outline when asked for tight bounds, and keeps it until the costume, the visibility or a
/// distorting effect is set. While it has one, it also narrows collision tests to it.
#[derive(Clone)]
enum Outline {
    None,
    /// Scratch would have traced the mask of this detail. That can wait until the points matter.
    Due(Detail),
    Traced(Arc<[[f64; 2]]>),
}

#[derive(Clone)]
pub(crate) struct Drawable {
    /// Rounded only when it is read: most moves are followed by another before anything looks.
    exact_position: [f64; 2],
    direction: f64,
    scale: [f64; 2],
    visible: bool,
    costume: Option<CostumeId>,
    effects: Effects,
    outline: Outline,
    shape: Option<Shape>,
    reach: Option<f64>,
    /// Whether the scene knows that this costume has been used at this scale.
    pub is_detail_noted: bool,
}

impl Drawable {
    pub fn new() -> Drawable {
        Drawable {
            exact_position: [0.0; 2],
            direction: 90.0,
            scale: [100.0; 2],
            visible: true,
            costume: None,
            effects: Effects::NONE,
            outline: Outline::None,
            shape: None,
            reach: None,
            is_detail_noted: false,
        }
    }

    #[inline]
    pub fn position(&self) -> [f64; 2] {
        self.exact_position.map(|value| f64::from(floor(value + 0.5) as f32))
    }

    pub fn is_visible(&self) -> bool {
        self.visible
    }

    pub fn costume(&self) -> Option<CostumeId> {
        self.costume
    }

    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    /// The detail at which the costume is drawn.
    pub fn detail(&self) -> Detail {
        Detail::for_scale(self.scale[0].abs().max(self.scale[1].abs()) / 100.0)
    }

    #[inline]
    pub fn set_position(&mut self, position: [f64; 2]) {
        self.exact_position = position;
    }

    #[inline]
    pub fn set_direction_scale(&mut self, direction: f64, scale: [f64; 2]) {
        let scale = scale.map(single);
        if (direction, scale) != (self.direction, self.scale) {
            if scale != self.scale {
                (self.is_detail_noted, self.reach) = (false, None);
            }
            (self.direction, self.scale, self.shape) = (direction, scale, None);
        }
    }

    pub fn set_visible(&mut self, visible: bool) {
        if visible != self.visible {
            (self.visible, self.outline) = (visible, Outline::None);
        }
    }

    pub fn set_costume(&mut self, costume: CostumeId) {
        if Some(costume) != self.costume {
            (self.costume, self.outline, self.shape) = (Some(costume), Outline::None, None);
            (self.is_detail_noted, self.reach) = (false, None);
        }
    }

    pub fn set_effect(&mut self, effect: Effect, value: f64) {
        self.effects.set(effect, value);
        if effect.distorts() {
            self.outline = Outline::None;
        }
    }

    #[inline]
    pub fn quad(&mut self, costumes: &Costumes) -> Quad {
        match &self.shape {
            Some(shape) => shape.at(self.position()),
            None => self.reshape(costumes).at(self.position()),
        }
    }

    /// More than the distance from the position to the middle of the costume, rounding errors included.
    #[inline]
    pub fn reach(&mut self, costumes: &Costumes) -> f64 {
        self.reach.unwrap_or_else(|| self.measure_reach(costumes))
    }

    #[cold]
    fn measure_reach(&mut self, costumes: &Costumes) -> f64 {
        let (size, center) = self.costume.map_or_else(Default::default, |id| costumes.get(id).size_and_center());
        let [x, y] = [0, 1].map(|axis| (size[axis] / 2.0 - center[axis]) * self.scale[axis] / 100.0);
        let rounding = 1.0 + (size[0] * self.scale[0].abs() + size[1] * self.scale[1].abs()) * 1e-7;
        *self.reach.insert((x * x + y * y).sqrt() + rounding)
    }

    fn reshape(&mut self, costumes: &Costumes) -> Shape {
        let (size, center) = self.costume.map_or_else(Default::default, |id| costumes.get(id).size_and_center());
        *self.shape.insert(Shape::new(size, center, self.direction, self.scale))
    }

    /// Bounds that hold [`Drawable::current_bounds`] whatever the outline, and that need no pixels.
    #[inline]
    pub fn loose_bounds(&mut self, costumes: &Costumes) -> Rect {
        // An outline runs through the middle of each stage unit of the costume, even if the last is cut short.
        let overhang = self.scale[0].abs().max(self.scale[1].abs()) / 100.0;
        self.quad(costumes).bounds().grown(overhang + 0.01)
    }

    /// Whether Scratch, asked for tight bounds, would trace an outline. `detail` is that of the costume's mask.
    pub fn wants_outline(&mut self, costumes: &Costumes, detail: Detail) -> bool {
        match self.outline {
            Outline::None => self.visible,
            Outline::Due(due) if due >= detail.max(self.detail()) => false,
            // Scratch tries again after finding no pixels, and a finer mask may have some.
            _ => self.outline(costumes).is_empty(),
        }
    }

    pub fn order_outline(&mut self, detail: Detail) {
        self.outline = Outline::Due(detail);
    }

    fn outline(&mut self, costumes: &Costumes) -> &[[f64; 2]] {
        if let (&Outline::Due(detail), Some(costume)) = (&self.outline, self.costume) {
            self.outline = Outline::Traced(costumes.get(costume).outline(detail, &self.effects));
        }
        match &self.outline {
            Outline::Traced(points) => points,
            _ => &[],
        }
    }

    /// The bounds of the outline if there is one, or else of the costume's rectangle.
    pub fn current_bounds(&mut self, costumes: &Costumes) -> Rect {
        let quad = self.quad(costumes);
        match self.outline(costumes) {
            [] => quad.bounds(),
            points => Rect::around(points.iter().map(|&point| quad.place(point))),
        }
    }

    /// The bounds of the outline's top few units, which a bubble points at.
    pub fn crown(&mut self, costumes: &Costumes) -> Rect {
        const DEPTH: f64 = 8.0;
        let (quad, top) = (self.quad(costumes), self.current_bounds(costumes).top);
        match self.outline(costumes) {
            [] => Rect::around([self.position()]),
            points => Rect::around(points.iter().map(|&point| quad.place(point)).filter(|[_, y]| *y > top - DEPTH)),
        }
    }

    /// The part of the stage in which Scratch looks for this drawable's pixels.
    pub fn area_on(&mut self, stage: Area, costumes: &Costumes) -> Option<Area> {
        let area = self.current_bounds(costumes).snapped().intersection(stage)?;
        (area.width() > 0 && area.height() > 0).then_some(area)
    }

    /// Bitmaps are never smoothed, and vector costumes only when their pixels do not line up with the stage's.
    fn is_smooth(&self, is_vector: bool) -> bool {
        let is_upright = || self.direction == 90.0 || self.direction % 90.0 == 0.0;
        let is_life_size = self.scale.iter().all(|scale| scale.abs() > 99.0 && scale.abs() < 101.0);
        is_vector && (self.effects.distorts() || !is_life_size || !is_upright())
    }

    /// `None` if nothing can touch it. [`Drawable::quad`] must have been called since the last change.
    pub fn silhouette<'a>(&'a self, costumes: &'a Costumes, detail: Detail) -> Option<Silhouette<'a>> {
        let costume = costumes.get(self.costume?);
        Some(Silhouette {
            to_texture: self.shape.as_ref()?.at(self.position()).inverse()?,
            mask: costume.mask(detail)?,
            effects: &self.effects,
            size: costume.size_and_center().0,
            smooth: self.is_smooth(costume.is_vector()),
        })
    }

    /// `None` if it has no pixels.
    pub fn layer(&mut self, costumes: &Costumes, detail: Detail) -> Option<Layer> {
        let costume = costumes.get(self.costume?);
        Some(Layer {
            to_texture: self.quad(costumes).inverse()?,
            source: Source::Costume(costume.raster(detail)?),
            effects: self.effects,
            size: costume.size_and_center().0,
            smooth: self.is_smooth(costume.is_vector()),
        })
    }

    pub fn draw(&mut self, costumes: &Costumes, target: &mut Surface) {
        if let Some(area) = self.quad(costumes).bounds().snapped().intersection(target.stage) {
            self.draw_within(area, costumes, target);
        }
    }

    /// Unlike a sprite on the stage, its stamp is cut off at the outline's bounds.
    pub fn stamp(&mut self, costumes: &Costumes, target: &mut Surface) {
        if let Some(area) = self.area_on(target.stage, costumes) {
            self.draw_within(area, costumes, target);
        }
    }

    fn draw_within(&mut self, area: Area, costumes: &Costumes, target: &mut Surface) {
        if self.effects.opacity() > 0.0
            && let Some(layer) = self.layer(costumes, self.detail())
        {
            layer.draw(target, area);
        }
    }
}
