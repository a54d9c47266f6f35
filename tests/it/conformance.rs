//! Each `tests/conformance/NAME.txt` must run as the official VM did in `NAME.jsonl`. See `docs/fidelity.md`.

use std::fs;
use std::path::{Path, PathBuf};

use greenflag_notation::{Mode, write};
use greenflag_playtest::{Engine, Player, write_trace_line};
use greenflag_sb3::Project;
use serde_json::{Value, json};

const FRAMES: u64 = 40;
const TARGETS: [&str; 3] = ["Stage", "A", "B"];

/// A tenth of a second of silence.
fn silence() -> Vec<u8> {
    let format: &[&[u8]] =
        &[b"fmt \x10\0\0\0\x01\0\x01\0", &8000u32.to_le_bytes(), &8000u32.to_le_bytes(), b"\x01\0\x08\0"];
    [b"RIFF", &836u32.to_le_bytes()[..], b"WAVE", &format.concat(), b"data", &800u32.to_le_bytes(), &[128; 800]]
        .concat()
}

/// The stage, and sprites A and B on top of each other. Each has the costumes `one`, `3` and `last`, and a sound.
fn blank_project() -> Project {
    let svg = br#"<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20" viewBox="0 0 20 20"><path d="M0 0h20v20H0z"/></svg>"#;
    let assets = [("svg", svg.to_vec()), ("wav", silence())];
    let with_targets =
        |targets: Value| Project::from_json(json!({"meta": {"semver": "3.0.0"}, "targets": targets})).unwrap();
    let mut scratch = with_targets(json!([{"isStage": true, "name": "Stage"}]));
    let [costume, sound] = assets.clone().map(|(format, bytes)| {
        let file = scratch.add_asset(format, bytes).unwrap();
        move |name: &str, extra: Value| {
            let mut entry = json!({"name": name, "assetId": file[..32], "md5ext": file, "dataFormat": format});
            entry.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
            entry
        }
    });
    let target = |(layer, name): (usize, &str)| {
        let mut costumes =
            ["one", "3", "last"].map(|name| costume(name, json!({"rotationCenterX": 10, "rotationCenterY": 10})));
        // Scratch makes the file name from the other keys.
        costumes[0].as_object_mut().unwrap().remove("md5ext");
        let sounds = [sound("beep", json!({"rate": 8000, "sampleCount": 800}))];
        json!({"isStage": layer == 0, "name": name, "layerOrder": layer, "costumes": costumes, "sounds": sounds, "blocks": {}, "variables": {}})
    };
    let mut project = with_targets(TARGETS.into_iter().enumerate().map(target).collect());
    assets.into_iter().for_each(|(format, bytes)| _ = project.add_asset(format, bytes).unwrap());
    project
}

/// A line `=== A ===` starts the scripts of A.
fn build(text: &str) -> Project {
    let mut project = blank_project();
    let parts: Vec<&str> = text.split("===").skip(1).collect();
    for [name, scripts] in parts.as_chunks().0 {
        let target = TARGETS.iter().position(|target| *target == name.trim()).unwrap();
        write(&mut project, target, scripts, Mode::Append).unwrap_or_else(|error| panic!("{error}\n{scripts}"));
    }
    project
}

/// Values count as Scratch shows them, and numbers to six decimals.
fn as_shown(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(as_shown).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), as_shown(value))).collect(),
        Value::Number(number) => greenflag_vm::number_to_string((number.as_f64().unwrap() * 1e6).round() / 1e6).into(),
        Value::Bool(truth) => truth.to_string().into(),
        _ => value.clone(),
    }
}

/// The frames in which something changed.
fn changes(trace: &str) -> Vec<Value> {
    let mut frames: Vec<Value> = trace.lines().map(|line| as_shown(&serde_json::from_str(line).unwrap())).collect();
    frames.dedup_by(|a, b| a["threads"] == b["threads"] && a["targets"] == b["targets"]);
    frames
}

fn trace(project: &Project) -> String {
    let (mut player, mut trace) = (Player::new(project, Engine::default()), Vec::new());
    player.vm.green_flag();
    for _ in 0..FRAMES {
        player.step();
        write_trace_line(&player.vm, &mut trace).unwrap();
    }
    String::from_utf8(trace).unwrap()
}

#[test]
fn every_case_runs_as_scratch_ran_it() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance")).unwrap();
    let cases: Vec<PathBuf> =
        files.map(|file| file.unwrap().path()).filter(|it| it.extension() == Some("txt".as_ref())).collect();
    assert!(!cases.is_empty());
    let mut differences = Vec::new();
    for case in cases {
        let project = build(&fs::read_to_string(&case).unwrap());
        if let Some(folder) = std::env::var_os("GREENFLAG_KEEP_CASES") {
            let file = Path::new(&folder).join(case.with_extension("sb3").file_name().unwrap());
            fs::write(file, project.to_bytes(6).unwrap()).unwrap();
        }
        let (ours, recorded) =
            (changes(&trace(&project)), changes(&fs::read_to_string(case.with_extension("jsonl")).unwrap_or_default()));
        if let Some(index) = (0..ours.len().max(recorded.len())).find(|&index| ours.get(index) != recorded.get(index)) {
            differences.push(format!(
                "{}\n  here: {}\n  Scratch: {}",
                case.display(),
                json!(ours.get(index)),
                json!(recorded.get(index))
            ));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// There is no recording of this, since the official VM throws an exception when the block starts a script.
#[test]
fn switching_the_backdrop_waits_for_the_scripts_that_it_starts() {
    let project = build(
        "=== A ===
        when flag clicked
        switch backdrop to (last v) and wait
        set [after v] to (timer)

        when backdrop switches to [last v]
        wait (0.2) seconds",
    );
    let frames = changes(&trace(&project));
    assert_eq!(frames.last().unwrap()["targets"][0]["vars"]["after"], "0.233");
}
