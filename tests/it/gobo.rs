//! The `project_*` tools, and the `build` and `decompile` commands.

use std::{
    fs,
    io::{Cursor, Read, Write},
    net::TcpListener,
    thread,
};

use serde_json::{Value, json};

use crate::{
    harness::{GAME, Sandbox, Session, assert_has},
    site::{self, Person},
};

const RED: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg" width="48" height="36"><path d="M0 0h48v36H0z" fill="red"/></svg>"#;

/// A tenth of a second of silence.
fn wav() -> Vec<u8> {
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x20\x03\0\0";
    [b"RIFF\x44\x03\0\0".as_slice(), format, &[128; 800]].concat()
}

async fn new_project() -> Session {
    let session = Session::start().await;
    let made = session.json("project_new", json!({"path": "game"})).await;
    assert_eq!((&made["sprites"], &made["is_active"]), (&json!(["main", "stage"]), &json!(true)));
    session
}

#[tokio::test]
async fn a_build_is_opened_for_playtesting_unless_that_would_lose_edits() {
    let session = new_project().await;
    assert_has(&session.error("project_summary", json!({})).await, "Call project_build first");
    assert_eq!(session.json("project_build", json!({})).await["opened"], true);
    session.json("sb3_vm_load", json!({})).await;
    session.json("sb3_vm_green_flag", json!({})).await;
    assert_has(&session.text("sb3_vm_run", json!({"frames": 1})).await, "Hello, World!");

    session.text("sb3_add_sprite", json!({"name": "Extra"})).await;
    assert_has(session.json("project_build", json!({})).await["output"].as_str().unwrap(), "unsaved edits");
    assert_has(&session.text("sb3_project_info", json!({})).await, "Extra");
    assert_eq!(session.json("project_build", json!({"discard": true})).await["opened"], true);

    let summary = session.json("project_summary", json!({})).await;
    assert_eq!(
        (&summary["total_blocks"], &summary["stale"], &summary["warnings"]),
        (&json!(2), &json!(false), &json!([]))
    );
    session.sandbox.write("game/assets/spare.svg", RED);
    session.sandbox.write("game/main.gs", "costumes \"assets/blank.svg\";\nonflag { sya 1; }");
    assert_has(&session.error("project_build", json!({})).await, "main.gs:2:10");
    let summary = session.json("project_summary", json!({})).await;
    assert_eq!(summary["stale"], true);
    assert_has(&summary["warnings"].to_string(), "spare.svg");
}

