//! The `spy_*` tools.

use std::{fs, process::Command};

use serde_json::json;

use crate::harness::{Session, assert_has};

/// A server with a new project open, and `variables` in its environment.
async fn start(variables: &[(&str, &str)]) -> Session {
    let session =
        Session::start_with((), |command| command.args(["--toolsets", "all"]).envs(variables.iter().copied())).await;
    assert_has(&session.text("spy_open_project", json!({"path": "app.spy"})).await, "Created a new project at");
    session
}

fn has_python() -> bool {
    let found = Command::new("python3").arg("-V").output().is_ok_and(|output| output.status.success());
    assert!(found || std::env::var_os("GREENFLAG_REQUIRE_PYTHON").is_none(), "there is no Python");
    if !found {
        eprintln!("skipped: there is no Python");
    }
    found
}

async fn write(session: &Session, source: &str) -> String {
    session.text("spy_write_python", json!({"source": source})).await
}

#[tokio::test]
async fn everything_but_running_works_without_python() {
    let session = start(&[("PATH", ""), ("GREENFLAG_PYTHON", "")]).await;
    let source = "import requests\nlives = 3\nif lives > 1:\n    print(lives + bonus)\ndel lives\n";
    let reply = write(&session, source).await;
    assert_has(&reply, "in the 'main' tab (1 chunks kept as plain Python).\nnotes: 3 of 4 statements");
    assert_has(&reply, "packages this needs: requests");
    assert_eq!(session.text("spy_read_code", json!({})).await, source);
    assert_has(
        &session.text("spy_read_blocks", json!({})).await,
        "    if ((lives) > [1]) then\n        print ((lives) + [bonus])\n    end",
    );

    assert_eq!(
        session.text("spy_set_variable", json!({"name": "bonus", "value": 2})).await,
        "variable bonus is ready."
    );
    session.text("spy_set_variable", json!({"name": "lives", "value": "9"})).await;
    session.text("spy_set_variable", json!({"name": "bag", "kind": "list"})).await;
    assert_has(&session.error("spy_set_variable", json!({"name": "a", "value": "two words"})).await, "\"two words\"");
    assert_has(&session.text("spy_read_code", json!({})).await, "import requests\nbonus = 2\nlives = 9\n");
    assert_has(
        &session.text("spy_project_overview", json!({})).await,
        "variables: score=0, lives=9, bonus=2\nlists: things, bag",
    );

    assert_has(&session.text("spy_write_python", json!({"source": "pass", "replace": false})).await, "'main2'");
    assert_eq!(session.text("spy_delete_file", json!({"file": "main2"})).await, "Removed the tab main2");
    assert_has(&session.error("spy_read_code", json!({"file": "main2"})).await, "no tab named");
    assert_has(&session.text("spy_list_block_types", json!({"category": "lists"})).await, "== Lists ==\n  list_add ");
    assert_eq!(session.text("spy_list_block_types", json!({"category": "packages"})).await, "nothing here");
    assert_has(&session.error("spy_run", json!({})).await, "No Python was found");
}

#[tokio::test]
async fn no_file_or_tab_is_lost() {
    let session = start(&[]).await;
    let read = |name| fs::read_to_string(session.sandbox.path(name)).unwrap();
    write(&session, "print(1)").await;
    assert_has(&session.error("spy_write_python", json!({"source": "print(("})).await, "syntax error on line 1");
    session.sandbox.write("other.spy", "not json");
    assert_has(&session.error("spy_open_project", json!({"path": "other.spy"})).await, "Cannot open");
    assert_eq!(session.text("spy_read_code", json!({})).await, "print(1)\n");
    write(&session, "print(2)").await;
    assert!(read("main.py").starts_with("print(2)\n"));
    assert_eq!(read("other.spy"), "not json");

    session.sandbox.write("main.py", read("main.py").replace("(2)", "(3)"));
    assert_has(&write(&session, "print(4)").await, "not generated here: main.py");
    assert!(read("main.py").starts_with("print(3)\n"));
    session.sandbox.write("mine.py", "x=1");
    assert_has(&session.text("spy_import_python_file", json!({"path": "mine.py"})).await, "'mine' tab");
    assert_eq!(read("mine.py"), "x=1");
    assert_has(&session.text("spy_open_project", json!({"path": "app.spy"})).await, "with 2 tab(s).");
    if has_python() {
        assert_has(&session.text("spy_run", json!({})).await, "output:\n4");
    }
}

