//! Reports. Each takes one project's rows at a time and keeps none, so its memory is the same for any class.

mod gradebook;
mod html;
mod junit;
mod terminal;

use std::io::{self, Write};

pub use gradebook::Gradebook;
use greenflag_playtest::{counted, without_controls};
pub use html::Html;
pub use junit::Junit;
pub use terminal::Terminal;

use crate::{Row, Status};

pub trait Report {
    /// `rows` are those of one project, one for each test. `totals` already count them.
    fn add(&mut self, rows: &[Row], totals: &Totals, out: &mut dyn Write) -> io::Result<()>;

    fn finish(&mut self, _totals: &Totals, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

/// One line for each project and test.
pub struct JsonLines;

impl Report for JsonLines {
    fn add(&mut self, rows: &[Row], _: &Totals, out: &mut dyn Write) -> io::Result<()> {
        rows.iter().try_for_each(|row| writeln!(out, "{}", serde_json::to_string(row)?))
    }
}

#[derive(Default)]
pub struct Totals {
    projects: usize,
    /// The projects that passed every test.
    perfect: usize,
    points: f64,
    tests: Vec<TestTotal>,
}

struct TestTotal {
    name: String,
    max_points: f64,
    passes: usize,
}

impl Totals {
    pub fn add(&mut self, rows: &[Row]) {
        if self.tests.is_empty() {
            let total = |row: &Row| TestTotal { name: row.test.clone(), max_points: row.max_points, passes: 0 };
            self.tests = rows.iter().map(total).collect();
        }
        for (test, row) in self.tests.iter_mut().zip(rows) {
            test.passes += usize::from(row.status == Status::Pass);
        }
        self.projects += 1;
        self.perfect += usize::from(worst(rows) == Status::Pass);
        self.points += points(rows);
    }

    pub fn all_passed(&self) -> bool {
        self.perfect == self.projects
    }

    fn max_points(&self) -> f64 {
        tidy(self.tests.iter().map(|test| test.max_points).sum())
    }

    fn mean_points(&self) -> f64 {
        (self.points / self.projects.max(1) as f64 * 10.0).round() / 10.0
    }
}

fn worst(rows: &[Row]) -> Status {
    rows.iter().map(|row| row.status).max().unwrap_or(Status::Pass)
}

fn points(rows: &[Row]) -> f64 {
    tidy(rows.iter().map(|row| row.points).sum())
}

/// Without the error that adding tenths leaves.
fn tidy(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}

/// Why no test could be run, if none could.
fn unopened(rows: &[Row]) -> Option<&str> {
    rows[0].failure.as_ref().filter(|failure| failure.frame.is_none()).map(|failure| failure.message.as_str())
}

/// The lines that explain a row that did not pass.
fn explanation(row: &Row) -> Vec<String> {
    let Some(failure) = &row.failure else { return Vec::new() };
    let place = failure.place().map(|place| place + ": ").unwrap_or_default();
    let lines = [
        Some(format!("{place}{}", failure.message)),
        failure.seen().map(|seen| format!("saw: {seen}")),
        failure.screenshot.as_ref().map(|file| format!("picture: {file}")),
        replay_command(row).map(|command| format!("replay: {command}")),
    ];
    lines.into_iter().flatten().collect()
}

fn replay_command(row: &Row) -> Option<String> {
    let scenario = row.failure.as_ref()?.scenario_file.as_ref()?;
    Some(format!("greenflag run {} --scenario {}", shell_word(&row.project), shell_word(scenario)))
}

/// Children name their files, and a teacher may paste the command.
fn shell_word(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    match path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        true => path,
        false if cfg!(windows) => format!("'{}'", path.replace('\'', "''")),
        false => format!("'{}'", path.replace('\'', r"'\''")),
    }
}

/// Text for XML or HTML, in an element or an attribute.
fn markup(text: &str) -> String {
    quick_xml::escape::escape(without_controls(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}
