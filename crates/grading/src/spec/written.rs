//! The shape of a spec's TOML.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    #[serde(default)]
    pub names: BTreeMap<String, Names>,
    pub seeds: Option<Spanned<Vec<u32>>>,
    #[serde(default)]
    pub test: Vec<Spanned<Test>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a test, under the heading [[test]]")]
pub struct Test {
    pub name: Spanned<String>,
    pub sprite: Option<Names>,
    pub points: Option<Spanned<f64>>,
    pub seeds: Option<Spanned<Vec<u32>>>,
    #[serde(default)]
    pub always: Vec<Spanned<String>>,
    pub steps: Vec<Spanned<Step>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step, such as { frames = 10 }")]
pub struct Step {
    pub frames: Option<u32>,
    pub seconds: Option<f64>,
    pub hold: Option<Keys>,
    pub release: Option<Keys>,
    pub tap: Option<Keys>,
    pub r#move: Option<Spot>,
    pub click: Option<Spot>,
    pub answer: Option<Text>,
    pub run: Option<Spanned<String>>,
    pub remember: Option<Spanned<String>>,
    pub expect: Option<Spanned<String>>,
    pub says: Option<Text>,
    pub asks: Option<Text>,
    pub message: Option<String>,
    pub sound: Option<String>,
    pub clones: Option<Count>,
    pub picture: Option<String>,
    pub screenshot: Option<String>,

    pub sprite: Option<Names>,
    pub within: Option<u32>,
    pub r#for: Option<u32>,
    pub r#as: Option<String>,
    pub on: Option<super::Copies>,
    pub repeat: Option<bool>,
    pub tolerance: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name in quotes, or a list of them")]
pub enum Names {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a key such as \"space\", or a list of keys")]
pub enum Keys {
    One(Text),
    Several(Vec<Text>),
}

/// People write the answer to a sum, and the key 1, as numbers.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text in quotes, or a number")]
pub enum Text {
    Text(String),
    Number(f64),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a point such as [0, -50], or a sprite's name")]
pub enum Spot {
    Sprite(String),
    Point(Vec<f64>),
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a count, or a range such as { min = 1, max = 5 }")]
pub enum Count {
    Exactly(usize),
    Between { min: Option<usize>, max: Option<usize> },
}

impl From<Names> for Vec<String> {
    fn from(names: Names) -> Self {
        match names {
            Names::One(name) => vec![name],
            Names::Several(names) => names,
        }
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        match text {
            Text::Text(text) => text,
            Text::Number(number) => greenflag_sb3::Scalar::Number(number).to_string(),
        }
    }
}
