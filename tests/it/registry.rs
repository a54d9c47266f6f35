use serde_json::{Value, json};

use crate::harness::{GAME, Sandbox, Session, assert_has};

#[tokio::test]
async fn the_default_list_fits_every_host() {
    let tools = Session::start_with((), |command| command).await.client.list_all_tools().await.unwrap();
    assert!((1..=40).contains(&tools.len()), "{} tools", tools.len());
    assert!(json!(tools).to_string().len() <= 32_000);
}

#[tokio::test]
async fn every_tool_is_listed_once_with_a_flat_schema() {
    fn check(schema: &Value, place: &str) {
        assert!(schema["type"].is_string(), "{place} has no single type");
        assert!(["$ref", "oneOf", "anyOf", "allOf"].iter().all(|key| schema.get(key).is_none()), "{place}");
        if schema["type"] == "array" {
            check(&schema["items"], place);
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            check(property, &format!("{place}.{name}"));
        }
    }
    let session = Session::start().await;
    let tools = session.client.list_all_tools().await.unwrap();
    let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
    assert_eq!(session.sandbox.run(&["--list-tools"]).unwrap().lines().collect::<Vec<_>>(), names);
    for tool in &tools {
        assert_eq!(names.iter().filter(|&&name| name == tool.name).count(), 1, "{}", tool.name);
        check(&tool.schema_as_json_value(), &tool.name);
    }
}

#[tokio::test]
async fn toolsets_come_from_the_flag_or_the_environment() {
    let core = Session::start_with((), |command| command).await;
    assert_has(&core.error("sb3_vm_seed", json!({})).await, "--toolsets core,sb3");
    core.json("open_project", json!({"path": GAME})).await;
    let wider = Session::start_with((), |command| command.env("GREENFLAG_TOOLSETS", "core,sb3")).await;
    wider.json("sb3_vm_seed", json!({})).await;
    assert_has(&Sandbox::new().run(&["--toolsets", "sb4"]).unwrap_err(), "sb3");
}

#[test]
fn the_server_ends_quietly_with_its_input() {
    assert_eq!(Sandbox::new().run(&[]).unwrap(), "");
}
