use rmcp::{
    model::{CallToolRequest, CallToolRequestParams, ClientRequest},
    service::PeerRequestOptions,
};
use serde_json::{Value, json};

use crate::harness::{GAME, PROBE, Session, assert_has, probe_with_items};

async fn run(session: &Session, frames: u32) -> Value {
    session.json("sb3_vm_run", json!({"frames": frames})).await
}

fn variable<'a>(state: &'a Value, name: &str) -> &'a Value {
    &state["targets"][0]["variables"][name]
}

/// Holds a key for 26 frames, then waits for the second star to land.
async fn steer(key: &str) -> (Session, Value) {
    let session = Session::play(GAME).await;
    session.json("sb3_vm_input", json!({"keys": [{"key": key, "isDown": true}]})).await;
    run(&session, 26).await;
    session.json("sb3_vm_input", json!({"keys": [{"key": key, "isDown": false}]})).await;
    let state = run(&session, 69).await;
    (session, state)
}

#[tokio::test]
async fn holding_a_key_scores_through_a_collision_that_the_screenshot_shows() {
    let (_, missed) = steer("ArrowRight").await;
    assert_eq!((&missed["targets"][1]["x"], variable(&missed, "score")), (&json!(208), &json!(0)));

    let (session, caught) = steer("left arrow").await;
    assert_eq!((&caught["targets"][1]["x"], variable(&caught, "score")), (&json!(-208), &json!(1)));
    assert_eq!(caught["bubbles"], json!([{"sprite": "Rover", "type": "say", "text": "Stars: 1"}]));
    assert_eq!(caught["monitors"][0], json!({"label": "score", "value": 1, "mode": "default"}));
    let events = caught["events"].as_array().unwrap();
    let message = events.iter().find(|event| event["type"] == "broadcast").unwrap();
    assert_eq!(message["name"], "caught");
    assert!((80..86).contains(&message["frame"].as_u64().unwrap()), "{message}");

    for tool in ["sb3_screenshot", "sb3_screenshot_jpeg"] {
        let picture = session.image(tool, json!({})).await;
        let is_basket = |x| matches!(picture.get_pixel(x, 293).0, [220..=255, 130..190, 0..110]);
        assert_eq!(picture.dimensions(), (480, 360));
        assert!(is_basket(240 - 208 + 8) && !is_basket(240 + 8), "{tool}");
    }

    assert_eq!(session.json("sb3_vm_stop", json!({})).await, json!({"stopped": true}));
    let stopped = session.json("sb3_vm_state", json!({})).await;
    assert_eq!((stopped["targets"].as_array().unwrap().len(), &stopped["threadsRunning"]), (4, &json!(0)));
}

