//! A CSV file with a line for each project and a column for each test.

use std::io::{self, Write};

use greenflag_playtest::without_controls;

use super::{Report, Totals, points, worst};
use crate::{Row, Status};

pub struct Gradebook {
    /// Start with a byte order mark, without which Excel garbles names that are not ASCII.
    pub has_mark: bool,
}

impl Report for Gradebook {
    fn add(&mut self, rows: &[Row], totals: &Totals, out: &mut dyn Write) -> io::Result<()> {
        let is_first = totals.projects == 1;
        if is_first && self.has_mark {
            write!(out, "\u{feff}")?;
        }
        // With all text quoted, a spreadsheet that splits at semicolons cannot start a cell inside a name.
        let mut table = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
        if is_first {
            let tests = rows.iter().map(|row| as_text(&row.test));
            let head = ["project", "status", "points", "max points"].map(String::from);
            table.write_record(head.into_iter().chain(tests).chain(["error".to_owned()]))?;
        }
        let error = rows.iter().find(|row| row.status == Status::Error).and_then(|row| row.failure.as_ref());
        let numbers = [points(rows), totals.max_points()].into_iter().chain(rows.iter().map(|row| row.points));
        let cells = [as_text(&rows[0].project), worst(rows).as_str().to_owned()].into_iter();
        let cells = cells.chain(numbers.map(|number| number.to_string()));
        table.write_record(cells.chain([error.map(|error| as_text(&error.message)).unwrap_or_default()]))?;
        table.flush()
    }
}

/// An apostrophe keeps a spreadsheet from taking the cell for a formula, a number or a date.
fn as_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = text.chars().all(|c| !c.is_alphabetic() || matches!(c, 'e' | 'E'));
    format!("{}{}", if is_formula || is_number { "'" } else { "" }, without_controls(text))
}
