//! The goboscript folders that a client has opened. For the local user, `sessions.json` remembers them.

use std::{collections::BTreeMap, path::PathBuf};

use greenflag_site::SessionFile;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    #[serde(rename = "path_to_project")]
    pub path: PathBuf,
    /// The project on the website that a save overwrites.
    pub published_project_id: Option<String>,
    /// As of the last build.
    pub is_scratch_compatible: bool,
    /// The project on the website that it was decompiled from, which a first save credits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub downloaded_from: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub open_projects: Vec<Entry>,
    pub active_project: Option<PathBuf>,
    /// Those that have a place on the website, so that opening one again does not lead to a second.
    closed_projects: BTreeMap<PathBuf, Entry>,
}

/// The file is read once, so that another server cannot change which project is active here.
#[derive(Default)]
pub struct Registry {
    pub state: State,
    file: Option<SessionFile>,
    /// Why the file could not be read or written.
    pub problem: Option<String>,
}

impl Entry {
    pub fn new(path: PathBuf) -> Self {
        Entry { path, is_scratch_compatible: true, ..Entry::default() }
    }
}

impl State {
    /// What is known of a folder, open or closed.
    pub fn recall(&self, path: &PathBuf) -> Option<&Entry> {
        self.open_projects.iter().find(|entry| entry.path == *path).or(self.closed_projects.get(path))
    }

    /// Opens a project, or replaces what is known of it.
    pub fn put(&mut self, entry: &Entry) {
        self.closed_projects.remove(&entry.path);
        match self.open_projects.iter_mut().find(|old| old.path == entry.path) {
            Some(old) => *old = entry.clone(),
            None => self.open_projects.push(entry.clone()),
        }
    }

    pub fn close(&mut self, entry: &Entry) {
        self.open_projects.retain(|open| open.path != entry.path);
        if entry.published_project_id.is_some() || entry.downloaded_from.is_some() {
            self.closed_projects.insert(entry.path.clone(), entry.clone());
        }
        self.settle_active();
    }

    fn settle_active(&mut self) {
        if !self.open_projects.iter().any(|entry| Some(&entry.path) == self.active_project.as_ref()) {
            self.active_project = self.open_projects.first().map(|entry| entry.path.clone());
        }
    }
}

impl Registry {
    pub fn load(file: Option<&SessionFile>) -> Registry {
        let Some(file) = file else { return Registry::default() };
        let read = || anyhow::Ok(State::deserialize(file.read()?)?);
        match read() {
            Ok(mut state) => {
                state.settle_active();
                Registry { state, file: Some(SessionFile::new(file.path().to_owned())), problem: None }
            }
            Err(error) => Registry { problem: Some(not_remembered(error)), ..Registry::default() },
        }
    }

    /// Makes a change here and, if `may_write`, in the file, where other servers' entries stay as they are.
    pub fn change(&mut self, may_write: bool, change: impl Fn(&mut State)) {
        change(&mut self.state);
        let Some(file) = self.file.as_ref().filter(|_| may_write) else { return };
        let update = file.update(|saved| {
            let Ok(mut state) = State::deserialize(&*saved) else { return };
            change(&mut state);
            if let Ok(serde_json::Value::Object(keys)) = serde_json::to_value(state) {
                keys.into_iter().for_each(|(key, value)| saved[key] = value);
            }
        });
        self.problem = update.err().map(|error| not_remembered(error.into()));
    }
}

fn not_remembered(error: anyhow::Error) -> String {
    format!("Open projects will be forgotten when the server stops. {error:#}")
}
