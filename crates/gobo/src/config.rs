//! `goboscript.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU8;

use bumpalo::Bump;
use serde::Deserialize;
use serde_json::json;
use toml::Spanned;

use crate::CONFIG_FILE;
use crate::folder::Folder;
use crate::report::{Report, Span};

const KEYS: [&str; 11] = [
    "std",
    "layers",
    "bitmap_resolution",
    "frame_rate",
    "max_clones",
    "no_miscellaneous_limits",
    "no_sprite_fencing",
    "frame_interpolation",
    "high_quality_pen",
    "stage_width",
    "stage_height",
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    pub std: Option<String>,
    /// From back to front.
    pub layers: Option<Vec<String>>,
    pub bitmap_resolution: Option<NonZeroU8>,
    frame_rate: Option<u16>,
    max_clones: Option<f64>,
    no_miscellaneous_limits: bool,
    no_sprite_fencing: bool,
    frame_interpolation: bool,
    high_quality_pen: bool,
    stage_width: Option<u16>,
    stage_height: Option<u16>,
}

impl Config {
    pub fn read<'a>(folder: &Folder, arena: &'a Bump, report: &mut Report<'a>) -> Config {
        if !folder.has(CONFIG_FILE) {
            return Config::default();
        }
        let text: &str = match folder.text(CONFIG_FILE) {
            Ok(text) => arena.alloc_str(&text),
            Err(cause) => {
                report.error(None, format!("{CONFIG_FILE} {cause}"));
                return Config::default();
            }
        };
        let file = report.add_source(CONFIG_FILE.into(), text, false);
        let span = |range: std::ops::Range<usize>| Span { file, start: range.start as u32, end: range.end as u32 };
        let keys: BTreeMap<Spanned<String>, toml::Value> = toml::from_str(text).unwrap_or_default();
        for key in keys.keys().filter(|key| !KEYS.contains(&key.get_ref().as_str())) {
            let advice = report.warning(span(key.span()), format!("`{key}` is not a setting, and is ignored"));
            advice.suggest(key.get_ref(), KEYS, &format!("the settings are {}", KEYS.join(", ")));
        }
        toml::from_str(text).unwrap_or_else(|error| {
            report.error(error.span().map(span), error.message());
            Config::default()
        })
    }

    /// The comment in which TurboWarp keeps its settings, unless they are all Scratch's.
    pub fn turbowarp_comment(&self) -> Option<String> {
        let settings = self.turbowarp_settings();
        (settings != Config::default().turbowarp_settings())
            .then(|| format!("Settings for TurboWarp, made from {CONFIG_FILE}.\n{settings} // _twconfig_"))
    }

    fn turbowarp_settings(&self) -> String {
        let settings = json!({
            "framerate": self.frame_rate.unwrap_or(30),
            "interpolation": self.frame_interpolation,
            "hq": self.high_quality_pen,
            "width": self.stage_width.unwrap_or(480),
            "height": self.stage_height.unwrap_or(360),
            "runtimeOptions": {
                "maxClones": Some(self.max_clones.unwrap_or(300.0)).filter(|n| n.is_finite()).map(|n| n as u64),
                "miscLimits": !self.no_miscellaneous_limits,
                "fencing": !self.no_sprite_fencing,
            },
        });
        // TurboWarp's JSON has a bare Infinity.
        settings.to_string().replace("null", "Infinity")
    }
}
