//! The seven graphic effects.

use crate::geometry::single;
use crate::texture::Pixel;

#[derive(Copy, Clone, PartialEq, Eq, Debug)]
pub enum Effect {
    Color,
    Fisheye,
    Whirl,
    Pixelate,
    Mosaic,
    Brightness,
    Ghost,
}

impl Effect {
    const fn bit(self) -> u8 {
        1 << self as u8
    }

    /// Whether the effect moves pixels, rather than recolouring them.
    pub(crate) fn distorts(self) -> bool {
        self.bit() & DISTORTING != 0
    }
}

const DISTORTING: u8 = Effect::Fisheye.bit() | Effect::Whirl.bit() | Effect::Pixelate.bit() | Effect::Mosaic.bit();
const TINTING: u8 = Effect::Color.bit() | Effect::Brightness.bit();

/// The effects of one drawable, with the values that blocks gave them.
#[derive(Copy, Clone, PartialEq)]
pub(crate) struct Effects {
    values: [f64; 7],
    active: u8,
}

impl Effects {
    pub const NONE: Effects = Effects { values: [0.0; 7], active: 0 };

    pub fn set(&mut self, effect: Effect, value: f64) {
        let is_on = value != 0.0 && !value.is_nan();
        self.values[effect as usize] = if is_on { value } else { 0.0 };
        self.active = if is_on { self.active | effect.bit() } else { self.active & !effect.bit() };
    }

    pub fn without_ghost(mut self) -> Effects {
        self.set(Effect::Ghost, 0.0);
        self
    }

    #[inline]
    pub fn get(&self, effect: Effect) -> Option<f64> {
        (self.active & effect.bit() != 0).then(|| self.values[effect as usize])
    }

    #[inline]
    pub fn distorts(&self) -> bool {
        self.active & DISTORTING != 0
    }

    /// Whether the colour or brightness effect is on.
    #[inline]
    pub fn tints(&self) -> bool {
        self.active & TINTING != 0
    }

    /// What the ghost effect leaves, from 0 to 1.
    #[inline]
    pub fn opacity(&self) -> f64 {
        1.0 - self.values[Effect::Ghost as usize].clamp(0.0, 100.0) / 100.0
    }

    /// Like [`Effects::distort`], but leaves points outside the costume alone, as sensing does.
    #[inline]
    pub fn distort_inside(&self, at: [f64; 2], size: [f64; 2]) -> [f64; 2] {
        if self.distorts() && at.iter().all(|value| (0.0..1.0).contains(value)) { self.distort(at, size) } else { at }
    }

    /// The texture coordinates whose pixel shows at `at`, on a costume of `size` stage units.
    pub fn distort(&self, mut at: [f64; 2], size: [f64; 2]) -> [f64; 2] {
        if let Some(mosaic) = self.get(Effect::Mosaic) {
            let copies = ((mosaic.abs() + 10.0) / 10.0).round().clamp(1.0, 512.0);
            at = at.map(|value| single((copies * value).fract()));
        }
        if let Some(pixelate) = self.get(Effect::Pixelate) {
            let blocks = size.map(|side| side / (pixelate.abs() / 10.0));
            at = [0, 1].map(|axis| single(((at[axis] * blocks[axis]).floor() + 0.5) / blocks[axis]));
        }
        if let Some(whirl) = self.get(Effect::Whirl) {
            let [x, y] = at.map(|value| value - 0.5);
            let closeness = 1.0 - 2.0 * (x * x + y * y).sqrt();
            if closeness > 0.0 {
                let (sin, cos) = libm::sincos(-whirl.to_radians() * closeness * closeness);
                at = [cos * x + sin * y, cos * y - sin * x].map(|value| single(value + 0.5));
            }
        }
        if let Some(fisheye) = self.get(Effect::Fisheye) {
            let [x, y] = at.map(|value| value - 0.5);
            let radius = 2.0 * (x * x + y * y).sqrt();
            if radius > 0.0 && radius < 1.0 {
                let stretch = libm::pow(radius, ((fisheye + 100.0) / 100.0).max(0.0)) / radius;
                at = [x, y].map(|value| single(value * stretch + 0.5));
            }
        }
        at
    }

