use rmcp::model::{CallToolRequest, CallToolRequestParams, ClientRequest};
use rmcp::service::PeerRequestOptions;
use serde_json::{Value, json};

use super::{build, global, play, run};
use crate::harness::{Sandbox, assert_has};

const ENDLESS: &str = "proc spin { forever { n += 1; } } onflag { spin; }";

/// Runs a project that cannot finish, with a small part of the usual limit, and returns the reply.
async fn run_away(stage: &str, sprite: &str) -> Value {
    let session = play(stage, sprite).await;
    let text = session.text("sb3_vm_run", json!({"frames": 1_000_000, "patience": 0.02})).await;
    assert!(text.len() <= greenflag_mcp::REPLY_LIMIT);
    assert_eq!(session.json("sb3_vm_load", json!({})).await["frame"], 0);
    text.parse().unwrap()
}

#[tokio::test]
async fn an_endless_warp_loop_is_named_whether_or_not_it_meets_the_limit() {
    let runaway = run_away("var n = 0;", ENDLESS).await["runaway"].take();
    assert!(runaway["limit"].is_string(), "{runaway}");
    assert_has(runaway["message"].as_str().unwrap(), "main's script \"when flag clicked\"");
    assert_eq!(runaway["within"], "define spin");

    let reply = run(&play("var n = 0;", ENDLESS).await, 1).await;
    assert_eq!((&reply["framesRun"], &reply["runaway"]["limit"]), (&json!(1), &Value::Null));
    assert_eq!(reply["runaway"]["within"], "define spin");
}

#[tokio::test]
async fn a_paused_run_goes_on_to_the_same_result() {
    let sprite = "proc sum { repeat 300000 { n += random(1, 9); } } onflag { sum; }";
    let whole = run(&play("var n = 0;", sprite).await, 1).await;
    let (session, mut calls) = (play("var n = 0;", sprite).await, 1);
    while session.json("sb3_vm_run", json!({"frames": 1, "patience": 0.0001})).await["framesRun"] == 0 {
        calls += 1;
    }
    assert!(calls > 1);
    assert_eq!(global(&session.json("sb3_vm_state", json!({})).await, "n"), global(&whole, "n"));
}

#[tokio::test]
async fn storms_meet_the_limit_and_are_named() {
    let in_warp = |body: &str| format!("proc storm {{ {body} }} onflag {{ storm; }}");
    let long = |name: &str| format!("{name} = \"ab\"; repeat 21 {{ {name} &= {name}; }}");
    let storms = [
        "onflag { clone; } onclone { clone; delete_this_clone; }".to_owned(),
        in_warp(r#"forever { broadcast "go"; }"#) + r#" on "go" { change_x 1; }"#,
        in_warp("set_pen_size 1200; set_pen_transparency 50; pen_down; forever { change_x 0; }"),
        in_warp(r#"switch_costume "huge"; forever { stamp; }"#),
        in_warp(r#"switch_costume "huge"; clone; forever { turn_right 1; if touching("main") { change_x 0; } }"#),
        in_warp(r#"forever { start_sound "tone"; }"#),
        in_warp(&format!("{} b = a & \"c\"; a &= a; forever {{ if b in a {{ change_x 1; }} }}", long("a"))),
        in_warp(&format!("{} {} forever {{ if a < b {{ change_x 1; }} }}", long("a"), long("b"))),
    ];
    for storm in storms {
        let reply = run_away("var a = 0; var b = 0;", &storm).await;
        assert!(reply["runaway"]["limit"].is_string() && reply["runaway"]["target"] == "main", "{storm}: {reply}");
    }
}

#[tokio::test]
async fn endless_recursion_and_doubling_text_stop_their_script_alone() {
    let sprite = r#"
        proc down { down; n += 1; } onflag { down; }
        onflag { text = "x"; forever { text &= text; } }
        proc deep depth { if $depth > 0 { deep $depth - 1; n += 1; } } onflag { deep 40000; }"#;
    let reply = run(&play("var n = 0; var text = 0;", sprite).await, 3).await;
    let errors = reply["errors"].to_string();
    assert_has(&errors, r#"in \"define down\", was stopped: its custom blocks call each other too deeply"#);
    assert_has(&errors, "was stopped: it made a text of over");
    assert_eq!(global(&reply, "n"), 40_000);
}

#[tokio::test]
async fn a_huge_state_gives_a_small_reply_with_true_lengths() {
    let sprite = r#"list items; proc fill { text = "x"; repeat 20 { text &= text; } repeat 200000 { add text to items; }
        repeat 20 { clone; } } onflag { fill; show items; }"#;
    let reply = run_away("var text = 0;", sprite).await;
    assert_eq!(reply["targets"][1]["listLengths"], json!({"items": 200_000}));
    assert_eq!(reply["targets"][0]["textLengths"], json!({"text": 1 << 20}));
}

#[tokio::test]
async fn an_endless_frame_can_be_cancelled_and_pings_are_answered_meanwhile() {
    let session = play("", r#"proc storm { forever { broadcast "go"; clone; } } onflag { storm; }"#).await;
    let patient = json!({"frames": 1_000_000, "patience": 100}).as_object().unwrap().clone();
    let request = CallToolRequest::new(CallToolRequestParams::new("sb3_vm_run").with_arguments(patient));
    let request = ClientRequest::CallToolRequest(request);
    let running = session.client.send_cancellable_request(request, PeerRequestOptions::no_options()).await.unwrap();
    session.client.send_request(ClientRequest::PingRequest(Default::default())).await.unwrap();
    running.cancel(None).await.unwrap();
    session.json("sb3_vm_stop", json!({})).await;
    assert_eq!(run(&session, 5).await["idle"], true);
}

#[test]
fn the_command_gives_up_on_a_project_that_never_goes_idle() {
    let sandbox = Sandbox::new();
    build(&sandbox, "var n = 0;", ENDLESS);
    let error = sandbox.run(&["run", "project.sb3", "--until-idle", "--patience", "0.02"]).unwrap_err();
    assert_has(&error, "main's script \"when flag clicked\"");
    assert_has(&error, "--patience");
}
