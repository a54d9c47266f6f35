use greenflag_gobo::{AssetKind, SourceFile};

use crate::{COSTUME, Folder, SVG, assert_has};

#[test]
fn includes_resolve_from_the_project_or_the_file_and_happen_once() {
    let folder = Folder::with("%include lib\n%include lib/a.gs # again\nonflag { say A & B; }");
    folder.write("lib/lib.gs", "%include ./a\n").write("lib/a.gs", "%include ../lib/b\n%define A 1\nvar once;");
    assert_eq!(folder.write("lib/b.gs", "%include lib\n%define B 2").says(), ["12"]);
}

#[test]
fn the_standard_library_is_looked_for_only_when_included() {
    Folder::with("%if NO\n%include std/math\n%endif").build();
    let folder = Folder::with("%include std/math\nonflag { say PI; }");
    assert_has(&folder.error().text, "asked for 2.1.0");
    assert_has(&folder.write("goboscript.toml", "std = \"v2.0.0\"").error().text, "asked for 2.0.0");
    assert_has(&folder.write("goboscript.toml", "std = \"../1.1\"").error().text, "must be a version");
}

#[test]
fn nothing_outside_the_folder_is_read() {
    let private = Folder::with("");
    let (absolute, name) = (private.0.path().display(), private.0.path().file_name().unwrap().display());
    for source in [
        format!("%include ../{name}/stage"),
        format!("%include std/../../{name}/stage"),
        format!("list a \"../{name}/main.gs\";"),
        format!("list a {:?};", format!("{absolute}/main.gs")),
        format!("costumes \"../{name}/*.svg\";"),
    ] {
        assert_has(&Folder::with(&source).error().text, "outside the project's folder");
    }
    #[cfg(unix)]
    {
        let folder = Folder::with("list a \"link/main.gs\";");
        std::os::unix::fs::symlink(private.0.path(), folder.0.path().join("link")).unwrap();
        assert_has(&folder.error().text, "leads out of the project's folder");
    }
}

#[test]
fn files_are_read_as_editors_save_them() {
    let source =
        format!("{COSTUME}%define A \\\n  words[2]\nlist words \"w.txt\";\nonflag {{ say A & length words; }} # end");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ways: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        utf16,
    ];
    let folder = Folder::with("");
    for save in ways {
        folder.write("main.gs", save(&source)).write("w.txt", save("a\né\n\n")).write("._main.gs", [0, 5, 22]);
        assert_eq!(folder.write("goboscript.toml", save("layers = [\"main\"]\n")).says(), ["é3"]);
    }
    assert_has(&folder.try_build().unwrap().warnings, "line 3 of w.txt is empty");
    assert_has(&folder.write("w.txt", "a \n").try_build().unwrap().warnings, "line 1 of w.txt ends in a space");
    assert_has(&folder.write("w.txt", b"a\n\xe9\n").error().text, "w.txt is not UTF-8 text, from line 2");
}

#[test]
fn assets_poses_and_settings_reach_the_project() {
    let folder = Folder::with("costumes \"art/*\", \"blank.svg\" as \"@ascii/_\"; set_x -5; set_size 50; hide;");
    folder.write("art/b.svg", SVG).write("art/a.PNG", "").write("art/notes.txt", "").write("zebra.gs", COSTUME);
    folder.write("goboscript.toml", "layers = [\"zebra\"]\nbitmap_resolution = 2\nmax_clones = inf\nframerate = 60");
    let build = folder.try_build().unwrap();
    assert_has(&build.warnings, "did you mean `frame_rate`?");
    assert_has(&build.project.stage().comments()[0].text, "\"maxClones\":Infinity");
    let main = build.project.target("main").unwrap();
    assert_eq!((main.x(), main.size(), main.visible(), main.layer_order()), (-5.0, 50.0, false, Some(2.0)));
    let costumes = main.costumes();
    assert_eq!(costumes[..5].iter().map(|it| &it.name).collect::<Vec<_>>(), ["blank", "a", "b", "_ ", "_!"]);
    assert_eq!((costumes.len(), costumes[1].bitmap_resolution), (98, 2.0));
}

#[test]
fn the_same_sources_give_the_same_bytes_anywhere() {
    let build = || Folder::with(&crate::language::every_block()).build().to_bytes(1).unwrap();
    assert!(build() == build());
}

#[test]
fn asset_statements_are_edited_in_place() {
    let folder = Folder::with("");
    folder.write("main.gs", "# costumes \"no.svg\";\r\ncostumes \"a.svg\", \"b.svg\" as \"B\"; # art\r\nonflag {}\r\n");
    let mut file = SourceFile::read(folder.0.path(), "main").unwrap();
    file.add(AssetKind::Sound, "s.wav", "say \"hi\"");
    assert_eq!(file.assets().iter().map(|entry| &entry.name).collect::<Vec<_>>(), ["a", "B", "say \"hi\""]);
    file.remove(&file.assets()[2]);
    file.remove(&file.assets()[0]);
    assert_eq!(file.text, "# costumes \"no.svg\";\r\ncostumes \"b.svg\" as \"B\"; # art\r\nonflag {}\r\n");
}
