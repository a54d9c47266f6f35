//! `greenflag assimilate`, on a small spec of our own.

mod stand_in;

use std::{io::Cursor, process::Command};

use rmcp::model::{ReadResourceRequestParams, ResourceContents};
use serde_json::{Value, json};
use tokio::{io::AsyncReadExt, net::TcpSocket};

use self::stand_in::StandIn;
use crate::{
    harness::{Sandbox, Session, assert_has},
    http::HttpServer,
};

const SPEC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/grading-api.yaml");
const ID: &str = "123e4567-e89b-12d3-a456-426614174000";

fn configure<'a>(command: &'a mut Command, base: &str, args: &[&str]) -> &'a mut Command {
    command.arg("assimilate").args(args).env("ASSIM_SPEC", SPEC).env("ASSIM_BASE", base).env_remove("ASSIM_KEY")
}

async fn connect(base: &str, args: &[&str]) -> Session {
    Session::start_with((), |command| configure(command, base, args)).await
}

async fn start(mode: &str) -> (StandIn, Session) {
    let api = StandIn::start().await;
    let session = connect(&api.base, &["--mode", mode]).await;
    (api, session)
}

#[tokio::test]
async fn each_mode_lets_nothing_else_through() {
    let construct = || json!({"construct_uuid": ID});
    let calls = [
        ("get_system_logs", json!({"offset": 5}), "GET /system/logs?offset=5"),
        ("get_application_render_queue", json!({}), "GET /application/render"),
        ("get_constructs_current", json!({}), "GET /constructs/current"),
        ("get_construct", json!({"construct_uuid": ID, "Level": "A&B"}), "GET /constructs/ID?Level=A%26B"),
        (
            "do_application_project_enter",
            json!({"projectID": "é #2?"}),
            "POST /application/project/enter/%C3%A9%20%232%3F",
        ),
        ("do_application_player_enter_slot", json!({"slot_idx": 3}), "POST /application/player/enterslot/3"),
        ("new_application_render_queue_item", json!({}), "PUT /application/render/new"),
        ("do_application_render_snapshot", json!({}), "POST /application/tools/image"),
        ("add_construct", json!({}), "POST /constructs/new"),
        ("select_construct", construct(), "POST /constructs/ID"),
        ("set_construct", json!({"construct_uuid": ID, "name": "A"}), "PUT /constructs/ID"),
        ("move_construct", json!({"construct_uuid__path": ID}), "PATCH /constructs/ID"),
        ("delete_construct", construct(), "DELETE /constructs/ID"),
        ("do_application_shutdown", json!({}), "POST /application/shutdown"),
        ("do_application_render_lut", json!({}), "POST /application/tools/lut"),
        ("set_everything_blank", json!({}), "PUT /wipe"),
    ];
    for (args, allowed) in [(&[][..], 4), (&["--mode", "safe"], 12), (&["--mode", "full"], 16)] {
        let api = StandIn::start().await;
        let session = connect(&api.base, args).await;
        let listed = session.client.list_all_tools().await.unwrap();
        assert_eq!(listed.len(), allowed);
        for (tool, arguments, line) in &calls[..allowed] {
            assert_has(&session.text(tool, arguments.clone()).await, "Success (200 OK), with no content.");
            assert_eq!(api.take_one().line.replace("/APIV2", "").replace(ID, "ID"), *line);
            let marks = listed.iter().find(|listed| listed.name == *tool).unwrap().annotations.clone().unwrap();
            assert_eq!(marks.read_only_hint, Some(line.starts_with("GET")));
        }
        for (tool, arguments, _) in &calls[allowed..] {
            assert_has(&session.error(tool, arguments.clone()).await, "--mode");
        }
        assert!(api.take().is_empty());
    }
}

#[tokio::test]
async fn arguments_that_touch_files_need_full_mode() {
    let (queue, snapshot) = ("new_application_render_queue_item", "do_application_render_snapshot");
    let risky = [(queue, json!({"delete_existing_media": true})), (snapshot, json!({"file": "a.png"}))];
    let (api, session) = start("safe").await;
    for (tool, arguments) in risky.iter().cloned().chain([(queue, json!({"delete_existing_media": "TRUE"}))]) {
        assert_has(&session.error(tool, arguments).await, "needs `--mode full`");
    }
    session.error(snapshot, json!({"File": "a.png"})).await;
    assert!(api.take().is_empty());
    assert!(!json!(session.client.list_all_tools().await.unwrap()).to_string().contains("delete_existing_media"));
    session.text(queue, json!({"delete_existing_media": false})).await;
    assert_eq!(api.take_one().body, json!({"delete_existing_media": false}));
    session.text(snapshot, json!({"file": ""})).await;
    assert_eq!(api.take_one().body, json!({}));

    let (api, session) = start("full").await;
    for (tool, arguments) in risky {
        session.text(tool, arguments.clone()).await;
        assert_eq!(api.take_one().body, arguments);
    }
}

