use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{column, play, run};
use crate::harness::{Session, assert_has};

fn bytes(base64: &Value) -> Vec<u8> {
    STANDARD.decode(base64.as_str().unwrap()).unwrap()
}

#[tokio::test]
async fn the_pen_is_logged_and_exported_with_its_stamps() {
    let session = play("", "onflag { erase_all; stamp; goto 100, 0; pen_down; change_y 50; }").await;
    run(&session, 2).await;
    let pen = session.json("sb3_vm_stub_calls", json!({})).await["pen"].take();
    assert_eq!(column(&pen, "op"), json!(["clear", "stamp", "point", "line"]));
    assert_eq!(pen[3], json!({"op": "line", "skin": 0, "x0": 100, "y0": 0, "x1": 100, "y1": 50}));

    let reply = session.json("sb3_vm_pen_png", json!({"path": "pen.png"})).await;
    let layer = image::load_from_memory(&bytes(&reply["pngBase64"])).unwrap().into_rgba8();
    assert_eq!(
        [(242, 182), (340, 150), (10, 10)].map(|(x, y)| layer.get_pixel(x, y).0),
        [[255, 0, 0, 255], [0, 0, 255, 255], [0; 4]]
    );
    assert_eq!(reply["nonEmpty"], layer.pixels().filter(|pixel| pixel[3] > 0).count());
    assert_eq!(std::fs::read(session.sandbox.path("pen.png")).unwrap(), bytes(&reply["pngBase64"]));
}

#[tokio::test]
async fn the_pen_log_keeps_its_newest_entries() {
    let session = play("", "proc draw { pen_down; repeat 9999 { change_x 0; } erase_all; } onflag { draw; }").await;
    run(&session, 1).await;
    let calls = session.json("sb3_vm_stub_calls", json!({})).await;
    assert_eq!((&calls["pen"][149]["op"], &calls["penDropped"]), (&json!("clear"), &json!(10_001 - 150)));
}

#[tokio::test]
async fn the_mix_follows_volume_pitch_pan_and_stops() {
    let sprite = r#"onflag {
        start_sound "tone"; wait 0.05; set_volume 50; wait 0.05; stop_all_sounds;
        wait 0.1; set_pitch_effect 120; set_pan_effect 100; play_sound_until_done "tone";
    }"#;
    let session = play("", sprite).await;
    run(&session, 30).await;
    let calls = session.json("sb3_vm_stub_calls", json!({})).await["sound"].take();
    assert_eq!(column(&calls, "op"), json!(["play", "adjust", "stopAll", "play"]));
    assert_eq!(column(&calls, "time"), json!([0.033, 0.1, 0.2, 0.366]));

    let reply = session.json("sb3_vm_mix_wav", json!({})).await;
    assert_eq!((&reply["rate"], &reply["events"], &reply["seconds"]), (&json!(22_050), &json!(2), &json!(0.466)));
    let samples = greenflag_audio::decode(&bytes(&reply["wavBase64"])).unwrap().samples;
    let levels = [0.01, 0.05, 0.15, 0.21, 0.4].map(|time| samples[(time * 22_050.0) as usize]);
    assert_eq!(levels, [0, 1000, 500, 0, 250]);
}

#[tokio::test]
async fn notes_and_drums_are_heard_and_a_long_mix_is_saved_whole() {
    let session = play("", "onflag { set_instrument 3; play_note 69, 1; play_drum 2, 1; }").await;
    run(&session, 90).await;
    let reply = session.json("sb3_vm_mix_wav", json!({"path": "song.wav"})).await;
    assert_has(reply["note"].as_str().unwrap(), "`start`");
    let song = greenflag_audio::decode(&std::fs::read(session.sandbox.path("song.wav")).unwrap()).unwrap().samples;
    assert_eq!((&reply["events"], &reply["seconds"], song.len()), (&json!(2), &json!(1.333), 29_393));
    assert_eq!(song[2205..13_230].windows(2).filter(|pair| pair[0] > 0 && pair[1] <= 0).count(), 220);
    assert!(song[23_500..].iter().any(|&sample| sample > 3000));
}

#[tokio::test]
async fn midi_numbers_choose_scratchs_own_instruments_and_drums() {
    let block = |opcode: &str, input: &str, value: u32, next: Option<&str>| json!({"opcode": opcode, "next": next, "inputs": {input: [1, [4, value]], "BEATS": [1, [4, 0.1]]}});
    let blocks = json!({
        "flag": {"opcode": "event_whenflagclicked", "topLevel": true, "next": "flute"},
        "flute": block("music_midiSetInstrument", "INSTRUMENT", 74, Some("note")),
        "note": block("music_playNoteForBeats", "NOTE", 60, Some("cowbell")),
        "cowbell": block("music_midiPlayDrumForBeats", "DRUM", 56, Some("unknown")),
        "unknown": block("music_midiPlayDrumForBeats", "DRUM", 1, None),
    });
    let session = Session::start().await;
    assert_eq!(session.json("sb3_vm_mix_wav", json!({})).await["seconds"], 0.1);
    session
        .sandbox
        .write("p.json", json!({"targets": [{"isStage": true, "name": "Stage", "blocks": blocks}]}).to_string());
    session.json("sb3_open_project", json!({"path": "p.json"})).await;
    session.json("sb3_vm_load", json!({})).await;
    session.json("sb3_vm_green_flag", json!({})).await;
    run(&session, 30).await;
    let calls = session.json("sb3_vm_stub_calls", json!({})).await["sound"].take();
    assert_eq!((&calls[0]["instrument"], column(&calls, "drum")), (&json!(12), json!([null, 11, 3])));
}
