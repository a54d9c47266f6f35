//! Which reports are wanted, and where each goes.

use std::{
    env, fs,
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use greenflag_grading::Row;
use greenflag_grading::report::{Gradebook, Html, JsonLines, Junit, Report, Terminal, Totals};

use crate::files::open_atomically;

/// A flag that takes a file would otherwise swallow, and then replace, the input that follows it.
const INPUT_EXTENSIONS: [&str; 6] = ["sb3", "sb2", "sb", "toml", "json", "jsonl"];

#[derive(clap::Args)]
pub struct Formats {
    /// Print a line of JSON for each project and test, in place of the summary
    #[arg(long)]
    json: bool,
    /// Write JUnit XML to this file, or print it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    junit: Option<PathBuf>,
    /// Write a gradebook to this file, or print it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    csv: Option<PathBuf>,
    /// Write a page with the class grid, pictures, coverage and hints to this file, or print it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    html: Option<PathBuf>,
}

pub struct Outputs {
    totals: Totals,
    printed: Box<dyn Report>,
    files: Vec<(Box<dyn Report>, PathBuf, BufWriter<AtomicWriteFile>)>,
}

fn is_printed(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Formats {
    pub fn has_html(&self) -> bool {
        self.html.is_some()
    }

    /// Opens the files now, so that a wrong path is known before the work is done.
    pub fn open<'a>(&self, projects: usize, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Outputs> {
        let mut wanted: Vec<(Box<dyn Report>, &Path)> = Vec::new();
        if self.json {
            wanted.push((Box::new(JsonLines), "-".as_ref()));
        }
        if let Some(path) = &self.junit {
            wanted.push((Box::new(Junit), path));
        }
        if let Some(path) = &self.csv {
            wanted.push((Box::new(Gradebook { has_mark: !is_printed(path) }), path));
        }
        if let Some(path) = &self.html {
            wanted.push((Box::new(Html::new().context("cannot make a temporary file")?), path));
        }
        let paths: Vec<_> = wanted.iter().map(|&(_, path)| path).collect();
        check_paths(&paths, inputs)?;

        let has_color = io::stdout().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let printed = Box::new(Terminal { is_single: projects == 1, has_color });
        let mut outputs = Outputs { totals: Totals::default(), printed, files: Vec::new() };
        for (report, path) in wanted {
            match is_printed(path) {
                true => outputs.printed = report,
                false => outputs.files.push((report, path.to_owned(), BufWriter::new(open_atomically(path)?))),
            }
        }
        Ok(outputs)
    }
}

fn check_paths<'a>(paths: &[&Path], inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    for (index, path) in paths.iter().enumerate() {
        let place = if is_printed(path) { "standard output".into() } else { path.to_string_lossy() };
        ensure!(!paths[..index].contains(path), "two reports would go to {place}. Give each a file of its own");
        let is_input =
            path.extension().is_some_and(|it| INPUT_EXTENSIONS.iter().any(|input| it.eq_ignore_ascii_case(input)));
        ensure!(!is_input, "{place} is no name for a report. Put the report's own file after its flag");
    }
    let existing: Vec<_> = paths.iter().flat_map(fs::canonicalize).collect();
    for input in inputs.into_iter().take_while(|_| !existing.is_empty()).flat_map(fs::canonicalize) {
        ensure!(!existing.contains(&input), "{} is an input. Name another file to write", input.display());
    }
    Ok(())
}

impl Outputs {
    /// Takes the rows of one project.
    pub fn add(&mut self, rows: &[Row]) -> Result<()> {
        self.totals.add(rows);
        self.write(|report, totals, out| report.add(rows, totals, out))
    }

    /// Returns whether every test passed.
    pub fn finish(mut self) -> Result<bool> {
        self.write(|report, totals, out| report.finish(totals, out))?;
        for (_, path, file) in self.files {
            let committed = file.into_inner().map_err(|error| error.into_error()).and_then(AtomicWriteFile::commit);
            committed.with_context(|| cannot_write(&path))?;
        }
        Ok(self.totals.all_passed())
    }

    fn write(&mut self, write: impl Fn(&mut dyn Report, &Totals, &mut dyn Write) -> io::Result<()>) -> Result<()> {
        for (report, path, file) in &mut self.files {
            write(report.as_mut(), &self.totals, file).with_context(|| cannot_write(path))?;
        }
        let mut out = BufWriter::new(io::stdout().lock());
        match write(self.printed.as_mut(), &self.totals, &mut out).and_then(|()| out.flush()) {
            // A pager has been closed, but the files are still wanted.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && !self.files.is_empty() => Ok(()),
            outcome => Ok(outcome?),
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
