//! MCP tools for Assimilate SCRATCH and Live FX, generated from the product's OpenAPI file. Nothing here has to do
//! with MIT Scratch.
//!
//! A call passes three checks before anything is sent: the [`Mode`], the operation's whole schema, and the route.

#![forbid(unsafe_code)]

mod client;
mod listing;
mod mode;
mod reply;
mod request;
mod schema;
mod settings;
mod source;
mod spec;

use std::sync::Arc;

use anyhow::{Result, ensure};
use greenflag_mcp::{Resource, Server, Tool, suggest};
use reqwest::Method;

use crate::{client::Client, request::Request, spec::Operation};
pub use crate::{mode::Mode, settings::Settings, spec::Spec};

/// The server for `spec`. With `tags`, it offers only the operations that have one of them.
pub fn server(spec: Spec, settings: &Settings, mode: Mode, tags: &[String]) -> Result<Server<()>> {
    let tags = known_tags(&spec, tags)?;
    let client = Arc::new(Client::new(settings, spec.server.as_deref())?);
    let spec = Arc::new(spec);
    let withheld = |operation: &Operation| {
        let needed = Mode::needed_for(operation);
        if needed > mode {
            Some(format!("is not allowed in {mode} mode. Only the user can change that, with `--mode {needed}`."))
        } else {
            let is_chosen = tags.is_empty() || operation.tags.iter().any(|tag| tags.contains(tag));
            (!is_chosen).then(|| "has none of the tags chosen with --tags.".to_owned())
        }
    };
    let tools = spec.operations.iter().map(|operation| tool(&spec, operation, &client, mode)).collect();
    let resources = (spec.operations.iter())
        .filter(|operation| operation.body.is_some() && withheld(operation).is_none())
        .map(|operation| resource(&spec, operation))
        .collect();
    Ok(Server::new("greenflag-assimilate", env!("CARGO_PKG_VERSION"), tools, || ())
        .stateless()
        .instructions(instructions(mode))
        .resources(resources)
        .withhold(|tool| withheld(spec.operations.iter().find(|operation| operation.name == tool.name)?)))
}

/// The tags as the spec spells them.
fn known_tags(spec: &Spec, tags: &[String]) -> Result<Vec<String>> {
    let mut known: Vec<_> = spec.operations.iter().flat_map(|operation| operation.tags.clone()).collect();
    known.sort();
    known.dedup();
    let is_same = |a: &String, b: &String| a.trim().eq_ignore_ascii_case(b.trim());
    for tag in tags {
        ensure!(known.iter().any(|known| is_same(known, tag)), "There is no tag `{tag}`. {}", suggest(tag, &known));
    }
    known.retain(|known| tags.iter().any(|tag| is_same(known, tag)));
    Ok(known)
}

fn instructions(mode: Mode) -> String {
    format!(
        "Controls Assimilate SCRATCH / Live FX (colour grading; not MIT Scratch), in {mode} mode. A project holds \
         groups, a group holds constructs (timelines), a construct holds slots, and a slot holds shots (its \
         versions). Get UUIDs and indexes from the get_ tools; never guess them. There is no undo. Deep arguments are \
         cut short in the tool list: the resource {}TOOL has a tool's whole schema.",
        listing::SCHEMA_URI
    )
}

fn tool(spec: &Arc<Spec>, operation: &Arc<Operation>, client: &Arc<Client>, mode: Mode) -> Tool<()> {
    let shared = || (spec.clone(), operation.clone());
    let whole = {
        let (spec, operation) = shared();
        move || spec.definitions.attach(operation.schema.clone())
    };
    let summary = {
        let (spec, operation) = shared();
        move || listing::summary(&operation, &spec.definitions, mode)
    };
    let ((spec, called), client) = (shared(), client.clone());
    let mut tool = Tool::with_schema(&operation.name, &operation.description, whole, move |(), mut arguments, call| {
        mode.check_arguments(&called, &mut arguments)?;
        let request = Request::new(&spec, &called, arguments)?;
        reply::from(call.block_on(client.send(request))??)
    });
    tool.read_only = operation.method == Method::GET;
    tool.writes = !tool.read_only;
    tool.destructive = mode.is_destructive(operation);
    tool.open_world().listed_as(summary)
}

fn resource(spec: &Arc<Spec>, operation: &Arc<Operation>) -> Resource {
    let (spec, operation) = (spec.clone(), operation.clone());
    Resource {
        uri: format!("{}{}", listing::SCHEMA_URI, operation.name),
        name: operation.name.clone(),
        description: format!("The whole JSON Schema of the arguments of {}.", operation.name),
        mime_type: "application/schema+json",
        text: Box::new(move || spec.definitions.attach(operation.schema.clone()).to_string().into()),
    }
}
