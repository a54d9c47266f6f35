//! Comments, on the workspace or on a block.

use serde_json::{Value, json};

use super::{EditError, object};
use crate::{Project, Scalar};

/// What to set in a comment. The rest stays.
#[derive(Clone, Debug, Default)]
pub struct CommentChange {
    pub text: Option<String>,
    /// The block to attach it to, or `Some(None)` to set it loose.
    pub block_id: Option<Option<String>>,
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub minimized: Option<bool>,
}

impl Project {
    /// Adds a comment, and returns its id.
    pub fn add_comment(&mut self, target: usize, change: CommentChange) -> Result<String, EditError> {
        let id = self.fresh_id("comments", change.text.as_deref().unwrap_or_default());
        let blank =
            json!({"blockId": null, "x": 0, "y": 0, "width": 200, "height": 200, "minimized": false, "text": ""});
        object(self.members_mut(target).get_mut("comments")).insert(id.clone(), blank);
        self.set_comment(target, &id, change)?;
        Ok(id)
    }

    /// Changes a comment that the target has.
    pub fn set_comment(&mut self, target: usize, id: &str, change: CommentChange) -> Result<(), EditError> {
        if let Some(block) = &change.block_id {
            self.detach_comment(target, id);
            block.as_ref().map_or(Ok(()), |block| self.attach_comment(target, id, block))?;
        }
        let number = |number: Option<f64>| number.map(|number| Value::from(&Scalar::Number(number)));
        let members = [
            ("blockId", change.block_id.map(Value::from)),
            ("x", number(change.x)),
            ("y", number(change.y)),
            ("width", number(change.width)),
            ("height", number(change.height)),
            ("minimized", change.minimized.map(Value::from)),
            ("text", change.text.map(Value::from)),
        ];
        let comment = object(&mut self.members_mut(target).get_mut("comments")[id]);
        comment.extend(members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        Ok(())
    }

    /// Removes a comment that the target has, and its block's link to it.
    pub fn remove_comment(&mut self, target: usize, id: &str) {
        self.detach_comment(target, id);
        object(self.members_mut(target).get_mut("comments")).shift_remove(id);
    }

    fn attach_comment(&mut self, target: usize, id: &str, block: &str) -> Result<(), EditError> {
        let owner = self.target_at(target);
        let saved = &owner.json()["blocks"][block];
        if !saved.is_object() || saved["shadow"] == true {
            return Err(EditError::NoSuchBlock(block.to_owned()));
        }
        if owner.comments().iter().any(|other| other.id != id && other.block_id.as_deref() == Some(block)) {
            return Err(EditError::BlockHasComment(block.to_owned()));
        }
        self.members_mut(target).get_mut("blocks")[block]["comment"] = id.into();
        Ok(())
    }

    fn detach_comment(&mut self, target: usize, id: &str) {
        let members = self.target_at(target).json();
        let block = members["comments"][id]["blockId"].as_str().filter(|&it| members["blocks"][it]["comment"] == id);
        if let Some(block) = block.map(str::to_owned) {
            object(&mut self.members_mut(target).get_mut("blocks")[block]).shift_remove("comment");
        }
    }
}
