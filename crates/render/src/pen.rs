//! The pen layer. Marks wait in a queue until someone looks, so those that are erased first cost nothing to draw.

use std::sync::Arc;

use crate::costume::Costumes;
use crate::drawable::Drawable;
use crate::geometry::{Area, floor};
use crate::paint::Surface;
use crate::texture::{Pixel, Texture, exact_over};

/// The queue is drawn when it holds about this many bytes.
const QUEUE_BYTES: usize = 8 << 20;
/// Or when drawing it would cover about this many pixels, since nothing can interrupt that.
const QUEUE_PIXELS: f64 = (1 << 29) as f64;
/// Marks are frozen in batches of this many, which snapshots share.
const BATCH: usize = 256;

#[derive(Copy, Clone, PartialEq, Debug)]
pub struct Pen {
    /// Straight red, green, blue and alpha, from 0 to 1.
    pub color: [f32; 4],
    pub diameter: f64,
}

#[derive(Clone)]
enum Mark {
    Line(Line),
    Stamp(Box<Drawable>),
}

#[derive(Clone, Default)]
pub(crate) struct PenLayer {
    /// `None` while nothing has been drawn.
    pixels: Option<Arc<Texture>>,
    batches: Vec<Arc<Vec<Mark>>>,
    newest: Vec<Mark>,
    queued_bytes: usize,
    queued_pixels: f64,
    /// Scratch makes the layer on first use, and from then on counts it in colour tests even when it is blank.
    pub exists: bool,
}

impl PenLayer {
    pub fn clear(&mut self) {
        self.pixels = None;
        self.batches.clear();
        self.newest.clear();
        (self.queued_bytes, self.queued_pixels) = (0, 0.0);
        self.exists = true;
    }

    #[inline]
    pub fn add_line(&mut self, pen: Pen, from: [f64; 2], to: [f64; 2]) {
        let diameter = if pen.diameter > 0.0 { pen.diameter } else { 1.0 };
        // Scratch centres these two widths on pixels, to keep them crisp.
        let shift = if diameter == 1.0 || diameter == 3.0 { 0.5 } else { 0.0 };
        let [from, to] = [from, to].map(|point| point.map(|value| (value + shift) as f32));
        self.add(Mark::Line(Line { color: pen.color, diameter: diameter as f32, from, to }));
    }

    pub fn add_stamp(&mut self, drawable: Drawable) {
        self.queued_bytes += size_of::<Drawable>();
        self.add(Mark::Stamp(Box::new(drawable)));
    }

    #[inline]
    fn add(&mut self, mark: Mark) {
        self.exists = true;
        self.queued_bytes += size_of::<Mark>();
        self.newest.push(mark);
        if self.newest.len() == BATCH {
            self.batches.push(Arc::new(std::mem::replace(&mut self.newest, Vec::with_capacity(BATCH))));
        }
    }

    pub fn is_queue_full(&self) -> bool {
        self.queued_bytes >= QUEUE_BYTES || self.queued_pixels >= QUEUE_PIXELS
    }

    /// Notes how many pixels a mark covers, or would take as long to draw as.
    #[inline]
    pub fn add_cost(&mut self, pixels: f64) {
        self.queued_pixels += pixels;
    }

    pub fn bytes_in_use(&self) -> usize {
        self.queued_bytes + self.pixels.as_ref().map_or(0, |texture| size_of_val(texture.pixels()))
    }

    /// Draws the queue and returns the layer, or `None` if it is blank.
    pub fn pixels(&mut self, costumes: &Costumes, stage: Area) -> Option<Arc<Texture>> {
        if self.queued_bytes > 0 {
            let blank = || Arc::new(Texture::filled(stage.width() as usize, stage.height() as usize, 0));
            let target = Arc::make_mut(self.pixels.get_or_insert_with(blank));
            for mark in self.batches.iter().flat_map(|batch| batch.iter()).chain(&self.newest) {
                match mark {
                    Mark::Line(line) => line.draw(target, stage),
                    Mark::Stamp(drawable) => drawable.clone().stamp(costumes, &mut Surface::pen_layer(target, stage)),
                }
            }
            self.batches.clear();
            self.newest.clear();
            (self.queued_bytes, self.queued_pixels) = (0, 0.0);
        }
        self.pixels.clone()
    }
}

/// A line with round ends, whose edge fades out over one pixel.
#[derive(Copy, Clone)]
struct Line {
    color: [f32; 4],
    diameter: f32,
    from: [f32; 2],
    to: [f32; 2],
}

