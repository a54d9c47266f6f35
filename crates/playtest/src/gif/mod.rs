//! Animated GIFs. A frame holds only the pixels that changed, with a palette chosen for just those.

mod palette;

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use greenflag_render::Image;

use palette::Quantizer;

const MOST_BYTES: usize = 256 << 20;
/// GIF counts in hundredths of a second, and browsers slow down a frame that is shorter than two.
const SHORTEST_DELAY: u64 = 2;

type Pixel = [u8; 4];

#[derive(Debug, thiserror::Error)]
pub enum GifError {
    #[error("the GIF would be over {} MB. Record fewer frames", MOST_BYTES >> 20)]
    TooLarge,
    #[error("cannot make the GIF: {0}")]
    Encoding(#[from] gif::EncodingError),
}

pub struct Gif {
    encoder: Encoder<Vec<u8>>,
    quantizer: Quantizer,
    shown: Image,
    /// The newest frame, which is written once it is known how long it stays.
    pending: Frame<'static>,
    /// In hundredths of a second.
    pending_since: u64,
}

impl Gif {
    /// Starts with a picture at 0 seconds. All pictures must be opaque, and of this one's size.
    pub fn new(first: Image) -> Result<Self, GifError> {
        let mut encoder = Encoder::new(Vec::new(), first.width as u16, first.height as u16, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        let mut quantizer = Quantizer::default();
        let nothing = Image { rgba: vec![0; first.rgba.len()], ..first };
        let pending = difference(&nothing, &first, &mut quantizer).unwrap_or_default();
        Ok(Self { encoder, quantizer, shown: first, pending, pending_since: 0 })
    }

    /// Shows a picture from this time on. It is skipped if it comes too soon after the last.
    pub fn add(&mut self, image: Image, seconds: f64) -> Result<(), GifError> {
        let now = hundredths(seconds);
        if now >= self.pending_since + SHORTEST_DELAY
            && let Some(frame) = difference(&self.shown, &image, &mut self.quantizer)
        {
            self.write_pending(now)?;
            (self.pending, self.shown) = (frame, image);
        }
        Ok(())
    }

    /// The file, which starts over at this time.
    pub fn finish(mut self, seconds: f64) -> Result<Vec<u8>, GifError> {
        self.write_pending(hundredths(seconds).max(self.pending_since + SHORTEST_DELAY))?;
        Ok(self.encoder.into_inner()?)
    }

    fn write_pending(&mut self, until: u64) -> Result<(), GifError> {
        self.pending.delay = (until - self.pending_since).try_into().unwrap_or(u16::MAX);
        self.pending_since = until;
        self.encoder.write_frame(&self.pending)?;
        if self.encoder.get_ref().len() > MOST_BYTES { Err(GifError::TooLarge) } else { Ok(()) }
    }
}

fn hundredths(seconds: f64) -> u64 {
    (seconds * 100.0).round() as u64
}

fn rows(image: &Image) -> impl Iterator<Item = &[Pixel]> + Clone {
    image.rgba.as_chunks().0.chunks(image.width as usize)
}

/// The smallest frame that turns one picture into the other, or `None` if they are the same.
fn difference(before: &Image, after: &Image, quantizer: &mut Quantizer) -> Option<Frame<'static>> {
    let pairs = rows(before).zip(rows(after));
    let (mut left, mut right, mut top, mut bottom) = (usize::MAX, 0, None, 0);
    for (y, (old, new)) in pairs.clone().enumerate().filter(|(_, (old, new))| old != new) {
        let differs = |(old, new): (&Pixel, &Pixel)| old != new;
        left = left.min(old.iter().zip(new).position(differs)?);
        right = right.max(old.iter().zip(new).rposition(differs)? + 1);
        (top, bottom) = (top.or(Some(y)), y + 1);
    }
    let top = top?;
    let area = pairs.take(bottom).skip(top).flat_map(|(old, new)| old[left..right].iter().zip(&new[left..right]));
    let (palette, indices) = quantizer.quantize(area.map(|(old, new)| (old != new).then_some(*new)));
    Some(Frame {
        left: left as u16,
        top: top as u16,
        width: (right - left) as u16,
        height: (bottom - top) as u16,
        dispose: DisposalMethod::Keep,
        transparent: Some(palette::TRANSPARENT),
        palette: Some(palette),
        buffer: indices.into(),
        ..Frame::default()
    })
}
