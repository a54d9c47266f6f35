//! JavaScript's rules for numbers, as Scratch inherits them: parsing, printing, rounding and the maths block.

use core::fmt::NumBuffer;
use std::f64::consts::{FRAC_1_PI, LN_10, PI};

/// What `String.prototype.trim` removes.
pub(crate) fn is_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

pub(crate) fn trim(mut units: &[u16]) -> &[u16] {
    while let [first, rest @ ..] = units
        && is_space(*first)
    {
        units = rest;
    }
    while let [rest @ .., last] = units
        && is_space(*last)
    {
        units = rest;
    }
    units
}

/// JavaScript's `Number(text)`: NaN if it is not a number, and 0 if it is blank.
pub fn parse_number(text: &str) -> f64 {
    let units: Vec<u16> = text.encode_utf16().collect();
    if trim(&units).is_empty() { 0.0 } else { parse_units(&units) }
}

/// As [`parse_number`], but blank text is NaN.
pub(crate) fn parse_units(units: &[u16]) -> f64 {
    let units = trim(units);
    let Some(Ok(b'0'..=b'9' | b'-' | b'+' | b'.' | b'I')) = units.first().map(|&unit| u8::try_from(unit)) else {
        return f64::NAN;
    };
    parse_short_decimal(units).unwrap_or_else(|| parse_any(units))
}

/// Up to 15 digits and a power of ten are both exact, so their quotient is correctly rounded.
fn parse_short_decimal(units: &[u16]) -> Option<f64> {
    let (sign, digits) = if units[0] == u16::from(b'-') { (-1.0, &units[1..]) } else { (1.0, units) };
    if digits.len() > 15 {
        return None;
    }
    let (mut whole, mut scale, mut has_point) = (0i64, 1i64, false);
    for &unit in digits {
        match unit {
            48..=57 => {
                whole = whole * 10 + i64::from(unit - 48);
                scale *= if has_point { 10 } else { 1 };
            }
            46 if !has_point && digits.len() > 1 => has_point = true,
            _ => return None,
        }
    }
    (!digits.is_empty()).then(|| sign * (whole as f64 / scale as f64))
}

fn parse_any(units: &[u16]) -> f64 {
    let could_be_in_a_number =
        |&unit: &u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_hexdigit() || b"+-.xXoOInity".contains(&byte));
    if !units.iter().all(could_be_in_a_number) {
        return f64::NAN;
    }
    let text: String = units.iter().map(|&unit| char::from(unit as u8)).collect();
    match text.as_bytes() {
        b"Infinity" | b"+Infinity" => f64::INFINITY,
        b"-Infinity" => f64::NEG_INFINITY,
        [b'0', b'x' | b'X', _, ..] => parse_radix(&text[2..], 16),
        [b'0', b'o' | b'O', _, ..] => parse_radix(&text[2..], 8),
        [b'0', b'b' | b'B', _, ..] => parse_radix(&text[2..], 2),
        // Rust also reads "inf" and "nan".
        bytes if bytes.contains(&b'n') => f64::NAN,
        _ => text.parse().unwrap_or(f64::NAN),
    }
}

fn parse_radix(digits: &str, radix: u32) -> f64 {
    let (mut leading, mut scale) = (0u128, 1.0);
    for digit in digits.chars() {
        let Some(digit) = digit.to_digit(radix) else { return f64::NAN };
        if leading >> 120 == 0 {
            leading = leading * u128::from(radix) + u128::from(digit);
        } else {
            // Digits this far down can only break a tie.
            leading |= u128::from(digit != 0);
            scale *= f64::from(radix);
        }
    }
    leading as f64 * scale
}

/// JavaScript's `parseInt(text, 10)`.
pub(crate) fn parse_int(text: &str) -> Option<f64> {
    let text = text.trim_start();
    let sign = usize::from(text.starts_with(['+', '-']));
    let digits = text[sign..].bytes().take_while(u8::is_ascii_digit).count();
    text[..sign + digits].parse().ok()
}

/// Hands `read` the ASCII text that Scratch shows for a number.
#[inline]
pub(crate) fn with_digits<T>(number: f64, read: impl FnOnce(&[u8]) -> T) -> T {
    let whole = number as i64;
    if whole as f64 == number && whole.unsigned_abs() < 1 << 53 {
        read(whole.format_into(&mut NumBuffer::new()).as_bytes())
    } else {
        read(ryu_js::Buffer::new().format(number).as_bytes())
    }
}

/// JavaScript's `String(number)`.
pub fn number_to_string(number: f64) -> String {
    with_digits(number, |digits| String::from_utf8_lossy(digits).into_owned())
}

