//! The limits that a project runs under: Scratch's, or those that TurboWarp stored in a comment on the stage.

use greenflag_sb3::Target;
use serde_json::Value as Json;

use super::Options;

const MARK: &str = "// _twconfig_";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub frame_rate: f64,
    pub width: u32,
    pub height: u32,
    pub max_clones: usize,
    /// Whether sprites are kept on the stage and their size is limited.
    pub fencing: bool,
    /// Whether pen sizes and sound effects are limited, and changing the volume waits a frame.
    pub misc_limits: bool,
    /// Whether passes go on after something has asked for a redraw.
    pub turbo: bool,
    /// Whether shift, backspace and the like count as keys.
    pub extra_keys: bool,
}

impl Settings {
    const SCRATCH: Settings = Settings {
        frame_rate: 30.0,
        width: 480,
        height: 360,
        max_clones: 300,
        fencing: true,
        misc_limits: true,
        turbo: false,
        extra_keys: false,
    };

    pub(super) fn choose(stage: Target, options: Options, warnings: &mut Vec<String>) -> Settings {
        let stored = stage.comments().iter().find_map(|comment| Settings::parse(&comment.text));
        if options.turbowarp {
            return Settings { extra_keys: true, ..stored.unwrap_or(Settings::SCRATCH) };
        }
        if stored.is_some() {
            let advice = "load it with turbowarp: true, or run it with --turbowarp, to honour them";
            warnings.push(format!("the project has TurboWarp settings, which Scratch ignores; {advice}"));
        }
        Settings::SCRATCH
    }

    fn parse(comment: &str) -> Option<Settings> {
        let line = comment.lines().find_map(|line| line.trim_end().strip_suffix(MARK))?;
        // TurboWarp writes an unlimited number of clones as a bare Infinity.
        let json: Json = serde_json::from_str(&line.replace("Infinity", "1e300")).ok()?;
        let (runtime, default) = (&json["runtimeOptions"], Settings::SCRATCH);
        let side = |key: &str, default: u32| json[key].as_f64().map_or(default, |side| side.clamp(1.0, 4096.0) as u32);
        Some(Settings {
            // 0 means the screen's own rate.
            frame_rate: match json["framerate"].as_f64() {
                Some(0.0) => 60.0,
                Some(rate) => rate.clamp(1.0, 250.0),
                None => default.frame_rate,
            },
            width: side("width", default.width),
            height: side("height", default.height),
            max_clones: runtime["maxClones"].as_f64().map_or(default.max_clones, |count| count as usize),
            fencing: runtime["fencing"].as_bool().unwrap_or(true),
            misc_limits: runtime["miscLimits"].as_bool().unwrap_or(true),
            turbo: json["turbo"].as_bool().unwrap_or(false),
            ..default
        })
    }
}
