//! Projects on the website, and their assets.

use std::{
    collections::BTreeSet,
    fmt,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use greenflag_mcp::Consent;
use greenflag_sb3::{Asset, Project, limits::MAX_PROJECT_BYTES};
use md5::{Digest, Md5};
use reqwest::Method;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    Error, Id, Login, Picture, Result, Site, Upload, Username,
    error::{Missing, check_length, require},
    http::{Host, Reply},
    limits,
    upload::{AssetName, asset_uses},
};

/// What the website says about a project.
pub struct ProjectInfo {
    pub id: Id,
    pub author: Username,
    /// The website's object, less the token.
    pub json: Value,
    /// Lets anyone download the project for a few minutes.
    token: Option<String>,
}

impl ProjectInfo {
    pub fn title(&self) -> &str {
        self.json["title"].as_str().unwrap_or_default()
    }

    /// `public` is no guide: the website sets it on unshared projects too.
    pub fn is_shared(&self) -> Option<bool> {
        self.json["is_published"].as_bool()
    }
}

/// A checksum that tells one content of a project from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version([u8; 16]);

impl Version {
    /// The way in which JSON is laid out does not count.
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let compact = serde_json::from_slice::<Value>(bytes).map(|json| json.to_string());
        Self(Md5::digest(compact.as_ref().map_or(bytes, String::as_bytes)).into())
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0[..6].iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// A project as the website stores it: `project.json`, or sometimes a zip.
pub struct Stored {
    pub bytes: Vec<u8>,
    pub version: Version,
}

pub struct Download {
    pub project: Project,
    /// Files that the project names and the website does not have.
    pub missing_assets: Vec<String>,
}

/// The texts on a project's page. `None` leaves one as it is.
#[derive(Default, PartialEq, Serialize)]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", rename = "description")]
    pub notes: Option<String>,
}

impl Details {
    pub fn check(&self) -> Result<()> {
        require!(self.title.as_ref().is_none_or(|title| !title.trim().is_empty()), "The title is blank.");
        let texts = [
            ("title", &self.title, limits::TITLE_CHARACTERS),
            ("text of the instructions", &self.instructions, limits::NOTES_CHARACTERS),
            ("text of the notes", &self.notes, limits::NOTES_CHARACTERS),
        ];
        texts.iter().try_for_each(|(what, text, most)| check_length(what, text.as_deref().unwrap_or_default(), *most))
    }
}

impl Site {
    /// An unshared project needs its owner's login.
    pub async fn project(&self, id: Id, login: Option<&Login>) -> Result<ProjectInfo> {
        let request = Host::Api.at(format!("/projects/{id}"));
        let reply = match self.read(request.clone().token(login)).await {
            // An expired login must not stand between anyone and a shared project.
            Err(Error::Denied) if login.is_some() => self.read(request).await.optional()?.ok_or(Error::Denied),
            reply => reply,
        };
        let mut json = reply.and_then(|reply| reply.json()).missing(|| match login {
            Some(login) => format!("project {id} that is shared or belongs to '{}'", login.username),
            None => format!("shared project {id}. If it is unshared, log in as its owner with sb3_scratch_login"),
        })?;
        let author = json["author"]["username"].as_str().and_then(|name| Username::parse(name).ok());
        let author = author.ok_or(Error::Unexpected("the project has no author"))?;
        let token = json.as_object_mut().and_then(|json| json.shift_remove("project_token"));
        Ok(ProjectInfo { id, author, json, token: token.as_ref().and_then(Value::as_str).map(str::to_owned) })
    }

    /// As [`Site::project`], for one that is about to be changed.
    pub async fn own_project(&self, id: Id, login: &Login) -> Result<ProjectInfo> {
        let info = self.project(id, Some(login)).await?;
        require!(
            info.author == login.username,
            "Project {id} belongs to '{}', not to '{}'.",
            info.author,
            login.username
        );
        Ok(info)
    }

    /// `info` must be fresh, since its token soon expires.
    pub async fn stored(&self, info: &ProjectInfo) -> Result<Stored> {
        let mut request = Host::Projects.at(format!("/{}", info.id));
        if let Some(token) = &info.token {
            request = request.query("token", token);
        }
        let reply = self.read(request).await.and_then(Reply::data).and_then(Reply::unless_error);
        let bytes = reply.missing(|| format!("content for project {}", info.id))?.body;
        Ok(Stored { version: Version::of(&bytes), bytes })
    }

    /// Adds its assets to a stored project. Those that `at_hand` has are not downloaded.
    pub async fn download(&self, stored: &Stored, at_hand: Option<&Project>) -> Result<Download> {
        let mut project = Project::from_bytes(stored.bytes.clone())?;
        let mut wanted: BTreeSet<_> = project.targets().flat_map(asset_uses).map(|used| used.file_name).collect();
        wanted.retain(|name| project.asset(name).is_none());
        let fetch = async |name: String| -> Result<(String, Option<Asset>)> {
            let asset = match (at_hand.and_then(|project| project.asset(&name)), AssetName::parse(&name)) {
                (None, Some(valid)) => self.asset(&valid).await?.map(Asset::new),
                (at_hand, _) => at_hand,
            };
            Ok((name, asset))
        };
        let mut assets = stream::iter(wanted).map(fetch).buffer_unordered(limits::ASSETS_AT_ONCE);
        let (mut missing_assets, mut size) = (Vec::new(), 0);
        while let Some((name, asset)) = assets.try_next().await? {
            size += asset.as_ref().map_or(0, Asset::size);
            require!(size <= MAX_PROJECT_BYTES, "The project's assets are over {} MB.", MAX_PROJECT_BYTES >> 20);
            match asset {
                Some(asset) => project.insert_asset(name, asset),
                None => missing_assets.push(name),
            }
        }
        if project.is_converted() {
            // The vector costumes of Scratch 2 need converting too.
            project = project.reconvert(stored.bytes.clone())?;
        }
        missing_assets.sort();
        Ok(Download { project, missing_assets })
    }

