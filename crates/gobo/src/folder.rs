//! Reads files without leaving a folder, so that a downloaded project cannot pull private files into its build.

use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use crate::limits::MAX_FILE_BYTES;

/// Errors are phrases that follow the name of the file.
#[derive(Clone)]
pub(crate) struct Folder {
    root: PathBuf,
}

impl Folder {
    pub fn new(root: &Path) -> Result<Folder, String> {
        match root.canonicalize() {
            Ok(root) if root.is_dir() => Ok(Folder { root }),
            Ok(_) => Err("is not a folder".into()),
            Err(cause) => Err(format!("cannot be opened: {cause}")),
        }
    }

    pub fn has(&self, path: &str) -> bool {
        self.locate(path).is_ok()
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.locate(path).is_ok_and(|path| path.is_file())
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        let unreadable = |cause| format!("cannot be read: {cause}");
        let path = self.locate(path)?;
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err("is not a file".into());
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(format!("is larger than the limit of {} MB", MAX_FILE_BYTES >> 20));
        }
        fs::read(path).map_err(unreadable)
    }

    /// The file's text, with `\n` for every kind of line end.
    pub fn text(&self, path: &str) -> Result<String, String> {
        let text = decode(&self.bytes(path)?)?;
        Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
    }

    /// The files that match a pattern, in alphabetical order. Hidden files, such as those macOS leaves, do not count.
    pub fn glob(&self, pattern: &str) -> Result<Vec<String>, String> {
        let root = glob::Pattern::escape(&self.root.to_string_lossy());
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let matches = glob::glob_with(&format!("{root}/{}", normalize(pattern)?), options)
            .map_err(|cause| format!("is not a valid pattern: {}", cause.msg))?;
        let relative = |path: PathBuf| Some(path.strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/"));
        Ok(matches.flatten().filter(|path| path.is_file()).filter_map(relative).collect())
    }

    fn locate(&self, path: &str) -> Result<PathBuf, String> {
        match self.root.join(normalize(path)?).canonicalize() {
            Ok(path) if path.starts_with(&self.root) => Ok(path),
            Ok(_) => Err("is a link that leads out of the project's folder. Copy the file in".into()),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Err("does not exist".into()),
            Err(cause) => Err(format!("cannot be read: {cause}")),
        }
    }
}

/// UTF-8, or whatever a byte order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        let line = text.split(['\u{fffd}', '\0']).next().unwrap_or_default().matches('\n').count() + 1;
        return Err(format!("is not UTF-8 text, from line {line}. Save it with the encoding UTF-8"));
    }
    Ok(text.into_owned())
}

/// The path with `/` between its parts and no `.` or `..` among them.
pub(crate) fn normalize(path: &str) -> Result<String, String> {
    let outside = || "is outside the project's folder. Copy the file in, and give its path from there".to_owned();
    let path = path.replace('\\', "/");
    let mut parts = Vec::new();
    for component in Path::new(&path).components() {
        match component {
            Component::Normal(part) => parts.push(part.to_string_lossy()),
            Component::CurDir => {}
            Component::ParentDir => drop(parts.pop().ok_or_else(outside)?),
            Component::RootDir | Component::Prefix(_) => return Err(outside()),
        }
    }
    Ok(parts.join("/"))
}

/// A file's name without its folders and its extension, and that extension in lower case.
pub(crate) fn stem_and_extension(path: &str) -> (&str, String) {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    (stem, extension.to_lowercase())
}
