//! Where greenflag keeps its own files, and how it replaces the user's without losing any.

use std::{
    collections::HashMap,
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use greenflag_sb3::Project;

/// A path argument, made absolute. No shell has seen it, so a leading `~` is expanded here.
pub fn resolve_path(path: &str) -> Result<PathBuf> {
    ensure!(!path.is_empty(), "The path is empty.");
    let in_home = Path::new(path).strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
    Ok(std::path::absolute(in_home.as_deref().unwrap_or(path.as_ref()))?)
}

/// The folder for logins and recovered projects. It may not exist yet.
pub fn data_dir() -> Result<PathBuf> {
    match env::var("SCRATCH_MCP_DATA_DIR") {
        Ok(dir) if !dir.is_empty() => resolve_path(&dir),
        _ => {
            let home = env::home_dir().context("There is no home folder. Set SCRATCH_MCP_DATA_DIR.")?;
            Ok(home.join(".local").join("share").join("scratch-mcp"))
        }
    }
}

/// Writes all of `bytes` or leaves the file as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = open_atomically(path)?;
    file.write_all(bytes).and_then(|()| file.commit()).with_context(|| format!("Cannot write {}", path.display()))
}

/// A file that replaces `path` once it is committed. Creates its folder, and writes through a symbolic link.
pub fn open_atomically(path: &Path) -> Result<AtomicWriteFile> {
    if let Ok(existing) = fs::metadata(path) {
        ensure!(existing.is_file(), "{} is not a file. Give the path of one.", path.display());
        ensure!(!existing.permissions().readonly(), "{} is read-only. Choose another path.", path.display());
    }
    let open = |path: &Path| -> io::Result<_> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        AtomicWriteFile::open(path)
    };
    open(&real_path(path)).with_context(|| format!("Cannot write {}", path.display()))
}

/// The files that were opened or written, as they were then. Only these may be replaced unasked.
#[derive(Default)]
pub struct KnownFiles(HashMap<PathBuf, Stamp>);

#[derive(PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
}

impl KnownFiles {
    /// Reads a project, and remembers its file unless that is of Scratch 2, which no save could give back.
    pub fn open_project(&mut self, path: &Path) -> Result<Project> {
        // Taken first, so that a change during the reading counts as a change.
        let stamp = Stamp::of(path);
        let project = Project::open(path)?;
        self.0.extend(stamp.filter(|_| !project.is_converted()).map(|stamp| (real_path(path), stamp)));
        Ok(project)
    }

    pub fn forget(&mut self, path: &Path) {
        self.0.remove(&real_path(path));
    }

    /// Replacing a file that is not known, or has changed since, needs `overwrite`.
    pub fn check_replaceable(&self, path: &Path, overwrite: bool) -> Result<()> {
        if let Some(now) = Stamp::of(path).filter(|_| !overwrite) {
            let known = self.0.get(&real_path(path));
            let cause = if known.is_some() { "has changed on disk since it was opened or saved" } else { "exists" };
            let advice = "Choose another path, or pass `overwrite: true` to replace it";
            ensure!(known == Some(&now), "{} {cause}. {advice}.", path.display());
        }
        Ok(())
    }

    /// Writes a file atomically, if [`Self::check_replaceable`] allows it.
    pub fn save(&mut self, path: &Path, bytes: &[u8], overwrite: bool) -> Result<()> {
        self.check_replaceable(path, overwrite)?;
        write_atomically(path, bytes)?;
        self.0.extend(Stamp::of(path).map(|stamp| (real_path(path), stamp)));
        Ok(())
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Stamp> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Stamp { length: metadata.len(), modified: metadata.modified().ok() })
    }
}

fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
