//! Runs a spec of tests on the open project.

use anyhow::{Result, bail};
use greenflag_grading::{Graded, Grader, Options, Row, Spec, Status};
use greenflag_mcp::{Call, Reply};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{CORE, SB3, Tool, number};
use crate::{files::resolve_path, workspace::Workspace};

const DESCRIPTION: &str = r#"Runs tests on the open project, each in a fresh VM after the green flag. Shows the first failure. TOML:
[[test]]
name="moves"
sprite="Cat"
always=["<(x position) < (241)>"]
steps=[{frames=5},{remember="(x position)",as="x0"},{hold="right arrow",frames=10},{expect="<(x position) > (x0)>",within=30}]
More steps: tap=KEY, release=KEY, move/click=[x,y] or sprite, answer=TEXT, run=BLOCKS, says/asks=TEXT, message/sound=NAME, clones=N. answer, says, asks, message and sound wait up to 300 frames, or `within`. expect also takes for=FRAMES and on="any clone"; it and run take on="every clone". A step may name its own sprite. A test takes seeds=[1,2] and points=N."#;

pub fn tools() -> Vec<Tool> {
    vec![Tool::new("sb3_test", DESCRIPTION, test).sets(&[CORE, SB3]).read_only()]
}

#[derive(Deserialize, JsonSchema)]
struct Args {
    /// The TOML itself.
    spec: Option<String>,
    /// Or its file.
    path: Option<String>,
    /// Only tests with this in their names.
    only: Option<String>,
    /// Multiplies the limit on work.
    #[schemars(range(min = 0.01, max = 1000))]
    patience: Option<f64>,
}

fn test(workspace: &mut Workspace, args: Args, call: &Call) -> Result<Reply> {
    let mut spec = match (args.spec, args.path) {
        (Some(path), None) if path.ends_with(".toml") && !path.contains('\n') => Spec::open(&resolve_path(&path)?)?,
        (Some(text), None) => Spec::parse(&text)?,
        (None, Some(path)) => Spec::open(&resolve_path(&path)?)?,
        _ => bail!("Give either `spec`, the tests as TOML, or `path`, a file of them."),
    };
    args.only.iter().try_for_each(|part| spec.keep_only(part))?;
    let total = spec.test_names().count();
    let cancellation = Some(Box::new(call.cancellation()) as _);
    let grader = Grader {
        spec,
        options: Options { patience: args.patience.unwrap_or(1.0), cancellation, ..Options::default() },
    };

    let (mut failure, mut screenshot) = (None, None);
    let rows = grader.grade(workspace.project()?, "", |index, Graded { row, picture, mut screenshots, .. }| {
        call.progress(index as u64 + 1, total as u64);
        failure = failure.take().or(picture);
        screenshot = screenshots.pop().map(|(_, image)| image).or(screenshot.take());
        call.check_cancelled().map(|()| row)
    })?;
    let passed = rows.iter().filter(|row| row.status == Status::Pass).count();
    let reply = Reply::json(json!({
        "passed": passed,
        "failed": total - passed,
        "points": number(rows.iter().map(|row| row.points).sum()),
        "maxPoints": number(rows.iter().map(|row| row.max_points).sum()),
        "results": rows.iter().map(result).collect::<Vec<_>>(),
    }));
    let reply = reply.paging("Run fewer tests with `only`.");
    Ok(match failure.or(screenshot) {
        Some(image) => reply.with_image(&image.to_png(), "image/png"),
        None => reply,
    })
}

fn result(row: &Row) -> Value {
    let mut result = json!({"test": row.test, "status": row.status});
    if let Some(failure) = &row.failure {
        result["failure"] = json!(failure);
    }
    result
}
