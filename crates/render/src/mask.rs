//! Which pixels of a costume can be touched: Scratch's "silhouette", one bit per pixel.

use crate::effects::Effects;
use crate::geometry::{Area, ToTexture, floor};
use crate::texture::{Pixel, Texture};

pub(crate) struct Mask {
    width: i32,
    height: i32,
    words_per_row: usize,
    bits: Vec<u64>,
}

impl Mask {
    pub fn of(texture: &Texture) -> Mask {
        let words_per_row = texture.width.div_ceil(64);
        let mut bits = Vec::with_capacity(words_per_row * texture.height);
        for row in texture.pixels().chunks(texture.width) {
            bits.extend(row.chunks(64).map(solid_bits));
        }
        Mask { width: texture.width as i32, height: texture.height as i32, words_per_row, bits }
    }

    #[inline]
    fn row(&self, y: i32) -> &[u64] {
        &self.bits[y as usize * self.words_per_row..][..self.words_per_row]
    }

    #[inline]
    fn is_set(&self, x: i32, y: i32) -> bool {
        (0..self.width).contains(&x)
            && (0..self.height).contains(&y)
            && self.bits[y as usize * self.words_per_row + x as usize / 64] >> (x % 64) & 1 != 0
    }

    #[inline]
    fn pixel_at(&self, [u, v]: [f64; 2]) -> [i32; 2] {
        [floor(u * f64::from(self.width - 1)), floor(v * f64::from(self.height - 1))]
    }

    /// Whether the costume is solid at these texture coordinates. A smooth test takes in the next column and row.
    #[inline(always)]
    pub fn is_solid(&self, at: [f64; 2], smooth: bool) -> bool {
        let [x, y] = self.pixel_at(at);
        self.is_set(x, y) || smooth && (self.is_set(x + 1, y) || self.is_set(x, y + 1) || self.is_set(x + 1, y + 1))
    }

    /// Whether any bit is set between two corners, both included.
    fn any_within(&self, [left, top]: [i32; 2], [right, bottom]: [i32; 2]) -> bool {
        let (left, right) = (left.max(0), right.min(self.width - 1));
        let (top, bottom) = (top.max(0), bottom.min(self.height - 1));
        if left > right || top > bottom {
            return false;
        }
        let (first, last) = (left as usize / 64, right as usize / 64);
        let (from_left, to_right) = (u64::MAX << (left % 64), u64::MAX >> (63 - right % 64));
        let rows = &self.bits[top as usize * self.words_per_row..(bottom as usize + 1) * self.words_per_row];
        let mut rows = rows.chunks_exact(self.words_per_row);
        if first == last {
            return rows.any(|row| row[first] & from_left & to_right != 0);
        }
        rows.any(|row| {
            row[first + 1..last].iter().fold(row[first] & from_left | row[last] & to_right, |any, word| any | word) != 0
        })
    }

    /// A range of `u` outside which a smooth test at `v` fails, or `None` if it fails everywhere.
    pub fn solid_range(&self, v: f64) -> Option<[f64; 2]> {
        let [_, y] = self.pixel_at([0.0, v]);
        let ends = (y.max(0)..=(y + 1).min(self.height - 1)).filter_map(|y| {
            let row = self.row(y);
            let (first, last) = (row.iter().position(|&word| word != 0)?, row.iter().rposition(|&word| word != 0)?);
            Some([first as u32 * 64 + row[first].trailing_zeros(), last as u32 * 64 + row[last].ilog2()])
        });
        let [first, last] = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let span = f64::from((self.width - 1).max(1));
        Some([(f64::from(first) - 1.0) / span, (f64::from(last) + 1.0) / span])
    }
}

/// A bit for each of up to 64 pixels. Most runs are all clear or all opaque, which vector instructions tell at once.
fn solid_bits(run: &[Pixel]) -> u64 {
    let packed = run.iter().map(|&pixel| u32::from_le_bytes(pixel));
    let (any, all) = packed.fold((0, u32::MAX), |(any, all), pixel| (any | pixel, all & pixel));
    match (any >> 24, all >> 24) {
        (0, _) => 0,
        (_, 1..) => u64::MAX >> (64 - run.len()),
        _ => run.iter().rev().fold(0, |word, pixel| word << 1 | u64::from(pixel[3] > 0)),
    }
}

/// A mask as it lies on the stage.
pub(crate) struct Silhouette<'a> {
    pub mask: &'a Mask,
    pub to_texture: ToTexture,
    pub effects: &'a Effects,
    /// The costume's size in stage units.
    pub size: [f64; 2],
    pub smooth: bool,
}

impl Silhouette<'_> {
    #[inline]
    pub fn touches(&self, x: f64, y: f64) -> bool {
        self.mask.is_solid(self.effects.distort_inside(self.to_texture.sensed(x, y), self.size), self.smooth)
    }

    /// False only if [`Silhouette::touches`] is false all over `area`.
    pub fn may_touch(&self, area: Area) -> bool {
        let [u, v] = self.to_texture.ranges(area.rect());
        if self.effects.distorts() && u[0] < 1.0 && u[1] >= 0.0 && v[0] < 1.0 && v[1] >= 0.0 {
            return true;
        }
        let far_corner = self.mask.pixel_at([u[1], v[1]]).map(|index| index + i32::from(self.smooth));
        self.mask.any_within(self.mask.pixel_at([u[0], v[0]]), far_corner)
    }
}
