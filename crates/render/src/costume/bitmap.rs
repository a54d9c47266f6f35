//! Bitmap costumes. As in a browser, the content decides the format, whatever the extension says.

use std::io::Cursor;

use image::ImageReader;

use super::MOST_PIXELS;
use crate::texture::{CLEAR, Texture, premultiplied};

fn reader(bytes: &[u8]) -> Option<ImageReader<Cursor<&[u8]>>> {
    ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()
}

/// The width and height from the header. `None` if it is unreadable, or the image is empty or too large.
pub(super) fn dimensions(bytes: &[u8]) -> Option<[u32; 2]> {
    let (width, height) = reader(bytes)?.into_dimensions().ok()?;
    (1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))).then_some([width, height])
}

pub(super) fn decode(bytes: &[u8], doubled: bool) -> Option<Texture> {
    let image = reader(bytes)?.decode().ok()?.into_rgba8();
    let (width, height) = (image.width() as usize, image.height() as usize);
    let mut bytes = image.into_raw();
    for pixel in bytes.as_chunks_mut().0.iter_mut().filter(|pixel: &&mut [u8; 4]| pixel[3] != 255) {
        *pixel = if pixel[3] == 0 { CLEAR } else { premultiplied(*pixel) };
    }
    let texture = Texture::new(width, height, bytes);
    Some(if doubled && 4 * (width * height) as u64 <= MOST_PIXELS { double(&texture) } else { texture })
}

/// Doubling looks the same, but moves the points at which sensing reads the pixels.
fn double(texture: &Texture) -> Texture {
    let mut doubled = Texture::filled(2 * texture.width, 2 * texture.height, 0);
    for y in 0..doubled.height {
        for (pair, &pixel) in doubled.row_mut(y).as_chunks_mut().0.iter_mut().zip(texture.row(y / 2)) {
            *pair = [pixel; 2];
        }
    }
    doubled
}
