use greenflag_mcp::{NoArgs, REPLY_LIMIT, Reply, Tool};
use rmcp::model::CallToolResult;
use serde_json::{Value, json};

use crate::{connect, request, server, text};

async fn received(reply: impl Fn() -> Reply + Send + Sync + 'static) -> CallToolResult {
    let client = connect(server(vec![Tool::new("get", "", move |_, NoArgs {}, _| Ok(reply()))])).await;
    let result = client.call_tool(request("get", json!({}))).await.unwrap();
    let length: usize = result.content.iter().filter_map(|block| block.as_text()).map(|block| block.text.len()).sum();
    assert!(length <= REPLY_LIMIT, "{length} bytes");
    result
}

#[tokio::test]
async fn each_kind_has_its_envelope() {
    let plain = received(|| Reply::text("hi")).await;
    assert_eq!((text(&plain), &plain.structured_content), ("hi", &Some(json!({"result": "hi"}))));
    let list = received(|| Reply::json(json!([1]))).await;
    assert_eq!((text(&list), &list.structured_content), ("[1]", &Some(json!({"result": "[1]"}))));
    let object = received(|| Reply::object(json!({"a": 1})).with_image(b"png", "image/png")).await;
    assert_eq!((text(&object), &object.structured_content), (r#"{"a":1}"#, &Some(json!({"a": 1}))));
    assert_eq!(json!(object.content[1]), json!({"type": "image", "data": "cG5n", "mimeType": "image/png"}));
}

#[tokio::test]
async fn long_json_loses_only_its_longest_parts() {
    let value = || json!({"big": vec![7; 200_000], "text": "é\"".repeat(90_000), "small": [1, 2, 3], "last": true});
    let result = received(move || Reply::object(value()).paging("Pass `offset`.")).await;
    let reply: Value = text(&result).parse().unwrap();
    assert_eq!(
        reply["shortened"],
        json!({"places": 2, "trueLengths": {"/big": 200_000, "/text": 180_000}, "hint": "Pass `offset`."})
    );
    assert_eq!((&reply["small"], &reply["last"]), (&json!([1, 2, 3]), &json!(true)));
    assert!(reply["big"].as_array().unwrap().iter().all(|item| item == 7));
    assert!(text(&result).len() > REPLY_LIMIT * 9 / 10);
    assert_eq!(result.structured_content, Some(reply));
}

#[tokio::test]
async fn json_of_any_shape_fits_and_says_it_was_shortened() {
    let table = |count: usize, key: &str, item: Value| -> Value {
        (0..count).map(|index| (format!("{index}{key}"), item.clone())).collect()
    };
    for value in [
        json!(vec![vec!["item"; 300]; 300]),
        table(20_000, "", json!(0)),
        table(3, &"\u{1}".repeat(60_000), json!(vec![0; 30_000])),
        table(32, "", table(32, "", table(32, "", json!(0)))),
    ] {
        let result = received(move || Reply::json(value.clone())).await;
        text(&result).parse::<Value>().unwrap();
        assert!(result.content.last().unwrap().as_text().unwrap().text.contains(r#""shortened":"#));
    }
}

#[tokio::test]
async fn long_text_ends_at_a_line_with_its_true_length() {
    let result = received(|| Reply::text("línea\n".repeat(20_000))).await;
    let (kept, note) = text(&result).rsplit_once('\n').unwrap();
    assert!(kept.ends_with("línea") && note.contains("of 140000 bytes"), "{note}");
}
