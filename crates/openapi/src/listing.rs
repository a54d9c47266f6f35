//! The short, flat schema that a tool is listed with.

use serde_json::{Map, Value, json};

use crate::{Mode, schema::Definitions, spec::Operation};

pub(crate) const SCHEMA_URI: &str = "assimilate://schemas/";
/// A tool's objects are opened as deeply as fits in this many bytes. Its own arguments are always listed.
const ROOM: usize = 3500;
const DEEPEST: usize = 3;
const DEEPEST_ARRAY: usize = 4;

pub(crate) fn summary(operation: &Operation, definitions: &Definitions, mode: Mode) -> Value {
    let mut schema = operation.schema.clone();
    if let Some(arguments) = schema["properties"].as_object_mut() {
        arguments.retain(|name, _| mode.forbids(operation, name).is_none());
    }
    let to_depth = |depth| {
        let mut flattener = Flattener { definitions, is_cut: false };
        let mut flat = flattener.flatten(&schema, depth, 0);
        if flattener.is_cut {
            flat["description"] = format!("Cut short. The whole schema is {SCHEMA_URI}{}", operation.name).into();
        }
        flat
    };
    let fitting = (2..=DEEPEST).map(to_depth).take_while(|flat| flat.to_string().len() <= ROOM).last();
    fitting.unwrap_or_else(|| to_depth(1))
}

struct Flattener<'a> {
    definitions: &'a Definitions,
    is_cut: bool,
}

impl Flattener<'_> {
    /// Opens `depth` levels of objects. `arrays` counts the arrays directly around this schema.
    fn flatten(&mut self, schema: &Value, depth: usize, arrays: usize) -> Value {
        let schema = self.definitions.resolve(schema);
        let mut flat = json!({"type": schema["type"].as_str().unwrap_or("string")});
        for key in ["description", "enum", "minimum", "maximum"] {
            if let Some(value) = schema.get(key) {
                flat[key] = value.clone();
            }
        }
        if let Some(forms) = schema["anyOf"].as_array() {
            self.is_cut = true;
            let kinds: Vec<_> =
                forms.iter().filter_map(|form| self.definitions.resolve(form)["type"].as_str()).collect();
            add_note(&mut flat, &format!("Takes: {}.", kinds.join(", ")));
        }
        if schema["type"] == "array" && arrays < DEEPEST_ARRAY {
            flat["items"] = self.flatten(&schema["items"], depth, arrays + 1);
        }
        let Some(properties) = schema["properties"].as_object() else { return flat };
        if depth == 0 {
            self.is_cut = true;
            let keys: Vec<_> = properties.keys().map(String::as_str).collect();
            add_note(&mut flat, &format!("Keys: {}.", keys.join(", ")));
            return flat;
        }
        let opened = properties.iter().map(|(name, property)| (name.clone(), self.flatten(property, depth - 1, 0)));
        flat["properties"] = opened.collect::<Map<_, _>>().into();
        if let Some(required) = schema.get("required") {
            flat["required"] = required.clone();
        }
        flat
    }
}

fn add_note(schema: &mut Value, note: &str) {
    let about = schema["description"].as_str().map(|about| format!("{}. {note}", about.trim_end_matches('.')));
    schema["description"] = about.as_deref().unwrap_or(note).into();
}
