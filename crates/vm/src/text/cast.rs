//! Scratch's casts between numbers, booleans and text.

use greenflag_sb3::tree::Scalar;

use super::{Texts, key, word};
use crate::number::with_digits;
use crate::value::{Unpacked, Value};

impl Texts {
    #[inline]
    pub fn key(&mut self, handle: u32) -> u64 {
        match self.entries[handle as usize].key {
            key::UNKNOWN => self.work_out_key(handle),
            key => key,
        }
    }

    #[inline(never)]
    fn work_out_key(&mut self, handle: u32) -> u64 {
        let key = key::of(self.units(handle));
        self.entries[handle as usize].key = key;
        key
    }

    /// The number that a value stands for, or NaN if there is none. Blank text has none.
    #[inline]
    pub fn numeric(&mut self, value: Value) -> f64 {
        match value.unpack() {
            Unpacked::Number(number) => number,
            Unpacked::Bool(truth) => f64::from(u8::from(truth)),
            Unpacked::Text(handle) => f64::from_bits(self.key(handle)),
        }
    }

    /// The cast for a number slot: what is not a number counts as 0.
    #[inline]
    pub fn number(&mut self, value: Value) -> f64 {
        if !value.double().is_nan() {
            return value.double();
        }
        let number = self.numeric(value);
        if number.is_nan() { 0.0 } else { number }
    }

    #[inline]
    pub fn truth(&mut self, value: Value) -> bool {
        match value.unpack() {
            Unpacked::Bool(truth) => truth,
            Unpacked::Number(number) => number != 0.0 && !number.is_nan(),
            Unpacked::Text(handle) => match self.units(handle) {
                [] | [48] => false,
                _ => !self.equal(value, word::FALSE),
            },
        }
    }

    /// Hands `read` a value's text, without allocating.
    #[inline]
    pub fn with_units<T>(&self, value: Value, read: impl FnOnce(&[u16]) -> T) -> T {
        match value.unpack() {
            Unpacked::Text(handle) => read(self.units(handle)),
            Unpacked::Bool(truth) => read(self.units(if truth { word::TRUE } else { word::FALSE }.bits() as u32)),
            Unpacked::Number(number) => with_digits(number, |digits| {
                let mut units = [0; 32];
                units.iter_mut().zip(digits).for_each(|(unit, &digit)| *unit = u16::from(digit));
                read(&units[..digits.len()])
            }),
        }
    }

    pub fn string(&self, value: Value) -> String {
        self.with_units(value, greenflag_sb3::text::from_utf16)
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        match value.unpack() {
            Unpacked::Number(number) => Scalar::Number(number),
            Unpacked::Bool(truth) => Scalar::Bool(truth),
            Unpacked::Text(_) => Scalar::Text(self.string(value)),
        }
    }

    /// Whether `pick random` takes this end for a whole number: text is one unless it has a dot.
    pub fn looks_whole(&self, value: Value) -> bool {
        match value.unpack() {
            // Scratch asks `parseInt`, which misreads the exponent in 1e21.
            Unpacked::Number(number) => number.is_nan() || (number.abs() < 1e21 && number.trunc() == number),
            Unpacked::Bool(_) => true,
            Unpacked::Text(handle) => !self.units(handle).contains(&u16::from(b'.')),
        }
    }
}
