//! Scratch projects as saved, the block catalogue and the script tree.
//!
//! A [`Project`] keeps its `project.json` as it was read, unknown keys and key order included. [`Target`] is a typed
//! view of it that applies Scratch's defaults, and [`Target::scripts`] gives the blocks as a [`tree`].

#![forbid(unsafe_code)]

mod archive;
mod blocks;
pub mod catalogue;
pub mod check;
pub mod edit;
mod error;
mod json;
pub mod limits;
mod members;
mod monitor;
mod project;
mod scratch2;
mod search;
mod target;
pub mod text;
pub mod tree;
mod validate;

pub use archive::Asset;
pub use error::Error;
pub use limits::{MAX_NESTING, STACK_SIZE};
pub use members::Members;
pub use monitor::{Monitor, MonitorMode};
pub use project::{Project, read_file};
pub use search::{BlockQuery, FoundBlock};
pub use target::{Broadcast, Comment, Costume, List, RotationStyle, Sound, Target, Variable, unused_name};
pub use tree::Scalar;
pub use validate::{Problem, ProblemKind, validate, validate_edit};
