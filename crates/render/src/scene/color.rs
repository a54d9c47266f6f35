//! Whether a drawable touches a colour.
//!
//! Scratch works upwards through the rows of the area in question on the CPU. If that takes too long it reads the
//! remaining rows from the GPU, which samples at other points and by other rules. Both are reproduced here.

use super::touching::Neighbours;
use super::{DrawableId, Scene};
use crate::costume::Detail;
use crate::effects::to_byte;
use crate::geometry::Area;
use crate::paint::Layer;
use crate::texture::{Pixel, WHITE, exact_over};
use crate::tones::Tones;

/// Points times layers that Scratch tests on the CPU.
const CPU_BUDGET: usize = 40_000;
/// The bits of red, green and blue that must agree with the colour that is looked for.
const TARGET_BITS: [u8; 3] = [0xf8, 0xf8, 0xf0];
/// The bits that must agree with the drawable's own colour, on the CPU.
const OWN_BITS: [u8; 3] = [0xfc; 3];
/// How far the drawable's own colour may be off, on the GPU.
const OWN_TOLERANCE: f32 = 2.0;

fn agrees(pixel: Pixel, color: [u8; 3], bits: [u8; 3]) -> bool {
    (0..3).all(|channel| (pixel[channel] ^ color[channel]) & bits[channel] == 0)
}

impl Scene {
    /// Whether `color` shows where the drawable is, or with a `mask`, where the drawable has that colour.
    /// The drawable may be hidden or ghosted.
    pub fn touching_color(&mut self, id: DrawableId, color: [u8; 3], mask: Option<[u8; 3]>) -> bool {
        let everything: Vec<DrawableId> = self.draw_order().collect();
        let Some((own_area, Neighbours { ids, overlap })) = self.neighbours(id, &everything, false) else {
            return false;
        };
        let fills_own_area = self.pen.exists || agrees(WHITE, color, TARGET_BITS);
        let Some(area) = (if fills_own_area { Some(own_area) } else { overlap }) else { return false };
        self.note_sensing(id);

        let row_cost = area.width() as usize * (ids.len() + usize::from(self.pen.exists) + 1);
        let cpu_rows = CPU_BUDGET.div_ceil(row_cost.max(1)) as i32;
        let on_cpu = Area { top: area.top.min(area.bottom + cpu_rows - 1), ..area };
        let on_gpu = Area { bottom: area.bottom + cpu_rows, top: area.top - 1, right: area.right - 1, ..area };
        self.senses_color(id, &ids, on_cpu, color, mask)
            || on_gpu.intersection(area).is_some_and(|on_gpu| self.draws_color(id, &ids, on_gpu, color, mask))
    }

    fn senses_color(
        &mut self,
        id: DrawableId,
        others: &[DrawableId],
        area: Area,
        color: [u8; 3],
        mask: Option<[u8; 3]>,
    ) -> bool {
        let stack = self.stack(others, Scene::sensed_detail);
        if !stack.may_show(area, color) {
            return false;
        }
        let shows = |x, y| agrees(stack.sensed(x, y), color, TARGET_BITS);
        if let Some(mask) = mask {
            let Some(own) = self.unghosted_layer(id, self.sensed_detail(id)) else { return false };
            let may_hit = |area| !own.tones(area).is_clear() && stack.may_show(area, color);
            let has_mask = |pixel: Pixel| pixel[3] > 0 && agrees(pixel, mask, OWN_BITS);
            area.search(&may_hit, &|x, y| has_mask(own.sensed(x, y)) && shows(x, y))
        } else {
            let Some(own) = self.silhouette(id) else { return false };
            let may_hit = |area| own.may_touch(area) && stack.may_show(area, color);
            area.search(&may_hit, &|x, y| own.touches(x, y) && shows(x, y))
        }
    }

    /// `area` holds the bottom left corners of the pixels to draw.
    fn draws_color(
        &mut self,
        id: DrawableId,
        others: &[DrawableId],
        area: Area,
        color: [u8; 3],
        mask: Option<[u8; 3]>,
    ) -> bool {
        let stack = self.stack(others, |scene, id| scene.drawable(id).detail());
        let Some(own) = self.unghosted_layer(id, self.drawable(id).detail()) else { return false };
        // With a mask, the GPU ignores alpha: the clear parts of the costume count as black.
        let counts = |pixel: [f32; 4]| match mask {
            Some(mask) => (0..3).all(|channel| (pixel[channel] - f32::from(mask[channel])).abs() <= OWN_TOLERANCE),
            None => pixel[3] > 0.0,
        };
        let clear_counts = counts([0.0; 4]);
        let may_hit = |area| (clear_counts || !own.tones(area).is_clear()) && stack.may_show(area, color);
        area.search(&may_hit, &|x, y| {
            own.drawn(x, y).is_some_and(counts) && agrees(stack.drawn(x, y), color, TARGET_BITS)
        })
    }

    fn unghosted_layer(&mut self, id: DrawableId, detail: Detail) -> Option<Layer> {
        let (drawable, costumes) = self.with_costumes(id);
        let layer = drawable.layer(costumes, detail)?;
        Some(Layer { effects: layer.effects.without_ghost(), ..layer })
    }

