use serde_json::Value;

use crate::{Scalar, json};

/// A readout of a variable, list or reporter on the stage.
#[derive(Clone, Debug, PartialEq)]
pub struct Monitor {
    /// For a variable or list, its id.
    pub id: String,
    pub mode: MonitorMode,
    pub opcode: String,
    /// The fields of the block that it shows, by name.
    pub params: Vec<(String, Scalar)>,
    /// `None` for a monitor of the stage or of no target.
    pub sprite_name: Option<String>,
    pub x: f64,
    pub y: f64,
    /// Of a list; 0 stands for the default.
    pub width: f64,
    pub height: f64,
    pub visible: bool,
    pub slider_min: f64,
    pub slider_max: f64,
    /// Whether the slider moves in whole numbers.
    pub is_discrete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MonitorMode {
    Default,
    Large,
    Slider,
    List,
}

impl MonitorMode {
    /// As `project.json` spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            MonitorMode::Default => "default",
            MonitorMode::Large => "large",
            MonitorMode::Slider => "slider",
            MonitorMode::List => "list",
        }
    }
}

impl Monitor {
    pub(crate) fn read(saved: &Value) -> Monitor {
        let number = |key: &str, default| json::number(&saved[key]).unwrap_or(default);
        let modes = [MonitorMode::Large, MonitorMode::Slider, MonitorMode::List];
        Monitor {
            id: json::string(&saved["id"]),
            mode: modes.into_iter().find(|mode| saved["mode"] == mode.as_str()).unwrap_or(MonitorMode::Default),
            opcode: json::string(&saved["opcode"]),
            params: json::entries(&saved["params"]).into_iter().map(|(name, v)| (name.to_owned(), v.into())).collect(),
            sprite_name: json::optional_string(&saved["spriteName"]).filter(|name| !name.is_empty()),
            x: number("x", 0.0),
            y: number("y", 0.0),
            width: number("width", 0.0),
            height: number("height", 0.0),
            visible: saved.get("visible").is_none_or(json::is_truthy),
            slider_min: number("sliderMin", 0.0),
            slider_max: number("sliderMax", 100.0),
            is_discrete: saved.get("isDiscrete").is_none_or(json::is_truthy),
        }
    }

    pub fn param(&self, name: &str) -> Option<&Scalar> {
        self.params.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }
}
