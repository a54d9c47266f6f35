//! IMA ADPCM in a WAV file. Scratch has a decoder of its own, whose rounding and length differ from the libraries'.

use crate::{Clip, Error, Format, Info, MOST_SAMPLES};

const IMA_ADPCM: u16 = 0x11;
/// A block starts with its first sample, the index of its first step and a spare byte.
const BLOCK_HEADER: usize = 4;

/// The step sizes of the IMA standard.
const STEPS: [i32; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107,
    118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963,
    1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894,
    6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794,
    32767,
];

pub(crate) struct Adpcm<'a> {
    rate: u32,
    block_size: usize,
    data: &'a [u8],
}

impl<'a> Adpcm<'a> {
    /// `None` for a file of any other kind.
    pub fn parse(file: &'a [u8]) -> Result<Option<Self>, Error> {
        let Some(format) = chunk(file, b"fmt ").filter(|format| field(format, 0) == Some(IMA_ADPCM)) else {
            return Ok(None);
        };
        if let Some(channels) = field(format, 2).filter(|&channels| channels != 1) {
            return Err(Error::AdpcmChannels(channels));
        }
        let read = || {
            let rate = u32::from(field(format, 4)?) | u32::from(field(format, 6)?) << 16;
            let samples_per_block = usize::from(field(format, 18)?);
            let block_size = BLOCK_HEADER + samples_per_block.checked_sub(1)? / 2;
            (rate > 0).then_some(Adpcm { rate, block_size, data: chunk(file, b"data")? })
        };
        read().map(Some).ok_or_else(|| Error::Unreadable("its ADPCM header is damaged".into()))
    }

    /// Scratch counts the sample in a block's header only for the first and an unfinished block, so it drops the last
    /// few samples of a sound.
    fn sample_count(&self) -> usize {
        let (blocks, rest) = (self.data.len() / self.block_size, self.data.len() % self.block_size);
        let coded_bytes = blocks * (self.block_size - BLOCK_HEADER) + rest.saturating_sub(BLOCK_HEADER);
        2 * coded_bytes + 1 + usize::from(rest > 0)
    }

    pub fn info(&self) -> Info {
        Info { format: Format::Adpcm, rate: self.rate, sample_count: self.sample_count() as u64 }
    }

    pub fn decode(&self) -> Clip {
        let count = self.sample_count().min(MOST_SAMPLES);
        let samples = self.data.chunks(self.block_size).flat_map(decode_block).chain(std::iter::repeat(0));
        Clip { rate: self.rate, samples: samples.take(count).collect() }
    }
}

fn decode_block(block: &[u8]) -> impl Iterator<Item = i16> {
    let (&[low, high, index, _], bytes) = block.split_first_chunk().unwrap_or((&[0; BLOCK_HEADER], &[]));
    let first = i16::from_le_bytes([low, high]);
    let (mut sample, mut index) = (first, usize::from(index).min(STEPS.len() - 1));
    let rest = bytes.iter().flat_map(|byte| [byte & 15, byte >> 4]).map(move |code| {
        // Each part of the step is rounded down by itself.
        let parts = (0..3).filter(|shift| code & (4 >> shift) != 0).chain([3]);
        let size: i32 = parts.map(|shift| STEPS[index] >> shift).sum();
        sample = (i32::from(sample) + if code & 8 == 0 { size } else { -size }).clamp(-32768, 32767) as i16;
        index = match usize::from(code & 7) {
            0..4 => index.saturating_sub(1),
            large => (index + 2 * (large - 3)).min(STEPS.len() - 1),
        };
        sample
    });
    std::iter::once(first).chain(rest)
}

fn field(chunk: &[u8], offset: usize) -> Option<u16> {
    chunk.get(offset..)?.first_chunk().copied().map(u16::from_le_bytes)
}

/// As much of the first chunk of that name as the file holds.
fn chunk<'a>(file: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    let mut rest = file.strip_prefix(b"RIFF")?.get(4..)?.strip_prefix(b"WAVE")?;
    loop {
        let (name, after_name) = rest.split_first_chunk()?;
        let (&size, body) = after_name.split_first_chunk()?;
        let size = (u32::from_le_bytes(size) as usize).min(body.len());
        if name == wanted {
            return Some(&body[..size]);
        }
        rest = body.get(size.next_multiple_of(2)..)?;
    }
}
