//! Python's types, and the blocks that give a value.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Type {
    /// Nothing has been seen to flow here yet.
    #[default]
    Unknown,
    Int,
    Float,
    /// An int or a float. A float is then held as Python prints it, which Scratch still reads as a number.
    Number,
    Text,
    /// A condition, or the text `True` or `False`.
    Bool,
    None,
    /// Several of these, each held as Python prints it.
    Any,
}

impl Type {
    pub fn join(self, other: Type) -> Type {
        match (self, other) {
            (Type::Unknown, known) | (known, Type::Unknown) => known,
            _ if self == other => self,
            _ if self.is_numeric() && other.is_numeric() => Type::Number,
            _ => Type::Any,
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Type::Unknown | Type::Int | Type::Float | Type::Number)
    }

    pub fn is(self, other: Type) -> bool {
        self == other || self == Type::Unknown
    }

    pub fn describe(self) -> &'static str {
        match self {
            Type::Int => "an int",
            Type::Float => "a float",
            Type::Number => "an int or float",
            Type::Text => "text",
            Type::Bool => "a bool",
            Type::None => "None",
            Type::Unknown | Type::Any => "a value whose type varies",
        }
    }
}

#[derive(Clone)]
pub struct Value {
    /// One scratchblocks input, in its brackets.
    pub code: String,
    pub kind: Type,
}

impl Value {
    pub fn new(code: impl Into<String>, kind: Type) -> Value {
        Value { code: code.into(), kind }
    }

    pub fn condition(code: String) -> Value {
        Value::new(code, Type::Bool)
    }

    pub fn int(number: i64) -> Value {
        Value::new(format!("({number})"), Type::Int)
    }

    pub fn none() -> Value {
        Value::new("[None]", Type::None)
    }

    pub fn text(text: &str) -> Value {
        let mut code = String::from("[");
        for c in text.chars() {
            match c {
                '\\' | '[' | ']' | '#' => code.extend(['\\', c]),
                // At the end it would make a menu.
                'v' if code.ends_with(' ') => code += "\\v",
                _ if c.is_control() => code.extend(c.escape_unicode()),
                _ => code.push(c),
            }
        }
        Value::new(code + "]", Type::Text)
    }

    pub fn variable(name: &str, kind: Type) -> Value {
        Value::new(format!("({name} :: variables)"), kind)
    }

    pub fn joined(parts: &[Value]) -> Value {
        match parts {
            [] => Value::text(""),
            [only] => only.clone(),
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                Value::new(format!("(join {} {})", Value::joined(left).code, Value::joined(right).code), Type::Text)
            }
        }
    }

    pub fn is_condition(&self) -> bool {
        self.code.starts_with('<')
    }

    pub fn number(&self) -> Option<f64> {
        self.code
            .strip_prefix('(')?
            .strip_suffix(')')
            .filter(|digits| digits.ends_with(|c: char| c.is_ascii_digit()))?
            .parse()
            .ok()
    }

    pub fn is_literal(&self) -> bool {
        self.code.starts_with('[') || self.number().is_some()
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.code)
    }
}
