//! The debugging tools, on small projects that are written in goboscript.

mod coverage;
mod inspect;
mod output;
mod runaways;
mod running;

use serde_json::{Value, json};

use crate::harness::{Sandbox, Session};

/// Builds `project.sb3`. Its sprite, `main`, has the costumes `red` (20 by 20) and `huge`, and a sound, `tone`, whose
/// 0.2 s are all at level 1000.
fn build(sandbox: &Sandbox, stage: &str, sprite: &str) {
    let square = |side: u32| {
        let rect = format!(r#"<rect width="{side}" height="{side}" fill="red"/>"#);
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{side}">{rect}</svg>"#)
    };
    let header = b"RIFF\x98\x22\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x22\x56\0\0\x44\xAC\0\0\x02\0\x10\0data\x74\x22\0\0";
    sandbox.write("tone.wav", [&header[..], &1000i16.to_le_bytes().repeat(4410)].concat());
    sandbox.write("blank.svg", square(0));
    sandbox.write("red.svg", square(20));
    sandbox.write("huge.svg", square(1_000_000));
    sandbox.write("stage.gs", format!("costumes \"blank.svg\";\n{stage}\n"));
    sandbox.write("main.gs", format!("costumes \"red.svg\", \"huge.svg\";\nsounds \"tone.wav\";\n{sprite}\n"));
    sandbox.run(&["build", "-o", "project.sb3"]).unwrap();
}

/// A server with such a project loaded, and the green flag pressed.
async fn play(stage: &str, sprite: &str) -> Session {
    let session = Session::start().await;
    build(&session.sandbox, stage, sprite);
    session.json("sb3_open_project", json!({"path": "project.sb3"})).await;
    session.json("sb3_vm_load", json!({})).await;
    session.json("sb3_vm_green_flag", json!({})).await;
    session
}

async fn run(session: &Session, frames: u32) -> Value {
    session.json("sb3_vm_run", json!({"frames": frames})).await
}

fn global<'a>(state: &'a Value, name: &str) -> &'a Value {
    &state["targets"][0]["variables"][name]
}

/// One field of each row, as an array.
fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap_or_else(|| panic!("{rows} is not an array")).iter().map(|row| row[key].clone()).collect()
}
