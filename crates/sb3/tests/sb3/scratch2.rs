use std::io::{Cursor, Write};

use greenflag_sb3::tree::{LiteralKind, Operand};
use greenflag_sb3::{Error, MAX_NESTING, MonitorMode, Project, RotationStyle, STACK_SIZE, validate};

const JSON: &str = include_str!("../../../../tests/fixtures/scratch2.json");
const SVG: &str = r#"<svg viewBox="0 0 9 9"><linearGradient/><text x="5" font-family="Gloria" font-size="22">a
b</text></svg>"#;

fn sb2() -> Project {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("project.json", JSON), ("1.svg", SVG)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    Project::from_bytes(zip.finish().unwrap().into_inner()).unwrap()
}

#[test]
fn targets_data_and_monitors_carry_over() {
    let project = sb2();
    assert_eq!(validate(&project), []);
    let order: Vec<_> = project.targets().map(|it| (it.name(), it.layer_order().unwrap())).collect();
    assert_eq!(order, [("Stage", 0.0), ("Back", 2.0), ("Front", 1.0)]);
    let front = project.target("Front").unwrap();
    assert_eq!((front.x(), front.size(), front.rotation_style()), (10.0, 50.0, RotationStyle::LeftRight));
    let (variables, monitor) = (project.stage().variables(), &project.monitors()[0]);
    assert!(!variables[0].cloud && variables[1].cloud);
    assert_eq!((&monitor.id, monitor.mode), (&variables[0].id, MonitorMode::Large));
    assert_eq!(project.extensions(), ["pen"]);
}

#[test]
fn blocks_take_their_new_forms_and_keep_their_comments() {
    let project = sb2();
    assert_eq!(project.stage().scripts()[0].blocks[0].opcode, "event_whenstageclicked");
    let scripts = project.target("Front").unwrap().scripts();
    assert_eq!(crate::outline(&scripts)[0], "event_whenflagclicked control_repeat event_broadcast");
    assert_eq!(scripts[0].blocks[1].comment.as_deref(), Some("three times"));
    assert!(scripts[1].blocks[0].prototype().unwrap().is_warp());
    let pen = &project.target("Back").unwrap().scripts()[0].blocks[1];
    assert_eq!(pen.input("COLOR"), Some(&Operand::Literal(LiteralKind::Color, "#ff0000".into())));
}

#[test]
fn vector_costumes_are_rewritten_whether_they_come_in_the_archive_or_later() {
    let mut from_site = Project::from_bytes(JSON.into()).unwrap();
    from_site.insert_asset(from_site.missing_files().remove(0), greenflag_sb3::Asset::new(SVG.as_bytes()));
    for project in [sb2(), from_site.reconvert(JSON.into()).unwrap()] {
        let bytes = project.asset(&project.stage().costumes()[0].file_name).unwrap().bytes().unwrap();
        let svg = str::from_utf8(&bytes).unwrap();
        for part in ["<svg>", r#"x2="0""#, "Handwriting", "translate(2, -11)", r#"dy="2em">b</tspan>"#] {
            assert!(svg.contains(part), "{part} in {svg}");
        }
    }
}

#[test]
fn scripts_nest_as_deep_as_in_scratch_3() {
    let chain = |depth: usize| {
        let (open, close) = (r#"[["doIfElse", false, null, "#.repeat(depth - 1), "]]".repeat(depth - 1));
        let name = r#"\"["#.repeat(3 * MAX_NESTING);
        format!(r#"{{"objName": "{name}", "scripts": [[0, 0, {open}[["nextScene"]]{close}]]}}"#)
    };
    let check = move || {
        let open = |json: String| Project::from_bytes(json.into());
        let project = open(chain(MAX_NESTING)).unwrap();
        assert_eq!(project.stage().json()["blocks"].as_object().unwrap().len(), MAX_NESTING);
        assert!(matches!(open(chain(MAX_NESTING + 2)), Err(Error::TooDeep(_))));
        assert!(matches!(open(chain(20 * MAX_NESTING)), Err(Error::JsonTooDeep)));
        assert!(matches!(open(chain(200) + "]"), Err(Error::Json(_))));
        let scratch3 = format!(r#"{{"targets": [{{"isStage": true}}], "x": {}{}}}"#, "[".repeat(200), "]".repeat(200));
        assert!(matches!(open(scratch3), Err(Error::JsonTooDeep)));
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(check).unwrap().join().unwrap();
}
