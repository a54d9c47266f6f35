//! Comments: JSON for projects and studios, HTML for profiles.

use axum::response::{Html, IntoResponse};
use serde_json::{Value, json};

use crate::{
    Comment, Request, State,
    accounts::MUTE_END,
    request::{Answer, Refusal, Route, number, ok},
};

const PROFILE_PAGE: usize = 30;
const CREATED: &str = "2024-05-06T07:08:09Z";

pub(crate) fn route(state: &mut State, request: &Request, route: Route) -> Answer {
    match route {
        ("GET", "api", ["users", author, "projects", id, "comments", tail @ ..]) => {
            if state.visible_project(id, request)?.author != *author {
                return Err(Refusal::NotFound);
            }
            list(state, request, &format!("project/{id}"), tail)
        }
        ("GET", "api", ["studios", id, "comments", tail @ ..]) => list(state, request, &format!("studio/{id}"), tail),
        ("GET", "site", ["site-api", "comments", "user", name, ""]) => {
            let place = format!("user/{}", state.find_user(name)?.name);
            let page = number(request.parameter("page"))?.checked_sub(1).ok_or(Refusal::NotFound)? as usize;
            let threads = under(state, &place, None);
            let threads = threads.chunks(PROFILE_PAGE).nth(page).ok_or(Refusal::NotFound)?;
            Ok(Html(threads.iter().map(|comment| thread_html(state, comment)).collect::<String>()).into_response())
        }
        ("POST", "api", ["proxy", "comments", kind @ ("project" | "studio"), id, ""]) => {
            let is_off = *kind == "project" && state.visible_project(id, request)?.are_comments_off;
            match post(state, request, &format!("{kind}/{id}"), is_off)? {
                Ok(comment) => {
                    let mut json = comment_json(state, &comment);
                    json["author"]["username"].take();
                    ok(json)
                }
                Err("isMuted") => {
                    ok(json!({"rejected": "isMuted", "status": {"mute_status": {"muteExpiresAt": MUTE_END}}}))
                }
                Err(code) => ok(json!({"rejected": code})),
            }
        }
        ("POST", "site", ["site-api", "comments", "user", name, "add", ""]) => {
            let place = format!("user/{}", state.find_user(name)?.name);
            let script = |json: Value| format!(r#"<script id="error-data" type="application/json">{json}</script>"#);
            let page = match post(state, request, &place, false)? {
                Ok(comment) => comment_html(state, &comment),
                Err("isMuted") => script(json!({"mute_status": {"muteExpiresAt": MUTE_END}})),
                Err(code) => script(json!({"error": code})),
            };
            Ok(Html(page).into_response())
        }
        _ => Err(Refusal::NoRoute),
    }
}

/// The new comment, or the code of a rejection.
fn post(
    state: &mut State,
    request: &Request,
    place: &str,
    is_off: bool,
) -> Result<Result<Comment, &'static str>, Refusal> {
    let (author, body) = (request.user(state)?, request.json()?);
    let content = body["content"].as_str().ok_or(Refusal::BadRequest)?;
    let parent = body["parent_id"].as_u64();
    if parent.is_some_and(|parent| under(state, place, None).iter().all(|comment| comment.id != parent)) {
        return Err(Refusal::BadRequest);
    }
    let rejections = [
        (state.user(&author).is_muted, "isMuted"),
        (is_off, "isDisallowed"),
        (content.trim().is_empty(), "isEmpty"),
        (content.chars().count() > 500, "isTooLong"),
        (state.comments.last().is_some_and(|last| last.place == place && last.content == content), "isFlood"),
    ];
    if let Some((_, code)) = rejections.into_iter().find(|(applies, _)| *applies) {
        return Ok(Err(code));
    }
    state.add_comment(place, parent, &author, content);
    Ok(Ok(state.comments[state.comments.len() - 1].clone()))
}

/// Top-level comments come newest first, and replies oldest first.
fn under(state: &State, place: &str, parent: Option<u64>) -> Vec<Comment> {
    let mut comments: Vec<_> =
        state.comments.iter().filter(|it| it.place == place && it.parent == parent).cloned().collect();
    if parent.is_none() {
        comments.reverse();
    }
    comments
}

fn list(state: &mut State, request: &Request, place: &str, tail: &[&str]) -> Answer {
    let parent = match tail {
        [] => None,
        [parent, "replies"] => Some(number(parent)?),
        _ => return Err(Refusal::NoRoute),
    };
    request.page(under(state, place, parent).iter().map(|comment| comment_json(state, comment)))
}

fn comment_json(state: &mut State, comment: &Comment) -> Value {
    json!({
        "id": comment.id,
        "parent_id": comment.parent,
        "commentee_id": null,
        "content": escape(&comment.content),
        "datetime_created": CREATED,
        "reply_count": under(state, &comment.place, Some(comment.id)).len(),
        "author": {"id": state.user(&comment.author).id, "username": comment.author, "scratchteam": false},
    })
}

fn thread_html(state: &mut State, comment: &Comment) -> String {
    let replies = under(state, &comment.place, Some(comment.id));
    let replies: String =
        replies.iter().map(|it| format!(r#"<li class="reply ">{}</li>"#, comment_html(state, it))).collect();
    format!(r#"<li class="top-level-reply">{}<ul class="replies">{replies}</ul></li>"#, comment_html(state, comment))
}

fn comment_html(state: &mut State, comment: &Comment) -> String {
    let (Comment { id, author, .. }, content) = (comment, escape(&comment.content));
    let author_id = state.user(author).id;
    format!(
        r#"<div id="comments-{id}" class="comment " data-comment-id="{id}">
  <a href="/users/{author}" id="comment-user" data-comment-user="{author}"><img class="avatar" src="x.png"></a>
  <div class="info">
    <div class="name"><a href="/users/{author}">{author}</a></div>
    <div class="content">
      {content}
    </div>
    <div><span class="time" title="{CREATED}">May 6</span>
      <a class="reply" data-comment-id="{id}" data-commentee-id="{author_id}"><span>reply</span></a></div>
  </div>
</div>"#
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}
