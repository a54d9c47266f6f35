//! Unpacking, packing and comparing.

use std::{env, fs, process::Command};

use greenflag_notation::Mode;
use greenflag_sb3::Project;
use serde_json::{Value, json};

use crate::harness::{GAME, Sandbox, Session, assert_has};

fn edit_json(sandbox: &Sandbox, name: &str, change: impl FnOnce(&mut Value)) {
    let mut project: Value = fs::read_to_string(sandbox.path(name)).unwrap().parse().unwrap();
    change(&mut project);
    sandbox.write(name, project.to_string());
}

#[test]
fn packing_takes_only_what_the_project_names_from_either_layout() {
    let sandbox = Sandbox::new();
    sandbox.run(&["unpack", GAME, "game"]).unwrap();
    assert_has(&fs::read_to_string(sandbox.path("game/project.json")).unwrap(), "{\n  \"targets\": [\n");
    let asset = fs::read_dir(sandbox.path("game/assets")).unwrap().next().unwrap().unwrap();
    fs::rename(asset.path(), sandbox.path("game").join(asset.file_name())).unwrap();
    sandbox.write("game/.env", "secret");
    sandbox.write("game/assets/holiday.png", "private");
    sandbox.run(&["pack", "game"]).unwrap();
    let [packed, original] = [&*sandbox.path("game.sb3"), GAME.as_ref()].map(|path| Project::open(path).unwrap());
    assert_eq!(packed.to_json().to_string(), original.to_json().to_string());
    assert!(packed.asset_names().eq(original.asset_names()));
    assert_eq!(sandbox.run(&["diff", GAME, "game.sb3", "--exit-code"]).unwrap(), "");
}

#[test]
fn nothing_that_differs_is_replaced_unasked() {
    let sandbox = Sandbox::new();
    sandbox.run(&["unpack", GAME, "game"]).unwrap();
    sandbox.run(&["unpack", GAME, "game"]).unwrap();
    edit_json(&sandbox, "game/project.json", |project| project["targets"][1]["x"] = 77.into());
    assert_has(&sandbox.run(&["unpack", GAME, "game"]).unwrap_err(), "--overwrite");
    assert_has(&sandbox.run(&["diff", GAME, "game"]).unwrap(), "-> 77");
    sandbox.write("other.sb3", "someone's work");
    assert_has(&sandbox.run(&["pack", "game", "-o", "other.sb3"]).unwrap_err(), "--overwrite");
    sandbox.write("game/assets/mine.png", "mine");
    sandbox.run(&["unpack", GAME, "game", "--overwrite"]).unwrap();
    assert!(sandbox.path("game/assets/mine.png").exists());
}

#[test]
fn a_costume_cannot_name_a_file_outside_the_folder() {
    let sandbox = Sandbox::new();
    sandbox.run(&["unpack", GAME, "game"]).unwrap();
    sandbox.write("outside.svg", "private");
    edit_json(&sandbox, "game/project.json", |project| {
        project["targets"][0]["costumes"][0] = json!({"name": "a", "assetId": "../outside", "dataFormat": "svg"});
    });
    sandbox.run(&["pack", "game"]).unwrap();
    assert_eq!(Project::open(&sandbox.path("game.sb3")).unwrap().missing_files(), ["../outside.svg"]);
}

#[tokio::test]
async fn the_tools_unpack_compare_and_pack() {
    let session = Session::start().await;
    let write = async |text: &str, path: &str| {
        session.text("sb3_write_scripts", json!({"target": "Cat", "text": text, "mode": "replace"})).await;
        session.json("sb3_save_project", json!({"path": path})).await;
        session.text("sb3_git_unpack", json!({"sb3_path": path, "out_dir": "tree"})).await
    };
    session.json("sb3_new_project", json!({"sprite": "Cat"})).await;
    write("when flag clicked\nshow\nmove (10) steps", "old.sb3").await;
    assert_has(&write("when flag clicked\nshow\nmove (20) steps", "new.sb3").await, "Unpacked 3 files");
    let diff = session.text("sb3_git_diff", json!({"project_dir": "tree", "against": "old.sb3"})).await;
    assert_has(&diff, "Cat: 3 blocks, 1 costumes, 0 sounds\n2 loose asset files.");
    assert_has(&diff, "  show\n- move (10) steps\n+ move (20) steps\n");
    let packed = session.text("sb3_git_pack", json!({"project_dir": "tree", "sb3_path": "packed.sb3"})).await;
    assert_has(&packed, "Packed 3 files");
    assert_eq!(session.sandbox.run(&["diff", "new.sb3", "packed.sb3"]).unwrap(), "");
}

#[test]
fn git_shows_changed_scripts_through_textconv() {
    if Command::new("git").arg("--version").output().is_err() {
        return eprintln!("skipped: git is not installed");
    }
    let sandbox = Sandbox::new();
    let git = |args: &[&str]| {
        let mut command = Command::new("git");
        // Under a hook, these would lead to the repository of whoever runs the tests.
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
            command.env_remove(name);
        }
        command.env("GIT_CONFIG_GLOBAL", sandbox.path("absent")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GREENFLAG", env!("CARGO_BIN_EXE_greenflag"));
        let output = command.args(args).current_dir(sandbox.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let save = |steps: u32| {
        let (mut project, text) =
            (Project::starter("Cat").unwrap(), format!("when flag clicked\nmove ({steps}) steps"));
        greenflag_notation::write(&mut project, 1, &text, Mode::Replace).unwrap();
        sandbox.write("my game.sb3", project.to_bytes(6).unwrap());
    };
    git(&["init"]);
    git(&["config", "diff.sb3.textconv", "\"$GREENFLAG\" scripts"]);
    sandbox.write(".gitattributes", "*.sb3 diff=sb3\n");
    save(10);
    git(&["add", "my game.sb3"]);
    save(2000);
    assert_has(&git(&["diff"]), "\n-move (10) steps\n+move (2000) steps\n");
}
