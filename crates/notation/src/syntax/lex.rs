//! Text to lines of phrases.

use greenflag_sb3::MAX_NESTING;

use super::{Bracket, Mark, Phrase, Piece, Slot, WARP, comments, escape, is_number, nest};
use crate::advice::{TOO_DEEP, did_you_mean};
use crate::error::{Place, Report, quote};

/// The tags that wrap scratchblocks on the forums and the wiki.
const TAGS: [&str; 4] = ["[scratchblocks]", "[/scratchblocks]", "<scratchblocks>", "</scratchblocks>"];

pub struct Line {
    pub kind: LineKind,
    pub at: Place,
    pub indent: usize,
}

pub enum LineKind {
    Blank,
    Comment(String),
    /// Names the target whose scripts follow.
    Heading(String),
    /// Its slots are the sprite's own variables and lists.
    Locals(Phrase),
    Phrase(Phrase),
}

pub fn lex(text: &str, report: &mut Report) -> Vec<Line> {
    let rest = text.trim_start_matches('\u{FEFF}');
    let at = Place { line: 1, column: 1 };
    Lexer { rest, at, report, depth: 0, is_broken: false, gave_up: false }.lines(false)
}

struct Lexer<'a> {
    rest: &'a str,
    at: Place,
    report: &'a mut Report,
    depth: usize,
    /// This line has a mistake, of which any further one would be an echo.
    is_broken: bool,
    gave_up: bool,
}

fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

fn is_space(c: char) -> bool {
    c.is_whitespace() && !is_line_end(c)
}

fn is_at_line_end(text: &str) -> bool {
    text.chars().next().is_none_or(is_line_end)
}

