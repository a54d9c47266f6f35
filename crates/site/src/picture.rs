use std::fmt;

use imagesize::ImageType;

use crate::{Error, Result, Version, error::require, limits};

/// A picture of a kind and size that the website takes.
pub struct Picture {
    pub bytes: Vec<u8>,
    /// `png`, `jpeg` or `gif`, going by the content.
    pub format: &'static str,
    pub width: usize,
    pub height: usize,
}

impl Picture {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        Self::check_size(bytes.len() as u64)?;
        let unknown = || Error::Invalid("Scratch takes only a PNG, JPEG or GIF picture. Convert it first.".into());
        let format = match imagesize::image_type(&bytes) {
            Ok(ImageType::Png) => "png",
            Ok(ImageType::Jpeg) => "jpeg",
            Ok(ImageType::Gif) => "gif",
            _ => return Err(unknown()),
        };
        let size = imagesize::blob_size(&bytes).map_err(|_| unknown())?;
        Ok(Self { bytes, format, width: size.width, height: size.height })
    }

    /// For a file, before it is read.
    pub fn check_size(bytes: u64) -> Result<()> {
        let most = limits::PICTURE_BYTES as u64;
        require!(bytes <= most, "The picture is over {} MB. Choose a smaller one.", most >> 20);
        Ok(())
    }

    pub fn check_fits_profile(&self) -> Result<()> {
        let (width, height, side) = (self.width, self.height, limits::PROFILE_PICTURE_SIDE);
        require!(width.max(height) <= side, "The picture is {width}x{height}. Scale it down to {side}x{side} or less.");
        Ok(())
    }

    /// To one decimal place.
    pub fn kilobytes(&self) -> f64 {
        (self.bytes.len() as f64 / 102.4).round() / 10.0
    }

    pub(crate) fn content_type(&self) -> String {
        format!("image/{}", self.format)
    }
}

/// Names the very content, so that a yes to one picture is no yes to another.
impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a {}x{} {}, checksum {}", self.width, self.height, self.format, Version::of(&self.bytes))
    }
}
