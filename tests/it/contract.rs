//! Holds the registry to the tools of scratch-unified-mcp, whose clients must keep working.

use std::{env, fs};

use serde_json::Value;

use crate::harness::Session;

/// Whether a parameter of this `schema` takes what a client sends for the contract's `parameter`.
fn takes(schema: &Value, parameter: &Value) -> bool {
    let theirs = parameter["type"].as_str().unwrap().trim_end_matches("|null");
    let is_json = parameter["note"].as_str().is_some_and(|note| note.starts_with("JSON string"));
    let type_fits = match (theirs, schema["type"].as_str().unwrap()) {
        ("integer", "number" | "string") => true,
        ("string", "array" | "object") => is_json,
        (theirs, ours) => theirs == ours,
    };
    let choices = parameter["enum"].as_array().zip(schema["enum"].as_array());
    type_fits && choices.is_none_or(|(theirs, ours)| theirs.iter().all(|choice| ours.contains(choice)))
}

#[tokio::test]
#[ignore = "needs GREENFLAG_CONTRACT, the path of tools.json"]
async fn every_tool_takes_the_parameters_of_the_contract() {
    let contract: Value = fs::read_to_string(env::var("GREENFLAG_CONTRACT").unwrap()).unwrap().parse().unwrap();
    let promised = contract["tools"].as_array().unwrap();
    assert!(!promised.is_empty());
    let listed = Session::start().await.client.list_all_tools().await.unwrap();
    let mut faults = Vec::new();
    for tool in promised {
        let (name, parameters) = (tool["name"].as_str().unwrap(), tool["params"].as_array().unwrap());
        let Some(schema) = listed.iter().find(|it| it.name == name).map(|it| it.schema_as_json_value()) else {
            faults.push(format!("{name} is not listed"));
            continue;
        };
        for parameter in parameters {
            let key = parameter["name"].as_str().unwrap();
            match schema["properties"].get(key) {
                None => faults.push(format!("{name} lacks {key}")),
                Some(ours) if !takes(ours, parameter) => faults.push(format!("{name}: {ours} refuses {parameter}")),
                Some(_) => {}
            }
        }
        for key in schema["required"].as_array().into_iter().flatten() {
            if !parameters.iter().any(|it| it["name"] == *key && it["required"] == true) {
                faults.push(format!("{name} requires {key}, which clients may leave out"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
