//! Moving a project to and from the website, for every tool that does.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use greenflag_mcp::{Call, Consent};
use greenflag_sb3::Project;
use greenflag_site::{Details, Download, Error, Id, Login, Picture, ProjectInfo, Site, Stored, Upload, Version};

use crate::{
    files::{data_dir, write_atomically},
    website::{Website, ask, quoted, wait},
};

const UNCHANGED: &str = "The project on the site was not changed";

/// All that one push does, under one question.
#[derive(Default)]
pub struct Publication {
    /// The project to overwrite. With none, a new one is made, which needs a title.
    pub target: Option<Id>,
    /// The project that a new one credits as its original.
    pub remix_of: Option<Id>,
    pub details: Details,
    pub thumbnail: Option<Picture>,
    /// Shares or unshares it. A new project starts unshared.
    pub shared: Option<bool>,
}

pub struct Published {
    pub id: Id,
    pub created: bool,
    pub assets_uploaded: usize,
    /// Assets that the project came without and the website has.
    pub assets_skipped: usize,
    /// The copy of the version that was replaced.
    pub backup: Option<PathBuf>,
    /// What failed once the project itself was saved.
    pub warnings: Vec<String>,
}

/// Downloads a project and notes its version. An unshared one needs its owner to be the active login.
pub fn download(website: &mut Website, id: Id, call: &Call) -> Result<(ProjectInfo, Download)> {
    let login = website.optional_login();
    let info = wait(call, website.client.project(id, login.as_ref()))?;
    let stored = wait(call, website.client.stored(&info))?;
    let download = wait(call, website.client.download(&stored, None))?;
    website.seen.insert(id, stored.version);
    Ok((info, download))
}

/// The project that another came from, if it is someone else's: Scratch's rules are that a remix credits it.
pub fn foreign_original(website: &mut Website, original: Option<Id>, call: &Call) -> Result<Option<Id>> {
    let Some(id) = original else { return Ok(None) };
    let login = website.login()?;
    match call.block_on(website.client.project(id, Some(&login)))? {
        Err(Error::NotFound(_)) => Ok(None),
        info => Ok((info?.author != login.username).then_some(id)),
    }
}

/// Checks, asks, and then pushes. The website's project is replaced in one last step or not at all.
pub fn publish(website: &mut Website, project: &Project, plan: Publication, call: &Call) -> Result<Published> {
    plan.details.check()?;
    let upload = Upload::new(project)?;
    let login = website.login()?;
    let site = &website.client;
    wait(call, site.check_absent_assets(&upload))?;

    let (opening, replaced) = match plan.target {
        Some(id) => {
            let (info, stored) = current(site, &login, id, call)?;
            let version = stored.map(|stored| stored.version);
            (overwrite_question(&info, &upload, version, website.seen.get(&id).copied())?, version)
        }
        None => {
            ensure!(plan.details.title.is_some(), "A new project needs a `title`.");
            site.check_may_create()?;
            let kind =
                plan.remix_of.map_or("project".into(), |original| format!("remix of {}", original.project_url()));
            let state = if plan.shared == Some(true) { "new" } else { "new, unshared" };
            (format!("create a {state} {kind} ({upload})?"), None)
        }
    };
    let consent = ask(call, &login, [opening].into_iter().chain(plan.extras()).collect::<Vec<_>>().join("\n"))?;

    wait(call, site.upload_assets(&consent, &login, &upload)).context(UNCHANGED)?;
    let (id, backup) = match plan.target {
        Some(id) => {
            let backup = back_up(site, &login, id, replaced, project, call).context(UNCHANGED)?;
            let copy = backup.as_ref().map(|path| format!(" (its earlier version is in {})", path.display()));
            wait(call, site.overwrite(&consent, &login, id, &upload))
                .with_context(|| format!("Saving project {id} failed{}", copy.unwrap_or_default()))?;
            (id, backup)
        }
        None => {
            let title = plan.details.title.as_deref().unwrap_or_default();
            (wait(call, site.create(&consent, &login, &upload, title, plan.remix_of))?, None)
        }
    };
    website.seen.insert(id, upload.version());
    let created = plan.target.is_none();
    // The project exists by now, so even a cancelled call must return its id to be recorded.
    let warnings = call.block_on(plan.finish(site, &consent, &login, id)).unwrap_or_default();
    Ok(Published {
        id,
        created,
        assets_uploaded: upload.asset_count(),
        assets_skipped: upload.absent_count(),
        backup,
        warnings,
    })
}

