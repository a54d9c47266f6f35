//! `greenflag build`: goboscript to an `.sb3`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;

use crate::{files::write_atomically, gobo};

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds stage.gs
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The file to write [default: DIR/<DIR's name>.sb3]
    #[arg(short, long)]
    output: Option<PathBuf>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let build = gobo::build(&args.dir)?;
    if !build.warnings.is_empty() {
        eprintln!("{}\n", build.warnings);
    }
    let path = match args.output {
        Some(path) => write_atomically(&path, &gobo::to_bytes(&build)?).map(|()| path)?,
        None => gobo::write_build(&args.dir, &build)?,
    };
    eprintln!("Built {}", path.display());
    // Freeing a large project block by block would take a good part of the time.
    std::mem::forget(build);
    Ok(ExitCode::SUCCESS)
}
