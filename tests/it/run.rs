use std::fs;

use serde_json::{Value, json};

use crate::harness::{GAME, PROBE, Sandbox, assert_has, probe_with_items};

const SCENARIO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/star-catcher.scenario.json");

fn report(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.run(&[&["run", "--json"], args].concat()).unwrap().parse().unwrap()
}

#[test]
fn the_example_scenario_scores_and_leaves_a_picture() {
    let sandbox = Sandbox::new();
    let summary = sandbox.run(&["run", GAME, "--scenario", SCENARIO, "--screenshot", "stage.png"]).unwrap();
    assert_has(&summary, "score = 7");
    assert_eq!(image::image_dimensions(sandbox.path("stage.png")).unwrap(), (480, 360));
}

#[test]
fn a_run_depends_on_the_seed_and_not_on_the_tier() {
    let sandbox = Sandbox::new();
    let compiled = report(&sandbox, &[GAME]);
    assert_eq!(compiled["framesRun"], 300);
    assert_eq!(compiled, report(&sandbox, &[GAME, "--no-jit"]));
    assert_ne!(compiled, report(&sandbox, &[GAME, "--seed", "2"]));
}

#[test]
fn until_idle_waits_for_the_scenarios_inputs() {
    let sandbox = Sandbox::new();
    assert_eq!(report(&sandbox, &[PROBE, "--until-idle"])["framesRun"], 21);
    let inputs = json!([{"frame": 50, "key": "1"}, {"frame": 3, "key": "space"}, {"frame": 40, "key": "1"}]);
    sandbox.write("s.json", json!({"answers": ["Ada", 7], "inputs": inputs}).to_string());
    let report = report(&sandbox, &[PROBE, "--until-idle", "--scenario", "s.json"]);
    let answers = report["events"].as_array().unwrap().iter().filter(|event| event["type"] == "answer");
    let answers: Value = answers.map(|event| json!([event["frame"], event["text"]])).collect();
    assert_eq!(answers, json!([[41, "Ada"], [51, "7"]]));
    assert_eq!((&report["framesRun"], &report["targets"][0]["variables"]["held"]), (&json!(51), &json!(1)));
}

#[test]
fn the_trace_and_pictures_follow_the_scenario() {
    let sandbox = Sandbox::new();
    sandbox.write("p.json", probe_with_items(40));
    sandbox.write("s.json", "\u{feff}{\"frames\": 3,\r\n\"screenshots\": [2]}");
    let report =
        report(&sandbox, &["p.json", "--scenario", "s.json", "--trace", "out/t.jsonl", "--screenshots", "out"]);
    assert_eq!(report["targets"][0]["lists"]["items"].as_array().unwrap().len(), 40);
    let trace = fs::read_to_string(sandbox.path("out/t.jsonl")).unwrap();
    assert_eq!(trace.lines().count(), 3);
    assert_eq!(
        trace.lines().last().unwrap().parse::<Value>().unwrap(),
        json!({"frame": 3, "threads": 1, "targets": [
            {"name": "Stage", "vars": {"held": 0, "roll": 628}, "lists": {"items": {"length": 40, "hash": 3_847_599_197_u32}}},
            {"name": "Probe", "direction": 93},
        ]})
    );
    assert!(sandbox.path("out/frame-2.png").exists() && !sandbox.path("out/frame-3.png").exists());
}

#[test]
fn bad_input_fails_with_its_cause() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["run", "missing.sb3"]).unwrap_err(), "missing.sb3");
    assert_has(&sandbox.run(&["run", GAME, "--screenshot", "a.bmp"]).unwrap_err(), ".png or .jpg");
    for (scenario, cause) in [
        ("{", "line 1"),
        (r#"{"frame": 1}"#, "`frames`"),
        (r#"{"inputs": [{"frame": 1, "key": "rigth arrow"}]}"#, "\"rigth arrow\" is not a key"),
        (r#"{"inputs": [{"frame": 0, "key": "a"}]}"#, "the first frame is 1"),
        (r#"{"inputs": [{"frame": 1, "mouse": {}, "down": true}]}"#, "inside `mouse`"),
    ] {
        sandbox.write("s.json", scenario);
        assert_has(&sandbox.run(&["run", GAME, "--scenario", "s.json"]).unwrap_err(), cause);
    }
    sandbox.write("p.json", probe_with_items(0));
    assert_has(&sandbox.run(&["run", "p.json", "--trace", "./p.json"]).unwrap_err(), "is an input");
    assert_eq!(fs::read_to_string(sandbox.path("p.json")).unwrap(), probe_with_items(0));
}

#[test]
fn json_has_each_say_even_if_it_repeats() {
    let sandbox = Sandbox::new();
    let mut project: Value = probe_with_items(0).parse().unwrap();
    project["targets"][1]["blocks"]["turn"] = json!({"opcode": "looks_say", "inputs": {"MESSAGE": [1, [10, "hi"]]}});
    sandbox.write("p.json", project.to_string());
    let report = report(&sandbox, &["p.json", "--until-idle"]);
    assert_eq!(report["events"].as_array().unwrap().iter().filter(|event| event["type"] == "say").count(), 20);
}

#[test]
fn completions_name_the_commands() {
    assert_has(&Sandbox::new().run(&["completions", "fish"]).unwrap(), "decompile");
}
