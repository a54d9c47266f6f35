//! JSON Patch (RFC 6902) on one target.

use json_patch::jsonptr::Pointer;
use json_patch::{AddOperation, Patch, PatchOperation};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{EditError, Item, Kind};
use crate::limits::MAX_COPIED_VALUES;
use crate::{Project, blocks};

/// The reader of `project.json` goes 127 deep, and a target lies inside two of those levels.
const DEEPEST: usize = 125;

impl Project {
    /// Applies a patch whose paths start at the target. Keys keep their order, and a new name is a [`rename`](Self::rename).
    pub fn patch_target(&mut self, target: usize, patch: Patch) -> Result<(), EditError> {
        let before = self.clone();
        let old = before.target_at(target);
        let first_keys: Option<FxHashSet<_>> = (patch.iter())
            .flat_map(|operation| source(operation).into_iter().chain([operation.path()]))
            .map(|pointer| Some(pointer.first()?.decoded().into_owned()))
            .collect();
        // A member that no path leads into is held by a null, so that it is not copied.
        let is_touched = |key: &str| first_keys.as_ref().is_none_or(|keys| keys.contains(key));
        let held = |(key, member): (&str, &Value)| (key.to_owned(), is_touched(key).then(|| member.clone()));
        let mut document: Value = old.json().iter().map(held).collect();

        let mut allowance = MAX_COPIED_VALUES;
        for (index, operation) in patch.0.into_iter().enumerate() {
            let path = operation.path().to_string();
            let incoming = match &operation {
                PatchOperation::Add(add) => Some(&add.value),
                PatchOperation::Replace(replace) => Some(&replace.value),
                other => source(other).and_then(|from| document.pointer(from.as_str())),
            };
            let room = DEEPEST.saturating_sub(operation.path().count());
            incoming.map_or(Some(()), |value| spend(value, room, &mut allowance)).ok_or(EditError::PatchTooLarge)?;
            apply(&mut document, operation).map_err(|cause| EditError::Patch { index, path, cause })?;
        }

        let Value::Object(document) = document else { return Err(EditError::NotATarget) };
        let mut members = old.json().updated(document, is_touched);
        if members["isStage"] != old.json()["isStage"] {
            return Err(EditError::NotATarget);
        }
        if is_touched("blocks") {
            blocks::check_limits(&members)?;
        }
        let new_name =
            members["name"].as_str().filter(|&name| !old.is_stage() && name != old.name()).map(str::to_owned);
        if new_name.is_some() {
            members.set("name", old.name());
        }
        if !members.is_same_version(old.json()) {
            *self.members_mut(target) = members;
        }
        let sprite = Item { kind: Kind::Sprite, owner: target, name: old.name().to_owned(), key: String::new() };
        new_name.map_or(Ok(()), |name| self.rename(&sprite, &name))
    }
}

fn source(operation: &PatchOperation) -> Option<&Pointer> {
    match operation {
        PatchOperation::Move(operation) => Some(&operation.from),
        PatchOperation::Copy(operation) => Some(&operation.from),
        _ => None,
    }
}

/// Counts the values in `value` against an allowance. `None` if that runs out, or they nest deeper than `room`.
fn spend(value: &Value, room: usize, allowance: &mut usize) -> Option<()> {
    *allowance = allowance.checked_sub(1)?;
    match value {
        Value::Array(items) => {
            room.checked_sub(1).and_then(|room| items.iter().try_for_each(|it| spend(it, room, allowance)))
        }
        Value::Object(map) => {
            room.checked_sub(1).and_then(|room| map.values().try_for_each(|it| spend(it, room, allowance)))
        }
        _ => Some(()),
    }
}

/// The library removes a key by moving the last one into its place, but the order of blocks decides which script starts
/// first. So keys are removed here.
fn apply(document: &mut Value, operation: PatchOperation) -> Result<(), String> {
    let operation = match operation {
        PatchOperation::Remove(remove) if take_member(document, &remove.path).is_some() => return Ok(()),
        PatchOperation::Move(to) if to.path == to.from && document.pointer(to.from.as_str()).is_some() => return Ok(()),
        PatchOperation::Move(to) if !to.path.starts_with(&to.from) => match take_member(document, &to.from) {
            Some(value) => PatchOperation::Add(AddOperation { path: to.path, value }),
            None => PatchOperation::Move(to),
        },
        other => other,
    };
    json_patch::patch_unsafe(document, &[operation]).map_err(|error| error.kind.to_string())
}

fn take_member(document: &mut Value, pointer: &Pointer) -> Option<Value> {
    let (parent, key) = pointer.split_back()?;
    document.pointer_mut(parent.as_str())?.as_object_mut()?.shift_remove(&*key.decoded())
}
