//! Simple tones that stand in for the music extension's recordings.

use std::f64::consts::TAU;

use crate::MIX_RATE;

/// Leaves room for a chord.
const LEVEL: f64 = 7000.0;
const ATTACK: f64 = 0.004;
/// How long a note takes to die away after its last beat.
pub(crate) const RELEASE: f64 = 0.03;

/// How strong each harmonic is beside the one below, and how fast the note fades, in e-folds a second.
const INSTRUMENTS: [(f64, f64); 21] = [
    (0.45, 2.0), // piano
    (0.30, 1.5), // electric piano
    (0.60, 0.0), // organ
    (0.55, 2.5), // guitar
    (0.75, 1.0), // electric guitar
    (0.35, 1.5), // bass
    (0.45, 9.0), // pizzicato
    (0.70, 0.0), // cello
    (0.75, 0.0), // trombone
    (0.40, 0.0), // clarinet
    (0.70, 0.0), // saxophone
    (0.15, 0.0), // flute
    (0.10, 0.0), // wooden flute
    (0.60, 0.0), // bassoon
    (0.30, 0.0), // choir
    (0.10, 1.2), // vibraphone
    (0.20, 3.0), // music box
    (0.50, 4.0), // steel drum
    (0.15, 7.0), // marimba
    (0.80, 0.0), // synth lead
    (0.45, 0.0), // synth pad
];

/// The pitch in hertz, the share of noise and the length in seconds.
const DRUMS: [(f64, f64, f64); 18] = [
    (190.0, 0.7, 0.20),  // snare
    (60.0, 0.0, 0.30),   // bass drum
    (900.0, 0.4, 0.06),  // side stick
    (3200.0, 0.9, 1.20), // crash cymbal
    (6000.0, 0.9, 0.50), // open hi-hat
    (6000.0, 0.9, 0.08), // closed hi-hat
    (4800.0, 0.7, 0.25), // tambourine
    (1100.0, 0.9, 0.12), // hand clap
    (2400.0, 0.0, 0.08), // claves
    (1000.0, 0.1, 0.08), // wood block
    (560.0, 0.1, 0.30),  // cowbell
    (4200.0, 0.0, 1.00), // triangle
    (380.0, 0.1, 0.15),  // bongo
    (220.0, 0.1, 0.25),  // conga
    (5000.0, 1.0, 0.12), // cabasa
    (1500.0, 0.6, 0.35), // guiro
    (2000.0, 0.6, 0.90), // vibraslap
    (480.0, 0.0, 0.25),  // cuica
];

pub(crate) fn note(instrument: usize, note: f64, seconds: f64, time: f64) -> f32 {
    let (brightness, fade) = INSTRUMENTS[instrument % INSTRUMENTS.len()];
    let frequency = 440.0 * ((note - 69.0) / 12.0).exp2();
    let (sine, cosine) = (TAU * frequency * time).sin_cos();
    let (mut harmonic, mut below, mut weight, mut wave) = (sine, 0.0, 1.0, 0.0);
    // Harmonics above half the sample rate would sound as other pitches.
    for _ in 0..((f64::from(MIX_RATE) / 2.0 / frequency) as usize).min(4) {
        wave += weight * harmonic;
        (harmonic, below, weight) = (2.0 * cosine * harmonic - below, harmonic, weight * brightness);
    }
    let envelope = (time / ATTACK).min((seconds + RELEASE - time) / RELEASE).clamp(0.0, 1.0);
    (LEVEL * wave / (1.0 + brightness) * envelope * (-fade * time).exp()) as f32
}

pub(crate) fn drum_seconds(drum: usize) -> f64 {
    DRUMS[drum % DRUMS.len()].2
}

pub(crate) fn drum(drum: usize, time: f64) -> f32 {
    let (frequency, noisiness, seconds) = DRUMS[drum % DRUMS.len()];
    let wave = (1.0 - noisiness) * (TAU * frequency * time).sin() + noisiness * noise(time);
    (1.5 * LEVEL * wave * (1.0 - time / seconds).max(0.0).powi(3)) as f32
}

/// From -1 to 1, and always the same at the same time.
fn noise(time: f64) -> f64 {
    let mixed = ((time * f64::from(MIX_RATE)).round() as u32).wrapping_mul(0x9E37_79B9);
    f64::from((mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) as i32) / f64::from(i32::MAX)
}
