//! What the pen drew and the speakers played.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use greenflag_audio::{MIX_RATE, Mixer};
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_playtest::Soundtrack;
use greenflag_vm::Vm;
use greenflag_vm::inspect::{PenCall, SoundCall, SoundKind};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reply;
use crate::files::resolve_path;
use crate::tools::{SB3, Tool, number};
use crate::workspace::Workspace;

/// So few of each kind that both fit in a reply.
const CALLS_SHOWN: usize = 150;
/// The largest file whose base64 fits in a reply.
const MOST_INLINE_BYTES: usize = 36_000;
const SHORTEST_MIX: f64 = 0.1;
const LONGEST_MIX: f64 = 1200.0;
const LONGEST_ATTACHED_MIX: f64 = 30.0;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_vm_stub_calls", "Lists the newest pen and sound operations since sb3_vm_load.", stub_calls)
            .sets(&[SB3])
            .read_only(),
        Tool::new("sb3_vm_pen_png", "Shows the pen's lines and stamps alone, on a transparent ground.", pen_png)
            .sets(&[SB3])
            .destructive(),
        Tool::new(
            "sb3_vm_mix_wav",
            "Mixes the sounds, notes and drums played since sb3_vm_load into a WAV file. Give `path` to save it.",
            mix_wav,
        )
        .sets(&[SB3])
        .destructive(),
    ]
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Destination {
    /// The file to write, if any.
    path: Option<String>,
    /// Replace the file if it exists.
    #[serde(default)]
    overwrite: bool,
}

impl Destination {
    /// The file that was asked for, once it is known that it may be written.
    pub fn check(&self, workspace: &Workspace, extension: &str, call: &Call) -> Result<Option<PathBuf>> {
        let Some(path) = self.path.as_deref().filter(|path| !path.is_empty()) else { return Ok(None) };
        call.check_may_write()?;
        let path = resolve_path(path)?;
        let has_extension = path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
        ensure!(has_extension, "`path` must end in .{extension}.");
        workspace.files.check_replaceable(&path, self.overwrite)?;
        Ok(Some(path))
    }

    pub fn save(&self, workspace: &mut Workspace, path: &Path, bytes: &[u8], body: &mut Value) -> Result<()> {
        workspace.files.save(path, bytes, self.overwrite)?;
        body["path"] = path.to_string_lossy().into();
        body["bytes"] = bytes.len().into();
        Ok(())
    }
}

fn stub_calls(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let mut body = json!({"pen": [], "sound": []});
    if let Some(vm) = workspace.playtest.loaded.as_ref().map(|loaded| &loaded.player.vm) {
        let (pen, sound) = (vm.pen_calls(), vm.sound_calls());
        body["pen"] = pen.newest(CALLS_SHOWN).map(pen_row).collect();
        body["sound"] = sound.newest(CALLS_SHOWN).map(|call| sound_row(vm, call)).collect();
        for (key, total) in [("penDropped", pen.total()), ("soundDropped", sound.total())] {
            if total > CALLS_SHOWN as u64 {
                body[key] = (total - CALLS_SHOWN as u64).into();
            }
        }
    }
    Ok(reply(workspace, body))
}

/// `skin` is the pen layer, of which there is only one.
fn pen_row(call: &PenCall) -> Value {
    match *call {
        PenCall::Clear => json!({"op": "clear", "skin": 0}),
        PenCall::Point([x, y]) => json!({"op": "point", "skin": 0, "x": number(x), "y": number(y)}),
        PenCall::Line([x0, y0], [x1, y1]) => {
            json!({"op": "line", "skin": 0, "x0": number(x0), "y0": number(y0), "x1": number(x1), "y1": number(y1)})
        }
        PenCall::Stamp(target) => json!({"op": "stamp", "skin": 0, "drawable": target}),
    }
}

