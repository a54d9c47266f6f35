//! The operations of an OpenAPI 3 file.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Map, Value, json};

use crate::{
    schema::{Converter, Definitions, follow, one_line},
    source,
};

/// The argument that holds a body with no named keys.
pub(crate) const WHOLE_BODY: &str = "body";
const METHODS: [&str; 8] = ["get", "put", "post", "delete", "patch", "head", "options", "trace"];
const LONGEST_NAME: usize = 64;

/// An OpenAPI file, reduced to what calls need.
pub struct Spec {
    pub(crate) server: Option<String>,
    /// Every route, including those with no tool.
    pub(crate) paths: Vec<String>,
    pub(crate) operations: Vec<Arc<Operation>>,
    pub(crate) definitions: Definitions,
    warnings: Vec<String>,
}

pub(crate) struct Operation {
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub method: Method,
    pub path: String,
    pub path_parameters: Vec<Parameter>,
    pub query_parameters: Vec<Parameter>,
    pub body: Option<Body>,
    /// All the tool's arguments, as one object.
    pub schema: Value,
}

pub(crate) struct Parameter {
    pub name: String,
    /// The same as `name`, unless the body has a key of that name.
    pub argument: String,
}

pub(crate) enum Body {
    /// An object whose keys are arguments.
    Spread { is_required: bool, required_keys: Vec<String> },
    /// The argument [`WHOLE_BODY`].
    Whole,
}

impl Operation {
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
    }
}

impl Spec {
    /// Reads the YAML or JSON at a path or URL. With none, reads Assimilate's pinned file, downloading it only once.
    pub fn load(location: Option<&str>) -> Result<Self> {
        Self::parse(&source::read(location)?).context("ASSIM_SPEC is not a usable OpenAPI file")
    }

    /// One line for each operation that has no tool.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let options = serde_saphyr::options! { strict_booleans: true };
        let document: Value = serde_saphyr::from_str_with_options(&encoding_rs::UTF_8.decode(bytes).0, options)?;
        ensure!(document.get("openapi").is_some(), "it has no `openapi` key, as version 3 files do");
        let mut converter = Converter::new(&document);
        let (mut paths, mut operations, mut warnings) = (Vec::new(), Vec::<Arc<Operation>>::new(), Vec::new());
        for (path, item) in
            document["paths"].as_object().into_iter().flatten().filter(|(path, _)| path.starts_with('/'))
        {
            paths.push(path.clone());
            let item = follow(&document, item)?.0;
            for key in item.as_object().into_iter().flat_map(Map::keys).filter(|key| METHODS.contains(&key.as_str())) {
                let method: Method = key.to_uppercase().parse()?;
                let route = format!("{method} {path}");
                match read_operation(&mut converter, method, path, item, &item[key]).context(format!("in {route}"))? {
                    Ok(operation) if operations.iter().any(|other| other.name == operation.name) => {
                        warnings.push(format!("{route} is left out: the name {} is taken.", operation.name));
                    }
                    Ok(operation) => operations.push(Arc::new(operation)),
                    Err(Unsupported(reason)) => warnings.push(format!("{route} is left out: {reason}.")),
                }
            }
        }
        ensure!(!operations.is_empty(), "it has no operation that can be called");
        let server = document["servers"][0]["url"].as_str().map(str::to_owned);
        Ok(Self { server, paths, operations, definitions: converter.definitions, warnings })
    }
}

