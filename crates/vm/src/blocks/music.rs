//! The music extension.

use super::Parameter::Number;
use super::{Primitive, command, done, reporter};
use crate::Vm;
use crate::inspect::SoundKind;
use crate::number::{round, wrap_index};
use crate::value::Value;

const INSTRUMENTS: usize = 21;
const DRUMS: usize = 18;

/// Scratch's instrument, from 1, for each General MIDI program. A row is one of MIDI's families.
const MIDI_INSTRUMENTS: [[u8; 8]; 16] = [
    [1, 1, 1, 1, 2, 2, 4, 4],
    [17, 17, 17, 16, 19, 16, 17, 17],
    [3; 8],
    [4, 4, 5, 5, 5, 5, 5, 5],
    [6; 8],
    [8, 8, 8, 8, 8, 7, 8, 19],
    [8, 8, 8, 8, 15, 15, 15, 19],
    [9; 8],
    [11, 11, 11, 11, 14, 14, 14, 10],
    [12, 12, 13, 13, 13, 13, 12, 12],
    [20; 8],
    [21; 8],
    [21; 8],
    [4, 4, 4, 4, 17, 14, 8, 10],
    [17, 17, 18, 19, 1, 1, 1, 1],
    [21; 8],
];

const FIRST_MIDI_DRUM: f64 = 35.0;
/// Scratch's drum, from 1, for each General MIDI percussion key.
const MIDI_DRUMS: [u8; 47] = [
    2, 2, 3, 1, 8, 1, 2, 6, 2, 6, 2, 5, 2, 2, 4, 2, 5, 4, 5, 7, 4, 11, 4, 17, 5, 13, 13, 14, 14, 14, 13, 13, 11, 11,
    15, 15, 18, 18, 16, 16, 9, 10, 10, 18, 18, 12, 12,
];
const SIDE_STICK: u8 = 3;

pub(super) const BLOCKS: &[Primitive] = &[
    command("music_playDrumForBeats", &[Number("BEATS"), Number("DRUM")], |vm, beats, drum, _| {
        vm.play_drum(beats, drum, |drum| drum)
    }),
    command("music_midiPlayDrumForBeats", &[Number("BEATS"), Number("DRUM")], |vm, beats, drum, _| {
        vm.play_drum(beats, drum, |key| look_up(&MIDI_DRUMS, key - FIRST_MIDI_DRUM, SIDE_STICK))
    }),
    command("music_restForBeats", &[Number("BEATS")], rest),
    command("music_playNoteForBeats", &[Number("BEATS"), Number("NOTE")], play_note),
    command("music_setInstrument", &[Number("INSTRUMENT")], |vm, instrument, _, _| {
        vm.set_instrument(instrument, |instrument| instrument)
    }),
    command("music_midiSetInstrument", &[Number("INSTRUMENT")], |vm, instrument, _, _| {
        vm.set_instrument(instrument, |program| look_up(MIDI_INSTRUMENTS.as_flattened(), program - 1.0, 0))
    }),
    command("music_setTempo", &[Number("TEMPO")], |vm, tempo, _, _| vm.set_tempo(0.0, tempo)),
    command("music_changeTempo", &[Number("TEMPO")], |vm, change, _, _| vm.set_tempo(vm.tempo, change)),
    reporter("music_getTempo", &[], |vm, _, _, _| vm.tempo.into()),
];

impl Vm {
    fn milliseconds_of(&mut self, beats: Value) -> f64 {
        60.0 / self.tempo * self.number(beats).clamp(0.0, 100.0) * 1000.0
    }

    fn play_drum(&mut self, beats: Value, drum: Value, translate: fn(f64) -> f64) -> Value {
        self.take_time(|vm| {
            let drum = wrap_index(translate(round(vm.number(drum))) - 1.0, DRUMS) as u8;
            let volume = vm.mine().volume as f32;
            vm.log_sound(vm.me(), SoundKind::Drum { drum, volume });
            Some(vm.milliseconds_of(beats))
        })
    }

    fn set_instrument(&mut self, instrument: Value, translate: fn(f64) -> f64) -> Value {
        done(self.mine().instrument = wrap_index(translate(round(self.number(instrument))) - 1.0, INSTRUMENTS))
    }

    fn set_tempo(&mut self, base: f64, amount: Value) -> Value {
        done(self.tempo = (self.number(amount) + base).clamp(20.0, 500.0))
    }
}

fn rest(vm: &mut Vm, beats: Value, _: Value, _: Value) -> Value {
    vm.take_time(|vm| Some(vm.milliseconds_of(beats)))
}

/// Unlike a rest or a drum, a note of no length does not yield.
fn play_note(vm: &mut Vm, beats: Value, note: Value, _: Value) -> Value {
    vm.take_time(|vm| {
        let milliseconds = Some(vm.milliseconds_of(beats)).filter(|&milliseconds| milliseconds > 0.0)?;
        let (note, seconds) = (vm.number(note).clamp(0.0, 130.0) as f32, (milliseconds / 1000.0) as f32);
        let (instrument, volume) = (vm.mine().instrument as u8, vm.mine().volume as f32);
        vm.log_sound(vm.me(), SoundKind::Note { instrument, note, seconds, volume });
        Some(milliseconds)
    })
}

fn look_up(table: &[u8], index: f64, otherwise: u8) -> f64 {
    table.get(index as usize).filter(|_| index >= 0.0).map_or(otherwise, |&found| found).into()
}
