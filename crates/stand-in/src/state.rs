//! All that the stand-in knows.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
    time::Duration,
};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use flate2::{Compression, write::ZlibEncoder};
use md5::{Digest, Md5};
use serde_json::{Value, json};

use crate::{Fault, Request, Trouble, request::Refusal};

#[derive(Default)]
pub struct State {
    pub users: Vec<User>,
    pub projects: BTreeMap<u64, Project>,
    /// By `MD5.FORMAT`.
    pub assets: BTreeMap<String, Vec<u8>>,
    pub studios: BTreeMap<u64, Studio>,
    /// Oldest first.
    pub comments: Vec<Comment>,
    /// Every request so far. A cloud write is logged as `SET clouddata/ID`.
    pub requests: Vec<Request>,
    /// Added to each request.
    pub latency: Duration,
    /// The most requests that were ever waiting out the latency together.
    pub most_in_flight: usize,
    pub(crate) in_flight: usize,
    pub(crate) faults: Vec<Trouble>,
    last_id: u64,
}

#[derive(Default)]
pub struct User {
    pub id: u64,
    pub name: String,
    /// The website honours the user's session id and token.
    pub is_logged_in: bool,
    pub is_new_scratcher: bool,
    pub is_invited: bool,
    pub is_muted: bool,
    pub bio: String,
    pub status: String,
    pub picture: Vec<u8>,
    pub followers: BTreeSet<String>,
    pub messages: Vec<Value>,
    pub alerts: Vec<Value>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Project {
    pub author: String,
    pub title: String,
    pub instructions: String,
    pub notes: String,
    pub is_shared: bool,
    pub are_comments_off: bool,
    /// `project.json`, or a zip.
    pub content: Vec<u8>,
    pub thumbnail: Vec<u8>,
    pub remix_of: Option<u64>,
    pub loves: BTreeSet<String>,
    pub favorites: BTreeSet<String>,
    pub cloud: BTreeMap<String, String>,
    /// Oldest first.
    pub cloud_log: Vec<Value>,
}

#[derive(Default)]
pub struct Studio {
    pub host: String,
    pub title: String,
    pub description: String,
    pub projects: BTreeSet<u64>,
}

#[derive(Clone)]
pub struct Comment {
    pub id: u64,
    /// `project/ID`, `studio/ID` or `user/NAME`.
    pub place: String,
    pub parent: Option<u64>,
    pub author: String,
    pub content: String,
}

impl User {
    pub fn token(&self) -> String {
        format!("token{}:x", hex::encode(Md5::digest(&self.name)))
    }

    /// The cookie's value, with its quotes. It was issued at 2023-11-14T22:13:20Z.
    pub fn session_id(&self) -> String {
        let payload = json!({"username": self.name, "token": self.token(), "_auth_user_id": self.id.to_string()});
        let mut zlib = ZlibEncoder::new(Vec::new(), Compression::default());
        let compressed = zlib.write_all(payload.to_string().as_bytes()).and_then(|()| zlib.finish());
        format!("\".{}:1r31eq:signature\"", URL_SAFE_NO_PAD.encode(compressed.expect("memory takes any write")))
    }

    pub(crate) fn json(&self) -> Value {
        let images = json!({"90x90": format!("https://cdn2.scratch.mit.edu/get_image/user/{}_90x90.png", self.id)});
        json!({
            "id": self.id,
            "username": self.name,
            "scratchteam": false,
            "history": {"joined": "2020-01-02T03:04:05.000Z"},
            "profile": {"bio": self.bio, "status": self.status, "country": "Norway", "images": images},
        })
    }
}

impl State {
    /// A Scratcher whose password is [`PASSWORD`](crate::PASSWORD), and who is logged in somewhere.
    pub fn add_user(&mut self, name: &str) -> &mut User {
        let id = self.new_id();
        self.users.push_mut(User { id, name: name.into(), is_logged_in: true, ..User::default() })
    }

    /// A shared project.
    pub fn add_project(&mut self, author: &str, title: &str, content: impl Into<Vec<u8>>) -> u64 {
        let (id, author, title, content) = (self.new_id(), author.into(), title.into(), content.into());
        self.projects.insert(id, Project { author, title, content, is_shared: true, ..Project::default() });
        id
    }

    /// Returns the asset's file name.
    pub fn add_asset(&mut self, format: &str, bytes: impl Into<Vec<u8>>) -> String {
        let bytes = bytes.into();
        let name = format!("{}.{format}", hex::encode(Md5::digest(&bytes)));
        self.assets.insert(name.clone(), bytes);
        name
    }

    /// A shared project whose stage has this many different backdrops.
    pub fn add_slide_show(&mut self, author: &str, backdrops: usize) -> u64 {
        let backdrop = |index| {
            let svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="9"/>"#, index + 1);
            let file = self.add_asset("svg", svg);
            json!({"name": format!("slide {index}"), "assetId": file[..32], "dataFormat": "svg", "md5ext": file})
        };
        let costumes = Value::from_iter((0..backdrops).map(backdrop));
        let stage = json!({"isStage": true, "name": "Stage", "variables": {}, "blocks": {}, "costumes": costumes, "sounds": []});
        self.add_project(author, "Slides", json!({"targets": [stage], "meta": {"semver": "3.0.0"}}).to_string())
    }

    pub fn add_studio(&mut self, host: &str, title: &str) -> u64 {
        let id = self.new_id();
        self.studios.insert(id, Studio { host: host.into(), title: title.into(), ..Studio::default() });
        id
    }

    pub fn add_comment(&mut self, place: &str, parent: Option<u64>, author: &str, content: &str) -> u64 {
        let id = self.new_id();
        self.comments.push(Comment { id, place: place.into(), parent, author: author.into(), content: content.into() });
        id
    }

    pub fn user(&mut self, name: &str) -> &mut User {
        self.find_user(name).unwrap_or_else(|_| panic!("there is no user {name}"))
    }

    pub fn project(&mut self, id: u64) -> &mut Project {
        self.projects.get_mut(&id).unwrap_or_else(|| panic!("there is no project {id}"))
    }

    /// The [`Request::line`] of each attempt to change something, whether or not it worked.
    pub fn writes(&self) -> Vec<String> {
        self.requests.iter().filter(|request| request.is_write()).map(Request::line).collect()
    }

    pub(crate) fn find_user(&mut self, name: &str) -> Result<&mut User, Refusal> {
        self.users.iter_mut().find(|user| user.name.eq_ignore_ascii_case(name)).ok_or(Refusal::NotFound)
    }

    /// A project that is shared, or whose owner's token the request has.
    pub(crate) fn visible_project(&mut self, id: &str, request: &Request) -> Result<&mut Project, Refusal> {
        let viewer = request.token_user(self).ok();
        let project = self.projects.get_mut(&crate::request::number(id)?);
        project.filter(|project| project.is_shared || viewer.as_ref() == Some(&project.author)).ok_or(Refusal::NotFound)
    }

    pub(crate) fn receive(&mut self, request: &Request) -> (Option<Fault>, Duration) {
        self.requests.push(request.clone());
        self.in_flight += 1;
        self.most_in_flight = self.most_in_flight.max(self.in_flight);
        (self.faults.iter_mut().find_map(|trouble| trouble.strike(request)), self.latency)
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        1000 + self.last_id
    }
}
