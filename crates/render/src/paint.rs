//! Reads and draws one picture on the stage, as Scratch's GPU and its sensing code would.

use std::ops::Range;

use crate::costume::Raster;
use crate::effects::{Effect, Effects};
use crate::geometry::{Area, Rect, ToTexture, floor};
use crate::texture::{CLEAR, Pixel, Spot, Texture, exact_over, over};
use crate::tones::Tones;

/// What is being drawn on.
pub(crate) struct Surface<'a> {
    pub pixels: &'a mut Texture,
    /// The part of the stage that the pixels show.
    pub stage: Area,
    /// Where in a pixel to test whether a picture covers it.
    probe: [f64; 2],
}

/// A GPU gives a pixel whose centre lies exactly on an edge to one side, and Scratch's buffers are upside down.
const SCREEN_PROBE: [f64; 2] = [0.5 + 1.0 / 512.0, 0.5 + 1.0 / 512.0];
const BUFFER_PROBE: [f64; 2] = [0.5 + 1.0 / 512.0, 0.5 - 1.0 / 512.0];

impl Surface<'_> {
    pub fn screen(pixels: &mut Texture, stage: Area) -> Surface<'_> {
        Surface { pixels, stage, probe: SCREEN_PROBE }
    }

    pub fn pen_layer(pixels: &mut Texture, stage: Area) -> Surface<'_> {
        Surface { pixels, stage, probe: BUFFER_PROBE }
    }
}

/// The pixels of a layer.
#[derive(Clone)]
pub(crate) enum Source {
    Costume(std::sync::Arc<Raster>),
    /// Pixels that change too often to be worth summarising.
    Passing(std::sync::Arc<Texture>),
}

/// A picture as it lies on the stage.
#[derive(Clone)]
pub(crate) struct Layer {
    pub source: Source,
    pub to_texture: ToTexture,
    pub effects: Effects,
    /// The picture's size in stage units, before scaling.
    pub size: [f64; 2],
    pub smooth: bool,
}

impl Layer {
    #[inline]
    fn texture(&self) -> &Texture {
        match &self.source {
            Source::Costume(raster) => &raster.texture,
            Source::Passing(texture) => texture,
        }
    }

    /// The colour that sensing finds at a point.
    #[inline]
    pub fn sensed(&self, x: f64, y: f64) -> Pixel {
        let at = self.effects.distort_inside(self.to_texture.sensed(x, y), self.size);
        if !at.iter().all(|value| (0.0..=1.0).contains(value)) {
            return CLEAR;
        }
        self.effects.shade_sensed(self.texture().sensed(at))
    }

    /// The colour drawn on the pixel whose bottom left corner is at a point, if the picture covers that pixel.
    pub fn drawn(&self, x: f64, y: f64) -> Option<[f32; 4]> {
        let probe = self.to_texture.exact(x + BUFFER_PROBE[0], y + BUFFER_PROBE[1]);
        let is_covered = probe.iter().all(|value| (0.0..1.0).contains(value));
        is_covered.then(|| self.effects.shade(self.sample(self.to_texture.exact(x + 0.5, y + 0.5))))
    }

    #[inline]
    fn sample(&self, at: [f64; 2]) -> Pixel {
        let at = if self.effects.distorts() { self.effects.distort(at, self.size) } else { at };
        let (texture, spot) = (self.texture(), self.texture().spot(at));
        if self.smooth { texture.linear(spot) } else { texture.nearest(spot) }
    }

