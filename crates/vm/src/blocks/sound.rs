//! Sound blocks. They keep time, and log what would be heard.

use super::Parameter::{Choice, Number, Telling};
use super::{DONE, Parameter, Primitive, UNCHANGED, command, done, reporter};
use crate::Vm;
use crate::inspect::{Journal, SoundCall, SoundControls, SoundKind};
use crate::limits::SOUND_CALLS;
use crate::lower::Tells;
use crate::number::{parse_int, wrap_index};
use crate::program::STAGE;
use crate::threads::Ticket;
use crate::value::{Unpacked, Value};

const SOUND: &[Parameter] = &[Telling("SOUND_MENU", Tells::NAME)];
const EFFECT: &[Parameter] = &[Choice("EFFECT", &["pitch", "pan"]), Number("VALUE")];
/// How far pitch and pan may go either way.
const EFFECT_RANGES: [f64; 2] = [360.0, 100.0];

pub(super) const BLOCKS: &[Primitive] = &[
    command("sound_play", SOUND, |vm, sound, _, _| vm.play(sound, false)),
    command("sound_playuntildone", SOUND, |vm, sound, _, _| vm.play(sound, true)),
    command("sound_stopallsounds", &[], |vm, _, _, _| {
        vm.log_sound(vm.me(), SoundKind::StopAll);
        done(vm.stop_all_sounds())
    }),
    command("sound_seteffectto", EFFECT, |vm, effect, to, _| vm.adjust_sound_effect(effect, to, false)),
    command("sound_changeeffectby", EFFECT, |vm, effect, by, _| vm.adjust_sound_effect(effect, by, true)),
    command("sound_cleareffects", &[], |vm, _, _, _| {
        vm.mine().sound_effects = [0.0; 2];
        done(vm.log_controls())
    }),
    command("sound_setvolumeto", &[Number("VOLUME")], |vm, to, _, _| vm.adjust_volume(to, false)),
    command("sound_changevolumeby", &[Number("VOLUME")], |vm, by, _, _| vm.adjust_volume(by, true)),
    reporter("sound_volume", &[], |vm, _, _, _| vm.mine().volume.into()),
];

/// A sprite and its clones have one voice for each sound.
#[derive(Clone, Copy)]
struct Voice {
    sprite: u32,
    sound: usize,
    /// The id of the target that started it.
    player: u64,
    due: f64,
    waiter: Option<Ticket>,
}

#[derive(Clone, Default)]
pub(crate) struct Sounds {
    voices: Vec<Voice>,
    pub calls: Journal<SoundCall, SOUND_CALLS>,
}

impl Vm {
    /// Text is tried as a name first. Anything that starts with a whole number counts from 1, and wraps around.
    fn find_sound(&self, wanted: Value) -> Option<usize> {
        let sprite = self.sprite_of(self.me());
        if matches!(wanted.unpack(), Unpacked::Text(_))
            && let Some(&index) = sprite.sound_named.get(&self.symbol(wanted))
        {
            return Some(index as usize);
        }
        let number = parse_int(&self.shown_text(wanted)).filter(|_| !sprite.sounds.is_empty())?;
        Some(wrap_index(number - 1.0, sprite.sounds.len()))
    }

    fn play(&mut self, wanted: Value, waits: bool) -> Value {
        let Some(sound) = self.find_sound(wanted) else { return UNCHANGED };
        let target = &self.targets[self.me()];
        let (sprite, player, speed) = (target.sprite, target.id, libm::pow(2.0, target.sound_effects[0] / 120.0));
        self.end_voices(|voice| (voice.sprite, voice.sound) == (sprite, sound));
        let due = self.clock.timeout(self.sprite_of(self.me()).sounds[sound].milliseconds / speed);
        self.log_sound(self.me(), SoundKind::Play { sound: sound as u32, controls: self.sound_controls() });
        let waiter = waits.then(|| self.promise());
        done(self.sounds.voices.push(Voice { sprite, sound, player, due, waiter }))
    }

    fn sound_controls(&self) -> SoundControls {
        let target = &self.targets[self.me()];
        let [pitch, pan] = target.sound_effects.map(|effect| effect as f32);
        SoundControls { volume: target.volume as f32, pitch, pan }
    }

    pub(super) fn log_sound(&mut self, target: u32, kind: SoundKind) {
        let call = SoundCall { seconds: self.clock.now / 1000.0, sprite: self.targets[target].sprite, kind };
        self.sounds.calls.push(call);
    }

    /// Logs something for each of the sounds that a target started, and that are still playing.
    fn log_voices_of(&mut self, target: u32, kind: impl Fn(&Voice) -> Option<SoundKind>) {
        for index in 0..self.sounds.voices.len() {
            let voice = self.sounds.voices[index];
            if let Some(kind) = kind(&voice).filter(|_| voice.player == self.targets[target].id) {
                self.log_sound(target, kind);
            }
        }
    }

    fn log_controls(&mut self) {
        let controls = self.sound_controls();
        self.log_voices_of(self.me(), |voice| Some(SoundKind::Adjust { sound: voice.sound as u32, controls }));
    }

    fn end_voices(&mut self, should_end: impl Fn(&Voice) -> bool) {
        let ended = self.sounds.voices.extract_if(.., |voice| should_end(voice));
        self.threads.resolved.extend(ended.filter_map(|voice| voice.waiter));
    }

    pub(crate) fn expire_sounds(&mut self) {
        let now = self.clock.now;
        self.end_voices(|voice| voice.due <= now);
    }

    pub(crate) fn stop_all_sounds(&mut self) {
        // A sound whose pitch was lowered outlasts its voice, so an empty list of voices does not mean silence.
        if self.sounds.calls.iter().next_back().is_some_and(|call| call.kind != SoundKind::StopAll) {
            self.log_sound(STAGE, SoundKind::StopAll);
        }
        self.end_voices(|_| true);
    }

    pub(crate) fn stop_awaited_sounds(&mut self, target: u32) {
        let player = self.targets[target].id;
        self.log_voices_of(target, |voice| voice.waiter.map(|_| SoundKind::Stop { sound: voice.sound as u32 }));
        self.end_voices(|voice| voice.player == player && voice.waiter.is_some());
    }

    fn adjust_sound_effect(&mut self, effect: Value, amount: Value, is_change: bool) -> Value {
        let (effect, amount) = (effect.index(), self.number(amount));
        let Some(&range) = EFFECT_RANGES.get(effect) else { return UNCHANGED };
        let range = if effect == 0 && !self.program.settings.misc_limits { 1000.0 } else { range };
        let value = &mut self.mine().sound_effects[effect];
        *value = (amount + if is_change { *value } else { 0.0 }).clamp(-range, range);
        self.let_audio_catch_up()
    }

    fn adjust_volume(&mut self, amount: Value, is_change: bool) -> Value {
        let amount = self.number(amount);
        let volume = &mut self.mine().volume;
        *volume = (amount + if is_change { *volume } else { 0.0 }).clamp(0.0, 100.0);
        self.let_audio_catch_up()
    }

    fn let_audio_catch_up(&mut self) -> Value {
        self.log_controls();
        if self.program.settings.misc_limits {
            return self.wait_for_next_frame();
        }
        self.step.redraw = true;
        DONE
    }
}
