//! Summaries of the colours in part of a texture, so that most colour tests end without reading its pixels.
//!
//! Blending only ever averages colours. So whatever a stack of layers shows lies, channel by channel, between the
//! least and the greatest of the colours in those layers.

use crate::texture::{Pixel, Texture, straight};

/// The least and greatest straight colour of the visible pixels, and in the fourth place, the alpha of all pixels.
#[derive(Copy, Clone)]
pub(crate) struct Tones {
    least: [u8; 4],
    greatest: [u8; 4],
}

impl Tones {
    pub const NONE: Tones = Tones { least: [255; 4], greatest: [0; 4] };
    pub const ANY: Tones = Tones { least: [0; 4], greatest: [255; 4] };

    #[inline]
    pub fn of(pixel: Pixel) -> Tones {
        let color = straight(pixel);
        Tones { least: if pixel[3] == 0 { [255, 255, 255, 0] } else { color }, greatest: color }
    }

    /// Reads every pixel between two corners, both included.
    pub fn scan(texture: &Texture, [left, top]: [usize; 2], [right, bottom]: [usize; 2]) -> Tones {
        let mut previous = texture.row(top)[left];
        let mut tones = Tones::of(previous);
        for y in top..=bottom {
            let row = &texture.row(y)[left..=right];
            // Most rows repeat one colour, which vector instructions tell at once.
            if row
                .iter()
                .fold(0, |changes, &pixel| changes | (u32::from_le_bytes(pixel) ^ u32::from_le_bytes(previous)))
                == 0
            {
                continue;
            }
            for &pixel in row {
                if pixel != previous {
                    (previous, tones) = (pixel, tones.with(Tones::of(pixel)));
                }
            }
        }
        tones
    }

    #[inline]
    pub fn with(self, other: Tones) -> Tones {
        Tones {
            least: std::array::from_fn(|channel| self.least[channel].min(other.least[channel])),
            greatest: std::array::from_fn(|channel| self.greatest[channel].max(other.greatest[channel])),
        }
    }

    pub fn is_clear(self) -> bool {
        self.greatest[3] == 0
    }

    pub fn is_opaque(self) -> bool {
        self.least[3] == 255
    }

    /// The same colours, where what lies below may show through.
    pub fn see_through(mut self) -> Tones {
        self.least[3] = 0;
        self
    }

    /// The one opaque colour that these tones consist of, if they do.
    pub fn flat_color(self) -> Option<Pixel> {
        (self.is_opaque() && self.least == self.greatest).then_some(self.least)
    }

    /// Whether a blend of these colours, off by up to `error`, can lie between `low` and `high`.
    pub fn reach(self, low: [u8; 3], high: [u8; 3], error: u8) -> bool {
        (0..3).all(|channel| {
            self.least[channel].saturating_sub(error) <= high[channel]
                && self.greatest[channel].saturating_add(error) >= low[channel]
        })
    }
}

/// The tones of each square tile of a texture.
pub(crate) struct ToneMap {
    columns: usize,
    tiles: Vec<Tones>,
}

const TILE: usize = 8;

impl ToneMap {
    pub fn of(texture: &Texture) -> ToneMap {
        let tile = |left: usize, top: usize| {
            Tones::scan(
                texture,
                [left, top],
                [(left + TILE).min(texture.width) - 1, (top + TILE).min(texture.height) - 1],
            )
        };
        let row = |top| (0..texture.width).step_by(TILE).map(move |left| tile(left, top));
        ToneMap {
            columns: texture.width.div_ceil(TILE),
            tiles: (0..texture.height).step_by(TILE).flat_map(row).collect(),
        }
    }

    /// Tones that include those of every pixel between two corners.
    pub fn within(&self, [left, top]: [usize; 2], [right, bottom]: [usize; 2]) -> Tones {
        let row = |y: usize| &self.tiles[y * self.columns..][left / TILE..=right / TILE];
        (top / TILE..=bottom / TILE).flat_map(row).fold(Tones::NONE, |all, tile| all.with(*tile))
    }
}
