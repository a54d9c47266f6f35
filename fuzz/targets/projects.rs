//! An `.sb3` or a `project.json`, whole or damaged.
#![no_main]

use greenflag_fuzz::{exercise, mutate_json};
use greenflag_sb3::Project;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    mutate_json(data, size, max, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let opened = Project::from_bytes(data.to_vec()).or_else(|_| Project::salvage(data.to_vec()).map(|it| it.0));
    let Ok(project) = opened else { return };
    exercise(&project);
    greenflag_gobo::decompile(&project);
    let mut repaired = project.clone();
    if repaired.repair().is_ok() {
        greenflag_review::diff(&project, &repaired);
    }
});
