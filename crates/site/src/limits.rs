//! What the website takes, and how hard this client presses it. `docs/limits.md` lists these for users.

use std::time::Duration;

const MB: usize = 1 << 20;

pub const PROJECT_JSON_BYTES: usize = 5 * MB;
/// The website counts this one in decimal.
pub const ASSET_BYTES: usize = 10_000_000;
pub const PICTURE_BYTES: usize = 5 * MB;
pub const PROFILE_PICTURE_SIDE: usize = 500;

pub const TITLE_CHARACTERS: usize = 100;
pub const NOTES_CHARACTERS: usize = 5000;
pub const COMMENT_CHARACTERS: usize = 500;
pub const BIO_CHARACTERS: usize = 200;
pub const STATUS_CHARACTERS: usize = 255;

pub const CLOUD_VALUE_CHARACTERS: usize = 256;
pub const CLOUD_VARIABLES: usize = 10;
pub const CLOUD_INTERVAL: Duration = Duration::from_millis(100);

/// Accounts that create projects faster are said to be banned.
pub const NEW_PROJECTS_A_MINUTE: usize = 5;
pub const ASSETS_AT_ONCE: usize = 16;
/// The most items that one request for a list returns.
pub const PAGE: usize = 40;
pub const PROFILE_PAGES: usize = 100;
