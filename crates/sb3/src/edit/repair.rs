//! Mends a damaged project so that Scratch loads it, keeping all that can be kept.

mod links;
mod shapes;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::sprite_files::{file_names, name_file};
use super::{EditError, array};
use crate::project::PROJECT_JSON;
use crate::{Error, Project, archive, catalogue, json, unused_name, validate};

impl Project {
    /// Reads a file that [`from_bytes`](Self::from_bytes) refuses, if enough of it is left, and says what that took.
    pub fn salvage(bytes: Vec<u8>) -> Result<(Project, Vec<String>), Error> {
        let mut changes = Vec::new();
        let (source, files) = match archive::split(bytes.clone(), PROJECT_JSON) {
            Err(damage @ Error::Archive(_)) => {
                let mut files = archive::salvage(&bytes);
                changes.push(format!("Read the {} files that are whole from the damaged archive.", files.len()));
                (files.remove(PROJECT_JSON).ok_or(damage)?, files)
            }
            whole => whole?,
        };
        let mut root = source.with_text(json::parse)??;
        if let Some(Value::Array(targets)) = root.get_mut("targets") {
            if targets.iter().any(|target| !target.is_object()) {
                targets.retain(Value::is_object);
                changes.push("Removed the targets that are not objects.".into());
            }
            if !targets.iter().any(|target| json::is_truthy(&target["isStage"])) {
                match targets.iter_mut().find(|target| target["name"] == "Stage") {
                    Some(stage) => stage["isStage"] = true.into(),
                    None => targets.insert(0, json!({"isStage": true, "name": "Stage"})),
                }
                changes.push("Gave the project a stage.".into());
            }
        }
        Ok((Project::from_parsed(root, files)?, changes))
    }

    /// Mends what [`validate`] finds and declares what blocks name, and says what changed. It rewrites no logic.
    pub fn repair(&mut self) -> Result<Vec<String>, EditError> {
        let mut changes = Vec::new();
        if self.stage().index() != 0 {
            let mut root = self.to_json();
            array(&mut root["targets"])[..=self.stage().index()].rotate_right(1);
            *self = Project::from_json(root)?.with_files(self.files());
            changes.push("Moved the stage before the sprites.".into());
        }
        let count = self.targets().len();
        for index in 0..count {
            self.repair_files(index, &mut changes)?;
        }
        shapes::repair(self, &mut changes)?;
        changes.extend(
            self.number_namesakes().iter().map(|(old, new)| format!("Renamed a second sprite {old:?} to {new:?}.")),
        );
        links::repair(self, &validate(self), &mut changes)?;

        let bound = self.bind_references();
        changes.extend(bound.declared.iter().map(|(kind, name, _)| format!("Declared the {kind} {name:?}.")));
        if bound.corrected > 0 {
            changes.push(format!(
                "Corrected the name or id in {} uses of variables, lists and messages.",
                bound.corrected
            ));
        }
        let before = self.clone();
        for (_, block) in before.targets().flat_map(|target| json::entries(&target.json()["blocks"])) {
            let extension = block["opcode"].as_str().and_then(catalogue::get).and_then(|spec| spec.extension());
            if let Some(id) = extension.filter(|id| self.enable_extension(id)) {
                changes.push(format!("Listed the extension {id:?}."));
            }
        }
        Ok(changes)
    }

    /// Names each file as Scratch demands, and fills in for those that cannot be had.
    fn repair_files(&mut self, index: usize, changes: &mut Vec<String>) -> Result<(), EditError> {
        let before = self.clone();
        let target = before.target_at(index);
        for (member, at, format, file_name) in file_names(target).collect::<Vec<_>>().into_iter().rev() {
            let saved = &target.json()[member][at];
            let (stem, extension) = file_name.rsplit_once('.').unwrap_or_default();
            // Without its file, a name of the right form still finds one on the website.
            let is_md5 = stem.len() == 32 && stem.bytes().all(|digit| digit.is_ascii_hexdigit());
            let place = format!("{}: {:?}", target.name(), json::string(&saved["name"]));
            let content = before.asset(&file_name).map(|asset| asset.bytes());
            let new_name = match content {
                None | Some(Ok(_)) if is_md5 && saved["assetId"] == stem && saved["dataFormat"] == format => continue,
                None if is_md5 => format!("{stem}.{}", extension.to_lowercase()),
                Some(Ok(bytes)) => {
                    let format = if saved["dataFormat"].is_string() { format } else { extension.to_lowercase() };
                    self.add_asset(&format, bytes)?
                }
                // Scripts count costumes and sounds, so a stand-in keeps the place of a lost one.
                _ => {
                    let stand_in = if member == "costumes" { ("svg", BLANK_SVG) } else { ("wav", SILENT_WAV) };
                    let name = self.add_asset(stand_in.0, stand_in.1)?;
                    name_file(&mut array(self.members_mut(index).get_mut(member))[at], &name);
                    changes.push(format!("{place} has no readable file, and is now empty."));
                    continue;
                }
            };
            name_file(&mut array(self.members_mut(index).get_mut(member))[at], &new_name);
            changes.push(format!("{place} now names its file {new_name}."));
        }
        if target.costumes().is_empty() {
            let mut costume = json!({"name": "costume1", "rotationCenterX": 0, "rotationCenterY": 0});
            name_file(&mut costume, &self.add_asset("svg", BLANK_SVG)?);
            self.members_mut(index).set("costumes", vec![costume]);
            changes.push(format!("{}: added an empty costume, as it had none.", target.name()));
        }
        Ok(())
    }

    /// Numbers the later of two sprites with one name, as Scratch does, and returns the old and new names.
    pub(crate) fn number_namesakes(&mut self) -> Vec<(String, String)> {
        let names: Vec<_> = self.targets().map(|target| target.name().to_owned()).collect();
        let mut taken: FxHashSet<_> = names.iter().cloned().collect();
        let mut seen = FxHashSet::default();
        let rename = |(index, name): (usize, &String)| {
            let new = unused_name(name, |name| taken.contains(name));
            self.members_mut(index).set("name", new.as_str());
            taken.insert(new.clone());
            (name.clone(), new)
        };
        names.iter().enumerate().skip(1).filter(|(_, name)| !seen.insert(*name)).map(rename).collect()
    }
}

const BLANK_SVG: &[u8] = br#"<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2" viewBox="0 0 2 2"/>"#;

/// One sample of 16 bits at 22,050 Hz.
const SILENT_WAV: &[u8] =
    b"RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x22\x56\0\0\x44\xac\0\0\x02\0\x10\0data\x02\0\0\0\0\0";
