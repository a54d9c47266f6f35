//! Replaces one passage of a target's text.

use std::ops::Range;

use greenflag_sb3::Project;
use rustc_hash::FxHashSet;

use crate::advice::nearest_line;
use crate::error::{Diagnostic, Error, quote};
use crate::print::Printer;
use crate::write::{Written, splice};

const MOST_LISTED: usize = 10;

/// Puts `new` in place of `old`, which must occur once in what [`print`](crate::print()) gives, all or nothing.
///
/// Only the scripts that the passage touches are read again. The lines of diagnostics count from the start of `new`.
pub fn edit(project: &mut Project, target: usize, old: &str, new: &str) -> Result<Written, Error> {
    let printer = Printer::new(project.target_at(target));
    let document = printer.document();
    let text = document.text.as_str();
    let (mut passage, new) = (find(text, old)?, without_blank_edges(new));
    // A line that is deleted must leave no blank one, which would split its script.
    let line_start = text[..passage.start].rfind('\n').map_or(0, |at| at + 1);
    if new.is_empty() && text[line_start..passage.start].trim().is_empty() && text[passage.end..].starts_with('\n') {
        passage = line_start..passage.end + 1;
    }

    let is_touched = |range: &Range<usize>| range.start < passage.end && passage.start < range.end;
    let first = document.scripts.partition_point(|range| range.end <= passage.start);
    let scripts = first..first + document.scripts[first..].iter().take_while(|range| is_touched(range)).count();
    let notes: Vec<_> = document.notes.iter().filter(|(range, _)| is_touched(range)).collect();
    let touched = document.scripts[scripts.clone()].iter().chain(notes.iter().map(|(range, _)| range));
    // Any other text that the passage is in is the first line, which lists the sprite's own variables.
    let line_end = text[passage.end - 1..].find('\n').map_or(text.len(), |at| passage.end + at);
    let whole =
        touched.fold(line_start..line_end, |whole, range| whole.start.min(range.start)..whole.end.max(range.end));

    let before = &text[whole.start..passage.start];
    let changed = [before, new, &text[passage.end..whole.end]].concat();
    let relocate = |diagnostics: &mut [Diagnostic]| count_from_passage(diagnostics, &changed, before, new);
    match splice(&printer, &changed, scripts, &notes.iter().map(|(_, id)| id.as_str()).collect::<Vec<_>>()) {
        Ok((edited, mut written)) => {
            relocate(&mut written.warnings);
            *project = edited;
            Ok(written)
        }
        Err(Error::Text { mut mistakes, omitted }) => {
            relocate(&mut mistakes);
            Err(Error::Text { mistakes, omitted })
        }
        Err(error) => Err(error),
    }
}

/// `text` without the line ends at its edges, nor the spaces around those.
fn without_blank_edges(text: &str) -> &str {
    let start = text.len() - text.trim_start().len();
    let end = text.trim_end().len().max(start);
    let start = if text[..start].contains('\n') { start } else { 0 };
    let end = if text[end..].contains('\n') { end } else { text.len() };
    &text[start..end]
}

/// Where `old` is. If it is nowhere as it stands, it may differ in indentation, spaces, case and `[]` for `()`.
fn find(text: &str, old: &str) -> Result<Range<usize>, Error> {
    if old.trim().is_empty() {
        return Err(Error::Passage("`old` is blank. Give the lines to replace, or append new scripts instead".into()));
    }
    let core = without_blank_edges(old);
    let lead = old.find(core).unwrap_or(0);
    let mut found: Vec<_> = starts(text, old).map(|at| at + lead..at + lead + core.len()).collect();
    if found.is_empty() {
        let ((loose, offsets), (wanted, _)) = (loosely(text), loosely(old.trim()));
        found = starts(&loose, &wanted).map(|at| offsets[at]..offsets[at + wanted.len() - 1] + 1).collect();
    }
    let line = |range: &Range<usize>| (text[..range.start].matches('\n').count() + 1).to_string();
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::Passage(format!("`old` is not in the target's scripts. {}", nearest_passage(text, old)))),
        several => Err(Error::Passage(format!(
            "`old` occurs more than once, at lines {}. Add a neighbouring line to tell which",
            several.iter().map(line).collect::<Vec<_>>().join(", ")
        ))),
    }
}

/// The first few places where `part` starts, overlapping or not.
fn starts<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = usize> + 'a {
    let step = part.chars().next().map_or(1, char::len_utf8);
    std::iter::successors(text.find(part), move |at| Some(at + step + text[at + step..].find(part)?)).take(MOST_LISTED)
}

/// Text without what may differ, and the offset in `text` of each of its bytes.
fn loosely(text: &str) -> (String, Vec<usize>) {
    let (mut loose, mut offsets) = (String::new(), Vec::new());
    for (at, c) in text.char_indices().filter(|&(_, c)| c == '\n' || !c.is_whitespace()) {
        loose.push(match c {
            '[' => '(',
            ']' => ')',
            c => c.to_ascii_lowercase(),
        });
        offsets.extend(at..at + c.len_utf8());
    }
    (loose, offsets)
}

fn nearest_passage(text: &str, old: &str) -> String {
    let lines: FxHashSet<_> = text.lines().map(|line| loosely(line).0).collect();
    let missing = old.lines().map(str::trim).find(|line| !line.is_empty() && !lines.contains(&loosely(line).0));
    match missing.map(|missing| (missing, nearest_line(missing, text))) {
        Some((missing, Some((number, line)))) => {
            format!("The nearest to {} is line {number}: {}", quote(missing), quote(line))
        }
        Some(_) => "It has none".to_owned(),
        None => "Each of its lines is there, but not in that order. Read the scripts again".to_owned(),
    }
}

/// `changed` is `before`, `new` and the rest. What lies outside `new` is told by quoting its line.
fn count_from_passage(diagnostics: &mut [Diagnostic], changed: &str, before: &str, new: &str) {
    let (lines_before, own_lines) = (before.matches('\n').count(), new.lines().count().max(1));
    let columns_before = before.rsplit('\n').next().unwrap_or_default().chars().count();
    for diagnostic in diagnostics.iter_mut().filter(|diagnostic| diagnostic.line > 0) {
        let line = diagnostic.line.saturating_sub(lines_before);
        if (1..=own_lines).contains(&line) {
            diagnostic.column = diagnostic.column.saturating_sub(if line == 1 { columns_before } else { 0 }).max(1);
        } else {
            let source = changed.lines().nth(diagnostic.line - 1).unwrap_or_default().trim();
            diagnostic.message = format!("outside the passage, at {}: {}", quote(source), diagnostic.message);
            diagnostic.column = 1;
        }
        diagnostic.line = line.clamp(1, own_lines);
    }
}
