//! Following users, loving projects and adding them to studios.

use anyhow::{Context, Result, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_site::{Id, Reaction, Username};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::comments::named_studio;
use crate::{
    tools::{
        Tool,
        site::{publish::named, untrusted},
    },
    website::{ask, wait},
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "social_follow_user",
            "Checks or changes whether the account follows a user. A change asks the user.",
            follow,
        )
        .asks(),
        Tool::new(
            "social_like_project",
            "Checks or changes the account's love (\"like\") and favourite of a project. A change asks the user.",
            like,
        )
        .asks(),
        Tool::new("social_add_project_to_studio", "Adds a project to a studio. Asks the user.", add_to_studio)
            .writes()
            .asks(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Follow {
    username: String,
    #[serde(default)]
    action: FollowAction,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FollowAction {
    Toggle,
    Follow,
    Unfollow,
    #[default]
    Check,
}

fn follow(workspace: &mut Workspace, args: Follow, call: &Call) -> Result<Reply> {
    let name = Username::parse(&args.username)?;
    let login = workspace.website.login()?;
    ensure!(name != login.username, "An account cannot follow itself.");
    let site = &workspace.website.client;
    let before = wait(call, site.is_following(&login, &name))?;
    let wanted = match args.action {
        FollowAction::Toggle => !before,
        FollowAction::Follow => true,
        FollowAction::Unfollow => false,
        FollowAction::Check => before,
    };
    let mut after = before;
    if wanted != before {
        let verb = if wanted { "follow" } else { "unfollow" };
        let consent = ask(call, &login, format!("{verb} '{name}' ({})?", name.url()))?;
        wait(call, site.set_following(&consent, &login, &name, wanted))?;
        after = call.block_on(site.is_following(&login, &name))?.unwrap_or(wanted);
    }
    Ok(Reply::object(json!({
        "username": name,
        "action": args.action,
        "was_following": before,
        "is_following": after,
        "changed": after != before,
    })))
}

#[derive(Deserialize, JsonSchema)]
struct Like {
    /// The project's number or URL.
    id: String,
    #[serde(default)]
    action: LikeAction,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LikeAction {
    Like,
    Favourite,
    Both,
    Unlike,
    Unfavourite,
    RemoveBoth,
    #[default]
    Check,
}

impl LikeAction {
    /// The love and the favourite that it asks for.
    fn wanted(&self) -> [Option<bool>; 2] {
        match self {
            Self::Like => [Some(true), None],
            Self::Favourite => [None, Some(true)],
            Self::Both => [Some(true); 2],
            Self::Unlike => [Some(false), None],
            Self::Unfavourite => [None, Some(false)],
            Self::RemoveBoth => [Some(false); 2],
            Self::Check => [None; 2],
        }
    }
}

fn like(workspace: &mut Workspace, args: Like, call: &Call) -> Result<Reply> {
    const KINDS: [(Reaction, &str); 2] = [(Reaction::Love, "love"), (Reaction::Favorite, "favourite")];
    let id = Id::project(&args.id)?;
    let login = workspace.website.login()?;
    let site = &workspace.website.client;
    let [love, favorite] = KINDS.map(|(kind, _)| site.reaction(&login, id, kind));
    let (info, love, favorite) =
        call.block_on(async { tokio::join!(site.project(id, Some(&login)), love, favorite) })?;
    let (info, before) = (info?, [love.ok(), favorite.ok()]);
    let wanted = args.action.wanted();
    let changes: Vec<_> = (0..2).filter_map(|i| Some((i, wanted[i].filter(|&on| before[i] != Some(on))?))).collect();
    let mut after = before;
    if !changes.is_empty() {
        let verb = |&(i, on): &(usize, bool)| format!("{}{}", if on { "" } else { "take back the " }, KINDS[i].1);
        let verbs = changes.iter().map(verb).collect::<Vec<_>>().join(" and ");
        let of = if changes[0].1 { "" } else { " of" };
        let consent = ask(call, &login, format!("{verbs}{of} {}?", named(&info)))?;
        for (i, on) in changes {
            let (kind, name) = KINDS[i];
            after[i] = wait(call, site.react(&consent, &login, id, kind, on))
                .with_context(|| format!("Changing the {name} failed"))?;
        }
    }
    Ok(Reply::object(untrusted(json!({
        "project_id": id,
        "title": info.title(),
        "url": id.project_url(),
        "action": args.action,
        "loved": after[0],
        "favorited": after[1],
        "was_loved": before[0],
        "was_favorited": before[1],
        "changed": after != before,
    }))))
}

#[derive(Deserialize, JsonSchema)]
struct AddToStudio {
    project_id: String,
    studio_id: String,
}

fn add_to_studio(workspace: &mut Workspace, args: AddToStudio, call: &Call) -> Result<Reply> {
    let (project, studio) = (Id::project(&args.project_id)?, Id::studio(&args.studio_id)?);
    let login = workspace.website.login()?;
    let site = &workspace.website.client;
    let (info, page) =
        wait(call, async { tokio::try_join!(site.project(project, Some(&login)), site.studio(studio)) })?;
    let consent = ask(call, &login, format!("add {} to {}?", named(&info), named_studio(studio, &page)))?;
    wait(call, site.add_to_studio(&consent, &login, project, studio))?;
    Ok(Reply::text(format!("Added project {project} to studio {studio}. {}", studio.studio_url())))
}
