//! The comments attached to a target's blocks. When blocks are written, one that stays keeps its id and its box.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};

use super::write::coordinates;
use crate::limits::MAX_COMMENT_CHARACTERS;
use crate::{Error, Members, json};

/// A new comment goes this far to the right of its script.
const OFFSET: f64 = 400.0;

pub(super) struct Comments<'a> {
    old: &'a Value,
    /// The id of the old comment on each block.
    by_block: FxHashMap<&'a str, &'a str>,
    attached: Map<String, Value>,
    too_long: bool,
}

impl<'a> Comments<'a> {
    pub fn new(target: &'a Members) -> Self {
        let old = &target["comments"];
        let by_block = json::entries(old).into_iter().filter_map(|(id, saved)| Some((saved["blockId"].as_str()?, id)));
        Comments { old, by_block: by_block.collect(), attached: Map::new(), too_long: false }
    }

    /// The ids of the blocks that have, or once had, a comment.
    pub fn mentioned_ids(&self) -> impl Iterator<Item = &'a str> {
        self.by_block.keys().copied()
    }

    /// The text that was on a block.
    pub fn text(&self, block_id: &str) -> Option<String> {
        self.by_block.get(block_id).map(|&id| json::string(&self.old[id]["text"]))
    }

    /// Puts `text` on a block of the script at `(x, y)`, and returns the comment's id.
    pub fn attach(&mut self, block_id: &str, text: &str, (x, y): (f64, f64)) -> String {
        let (id, mut saved) = match self.by_block.get(block_id) {
            Some(&id) => (id.to_owned(), self.old[id].clone()),
            None => {
                let mut id = format!("{block_id}_comment");
                while self.old.get(&id).is_some() {
                    id.push('_');
                }
                let [x, y] = coordinates((x + OFFSET, y)).unwrap_or_default();
                (id, json!({"blockId": block_id, "x": x, "y": y, "width": 200, "height": 200, "minimized": false}))
            }
        };
        self.too_long |= saved["text"] != text && text.chars().count() > MAX_COMMENT_CHARACTERS;
        saved["text"] = text.into();
        self.attached.insert(id.clone(), saved);
        id
    }

    /// The new `comments`: what was attached, and all that did not belong to a `replaced` block.
    pub fn finish(self, replaced: &FxHashSet<&str>) -> Result<Map<String, Value>, Error> {
        if self.too_long {
            return Err(Error::CommentTooLong);
        }
        let mut comments = self.old.as_object().cloned().unwrap_or_default();
        comments.retain(|id, saved| {
            self.attached.contains_key(id) || saved["blockId"].as_str().is_none_or(|block| !replaced.contains(block))
        });
        comments.extend(self.attached);
        Ok(comments)
    }
}