impl Line {
    fn draw(&self, target: &mut Texture, stage: Area) {
        // In these coordinates, the centre of the pixel in column x of row y is at (x, y).
        let on_target =
            |[x, y]: [f32; 2]| [f64::from(x) - f64::from(stage.left) - 0.5, f64::from(stage.top) - f64::from(y) - 0.5];
        let Some(segment) = Segment::new(on_target(self.from), on_target(self.to)) else { return };
        let [red, green, blue, alpha] = self.color;
        let ink = [red, green, blue, 1.0].map(|channel| channel * alpha * 255.0);
        let radius = (f64::from(self.diameter) + 1.0) / 2.0;
        let rows = [segment.from[1].min(segment.to[1]) - radius, segment.from[1].max(segment.to[1]) + radius];
        for y in indices_within(rows, target.height) {
            let (row, y) = (target.row_mut(y), f64::from(y as i32));
            let columns = indices_within(segment.cross_section(y, radius), row.len());
            let mut core = columns.end..columns.end;
            if columns.len() > 6 && radius > 1.0 {
                let solid = indices_within(segment.cross_section(y, radius - 1.0), row.len());
                if !solid.is_empty() {
                    core = solid;
                    fill(&mut row[core.clone()], ink);
                }
            }
            for x in (columns.start..core.start).chain(core.end..columns.end) {
                let cover = (radius - segment.distance_to(f64::from(x as i32), y)).clamp(0.0, 1.0) as f32;
                row[x] = exact_over([ink[0] * cover, ink[1] * cover, ink[2] * cover, ink[3] * cover], row[x]);
            }
        }
    }
}

fn fill(run: &mut [Pixel], ink: [f32; 4]) {
    let mut last = (run[0], exact_over(ink, run[0]));
    if ink[3] >= 255.0 {
        return run.fill(last.1);
    }
    for pixel in run {
        if *pixel != last.0 {
            last = (*pixel, exact_over(ink, *pixel));
        }
        *pixel = last.1;
    }
}

/// The indices below `count` that lie between two bounds.
#[inline]
fn indices_within([low, high]: [f64; 2], count: usize) -> std::ops::Range<usize> {
    let index = |value: i32| (value.max(0) as usize).min(count);
    index(floor(low) + 1)..index(floor(high) + 1)
}

struct Segment {
    from: [f64; 2],
    to: [f64; 2],
    /// A unit vector from `from` to `to`.
    along: [f64; 2],
    /// The distance along the segment for each unit of height. Infinite if it is level.
    per_y: f64,
    length: f64,
}

impl Segment {
    fn new(from: [f64; 2], to: [f64; 2]) -> Option<Segment> {
        let [x, y] = [to[0] - from[0], to[1] - from[1]];
        let length = (x * x + y * y).sqrt();
        let along = if length > 0.0 { [x / length, y / length] } else { [1.0, 0.0] };
        length.is_finite().then_some(Segment { from, to, along, per_y: 1.0 / along[1], length })
    }

    #[inline]
    fn distance_to(&self, x: f64, y: f64) -> f64 {
        let (x, y) = (x - self.from[0], y - self.from[1]);
        let (ahead, aside) = (x * self.along[0] + y * self.along[1], y * self.along[0] - x * self.along[1]);
        let beyond = (-ahead).max(ahead - self.length);
        if beyond > 0.0 { (beyond * beyond + aside * aside).sqrt() } else { aside.abs() }
    }

    /// The least and greatest x at height `y` within `radius` of the segment. The wrong way round if there is none.
    #[inline]
    fn cross_section(&self, y: f64, radius: f64) -> [f64; 2] {
        // Each end of the section lies on one of the two straight sides, or else on one of the two round caps.
        [self.end_of_section(y, radius, -1.0), self.end_of_section(y, radius, 1.0)]
    }

    #[inline]
    fn end_of_section(&self, y: f64, radius: f64, side: f64) -> f64 {
        let [along_x, along_y] = self.along;
        let outwards = side * radius.copysign(along_y);
        let ahead = (y - self.from[1] + outwards * along_x) * self.per_y;
        if (0.0..=self.length).contains(&ahead) {
            return self.from[0] + ahead * along_x + outwards * along_y;
        }
        let on_cap = |[x, cap_y]: [f64; 2]| side * x + (radius * radius - (y - cap_y) * (y - cap_y)).sqrt();
        // A cap that does not reach this height gives NaN, which `max` passes over.
        side * f64::NEG_INFINITY.max(on_cap(self.from)).max(on_cap(self.to))
    }
}
