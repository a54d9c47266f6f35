use std::sync::Arc;

use greenflag_playtest::{Engine, Player, State};
use greenflag_sb3::Project;
use serde_json::{Value, json};

/// In its first frame, it adds 1 to `held` 100,000 times if space is down.
fn counter() -> Player {
    let blocks = json!({
        "flag": {"opcode": "event_whenflagclicked", "topLevel": true, "next": "loop"},
        "loop": {"opcode": "control_forever", "inputs": {"SUBSTACK": [2, "count"]}},
        "count": {"opcode": "data_changevariableby", "fields": {"VARIABLE": ["held", "held"]},
            "inputs": {"VALUE": [2, "pressed"]}},
        "pressed": {"opcode": "sensing_keypressed", "inputs": {"KEY_OPTION": [1, [10, "space"]]}},
    });
    let stage = json!({"isStage": true, "name": "Stage", "variables": {"held": ["held", 0]}, "blocks": blocks});
    let mut player = Player::new(&Project::from_json(json!({"targets": [stage]})).unwrap(), Engine::default());
    let scenario = json!({"passesPerFrame": 100_000, "inputs": [{"frame": 1, "key": "space"}]});
    player.start(&serde_json::from_value(scenario).unwrap()).unwrap();
    player
}

fn held(player: &Player) -> Value {
    json!(State::of(&player.vm))["targets"][0]["variables"]["held"].take()
}

#[test]
fn a_tap_lasts_through_an_interrupted_frame_and_no_longer() {
    let mut player = counter();
    player.vm.set_interrupt(Some(Arc::new(|_| true)));
    assert_eq!(player.run(5, false, |_, _| Ok::<_, ()>(false)), Ok(0));
    player.vm.set_interrupt(None);
    assert!(player.step() && player.step());
    assert_eq!((player.vm.frame(), held(&player)), (2, json!(100_000)));
}
