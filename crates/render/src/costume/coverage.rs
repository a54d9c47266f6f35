//! Turns a path into pixel coverage the way that Chrome's software canvas does.
//!
//! A pixel with any coverage at all can be touched, so the faintest ones matter. Chrome rounds heights to quarters
//! of a pixel, measures areas exactly across, and cuts curves into few straight pieces. tiny-skia takes samples
//! instead, and so loses whole columns along edges that reach only a little way into a pixel.

use std::ops::Range;

use kurbo::{CubicBez, ParamCurve, ParamCurveExtrema, PathSeg, Point, QuadBez};
use resvg::tiny_skia::{FillRule, Path, PathSegment};

/// Strips in one row of pixels.
const STRIPS: i32 = 4;

/// A straight piece of an outline, which starts and ends on the borders of strips.
struct Edge {
    strips: Range<i32>,
    /// At the top of the strip that is being scanned.
    x: f64,
    x_per_strip: f64,
    winding: i32,
}

/// Calls `paint` with a row, a run of its columns and their coverage, for all that `path` covers within `size`.
pub(super) fn scan(path: &Path, rule: FillRule, size: [usize; 2], mut paint: impl FnMut(usize, Range<usize>, u8)) {
    let mut waiting = edges(path, size[1]);
    waiting.sort_unstable_by_key(|edge| -edge.strips.start);
    let is_inside = |winding: i32| if rule == FillRule::EvenOdd { winding % 2 != 0 } else { winding != 0 };
    let is_small = path.bounds().round_out().is_some_and(|area| {
        area.width() <= 32 && u64::from(area.width().next_multiple_of(4)) * u64::from(area.height()) <= 1024
    });
    let (mut active, mut row) = (Vec::<Edge>::new(), Row::new(size[0]));
    let Some(first) = waiting.last() else { return };
    for y in first.strips.start / STRIPS..size[1] as i32 {
        // Chrome rounds off what is nearly empty or nearly full, but only in a large shape's rows that hold a corner.
        let mut is_split = false;
        for strip in y * STRIPS..(y + 1) * STRIPS {
            let counts = (active.len(), waiting.len());
            active.retain(|edge| edge.strips.end > strip);
            while let Some(edge) = waiting.pop_if(|edge| edge.strips.start == strip) {
                active.push(edge);
            }
            is_split |= strip % STRIPS != 0 && counts != (active.len(), waiting.len());
            active.sort_by(|a, b| (2.0 * a.x + a.x_per_strip).total_cmp(&(2.0 * b.x + b.x_per_strip)));
            let mut winding = 0;
            for edge in &mut active {
                let was_inside = is_inside(winding);
                winding += edge.winding;
                if is_inside(winding) != was_inside {
                    row.cover_right_of(edge.x, edge.x + edge.x_per_strip, if was_inside { -1.0 } else { 1.0 });
                }
                edge.x += edge.x_per_strip;
            }
        }
        row.drain(|columns, alpha| match alpha {
            ..8 if is_split && !is_small => {}
            248.. if is_split && !is_small => paint(y as usize, columns, 255),
            _ => paint(y as usize, columns, alpha),
        });
        if active.is_empty() && waiting.is_empty() {
            break;
        }
    }
}

/// The coverage of a row of pixels, as the change from each pixel to the next.
struct Row {
    changes: Vec<f64>,
    /// A bit for each change that may not be zero.
    changed: Vec<u64>,
}

impl Row {
    fn new(width: usize) -> Row {
        Row { changes: vec![0.0; width + 2], changed: vec![0; (width + 2).div_ceil(64)] }
    }

    fn width(&self) -> usize {
        self.changes.len() - 2
    }

    /// Adds the part of one strip that lies to the right of an edge from `top` to `bottom`.
    #[inline]
    fn cover_right_of(&mut self, top: f64, bottom: f64, sign: f64) {
        let (left, right, width) = (top.min(bottom), top.max(bottom), self.width() as f64);
        let height = sign / f64::from(STRIPS);
        let (from, to) = (left.clamp(0.0, width), right.clamp(0.0, width));
        if right - left < 1e-9 || from == to {
            return self.step_at(from, height);
        }
        let slope = height / (right - left);
        if left < from {
            self.step_at(0.0, (from - left) * slope);
        }
        for column in from as usize..=to as usize {
            let (start, end) = (from.max(column as f64), to.min(column as f64 + 1.0));
            self.step_at((start + end) / 2.0, (end - start) * slope);
        }
        if to < right {
            self.step_at(width, (right - to) * slope);
        }
    }

