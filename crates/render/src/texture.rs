//! Pixels in memory, and the ways to read and blend them.

/// Red, green, blue and alpha, with the colours premultiplied.
pub(crate) type Pixel = [u8; 4];

pub(crate) const CLEAR: Pixel = [0; 4];
pub(crate) const WHITE: Pixel = [255; 4];

/// Premultiplied pixels, top row first. Neither side is ever 0.
#[derive(Clone)]
pub(crate) struct Texture {
    pub width: usize,
    pub height: usize,
    bytes: Vec<u8>,
}

impl Texture {
    pub fn new(width: usize, height: usize, bytes: Vec<u8>) -> Texture {
        assert!(width > 0 && height > 0 && bytes.len() == width * height * 4);
        Texture { width, height, bytes }
    }

    /// A texture whose every channel is `level`: 0 for clear, 255 for white.
    pub fn filled(width: usize, height: usize, level: u8) -> Texture {
        Texture::new(width, height, vec![level; width * height * 4])
    }

    pub fn from_pixmap(pixmap: resvg::tiny_skia::Pixmap) -> Texture {
        Texture::new(pixmap.width() as usize, pixmap.height() as usize, pixmap.take())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    #[inline]
    pub fn pixels(&self) -> &[Pixel] {
        self.bytes.as_chunks().0
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[Pixel] {
        &self.pixels()[y * self.width..][..self.width]
    }

    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut [Pixel] {
        &mut self.bytes.as_chunks_mut().0[y * self.width..][..self.width]
    }

    /// The pixel at a column and row, or the nearest one on the edge.
    #[inline]
    pub fn at(&self, x: i32, y: i32) -> Pixel {
        let (x, y) = ((x.max(0) as usize).min(self.width - 1), (y.max(0) as usize).min(self.height - 1));
        self.pixels()[y * self.width + x]
    }

    /// The pixel that Scratch's sensing code reads, which spreads the coordinates over one pixel less than a GPU.
    #[inline]
    pub fn sensed(&self, [u, v]: [f64; 2]) -> Pixel {
        self.at((u * (self.width - 1) as f64) as i32, (v * (self.height - 1) as f64) as i32)
    }

    /// Texture coordinates, or a step between them, in the fixed-point pixels that a GPU samples at.
    #[inline]
    pub fn spot(&self, [u, v]: [f64; 2]) -> Spot {
        [u * self.width as f64, v * self.height as f64].map(|pixels| (pixels * ONE as f64) as i64)
    }

    #[inline]
    pub fn nearest(&self, spot: Spot) -> Pixel {
        /// A double-resolution bitmap is sampled exactly between its pixels. This keeps rounding from picking a side.
        const TIE: i64 = ONE / 1024;
        let [x, y] = spot.map(|at| (at.wrapping_sub(TIE) >> 32) as i32);
        self.at(x, y)
    }

    #[inline]
    pub fn linear(&self, spot: Spot) -> Pixel {
        // In 256ths of a pixel from the centre of the first.
        let [x, y] = spot.map(|at| (at.wrapping_sub(ONE / 2 - ONE / 512) >> 24) as i32);
        let (column, row) = (x >> 8, y >> 8);
        let [a, b, c, d] = if (column as usize) < self.width - 1 && (row as usize) < self.height - 1 {
            let block = &self.pixels()[row as usize * self.width + column as usize..][..self.width + 2];
            [block[0], block[1], block[self.width], block[self.width + 1]]
        } else {
            [self.at(column, row), self.at(column + 1, row), self.at(column, row + 1), self.at(column + 1, row + 1)]
        };
        if a == b && c == d && a == c {
            return a;
        }
        let mix = |from: u64, to: u64, part: i32| {
            let part = (part & 255) as u64;
            ((from * (256 - part) + to * part + 128 * LANES) >> 8) & (255 * LANES)
        };
        gather(mix(mix(spread(a), spread(b), x), mix(spread(c), spread(d), x), y))
    }
}

/// A column and a row, with 32 bits of fraction.
pub(crate) type Spot = [i64; 2];
const ONE: i64 = 1 << 32;

/// One in each of the four 16-bit lanes of a spread pixel.
const LANES: u64 = 0x0001_0001_0001_0001;

/// Gives each channel 16 bits, so that one multiplication scales all four.
#[inline]
fn spread(pixel: Pixel) -> u64 {
    let packed = u64::from(u32::from_le_bytes(pixel));
    (packed | packed << 24) & (255 * LANES)
}

#[inline]
fn gather(lanes: u64) -> Pixel {
    ((lanes | lanes >> 24) as u32).to_le_bytes()
}

/// Multiplies every channel by `factor / 255`, rounding to nearest.
#[inline]
pub(crate) fn scaled(pixel: Pixel, factor: u8) -> Pixel {
    let product = spread(pixel) * u64::from(factor) + 128 * LANES;
    gather((product + (product >> 8 & (255 * LANES))) >> 8 & (255 * LANES))
}

/// Lays `source` over `below`.
#[inline]
pub(crate) fn over(source: Pixel, below: Pixel) -> Pixel {
    match source[3] {
        255 => source,
        0 => below,
        alpha => {
            let sum = spread(source) + spread(scaled(below, 255 - alpha));
            let overflow = sum >> 8 & LANES;
            gather((sum | (overflow * 255)) & (255 * LANES))
        }
    }
}

/// Lays a colour that has not been rounded yet, with channels from 0 to 255, over `below`.
#[inline]
pub(crate) fn exact_over(source: [f32; 4], below: Pixel) -> Pixel {
    /// Adding this rounds a number and leaves it in the low bits, far faster than a cast does.
    const WHOLE: f32 = (1 << 23) as f32;
    let kept = 1.0 - source[3] * (1.0 / 255.0);
    std::array::from_fn(|channel| {
        let sum = source[channel] + f32::from(below[channel]) * kept;
        (if sum < 255.0 { sum } else { 255.0 } + WHOLE).to_bits() as u8
    })
}

pub(crate) fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> Pixel {
    scaled([red, green, blue, 255], alpha)
}

pub(crate) fn straight(pixel: Pixel) -> [u8; 4] {
    let alpha = u32::from(pixel[3]);
    if alpha == 255 || alpha == 0 {
        return pixel;
    }
    let divide = |channel: u8| ((u32::from(channel) * 255 + alpha / 2) / alpha).min(255) as u8;
    [divide(pixel[0]), divide(pixel[1]), divide(pixel[2]), pixel[3]]
}
