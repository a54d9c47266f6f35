//! What may follow `::`. scratchblocks draws a block by the categories and shapes, and ignores the other words.

use std::fmt;

use greenflag_sb3::catalogue;

use super::is_color;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// As the catalogue names it, or `list` or `argument`.
    Category(&'static str),
    /// Names the block where its category is not enough.
    Opcode(&'static str),
    /// The block joins others as a plain command would, whatever its own shape.
    Stack,
    Warp,
    /// The variable or list is the sprite's own.
    Local,
    /// The variable or list is the stage's.
    Global,
    /// Which of several variables, lists or custom blocks with one name, from 0.
    Twin(usize),
    /// A second definition, which Scratch never runs.
    Duplicate,
    /// Menus and slots hold just what is written, offered or not.
    Exact,
    /// A literal that is stored as a number, not as text.
    Number,
    /// A literal that is stored as `true` or `false`.
    Truth,
    /// The order in which the inputs are evaluated, from 0.
    Order(Vec<usize>),
    /// The block is spelt out: its opcode, and its inputs and fields by name.
    Raw,
    Shadow,
    /// A mistake in this line has been reported.
    Broken,
}

/// The first spelling of each is the one that is printed.
const WORDS: [(&str, Mark); 26] = [
    ("events", Mark::Category("event")),
    ("operators", Mark::Category("operator")),
    ("variables", Mark::Category("data")),
    ("variable", Mark::Category("data")),
    ("list", Mark::Category("list")),
    ("lists", Mark::Category("list")),
    ("custom", Mark::Category("procedures")),
    ("custom-arg", Mark::Category("argument")),
    ("video", Mark::Category("videoSensing")),
    ("tts", Mark::Category("text2speech")),
    ("wedo", Mark::Category("wedo2")),
    ("sounds", Mark::Category("sound")),
    ("stack", Mark::Stack),
    ("warp", Mark::Warp),
    ("norefresh", Mark::Warp),
    ("no-refresh", Mark::Warp),
    ("local", Mark::Local),
    ("global", Mark::Global),
    ("duplicate", Mark::Duplicate),
    ("exact", Mark::Exact),
    ("number", Mark::Number),
    ("truth", Mark::Truth),
    ("raw", Mark::Raw),
    ("shadow", Mark::Shadow),
    ("event", Mark::Category("event")),
    ("operator", Mark::Category("operator")),
];

/// These change only how scratchblocks draws a block.
const COSMETIC: [&str; 11] =
    ["hat", "cap", "boolean", "reporter", "ring", "cat", "extension", "grey", "gray", "obsolete", "other"];

impl Mark {
    /// The mark that a word stands for, if it means anything; `Err` if it is unknown.
    pub(super) fn read(word: &str) -> Result<Option<Mark>, ()> {
        let from_one = |digits: &str| digits.parse::<u32>().ok().and_then(|n| (n as usize).checked_sub(1)).ok_or(());
        let is = |known: &str| known.eq_ignore_ascii_case(word);
        Ok(Some(if let Some((_, mark)) = WORDS.iter().find(|(known, _)| is(known)) {
            mark.clone()
        } else if COSMETIC.into_iter().any(is) || is_color(word) {
            return Ok(None);
        } else if let Some(number) = word.strip_prefix("twin=") {
            Mark::Twin(from_one(number)?)
        } else if let Some(numbers) = word.strip_prefix("order=") {
            Mark::Order(numbers.split(',').map(from_one).collect::<Result<_, _>>()?)
        } else if let Some(spec) = catalogue::get(word) {
            Mark::Opcode(&spec.opcode)
        } else {
            Mark::Category(catalogue::all().iter().map(|spec| spec.category).find(|name| is(name)).ok_or(())?)
        }))
    }

    pub(super) fn words() -> impl Iterator<Item = &'static str> {
        WORDS.iter().map(|(word, _)| *word).chain(catalogue::CORE_CATEGORIES).chain(catalogue::extensions())
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (WORDS.iter().find(|(_, mark)| mark == self), self) {
            (Some((word, _)), _) | (_, Mark::Category(word) | Mark::Opcode(word)) => f.write_str(word),
            (_, Mark::Twin(twin)) => write!(f, "twin={}", twin + 1),
            (_, Mark::Order(order)) => {
                write!(f, "order={}", order.iter().map(|at| (at + 1).to_string()).collect::<Vec<_>>().join(","))
            }
            _ => Ok(()),
        }
    }
}
