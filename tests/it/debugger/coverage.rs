use serde_json::json;

use super::{column, play, run};
use crate::harness::Session;

const SPRITE: &str = r#"
    proc grind { repeat 100000 { n += 1; } if n > 1000000 { say "big"; say "indeed"; } }
    onflag { grind; forever { if key_pressed("a") { change_x 1; } else { change_y 1; } } }
    on "never" { say "no"; }"#;

#[tokio::test]
async fn coverage_is_there_after_the_runs_and_adds_up_across_restores() {
    let session = play("var n = 0;", SPRITE).await;
    session.json("sb3_vm_snapshot", json!({"name": "start"})).await;
    run(&session, 5).await;
    let report = session.json("sb3_vm_coverage", json!({})).await;
    assert_eq!((&report["scripts"], &report["frames"]), (&json!({"ran": 2, "total": 3}), &json!(5)));
    assert_eq!(report["blocks"], json!({"ran": 9, "total": 14}));
    assert_eq!(column(&report["neverRan"], "script"), json!(["when I receive [never v]"]));
    let missed = &report["partlyRan"][0]["missed"][0];
    assert_eq!((&missed["opcode"], &missed["blocks"]), (&json!("looks_say"), &json!(2)));
    assert_eq!(
        (&report["busiest"][0]["script"], &report["busiest"][0]["percent"]),
        (&json!("define grind"), &json!(100.0))
    );

    session.json("sb3_vm_restore", json!({"name": "start"})).await;
    session.json("sb3_vm_poke", json!({"variables": {"name": "n", "value": 999_999}})).await;
    session.json("sb3_vm_run", json!({"frames": 2, "inputs": [{"frame": 1, "key": "a", "down": true}]})).await;
    let report = session.json("sb3_vm_coverage", json!({"reset": true})).await;
    assert_eq!((&report["blocks"]["ran"], &report["partlyRan"]), (&json!(12), &json!([])));
    assert_eq!(session.json("sb3_vm_coverage", json!({})).await["blocks"]["ran"], 0);
}

#[tokio::test]
async fn coverage_stops_where_a_paused_run_did() {
    let session = play("var n = 0;", "proc long { repeat 2000000 { n += 1; } say n; } onflag { long; }").await;
    session.json("sb3_vm_run", json!({"patience": 0.001})).await;
    assert_eq!(session.json("sb3_vm_coverage", json!({})).await["blocks"], json!({"ran": 5, "total": 6}));
    run(&session, 2).await;
    assert_eq!(session.json("sb3_vm_coverage", json!({})).await["blocks"]["ran"], 6);
}

#[tokio::test]
async fn a_script_with_no_hat_is_listed() {
    let blocks = json!({"loose": {"opcode": "looks_nextbackdrop", "topLevel": true}});
    let session = Session::start().await;
    session
        .sandbox
        .write("p.json", json!({"targets": [{"isStage": true, "name": "Stage", "blocks": blocks}]}).to_string());
    session.json("sb3_open_project", json!({"path": "p.json"})).await;
    session.json("sb3_vm_load", json!({})).await;
    assert_eq!(
        session.json("sb3_vm_coverage", json!({})).await["neverRan"],
        json!([{"target": "Stage", "script": "looks_nextbackdrop", "id": "loose", "blocks": 1, "noHat": true}])
    );
}

#[tokio::test]
async fn coverage_stops_where_a_condition_stopped_the_run() {
    let session = play("var n = 0;", "onflag { repeat 3 { n += 1; change_x 1; } say n; }").await;
    session.json("sb3_vm_run_until", json!({"condition": "<(n) = (3)>"})).await;
    let report = session.json("sb3_vm_coverage", json!({})).await;
    assert_eq!(report["partlyRan"][0]["missed"][0]["opcode"], "looks_say");
}
