//! The VM's text: UTF-16, in one arena, behind handles that never move.

mod cast;
mod collect;
mod compare;
mod symbols;

pub(crate) use symbols::{Symbols, word};

use crate::limits::TEXT_LENGTH;
use crate::number::with_digits;
use crate::value::{Unpacked, Value};

/// A handle below this is the one-unit text with that code, so `letter of` seldom allocates.
pub const LETTERS: u32 = 256;

/// Where a text lies in the arena. Texts may overlap: a join grows one of its parts in place when it can.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Entry {
    /// What the text counts as in a comparison, worked out on first use. See [`key`].
    pub key: u64,
    pub start: u32,
    pub len: u32,
    /// Unused units on either side, which only this entry may grow into.
    room_before: u32,
    room_after: u32,
}

/// A key is the text's number if it has one, and otherwise one of these NaN patterns, which no value has.
pub mod key {
    pub const UNKNOWN: u64 = u64::MAX;
    /// Not a number, and too long or unusual to pack.
    pub const OTHER: u64 = u64::MAX - 1;
    /// Not a number; up to seven ASCII characters follow in lower case, so equal keys mean equal text.
    pub const PACKED: u64 = 0x7FFE << 48;
    pub const PACKED_BITS: u32 = 49;

    pub(crate) fn of(units: &[u16]) -> u64 {
        let number = crate::number::parse_units(units);
        if !number.is_nan() {
            number.to_bits()
        } else if units.len() <= 7 && units.iter().all(|unit| (1..128).contains(unit)) {
            PACKED | units.iter().fold(0, |bits, &unit| bits << 7 | u64::from((unit as u8).to_ascii_lowercase()))
        } else {
            OTHER
        }
    }

    pub fn is_packed(key: u64) -> bool {
        key >> PACKED_BITS == PACKED >> PACKED_BITS
    }
}

#[derive(Clone, Default)]
pub(crate) struct Texts {
    entries: Vec<Entry>,
    /// In use up to `top`.
    units: Vec<u16>,
    top: usize,
    free: Vec<u32>,
    /// The program's own texts come first, and are neither collected nor moved.
    permanent_entries: usize,
    permanent_units: usize,
    /// Bytes handed out since the last collection.
    allocated: usize,
    /// The last value that was turned into text, and that text: a loop over a number's digits asks again and again.
    last_spelled: Option<(Value, u32)>,
    /// The length of the longest text that there has been.
    longest: u32,
}

impl Texts {
    #[inline]
    pub fn units(&self, handle: u32) -> &[u16] {
        let entry = &self.entries[handle as usize];
        &self.units[entry.start as usize..][..entry.len as usize]
    }

    pub fn add(&mut self, units: &[u16]) -> Value {
        let start = self.reserve(units.len());
        self.units[start..][..units.len()].copy_from_slice(units);
        self.enter(Entry { key: key::UNKNOWN, start: start as u32, len: units.len() as u32, ..Entry::default() })
    }

    pub fn add_str(&mut self, text: &str) -> Value {
        self.add(&greenflag_sb3::text::to_utf16(text))
    }

    /// Makes everything added so far permanent.
    pub fn seal(&mut self) {
        self.units.truncate(self.top);
        (self.permanent_entries, self.permanent_units, self.allocated) = (self.entries.len(), self.top, 0);
    }

    pub fn is_permanent(&self, handle: u32) -> bool {
        (handle as usize) < self.permanent_entries
    }

    pub fn allocated(&self) -> usize {
        self.allocated
    }

    pub fn longest(&self) -> u64 {
        self.longest.into()
    }

    pub fn bytes_in_use(&self) -> usize {
        self.top * 2 + self.entries.len() * size_of::<Entry>()
    }

    /// Where the entries and the arena are, until the next allocation.
    pub fn addresses(&self) -> (*const Entry, *const u16) {
        (self.entries.as_ptr(), self.units.as_ptr())
    }

    #[inline]
    fn reserve(&mut self, count: usize) -> usize {
        let start = self.top;
        self.top += count;
        self.allocated += count * 2;
        if self.top > self.units.len() {
            self.units.resize(self.top + self.top / 4 + 256, 0);
        }
        start
    }

