//! How far a project may go. `docs/limits.md` lists these for users.

/// Scratch's own limit: a full list ignores additions.
pub const LIST_LENGTH: usize = 200_000;

/// In UTF-16 units.
pub const TEXT_LENGTH: usize = 1 << 25;

/// The 8-byte slots of one thread's calls. A call takes two, and one for each argument and enclosing `repeat`.
pub const STACK_SLOTS: usize = 1 << 22;

/// Bytes of text, lists and calls in one VM, unless it is given another limit.
pub const MEMORY: usize = 1 << 30;

/// The loop turns and calls that stand in for Scratch's half second of running without screen refresh.
pub const WARP_BUDGET: u64 = 12_000_000;

/// How many of the newest pen operations are kept for inspection.
pub const PEN_CALLS: usize = 256;

/// How many of the newest sound operations are kept, to be listed or mixed.
pub const SOUND_CALLS: usize = 100_000;
