//! Tokens, and the literals that they spell. No token spans lines.

use greenflag_sb3::text;
use logos::Logos;

use crate::report::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r\f\u{a0}\u{feff}\u{200b}\u{3000}]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
pub(crate) enum Kind {
    /// A keyword too, since a macro may take a keyword's name.
    #[regex(r"[_a-zA-Z][_a-zA-Z0-9]*")]
    Word,
    #[regex(r"\$[_a-zA-Z0-9]+")]
    Argument,
    #[regex(r"0b[01][_01]*|0o[0-7][_0-7]*|0x[0-9a-fA-F][_0-9a-fA-F]*|[0-9][_0-9]*(\.[0-9]+)?([eE][-+]?[0-9]+)?")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    Text,
    #[regex(r"[,(){}\[\].;:\\]|([-+*/%&=<>]|//)=?|!=|\+\+|--")]
    Symbol,
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    /// As it is written, with its quotes if it is text.
    pub text: &'a str,
    pub span: Span,
    /// The macro expansion that made it, or 0.
    pub origin: u32,
}

/// The tokens of one line, which starts at `offset` in `file`.
pub(crate) fn tokens(line: &str, file: u32, offset: usize) -> impl Iterator<Item = Token<'_>> {
    Kind::lexer(line).spanned().map(move |(kind, range)| Token {
        kind: kind.unwrap_or(Kind::Invalid),
        span: Span { file, start: (offset + range.start) as u32, end: (offset + range.end) as u32 },
        text: &line[range],
        origin: 0,
    })
}

/// Each line of a file, with its offset.
pub(crate) fn lines(source: &str) -> impl Iterator<Item = (usize, &str)> {
    source.split('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)))
}

/// The words that cannot name anything.
#[rustfmt::skip]
pub(crate) fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "abs" | "acos" | "add" | "and" | "antiln" | "antilog" | "as" | "asin" | "at" | "atan" | "ceil" | "cloud" | "cos"
        | "costumes" | "delete" | "elif" | "else" | "enum" | "false" | "floor" | "forever" | "func" | "hide" | "if"
        | "in" | "insert" | "length" | "list" | "ln" | "local" | "log" | "not" | "nowarp" | "on" | "onbackdrop"
        | "onclick" | "onclone" | "onflag" | "onkey" | "onloudness" | "ontimer" | "or" | "point_in_direction" | "proc"
        | "repeat" | "return" | "round" | "set_rotation_style_all_around" | "set_rotation_style_do_not_rotate"
        | "set_rotation_style_left_right" | "set_size" | "set_volume" | "set_x" | "set_y" | "show" | "sin" | "sounds"
        | "sqrt" | "struct" | "tan" | "to" | "true" | "until" | "var"
    )
}

pub(crate) fn number(literal: &str) -> f64 {
    let radix = match literal.get(..2) {
        Some("0b") => 2,
        Some("0o") => 8,
        Some("0x") => 16,
        _ => return literal.parse().or_else(|_| literal.replace('_', "").parse()).unwrap_or_default(),
    };
    let digits = literal[2..].chars().filter_map(|digit| digit.to_digit(radix));
    digits.fold(0.0, |value, digit| value * f64::from(radix) + f64::from(digit))
}

/// The text between the quotes, or the escape that is not valid.
pub(crate) fn unquote(literal: &str) -> Result<String, String> {
    let inside = &literal[1..literal.len() - 1];
    if inside.is_ascii() && !inside.contains('\\') {
        return Ok(inside.to_owned());
    }
    let mut units = Vec::with_capacity(inside.len());
    let mut characters = inside.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
            continue;
        }
        units.push(match characters.next().unwrap_or_default() {
            same @ ('"' | '\\' | '/') => same as u16,
            'b' => 0x8,
            'f' => 0xC,
            'n' => 0xA,
            'r' => 0xD,
            't' => 0x9,
            'u' => {
                let digits: String = characters.by_ref().take(4).collect();
                let unit = u16::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 4);
                unit.ok_or_else(|| format!("\\u{digits}"))?
            }
            other => return Err(format!("\\{other}")),
        });
    }
    Ok(text::from_utf16(&units))
}

/// The inverse of [`unquote`].
pub(crate) fn quote(content: &str) -> String {
    let mut literal = String::with_capacity(content.len() + 2);
    literal.push('"');
    for character in content.chars() {
        match (character, text::surrogate(character)) {
            ('"' | '\\', _) => literal.extend(['\\', character]),
            ('\n', _) => literal.push_str("\\n"),
            ('\t', _) => literal.push_str("\\t"),
            (_, Some(unit)) => literal.push_str(&format!("\\u{unit:04x}")),
            _ if character.is_control() => literal.push_str(&format!("\\u{:04x}", character as u32)),
            _ => literal.push(character),
        }
    }
    literal + "\""
}
