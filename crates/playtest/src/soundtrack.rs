//! What a run would have sounded like.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use greenflag_audio::{Controls, Mixer, Source, Voice};
use greenflag_vm::Vm;
use greenflag_vm::inspect::{SoundControls, SoundKind};

/// Scratch skips a note or a drum while more than this many are sounding.
const MOST_TONES_AT_ONCE: usize = 30;

pub struct Soundtrack {
    pub mixer: Mixer,
    /// The sounds, notes and drums that were started.
    pub starts: usize,
    /// The sounds that are silent because they cannot be read.
    pub warnings: Vec<String>,
}

/// A sprite, and one of its sounds.
type SoundId = (u32, u32);

impl Soundtrack {
    /// Mixes a stretch of the time since loading. `heartbeat` is called before each voice, and its error ends the work.
    pub fn mix<E>(vm: &Vm, window: Range<f64>, mut heartbeat: impl FnMut() -> Result<(), E>) -> Result<Self, E> {
        let mut track = Self { mixer: Mixer::new(window), starts: 0, warnings: Vec::new() };
        for ((sprite, sound), voices) in voices_by_sound(vm) {
            let view = vm.sound(sprite, sound);
            let bytes = view.asset.ok_or("its file is missing".to_owned());
            let bytes = bytes.and_then(|asset| asset.bytes().map_err(|error| error.to_string()));
            track.starts += voices.len();
            match bytes.and_then(|bytes| greenflag_audio::decode(&bytes).map_err(|error| error.to_string())) {
                Ok(clip) => voices
                    .iter()
                    .try_for_each(|voice| heartbeat().map(|()| track.mixer.add(Source::Clip(&clip), voice)))?,
                Err(cause) => track.warnings.push(format!(
                    "{}'s sound {:?} is silent: {cause}",
                    vm.sprite_name(sprite),
                    view.name
                )),
            }
        }
        let mut tone_ends: Vec<f64> = Vec::new();
        for call in vm.sound_calls().iter() {
            let (source, volume) = match call.kind {
                SoundKind::Note { instrument, note, seconds, volume } => {
                    (Source::Note { instrument: instrument.into(), note: note.into(), seconds: seconds.into() }, volume)
                }
                SoundKind::Drum { drum, volume } => (Source::Drum(drum.into()), volume),
                _ => continue,
            };
            tone_ends.retain(|&end| end > call.seconds);
            if tone_ends.len() <= MOST_TONES_AT_ONCE {
                heartbeat()?;
                tone_ends.push(call.seconds + source.seconds());
                track.starts += 1;
                track.mixer.add(source, &voice(call.seconds, SoundControls { volume, pitch: 0.0, pan: 0.0 }));
            }
        }
        Ok(track)
    }
}

fn voices_by_sound(vm: &Vm) -> BTreeMap<SoundId, Vec<Voice>> {
    let (mut voices, mut playing) = (BTreeMap::<SoundId, Vec<Voice>>::new(), BTreeSet::new());
    for call in vm.sound_calls().iter() {
        let mut stop = |id| {
            if let Some(voice) = voices.get_mut(&id).and_then(|voices| voices.last_mut()) {
                voice.stop = voice.stop.min(call.seconds);
            }
        };
        match call.kind {
            SoundKind::Play { sound, controls } => {
                stop((call.sprite, sound));
                playing.insert((call.sprite, sound));
                voices.entry((call.sprite, sound)).or_default().push(voice(call.seconds, controls));
            }
            SoundKind::Adjust { sound, controls } => {
                if let Some(voice) = voices.get_mut(&(call.sprite, sound)).and_then(|voices| voices.last_mut()) {
                    voice.changes.push((call.seconds, widen(controls)));
                }
            }
            SoundKind::Stop { sound } => stop((call.sprite, sound)),
            SoundKind::StopAll => std::mem::take(&mut playing).into_iter().for_each(stop),
            SoundKind::Note { .. } | SoundKind::Drum { .. } => {}
        }
    }
    voices
}

fn voice(start: f64, controls: SoundControls) -> Voice {
    Voice { changes: vec![(start, widen(controls))], stop: f64::INFINITY }
}

fn widen(SoundControls { volume, pitch, pan }: SoundControls) -> Controls {
    Controls { volume: volume.into(), pitch: pitch.into(), pan: pan.into() }
}
