//! goboscript, to and from Scratch projects.
//!
//! [`build`] reads a folder of sources and nothing outside it. This crate writes no file and uses no network. It
//! recurses as deep as scripts nest, so it needs [`STACK_SIZE`](greenflag_sb3::STACK_SIZE) of stack.

#![forbid(unsafe_code)]

mod assets;
mod compile;
mod config;
mod decompile;
mod extras;
mod folder;
pub mod limits;
mod report;
mod syntax;

pub use assets::{AssetEntry, SourceFile};
pub use compile::{AssetKind, Build, BuildError, build, sprites};
pub use decompile::{Decompiled, decompile, file_name};

/// The version of the language.
pub const LANGUAGE_VERSION: &str = "3.3";
/// The release of the standard library that a project gets unless it names another.
pub const STD_VERSION: &str = "2.1.0";
pub const CONFIG_FILE: &str = "goboscript.toml";
pub const EXTRAS_FILE: &str = "greenflag.json";
/// The stem of the stage's source.
pub const STAGE: &str = "stage";
