//! Changes to a project. Each is all or nothing, and copies only the target that it touches.

use std::sync::Arc;

use serde_json::Value;

use super::Project;
use crate::blocks::{self, Mode};
use crate::limits::MAX_ENTRY_BYTES;
use crate::tree::Script;
use crate::{Asset, Error, Members, catalogue};

impl Project {
    /// Replaces all scripts of the target at that [`index`](crate::Target::index). Scratch starts them in this order.
    ///
    /// A block keeps the id that it carries, and with it its comment's box and its unknown keys; any other gets a
    /// fresh id that depends only on the target and the scripts. Notes on the workspace stay. Blocks that no script
    /// reached are dropped. The built-in extensions that the scripts use are added to the project's list. Variables,
    /// lists and messages are not created, and scripts are not laid out.
    pub fn set_scripts(&mut self, target: usize, scripts: &[Script]) -> Result<(), Error> {
        self.write_scripts(target, scripts, Mode::Replace)
    }

    /// As [`set_scripts`](Self::set_scripts), but after the target's own, whose JSON stays as it is.
    pub fn add_scripts(&mut self, target: usize, scripts: &[Script]) -> Result<(), Error> {
        self.write_scripts(target, scripts, Mode::Append)
    }

    fn write_scripts(&mut self, target: usize, scripts: &[Script], mode: Mode) -> Result<(), Error> {
        let written = blocks::write(&self.targets[target], scripts, mode)?;
        blocks::check_limits(&written)?;
        *self.members_mut(target) = written;
        for script in scripts {
            script.visit(&mut |block| {
                if let Some(extension) = catalogue::get(&block.opcode).and_then(|spec| spec.extension()) {
                    self.enable_extension(extension);
                }
            });
        }
        Ok(())
    }

    /// Lists an extension in the project, and says whether that is new.
    pub fn enable_extension(&mut self, id: &str) -> bool {
        let is_new = !self.extensions().contains(&id);
        if is_new {
            match &mut self.root_mut()["extensions"] {
                Value::Array(ids) => ids.push(id.into()),
                absent => *absent = vec![id].into(),
            }
        }
        is_new
    }

    /// Records where TurboWarp loads an extension from.
    pub fn set_extension_url(&mut self, id: &str, url: &str) {
        match &mut self.root_mut()["extensionURLs"] {
            Value::Object(urls) => _ = urls.insert(id.to_owned(), url.into()),
            absent => *absent = Value::from_iter([(id, url)]),
        }
    }

    /// Stores a file under the name that Scratch gives it, its MD5 and `format`, and returns that name.
    pub fn add_asset(&mut self, format: &str, bytes: impl Into<Arc<[u8]>>) -> Result<String, Error> {
        let bytes = bytes.into();
        Error::check_size("the asset", bytes.len() as u64, MAX_ENTRY_BYTES)?;
        let file_name = format!("{}.{format}", Asset::id_of(&bytes));
        self.insert_asset(file_name.clone(), Asset::new(bytes));
        Ok(file_name)
    }

    /// Drops the files that `before` named and this version does not.
    pub(crate) fn drop_files_unused_since(&mut self, before: &Project) {
        for name in before.named_files().difference(&self.named_files()) {
            Arc::make_mut(&mut self.assets).remove(name);
        }
    }

    /// All of `project.json` but its targets.
    pub(crate) fn root_mut(&mut self) -> &mut Value {
        self.source = None;
        Arc::make_mut(&mut self.root)
    }

    /// Whoever changes the links between its blocks checks their limits.
    pub(crate) fn members_mut(&mut self, target: usize) -> &mut Members {
        self.source = None;
        Arc::make_mut(&mut self.targets[target])
    }

    /// Adds a sprite, and returns its index.
    pub(crate) fn push_target(&mut self, sprite: Members) -> usize {
        self.source = None;
        self.targets.push(Arc::new(sprite));
        self.targets.len() - 1
    }

    pub(crate) fn remove_target(&mut self, sprite: usize) {
        self.source = None;
        self.targets.remove(sprite);
    }

    /// Stores a file under the name that the project already has for it, which need not be its MD5.
    pub fn insert_asset(&mut self, file_name: String, asset: Asset) {
        Arc::make_mut(&mut self.assets).insert(file_name, asset);
    }
}
