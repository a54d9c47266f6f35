//! The keyboard and the mouse.

use crate::Vm;
use crate::number::round;
use crate::program::{STAGE, Trigger};
use crate::text::word;
use crate::value::{Unpacked, Value};

/// Scratch's name for each key that is not a character, then the browser's. Only TurboWarp has those after `enter`.
const NAMED_KEYS: [(&str, &[&str]); 18] = [
    ("space", &[" ", "Spacebar"]),
    ("left arrow", &["ArrowLeft", "Left"]),
    ("up arrow", &["ArrowUp", "Up"]),
    ("right arrow", &["ArrowRight", "Right"]),
    ("down arrow", &["ArrowDown", "Down"]),
    ("enter", &[]),
    ("backspace", &[]),
    ("delete", &[]),
    ("shift", &[]),
    ("control", &[]),
    ("escape", &[]),
    ("caps lock", &["CapsLock"]),
    ("scroll lock", &["ScrollLock"]),
    ("insert", &[]),
    ("home", &[]),
    ("end", &[]),
    ("page up", &["PageUp"]),
    ("page down", &["PageDown"]),
];
const SCRATCH_KEYS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Named(usize),
    /// In upper case.
    Character(char),
}

impl Key {
    fn character(character: char) -> Key {
        let mut upper = character.to_uppercase();
        match (upper.next(), upper.next()) {
            (Some(' '), _) => Key::Named(0),
            (Some(upper), None) => Key::Character(upper),
            _ => Key::Character(character),
        }
    }

    fn from_name(name: &str) -> Option<Key> {
        let is_it =
            |(own, others): &(&str, &[&str])| others.iter().chain([own]).any(|it| it.eq_ignore_ascii_case(name));
        let mut characters = name.chars();
        match (characters.next(), characters.next()) {
            (Some(character), None) => Some(Key::character(character)),
            _ => NAMED_KEYS.iter().position(is_it).map(Key::Named),
        }
    }

    /// A number in the `key pressed?` block may be one of the key codes of Scratch 2.
    fn from_code(code: f64) -> Option<Key> {
        match code {
            32.0 => Some(Key::Named(0)),
            37.0 | 38.0 | 39.0 | 40.0 => Some(Key::Named(code as usize - 36)),
            48.0..=90.0 => Some(Key::Character(char::from(code as u8))),
            _ => None,
        }
    }
}

pub(crate) fn is_key_code(number: f64) -> bool {
    Key::from_code(number).is_some()
}

/// Whether it is Scratch's or the browser's name for a key.
pub fn is_key_name(name: &str) -> bool {
    Key::from_name(name).is_some()
}

/// Whether both are names for one key, as `up arrow` and `ArrowUp` are.
pub fn is_same_key(name: &str, other: &str) -> bool {
    Key::from_name(name).is_some_and(|key| Key::from_name(other) == Some(key))
}

#[derive(Clone, Default)]
pub(crate) struct Input {
    keys: Vec<Key>,
    /// In whole stage units.
    pub mouse_x: f64,
    pub mouse_y: f64,
    pub is_mouse_down: bool,
}

impl Vm {
    fn named_keys(&self) -> &'static [(&'static str, &'static [&'static str])] {
        if self.program.settings.extra_keys { &NAMED_KEYS } else { &NAMED_KEYS[..SCRATCH_KEYS] }
    }

    /// Presses or releases a key, by Scratch's name or the browser's. Returns false if there is no such key.
    pub fn set_key(&mut self, name: &str, is_down: bool) -> bool {
        let Some(key) = Key::from_name(name) else { return false };
        let hat_name = match key {
            Key::Named(index) if index >= self.named_keys().len() => return true,
            Key::Named(index) => NAMED_KEYS[index].0.to_uppercase(),
            Key::Character(character) => character.to_string(),
        };
        self.input.keys.retain(|&held| held != key);
        if is_down {
            self.input.keys.push(key);
            self.fire(&Trigger::Key(hat_name), None);
            self.fire(&Trigger::Key("ANY".to_owned()), None);
        }
        true
    }

    pub(crate) fn is_key_down(&self, which: Value) -> bool {
        if self.input.keys.is_empty() {
            return false;
        }
        if self.symbol(which) == word::ANY {
            return true;
        }
        let by_code = if let Unpacked::Number(code) = which.unpack() { Key::from_code(code) } else { None };
        let key = by_code.or_else(|| {
            self.texts.with_units(which, |units| {
                let is_it =
                    |(name, _): &(&str, _)| name.len() == units.len() && name.encode_utf16().eq(units.iter().copied());
                // Any other text stands for its first letter.
                let first = || Some(Key::character(char::from_u32(u32::from(*units.first()?))?));
                self.named_keys().iter().position(is_it).map(Key::Named).or_else(first)
            })
        });
        key.is_some_and(|key| self.input.keys.contains(&key))
    }

    /// Its position on the stage, and whether its button is down.
    pub fn mouse(&self) -> (f64, f64, bool) {
        (self.input.mouse_x, self.input.mouse_y, self.input.is_mouse_down)
    }

    pub fn set_mouse(&mut self, x: f64, y: f64, is_down: bool) {
        let settings = self.program.settings;
        let (right, top) = (f64::from(settings.width) / 2.0, f64::from(settings.height) / 2.0);
        (self.input.mouse_x, self.input.mouse_y) = (round(x.clamp(-right, right)), round(y.clamp(-top, top)));
        let is_on_stage = x.abs() < right && y.abs() < top;
        if std::mem::replace(&mut self.input.is_mouse_down, is_down) == is_down || !is_on_stage {
            return;
        }
        let picked = self.scene.pick(x, y);
        let clicked = self.targets.alive.iter().copied().find(|&it| Some(self.targets[it].drawable) == picked);
        let clicked = clicked.unwrap_or(STAGE);
        // A draggable sprite is clicked on release, since a press might start a drag.
        if is_down != self.targets[clicked].pose.draggable {
            self.fire(&Trigger::SpriteClicked, Some(clicked));
            self.fire(&Trigger::StageClicked, Some(clicked));
        }
    }
}
