//! Adds voices into one WAV file.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use crate::{Clip, synth};

pub const MIX_RATE: u32 = 22_050;

/// In the units of Scratch's blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Controls {
    /// From 0 to 100.
    pub volume: f64,
    /// 120 is an octave up, at twice the speed.
    pub pitch: f64,
    /// From -100 (left) to 100.
    pub pan: f64,
}

impl Controls {
    fn speed(self) -> f64 {
        (self.pitch / 120.0).exp2()
    }

    /// For left and right. As in Scratch, a sound that is not panned at all skips the panner, which is quieter.
    fn gains(self) -> [f32; 2] {
        let (right, left) =
            if self.pan == 0.0 { (1.0, 1.0) } else { ((self.pan + 100.0) / 200.0 * FRAC_PI_2).sin_cos() };
        [left, right].map(|side| (side * self.volume / 100.0) as f32)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    Clip(&'a Clip),
    /// A MIDI note number, on one of Scratch's instruments, counted from 0.
    Note {
        instrument: usize,
        note: f64,
        seconds: f64,
    },
    /// One of Scratch's drums, counted from 0.
    Drum(usize),
}

impl Source<'_> {
    /// How long it sounds at its own pitch.
    pub fn seconds(self) -> f64 {
        match self {
            Source::Clip(clip) => clip.samples.len() as f64 / f64::from(clip.rate),
            Source::Note { seconds, .. } => seconds + synth::RELEASE,
            Source::Drum(drum) => synth::drum_seconds(drum),
        }
    }

    fn sample(self, time: f64) -> f32 {
        match self {
            Source::Clip(clip) => {
                let position = time * f64::from(clip.rate);
                let (index, part) = (position as usize, position.fract() as f32);
                let [before, after] =
                    [index, index + 1].map(|at| f32::from(clip.samples.get(at).copied().unwrap_or(0)));
                before + (after - before) * part
            }
            Source::Note { instrument, note, seconds } => synth::note(instrument, note, seconds, time),
            Source::Drum(drum) => synth::drum(drum, time),
        }
    }
}

/// One playing of a source. Times are in seconds.
#[derive(Clone, Debug)]
pub struct Voice {
    /// In order of time. The first is when it starts.
    pub changes: Vec<(f64, Controls)>,
    /// Infinite if nothing stops it.
    pub stop: f64,
}

pub struct Mixer {
    window: Range<f64>,
    /// Left and right, up to the end of the last voice.
    frames: Vec<[f32; 2]>,
    end: f64,
}

impl Mixer {
    /// A mixer that keeps only this stretch of time, which must be finite.
    pub fn new(window: Range<f64>) -> Self {
        Self { window, frames: Vec::new(), end: 0.0 }
    }

    pub fn add(&mut self, source: Source, voice: &Voice) {
        let ends = voice.changes.iter().skip(1).map(|&(time, _)| time).chain([voice.stop]);
        let mut played = 0.0;
        for (&(from, controls), until) in voice.changes.iter().zip(ends) {
            let (speed, gains) = (controls.speed(), controls.gains());
            let until = until.min(voice.stop).min(from + (source.seconds() - played) / speed);
            if until <= from {
                continue;
            }
            let frames = self.frame_at(from)..self.frame_at(until);
            // A voice starts on a frame, so that a clip at the mixer's own rate keeps its samples.
            let first = played + (self.window.start - from).max(0.0) * speed;
            if !frames.is_empty() {
                self.frames.resize(self.frames.len().max(frames.end), [0.0; 2]);
                for (index, [left, right]) in self.frames[frames].iter_mut().enumerate() {
                    let sample = source.sample(first + index as f64 * speed / f64::from(MIX_RATE));
                    (*left, *right) = (*left + sample * gains[0], *right + sample * gains[1]);
                }
            }
            played += (until - from) * speed;
            self.end = self.end.max(until);
        }
    }

    fn frame_at(&self, time: f64) -> usize {
        ((time.min(self.window.end) - self.window.start) * f64::from(MIX_RATE)).round() as usize
    }

    /// When the last voice falls silent, which may be outside the window.
    pub fn end(&self) -> f64 {
        self.end
    }

    /// The first `seconds` of the window, as 16-bit PCM. Sums that are too loud are clipped.
    pub fn to_wav(&self, seconds: f64, stereo: bool) -> Vec<u8> {
        let count = (seconds * f64::from(MIX_RATE)).round() as usize;
        let channels: u16 = if stereo { 2 } else { 1 };
        let size = (count * 2 * usize::from(channels)) as u32;
        let mut file = [
            &b"RIFF"[..],
            &(36 + size).to_le_bytes(),
            b"WAVEfmt \x10\0\0\0\x01\0",
            &channels.to_le_bytes(),
            &MIX_RATE.to_le_bytes(),
            &(MIX_RATE * 2 * u32::from(channels)).to_le_bytes(),
            &(2 * channels).to_le_bytes(),
            b"\x10\0data",
            &size.to_le_bytes(),
        ]
        .concat();
        for &[left, right] in self.frames.iter().chain(std::iter::repeat(&[0.0; 2])).take(count) {
            let samples = if stereo { &[left, right][..] } else { &[left.midpoint(right)] };
            file.extend(samples.iter().flat_map(|sample| (sample.round() as i16).to_le_bytes()));
        }
        file
    }
}
