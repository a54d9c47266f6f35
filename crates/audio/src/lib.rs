//! Decodes the sounds of Scratch projects, and mixes them offline. It knows nothing of blocks.
//!
//! A file's content decides its format, never its name: WAV with PCM or IMA ADPCM, or MP3.

#![forbid(unsafe_code)]

mod adpcm;
mod mix;
mod stream;
mod synth;

use adpcm::Adpcm;
pub use mix::{Controls, MIX_RATE, Mixer, Source, Voice};
use stream::Stream;

/// A longer sound is cut here when it is decoded: 23 minutes at 48 kHz.
const MOST_SAMPLES: usize = 1 << 26;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not a WAV or MP3 sound that Scratch can play ({0})")]
    Unreadable(String),
    #[error("it is ADPCM with {0} channels, and Scratch plays only one. Save it as PCM WAV or as MP3")]
    AdpcmChannels(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Wav,
    /// A WAV file, compressed as Scratch 2 did.
    Adpcm,
    Mp3,
}

impl Format {
    /// A sound's `dataFormat` in `project.json`, and the end of its file's name.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Wav | Format::Adpcm => "wav",
            Format::Mp3 => "mp3",
        }
    }
}

/// What `project.json` says of a sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Info {
    pub format: Format,
    /// Samples a second. Never 0.
    pub rate: u32,
    /// Of one channel.
    pub sample_count: u64,
}

/// A decoded sound, with its channels mixed into one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clip {
    pub rate: u32,
    pub samples: Vec<i16>,
}

/// Measures a sound. It counts what the file holds, whatever its header claims.
pub fn probe(bytes: &[u8]) -> Result<Info, Error> {
    match Adpcm::parse(bytes)? {
        Some(sound) => Ok(sound.info()),
        None => Ok(Stream::open(bytes)?.info()),
    }
}

/// Decodes a sound up to its end, or up to where it is damaged.
pub fn decode(bytes: &[u8]) -> Result<Clip, Error> {
    match Adpcm::parse(bytes)? {
        Some(sound) => Ok(sound.decode()),
        None => Ok(Stream::open(bytes)?.decode()),
    }
}
