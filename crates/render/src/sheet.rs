//! Several pictures in one, each under its label.

use image::{ImageBuffer, Rgba, imageops};
use resvg::tiny_skia::{Color, FillRule, Paint, PathBuilder, Pixmap, Transform};

use crate::Image;
use crate::fonts::BUBBLE_FONT;

/// Models shrink a wider picture.
const WIDEST: u32 = 1500;
const GAP: u32 = 4;
const LABEL_HEIGHT: u32 = 20;
const NARROWEST_CELL: u32 = 160;

impl Image {
    /// Lays opaque pictures of one size out in rows, shrunk if they would not fit.
    ///
    /// # Panics
    /// If there are none.
    pub fn contact_sheet(tiles: &[(&Image, String)]) -> Image {
        let (first, count) = (tiles[0].0, tiles.len() as u32);
        let columns = f64::from(count).sqrt().ceil() as u32;
        let room = (WIDEST - GAP) / columns - GAP;
        let longer = first.width.max(first.height);
        let [width, height] = [first.width, first.height].map(|side| (side * room.min(longer) / longer).max(1));
        let cell = [width.max(NARROWEST_CELL) + GAP, height + LABEL_HEIGHT + GAP];
        let corner = |index: u32| [GAP + index % columns * cell[0], GAP + index / columns * cell[1]];
        let size = [GAP + columns * cell[0], GAP + count.div_ceil(columns) * cell[1]];

        let mut ground = Pixmap::new(size[0], size[1]).expect("a sheet is neither empty nor huge");
        ground.fill(Color::from_rgba8(0x20, 0x24, 0x30, 255));
        let (mut letters, mut ink) = (PathBuilder::new(), Paint::default());
        ink.set_color(Color::WHITE);
        for ([x, y], (_, label)) in (0..).map(corner).zip(tiles) {
            BUBBLE_FONT.trace(label, [x as f32 + 2.0, (y + LABEL_HEIGHT) as f32 - 5.0], &mut letters);
        }
        if let Some(letters) = letters.finish() {
            ground.fill_path(&letters, &ink, FillRule::Winding, Transform::identity(), None);
        }

        let mut sheet = ImageBuffer::from_raw(size[0], size[1], ground.take()).expect("the sizes agree");
        for ([x, y], (tile, _)) in (0..).map(corner).zip(tiles) {
            let pixels = ImageBuffer::<Rgba<u8>, _>::from_raw(tile.width, tile.height, tile.rgba.as_slice());
            let small = imageops::resize(&pixels.expect("the sizes agree"), width, height, imageops::Triangle);
            imageops::replace(&mut sheet, &small, x.into(), (y + LABEL_HEIGHT).into());
        }
        Image { width: size[0], height: size[1], rgba: sheet.into_raw() }
    }
}
