//! Blocks as `sb3_read_scripts` shows them, for replies that would otherwise name them only by id.

use std::collections::{HashMap, HashSet};

use greenflag_notation::Printer;
use greenflag_sb3::Project;
use serde_json::Value;

const LONGEST_LINE: usize = 120;

/// The text of some blocks, by target and id.
pub(super) struct BlockTexts(HashMap<(String, String), String>);

impl BlockTexts {
    /// Each wanted block is a target's name and an id.
    pub fn new<'a>(project: &Project, wanted: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut ids_by_target: HashMap<&str, HashSet<&str>> = HashMap::new();
        for (target, id) in wanted {
            ids_by_target.entry(target).or_default().insert(id);
        }
        let mut texts = HashMap::new();
        for target in project.targets() {
            let Some(ids) = ids_by_target.get(target.name()) else { continue };
            let printer = Printer::new(target);
            for script in printer.scripts() {
                script.visit(&mut |block| {
                    let Some(id) = block.id.as_deref().filter(|id| ids.contains(id)) else { return };
                    let mut line = printer.line(script, block);
                    if let Some((end, _)) = line.char_indices().nth(LONGEST_LINE) {
                        line.replace_range(end.., "…");
                    }
                    texts.insert((target.name().to_owned(), id.to_owned()), line);
                });
            }
        }
        Self(texts)
    }

    /// Null for a block that is not in the project, such as one of `sb3_vm_eval`.
    pub fn get(&self, target: &str, id: &str) -> Value {
        self.0.get(&(target.to_owned(), id.to_owned())).cloned().into()
    }
}
