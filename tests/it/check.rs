//! `greenflag check` and `sb3_validate_blocks`.

use std::fs;

use greenflag_notation::Mode;
use greenflag_sb3::{Asset, Project};
use serde_json::{Value, json};

use crate::harness::{GAME, Sandbox, Session, assert_has};

/// The rules that these scripts of a sprite break.
fn rules(text: &str) -> Vec<&'static str> {
    let mut project = Project::starter("Cat").unwrap();
    greenflag_notation::write(&mut project, 1, text, Mode::Replace).unwrap();
    greenflag_review::findings(&project).iter().map(|finding| finding.rule).collect()
}

#[test]
fn each_bug_is_found() {
    for (text, rule) in [
        ("broadcast (go v)", "never-received"),
        ("show\n\nwhen I receive [go v]\nhide", "never-sent"),
        ("broadcast (join [level] (timer))\n\nwhen I receive [go v]\nhide", "never-sent"),
        ("switch costume to (absent v)", "missing-costume"),
        ("start sound (absent v)", "missing-sound"),
        ("go to (Absent v)", "missing-sprite"),
        ("say ([absent v] of (Cat v))", "missing-variable"),
        ("wait until <>", "endless-loop"),
        ("wait until <(lives) = (1)>\nshow variable [lives v]", "endless-loop"),
        ("spin\nhide\n\ndefine spin\nforever\nshow\nend", "unreachable"),
        ("change [score v] by (1)", "never-reset"),
        ("say (height :: custom-arg)", "stray-parameter"),
        ("forever\ncreate clone of (myself v)\nend", "clones-never-deleted"),
        ("show\n\nwhen I start as a clone\nhide", "never-cloned"),
        ("show\n\nhide", "no-hat"),
        ("show\n\ndefine spare\nhide", "unused-definition"),
    ] {
        assert_eq!(rules(&format!("when flag clicked\n{text}")), [rule], "{text}");
    }
}

#[test]
fn a_call_whose_definition_is_gone_is_found() {
    let mut project = Project::starter("Cat").unwrap();
    greenflag_notation::write(&mut project, 1, "when flag clicked\njump\n\ndefine jump\nshow", Mode::Replace).unwrap();
    assert_eq!(greenflag_review::findings(&project), []);
    let scripts = project.target_at(1).scripts();
    project.set_scripts(1, &scripts[..1]).unwrap();
    let rules: Vec<_> = greenflag_review::findings(&project).iter().map(|finding| finding.rule).collect();
    assert_eq!(rules, ["missing-definition"]);
}

#[test]
fn what_only_looks_like_a_bug_is_not_reported() {
    for text in [
        "broadcast (join [level] (timer))\n\nwhen I receive [Level2 v]\nhide",
        "switch costume to (join [walk] (timer))\nswitch costume to (2)",
        "change [high score v] by (1)",
        "set [score v] to (0)\nchange [score v] by (1)",
        "repeat (10)\ncreate clone of (myself v)\nend",
        "spin\nhide\n\ndefine spin\nforever\nif <mouse down?> then\nstop [this script v]\nend\nend",
    ] {
        assert_eq!(rules(&format!("when flag clicked\n{text}")), [""; 0], "{text}");
    }
}

#[tokio::test]
async fn the_tool_shows_the_script_and_points_at_the_block() {
    let session = Session::open(GAME).await;
    assert_eq!(session.json("sb3_validate_blocks", json!({})).await["clean"], true);
    let text = format!("when flag clicked\n{}broadcast (nobody v)", "next backdrop\n".repeat(30));
    session.text("sb3_write_scripts", json!({"target": "Stage", "text": text, "mode": "append"})).await;
    let reply = session.json("sb3_validate_blocks", json!({"target": "Stage"})).await;
    let warning = reply["warnings"][0].as_str().unwrap();
    assert_has(warning, "Stage: No script receives the message \"nobody\"");
    assert_has(warning, "clicked\n    …\n    next backdrop");
    assert!(warning.ends_with("(nobody v) // <- here"), "{warning}");
}

#[test]
fn the_limits_of_the_website_are_errors() {
    let mut project = Project::starter("Cat").unwrap();
    project.set_list(0, "big", &["x".repeat(6 << 20).into()]).unwrap();
    let findings = greenflag_review::findings(&project);
    assert!(findings[0].is_error() && findings[0].rule == "too-large", "{findings:?}");
}

#[test]
fn an_asset_may_have_ten_megabytes_and_no_more() {
    let findings = |size: usize| {
        let mut project = Project::starter("Cat").unwrap();
        let file = project.target_at(1).costumes().remove(0).file_name;
        project.insert_asset(file, Asset::new(vec![b' '; size]));
        greenflag_review::findings(&project)
    };
    assert_eq!(findings(10 << 20), []);
    let [finding] = &findings((10 << 20) + 1)[..] else { panic!("expected one finding") };
    assert!(finding.is_error());
    assert_eq!((finding.rule, finding.target.as_deref()), ("too-large", Some("Cat")));
}

#[test]
fn a_damaged_project_is_repaired_in_a_copy() {
    let sandbox = Sandbox::new();
    let damaged = json!({"targets": [
        {"isStage": false, "name": 7, "x": "12", "costumes": [], "variables": {"v": ["n", null, false]}, "blocks": {
            "a": {"opcode": "event_whenflagclicked", "next": "b", "topLevel": true},
            "b": {"opcode": "looks_say", "next": "gone", "parent": "c", "inputs": {"MESSAGE": [1, [10, true]]}},
            "c": {"opcode": "procedures_call", "mutation": {"proccode": "lost", "argumentids": []}},
            "d": {"opcode": "data_showvariable", "topLevel": true, "fields": {"VARIABLE": "ghost"}}}},
        {"isStage": true, "name": "Bühne"}]});
    sandbox.write("broken.json", damaged.to_string());
    assert!(sandbox.run(&["check", "broken.json"]).is_err());
    let report: Value = sandbox.run(&["check", "broken.json", "--fix", "--json"]).unwrap().parse().unwrap();
    assert_has(&report["changes"].to_string(), "Moved the stage");
    let fixed = Project::open(&sandbox.path("broken.fixed.sb3")).unwrap();
    assert_eq!(greenflag_sb3::validate(&fixed), []);
    assert_eq!((fixed.target("7").unwrap().x(), fixed.target("7").unwrap().scripts().len()), (12.0, 3));
    assert_has(&sandbox.run(&["run", "broken.fixed.sb3", "--frames", "1", "--json"]).unwrap(), r#""text":"true""#);
    assert_eq!(fs::read_to_string(sandbox.path("broken.json")).unwrap(), damaged.to_string());
    assert_has(&sandbox.run(&["check", "broken.json", "--fix"]).unwrap_err(), "--overwrite");
    assert_has(&sandbox.run(&["check", "broken.fixed.sb3", "--fix"]).unwrap(), "Nothing to repair");
}

#[test]
fn an_archive_that_was_cut_short_is_salvaged() {
    let sandbox = Sandbox::new();
    let whole = Project::open(GAME.as_ref()).unwrap().to_bytes(6).unwrap();
    sandbox.write("cut.sb3", &whole[..whole.len() - 40]);
    assert_has(&sandbox.run(&["check", "cut.sb3"]).unwrap_err(), "--fix");
    sandbox.run(&["check", "cut.sb3", "--fix"]).unwrap();
    assert_eq!(sandbox.run(&["diff", GAME, "cut.fixed.sb3"]).unwrap(), "");
}
