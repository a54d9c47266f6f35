//! The artwork that a new project and a new sprite start with.

use serde_json::json;

use super::{EditError, NewCostume};
use crate::{Costume, Project};

const MEADOW: &str = include_str!("starter/meadow.svg");
const SPROUT: &str = include_str!("starter/sprout.svg");
const BALL: &str = include_str!("starter/ball.svg");

impl Project {
    /// A stage and one sprite of that name, with no scripts.
    pub fn starter(sprite_name: &str) -> Result<Project, EditError> {
        let mut project = Project::from_json(json!({
            "targets": [{
                "isStage": true, "name": "Stage", "variables": {}, "lists": {}, "broadcasts": {}, "blocks": {},
                "comments": {}, "currentCostume": 0, "costumes": [], "sounds": [], "volume": 100, "layerOrder": 0,
                "tempo": 60, "videoTransparency": 50, "videoState": "on", "textToSpeechLanguage": null,
            }],
            "monitors": [],
            "extensions": [],
            "meta": {"semver": "3.0.0", "vm": "0.2.0", "agent": concat!("greenflag ", env!("CARGO_PKG_VERSION"))},
        }))?;
        project.add_costume(0, vector("backdrop1", MEADOW, [240.0, 180.0]), false)?;
        project.add_sprite(sprite_name, Some(vector("costume1", SPROUT, [44.0, 48.0])))?;
        Ok(project)
    }

    /// Whether a costume only stands in for the one that a new sprite is waiting for.
    pub(super) fn is_placeholder(&self, costume: &Costume) -> bool {
        self.holds(costume, BALL)
    }

    pub(super) fn is_starter_art(&self, costume: &Costume) -> bool {
        [MEADOW, SPROUT, BALL].iter().any(|art| self.holds(costume, art))
    }

    fn holds(&self, costume: &Costume, art: &str) -> bool {
        let file = self.asset(&costume.file_name).filter(|file| file.size() == art.len() as u64);
        file.is_some_and(|file| file.bytes().is_ok_and(|bytes| *bytes == *art.as_bytes()))
    }
}

pub(super) fn ball() -> NewCostume {
    vector("costume1", BALL, [24.0, 24.0])
}

fn vector(name: &str, svg: &str, rotation_center: [f64; 2]) -> NewCostume {
    NewCostume { name: name.into(), format: "svg", bytes: svg.into(), rotation_center, bitmap_resolution: 1 }
}
