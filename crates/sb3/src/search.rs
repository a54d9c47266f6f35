//! Finding saved blocks by what they hold.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::blocks::{Slot, mentions};
use crate::{Target, json};

/// What a block must have. An empty text does not filter.
#[derive(Clone, Debug, Default)]
pub struct BlockQuery {
    /// Part of its opcode, or of that of a variable or list reporter stored inside it.
    pub opcode: String,
    /// The value of a field, or the name of a variable, list or message stored inside it.
    pub field_value: String,
    pub input_name: String,
    pub top_level_only: bool,
}

#[derive(Clone, Debug)]
pub struct FoundBlock<'a> {
    pub id: &'a str,
    pub opcode: &'a str,
    /// Its entry in `blocks`, which is an array for a loose variable or list reporter.
    pub saved: &'a Value,
    pub top_level: bool,
    pub fields: Vec<(&'a str, String)>,
    /// The variables, lists and messages stored inline, by input.
    pub references: Vec<(&'a str, String)>,
}

impl<'a> Target<'a> {
    /// The blocks that match, in file order.
    pub fn find_blocks(self, query: &BlockQuery) -> impl Iterator<Item = FoundBlock<'a>> {
        let mut by_block = FxHashMap::<_, Vec<_>>::default();
        mentions(self.json, |mention| {
            let is_hidden = mention.covered && matches!(mention.slot, Slot::Input(..));
            if !mention.is_literal() && !is_hidden {
                by_block.entry(mention.block).or_default().push(mention);
            }
        });
        self.json["blocks"].as_object().into_iter().flatten().filter_map(move |(id, saved)| {
            let held = by_block.remove(id.as_str()).unwrap_or_default();
            let opcode = saved["opcode"].as_str().or_else(|| Some(held.first()?.opcode))?;
            let top_level = saved.is_array() || json::is_truthy(&saved["topLevel"]);
            let mut reporters = held.iter().map(|it| it.opcode).filter(|opcode| opcode.starts_with("data_"));
            let matches = (opcode.contains(&query.opcode) || reporters.any(|opcode| opcode.contains(&query.opcode)))
                && (query.field_value.is_empty() || held.iter().any(|it| it.name == query.field_value))
                && (query.input_name.is_empty() || saved["inputs"].get(&query.input_name).is_some())
                && (top_level || !query.top_level_only);
            let mut found =
                matches.then(|| FoundBlock { id, opcode, saved, top_level, fields: vec![], references: vec![] })?;
            for mention in held {
                match mention.slot {
                    Slot::Input(input, _) => found.references.push((input, mention.name.into_owned())),
                    _ => found.fields.push((mention.field, mention.name.into_owned())),
                }
            }
            Some(found)
        })
    }
}
