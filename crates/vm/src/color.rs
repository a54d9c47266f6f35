//! Colours as blocks take them, and the pen's conversions to and from hue, saturation and value.

use crate::Vm;
use crate::number::to_int32;
use crate::value::Value;

/// Red, green and blue, from 0 to 255. The legacy shade blocks make fractions.
pub(crate) type Rgb = [f64; 3];
/// Hue in degrees, then saturation and value from 0 to 1.
pub(crate) type Hsv = [f64; 3];

impl Vm {
    /// Red, green, blue and alpha, from `#rgb`, `#rrggbb` or a number whose bytes are alpha, red, green and blue.
    pub(crate) fn color(&mut self, value: Value) -> [u8; 4] {
        let bits = match value.as_text().map(|handle| self.texts.units(handle)) {
            Some([35, digits @ ..]) => parse_hex(digits).unwrap_or(0),
            _ => to_int32(self.number(value)) as u32,
        };
        let [alpha, red, green, blue] = bits.to_be_bytes();
        [red, green, blue, if alpha == 0 { 255 } else { alpha }]
    }
}

fn parse_hex(digits: &[u16]) -> Option<u32> {
    let (base, spread) = match digits.len() {
        3 => (256, 0x11),
        6 => (16, 1),
        _ => return None,
    };
    digits.iter().try_fold(0, |bits, &digit| Some(bits * base + char::from_u32(digit.into())?.to_digit(16)? * spread))
}

pub(crate) fn to_hsv(rgb: Rgb) -> Hsv {
    let [red, green, blue] = rgb.map(|channel| channel / 255.0);
    let (least, most) = (red.min(green).min(blue), red.max(green).max(blue));
    if least == most {
        return [0.0, 0.0, most];
    }
    // The hue lies within a sixth of a turn of the colour opposite the weakest channel.
    let (opposite, lean) = match least {
        _ if least == red => (3.0, green - blue),
        _ if least == green => (5.0, blue - red),
        _ => (1.0, red - green),
    };
    let hue = (opposite - lean / (most - least)) * 60.0;
    [if hue < 360.0 { hue } else { hue - 360.0 }, (most - least) / most, most]
}

pub(crate) fn to_rgb([hue, saturation, value]: Hsv) -> Rgb {
    let hue = if (0.0..360.0).contains(&hue) { hue } else { hue.rem_euclid(360.0) };
    let (saturation, value) = (saturation.clamp(0.0, 1.0), value.clamp(0.0, 1.0));
    let sector = (hue / 60.0) as u8;
    let along = hue / 60.0 - f64::from(sector);
    let dimmed = |by: f64| value * (1.0 - saturation * by);
    let (low, falling, rising) = (dimmed(1.0), dimmed(along), dimmed(1.0 - along));
    let channels = match sector {
        1 => [falling, value, low],
        2 => [low, value, rising],
        3 => [low, falling, value],
        4 => [rising, low, value],
        5 => [value, low, falling],
        _ => [value, rising, low],
    };
    channels.map(|channel| f64::from((channel * 255.0) as u8))
}

#[test]
fn hex_colours_come_in_two_lengths() {
    let parse = |text: &str| parse_hex(&text.encode_utf16().collect::<Vec<_>>());
    assert_eq!(
        [parse("1aF"), parse("12aBcD"), parse("1234"), parse("xyz")],
        [Some(0x11AAFF), Some(0x12ABCD), None, None]
    );
    assert_eq!(to_rgb(to_hsv([255.0, 0.0, 255.0])), [255.0, 0.0, 255.0]);
}
