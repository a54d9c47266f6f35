//! Scratch 2 projects and sprite files.

use std::fs;

use serde_json::json;

use crate::harness::{GAME, Sandbox, Session, assert_has};

const SCRATCH2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/scratch2.json");

#[test]
fn a_scratch_2_project_runs() {
    assert_has(&Sandbox::new().run(&["run", SCRATCH2, "--frames", "5", "--json"]).unwrap(), "total 12");
}

#[tokio::test]
async fn saving_never_replaces_the_scratch_2_original_unasked() {
    let (session, original) = (Session::start().await, fs::read(SCRATCH2).unwrap());
    for name in ["old.sb2", "bare.json", "misnamed.sb3"] {
        session.sandbox.write(name, &original);
        session.json("sb3_open_project", json!({"path": name})).await;
        assert_has(&session.error("sb3_save_project", json!({"path": name})).await, "overwrite");
        session.call("sb3_save_project", json!({})).await;
        assert_eq!(fs::read(session.sandbox.path(name)).unwrap(), original);
    }
    assert_has(&session.sandbox.run(&["run", "old.sb3", "--frames", "5", "--json"]).unwrap(), "total 12");
}

#[tokio::test]
async fn a_sprite_moves_between_projects_with_its_files_and_variables() {
    let session = Session::start().await;
    session.json("sb3_new_project", json!({"sprite": "Cat"})).await;
    session.json("sb3_set_variable", json!({"target": "Cat", "name": "score", "value": "3"})).await;
    let text = "when flag clicked\nset [fresh v] to (score)";
    session.text("sb3_write_scripts", json!({"target": "Cat", "text": text})).await;
    session.json("sb3_export_sprite", json!({"name": "Cat", "path": "cat.sprite3"})).await;
    assert_has(&session.error("sb3_export_sprite", json!({"name": "Stage", "path": "s.sprite3"})).await, "stage");

    session.json("sb3_open_project", json!({"path": GAME, "discard": true})).await;
    session.json("sb3_set_variable", json!({"target": "Stage", "name": "score", "value": "0"})).await;
    let first = session.json("sb3_import_sprite", json!({"path": "cat.sprite3"})).await;
    assert_eq!(first["renamed"], json!([r#"variable "score" to "Cat: score""#]));
    assert_eq!((&first["created"], &first["missingFiles"]), (&json!([r#"variable "fresh""#]), &json!([])));
    let second = session.json("sb3_import_sprite", json!({"path": "cat.sprite3"})).await;
    assert_eq!((&second["imported"], &second["created"]), (&json!("Cat2"), &json!([])));
    assert_has(&session.text("sb3_read_scripts", json!({"target": "Cat2"})).await, "to (Cat2: score)");
    assert_eq!(session.json("sb3_validate_blocks", json!({"target": "Cat2"})).await["clean"], true);
    assert_has(&session.error("sb3_import_sprite", json!({"path": GAME})).await, "not a sprite");
}

#[tokio::test]
async fn a_scratch_2_sprite_is_converted_on_import() {
    let session = Session::open(GAME).await;
    let stage: serde_json::Value = fs::read_to_string(SCRATCH2).unwrap().parse().unwrap();
    session.sandbox.write("front.sprite2", stage["children"][0].to_string());
    let reply = session.json("sb3_import_sprite", json!({"path": "front.sprite2"})).await;
    assert_eq!(reply["imported"], "Front");
    assert_has(&reply["created"].to_string(), "total");
}
