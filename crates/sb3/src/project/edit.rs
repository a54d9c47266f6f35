//! Changes to a project. Each is all or nothing, and copies only the target that it touches.

use std::sync::Arc;

use md5::{Digest, Md5};
use serde_json::Value;

use super::Project;
use crate::blocks::{self, Mode};
use crate::limits::MAX_ENTRY_BYTES;
use crate::tree::Script;
use crate::{Asset, Error, catalogue};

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
        self.targets[target] = Arc::new(written);
        self.source = None;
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
            self.source = None;
            match &mut Arc::make_mut(&mut self.root)["extensions"] {
                Value::Array(ids) => ids.push(id.into()),
                absent => *absent = vec![id].into(),
            }
        }
        is_new
    }

    /// Stores a file under the name that Scratch gives it, its MD5 and `format`, and returns that name.
    pub fn add_asset(&mut self, format: &str, bytes: impl Into<Arc<[u8]>>) -> Result<String, Error> {
        let bytes = bytes.into();
        Error::check_size("the asset", bytes.len() as u64, MAX_ENTRY_BYTES)?;
        let file_name = format!("{:x}.{format}", Md5::digest(&bytes));
        Arc::make_mut(&mut self.assets).insert(file_name.clone(), Asset::new(bytes));
        Ok(file_name)
    }
}
