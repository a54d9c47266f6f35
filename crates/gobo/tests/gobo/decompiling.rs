use greenflag_sb3::Project;
use serde_json::{Value, json};

use crate::{Folder, assert_has, on_big_stack, says};

/// The sources of a project, and the notes on them.
fn decompile(project: &Project) -> (Folder, String) {
    let (folder, decompiled) = (Folder(tempfile::TempDir::new().unwrap()), greenflag_gobo::decompile(project));
    decompiled.files.iter().for_each(|(path, bytes)| _ = folder.write(path, bytes));
    (folder, Vec::from_iter(decompiled.notes).join("\n"))
}

/// The default project, with these scripts in scratchblocks text and then this change to its JSON.
fn project(scripts: &str, change: impl FnOnce(&mut Value)) -> Project {
    let mut project = Project::starter("main").unwrap();
    greenflag_notation::write(&mut project, 1, scripts, greenflag_notation::Mode::Replace).unwrap();
    let mut json = project.to_json();
    change(&mut json);
    let mut changed = Project::from_json(json).unwrap();
    for name in project.asset_names() {
        changed.add_asset("svg", project.asset(name).unwrap().bytes().unwrap()).unwrap();
    }
    changed
}

#[test]
fn sources_come_back_as_they_were_written() {
    let source = "var v = 0;\nlist l = [1, \"2\"];\n\nproc p a {\n    \
                  v = -2 - (v - $a) * (v // 2) & (v & 1) & \"x\"[v];\n    l[v] *= 2;\n    \
                  if v not in l and not (v <= 1 or mouse_down()) {\n        v++;\n    } elif false {\n        \
                  until v != 1 {}\n    } else {}\n}\n\non \"go\" {\n    p \"Stage\".\"backdrop #\";\n}\n";
    for source in [source, &crate::language::every_block()] {
        assert_has(&decompile(&Folder::with(source).build()).0.read("main.gs"), source.trim_end());
    }
}

#[test]
fn blocks_that_goboscript_lacks_come_back_exactly() {
    let scripts = "when green flag clicked\nadd [a] to [my list v]\nadd [bc] to [my list v]\n\
                   for each [i v] in (2)\nsay (i)\nend\nsay (length of (my list :: list))\n\
                   say <[my list v] contains [a]?>\nshout [1.50] if <(1) < (2)>\nshout [3.14159] if <>\nset pen shade to (3)\n\n\
                   define shout (what) if <loud?>\nsay (what)\nif <loud?> then\nsay [loud]\nend\n\n\
                   when video motion > (10)\nspeak [hi]\n\nmove (1) steps\n\n(x position)";
    let original = project(scripts, |_| {});
    let (folder, notes) = decompile(&original);
    let rebuilt = folder.build();
    assert_eq!(says(&rebuilt), ["1", "2", "4", "true", "1.50", "loud", "3.14159"]);
    assert_eq!(greenflag_notation::print_project(&rebuilt), greenflag_notation::print_project(&original));
    assert_has(&notes, "no word for control_for_each");

    // A compiler that ignores the side file still builds it.
    std::fs::remove_file(folder.0.path().join("greenflag.json")).unwrap();
    folder.build();
}

#[test]
fn names_values_and_monitors_are_kept() {
    let original = project("", |json| {
        json["targets"][0]["variables"] = json!({"a": ["☁ top score", 7, true], "b": ["if", true], "c": ["得点", "0"]});
        json["targets"][0]["lists"] = json!({"d": ["if", [1, "1", "a\nb"]], "e": ["long", vec![" x"; 60]]});
        let sprite = &mut json["targets"][1];
        (sprite["name"], sprite["x"], sprite["draggable"]) = ("../Stage".into(), 1.5.into(), true.into());
        (sprite["costumes"][0]["name"], sprite["variables"]) = ("@ascii/../*".into(), json!({"f": ["if", 2]}));
        json["monitors"] = json!([{"id": "f", "opcode": "data_variable", "params": {"VARIABLE": "if"}, "x": 9, "spriteName": "../Stage"}]);
    });
    let paths = greenflag_gobo::decompile(&original).files;
    assert!(paths.iter().all(|(path, _)| path.split('/').all(|part| !part.starts_with('.'))));
    let rebuilt = decompile(&original).0.build();
    for (before, after) in original.targets().zip(rebuilt.targets()) {
        let values = |target: greenflag_sb3::Target, key| -> Vec<Value> {
            target.json()[key].as_object().unwrap().values().cloned().collect()
        };
        assert_eq!(
            [values(before, "variables"), values(before, "lists")],
            [values(after, "variables"), values(after, "lists")]
        );
        assert_eq!((before.name(), before.x(), before.draggable()), (after.name(), after.x(), after.draggable()));
        assert_eq!(before.costumes(), after.costumes());
    }
    let [monitor] = &rebuilt.monitors()[..] else { panic!("one monitor") };
    assert_eq!((monitor.x, &monitor.id), (9.0, &rebuilt.target("../Stage").unwrap().variables()[0].id));
}

#[test]
fn repairs_are_reported() {
    let original = project("when green flag clicked\nchange [lost v] by (2) // why\nsay (lost)", |json| {
        json["targets"].as_array_mut().unwrap().iter_mut().for_each(|target| target["variables"] = json!({}));
        json["targets"][1]["costumes"][0] = json!({"name": "gone", "assetId": "0".repeat(32), "dataFormat": "png"});
    });
    let (folder, notes) = decompile(&original);
    assert_eq!(says(&folder.build()), ["2"]);
    assert_has(&folder.read("main.gs"), "    # why\n    lost += 2;");
    assert_has(&notes, "\"lost\" was used but not declared");
    assert_has(&notes, "came without assets/main/gone.png");
}

#[test]
fn deep_nesting_survives() {
    on_big_stack(|| {
        let source = format!(
            "onflag {{ v = 1; {} say {}v{}; {} }}",
            "if true {".repeat(3000),
            "v + (".repeat(3000),
            ")".repeat(3000),
            "}".repeat(3000)
        );
        assert_eq!(says(&decompile(&Folder::with(&source).build()).0.build()), ["3001"]);
    });
}
