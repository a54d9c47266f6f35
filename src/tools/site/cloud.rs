//! The cloud variables of a project on the website.

use anyhow::{Context, Result};
use greenflag_mcp::{Call, Reply};
use greenflag_site::{CloudSetting, Id};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{each_untrusted, publish::named, window};
use crate::{
    tools::{SB3, Tool},
    website::{ask, quoted, wait},
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    let tools = [
        Tool::new(
            "sb3_cloud_get_vars",
            "Reads a project's live cloud variables, which are other people's data. Needs a login.",
            get,
        )
        .read_only(),
        Tool::new("sb3_cloud_set_var", "Sets a live cloud variable and reads it back. Asks the user.", set)
            .destructive()
            .writes()
            .asks(),
        Tool::new("sb3_cloud_logs", "Lists recent changes to a project's cloud variables, newest first.", logs)
            .read_only(),
    ];
    tools.map(|tool| tool.sets(&[SB3])).into()
}

#[derive(Deserialize, JsonSchema)]
struct Get {
    project_id: String,
}

fn get(workspace: &mut Workspace, args: Get, call: &Call) -> Result<Reply> {
    let id = Id::project(&args.project_id)?;
    let login = workspace.website.login()?;
    Ok(Reply::json(wait(call, workspace.website.client.cloud_variables(&login, id)).context("Cloud read failed")?))
}

#[derive(Deserialize, JsonSchema)]
struct Set {
    project_id: String,
    /// The leading "☁ " may be left off.
    name: String,
    /// Up to 256 of: digits, "." and "-".
    value: String,
}

fn set(workspace: &mut Workspace, args: Set, call: &Call) -> Result<Reply> {
    const FAILED: &str = "Cloud write failed";
    let id = Id::project(&args.project_id)?;
    let setting = CloudSetting::new(&args.name, &args.value).context(FAILED)?;
    let login = workspace.website.login()?;
    let site = &workspace.website.client;
    let info = wait(call, site.project(id, Some(&login))).context(FAILED)?;
    wait(call, site.check_cloud_room(&login, id, &setting)).context(FAILED)?;
    let (name, value) = (quoted(setting.name()), &args.value);
    let consent =
        ask(call, &login, format!("set the cloud variable {name} of {} to {value}, for all players?", named(&info)))?;
    wait(call, site.set_cloud_variable(&consent, &login, id, &setting)).context(FAILED)?;
    Ok(Reply::text(format!("Set cloud var '{}' to '{value}' on project {id}.", args.name)))
}

#[derive(Deserialize, JsonSchema)]
struct Logs {
    project_id: String,
    /// Default 20, at most 200.
    limit: Option<i64>,
    #[serde(default)]
    offset: usize,
}

fn logs(workspace: &mut Workspace, args: Logs, call: &Call) -> Result<Reply> {
    let log = workspace.website.client.cloud_log(Id::project(&args.project_id)?, window(args.offset, args.limit, 20));
    let rows = wait(call, log).context("Cloud logs failed")?;
    Ok(Reply::json(each_untrusted(rows.into_iter().filter(Value::is_object))).paging("Pass `offset` to read on."))
}
