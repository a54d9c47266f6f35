//! A target's `blocks` object, which is flat and linked by ids, to and from the script tree.

mod comments;
mod graph;
mod links;
mod mentions;
mod primitive;
mod read;
mod write;

pub(crate) use graph::check_limits;
pub(crate) use links::check_links;
pub(crate) use mentions::{Mention, Slot, mentions};
pub(crate) use read::read;
pub(crate) use write::{Mode, write};
