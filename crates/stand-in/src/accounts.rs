//! Logins, profiles and inboxes.

use axum::{Json, response::IntoResponse};
use serde_json::{Value, json};

use crate::{
    PASSWORD, Request, State,
    request::{Answer, CSRF_TOKEN, Refusal, Route, allow, ok, redirect},
};

pub(crate) const MUTE_END: u64 = 4_000_000_000;

pub(crate) fn route(state: &mut State, request: &Request, route: Route) -> Answer {
    match route {
        ("GET", "site", ["csrf_token", ""]) => {
            Ok([("set-cookie", format!("scratchcsrftoken={CSRF_TOKEN}; Domain=.scratch.mit.edu; Path=/"))]
                .into_response())
        }
        ("POST", "site", ["login", ""]) => log_in(state, request),
        ("GET", "site", ["session", ""]) => session(state, request),
        ("POST", "site", ["accounts", "logout", ""]) => {
            allow(request.body == format!("csrfmiddlewaretoken={CSRF_TOKEN}"))?;
            state.user(&request.user(state)?).is_logged_in = false;
            Ok(redirect("/"))
        }
        ("GET", "site", ["users", name, "promote-to-scratcher", ""]) => {
            let user = own_account(state, request, name)?;
            allow(user.is_invited)?;
            (user.is_new_scratcher, user.is_invited) = (false, false);
            Ok(redirect("/"))
        }
        ("PUT", "site", ["site-api", "users", "all", name, ""]) => {
            let (user, body) = (own_account(state, request, name)?, request.json()?);
            for (key, text, most) in [("bio", &mut user.bio, 200), ("status", &mut user.status, 255)] {
                if let Some(new) = body[key].as_str().filter(|new| new.chars().count() <= most) {
                    *text = new.into();
                }
            }
            ok(json!({}))
        }
        ("POST", "site", ["site-api", "users", "all", name, ""]) => {
            let (user, picture) = (own_account(state, request, name)?, form_file(request).ok_or(Refusal::BadRequest)?);
            if !imagesize::blob_size(picture).is_ok_and(|size| size.width.max(size.height) <= 500) {
                return ok(json!({"errors": ["thumbnail-too-large"]}));
            }
            user.picture = picture.into();
            ok(json!({"thumbnail_url": format!("//uploads.scratch.mit.edu/users/avatars/{}.png", user.id)}))
        }
        ("GET", "site", ["messages", "ajax", "get-message-count", ""]) => {
            let user = state.user(&request.user(state)?);
            ok(json!({"msg_count": user.messages.len() + user.alerts.len()}))
        }
        ("GET", "api", ["users", name, "messages"]) => {
            request.page(own_account(state, request, name)?.messages.clone())
        }
        ("GET", "api", ["users", name, "messages", "admin"]) => {
            request.page(own_account(state, request, name)?.alerts.clone())
        }
        ("GET", "api", ["users", name, "invites"]) => {
            ok(if own_account(state, request, name)?.is_invited { json!({"id": 1, "unread": 1}) } else { json!({}) })
        }
        _ => Err(Refusal::NoRoute),
    }
}

fn own_account<'a>(state: &'a mut State, request: &Request, name: &str) -> Result<&'a mut crate::User, Refusal> {
    allow(request.user(state)? == name)?;
    state.find_user(name)
}

fn log_in(state: &mut State, request: &Request) -> Answer {
    request.check_csrf()?;
    let body = request.json()?;
    match state.find_user(body["username"].as_str().unwrap_or_default()) {
        Ok(user) if body["password"] == PASSWORD => {
            user.is_logged_in = true;
            let cookie = format!("scratchsessionsid={}; Domain=.scratch.mit.edu; HttpOnly; Path=/", user.session_id());
            Ok(([("set-cookie", cookie)], Json(json!([{"success": 1, "username": user.name}]))).into_response())
        }
        _ => ok(json!([{"success": 0, "msg": "Incorrect username or password."}])),
    }
}

fn session(state: &mut State, request: &Request) -> Answer {
    request.check_csrf()?;
    let Ok(name) = request.cookie_user(state) else { return ok(json!({"flags": {}})) };
    let user = state.user(&name);
    let mute_status: Value = if user.is_muted { json!({"muteExpiresAt": MUTE_END}) } else { json!({}) };
    ok(json!({
        "user": {"id": user.id, "username": name, "token": user.token(), "banned": false, "email": "me@mail.invalid"},
        "permissions": {
            "scratcher": !user.is_new_scratcher,
            "new_scratcher": user.is_new_scratcher,
            "invited_scratcher": user.is_invited,
            "mute_status": mute_status,
        },
    }))
}

/// The content of a form whose one part is named `file`.
fn form_file(request: &Request) -> Option<&[u8]> {
    let boundary = request.header("content-type")?.strip_prefix("multipart/form-data; boundary=")?;
    let part = request.body.strip_prefix(format!("--{boundary}\r\n").as_bytes())?;
    let part = part.strip_suffix(format!("\r\n--{boundary}--\r\n").as_bytes())?;
    let (head, content) = part.split_at(part.windows(4).position(|bytes| bytes == b"\r\n\r\n")? + 4);
    str::from_utf8(head).ok()?.contains("; name=\"file\"; filename=").then_some(content)
}
