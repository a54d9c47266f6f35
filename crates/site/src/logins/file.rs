//! `sessions.json`, which several servers may share.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use serde_json::{Value, json};

use super::credentials::read_text;
use crate::{Error, Result};

pub struct SessionFile(PathBuf);

impl SessionFile {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The file's object. A missing or blank file is an empty one.
    pub fn read(&self) -> Result<Value> {
        let unreadable = |cause: String| {
            let path = self.0.display();
            Error::Invalid(format!("{path} cannot be read ({cause}), and was left as it is. Repair or remove it."))
        };
        let text = match read_text(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            text => text.map_err(|error| unreadable(error.to_string()))?,
        };
        if text.trim().is_empty() {
            return Ok(json!({"active": null, "sessions": []}));
        }
        let saved: Value = serde_json::from_str(&text).map_err(|error| unreadable(error.to_string()))?;
        match saved.is_object() && (saved["sessions"].is_array() || saved["sessions"].is_null()) {
            true => Ok(saved),
            false => Err(unreadable("it is not an object with a list of sessions".into())),
        }
    }

    /// Reads, changes and replaces the file under a lock, so that no other server's change is lost.
    pub fn update(&self, change: impl FnOnce(&mut Value)) -> Result<()> {
        let unwritable = |error: io::Error| Error::Invalid(format!("{} cannot be written: {error}.", self.0.display()));
        let path = fs::canonicalize(&self.0).unwrap_or_else(|_| self.0.clone());
        let _lock = lock(&path).map_err(unwritable)?;
        let mut saved = self.read()?;
        change(&mut saved);
        saved.sort_all_objects();
        write_privately(&path, &format!("{saved:#}\n")).map_err(unwritable)
    }
}

/// The lock is a file of its own, since replacing a file would leave its lock behind.
fn lock(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::options().create(true).write(true).truncate(false).open(path.with_added_extension("lock"))?;
    file.lock()?;
    Ok(file)
}

/// On Windows the file takes the access list of its folder, which under the user's profile admits no other user.
fn write_privately(path: &Path, text: &str) -> io::Result<()> {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = AtomicWriteFile::options();
    #[cfg(unix)]
    {
        use atomic_write_file::unix::OpenOptionsExt as _;
        use std::os::unix::fs::OpenOptionsExt as _;
        options.preserve_mode(false).mode(0o600);
    }
    let mut file = options.open(path)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}
