//! `greenflag site-check`: does the website still answer as the client expects? It only reads, with no login.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Context, Result};
use greenflag_site::{Id, Place, Site, Window};

#[derive(clap::Args)]
pub struct Args {
    /// The number or URL of a shared project to read [default: the first of the explore feed]
    project: Option<String>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let project = args.project.as_deref().map(Id::project).transpose()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut report = Report { has_failed: false };
    runtime.block_on(check(&Site::default(), project, &mut report))?;
    Ok(if report.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

async fn check(site: &Site, project: Option<Id>, report: &mut Report) -> Result<()> {
    let few = Window { offset: 0, limit: 5 };
    let feed = report.list("explore feed", site.search(None, "trending", "en", few).await)?;
    let id =
        project.or_else(|| Id::from_json(&feed?.first()?["id"])).context("There is no project to read. Name one.")?;
    let info = site.project(id, None).await?;
    let download = async { site.download(&site.stored(&info).await?, None).await }.await;
    report.line(&format!("project {id}"), download, |download| {
        format!("{} assets, {} missing", download.project.asset_count(), download.missing_assets.len())
    })?;
    let author = info.author;
    report.line("its author", site.user(&author).await, |_| author.to_string())?;
    report.list("favourites", site.favorites(&author, few).await)?;
    report.list("profile comments", site.profile_page(&author, 1).await)?;
    report.list("project comments", site.threads(&Place::Project { id, author }, None, few).await)?;
    report.list("remixes", site.remixes(id, few).await)?;
    report.list("cloud log", site.cloud_log(id, few).await)?;
    Ok(())
}

struct Report {
    has_failed: bool,
}

impl Report {
    fn line<T>(
        &mut self,
        what: &str,
        outcome: greenflag_site::Result<T>,
        describe: impl Fn(&T) -> String,
    ) -> Result<Option<T>> {
        match &outcome {
            Ok(value) => writeln!(io::stdout(), "ok      {what}: {}", describe(value))?,
            Err(error) => writeln!(io::stdout(), "FAILED  {what}: {error}")?,
        }
        self.has_failed |= outcome.is_err();
        Ok(outcome.ok())
    }

    fn list<T>(&mut self, what: &str, outcome: greenflag_site::Result<Vec<T>>) -> Result<Option<Vec<T>>> {
        self.line(what, outcome, |items| format!("{} read", items.len()))
    }
}
