//! The Python functions that some blocks call. A program includes only the files that it needs.

use std::collections::BTreeSet;

const FILES: [&str; 6] = [
    include_str!("../../python/support/ask.py"),
    include_str!("../../python/support/files.py"),
    include_str!("../../python/support/messages.py"),
    include_str!("../../python/support/sound.py"),
    include_str!("../../python/support/timer.py"),
    include_str!("../../python/support/web.py"),
];

pub fn needed_by(templates: &BTreeSet<&str>) -> Vec<&'static str> {
    let words: BTreeSet<_> = templates.iter().flat_map(|code| code.split(['(', '['])).collect();
    let defined = |line: &'static str| line.strip_prefix("def ").unwrap_or(line).split(['(', ':']).next();
    let is_needed =
        |file: &&'static str| file.lines().filter_map(defined).any(|name| !name.is_empty() && words.contains(name));
    FILES.into_iter().filter(is_needed).collect()
}
