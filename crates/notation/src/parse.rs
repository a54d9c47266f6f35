//! Text to script trees, in three passes: what the text declares, the shape of its scripts, and their blocks.

use std::ops::Range;

use greenflag_sb3::Target;
use greenflag_sb3::catalogue::Shape;
use greenflag_sb3::tree::{Block, Script};

use crate::advice;
use crate::build::Builder;
use crate::error::{Diagnostic, Error, MAX_DIAGNOSTICS, Place};
use crate::forms::{self, Role};
use crate::scope::{Declaration, Scope};
use crate::syntax::{Mark, Paragraph, Phrase, lex, nest};

/// The longest text that is read.
pub const MAX_TEXT_BYTES: usize = 32 << 20;

#[derive(Debug, Default)]
pub struct Parsed {
    /// With no ids and no positions.
    pub scripts: Vec<Script>,
    /// The line on which each script starts.
    pub lines: Vec<usize>,
    /// Comments that belong to no block.
    pub notes: Vec<String>,
    /// What the scripts use and the project lacks. The scripts refer to each by the id given here.
    pub created: Vec<Declaration>,
    pub warnings: Vec<Diagnostic>,
}

/// Reads scripts that are to follow the target's own.
pub fn parse(text: &str, target: Target) -> Result<Parsed, Error> {
    parse_in_place_of(text, target, &target.scripts(), 0..0)
}

/// Reads scripts that are to replace some of the target's `scripts`.
pub(crate) fn parse_in_place_of(
    text: &str,
    target: Target,
    scripts: &[Script],
    replaced: Range<usize>,
) -> Result<Parsed, Error> {
    let mut scope = Scope::new(Some(target), scripts);
    scope.procedures.withdraw(&scripts[replaced.clone()], &[&scripts[..replaced.start], &scripts[replaced.end..]]);
    let mut builder = Builder::new(scope, true);
    let mut parsed = Parsed::default();
    for paragraph in paragraphs(text, &mut builder)? {
        match paragraph {
            Paragraph::Note(text) => parsed.notes.push(text),
            Paragraph::Script { phrases, follows_gap } => {
                let above = parsed.scripts.last().filter(|_| follows_gap);
                let blocks = builder.script(&phrases, above);
                parsed.scripts.push(Script::new(blocks));
                parsed.lines.push(phrases[0].at.line as usize);
            }
        }
    }
    parsed.warnings = builder.report.finish()?;
    parsed.created = builder.scope.data.into_created();
    Ok(parsed)
}

/// Reads one condition or reporter, with or without its outer brackets, or one stack with no hat.
///
/// Nothing is created: a name that `target` lacks is a mistake. With no target, any name is taken on trust, and the
/// references to variables, lists and messages have no ids.
pub fn parse_snippet(text: &str, target: Option<Target>) -> Result<Vec<Block>, Error> {
    let scope = Scope::new(target, &target.map(Target::scripts).unwrap_or_default());
    let mut builder = Builder::new(scope, false);
    let of_script = |paragraph| if let Paragraph::Script { phrases, .. } = paragraph { phrases } else { Vec::new() };
    let phrases: Vec<_> = paragraphs(text, &mut builder)?.into_iter().flat_map(of_script).collect();
    if phrases.is_empty() {
        let example = "there is no block. Write one such as `(x position)` or `move (10) steps`";
        builder.report.mistake(Place { line: 1, column: 1 }, || example.to_owned());
    }
    let blocks = builder.snippet(phrases);
    builder.report.finish().map(|_| blocks)
}

fn paragraphs(text: &str, builder: &mut Builder) -> Result<Vec<Paragraph>, Error> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::TooLong);
    }
    let mut lines = lex(text, &mut builder.report);
    builder.declare(&mut lines);
    let (procedures, mut guesses) = (&builder.scope.procedures, 0..MAX_DIAGNOSTICS);
    // A misspelt hat or C block still shapes the script, so that its `end` is not reported as well.
    let mut role = |phrase: &Phrase| {
        forms::role(phrase).unwrap_or_else(|| {
            let is_call = || procedures.with_key(&forms::key(phrase)).next().is_some();
            if phrase.wrapped().is_some() || is_call() || guesses.next().is_none() {
                return Role::Plain;
            }
            let opens = ["if", "repeat", "while", "forever"].iter().any(|word| phrase.starts_with(word));
            match advice::nearest_block(phrase) {
                _ if phrase.starts_with("when") => Role::Hat,
                _ if phrase.starts_with("else") && phrase.has(&Mark::Broken) => Role::ElseIf,
                (score, spec) if opens || (score > 0.5 && spec.shape == Shape::CBlock) => Role::Opens,
                _ => Role::Plain,
            }
        })
    };
    Ok(nest(lines, &mut role, &mut builder.report))
}
