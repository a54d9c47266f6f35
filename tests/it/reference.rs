//! Tool schemas are public interface, so a change to one must show in a diff. `GREENFLAG_UPDATE=1` rewrites the files.

use std::{env, fmt::Write, fs, path::Path};

use serde_json::{Value, json};

use crate::harness::Session;

const TOOLSETS: [(&str, &str); 5] = [
    ("core", "The default: make, playtest, save and publish."),
    ("sb3", "Single blocks, more debugging, git, cloud variables and studios. It also has every tool of `core`."),
    ("project", "[goboscript](goboscript.md)."),
    ("social", "[The Scratch community](site.md)."),
    ("spy", "[Python](python.md)."),
];

async fn listed(toolsets: &str) -> Vec<Value> {
    let session = Session::start_with((), |command| command.args(["--toolsets", toolsets])).await;
    session.client.list_all_tools().await.unwrap().iter().map(|tool| json!(tool)).collect()
}

fn assert_file_is(path: &str, content: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if env::var_os("GREENFLAG_UPDATE").is_some() {
        fs::write(&file, content).unwrap();
    }
    let stored = fs::read_to_string(file).unwrap();
    let difference = stored.lines().zip(content.lines()).find(|(old, new)| old != new);
    assert!(stored.lines().eq(content.lines()), "{path} is stale; test with GREENFLAG_UPDATE=1: {difference:?}");
}

fn escaped(text: &Value) -> String {
    text.as_str().unwrap_or_default().replace('<', "&lt;").replace('|', "\\|").replace('*', "\\*")
}

fn kind(schema: &Value) -> String {
    match (schema["enum"].as_array(), schema["type"].as_str().unwrap()) {
        (Some(choices), _) => choices.iter().map(|it| format!("`{}`", escaped(it))).collect::<Vec<_>>().join(", "),
        (None, "array") => format!("list of {}", kind(&schema["items"])),
        (None, kind) => kind.to_owned(),
    }
}

fn write_parameters(page: &mut String, schema: &Value, prefix: &str) {
    for (name, parameter) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let (mark, meaning) = (if is_required { "" } else { "?" }, escaped(&parameter["description"]));
        writeln!(page, "| `{prefix}{name}{mark}` | {} | {} |", kind(parameter), meaning.replace('\n', " ")).unwrap();
        write_parameters(page, parameter.get("items").unwrap_or(parameter), &format!("{prefix}{name}."));
    }
}

fn write_tool(page: &mut String, tool: &Value) {
    let hints =
        [("readOnlyHint", " Read-only."), ("destructiveHint", " Destructive."), ("openWorldHint", " Open-world.")];
    let hints: String = hints.iter().filter(|(hint, _)| tool["annotations"][hint] == true).map(|it| it.1).collect();
    let description = tool["description"].as_str().unwrap();
    let (summary, example) = description.split_once('\n').unwrap_or((description, ""));
    writeln!(page, "\n### {}\n\n{}{hints}", tool["name"].as_str().unwrap(), escaped(&json!(summary))).unwrap();
    if !example.is_empty() {
        writeln!(page, "\n```text\n{example}\n```").unwrap();
    }
    let mut rows = String::new();
    write_parameters(&mut rows, &tool["inputSchema"], "");
    if !rows.is_empty() {
        write!(page, "\n| Parameter | Type | Meaning |\n|---|---|---|\n{rows}").unwrap();
    }
}

#[tokio::test]
async fn the_schemas_are_those_of_the_snapshot() {
    let snapshot = serde_json::to_string_pretty(&listed("all").await).unwrap();
    assert_file_is("tests/fixtures/tools.json", &(snapshot + "\n"));
}

#[tokio::test]
async fn the_tool_reference_is_current() {
    let mut page = "# Tool reference\n\n\
        Every tool as clients see it, under the first [toolset](mcp.md#choosing-tools) that has it. `?` marks an optional\n\
        parameter. `GREENFLAG_UPDATE=1 cargo test --workspace reference` makes this page from the registry.\n"
        .to_owned();
    let mut remaining = listed("all").await;
    for (toolset, purpose) in TOOLSETS {
        writeln!(page, "\n## {toolset}\n\n{purpose}").unwrap();
        let members = listed(toolset).await;
        remaining.extract_if(.., |tool| members.contains(tool)).for_each(|tool| write_tool(&mut page, &tool));
    }
    assert_eq!(remaining, [] as [Value; 0], "these are in no toolset");
    assert_file_is("docs/tools.md", &page);
}