#[tokio::test]
async fn bad_path_values_are_never_sent() {
    let (api, session) = start("full").await;
    assert_has(&session.error("do_application_player_enter_slot", json!({"index": 1})).await, "`slot_idx` is required");
    session.error("do_application_player_enter_slot", json!({"slot_idx": ID})).await;
    let templates = ["{construct_uuid}", "%7Bid%7D", "<id>", ":construct_uuid"];
    let routes = ["", " ", ".", "..", "%2e%2e", "../system", "a%2Fb", "a\\b", "a\nb", "current", "NEW", "%6Eew"];
    for value in templates.into_iter().chain(routes).map(Value::from).chain([Value::Null]) {
        assert_has(&session.error("select_construct", json!({"construct_uuid": value})).await, "`construct_uuid`");
    }
    assert_has(&session.error("get_construct", json!({"construct_uuid": "current"})).await, "get_constructs_current");
    assert!(api.take().is_empty());
    session.text("do_application_project_enter", json!({"projectID": "new"})).await;
    assert_eq!(api.take_one().line, "POST /APIV2/application/project/enter/new");
}

#[tokio::test]
async fn bodies_are_checked_against_the_whole_schema() {
    let (api, session) = start("full").await;
    let body = |shot: Value| json!({"name": "A", "acess_version": 1.3, "shots": [{"inputs": [{"input": shot}]}]});
    let arguments = |shot: Value| {
        let mut arguments = body(shot);
        arguments["construct_uuid"] = ID.into();
        arguments
    };
    for (shot, problem) in [
        (json!({"extension": "exr"}), "Did you mean `extention`?"),
        (json!({"extention": "gif"}), "`shots[0].inputs[0].input.extention` cannot be"),
        (json!({"offset": {"y": "up"}}), "offset.y` must be a number"),
        (json!({"controls": [{"value": {"r": 1}}]}), "value.a` is required"),
        (json!({"controls": [{"value": []}]}), "must be one of boolean, number, object"),
    ] {
        assert_has(&session.error("set_construct", arguments(shot)).await, problem);
    }
    assert_has(&session.error("do_application_render_lut", json!({"uuid": "shot 1"})).await, "`uuid` must match");
    assert_has(&session.error("set_construct", json!({"construct_uuid": ID})).await, "`name` is required");
    assert!(api.take().is_empty());

    let controls = json!([{"type": "Color", "value": {"r": 1, "a": 0.5}}, {"value": true}, {"value": 2}]);
    let shot = json!({"offset": {"y": 1}, "audio": {"items": ["a.wav"]}, "controls": controls});
    session.text("set_construct", arguments(shot.clone())).await;
    assert_eq!(api.take_one().body, body(shot));
    session.text("move_construct", json!({"construct_uuid__path": "from", "construct_uuid": ID})).await;
    let seen = api.take_one();
    assert_eq!((&*seen.line, seen.body), ("PATCH /APIV2/constructs/from", json!({"construct_uuid": ID})));
    session.text("new_application_render_queue_item", json!({})).await;
    assert_eq!(api.take_one().body, Value::Null);
}

#[tokio::test]
async fn the_listing_is_flat_and_the_whole_schema_is_a_resource() {
    let (_api, session) = start("full").await;
    let listing = json!(session.client.list_all_tools().await.unwrap()).to_string();
    for word in ["$ref", "$defs", "oneOf", "anyOf", "x-stoplight", "\"type\":["] {
        assert!(!listing.contains(word), "{word}");
    }
    let uri = "assimilate://schemas/set_construct";
    assert_has(&listing, uri);
    let resource = session.client.read_resource(ReadResourceRequestParams::new(uri)).await.unwrap();
    let ResourceContents::TextResourceContents { text, .. } = &resource.contents[0] else { panic!("{resource:?}") };
    let schema: Value = text.parse().unwrap();
    assert_eq!(schema["$defs"]["shot"]["properties"]["inputs"]["items"]["properties"]["input"]["$ref"], "#/$defs/shot");
    assert_eq!(schema["$defs"]["control"]["properties"]["value"]["anyOf"][2]["required"], json!(["r", "a"]));
}

#[tokio::test]
async fn replies_are_read_by_their_content() {
    let (api, session) = start("full").await;
    let png = |width, height, padding| {
        let mut bytes = Vec::new();
        let picture = image::RgbImage::from_pixel(width, height, [200, 0, 0].into());
        picture.write_to(&mut Cursor::new(&mut bytes), image::ImageFormat::Png).unwrap();
        [bytes, vec![0; padding]].concat()
    };
    api.answer(200, png(4, 2, 0));
    assert_eq!(session.image("do_application_render_snapshot", json!({})).await.get_pixel(3, 1).0, [200, 0, 0]);
    api.answer(200, png(3136, 20, 4 << 20));
    assert_eq!(session.image("do_application_render_snapshot", json!({})).await.dimensions(), (1568, 10));
    api.answer(200, "LUT_3D_SIZE 2");
    assert_eq!(session.text("do_application_render_lut", json!({})).await, "LUT_3D_SIZE 2");
    api.answer(200, "[1, 2]");
    assert_eq!(session.json("get_application_render_queue", json!({})).await, json!([1, 2]));
    api.answer(200, json!({"slots": (0..50_000).collect::<Value>()}).to_string());
    assert_eq!(session.json("get_constructs_current", json!({})).await["shortened"]["trueLengths"]["/slots"], 50_000);
    api.answer(200, "line\n".repeat(50_000));
    let log = session.text("get_system_logs", json!({})).await;
    assert!(log.len() <= 50_000 && log.contains("`offset`"));
}

