//! Opening and saving.

use std::io::{Cursor, Write};

use greenflag_sb3::{Error, Project, RotationStyle, Scalar, text};
use serde_json::json;
use zip::write::SimpleFileOptions;

const PROJECT: &str = r#"{"z":1, "targets":[{"isStage":true,"name":"Stage","blocks":{},"odd":1.50,
    "costumes":[{"name":"a","assetId":"a","dataFormat":"svg"},{"name":"gone","md5ext":"gone.png"}]}],
    "customFonts":[{"md5ext":"font.ttf"}]}"#;

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Overwrites the size that the archive's directory states for its last file.
fn with_stated_size(mut archive: Vec<u8>, size: u32) -> Vec<u8> {
    let header = archive.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[header + 24..header + 28].copy_from_slice(&size.to_le_bytes());
    archive
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    Project::from_bytes(bytes.into()).unwrap_err().to_string()
}

fn with_variable(value: &str) -> Project {
    let source = format!(r#"{{"targets":[{{"isStage":true,"variables":{{"v":["v","{value}"]}}}}]}}"#);
    Project::from_bytes(source.into_bytes()).unwrap()
}

fn variable_units(project: &Project) -> Vec<u16> {
    text::to_utf16(&project.stage().variables()[0].value.to_string())
}

#[test]
fn a_zipped_folder_opens_without_what_macos_adds() {
    let files = [("__MACOSX/game/._project.json", "?"), ("game/project.json", PROJECT), ("game/a.svg", "<svg/>")];
    let project = Project::from_bytes(zipped(&files)).unwrap();
    let costumes = project.stage().costumes();
    assert_eq!(&*project.asset(&costumes[0].file_name).unwrap().bytes().unwrap(), b"<svg/>");
    assert!(project.asset(&costumes[1].file_name).is_none());
    assert_eq!(project.asset_count(), 1);
}

#[test]
fn saving_keeps_the_json_and_the_files_that_it_names() {
    let source = format!("\u{feff}{PROJECT}");
    let files = [("project.json", source.as_str()), ("a.svg", "<svg/>"), ("font.ttf", "f"), ("diary.txt", "secret")];
    let project = Project::from_bytes(zipped(&files)).unwrap();
    for level in [0, 6, 200] {
        let saved = Project::from_bytes(project.to_bytes(level).unwrap()).unwrap();
        assert_eq!(saved.to_json_text(), PROJECT);
        assert_eq!(saved.asset_names().collect::<Vec<_>>(), ["a.svg", "font.ttf"]);
        assert_eq!(&*saved.asset("a.svg").unwrap().bytes().unwrap(), b"<svg/>");
    }
}

#[test]
fn an_edit_keeps_key_order_and_leaves_a_clone_alone() {
    let before = Project::from_bytes(PROJECT.into()).unwrap();
    let mut after = before.clone();
    assert!(after.enable_extension("pen"));
    assert!(!after.enable_extension("pen"));
    let mut expected: serde_json::Value = serde_json::from_str(PROJECT).unwrap();
    expected["extensions"] = json!(["pen"]);
    assert_eq!(after.to_json_text(), expected.to_string());
    assert_eq!(after.to_json(), expected);
    assert_eq!(before.to_json_text(), PROJECT);
}

#[test]
fn an_added_asset_is_named_by_its_md5() {
    let mut project = Project::from_bytes(PROJECT.into()).unwrap();
    let name = project.add_asset("svg", &b"abc"[..]).unwrap();
    assert_eq!(name, "900150983cd24fb0d6963f7d28e17f72.svg");
    assert_eq!(project.asset(&name).unwrap().size(), 3);
}

#[test]
fn each_wrong_file_is_named_for_what_it_is() {
    let archive = zipped(&[("project.json", PROJECT)]);
    for (message, expected) in [
        (refusal(""), "empty"),
        (refusal("<html>"), "neither a zip archive nor a JSON object"),
        (refusal(&PROJECT[..40]), "line 1 column 40"),
        (refusal(&archive[..archive.len() / 2]), "cut short"),
        (refusal(zipped(&[("notes.txt", "")])), "no project.json"),
        (refusal(zipped(&[("sprite.json", "{}")])), "one sprite"),
        (refusal(r#"{"objName":"Cat","scratchX":0}"#), "one sprite"),
        (refusal("ScratchV02"), "Scratch 1"),
        (refusal("{}"), "no \"targets\""),
        (refusal(r#"{"targets":[3]}"#), "targets[0]"),
        (refusal(r#"{"targets":[{}]}"#), "isStage"),
        (Project::open("absent.sb3".as_ref()).unwrap_err().to_string(), "absent.sb3"),
    ] {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn sizes_are_limited_and_held_to() {
    let archive = zipped(&[("project.json", PROJECT)]);
    assert!(refusal(with_stated_size(archive.clone(), 200 << 20)).contains("project.json is larger"));
    assert!(refusal(with_stated_size(archive.clone(), 2 << 30)).contains("archive is larger"));
    assert!(refusal(with_stated_size(archive, 10)).contains("cannot be unpacked"));
}

#[test]
fn a_damaged_asset_fails_only_when_it_is_used() {
    let archive = with_stated_size(zipped(&[("project.json", PROJECT), ("a.svg", "<svg/>")]), 2);
    let asset = Project::from_bytes(archive).unwrap().asset("a.svg").unwrap();
    assert!(matches!(asset.bytes(), Err(Error::Entry { .. })));
}

#[test]
fn backspaces_are_dropped_as_scratch_drops_them() {
    assert_eq!(with_variable(r"a\b\u0008c\\b\\\bé\n").stage().variables()[0].value, "ac\\b\\é\n".into());
}

#[test]
fn any_utf16_survives_an_edit_and_a_save() {
    let mut project = with_variable("\\ud83d-\\ud83d\\ude00\\udc00\u{10ffff}\\udbff\\udfff");
    let units = [0xd83d, 0x2d, 0xd83d, 0xde00, 0xdc00, 0xdbff, 0xdfff, 0xdbff, 0xdfff];
    assert_eq!(variable_units(&project), units);
    project.enable_extension("pen");
    assert!(project.to_json_text().contains("\\ud83d-😀\\udc00"));
    assert_eq!(variable_units(&Project::from_bytes(project.to_bytes(1).unwrap()).unwrap()), units);
}

#[test]
fn targets_take_scratchs_defaults() {
    let project = Project::from_json(json!({"targets": [
        {"isStage": true, "name": "Stage", "variables": {"x": ["c", true, true], "10": ["b", "1"], "9": ["a", 1]}},
        {"name": "Stage", "direction": 270, "currentCostume": 5, "costumes": [{}, {}], "rotationStyle": "left-right"},
    ], "monitors": [{"id": "x", "mode": "slider", "params": {"VARIABLE": "c"}, "width": null, "sliderMax": 5}]}))
    .unwrap();
    let sprite = project.target("Stage").unwrap();
    assert_eq!((sprite.index(), sprite.direction(), sprite.size(), sprite.current_costume()), (1, -90.0, 100.0, 1));
    assert_eq!((sprite.visible(), sprite.rotation_style()), (true, RotationStyle::LeftRight));
    let variables = project.target("_stage_").unwrap().variables();
    let values: Vec<_> = variables.into_iter().map(|variable| (variable.value, variable.cloud)).collect();
    assert_eq!(values, [(Scalar::Number(1.0), false), ("1".into(), false), (true.into(), true)]);
    let monitor = &project.monitors()[0];
    assert_eq!((monitor.mode.as_str(), monitor.width, monitor.slider_max), ("slider", 0.0, 5.0));
    assert_eq!(monitor.param("VARIABLE"), Some(&"c".into()));
}
