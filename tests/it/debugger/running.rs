use serde_json::{Value, json};

use super::{build, column, global, play, run};
use crate::harness::{GAME, PROBE, Sandbox, Session, assert_has};

const COUNTER: &str = r#"onflag { forever { n += 1; change_x 1; if n == 7 { broadcast "seven"; } } }"#;

#[tokio::test]
async fn run_until_stops_on_the_very_frame() {
    let session = play("var n = 0;", COUNTER).await;
    let until = async |until: Value| session.json("sb3_vm_run_until", json!({"until": until, "seconds": 1})).await;
    let three = until(r#"{"varEquals": [{"name": "n", "value": "3.0"}]}"#.into()).await;
    assert_eq!((&three["reached"], &three["framesRun"]), (&json!(true), &json!(3)));
    assert_eq!(three["predicate"], json!({"varEquals": [{"name": "n", "value": "3.0"}]}));
    assert_eq!(global(&until(json!({"broadcastSeen": ["seven"]})).await, "n"), 7);

    let never =
        until(json!({"broadcastSeen": ["Seven"], "varEquals": [{"target": "main", "name": "n", "value": 9}]})).await;
    assert_eq!((&never["reached"], &never["framesRun"]), (&json!(false), &json!(30)));
    assert_has(&never["warnings"].to_string(), "It belongs to");
    assert_has(&never["warnings"].to_string(), "Did you mean `seven`?");
    session.json("sb3_vm_stop", json!({})).await;
    assert_eq!(until(json!({"threadsIdle": true})).await["framesRun"], 1);
}

#[tokio::test]
async fn run_until_sees_a_broadcast_that_a_storm_pushes_out_of_the_log() {
    let sprite = r#"proc storm { broadcast "rare"; repeat 5000 { broadcast "noise"; } } onflag { wait 0.1; storm; }"#;
    let session = play("", sprite).await;
    let reply = session.json("sb3_vm_run_until", json!({"until": {"broadcastSeen": "rare"}})).await;
    assert_eq!((&reply["reached"], &reply["framesRun"]), (&json!(true), &json!(4)));
}

#[tokio::test]
async fn one_call_plays_a_timeline_and_looks() {
    let session = Session::play(GAME).await;
    let key = |frame, down| json!({"frame": frame, "key": "left arrow", "down": down});
    let arguments = json!({"frames": 95, "inputs": [key(1, true), key(27, false), key(200, true)], "screenshot": true});
    assert_eq!(session.image("sb3_vm_run", arguments).await.dimensions(), (480, 360));
    let state = run(&session, 1).await;
    assert_eq!((global(&state, "score"), &state["inputsToCome"]), (&json!(1), &json!(1)));
    assert_has(&session.error("sb3_vm_run", json!({"inputs": [{"frame": 0, "key": "a"}]})).await, "inputs[0]");

    let session = Session::play(PROBE).await;
    let asked =
        session.json("sb3_vm_run", json!({"inputs": [{"frame": 400, "key": "1"}], "answers": "Ada", "seconds": 20}));
    assert_eq!(asked.await["bubbles"][0]["text"], "Ada");
}

#[tokio::test]
async fn ten_minutes_take_one_call_and_monitors_do_not_flood_the_log() {
    let session = play("var n = 0;", &format!("onflag {{ show n; }} {COUNTER}")).await;
    let reply = session.json("sb3_vm_run", json!({"seconds": 600})).await;
    assert_eq!((&reply["framesRun"], &reply["runaway"]), (&json!(18_000), &Value::Null));
    let monitors: Vec<_> = reply["events"].as_array().unwrap().iter().filter(|it| it["type"] == "monitor").collect();
    assert_eq!(column(&json!(monitors), "message"), json!(["monitor n = 18000"]));
}

#[tokio::test]
async fn a_snapshot_has_the_same_future_each_time() {
    let sprite = r#"
        nowarp proc descend depth { if $depth > 0 { wait 0.1; descend $depth - 1; } sum += random(1, 1000) * $depth; }
        onflag { pen_down; repeat 3 { clone; } descend 6; }
        onclone { forever { goto_random_position; if key_pressed("space") { sum += timer(); } } }"#;
    let session = play("var sum = 0;", sprite).await;
    session.json("sb3_vm_input", json!({"keys": {"key": "space", "isDown": true}})).await;
    run(&session, 12).await;
    assert_eq!(session.json("sb3_vm_snapshot", json!({"name": "mid"})).await["snapshots"], json!({"mid": 12}));
    let future = async || (run(&session, 40).await, session.image("sb3_screenshot", json!({})).await);
    let first = future().await;
    for _ in 0..2 {
        session.json("sb3_vm_load", json!({"seed": 9})).await;
        assert_eq!(session.json("sb3_vm_restore", json!({"name": "mid"})).await["frame"], 12);
        assert!(future().await == first);
    }
    session.json("sb3_vm_restore", json!({"name": "mid"})).await;
    session.json("sb3_vm_input", json!({"keys": {"key": "space", "isDown": false}})).await;
    assert_ne!(global(&future().await.0, "sum"), global(&first.0, "sum"));
    assert_has(&session.error("sb3_vm_restore", json!({"name": "Mid"})).await, "Did you mean `mid`?");
}

#[tokio::test]
async fn snapshots_are_limited_in_number_and_none_is_dropped_unasked() {
    let session = Session::play(PROBE).await;
    for name in 0..100 {
        session.json("sb3_vm_snapshot", json!({"name": name})).await;
    }
    assert_has(&session.error("sb3_vm_snapshot", json!({"name": "more"})).await, "`forget`");
    session.json("sb3_vm_snapshot", json!({"name": "0"})).await;
    session.json("sb3_vm_snapshot", json!({"name": "more", "forget": ["1"]})).await;
    assert_has(&session.error("sb3_vm_restore", json!({"name": "1"})).await, "no snapshot");
}

#[tokio::test]
async fn the_green_flag_runs_an_edited_project_and_other_replies_say_stale() {
    let session = play("var n = 0;", COUNTER).await;
    assert_eq!(run(&session, 2).await["stale"], Value::Null);
    session.call("sb3_set_variable", json!({"target": "Stage", "name": "n", "value": 100})).await;
    let old = run(&session, 1).await;
    assert_eq!((&old["stale"], global(&old, "n")), (&json!(true), &json!(3)));
    assert_has(&session.text("sb3_screenshot", json!({})).await, "stale");
    assert_eq!(session.json("sb3_vm_green_flag", json!({})).await["reloaded"], true);
    let new = run(&session, 1).await;
    assert_eq!((&new["stale"], global(&new, "n")), (&Value::Null, &json!(101)));
}

#[tokio::test]
async fn turbowarp_settings_are_honoured_only_on_request() {
    let comment = json!({"text": r#"{"framerate":60,"width":640,"height":360} // _twconfig_"#});
    let project = json!({"targets": [{"isStage": true, "name": "Stage", "comments": {"c": comment}}]});
    let session = Session::start().await;
    session.sandbox.write("wide.json", project.to_string());
    session.json("sb3_open_project", json!({"path": "wide.json"})).await;
    assert_has(&session.json("sb3_vm_load", json!({})).await["warnings"].to_string(), "turbowarp");
    assert_eq!(session.image("sb3_screenshot", json!({})).await.width(), 480);
    session.json("sb3_vm_load", json!({"turbowarp": true})).await;
    assert_eq!(session.image("sb3_screenshot", json!({})).await.width(), 640);
    assert_has(&session.sandbox.run(&["run", "wide.json", "--frames", "60", "--turbowarp"]).unwrap(), "(1.0 s)");
}

fn gif_frames(path: std::path::PathBuf) -> Vec<image::Frame> {
    use image::{AnimationDecoder, codecs::gif::GifDecoder};
    GifDecoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).unwrap().into_frames().collect_frames().unwrap()
}

#[tokio::test]
async fn a_recording_is_a_sheet_and_a_gif_that_ends_as_the_stage_does() {
    let session = Session::play(GAME).await;
    session.sandbox.write("taken.gif", "mine");
    assert_has(&session.error("sb3_vm_record", json!({"path": "taken.gif"})).await, "overwrite");
    assert_has(&session.error("sb3_vm_record", json!({"path": "game.sb3"})).await, ".gif");
    let reply = session.json("sb3_vm_record", json!({"frames": 31, "tiles": 4, "path": "run.gif"})).await;
    assert_eq!(reply["sheetFrames"], json!([1, 11, 21, 31]));

    let stage = session.image("sb3_screenshot", json!({})).await;
    let frames = gif_frames(session.sandbox.path("run.gif"));
    let last = image::DynamicImage::from(frames.last().unwrap().buffer().clone()).into_rgb8();
    let error: u64 = stage.iter().zip(last.iter()).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
    assert!(frames.len() == 16 && error < stage.len() as u64, "{} frames, error {error}", frames.len());

    let sheet = session.image("sb3_vm_record", json!({"frames": 4, "tiles": 4})).await;
    let stage = session.image("sb3_screenshot", json!({})).await;
    assert!(image::imageops::crop_imm(&sheet, 488, 408, 480, 360).to_image() == stage);
}

#[test]
fn a_still_stage_is_one_long_gif_frame() {
    let sandbox = Sandbox::new();
    build(&sandbox, "", "onflag { wait 1; change_x 50; }");
    sandbox.run(&["run", "project.sb3", "--frames", "60", "--gif", "out/run.gif"]).unwrap();
    let delays: Vec<_> = gif_frames(sandbox.path("out/run.gif")).iter().map(|it| it.delay().numer_denom_ms()).collect();
    assert_eq!(delays, [(1000, 1), (1500, 1)]);
}
