//! The one record that describes a tool.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::{Call, Reply, arguments, confirm, schema};

/// The arguments of a tool that takes none.
#[derive(Deserialize, JsonSchema)]
pub struct NoArgs {}

type LazySchema = LazyLock<Value, Box<dyn FnOnce() -> Value + Send>>;
type Handler<S> = dyn Fn(&mut S, Map<String, Value>, &Call) -> Result<Reply> + Send + Sync;

/// A tool that works on state `S`. Unless marked otherwise, it changes that state and nothing else.
pub struct Tool<S> {
    pub name: String,
    pub description: String,
    pub toolsets: Vec<String>,
    pub read_only: bool,
    pub destructive: bool,
    pub open_world: bool,
    pub writes: bool,
    pub asks: bool,
    // Lazy, so that tools which are not offered add nothing to start-up.
    schema: LazySchema,
    summary: Option<LazySchema>,
    synonyms: arguments::Synonyms,
    handler: Box<Handler<S>>,
}

impl<S> Tool<S> {
    /// A tool whose parameters are the fields of `A`.
    ///
    /// Fields may be scalars, plain enums, vectors, maps and other structs. A [`Value`] takes anything and is listed
    /// as a string. The handler's error, with its causes, is the text of the tool error.
    pub fn new<A: DeserializeOwned + JsonSchema + 'static>(
        name: impl Into<String>,
        description: impl Into<String>,
        handler: impl Fn(&mut S, A, &Call) -> Result<Reply> + Send + Sync + 'static,
    ) -> Self {
        Self::with_schema(name, description, schema::of::<A>, move |state, arguments, call| {
            let arguments = serde_path_to_error::deserialize(Value::Object(arguments))
                .map_err(|error| anyhow!("`{}`: {}", error.path(), error.inner()))?;
            handler(state, arguments, call)
        })
    }

    /// A tool whose parameters are known only at run time. Arguments are checked against the schema, which must be
    /// flat unless the tool is [`listed_as`](Self::listed_as) another. An object with `properties` takes no other keys
    /// unless it has `additionalProperties`.
    pub fn with_schema(
        name: impl Into<String>,
        description: impl Into<String>,
        schema: impl FnOnce() -> Value + Send + 'static,
        handler: impl Fn(&mut S, Map<String, Value>, &Call) -> Result<Reply> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            toolsets: Vec::new(),
            read_only: false,
            destructive: false,
            open_world: false,
            writes: false,
            asks: false,
            schema: LazyLock::new(Box::new(schema)),
            summary: None,
            synonyms: &[],
            handler: Box::new(handler),
        }
    }

    /// Shows clients this flat schema in place of the one that arguments are checked against, which may then be large
    /// and have `$ref` (within itself, and not to another `$ref`) and `anyOf`.
    pub fn listed_as(self, summary: impl FnOnce() -> Value + Send + 'static) -> Self {
        Self { summary: Some(LazyLock::new(Box::new(summary))), ..self }
    }

    /// Where an object has no parameter of a pair's first name but has one of its second, takes the first for the
    /// second. The earliest such pair decides. Clients are not shown them.
    pub fn synonyms(self, synonyms: &'static [(&'static str, &'static str)]) -> Self {
        Self { synonyms, ..self }
    }

    /// Puts the tool in these toolsets.
    pub fn sets(mut self, toolsets: &[&str]) -> Self {
        self.toolsets.extend(toolsets.iter().map(|&set| set.to_owned()));
        self
    }

    /// It changes nothing.
    pub fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    /// It may delete or overwrite something.
    pub fn destructive(self) -> Self {
        Self { destructive: true, ..self }
    }

    /// It talks to another service.
    pub fn open_world(self) -> Self {
        Self { open_world: true, ..self }
    }

    /// It writes a file or to another service, so a read-only server withholds it.
    pub fn writes(self) -> Self {
        Self { writes: true, ..self }
    }

    /// It may call [`Call::confirm`]. This adds the `confirm` parameter.
    pub fn asks(self) -> Self {
        Self { asks: true, ..self }
    }

    fn with_confirm(&self, schema: &Value) -> Value {
        let mut schema = schema.clone();
        if self.asks && schema["properties"][confirm::PARAMETER].is_null() {
            schema["properties"][confirm::PARAMETER] = json!({"type": "boolean", "description": confirm::DESCRIPTION});
        }
        schema
    }

    pub(crate) fn listing(&self) -> rmcp::model::Tool {
        let annotations =
            ToolAnnotations::new().read_only(self.read_only).destructive(self.destructive).open_world(self.open_world);
        let schema = self.with_confirm(self.summary.as_ref().unwrap_or(&self.schema));
        rmcp::model::Tool::new(self.name.clone(), self.description.clone(), schema::listed(schema))
            .with_annotations(annotations)
    }

    pub(crate) fn check(&self, arguments: Map<String, Value>) -> Result<Map<String, Value>, String> {
        arguments::conform(&self.with_confirm(&self.schema), self.synonyms, arguments)
    }

    pub(crate) fn run(&self, state: &mut S, arguments: Map<String, Value>, call: &Call) -> Result<Reply> {
        (self.handler)(state, arguments, call)
    }
}
