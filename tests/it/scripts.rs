use serde_json::{Value, json};

use crate::harness::{GAME, Sandbox, Session, assert_has};

const BOWL: &str = "\
when green flag clicked
set [score v] to (0)
go to x: (0) y: (-150)
forever
  if <key (right arrow v) pressed?> then
    change x by (8)
  end
end
";

const APPLE: &str = "\
when flag clicked
hide
forever
  create clone of (myself v)
  wait (0.5) seconds
end

when I start as a clone
go to x: (pick random (-200) to (200)) y: (170)
show
repeat until <(y position) < (-170)>
  change y by (-6)
  if <touching (Bowl v)?> then
    change [score v] by (1)
    delete this clone
  end
end
delete this clone";

async fn with_bowl() -> Session {
    let session = Session::start_with((), |command| command).await;
    session.json("sb3_new_project", json!({"sprite": "Bowl"})).await;
    let reply = session.json("sb3_write_scripts", json!({"target": "Bowl", "text": BOWL})).await;
    assert_eq!(reply, json!({"target": "Bowl", "scripts": 1, "created": {"variables": ["score"]}}));
    session
}

async fn eval(session: &Session, arguments: Value) -> Value {
    session.json("sb3_vm_eval", arguments).await["value"].take()
}

#[tokio::test]
async fn a_game_is_built_played_and_seen_in_seven_calls() {
    let session = with_bowl().await;
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"><circle cx="15" cy="15" r="15" fill="red"/></svg>"#;
    session.json("sb3_add_sprite", json!({"name": "Apple", "svg": svg})).await;
    session.json("sb3_write_scripts", json!({"target": "Apple", "text": APPLE})).await;
    session.json("sb3_vm_load", json!({})).await;
    session.json("sb3_vm_green_flag", json!({})).await;
    let until = json!({"condition": "<(score) = (2)>", "seconds": 60, "screenshot": true});
    let stage = session.image("sb3_vm_run_until", until).await;
    assert!(stage.pixels().filter(|pixel| pixel.0 == [255, 0, 0]).count() > 500);

    assert_eq!(eval(&session, json!({"text": "(score)"})).await, 2);
    let falling = eval(&session, json!({"text": "y position", "target": "Apple", "clone": 1})).await;
    assert!(falling.as_f64().unwrap() < 170.0 && falling != 0, "{falling}");
    assert_has(&session.error("sb3_vm_eval", json!({"text": "(x position)"})).await, "pass `target`");
}

#[tokio::test]
async fn scripts_are_read_edited_replaced_and_undone() {
    let session = with_bowl().await;
    let read = async || session.text("sb3_read_scripts", json!({"target": "Bowl"})).await;
    session.json("sb3_edit_scripts", json!({"target": "Bowl", "old": "by (8)", "new": "by (12)"})).await;
    assert_eq!(read().await, BOWL.replace("(8)", "(12)"));

    let refusal =
        session.error("sb3_write_scripts", json!({"target": "Bowl", "text": "shwo\nhdie", "mode": "replace"})).await;
    assert_has(&refusal, "line 2, column 1: unknown block `hdie`. The nearest block is `hide`");
    let reply =
        session.json("sb3_write_scripts", json!({"target": "Bowl", "text": "pen down", "mode": "replace"})).await;
    assert_eq!((&reply["extensionsEnabled"], read().await.as_str()), (&json!(["pen"]), "pen down\n"));

    session.json("sb3_undo", json!({})).await;
    session.json("sb3_undo", json!({})).await;
    assert_eq!(read().await, BOWL);
}

#[tokio::test]
async fn pages_add_up_to_the_whole_text() {
    let session = with_bowl().await;
    let long = format!("when this sprite clicked\n{}say [{}]\n", "say [é]\n".repeat(7000), "é".repeat(30_000));
    session.json("sb3_write_scripts", json!({"target": "Bowl", "text": long})).await;
    let mut text = String::new();
    loop {
        let page = session.text("sb3_read_scripts", json!({"target": "Bowl", "offset": text.len()})).await;
        let Some((shown, footer)) = page.split_once("\nShown up to") else {
            break assert!(text + &page == format!("{BOWL}\n{long}"));
        };
        text += shown;
        assert!(footer.ends_with(&format!("offset: {}", text.len())), "{footer}");
    }
}

#[tokio::test]
async fn blocks_run_in_the_live_vm() {
    let session = with_bowl().await;
    session.json("sb3_vm_load", json!({})).await;
    assert_eq!(session.json("sb3_vm_eval", json!({"text": "set x to (30)"})).await["finished"], true);
    assert_eq!(eval(&session, json!({"text": "((x position) * (2))"})).await, 60);

    let looping = json!({"text": "repeat (50)\nchange x by (1)\nend", "target": "Bowl"});
    assert_eq!(session.json("sb3_vm_eval", looping).await["finished"], false);
    let run = session.json("sb3_vm_run_until", json!({"condition": "(x position) > (40)", "target": "Bowl"})).await;
    assert_eq!((&run["reached"], &run["framesRun"]), (&json!(true), &json!(10)));
    let run = session.json("sb3_vm_run_until", json!({"condition": "<(score) > (0)>", "frames": 3})).await;
    assert_eq!(run["reached"], false);

    assert_has(&session.error("sb3_vm_eval", json!({"text": "(scor)"})).await, "Did you mean `score`?");
    assert_has(&session.error("sb3_vm_run_until", json!({"condition": "show"})).await, "must be one condition");
}

#[tokio::test]
async fn the_guide_is_a_resource() {
    let session = Session::start().await;
    let request = rmcp::model::ReadResourceRequestParams::new("greenflag://notation");
    assert_has(&json!(session.client.read_resource(request).await.unwrap()).to_string(), "```scratchblocks");
}

#[tokio::test]
async fn the_command_prints_what_the_tool_reads() {
    let (sandbox, session) = (Sandbox::new(), Session::open(GAME).await);
    // As git's textconv, it is given a temporary file of any name.
    sandbox.write("blob", std::fs::read(GAME).unwrap());
    let all = sandbox.run(&["scripts", "blob"]).unwrap();
    assert_has(&all, "when green flag clicked\n");
    assert_eq!(all, session.text("sb3_read_scripts", json!({})).await);
    let stage = sandbox.run(&["scripts", GAME, "--target", "Stage"]).unwrap();
    assert_eq!(stage, session.text("sb3_read_scripts", json!({"target": "Stage"})).await);
    assert_has(&sandbox.run(&["scripts", GAME, "--target", "Stgae"]).unwrap_err(), "Did you mean `Stage`?");
}
