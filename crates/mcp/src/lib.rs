//! A registry of tools, served over the Model Context Protocol. It knows nothing of Scratch.
//!
//! A tool is a plain function and a struct. The struct's fields and doc comments give the schema that clients see,
//! the checks on what they send and the values that the function reads.
//!
//! ```no_run
//! use greenflag_mcp::{Call, Reply, Server, Tool};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Add {
//!     /// Default 1.
//!     #[schemars(range(max = 100))]
//!     amount: Option<u32>,
//! }
//!
//! fn add(total: &mut u32, args: Add, _: &Call) -> anyhow::Result<Reply> {
//!     *total += args.amount.unwrap_or(1);
//!     Ok(Reply::json(serde_json::json!({"total": total})))
//! }
//!
//! let tools = vec![Tool::new("add", "Adds to the total.", add)];
//! Server::new("counter", "1.0", tools, || 0).serve_stdio()?;
//! # anyhow::Ok(())
//! ```

#![forbid(unsafe_code)]

mod arguments;
mod call;
mod confirm;
mod connection;
mod http;
mod nearest;
mod reply;
mod schema;
mod server;
mod shorten;
mod tool;

pub use call::{Call, Cancelled};
pub use confirm::{Consent, Refusal};
pub use connection::Connection;
pub use http::Http;
pub use nearest::suggest;
pub use reply::Reply;
pub use server::{Resource, Server};
pub use shorten::REPLY_LIMIT;
pub use tool::{NoArgs, Tool};
