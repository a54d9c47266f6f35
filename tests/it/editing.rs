use std::io::Cursor;

use image::{Frame, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage, codecs::gif::GifEncoder};
use serde_json::{Value, json};

use crate::harness::{GAME, Session, assert_has};

const RED_SQUARE: &str =
    r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="10 10 40 40"><path d="M10 10h40v40H10z" fill="#f00"/></svg>"##;
const RED: Rgb<u8> = Rgb([255, 0, 0]);

async fn new_project() -> Session {
    let session = Session::start().await;
    session.json("sb3_new_project", json!({})).await;
    session
}

async fn saved(session: &Session, target: &str, pointer: &str) -> Value {
    session.json("sb3_get_target_json", json!({"name": target, "pointer": pointer})).await
}

/// The left, top, width and height of what is red on the stage.
async fn red_box(session: &Session) -> [u32; 4] {
    let stage = session.image("sb3_screenshot", json!({})).await;
    let (xs, ys): (Vec<_>, Vec<_>) = stage.enumerate_pixels().filter(|it| *it.2 == RED).map(|it| (it.0, it.1)).unzip();
    let [(left, right), (top, bottom)] = [xs, ys].map(|it| (*it.iter().min().unwrap(), *it.iter().max().unwrap()));
    [left, top, right - left + 1, bottom - top + 1]
}

