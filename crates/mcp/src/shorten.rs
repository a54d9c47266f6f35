//! Fits a reply into what a model can read, and says what was left out.

use std::{borrow::Cow, io};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

/// The most bytes of text in one reply.
pub const REPLY_LIMIT: usize = 50_000;
/// Room kept for the note that says what was cut.
const NOTE_LIMIT: usize = 3_000;
const BODY_LIMIT: usize = REPLY_LIMIT - NOTE_LIMIT;
const LONGEST_HINT: usize = 150;

/// At most `limit` characters, then an ellipsis.
pub(crate) fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

pub(crate) fn text(text: String, hint: &str) -> String {
    if text.len() <= REPLY_LIMIT {
        return text;
    }
    let most = text.floor_char_boundary(BODY_LIMIT);
    let end = text[..most].rfind('\n').filter(|&end| end > most / 2).unwrap_or(most);
    let (length, hint) = (text.len(), clip(hint, LONGEST_HINT));
    format!("{}\n[Shortened to {end} of {length} bytes. {hint}]", &text[..end])
}

/// If `value` is too long, cuts its longest parts and returns a note with their true lengths.
///
/// Nothing is added among the items, so a shortened list still holds only what the whole one does.
pub(crate) fn json(value: &mut Value, hint: &str) -> Option<Value> {
    if fits(value, REPLY_LIMIT) {
        return None;
    }
    // The largest allowance that fits lies in `low..high`.
    let (mut low, mut high) = (0, BODY_LIMIT);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if fits(&Clipped(value, Allowance(middle)), BODY_LIMIT) { low = middle } else { high = middle }
    }
    let clipped = Clipped(value, Allowance(low));
    let mut cuts = Vec::new();
    clipped.find_cuts("", &mut cuts);
    let places = cuts.len();
    cuts.sort_by_key(|&(_, length)| std::cmp::Reverse(length));
    let mut lengths = Map::new();
    for (pointer, length) in cuts {
        let pointer = clip(&pointer, 200).into_owned();
        lengths.insert(pointer.clone(), length.into());
        if !fits(&lengths, NOTE_LIMIT / 2) {
            lengths.shift_remove(&pointer);
            break;
        }
    }
    *value = json!(clipped);
    Some(json!({"places": places, "trueLengths": lengths, "hint": clip(hint, LONGEST_HINT)}))
}

/// How much of each part is kept. At 0, nothing is.
#[derive(Clone, Copy)]
struct Allowance(usize);

impl Allowance {
    fn items(self) -> usize {
        self.0
    }

    /// Records keep all their fields; only objects that serve as tables are cut.
    fn entries(self) -> usize {
        if self.0 == 0 { 0 } else { self.0.max(32) }
    }

    fn characters(self) -> usize {
        200 + 8 * self.0
    }
}

struct Clipped<'a>(&'a Value, Allowance);

impl Clipped<'_> {
    fn find_cuts(&self, pointer: &str, cuts: &mut Vec<(String, usize)>) {
        let &Self(value, allowance) = self;
        let (length, kept) = match value {
            Value::String(text) => (text.chars().count(), allowance.characters()),
            Value::Array(items) => {
                for (index, item) in items.iter().take(allowance.items()).enumerate() {
                    Self(item, allowance).find_cuts(&format!("{pointer}/{index}"), cuts);
                }
                (items.len(), allowance.items())
            }
            Value::Object(entries) => {
                for (key, item) in entries.iter().take(allowance.entries()) {
                    let key = key.replace('~', "~0").replace('/', "~1");
                    Self(item, allowance).find_cuts(&format!("{pointer}/{key}"), cuts);
                }
                (entries.len(), allowance.entries())
            }
            _ => return,
        };
        if length > kept {
            cuts.push((pointer.to_owned(), length));
        }
    }
}

impl Serialize for Clipped<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(value, allowance) = self;
        match value {
            Value::String(text) => clip(text, allowance.characters()).serialize(serializer),
            Value::Array(items) => {
                serializer.collect_seq(items.iter().take(allowance.items()).map(|item| Self(item, allowance)))
            }
            Value::Object(entries) => serializer.collect_map(
                (entries.iter().take(allowance.entries()))
                    .map(|(key, item)| (clip(key, allowance.characters()), Self(item, allowance))),
            ),
            _ => value.serialize(serializer),
        }
    }
}

/// Stops at the limit, so the cost does not grow with the value.
fn fits(value: &impl Serialize, limit: usize) -> bool {
    struct Room(usize);
    impl io::Write for Room {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    serde_json::to_writer(Room(limit), value).is_ok()
}
