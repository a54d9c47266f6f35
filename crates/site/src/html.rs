//! The parts of the website that answer in HTML: profiles and their comments.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use serde_json::Value;

use crate::{Comment, Id, Thread};

fn tokens(html: &str) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    // So that the content of a script is text.
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn texts(html: &str) -> impl Iterator<Item = String> {
    tokens(html).filter_map(|token| match token {
        Token::String(text) => Some(String::from_utf8_lossy(&text.value).into_owned()),
        _ => None,
    })
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> Option<&'a str> {
    str::from_utf8(&tag.attributes.get(name.as_bytes())?.value).ok()
}

fn has_class(tag: &StartTag<()>, class: &str) -> bool {
    attribute(tag, "class").is_some_and(|classes| classes.split_whitespace().any(|name| name == class))
}

/// Text with its character references, such as `&amp;`, decoded.
pub fn unescape(text: &str) -> String {
    texts(&text.replace('<', "&lt;")).collect()
}

/// What the follow button of a profile page shows, if it has one.
pub fn is_following(page: &str) -> Option<bool> {
    tokens(page).find_map(|token| match token {
        Token::StartTag(tag) if has_class(&tag, "follow-button") => {
            Some(attribute(&tag, "data-control")? == "unfollow")
        }
        _ => None,
    })
}

/// The JSON objects that stand as text in a page, which is how a profile turns down a comment.
pub fn embedded_json(page: &str) -> impl Iterator<Item = Value> {
    texts(page).filter_map(|text| serde_json::from_str(&text).ok())
}

/// The comments in a page, in order, each reply with the thread that it stands in.
pub fn threads(page: &str) -> Vec<Thread> {
    let mut reader = CommentReader::default();
    for token in tokens(page) {
        match token {
            Token::StartTag(tag) => reader.start(&tag),
            Token::EndTag(tag) if &**tag.name == b"div" => {
                reader.content_depth = reader.content_depth.saturating_sub(1)
            }
            Token::String(text) => reader.text(&String::from_utf8_lossy(&text.value)),
            _ => {}
        }
    }
    let mut threads: Vec<Thread> = Vec::new();
    for (mut comment, is_reply) in reader.comments {
        comment.content = comment.content.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        match threads.last_mut().filter(|_| is_reply) {
            Some(thread) => thread.replies.push(Comment { parent_id: Some(thread.comment.id), ..comment }),
            None => threads.push(Thread { comment, replies: Vec::new() }),
        }
    }
    threads.iter_mut().for_each(|thread| thread.comment.reply_count = Some(thread.replies.len() as u64));
    threads
}

#[derive(Default)]
struct CommentReader {
    /// Each with whether it is a reply.
    comments: Vec<(Comment, bool)>,
    in_reply: bool,
    /// How many `div`s are open, counting from the one that holds a comment's text.
    content_depth: usize,
}

impl CommentReader {
    fn start(&mut self, tag: &StartTag<()>) {
        let id = |name| attribute(tag, name)?.parse().ok().map(Id);
        match &tag.name[..] {
            b"div" if self.content_depth > 0 => self.content_depth += 1,
            b"br" => self.text(" "),
            b"li" if has_class(tag, "top-level-reply") => self.in_reply = false,
            b"li" if has_class(tag, "reply") => self.in_reply = true,
            b"div" if has_class(tag, "content") => self.content_depth = 1,
            b"div" => {
                let named = attribute(tag, "id").and_then(|id| id.strip_prefix("comments-")?.parse().ok()).map(Id);
                let id = named.or(id("data-comment-id").filter(|_| has_class(tag, "comment")));
                self.comments.extend(id.map(|id| (Comment::new(id), self.in_reply)));
            }
            _ => {
                let Some((comment, _)) = self.comments.last_mut() else { return };
                if let Some(name) = attribute(tag, "data-comment-user") {
                    comment.author_name = Some(name.to_owned());
                }
                if has_class(tag, "time") {
                    comment.created = attribute(tag, "title").map(str::to_owned);
                }
                // The link for replying names the user whom a reply would notify, who is the author.
                comment.author_id = comment.author_id.or(id("data-commentee-id"));
            }
        }
    }

    fn text(&mut self, text: &str) {
        if let Some((comment, _)) = self.comments.last_mut().filter(|_| self.content_depth > 0) {
            comment.content.push_str(text);
        }
    }
}
