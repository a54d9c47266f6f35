//! Summaries of the colours in part of a texture, so that most colour tests end without reading its pixels.
//!
//! Blending only ever averages colours. So whatever a stack of layers shows lies, channel by channel, between the
//! least and the greatest of the colours in those layers.

use std::sync::OnceLock;

use crate::texture::{Pixel, Texture, straight};

/// The range of the straight colours of the visible pixels, and of the alpha of all pixels.
///
/// It holds the greatest red, green, blue and alpha, and then the least ones negated, so that merging two ranges is a
/// single vector instruction.
#[derive(Copy, Clone)]
pub(crate) struct Tones([i16; 8]);

const ALPHA: usize = 3;

impl Tones {
    pub const NONE: Tones = Tones([0, 0, 0, 0, -255, -255, -255, -255]);
    pub const ANY: Tones = Tones([255, 255, 255, 255, 0, 0, 0, 0]);

    #[inline]
    pub fn of(pixel: Pixel) -> Tones {
        if pixel[ALPHA] == 0 {
            return Tones::NONE.see_through();
        }
        let [red, green, blue, alpha] = straight(pixel).map(i16::from);
        Tones([red, green, blue, alpha, -red, -green, -blue, -alpha])
    }

    /// Reads every pixel between two corners, both included.
    pub fn scan(texture: &Texture, [left, top]: [usize; 2], [right, bottom]: [usize; 2]) -> Tones {
        let mut previous = u32::from_le_bytes(texture.row(top)[left]);
        let mut tones = Tones::of(previous.to_le_bytes());
        for y in top..=bottom {
            let row = texture.row(y)[left..=right].iter().map(|&pixel| u32::from_le_bytes(pixel));
            // Most rows repeat one colour, which vector instructions tell at once.
            if row.clone().fold(0, |changes, pixel| changes | (pixel ^ previous)) == 0 {
                continue;
            }
            for pixel in row {
                if pixel != previous {
                    (previous, tones) = (pixel, tones.with(Tones::of(pixel.to_le_bytes())));
                }
            }
        }
        tones
    }

    #[inline]
    pub fn with(self, other: Tones) -> Tones {
        Tones(std::array::from_fn(|index| self.0[index].max(other.0[index])))
    }

    fn greatest(self, channel: usize) -> i16 {
        self.0[channel]
    }

    fn least(self, channel: usize) -> i16 {
        -self.0[4 + channel]
    }

    pub fn is_clear(self) -> bool {
        self.greatest(ALPHA) == 0
    }

    pub fn is_opaque(self) -> bool {
        self.least(ALPHA) == 255
    }

    /// The same colours, where what lies below may show through.
    pub fn see_through(mut self) -> Tones {
        self.0[4 + ALPHA] = 0;
        self
    }

    /// The one opaque colour that these tones consist of, if they do.
    pub fn flat_color(self) -> Option<Pixel> {
        let is_flat = self.is_opaque() && (0..3).all(|channel| self.least(channel) == self.greatest(channel));
        is_flat.then(|| std::array::from_fn(|channel| self.greatest(channel) as u8))
    }

    /// Whether a blend of these colours, off by up to `error`, can lie between `low` and `high`.
    pub fn reach(self, low: [u8; 3], high: [u8; 3], error: u8) -> bool {
        (0..3).all(|channel| {
            self.least(channel) - i16::from(error) <= high[channel].into()
                && self.greatest(channel) + i16::from(error) >= low[channel].into()
        })
    }
}

/// The tones of each square tile of a texture, worked out a row of tiles at a time when first asked for.
pub(crate) struct ToneMap(Box<[OnceLock<Box<[Tones]>>]>);

const TILE: usize = 8;

impl ToneMap {
    pub fn new(texture: &Texture) -> ToneMap {
        ToneMap((0..texture.height.div_ceil(TILE)).map(|_| OnceLock::new()).collect())
    }

    /// Tones that include those of every pixel between two corners of the texture that this map was made for.
    pub fn within(&self, texture: &Texture, [left, top]: [usize; 2], [right, bottom]: [usize; 2]) -> Tones {
        let tile = |left: usize, top: usize| {
            let far_corner = [(left + TILE).min(texture.width) - 1, (top + TILE).min(texture.height) - 1];
            Tones::scan(texture, [left, top], far_corner)
        };
        (top / TILE..bottom / TILE + 1).fold(Tones::NONE, |all, row| {
            let tiles =
                self.0[row].get_or_init(|| (0..texture.width).step_by(TILE).map(|x| tile(x, row * TILE)).collect());
            tiles[left / TILE..=right / TILE].iter().fold(all, |all, tile| all.with(*tile))
        })
    }
}
