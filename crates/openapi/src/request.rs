//! Checked arguments as an HTTP request, which is certain to reach its own route.

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::Method;
use serde_json::{Map, Value};

use crate::spec::{Body, Operation, Parameter, Spec, WHOLE_BODY};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const LONGEST_PATH_VALUE: usize = 1024;

pub(crate) struct Request {
    pub method: Method,
    /// The path and query, escaped.
    pub target: String,
    pub body: Option<Value>,
}

impl Request {
    pub fn new(spec: &Spec, operation: &Operation, mut arguments: Map<String, Value>) -> Result<Self> {
        let mut target = operation.path.clone();
        for parameter in &operation.path_parameters {
            let Parameter { name, argument } = parameter;
            let value = text(&arguments.shift_remove(argument).with_context(|| format!("`{argument}` is required."))?);
            check_path_value(parameter, &value)?;
            check_route(spec, operation, parameter, &value)?;
            target = target.replace(&format!("{{{name}}}"), &escape(&value));
        }
        let mut query = Vec::new();
        for Parameter { name, argument } in &operation.query_parameters {
            let values = match arguments.shift_remove(argument) {
                Some(Value::Array(values)) => values,
                value => value.into_iter().filter(|value| value != "").collect(),
            };
            query.extend(values.iter().map(|value| format!("{}={}", escape(name), escape(&text(value)))));
        }
        if !query.is_empty() {
            target = format!("{target}?{}", query.join("&"));
        }
        let body = match &operation.body {
            None => None,
            Some(Body::Whole) => arguments.shift_remove(WHOLE_BODY),
            Some(Body::Spread { is_required: false, .. }) if arguments.is_empty() => None,
            Some(Body::Spread { required_keys, .. }) => {
                if let Some(missing) = required_keys.iter().find(|&key| !arguments.contains_key(key)) {
                    bail!("`{missing}` is required along with the other settings.");
                }
                Some(arguments.into())
            }
        };
        Ok(Self { method: operation.method.clone(), target, body })
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

fn check_path_value(Parameter { name, argument }: &Parameter, value: &str) -> Result<()> {
    ensure!(value.len() <= LONGEST_PATH_VALUE, "`{argument}` is longer than {LONGEST_PATH_VALUE} bytes.");
    // Escaping is not enough, since a server may decode a path before routing it, or decode it twice.
    let decoded = percent_decode_str(value).decode_utf8_lossy();
    let plain = decoded.trim();
    ensure!(!plain.is_empty(), "`{argument}` is empty. Get its value from a get_ tool.");
    let is_template = plain.contains(['{', '}'])
        || (plain.starts_with('<') && plain.ends_with('>'))
        || plain.strip_prefix([':', '$']).is_some_and(|rest| rest == name);
    ensure!(!is_template, "`{argument}` is a placeholder, {value:?}. Get its real value from a get_ tool.");
    let is_route = decoded.contains(|c: char| matches!(c, '/' | '\\') || c.is_control()) || matches!(plain, "." | "..");
    ensure!(!is_route, "`{argument}` cannot be {value:?}, which could reach another route. Give one name or id.");
    Ok(())
}

/// Refuses a word such as `current` or `new` where another route has it in place of this variable.
fn check_route(spec: &Spec, operation: &Operation, parameter: &Parameter, value: &str) -> Result<()> {
    let (variable, decoded) = (format!("{{{}}}", parameter.name), percent_decode_str(value).decode_utf8_lossy());
    let is_rival = |path: &str| {
        (operation.path.split('/').zip(path.split('/')))
            .take_while(|(ours, theirs)| ours == theirs || ours.contains('{') || theirs.contains('{'))
            .any(|(ours, theirs)| ours == variable && theirs.eq_ignore_ascii_case(decoded.trim()))
    };
    let Some(rival) = spec.paths.iter().find(|path| is_rival(path)) else { return Ok(()) };
    let meant = operation.path.replace(&variable, value);
    let tool = spec.operations.iter().find(|other| other.method == operation.method && other.path == meant);
    let advice = tool.map_or("Give a real id".to_owned(), |tool| format!("Give a real id, or call {}", tool.name));
    bail!("`{}` cannot be {value:?}, which belongs to another route, {rival}. {advice}.", parameter.argument)
}
