//! Logging in, and opening, pushing and sharing projects.

use std::env;

use anyhow::{Context, Result, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_site::{Details, Id, Picture, Username};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    publish::{self, Publication, named},
    untrusted,
};
use crate::{
    tools::{CORE, SB3, Tool, project, screenshot},
    website::{ask, wait},
    workspace::{Origin, Workspace},
};

pub fn tools() -> Vec<Tool> {
    let tools = [
        Tool::new("sb3_scratch_login", "Logs in to scratch.mit.edu as the active account. Kept in memory only.", login),
        Tool::new(
            "sb3_open_scratch_project",
            "Opens a project from scratch.mit.edu. Only an unshared one needs a login, its owner's.",
            open,
        ),
        Tool::new(
            "sb3_push_to_scratch",
            "Saves the open project to scratch.mit.edu, over one of the account's or as a new, unshared one. Asks the user.",
            push,
        )
        .destructive()
        .writes()
        .asks(),
        Tool::new("sb3_share_project", "Makes a project on scratch.mit.edu public. Asks the user.", share).writes().asks(),
    ];
    tools.map(|tool| tool.sets(&[CORE, SB3])).into()
}

#[derive(Deserialize, JsonSchema)]
struct LogIn {
    /// Default: SCRATCH_USER.
    username: Option<String>,
    /// Default: SCRATCH_PASS.
    password: Option<String>,
}

fn login(workspace: &mut Workspace, args: LogIn, call: &Call) -> Result<Reply> {
    let setting = |given: Option<String>, name, variable| {
        [given, env::var(variable).ok()]
            .into_iter()
            .flatten()
            .find(|text| !text.is_empty())
            .with_context(|| format!("Give `{name}`, or start the server with {variable} set."))
    };
    let username = Username::parse(&setting(args.username, "username", "SCRATCH_USER")?)?;
    let password = setting(args.password, "password", "SCRATCH_PASS")?;
    let login = wait(call, workspace.website.client.log_in(&username, &password))?;
    let reply = json!({"loggedIn": true, "username": login.username, "userId": login.user_id});
    let logins = workspace.website.logins();
    let username = logins.hold(login).login.username.clone();
    logins.activate(&username)?;
    Ok(Reply::json(reply))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Open {
    /// The project's number or URL.
    project_id: String,
    /// Drop the open project's unsaved edits.
    #[serde(default)]
    discard: bool,
}

fn open(workspace: &mut Workspace, args: Open, call: &Call) -> Result<Reply> {
    let id = Id::project(&args.project_id)?;
    workspace.ensure_replaceable(args.discard)?;
    let (info, download) = publish::download(&mut workspace.website, id, call)?;
    let mut reply = project::opened(format!("scratch:{id}"), &download.project);
    reply["title"] = info.title().into();
    reply["author"] = json!(info.author);
    if !download.missing_assets.is_empty() {
        reply["missingAssets"] = download.missing_assets.into();
    }
    workspace.open(download.project, Origin::Site(id.0), args.discard)?;
    Ok(project::with_recovery_notice(workspace, untrusted(reply)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Push {
    /// The project to overwrite. Default: the one that the open project came from or was created as.
    project_id: Option<String>,
    /// Make a new project instead. Needs `title`.
    #[serde(default)]
    create: bool,
    title: Option<String>,
    instructions: Option<String>,
    /// Notes and credits.
    notes: Option<String>,
    /// Use what sb3_screenshot shows as the thumbnail. Default: only with `create`.
    thumbnail: Option<bool>,
}

fn push(workspace: &mut Workspace, args: Push, call: &Call) -> Result<Reply> {
    let project = workspace.project()?.clone();
    let [project_id, title, instructions, notes] =
        [args.project_id, args.title, args.instructions, args.notes].map(|text| text.filter(|text| !text.is_empty()));
    let mut plan = Publication { details: Details { title, instructions, notes }, ..Publication::default() };
    if args.create {
        ensure!(project_id.is_none(), "Give `projectId` to overwrite a project or `create` to make one, not both.");
        let original = workspace.site_id().map(Id);
        plan.remix_of = publish::foreign_original(&mut workspace.website, original, call)?;
    } else {
        plan.target = Some(target(workspace, project_id)?);
    }
    if args.thumbnail.unwrap_or(args.create) {
        plan.thumbnail = Some(Picture::new(screenshot::stage(workspace)?.to_png())?);
    }
    let published = publish::publish(&mut workspace.website, &project, plan, call)?;
    let id = published.id;
    if published.created {
        workspace.set_site_id(id.0);
    }
    workspace.mark_saved(Origin::Site(id.0));
    Ok(Reply::json(json!({
        "saved": format!("scratch:{id}"),
        "assets": published.assets_uploaded + published.assets_skipped,
        "projectId": id.to_string(),
        "url": id.project_url(),
        "created": published.created,
        "backup": published.backup.as_ref().map(|path| path.to_string_lossy()),
        "warnings": published.warnings,
    })))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Share {
    /// Default: the project that the open one came from or was created as.
    project_id: Option<String>,
}

fn share(workspace: &mut Workspace, args: Share, call: &Call) -> Result<Reply> {
    let id = target(workspace, args.project_id)?;
    let login = workspace.website.login()?;
    let info = wait(call, workspace.website.client.own_project(id, &login))?;
    let is_behind = workspace.site_id() == Some(id.0) && workspace.has_unsaved_edits();
    let caveat =
        if is_behind { "\nThe open project has edits that were not pushed, and they are not included." } else { "" };
    // Asked and sent even if it seems shared, since the website's answer may be a few seconds old.
    let consent = ask(call, &login, format!("share {}, so that anyone can see it?{caveat}", named(&info)))?;
    wait(call, workspace.website.client.set_shared(&consent, &login, id, true))?;
    Ok(Reply::json(json!({"shared": format!("scratch:{id}"), "url": id.project_url()})))
}

fn target(workspace: &Workspace, given: Option<String>) -> Result<Id> {
    match given.filter(|text| !text.is_empty()) {
        Some(text) => Ok(Id::project(&text)?),
        None => workspace.site_id().map(Id).context(
            "No project from the site is open. Give `projectId`, or make one with sb3_push_to_scratch, `create: true` \
             and a `title`.",
        ),
    }
}
