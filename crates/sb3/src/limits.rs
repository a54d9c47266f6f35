//! The sizes past which a project is refused. `docs/limits.md` lists them for users.

const MB: u64 = 1 << 20;

/// A project file, and also all that its archive holds once inflated.
pub const MAX_PROJECT_BYTES: u64 = 1024 * MB;

/// `project.json` or any one asset, once inflated.
pub const MAX_ENTRY_BYTES: u64 = 128 * MB;

/// How deep blocks may lie inside one another. The length of a stack does not count.
pub const MAX_NESTING: usize = 10_000;

/// How deep arrays and objects may lie inside one another. It is serde_json's own limit.
pub const MAX_JSON_DEPTH: usize = 127;

/// The same for Scratch 2, where each C block is an array that holds its stack in another.
pub const MAX_SCRATCH2_JSON_DEPTH: usize = 2 * MAX_NESTING + MAX_JSON_DEPTH;

/// How many extra blocks a target's tree may gain from blocks that are linked from several places.
pub const MAX_REPEATED_BLOCKS: usize = 100_000;

/// The longest comment in a project that Scratch will load.
pub const MAX_COMMENT_CHARACTERS: usize = 8000;

/// How many JSON values one patch may add, move or copy.
pub const MAX_COPIED_VALUES: usize = 10_000_000;

/// The stack for a thread that builds, walks or drops script trees: enough to recurse [`MAX_NESTING`] deep.
pub const STACK_SIZE: usize = 256 * MB as usize;
