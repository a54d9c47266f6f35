//! Users, studios, lists of projects, follows and reactions.

use axum::response::{Html, IntoResponse};
use serde_json::{Value, json};

use crate::{
    Project, Request, State,
    projects::describe,
    request::{Answer, Refusal, Route, allow, number, ok, redirect},
};

pub(crate) fn route(state: &mut State, request: &Request, route: Route) -> Answer {
    match route {
        ("GET", "api", ["users", name]) => ok(state.find_user(name)?.json()),
        ("GET", "api", ["users", name, "favorites"]) => {
            let name = state.find_user(name)?.name.clone();
            request.page(shared(state, |project| project.favorites.contains(&name)))
        }
        ("GET", "api", ["projects", id, "remixes"]) => {
            let remixes = shared(state, |project| project.remix_of == id.parse().ok());
            if remixes.is_empty() { Err(Refusal::NotFound) } else { request.page(remixes) }
        }
        ("GET", "api", ["search", "projects"]) => {
            request.page(shared(state, |project| project.title.contains(request.parameter("q"))))
        }
        ("GET", "api", ["explore", "projects"]) => request.page(shared(state, |_| request.parameter("q") == "*")),
        ("GET", "site", ["users", name, ""]) => profile(state, request, name),
        ("PUT", "site", ["site-api", "users", "followers", name, action @ ("add" | "remove"), ""]) => {
            let me = request.user(state)?;
            allow(request.parameter("usernames") == me)?;
            let followers = &mut state.find_user(name)?.followers;
            let _ = if *action == "add" { followers.insert(me) } else { followers.remove(&me) };
            ok(json!({}))
        }
        ("GET", "api", ["projects", id, kind @ ("loves" | "favorites"), "user", name]) => {
            allow(request.token_user(state)? == *name)?;
            react(state.visible_project(id, request)?, kind, name, None)
        }
        (
            method @ ("POST" | "DELETE"),
            "api",
            ["proxy", "projects", id, kind @ ("loves" | "favorites"), "user", name],
        ) => {
            allow(request.user(state)? == *name)?;
            react(state.visible_project(id, request)?, kind, name, Some(method == "POST"))
        }
        ("GET", "api", ["studios", id]) => {
            let studio = state.studios.get(&number(id)?).ok_or(Refusal::NotFound)?;
            let stats = json!({"followers": 0, "managers": 1, "projects": studio.projects.len()});
            ok(
                json!({"id": number(id)?, "title": studio.title, "description": studio.description, "comments_allowed": true, "stats": stats}),
            )
        }
        ("POST", "api", ["studios", id, "project", project]) => {
            let me = request.token_user(state)?;
            state.visible_project(project, request)?;
            let studio = state.studios.get_mut(&number(id)?).ok_or(Refusal::NotFound)?;
            allow(studio.host == me)?;
            if studio.projects.insert(number(project)?) { ok(json!({"studioId": id})) } else { Err(Refusal::Duplicate) }
        }
        _ => Err(Refusal::NoRoute),
    }
}

fn shared(state: &State, is_wanted: impl Fn(&Project) -> bool) -> Vec<Value> {
    let projects = state.projects.iter().filter(|(_, project)| project.is_shared && is_wanted(project));
    projects.map(|(id, project)| describe(*id, project)).collect()
}

/// Answers with the state from before any change, as the website sometimes does.
fn react(project: &mut Project, kind: &str, name: &str, change: Option<bool>) -> Answer {
    let (key, names) =
        if kind == "loves" { ("userLove", &mut project.loves) } else { ("userFavorite", &mut project.favorites) };
    let before = names.contains(name);
    let _ = if change.unwrap_or(before) { names.insert(name.into()) } else { names.remove(name) };
    ok(json!({key: before}))
}

fn profile(state: &mut State, request: &Request, name: &str) -> Answer {
    let me = request.cookie_user(state).ok();
    let user = state.find_user(name)?;
    if user.name != name {
        return Ok(redirect(&format!("/users/{}/", user.name)));
    }
    let button = me.filter(|me| me != name).map(|me| {
        let control = if user.followers.contains(&me) { "unfollow" } else { "follow" };
        format!(r#"<div class="follow-button button grey" data-control="{control}"><span>Follow</span></div>"#)
    });
    let template = r#"<script type="text/template"><div class="follow-button" data-control="unfollow"></script>"#;
    Ok(Html(format!("<!DOCTYPE html><head>{template}</head><body>{}</body>", button.unwrap_or_default()))
        .into_response())
}
