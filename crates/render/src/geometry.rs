//! Rectangles, and the transform that puts a costume on the stage.

/// A rectangle in stage coordinates, where y grows upwards.
#[derive(Copy, Clone, PartialEq, Debug)]
pub struct Rect {
    pub left: f64,
    pub right: f64,
    pub bottom: f64,
    pub top: f64,
}

impl Rect {
    /// The smallest rectangle that holds all the points. Without any, it is inside out and infinite.
    pub(crate) fn around(points: impl IntoIterator<Item = [f64; 2]>) -> Rect {
        let far = f64::INFINITY;
        points.into_iter().fold(Rect { left: far, right: -far, bottom: far, top: -far }, |rect, [x, y]| Rect {
            left: rect.left.min(x),
            right: rect.right.max(x),
            bottom: rect.bottom.min(y),
            top: rect.top.max(y),
        })
    }

    pub(crate) fn grown(self, by: f64) -> Rect {
        Rect { left: self.left - by, right: self.right + by, bottom: self.bottom - by, top: self.top + by }
    }

    /// Whether the two overlap or share an edge.
    pub(crate) fn meets(self, other: Rect) -> bool {
        self.left <= other.right && other.left <= self.right && self.bottom <= other.top && other.bottom <= self.top
    }

    pub(crate) fn sticks_out_of(self, outer: Rect) -> bool {
        self.left < outer.left || self.right > outer.right || self.bottom < outer.bottom || self.top > outer.top
    }

    /// The rectangle pushed out to whole coordinates.
    pub(crate) fn snapped(self) -> Area {
        Area { left: floor(self.left), right: -floor(-self.right), bottom: floor(self.bottom), top: -floor(-self.top) }
    }
}

/// Whole stage coordinates, edges included. Read as pixels, it covers `width() * height()` of them.
#[derive(Copy, Clone, PartialEq, Eq, Debug)]
pub(crate) struct Area {
    pub left: i32,
    pub right: i32,
    pub bottom: i32,
    pub top: i32,
}

impl Area {
    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.top - self.bottom
    }

    pub fn rect(self) -> Rect {
        Rect { left: self.left.into(), right: self.right.into(), bottom: self.bottom.into(), top: self.top.into() }
    }

    pub fn intersection(self, other: Area) -> Option<Area> {
        let (left, right) = (self.left.max(other.left), self.right.min(other.right));
        let (bottom, top) = (self.bottom.max(other.bottom), self.top.min(other.top));
        (left <= right && bottom <= top).then_some(Area { left, right, bottom, top })
    }

    pub fn union(self, other: Area) -> Area {
        let (left, right) = (self.left.min(other.left), self.right.max(other.right));
        Area { left, right, bottom: self.bottom.min(other.bottom), top: self.top.max(other.top) }
    }

    /// Whether `hit` holds at some point. Parts that `may_hit` rules out are never visited.
    pub fn search(self, may_hit: &impl Fn(Area) -> bool, hit: &impl Fn(f64, f64) -> bool) -> bool {
        /// Below this many points, trying them all costs less than ruling halves out.
        const FEW: i32 = 24;
        if !may_hit(self) {
            return false;
        }
        if (self.width() + 1) * (self.height() + 1) <= FEW {
            return (self.bottom..=self.top).any(|y| (self.left..=self.right).any(|x| hit(x.into(), y.into())));
        }
        let halves = if self.width() > self.height() {
            let middle = self.left + self.width() / 2;
            [Area { right: middle, ..self }, Area { left: middle + 1, ..self }]
        } else {
            let middle = self.bottom + self.height() / 2;
            [Area { top: middle, ..self }, Area { bottom: middle + 1, ..self }]
        };
        halves.into_iter().any(|half| half.search(may_hit, hit))
    }
}

/// Rounds down without a call into libm. The result saturates early enough that sums of two cannot overflow.
#[inline]
pub(crate) fn floor(value: f64) -> i32 {
    const LIMIT: f64 = (1 << 29) as f64;
    let value = value.clamp(-LIMIT, LIMIT);
    let truncated = value as i32;
    truncated - i32::from(f64::from(truncated) > value)
}

/// Rounds to the precision of the `Float32Array`s in which Scratch keeps its vectors and matrices.
#[inline]
pub(crate) fn single(value: f64) -> f64 {
    f64::from(value as f32)
}