    async fn asset(&self, name: &AssetName) -> Result<Option<Vec<u8>>> {
        let reply = self.read(Host::Assets.at(format!("/internalapi/asset/{name}/get/"))).await;
        let reply = reply.and_then(Reply::data).optional();
        Ok(reply.map_err(|error| Error::Asset(name.to_string(), Box::new(error)))?.map(|reply| reply.body))
    }

    /// Refuses an upload that names an asset which neither it nor the website has.
    pub async fn check_absent_assets(&self, upload: &Upload) -> Result<()> {
        let check = async |name| {
            let advice = "Replace or remove the costume or sound that names it";
            require!(
                self.asset(name).await?.is_some(),
                "Neither the project nor Scratch has the file {name}. {advice}."
            );
            Ok(())
        };
        stream::iter(&upload.absent).map(Ok).try_for_each_concurrent(limits::ASSETS_AT_ONCE, check).await
    }

    /// Stops at the first failure. Assets change no project until its JSON names them.
    pub async fn upload_assets(&self, consent: &Consent, login: &Login, upload: &Upload) -> Result<()> {
        let send = async |(name, bytes): (&AssetName, &std::sync::Arc<[u8]>)| {
            let request = Host::Assets.at(format!("/{name}")).session(login).body(name.content_type(), &bytes[..]);
            let reply = self.write(consent, Method::POST, request.repeatable()).await;
            reply.and_then(saved).map(drop).map_err(|error| Error::Asset(name.to_string(), Box::new(error)))
        };
        stream::iter(&upload.assets).map(Ok).try_for_each_concurrent(limits::ASSETS_AT_ONCE, send).await
    }

    pub fn check_may_create(&self) -> Result<()> {
        let mut creations = self.creations.borrow_mut();
        creations.retain(|time| time.elapsed() < Duration::from_secs(60));
        let most = limits::NEW_PROJECTS_A_MINUTE;
        require!(
            creations.len() < most,
            "More than {most} new projects a minute can get an account banned. Wait a minute."
        );
        Ok(())
    }

    /// Makes a new, unshared project, whose assets must be uploaded already.
    pub async fn create(
        &self,
        consent: &Consent,
        login: &Login,
        upload: &Upload,
        title: &str,
        remix_of: Option<Id>,
    ) -> Result<Id> {
        self.check_may_create()?;
        self.creations.borrow_mut().push(Instant::now());
        let mut request = Host::Projects.at("/").query("is_remix", u8::from(remix_of.is_some())).query("title", title);
        if let Some(original) = remix_of {
            request = request.query("original_id", original);
        }
        let reply =
            self.write(consent, Method::POST, request.session(login).body("application/json", &*upload.json)).await?;
        let id = reply.json().ok().and_then(|reply| Id::from_json(&reply["content-name"]));
        id.ok_or_else(|| Error::Unexpected("it gives no id for the new project").uncertain())
    }

    /// A new project takes a moment to reach all of the website's servers. This gives up quietly.
    pub async fn wait_until_listed(&self, id: Id, login: &Login) {
        for milliseconds in [500, 1000, 2000, 4000] {
            if !matches!(self.project(id, Some(login)).await, Err(Error::NotFound(_))) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(milliseconds)).await;
        }
    }

    /// Replaces a project's JSON, whose assets must be uploaded already.
    pub async fn overwrite(&self, consent: &Consent, login: &Login, id: Id, upload: &Upload) -> Result<()> {
        let request = Host::Projects.at(format!("/{id}")).session(login).body("application/json", &*upload.json);
        let has_landed = async || {
            let stored = self.stored(&self.project(id, Some(login)).await.ok()?).await.ok()?;
            Some(stored.version == upload.version())
        };
        match self.write(consent, Method::PUT, request).await.and_then(saved) {
            Err(Error::Uncertain(_)) if has_landed().await == Some(true) => Ok(()),
            outcome => outcome,
        }
    }

    pub async fn set_details(&self, consent: &Consent, login: &Login, id: Id, details: &Details) -> Result<()> {
        details.check()?;
        let request = Host::Api.at(format!("/projects/{id}")).session(login).json(&json!(details));
        self.write(consent, Method::PUT, request).await.map(drop)
    }

    pub async fn set_shared(&self, consent: &Consent, login: &Login, id: Id, shared: bool) -> Result<()> {
        let path = format!("/proxy/projects/{id}/{}", if shared { "share" } else { "unshare" });
        self.write(consent, Method::PUT, Host::Api.at(path).session(login)).await.map(drop)
    }

    pub async fn set_thumbnail(&self, consent: &Consent, login: &Login, id: Id, picture: &Picture) -> Result<()> {
        let request = Host::Site.at(format!("/internalapi/project/thumbnail/{id}/set/")).session(login);
        self.write(consent, Method::POST, request.body(picture.content_type(), &*picture.bytes)).await.map(drop)
    }
}

/// The project and asset servers answer a write with JSON whose `status` is `ok`.
fn saved(reply: Reply) -> Result<()> {
    match reply.json().map_err(Error::uncertain)?["status"].as_str() {
        None | Some("ok") => Ok(()),
        Some(_) => Err(Error::Rejected("its status is not \"ok\".".into())),
    }
}
