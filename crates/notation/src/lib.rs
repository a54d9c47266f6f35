//! Scripts as scratchblocks text, the notation of the Scratch forums and wiki. `docs/notation.md` describes it.
//!
//! | To | Call |
//! |---|---|
//! | Print a target, a project, or single scripts and blocks | [`print()`], [`print_project`], [`Printer`] |
//! | Put text into a project | [`write()`], [`edit`] |
//! | Get script trees, changing nothing | [`parse`] |
//! | Get a condition, a reporter or a stack for the VM | [`parse_snippet`] |
//!
//! Text is first read as `syntax`: phrases of labels and slots, with no meaning yet. `identify` says which block a
//! phrase is, and `build` makes that block. `print` makes phrases from blocks and puts each to the same `identify`,
//! so it annotates exactly those that would be misread.
//!
//! All of these recurse as deep as blocks nest: see [`greenflag_sb3::STACK_SIZE`].

#![forbid(unsafe_code)]

mod advice;
mod build;
mod edit;
mod error;
mod forms;
mod identify;
mod inherit;
pub mod layout;
mod menus;
mod parse;
mod print;
mod scope;
mod syntax;
mod write;

pub use edit::edit;
pub use error::{Diagnostic, Error, MAX_DIAGNOSTICS};
pub use parse::{MAX_TEXT_BYTES, Parsed, parse, parse_snippet};
pub use print::{Printer, print, print_project};
pub use scope::{Declaration, Kind};
pub use write::{Mode, Written, write};

/// A short guide to the notation, in Markdown, written for a model.
pub const GUIDE: &str = include_str!("guide.md");
