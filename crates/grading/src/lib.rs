//! Tests Scratch projects against a spec, and reports on one or on a whole class. `docs/testing.md` is the manual.
//!
//! A [`Spec`] is read with no project at hand. A [`Grader`] fits its names to each project and plays its tests, which
//! gives one [`Row`] for each. Every [`report`] is made from rows alone, so rows from several machines can be merged.

#![forbid(unsafe_code)]

mod batch;
mod details;
mod evidence;
mod grader;
mod merge;
mod names;
pub mod report;
mod row;
mod run;
mod spec;

use std::{io, path::PathBuf};

pub use batch::{Shard, find_projects, in_order};
pub use grader::{Graded, Grader, Options};
pub use merge::Results;
pub use row::{Failure, Row, Status};
pub use spec::Spec;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    /// Each mistake, with its line.
    #[error("{0}")]
    Spec(String),
    #[error("{0}")]
    Results(String),
}

impl Error {
    fn reading(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Read { path: path.into(), cause }
    }
}
