//! Users, studios, lists of projects, follows and reactions.

use greenflag_mcp::Consent;
use reqwest::Method;
use serde_json::Value;

use crate::{
    Error, Id, Login, Result, Site, Username, Window,
    error::Missing,
    html,
    http::{Answer, Host},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reaction {
    Love,
    Favorite,
}

impl Reaction {
    fn path(self, project: Id, login: &Login) -> String {
        let kind = if self == Self::Love { "loves" } else { "favorites" };
        format!("/projects/{project}/{kind}/user/{}", login.username)
    }

    fn state(self, reply: &Value) -> Option<bool> {
        reply[if self == Self::Love { "userLove" } else { "userFavorite" }].as_bool()
    }
}

impl Site {
    pub async fn user(&self, name: &Username) -> Result<Value> {
        let reply = self.read(Host::Api.at(format!("/users/{name}"))).await;
        reply.and_then(|reply| reply.json()).missing(|| format!("user '{name}'"))
    }

    pub async fn studio(&self, id: Id) -> Result<Value> {
        let reply = self.read(Host::Api.at(format!("/studios/{id}"))).await;
        reply.and_then(|reply| reply.json()).missing(|| format!("studio {id}"))
    }

    pub async fn favorites(&self, name: &Username, window: Window) -> Result<Vec<Value>> {
        let list = self.read_list(Host::Api.at(format!("/users/{name}/favorites")), window).await;
        list.missing(|| format!("user '{name}'"))
    }

    pub async fn remixes(&self, project: Id, window: Window) -> Result<Vec<Value>> {
        match self.read_list(Host::Api.at(format!("/projects/{project}/remixes")), window).await.optional()? {
            Some(remixes) => Ok(remixes),
            // The website says the same of a project with no remixes and of no project.
            None => self.project(project, None).await.map(|_| Vec::new()),
        }
    }

    /// With no `query`, the explore feed. `order` is `trending`, `popular` or `recent`.
    pub async fn search(&self, query: Option<&str>, order: &str, language: &str, window: Window) -> Result<Vec<Value>> {
        let request = Host::Api.at(if query.is_some() { "/search/projects" } else { "/explore/projects" });
        let request = request.query("q", query.unwrap_or("*")).query("mode", order).query("language", language);
        self.read_list(request, window).await
    }

    pub async fn is_following(&self, login: &Login, name: &Username) -> Result<bool> {
        let page = self.read(Host::Site.at(format!("/users/{name}/")).session(login)).await;
        html::is_following(&page.missing(|| format!("user '{name}'"))?.text())
            .ok_or(Error::Unexpected("the profile has no follow button, so the login may have expired"))
    }

    pub async fn set_following(&self, consent: &Consent, login: &Login, name: &Username, follow: bool) -> Result<()> {
        let path = format!("/site-api/users/followers/{name}/{}/", if follow { "add" } else { "remove" });
        let request = Host::Site.at(path).query("usernames", &login.username).session(login).expecting(Answer::Page);
        self.write(consent, Method::PUT, request).await.map(drop)
    }

    pub async fn reaction(&self, login: &Login, project: Id, reaction: Reaction) -> Result<bool> {
        let reply = self.read(Host::Api.at(reaction.path(project, login)).token(login)).await?.json()?;
        reaction.state(&reply).ok_or(Error::Unexpected("it does not give the reaction"))
    }

    /// Returns the state that the website shows afterwards.
    pub async fn react(
        &self,
        consent: &Consent,
        login: &Login,
        project: Id,
        reaction: Reaction,
        on: bool,
    ) -> Result<Option<bool>> {
        let request = Host::Api.at(format!("/proxy{}", reaction.path(project, login))).session(login);
        let reply = self.write(consent, if on { Method::POST } else { Method::DELETE }, request).await?;
        if reply.json().is_ok_and(|reply| reaction.state(&reply) == Some(on)) {
            return Ok(Some(on));
        }
        // The reply to the write can still show the old state.
        Ok(self.reaction(login, project, reaction).await.ok())
    }

    pub async fn add_to_studio(&self, consent: &Consent, login: &Login, project: Id, studio: Id) -> Result<()> {
        let request = Host::Api.at(format!("/studios/{studio}/project/{project}")).token(login);
        match self.write(consent, Method::POST, request).await {
            Err(Error::Status(409)) => Err(Error::Rejected("the project is in that studio already.".into())),
            Err(Error::Denied) => Err(Error::Rejected(
                "only curators may add to a studio that is not open to all. Or the login has expired.".into(),
            )),
            outcome => outcome.map(drop),
        }
    }
}
