//! `greenflag test`: runs a spec on projects.

use std::{num::NonZeroUsize, path::PathBuf, thread};

use anyhow::{Result, ensure};
use greenflag_grading::{Graded, Grader, Options, Shard, Spec, find_projects, in_order};
use indicatif::{ProgressBar, ProgressStyle};

use super::outputs::Formats;

const SPEC_HELP: &str = r#"A spec has any number of tests. Each starts with the green flag, and conditions are scratchblocks:

  [[test]]
  name = "the bowl follows the right arrow"
  sprite = "Bowl"
  points = 2
  always = ["<(x position) < (241)>"]
  steps = [
    { frames = 5 },
    { remember = "(x position)", as = "before" },
    { hold = "right arrow", frames = 10 },
    { expect = "<(x position) > (before)>", within = 30 },
  ]

Other steps: seconds, tap, release, move, click, answer, run, screenshot, says, asks, message, sound, clones and
picture. docs/testing.md describes them."#;

#[derive(clap::Args)]
#[command(after_help = SPEC_HELP)]
pub struct Args {
    /// A TOML file of tests
    spec: PathBuf,
    /// Projects, and folders to search for them
    #[arg(required = true, value_name = "PROJECT_OR_DIR")]
    projects: Vec<PathBuf>,
    #[command(flatten)]
    formats: Formats,
    /// Put what the HTML page shows into --json, for `greenflag report --html`
    #[arg(long)]
    details: bool,
    /// Where screenshots go, and the picture and scenario of each failure
    #[arg(long, value_name = "DIR", default_value = "test-results")]
    evidence: PathBuf,
    /// Write no such files, and draw no pictures for them
    #[arg(long, conflicts_with = "evidence")]
    no_evidence: bool,
    /// Run only the tests with this in their names
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Take only the Ith of every N projects, with I from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many projects to run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Multiplies the limit on the work of each run; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = 1.0)]
    patience: f64,
    /// The limit on each run's text, lists and calls
    #[arg(long, value_name = "MB", default_value_t = Options::default().memory >> 20)]
    memory: usize,
}

/// Returns whether every test passed.
pub fn execute(args: Args) -> Result<bool> {
    let mut spec = Spec::open(&args.spec)?;
    args.only.iter().try_for_each(|part| spec.keep_only(part))?;
    let mut projects = find_projects(&args.projects)?;
    ensure!(!projects.is_empty(), "found no .sb3, .sb2 or project.json there");
    let mut outputs = args.formats.open(projects.len(), projects.iter().chain([&args.spec]))?;
    if let Some(shard) = args.shard {
        projects = shard.select(projects);
    }
    let options = Options {
        patience: if args.patience > 0.0 { args.patience } else { f64::INFINITY },
        memory: args.memory.saturating_mul(1 << 20),
        pictures: !args.no_evidence,
        details: args.details || args.formats.has_html(),
        cancellation: None,
    };
    let grader = Grader { spec, options };
    let keep =
        |index, graded: Graded| if args.no_evidence { Ok(graded.row) } else { graded.save(index, &args.evidence) };

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} projects, {eta} left")?;
    let bar = ProgressBar::new(projects.len() as u64).with_style(style);
    let grade = |path: &PathBuf| grader.grade_file(path, keep).inspect(|_| bar.inc(1));
    let jobs = args.jobs.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
    let outcome = in_order(&projects, jobs, grade, |rows| bar.suspend(|| outputs.add(&rows?)));
    bar.finish_and_clear();
    outcome.and_then(|()| outputs.finish())
}
