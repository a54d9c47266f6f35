//! Finished pictures.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::texture::{self, Texture};

/// A picture, top row first, with straight (not premultiplied) alpha.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

impl Image {
    pub(crate) fn from_texture(texture: Texture) -> Image {
        let (width, height) = (texture.width as u32, texture.height as u32);
        let mut rgba = texture.into_bytes();
        for pixel in rgba.as_chunks_mut().0.iter_mut().filter(|pixel: &&mut [u8; 4]| pixel[3] != 255) {
            *pixel = texture::straight(*pixel);
        }
        Image { width, height, rgba }
    }

    /// Reads a PNG, JPEG or GIF. `None` if it is damaged.
    pub fn decode(file: &[u8]) -> Option<Image> {
        let image = image::load_from_memory(file).ok()?.into_rgba8();
        Some(Image { width: image.width(), height: image.height(), rgba: image.into_raw() })
    }

    /// The pixel in column `x` of row `y`.
    ///
    /// # Panics
    /// If that is outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.width);
        self.rgba.as_chunks().0[y as usize * self.width as usize + x as usize]
    }

    /// # Panics
    /// If the picture is empty, or `rgba` does not have the length that its size implies.
    pub fn to_png(&self) -> Vec<u8> {
        self.encode_png(CompressionType::Fast)
    }

    /// As [`Image::to_png`], but smaller and several times slower.
    pub fn to_small_png(&self) -> Vec<u8> {
        self.encode_png(CompressionType::Default)
    }

    fn encode_png(&self, compression: CompressionType) -> Vec<u8> {
        let mut file = Vec::new();
        PngEncoder::new_with_quality(&mut file, compression, FilterType::Up)
            .write_image(&self.rgba, self.width, self.height, ExtendedColorType::Rgba8)
            .expect("a picture with pixels can be written to memory");
        file
    }

    /// `quality` runs from 1 to 100. Transparent parts become white.
    ///
    /// # Panics
    /// As [`Image::to_png`], and if a side is longer than JPEG's 65,535 pixels.
    pub fn to_jpeg(&self, quality: u8) -> Vec<u8> {
        let on_white = |pixel: &[u8; 4]| {
            let [red, green, blue, _] = texture::over(texture::premultiplied(*pixel), texture::WHITE);
            [red, green, blue]
        };
        let rgb: Vec<[u8; 3]> = self.rgba.as_chunks().0.iter().map(on_white).collect();
        let mut file = Vec::new();
        JpegEncoder::new_with_quality(&mut file, quality.clamp(1, 100))
            .write_image(rgb.as_flattened(), self.width, self.height, ExtendedColorType::Rgb8)
            .expect("a picture with pixels can be written to memory");
        file
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Image({}x{})", self.width, self.height)
    }
}
