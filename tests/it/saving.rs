use std::fs;

use greenflag_sb3::Project;
use serde_json::json;

use crate::harness::{GAME, PROBE, Session, assert_has};

async fn edited_copy() -> Session {
    let session = Session::start().await;
    session.sandbox.write("game.sb3", fs::read(GAME).unwrap());
    session.json("sb3_open_project", json!({"path": "game.sb3"})).await;
    session.json("sb3_set_sprite", json!({"name": "Rover", "x": 33})).await;
    session
}

#[tokio::test]
async fn undo_and_redo_move_between_exact_versions() {
    let session = edited_copy().await;
    session.json("sb3_add_sprite", json!({"name": "Moon"})).await;
    session.json("sb3_set_sprite", json!({"name": "Moon", "x": 0})).await;
    let undone = session.json("sb3_undo", json!({"steps": 5})).await;
    assert_eq!(undone, json!({"undone": ["add sprite Moon", "set sprite Rover"], "undoLeft": 0, "redoLeft": 2}));
    assert_has(&session.error("sb3_undo", json!({})).await, "nothing to undo");
    assert_eq!(session.json("sb3_project_info", json!({})).await["unsavedEdits"], false);
    session.json("sb3_save_project", json!({})).await;
    let [saved, original] = [session.sandbox.path("game.sb3"), GAME.into()].map(|it| Project::open(&it).unwrap());
    assert_eq!(saved.to_json_text(), original.to_json_text());

    session.json("sb3_redo", json!({})).await;
    assert_eq!(session.json("sb3_get_target", json!({"name": "Rover"})).await["x"], 33);
    session.json("sb3_set_sprite", json!({"name": "Rover", "x": 1})).await;
    assert_has(&session.error("sb3_redo", json!({})).await, "nothing to redo");
}

#[tokio::test]
async fn unsaved_edits_are_dropped_only_on_request() {
    let session = edited_copy().await;
    assert_has(&session.error("sb3_open_project", json!({"path": GAME})).await, "`discard: true`");
    assert_has(&session.error("sb3_new_project", json!({})).await, "`discard: true`");
    assert_eq!(
        session.json("sb3_new_project", json!({"discard": true, "sprite": "Pip"})).await["sprites"],
        json!(["Pip"])
    );
    assert_has(&session.error("sb3_save_project", json!({})).await, "Pass `path`");
    let first = session.json("sb3_save_project", json!({"path": "new/pip.sb3"})).await;
    assert_eq!(first["bytes"], fs::metadata(session.sandbox.path("new/pip.sb3")).unwrap().len());
    assert_eq!(session.json("sb3_save_project", json!({})).await, first);
}

#[tokio::test]
async fn a_file_that_is_not_ours_or_has_changed_needs_overwrite() {
    let session = edited_copy().await;
    for (name, cause) in [("other.sb3", "exists"), ("game.sb3", "changed on disk")] {
        session.sandbox.write(name, "theirs");
        assert_has(&session.error("sb3_save_project", json!({"path": name})).await, cause);
        assert_eq!(fs::read(session.sandbox.path(name)).unwrap(), b"theirs");
        session.json("sb3_save_project", json!({"path": name, "overwrite": true})).await;
        session.json("sb3_save_project", json!({"path": name})).await;
        assert_eq!(Project::open(&session.sandbox.path(name)).unwrap().target("Rover").unwrap().x(), 33.0);
    }
    assert_has(&session.error("sb3_save_project", json!({"path": "project.json"})).await, "could not hold");
    assert_has(&session.error("sb3_save_project", json!({"path": ".", "overwrite": true})).await, "not a file");
}

#[tokio::test]
async fn old_damage_stops_no_edit_and_is_reported_on_saving() {
    let session = Session::start().await;
    let mut project: serde_json::Value = fs::read_to_string(PROBE).unwrap().parse().unwrap();
    project["targets"][0]["variables"]["bad"] = json!(["bad", 0, false]);
    session.sandbox.write("damaged.json", project.to_string());
    session.json("sb3_open_project", json!({"path": "damaged.json"})).await;
    session.json("sb3_set_variable", json!({"target": "Stage", "name": "good"})).await;
    let again = json!([{"op": "copy", "from": "/variables/bad", "path": "/variables/worse"}]);
    let refusal = session.error("sb3_patch_target", json!({"name": "Stage", "patch": again})).await;
    assert!(refusal.contains("/variables/worse") && !refusal.contains("/variables/bad"), "{refusal}");
    assert_has(&session.text("sb3_save_project", json!({})).await, "/variables/bad");
    assert_has(&fs::read_to_string(session.sandbox.path("damaged.json")).unwrap(), r#"["good",""]"#);
}

#[tokio::test]
async fn unsaved_edits_outlive_the_client() {
    let Session { client, sandbox } = edited_copy().await;
    client.cancel().await.unwrap();
    let data = sandbox.path("data");
    let files: Vec<_> = fs::read_dir(data.join("recovery")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let [file] = &files[..] else { panic!("{files:?}") };

    let next = Session::start_with((), |command| command.env("SCRATCH_MCP_DATA_DIR", &data)).await;
    assert_has(next.client.peer_info().unwrap().instructions.as_ref().unwrap(), file.to_str().unwrap());
    assert!(next.json("sb3_open_project", json!({"path": file})).await["recovery"].is_string());
    assert_eq!(next.json("sb3_get_target", json!({"name": "Rover"})).await["x"], 33);
    next.client.cancel().await.unwrap();
    assert_eq!(fs::read_dir(data.join("recovery")).unwrap().count(), 1);
}

#[tokio::test]
#[ignore = "needs real projects: set GREENFLAG_CORPUS to a folder of them"]
async fn real_projects_survive_saving_editing_and_undoing() {
    let session = Session::start().await;
    let save = async || {
        let reply = session.json("sb3_save_project", json!({"path": "copy.sb3"})).await;
        assert_eq!(reply.get("problems"), None);
        Project::open(&session.sandbox.path("copy.sb3")).unwrap().to_json_text()
    };
    let paths = fs::read_dir(std::env::var_os("GREENFLAG_CORPUS").unwrap()).unwrap().map(|it| it.unwrap().path());
    let paths: Vec<_> = paths.map(|path| path.canonicalize().unwrap()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let original = Project::open(&path).unwrap().to_json_text();
        let opened = session.json("sb3_open_project", json!({"path": path})).await;
        assert!(save().await == original, "{path:?}");
        session.json("sb3_add_sprite", json!({"name": "Added"})).await;
        if let Some(name) = opened["variables"].get(0) {
            session.json("sb3_delete_variable", json!({"target": "_stage_", "name": name, "force": true})).await;
        }
        if let Some(name) = opened["sprites"].get(0) {
            session.json("sb3_rename_target", json!({"name": name, "newName": "Renamed"})).await;
        }
        assert!(save().await != original, "{path:?}");
        session.json("sb3_undo", json!({"steps": 3})).await;
        assert!(save().await == original, "{path:?}");
    }
}
