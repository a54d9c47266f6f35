//! Costumes and sounds.

use serde_json::{Value, json};

use super::{EditError, Item, Kind, array};
use crate::{Project, Scalar};

#[derive(Clone, Debug)]
pub struct NewCostume {
    pub name: String,
    /// `svg`, `png` or `jpg`.
    pub format: &'static str,
    pub bytes: Vec<u8>,
    /// In the image's own pixels.
    pub rotation_center: [f64; 2],
    pub bitmap_resolution: u32,
}

#[derive(Clone, Debug)]
pub struct NewSound {
    pub name: String,
    /// `wav` or `mp3`.
    pub format: &'static str,
    pub bytes: Vec<u8>,
    pub rate: u32,
    pub sample_count: u64,
}

impl Project {
    /// Appends a costume, or with `replace` puts it in place of one of the same name. Returns its file name.
    ///
    /// A target that still wears its starting artwork changes into it.
    pub fn add_costume(&mut self, target: usize, costume: NewCostume, replace: bool) -> Result<String, EditError> {
        let costumes = self.target_at(target).costumes();
        let worn = costumes.get(self.target_at(target).current_costume());
        let wears_starter = worn.is_some_and(|worn| self.is_starter_art(worn));
        let placeholder = worn.filter(|worn| costumes.len() == 1 && self.is_placeholder(worn));
        let replace = replace || placeholder.is_some_and(|placeholder| placeholder.name == costume.name);

        let [x, y] = costume.rotation_center.map(|n| Value::from(&Scalar::Number(n)));
        let details =
            json!({"bitmapResolution": costume.bitmap_resolution, "rotationCenterX": x, "rotationCenterY": y});
        let file = File { name: &costume.name, format: costume.format, bytes: costume.bytes, details };
        let (index, file_name) = self.store(Kind::Costume, target, file, replace)?;
        if wears_starter && index == costumes.len() {
            self.set_property(target, "currentCostume", index.into());
            let placeholder = placeholder.and_then(|it| self.find(Kind::Costume, target, &it.name));
            if let Some(unused) = placeholder.filter(|placeholder| self.uses(placeholder).is_empty()) {
                self.remove(&unused, false)?;
            }
        }
        Ok(file_name)
    }

    /// Appends a sound, or with `replace` puts it in place of one of the same name. Returns its file name.
    pub fn add_sound(&mut self, target: usize, sound: NewSound, replace: bool) -> Result<String, EditError> {
        let details = json!({"rate": sound.rate, "sampleCount": sound.sample_count});
        let file = File { name: &sound.name, format: sound.format, bytes: sound.bytes, details };
        Ok(self.store(Kind::Sound, target, file, replace)?.1)
    }

    /// Returns the new entry's index and file name.
    fn store(&mut self, kind: Kind, target: usize, file: File, replace: bool) -> Result<(usize, String), EditError> {
        let replaced = self.find(kind, target, file.name).filter(|_| replace);
        if replaced.is_none() {
            self.check_name(kind, target, file.name)?;
        }
        let before = self.clone();
        let file_name = self.add_asset(file.format, file.bytes)?;
        let mut entry = file.details;
        entry["name"] = file.name.into();
        entry["dataFormat"] = file.format.into();
        entry["assetId"] = file_name.split('.').next().into();
        entry["md5ext"] = file_name.as_str().into();
        let entries = array(self.members_mut(target).get_mut(kind.member()));
        let Some(replaced) = replaced else {
            entries.push(entry);
            return Ok((entries.len() - 1, file_name));
        };
        entries[replaced.index()] = entry;
        self.drop_files_unused_since(&before);
        Ok((replaced.index(), file_name))
    }

    /// The target goes on wearing the same costume, or else the one that takes its place.
    pub(super) fn remove_media(&mut self, item: &Item) {
        let worn = self.target_at(item.owner).current_costume();
        let entries = array(self.members_mut(item.owner).get_mut(item.kind.member()));
        entries.remove(item.index());
        if item.kind == Kind::Costume {
            let worn = (worn - usize::from(item.index() < worn)).min(entries.len() - 1);
            self.set_property(item.owner, "currentCostume", worn.into());
        }
    }
}

struct File<'a> {
    name: &'a str,
    format: &'static str,
    bytes: Vec<u8>,
    /// The members of its entry that only a costume or only a sound has.
    details: Value,
}
