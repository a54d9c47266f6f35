//! Reading and posting comments.

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use greenflag_mcp::{Call, Reply};
use greenflag_site::{Comment, Draft, Id, Login, Place, Site, Thread, Username, Window, limits};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::given;
use crate::{
    tools::{
        Tool,
        site::{publish::named, untrusted, window},
    },
    website::{ask, quoted, wait},
    workspace::Workspace,
};

const THREADS_AT_ONCE: usize = 4;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("social_get_comments", "Lists top-level comments, newest first. Needs no login.", comments)
            .read_only(),
        Tool::new("social_get_comment_replies", "Lists the replies to a top-level comment.", replies).read_only(),
        Tool::new("social_post_comment", "Posts a public comment. Asks the user.", post).writes().asks(),
        Tool::new("social_reply_to_comment", "Posts a public reply to a top-level comment. Asks the user.", reply)
            .writes()
            .asks(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Source {
    source: Kind,
    /// A project id, studio id or username, to match `source`.
    source_id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Project,
    Profile,
    Studio,
}

struct Found {
    place: Place,
    /// As a question names it.
    name: String,
    are_comments_off: bool,
}

impl Source {
    fn find(&self, site: &Site, login: Option<&Login>, call: &Call) -> Result<Found> {
        let (place, name, page) = match self.source {
            Kind::Project => {
                let info = wait(call, site.project(Id::project(&self.source_id)?, login))?;
                (Place::Project { id: info.id, author: info.author.clone() }, named(&info), info.json)
            }
            Kind::Studio => {
                let id = Id::studio(&self.source_id)?;
                let studio = wait(call, site.studio(id))?;
                (Place::Studio(id), named_studio(id, &studio), studio)
            }
            Kind::Profile => {
                let user = Username::parse(&self.source_id)?;
                let name = format!("the profile of '{user}' ({})", user.url());
                (Place::Profile(user), name, Value::Null)
            }
        };
        Ok(Found { place, name, are_comments_off: page["comments_allowed"] == false })
    }
}

pub fn named_studio(id: Id, studio: &Value) -> String {
    format!("the studio {} ({})", quoted(studio["title"].as_str().unwrap_or_default()), id.studio_url())
}

#[derive(Deserialize, JsonSchema)]
struct Comments {
    #[serde(flatten)]
    source: Source,
    /// At most 200. Default: 20, or on a profile the site's whole page.
    limit: Option<i64>,
    /// For projects and studios.
    #[serde(default)]
    offset: usize,
    /// For profiles, from 1. With `limit`, every page has that length.
    #[schemars(range(min = 1))]
    page: Option<usize>,
    /// Adds up to 40 replies to each. A profile's always come.
    #[serde(default)]
    include_replies: bool,
}

fn comments(workspace: &mut Workspace, args: Comments, call: &Call) -> Result<Reply> {
    let login = workspace.website.optional_login();
    let (site, login) = (&workspace.website.client, login.as_ref());
    let Found { place, are_comments_off, .. } = args.source.find(site, login, call)?;
    if let Place::Profile(name) = &place {
        return profile_comments(site, name, &args, call);
    }
    let window = window(args.offset, args.limit, 20);
    if are_comments_off {
        return Ok(page_reply(
            &place,
            Vec::new(),
            window,
            json!({"has_more": false, "note": "Comments are turned off."}),
        ));
    }
    let mut threads = wait(call, site.threads(&place, login, window))?;
    if args.include_replies {
        let fill = async |thread: &mut Thread| {
            thread.replies =
                site.replies(&place, thread.comment.id, login, Window { offset: 0, limit: limits::PAGE }).await?;
            Ok(())
        };
        let answered = threads.iter_mut().filter(|thread| thread.comment.reply_count != Some(0));
        wait(call, stream::iter(answered).map(Ok).try_for_each_concurrent(THREADS_AT_ONCE, fill))?;
    }
    let listed = threads.iter().map(|thread| thread_info(&place, thread, args.include_replies)).collect();
    Ok(page_reply(&place, listed, window, json!({"has_more": threads.len() == window.limit})))
}

/// Whatever the limit, the pages together hold every comment once.
fn profile_comments(site: &Site, name: &Username, args: &Comments, call: &Call) -> Result<Reply> {
    let (place, page) = (Place::Profile(name.clone()), args.page.unwrap_or(1));
    ensure!(args.offset == 0, "A profile's comments are read by `page`, not by `offset`.");
    let (threads, limit, has_more) = match args.limit {
        None => {
            let threads = wait(call, site.profile_page(name, page))?;
            let (length, has_more) = (threads.len(), threads.is_empty().then_some(false));
            (threads, length, has_more)
        }
        limit => {
            let limit = window(0, limit, 0).limit;
            let one_more = Window { offset: (page - 1).saturating_mul(limit), limit: limit + 1 };
            let mut threads = wait(call, site.threads(&place, None, one_more))?;
            let has_more = threads.len() > limit;
            threads.truncate(limit);
            (threads, limit, Some(has_more))
        }
    };
    let listed = threads.iter().map(|thread| thread_info(&place, thread, true)).collect();
    Ok(page_reply(
        &place,
        listed,
        Window { offset: 0, limit },
        json!({"offset": null, "page": page, "has_more": has_more}),
    ))
}

#[derive(Deserialize, JsonSchema)]
struct Replies {
    #[serde(flatten)]
    source: Source,
    /// A top-level comment.
    comment_id: String,
    /// Default 40, at most 200.
    limit: Option<i64>,
    #[serde(default)]
    offset: usize,
}

fn replies(workspace: &mut Workspace, args: Replies, call: &Call) -> Result<Reply> {
    let parent = Id::parse("comment", &args.comment_id)?;
    let login = workspace.website.optional_login();
    let (site, login) = (&workspace.website.client, login.as_ref());
    let place = args.source.find(site, login, call)?.place;
    let window = window(args.offset, args.limit, limits::PAGE);
    let replies = wait(call, site.replies(&place, parent, login, window))?;
    let has_more = replies.len() == window.limit;
    let listed =
        replies.into_iter().map(|comment| thread_info(&place, &Thread { comment, replies: Vec::new() }, false));
    Ok(page_reply(&place, listed.collect(), window, json!({"has_more": has_more})))
}

#[derive(Deserialize, JsonSchema)]
struct Post<Parent> {
    #[serde(flatten)]
    source: Source,
    /// At most 500 characters.
    content: String,
    /// The top-level comment to reply to.
    parent_id: Parent,
    /// The number of the user to notify.
    commentee_id: Option<String>,
}

fn reply(workspace: &mut Workspace, args: Post<String>, call: &Call) -> Result<Reply> {
    let Post { source, content, parent_id, commentee_id } = args;
    let parent_id = given(Some(parent_id)).context("`parent_id` is blank. Give the id of a top-level comment.")?;
    post(workspace, Post { source, content, parent_id: Some(parent_id), commentee_id }, call)
}

fn post(workspace: &mut Workspace, args: Post<Option<String>>, call: &Call) -> Result<Reply> {
    let id = |kind, text| given(text).map(|text| Id::parse(kind, &text)).transpose();
    let draft = Draft {
        content: args.content,
        parent_id: id("comment", args.parent_id)?,
        commentee_id: id("user", args.commentee_id)?,
    };
    draft.check()?;
    let login = workspace.website.login()?;
    let site = &workspace.website.client;
    let Found { place, name, are_comments_off } = args.source.find(site, Some(&login), call)?;
    ensure!(!are_comments_off, "Comments are turned off there.");
    let kind = draft.parent_id.map_or("comment".into(), |parent| format!("reply to comment {parent}"));
    let notice = draft.commentee_id.map(|user| format!(", and notify user {user}")).unwrap_or_default();
    let consent = ask(call, &login, format!("post this public {kind} on {name}{notice}?\n\n{}", draft.content))?;
    Ok(Reply::object(comment_info(&place, &wait(call, site.post_comment(&consent, &login, &place, &draft))?)))
}

fn source(place: &Place) -> (&'static str, Value) {
    match place {
        Place::Project { id, .. } => ("project", json!(id)),
        Place::Studio(id) => ("studio", json!(id)),
        Place::Profile(name) => ("profile", json!(name)),
    }
}

pub fn comment_info(place: &Place, comment: &Comment) -> Value {
    let (source, source_id) = source(place);
    let id = |id: Id| if matches!(place, Place::Profile(_)) { json!(id.to_string()) } else { json!(id) };
    json!({
        "id": id(comment.id),
        "source": source,
        "source_id": source_id,
        "parent_id": comment.parent_id.map(id),
        "is_top_level": comment.parent_id.is_none(),
        "author_name": comment.author_name,
        "author_id": comment.author_id,
        "written_by_scratchteam": comment.by_scratch_team,
        "content": comment.content,
        "datetime_created": comment.created,
        "reply_count": comment.reply_count,
        "commentee_id": comment.commentee_id,
    })
}

fn thread_info(place: &Place, thread: &Thread, has_replies: bool) -> Value {
    let unlisted = thread.comment.reply_count.unwrap_or(0).saturating_sub(thread.replies.len() as u64);
    json!({
        "comment": comment_info(place, &thread.comment),
        "replies": Value::from_iter(thread.replies.iter().map(|reply| comment_info(place, reply))),
        "replies_included": has_replies,
        "replies_note": (unlisted > 0).then(|| format!("social_get_comment_replies lists {unlisted} more.")),
    })
}

/// The keys of the object `particulars` replace the usual ones.
fn page_reply(place: &Place, comments: Vec<Value>, window: Window, particulars: Value) -> Reply {
    let (source, source_id) = source(place);
    let mut page = json!({
        "source": source,
        "source_id": source_id,
        "comments": comments,
        "returned": comments.len(),
        "limit": window.limit,
        "offset": window.offset,
        "page": null,
        "has_more": null,
        "note": null,
    });
    for (key, value) in particulars.as_object().into_iter().flatten() {
        page[key] = value.clone();
    }
    Reply::object(untrusted(page)).paging("Pass a smaller `limit`. social_get_comment_replies reads one thread.")
}
