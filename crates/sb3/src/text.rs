//! Scratch's text, which is any sequence of UTF-16 units, held in Rust strings.
//!
//! A surrogate with no partner is held as a stand-in: one of the last 2,048 code points of Unicode, which are for
//! private use. A real character from that range is held as the stand-ins for its two halves, so nothing is ambiguous.

const FIRST_STAND_IN: u32 = 0x10_F800;
const FIRST_SURROGATE: u16 = 0xD800;

/// The first byte of every stand-in in UTF-8. Text without it needs no closer look.
pub(crate) const STAND_IN_LEAD_BYTE: u8 = 0xF4;

/// The surrogate that `c` stands in for, if it is a stand-in.
pub fn surrogate(c: char) -> Option<u16> {
    u32::from(c).checked_sub(FIRST_STAND_IN).map(|offset| FIRST_SURROGATE + offset as u16)
}

fn stand_in(surrogate: u16) -> char {
    char::from_u32(FIRST_STAND_IN + u32::from(surrogate - FIRST_SURROGATE)).expect("stand-ins end at char::MAX")
}

/// The UTF-16 units that Scratch sees in `text`.
pub fn to_utf16(text: &str) -> Vec<u16> {
    let mut units = Vec::with_capacity(text.len());
    for c in text.chars() {
        match surrogate(c) {
            Some(unit) => units.push(unit),
            None => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
        }
    }
    units
}

/// The inverse of [`to_utf16`], for any units at all.
pub fn from_utf16(units: &[u16]) -> String {
    let mut text = String::with_capacity(units.len());
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok(c) => push_real(&mut text, c),
            Err(lone) => text.push(stand_in(lone.unpaired_surrogate())),
        }
    }
    text
}

/// Appends a character that means itself, even if it lies among the stand-ins.
pub(crate) fn push_real(text: &mut String, c: char) {
    if surrogate(c).is_some() {
        text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|&half| stand_in(half)));
    } else {
        text.push(c);
    }
}
