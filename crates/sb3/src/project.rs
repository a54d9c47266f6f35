mod edit;
mod save;
mod unpacked;
mod versions;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use crate::archive::{self, Asset, Files};
use crate::limits::MAX_PROJECT_BYTES;
use crate::{Error, Members, Monitor, Target, blocks, json, scratch2};

pub(crate) const PROJECT_JSON: &str = "project.json";

/// A Scratch 3 project as saved. A clone shares all its data, so it serves as an undo snapshot.
#[derive(Clone, Debug)]
pub struct Project {
    /// `project.json`, with `null` holding the place of `targets`.
    root: Arc<Value>,
    /// Objects that passed [`blocks::check_limits`], one of them the stage.
    targets: Vec<Arc<Members>>,
    assets: Arc<Files>,
    /// `project.json` as it was read. Every change to the JSON clears it.
    source: Option<Asset>,
    /// It was read from the format of Scratch 2.
    converted: bool,
}

impl Project {
    /// Reads an `.sb3` or `.sb2` file or bare JSON, whatever its name, or an unpacked folder or its `project.json`.
    pub fn open(path: &Path) -> Result<Project, Error> {
        if path.is_dir() {
            return Project::open_folder(path);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if path.ends_with(PROJECT_JSON) && !Project::files_in_folder(folder).is_empty() {
            return Project::open_folder(folder);
        }
        let bytes = read_file(path, MAX_PROJECT_BYTES)?;
        Project::from_bytes(bytes).map_err(|cause| Error::Open { path: path.to_owned(), cause: Box::new(cause) })
    }

    /// Reads the content of an `.sb3` or `.sb2` file or a bare `project.json`.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Project, Error> {
        let (source, files) = archive::split(bytes, PROJECT_JSON)?;
        let root = source.with_text(|text| match text.trim_start().starts_with('{') {
            true => json::parse(text),
            false => Err(Error::NotAProject("it is neither a zip archive nor a JSON object in UTF-8".into())),
        })??;
        let project = Project::from_parsed(root, files)?;
        Ok(Project { source: (!project.converted).then_some(source), ..project })
    }

    /// From the JSON of Scratch 3 or Scratch 2, and the files that came with it.
    pub(crate) fn from_parsed(root: Value, files: Files) -> Result<Project, Error> {
        if scratch2::is_sprite(&root) {
            Err(Error::Sprite)
        } else if scratch2::is_object(&root) {
            Ok(Project { converted: true, ..scratch2::convert(&root, &files)? })
        } else {
            Ok(Project::from_json(root)?.with_files(files))
        }
    }

    /// Converts the Scratch 2 `source` of this project again, now that its files have been added under their MD5s.
    pub fn reconvert(&self, source: Vec<u8>) -> Result<Project, Error> {
        let (source, mut files) = archive::split(source, PROJECT_JSON)?;
        files.extend(Files::clone(&self.assets));
        Project::from_parsed(source.with_text(json::parse)??, files)
    }

    pub(crate) fn with_files(self, files: impl Into<Arc<Files>>) -> Project {
        Project { assets: files.into(), ..self }
    }

    pub(crate) fn files(&self) -> Arc<Files> {
        self.assets.clone()
    }

    /// Whether it was read from a Scratch 2 file, which saving it there would destroy.
    pub fn is_converted(&self) -> bool {
        self.converted
    }

    /// A project with no assets.
    pub fn from_json(mut root: Value) -> Result<Project, Error> {
        let Some(Value::Array(targets)) = root.get_mut("targets").map(Value::take) else {
            return Err(if root.get("costumes").is_some() {
                Error::Sprite
            } else {
                Error::NotAProject("its JSON has no \"targets\" list".into())
            });
        };
        let members = |(index, target)| match target {
            Value::Object(members) => Ok(Members::from(members)),
            _ => Err(Error::NotAProject(format!("targets[{index}] is not an object"))),
        };
        let targets = targets.into_iter().enumerate().map(members).collect::<Result<Vec<_>, _>>()?;
        if !targets.iter().any(|target| json::is_truthy(&target["isStage"])) {
            return Err(Error::NotAProject("no target has \"isStage\": true".into()));
        }
        targets.iter().try_for_each(blocks::check_limits)?;
        Ok(Project {
            root: Arc::new(root),
            targets: targets.into_iter().map(Arc::new).collect(),
            assets: Arc::default(),
            source: None,
            converted: false,
        })
    }

    /// The stage and the sprites, in file order.
    pub fn targets(&self) -> impl ExactSizeIterator<Item = Target<'_>> + DoubleEndedIterator + Clone {
        self.targets.iter().enumerate().map(|(index, json)| Target { project: self, index, json })
    }

    /// The target of that [`index`](Target::index).
    pub fn target_at(&self, index: usize) -> Target<'_> {
        Target { project: self, index, json: &self.targets[index] }
    }

    pub fn stage(&self) -> Target<'_> {
        self.targets().find(|target| target.is_stage()).expect("a project without a stage is refused")
    }

    /// The sprite of that name, or else the stage, which answers to its own name, `Stage` and `_stage_`.
    pub fn target(&self, name: &str) -> Option<Target<'_>> {
        let sprite = self.targets().find(|target| !target.is_stage() && target.name() == name);
        sprite.or_else(|| Some(self.stage()).filter(|stage| [stage.name(), "Stage", "_stage_"].contains(&name)))
    }

    /// The extension ids that the file lists. Scratch itself goes by the blocks' opcodes.
    pub fn extensions(&self) -> Vec<&str> {
        json::items(&self.root["extensions"]).iter().filter_map(Value::as_str).collect()
    }

    /// The `meta` object, or `null`.
    pub fn meta(&self) -> &Value {
        &self.root["meta"]
    }

    pub fn monitors(&self) -> Vec<Monitor> {
        json::items(&self.root["monitors"]).iter().map(Monitor::read).collect()
    }

    /// The file that a costume or sound names, unless the project came without it.
    pub fn asset(&self, file_name: &str) -> Option<Asset> {
        self.assets.get(file_name).cloned()
    }

    /// Every file beside `project.json`, used or not, in alphabetical order.
    pub fn asset_names(&self) -> impl Iterator<Item = &str> {
        self.assets.keys().map(String::as_str)
    }

    pub fn asset_count(&self) -> usize {
        self.assets.len()
    }
}

/// The content of a file, unless it is larger than `limit`.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let unreadable = |cause| Error::Read { path: path.to_owned(), cause };
    let check_size = |size| Error::check_size(&path.to_string_lossy(), size, limit);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe states no size.
    file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    check_size(bytes.len() as u64).map(|()| bytes)
}
