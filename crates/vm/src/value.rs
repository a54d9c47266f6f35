//! The 8-byte value that variables, lists and call frames hold.
//!
//! A value is a double. Everything that is not a usable number is a NaN pattern, so one self-comparison covers both
//! the type test and Scratch's rule that NaN counts as 0:
//!
//! | Top 32 bits   | Low 32 bits | Meaning                            |
//! |---------------|-------------|------------------------------------|
//! | `0x7FFC_0000` | handle      | text, in the VM's heap             |
//! | `0x7FFD_0000` | 0 or 1      | a boolean                          |
//! | anything else |             | that double, the number NaN included |
//!
//! Arithmetic on usable numbers only ever makes the processor's default NaN, which has neither tag.

/// A number, a boolean or a handle to text. Equality is identity, not Scratch's `=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

pub(crate) enum Unpacked {
    Number(f64),
    Bool(bool),
    Text(u32),
}

impl Value {
    /// The bits of text, less its handle.
    pub const TEXT_TAG: u64 = 0x7FFC << 48;
    pub const FALSE: Value = Value(0x7FFD << 48);
    pub const TRUE: Value = Value(Self::FALSE.0 + 1);
    pub const ZERO: Value = Value(0);

    pub const fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    pub const fn bits(self) -> u64 {
        self.0
    }

    pub(crate) const fn text(handle: u32) -> Value {
        Value(Self::TEXT_TAG | handle as u64)
    }

    /// The value read as a double: NaN unless it is a usable number.
    #[inline(always)]
    pub const fn double(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline(always)]
    pub fn as_text(self) -> Option<u32> {
        (self.0 >> 32 == Self::TEXT_TAG >> 32).then_some(self.0 as u32)
    }

    #[inline]
    pub(crate) fn unpack(self) -> Unpacked {
        match self.as_text() {
            Some(handle) => Unpacked::Text(handle),
            None if self.0 & !1 == Self::FALSE.0 => Unpacked::Bool(self == Self::TRUE),
            None => Unpacked::Number(self.double()),
        }
    }

    /// A small whole number that the lowering passed to a block, such as a menu choice.
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.double() as usize
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(number: f64) -> Value {
        Value(number.to_bits())
    }
}

impl From<usize> for Value {
    #[inline(always)]
    fn from(count: usize) -> Value {
        Value::from(count as i64 as f64)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Value {
        Value(Self::FALSE.0 + u64::from(truth))
    }
}

const _: () = assert!(Value::text(u32::MAX).double().is_nan() && Value::TRUE.double().is_nan());
