//! Changes to what a project holds besides scripts: sprites, variables, lists, messages, costumes, sounds and comments.
//!
//! Each is a method of [`Project`] that takes a target by its [`index`](crate::Target::index), and copies only the
//! members of `project.json` that it changes. One that fails may leave part of its work done, so edit a clone, and pass
//! both versions to [`validate_edit`](crate::validate_edit) before keeping it.

mod binding;
mod comments;
mod data;
mod media;
mod patch;
mod references;
mod removal;
mod repair;
mod sprite_files;
mod sprites;
mod starter;

use serde_json::{Map, Value};

pub use binding::Bound;
pub use comments::CommentChange;
pub use json_patch::Patch;
pub use media::{NewCostume, NewSound};
pub use references::{Item, Kind, Use};
pub use sprite_files::Imported;

use crate::limits::MAX_COPIED_VALUES;
use crate::{Asset, Error, Project};

/// Why an edit was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    #[error("A {0} needs a name that is not blank.")]
    BlankName(Kind),
    #[error("There is a {0} named {1:?} already. Choose another name.")]
    NameTaken(Kind, String),
    #[error("Scratch's menus give {0:?} a meaning of their own. Choose another name.")]
    ReservedName(String),
    #[error("The stage cannot be renamed or removed.")]
    Stage,
    #[error("Scratch rejects a sprite or stage with no costume. Add another before removing {0:?}.")]
    LastCostume(String),
    #[error("The {kind} {name:?} is used by {}: {}.", count(uses), listed(uses))]
    InUse { kind: Kind, name: String, uses: Vec<Use> },
    #[error("The target has no block {0:?} that can take a comment.")]
    NoSuchBlock(String),
    #[error("The block {0:?} has a comment already. Change that one.")]
    BlockHasComment(String),
    #[error("Nothing was changed, because the operation at index {index} failed at {path:?}: {cause}.")]
    Patch { index: usize, path: String, cause: String },
    #[error("A patch must leave the target an object, with `isStage` as it was.")]
    NotATarget,
    #[error("A patch may not copy more than {MAX_COPIED_VALUES} values, or nest them too deeply to be read back.")]
    PatchTooLarge,
    #[error("The stage cannot be exported as a sprite. Save the project instead.")]
    ExportedStage,
    #[error("This is not a sprite. Give a .sprite3 or .sprite2 file, as the editor's \"export\" saves them.")]
    NotASprite,
    #[error(transparent)]
    Limit(#[from] Error),
}

fn count(uses: &[Use]) -> String {
    if uses.len() == 1 { "1 block".into() } else { format!("{} blocks", uses.len()) }
}

fn listed(uses: &[Use]) -> String {
    const SHOWN: usize = 20;
    let shown = uses.iter().take(SHOWN).map(Use::to_string);
    shown.chain((uses.len() > SHOWN).then(|| "and more".into())).collect::<Vec<_>>().join(", ")
}

impl Project {
    /// Sets one member of a target, such as `x`. The name is changed by [`Project::rename`].
    pub fn set_property(&mut self, target: usize, key: &str, value: Value) {
        if self.target_at(target).json().get(key) != Some(&value) {
            self.members_mut(target).set(key, value);
        }
    }

    /// Refuses a name that is blank, or that another item of the kind has in that target.
    fn check_name(&self, kind: Kind, target: usize, name: &str) -> Result<(), EditError> {
        if name.trim().is_empty() {
            return Err(EditError::BlankName(kind));
        }
        if kind == Kind::Sprite && (sprites::RESERVED_NAMES.contains(&name) || name == self.stage().name()) {
            return Err(EditError::ReservedName(name.to_owned()));
        }
        self.find(kind, target, name).map_or(Ok(()), |_| Err(EditError::NameTaken(kind, name.to_owned())))
    }

    /// An id that no target has in `member`. The same edits give the same ids.
    fn fresh_id(&self, member: &str, seed: &str) -> String {
        let is_free = |id: &String| self.targets().all(|target| target.json()[member].get(id).is_none());
        // The letter keeps it from being an array index, which JavaScript would move to the front.
        let candidate = |attempt| format!("g{:.12}", Asset::id_of(format!("{member} {seed} {attempt}").as_bytes()));
        (0u64..).map(candidate).find(is_free).expect("there are more ids than a project can hold")
    }
}

/// The value as an object, which it becomes if it is anything else.
fn object(value: &mut Value) -> &mut Map<String, Value> {
    if !value.is_object() {
        *value = Map::new().into();
    }
    value.as_object_mut().expect("it is an object by now")
}

/// The value as an array, which it becomes if it is anything else.
fn array(value: &mut Value) -> &mut Vec<Value> {
    if !value.is_array() {
        *value = Value::Array(Vec::new());
    }
    value.as_array_mut().expect("it is an array by now")
}
