//! Studios, remixes and favourites.

use anyhow::{Context, Result};
use greenflag_mcp::{Call, Reply};
use greenflag_site::{Id, Username};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{MOST_ITEMS, each_untrusted, first_characters, untrusted, window};
use crate::{
    tools::{SB3, Tool},
    website::wait,
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    let tools = [
        Tool::new("sb3_studio_info", "Reads a studio's title, description and counts.", studio),
        Tool::new("sb3_remixes", "Lists a project's direct remixes. Titles are other people's text.", remixes),
        Tool::new("sb3_favorites", "Lists a user's favourite projects. Titles are other people's text.", favorites),
    ];
    tools.map(|tool| tool.sets(&[SB3]).read_only()).into()
}

#[derive(Deserialize, JsonSchema)]
struct Studio {
    studio_id: String,
}

fn studio(workspace: &mut Workspace, args: Studio, call: &Call) -> Result<Reply> {
    let id = Id::studio(&args.studio_id)?;
    let studio = wait(call, workspace.website.client.studio(id))?;
    let (description, _) = first_characters(&studio["description"], 500);
    Ok(Reply::json(untrusted(
        json!({"id": id, "title": studio["title"], "description": description, "stats": studio["stats"]}),
    )))
}

#[derive(Deserialize, JsonSchema)]
struct Remixes {
    project_id: String,
    /// Default and most: 200.
    limit: Option<i64>,
    #[serde(default)]
    offset: usize,
}

fn remixes(workspace: &mut Workspace, args: Remixes, call: &Call) -> Result<Reply> {
    let list =
        workspace.website.client.remixes(Id::project(&args.project_id)?, window(args.offset, args.limit, MOST_ITEMS));
    Ok(titles(wait(call, list).context("Could not fetch remixes")?))
}

#[derive(Deserialize, JsonSchema)]
struct Favorites {
    username: String,
    /// Default and most: 200.
    limit: Option<i64>,
    #[serde(default)]
    offset: usize,
}

fn favorites(workspace: &mut Workspace, args: Favorites, call: &Call) -> Result<Reply> {
    let name = Username::parse(&args.username)?;
    let list = workspace.website.client.favorites(&name, window(args.offset, args.limit, MOST_ITEMS));
    Ok(titles(wait(call, list).context("Could not fetch favorites")?))
}

fn titles(projects: Vec<Value>) -> Reply {
    let titles = projects.iter().map(|project| json!({"id": project["id"], "title": project["title"]}));
    Reply::json(each_untrusted(titles)).paging("Pass `offset` to read on.")
}
