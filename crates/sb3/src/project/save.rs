//! A project as JSON and as an `.sb3`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{PROJECT_JSON, Project};
use crate::limits::MAX_ENTRY_BYTES;
use crate::{Asset, Error, archive, json};

impl Project {
    /// A copy of all of `project.json`.
    pub fn to_json(&self) -> Value {
        let mut root = self.without_targets();
        root["targets"] = self.targets.iter().map(|target| target.to_value()).collect();
        root
    }

    /// A copy of `project.json`, with `null` for its targets.
    pub fn without_targets(&self) -> Value {
        Value::clone(&self.root)
    }

    /// The text of `project.json`. Until the project is changed, it is the very text that was read.
    pub fn to_json_text(&self) -> String {
        if let Some(Ok(text)) = self.source.as_ref().map(|source| source.with_text(str::to_owned)) {
            return text;
        }
        self.compact_json_text()
    }

    pub(crate) fn compact_json_text(&self) -> String {
        let print = |key: &str, value| match key {
            "targets" => format!("[{}]", self.targets.iter().map(|it| it.print()).collect::<Vec<_>>().join(",")),
            _ => json::print(value),
        };
        json::print_object(self.root.as_object().into_iter().flatten().map(|(key, it)| (key.as_str(), print(key, it))))
    }

    /// An `.sb3` of `project.json` and the assets that it names. The same project gives the same bytes.
    ///
    /// `compression_level` runs from 0, for none, to 9. Assets that came from an archive are copied as they are.
    pub fn to_bytes(&self, compression_level: u8) -> Result<Vec<u8>, Error> {
        let text = self.to_json_text();
        Error::check_size(PROJECT_JSON, text.len() as u64, MAX_ENTRY_BYTES)?;
        let project_json = Asset::new(text.into_bytes());
        let named = self.named_files();
        let assets = self.assets.iter().filter(|(name, _)| named.contains(*name));
        let files = assets.map(|(name, asset)| (name.as_str(), asset));
        archive::write([(PROJECT_JSON, &project_json)].into_iter().chain(files), compression_level)
    }

    /// Whether an `.sb3` of it would hold more than `project.json`.
    pub fn has_files(&self) -> bool {
        self.named_files().iter().any(|name| self.assets.contains_key(name))
    }

    /// The files of costumes and sounds, and any that other editors name outside the targets, such as fonts.
    pub(crate) fn named_files(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for target in self.targets() {
            names.extend(target.costumes().into_iter().map(|costume| costume.file_name));
            names.extend(target.sounds().into_iter().map(|sound| sound.file_name));
        }
        let mut unvisited = vec![&*self.root];
        while let Some(value) = unvisited.pop() {
            match value {
                Value::String(name) if self.assets.contains_key(name) => names.extend([name.clone()]),
                Value::Array(items) => unvisited.extend(items),
                Value::Object(members) => unvisited.extend(members.values()),
                _ => {}
            }
        }
        names
    }
}