    /// The layers of `ids`, which are in drawing order, with the pen's among them.
    fn stack(&mut self, ids: &[DrawableId], detail_of: fn(&Scene, DrawableId) -> Detail) -> Stack {
        let behind_pen = ids.iter().take_while(|id| self.backdrops.contains(id)).count();
        let mut layers = Vec::with_capacity(ids.len() + 1);
        let add = |scene: &mut Scene, layers: &mut Vec<Layer>, ids: &[DrawableId]| {
            layers.extend(ids.iter().filter_map(|&id| {
                let detail = detail_of(scene, id);
                let (drawable, costumes) = scene.with_costumes(id);
                drawable.layer(costumes, detail)
            }));
        };
        add(self, &mut layers, &ids[..behind_pen]);
        layers.extend(self.pen_marks());
        add(self, &mut layers, &ids[behind_pen..]);
        Stack(layers)
    }
}

/// Layers from back to front, over white.
struct Stack(Vec<Layer>);

impl Stack {
    /// False only if `color` is neither sensed nor drawn anywhere in `area`.
    fn may_show(&self, area: Area, color: [u8; 3]) -> bool {
        /// The most that rounding can add to the blend for each layer that takes part.
        const ERROR_PER_LAYER: u8 = 3;
        let low = [0, 1, 2].map(|channel| color[channel] & TARGET_BITS[channel]);
        let high = [0, 1, 2].map(|channel| color[channel] | !TARGET_BITS[channel]);
        let (mut all, mut error) = (Tones::NONE, 0u8);
        for tones in self.0.iter().rev().map(|layer| layer.tones(area)).filter(|tones| !tones.is_clear()) {
            all = all.with(tones);
            if tones.is_opaque() {
                return all.reach(low, high, error);
            }
            error = error.saturating_add(ERROR_PER_LAYER);
            if all.reach(low, high, error) {
                return true;
            }
        }
        all.with(Tones::of(WHITE)).reach(low, high, error)
    }

    fn sensed(&self, x: f64, y: f64) -> Pixel {
        let (mut sum, mut uncovered) = ([0.0; 4], 1.0);
        for pixel in self.0.iter().rev().map(|layer| layer.sensed(x, y)).filter(|pixel| pixel[3] > 0) {
            if pixel[3] == 255 && uncovered == 1.0 {
                return pixel;
            }
            sum = std::array::from_fn(|channel| to_byte(sum[channel] + f64::from(pixel[channel]) * uncovered));
            uncovered *= 1.0 - f64::from(pixel[3]) / 255.0;
            if uncovered == 0.0 {
                break;
            }
        }
        sum.map(|channel| to_byte(channel + 255.0 * uncovered) as u8)
    }

    fn drawn(&self, x: f64, y: f64) -> Pixel {
        self.0.iter().filter_map(|layer| layer.drawn(x, y)).fold(WHITE, |below, color| exact_over(color, below))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{CostumeId, CostumeSource, Costumes, Effect, Pen};

    const ART: &str = r#"<svg viewBox="0 0 30.4 20"><rect width="12" height="20" fill="red"/>
        <circle cx="22" cy="9" r="6" fill="teal" opacity=".6"/></svg>"#;
    const EFFECTS: [Effect; 5] = [Effect::Color, Effect::Brightness, Effect::Ghost, Effect::Whirl, Effect::Mosaic];

    type Pose = ([f64; 2], f64, f64, usize, f64);

    fn pose() -> impl Strategy<Value = Pose> {
        let (direction, scale) = (prop_oneof![Just(90.0), -180.0..180.0], prop_oneof![Just(100.0), -400.0..400.0]);
        ([-20.0..20.0, -20.0..20.0], direction, scale, 0..2 * EFFECTS.len(), -100.0..100.0)
    }

    fn scene_with(poses: [Pose; 2]) -> (Scene, [DrawableId; 2]) {
        let bytes = Box::new(|| Some(ART.as_bytes().into()));
        let source = CostumeSource { format: "svg".into(), bytes, rotation_center: None, bitmap_resolution: 1.0 };
        let mut scene = Scene::new(Arc::new(Costumes::new(vec![source])), 120, 90);
        scene.pen_line(Pen { color: [0.0, 0.0, 1.0, 0.5], diameter: 4.0 }, -20.0, -20.0, 20.0, 5.0);
        let ids = poses.map(|([x, y], direction, scale, effect, value)| {
            let id = scene.add_sprite();
            scene.set_costume(id, CostumeId(0));
            scene.set_position(id, x, y);
            scene.set_direction_scale(id, direction, [scale, scale.abs()]);
            if let Some(&effect) = EFFECTS.get(effect) {
                scene.set_effect(id, effect, value);
            }
            id
        });
        scene.end_frame();
        (scene, ids)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn shortcuts_never_rule_out_what_is_there(poses in [pose(), pose()], side in 0..6) {
            let (mut scene, ids) = scene_with(poses);
            let stack = scene.stack(&ids, Scene::sensed_detail);
            let silhouette = scene.silhouette(ids[0]);
            for (x, y) in (-30..30).flat_map(|x| (-30..30).map(move |y| (x, y))) {
                let area = Area { left: x - side, right: x, bottom: y, top: y + side };
                let (x, y) = (f64::from(x), f64::from(y));
                for [red, green, blue, _] in [stack.sensed(x, y), stack.drawn(x, y)] {
                    prop_assert!(stack.may_show(area, [red, green, blue]), "colour at {x}, {y}");
                }
                prop_assert!(silhouette.as_ref().is_none_or(|own| own.may_touch(area) || !own.touches(x, y)));
            }
        }
    }
}
