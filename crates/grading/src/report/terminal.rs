//! The summary for a person at a terminal.

use std::io::{self, Write};

use greenflag_playtest::without_controls;

use super::{Report, Totals, counted, explanation, points, unopened, worst};
use crate::{Row, Status};

pub struct Terminal {
    /// There is one project, so the tests that pass are listed too.
    pub is_single: bool,
    pub has_color: bool,
}

impl Terminal {
    fn label(&self, status: Status) -> String {
        let (word, color) = [("pass ", 32), ("FAIL ", 31), ("ERROR", 33)][status as usize];
        if self.has_color { format!("\x1b[{color}m{word}\x1b[0m") } else { word.to_owned() }
    }
}

impl Report for Terminal {
    fn add(&mut self, rows: &[Row], totals: &Totals, out: &mut dyn Write) -> io::Result<()> {
        let (label, project) = (self.label(worst(rows)), without_controls(&rows[0].project));
        writeln!(out, "{label} {project}  {}/{}", points(rows), totals.max_points())?;
        if let Some(cause) = unopened(rows) {
            return writeln!(out, "      {}", without_controls(cause));
        }
        for row in rows.iter().filter(|row| self.is_single || row.status != Status::Pass) {
            writeln!(out, "  {} {}", self.label(row.status), without_controls(&row.test))?;
            for line in explanation(row).into_iter().chain(row.screenshots.iter().map(|it| format!("picture: {it}"))) {
                writeln!(out, "        {}", without_controls(&line))?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, totals: &Totals, out: &mut dyn Write) -> io::Result<()> {
        let Totals { projects, perfect, tests, .. } = totals;
        if *projects == 1 {
            let passes: usize = tests.iter().map(|test| test.passes).sum();
            return writeln!(out, "\n{passes} of {} passed.", counted(tests.len(), "test"));
        }
        writeln!(out)?;
        let width = projects.to_string().len();
        for test in tests {
            writeln!(out, "{:width$}/{projects}  {}", test.passes, without_controls(&test.name))?;
        }
        let (projects, mean, most) = (counted(*projects, "project"), totals.mean_points(), totals.max_points());
        writeln!(out, "{perfect} of {projects} passed every test. The mean is {mean} of {most} points.")
    }
}