fn sound_row(vm: &Vm, call: &SoundCall) -> Value {
    let short = |value: f32| number((f64::from(value) * 1000.0).round() / 1000.0);
    let (mut row, sound, controls) = match call.kind {
        SoundKind::Play { sound, controls } => (json!({"op": "play"}), Some(sound), Some(controls)),
        SoundKind::Adjust { sound, controls } => (json!({"op": "adjust"}), Some(sound), Some(controls)),
        SoundKind::Stop { sound } => (json!({"op": "stop"}), Some(sound), None),
        SoundKind::StopAll => (json!({"op": "stopAll"}), None, None),
        SoundKind::Note { instrument, note, seconds, .. } => (
            json!({"op": "note", "instrument": instrument + 1, "note": short(note), "seconds": short(seconds)}),
            None,
            None,
        ),
        SoundKind::Drum { drum, .. } => (json!({"op": "drum", "drum": drum + 1}), None, None),
    };
    row["target"] = vm.sprite_name(call.sprite).into();
    row["time"] = number(call.seconds);
    if let Some(sound) = sound.map(|sound| vm.sound(call.sprite, sound)) {
        row["soundId"] = sound.file_name.into();
        row["sound"] = sound.name.into();
    }
    if let Some(controls) = controls {
        let values = [("volume", controls.volume, 100.0), ("pitch", controls.pitch, 0.0), ("pan", controls.pan, 0.0)];
        values
            .into_iter()
            .filter(|(_, value, usual)| value != usual)
            .for_each(|(key, value, _)| row[key] = short(value));
    }
    row
}

fn pen_png(workspace: &mut Workspace, destination: Destination, call: &Call) -> Result<Reply> {
    let path = destination.check(workspace, "png", call)?;
    let layer = workspace.player()?.vm.pen_layer();
    let (png, marked) =
        (layer.to_small_png(), layer.rgba.iter().skip(3).step_by(4).filter(|&&alpha| alpha > 0).count());
    let mut body = json!({"width": layer.width, "height": layer.height, "nonEmpty": marked, "pngBase64": null});
    if png.len() <= MOST_INLINE_BYTES {
        body["pngBase64"] = STANDARD.encode(&png).into();
    } else {
        body["note"] = "The PNG is too large for `pngBase64`. It is attached, and `path` saves it.".into();
    }
    if let Some(path) = path {
        destination.save(workspace, &path, &png, &mut body)?;
    }
    Ok(reply(workspace, body).with_image(&png, "image/png"))
}

#[derive(Deserialize, JsonSchema)]
struct Mix {
    /// Seconds to skip.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1_000_000_000))]
    start: f64,
    /// Two channels, in which pan can be heard.
    #[serde(default)]
    stereo: bool,
    #[serde(flatten)]
    destination: Destination,
}

fn mix_wav(workspace: &mut Workspace, args: Mix, call: &Call) -> Result<Reply> {
    let path = args.destination.check(workspace, "wav", call)?;
    let window = args.start..args.start + LONGEST_MIX;
    let mut track = Soundtrack { mixer: Mixer::new(window.clone()), starts: 0, warnings: Vec::new() };
    if let Some(loaded) = &workspace.playtest.loaded {
        track = Soundtrack::mix(&loaded.player.vm, window, || call.check_cancelled())?;
    }
    let seconds = (track.mixer.end() - args.start).max(SHORTEST_MIX);
    let inline_seconds = seconds.min(if args.stereo { 0.4 } else { 0.8 });
    let mut body = json!({
        "rate": MIX_RATE,
        "seconds": number((seconds * 1000.0).round() / 1000.0),
        "events": track.starts,
        "wavBase64": STANDARD.encode(track.mixer.to_wav(inline_seconds, args.stereo)),
    });
    if inline_seconds < seconds {
        let advice = format!("Pass `start` to read on, or `path` to save up to {LONGEST_MIX} s.");
        body["note"] = format!("`wavBase64` holds only the first {inline_seconds} s. {advice}").into();
    }
    if !track.warnings.is_empty() {
        body["warnings"] = json!(track.warnings);
    }
    if let Some(path) = path {
        let wav = track.mixer.to_wav(seconds.min(LONGEST_MIX), args.stereo);
        args.destination.save(workspace, &path, &wav, &mut body)?;
    } else if inline_seconds < seconds && seconds <= LONGEST_ATTACHED_MIX {
        return Ok(reply(workspace, body).with_audio(&track.mixer.to_wav(seconds, args.stereo), "audio/wav"));
    }
    Ok(reply(workspace, body))
}
