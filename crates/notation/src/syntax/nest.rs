//! Lines to scripts: fills the mouths of C blocks, parts one script from the next, and places comments.

use greenflag_sb3::MAX_NESTING;

use super::{Line, LineKind, Phrase, Piece, Slot};
use crate::advice::TOO_DEEP;
use crate::error::{Place, Report};
use crate::forms::{self, Role};

pub enum Paragraph {
    Script {
        phrases: Vec<Phrase>,
        /// Only blank lines part it from the script above.
        follows_gap: bool,
    },
    /// A comment that belongs to no block.
    Note(String),
}

pub fn nest(lines: Vec<Line>, role: &mut dyn FnMut(&Phrase) -> Role, report: &mut Report) -> Vec<Paragraph> {
    let mut nester = Nester::default();
    for line in lines {
        match line.kind {
            LineKind::Comment(text) => nester.comments.push(text),
            LineKind::Phrase(phrase) => nester.phrase(phrase, line.indent, role, report),
            _ => nester.blank(),
        }
    }
    nester.end_script(report);
    nester.blank();
    nester.done
}

/// What stands between braces.
pub(super) fn stack(lines: Vec<Line>, report: &mut Report) -> Vec<Phrase> {
    let lines = lines.into_iter().filter(|line| !matches!(line.kind, LineKind::Blank)).collect();
    let phrases = |paragraph| if let Paragraph::Script { phrases, .. } = paragraph { phrases } else { Vec::new() };
    nest(lines, &mut |phrase| forms::role(phrase).unwrap_or(Role::Plain), report)
        .into_iter()
        .flat_map(phrases)
        .collect()
}

#[derive(Default)]
struct Nester {
    done: Vec<Paragraph>,
    script: Draft,
    /// Lines of comment that wait for the block below them.
    comments: Vec<String>,
    after_blank: bool,
}

#[derive(Default)]
struct Draft {
    phrases: Vec<Phrase>,
    open: Vec<Open>,
    follows_gap: bool,
    /// The indentation of its hat.
    hat: Option<usize>,
    /// The first C block that the indentation left before its `end` came.
    outdented: Option<Place>,
    /// An `end` stood at another depth than its block, so a spare one may be a real mistake.
    is_misaligned: bool,
    /// A spare `end` has closed the script itself.
    closed: Option<Place>,
}

/// A C block that waits for its `end`.
struct Open {
    phrase: Phrase,
    mouth: Vec<Phrase>,
    indent: usize,
    is_indented: bool,
    has_else: bool,
    /// It was opened by `else if`, and shares the `end` of the block around it.
    is_chained: bool,
}

impl Nester {
    fn blank(&mut self) {
        if self.script.open.is_empty() {
            self.after_blank = true;
            if !self.comments.is_empty() {
                self.done.push(Paragraph::Note(std::mem::take(&mut self.comments).join("\n")));
            }
        }
    }

    fn phrase(
        &mut self,
        mut phrase: Phrase,
        indent: usize,
        role: &mut dyn FnMut(&Phrase) -> Role,
        report: &mut Report,
    ) {
        let after_blank = std::mem::take(&mut self.after_blank);
        let role = role(&phrase);
        match role {
            Role::End | Role::Else => {
                self.comments.extend(phrase.comment.take());
                self.comment_on_last();
                return if role == Role::End {
                    self.script.end(phrase.at, indent, report)
                } else {
                    self.script.or_else(phrase.at, report)
                };
            }
            Role::ElseIf => {
                self.script.or_else(phrase.at, report);
                if let Some(Piece::Label(label)) = phrase.pieces.first_mut() {
                    *label = "if".to_owned();
                }
            }
            Role::Hat => {
                self.end_script(report);
                self.script.hat = Some(indent);
            }
            Role::Plain | Role::Opens if after_blank && self.script.hat.is_none_or(|hat| indent <= hat) => {
                let follows_gap = !self.script.phrases.is_empty() && self.script.closed.is_none();
                self.end_script(report);
                self.script.follows_gap = follows_gap;
            }
            Role::Plain | Role::Opens => self.script.continue_at(indent, report),
        }
        self.comments.extend(phrase.comment.take());
        phrase.comment = self.take_comment();
        if !matches!(role, Role::Opens | Role::ElseIf) {
            return self.script.push(phrase);
        }
        let is_chained = role == Role::ElseIf;
        self.script.open.push(Open {
            phrase,
            mouth: Vec::new(),
            indent,
            is_indented: false,
            has_else: false,
            is_chained,
        });
        if self.script.open.len() > MAX_NESTING {
            report.mistake(self.script.open[MAX_NESTING].phrase.at, || TOO_DEEP.to_owned());
            self.script = Draft::default();
        }
    }

