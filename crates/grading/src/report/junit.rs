//! JUnit XML, with a suite for each project.

use std::io::{self, Write};

use super::{Report, Totals, explanation, markup};
use crate::{Row, Status};

const START: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"greenflag\">";

pub struct Junit;

impl Report for Junit {
    fn add(&mut self, rows: &[Row], totals: &Totals, out: &mut dyn Write) -> io::Result<()> {
        if totals.projects == 1 {
            writeln!(out, "{START}")?;
        }
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let (tests, failures, errors) = (rows.len(), count(Status::Fail), count(Status::Error));
        let project = markup(&rows[0].project);
        writeln!(out, r#"  <testsuite name="{project}" tests="{tests}" failures="{failures}" errors="{errors}">"#)?;
        for row in rows {
            write!(out, r#"    <testcase classname="{project}" name="{}">"#, markup(&row.test))?;
            if let Some(failure) = &row.failure {
                let tag = if row.status == Status::Error { "error" } else { "failure" };
                let lines: Vec<_> = explanation(row).iter().map(|line| markup(line)).collect();
                write!(out, r#"<{tag} message="{}">{}</{tag}>"#, markup(&failure.message), lines.join("\n"))?;
            }
            writeln!(out, "</testcase>")?;
        }
        writeln!(out, "  </testsuite>")
    }

    fn finish(&mut self, totals: &Totals, out: &mut dyn Write) -> io::Result<()> {
        if totals.projects == 0 {
            writeln!(out, "{START}")?;
        }
        writeln!(out, "</testsuites>")
    }
}
