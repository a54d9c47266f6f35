//! goboscript projects on disk, for the commands and the tools alike.

mod library;
pub mod registry;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use greenflag_gobo::{Build, Decompiled};
use greenflag_sb3::Project;

use crate::files::write_atomically;

/// Low, since a build follows every edit and the website takes no archive.
const COMPRESSION_LEVEL: u8 = 2;

pub fn build(dir: &Path) -> Result<Build> {
    Ok(greenflag_gobo::build(dir, &|version| library::find(version).map_err(|error| format!("{error:#}")))?)
}

pub fn to_bytes(build: &Build) -> Result<Vec<u8>> {
    Ok(build.project.to_bytes(COMPRESSION_LEVEL)?)
}

/// Writes a build to its usual place, and returns that.
pub fn write_build(dir: &Path, build: &Build) -> Result<PathBuf> {
    let path = output_path(dir)?;
    write_inside(dir, &path, &to_bytes(build)?)?;
    Ok(path)
}

/// Where a build goes unless it is told otherwise: `game/game.sb3`.
pub fn output_path(dir: &Path) -> Result<PathBuf> {
    let real_dir = dir.canonicalize().with_context(|| format!("Cannot open {}", dir.display()))?;
    Ok(dir.join(real_dir.file_name().unwrap_or("project".as_ref())).with_added_extension("sb3"))
}

/// Writes a file of a project. A downloaded project may hold links, which must not lead a write out of its folder.
pub fn write_inside(dir: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    ensure_inside(dir, path)?;
    write_atomically(path, bytes)
}

/// As [`write_inside`], but a new file, which has nothing to lose, is not flushed to the disk. There can be thousands.
fn write_one_of_many(dir: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    ensure_inside(dir, path)?;
    match path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::File::create_new(path)) {
        Ok(mut file) => file.write_all(bytes).with_context(|| format!("Cannot write {}", path.display())),
        Err(_) => write_atomically(path, bytes),
    }
}

fn ensure_inside(dir: &Path, path: &Path) -> Result<()> {
    if let Ok(root) = dir.canonicalize() {
        let existing = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
        let is_inside = existing.is_some_and(|existing| existing.starts_with(root));
        ensure!(is_inside, "{} is a link that leads out of the project's folder. Remove it.", path.display());
    }
    Ok(())
}

/// Refuses a folder that holds anything, unless `overwrite`, which the user asks for with `option`.
pub fn ensure_free(dir: &Path, overwrite: bool, option: &str) -> Result<()> {
    ensure!(!dir.is_file(), "{} is a file. Give the path of a folder.", dir.display());
    let is_empty = fs::read_dir(dir).map_or(true, |mut entries| entries.next().is_none());
    ensure!(is_empty || overwrite, "{} is not empty. Choose another folder, or use {option}.", dir.display());
    Ok(())
}

/// Opens a project that is to be decompiled into `dir`, unless building there would replace it.
pub fn open_original(path: &Path, dir: &Path) -> Result<Project> {
    let built = output_path(dir).ok().and_then(|built| built.canonicalize().ok());
    let is_in_the_way = built.is_some() && built == path.canonicalize().ok();
    ensure!(!is_in_the_way, "A build of {} would replace {}. Move or rename it first.", dir.display(), path.display());
    Ok(Project::open(path)?)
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
    files.iter().try_for_each(|(path, bytes)| write_one_of_many(dir, &dir.join(path), bytes))?;
    Ok(notes)
}
