//! Image files as costumes, sized and centred as Scratch's editor does on upload.

use std::borrow::Cow;
use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{MOST_PIXELS, vector};
use crate::Image;

const STAGE: [u32; 2] = [480, 360];
const MOST_FRAMES: usize = 1000;
const MOST_ANIMATION_PIXELS: u64 = 1 << 29;
const JPEG_QUALITY: u8 = 92;

/// An image, ready to be stored in a project.
#[derive(Clone, Debug)]
pub struct ImportedImage {
    /// `svg`, `png` or `jpg`.
    pub format: &'static str,
    pub bytes: Vec<u8>,
    /// Its middle, in its own pixels.
    pub center: [f64; 2],
    pub bitmap_resolution: u32,
    /// Its pixels to one pixel of the file that it came from.
    pub scale: f64,
    /// In stage units.
    pub size: [f64; 2],
}

/// Reads SVG, PNG, JPEG or GIF by its content. A GIF gives an image for each frame. The error completes "the file ...".
pub fn import_image(bytes: &[u8]) -> Result<Vec<ImportedImage>, String> {
    let damaged = |error: image::ImageError| format!("is damaged or cut short ({error})");
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Gif)) => format,
        _ => return Ok(vec![svg(bytes).ok_or("is not an SVG, PNG, JPEG or GIF image")?]),
    };
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    if !(1..=MOST_PIXELS).contains(&pixels) {
        return Err(format!("is {width} by {height} pixels, and must have from 1 to {MOST_PIXELS} in all"));
    }
    if format == ImageFormat::Gif {
        let most = MOST_FRAMES.min((MOST_ANIMATION_PIXELS / pixels) as usize);
        let frames = GifDecoder::new(Cursor::new(bytes)).map_err(damaged)?.into_frames().enumerate();
        return frames
            .map(|(index, frame)| match index < most {
                true => Ok(bitmap(frame.map_err(damaged)?.into_buffer().into(), "png", None)),
                false => Err(format!("has more than {most} frames, the limit at its size")),
            })
            .collect();
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    let upright = (orientation == Orientation::NoTransforms).then_some(bytes);
    Ok(vec![bitmap(image, if format == ImageFormat::Png { "png" } else { "jpg" }, upright)])
}

fn svg(bytes: &[u8]) -> Option<ImportedImage> {
    let [x, y, width, height] = vector::view_box(bytes)?;
    let (center, size) = ([x + width / 2.0, y + height / 2.0], [width, height]);
    Some(ImportedImage { format: "svg", bytes: bytes.to_vec(), center, bitmap_resolution: 1, scale: 1.0, size })
}

/// An image that fits the stage keeps its size. A larger one has two pixels to a stage unit, and is shrunk to fit.
fn bitmap(image: DynamicImage, format: &'static str, file: Option<&[u8]>) -> ImportedImage {
    let fits = |times: u32| image.width() <= STAGE[0] * times && image.height() <= STAGE[1] * times;
    let (fitted, file) = match fits(2) {
        true => (Cow::Borrowed(&image), file),
        false => (Cow::Owned(image.resize(STAGE[0] * 2, STAGE[1] * 2, FilterType::Triangle)), None),
    };
    let (width, height) = (fitted.width(), fitted.height());
    let encode = || {
        let picture = Image { width, height, rgba: fitted.to_rgba8().into_raw() };
        if format == "jpg" { picture.to_jpeg(JPEG_QUALITY) } else { picture.to_png() }
    };
    let bitmap_resolution = if fits(1) { 1 } else { 2 };
    ImportedImage {
        format,
        bytes: file.map_or_else(encode, <[u8]>::to_vec),
        center: [width, height].map(|side| f64::from(side) / 2.0),
        bitmap_resolution,
        scale: f64::from(width) / f64::from(image.width()),
        size: [width, height].map(|side| f64::from(side) / f64::from(bitmap_resolution)),
    }
}
