//! Driving TurboWarp Desktop through the bridge.

use anyhow::Result;
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_sb3::Project;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{SB3, Tool, editing::given, project::project_path};
use crate::{bridge::Bridge, workspace::Workspace};

pub fn tools() -> Vec<Tool> {
    let button = |name, description, method, key: &'static str| {
        let press = move |_: &mut Workspace, _: NoArgs, call: &Call| {
            let answers = call.block_on(Bridge::get()?.ask_all(method))?;
            Ok(Reply::json(answers.report(json!({key: answers.done}))))
        };
        Tool::new(name, description, press).sets(&[SB3]).open_world()
    };
    vec![
        Tool::new(
            "sb3_reload",
            "Loads a project in each connected TurboWarp Desktop, in place of what it shows.",
            reload,
        )
        .sets(&[SB3])
        .destructive()
        .open_world(),
        button("sb3_run_project", "Presses the green flag in each connected TurboWarp Desktop.", "start", "started"),
        button("sb3_stop_project", "Presses stop in each connected TurboWarp Desktop.", "stop", "stopped"),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Reload {
    /// Default: the open project's file, or the project itself if it has none.
    path: Option<String>,
}

fn reload(workspace: &mut Workspace, args: Reload, call: &Call) -> Result<Reply> {
    let bridge = Bridge::get()?;
    let path = given(&args.path).map(project_path).transpose()?.or_else(|| workspace.path().map(Into::into));
    let project = match &path {
        Some(path) => Project::open(path)?,
        None => workspace.project()?.clone(),
    };
    let answers = call.block_on(bridge.load(path.as_deref(), project.to_bytes(1)?))?;
    Ok(Reply::json(answers.report(json!({"reloaded": answers.done, "clients": answers.asked}))))
}
