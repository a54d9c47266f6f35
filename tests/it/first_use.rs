//! What a model does when it has read only the instructions and the default tool list.

use serde_json::{Value, json};

use crate::harness::{Session, assert_has};

const GAME: &str = "\
when flag clicked
broadcast (start v)
forever
broadcast (tick v)
if <key (space v) pressed?> then
change x by (7)
end
end

when flag clicked
wait (60) seconds";

async fn started() -> Session {
    let session = Session::start().await;
    session.json("sb3_new_project", json!({"sprite": "Cat"})).await;
    session.json("sb3_write_scripts", json!({"target": "Cat", "text": GAME})).await;
    session.json("sb3_vm_green_flag", json!({})).await;
    session
}

fn broadcasts(reply: &Value) -> Vec<&str> {
    let events = reply["events"].as_array().unwrap().iter();
    events.filter(|event| event["type"] == "broadcast").map(|event| event["name"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn the_instructions_name_only_tools_that_exist() {
    let session = Session::start().await;
    let tools = session.client.list_all_tools().await.unwrap();
    let instructions = session.client.peer_info().unwrap().instructions.clone().unwrap();
    let words = instructions.split(|c: char| !c.is_alphanumeric() && c != '_');
    let named: Vec<_> = words.filter(|word| word.starts_with("sb3_")).collect();
    assert!(named.contains(&"sb3_share_project"));
    for name in named {
        assert!(tools.iter().any(|tool| tool.name == name), "{name}");
    }
}

#[tokio::test]
async fn a_broadcast_in_every_frame_does_not_hide_the_others() {
    let session = started().await;
    let reply =
        session.json("sb3_vm_run", json!({"frames": 200, "inputs": {"frame": 1, "key": "space", "down": true}})).await;
    assert_eq!(broadcasts(&reply), ["start", "tick", "tick"]);
    assert!(reply["repeatedBroadcasts"]["tick"].as_u64().unwrap() >= 200, "{reply}");
    let all = session.json("sb3_vm_run", json!({"frames": 20, "maxEvents": 100})).await;
    assert_eq!(broadcasts(&all).len(), 20);
}

#[tokio::test]
async fn another_tools_name_for_a_parameter_is_taken() {
    let session = started().await;
    session.json("sb3_vm_poke", json!({"sprites": [{"name": "Cat", "x": 100}]})).await;
    session.json("sb3_vm_input", json!({"keys": [{"key": "space", "down": true}]})).await;
    session.json("sb3_vm_run", json!({"frames": 4, "inputs": [{"frame": 3, "key": "space", "isDown": false}]})).await;
    assert_eq!(session.json("sb3_vm_state", json!({"sprite": "Cat"})).await["targets"][0]["x"], 114);
    assert_eq!(session.json("sb3_get_target", json!({"target": "Cat"})).await["name"], "Cat");
    let twice = json!({"target": "Cat", "sprite": "costume1"});
    assert_has(&session.error("sb3_remove_costume", twice).await, "Unknown parameter `sprite`");
}

#[tokio::test]
async fn coverage_and_threads_show_blocks_as_text() {
    let session = started().await;
    session.json("sb3_vm_run", json!({"frames": 2})).await;
    let coverage = session.json("sb3_vm_coverage", json!({})).await;
    assert_eq!(coverage["partlyRan"][0]["missed"][0]["text"], "change x by (7)");
    assert_eq!(session.json("sb3_vm_threads", json!({})).await["threads"][1]["text"], "wait (60) seconds");
}

#[tokio::test]
async fn a_file_name_gets_its_extension() {
    let session = started().await;
    let saved = session.json("sb3_save_project", json!({"path": "game"})).await;
    assert!(saved["saved"].as_str().unwrap().ends_with("game.sb3"), "{saved}");
}

#[tokio::test]
async fn markup_that_scratch_cannot_draw_is_refused() {
    let session = started().await;
    let sprite = |root: &str| json!({"name": "Dot", "svg": format!("{root}<circle r='9'/></svg>")});
    assert_has(&session.error("sb3_add_sprite", sprite("<svg>")).await, "viewBox");
    session.json("sb3_add_sprite", sprite("<svg viewBox='-9 -9 18 18'>")).await;
}

#[tokio::test]
async fn a_question_past_the_answers_stays_open() {
    let session = started().await;
    let text = "when flag clicked\nask [one] and wait\nask [two] and wait";
    session.json("sb3_write_scripts", json!({"target": "Cat", "text": text})).await;
    session.json("sb3_vm_green_flag", json!({})).await;
    assert_eq!(session.json("sb3_vm_run", json!({"answers": ["1"]})).await["question"], "two");
}

#[tokio::test]
async fn a_new_name_in_a_menu_is_told_how_to_be_a_variable() {
    let session = started().await;
    let write = |name| json!({"target": "Cat", "text": format!("when flag clicked\nswitch costume to ({name})")});
    assert_has(&session.text("sb3_write_scripts", write("level")).await, "(level :: variables)");
    session.json("sb3_write_scripts", write("level :: variables")).await;
    assert!(session.json("sb3_get_target", json!({"name": "Stage"})).await["variables"].get("level").is_some());
}

#[tokio::test]
async fn text_that_no_font_has_draws_a_warning() {
    let session = started().await;
    let sprite = |name| json!({"name": name, "svg": format!("<svg viewBox='0 0 9 9'><text>{name}</text></svg>")});
    assert_has(session.json("sb3_add_sprite", sprite("🚩")).await["warning"].as_str().unwrap(), "no 🚩");
    assert_eq!(session.json("sb3_add_sprite", sprite("Žя")).await.get("warning"), None);
}