#[tokio::test]
async fn projects_are_listed_selected_closed_and_remembered() {
    let session = new_project().await;
    assert_has(&session.error("project_new", json!({"path": "game"})).await, "not empty");
    assert_has(&session.error("project_open", json!({"path": "."})).await, "Use project_new");
    session.json("project_new", json!({"path": "other", "published_project_id": 123})).await;
    assert_eq!(session.json("project_select", json!({"path": "./game/"})).await["is_active"], true);
    assert_has(&session.text("project_close", json!({"path": "other"})).await, "files left on disk");
    assert_has(&session.error("project_info", json!({"path": "other"})).await, "is not open");

    let (data, other) = (session.sandbox.path("data"), session.sandbox.path("other"));
    let later =
        Session::start_with((), |it| it.args(["--toolsets", "project"]).env("SCRATCH_MCP_DATA_DIR", data)).await;
    assert_eq!(later.json("project_info", json!({})).await["name"], "game");
    assert_eq!(later.json("project_open", json!({"path": other})).await["published_project_id"], "123");
    assert_eq!(later.json("project_list", json!({})).await["projects"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn assets_are_added_and_removed_and_names_never_make_paths() {
    let session = new_project().await;
    let name = "../../a\"; b";
    let added = session.json("project_add_costume", json!({"sprite": "main", "svg": RED, "name": name})).await;
    assert_eq!(added["path"], "assets/_.._a_; b.svg");
    assert_has(
        &session.error("project_add_costume", json!({"sprite": "main", "svg": RED, "name": name})).await,
        "already",
    );
    assert_has(
        &session.error("project_add_costume", json!({"sprite": "stage", "svg": "<p>", "name": "x"})).await,
        "not an SVG",
    );
    assert_has(&session.error("project_list_assets", json!({"sprite": "../game/main"})).await, "There is no sprite");
    session.sandbox.write("blank.svg", RED);
    let clash = json!({"sprite": "main", "file": "blank.svg", "name": "x"});
    assert_has(&session.error("project_add_costume", clash).await, "exists and differs");
    session.sandbox.write("pop.wav", wav());
    session.json("project_add_sound", json!({"sprite": "main", "file": "pop.wav"})).await;
    session.text("project_remove_asset", json!({"sprite": "main", "kind": "costume", "name": "blank"})).await;

    let listed = session.json("project_list_assets", json!({"sprite": "main"})).await;
    assert_eq!((&listed["costumes"], &listed["sounds"][0]["exists"]), (&json!([added]), &json!(true)));
    session.json("project_build", json!({})).await;
    let built = greenflag_sb3::Project::open(&session.sandbox.path("game/game.sb3")).unwrap();
    let main = built.target("main").unwrap();
    assert_eq!((main.costumes()[0].name.as_str(), main.sounds()[0].sample_count), (name, 800.0));
}

#[tokio::test]
async fn saving_asks_creates_once_and_then_overwrites() {
    let site = site::website();
    let refusing = site::log_in_with(&site, Person::answering(|| false)).await;
    refusing.json("project_new", json!({"path": "game"})).await;
    refusing.error("project_save_to_cloud", json!({"confirm": true})).await;
    assert!(site.state().projects.is_empty());

    let session = site::log_in(&site).await;
    session.json("project_new", json!({"path": "game"})).await;
    assert_has(&session.error("project_set_thumbnail", json!({})).await, "not on the site yet");
    let id: u64 =
        session.json("project_save_to_cloud", json!({})).await["project_id"].as_str().unwrap().parse().unwrap();
    assert_has(&session.only_question(), "Title: \"game\"");
    assert!(!site.state().project(id).thumbnail.is_empty());

    session.sandbox.write("red.svg", RED);
    session.json("project_set_thumbnail", json!({"file": "red.svg"})).await;
    assert_has(&session.only_question(), "replace the thumbnail");
    assert_eq!(session.json("project_save_to_cloud", json!({"visibility": "public"})).await["created"], false);
    assert_has(&session.only_question(), "It will be shared");
    let mut state = site.state();
    let saved = state.project(id);
    assert!(saved.is_shared);
    assert_has(&String::from_utf8_lossy(&saved.content), "Hello, World!");
    assert_eq!(image::load_from_memory(&saved.thumbnail).unwrap().into_rgb8().get_pixel(5, 5).0, [255, 0, 0]);
}

#[tokio::test]
async fn a_download_is_never_the_place_that_a_save_overwrites() {
    let site = site::website();
    let original = site.state().add_slide_show("pico", 2);
    site.state().project(original).is_shared = true;
    let session = site::log_in(&site).await;
    let reply = session.json("project_download", json!({"path": "copy", "project_id": original})).await;
    assert_eq!((&reply["compiles"], &reply["project"]["published_project_id"]), (&json!(true), &Value::Null));
    let id: u64 =
        session.json("project_save_to_cloud", json!({})).await["project_id"].as_str().unwrap().parse().unwrap();
    assert_eq!(site.state().project(id).remix_of, Some(original));

    assert_has(&session.error("project_download", json!({"path": "copy", "sb3_path": GAME})).await, "not empty");
    let onto_itself = json!({"path": "copy", "sb3_path": "copy/copy.sb3", "overwrite": true});
    assert_has(&session.error("project_download", onto_itself).await, "would replace");
}

#[tokio::test]
async fn every_page_of_help_has_text_and_its_examples_build() {
    let session = new_project().await;
    assert_eq!(session.json("project_check_toolchain", json!({})).await["ready"], true);
    let page = async |page: &str| session.text("project_goboscript_docs_help", json!({"page": page})).await;
    for name in page("").await.lines().filter_map(|line| line.strip_prefix("- ")) {
        assert!(page(name).await.lines().count() > 4, "{name}");
    }
    assert_has(&page("language/blocks/motion").await, "| `goto X, Y;` | go to x: (X) y: (Y) |");
    assert_has(
        &session.error("project_goboscript_docs_help", json!({"page": "language/list"})).await,
        "language/lists",
    );

    let sandbox = &session.sandbox;
    fs::create_dir(sandbox.path("game/lib")).unwrap();
    sandbox.write("game/lib/helpers.gs", "");
    sandbox.write("game/words.txt", "a\n");
    sandbox.write("game/assets/pop.wav", wav());
    let text = session.text("project_editing_guide", json!({})).await + &page("language/all").await;
    let examples: Vec<_> = text.split("```goboscript\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() > 15);
    for example in examples {
        sandbox.write("game/main.gs", format!("costumes \"assets/blank.svg\" as \"first\";\n{example}"));
        let output = session.json("project_build", json!({})).await["output"].to_string();
        assert!(!output.contains("warning"), "{output}");
    }
}

#[test]
fn a_game_plays_the_same_after_decompiling_and_building() {
    let sandbox = Sandbox::new();
    sandbox.run(&["decompile", GAME, "game"]).unwrap();
    assert_has(&sandbox.run(&["decompile", GAME, "game"]).unwrap_err(), "--overwrite");
    sandbox.run(&["build", "game"]).unwrap();
    let trace = |project| {
        sandbox.run(&["run", project, "--frames", "100", "--trace", "trace"]).unwrap();
        fs::read_to_string(sandbox.path("trace")).unwrap()
    };
    assert_eq!(trace(GAME), trace("game/game.sb3"));

    #[cfg(unix)]
    {
        fs::remove_file(sandbox.path("game/game.sb3")).unwrap();
        std::os::unix::fs::symlink(sandbox.path("trace"), sandbox.path("game/game.sb3")).unwrap();
        assert_has(&sandbox.run(&["build", "game"]).unwrap_err(), "leads out of the project's folder");
    }
}

#[test]
fn the_standard_library_is_fetched_once_or_taken_from_a_folder() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("std-2.1.0/math.gs", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(b"%define PI 3").unwrap();
    let release = zip.finish().unwrap().into_inner();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let (mut stream, mut request) = (listener.accept().unwrap().0, [0; 4096]);
        let length = stream.read(&mut request).unwrap();
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", release.len()).unwrap();
        stream.write_all(&release).unwrap();
        String::from_utf8_lossy(&request[..length]).into_owned()
    });

    let sandbox = Sandbox::new();
    sandbox.write("red.svg", RED);
    sandbox.write("stage.gs", "%include std/math\ncostumes \"red.svg\";\nvar pi = PI;");
    let build = |folder: &str| {
        let output = sandbox.command(&["build"]).env("GREENFLAG_STD_URL", &url).env("GOBOSCRIPT_STD", folder).output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    };
    assert_has(&build(""), "Built");
    assert_has(&server.join().unwrap(), "GET /v2.1.0.zip");
    assert_has(&build(""), "Built");
    fs::rename(sandbox.path("data/goboscript-std/2.1.0"), sandbox.path("copy")).unwrap();
    assert_has(&build(""), "set GOBOSCRIPT_STD");
    assert_has(&build("copy"), "Built");
}
