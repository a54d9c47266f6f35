//! Scripts as text. What is accepted must print as text that is accepted too.
#![no_main]

use std::sync::LazyLock;

use greenflag_notation::{Mode, parse_snippet, print, write};
use greenflag_sb3::Project;

static STARTER: LazyLock<Project> = LazyLock::new(|| Project::starter("Cat").expect("it is a valid name"));
const SPRITE: usize = 1;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (text, mut project) = (String::from_utf8_lossy(data), STARTER.clone());
    drop(parse_snippet(&text, None));
    if write(&mut project, SPRITE, &text, Mode::Replace).is_ok() {
        greenflag_fuzz::exercise(&project);
        let printed = print(project.target_at(SPRITE));
        write(&mut project, SPRITE, &printed, Mode::Replace).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    }
});
