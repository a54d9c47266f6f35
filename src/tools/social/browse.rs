//! Reading profiles and project pages, and searching.

use anyhow::{Result, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_site::{Id, Login, Place, Reaction, Site, Username};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{comments::comment_info, given};
use crate::{
    tools::{
        Tool,
        site::{first_characters, untrusted, window},
    },
    website::wait,
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    let tools = [
        Tool::new("social_get_user_info", "Reads a profile and its newest comments. Needs no login.", user),
        Tool::new(
            "social_get_project_info",
            "Reads a project's page and its newest comments. Needs no login.",
            project,
        ),
        Tool::new("social_search_projects", "Searches or browses shared projects. Needs no login.", search),
    ];
    tools.map(Tool::read_only).into()
}

#[derive(Deserialize, JsonSchema)]
struct User {
    username: String,
    /// Default 5; 0 for none.
    recent_comments: Option<i64>,
}

fn user(workspace: &mut Workspace, args: User, call: &Call) -> Result<Reply> {
    let name = Username::parse(&args.username)?;
    let login = workspace.website.optional_login();
    let (site, place) = (&workspace.website.client, Place::Profile(name.clone()));
    let is_followed = async {
        let login = login.as_ref()?;
        if login.username == name { Some(false) } else { site.is_following(login, &name).await.ok() }
    };
    let comments = recent_comments(site, &place, None, args.recent_comments);
    let (user, is_followed, (comments, note)) =
        call.block_on(async { tokio::join!(site.user(&name), is_followed, comments) })?;
    let user = user?;
    Ok(Reply::object(untrusted(json!({
        "id": user["id"],
        "username": user["username"],
        "name": user["username"],
        "scratchteam": user["scratchteam"],
        "join_date": user["history"]["joined"],
        "country": user["profile"]["country"],
        "about_me": user["profile"]["bio"],
        "wiwo": user["profile"]["status"],
        "icon_url": user["profile"]["images"]["90x90"],
        "profile_url": name.url(),
        "is_followed_by_me": is_followed,
        "recent_comments": comments,
        "comments_note": note,
    }))))
}

#[derive(Deserialize, JsonSchema)]
struct Project {
    /// The project's number or URL.
    id: String,
    /// Default 5; 0 for none.
    recent_comments: Option<i64>,
}

fn project(workspace: &mut Workspace, args: Project, call: &Call) -> Result<Reply> {
    let id = Id::project(&args.id)?;
    let login = workspace.website.optional_login();
    let (site, login) = (&workspace.website.client, login.as_ref());
    let info = wait(call, site.project(id, login))?;
    let place = Place::Project { id, author: info.author };
    let reaction = async |kind| site.reaction(login?, id, kind).await.ok();
    let comments = recent_comments(site, &place, login, args.recent_comments);
    let (is_loved, is_favorited, (comments, note)) =
        call.block_on(async { tokio::join!(reaction(Reaction::Love), reaction(Reaction::Favorite), comments) })?;
    let project = &info.json;
    let is_off = project["comments_allowed"] == false;
    let mut reply = summary(project);
    for (key, value) in [
        ("instructions", project["instructions"].clone()),
        ("notes", project["description"].clone()),
        ("share_date", project["history"]["shared"].clone()),
        ("comments_allowed", project["comments_allowed"].clone()),
        ("parent_title", Value::Null),
        ("remix_parent", project["remix"]["parent"].clone()),
        ("remix_root", project["remix"]["root"].clone()),
        ("is_loved_by_me", is_loved.into()),
        ("is_favorited_by_me", is_favorited.into()),
        ("recent_comments", comments.into()),
        ("comments_note", note.or(is_off.then(|| "Comments are turned off.".into())).into()),
    ] {
        reply[key] = value;
    }
    Ok(Reply::object(untrusted(reply)))
}

/// The comments, or why there are none: the rest of the page is worth having without them.
async fn recent_comments(
    site: &Site,
    place: &Place,
    login: Option<&Login>,
    count: Option<i64>,
) -> (Vec<Value>, Option<String>) {
    if count.is_some_and(|count| count <= 0) {
        return (Vec::new(), None);
    }
    match site.threads(place, login, window(0, count, 5)).await {
        Ok(threads) => (threads.iter().map(|thread| comment_info(place, &thread.comment)).collect(), None),
        Err(error) => (Vec::new(), Some(format!("The comments could not be read. {error}"))),
    }
}

fn summary(project: &Value) -> Value {
    json!({
        "id": project["id"],
        "title": project["title"],
        "author_name": project["author"]["username"],
        "url": Id::from_json(&project["id"]).map(Id::project_url),
        "thumbnail_url": project["image"],
        "views": project["stats"]["views"],
        "loves": project["stats"]["loves"],
        "favorites": project["stats"]["favorites"],
        "remix_count": project["stats"]["remixes"],
        "created": project["history"]["created"],
        "last_modified": project["history"]["modified"],
    })
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Leave out to browse the explore feed.
    query: Option<String>,
    /// Default trending.
    #[schemars(extend("enum" = ["trending", "popular", "recent"]))]
    sort: Option<String>,
    /// Default 20, at most 200.
    limit: Option<i64>,
    #[serde(default)]
    offset: usize,
    /// Default en.
    language: Option<String>,
}

fn search(workspace: &mut Workspace, args: Search, call: &Call) -> Result<Reply> {
    let query = given(args.query).map(|query| query.trim().to_owned());
    ensure!(query.as_ref().is_none_or(|query| query.chars().count() <= 500), "The query is over 500 characters.");
    let (sort, language) = (args.sort.unwrap_or("trending".into()), given(args.language).unwrap_or("en".into()));
    let window = window(args.offset, args.limit, 20);
    let projects = wait(call, workspace.website.client.search(query.as_deref(), &sort, &language, window))?;
    let result = |project: &Value| {
        let mut result = summary(project);
        let (start, is_cut) = first_characters(&project["instructions"], 280);
        result["instructions"] = (!start.is_empty()).then(|| start + if is_cut { "..." } else { "" }).into();
        result
    };
    let reply = json!({
        "query": query,
        "sort": sort,
        "browsing": query.is_none(),
        "language": language,
        "limit": window.limit,
        "offset": window.offset,
        "returned": projects.len(),
        "has_more": projects.len() == window.limit,
        "results": Value::from_iter(projects.iter().map(result)),
        "note": projects.is_empty().then_some("Nothing was found."),
    });
    Ok(Reply::object(untrusted(reply)).paging("Pass a smaller `limit`, and `offset` to read on."))
}