/// A costume turned and scaled, wherever it stands.
#[derive(Copy, Clone, Default)]
pub(crate) struct Shape {
    across: [f64; 2],
    down: [f64; 2],
    /// From the rotation centre to the middle of the costume.
    offset: [f64; 2],
    half_extent: [f64; 2],
}

impl Shape {
    /// `scale` is in percent. Scratch's quad is mirrored and upside down, which the extra half turn undoes.
    pub fn new(size: [f64; 2], center: [f64; 2], direction: f64, scale: [f64; 2]) -> Shape {
        let (sin, cos) = libm::sincos((270.0 - direction) * std::f64::consts::PI / 180.0);
        let (sin, cos) = (single(sin), single(cos));
        let [width, height] = [0, 1].map(|axis| single(size[axis] * scale[axis] / 100.0));
        let [x, y] = [0, 1].map(|axis| single((center[axis] - size[axis] / 2.0) * scale[axis] / 100.0));
        let across = [single(width * cos), single(width * sin)];
        let down = [single(height * -sin), single(height * cos)];
        Shape {
            across,
            down,
            offset: [cos * x + sin * y, sin * x - cos * y],
            half_extent: [0, 1].map(|axis| (across[axis].abs() + down[axis].abs()) / 2.0),
        }
    }

    /// An upright picture whose top left corner is at its position.
    pub fn upright(size: [f64; 2]) -> Shape {
        Shape::new(size, [0.0; 2], 90.0, [100.0; 2])
    }

    #[inline]
    pub fn at(&self, position: [f64; 2]) -> Quad {
        Quad { shape: *self, middle: [0, 1].map(|axis| single(self.offset[axis] + position[axis])) }
    }
}

/// A costume's rectangle as it lies on the stage.
#[derive(Copy, Clone)]
pub(crate) struct Quad {
    shape: Shape,
    middle: [f64; 2],
}

impl Quad {
    #[inline]
    pub fn bounds(&self) -> Rect {
        let ([x, y], [across, up]) = (self.middle, self.shape.half_extent);
        Rect { left: x - across, right: x + across, bottom: y - up, top: y + up }
    }

    /// Where a point lies that is given in costume widths leftwards and heights downwards from the middle.
    pub fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| single(x * self.shape.across[axis] + y * self.shape.down[axis] + self.middle[axis]))
    }

    /// `None` if the quad has no area.
    pub fn inverse(&self) -> Option<ToTexture> {
        let ([a, b], [c, d], [x, y]) = (self.shape.across, self.shape.down, self.middle);
        let scale = 1.0 / (a * d - b * c);
        let inverse = ToTexture {
            u: [-d, c, d * x - c * y].map(|term| single(term * scale)),
            v: [-b, a, b * x - a * y].map(|term| single(term * scale)),
        };
        inverse.u.iter().chain(&inverse.v).all(|term| term.is_finite()).then_some(inverse)
    }
}

/// Maps the stage to texture coordinates, which run from (0, 0) at a costume's top left to (1, 1).
#[derive(Copy, Clone)]
pub(crate) struct ToTexture {
    u: [f64; 3],
    v: [f64; 3],
}

impl ToTexture {
    #[inline]
    pub fn exact(&self, x: f64, y: f64) -> [f64; 2] {
        [self.u, self.v].map(|[per_x, per_y, offset]| x * per_x + y * per_y + offset + 0.5)
    }

    /// The coordinates as Scratch's sensing code rounds them.
    #[inline]
    pub fn sensed(&self, x: f64, y: f64) -> [f64; 2] {
        self.exact(x, y).map(single).map(|value| if value.abs() < 1e-6 { 0.0 } else { value })
    }

    /// How the coordinates change for one step to the right.
    pub fn per_x(&self) -> [f64; 2] {
        [self.u[0], self.v[0]]
    }

    /// For `u` and then `v`, the least and greatest value within `rect`, widened to allow for any rounding.
    #[inline]
    pub fn ranges(&self, rect: Rect) -> [[f64; 2]; 2] {
        let (half_width, half_height) = ((rect.right - rect.left) / 2.0, (rect.top - rect.bottom) / 2.0);
        let [u, v] = self.exact(rect.left + half_width, rect.bottom + half_height);
        [(u, self.u), (v, self.v)].map(|(middle, [per_x, per_y, _])| {
            let reach = per_x.abs() * half_width + per_y.abs() * half_height + 2e-6;
            [middle - reach, middle + reach]
        })
    }
}
