//! The JSON of Scratch 2.
#![no_main]

use greenflag_fuzz::{exercise, mutate_json};
use greenflag_sb3::Project;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    mutate_json(data, size, max, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    Project::from_bytes(data.to_vec()).iter().filter(|project| project.is_converted()).for_each(exercise);
});
