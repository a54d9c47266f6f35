//! `greenflag check`: what is wrong with a project, and a repaired copy of it.

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, bail};
use greenflag_playtest::counted;
use greenflag_review::{Finding, findings};
use greenflag_sb3::{Project, limits::MAX_PROJECT_BYTES, read_file};
use serde_json::json;

use super::git::guard;
use crate::{files::KnownFiles, unpacked};

#[derive(clap::Args)]
pub struct Args {
    /// An .sb3 or .sb2 file, a project.json or an unpacked folder
    project: PathBuf,
    /// Write a repaired copy if the project is damaged, and check that
    #[arg(long)]
    fix: bool,
    /// Where to write the copy, damaged or not [default: NAME.fixed.sb3]
    #[arg(short, long, requires = "fix")]
    output: Option<PathBuf>,
    /// Replace the file that the copy goes to
    #[arg(long, requires = "fix")]
    overwrite: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 on warnings too
    #[arg(long)]
    strict: bool,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let (mut project, mut changes) = open(&args.project, args.fix)?;
    let mut copy = None;
    if args.fix {
        changes.extend(project.repair()?);
        if !changes.is_empty() || args.output.is_some() {
            let path = args.output.unwrap_or_else(|| args.project.with_extension("fixed.sb3"));
            let mut known = KnownFiles::default();
            unpacked::ensure_replaceable(&path, &known, guard(args.overwrite))?;
            known.save(&path, &project.to_bytes(6)?, true)?;
            copy = Some(path.to_string_lossy().into_owned());
        }
    }
    let (errors, warnings): (Vec<_>, Vec<_>) = findings(&project).into_iter().partition(Finding::is_error);
    // Freeing a large project block by block would take a good part of the time.
    std::mem::forget(project);

    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        let mut report = json!({"project": args.project.to_string_lossy(), "errors": errors, "warnings": warnings});
        if args.fix {
            (report["changes"], report["written"]) = (changes.into(), copy.into());
        }
        writeln!(out, "{report}")?;
    } else {
        changes.iter().try_for_each(|change| writeln!(out, "fixed: {change}"))?;
        match copy {
            Some(path) => writeln!(out, "Wrote {path}\n")?,
            None if args.fix => writeln!(out, "Nothing to repair.\n")?,
            None => {}
        }
        errors.iter().try_for_each(|error| writeln!(out, "error: {error}\n"))?;
        warnings.iter().try_for_each(|warning| writeln!(out, "warning: {warning}\n"))?;
        writeln!(out, "{}, {}.", counted(errors.len(), "error"), counted(warnings.len(), "warning"))?;
        let is_repairable =
            |it: &Finding| matches!(it.rule, "rejected" | "broken-link" | "damaged-file" | "undeclared");
        if !args.fix && errors.iter().chain(&warnings).any(is_repairable) {
            writeln!(out, "--fix writes a repaired copy.")?;
        }
    }
    out.flush()?;
    let fails = !errors.is_empty() || args.strict && !warnings.is_empty();
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The project, and what it took to read it.
fn open(path: &Path, fix: bool) -> Result<(Project, Vec<String>)> {
    let refusal = match Project::open(path) {
        Ok(project) => return Ok((project, Vec::new())),
        Err(refusal) => refusal,
    };
    match read_file(path, MAX_PROJECT_BYTES).and_then(Project::salvage) {
        Ok(salvaged) if fix => Ok(salvaged),
        Ok(_) => bail!("{refusal}. Or pass --fix, which can save what is left"),
        Err(_) => Err(refusal.into()),
    }
}
