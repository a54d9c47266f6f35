//! goboscript projects on disk, for the commands and the tools alike.

mod library;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use greenflag_gobo::{Build, Decompiled};
use greenflag_sb3::Project;

use crate::files::write_atomically;

/// Builds run after every edit, and the next level costs twice the time to save a few percent.
const COMPRESSION_LEVEL: u8 = 2;

pub fn build(dir: &Path) -> Result<Build> {
    Ok(greenflag_gobo::build(dir, &|version| library::find(version).map_err(|error| format!("{error:#}")))?)
}

pub fn to_bytes(build: &Build) -> Result<Vec<u8>> {
    Ok(build.project.to_bytes(COMPRESSION_LEVEL)?)
}

/// Where a build goes unless it is told otherwise: `game/game.sb3`.
pub fn output_path(dir: &Path) -> Result<PathBuf> {
    let real_dir = dir.canonicalize().with_context(|| format!("Cannot open {}", dir.display()))?;
    Ok(dir.join(real_dir.file_name().unwrap_or("project".as_ref())).with_added_extension("sb3"))
}

/// Writes a file of a project. A downloaded project may hold links, which must not lead a write out of its folder.
pub fn write_inside(dir: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    if let Ok(root) = dir.canonicalize() {
        let existing = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
        let is_inside = existing.is_some_and(|existing| existing.starts_with(root));
        ensure!(is_inside, "{} is a link that leads out of the project's folder. Remove it.", path.display());
    }
    write_atomically(path, bytes)
}

/// Refuses a folder that holds anything, unless `overwrite`, which the user asks for with `option`.
pub fn ensure_free(dir: &Path, overwrite: bool, option: &str) -> Result<()> {
    ensure!(!dir.is_file(), "{} is a file. Give the path of a folder.", dir.display());
    let is_empty = fs::read_dir(dir).map_or(true, |mut entries| entries.next().is_none());
    ensure!(is_empty || overwrite, "{} is not empty. Choose another folder, or use {option}.", dir.display());
    Ok(())
}

/// Writes the sources of `project` into `dir`, and returns what the user should know about them.
pub fn decompile(project: &Project, dir: &Path) -> Result<Vec<String>> {
    let Decompiled { files, notes } = greenflag_gobo::decompile(project);
    let mut notes: Vec<_> = notes.into_iter().collect();
    for stem in greenflag_gobo::sprites(dir) {
        if !files.iter().any(|(path, _)| path.strip_suffix(".gs") == Some(&stem)) {
            notes.push(format!(
                "{stem}.gs was there already, and will be built as one more sprite unless it is removed."
            ));
        }
    }
    files.iter().try_for_each(|(path, bytes)| write_inside(dir, &dir.join(path), bytes))?;
    Ok(notes)
}
