//! The shape of scratchblocks text, with no knowledge of what its words mean.

mod comments;
mod escape;
mod lex;
mod mark;
mod nest;
mod render;

pub use comments::{LOCALS, WARP, heading};
pub use lex::{Line, LineKind, lex};
pub use mark::Mark;
pub use nest::{Paragraph, nest};
pub use render::{render_line, render_note, render_stack};

use greenflag_sb3::catalogue::Shape;

use crate::error::Place;

/// One block as written: a line, or what stands between round or angle brackets.
#[derive(Clone, Debug, Default)]
pub struct Phrase {
    pub bracket: Bracket,
    pub pieces: Vec<Piece>,
    /// What follows `::`.
    pub marks: Vec<Mark>,
    pub comment: Option<String>,
    pub at: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bracket {
    #[default]
    None,
    Round,
    Angle,
}

#[derive(Clone, Debug)]
pub enum Piece {
    /// All the words between two slots, with escapes resolved.
    Label(String),
    Slot(Slot),
}

#[derive(Clone, Debug)]
pub enum Slot {
    /// `[text]`
    Text(String, Place),
    /// `[name v]` or `(name v)`
    Menu { name: String, round: bool, at: Place },
    /// A block, a name, a number or nothing, in round or angle brackets.
    Phrase(Phrase),
    /// The mouth of a C block.
    Stack(Vec<Phrase>),
}

impl Bracket {
    pub fn of(shape: Shape) -> Bracket {
        match shape {
            Shape::Reporter => Bracket::Round,
            Shape::Boolean => Bracket::Angle,
            _ => Bracket::None,
        }
    }

    fn pair(self) -> Option<[char; 2]> {
        match self {
            Bracket::None => None,
            Bracket::Round => Some(['(', ')']),
            Bracket::Angle => Some(['<', '>']),
        }
    }
}

impl Phrase {
    /// A phrase of one label, or an empty one.
    pub fn plain(bracket: Bracket, label: &str) -> Phrase {
        let mut phrase = Phrase { bracket, ..Phrase::default() };
        phrase.push_words(label);
        phrase
    }

    /// Adds words to the last label, or starts a label with them.
    pub fn push_words(&mut self, words: &str) {
        match self.pieces.last_mut() {
            _ if words.is_empty() => {}
            Some(Piece::Label(label)) => label.extend([" ", words]),
            _ => self.pieces.push(Piece::Label(words.to_owned())),
        }
    }

    pub fn push_slot(&mut self, slot: Slot) {
        self.pieces.push(Piece::Slot(slot));
    }

    pub fn marked(mut self, mark: Mark) -> Phrase {
        self.marks.push(mark);
        self
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.pieces.iter().filter_map(|piece| if let Piece::Slot(slot) = piece { Some(slot) } else { None })
    }

    /// Its text, if it has no slots.
    pub fn name(&self) -> Option<&str> {
        match &self.pieces[..] {
            [] => Some(""),
            [Piece::Label(label)] => Some(label),
            _ => None,
        }
    }

    /// What it holds, if it is just a second pair of brackets, or a line with nothing but a reporter.
    pub fn wrapped(&self) -> Option<&Slot> {
        match &self.pieces[..] {
            [Piece::Slot(slot)] if self.marks.iter().all(|mark| *mark == Mark::Stack) => Some(slot),
            _ => None,
        }
    }

    /// Whether it starts with that word, in any case.
    pub fn starts_with(&self, word: &str) -> bool {
        let Some(Piece::Label(label)) = self.pieces.first() else { return false };
        label.split_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case(word))
    }

    pub fn has(&self, mark: &Mark) -> bool {
        self.marks.contains(mark)
    }

    /// The category that its marks give it, as the catalogue names it.
    pub fn category(&self) -> Option<&'static str> {
        self.marks.iter().find_map(|mark| if let Mark::Category(category) = mark { Some(*category) } else { None })
    }

    pub fn opcode(&self) -> Option<&'static str> {
        self.marks.iter().find_map(|mark| if let Mark::Opcode(opcode) = mark { Some(*opcode) } else { None })
    }

    /// Which of several things with one name it means, from 0.
    pub fn twin(&self) -> usize {
        self.marks.iter().find_map(|mark| if let Mark::Twin(twin) = mark { Some(*twin) } else { None }).unwrap_or(0)
    }

    /// Whether its marks say what it is, so that `end`, `else` and `repeat` are words like any other.
    pub fn escapes_keywords(&self) -> bool {
        self.has(&Mark::Raw) || self.has(&Mark::Category("procedures")) || self.opcode().is_some()
    }
}

impl Slot {
    pub fn menu(name: &str, round: bool) -> Slot {
        Slot::Menu { name: name.to_owned(), round, at: Place::default() }
    }

    pub fn text(text: &str) -> Slot {
        Slot::Text(text.to_owned(), Place::default())
    }

    /// Its text, if it holds nothing but text, in whatever brackets.
    pub fn name(&self) -> Option<&str> {
        match self {
            Slot::Menu { name, .. } => Some(name),
            Slot::Text(text, _) => Some(text.trim()),
            Slot::Phrase(phrase) => phrase.name(),
            Slot::Stack(_) => None,
        }
    }

    pub fn at(&self) -> Option<Place> {
        match self {
            Slot::Text(_, at) | Slot::Menu { at, .. } => Some(*at),
            Slot::Phrase(phrase) => Some(phrase.at),
            Slot::Stack(_) => None,
        }
    }

    /// Itself, without any doubled brackets.
    pub fn unwrapped(&self) -> &Slot {
        let mut slot = self;
        while let Slot::Phrase(phrase) = slot
            && let Some(inner) = phrase.wrapped().filter(|_| phrase.marks.is_empty())
        {
            slot = inner;
        }
        slot
    }
}

/// Whether `(text)` is a number rather than a name.
pub fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_hex = |digits: &str| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let is_decimal = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') && text.parse::<f64>().is_ok();
    is_decimal || unsigned == "Infinity" || text == "NaN" || text.strip_prefix("0x").is_some_and(is_hex)
}

/// Whether it is `#rgb` or `#rrggbb`.
pub fn is_color(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|hex| matches!(hex.len(), 3 | 6) && hex.bytes().all(|b| b.is_ascii_hexdigit()))
}
