use std::io;
use std::path::PathBuf;

use crate::limits::{MAX_COMMENT_CHARACTERS, MAX_JSON_DEPTH, MAX_NESTING, MAX_REPEATED_BLOCKS};

/// Why a project could not be read or changed. Each message is complete: it names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}. Give the path of an .sb3 file or a project.json", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot open {}: {cause}", path.display())]
    Open { path: PathBuf, cause: Box<Error> },
    #[error("the file is empty. Download or save the project again")]
    Empty,
    #[error("the archive is damaged or cut short ({0}). Download or save the project again")]
    Archive(String),
    #[error("{name} in the archive cannot be unpacked ({cause}). Download or save the project again")]
    Entry { name: String, cause: String },
    #[error("project.json is not valid JSON: {0}. Correct it there, or download the project again if it is cut short")]
    Json(serde_json::Error),
    #[error(
        "project.json nests values more than {MAX_JSON_DEPTH} deep, or Scratch 2 blocks more than {MAX_NESTING} deep. \
         Flatten the value, or split the script into custom blocks"
    )]
    JsonTooDeep,
    #[error("this is not a Scratch project: {0}. Give an .sb3 file or a project.json, as Scratch 3 saves them")]
    NotAProject(String),
    #[error("this is a zip file with {0:?} inside. Unzip it first")]
    Wrapped(String),
    #[error("this is a Scratch 1 project. Load it in the Scratch editor and save it as .sb3")]
    Scratch1,
    #[error("this is one sprite, not a project. Add it to a project with sb3_import_sprite, or in the Scratch editor")]
    Sprite,
    #[error("{0:?} is not a safe name for a picture or a sound. `greenflag check --fix` renames such files")]
    AssetName(String),
    #[error("{what} is larger than the limit of {} MB. Make it smaller", limit >> 20)]
    TooLarge { what: String, limit: u64 },
    #[error("a script of {0:?} nests blocks more than {MAX_NESTING} deep. Split it into custom blocks")]
    TooDeep(String),
    #[error(
        "{0:?} links the same blocks from so many places that they repeat more than {MAX_REPEATED_BLOCKS} times. \
         Give each block one parent"
    )]
    TooTangled(String),
    #[error(
        "Scratch rejects a project with a comment of over {MAX_COMMENT_CHARACTERS} characters. Shorten or split it"
    )]
    CommentTooLong,
}

impl Error {
    /// Refuses `size` bytes of `what` if that is more than `limit`.
    pub(crate) fn check_size(what: &str, size: u64, limit: u64) -> Result<(), Error> {
        if size > limit { Err(Error::TooLarge { what: what.to_owned(), limit }) } else { Ok(()) }
    }
}
