//! The program's own texts, each stored once, so that a name can be recognised by its handle.

use greenflag_sb3::tree::Scalar;
use rustc_hash::FxHashMap;

use super::{LETTERS, Texts};
use crate::value::Value;

macro_rules! words {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Order { $($name,)* }
        const WORDS: &[&str] = &[$($text,)*];

        /// Texts that blocks give a meaning to. They have the same handles in every program.
        pub(crate) mod word {
            use super::{LETTERS, Order, Value};
            $(pub const $name: Value = Value::text(LETTERS + Order::$name as u32);)*
        }
    };
}

words! {
    EMPTY = "",
    TRUE = "true",
    FALSE = "false",
    UNDEFINED = "undefined",
    ALL = "all",
    ANY = "any",
    LAST = "last",
    RANDOM = "random",
    EDGE = "_edge_",
    MOUSE = "_mouse_",
    MYSELF = "_myself_",
    RANDOM_PLACE = "_random_",
    STAGE = "_stage_",
    NEXT_COSTUME = "next costume",
    PREVIOUS_COSTUME = "previous costume",
    NEXT_BACKDROP = "next backdrop",
    PREVIOUS_BACKDROP = "previous backdrop",
    RANDOM_BACKDROP = "random backdrop",
    COLOR = "color",
    SATURATION = "saturation",
    BRIGHTNESS = "brightness",
    TRANSPARENCY = "transparency",
    X_POSITION = "x position",
    Y_POSITION = "y position",
    DIRECTION = "direction",
    COSTUME_NUMBER = "costume #",
    COSTUME_NAME = "costume name",
    BACKGROUND_NUMBER = "background #",
    BACKDROP_NUMBER = "backdrop #",
    BACKDROP_NAME = "backdrop name",
    SIZE = "size",
    VOLUME = "volume",
    ENGLISH = "English",
}

pub(crate) struct Symbols {
    /// What every VM's heap starts as.
    pub texts: Texts,
    handles: FxHashMap<Box<[u16]>, Value>,
}

impl Symbols {
    pub fn new() -> Symbols {
        let mut symbols = Symbols { texts: Texts::default(), handles: FxHashMap::default() };
        for unit in 0..LETTERS as u16 {
            symbols.texts.add(&[unit]);
        }
        for word in WORDS {
            symbols.add(word.encode_utf16().collect());
        }
        symbols
    }

    pub fn intern(&mut self, text: &str) -> Value {
        let units = greenflag_sb3::text::to_utf16(text);
        self.find(&units).unwrap_or_else(|| self.add(units))
    }

    fn add(&mut self, units: Vec<u16>) -> Value {
        let value = self.texts.add(&units);
        self.handles.insert(units.into(), value);
        value
    }

    pub fn intern_scalar(&mut self, scalar: &Scalar) -> Value {
        match scalar {
            Scalar::Text(text) => self.intern(text),
            Scalar::Number(number) => Value::from(*number),
            Scalar::Bool(truth) => Value::from(*truth),
        }
    }

    fn find(&self, units: &[u16]) -> Option<Value> {
        match units {
            [] => Some(word::EMPTY),
            [unit] if u32::from(*unit) < LETTERS => Some(Value::text(u32::from(*unit))),
            _ => self.handles.get(units).copied(),
        }
    }

    /// The program's handle for a value's text, or the value itself if the program has no such text.
    #[inline]
    pub fn canonical(&self, texts: &Texts, value: Value) -> Value {
        match value.as_text() {
            Some(handle) if texts.is_permanent(handle) => value,
            _ => texts.with_units(value, |units| self.find(units)).unwrap_or(value),
        }
    }
}
