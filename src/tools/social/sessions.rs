//! The logins that are held, and remembering them.

use anyhow::{Context, Result, bail};
use greenflag_mcp::{Call, NoArgs, Reply};
use greenflag_site::{Browser, Credentials, Error, Login, Username};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::given;
use crate::{
    files::resolve_path,
    tools::Tool,
    website::{Website, ask, wait},
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "social_connect_session",
            "Logs in to Scratch by password, session id or, if the user agrees, a browser's cookie. \
             The account becomes active if no other is.",
            connect,
        )
        .open_world()
        .asks(),
        Tool::new("social_list_sessions", "Lists the logins that are held. Uses no network.", list).read_only(),
        Tool::new("social_set_active_session", "Chooses the login that all website tools act as.", set_active),
        Tool::new("social_forget_session", "Drops a login from memory and from disk.", forget)
            .destructive()
            .open_world()
            .writes()
            .asks(),
        Tool::new("social_verify_session", "Asks Scratch whether a login still works.", verify)
            .read_only()
            .open_world(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Connect {
    /// A dotenv file with SCRATCH_USERNAME and SCRATCH_PASSWORD, or SCRATCH_SESSION_ID. Keeps secrets out of the chat.
    path_to_env: Option<String>,
    scratch_username: Option<String>,
    scratch_password: Option<String>,
    /// The value of the scratchsessionsid cookie.
    scratch_session_id: Option<String>,
    /// Take the login of this browser. Chromium and Vivaldi cannot be read.
    #[schemars(extend("enum" = ["autodetect", "firefox", "chrome", "edge", "safari", "chromium", "vivaldi"]))]
    browser_name: Option<String>,
    /// Save the session id, never the password, for later runs. Default true.
    remember: Option<bool>,
}

fn connect(workspace: &mut Workspace, args: Connect, call: &Call) -> Result<Reply> {
    let website = &mut workspace.website;
    let wants_remembering = args.remember.unwrap_or(true);
    let login = obtain_login(website, args, call)?;
    let name = login.username.clone();
    let logins = website.logins();
    logins.hold(login);
    let active = match logins.active().map(|active| &active.username).filter(|&active| *active != name) {
        Some(other) => format!("'{other}' is still the active session; social_set_active_session changes that."),
        None => "It is the active session.".into(),
    };
    let saved = match wants_remembering.then(|| call.check_may_write().and_then(|()| Ok(logins.remember(&name)?))) {
        Some(Ok(())) => format!("Saved to {}.", store_path(website).unwrap_or_default()),
        Some(Err(error)) => format!("It is in memory only, and was not saved: {error}"),
        None => "It is in memory only.".into(),
    };
    Ok(Reply::text(format!("Logged in as '{name}'. {active} {saved}")))
}

fn obtain_login(website: &Website, args: Connect, call: &Call) -> Result<Login> {
    let credentials = match given(args.path_to_env) {
        Some(path) => {
            website.ensure_local_user("path_to_env")?;
            Credentials::from_env_file(&resolve_path(&path)?)?
        }
        None => Credentials {
            username: given(args.scratch_username),
            password: given(args.scratch_password),
            session_id: given(args.scratch_session_id),
        },
    };
    if let (Some(username), Some(password)) = (&credentials.username, &credentials.password) {
        return wait(call, website.client.log_in(&Username::parse(username)?, password));
    }
    if let Some(session_id) = &credentials.session_id {
        return Ok(Login::from_session_id(session_id)?);
    }
    let browser = args.browser_name.context(
        "Give `scratch_username` with `scratch_password`, or `scratch_session_id`, `path_to_env` or `browser_name`.",
    )?;
    website.ensure_local_user("browser_name")?;
    let browser = Browser::parse(&browser)?;
    let keeping = if args.remember == Some(false) { "until the server stops" } else { "on disk" };
    let consent = call.confirm(format!(
        "Read your Scratch login from the cookies of {}? It gives full access to the account, and is kept {keeping}.",
        browser.names()
    ))?;
    let login = wait(call, browser.login(&consent))?;
    match credentials.username.as_deref().map(Username::parse).transpose()? {
        Some(wanted) if wanted != login.username => {
            bail!("The browser is logged in as '{}', not '{wanted}'.", login.username)
        }
        _ => Ok(login),
    }
}

fn store_path(website: &mut Website) -> Option<String> {
    website.logins().file().map(|file| file.path().to_string_lossy().into_owned())
}

fn list(workspace: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let website = &mut workspace.website;
    let active = website.optional_login().map(|login| login.username);
    let sessions = Value::from_iter(website.logins().all().iter().map(|held| {
        json!({
            "username": held.login.username,
            "is_active": Some(&held.login.username) == active.as_ref(),
            "persisted": held.is_remembered,
            "created_at": held.login.created_at(),
        })
    }));
    let mut reply = json!({"active": active, "store_path": store_path(website), "sessions": sessions});
    if let Some(problem) = website.store_problem() {
        reply["warning"] = problem.into();
    }
    Ok(Reply::object(reply))
}

#[derive(Deserialize, JsonSchema)]
struct SetActive {
    username: String,
}

fn set_active(workspace: &mut Workspace, args: SetActive, call: &Call) -> Result<Reply> {
    let logins = workspace.website.logins();
    let name = &logins.activate(&Username::parse(&args.username)?)?.username;
    let mut reply = format!("Successfully set active session to '{name}'.");
    if let Ok(Err(error)) = call.check_may_write().map(|()| logins.remember_active()) {
        reply += &format!(" The choice was not saved: {error}");
    }
    Ok(Reply::text(reply))
}

#[derive(Deserialize, JsonSchema)]
struct Forget {
    username: String,
    /// Also end the login on the site, and so in any browser that shares it. Asks the user.
    #[serde(default)]
    logout: bool,
}

fn forget(workspace: &mut Workspace, args: Forget, call: &Call) -> Result<Reply> {
    let website = &mut workspace.website;
    let login = website.logins().get(&Username::parse(&args.username)?)?.clone();
    let mut logout = "It was not logged out on the site.";
    if args.logout {
        let consent = ask(call, &login, "log out? A browser that shares this login is logged out too.")?;
        // Without the session id, a logout that failed could not be tried again.
        wait(call, website.client.log_out(&consent, &login))
            .context("The login is still held, and `logout: false` forgets it anyway. Logging out failed")?;
        logout = "It was logged out on the site.";
    }
    website.logins().forget(&login.username)?;
    let active = match website.optional_login() {
        Some(active) => format!("The active session is '{}'.", active.username),
        None => "No session is active.".into(),
    };
    Ok(Reply::text(format!("Forgot session '{}'. {logout} {active}", login.username)))
}

#[derive(Deserialize, JsonSchema)]
struct Verify {
    /// Default: the active login.
    username: Option<String>,
}

fn verify(workspace: &mut Workspace, args: Verify, call: &Call) -> Result<Reply> {
    let website = &mut workspace.website;
    let login = match given(args.username) {
        Some(name) => website.logins().get(&Username::parse(&name)?)?.clone(),
        None => website.login()?,
    };
    let username = &login.username;
    Ok(Reply::object(match call.block_on(website.client.standing(&login))? {
        Ok(Some(standing)) => json!({
            "username": username,
            "valid": true,
            "new_scratcher": !standing.is_scratcher,
            "banned": standing.is_banned,
            "mute_status": standing.mute_status,
        }),
        Ok(None) => {
            json!({"username": username, "valid": false, "reason": "Scratch has ended this login. Log in again."})
        }
        Err(error @ Error::RateLimited) => json!({"username": username, "valid": null, "reason": error.to_string()}),
        Err(error) => return Err(error.into()),
    }))
}
