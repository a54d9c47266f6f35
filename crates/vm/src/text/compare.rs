//! Scratch's comparisons: by number if both sides have one, and otherwise by text, whatever its case.

use std::cmp::Ordering;

use super::{Texts, key};
use crate::value::Value;

const LONGEST_NAIVE_SEARCH: usize = 256;
const CHUNK: usize = 32;

fn lower_ascii(unit: u16) -> u16 {
    if (65..=90).contains(&unit) { unit + 32 } else { unit }
}

fn lowercase(units: &[u16]) -> Vec<u16> {
    use greenflag_sb3::text::{from_utf16, to_utf16};
    to_utf16(&from_utf16(units).to_lowercase())
}

/// Whether lower-casing might change a unit other than by the ASCII rule. Most of the world's scripts have no case.
fn needs_unicode(unit: u16) -> bool {
    unit >= 128 && !matches!(unit, 0x0590..=0x109F | 0x2E00..=0xA63F | 0xAC00..=0xD7FF)
}

fn compare_ignoring_case(left: &[u16], right: &[u16]) -> Ordering {
    for (&a, &b) in left.iter().zip(right) {
        // A capital sigma is the one letter whose lower case depends on what follows.
        if a == b && a != 0x3A3 {
            continue;
        }
        if needs_unicode(a) || needs_unicode(b) {
            return lowercase(left).cmp(&lowercase(right));
        }
        if lower_ascii(a) != lower_ascii(b) {
            return lower_ascii(a).cmp(&lower_ascii(b));
        }
    }
    left.len().cmp(&right.len())
}

/// Knows only the cases of ASCII letters.
fn search(text: &[u16], part: &[u16]) -> bool {
    let (Some(&first), Some(&last)) = (part.first(), part.last()) else { return true };
    if part.len() > LONGEST_NAIVE_SEARCH {
        // The standard library searches in linear time, but only strings, so each unit becomes one character.
        let spell = |units: &[u16]| -> String {
            units.iter().filter_map(|&unit| char::from_u32(0x1_0000 + u32::from(lower_ascii(unit)))).collect()
        };
        return spell(text).contains(&spell(part));
    }
    let Some(ends) = text.get(part.len() - 1..) else { return false };
    let is_at = |start: usize| text[start..].iter().zip(part).all(|(&a, &b)| lower_ascii(a) == lower_ascii(b));
    // Both ends of many places are tested at once, in vector registers. 32 is the bit that tells the cases apart.
    let could_fit = |any, (&start, &end): (&u16, &u16)| any | (((start ^ first) | (end ^ last)) & !32 == 0);
    text.chunks(CHUNK).zip(ends.chunks(CHUNK)).enumerate().any(|(chunk, (starts, ends))| {
        starts.iter().zip(ends).fold(false, could_fit) && (chunk * CHUNK..chunk * CHUNK + ends.len()).any(is_at)
    })
}

fn contains_ignoring_case(text: &[u16], part: &[u16]) -> bool {
    if let &[letter @ 0..128] = part {
        match text.iter().find(|&&unit| unit >= 128 || lower_ascii(unit) == lower_ascii(letter)) {
            None => return false,
            Some(0..128) => return true,
            Some(_) => {}
        }
    }
    let is_plain = |units: &[u16]| units.iter().fold(0, |all, unit| all | unit) < 128;
    if (is_plain(text) && is_plain(part)) || !text.iter().chain(part).any(|&unit| needs_unicode(unit)) {
        search(text, part)
    } else {
        search(&lowercase(text), &lowercase(part))
    }
}

impl Texts {
    pub fn compare(&mut self, left: Value, right: Value) -> Ordering {
        self.numeric(left).partial_cmp(&self.numeric(right)).unwrap_or_else(|| self.compare_as_text(left, right))
    }

    fn compare_as_text(&self, left: Value, right: Value) -> Ordering {
        self.with_units(left, |left| self.with_units(right, |right| compare_ignoring_case(left, right)))
    }

    /// A finite number, the key of a text, or `OTHER` for a value that only a full comparison can place.
    #[inline]
    fn equality_key(&mut self, value: Value) -> u64 {
        let bits = value.as_text().map_or(value.bits(), |handle| self.key(handle));
        if key::is_packed(bits) || f64::from_bits(bits).is_finite() { bits } else { key::OTHER }
    }

    #[inline]
    pub fn equal(&mut self, left: Value, right: Value) -> bool {
        let (a, b) = (self.equality_key(left), self.equality_key(right));
        if a == key::OTHER || b == key::OTHER {
            return left == right || self.compare(left, right).is_eq();
        }
        a == b || f64::from_bits(a) == f64::from_bits(b)
    }

    /// The index of the first item that equals `wanted`.
    pub fn position(&mut self, items: &[Value], wanted: Value) -> Option<usize> {
        let wanted_key = self.equality_key(wanted);
        let number = f64::from_bits(wanted_key);
        if number.is_nan() {
            // Most items of a list of words are ruled out by their keys alone.
            let is_packed = wanted_key != key::OTHER;
            return items.iter().position(|&item| {
                let known = item.as_text().map_or(key::UNKNOWN, |handle| self.entries[handle as usize].key);
                if is_packed && key::is_packed(known) { known == wanted_key } else { self.equal(item, wanted) }
            });
        }
        let is_other_number = |item: &Value| (item.double() < number) | (item.double() > number);
        items.chunks(CHUNK).enumerate().find_map(|(index, chunk)| {
            // No early exit within a whole chunk, so that it is tested in vector registers.
            if <&[Value; CHUNK]>::try_from(chunk).is_ok_and(|all| all.iter().fold(true, |r, i| r & is_other_number(i)))
            {
                return None;
            }
            let found = chunk.iter().position(|item| !is_other_number(item) && self.equal(*item, wanted))?;
            Some(index * CHUNK + found)
        })
    }

    pub fn contains(&self, text: u32, part: u32) -> bool {
        contains_ignoring_case(self.units(text), self.units(part))
    }
}
