//! Projects and assets.

use axum::response::IntoResponse;
use md5::{Digest, Md5};
use serde_json::{Value, json};

use crate::{
    Project, Request, State,
    request::{Answer, Refusal, Route, allow, number, ok},
};

pub(crate) fn route(state: &mut State, request: &Request, route: Route) -> Answer {
    match route {
        ("GET", "api", ["projects", id]) => {
            let mut info = describe(number(id)?, state.visible_project(id, request)?);
            info["project_token"] = token(id).into();
            ok(info)
        }
        ("GET", "projects", [id]) => {
            allow(request.parameter("token") == token(id))?;
            Ok(state.projects.get(&number(id)?).ok_or(Refusal::NotFound)?.content.clone().into_response())
        }
        ("GET", "assets", ["internalapi", "asset", name, "get", ""]) => {
            Ok(state.assets.get(*name).ok_or(Refusal::NotFound)?.clone().into_response())
        }
        ("POST", "assets", [name]) => {
            request.user(state)?;
            check_size(request, 10_000_000)?;
            let hash = format!("{}.", hex::encode(Md5::digest(&request.body)));
            let name = state.add_asset(name.strip_prefix(&hash).ok_or(Refusal::BadRequest)?, &*request.body);
            ok(json!({"status": "ok", "content-name": name}))
        }
        ("POST", "projects", [""]) => {
            let id = state.add_project(&request.user(state)?, request.parameter("title"), content(request)?);
            state.project(id).is_shared = false;
            if request.parameter("is_remix") == "1" {
                state.project(id).remix_of = Some(number(request.parameter("original_id"))?);
            }
            ok(json!({"status": "ok", "content-name": id.to_string()}))
        }
        ("PUT", "projects", [id]) => {
            own_project(state, request, id)?.content = content(request)?;
            ok(json!({"status": "ok"}))
        }
        ("PUT", "api", ["projects", id]) => {
            let (project, body) = (own_project(state, request, id)?, request.json()?);
            if body["title"].as_str().is_some_and(|title| title.chars().count() > 100) {
                return Err(Refusal::BadRequest);
            }
            let texts = [&mut project.title, &mut project.instructions, &mut project.notes];
            for (key, text) in ["title", "instructions", "description"].into_iter().zip(texts) {
                *text = body[key].as_str().unwrap_or(text).to_owned();
            }
            ok(describe(number(id)?, project))
        }
        ("PUT", "api", ["proxy", "projects", id, action @ ("share" | "unshare")]) => {
            own_project(state, request, id)?.is_shared = *action == "share";
            ok(json!({"is_published": *action == "share"}))
        }
        ("POST", "site", ["internalapi", "project", "thumbnail", id, "set", ""]) => {
            imagesize::blob_size(&request.body).map_err(|_| Refusal::BadRequest)?;
            own_project(state, request, id)?.thumbnail = request.body.to_vec();
            ok(json!({"status": "ok"}))
        }
        _ => Err(Refusal::NoRoute),
    }
}

fn token(id: &str) -> String {
    format!("project-token&{id}")
}

fn own_project<'a>(state: &'a mut State, request: &Request, id: &str) -> Result<&'a mut Project, Refusal> {
    let user = request.user(state)?;
    let project = state.projects.get_mut(&number(id)?).ok_or(Refusal::NotFound)?;
    allow(project.author == user).map(|()| project)
}

fn check_size(request: &Request, most: usize) -> Result<(), Refusal> {
    if request.body.len() <= most { Ok(()) } else { Err(Refusal::TooLarge) }
}

fn content(request: &Request) -> Result<Vec<u8>, Refusal> {
    check_size(request, 5 << 20)?;
    request.json().map(|_| request.body.to_vec())
}

pub(crate) fn describe(id: u64, project: &Project) -> Value {
    json!({
        "id": id,
        "title": project.title,
        "instructions": project.instructions,
        "description": project.notes,
        "public": true,
        "is_published": project.is_shared,
        "comments_allowed": !project.are_comments_off,
        "author": {"username": project.author},
        "image": format!("https://cdn2.scratch.mit.edu/get_image/project/{id}_480x360.png"),
        "history": {"created": "2021-01-01T00:00:00.000Z", "modified": "2022-01-01T00:00:00.000Z", "shared": "2023-01-01T00:00:00.000Z"},
        "stats": {"views": 7, "loves": project.loves.len(), "favorites": project.favorites.len(), "remixes": 0},
        "remix": {"parent": project.remix_of, "root": project.remix_of},
    })
}
