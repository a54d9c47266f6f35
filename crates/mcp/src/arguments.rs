//! Checks arguments against a schema, taking the forms that models and hosts send in place of the right one.

use std::collections::HashMap;

use regex_lite::Regex;
use serde_json::{Map, Number, Value};

use crate::{shorten::clip, suggest};

const MOST_PROBLEMS: usize = 10;
/// Ends the descent through a schema that contains itself.
const LONGEST_PATH: usize = 1000;

pub(crate) type Synonyms = &'static [(&'static str, &'static str)];

/// The arguments in the schema's own types, or all that is wrong with them.
pub(crate) fn conform(
    schema: &Value,
    synonyms: Synonyms,
    arguments: Map<String, Value>,
) -> Result<Map<String, Value>, String> {
    let mut checker = Checker { root: schema, synonyms, problems: Vec::new(), patterns: HashMap::new() };
    let arguments = checker.object(schema, arguments, "");
    if checker.problems.is_empty() { Ok(arguments) } else { Err(checker.problems.join("\n")) }
}

struct Checker<'a> {
    root: &'a Value,
    synonyms: Synonyms,
    problems: Vec<String>,
    /// `None` for a pattern that cannot be compiled, and so is not checked.
    patterns: HashMap<&'a str, Option<Regex>>,
}

impl<'a> Checker<'a> {
    fn resolve(&self, schema: &'a Value) -> &'a Value {
        schema["$ref"].as_str().and_then(|target| self.root.pointer(target.strip_prefix('#')?)).unwrap_or(schema)
    }

    fn report(&mut self, problem: impl FnOnce() -> String) {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(problem());
        }
    }

    /// A synonym that is given beside the name it stands for is left to be reported.
    fn rename_synonyms(&self, properties: &Map<String, Value>, given: &mut Map<String, Value>) {
        let fitting = || {
            let pairs = self.synonyms.iter().copied();
            pairs.filter(|&(synonym, name)| !properties.contains_key(synonym) && properties.contains_key(name))
        };
        for (synonym, name) in fitting() {
            let is_earliest = fitting().find(|pair| pair.0 == synonym) == Some((synonym, name));
            if is_earliest
                && !given.contains_key(name)
                && let Some(value) = given.remove(synonym)
            {
                given.insert(name.to_owned(), value);
            }
        }
    }

    fn object(&mut self, schema: &'a Value, mut given: Map<String, Value>, path: &str) -> Map<String, Value> {
        let properties = schema["properties"].as_object();
        let others = &schema["additionalProperties"];
        let is_closed = properties.is_some() && matches!(others, Value::Null | Value::Bool(false));
        if let Some(properties) = properties.filter(|_| is_closed) {
            self.rename_synonyms(properties, &mut given);
        }
        let path_to = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let mut object = Map::new();
        for (name, value) in given {
            let schema = match properties.and_then(|properties| properties.get(&name)) {
                Some(schema) if is_absent(self.resolve(schema), &value) => continue,
                Some(schema) => schema,
                None if is_closed => {
                    let names = properties.into_iter().flat_map(Map::keys);
                    self.report(|| {
                        format!("Unknown parameter `{}`. {}", clip(&path_to(&name), 80), suggest(&name, names))
                    });
                    continue;
                }
                None => others,
            };
            let value = self.value(schema, value, &path_to(&name));
            object.insert(name, value);
        }
        for name in required(schema).filter(|&name| !object.contains_key(name)) {
            let about = schema["properties"][name]["description"].as_str().unwrap_or_default();
            self.report(|| format!("`{}` is required. {about}", path_to(name)).trim_end().to_owned());
        }
        object
    }

    fn value(&mut self, schema: &'a Value, value: Value, path: &str) -> Value {
        if path.len() > LONGEST_PATH && !schema.is_null() {
            self.report(|| format!("`{}` is nested too deeply.", clip(path, 80)));
            return Value::Null;
        }
        let schema = self.resolve(schema);
        if let Some(forms) = schema["anyOf"].as_array() {
            return self.first_fit(forms, value, path);
        }
        let Some(kind) = schema["type"].as_str() else { return value };
        match coerce(kind, schema, value) {
            Ok(Value::Object(object)) => self.object(schema, object, path).into(),
            Ok(Value::Array(items)) => {
                self.check_length(items.len(), [&schema["minItems"], &schema["maxItems"]], "items", path);
                (items.into_iter().enumerate())
                    .map(|(index, item)| self.value(&schema["items"], item, &format!("{path}[{index}]")))
                    .collect()
            }
            Ok(value) => {
                self.check_range(schema, &value, path);
                if let Some(text) = value.as_str() {
                    self.check_text(schema, text, path);
                }
                value
            }
            Err(found) => {
                let article = if kind.starts_with(['a', 'i', 'o']) { "an" } else { "a" };
                self.report(|| format!("`{path}` must be {article} {kind}, not {found}."));
                Value::Null
            }
        }
    }

    /// The value's own type picks among the forms, since coercion would make several fit.
    fn first_fit(&mut self, forms: &'a [Value], value: Value, path: &str) -> Value {
        let forms: Vec<_> = forms.iter().map(|form| self.resolve(form)).collect();
        let (earlier, mut fits, mut nearest) = (std::mem::take(&mut self.problems), None, None);
        for form in forms.iter().filter(|form| form["type"].as_str().is_none_or(|kind| is_a(kind, &value))) {
            let conformed = self.value(form, value.clone(), path);
            if self.problems.is_empty() {
                fits = Some(conformed);
                break;
            }
            nearest = self.problems.drain(..).next();
        }
        self.problems = earlier;
        fits.unwrap_or_else(|| {
            let kinds: Vec<_> = forms.iter().filter_map(|form| form["type"].as_str()).collect();
            let wrong_type = || format!("`{path}` must be one of {}, not {}.", kinds.join(", "), show(&value));
            self.report(|| nearest.unwrap_or_else(wrong_type));
            Value::Null
        })
    }

