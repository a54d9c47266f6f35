//! The `.spy` file: JSON in which each block holds the one that follows it.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor},
    ser::SerializeMap,
};
use serde_json::{Map, Value, value::RawValue};

use crate::{
    Error,
    limits::MAX_JSON_DEPTH,
    model::{Block, Input, Project, Script, Tab, is_default},
};

impl Project {
    pub fn from_json(text: &str) -> Result<Project, Error> {
        read_project(text.trim_start_matches('\u{feff}')).map_err(|error| Error::Format(error.to_string()))
    }

    /// Not indented, since the indentation would grow with the square of a script's length.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is text") + "\n"
    }
}

fn read_project(text: &str) -> serde_json::Result<Project> {
    let mut root = object(Nested(1).deserialize(serde_json::from_str::<&RawValue>(text)?)?, "the file")?;
    if !root.is_empty() && !["app", "files", "variables", "lists"].iter().any(|key| root.contains_key(*key)) {
        return Err(de::Error::custom("it has none of the keys of one, such as \"files\""));
    }
    let tabs = array(root.shift_remove("files"))?;
    let mut project = Project::deserialize(Value::Object(root))?;
    for tab in tabs {
        let mut tab = object(tab, "a tab")?;
        let scripts = array(tab.shift_remove("scripts"))?;
        tab.entry("name").or_insert("main".into());
        let mut tab = Tab::deserialize(Value::Object(tab))?;
        for script in scripts {
            let position = (script["x"].as_f64().unwrap_or(0.0), script["y"].as_f64().unwrap_or(0.0));
            let blocks = read_stack(script)?;
            tab.scripts.extend((!blocks.is_empty()).then_some(Script { position, blocks }));
        }
        project.tabs.push(tab);
    }
    if project.tabs.is_empty() {
        project.tabs.push(Tab::named("main"));
    }
    Ok(project)
}

fn read_stack(mut next: Value) -> serde_json::Result<Vec<Block>> {
    let mut blocks = Vec::new();
    while !next.is_null() && !next.as_object().is_some_and(Map::is_empty) {
        let mut block = Block::new("?");
        for (key, value) in object(next.take(), "a block")? {
            match key.as_str() {
                _ if value.is_null() => {}
                "x" | "y" => {}
                "next" => next = value,
                "spec" => block.spec = text(value),
                "id" => block.id = text(value),
                "style" => block.style = serde_json::from_value(value)?,
                "fields" => block.fields = object(value, &key)?.into_iter().map(|(k, v)| (k, text(v))).collect(),
                "branches" => {
                    block.branches = array(Some(value))?.into_iter().map(read_stack).collect::<Result<_, _>>()?
                }
                "values" => {
                    for (slot, mut value) in object(value, &key)? {
                        let input = match value.get_mut("__block__") {
                            Some(inner) => read_stack(inner.take())?.into_iter().next().map(Input::from),
                            None => Some(Input::Text(text(value))),
                        };
                        block.values.extend(input.map(|input| (slot, input)));
                    }
                }
                _ => block.other.push((key, value)),
            }
        }
        blocks.push(block);
    }
    Ok(blocks)
}

fn object(value: Value, what: &str) -> serde_json::Result<Map<String, Value>> {
    if let Value::Object(map) = value { Ok(map) } else { Err(de::Error::custom(format!("{what} is not an object"))) }
}

fn array(value: Option<Value>) -> serde_json::Result<Vec<Value>> {
    match value {
        Some(Value::Array(items)) => Ok(items),
        None | Some(Value::Null) => Ok(Vec::new()),
        Some(_) => Err(de::Error::custom("\"files\", \"scripts\" and \"branches\" must be arrays")),
    }
}

/// As Python's `str` would give it.
fn text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        Value::Bool(flag) => if flag { "True" } else { "False" }.to_owned(),
        other => other.to_string(),
    }
}

/// A JSON value at some depth. serde_json stops at 128 levels, so every hundredth is handed to a fresh parser.
#[derive(Clone, Copy)]
struct Nested(usize);

impl<'de> DeserializeSeed<'de> for Nested {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        if self.0 > MAX_JSON_DEPTH {
            return Err(de::Error::custom(format!("it nests more than {MAX_JSON_DEPTH} deep")));
        }
        if !self.0.is_multiple_of(100) {
            return parser.deserialize_any(self);
        }
        <&RawValue>::deserialize(parser)?.deserialize_any(self).map_err(de::Error::custom)
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        })*
    };
}

impl<'de> Visitor<'de> for Nested {
    type Value = Value;

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(Nested(self.0 + 1)).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = entries.next_key()? {
            map.insert(key, entries.next_value_seed(Nested(self.0 + 1))?);
        }
        Ok(Value::Object(map))
    }
}

/// Blocks in the linked form, with a position if they are a whole script.
struct Linked<'a>(&'a [Block], Option<(f64, f64)>);

struct Pairs<'a, T>(&'a [(String, T)]);

impl Serialize for Linked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [block, rest @ ..] = self.0 else { return serializer.serialize_none() };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("spec", &block.spec)?;
        map.serialize_entry("id", &block.id)?;
        if let Some((x, y)) = self.1 {
            map.serialize_entry("x", &x)?;
            map.serialize_entry("y", &y)?;
        }
        if !block.values.is_empty() {
            map.serialize_entry("values", &Pairs(&block.values))?;
        }
        if !block.fields.is_empty() {
            map.serialize_entry("fields", &Pairs(&block.fields))?;
        }
        if !is_default(&block.style) {
            map.serialize_entry("style", &block.style)?;
        }
        block.other.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        if !block.branches.is_empty() {
            map.serialize_entry(
                "branches",
                &block.branches.iter().map(|stack| Linked(stack, None)).collect::<Vec<_>>(),
            )?;
        }
        if !rest.is_empty() {
            map.serialize_entry("next", &Linked(rest, None))?;
        }
        map.end()
    }
}

impl<T: Serialize> Serialize for Pairs<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl Serialize for Script {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Linked(&self.blocks, Some(self.position)).serialize(serializer)
    }
}

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Input::Text(text) => serializer.serialize_str(text),
            Input::Block(block) => serializer.collect_map([("__block__", Linked(std::slice::from_ref(block), None))]),
        }
    }
}
