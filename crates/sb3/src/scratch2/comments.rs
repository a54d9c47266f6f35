//! Comments, which Scratch 2 attaches to a block by its number in reading order.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{number, spread};
use crate::json;
use crate::limits::MAX_COMMENT_CHARACTERS;
use crate::tree::Block;

pub(super) struct Comments {
    converted: Vec<Value>,
    /// The last comment on each block. Any other becomes a note on the workspace.
    by_block: FxHashMap<usize, usize>,
}

impl Comments {
    pub fn new(object: &Value) -> Self {
        let mut comments = Comments { converted: Vec::new(), by_block: FxHashMap::default() };
        for saved in json::items(&object["scriptComments"]).iter().map(json::items) {
            let [_, _, _, _, is_open, block, text, ..] = saved else { continue };
            let ([x, y], [width, height]) = (spread(saved).map(number), spread(&saved[2..]).map(number));
            comments.by_block.extend(block.as_u64().map(|block| (block as usize, comments.converted.len())));
            // Scratch 3 rejects a longer comment, so the rest goes into further notes.
            let text: Vec<char> = json::string(text).chars().collect();
            for start in (0..text.len().max(1)).step_by(MAX_COMMENT_CHARACTERS) {
                let text: String = text[start..].iter().take(MAX_COMMENT_CHARACTERS).collect();
                comments.converted.push(json!({
                    "blockId": null, "x": x, "y": y, "width": width, "height": height,
                    "minimized": !json::is_truthy(is_open), "text": text,
                }));
            }
        }
        comments
    }

    /// Gives the block of that number its comment, if it has one.
    pub fn attach(&mut self, number: usize, block: &mut Block) {
        if let Some(&at) = self.by_block.get(&number) {
            block.id = Some(format!("commented{number}"));
            block.comment = Some(json::string(&self.converted[at]["text"]));
            self.converted[at]["blockId"] = block.id.clone().into();
        }
    }

    pub fn finish(self) -> Value {
        self.converted.into_iter().enumerate().map(|(at, comment)| (format!("comment{at}"), comment)).collect()
    }
}
