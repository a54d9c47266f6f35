//! Phrases to text.

use super::{Bracket, Mark, Phrase, Piece, Slot, comments, escape, is_number, lex};

const INDENT: &str = "  ";
/// Deeper blocks are indented no further, so that text grows no faster than the script.
const DEEPEST_INDENT: usize = 32;

/// Whole lines, each with its line end.
pub fn render_stack(phrases: &[Phrase]) -> String {
    let mut renderer = Renderer::default();
    renderer.stack(phrases);
    renderer.out
}

/// One line, with no mouths and no comment.
pub fn render_line(phrase: &Phrase) -> String {
    let mut renderer = Renderer::default();
    let end = phrase.pieces.iter().position(is_mouth).unwrap_or(phrase.pieces.len());
    match phrase.bracket {
        Bracket::None => renderer.words(phrase, &phrase.pieces[..end]),
        _ => renderer.bracketed(phrase),
    }
    renderer.out
}

pub fn render_note(text: &str) -> String {
    let mut renderer = Renderer::default();
    renderer.comment_lines(text);
    renderer.out
}

fn is_mouth(piece: &Piece) -> bool {
    matches!(piece, Piece::Slot(Slot::Stack(_)))
}

#[derive(Default)]
struct Renderer {
    out: String,
    depth: usize,
}

impl Renderer {
    fn indent(&mut self) {
        self.out.extend(std::iter::repeat_n(INDENT, self.depth.min(DEEPEST_INDENT)));
    }

    fn stack(&mut self, phrases: &[Phrase]) {
        phrases.iter().for_each(|phrase| self.statement(phrase));
    }

    fn mouth(&mut self, phrases: &[Phrase]) {
        self.depth += 1;
        self.stack(phrases);
        self.depth -= 1;
        self.indent();
    }

    fn comment_lines(&mut self, text: &str) {
        for line in text.split('\n') {
            self.indent();
            comments::write(&mut self.out, line, None);
            self.out.push('\n');
        }
    }

    fn statement(&mut self, phrase: &Phrase) {
        let (above, beside) = match phrase.comment.as_deref() {
            Some(text) if text.contains('\n') => (Some(text), None),
            comment => (None, comment),
        };
        above.into_iter().for_each(|text| self.comment_lines(text));
        let first_mouth = phrase.pieces.iter().position(is_mouth).filter(|_| !phrase.escapes_keywords());
        let (head, mouths) = phrase.pieces.split_at(first_mouth.unwrap_or(phrase.pieces.len()));
        self.indent();
        self.words(phrase, head);
        if let Some(text) = beside {
            self.out.push(' ');
            comments::write(&mut self.out, text, None);
        }
        for piece in mouths {
            match piece {
                Piece::Slot(Slot::Stack(phrases)) => {
                    self.out.push('\n');
                    self.mouth(phrases);
                }
                _ => self.out.push_str("else"),
            }
        }
        self.out.push_str(if mouths.is_empty() { "\n" } else { "end\n" });
    }

    fn bracketed(&mut self, phrase: &Phrase) {
        let [opener, closer] = phrase.bracket.pair().unwrap_or(['(', ')']);
        self.out.push(opener);
        self.words(phrase, &phrase.pieces);
        if let Some(text) = &phrase.comment {
            self.out.push_str(if phrase.marks.is_empty() { " :: " } else { " " });
            comments::write(&mut self.out, text, Some(closer));
        }
        self.out.push(closer);
    }

    fn words(&mut self, phrase: &Phrase, pieces: &[Piece]) {
        for (index, piece) in pieces.iter().enumerate() {
            let is_suffix = matches!(piece, Piece::Label(label) if label == "?") && !phrase.escapes_keywords();
            if index > 0 && !is_suffix {
                self.out.push(' ');
            }
            match piece {
                Piece::Label(label) => self.label(phrase, index, label),
                Piece::Slot(Slot::Phrase(inner))
                    if inner.bracket == Bracket::Angle && would_compare(&pieces[..index]) =>
                {
                    self.out.push('(');
                    self.bracketed(inner);
                    self.out.push(')');
                }
                Piece::Slot(slot) => self.slot(slot),
            }
        }
        self.marks(&phrase.marks);
    }

    fn marks(&mut self, marks: &[Mark]) {
        for (index, mark) in marks.iter().filter(|mark| **mark != Mark::Broken).enumerate() {
            self.out.extend([if index == 0 { " :: " } else { " " }, &mark.to_string()]);
        }
    }

    fn label(&mut self, phrase: &Phrase, index: usize, label: &str) {
        // `<1> (2)` would start a comparison.
        if phrase.bracket == Bracket::Angle && phrase.pieces.len() == 1 && is_number(label) {
            return label.chars().for_each(|digit| escape::write_code_point(&mut self.out, digit));
        }
        let is_last = index + 1 == phrase.pieces.len();
        let is_line = phrase.bracket == Bracket::None;
        let compares = matches!(&phrase.pieces[..], [Piece::Slot(_), _, Piece::Slot(_)]) && matches!(label, "<" | ">");
        let is_sensor_hat = index == 0 && label.strip_suffix(" <").is_some_and(|words| lex::compares(&[], words));
        let arrow = arrow_offset(label).filter(|_| is_last && phrase.bracket == Bracket::Round);
        escape::write(&mut self.out, label, |at, c| match c {
            '(' | ')' | '[' | ']' | '{' | '}' => true,
            '<' => !compares && !is_sensor_hat,
            '>' => !compares && phrase.bracket == Bracket::Angle,
            ':' => label[..at].ends_with(':'),
            '/' => is_line && label[..at].ends_with('/'),
            '`' | '~' => is_line && index == 0 && at == 0,
            _ => Some(at) == arrow || is_edge_space(label, at, c),
        });
    }

    fn slot(&mut self, slot: &Slot) {
        match slot {
            Slot::Text(text, _) => {
                let arrow = arrow_offset(text);
                self.out.push('[');
                escape::write(&mut self.out, text, |at, c| c == ']' || Some(at) == arrow);
                self.out.push(']');
            }
            Slot::Menu { name, round, .. } => {
                let round = *round && !name.contains(['(', ')', '[', ']', '<', '{']) && !name.contains("::");
                self.out.push(if round { '(' } else { '[' });
                escape::write(&mut self.out, name, |at, c| c == ']' || is_edge_space(name, at, c));
                self.out.push_str(if round { " v)" } else { " v]" });
            }
            Slot::Phrase(phrase) => self.bracketed(phrase),
            Slot::Stack(phrases) => {
                self.out.push_str("{\n");
                self.mouth(phrases);
                self.out.push('}');
            }
        }
    }
}

/// Whether a `<` after these would be read as "less than".
fn would_compare(pieces: &[Piece]) -> bool {
    if let [Piece::Label(words)] = pieces { lex::compares(&[], words) } else { lex::compares(pieces, "") }
}

/// Where `text` has a last ` v` that would turn it into a menu.
fn arrow_offset(text: &str) -> Option<usize> {
    escape::before_arrow(text).map(str::len)
}

fn is_edge_space(text: &str, at: usize, c: char) -> bool {
    c.is_whitespace() && (at == 0 || at + c.len_utf8() == text.len())
}
