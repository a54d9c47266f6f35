//! Scripts as scratchblocks text, to and from the script tree.