    #[inline]
    fn enter(&mut self, entry: Entry) -> Value {
        self.longest = self.longest.max(entry.len);
        self.allocated += size_of::<Entry>();
        if let Some(handle) = self.free.pop() {
            self.entries[handle as usize] = entry;
            return Value::text(handle);
        }
        self.entries.push(entry);
        Value::text(self.entries.len() as u32 - 1)
    }

    /// The handle of a value's text, which is made if the value is a number.
    #[inline]
    pub fn handle(&mut self, value: Value) -> u32 {
        match (value.as_text(), self.last_spelled) {
            (Some(handle), _) => handle,
            (None, Some((last, handle))) if last == value => handle,
            (None, _) => {
                let handle = self.spell(value).bits() as u32;
                self.last_spelled = Some((value, handle));
                handle
            }
        }
    }

    fn spell(&mut self, value: Value) -> Value {
        match value.unpack() {
            Unpacked::Text(_) => value,
            Unpacked::Bool(true) => word::TRUE,
            Unpacked::Bool(false) => word::FALSE,
            Unpacked::Number(number) => with_digits(number, |digits| {
                if let [digit] = digits {
                    return Value::text(u32::from(*digit));
                }
                let start = self.reserve(digits.len());
                self.units[start..].iter_mut().zip(digits).for_each(|(unit, &digit)| *unit = u16::from(digit));
                let (start, len) = (start as u32, digits.len() as u32);
                self.enter(Entry { key: key::UNKNOWN, start, len, ..Entry::default() })
            }),
        }
    }

    /// `None` if the result would be too long. Building a text from either end takes linear time.
    #[inline]
    pub fn join(&mut self, left: Value, right: Value) -> Option<Value> {
        let (left, right) = (self.handle(left), self.handle(right));
        let (first, second) = (self.entries[left as usize], self.entries[right as usize]);
        let len = first.len + second.len;
        if first.len == 0 || second.len == 0 {
            return Some(Value::text(if first.len == 0 { right } else { left }));
        }
        if len as usize > TEXT_LENGTH {
            return None;
        }
        let joined = if first.room_after >= second.len {
            self.copy(second, first.start + first.len);
            self.give_up_room(left);
            Entry { room_after: first.room_after - second.len, ..first }
        } else if second.room_before >= first.len {
            self.copy(first, second.start - first.len);
            self.give_up_room(right);
            Entry { start: second.start - first.len, room_before: second.room_before - first.len, ..second }
        } else {
            let room = len / 2 + 8;
            let room_before = if second.len >= first.len || first.room_before > 0 { room } else { 0 };
            let room_after = if first.len >= second.len || second.room_after > 0 { room } else { 0 };
            let start = self.reserve((room_before + len + room_after) as usize) as u32 + room_before;
            self.copy(first, start);
            self.copy(second, start + first.len);
            Entry { start, room_before, room_after, ..first }
        };
        Some(self.enter(Entry { key: key::UNKNOWN, len, ..joined }))
    }

    #[inline]
    fn give_up_room(&mut self, handle: u32) {
        let entry = &mut self.entries[handle as usize];
        (entry.room_before, entry.room_after) = (0, 0);
    }

    #[inline]
    fn copy(&mut self, from: Entry, to: u32) {
        let (start, to) = (from.start as usize, to as usize);
        if from.len == 1 {
            self.units[to] = self.units[start];
        } else {
            self.units.copy_within(start..start + from.len as usize, to);
        }
    }

    /// The `letter of` block; `position` counts from 1.
    #[inline]
    pub fn letter(&mut self, position: f64, text: Value) -> Value {
        let handle = self.handle(text);
        let index = position - 1.0;
        match self.units(handle).get(index as usize) {
            Some(&unit) if index >= 0.0 && u32::from(unit) < LETTERS => Value::text(u32::from(unit)),
            Some(&unit) if index >= 0.0 => self.add(&[unit]),
            _ => word::EMPTY,
        }
    }

    #[inline]
    pub fn length(&self, value: Value) -> usize {
        self.with_units(value, <[u16]>::len)
    }
}

#[cfg(test)]
mod tests;