    fn check_text(&mut self, schema: &'a Value, text: &str, path: &str) {
        if let Some(pattern) = schema["pattern"].as_str()
            && let Some(regex) = self.patterns.entry(pattern).or_insert_with(|| Regex::new(pattern).ok())
            && !regex.is_match(text)
        {
            self.report(|| format!("`{path}` must match {pattern}, and {} does not.", show(&text.into())));
        } else {
            self.check_length(text.chars().count(), [&schema["minLength"], &schema["maxLength"]], "characters", path);
        }
    }

    fn check_length(&mut self, length: usize, [least, most]: [&Value; 2], unit: &str, path: &str) {
        if least.as_u64().is_some_and(|least| (length as u64) < least) {
            self.report(|| format!("`{path}` must have at least {least} {unit}, not {length}."));
        }
        if most.as_u64().is_some_and(|most| length as u64 > most) {
            self.report(|| format!("`{path}` must have at most {most} {unit}, not {length}."));
        }
    }

    fn check_range(&mut self, schema: &Value, value: &Value, path: &str) {
        let is_value = |choice: &Value| choice == value || (choice.is_number() && choice.as_f64() == value.as_f64());
        if let Some(choices) = schema["enum"].as_array().filter(|choices| !choices.iter().any(is_value)) {
            let advice = || suggest(&text_of(value), choices.iter().map(text_of));
            self.report(|| format!("`{path}` cannot be {}. {}", show(value), advice()));
        }
        let Some(number) = value.as_f64() else { return };
        if let Some(least) = schema["minimum"].as_f64().filter(|&least| number < least) {
            self.report(|| format!("`{path}` must be at least {least}, not {value}."));
        }
        if let Some(most) = schema["maximum"].as_f64().filter(|&most| number > most) {
            self.report(|| format!("`{path}` must be at most {most}, not {value}."));
        }
        if let Some(bound) = schema["exclusiveMinimum"].as_f64().filter(|&bound| number <= bound) {
            self.report(|| format!("`{path}` must be more than {bound}, not {value}."));
        }
        if let Some(bound) = schema["exclusiveMaximum"].as_f64().filter(|&bound| number >= bound) {
            self.report(|| format!("`{path}` must be less than {bound}, not {value}."));
        }
    }
}

fn is_a(kind: &str, value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(_) => kind == "boolean",
        Value::Number(_) => matches!(kind, "number" | "integer"),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Null means "not given", and so does empty text wherever it could not be a value.
fn is_absent(schema: &Value, value: &Value) -> bool {
    let takes_empty_text = match schema["enum"].as_array() {
        Some(choices) => choices.iter().any(|choice| choice == ""),
        None => schema["type"].as_str().is_none_or(|kind| kind == "string"),
    };
    value.is_null() || (value == "" && !takes_empty_text)
}

/// The value as a `kind`, or a description of what it is instead.
fn coerce(kind: &str, schema: &Value, value: Value) -> Result<Value, String> {
    let value = match value {
        Value::String(text) if matches!(kind, "array" | "object") && looks_like_json(&text) => {
            serde_json::from_str(&text).map_err(|error| format!("broken JSON ({error})"))?
        }
        value => value,
    };
    let coerced = match (kind, &value) {
        ("integer", Value::Number(number)) => whole(number),
        _ if is_a(kind, &value) => return Ok(value),
        (_, Value::Null) => None,
        ("array", _) => return Ok(Value::Array(vec![value])),
        ("string", Value::Number(number)) => Some(whole(number).unwrap_or(value.clone()).to_string().into()),
        ("string", Value::Bool(flag)) => Some(flag.to_string().into()),
        ("integer", Value::String(text)) => text.trim().parse().ok().and_then(|number| whole(&number)),
        ("number", Value::String(text)) => text.trim().parse().ok().map(Value::Number),
        ("boolean", Value::String(text)) => text.trim().to_ascii_lowercase().parse().ok().map(Value::Bool),
        ("object", Value::String(_) | Value::Number(_)) => {
            sole_name(schema).map(|name| Map::from_iter([(name.to_owned(), value.clone())]).into())
        }
        _ => None,
    };
    coerced.ok_or_else(|| show(&value))
}

/// A bracket alone is a character, such as the name of a key.
fn looks_like_json(text: &str) -> bool {
    let text = text.trim();
    text.len() > 1 && text.starts_with(['[', '{'])
}

/// An object that needs nothing but one string may be given as that string.
fn sole_name(schema: &Value) -> Option<&str> {
    let mut names = required(schema);
    names.next().filter(|&name| names.next().is_none() && schema["properties"][name]["type"] == "string")
}

fn whole(number: &Number) -> Option<Value> {
    const LARGEST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    if !number.is_f64() {
        return Some(number.clone().into());
    }
    number
        .as_f64()
        .filter(|float| float.fract() == 0.0 && float.abs() <= LARGEST_EXACT)
        .map(|float| (float as i64).into())
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn show(value: &Value) -> String {
    clip(&value.to_string(), 80).into_owned()
}
