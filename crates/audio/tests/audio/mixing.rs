use greenflag_audio::{Clip, Controls, MIX_RATE, Mixer, Source, Voice, decode};

const PLAIN: Controls = Controls { volume: 100.0, pitch: 0.0, pan: 0.0 };
const SECOND: usize = MIX_RATE as usize;

/// One second, in which each sample is its own index.
fn ramp() -> Clip {
    Clip { rate: MIX_RATE, samples: (0..MIX_RATE as i16).collect() }
}

fn mixer(start: f64, source: Source, changes: &[(f64, Controls)], stop: f64) -> Mixer {
    let mut mixer = Mixer::new(start..10.0);
    mixer.add(source, &Voice { changes: changes.to_vec(), stop });
    mixer
}

fn samples(mixer: &Mixer) -> Vec<i16> {
    decode(&mixer.to_wav(mixer.end(), false)).unwrap().samples
}

#[test]
fn a_clip_keeps_its_samples_and_starts_on_time() {
    let mixed = samples(&mixer(0.0, Source::Clip(&ramp()), &[(1.0, PLAIN)], f64::INFINITY));
    assert_eq!(mixed, [vec![0; SECOND], ramp().samples].concat());
    let late = samples(&mixer(1.5, Source::Clip(&ramp()), &[(1.0, PLAIN)], f64::INFINITY));
    assert_eq!(late[..SECOND / 2], ramp().samples[SECOND / 2..]);
}

#[test]
fn volume_and_pitch_change_a_sound_that_is_playing_and_a_stop_ends_it() {
    let changes = [(0.0, PLAIN), (0.2, Controls { volume: 50.0, pitch: 120.0, ..PLAIN })];
    let whole = mixer(0.0, Source::Clip(&ramp()), &changes, f64::INFINITY);
    assert!((whole.end() - 0.6).abs() < 1e-9);
    assert_eq!(samples(&whole)[4409..4413], [4409, 2205, 2206, 2207]);
    assert_eq!(mixer(0.0, Source::Clip(&ramp()), &changes, 0.1).end(), 0.1);
}

#[test]
fn pan_moves_a_sound_to_one_side() {
    let left = mixer(0.0, Source::Clip(&ramp()), &[(0.0, Controls { pan: -100.0, ..PLAIN })], f64::INFINITY);
    assert_eq!(left.to_wav(1.0, true)[44 + 4 * 100..][..4], [100, 0, 0, 0]);
    assert_eq!(samples(&left)[100], 50);
}

#[test]
fn a_note_has_its_pitch_and_a_drum_dies_away() {
    let flute = Source::Note { instrument: 11, note: 69.0, seconds: 1.0 };
    let wave = samples(&mixer(0.0, flute, &[(0.0, PLAIN)], f64::INFINITY));
    assert_eq!(wave[..SECOND].windows(2).filter(|pair| pair[0] > 0 && pair[1] <= 0).count(), 440);
    let snare = samples(&mixer(0.0, Source::Drum(0), &[(0.0, PLAIN)], f64::INFINITY));
    let peak = |part: &[i16]| part.iter().map(|sample| sample.abs()).max().unwrap();
    assert!(peak(&snare[..500]) > 5000 && peak(&snare[4000..]) < 50);
}
