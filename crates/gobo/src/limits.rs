//! The sizes past which a build is refused. `docs/limits.md` lists them for users.

/// Any one source, data, settings or asset file.
pub const MAX_FILE_BYTES: u64 = greenflag_sb3::limits::MAX_ENTRY_BYTES;

/// What all the macros of a project may expand to, in tokens. A long token counts once for every 16 bytes.
pub const MAX_EXPANDED_TOKENS: usize = 4_000_000;

/// Macros inside macros, and includes inside includes.
pub const MAX_PREPROCESSOR_DEPTH: usize = 200;

/// The blocks and list items that structs and `[value; length]` may stand for, in all.
pub const MAX_GENERATED_ITEMS: usize = 5_000_000;

/// The length in `[value; length]`, which is as far as Scratch lets a list grow.
pub const MAX_LIST_LENGTH: usize = 200_000;

/// Errors, and likewise warnings, that are shown with an excerpt. The rest are counted.
pub const MAX_SHOWN: usize = 100;