    fn take_comment(&mut self) -> Option<String> {
        (!self.comments.is_empty()).then(|| std::mem::take(&mut self.comments).join("\n"))
    }

    /// Gives comments that have no block below them to the one above.
    fn comment_on_last(&mut self) {
        let Some(text) = self.take_comment() else { return };
        let last = match self.script.open.last_mut() {
            Some(open) => Some(open.mouth.last_mut().unwrap_or(&mut open.phrase)),
            None => self.script.phrases.last_mut(),
        };
        match last.map(|phrase| &mut phrase.comment) {
            Some(Some(comment)) => comment.extend(["\n", &text]),
            Some(comment) => *comment = Some(text),
            None => self.done.push(Paragraph::Note(text)),
        }
    }

    fn end_script(&mut self, report: &mut Report) {
        let mut script = std::mem::take(&mut self.script);
        if let Some(at) = script.outdented.filter(|_| !script.open.is_empty()) {
            report.mistake(at, || "an `end` is missing: by the indentation, this block has none. Add it".to_owned());
        }
        while script.close().is_some() {}
        if !script.phrases.is_empty() {
            self.done.push(Paragraph::Script { phrases: script.phrases, follows_gap: script.follows_gap });
        }
    }
}

impl Draft {
    fn push(&mut self, phrase: Phrase) {
        self.open.last_mut().map_or(&mut self.phrases, |open| &mut open.mouth).push(phrase);
    }

    fn continue_at(&mut self, indent: usize, report: &mut Report) {
        if let Some(at) = self.closed.take() {
            stray_end(at, report);
        }
        if let Some(open) = self.open.last_mut() {
            open.is_indented |= indent > open.indent;
            if open.is_indented && indent <= open.indent {
                self.outdented.get_or_insert(open.phrase.at);
            }
        }
    }

    fn or_else(&mut self, at: Place, report: &mut Report) {
        match self.open.last_mut().filter(|open| open.phrase.starts_with("if") && !open.has_else) {
            Some(open) => {
                open.phrase.push_slot(Slot::Stack(std::mem::take(&mut open.mouth)));
                open.phrase.push_words("else");
                open.has_else = true;
            }
            None => report.mistake(at, || {
                "this `else` belongs to no `if`. It goes before the `end` of its `if`, and after that of any block inside"
                    .to_owned()
            }),
        }
    }

    fn end(&mut self, at: Place, indent: usize, report: &mut Report) {
        match self.open.last() {
            Some(open) => {
                self.is_misaligned |= indent != open.indent;
                if indent < open.indent {
                    self.outdented.get_or_insert(open.phrase.at);
                }
                while self.close() == Some(true) {}
            }
            None if self.hat.is_some() && self.closed.is_none() && !self.is_misaligned => self.closed = Some(at),
            None => stray_end(at, report),
        }
    }

    /// Closes the innermost C block, and says whether it was chained.
    fn close(&mut self) -> Option<bool> {
        let Open { mut phrase, mouth, is_chained, .. } = self.open.pop()?;
        phrase.push_slot(Slot::Stack(mouth));
        self.push(phrase);
        Some(is_chained)
    }
}

fn stray_end(at: Place, report: &mut Report) {
    report.mistake(at, || "this `end` closes nothing. Each `if`, `repeat` and `forever` takes just one".to_owned());
}
