//! The result of one test on one project, which is also one line of `--json`.

use greenflag_playtest::Scenario;
use serde::{Deserialize, Serialize};

use crate::details::Details;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    /// The project did not do what the test expects.
    Fail,
    /// The project could not be opened, or met a limit.
    Error,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub project: String,
    pub test: String,
    pub status: Status,
    pub points: f64,
    pub max_points: f64,
    /// How many were played, over all seeds.
    pub frames: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// The files that the test's `screenshot` steps left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub screenshots: Vec<String>,
    /// Only in the first row of a project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Details>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub message: String,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// In the spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Seen>,
    /// Plays the project up to the failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<Scenario>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
    /// A small JPEG, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thumbnail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Seen {
    pub name: String,
    pub value: String,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        ["pass", "fail", "error"][self as usize]
    }
}

impl Failure {
    /// Such as `step 3 (line 8), frame 15, seed 1`. `None` if the project never ran.
    pub fn place(&self) -> Option<String> {
        let step = self.step.map(|step| format!("step {step} ")).unwrap_or_default();
        Some(format!("{step}(line {}), frame {}, seed {}", self.line?, self.frame?, self.seed?))
    }

    /// Such as `(score) is 0, (x position) is 12`.
    pub fn seen(&self) -> Option<String> {
        let values: Vec<_> = self.values.iter().map(|seen| format!("{} is {}", seen.name, seen.value)).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }
}