#[tokio::test]
async fn failures_are_explained_and_never_retried() {
    let (api, session) = start("safe").await;
    let fault = r#"{"error": {"code": 4, "message": "No project", "details": "Open one"}}"#;
    for (status, body, advice) in
        [(400, fault, "No project: Open one"), (403, "", "ASSIM_KEY"), (503, "busy", "busy"), (307, "", "not followed")]
    {
        api.answer(status, body);
        assert_has(&session.error("add_construct", json!({})).await, advice);
        api.take_one();
    }

    // A socket that is bound but not listening refuses connections.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let session = connect(&socket.local_addr().unwrap().to_string(), &["--mode", "safe"]).await;
    assert_has(&session.error("add_construct", json!({})).await, "enable the HTTP server in System Settings");
    let listener = socket.listen(8).unwrap();
    let crash = async { listener.accept().await.unwrap().0.read_u8().await.unwrap() };
    let (error, _) = tokio::join!(session.error("add_construct", json!({})), crash);
    assert_has(&error, "may have made the change");
    assert!(tokio::time::timeout(std::time::Duration::from_millis(50), listener.accept()).await.is_err());
}

#[tokio::test]
async fn settings_come_from_the_environment_and_then_a_file() {
    let (api, host) = (StandIn::start().await, StandIn::start().await);
    host.answer(200, std::fs::read(SPEC).unwrap());
    let session = Session::start_with((), |command| {
        let text = format!("\u{feff}ASSIM_KEY=\"k$y\"\r\nASSIM_SPEC={0}/api.yaml\r\nASSIM_BASE={0}\r\n", host.base);
        std::fs::write(command.get_current_dir().unwrap().join(".env"), text).unwrap();
        configure(command, &format!("{}/", api.base), &[]).env_remove("ASSIM_SPEC")
    })
    .await;
    session.text("get_constructs_current", json!({})).await;
    let (call, download) = (api.take_one(), host.take_one());
    assert_eq!((&*call.line, call.key.as_deref()), ("GET /APIV2/constructs/current", Some("k$y")));
    assert_eq!((&*download.line, download.key), ("GET /APIV2/api.yaml", None));
}

#[tokio::test]
async fn tags_narrow_the_list_and_the_calls() {
    let api = StandIn::start().await;
    let sandbox = Sandbox::new();
    let list = |args: &[&str]| configure(&mut sandbox.command(&[]), &api.base, args).arg("--list").output().unwrap();
    let output = list(&["--mode", "full", "--tags", "system"]);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "get_system_logs\nset_everything_blank\n");
    assert_has(&String::from_utf8_lossy(&output.stderr), "POST /wipe is left out: its body is not JSON");
    assert_has(&String::from_utf8_lossy(&list(&["--tags", "project"]).stderr), "Did you mean `Projects`?");
    let session = connect(&api.base, &["--tags", "System,Application"]).await;
    assert_has(&session.error("get_constructs_current", json!({})).await, "--tags");
    assert!(api.take().is_empty());
}

#[test]
fn a_broken_spec_is_a_clear_error() {
    let sandbox = Sandbox::new();
    let with_body = |schemas: &str| {
        let body = "{content: {application/json: {schema: {$ref: '#/s/a'}}}}";
        format!("openapi: 3.0.0\npaths: {{/a: {{put: {{operationId: a, requestBody: {body}}}}}}}\ns: {schemas}")
    };
    for (text, problem) in [
        ("<html>".to_owned(), "no `openapi` key"),
        (with_body("{}"), "in PUT /a: the $ref `#/s/a` names nothing"),
        (with_body("{a: {$ref: '#/s/a'}}"), "leads back to itself"),
        (with_body("{a: {allOf: [{$ref: '#/s/a'}]}}"), "nest more than"),
    ] {
        sandbox.write("api.yaml", text);
        let output = sandbox.command(&["assimilate", "--list"]).env("ASSIM_SPEC", "api.yaml").output().unwrap();
        assert_has(&String::from_utf8_lossy(&output.stderr), problem);
    }
}

#[tokio::test]
async fn http_works_with_and_without_sessions() {
    let api = StandIn::start().await;
    api.answer(200, r#"{"name": "Reel 1"}"#);
    let server = HttpServer::start(|command| configure(command, &api.base, &[])).await;
    for session in [server.connect().await, server.connect_with(crate::http::sessionless()).await.unwrap()] {
        assert_eq!(session.json("get_constructs_current", json!({})).await["name"], "Reel 1");
        assert_has(&session.error("add_construct", json!({})).await, "--mode safe");
        assert_eq!(api.take_one().line, "GET /APIV2/constructs/current");
    }
    assert_has(&Sandbox::new().run(&["--list-tools"]).unwrap(), "sb3_vm_run");
    assert!(!Sandbox::new().run(&["--list-tools"]).unwrap().contains("construct"));
}
