//! Comments, and the three kinds that say something to the reader of the notation.

use super::escape;

/// Starts a line that lists a sprite's own variables and lists.
pub const LOCALS: &str = "for this sprite only:";
/// What the editor calls warp, and what people write after a definition.
pub const WARP: &str = "run without screen refresh";
const HEADING: &str = "=====";

/// The line above a target's scripts, where several targets are printed.
pub fn heading(name: &str) -> String {
    let mut line = format!("// {HEADING} ");
    escape::write(&mut line, name, |_, _| false);
    format!("{line} {HEADING}")
}

pub(super) fn read_heading(source: &str) -> Option<String> {
    let name = source.trim().strip_circumfix(HEADING, HEADING)?;
    Some(escape::resolve(name.strip_circumfix(' ', ' ')?, escape::read))
}

/// Whether it starts a list of a sprite's own variables.
pub(super) fn lists_locals(source: &str) -> bool {
    let Some((start, rest)) = source.trim_start().split_at_checked(LOCALS.len()) else { return false };
    start.eq_ignore_ascii_case(LOCALS) && rest.trim_start().starts_with('(')
}

pub(super) fn says_warp(source: &str) -> bool {
    let words = source.trim_matches(|c: char| !c.is_alphanumeric());
    [WARP, &WARP["run ".len()..], "runs without screen refresh"].iter().any(|warp| words.eq_ignore_ascii_case(warp))
}

/// The text of what follows `//`. Only `\u{…}` is an escape there.
pub(super) fn read(source: &str) -> String {
    escape::resolve(source.strip_prefix(' ').unwrap_or(source).trim_end(), escape::code_point)
}

/// Appends `//` and `text`, which must stay on one line and end before `closer`.
pub(super) fn write(out: &mut String, text: &str, closer: Option<char>) {
    out.push_str(if text.is_empty() { "//" } else { "// " });
    let looks_special = lists_locals(text) || says_warp(text) || read_heading(text).is_some();
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let is_lost = escape::is_fragile(c) || Some(c) == closer || (rest.is_empty() && c.is_whitespace());
        if is_lost || (at == 0 && looks_special) || (c == '\\' && rest.starts_with("u{")) {
            escape::write_code_point(out, c);
        } else {
            out.push(c);
        }
    }
}
