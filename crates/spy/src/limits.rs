//! The sizes past which input is refused. `docs/limits.md` lists them for users.

pub const MAX_SOURCE_BYTES: usize = 4 << 20;
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// Operators, brackets and suites inside one another.
pub const MAX_SYNTAX_DEPTH: usize = 1000;

/// Arrays and objects inside one another in a `.spy` file, where each block holds the one that follows it.
pub const MAX_JSON_DEPTH: usize = 4000;

/// What is kept of each of a child process's two streams.
pub const MAX_OUTPUT_BYTES: usize = 20_000;
