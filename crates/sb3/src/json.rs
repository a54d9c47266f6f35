//! JSON as Scratch's JavaScript reads and writes it.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::limits::{MAX_JSON_DEPTH, MAX_SCRATCH2_JSON_DEPTH};
use crate::tree::Scalar;
use crate::{Error, scratch2, text};

/// The text of a JSON file. As in Scratch, bytes that are not UTF-8 become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

pub(crate) fn parse(source: &str) -> Result<Value, Error> {
    let source = hold_private_characters(source);
    let source = rewrite_escapes(&source);
    serde_json::from_str(&source).or_else(|refusal| match depth(&source) {
        0..=MAX_JSON_DEPTH => Err(Error::Json(refusal)),
        depth if depth > MAX_SCRATCH2_JSON_DEPTH => Err(Error::JsonTooDeep),
        // Only Scratch 2 nests its blocks, and none of its JSON outlives the conversion.
        _ => Some(parse_deep(&source)?).filter(scratch2::is_object).ok_or(Error::JsonTooDeep),
    })
}

/// Recurses as deep as `source` nests.
fn parse_deep(source: &str) -> Result<Value, Error> {
    let mut parser = serde_json::Deserializer::from_str(source);
    parser.disable_recursion_limit();
    let value = Value::deserialize(&mut parser).map_err(Error::Json)?;
    parser.end().map_err(Error::Json)?;
    Ok(value)
}

/// How deep arrays and objects lie inside one another.
fn depth(source: &str) -> usize {
    let (mut open, mut deepest, mut in_string) = (0usize, 0, false);
    let mut bytes = source.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => _ = bytes.next(),
            b'[' | b'{' if !in_string => open += 1,
            b']' | b'}' if !in_string => open = open.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(open);
    }
    deepest
}

/// Compact JSON, with escapes for the surrogates that stand-ins hold.
pub(crate) fn print(value: &Value) -> String {
    escape_surrogates(serde_json::to_string(value).expect("a Value is always valid JSON"))
}

/// As [`print`], indented by two spaces.
pub(crate) fn print_indented(value: &Value) -> String {
    escape_surrogates(serde_json::to_string_pretty(value).expect("a Value is always valid JSON"))
}

fn escape_surrogates(printed: String) -> String {
    if !printed.as_bytes().contains(&text::STAND_IN_LEAD_BYTE) {
        return printed;
    }
    let mut escaped = String::with_capacity(printed.len());
    for c in printed.chars() {
        match text::surrogate(c) {
            Some(unit) => escaped.push_str(&format!("\\u{unit:04x}")),
            None => escaped.push(c),
        }
    }
    escaped
}

/// An object of members that are printed already.
pub(crate) fn print_object<'a>(members: impl Iterator<Item = (&'a str, String)>) -> String {
    let mut printed = String::from("{");
    for (index, (key, value)) in members.enumerate() {
        printed.extend([if index == 0 { "" } else { "," }, &print(&key.into()), ":", &value]);
    }
    printed + "}"
}

fn hold_private_characters(source: &str) -> Cow<'_, str> {
    if !source.as_bytes().contains(&text::STAND_IN_LEAD_BYTE) {
        return source.into();
    }
    let mut held = String::with_capacity(source.len());
    source.chars().for_each(|c| text::push_real(&mut held, c));
    held.into()
}

/// Drops backspaces, as scratch-parser does, and resolves surrogates, which serde_json takes only in pairs.
fn rewrite_escapes(source: &str) -> Cow<'_, str> {
    let mut rewritten = String::new();
    let (mut copied, mut at) = (0, 0);
    while let Some(offset) = source[at..].find('\\') {
        let start = at + offset;
        let mut surrogates = Vec::new();
        at = start;
        loop {
            match escape(&source[at..]) {
                Some((0x8, length)) => at += length,
                Some((unit @ 0xD800..=0xDFFF, length)) => {
                    surrogates.push(unit);
                    at += length;
                }
                _ => break,
            }
        }
        if at == start {
            at += if source[start..].starts_with("\\\\") { 2 } else { 1 };
        } else {
            rewritten.push_str(&source[copied..start]);
            rewritten.push_str(&text::from_utf16(&surrogates));
            copied = at;
        }
    }
    if copied == 0 { source.into() } else { (rewritten + &source[copied..]).into() }
}

/// The unit and length of the `\b` or `\uXXXX` that `source` starts with.
fn escape(source: &str) -> Option<(u16, usize)> {
    if source.starts_with("\\b") {
        return Some((0x8, 2));
    }
    Some((u16::from_str_radix(source.strip_prefix("\\u")?.get(..4)?, 16).ok()?, 6))
}

/// An object's entries in JavaScript's order: array indices ascending, then the other keys as they were inserted.
pub(crate) fn entries(object: &Value) -> Vec<(&str, &Value)> {
    let mut entries: Vec<_> = object.as_object().into_iter().flatten().map(|(k, v)| (k.as_str(), v)).collect();
    if entries.iter().any(|(key, _)| array_index(key).is_some()) {
        entries.sort_by_cached_key(|(key, _)| array_index(key).unwrap_or(u32::MAX));
    }
    entries
}

pub(crate) fn array_index(key: &str) -> Option<u32> {
    let canonical = key == "0" || key.starts_with(|c| matches!(c, '1'..='9'));
    if canonical { key.parse().ok().filter(|&index| index != u32::MAX) } else { None }
}

pub(crate) fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(_) | Value::Object(_) => true,
    }
}

/// A finite number, which other editors sometimes save as text.
pub(crate) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// A value as text, with nothing for one that is absent.
pub(crate) fn string(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => Scalar::from(other).to_string(),
    }
}

pub(crate) fn optional_string(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| string(value))
}

/// A list that a mutation holds as JSON inside a string.
pub(crate) fn embedded_list(mutation: &Map<String, Value>, key: &str) -> Vec<Value> {
    match mutation.get(key) {
        Some(Value::String(source)) => serde_json::from_str(&rewrite_escapes(source)).unwrap_or_default(),
        Some(Value::Array(list)) => list.clone(),
        _ => Vec::new(),
    }
}

/// What is not a scalar becomes the text that JavaScript's `String` gives for it.
impl From<&Value> for Scalar {
    fn from(value: &Value) -> Self {
        match value {
            Value::String(text) => Scalar::Text(text.clone()),
            Value::Number(number) => Scalar::Number(number.as_f64().unwrap_or_default()),
            Value::Bool(flag) => Scalar::Bool(*flag),
            Value::Null => "null".into(),
            Value::Array(list) => Scalar::Text(list.iter().map(string).collect::<Vec<_>>().join(",")),
            Value::Object(_) => "[object Object]".into(),
        }
    }
}

/// Whole numbers have no fraction, and the numbers that JSON lacks become the text that casts back to them.
impl From<&Scalar> for Value {
    fn from(scalar: &Scalar) -> Self {
        const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
        match *scalar {
            Scalar::Text(ref text) => text.as_str().into(),
            Scalar::Bool(flag) => flag.into(),
            Scalar::Number(n) if !n.is_finite() => scalar.to_string().into(),
            Scalar::Number(n) if n.abs() <= EXACT_INTEGERS && (n as i64 as f64).to_bits() == n.to_bits() => {
                (n as i64).into()
            }
            Scalar::Number(n) => n.into(),
        }
    }
}
