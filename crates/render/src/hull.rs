//! The convex outline of a costume, from which Scratch takes its tight bounds.

use crate::effects::Effects;
use crate::geometry::single;
use crate::mask::Mask;

/// Costumes longer than this, in stage units, are traced in coarser steps.
const MOST_STEPS: f64 = 4096.0;

/// The corners of the outline, in the form that `Quad::place` takes. The mask is probed once per stage unit.
pub(crate) fn trace(mask: &Mask, size: [f64; 2], effects: &Effects) -> Vec<[f64; 2]> {
    let [width, height] = size;
    let [step_x, step_y] = size.map(|side| (side / MOST_STEPS).ceil().max(1.0));
    let columns = (width / step_x).ceil() as usize;
    let (mut left_side, mut right_side) = (Vec::new(), Vec::new());
    for y in (0..(height / step_y).ceil() as usize).map(|row| row as f64 * step_y) {
        let v = single(y / height);
        let range = if effects.distorts() { Some([0.0, 1.0]) } else { mask.solid_range(v) };
        let Some([from, to]) = range else { continue };
        let is_solid = |x: &f64| mask.is_solid(effects.distort([single(x / width), v], size), true);
        let steps_after = |gap: f64| ((gap * width / step_x) as usize).saturating_sub(2)..columns;
        let Some(left) = steps_after(from).map(|step| step as f64 * step_x).find(is_solid) else { continue };
        // From the right, Scratch steps back from the width itself, which need not be whole.
        let from_right = steps_after(1.0 - to).map(|step| width - 1.0 - step as f64 * step_x);
        let right = from_right.take_while(|&x| x >= 0.0).find(is_solid).unwrap_or(left);
        extend_side(&mut left_side, [left.min(right), y], 1.0);
        extend_side(&mut right_side, [left.max(right), y], -1.0);
    }
    let from_middle = |[x, y]: [f64; 2]| [0.5 - x / width - 0.5 / width, y / height - 0.5 + 0.5 / height].map(single);
    left_side.into_iter().chain(right_side).map(from_middle).collect()
}

/// Adds the next row's point to one side, dropping the points that no longer bulge away from `inwards`.
fn extend_side(side: &mut Vec<[f64; 2]>, point: [f64; 2], inwards: f64) {
    while let [.., before, last] = side[..] {
        let dent = (last[0] - before[0]) * (point[1] - before[1]) - (point[0] - before[0]) * (last[1] - before[1]);
        if dent * inwards < 0.0 {
            break;
        }
        side.pop();
    }
    side.push(point);
}
