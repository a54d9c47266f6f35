//! The one store of logins.

mod browser;
mod credentials;
mod file;
mod login;

use std::path::PathBuf;

use greenflag_mcp::suggest;
use serde_json::{Value, json};

pub use browser::Browser;
pub use credentials::Credentials;
pub use file::SessionFile;
pub use login::Login;

use crate::{Error, Result, Username};

/// The logins that one client may use. The default store is in memory alone, and so sees nobody else's.
#[derive(Default)]
pub struct Logins {
    file: Option<SessionFile>,
    held: Vec<Held>,
    active: Option<Username>,
}

pub struct Held {
    pub login: Login,
    /// The file has a login for this account.
    pub is_remembered: bool,
}

impl Logins {
    /// A store with the logins that `path` remembers. An entry that cannot be decoded is passed over.
    ///
    /// If the file cannot be read, the store starts empty and the error says why.
    pub fn load(path: PathBuf) -> (Self, Option<Error>) {
        let file = SessionFile::new(path);
        let (saved, problem) = match file.read() {
            Ok(saved) => (saved, None),
            Err(error) => (Value::Null, Some(error)),
        };
        let mut logins = Logins { file: Some(file), ..Logins::default() };
        for entry in sessions(&saved) {
            if let Some(Ok(login)) = entry["session_id"].as_str().map(Login::from_session_id) {
                logins.hold(login).is_remembered = true;
            }
        }
        if let Some(active) = logins.held.iter().find(|held| held.login.username.is(&saved["active"])) {
            logins.active = Some(active.login.username.clone());
        }
        (logins, problem)
    }

    pub fn file(&self) -> Option<&SessionFile> {
        self.file.as_ref()
    }

    pub fn all(&self) -> &[Held] {
        &self.held
    }

    pub fn active(&self) -> Option<&Login> {
        self.held.iter().map(|held| &held.login).find(|login| Some(&login.username) == self.active.as_ref())
    }

    pub fn get(&self, name: &Username) -> Result<&Login> {
        Ok(&self.held[self.position(name)?].login)
    }

    /// Keeps a login in memory, in place of any other for its account. It becomes active if none is.
    pub fn hold(&mut self, login: Login) -> &mut Held {
        self.active.get_or_insert_with(|| login.username.clone());
        let index = self.position(&login.username).unwrap_or(self.held.len());
        match self.held.get_mut(index) {
            Some(held) => held.login = login,
            None => self.held.push(Held { login, is_remembered: false }),
        }
        &mut self.held[index]
    }

    /// Makes a login the active one, in memory.
    pub fn activate(&mut self, name: &Username) -> Result<&Login> {
        let login = &self.held[self.position(name)?].login;
        self.active = Some(login.username.clone());
        Ok(login)
    }

    /// Writes a login that is held to the file, and leaves the file's other entries as they are.
    pub fn remember(&mut self, name: &Username) -> Result<()> {
        let index = self.position(name)?;
        let login = &self.held[index].login;
        let file =
            self.file.as_ref().ok_or_else(|| Error::Invalid("This connection keeps no logins on disk.".into()))?;
        let entry = json!({
            "username": login.username,
            "session_id": login.session_id(),
            "saved_at": format!("{:.0}", jiff::Timestamp::now()),
            "created_at": login.created_at(),
        });
        file.update(|saved| {
            saved["sessions"] = sessions_without(saved, name).chain([entry]).collect();
            if self.active.as_ref() == Some(name) {
                saved["active"] = json!(login.username);
            }
        })?;
        self.held[index].is_remembered = true;
        Ok(())
    }

    /// Records in the file which login is active, so that the next start picks it too.
    pub fn remember_active(&self) -> Result<()> {
        match &self.file {
            Some(file) if self.held.iter().any(|held| held.is_remembered) => {
                file.update(|saved| saved["active"] = self.remembered_active())
            }
            _ => Ok(()),
        }
    }

    /// Drops a login from the file and then from memory. If it was active, the first that remains takes over.
    pub fn forget(&mut self, name: &Username) -> Result<()> {
        let index = self.position(name)?;
        // Another server may have remembered the account since this one read the file.
        let is_in = |file: &&SessionFile| {
            file.read().is_ok_and(|saved| sessions(&saved).any(|entry| name.is(&entry["username"])))
        };
        if let Some(file) = self.file.as_ref().filter(|file| self.held[index].is_remembered || is_in(file)) {
            file.update(|saved| {
                saved["sessions"] = sessions_without(saved, name).collect();
                if name.is(&saved["active"]) {
                    saved["active"] = saved["sessions"][0]["username"].clone();
                }
            })?;
        }
        self.held.remove(index);
        if self.active.as_ref() == Some(name) {
            self.active = self.held.first().map(|held| held.login.username.clone());
        }
        Ok(())
    }

    fn remembered_active(&self) -> Value {
        let active = self.held.iter().find(|held| Some(&held.login.username) == self.active.as_ref());
        json!(active.filter(|held| held.is_remembered).map(|held| &held.login.username))
    }

    fn position(&self, name: &Username) -> Result<usize> {
        self.held.iter().position(|held| held.login.username == *name).ok_or_else(|| {
            let advice = match self.held.is_empty() {
                true => "Nobody is logged in.".into(),
                false => suggest(name.as_str(), self.held.iter().map(|held| held.login.username.as_str())),
            };
            Error::Invalid(format!("There is no login for '{name}'. {advice}"))
        })
    }
}

fn sessions(saved: &Value) -> impl Iterator<Item = &Value> {
    saved["sessions"].as_array().into_iter().flatten()
}

fn sessions_without<'a>(saved: &'a Value, name: &'a Username) -> impl Iterator<Item = Value> + 'a {
    sessions(saved).filter(|entry| !name.is(&entry["username"])).cloned()
}
