//! The findings of [`greenflag_sb3::check`], each with its script as text.

use std::fmt;

use greenflag_notation::Printer;
use greenflag_sb3::Project;
use greenflag_sb3::check::{self, Severity};
use serde::{Serialize, Serializer};

use crate::excerpt::Listing;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    #[serde(serialize_with = "as_word")]
    pub severity: Severity,
    pub rule: &'static str,
    /// The name of the sprite or stage, unless the fault is the whole project's.
    pub target: Option<String>,
    pub message: String,
    /// The id of the block at fault.
    pub block: Option<String>,
    /// Its script, or the part around it, with a comment that points at it.
    pub script: Option<String>,
}

/// Errors first, then in the order of targets and scripts.
pub fn findings(project: &Project) -> Vec<Finding> {
    let found = check::check(project);
    let mut findings = Vec::with_capacity(found.len());
    for of_target in found.chunk_by(|a, b| a.target == b.target) {
        let target = of_target[0].target.map(|index| project.target_at(index));
        let printer = target.filter(|_| of_target.iter().any(|it| it.place.is_some())).map(Printer::new);
        let script_of = |finding: &check::Finding| finding.place.as_ref().map(|place| place.script);
        for of_script in of_target.chunk_by(|a, b| script_of(a) == script_of(b)) {
            let blocks: Vec<_> = of_script.iter().filter_map(|it| Some(it.place.as_ref()?.block.as_str())).collect();
            let listing = printer.as_ref().zip(script_of(&of_script[0])).map(|(it, at)| Listing::new(it, at, &blocks));
            findings.extend(of_script.iter().map(|finding| {
                let block = finding.place.as_ref().map(|place| place.block.clone());
                Finding {
                    severity: finding.severity,
                    rule: finding.rule,
                    target: target.map(|target| target.name().to_owned()),
                    message: finding.message.clone(),
                    script: listing.as_ref().zip(block.as_ref()).map(|(listing, block)| listing.around(block)),
                    block,
                }
            }));
        }
    }
    findings
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `message [rule]`, and below it the script, indented.
    pub fn detail(&self) -> String {
        let lines = self.script.iter().flat_map(|script| script.lines());
        lines.fold(format!("{} [{}]", self.message, self.rule), |text, line| text + "\n    " + line)
    }
}

/// The target, then the [detail](Finding::detail).
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.target.as_deref().unwrap_or("Project"), self.detail())
    }
}

fn as_word<S: Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(if *severity == Severity::Error { "error" } else { "warning" })
}
