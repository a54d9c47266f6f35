use serde_json::{Value, json};

use super::{column, global, play, run};
use crate::harness::assert_has;

const CLONES: &str = "var hp = 3; list bag; onflag { repeat 2 { clone; } } onclone { hp += 1; add hp to bag; wait 9; }";

#[tokio::test]
async fn threads_name_their_sprite_script_and_block() {
    let sprite = r#"nowarp proc nap { repeat 2 { wait 5; } } onflag { nap; } onkey "a" { say "hi", 5; }"#;
    let session = play("", sprite).await;
    run(&session, 1).await;
    session.json("sb3_vm_input", json!({"keys": "a"})).await;
    let step = session.json("sb3_vm_step_frame", json!({})).await;
    assert_eq!((&step["framesRun"], &step["after"]["threadsRunning"]), (&json!(1), &json!(2)));
    assert_has(&step["delta"]["newEvents"].to_string(), "main says");

    let threads = session.json("sb3_vm_threads", json!({})).await["threads"].take();
    assert_eq!(column(&threads, "script"), json!(["when flag clicked", "when [a v] key pressed"]));
    assert_eq!(column(&threads, "statusName"), json!(["yield", "promise-wait"]));
    assert_eq!(column(&threads, "stackDepth"), json!([3, 1]));
    assert_eq!(threads[0]["calls"], json!(["define nap"]));
    let project = greenflag_sb3::Project::open(&session.sandbox.path("project.sb3")).unwrap();
    let blocks = &project.target("main").unwrap().json()["blocks"];
    let opcode = |thread: usize| &blocks[threads[thread]["topBlock"].as_str().unwrap()]["opcode"];
    assert_eq!([opcode(0), opcode(1)], ["control_wait", "looks_sayforsecs"]);
    assert_eq!(session.json("sb3_vm_threads", json!({"target": "Stage"})).await["count"], 0);
}

#[tokio::test]
async fn a_step_lists_the_threads_that_it_started_and_clones_have_ids() {
    let session = play("", CLONES).await;
    let step = session.json("sb3_vm_step_frame", json!({})).await;
    assert_eq!(step["before"]["threads"], 1);
    assert_eq!(column(&step["delta"]["newThreads"], "isClone"), json!([true]));
    run(&session, 2).await;
    let clones = session.json("sb3_vm_clones", json!({})).await;
    assert_eq!((&clones["count"], column(&clones["clones"], "id")), (&json!(2), json!([2, 3])));
    assert_eq!(clones["clones"][0]["variables"], json!({"hp": 4}));
}

#[tokio::test]
async fn monitors_include_hidden_ones() {
    let session = play("var a = 1; var b = 2;", "onflag { show a; hide b; b += a; }").await;
    run(&session, 1).await;
    let monitors = session.json("sb3_vm_monitors", json!({})).await["monitors"].take();
    let columns = ["label", "value", "visible"].map(|key| column(&monitors, key));
    assert_eq!(json!(columns), json!([["a", "b"], [1, 3], [true, false]]));
}

#[tokio::test]
async fn a_watch_compares_strictly_with_the_last_one() {
    let session = play("var n = 1; onflag { say n; }", CLONES).await;
    let watch = async |arguments| session.json("sb3_vm_watch", arguments).await["watches"].take();
    let first = json!([{"target": "Stage", "name": "n", "value": 1, "changed": false, "previous": null}]);
    assert_eq!(watch(json!({"target": "Stage"})).await, first);
    session.json("sb3_vm_poke", json!({"variables": {"name": "n", "value": "1"}})).await;
    assert_eq!(column(&watch(json!({})).await, "changed"), json!([true]));
    assert_eq!(column(&watch(json!({"name": "n"})).await, "changed"), json!([false]));
    assert_eq!(watch(json!({"name": "m"})).await, json!([]));
    run(&session, 3).await;
    assert_eq!(column(&watch(json!({"target": "main"})).await, "value"), json!([3, 4, 4]));
}

#[tokio::test]
async fn a_poke_reaches_clones_and_is_all_or_nothing() {
    let session = play("", CLONES).await;
    let before = run(&session, 3).await["targets"].take();
    let variables = json!([{"target": "main", "name": "hp", "value": 9}]);
    let wrong = json!({"variables": variables, "sprites": [{"target": "main", "x": 1, "costume": "Red"}]});
    assert_has(&session.error("sb3_vm_poke", wrong).await, "Did you mean `red`?");
    assert_has(&session.error("sb3_vm_poke", json!({"variables": {"name": "hp", "value": 1}})).await, "\"main\"");
    assert_eq!(session.json("sb3_vm_state", json!({})).await["targets"], before);

    let lists = json!([{"target": "main", "name": "bag", "items": ["a", 2, true]}]);
    let sprites = json!([{"target": "main", "x": 10, "y": -20, "costume": 0}]);
    let reply = session.json("sb3_vm_poke", json!({"variables": variables, "lists": lists, "sprites": sprites})).await;
    assert_eq!(column(&reply["applied"]["lists"], "items"), json!([3, 3, 3]));
    assert_eq!(
        reply["applied"]["sprites"][2],
        json!({"target": "main", "clone": 3, "x": 10, "y": -20, "costume": "red"})
    );
    let clone = session.json("sb3_vm_state", json!({})).await["targets"][3].take();
    assert_eq!((&clone["variables"]["hp"], &clone["lists"]["bag"]), (&json!(9), &json!(["a", 2, true])));
}

#[tokio::test]
async fn a_poke_reaches_machine_code_in_the_middle_of_a_frame() {
    let sprite = "proc spin { until stop == \"now\" { last = items[1] + 1; } last = items[1] + 1; } onflag { spin; }";
    let session = play("var stop = 0; var last = 0; list items = [1];", sprite).await;
    assert_eq!(session.json("sb3_vm_run", json!({"patience": 0.005})).await["framesRun"], 0);
    let poke = json!({"variables": {"name": "stop", "value": "NOW"}, "lists": {"name": "items", "items": ["41"]}});
    session.json("sb3_vm_poke", poke).await;
    let state = run(&session, 5).await;
    assert_eq!((global(&state, "last"), &state["idle"], &state["runaway"]), (&json!(42), &json!(true), &Value::Null));
}