    /// Applies the colour, brightness and ghost effects as Scratch's shader does. Channels run from 0 to 255.
    pub fn shade(&self, pixel: Pixel) -> [f32; 4] {
        /// The shader's guard against dividing by zero, which shows in its results.
        const GUARD: f64 = 1e-3;
        let [mut red, mut green, mut blue, alpha] = pixel.map(f64::from);
        if self.tints() {
            let cover = alpha + GUARD * 255.0;
            let mut color = [red, green, blue].map(|channel| (channel / cover).min(1.0));
            if let Some(shift) = self.get(Effect::Color) {
                color = shift_hue(color, shift, GUARD);
            }
            [red, green, blue] = color.map(|channel| (channel + self.brightness()).clamp(0.0, 1.0) * cover);
        }
        [red, green, blue, alpha].map(|channel| (channel * self.opacity()) as f32)
    }

    /// Applies the same effects as Scratch's sensing code does, which rounds to bytes after every step.
    pub fn shade_sensed(&self, pixel: Pixel) -> Pixel {
        if pixel[3] == 0 || self.active & !DISTORTING == 0 {
            return pixel;
        }
        let [red, green, blue, alpha] = pixel.map(f64::from);
        let mut color = [red, green, blue];
        if self.tints() {
            let cover = alpha / 255.0;
            color = color.map(|channel| to_byte(channel / cover));
            if let Some(shift) = self.get(Effect::Color) {
                let shifted = shift_hue(color.map(|channel| channel / 255.0), shift, f64::EPSILON);
                color = shifted.map(|channel| to_byte(channel * 255.0 + 0.5));
            }
            color = color.map(|channel| to_byte(to_byte(channel + self.brightness() * 255.0) * cover));
        }
        [color[0], color[1], color[2], alpha].map(|channel| to_byte(channel * self.opacity()) as u8)
    }

    fn brightness(&self) -> f64 {
        self.values[Effect::Brightness as usize].clamp(-100.0, 100.0) / 100.0
    }
}

/// What a `Uint8ClampedArray` stores: the nearest byte, ties to even.
#[inline]
pub(crate) fn to_byte(value: f64) -> f64 {
    /// Adding this leaves no bits for a fraction.
    const WHOLE: f64 = (1u64 << 52) as f64;
    value.clamp(0.0, 255.0) + WHOLE - WHOLE
}

/// Turns the hue by `shift` two-hundredths. Black and grey are first given a little red, so that they change too.
fn shift_hue([red, green, blue]: [f64; 3], shift: f64, guard: f64) -> [f64; 3] {
    const DARKEST: f64 = 0.055;
    const PALEST: f64 = 0.09;
    let brightest = red.max(green).max(blue);
    let chroma = brightest - red.min(green).min(blue);
    let saturation = chroma / (brightest + guard);
    let (hue, saturation, value) = if brightest < DARKEST {
        (0.0, 1.0, DARKEST)
    } else if saturation < PALEST {
        (0.0, PALEST, brightest)
    } else {
        let (primary, lean) = if red == brightest {
            (0.0, green - blue)
        } else if green == brightest {
            (1.0 / 3.0, blue - red)
        } else {
            (2.0 / 3.0, red - green)
        };
        (primary + lean / (6.0 * chroma + guard), saturation, brightest)
    };
    let turns = hue + shift / 200.0;
    let sixths = (turns - turns.floor()) * 6.0;
    let pure = [(sixths - 3.0).abs() - 1.0, 2.0 - (sixths - 2.0).abs(), 2.0 - (sixths - 4.0).abs()];
    pure.map(|channel| value * (1.0 - saturation * (1.0 - channel.clamp(0.0, 1.0))))
}
