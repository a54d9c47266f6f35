//! `greenflag run`: plays one project and reports on it.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use greenflag_playtest::{
    Engine, EventLog, Film, Limit, Player, Report, Scenario, Stint, shortened, without_controls, write_trace_line,
};
use greenflag_sb3::Project;
use greenflag_vm::Vm;

use crate::files::write_atomically;

/// Where `--until-idle` gives up on a project that never stops: over 90 hours of its time.
const MOST_FRAMES_UNTIL_IDLE: u64 = 10_000_000;
const JPEG_QUALITY: u8 = 90;

#[derive(clap::Args)]
pub struct Args {
    /// An .sb3 or .sb2 file, a project.json or an unpacked folder
    project: PathBuf,
    /// How many frames to run, at 30 to the second [default: the scenario's, or 300; 10000000 with --until-idle]
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Stop as soon as no script is running and no input is to come
    #[arg(long)]
    until_idle: bool,
    /// The seed of the random numbers [default: the scenario's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// A JSON file of keys, mouse moves and answers to play
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Write the state after each frame to this file, as lines of JSON
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write DIR/frame-N.png for each frame in the scenario's `screenshots`, or else for the last
    #[arg(long, value_name = "DIR")]
    screenshots: Option<PathBuf>,
    /// Write the last frame to this .png or .jpg file
    #[arg(long, value_name = "FILE", value_parser = picture_path)]
    screenshot: Option<PathBuf>,
    /// Write the run to this file, as an animated GIF
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
    /// Honour the frame rate, stage size and limits that TurboWarp stored in the project
    #[arg(long)]
    turbowarp: bool,
    /// Multiplies the limit on work and time, at which a run fails; at 1 an endless loop gets a few seconds, and 0 is no limit
    #[arg(long, value_name = "N", default_value_t = 15.0)]
    patience: f64,
    /// Use only the interpreter; the results are the same
    #[arg(long)]
    no_jit: bool,
    /// Print the final state and the events as JSON
    #[arg(long)]
    json: bool,
    /// How many of the newest events --json prints
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    max_events: usize,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let scenario = args.scenario()?;
    let project = Project::open(&args.project)?;
    args.protect_inputs()?;
    let mut player = Player::new(&project, Engine { jit: !args.no_jit, turbowarp: args.turbowarp });
    for warning in &player.warnings {
        eprintln!("warning: {warning}");
    }
    player.vm.set_event_limit(args.max_events);
    // A project may use `say` as its printed output, where a repeated line counts.
    player.vm.log_repeated_speech(args.json);
    player.start(&scenario)?;

    let mut recorder = Recorder::new(&args, &scenario)?;
    recorder.take_picture(&mut player.vm)?;
    let limit = Limit::new(if args.patience > 0.0 { args.patience } else { f64::INFINITY });
    let stint = Stint { frames: scenario.frames, until_idle: args.until_idle, limit };
    let outcome = player.run_within(stint, |_| Ok(()), |vm, _| recorder.record(vm).map(|()| false))?;
    recorder.finish(&mut player.vm)?;
    if let Some(path) = &args.screenshot {
        write_picture(&mut player.vm, path)?;
    }

    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    if args.json {
        let events = EventLog::take(&mut player.vm);
        serde_json::to_writer(&mut out, &Report::new(&player.vm, outcome.frames, events)).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        summarise(&player.vm, &mut out)?;
    }
    out.flush()?;
    // The process is about to end, and freeing a large project piece by piece takes longer than a short run.
    std::mem::forget((project, player));
    let Some(runaway) = outcome.runaway else { return Ok(ExitCode::SUCCESS) };
    let message = without_controls(&runaway.to_string());
    ensure!(runaway.limit.is_none(), "{message} If the run would end, raise --patience");
    eprintln!("warning: {message}");
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn scenario(&self) -> Result<Scenario> {
        let scenario = match &self.scenario {
            Some(path) => Scenario::open(path)?,
            None if self.until_idle => Scenario { frames: MOST_FRAMES_UNTIL_IDLE, ..Scenario::default() },
            None => Scenario::default(),
        };
        Ok(Scenario {
            seed: self.seed.unwrap_or(scenario.seed),
            frames: self.frames.unwrap_or(scenario.frames),
            ..scenario
        })
    }

