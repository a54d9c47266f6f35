//! What a person reads about a project: its [`findings`], and its [`diff`] with another, with scripts as text.
//!
//! Both recurse as deep as blocks nest: see [`greenflag_sb3::STACK_SIZE`].

#![forbid(unsafe_code)]

mod diff;
mod excerpt;
mod findings;

pub use diff::diff;
pub use findings::{Finding, findings};
