//! The music extension.

use super::Parameter::Number;
use super::{Primitive, command, done, reporter};
use crate::Vm;
use crate::number::{round, wrap_index};
use crate::value::Value;

const INSTRUMENTS: usize = 21;

pub(super) const BLOCKS: &[Primitive] = &[
    command("music_playDrumForBeats", &[Number("BEATS"), Number("DRUM")], rest),
    command("music_midiPlayDrumForBeats", &[Number("BEATS"), Number("DRUM")], rest),
    command("music_restForBeats", &[Number("BEATS")], rest),
    command("music_playNoteForBeats", &[Number("BEATS"), Number("NOTE")], play_note),
    command("music_setInstrument", &[Number("INSTRUMENT")], set_instrument),
    command("music_midiSetInstrument", &[Number("INSTRUMENT")], set_instrument),
    command("music_setTempo", &[Number("TEMPO")], |vm, tempo, _, _| vm.set_tempo(0.0, tempo)),
    command("music_changeTempo", &[Number("TEMPO")], |vm, change, _, _| vm.set_tempo(vm.tempo, change)),
    reporter("music_getTempo", &[], |vm, _, _, _| vm.tempo.into()),
];

impl Vm {
    fn milliseconds_of(&mut self, beats: Value) -> f64 {
        60.0 / self.tempo * self.number(beats).clamp(0.0, 100.0) * 1000.0
    }

    fn set_tempo(&mut self, base: f64, amount: Value) -> Value {
        done(self.tempo = (self.number(amount) + base).clamp(20.0, 500.0))
    }
}

fn rest(vm: &mut Vm, beats: Value, _: Value, _: Value) -> Value {
    vm.take_time(|vm| Some(vm.milliseconds_of(beats)))
}

/// Unlike a rest or a drum, a note of no length does not yield.
fn play_note(vm: &mut Vm, beats: Value, _: Value, _: Value) -> Value {
    vm.take_time(|vm| Some(vm.milliseconds_of(beats)).filter(|&milliseconds| milliseconds > 0.0))
}

fn set_instrument(vm: &mut Vm, instrument: Value, _: Value, _: Value) -> Value {
    done(vm.mine().instrument = wrap_index(round(vm.number(instrument)) - 1.0, INSTRUMENTS))
}
