//! Scratch projects as saved, the block catalogue and the script tree.

pub mod tree;
