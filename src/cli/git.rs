//! `greenflag unpack`, `pack` and `diff`: projects under version control.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use greenflag_sb3::Project;

use crate::{files::KnownFiles, unpacked};

#[derive(clap::Args)]
pub struct Unpack {
    /// An .sb3 or .sb2 file
    project: PathBuf,
    /// The folder to write [default: the project's path without its extension]
    dir: Option<PathBuf>,
    /// Replace the folder's project.json and assets where they differ
    #[arg(long)]
    overwrite: bool,
}

#[derive(clap::Args)]
pub struct Pack {
    /// The folder that holds project.json
    dir: PathBuf,
    /// The file to write [default: DIR.sb3]
    output: Option<PathBuf>,
    /// The same, as an option
    #[arg(short = 'o', long = "output", value_name = "OUTPUT", conflicts_with = "output")]
    named_output: Option<PathBuf>,
    /// Replace the file if it differs
    #[arg(long)]
    overwrite: bool,
}

#[derive(clap::Args)]
pub struct Diff {
    /// A project file or an unpacked folder
    old: PathBuf,
    /// Another
    new: PathBuf,
    /// Exit with 1 if they differ
    #[arg(long)]
    exit_code: bool,
}

pub(super) fn guard(overwrite: bool) -> Option<&'static str> {
    (!overwrite).then_some("--overwrite")
}

pub fn unpack(args: Unpack) -> Result<ExitCode> {
    let folder = args.dir.unwrap_or_else(|| args.project.with_extension(""));
    let project = Project::open(&args.project)?;
    eprintln!("{}", unpacked::unpack(&project, &folder, &mut KnownFiles::default(), guard(args.overwrite))?);
    Ok(ExitCode::SUCCESS)
}

pub fn pack(args: Pack) -> Result<ExitCode> {
    let output = match args.output.or(args.named_output) {
        Some(path) => path,
        None => args
            .dir
            .canonicalize()
            .with_context(|| format!("Cannot read {}", args.dir.display()))?
            .with_added_extension("sb3"),
    };
    eprintln!("{}", unpacked::pack(&args.dir, &output, &mut KnownFiles::default(), guard(args.overwrite))?);
    Ok(ExitCode::SUCCESS)
}

pub fn diff(args: Diff) -> Result<ExitCode> {
    let text = greenflag_review::diff(&Project::open(&args.old)?, &Project::open(&args.new)?);
    io::stdout().write_all(text.as_bytes())?;
    Ok(if args.exit_code && !text.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