    fn protect_inputs(&self) -> Result<()> {
        for output in [&self.trace, &self.screenshot, &self.gif].into_iter().flatten().flat_map(fs::canonicalize) {
            let is_input =
                self.scenario.iter().chain([&self.project]).flat_map(fs::canonicalize).any(|input| input == output);
            ensure!(!is_input, "{} is an input of this run. Name another file to write", output.display());
        }
        Ok(())
    }
}

/// Writes the files that follow a run frame by frame.
struct Recorder<'a> {
    trace: Option<(&'a Path, BufWriter<File>)>,
    pictures: Option<(&'a Path, BTreeSet<u64>)>,
    film: Option<(&'a Path, Film)>,
}

impl<'a> Recorder<'a> {
    fn new(args: &'a Args, scenario: &Scenario) -> Result<Self> {
        let trace = args.trace.as_deref().map(|path| anyhow::Ok((path, BufWriter::new(create(path)?)))).transpose()?;
        let pictures =
            args.screenshots.as_deref().map(|folder| (folder, scenario.screenshots.iter().copied().collect()));
        Ok(Self { trace, pictures, film: args.gif.as_deref().map(|path| (path, Film::default())) })
    }

    fn record(&mut self, vm: &mut Vm) -> Result<()> {
        if let Some((path, file)) = &mut self.trace {
            write_trace_line(vm, file).with_context(|| cannot_write(path))?;
        }
        self.film.iter_mut().try_for_each(|(_, film)| film.watch(vm))?;
        self.take_picture(vm)
    }

    fn take_picture(&self, vm: &mut Vm) -> Result<()> {
        match &self.pictures {
            Some((folder, frames)) if frames.contains(&vm.frame()) => {
                let path = folder.join(format!("frame-{}.png", vm.frame()));
                write_picture(vm, &path)
            }
            _ => Ok(()),
        }
    }

    fn finish(mut self, vm: &mut Vm) -> Result<()> {
        if let Some((path, file)) = &mut self.trace {
            file.flush().with_context(|| cannot_write(path))?;
        }
        if let Some((path, film)) = self.film.take() {
            write_atomically(path, &film.finish(vm)?)?;
        }
        match &mut self.pictures {
            Some((_, frames)) if frames.is_empty() => {
                frames.insert(vm.frame());
                self.take_picture(vm)
            }
            _ => Ok(()),
        }
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

fn picture_path(text: &str) -> Result<PathBuf> {
    if !has_extension(text.as_ref(), &["png", "jpg", "jpeg"]) {
        bail!("the name must end in .png or .jpg");
    }
    Ok(text.into())
}

fn write_picture(vm: &mut Vm, path: &Path) -> Result<()> {
    let image = vm.screenshot();
    let bytes = if has_extension(path, &["png"]) { image.to_png() } else { image.to_jpeg(JPEG_QUALITY) };
    create(path)?.write_all(&bytes).with_context(|| cannot_write(path))
}

/// Creates the file, and its folder if that is missing.
fn create(path: &Path) -> Result<File> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::create(path))
        .with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The project's own text is printed escaped, so that it cannot steer the terminal.
fn summarise(vm: &Vm, out: &mut impl Write) -> io::Result<()> {
    let (frames, clones) = (vm.frame(), vm.targets().filter(|target| target.is_clone()).count());
    let seconds = frames as f64 / vm.frame_rate();
    writeln!(out, "Ran {frames} frames ({seconds:.1} s). Scripts running: {}. Clones: {clones}.", vm.thread_count())?;
    for target in vm.targets().filter(|target| !target.is_clone()) {
        write!(out, "{}", printable(target.name()))?;
        if !target.is_stage() {
            write!(out, " at ({}, {})", target.x().round() + 0.0, target.y().round() + 0.0)?;
        }
        writeln!(out, ", {}{}", printable(target.costume_name()), if target.visible() { "" } else { ", hidden" })?;
        if let Some((_, text)) = target.bubble() {
            writeln!(out, "  bubble: {}", printable(text))?;
        }
        for (name, value) in target.variables() {
            writeln!(out, "  {} = {}", printable(name), printable(&value.to_string()))?;
        }
        for (name, list) in target.lists() {
            writeln!(out, "  {}: a list of {}", printable(name), list.len())?;
        }
    }
    if let Some(question) = vm.question() {
        writeln!(out, "Waiting for an answer: {}", printable(&question))?;
    }
    vm.errors().iter().try_for_each(|error| writeln!(out, "Error: {}", error.escape_debug()))
}

fn printable(text: &str) -> String {
    without_controls(&shortened(text))
}
