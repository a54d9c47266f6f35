//! When Scratch moves a transform into a path's coordinates, it moves the path's gradients too. A radial one stays
//! round however the path or its bounds are stretched.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;

use kurbo::{Affine, Point, Rect, Vec2};
use svgtypes::{Length, LengthUnit, Paint};

use super::{Element, Inherited};

/// The gradients met so far, by their ids.
#[derive(Default)]
pub(super) struct Gradients {
    defined: HashMap<String, Gradient>,
    copies: usize,
}

struct Gradient {
    id: String,
    is_radial: bool,
    /// Its lengths are fractions of the bounds of what it paints.
    fits_bounds: bool,
    lengths: [Option<Length>; 9],
}

const LENGTHS: [&str; 9] = ["cx", "cy", "r", "fx", "fy", "x1", "y1", "x2", "y2"];

impl Gradients {
    pub fn note(&mut self, element: &Element) {
        let is_radial = element.name == "radialGradient";
        if (is_radial || element.name == "linearGradient")
            && let Some(id) = element.get("id")
        {
            let fits_bounds = element.get("gradientUnits") != Some("userSpaceOnUse");
            let lengths = LENGTHS.map(|name| element.get(name)?.trim().parse().ok());
            self.defined.entry(id.to_owned()).or_insert(Gradient {
                id: id.to_owned(),
                is_radial,
                fits_bounds,
                lengths,
            });
        }
    }

    fn find(&self, paint: Option<&str>) -> Option<&Gradient> {
        let Paint::FuncIRI(id, _) = Paint::from_str(paint?).ok()? else { return None };
        self.defined.get(id)
    }

    /// Whether this paint would look otherwise in Scratch than under the transform.
    pub fn is_reshaped(&self, paint: Option<&str>, inherited: &Inherited) -> bool {
        self.find(paint).is_some_and(|gradient| {
            inherited.transform != Affine::IDENTITY && (gradient.fits_bounds || !inherited.is_even())
        })
    }

    /// Writes a moved copy of `paint`'s gradient, for a path that had these `bounds`, and returns it as a paint.
    pub fn write_moved(
        &mut self,
        paint: &str,
        bounds: Rect,
        inherited: &Inherited,
        xml: &mut String,
    ) -> Option<String> {
        let mut copy = self.find(Some(paint))?.moved(bounds, inherited);
        self.copies += 1;
        let id = format!("greenflag-moved-{}", self.copies);
        copy.set("id", &id);
        copy.write_start(xml);
        xml.extend(["</", &copy.name, ">"]);
        Some(format!("url(#{id})"))
    }
}

impl Gradient {
    fn moved(&self, bounds: Rect, inherited: &Inherited) -> Element {
        let number = |length: Length, whole: f64| match length.unit {
            LengthUnit::Percent => length.number / 100.0 * if self.fits_bounds { 1.0 } else { whole },
            _ => length.number,
        };
        let point = |x: Length, y: Length| {
            let point = Point::new(number(x, bounds.width()), number(y, bounds.height()));
            let fitted = bounds.origin() + Vec2::new(point.x * bounds.width(), point.y * bounds.height());
            if self.fits_bounds { fitted } else { point }
        };
        let [cx, cy, r, fx, fy, x1, y1, x2, y2] = self.lengths;
        let (transform, mut numbers) = (inherited.transform, Vec::new());
        if self.is_radial {
            let [cx, cy, r] = [cx, cy, r].map(|length| length.unwrap_or(Length::new(50.0, LengthUnit::Percent)));
            let unit = if self.fits_bounds { bounds.width().hypot(bounds.height()) / SQRT_2 } else { 1.0 };
            let center = transform * point(cx, cy);
            let focus = fx.zip(fy).map_or(center, |(x, y)| transform * point(x, y));
            let radius = number(r, bounds.height()) * unit * inherited.mean_scale();
            numbers.extend([("cx", center.x), ("cy", center.y), ("r", radius), ("fx", focus.x), ("fy", focus.y)]);
        } else {
            let [x1, y1, y2] = [x1, y1, y2].map(|length| length.unwrap_or(Length::zero()));
            let (from, to) = (point(x1, y1), point(x2.unwrap_or(Length::new_number(1.0)), y2));
            // The lines of one colour follow the transform, and the gradient runs square to them.
            let start = transform * from;
            let across = (transform * (from + (to - from).turn_90()) - start).turn_90();
            let share = (transform * to - start).dot(across) / across.hypot2();
            let end = if share.is_finite() { start + across * share } else { start };
            numbers.extend([("x1", start.x), ("y1", start.y), ("x2", end.x), ("y2", end.y)]);
        }
        let name = if self.is_radial { "radialGradient" } else { "linearGradient" };
        let attributes = numbers.into_iter().map(|(name, number)| (name.to_owned(), number.to_string())).collect();
        let mut copy = Element { name: name.to_owned(), attributes };
        copy.set("gradientUnits", "userSpaceOnUse");
        copy.set("href", format!("#{}", self.id));
        copy
    }
}
