//! Unsaved edits outlive their client, in a file that later starts mention.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use greenflag_sb3::Project;

use crate::files::{data_dir, write_atomically};

/// Older files stay, but are not mentioned.
const MENTIONED_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MOST_MENTIONED: usize = 3;

fn folder() -> Result<PathBuf> {
    Ok(data_dir()?.join("recovery"))
}

/// Writes a new recovery file, named after the project's own.
pub(super) fn keep(project: &Project, home: Option<&Path>) -> Result<PathBuf> {
    let stem = home.and_then(Path::file_stem).map_or("untitled".into(), |stem| stem.to_string_lossy());
    let unique = uuid::Uuid::new_v4().simple().to_string();
    let path = folder()?.join(format!("{stem:.40}-{unique:.8}.sb3"));
    // The process is about to end, so speed counts for more than size.
    write_atomically(&path, &project.to_bytes(1)?)?;
    Ok(path)
}

/// Tells of the newest recovery files, if there are any.
pub fn notice() -> Option<String> {
    let mut files: Vec<_> = (fs::read_dir(folder().ok()?).ok()?.flatten())
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .filter(|(written, path)| {
            path.extension().is_some_and(|it| it == "sb3") && written.elapsed().unwrap_or_default() < MENTIONED_FOR
        })
        .collect();
    files.sort_by_key(|(written, _)| Reverse(*written));
    let paths: Vec<_> = files.iter().take(MOST_MENTIONED).map(|(_, path)| path.to_string_lossy()).collect();
    let advice = "Open one with sb3_open_project to go on with it, or delete it if it is not needed.";
    (!paths.is_empty())
        .then(|| format!("Unsaved edits were recovered to (newest first) {}. {advice}", paths.join(", ")))
}
