//! PCM WAV and MP3, through Symphonia.

use std::io::Cursor;

use symphonia::core::codecs::audio::{AudioDecoder, well_known::CODEC_ID_MP3};
use symphonia::core::formats::{FormatReader, TrackType, probe::Hint};
use symphonia::core::io::MediaSourceStream;

use crate::{Clip, Error, Format, Info, MOST_SAMPLES};

pub(crate) struct Stream<'a> {
    reader: Box<dyn FormatReader + 'a>,
    decoder: Box<dyn AudioDecoder>,
    format: Format,
    rate: u32,
}

fn unreadable(cause: impl ToString) -> Error {
    Error::Unreadable(cause.to_string())
}

impl<'a> Stream<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self, Error> {
        let source = MediaSourceStream::new(Box::new(Cursor::new(without_tag(file))), Default::default());
        let reader = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(unreadable)?;
        let parameters = (reader.default_track(TrackType::Audio))
            .and_then(|track| track.codec_params.as_ref()?.audio())
            .ok_or_else(|| unreadable("it holds no sound"))?;
        let decoder =
            symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default()).map_err(unreadable)?;
        let rate =
            parameters.sample_rate.filter(|&rate| rate > 0).ok_or_else(|| unreadable("it has no sample rate"))?;
        let format = if parameters.codec == CODEC_ID_MP3 { Format::Mp3 } else { Format::Wav };
        Ok(Self { reader, decoder, format, rate })
    }

    pub fn info(mut self) -> Info {
        let mut sample_count = 0;
        while let Ok(Some(packet)) = self.reader.next_packet() {
            sample_count += match self.format {
                // Symphonia 0.6 leaves the encoder's delay and padding in `dur`, though decoding drops them.
                Format::Mp3 => packet.dur.saturating_sub(packet.trim_start).saturating_sub(packet.trim_end).get(),
                // The last packet of a WAV file that was cut short claims its full length.
                _ => self.decoder.decode(&packet).map_or(0, |audio| audio.frames() as u64),
            };
        }
        Info { format: self.format, rate: self.rate, sample_count }
    }

    pub fn decode(mut self) -> Clip {
        let (mut samples, mut interleaved) = (Vec::new(), Vec::<i16>::new());
        while samples.len() < MOST_SAMPLES
            && let Ok(Some(packet)) = self.reader.next_packet()
        {
            let Ok(audio) = self.decoder.decode(&packet) else { continue };
            audio.copy_to_vec_interleaved(&mut interleaved);
            let mean = |frame: &[i16]| (frame.iter().copied().map(i32::from).sum::<i32>() / frame.len() as i32) as i16;
            samples.extend(interleaved.chunks(audio.num_planes().max(1)).map(mean));
        }
        Clip { rate: self.rate, samples }
    }
}

/// Skips an ID3 tag, whose cover picture could be taken for MP3 frames.
fn without_tag(file: &[u8]) -> &[u8] {
    let [b'I', b'D', b'3', _, _, _, a, b, c, d, rest @ ..] = file else { return file };
    let size = [a, b, c, d].into_iter().fold(0, |size, &byte| size << 7 | usize::from(byte & 0x7F));
    rest.get(size..).unwrap_or(rest)
}
