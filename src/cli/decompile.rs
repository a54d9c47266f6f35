//! `greenflag decompile`: a project to goboscript.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;

use crate::gobo;

#[derive(clap::Args)]
pub struct Args {
    /// An .sb3 or .sb2 file, a project.json or an unpacked folder
    project: PathBuf,
    /// The folder to write, which must be new or empty
    dir: PathBuf,
    /// Write into a folder that holds files, replacing those of the same names
    #[arg(long)]
    overwrite: bool,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    gobo::ensure_free(&args.dir, args.overwrite, "--overwrite")?;
    for note in gobo::decompile(&gobo::open_original(&args.project, &args.dir)?, &args.dir)? {
        eprintln!("note: {note}");
    }
    eprintln!("Wrote {}", args.dir.display());
    Ok(ExitCode::SUCCESS)
}
