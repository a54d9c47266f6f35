//! Finding bugs in the open project without running it.

use anyhow::Result;
use greenflag_mcp::{Call, Reply};
use greenflag_review::{Finding, findings};
use greenflag_sb3::{Project, check::OTHER_EXTENSION};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{CORE, SB3, Tool, editing::given};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    let description = "Finds what Scratch would refuse (errors) and likely bugs (warnings), each with its script: \
        unheard messages, missing costumes, unreachable blocks, variables never reset and more.";
    vec![Tool::new("sb3_validate_blocks", description, validate).sets(&[CORE, SB3]).read_only()]
}

#[derive(Deserialize, JsonSchema)]
struct Validate {
    /// Default: all targets.
    target: Option<String>,
}

fn validate(workspace: &mut Workspace, args: Validate, _: &Call) -> Result<Reply> {
    let target = given(&args.target).map(|name| workspace.target(name)).transpose()?.map(|target| target.name());
    let found = findings_in(workspace.project()?, target);
    let texts = |errors| found.iter().filter(|it| it.is_error() == errors).map(Finding::to_string).collect::<Vec<_>>();
    let reply = json!({"target": target.unwrap_or("(all)"), "errors": texts(true), "warnings": texts(false), "clean": found.is_empty()});
    Ok(Reply::json(reply).paging("Pass `target` to see one sprite's."))
}

/// The findings of the whole project, with those of one target or of all.
pub(super) fn findings_in(project: &Project, target: Option<&str>) -> Vec<Finding> {
    let mut found = findings(project);
    // Whoever enabled another editor's extension knows that it is one.
    found.retain(|it| {
        it.rule != OTHER_EXTENSION && (target.is_none() || it.target.is_none() || it.target.as_deref() == target)
    });
    found
}
