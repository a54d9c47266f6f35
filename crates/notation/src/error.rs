//! Mistakes and warnings, each with its place in the text.

use std::fmt;

/// The most mistakes, and the most warnings, that are described. Further mistakes are counted.
pub const MAX_DIAGNOSTICS: usize = 100;
const LONGEST_QUOTE: usize = 100;

/// Why text could not be read or written. Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", describe(mistakes, *omitted))]
    Text { mistakes: Vec<Diagnostic>, omitted: usize },
    #[error("the text is longer than the limit of {} MB. Write it in parts", crate::MAX_TEXT_BYTES >> 20)]
    TooLong,
    /// The passage to replace is missing, or is there several times.
    #[error("{0}")]
    Passage(String),
    #[error(transparent)]
    Project(#[from] greenflag_sb3::Error),
    #[error(transparent)]
    Edit(#[from] greenflag_sb3::edit::EditError),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// From 1, or 0 for a warning about no one place.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.message),
            line => write!(f, "line {line}, column {}: {}", self.column, self.message),
        }
    }
}

fn describe(mistakes: &[Diagnostic], omitted: usize) -> String {
    let more = (omitted > 0).then(|| format!("and {omitted} more mistakes"));
    mistakes.iter().map(Diagnostic::to_string).chain(more).collect::<Vec<_>>().join("\n")
}

/// A line and a column, both from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub line: u32,
    pub column: u32,
}

/// Gathers diagnostics. A message is worked out only if it will be shown, since finding a near name takes time.
#[derive(Default)]
pub(crate) struct Report {
    mistakes: Vec<Diagnostic>,
    omitted: usize,
    warnings: Vec<Diagnostic>,
    is_strict: bool,
}

impl Report {
    /// `is_strict` makes a mistake of every [`doubt`](Self::doubt).
    pub fn new(is_strict: bool) -> Self {
        Report { is_strict, ..Report::default() }
    }

    /// A warning in a script, since the project may yet change, but a mistake in blocks that are to run now.
    pub fn doubt(&mut self, at: Place, message: impl FnOnce() -> String) {
        if self.is_strict { self.mistake(at, message) } else { self.warn(at, message) }
    }

    pub fn mistake(&mut self, at: Place, message: impl FnOnce() -> String) {
        if !push(&mut self.mistakes, at, message) {
            self.omitted += 1;
        }
    }

    pub fn warn(&mut self, at: Place, message: impl FnOnce() -> String) {
        push(&mut self.warnings, at, message);
    }

    /// The warnings, if there was no mistake.
    pub fn finish(self) -> Result<Vec<Diagnostic>, Error> {
        let in_order = |mut diagnostics: Vec<Diagnostic>| {
            diagnostics.sort_by_key(|diagnostic| (diagnostic.line, diagnostic.column));
            diagnostics
        };
        if self.mistakes.is_empty() {
            Ok(in_order(self.warnings))
        } else {
            Err(Error::Text { mistakes: in_order(self.mistakes), omitted: self.omitted })
        }
    }
}

fn push(diagnostics: &mut Vec<Diagnostic>, at: Place, message: impl FnOnce() -> String) -> bool {
    let has_room = diagnostics.len() < MAX_DIAGNOSTICS;
    if has_room {
        diagnostics.push(Diagnostic { line: at.line as usize, column: at.column as usize, message: message() });
    }
    has_room
}

/// Users' text as a message shows it.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