    #[inline]
    fn step_at(&mut self, x: f64, height: f64) {
        let column = x as usize;
        let missed = (x - column as f64) * height;
        for (column, change) in [(column, height - missed), (column + 1, missed)] {
            self.changes[column] += change;
            self.changed[column / 64] |= 1 << (column % 64);
        }
    }

    /// Reports each run of equal coverage, and empties the row.
    fn drain(&mut self, mut report: impl FnMut(Range<usize>, u8)) {
        let (width, mut start, mut coverage) = (self.width(), 0, 0.0);
        for (index, word) in self.changed.iter_mut().enumerate() {
            while *word != 0 {
                let column = index * 64 + word.trailing_zeros() as usize;
                *word &= *word - 1;
                let alpha = (coverage * 255.0 + 0.01) as u8;
                if alpha > 0 && start < column.min(width) {
                    report(start..column.min(width), alpha);
                }
                (start, coverage) = (column, coverage + std::mem::take(&mut self.changes[column]));
            }
        }
    }
}

/// The edges of the closed path that lie in the first `rows` rows.
fn edges(path: &Path, rows: usize) -> Vec<Edge> {
    let mut outline = Outline { edges: Vec::new(), strips: rows as f64 * f64::from(STRIPS), at: Point::ZERO };
    let point = |point: resvg::tiny_skia::Point| Point::new(point.x.into(), point.y.into());
    let mut start = Point::ZERO;
    for segment in path.segments() {
        match segment {
            PathSegment::MoveTo(to) => {
                outline.line_to(start);
                (start, outline.at) = (point(to), point(to));
            }
            PathSegment::LineTo(to) => outline.line_to(point(to)),
            PathSegment::QuadTo(a, to) => outline.curve(QuadBez::new(outline.at, point(a), point(to)).into()),
            PathSegment::CubicTo(a, b, to) => {
                outline.curve(CubicBez::new(outline.at, point(a), point(b), point(to)).into());
            }
            PathSegment::Close => outline.line_to(start),
        }
    }
    outline.line_to(start);
    outline.edges
}

struct Outline {
    edges: Vec<Edge>,
    strips: f64,
    at: Point,
}

impl Outline {
    fn line_to(&mut self, to: Point) {
        let from = std::mem::replace(&mut self.at, to);
        let (top, bottom, winding) = if from.y < to.y { (from, to, 1) } else { (to, from, -1) };
        let [first, last] = [top.y, bottom.y].map(|y| (y * f64::from(STRIPS) + 0.5).floor());
        let (start, end) = (first.max(0.0), last.min(self.strips));
        if start < end {
            let x_per_strip = (bottom.x - top.x) / (last - first);
            let x = top.x + (start - first) * x_per_strip;
            self.edges.push(Edge { strips: start as i32..end as i32, x, x_per_strip, winding });
        }
    }

    /// Splits the curve where it turns up or down, and each part into a power of two of equal steps.
    fn curve(&mut self, curve: PathSeg) {
        let heights_only = kurbo::Affine::scale_non_uniform(0.0, 1.0) * curve;
        for range in heights_only.extrema_ranges() {
            let part = curve.subsegment(range);
            let steps = 1 << halvings(part).min(6);
            for step in 1..steps {
                self.line_to(part.eval(f64::from(step) / f64::from(steps)));
            }
            self.line_to(part.end());
        }
        self.line_to(curve.end());
    }
}

/// How often Chrome halves a curve, going by a rough measure of its bulge in eighths of a pixel.
fn halvings(curve: PathSeg) -> u32 {
    let by_bulge = |x: f64, y: f64| {
        let eighths = ((x.max(y) + x.min(y) / 2.0) * 8.0 + 0.5) as u32;
        (u32::BITS - eighths.leading_zeros()) / 2
    };
    match curve {
        PathSeg::Line(_) => 0,
        PathSeg::Quad(QuadBez { p0, p1, p2 }) => {
            let bulge = ((p1 - p0) + (p1 - p2)) / 4.0;
            by_bulge(bulge.x.abs(), bulge.y.abs()).max(1)
        }
        PathSeg::Cubic(cubic) => {
            let [a, b] = [cubic.eval(1.0 / 3.0) - cubic.p1, cubic.eval(2.0 / 3.0) - cubic.p2];
            by_bulge(a.x.abs().max(b.x.abs()), a.y.abs().max(b.y.abs())) + 1
        }
    }
}
