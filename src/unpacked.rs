//! Unpacking to a folder and packing from one, for both the tools and the commands.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use greenflag_sb3::{ProblemKind, Project, validate};

use crate::files::KnownFiles;

/// Writes a project's files, or none if one of them would replace a file that is not `known`.
///
/// `overwrite` is the option that lifts that guard, as the user spells it, unless they gave it.
pub fn unpack(project: &Project, folder: &Path, known: &mut KnownFiles, overwrite: Option<&str>) -> Result<String> {
    ensure!(folder.is_dir() || !folder.exists(), "{} is not a folder. Choose another path.", folder.display());
    let files = project.unpack()?;
    let mut changed = Vec::new();
    for (name, bytes) in &files {
        let path = folder.join(name);
        let link = path.ancestors().take(name.iter().count()).find(|path| path.is_symlink());
        ensure!(
            link.is_none(),
            "{} is a symbolic link. Remove it, or unpack elsewhere.",
            link.unwrap_or(&path).display()
        );
        if !has_content(&path, bytes) {
            ensure_replaceable(&path, known, overwrite)?;
            changed.push((path, bytes));
        }
    }
    for (path, bytes) in changed {
        known.save(&path, bytes, true)?;
    }
    let mut report = format!("Unpacked {} files to {} (project.json present).", files.len(), folder.display());
    let written: std::collections::HashSet<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    let assets = folder.join("assets");
    let is_stale = |(_, path): &&(String, std::path::PathBuf)| path.starts_with(&assets) && !written.contains(path);
    let stale = Project::files_in_folder(folder).iter().filter(is_stale).count();
    if stale > 0 {
        report += &format!(" {stale} files in assets/ are not this project's. They stay, and packing leaves them out.");
    }
    Ok(report + &missing_files(project))
}

/// Zips what a folder's `project.json` names. `overwrite` is as for [`unpack`].
pub fn pack(folder: &Path, output: &Path, known: &mut KnownFiles, overwrite: Option<&str>) -> Result<String> {
    let project = Project::open_folder(folder)?;
    let bytes = project.to_bytes(6)?;
    let is_source =
        |path: &Path| Some(fs::canonicalize(path).ok()? == fs::canonicalize(folder.join("project.json")).ok()?);
    ensure!(is_source(output) != Some(true), "{} is the project itself. Pack to an .sb3.", output.display());
    if !has_content(output, &bytes) {
        ensure_replaceable(output, known, overwrite)?;
        known.save(output, &bytes, true).context("Nothing was packed")?;
    }
    let mut report = format!("Packed {} files into {}.", project.asset_count() + 1, output.display());
    if let Some(problem) = validate(&project).iter().find(|problem| problem.kind == ProblemKind::Rejected) {
        report += &format!(" Scratch will refuse it ({problem}). `greenflag check --fix` repairs that.");
    }
    Ok(report + &missing_files(&project))
}

pub fn ensure_replaceable(path: &Path, known: &KnownFiles, overwrite: Option<&str>) -> Result<()> {
    let Some(option) = overwrite else { return Ok(()) };
    ensure!(
        known.check_replaceable(path, false).is_ok(),
        "{} exists with other content, so nothing was written. Choose another path, or pass {option} to replace it.",
        path.display()
    );
    Ok(())
}

fn has_content(path: &Path, bytes: &[u8]) -> bool {
    let has_size = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64);
    has_size && fs::read(path).is_ok_and(|old| old == bytes)
}

fn missing_files(project: &Project) -> String {
    match &project.missing_files()[..] {
        [] => String::new(),
        all @ [first, ..] => format!(" {} files that the project names are missing, such as {first}.", all.len()),
    }
}
