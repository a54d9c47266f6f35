//! Holds the registry to the tools of scratch-unified-mcp, whose clients must keep working.

use std::{env, fs, io::Write};

use rmcp::model::CallToolResult;
use serde_json::{Value, json};

use crate::harness::Session;

/// Names a file, in which the other tests note the shape of each reply.
const REPLY_LOG: &str = "GREENFLAG_REPLY_LOG";

pub fn note_reply(tool: &str, result: &CallToolResult) {
    let Some(log) = env::var_os(REPLY_LOG).filter(|_| result.is_error != Some(true)) else { return };
    let body: Option<Value> = result.content[0].as_text().and_then(|text| text.text.parse().ok());
    let record = body.as_ref().map(|body| body.get(0).unwrap_or(body)).and_then(Value::as_object);
    let line = json!({
        "tool": tool,
        "keys": record.map(|record| record.keys().collect::<Vec<_>>()),
        "isObject": body.is_some() && result.structured_content == body,
    });
    let mut log = fs::OpenOptions::new().create(true).append(true).open(log).unwrap();
    log.write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn contract() -> Value {
    fs::read_to_string(env::var("GREENFLAG_CONTRACT").unwrap()).unwrap().parse().unwrap()
}

/// The keys that a reply always has, from a description such as `json [{id, fields: {a, b}, note?}]`.
fn promised_keys(returns: &str, types: &Value) -> Vec<String> {
    let shape = returns.strip_prefix("json ").or(returns.strip_prefix("object ")).unwrap_or_default();
    let shape = shape.trim_start_matches('[');
    let name = shape.split(|c: char| !c.is_alphanumeric()).next().unwrap();
    let Some(members) = types[name].as_str().unwrap_or(shape).strip_prefix('{') else { return Vec::new() };
    let (mut depth, mut outermost) = (0, String::new());
    for c in members.chars() {
        depth += i32::from("{[(".contains(c)) - i32::from("}])".contains(c));
        match depth {
            ..0 => break,
            0 if !"}])".contains(c) => outermost.push(c),
            _ => {}
        }
    }
    let keys = outermost.split(',').map(|member| member.split(':').next().unwrap().trim());
    keys.filter(|key| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_'))
        .map(String::from)
        .collect()
}

#[test]
#[ignore = "needs GREENFLAG_CONTRACT, and the GREENFLAG_REPLY_LOG of a run of the other tests"]
fn every_tool_was_called_by_a_test_and_returned_its_keys() {
    let log = fs::read_to_string(env::var(REPLY_LOG).unwrap()).unwrap();
    let replies: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    let (contract, mut faults, mut checked) = (contract(), Vec::new(), 0);
    for tool in contract["tools"].as_array().unwrap() {
        let (name, returns) = (tool["name"].as_str().unwrap(), tool["returns"].as_str().unwrap());
        let keys = promised_keys(returns, &contract["types"]);
        checked += keys.len();
        let lacks = |reply: &Value| -> Vec<&String> {
            keys.iter().filter(|key| !reply["keys"].as_array().is_some_and(|has| has.contains(&json!(key)))).collect()
        };
        // Some tools have a second, shorter form for a miss, so the fullest reply counts.
        match replies.iter().filter(|reply| reply["tool"] == name).min_by_key(|reply| lacks(reply).len()) {
            None => faults.push(format!("no test calls {name} with success")),
            Some(reply) if !lacks(reply).is_empty() => faults.push(format!("{name} lacks {:?}", lacks(reply))),
            Some(reply) if returns.starts_with("object") != reply["isObject"] => {
                faults.push(format!("{name} has the wrong structured content"));
            }
            Some(_) => {}
        }
    }
    assert!(faults.is_empty() && checked >= 398, "{checked} keys\n{}", faults.join("\n"));
}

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
    let contract = contract();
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
