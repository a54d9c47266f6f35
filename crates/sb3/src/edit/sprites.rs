//! Adding sprites.

use serde_json::json;

use super::{EditError, Kind, NewCostume, object, starter};
use crate::{Project, Target};

/// Menus store these for the mouse pointer, the stage, the edge, the sprite itself and a random place.
pub(super) const RESERVED_NAMES: [&str; 5] = ["_mouse_", "_stage_", "_edge_", "_myself_", "_random_"];

impl Project {
    /// Adds a sprite in the middle of the top layer, and returns its index.
    ///
    /// Without a costume it wears a plain ball, which gives way to the first costume that is added.
    pub fn add_sprite(&mut self, name: &str, costume: Option<NewCostume>) -> Result<usize, EditError> {
        self.check_name(Kind::Sprite, 0, name)?;
        let layer = self.top_layer();
        let mut sprite = json!({
            "isStage": false, "name": name, "variables": {}, "lists": {}, "broadcasts": {}, "blocks": {},
            "comments": {}, "currentCostume": 0, "costumes": [], "sounds": [], "volume": 100, "layerOrder": layer,
            "visible": true, "x": 0, "y": 0, "size": 100, "direction": 90, "draggable": false,
            "rotationStyle": "all around",
        });
        let index = self.push_target(std::mem::take(object(&mut sprite)).into());
        self.add_costume(index, costume.unwrap_or_else(starter::ball), false)?;
        Ok(index)
    }

    /// The layer above all that there are.
    pub(super) fn top_layer(&self) -> u64 {
        let highest = self.targets().filter_map(Target::layer_order).fold(0.0, f64::max);
        (highest as u64).saturating_add(1).max(self.targets().len() as u64)
    }
}
