use greenflag_spy::Project;
use serde_json::{Value, json};

use crate::{code, run};

fn project(blocks: Vec<Value>) -> Project {
    let script = blocks.into_iter().rev().fold(Value::Null, |next, mut block| {
        block["next"] = next;
        block
    });
    let files = json!([{"name": "main", "scripts": [{"spec": "event_start", "next": script}]}]);
    Project::from_json(&json!({"files": files, "variables": ["v"], "lists": ["xs"]}).to_string()).unwrap()
}

/// Serves on the loopback interface, and hides any sound player so that the test is silent.
const SETTING: &str = r#"
import http.server, os, threading
os.environ.update(PATH="", no_proxy="*")
class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"[1]")
    do_GET = do_POST = answer
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
import json, sys
for name, program in json.load(sys.stdin):
    open("data", "w").write("[1]")
    address = f"http://127.0.0.1:{server.server_port}"
    try:
        exec(program, {"__name__": "__main__", "__file__": "program.py", "address": address})
    except BaseException as error:
        print("failed:", name, repr(error))
"#;

#[test]
fn all_160_kinds_of_block_run() {
    let python = |code: &str| json!({"__block__": {"spec": "py_expr", "values": {"code": code}}});
    let listing = Project::default().block_types(None);
    let ids: Vec<_> = listing.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert_eq!(ids.len(), 160);
    let program = |&id: &&str| {
        let mut values = json!({
            "url": python("address"), "path": "data", "secs": "0.01", "beats": "0.01", "seq": python("[1]"), "item": "1",
            "rows": python("[[1]]"), "d": "{'name': 1}", "obj": "'a'", "cond": "True", "data": "1",
        });
        match id {
            "op_div" | "op_floordiv" | "op_mod" => values["b"] = "2".into(),
            "file_list" | "file_makedir" => values["path"] = ".".into(),
            "text_fprint" | "text_fstring" => values = json!({"msg": "{v}", "t": "{v}"}),
            "py_do" => values["code"] = "1".into(),
            _ => {}
        }
        let stop = json!({"spec": "control_break"});
        let mut block = json!({"spec": id, "values": values, "fields": {"var": "v", "list": "xs"}});
        if ["control_forever", "control_while"].contains(&id) {
            block["branches"] = json!([stop]);
        }
        let setup = json!({"spec": "list_add", "fields": {"list": "xs"}, "values": {"item": "1"}});
        json!([
            id,
            code(&project(vec![
                setup,
                json!({"spec": "control_repeat", "values": {"times": "1"}, "branches": [block]})
            ]))
        ])
    };
    let Some(output) = run(SETTING, &ids.iter().map(program).collect::<Value>().to_string()) else { return };
    let failures: Vec<_> =
        output.lines().filter_map(|line| line.split_once("failed: ")).map(|(_, rest)| rest).collect();
    assert_eq!(failures, ["control_stop_all SystemExit(0)", "py_raise Exception('something went wrong')"]);
}

#[test]
fn a_file_from_the_graphical_editor_runs_and_keeps_what_we_do_not_know() {
    let read = |spec: &str| json!({"__block__": {"spec": spec}});
    let file = json!({
        "theme": "dark", "variables": ["high score"], "var_init": {"high score": "5"},
        "functions": [{"name": "add on", "params": ["n"], "returns": false}],
        "files": [{"name": "main", "scripts": [
            {"spec": "event_start", "next": {"spec": "event_broadcast", "fields": {"msg": "go"}, "next":
                {"spec": "from_the_future", "glow": 1, "next": {"spec": "text_print2", "values": {"a": "is", "b": read("var::high score")}}}}},
            {"spec": "event_receive", "fields": {"msg": "go"}, "next": {"spec": "func::add on", "values": {"p0": 2}}},
            {"spec": "func::add on::def", "next":
                {"spec": "var_change", "fields": {"var": "high score"}, "values": {"val": read("param::add on::n")}}},
            {"spec": "py_raise"},
        ]}],
    });
    let project = Project::from_json(&file.to_string()).unwrap();
    let saved = project.to_json();
    assert!(["\"theme\":\"dark\"", "from_the_future", "\"glow\":1"].iter().all(|part| saved.contains(part)));
    if let Some(output) = run(&code(&project), "") {
        assert_eq!(output, "is 7");
    }
}

#[test]
fn scripts_may_be_longer_than_json_parsers_like() {
    let nested = |depth| {
        format!(
            r#"{{"files":[{{"scripts":[{}null{}]}}]}}"#,
            r#"{"spec":"control_pass","next":"#.repeat(depth),
            "}".repeat(depth)
        )
    };
    let check = move || {
        assert_eq!(Project::from_json(&nested(990)).unwrap().tabs[0].block_count(), 990);
        assert!(Project::from_json(&nested(100_000)).unwrap_err().to_string().contains("nests more than"));
    };
    std::thread::Builder::new().stack_size(greenflag_sb3::STACK_SIZE).spawn(check).unwrap().join().unwrap();
}

#[test]
fn other_files_are_refused() {
    for text in ["", "[]", r#"{"targets": []}"#, r#"{"files": 3}"#, r#"{"files": [{"scripts": [7]}]}"#] {
        assert!(Project::from_json(text).is_err(), "{text}");
    }
}
