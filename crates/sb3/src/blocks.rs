//! A target's `blocks` object, which is flat and linked by ids, to and from the script tree.

mod graph;
mod primitive;
mod read;

pub(crate) use graph::check_limits;
pub(crate) use read::read;
