//! Flat schemas from Rust types. Hosts reject `$ref`, `oneOf`, `anyOf`, `allOf`, type arrays and arrays without `items`.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

/// The schema that arguments are checked against. A part with no `type` takes any value.
pub(crate) fn of<A: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = flatten(generator.into_root_schema_for::<A>().to_value());
    schema.shift_remove("description");
    schema.entry("properties").or_insert(json!({}));
    Value::Object(schema)
}

fn flatten(schema: Value) -> Map<String, Value> {
    let mut flat = Map::new();
    let Value::Object(schema) = schema else { return flat };
    for (key, value) in schema {
        let value = match (key.as_str(), value) {
            ("anyOf" | "oneOf", Value::Array(choices)) => {
                for (key, value) in merge(choices) {
                    flat.entry(key).or_insert(value);
                }
                continue;
            }
            ("const", value) => {
                flat.insert("enum".into(), json!([value]));
                continue;
            }
            ("type", Value::Array(mut types)) => {
                types.retain(|name| name != "null");
                let Ok([only]) = <[Value; 1]>::try_from(types) else { continue };
                only
            }
            ("enum", Value::Array(values)) => values.into_iter().filter(|value| !value.is_null()).collect(),
            ("properties", Value::Object(properties)) => {
                Value::Object(properties.into_iter().map(|(name, schema)| (name, flatten(schema).into())).collect())
            }
            ("items", schema) | ("additionalProperties", schema @ Value::Object(_)) => flatten(schema).into(),
            ("description", Value::String(text)) => text.replace('\n', " ").into(),
            ("default", Value::Null) | ("additionalProperties", Value::Bool(false)) => continue,
            ("type" | "required" | "default" | "minimum" | "maximum" | "additionalProperties", value) => value,
            _ => continue,
        };
        flat.insert(key, value);
    }
    flat
}

/// One schema for an `Option` or an enum of names. Other unions take any value, and serde decides.
fn merge(choices: Vec<Value>) -> Map<String, Value> {
    let mut choices: Vec<_> = choices.into_iter().filter(|choice| choice["type"] != "null").map(flatten).collect();
    if choices.len() == 1 {
        return choices.remove(0);
    }
    let names: Option<Vec<_>> = choices.iter().map(|choice| choice.get("enum")?.as_array().cloned()).collect();
    let Some(names) = names else { return Map::new() };
    Map::from_iter([("type".into(), "string".into()), ("enum".into(), names.concat().into())])
}

/// The schema as clients see it, where every part has a type.
pub(crate) fn listed(schema: Value) -> Map<String, Value> {
    let mut schema = if let Value::Object(schema) = schema { schema } else { Map::new() };
    if schema.entry("type").or_insert("string".into()) == "array" {
        let items = schema.entry("items").or_insert(Value::Null);
        *items = listed(items.take()).into();
    }
    for property in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut) {
        *property = listed(property.take()).into();
    }
    schema
}
