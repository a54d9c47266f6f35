//! The active account's profile, inbox and rank.

use std::fs;

use anyhow::{Context, Result, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_site::{Picture, ProfileText};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    files::resolve_path,
    tools::{
        Tool,
        site::{untrusted, window},
    },
    website::{ask, wait},
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    let replaces = |tool: Tool| tool.destructive().writes().asks();
    let text = |field| move |workspace: &mut Workspace, args, call: &Call| set_text(workspace, field, args, call);
    vec![
        replaces(Tool::new(
            "social_set_bio",
            "Replaces the account's About me text, of up to 200 characters. Asks the user.",
            text(ProfileText::AboutMe),
        )),
        replaces(Tool::new(
            "social_set_whatimworkingon",
            "Replaces the account's What I'm working on text, of up to 255 characters. Asks the user.",
            text(ProfileText::WorkingOn),
        )),
        replaces(Tool::new("social_set_pfp", "Replaces the account's profile picture. Asks the user.", set_picture)),
        Tool::new("social_check_inbox", "Reads the account's messages and alerts, and marks none as read.", inbox)
            .read_only(),
        Tool::new(
            "social_become_scratcher",
            "Reports whether the account is a Scratcher, and can accept an invitation to become one.",
            become_scratcher,
        )
        .destructive()
        .asks(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct SetText {
    text: String,
}

fn set_text(workspace: &mut Workspace, field: ProfileText, SetText { text }: SetText, call: &Call) -> Result<Reply> {
    field.check(&text)?;
    let login = workspace.website.login()?;
    let place = format!("\"{}\" on {}", field.heading(), login.username.url());
    let change = if text.is_empty() {
        format!("clear {place}?")
    } else {
        format!("replace {place} with this public text?\n\n{text}")
    };
    wait(call, workspace.website.client.set_profile_text(&ask(call, &login, change)?, &login, field, &text))?;
    let name = if matches!(field, ProfileText::AboutMe) { "bio" } else { "wiwo" };
    Ok(Reply::text(format!("Set {name} ({}/{} characters).", text.chars().count(), field.most_characters())))
}

#[derive(Deserialize, JsonSchema)]
struct SetPicture {
    /// The path of a PNG, JPEG or GIF of at most 500x500.
    file: String,
}

fn set_picture(workspace: &mut Workspace, args: SetPicture, call: &Call) -> Result<Reply> {
    let path = resolve_path(&args.file)?;
    ensure!(path.is_file(), "{} is not a file. Give the path of a PNG, JPEG or GIF.", path.display());
    Picture::check_size(path.metadata()?.len())?;
    let picture = Picture::new(fs::read(&path).with_context(|| format!("Cannot read {}", path.display()))?)?;
    picture.check_fits_profile()?;
    let login = workspace.website.login()?;
    let consent =
        ask(call, &login, format!("replace the public profile picture with {} ({picture})?", path.display()))?;
    let url = wait(call, workspace.website.client.set_profile_picture(&consent, &login, &picture))?;
    Ok(Reply::object(json!({
        "username": login.username,
        "format": picture.format,
        "width": picture.width,
        "height": picture.height,
        "kilobytes": picture.kilobytes(),
        "thumbnail_url": url,
    })))
}

#[derive(Deserialize, JsonSchema)]
struct Inbox {
    /// Default 20, at most 200.
    limit: Option<i64>,
    #[serde(default)]
    offset: usize,
}

fn inbox(workspace: &mut Workspace, args: Inbox, call: &Call) -> Result<Reply> {
    let login = workspace.website.login()?;
    let (site, window) = (&workspace.website.client, window(args.offset, args.limit, 20));
    let (count, messages, alerts, invitation) = call.block_on(async {
        tokio::join!(
            site.unread_count(&login),
            site.messages(&login, window),
            site.team_alerts(&login),
            site.invitation(&login)
        )
    })?;
    let parts = [
        ("unread count", count.as_ref().err()),
        ("activity messages", messages.as_ref().err()),
        ("Scratch Team messages", alerts.as_ref().err()),
        ("invitation", invitation.as_ref().err()),
    ];
    let unavailable: Vec<_> = parts.iter().filter_map(|(name, error)| error.map(|_| *name)).collect();
    let note = parts.iter().find_map(|(_, error)| *error).map(|error| format!("Some parts are unavailable. {error}"));
    let (messages, alerts, invitation) =
        (messages.unwrap_or_default(), alerts.unwrap_or_default(), invitation.ok().flatten());
    let is_invitation_unread = invitation.as_ref().is_some_and(|it| it["unread"] == true || it["unread"] == 1);
    let reply = json!({
        "unread_count": count.ok(),
        "returned": messages.len(),
        "limit": window.limit,
        "offset": window.offset,
        "messages": messages,
        "scratch_team_messages": alerts,
        "invitation": invitation,
        "unread_elsewhere": !alerts.is_empty() || is_invitation_unread,
        "unavailable": unavailable,
        "note": note,
    });
    Ok(Reply::object(untrusted(reply)).paging("Pass a smaller `limit`, and `offset` to read on."))
}

#[derive(Deserialize, JsonSchema)]
struct BecomeScratcher {
    /// True accepts the invitation, which cannot be undone, once the user agrees. False only reports.
    #[serde(default)]
    confirm: bool,
}

fn become_scratcher(workspace: &mut Workspace, args: BecomeScratcher, call: &Call) -> Result<Reply> {
    let login = workspace.website.login()?;
    let site = &workspace.website.client;
    let standing = || wait(call, site.standing(&login))?.context("Scratch has ended this login. Log in again.");
    let before = standing()?;
    let name = &login.username;
    ensure!(
        before.is_scratcher || before.is_invited,
        "'{name}' is a New Scratcher with no invitation. Only Scratch sends one."
    );
    let (is_scratcher, note) = if before.is_scratcher {
        (true, "The account is a Scratcher already.")
    } else if args.confirm {
        let consent = ask(call, &login, "accept the invitation to become a Scratcher? This cannot be undone.")?;
        wait(call, site.become_scratcher(&consent, &login))?;
        match standing().context("The invitation was accepted, but the new rank could not be read")?.is_scratcher {
            true => (true, "The account is now a Scratcher."),
            false => {
                (false, "The invitation was accepted, but Scratch does not show the new rank yet. Check again later.")
            }
        }
    } else {
        (
            false,
            "An invitation is waiting. If the user wants it, call again with `confirm: true`. That cannot be undone.",
        )
    };
    Ok(Reply::object(json!({
        "username": name,
        "rank": if is_scratcher { "scratcher" } else { "new scratcher" },
        "invited": before.is_invited,
        "was_scratcher": before.is_scratcher,
        "is_scratcher": is_scratcher,
        "promoted": is_scratcher && !before.is_scratcher,
        "note": note,
    })))
}
