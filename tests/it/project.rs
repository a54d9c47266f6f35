use std::fs;

use serde_json::json;

use crate::harness::{GAME, Session, assert_has, probe_with_items};

#[tokio::test]
async fn an_open_project_is_described() {
    let session = Session::start().await;
    let opened = session.json("sb3_open_project", json!({"path": GAME})).await;
    assert_eq!(opened["sprites"], json!(["Rover", "Star", "Meteor"]));
    assert_eq!((&opened["variables"], &opened["assets"]), (&json!(["score", "lives"]), &json!(5)));

    let info = session.json("sb3_project_info", json!({})).await;
    assert_eq!(
        (&info["path"], &info["targets"][0], &info["monitors"]),
        (&opened["opened"], &json!("Stage"), &json!(2))
    );
    assert_eq!(
        session.json("sb3_list_sprites", json!({})).await[0],
        json!({"name": "Rover", "x": 0, "y": -128, "size": 100, "direction": 90, "visible": true,
            "rotationStyle": "all around", "draggable": false, "layerOrder": 3, "costumes": ["happy", "dizzy"], "sounds": []})
    );
    let stage = session.json("sb3_get_target", json!({"name": "Stage"})).await;
    assert_eq!(stage["variables"], json!({"score": 0, "lives": 3}));
    assert_eq!((&stage["costumes"][0]["format"], &stage["broadcasts"]), (&json!("svg"), &json!(["caught", "hit"])));
    assert_has(&session.error("sb3_get_target", json!({"name": "rover"})).await, "Did you mean `Rover`?");
}

#[tokio::test]
async fn a_bad_file_is_named_and_the_open_project_survives() {
    assert_has(&Session::start().await.error("sb3_project_info", json!({})).await, "sb3_open_project");
    let session = Session::open(GAME).await;
    session.sandbox.write("cut.sb3", &fs::read(GAME).unwrap()[..900]);
    session.sandbox.write("notes.txt", "hello");
    for (path, cause) in [
        ("missing.sb3", "cannot read"),
        ("..", "not a file"),
        ("cut.sb3", "cut short"),
        ("notes.txt", "not a Scratch project"),
    ] {
        let error = session.error("sb3_open_project", json!({"path": path})).await;
        assert_has(&error, path);
        assert_has(&error, cause);
    }
    assert_eq!(session.json("sb3_project_info", json!({})).await["sprites"][0], "Rover");
}

#[tokio::test]
async fn a_long_list_is_read_in_pages() {
    let session = Session::start().await;
    session.sandbox.write("long.json", probe_with_items(20_000));
    session.json("sb3_open_project", json!({"path": "long.json"})).await;
    let first = session.json("sb3_get_target", json!({"name": "Stage"})).await;
    assert_eq!(first["shortened"]["trueLengths"], json!({"/lists/items": 20_000}));
    let last = session.json("sb3_get_target", json!({"name": "Stage", "listOffset": 19_998})).await;
    assert_eq!(last["lists"]["items"], json!([19_998, 19_999]));
}

#[tokio::test]
async fn a_tilde_is_the_home_folder() {
    let home = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    let session = Session::start_with((), |command| command.env("HOME", home).env("USERPROFILE", home)).await;
    assert_eq!(session.json("sb3_open_project", json!({"path": "~/star-catcher.sb3"})).await["sprites"][0], "Rover");
}
