//! A scenario: all that decides how a run goes, apart from the project.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::Cue;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the scenario {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{} is not a scenario: {cause}", path.display())]
    Json { path: PathBuf, cause: serde_json::Error },
    #[error(
        "{0:?} is not a key. Use one character, space, enter, left arrow, right arrow, up arrow or down arrow, \
         or a browser's name such as ArrowLeft"
    )]
    Key(String),
    #[error("an input {0}")]
    Input(&'static str),
    #[error("the scenario's cues[{index}] cannot be given: {cause}")]
    Cue { index: usize, cause: String },
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object with `frames` and `inputs`")]
pub struct Scenario {
    pub seed: u32,
    pub frames: u64,
    /// The most passes over the threads in one frame. It stands in for Scratch's limit on real time.
    pub passes_per_frame: std::num::NonZeroU32,
    /// Given in turn to the questions that the project asks, and then again from the first.
    #[serde(deserialize_with = "texts")]
    pub answers: Vec<String>,
    /// The frames after which a picture is wanted.
    pub screenshots: Vec<u64>,
    #[serde(deserialize_with = "checked")]
    pub inputs: Vec<Input>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cues: Vec<Cue>,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            seed: 1,
            frames: 300,
            passes_per_frame: const { std::num::NonZeroU32::new(100).unwrap() },
            answers: Vec::new(),
            screenshots: Vec::new(),
            inputs: Vec::new(),
            cues: Vec::new(),
        }
    }
}

impl Scenario {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let bytes = fs::read(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        serde_json::from_str(&text).map_err(|cause| Error::Json { path: path.to_owned(), cause })
    }
}

/// Something done to the keyboard or the mouse at the start of a frame.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Counted from 1.
    pub frame: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Key>,
    /// True holds the key, false releases it. Leave out to tap it for one frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub down: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mouse: Option<Mouse>,
}

impl Input {
    pub fn check(&self) -> Result<(), Error> {
        let fault = match self {
            Input { frame: 0, .. } => "has frame 0, but the first frame is 1",
            Input { key: None, mouse: None, .. } => "needs a `key` or a `mouse`",
            Input { key: None, down: Some(_), .. } => {
                "has `down` but no `key`; the button's `down` goes inside `mouse`"
            }
            _ => return Ok(()),
        };
        Err(Error::Input(fault))
    }
}

/// A change to the mouse, in stage coordinates. What is left out stays as it was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mouse {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub down: Option<bool>,
}

/// A key, such as "space", "left arrow", "a" or "ArrowLeft".
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Key(String);

impl Key {
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Key {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        if greenflag_vm::is_key_name(&name) { Ok(Self(name)) } else { Err(Error::Key(name)) }
    }
}

/// People write the answer to a sum as a number.
fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let text = |value| match value {
        Value::String(text) => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(serde::de::Error::custom("an answer must be text or a number")),
    };
    Vec::deserialize(deserializer)?.into_iter().map(text).collect()
}

fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Input>, D::Error> {
    let inputs = Vec::<Input>::deserialize(deserializer)?;
    for (index, input) in inputs.iter().enumerate() {
        input.check().map_err(|error| serde::de::Error::custom(format_args!("{error} (inputs[{index}])")))?;
    }
    Ok(inputs)
}
