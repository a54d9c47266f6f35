//! Comments on projects, studios and profiles.

use std::time::SystemTime;

use greenflag_mcp::Consent;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    Error, Id, Login, Result, Site, Username, Window,
    error::{Missing, check_length, require},
    html,
    http::{Answer, Host, Reply, explain_rejection},
    limits,
};

/// Where comments stand.
pub enum Place {
    Project { id: Id, author: Username },
    Studio(Id),
    Profile(Username),
}

/// What the website does not say is `None`.
pub struct Comment {
    pub id: Id,
    pub parent_id: Option<Id>,
    pub commentee_id: Option<Id>,
    pub author_name: Option<String>,
    pub author_id: Option<Id>,
    pub by_scratch_team: Option<bool>,
    /// Plain text.
    pub content: String,
    pub created: Option<String>,
    pub reply_count: Option<u64>,
}

pub struct Thread {
    pub comment: Comment,
    /// Only a profile sends these along.
    pub replies: Vec<Comment>,
}

/// A comment to post.
pub struct Draft {
    pub content: String,
    pub parent_id: Option<Id>,
    pub commentee_id: Option<Id>,
}

impl Draft {
    pub fn check(&self) -> Result<()> {
        require!(!self.content.trim().is_empty(), "The comment is blank.");
        check_length("comment", &self.content, limits::COMMENT_CHARACTERS)
    }
}

impl Comment {
    pub(crate) fn new(id: Id) -> Self {
        Self {
            id,
            parent_id: None,
            commentee_id: None,
            author_name: None,
            author_id: None,
            by_scratch_team: None,
            content: String::new(),
            created: None,
            reply_count: None,
        }
    }

    fn from_json(json: &Value) -> Option<Self> {
        Some(Self {
            id: Id::from_json(&json["id"])?,
            parent_id: Id::from_json(&json["parent_id"]),
            commentee_id: Id::from_json(&json["commentee_id"]),
            author_name: json["author"]["username"].as_str().map(str::to_owned),
            author_id: Id::from_json(&json["author"]["id"]),
            by_scratch_team: json["author"]["scratchteam"].as_bool(),
            content: html::unescape(json["content"].as_str().unwrap_or_default()),
            created: json["datetime_created"].as_str().map(str::to_owned),
            reply_count: json["reply_count"].as_u64(),
        })
    }
}

impl Site {
    /// Top-level comments, newest first.
    pub async fn threads(&self, place: &Place, login: Option<&Login>, window: Window) -> Result<Vec<Thread>> {
        if let Place::Profile(name) = place {
            let end = window.offset.saturating_add(window.limit);
            let threads = self.profile_threads_until(name, |threads| threads.len() >= end).await?;
            return Ok(threads.into_iter().take(end).skip(window.offset).collect());
        }
        let comments = self.listed_comments(place, "", login, window).await?;
        Ok(comments.into_iter().map(|comment| Thread { comment, replies: Vec::new() }).collect())
    }

    pub async fn replies(
        &self,
        place: &Place,
        parent: Id,
        login: Option<&Login>,
        window: Window,
    ) -> Result<Vec<Comment>> {
        let replies = match place {
            Place::Profile(name) => {
                let is_parent = |thread: &Thread| thread.comment.id == parent;
                let threads = self.profile_threads_until(name, |threads| threads.iter().any(is_parent)).await?;
                let thread = threads.into_iter().find(is_parent);
                thread.map(|thread| thread.replies.into_iter().skip(window.offset).take(window.limit).collect())
            }
            _ => self.listed_comments(place, &format!("/{parent}/replies"), login, window).await.optional()?,
        };
        replies.ok_or_else(|| Error::NotFound(format!("top-level comment {parent} there")))
    }

    /// One of the website's own pages of a profile's comments, from 1. Past the last, it is empty.
    pub async fn profile_page(&self, name: &Username, page: usize) -> Result<Vec<Thread>> {
        let request = Host::Site.at(format!("/site-api/comments/user/{name}/")).query("page", page);
        match self.read(request).await.optional()? {
            Some(reply) => Ok(html::threads(&reply.text())),
            None => self.user(name).await.map(|_| Vec::new()),
        }
    }

    /// Pages vary in length, so a profile is always read from its first.
    async fn profile_threads_until(&self, name: &Username, enough: impl Fn(&[Thread]) -> bool) -> Result<Vec<Thread>> {
        let mut threads = Vec::new();
        for page in 1..=limits::PROFILE_PAGES {
            let page = self.profile_page(name, page).await?;
            let is_past_end = page.is_empty();
            threads.extend(page);
            if is_past_end || enough(&threads) {
                return Ok(threads);
            }
        }
        Err(Error::Invalid(format!(
            "That is past the first {} pages of the profile's comments.",
            limits::PROFILE_PAGES
        )))
    }

    async fn listed_comments(
        &self,
        place: &Place,
        tail: &str,
        login: Option<&Login>,
        window: Window,
    ) -> Result<Vec<Comment>> {
        let request = match place {
            Place::Project { id, author } => {
                Host::Api.at(format!("/users/{author}/projects/{id}/comments{tail}")).token(login)
            }
            Place::Studio(id) => Host::Api.at(format!("/studios/{id}/comments{tail}")),
            Place::Profile(_) => unreachable!("a profile's comments come as HTML"),
        };
        // A cached list would lack a comment that was just posted, and so invite a second.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let list = self.read_list(request.query("cachebust", now), window).await?;
        Ok(list.iter().filter_map(Comment::from_json).collect())
    }

    pub async fn post_comment(
        &self,
        consent: &Consent,
        login: &Login,
        place: &Place,
        draft: &Draft,
    ) -> Result<Comment> {
        draft.check()?;
        let request = match place {
            Place::Project { id, .. } => Host::Api.at(format!("/proxy/comments/project/{id}/")),
            Place::Studio(id) => Host::Api.at(format!("/proxy/comments/studio/{id}/")),
            Place::Profile(name) => {
                Host::Site.at(format!("/site-api/comments/user/{name}/add/")).expecting(Answer::Page)
            }
        };
        let [parent, commentee] = [draft.parent_id, draft.commentee_id].map(|id| id.map_or(json!(""), |id| json!(id)));
        let body = json!({"content": draft.content, "parent_id": parent, "commentee_id": commentee});
        let reply = self.write(consent, Method::POST, request.session(login).json(&body)).await?;
        let posted = match place {
            Place::Profile(_) => posted_on_profile(&reply)?,
            _ => reply.json().ok().as_ref().and_then(Comment::from_json),
        };
        let posted = posted.ok_or_else(|| Error::Unexpected("it shows no new comment").uncertain())?;
        Ok(Comment {
            parent_id: posted.parent_id.or(draft.parent_id),
            commentee_id: posted.commentee_id.or(draft.commentee_id),
            author_name: posted.author_name.or_else(|| Some(login.username.to_string())),
            author_id: posted.author_id.or(login.user_id),
            ..posted
        })
    }
}

/// The comment is looked for first, since its own text could read like a rejection.
fn posted_on_profile(reply: &Reply) -> Result<Option<Comment>> {
    let page = reply.text();
    if let Some(thread) = html::threads(&page).pop() {
        return Ok(Some(thread.comment));
    }
    let reason = html::embedded_json(&page).find_map(|json| explain_rejection(&json));
    reason.map_or(Ok(None), |reason| Err(Error::Rejected(reason)))
}