    /// Tones that include all that [`Layer::sensed`] and [`Layer::drawn`] give within `area`.
    pub fn tones(&self, area: Area) -> Tones {
        let corners = area.rect();
        let [u, v] =
            self.to_texture.ranges(Rect { right: corners.right + BUFFER_PROBE[0], top: corners.top + 0.5, ..corners });
        if u[1] < 0.0 || u[0] > 1.0 || v[1] < 0.0 || v[0] > 1.0 || self.effects.opacity() == 0.0 {
            return Tones::of(CLEAR);
        }
        if self.effects.distorts() {
            return Tones::ANY;
        }
        let texture = self.texture();
        let index = |at: f64, side: usize, margin: f64| ((at * side as f64 + margin) as usize).min(side - 1);
        let first = [index(u[0], texture.width, -1.0), index(v[0], texture.height, -1.0)];
        let last = [index(u[1], texture.width, 0.51), index(v[1], texture.height, 0.51)];
        let mut tones = match &self.source {
            Source::Costume(raster) => raster.tones.within(texture, first, last),
            Source::Passing(texture) => Tones::scan(texture, first, last),
        };
        if self.effects.tints() && !tones.is_clear() {
            let Some(color) = tones.flat_color() else { return Tones::ANY };
            let effects = self.effects.without_ghost();
            tones = Tones::of(effects.shade_sensed(color)).with(Tones::of(exact_over(effects.shade(color), CLEAR)));
        }
        let covers_area = u[0] >= 0.0 && u[1] < 1.0 && v[0] >= 0.0 && v[1] < 1.0;
        if covers_area && self.effects.get(Effect::Ghost).is_none() { tones } else { tones.see_through() }
    }

    /// Draws the pixels within `clip`.
    pub fn draw(&self, target: &mut Surface, clip: Area) {
        if self.effects.opacity() == 0.0 {
            return;
        }
        let texture = self.texture();
        if self.effects.distorts() {
            let per_spot = texture.spot([1.0; 2]).map(|whole| 1.0 / whole as f64);
            self.draw_with(target, clip, |[x, y]| self.sample([x as f64 * per_spot[0], y as f64 * per_spot[1]]));
        } else if self.smooth {
            self.draw_with(target, clip, |spot| texture.linear(spot));
        } else {
            self.draw_with(target, clip, |spot| texture.nearest(spot));
        }
    }

    fn draw_with(&self, target: &mut Surface, clip: Area, sample: impl Fn(Spot) -> Pixel) {
        let is_shaded = self.effects.tints() || self.effects.opacity() < 1.0;
        // Neighbouring pixels are mostly equal, and shading is slow.
        let mut last = (CLEAR, [0.0; 4]);
        self.for_each_pixel(target, clip, |spot, below| match sample(spot) {
            [.., 0] => {}
            pixel if !is_shaded => *below = over(pixel, *below),
            pixel => {
                if pixel != last.0 {
                    last = (pixel, self.effects.shade(pixel));
                }
                *below = exact_over(last.1, *below);
            }
        });
    }

    /// Visits each pixel of the target whose centre the picture covers, with the spot of the texture there.
    #[inline]
    fn for_each_pixel(&self, target: &mut Surface, clip: Area, mut visit: impl FnMut(Spot, &mut Pixel)) {
        let (stage, probe) = (target.stage, target.probe);
        let Some(clip) = clip.intersection(stage) else { return };
        let (texture, per_x) = (self.texture(), self.to_texture.per_x());
        let step = texture.spot(per_x);
        for y in clip.bottom..clip.top {
            let start = self.to_texture.exact(f64::from(clip.left) + 0.5, f64::from(y) + 0.5);
            let [u, v] = self.to_texture.exact(f64::from(clip.left) + probe[0], f64::from(y) + probe[1]);
            let (by_u, by_v) = (steps_inside(u, per_x[0]), steps_inside(v, per_x[1]));
            let (from, to) = (by_u.start.max(by_v.start).max(0), by_u.end.min(by_v.end).min(clip.width()));
            if from >= to {
                continue;
            }
            let row = &mut target.pixels.row_mut((stage.top - 1 - y) as usize)[(clip.left - stage.left) as usize..];
            let mut spot = texture.spot([0, 1].map(|axis| start[axis] + f64::from(from) * per_x[axis]));
            for pixel in &mut row[from as usize..to as usize] {
                visit(spot, pixel);
                spot = [spot[0].wrapping_add(step[0]), spot[1].wrapping_add(step[1])];
            }
        }
    }
}

/// The numbers of steps after which a coordinate lies from 0 up to 1.
#[inline]
fn steps_inside(start: f64, step: f64) -> Range<i32> {
    if step.abs() < 1e-12 {
        return if (0.0..1.0).contains(&start) { 0..i32::MAX } else { 0..0 };
    }
    let (at_zero, at_one) = (-start / step, (1.0 - start) / step);
    -floor(-at_zero.min(at_one))..-floor(-at_zero.max(at_one))
}
