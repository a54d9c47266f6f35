//! Console Python as the blocks of ScratchPy Studio: the `.spy` format, and conversion in both directions.
//!
//! [`Project::write_python`] uses a block only where [`Project::python`] gives the same syntax tree back.
//! [`Project::export`] compiles a subset of Python to a real Scratch project.

#![deny(unsafe_code)]

mod catalogue;
mod describe;
mod export;
mod file;
mod generate;
mod import;
pub mod limits;
mod model;
mod packs;
pub mod process;
mod syntax;

pub use catalogue::CATEGORIES;
pub use import::Report;
pub use model::{Project, Tab, module_name};
pub use packs::{INSPECT_SCRIPT, Requirement, is_module_path};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Python syntax error on line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("It is not a ScratchPy project: {0}")]
    Format(String),
    #[error("{0}")]
    Refused(String),
}