/// Why an operation cannot be called correctly. It costs that operation, where a broken file is an error.
struct Unsupported(&'static str);

/// A tool's arguments while they are gathered.
#[derive(Default)]
struct Arguments {
    properties: Map<String, Value>,
    required: Vec<String>,
}

fn read_operation<'a>(
    converter: &mut Converter<'a>,
    method: Method,
    path: &str,
    item: &'a Value,
    declared: &'a Value,
) -> Result<Result<Operation, Unsupported>> {
    let Some(id) = declared["operationId"].as_str().filter(|id| (1..=LONGEST_NAME).contains(&id.len())) else {
        return Ok(Err(Unsupported("it has no operationId of at most 64 characters")));
    };
    let (mut arguments, mut in_body) = (Arguments::default(), Arguments::default());
    let request_body = follow(converter.document, &declared["requestBody"])?.0;
    let mut body = None;
    if let Some(content) = request_body["content"].as_object() {
        let Some((_, media)) = content.iter().find(|(kind, _)| kind.starts_with("application/json")) else {
            return Ok(Err(Unsupported("its body is not JSON")));
        };
        let schema = converter.convert(&media["schema"])?;
        body = Some(in_body.take_body(converter.definitions.resolve(&schema), request_body["required"] == true));
    }

    let (mut path_parameters, mut query_parameters, mut unfilled) = (Vec::new(), Vec::new(), path.to_owned());
    for parameter in parameters(converter.document, item, declared)? {
        let (name, place) =
            (parameter["name"].as_str().unwrap_or_default(), parameter["in"].as_str().unwrap_or_default());
        let list = match place {
            "path" => &mut path_parameters,
            "query" => &mut query_parameters,
            _ if parameter["required"] == true => return Ok(Err(Unsupported("it needs a header or cookie"))),
            _ => continue,
        };
        let mut schema = parameter_schema(converter, name, parameter)?;
        let mut argument = name.to_owned();
        if in_body.properties.contains_key(name) || arguments.properties.contains_key(name) {
            argument = format!("{name}__{place}");
            let about = schema["description"].as_str().unwrap_or_default();
            schema["description"] = format!("What to act on; `{name}` is the new value. {about}").trim_end().into();
        }
        if place == "path" {
            unfilled = unfilled.replace(&format!("{{{name}}}"), "");
        }
        if place == "path" || parameter["required"] == true {
            arguments.required.push(argument.clone());
        }
        arguments.properties.insert(argument.clone(), schema);
        list.push(Parameter { name: name.to_owned(), argument });
    }
    if unfilled.contains(['{', '}']) {
        return Ok(Err(Unsupported("a variable in its path is not declared")));
    }
    arguments.properties.extend(in_body.properties);
    arguments.required.extend(in_body.required);
    let mut schema = json!({"type": "object", "properties": arguments.properties});
    if !arguments.required.is_empty() {
        schema["required"] = arguments.required.into();
    }

    let about = ["description", "summary"].iter().filter_map(|key| declared[key].as_str()).map(one_line);
    Ok(Ok(Operation {
        name: id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"),
        description: about.into_iter().find(|text| !text.is_empty()).unwrap_or_else(|| format!("{method} {path}")),
        tags: strings(&declared["tags"]),
        method,
        path: path.to_owned(),
        path_parameters,
        query_parameters,
        body,
        schema,
    }))
}

impl Arguments {
    fn take_body(&mut self, schema: &Value, is_required: bool) -> Body {
        let Some(properties) = schema["properties"].as_object() else {
            self.properties.insert(WHOLE_BODY.to_owned(), schema.clone());
            self.required.extend(is_required.then(|| WHOLE_BODY.to_owned()));
            return Body::Whole;
        };
        let required_keys = strings(&schema["required"]);
        self.properties.clone_from(properties);
        if is_required {
            self.required.clone_from(&required_keys);
        }
        Body::Spread { is_required, required_keys }
    }
}

/// The path's parameters and then the operation's, which replace any of the same name and place.
fn parameters<'a>(document: &'a Value, item: &'a Value, operation: &'a Value) -> Result<Vec<&'a Value>> {
    let mut all: Vec<&Value> = Vec::new();
    for parameter in [item, operation].into_iter().filter_map(|owner| owner["parameters"].as_array()).flatten() {
        let parameter = follow(document, parameter)?.0;
        all.retain(|other| other["name"] != parameter["name"] || other["in"] != parameter["in"]);
        all.push(parameter);
    }
    Ok(all)
}

fn parameter_schema<'a>(converter: &mut Converter<'a>, name: &str, parameter: &'a Value) -> Result<Value> {
    let schema = converter.convert(&parameter["schema"])?;
    let mut schema = converter.definitions.resolve(&schema).clone();
    // The spec declares one index as a UUID.
    if name.ends_with("_idx") && schema["type"] == "string" {
        schema = json!({"type": "integer"});
    }
    if schema.get("type").or(schema.get("anyOf")).is_none() {
        schema["type"] = "string".into();
    }
    if let Some(about) = parameter["description"].as_str() {
        schema["description"] = one_line(about).into();
    }
    Ok(schema)
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}