/// A number as a speech bubble shows it: fractions get two decimals, unless they are tiny.
pub(crate) fn for_bubble(number: f64) -> String {
    if number.is_finite() && number.abs() >= 0.01 && number.fract() != 0.0 {
        ryu_js::Buffer::new().format_to_fixed(number, 2).to_owned()
    } else {
        number_to_string(number)
    }
}

/// JavaScript's `Math.round`: halves go up.
#[inline]
pub(crate) fn round(number: f64) -> f64 {
    let above = number.ceil();
    if above - 0.5 > number { above - 1.0 } else { above }
}

/// JavaScript's `number | 0`.
pub(crate) fn to_int32(number: f64) -> i32 {
    (if number.abs() < 9e18 { number } else { number % 4_294_967_296.0 }) as i64 as i32
}

/// The `mod` block: the result has the sign of the divisor.
#[inline]
pub(crate) fn modulo(number: f64, divisor: f64) -> f64 {
    let (whole, whole_divisor) = (number as i64, divisor as i64);
    if whole > 0 && whole_divisor > 0 && whole < 1 << 53 && whole as f64 == number && whole_divisor as f64 == divisor {
        return (whole as u64 % whole_divisor as u64) as i64 as f64;
    }
    let remainder = number % divisor;
    if remainder / divisor < 0.0 { remainder + divisor } else { remainder }
}

/// Wraps into `min..=max`, whose span counts both ends. So 180.5 degrees stays as it is.
pub(crate) fn wrap(number: f64, min: f64, max: f64) -> f64 {
    let span = max - min + 1.0;
    number - ((number - min) / span).floor() * span
}

/// The index from 0 that a whole number picks among `count` things that wrap around.
pub(crate) fn wrap_index(index: f64, count: usize) -> usize {
    let last = count.saturating_sub(1);
    (wrap(index, 0.0, last as f64) as usize).min(last)
}

pub(crate) fn radians(degrees: f64) -> f64 {
    degrees * PI / 180.0
}

pub(crate) fn degrees(radians: f64) -> f64 {
    radians * 180.0 / PI
}

/// Rounds as printing ten decimals and reading them back does, without the text.
fn ten_decimals(number: f64) -> f64 {
    let scaled = number.abs() * 1e10;
    let nearest = (scaled + 0.5) as i64 as f64;
    // The product was itself rounded, which could decide a close call.
    if scaled < 1e12 && (scaled - nearest).abs() < 0.499 {
        return if number < 0.0 { -nearest / 1e10 } else { nearest / 1e10 };
    }
    parse_number(ryu_js::Buffer::new().format_to_fixed(number, 10))
}

/// `ten_decimals(exact(angle))`, where `exact` is the sine of an angle `phase` half turns further on. Ten decimals need
/// less than full precision, so a plain series without branches will do unless the rounding is a close call.
#[inline]
fn rounded_wave(angle: f64, phase: f64, exact: fn(f64) -> f64) -> f64 {
    /// Adding it rounds to a whole number, whose lowest bit is then the sum's.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    /// Pi as a short number, whose multiples are exact, and the rest.
    const PI_PARTS: [f64; 2] = [f64::from_bits(0x4009_21FB_5440_0000), 1.215_420_101_301_238_5e-10];

    let rounded = angle * FRAC_1_PI + phase + ROUNDER;
    let half_turns = rounded - ROUNDER - phase;
    let x = angle - half_turns * PI_PARTS[0] - half_turns * PI_PARTS[1];
    let (square, fourth) = (x * x, x * x * (x * x));
    // Two terms at a time, so that the processor can work on several.
    let terms = |first: f64, next: f64| 1.0 / first - square * (1.0 / (first * next));
    let high =
        terms(362_880.0, 110.0) + fourth * (terms(6_227_020_800.0, 210.0) + fourth * (1.0 / 355_687_428_096_000.0));
    let sine = x * (terms(1.0, 6.0) + fourth * terms(120.0, 42.0) + fourth * fourth * high);
    let scaled = f64::from_bits(sine.to_bits() ^ rounded.to_bits() << 63) * 1e10;
    let nearest = scaled + ROUNDER - ROUNDER;
    let is_sure = angle.abs() < 1e6 && (scaled - nearest).abs() < 0.498 && nearest != 0.0;
    if is_sure { nearest / 1e10 } else { ten_decimals(exact(angle)) }
}

/// A one-argument function: `round`, or a choice in the maths block's menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum MathOp {
    Round,
    Abs,
    Floor,
    Ceiling,
    Sqrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Ln,
    Log,
    Exp,
    Exp10,
}

