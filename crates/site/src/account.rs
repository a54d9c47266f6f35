//! An account's login, standing, profile and inbox.

use greenflag_mcp::Consent;
use greenflag_sb3::Asset;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    Error, Id, Login, Picture, Result, Site, Username, Window,
    error::{Missing, check_length},
    http::{Answer, Host, Request},
    limits,
};

/// What the website thinks of an account.
pub struct Standing {
    pub is_scratcher: bool,
    pub is_invited: bool,
    pub is_banned: bool,
    pub mute_status: Value,
}

/// One of the two texts on a profile.
#[derive(Clone, Copy)]
pub enum ProfileText {
    AboutMe,
    WorkingOn,
}

impl ProfileText {
    pub fn heading(self) -> &'static str {
        match self {
            Self::AboutMe => "About me",
            Self::WorkingOn => "What I'm working on",
        }
    }

    pub fn most_characters(self) -> usize {
        match self {
            Self::AboutMe => limits::BIO_CHARACTERS,
            Self::WorkingOn => limits::STATUS_CHARACTERS,
        }
    }

    /// The website drops a longer text without a word.
    pub fn check(self, text: &str) -> Result<()> {
        check_length("text", text, self.most_characters())
    }
}

impl Site {
    pub async fn log_in(&self, username: &Username, password: &str) -> Result<Login> {
        let session_id = self.send_password(username, password).await?;
        let session = self.session(&Login::new(username.clone(), None, &session_id, "")).await?;
        let user = &session["user"];
        let (name, token) = (user["username"].as_str().zip(user["token"].as_str()))
            .ok_or(Error::Unexpected("the new session has no user"))?;
        Ok(Login::new(Username::parse(name)?, Id::from_json(&user["id"]), &session_id, token))
    }

    /// `None` if the website no longer honours the login.
    pub async fn standing(&self, login: &Login) -> Result<Option<Standing>> {
        let session = match self.session(login).await {
            Err(Error::Denied) => return Ok(None),
            session => session?,
        };
        let permissions = &session["permissions"];
        Ok(login.username.is(&session["user"]["username"]).then(|| Standing {
            is_scratcher: permissions["scratcher"] == true,
            is_invited: permissions["invited_scratcher"] == true,
            is_banned: session["user"]["banned"] == true,
            mute_status: permissions["mute_status"].clone(),
        }))
    }

    /// Never shown as it is, for it holds the token and the email address.
    async fn session(&self, login: &Login) -> Result<Value> {
        self.read(Host::Site.at("/session/").session(login)).await?.json()
    }

    pub async fn log_out(&self, consent: &Consent, login: &Login) -> Result<()> {
        let form = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("csrfmiddlewaretoken", self.csrf_token().await?)
            .finish();
        let request = Host::Site.at("/accounts/logout/").session(login).body("application/x-www-form-urlencoded", form);
        self.write(consent, Method::POST, request.expecting(Answer::PageOrRedirect)).await.map(drop)
    }

    /// Accepts an invitation, which cannot be undone. The website takes this write as a GET.
    pub async fn become_scratcher(&self, consent: &Consent, login: &Login) -> Result<()> {
        let request = Host::Site.at(format!("/users/{}/promote-to-scratcher/", login.username)).session(login);
        self.write(consent, Method::GET, request.expecting(Answer::PageOrRedirect)).await.map(drop)
    }

    pub async fn set_profile_text(
        &self,
        consent: &Consent,
        login: &Login,
        field: ProfileText,
        text: &str,
    ) -> Result<()> {
        field.check(text)?;
        let body = match field {
            ProfileText::AboutMe => json!({"bio": text}),
            ProfileText::WorkingOn => json!({"status": text}),
        };
        self.write(consent, Method::PUT, profile(login).json(&body)).await.map(drop)
    }

    /// Returns the address of the new picture, if the website gives it.
    pub async fn set_profile_picture(&self, consent: &Consent, login: &Login, picture: &Picture) -> Result<Value> {
        // A file cannot hold its own hash.
        let boundary = Asset::id_of(&picture.bytes);
        let head = format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"picture.{}\"\r\nContent-Type: {}\r\n\r\n",
            picture.format,
            picture.content_type()
        );
        let form = [head.as_bytes(), &picture.bytes, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
        let request = profile(login).body(format!("multipart/form-data; boundary={boundary}"), form);
        let reply = self.write(consent, Method::POST, request).await?.json().map_err(Error::uncertain)?;
        Ok(reply["thumbnail_url"].clone())
    }

    pub async fn unread_count(&self, login: &Login) -> Result<u64> {
        let reply = self.read(Host::Site.at("/messages/ajax/get-message-count/").session(login)).await?.json()?;
        reply["msg_count"].as_u64().ok_or(Error::Unexpected("it has no count"))
    }

    pub async fn messages(&self, login: &Login, window: Window) -> Result<Vec<Value>> {
        self.read_list(Host::Api.at(format!("/users/{}/messages", login.username)).session(login), window).await
    }

    pub async fn team_alerts(&self, login: &Login) -> Result<Vec<Value>> {
        let request = Host::Api.at(format!("/users/{}/messages/admin", login.username)).session(login);
        self.read_list(request, Window { offset: 0, limit: limits::PAGE }).await
    }

    /// The invitation to become a Scratcher.
    pub async fn invitation(&self, login: &Login) -> Result<Option<Value>> {
        let reply = self.read(Host::Api.at(format!("/users/{}/invites", login.username)).session(login)).await;
        let invitation = reply.and_then(|reply| reply.json()).optional()?;
        Ok(invitation.filter(|invitation| invitation.as_object().is_some_and(|keys| !keys.is_empty())))
    }
}

fn profile(login: &Login) -> Request<'_> {
    Host::Site.at(format!("/site-api/users/all/{}/", login.username)).session(login)
}
