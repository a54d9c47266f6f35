//! The spec's schemas as plain JSON Schema, with their mistakes repaired.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

const DEFINITIONS: &str = "#/$defs/";
const LONGEST_CHAIN: usize = 32;
const DEEPEST: usize = 256;
const MOST_SCHEMAS: usize = 1_000_000;

/// Follows `$ref`s to what they name, and gives the last of them too.
pub(crate) fn follow<'a>(document: &'a Value, mut value: &'a Value) -> Result<(&'a Value, Option<&'a str>)> {
    let mut last = None;
    for _ in 0..LONGEST_CHAIN {
        let Some(target) = value["$ref"].as_str() else { return Ok((value, last)) };
        let found = target.strip_prefix('#').and_then(|pointer| document.pointer(pointer));
        value = found.with_context(|| format!("the $ref `{target}` names nothing in this file"))?;
        last = Some(target);
    }
    bail!("the $ref `{}` leads back to itself", last.unwrap_or_default())
}

/// The schemas that others refer to, by name. None is itself a reference.
#[derive(Default)]
pub(crate) struct Definitions(Map<String, Value>);

impl Definitions {
    pub fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        name_in(schema).and_then(|name| self.0.get(name)).unwrap_or(schema)
    }

    /// `schema` with the definitions that it needs.
    pub fn attach(&self, mut schema: Value) -> Value {
        let (mut needed, mut pending) = (Map::new(), vec![&schema]);
        while let Some(value) = pending.pop() {
            if let Some((name, definition)) = name_in(value).and_then(|name| self.0.get_key_value(name))
                && !needed.contains_key(name)
            {
                needed.insert(name.clone(), definition.clone());
                pending.push(definition);
            }
            pending.extend(value.as_object().into_iter().flat_map(Map::values));
            pending.extend(value.as_array().into_iter().flatten());
        }
        if !needed.is_empty() {
            schema["$defs"] = needed.into();
        }
        schema
    }
}

fn name_in(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix(DEFINITIONS)
}

/// Converts the schemas of one document.
pub(crate) struct Converter<'a> {
    pub document: &'a Value,
    pub definitions: Definitions,
    depth: usize,
    count: usize,
}

impl<'a> Converter<'a> {
    pub fn new(document: &'a Value) -> Self {
        Self { document, definitions: Definitions::default(), depth: 0, count: 0 }
    }

    pub fn convert(&mut self, schema: &'a Value) -> Result<Value> {
        ensure!(self.depth < DEEPEST, "its schemas nest more than {DEEPEST} deep");
        ensure!(self.count < MOST_SCHEMAS, "it expands to more than {MOST_SCHEMAS} schemas");
        (self.depth, self.count) = (self.depth + 1, self.count + 1);
        let converted = match follow(self.document, schema)? {
            (target, Some(pointer)) => {
                let name = pointer.trim_start_matches("#/components/schemas/").replace(['#', '/', '~'], ".");
                if !self.definitions.0.contains_key(&name) {
                    // Held in advance, for a schema that contains itself.
                    self.definitions.0.insert(name.clone(), Value::Null);
                    self.definitions.0[&name] = self.convert(target)?;
                }
                json!({"$ref": format!("{DEFINITIONS}{name}")})
            }
            (schema, None) => self.keywords(schema)?,
        };
        self.depth -= 1;
        Ok(converted)
    }

    fn keywords(&mut self, schema: &'a Value) -> Result<Value> {
        let mut plain = json!({});
        for (key, value) in schema.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("properties", Value::Object(properties)) => {
                    for (name, property) in properties {
                        plain[key][name] = self.convert(property)?;
                    }
                }
                ("items" | "additionalProperties", Value::Object(_)) => plain[key] = self.convert(value)?,
                ("oneOf" | "anyOf", Value::Array(forms)) => {
                    plain["anyOf"] = forms.iter().map(|form| self.convert(form)).collect::<Result<_>>()?;
                }
                ("type", Value::Array(kinds)) => {
                    match kinds.iter().filter(|&kind| kind != "null").collect::<Vec<_>>()[..] {
                        [kind] => plain[key] = kind.clone(),
                        ref kinds => plain["anyOf"] = kinds.iter().map(|kind| json!({"type": kind})).collect(),
                    }
                }
                ("const", _) => plain["enum"] = json!([value]),
                ("exclusiveMinimum", Value::Bool(true)) => plain[key] = schema["minimum"].clone(),
                ("exclusiveMaximum", Value::Bool(true)) => plain[key] = schema["maximum"].clone(),
                ("description", Value::String(text)) => plain[key] = one_line(text).into(),
                ("type" | "pattern", Value::String(_))
                | ("enum" | "required", Value::Array(_))
                | ("additionalProperties", Value::Bool(_))
                | ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", Value::Number(_))
                | ("minLength" | "maxLength" | "minItems" | "maxItems", Value::Number(_)) => plain[key] = value.clone(),
                _ => {}
            }
        }
        for part in schema["allOf"].as_array().into_iter().flatten() {
            merge(&mut plain, self.convert(follow(self.document, part)?.0)?);
        }
        infer_type(&mut plain);
        lift_misplaced_keywords(&mut plain);
        // An `allOf` may yet define what this part requires.
        if schema["properties"].is_object() {
            drop_impossible_requirements(&mut plain);
        }
        Ok(plain)
    }
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn merge(whole: &mut Value, part: Value) {
    let Value::Object(part) = part else { return };
    for (key, value) in part {
        match (&mut whole[&key], value) {
            (Value::Object(old), Value::Object(new)) if key == "properties" => old.extend(new),
            (Value::Array(old), Value::Array(new)) if key == "required" => old.extend(new),
            (old @ Value::Null, new) => *old = new,
            _ => {}
        }
    }
}

fn infer_type(schema: &mut Value) {
    let kind = match schema["enum"].as_array() {
        _ if schema.get("type").is_some() => return,
        Some(values) if values.iter().all(Value::is_string) => "string",
        Some(values) if values.iter().all(Value::is_number) => "number",
        Some(values) => {
            let kinds = ["string", "number", "boolean"];
            schema["anyOf"] = kinds.iter().map(|kind| json!({"type": kind, "enum": values})).collect();
            return;
        }
        None if schema.get("properties").is_some() => "object",
        None if schema.get("items").is_some() => "array",
        None => return,
    };
    schema["type"] = kind.into();
}

/// An object's keywords, indented too far, end up in its last property, where they mean nothing.
fn lift_misplaced_keywords(schema: &mut Value) {
    let mut lifted = Map::new();
    for property in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut) {
        if property["type"].as_str().is_some_and(|kind| kind != "object")
            && let Some(property) = property.as_object_mut()
        {
            lifted.extend(
                ["required", "additionalProperties"].iter().filter_map(|&key| property.shift_remove_entry(key)),
            );
        }
    }
    merge(schema, lifted.into());
}

/// Nobody can know what to send for a key that is required but not defined. It becomes optional, and takes anything.
fn drop_impossible_requirements(schema: &mut Value) {
    let Some(required) = schema["required"].as_array() else { return };
    let names = required.iter().filter_map(Value::as_str).map(str::to_owned);
    let (defined, undefined): (Vec<_>, Vec<_>) = names.partition(|name| schema["properties"].get(name).is_some());
    schema["required"] = defined.into();
    for name in undefined {
        schema["properties"][name] = json!({"description": "Not defined by the API. Leave it out."});
    }
}