#[tokio::test]
async fn a_tap_lasts_one_frame_and_other_input_stays() {
    let session = Session::play(PROBE).await;
    session.json("sb3_vm_input", json!({"keys": "space", "mouseX": 10, "mouseDown": true})).await;
    assert_eq!(variable(&run(&session, 5).await, "held"), 1);
    session.json("sb3_vm_input", json!({"keys": " "})).await;
    session.json("sb3_vm_input", json!({"keys": r#"{"key": "space", "isDown": true}"#})).await;
    let reply = session.json("sb3_vm_input", json!({"mouseY": -20})).await;
    assert_eq!(reply["mouse"], json!({"mouseX": 10, "mouseY": -20, "mouseDown": true}));
    assert_eq!(variable(&run(&session, 5).await, "held"), 6);
}

#[tokio::test]
async fn a_question_waits_for_its_answer() {
    let session = Session::play(PROBE).await;
    assert_has(&session.error("sb3_vm_input", json!({"answer": "early"})).await, "No question is open");
    session.json("sb3_vm_input", json!({"keys": "1"})).await;
    let waiting = run(&session, 40).await;
    assert_eq!((&waiting["question"], &waiting["idle"]), (&json!("Name?"), &json!(false)));
    session.json("sb3_vm_input", json!({"answer": 42})).await;
    let done = run(&session, 40).await;
    assert_eq!((&done["bubbles"][0]["text"], &done["question"]), (&json!("42"), &Value::Null));
    assert_eq!((&done["idle"], &done["framesRun"]), (&json!(true), &json!(2)));
}

#[tokio::test]
async fn a_run_keeps_to_its_budget() {
    let session = Session::play(PROBE).await;
    let first = session.json("sb3_vm_run", json!({"seconds": 0.1, "paced": true, "maxEvents": 2})).await;
    let types: Vec<_> = first["events"].as_array().unwrap().iter().map(|event| &event["type"]).collect();
    assert_eq!((&first["framesRun"], json!(types)), (&json!(3), json!(["load", "greenflag"])));
    let second = session.json("sb3_vm_run", json!({"frames": 0, "untilIdle": false})).await;
    assert_eq!((&second["framesRun"], &second["frame"]), (&json!(300), &json!(303)));
    assert_has(&session.error("sb3_vm_run", json!({"seconds": -1})).await, "at least 0");
}

#[tokio::test]
async fn the_seed_decides_the_random_numbers() {
    let session = Session::play(PROBE).await;
    let roll = async |tool, arguments| {
        session.json(tool, arguments).await;
        session.json("sb3_vm_green_flag", json!({})).await;
        variable(&run(&session, 1).await, "roll").clone()
    };
    let seven = roll("sb3_vm_seed", json!({"seed": 7})).await;
    assert_ne!(seven, 628);
    assert_eq!(roll("sb3_vm_load", json!({})).await, 628);
    assert_eq!(roll("sb3_vm_load", json!({"seed": "7"})).await, seven);
    assert_eq!(roll("sb3_vm_seed", json!({"seed": null})).await, 628);
}

#[tokio::test]
async fn mistakes_name_the_next_step() {
    let session = Session::play(PROBE).await;
    assert_has(&session.error("sb3_vm_input", json!({"keys": ["space", "spacebar!"]})).await, "left arrow");
    assert_eq!(variable(&run(&session, 1).await, "held"), 0);
    assert_has(&session.error("sb3_vm_run", json!({"frame": 1})).await, "Did you mean `frames`?");
    assert_has(&session.error("sb3_vm_state", json!({"target": "probe"})).await, "Did you mean `Probe`?");
    session.json("sb3_open_project", json!({"path": GAME})).await;
    assert_has(&session.error("sb3_vm_run", json!({})).await, "sb3_vm_load");
    assert_eq!(session.image("sb3_screenshot", json!({})).await.width(), 480);
}

#[tokio::test]
async fn a_long_list_is_read_in_pages() {
    let session = Session::start().await;
    session.sandbox.write("long.json", probe_with_items(20_000));
    session.json("sb3_open_project", json!({"path": "long.json"})).await;
    let loaded = session.json("sb3_vm_load", json!({})).await;
    assert_eq!(loaded["shortened"]["trueLengths"], json!({"/targets/0/lists/items": 20_000}));
    let page = session.json("sb3_vm_state", json!({"target": "Stage", "listOffset": 19_999})).await;
    assert_eq!(
        (page["targets"].as_array().unwrap().len(), &page["targets"][0]["lists"]["items"]),
        (1, &json!([19_999]))
    );
}

#[tokio::test]
async fn a_cancelled_run_stops_and_the_vm_goes_on() {
    let session = Session::play(GAME).await;
    let paced = json!({"seconds": 60, "paced": true}).as_object().unwrap().clone();
    let request = CallToolRequest::new(CallToolRequestParams::new("sb3_vm_run").with_arguments(paced));
    let request = ClientRequest::CallToolRequest(request);
    let running = session.client.send_cancellable_request(request, PeerRequestOptions::no_options()).await.unwrap();
    running.cancel(None).await.unwrap();
    let next = run(&session, 5).await;
    assert!(next["framesRun"] == 5 && next["frame"].as_u64().unwrap() < 1800, "{next}");
}
