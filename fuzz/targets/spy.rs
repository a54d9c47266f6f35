//! A `.spy` file. What was saved must open again.
#![no_main]

use greenflag_fuzz::mutate_json;
use greenflag_spy::Project;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    mutate_json(data, size, max, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(project) = Project::from_json(&String::from_utf8_lossy(data)) else { return };
    project.overview();
    for tab in &project.tabs {
        project.python(tab);
        project.outline(tab);
    }
    Project::from_json(&project.to_json()).expect("what was saved opens");
});
