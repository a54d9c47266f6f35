use greenflag_mcp::{Reply, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Client, call, connect, server};

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Order {
    /// Whose order
    /// it is.
    customer_id: String,
    #[schemars(range(min = 1, max = 9))]
    count: Option<u32>,
    serial: Option<u32>,
    weight: Option<f64>,
    #[serde(default)]
    urgent: bool,
    size: Option<Size>,
    lines: Option<Vec<Line>>,
    anything: Option<Value>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Size {
    /// A documented variant is a schema of its own until it is flattened.
    Small,
    Large,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Line {
    item: String,
    gift: Option<bool>,
}

async fn shop() -> Client {
    connect(server(vec![Tool::new("order", "Echoes.", |_, order: Order, _| Ok(Reply::json(json!(order))))])).await
}

#[tokio::test]
async fn the_listed_schema_is_flat() {
    let tool = shop().await.list_all_tools().await.unwrap().remove(0);
    let line = json!({"type": "object", "required": ["item"],
        "properties": {"item": {"type": "string"}, "gift": {"type": "boolean"}}});
    let mut schema = tool.schema_as_json_value();
    schema["properties"]["size"]["enum"].as_array_mut().unwrap().sort_by_key(Value::to_string);
    assert_eq!(
        schema,
        json!({"type": "object", "required": ["customerId"], "properties": {
            "customerId": {"type": "string", "description": "Whose order it is."},
            "count": {"type": "integer", "minimum": 1, "maximum": 9},
            "serial": {"type": "integer", "minimum": 0},
            "weight": {"type": "number"},
            "urgent": {"type": "boolean", "default": false},
            "size": {"type": "string", "enum": ["large", "small"]},
            "lines": {"type": "array", "items": line},
            "anything": {"type": "string"},
        }})
    );
    assert_eq!(
        json!(tool.annotations),
        json!({"readOnlyHint": false, "destructiveHint": false, "openWorldHint": false})
    );
}

#[tokio::test]
async fn near_forms_are_taken() {
    let client = shop().await;
    let lines = |item: &str| json!([{"item": item, "gift": null}]);
    for (name, given, taken) in [
        ("customerId", json!(104), json!("104")),
        ("customerId", json!(104.0), json!("104")),
        ("customerId", json!(""), json!("")),
        ("count", json!("5"), json!(5)),
        ("count", json!(5.0), json!(5)),
        ("count", json!(""), Value::Null),
        ("weight", json!(" 1.5"), json!(1.5)),
        ("urgent", json!("True"), json!(true)),
        ("urgent", Value::Null, json!(false)),
        ("size", json!(""), Value::Null),
        ("lines", json!(r#"[{"item": "tea"}]"#), lines("tea")),
        ("lines", json!(r#"{"item": "tea"}"#), lines("tea")),
        ("lines", json!({"item": "tea"}), lines("tea")),
        ("lines", json!(["tea"]), lines("tea")),
        ("lines", json!("1"), lines("1")),
        ("lines", json!("["), lines("[")),
        ("anything", json!([1, "2", null]), json!([1, "2", null])),
    ] {
        let mut arguments = json!({"customerId": "a"});
        arguments[name] = given.clone();
        let echo: Value = call(&client, "order", arguments).await.unwrap().parse().unwrap();
        assert_eq!(echo[name], taken, "{name}: {given}");
    }
}

#[tokio::test]
async fn errors_name_the_parameter_and_the_way_out() {
    let client = shop().await;
    for (name, given, expected) in [
        ("customer_id", json!("a"), "Unknown parameter `customer_id`. Did you mean `customerId`?"),
        ("zzz", json!(1), "Unknown parameter `zzz`. Choose from: customerId, count,"),
        ("customerId", Value::Null, "`customerId` is required. Whose order it is."),
        ("customerId", json!([]), "`customerId` must be a string, not []."),
        ("count", json!(1.5), "`count` must be an integer, not 1.5."),
        ("count", json!(0), "`count` must be at least 1, not 0."),
        ("count", json!("10"), "`count` must be at most 9, not 10."),
        ("serial", json!(1u64 << 40), "`serial`: invalid value"),
        ("size", json!("smal"), "`size` cannot be \"smal\". Did you mean `small`?"),
        ("lines", json!("[{"), "`lines` must be an array, not broken JSON (EOF"),
        ("lines", json!([{"item": "a", "gif": true}]), "Unknown parameter `lines[0].gif`. Did you mean `gift`?"),
    ] {
        let mut arguments = json!({"customerId": "a"});
        arguments[name] = given;
        let error = call(&client, "order", arguments).await.unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    let all = call(&client, "order", json!({"count": "x", "urgent": 3})).await.unwrap_err();
    assert_eq!(all.lines().count(), 3, "{all}");
}

#[tokio::test]
async fn a_schema_made_at_run_time_is_enforced() {
    let schema = || json!({"type": "object", "properties": {"slot": {"type": "integer"}, "body": {"type": "object"}}});
    let tool = Tool::with_schema("get", "Echoes.", schema, |_, arguments, _| Ok(Reply::json(arguments)));
    let client = connect(server(vec![tool])).await;
    let echo = call(&client, "get", json!({"slot": "2", "body": r#"{"a": null}"#})).await;
    assert_eq!(echo.unwrap(), r#"{"slot":2,"body":{"a":null}}"#);
    assert!(call(&client, "get", json!({"index": 2})).await.unwrap_err().contains("slot, body"));
}