/// Asks, and then replaces the thumbnail of one of the active login's projects.
pub fn set_thumbnail(website: &mut Website, id: Id, picture: &Picture, call: &Call) -> Result<()> {
    let login = website.login()?;
    let info = wait(call, website.client.own_project(id, &login))?;
    let consent = ask(call, &login, format!("replace the thumbnail of {} with {picture}?", named(&info)))?;
    wait(call, website.client.set_thumbnail(&consent, &login, id, picture))
}

/// A project as a question names it.
pub fn named(info: &ProjectInfo) -> String {
    format!("the project {} ({})", quoted(info.title()), info.id.project_url())
}

impl Publication {
    /// A line of the question for each change beside the content.
    fn extras(&self) -> impl Iterator<Item = String> {
        let Details { title, instructions, notes } = &self.details;
        let texts = [("Title", title), ("Instructions", instructions), ("Notes and credits", notes)];
        let sharing = |shared| if shared { "It will be shared, so anyone can see it." } else { "It will be unshared." };
        (texts.into_iter().filter_map(|(name, text)| Some(format!("{name}: {}", quoted(text.as_ref()?)))))
            .chain(self.thumbnail.as_ref().map(|picture| format!("Thumbnail: {picture}")))
            .chain(self.shared.map(|shared| sharing(shared).to_owned()))
    }

    /// Makes those changes, and says which failed.
    async fn finish(mut self, site: &Site, consent: &Consent, login: &Login, id: Id) -> Vec<String> {
        if self.target.is_none() {
            self.details.title = None;
            self.shared = self.shared.filter(|&shared| shared);
            site.wait_until_listed(id, login).await;
        }
        let mut steps = Vec::new();
        if self.details != Details::default() {
            steps.push(("title and notes", site.set_details(consent, login, id, &self.details).await));
        }
        if let Some(picture) = &self.thumbnail {
            steps.push(("thumbnail", site.set_thumbnail(consent, login, id, picture).await));
        }
        if let Some(shared) = self.shared {
            steps.push(("sharing", site.set_shared(consent, login, id, shared).await));
        }
        let warning = |(what, outcome): (&str, Result<(), Error>)| {
            Some(format!("The project was saved, but setting its {what} failed. {}", outcome.err()?))
        };
        steps.into_iter().filter_map(warning).collect()
    }
}

/// One of the login's projects. It has no content if it was never saved.
fn current(site: &Site, login: &Login, id: Id, call: &Call) -> Result<(ProjectInfo, Option<Stored>)> {
    let info = match call.block_on(site.own_project(id, login))? {
        Err(Error::Invalid(refusal)) => anyhow::bail!("{refusal} Publish it as a new project instead."),
        info => info?,
    };
    let stored = match call.block_on(site.stored(&info))? {
        Err(Error::NotFound(_)) => None,
        stored => Some(stored?),
    };
    Ok((info, stored))
}

fn overwrite_question(
    info: &ProjectInfo,
    upload: &Upload,
    now: Option<Version>,
    seen: Option<Version>,
) -> Result<String> {
    let mut lines = vec![format!("overwrite {} with this version ({upload})?", named(info))];
    if info.is_shared() == Some(true) {
        lines.push("It is shared, so everyone will see the change.".into());
    }
    if let Some(now) = now {
        match seen {
            Some(seen) if seen == now => {}
            Some(_) => lines.push("WARNING: it has changed on the site since it was opened or pushed here.".into()),
            None => lines.push("WARNING: it was not opened here, so it may hold work that this version lacks.".into()),
        }
        lines.push(format!(
            "The site's version (checksum {now}) will first be saved in {}.",
            backup_folder()?.display()
        ));
    }
    Ok(lines.join("\n"))
}

/// Saves the website's version, which must still be the one that the user agreed to replace.
fn back_up(
    site: &Site,
    login: &Login,
    id: Id,
    agreed: Option<Version>,
    at_hand: &Project,
    call: &Call,
) -> Result<Option<PathBuf>> {
    let (_, stored) = current(site, login, id, call)?;
    let is_same = stored.as_ref().map(|stored| stored.version) == agreed;
    ensure!(
        is_same,
        "it was saved from elsewhere after the question was asked. Push again to be asked about that version."
    );
    let Some(stored) = stored else { return Ok(None) };
    let (bytes, extension) = match call.block_on(site.download(&stored, Some(at_hand)))? {
        Ok(download) => (download.project.to_bytes(1)?, "sb3"),
        // What cannot be read here may still be worth keeping.
        Err(Error::Project(_)) => (stored.bytes, "bin"),
        Err(error) => return Err(error.into()),
    };
    let path = backup_folder()?.join(format!("{id}-{}.{extension}", stored.version));
    write_atomically(&path, &bytes)?;
    Ok(Some(path))
}

fn backup_folder() -> Result<PathBuf> {
    Ok(data_dir()?.join("site-backups"))
}