impl<'a> Lexer<'a> {
    /// Passes over that many bytes of the current line.
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.at.column += taken.chars().count() as u32;
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, stop: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| is_line_end(c) || stop(c)).unwrap_or(self.rest.len()))
    }

    fn skip_spaces(&mut self) -> &'a str {
        self.take_until(|c| !is_space(c))
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.starts_with(start) && !self.take(start.len()).is_empty()
    }

    fn mistake(&mut self, at: Place, message: impl FnOnce() -> String) {
        if !std::mem::replace(&mut self.is_broken, true) && !self.gave_up {
            self.report.mistake(at, message);
        }
    }

    fn lines(&mut self, in_braces: bool) -> Vec<Line> {
        let mut lines = Vec::new();
        while !self.rest.is_empty() {
            let indent = self.skip_spaces().chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
            if in_braces && self.rest.starts_with('}') {
                break;
            }
            let at = self.at;
            lines.push(Line { kind: self.line(), at, indent });
            let _ = self.eat("\r\n") || self.eat("\n") || self.eat("\r");
            self.at = Place { line: self.at.line + 1, column: 1 };
            self.is_broken = false;
        }
        lines
    }

    fn line(&mut self) -> LineKind {
        let line = self.rest.split(is_line_end).next().unwrap_or_default().trim_end();
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        if line.is_empty() || is_fence || TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(line)) {
            self.take_until(|_| false);
            return LineKind::Blank;
        }
        if line.contains("\u{1b}[") {
            self.mistake(self.at, || "this line has a terminal's colour codes. Remove them".to_owned());
        }
        match line.strip_prefix("//") {
            None => LineKind::Phrase(self.phrase(Bracket::None, self.at)),
            Some(source) if comments::lists_locals(source) => {
                self.take_until(|c| c == '(');
                LineKind::Locals(self.phrase(Bracket::None, self.at))
            }
            Some(source) => {
                self.take_until(|_| false);
                let comment = || LineKind::Comment(comments::read(source));
                comments::read_heading(source).map_or_else(comment, LineKind::Heading)
            }
        }
    }

    /// Reads up to the end of the line, or past the closing bracket.
    fn phrase(&mut self, bracket: Bracket, at: Place) -> Phrase {
        let mut phrase = Phrase { bracket, at, ..Phrase::default() };
        loop {
            let label = self.label(&phrase);
            phrase.push_words(&escape::resolve(escape::trim(label), escape::read));
            match self.slot() {
                Some(slot) => phrase.push_slot(slot),
                None => break,
            }
        }
        let closer = bracket.pair().map(|[_, closer]| closer);
        if self.eat("::") {
            self.marks(&mut phrase, closer);
        }
        if self.eat("//") {
            let source = self.take_until(|c| Some(c) == closer);
            if phrase.starts_with("define") && comments::says_warp(source) {
                phrase.marks.push(Mark::Warp);
            } else {
                phrase.comment = Some(comments::read(source));
            }
        }
        match bracket.pair() {
            Some([_, closer]) if self.rest.starts_with(closer) => drop(self.take(1)),
            Some([opener, closer]) => self.mistake(at, || format!("this `{opener}` has no `{closer}` on its line")),
            None if self.is_broken => phrase.marks.push(Mark::Broken),
            None => {}
        }
        phrase
    }

    /// The source of the words before the next slot, or before the end of `phrase`.
    fn label(&mut self, phrase: &Phrase) -> &'a str {
        let source = self.rest;
        let mut length = 0;
        while let Some(c) = source[length..].chars().next() {
            let (before, after) = (&source[..length], &source[length + c.len_utf8()..]);
            let ends = match c {
                '\\' => {
                    length += escape::read(after).map_or(0, |(_, escaped)| escaped);
                    false
                }
                '\n' | '\r' | '(' | '[' => true,
                ')' if phrase.bracket == Bracket::Round => true,
                ')' | ']' if !self.is_broken => {
                    let at = Place { column: self.at.column + before.chars().count() as u32, ..self.at };
                    self.mistake(at, || {
                        format!("this `{c}` closes nothing. Remove it, or write `\\{c}` for the symbol")
                    });
                    false
                }
                '<' => !compares(&phrase.pieces, before),
                '>' => phrase.bracket == Bracket::Angle && !is_greater_than(phrase, before, after),
                '{' => {
                    let inside = after.trim_start_matches(is_space);
                    is_at_line_end(inside) || inside.starts_with('}') || inside.starts_with("//")
                }
                ':' => after.starts_with(':'),
                '/' => phrase.bracket == Bracket::None && after.starts_with('/'),
                _ => false,
            };
            if ends {
                break;
            }
            length += c.len_utf8();
        }
        self.take(length)
    }

    fn slot(&mut self) -> Option<Slot> {
        let at = self.at;
        let opener = self.rest.chars().next().filter(|c| "([<{".contains(*c))?;
        if self.depth > MAX_NESTING {
            self.mistake(at, || TOO_DEEP.to_owned());
            (self.rest, self.gave_up) = ("", true);
            return None;
        }
        self.take(1);
        self.depth += 1;
        let slot = match opener {
            '[' => self.square(at),
            '(' => self.round(at),
            '<' => Slot::Phrase(self.phrase(Bracket::Angle, at)),
            _ => self.braces(at),
        };
        self.depth -= 1;
        Some(slot)
    }

    fn square(&mut self, at: Place) -> Slot {
        let mut is_escaped = false;
        let end = self.rest.find(|c| {
            let ends = is_line_end(c) || (c == ']' && !is_escaped);
            is_escaped = c == '\\' && !is_escaped;
            ends
        });
        let source = self.take(end.unwrap_or(self.rest.len()));
        if !self.eat("]") {
            self.mistake(at, || "this `[` has no `]` on its line".to_owned());
        }
        menu(source, false, at).unwrap_or_else(|| Slot::Text(escape::resolve(source, escape::read), at))
    }

    fn round(&mut self, at: Place) -> Slot {
        let start = self.rest;
        let phrase = self.phrase(Bracket::Round, at);
        // A choice may have brackets of its own, as `((1) Piano v)` does.
        let is_flat = phrase.marks.is_empty() && phrase.slots().all(|slot| slot.name().is_some());
        let source = start[..start.len() - self.rest.len()].strip_suffix(')').filter(|_| is_flat);
        let source = source.filter(|_| phrase.comment.is_none());
        source.and_then(|source| menu(source, true, at)).unwrap_or(Slot::Phrase(phrase))
    }

    fn braces(&mut self, at: Place) -> Slot {
        let was_broken = self.is_broken;
        let lines = self.lines(true);
        self.is_broken = was_broken;
        if !self.eat("}") {
            self.mistake(at, || "this `{` has no `}` at the start of a later line".to_owned());
        }
        Slot::Stack(nest::stack(lines, self.report))
    }

    fn marks(&mut self, phrase: &mut Phrase, closer: Option<char>) {
        loop {
            self.skip_spaces();
            if self.rest.get(..WARP.len()).is_some_and(|words| words.eq_ignore_ascii_case(WARP)) {
                self.take(WARP.len());
                phrase.marks.push(Mark::Warp);
                continue;
            }
            if self.rest.starts_with("//") {
                return;
            }
            let at = self.at;
            match self.take_until(|c| c.is_whitespace() || Some(c) == closer) {
                "" => return,
                "::" => {}
                word => match Mark::read(word) {
                    Ok(mark) => phrase.marks.extend(mark),
                    Err(()) => self.mistake(at, || {
                        format!("{} means nothing after `::`.{}", quote(word), did_you_mean(word, Mark::words()))
                    }),
                },
            }
        }
    }
}

fn menu(source: &str, round: bool, at: Place) -> Option<Slot> {
    let name = escape::before_arrow(source)?.strip_suffix(char::is_whitespace)?;
    Some(Slot::Menu { name: escape::resolve(escape::trim(name), escape::read), round, at })
}

/// Whether a phrase, with the words read since its last slot, is so far just the left side of a comparison.
fn is_operand(pieces: &[Piece], words: &str) -> bool {
    match pieces {
        [] => is_number(words.trim()),
        [Piece::Slot(_)] => words.trim_start().is_empty(),
        _ => false,
    }
}

/// Whether a `<` that comes next is the operator rather than a bracket.
pub(super) fn compares(pieces: &[Piece], words: &str) -> bool {
    let is_sensor_hat = |hat: &str| pieces.is_empty() && words.trim().eq_ignore_ascii_case(hat);
    is_operand(pieces, words) || is_sensor_hat("when distance") || is_sensor_hat("when brightness")
}

/// Whether `>` between angle brackets is the operator rather than the closing one.
fn is_greater_than(phrase: &Phrase, before: &str, after: &str) -> bool {
    let starts_operand = |c: char| "([<-.".contains(c) || c.is_ascii_digit();
    is_operand(&phrase.pieces, before)
        && (after.starts_with('=') || after.trim_start_matches(is_space).starts_with(starts_operand))
}
