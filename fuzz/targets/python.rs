//! Python, on its way to blocks, back, and to a Scratch project.
#![no_main]

use greenflag_spy::Project;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut project = Project::default();
    if project.write_python(&String::from_utf8_lossy(data), "main", true).is_ok() {
        project.python(&project.tabs[0]);
        drop(project.export(&project.tabs[0]));
    }
});
