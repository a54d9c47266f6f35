//! Backslash escapes. As in scratchblocks, `\` makes the next symbol plain; `\n`, `\r`, `\t` and `\u{…}` are added.

use std::fmt::Write;

/// The character that an escape stands for, and its length after the backslash. `None` if the backslash is plain.
pub fn read(after: &str) -> Option<(char, usize)> {
    code_point(after).or_else(|| match after.chars().next()? {
        'n' => Some(('\n', 1)),
        'r' => Some(('\r', 1)),
        't' => Some(('\t', 1)),
        '\n' | '\r' => None,
        c => (c == 'v' || !c.is_alphanumeric()).then(|| (c, c.len_utf8())),
    })
}

/// As [`read`], for `u{…}` alone.
pub fn code_point(after: &str) -> Option<(char, usize)> {
    let digits = after.strip_prefix("u{")?;
    let length = digits.bytes().take(7).position(|byte| byte == b'}')?;
    Some((char::from_u32(u32::from_str_radix(&digits[..length], 16).ok()?)?, length + 3))
}

/// `text` with the escapes that `read` knows resolved.
pub fn resolve(text: &str, read: fn(&str) -> Option<(char, usize)>) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let (c, length) = read(after).unwrap_or(('\\', 0));
        plain.push_str(before);
        plain.push(c);
        rest = &after[length..];
    }
    plain + rest
}

/// Whether an editor or a chat window would lose the character, or break the line at it.
pub fn is_fragile(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{FEFF}')
}

pub fn write_code_point(out: &mut String, c: char) {
    write!(out, "\\u{{{:x}}}", u32::from(c)).expect("a string takes any text");
}

/// Appends `text`, escaping what is fragile and each character that `is_special`, given its offset.
pub fn write(out: &mut String, text: &str, is_special: impl Fn(usize, char) -> bool) {
    for (at, c) in text.char_indices() {
        match c {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if is_fragile(c) => write_code_point(out, c),
            _ if c == '\\' || is_special(at, c) => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
}

/// What comes before the ` v` that makes a menu of it.
pub fn before_arrow(text: &str) -> Option<&str> {
    let before = text.trim_end().strip_suffix(['v', '▼', '▾'])?;
    before.ends_with(char::is_whitespace).then_some(before)
}

/// `source` without the white space around it, except for any that is escaped.
pub fn trim(source: &str) -> &str {
    let source = source.trim_start();
    let end = source.trim_end().len();
    let is_escaped = source[..end].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    let kept = source[end..].chars().next().filter(|_| is_escaped);
    &source[..end + kept.map_or(0, char::len_utf8)]
}
