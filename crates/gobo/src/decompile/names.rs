//! Identifiers and file names for Scratch's names, which may be any text and need not differ.

use greenflag_sb3::catalogue::goboscript;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::DEBUGGER_BLOCKS;
use crate::syntax::token::is_keyword;

const LONGEST: usize = 48;

/// Hands out each name once.
#[derive(Clone, Default)]
pub(super) struct Names {
    taken: FxHashSet<String>,
    last_number: FxHashMap<String, usize>,
}

impl Names {
    pub fn identifier(&mut self, name: &str) -> String {
        self.unique(identifier(name), str::to_owned)
    }

    /// An identifier that no block has.
    pub fn routine(&mut self, name: &str) -> String {
        let name = identifier(name);
        let is_block = !goboscript::named(&name).is_empty() || DEBUGGER_BLOCKS.iter().any(|block| block.0 == name);
        self.unique(if is_block { name + "_" } else { name }, str::to_owned)
    }

    /// It differs from the others in more than case, since some systems ignore that.
    pub fn file_name(&mut self, name: &str) -> String {
        self.unique(file_name(name), str::to_lowercase)
    }

    fn unique(&mut self, stem: String, key: fn(&str) -> String) -> String {
        let mut name = stem.clone();
        while !self.taken.insert(key(&name)) {
            let number = self.last_number.entry(key(&stem)).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

fn identifier(name: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu(&name.chars().take(LONGEST).collect::<String>(), " ");
    let words: Vec<_> =
        ascii.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|w| !w.is_empty()).collect();
    match words.join("_") {
        name if name.is_empty() => "unnamed".into(),
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("_{name}"),
        name if is_keyword(&name) || matches!(name.as_str(), "CONCAT" | "STRINGIFY") => name + "_",
        name => name,
    }
}

/// `name`, changed as little as it takes to be one visible part of a path on any system.
pub fn file_name(name: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || r#"<>:"/\|?*"#.contains(c) || c >= '\u{f0000}';
    let name: String = name.chars().take(LONGEST).map(|c| if is_unsafe(c) { '_' } else { c }).collect();
    let name = name.trim_matches(['.', ' ']);
    let first = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let is_device = matches!(first.trim_end_matches(char::is_numeric), "CON" | "PRN" | "AUX" | "NUL" | "COM" | "LPT");
    if name.is_empty() || is_device { format!("_{name}") } else { name.to_owned() }
}
