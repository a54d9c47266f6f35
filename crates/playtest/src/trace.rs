//! Traces: one line of JSON a frame, in the form that recordings of the official VM have.

use core::fmt::NumBuffer;
use std::io::{self, Write};

use greenflag_sb3::{Scalar, text};
use greenflag_vm::{ListView, TargetView, ValueView, Vm, number_to_string, parse_number};
use serde::Serialize;
use serde_json::{Map, Value, json, ser::Formatter};

use crate::state::number;

const LONGEST_LIST_IN_FULL: usize = 32;
const LONGEST_TEXT_IN_FULL: usize = 2048;

/// Writes the line for the frame that has just run.
pub fn write_trace_line(vm: &Vm, mut out: impl Write) -> io::Result<()> {
    let targets: Value = vm.targets_by_layer().map(|target| describe(&target)).collect();
    let line = Map::from_iter([
        ("frame".to_owned(), vm.frame().into()),
        ("threads".to_owned(), vm.thread_count().into()),
        ("targets".to_owned(), targets),
    ]);
    line.serialize(&mut serde_json::Serializer::with_formatter(&mut out, LoneSurrogates))?;
    out.write_all(b"\n")
}

fn describe(target: &TargetView) -> Value {
    let fields = [
        ("name", target.name().into(), Value::Null),
        ("clone", target.is_clone().into(), json!(false)),
        ("x", number(target.x()), json!(0)),
        ("y", number(target.y()), json!(0)),
        ("direction", number(target.direction()), json!(90)),
        ("size", number(target.size()), json!(100)),
        ("costume", target.costume_index().into(), json!(0)),
        ("visible", target.visible().into(), json!(true)),
        ("bubble", target.bubble().map_or("", |(_, text)| text).into(), json!("")),
        ("effects", target.effects().map(|(name, amount)| (name, number(amount))).collect(), json!({})),
        ("vars", target.variables().map(|(name, item)| (name, value(item))).collect(), json!({})),
        ("lists", target.lists().map(|(name, items)| (name, list(items))).collect(), json!({})),
    ];
    fields.into_iter().filter(|(_, value, default)| value != default).map(|(key, value, _)| (key, value)).collect()
}

fn value(value: ValueView) -> Value {
    match value.to_scalar() {
        Scalar::Text(text) if value.utf16_len() > LONGEST_TEXT_IN_FULL => {
            json!({"length": value.utf16_len(), "hash": hash([Scalar::Text(text)])})
        }
        scalar => Value::from(&scalar),
    }
}

fn list(list: ListView) -> Value {
    if list.len() > LONGEST_LIST_IN_FULL {
        json!({"length": list.len(), "hash": hash(list.iter().map(|item| item.to_scalar()))})
    } else {
        list.iter().map(value).collect()
    }
}

/// 32-bit FNV-1a over the items' lines. Numbers are rounded, so that the last digits of a sine do not matter.
fn hash(items: impl IntoIterator<Item = Scalar>) -> u32 {
    items.into_iter().fold(0x811C_9DC5, |hash, item| match item {
        Scalar::Number(number) if number.is_finite() => hash_number(hash, number),
        Scalar::Text(text) => match printed_number(&text) {
            Some(number) => hash_number(hash, number),
            None if text.is_ascii() => hash_line(hash, &text),
            None => hash_line(hash, &String::from_utf16_lossy(&text::to_utf16(&text))),
        },
        other => hash_line(hash, &other.to_string()),
    })
}

/// The finite number that Scratch prints as exactly this text.
fn printed_number(text: &str) -> Option<f64> {
    let number = text.starts_with(|c: char| c == '-' || c.is_ascii_digit()).then(|| parse_number(text))?;
    (number.is_finite() && number_to_string(number) == text).then_some(number)
}

fn hash_number(hash: u32, number: f64) -> u32 {
    match (number * 1024.0 + 0.5).floor() {
        // Lists can have 200,000 items and are hashed every frame, so the common case allocates nothing.
        whole if whole.abs() < 1e15 => hash_line(hash, (whole as i64).format_into(&mut NumBuffer::new())),
        whole => hash_line(hash, &number_to_string(whole)),
    }
}

fn hash_line(hash: u32, line: &str) -> u32 {
    line.bytes().chain(*b"\n").fold(hash, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Writes half a surrogate pair as JavaScript does, as an escape.
struct LoneSurrogates;

impl Formatter for LoneSurrogates {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.is_ascii() {
            return out.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|c| match text::surrogate(c) {
            Some(unit) => write!(out, "\\u{unit:04x}"),
            None => write!(out, "{c}"),
        })
    }
}
