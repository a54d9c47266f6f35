//! `greenflag scripts`: a project as scratchblocks text.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use greenflag_sb3::{Project, Target};

use crate::workspace::no_such_target;

#[derive(clap::Args)]
pub struct Args {
    /// An .sb3 or .sb2 file, a project.json or an unpacked folder
    project: PathBuf,
    /// Print only this sprite or the stage, with no heading
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let project = Project::open(&args.project)?;
    let text = match &args.target {
        Some(name) => greenflag_notation::print(
            project.target(name).ok_or_else(|| no_such_target(name, project.targets().map(Target::name)))?,
        ),
        None => greenflag_notation::print_project(&project),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