#[tokio::test]
async fn a_run_is_limited_and_gets_no_credentials() {
    if !has_python() {
        return;
    }
    let session = start(&[("SCRATCH_PASS", "made-up"), ("ASSIM_TOKEN", "made-up")]).await;
    write(&session, "import os\nprint(input(), 'made-up' in os.environ.values())\nraise SystemExit('bye')").await;
    assert_eq!(session.text("spy_run", json!({"stdin": "é"})).await, "exit code 1\n\noutput:\né False\n\nerrors:\nbye");

    // The child listens for as long as it lives.
    let source = r#"
import subprocess, sys, time
child = "import socket, time; s = socket.create_server(('127.0.0.1', 0)); print(s.getsockname()[1]); time.sleep(60)"
print("x" * 1_000_000)
subprocess.Popen([sys.executable, "-c", child]).wait()
"#;
    write(&session, source).await;
    let reply = session.text("spy_run", json!({"timeout": 6})).await;
    assert!(
        reply.starts_with("The program was still running") && reply.contains("bytes left out") && reply.len() < 21_000
    );
    let port: u16 = reply.lines().last().unwrap().parse().unwrap();
    std::net::TcpListener::bind(("127.0.0.1", port)).expect("the child has ended");
}

const MAKE_WHEEL: &str = r#"
import zipfile
with zipfile.ZipFile("tiny_greeter-1.0-py3-none-any.whl", "w") as wheel:
    wheel.writestr("tiny_greeter.py", "def greet(name, times=1, end='!'):\n    return name * times + end\n")
    wheel.writestr("tiny_greeter-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny-greeter\nVersion: 1.0\n")
    wheel.writestr("tiny_greeter-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
    wheel.writestr("tiny_greeter-1.0.dist-info/RECORD", "")
"#;

#[tokio::test]
async fn a_package_is_installed_for_the_project_and_its_blocks_are_used() {
    if !has_python() {
        return;
    }
    let session = start(&[("PIP_NO_INDEX", "1"), ("PIP_FIND_LINKS", ".")]).await;
    for name in ["--pre", "./here", "a.whl", "a b", "a @ file:///b", "a==1; b"] {
        assert_has(
            &session.error("spy_install_package", json!({"name": name, "confirm": true})).await,
            "not a package name",
        );
    }
    assert_has(&session.error("spy_install_package", json!({"name": "tiny-greeter"})).await, "confirm: true");
    assert!(!session.sandbox.path("app.venv").exists());
    write(&session, MAKE_WHEEL).await;
    assert_eq!(session.text("spy_run", json!({})).await, "exit code 0");

    let source = "from tiny_greeter import greet\nprint(greet(\"ho\", 2))\n";
    write(&session, source).await;
    let reply = session.text("spy_install_package", json!({"name": "tiny-greeter==1.0", "confirm": true})).await;
    assert_has(&reply, "Added 1 blocks for tiny_greeter.");
    assert!(session.sandbox.path("app.venv").exists());
    assert_has(&session.text("spy_list_packages", json!({})).await, "greeter");
    assert_has(&session.text("spy_read_blocks", json!({})).await, "(tiny_greeter.greet name [ho] times [2] end [!])");
    assert_has(&session.text("spy_run", json!({})).await, "hoho!");

    let remove = || session.text("spy_remove_package_blocks", json!({"module": "tiny_greeter"}));
    assert_eq!(remove().await, "Removed the blocks for tiny_greeter");
    assert_eq!(remove().await, "There are no blocks for tiny_greeter");
    assert_eq!(session.text("spy_read_code", json!({})).await, source);
    assert_has(&session.text("spy_add_package_blocks", json!({"module": "colorsys"})).await, "Added 6 blocks");
    assert_has(&session.text("spy_add_package_blocks", json!({"module": "absent"})).await, "No module named 'absent'");
}

#[tokio::test]
async fn an_export_is_the_open_project_and_draws_with_the_pen() {
    let session = start(&[]).await;
    write(&session, "x = 1\nd = {}\n").await;
    assert_has(&session.error("spy_export_sb3", json!({})).await, "line 2: `{}`");
    let source = "import turtle\nt = turtle.Turtle()\nt.pensize(9)\nt.color('red')\nt.left(90)\nt.forward(100)\n\
        t.right(90)\nt.forward(1000)\nprint(7 / 7)";
    write(&session, source).await;
    assert_has(&session.text("spy_export_sb3", json!({"path": "out.sb3"})).await, "It is saved as");
    session.json("sb3_vm_load", json!({})).await;
    session.json("sb3_vm_green_flag", json!({})).await;
    session.json("sb3_vm_run", json!({})).await;
    let stage = session.image("sb3_screenshot", json!({})).await;
    let (red, white) = ([255, 0, 0], [255; 3]);
    assert_eq!([(240, 130), (440, 80), (300, 130)].map(|(x, y)| stage.get_pixel(x, y).0), [red, red, white]);
    assert_has(&session.sandbox.run(&["run", "out.sb3", "--until-idle", "--json"]).unwrap(), "\"1.0\"");
}