impl MathOp {
    pub(crate) fn from_menu(choice: &str) -> Option<MathOp> {
        Some(match choice.to_lowercase().as_str() {
            "abs" => MathOp::Abs,
            "floor" => MathOp::Floor,
            "ceiling" => MathOp::Ceiling,
            "sqrt" => MathOp::Sqrt,
            "sin" => MathOp::Sin,
            "cos" => MathOp::Cos,
            "tan" => MathOp::Tan,
            "asin" => MathOp::Asin,
            "acos" => MathOp::Acos,
            "atan" => MathOp::Atan,
            "ln" => MathOp::Ln,
            "log" => MathOp::Log,
            "e ^" => MathOp::Exp,
            "10 ^" => MathOp::Exp10,
            _ => return None,
        })
    }

    pub(crate) fn apply(self, number: f64) -> f64 {
        match self {
            MathOp::Round => round(number),
            MathOp::Abs => number.abs(),
            MathOp::Floor => number.floor(),
            MathOp::Ceiling => number.ceil(),
            MathOp::Sqrt => number.sqrt(),
            MathOp::Sin => rounded_wave(radians(number), 0.0, libm::sin),
            MathOp::Cos => rounded_wave(radians(number), 0.5, libm::cos),
            MathOp::Tan => match number % 360.0 {
                90.0 | -270.0 => f64::INFINITY,
                270.0 | -90.0 => f64::NEG_INFINITY,
                angle => ten_decimals(libm::tan(radians(angle))),
            },
            MathOp::Asin => degrees(libm::asin(number)),
            MathOp::Acos => degrees(libm::acos(number)),
            MathOp::Atan => degrees(libm::atan(number)),
            MathOp::Ln => libm::log(number),
            MathOp::Log => libm::log(number) / LN_10,
            MathOp::Exp => libm::exp(number),
            MathOp::Exp10 => libm::pow(10.0, number),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_javascript_reads_it() {
        let numbers = [
            ("0xcafe", 51966.0),
            ("1e+2", 100.0),
            ("\u{a0} 12.50\n", 12.5),
            ("-.5", -0.5),
            ("5.", 5.0),
            ("+7", 7.0),
            ("0b101", 5.0),
            ("0o17", 15.0),
            ("", 0.0),
            ("-Infinity", f64::NEG_INFINITY),
            ("0.1234567890123456789", 0.123_456_789_012_345_68),
        ];
        for (text, number) in numbers {
            assert_eq!(parse_number(text), number, "{text:?}");
        }
        for text in ["infinity", "Inf", "-inf", "+nan", ".", "-", "-.", "1e", "0x", "-0x1", "1_0", "1 2", "1.2.3", "٣"]
        {
            assert!(parse_number(text).is_nan(), "{text:?}");
        }
        assert!(parse_number("-0").is_sign_negative());
    }

    #[test]
    fn numbers_print_as_javascript_prints_them() {
        let printed = [(-0.0, "0"), (1e21, "1e+21"), (1e-7, "1e-7"), (2f64.powi(60), "1152921504606847000")];
        for (number, text) in printed {
            assert_eq!(number_to_string(number), text);
        }
        assert_eq!([for_bubble(0.125), for_bubble(0.001), for_bubble(-2.5)], ["0.13", "0.001", "-2.50"]);
    }

    #[test]
    fn rounding_and_mod_keep_their_edge_cases() {
        assert_eq!([round(2.5), round(-2.5), round(0.499_999_999_999_999_94)], [3.0, -2.0, 0.0]);
        assert_eq!([modulo(-1.0, 3.0), modulo(1.0, -3.0), modulo(7.5, 2.0)], [2.0, -2.0, 1.5]);
        assert!(modulo(-6.0, 3.0).is_sign_negative() && modulo(1.0, 0.0).is_nan());
        assert_eq!([to_int32(f64::INFINITY), to_int32(4_294_967_297.9), to_int32(2_147_483_648.0)], [0, 1, i32::MIN]);
    }

    #[test]
    fn trigonometry_rounds_as_its_text_would() {
        for step in -20_000..20_000 {
            let exact = libm::tan(f64::from(step) * 0.003_7);
            assert_eq!(ten_decimals(exact), format!("{exact:.10}").parse::<f64>().unwrap());
        }
        let mut random = crate::random::Random::new(1);
        for step in 0..400_000 {
            let angle =
                if step < 2000 { f64::from(step - 1000) } else { (random.next() - 0.5) * 10f64.powi(step % 10) };
            assert_eq!(
                MathOp::Sin.apply(angle).to_bits(),
                ten_decimals(libm::sin(radians(angle))).to_bits(),
                "{angle}"
            );
            assert_eq!(
                MathOp::Cos.apply(angle).to_bits(),
                ten_decimals(libm::cos(radians(angle))).to_bits(),
                "{angle}"
            );
        }
        assert_eq!([MathOp::Sin.apply(180.0), MathOp::Tan.apply(450.0)], [0.0, f64::INFINITY]);
    }
}
