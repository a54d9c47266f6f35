//! A typed view of the stage or a sprite, with the defaults that Scratch applies when it loads one.

use std::fmt;

use serde_json::Value;

use crate::tree::Script;
use crate::{Members, Project, Scalar, blocks, json};

/// The stage or a sprite.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub(crate) project: &'a Project,
    pub(crate) index: usize,
    pub(crate) json: &'a Members,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RotationStyle {
    #[default]
    AllAround,
    LeftRight,
    DontRotate,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub id: String,
    pub name: String,
    pub value: Scalar,
    /// Marked as a cloud variable, which only the stage's can be.
    pub cloud: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct List {
    pub id: String,
    pub name: String,
    pub items: Vec<Scalar>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Broadcast {
    pub id: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Costume {
    pub name: String,
    /// In lower case, such as `svg` or `png`.
    pub format: String,
    /// What [`Project::asset`] takes.
    pub file_name: String,
    /// In the image's own pixels; `None` means its middle.
    pub rotation_center: Option<[f64; 2]>,
    /// Bitmap pixels to a stage pixel.
    pub bitmap_resolution: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    pub name: String,
    /// In lower case: `wav` or `mp3`.
    pub format: String,
    /// What [`Project::asset`] takes.
    pub file_name: String,
    /// As the file states it, or 0.
    pub rate: f64,
    /// As the file states it, or 0.
    pub sample_count: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    pub id: String,
    /// The block that it is attached to; `None` for a note on the workspace.
    pub block_id: Option<String>,
    pub text: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub minimized: bool,
}

impl RotationStyle {
    /// As `project.json` and the block's menu spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            RotationStyle::AllAround => "all around",
            RotationStyle::LeftRight => "left-right",
            RotationStyle::DontRotate => "don't rotate",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        [Self::AllAround, Self::LeftRight, Self::DontRotate].into_iter().find(|style| style.as_str() == name)
    }
}

impl<'a> Target<'a> {
    pub fn project(self) -> &'a Project {
        self.project
    }

    /// Its place among [`Project::targets`].
    pub fn index(self) -> usize {
        self.index
    }

    /// Its object in `project.json`.
    pub fn json(self) -> &'a Members {
        self.json
    }

    pub fn name(self) -> &'a str {
        self.json["name"].as_str().unwrap_or_default()
    }

    pub fn is_stage(self) -> bool {
        json::is_truthy(&self.json["isStage"])
    }

    pub fn x(self) -> f64 {
        self.number("x", 0.0)
    }

    pub fn y(self) -> f64 {
        self.number("y", 0.0)
    }

    /// Wrapped to start at -179, as Scratch does on loading.
    pub fn direction(self) -> f64 {
        let direction = self.number("direction", 90.0);
        direction - ((direction + 179.0) / 360.0).floor() * 360.0
    }

    pub fn size(self) -> f64 {
        self.number("size", 100.0)
    }

    pub fn volume(self) -> f64 {
        self.number("volume", 100.0)
    }

    pub fn tempo(self) -> f64 {
        self.number("tempo", 60.0)
    }

    pub fn visible(self) -> bool {
        self.json.get("visible").is_none_or(json::is_truthy)
    }

    pub fn draggable(self) -> bool {
        json::is_truthy(&self.json["draggable"])
    }

    pub fn rotation_style(self) -> RotationStyle {
        self.json["rotationStyle"].as_str().and_then(RotationStyle::from_name).unwrap_or_default()
    }

    /// An index into [`costumes`](Self::costumes), in range unless there are none.
    pub fn current_costume(self) -> usize {
        let last = json::items(&self.json["costumes"]).len().saturating_sub(1);
        (self.number("currentCostume", 0.0) as usize).min(last)
    }

    pub fn layer_order(self) -> Option<f64> {
        json::number(&self.json["layerOrder"])
    }

    /// In the order in which Scratch searches them by name.
    pub fn variables(self) -> Vec<Variable> {
        self.keyed("variables", |id, saved| Variable {
            id,
            name: json::string(&saved[0]),
            value: saved.get(1).map_or(Scalar::Number(0.0), Scalar::from),
            cloud: json::is_truthy(&saved[2]) && self.is_stage(),
        })
    }

    /// In the order in which Scratch searches them by name.
    pub fn lists(self) -> Vec<List> {
        self.keyed("lists", |id, saved| List {
            id,
            name: json::string(&saved[0]),
            items: json::items(&saved[1]).iter().map(Scalar::from).collect(),
        })
    }

    pub fn broadcasts(self) -> Vec<Broadcast> {
        self.keyed("broadcasts", |id, name| Broadcast { id, name: json::string(name) })
    }

    pub fn comments(self) -> Vec<Comment> {
        self.keyed("comments", |id, saved| {
            let number = |key: &str, default| json::number(&saved[key]).unwrap_or(default);
            Comment {
                id,
                block_id: json::optional_string(&saved["blockId"]).filter(|id| !id.is_empty()),
                text: json::string(&saved["text"]),
                x: number("x", 0.0),
                y: number("y", 0.0),
                width: number("width", 200.0),
                height: number("height", 200.0),
                minimized: json::is_truthy(&saved["minimized"]),
            }
        })
    }

    pub fn costumes(self) -> Vec<Costume> {
        let read = |saved: &Value| {
            let (format, file_name) = self.asset_file(saved, "png");
            let center = json::number(&saved["rotationCenterX"]).zip(json::number(&saved["rotationCenterY"]));
            Costume {
                name: json::string(&saved["name"]),
                format,
                file_name,
                rotation_center: center.map(Into::into),
                bitmap_resolution: json::number(&saved["bitmapResolution"]).filter(|&n| n > 0.0).unwrap_or(1.0),
            }
        };
        json::items(&self.json["costumes"]).iter().map(read).collect()
    }

    pub fn sounds(self) -> Vec<Sound> {
        let read = |saved: &Value| {
            let (format, file_name) = self.asset_file(saved, "wav");
            Sound {
                name: json::string(&saved["name"]),
                format,
                file_name,
                rate: json::number(&saved["rate"]).unwrap_or_default(),
                sample_count: json::number(&saved["sampleCount"]).unwrap_or_default(),
            }
        };
        json::items(&self.json["sounds"]).iter().map(read).collect()
    }

    /// Builds its scripts, in the order in which Scratch starts them.
    ///
    /// A block that is linked from two places appears in both, and a link that would close a cycle is left out.
    /// Recurses as deep as the blocks nest: see [`STACK_SIZE`](crate::STACK_SIZE).
    pub fn scripts(self) -> Vec<Script> {
        blocks::read(self.json)
    }

    fn number(self, key: &str, default: f64) -> f64 {
        json::number(&self.json[key]).unwrap_or(default)
    }

    fn keyed<T>(self, key: &str, read: impl Fn(String, &Value) -> T) -> Vec<T> {
        json::entries(&self.json[key]).into_iter().map(|(id, saved)| read(id.to_owned(), saved)).collect()
    }

    /// The format and file name of a costume or sound. Scratch looks in an archive under the id, and on the website
    /// under `md5ext`, and the two can disagree.
    fn asset_file(self, saved: &Value, default_format: &str) -> (String, String) {
        let format = saved["dataFormat"].as_str().unwrap_or(default_format);
        let by_id = format!("{}.{format}", json::string(&saved["assetId"]));
        let file_name = match saved["md5ext"].as_str() {
            Some(md5ext) if self.project.asset(&by_id).is_none() => md5ext.to_owned(),
            _ => by_id,
        };
        (format.to_lowercase(), file_name)
    }
}

/// Scratch's way with a name that is taken: its trailing digits give way to the first free number from 2.
pub fn unused_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).expect("the numbers never run out")
}

impl fmt::Debug for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Target").field(&self.name()).finish()
    }
}
