//! One sprite as a file of its own: a `.sprite3`, or the `.sprite2` of Scratch 2.

use serde_json::{Value, json};

use super::sprites::RESERVED_NAMES;
use super::{Bound, EditError, Kind, array, object};
use crate::archive::{self, Files};
use crate::{Asset, Error, Members, Project, Target, catalogue, json, scratch2, unused_name};

const SPRITE_JSON: &str = "sprite.json";

/// What importing a sprite did.
#[derive(Debug)]
pub struct Imported {
    pub index: usize,
    /// Its variables and lists whose names the stage has too, with their old and new names.
    pub renamed: Vec<(Kind, String, String)>,
    pub bound: Bound,
    /// The files that its costumes and sounds name, and that neither it nor the project has.
    pub missing_files: Vec<String>,
}

impl Project {
    /// The content of a `.sprite3`: the sprite with its costumes and sounds. The stage's variables stay behind.
    pub fn export_sprite(&self, index: usize) -> Result<Vec<u8>, EditError> {
        let sprite = self.target_at(index);
        if sprite.is_stage() {
            return Err(EditError::ExportedStage);
        }
        let mut saved = sprite.json().to_value();
        object(&mut saved).shift_remove("layerOrder");
        let sprite_json = Asset::new(json::print(&saved).into_bytes());
        let assets: Files =
            file_names(sprite).filter_map(|(.., name)| self.asset(&name).map(|asset| (name, asset))).collect();
        let assets = assets.iter().map(|(name, asset)| (name.as_str(), asset));
        Ok(archive::write([(SPRITE_JSON, &sprite_json)].into_iter().chain(assets), 6)?)
    }

    /// Adds the sprite in a file on the top layer, as the editor's "Upload Sprite" does.
    ///
    /// Without a `name` it keeps its own, numbered if that is taken.
    pub fn import_sprite(&mut self, bytes: Vec<u8>, name: Option<&str>) -> Result<Imported, EditError> {
        let home = read(bytes)?;
        let sprite = home.target_at(1);
        let is_taken = |name: &str| RESERVED_NAMES.contains(&name) || self.target(name).is_some();
        let own_name = Some(sprite.name()).filter(|name| !name.trim().is_empty()).unwrap_or("Sprite1");
        let name = name.map_or_else(|| unused_name(own_name, is_taken), Into::into);
        self.check_name(Kind::Sprite, 0, &name)?;

        let mut members = sprite.json().clone();
        members.set("name", name.as_str());
        members.set("layerOrder", self.top_layer());
        let mut missing_files = Vec::new();
        for (member, at, format, file_name) in file_names(sprite) {
            // A file is named anew by its content, so it cannot stand in for another of the project's.
            match home.asset(&file_name) {
                Some(asset) => {
                    let file_name = self.add_asset(&format, asset.bytes()?)?;
                    name_file(&mut array(members.get_mut(member))[at], &file_name);
                }
                None if self.asset(&file_name).is_none() => missing_files.push(file_name),
                None => {}
            }
        }
        let renamed = self.rename_clashes(&mut members, &name);
        for (_, block) in json::entries(&members["blocks"]) {
            if let Some(extension) = block["opcode"].as_str().and_then(catalogue::extension_of) {
                self.enable_extension(extension);
            }
        }
        let index = self.push_target(members);
        Ok(Imported { index, renamed, bound: self.bind_references_of(index..index + 1), missing_files })
    }

    /// Puts the sprite's name before that of each of its variables and lists that the stage has too.
    fn rename_clashes(&self, sprite: &mut Members, sprite_name: &str) -> Vec<(Kind, String, String)> {
        let mut renamed = Vec::new();
        for kind in [Kind::Variable, Kind::List] {
            let names = |members: &Members| -> rustc_hash::FxHashSet<String> {
                json::entries(&members[kind.member()]).into_iter().map(|(_, saved)| json::string(&saved[0])).collect()
            };
            let (global, mut own) = (names(self.stage().json()), names(sprite));
            for saved in object(sprite.get_mut(kind.member())).values_mut().filter_map(|saved| saved.get_mut(0)) {
                let old = json::string(saved);
                if global.contains(&old) {
                    let new =
                        unused_name(&format!("{sprite_name}: {old}"), |it| global.contains(it) || own.contains(it));
                    own.insert(new.clone());
                    *saved = new.as_str().into();
                    renamed.push((kind, old, new));
                }
            }
        }
        renamed
    }
}

/// The sprite, as the second target of a project of its own.
fn read(bytes: Vec<u8>) -> Result<Project, EditError> {
    let (source, files) = archive::split(bytes, SPRITE_JSON).map_err(|cause| match cause {
        Error::NotAProject(_) => EditError::NotASprite,
        other => other.into(),
    })?;
    let saved = source.with_text(json::parse)?.map_err(|_| EditError::NotASprite)?;
    if scratch2::is_sprite(&saved) {
        Ok(scratch2::convert(&json!({"objName": "Stage", "children": [saved]}), &files)?)
    } else if saved["costumes"].is_array() && saved["blocks"].is_object() && !json::is_truthy(&saved["isStage"]) {
        let targets = vec![json!({"isStage": true}), saved];
        Ok(Project::from_json(Value::from_iter([("targets", targets)]))?.with_files(files))
    } else {
        Err(EditError::NotASprite)
    }
}

/// The member, place, format and file name of each costume and sound.
pub(super) fn file_names(target: Target) -> impl Iterator<Item = (&'static str, usize, String, String)> + use<> {
    let costumes = target.costumes().into_iter().enumerate().map(|(at, it)| ("costumes", at, it.format, it.file_name));
    costumes.chain(target.sounds().into_iter().enumerate().map(|(at, it)| ("sounds", at, it.format, it.file_name)))
}

/// Points a costume or sound at a file that [`Project::add_asset`] named.
pub(super) fn name_file(saved: &mut Value, file_name: &str) {
    let (id, format) = file_name.split_once('.').expect("an asset's name has a format");
    let members = [("assetId", id), ("dataFormat", format), ("md5ext", file_name)];
    object(saved).extend(members.map(|(key, value)| (key.to_owned(), value.into())));
}