#[tokio::test]
async fn sprite_properties_come_in_every_form() {
    let session = new_project().await;
    let added =
        session.json("add_sprite", json!({"name": "Box", "svg": RED_SQUARE, "props": r#"{"x": 100, "hue": 1}"#})).await;
    assert_eq!((&added["layerOrder"], &added["ignored"]), (&json!(2), &json!(["hue"])));
    let set = json!({"name": "Box", "y": "50", "props": {"size": 200, "rotationStyle": "left-right"}});
    assert_eq!(session.json("sb3_set_sprite", set).await["rotationStyle"], "left-right");
    assert_eq!(red_box(&session).await, [300, 90, 80, 80]);
    let stage = session.json("sb3_set_stage", json!({"props": {"tempo": 90}, "videoState": "on-flipped"})).await;
    assert_eq!(stage, json!({"tempo": 90, "videoState": "on-flipped", "videoTransparency": 50, "broadcasts": []}));

    for (tool, arguments, cause) in [
        ("sb3_add_sprite", json!({"name": "Box"}), "already"),
        ("sb3_add_sprite", json!({"name": "_mouse_"}), "meaning of their own"),
        ("sb3_add_sprite", json!({"name": " "}), "blank"),
        (
            "sb3_set_sprite",
            json!({"name": "Box", "x": 7, "layerOrder": 0}),
            "/layerOrder must be a whole number from 1",
        ),
        ("sb3_set_sprite", json!({"name": "Box", "x": 7, "costume": "costum1"}), "`costume1`"),
        ("sb3_rename_target", json!({"name": "Box", "newName": "Sprite1"}), "already"),
        ("sb3_rename_target", json!({"name": "Stage", "newName": "Set"}), "stage cannot"),
        ("sb3_remove_sprite", json!({"name": "Stage"}), "stage cannot"),
    ] {
        assert_has(&session.error(tool, arguments).await, cause);
    }
    assert_eq!(saved(&session, "Box", "/x").await, 100);
}

#[tokio::test]
async fn a_renamed_game_plays_the_same() {
    async fn score(session: &Session) -> image::RgbImage {
        session.json("sb3_vm_load", json!({})).await;
        session.json("sb3_vm_green_flag", json!({})).await;
        session.json("sb3_vm_run", json!({"frames": 400})).await;
        session.image("sb3_screenshot", json!({})).await
    }
    let session = Session::open(GAME).await;
    let before = score(&session).await;
    let renamed = session.json("sb3_rename_target", json!({"name": "Rover", "newName": "Buggy"})).await;
    assert!(renamed["blocksUpdated"].as_u64() > Some(0));
    session.json("sb3_rename", json!({"kind": "broadcast", "name": "caught", "newName": "got"})).await;
    session.json("sb3_rename", json!({"kind": "costume", "target": "Buggy", "name": "dizzy", "newName": "ill"})).await;
    for old in ["Rover", "caught", "dizzy"] {
        assert_eq!(session.json("sb3_find_blocks", json!({"fieldValue": old})).await["matches"], json!([]));
    }
    assert!(score(&session).await == before);
}

#[tokio::test]
async fn what_is_in_use_goes_only_by_force() {
    let session = Session::open(GAME).await;
    let refusal = session.error("sb3_delete_variable", json!({"target": "Stage", "name": "score"})).await;
    assert_has(&refusal, "data_setvariableto");
    assert_has(&session.error("sb3_remove_sprite", json!({"name": "Rover"})).await, "sensing_touchingobject");

    let forced = session.json("sb3_delete_variable", json!({"target": "Stage", "name": "score", "force": true})).await;
    assert_eq!(forced["deleted"], true);
    assert_eq!(session.json("sb3_remove_sprite", json!({"name": "Rover", "force": true})).await["removed"], true);
    for gone in ["score", "Rover"] {
        assert_eq!(session.json("sb3_find_blocks", json!({"fieldValue": gone})).await["matches"], json!([]));
    }
    assert_eq!(session.json("sb3_project_info", json!({})).await["monitors"], 1);
    assert_eq!(session.json("sb3_remove_sprite", json!({"name": "Rover"})).await["removed"], false);
}

#[tokio::test]
async fn variables_lists_and_messages_are_saved_with_their_ids() {
    let session = new_project().await;
    let made = session.json("sb3_set_variable", json!({"target": "Stage", "name": "score", "value": "07"})).await;
    let id = made["id"].as_str().unwrap();
    let plain = session.image("sb3_screenshot", json!({})).await;
    session.json("sb3_set_variable", json!({"target": "Stage", "name": "score", "visible": true})).await;
    assert_eq!(saved(&session, "Stage", "/variables").await, json!({id: ["score", "07"]}));
    assert!(session.image("sb3_screenshot", json!({})).await != plain);

    let list =
        session.json("sb3_set_list", json!({"target": "Sprite1", "name": "l", "items": "[1, \"a\", true]"})).await;
    assert_eq!(list["length"], 3);
    assert_has(&session.error("sb3_set_list", json!({"target": "Sprite1", "name": "l", "items": [[1]]})).await, "text");
    assert_eq!(session.json("sb3_get_target", json!({"name": "Sprite1"})).await["lists"], json!({"l": [1, "a", true]}));
    assert_eq!(
        session.json("sb3_delete_list", json!({"target": "Sprite1", "name": "l"})).await,
        json!({"deleted": true})
    );
    for name in ["go", "GO"] {
        assert_eq!(session.json("sb3_add_broadcast", json!({"name": name})).await, json!({"id": "broadcastMsgId-go"}));
    }
}

#[tokio::test]
async fn images_are_sized_and_centred_as_in_the_editor() {
    let session = new_project().await;
    session.json("sb3_add_sprite", json!({"name": "Pic"})).await;
    for (pixels, on_stage) in
        [((40, 20), [220, 170, 40, 20]), ((600, 40), [90, 170, 300, 20]), ((1920, 80), [0, 170, 480, 20])]
    {
        RgbImage::from_pixel(pixels.0, pixels.1, RED).save(session.sandbox.path("pic.png")).unwrap();
        let add = json!({"target": "Pic", "name": "pic", "path": "pic.png", "replace": true});
        assert_eq!(session.json("sb3_add_costume", add).await["costumes"], json!(["pic"]));
        assert_eq!(red_box(&session).await, on_stage);
    }
    let corner = json!({"target": "Pic", "name": "pic", "svg": RED_SQUARE, "rotationCenterX": 10, "rotationCenterY": 10, "replace": true});
    session.json("sb3_add_costume", corner).await;
    assert_eq!(red_box(&session).await, [240, 180, 40, 40]);

    let mut jpeg = Cursor::new(Vec::new());
    RgbImage::from_pixel(8, 8, RED).write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
    session.sandbox.write("misnamed.png", jpeg.into_inner());
    let added =
        session.json("sb3_add_costume", json!({"target": "Pic", "name": "photo", "path": "misnamed.png"})).await;
    assert_has(added["md5ext"].as_str().unwrap(), ".jpg");
    let mut gif = Vec::new();
    let frames = [0, 255].map(|blue| Frame::new(RgbaImage::from_pixel(4, 4, Rgba([0, 0, blue, 255]))));
    GifEncoder::new(&mut gif).encode_frames(frames).unwrap();
    session.sandbox.write("walk.gif", gif);
    let added = session.json("sb3_add_costume", json!({"target": "Pic", "name": "walk", "path": "walk.gif"})).await;
    assert_eq!(added["costumes"], json!(["pic", "photo", "walk", "walk2"]));

    session.sandbox.write("cut.png", &std::fs::read(session.sandbox.path("pic.png")).unwrap()[..60]);
    for (name, path, cause) in
        [("pic", "walk.gif", "`replace: true`"), ("a", "cut.png", "damaged"), ("a", GAME, "not an SVG")]
    {
        assert_has(
            &session.error("sb3_add_costume", json!({"target": "Pic", "name": name, "path": path})).await,
            cause,
        );
    }
}

#[tokio::test]
async fn removing_a_costume_keeps_the_one_that_is_worn() {
    let session = new_project().await;
    for name in ["a", "b"] {
        session.json("sb3_add_costume", json!({"target": "Sprite1", "name": name, "svg": RED_SQUARE})).await;
    }
    session.json("sb3_remove_costume", json!({"target": "Sprite1", "name": "costume1"})).await;
    assert_eq!(session.json("sb3_get_target", json!({"name": "Sprite1"})).await["costume"], "a");
    session.json("sb3_remove_costume", json!({"target": "Sprite1", "name": "a"})).await;
    assert_eq!(red_box(&session).await, [220, 160, 40, 40]);
    let last = json!({"target": "Sprite1", "name": "b", "force": true});
    assert_has(&session.error("sb3_remove_costume", last).await, "no costume");
}

#[tokio::test]
async fn a_sound_is_measured() {
    let session = new_project().await;
    let header = b"RIFF\xc4\x0f\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\xa0\x0f\0\0";
    session.sandbox.write("beep.wav", [&header[..], &[0; 4000]].concat());
    let added = session.json("sb3_add_sound", json!({"target": "Stage", "name": "beep", "path": "beep.wav"})).await;
    let sound = saved(&session, "Stage", "/sounds/0").await;
    assert_eq!(
        (&sound["rate"], &sound["sampleCount"], &sound["md5ext"]),
        (&json!(8000), &json!(2000), &added["md5ext"])
    );
    assert_has(
        &session.error("sb3_add_sound", json!({"target": "Stage", "name": "x", "path": GAME})).await,
        "WAV or MP3",
    );
    session.json("sb3_remove_sound", json!({"target": "Stage", "name": "beep"})).await;
    assert_eq!(saved(&session, "Stage", "/sounds").await, json!([]));
}

#[tokio::test]
async fn comments_work_with_and_without_a_target() {
    let session = Session::open(GAME).await;
    let block = &session.json("sb3_find_blocks", json!({"hat": true, "target": "Star"})).await["matches"][0]["id"];
    let link = format!("/blocks/{}", block.as_str().unwrap());
    let id = &session.json("sb3_add_comment", json!({"target": "Star", "text": "a", "blockId": block})).await["id"];
    assert_eq!(saved(&session, "Star", &link).await["comment"], *id);
    session.json("sb3_set_comment", json!({"comment_id": id, "text": "b"})).await;
    let changed = session.json("sb3_set_comment", json!({"target": "Star", "id": id, "minimized": true})).await;
    assert_eq!((&changed["text"], &changed["minimized"]), (&json!("b"), &json!(true)));
    assert_has(&session.error("sb3_set_comment", json!({"id": id, "text": "x".repeat(8001)})).await, "8,000");
    assert_eq!(session.json("sb3_list_comments", json!({})).await, json!([changed]));
    for removed in [true, false] {
        assert_eq!(session.json("sb3_remove_comment", json!({"comment_id": id})).await, json!({"removed": removed}));
    }
    assert_eq!(saved(&session, "Star", &link).await.get("comment"), None);
}

#[tokio::test]
async fn a_patch_warns_of_what_it_leaves_wrong_in_its_target() {
    let session = new_project().await;
    let patch = async |name: &str, path: &str, value: Value| {
        session
            .json("sb3_patch_target", json!({"name": name, "patch": [{"op": "add", "path": path, "value": value}]}))
            .await
    };
    let reply = patch("Sprite1", "/blocks/a", json!({"opcode": "looks_sya", "topLevel": true})).await;
    let checked = session.json("sb3_validate_blocks", json!({"target": "Sprite1"})).await;
    let warning = reply["warnings"][0].as_str().unwrap();
    assert_has(warning, "Scratch has no block looks_sya");
    assert_eq!(checked["warnings"][0], format!("Sprite1: {warning}"));
    assert_eq!(patch("Stage", "/volume", json!(50)).await.get("warnings"), None);
}

#[tokio::test]
async fn a_patch_keeps_order_and_may_not_damage_the_project() {
    let session = new_project().await;
    let add = |path: &str, value: Value| json!({"op": "add", "path": path, "value": value});
    let patch = |operations: Value| json!({"name": "Sprite1", "patch": operations});
    let hats = ["a", "b", "c"]
        .map(|id| add(&format!("/blocks/{id}"), json!({"opcode": "event_whenflagclicked", "topLevel": true})));
    session.json("sb3_patch_target", patch(json!(hats).to_string().into())).await;
    let patched = session.json("sb3_patch_target", patch(json!([{"op": "remove", "path": "/blocks/a"}]))).await;
    assert_eq!((&patched["ops"], &patched["target"]["blocks"]), (&json!(1), &json!(2)));
    let before = saved(&session, "Sprite1", "").await;
    assert!(before["blocks"].as_object().unwrap().keys().eq(["b", "c"]));

    for (operation, cause) in [
        (add("/variables/v", json!(["v", 0, false])), "/variables/v must be [name, value]"),
        (add("/costumes", json!([])), "at least one costume"),
        (add("/blocks/b/next", json!("z")), "links to \"z\", which is not a block"),
        (add("/blocks/b/next", json!("c")), "/blocks/c/topLevel must be false"),
        (add("/isStage", json!(true)), "isStage"),
        (json!({"op": "test", "path": "/x", "value": 1}), "index 1 failed at \"/x\""),
        (json!({"op": "put", "path": "/x"}), "`patch[1]`"),
    ] {
        assert_has(&session.error("sb3_patch_target", patch(json!([add("/y", json!(5)), operation]))).await, cause);
    }
    assert_eq!(saved(&session, "Sprite1", "").await, before);
    assert_eq!(session.text("sb3_get_target_json", json!({"name": "Sprite1", "pointer": "/name"})).await, "Sprite1");
    assert_has(
        &session.error("sb3_get_target_json", json!({"name": "Sprite1", "pointer": "/block"})).await,
        "`blocks`",
    );
}

#[tokio::test]
async fn blocks_are_listed_described_and_found() {
    let session = Session::open(GAME).await;
    let pen = session.json("sb3_list_blocks", json!({"category": "pen"})).await;
    assert_eq!((&pen[0]["opcode"], &pen[0]["extension"]), (&json!("pen_clear"), &json!("pen")));
    assert_eq!(pen[0]["text"], "erase all");
    assert_eq!(session.json("sb3_list_blocks", json!({"category": "none"})).await, json!([]));
    let schema =
        session.json("sb3_get_block_schema", json!({"opcode": "looks_switchcostumeto", "target": "Rover"})).await;
    assert_eq!(schema["inputs"][0]["options"], json!(["happy", "dizzy"]));
    assert_eq!(
        session.json("sb3_get_block_schema", json!({"opcode": "motion_move"})).await["closest"][0],
        "motion_movesteps"
    );

    let inline = session.json("sb3_find_blocks", json!({"fieldValue": "hit", "inputName": "BROADCAST_INPUT"})).await;
    assert_eq!(inline["matches"][0]["references"], json!({"BROADCAST_INPUT": "hit"}));
    let page = session.json("sb3_find_blocks", json!({"opcode": "event_", "limit": 2})).await;
    assert_eq!((page["matches"].as_array().unwrap().len(), &page["truncated"]), (2, &json!(true)));

    let enabled = session.json("sb3_enable_extension", json!({"id": "pen"})).await;
    assert_eq!(enabled, json!({"enabled": "pen", "added": true, "builtin": true, "extensions": ["pen"]}));
    assert_has(&session.text("sb3_enable_extension", json!({"id": "Music"})).await, "`music`");
}
