//! One sprite's source.
#![no_main]

use std::{fs, sync::LazyLock};

use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().expect("there is a temporary folder");
    let blank = r#"<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>"#;
    for (name, text) in [("blank.svg", blank), ("stage.gs", r#"costumes "blank.svg";"#), ("data.txt", "1\n2\n")] {
        fs::write(folder.path().join(name), text).expect("the folder is writable");
    }
    folder
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    fs::write(FOLDER.path().join("main.gs"), data).expect("the folder is writable");
    if let Ok(build) = greenflag_gobo::build(FOLDER.path(), &|_| Err("there is no standard library".into())) {
        greenflag_gobo::decompile(&build.project);
    }
});
