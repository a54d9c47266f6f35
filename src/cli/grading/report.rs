//! `greenflag report`: makes one report from the results of several runs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use greenflag_grading::Results;

use super::outputs::Formats;

#[derive(clap::Args)]
pub struct Args {
    /// Files that `greenflag test --json` wrote, in any order; - is standard input
    #[arg(required = true, value_name = "RESULTS.jsonl")]
    results: Vec<PathBuf>,
    #[command(flatten)]
    formats: Formats,
}

/// Returns whether every test passed.
pub fn execute(args: Args) -> Result<bool> {
    let results = Results::read(&args.results)?;
    ensure!(results.project_count() > 0, "there are no results. Write them with `greenflag test --json`");
    let mut outputs = args.formats.open(results.project_count(), &args.results)?;
    results.projects().try_for_each(|rows| outputs.add(&rows?))?;
    outputs.finish()
}
