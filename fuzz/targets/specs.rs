//! A spec of tests.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| drop(greenflag_grading::Spec::parse(&String::from_utf8_lossy(data))));
