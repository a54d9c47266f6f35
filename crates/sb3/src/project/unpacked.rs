//! A project as a folder for git: an indented `project.json`, and its files in `assets/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{PROJECT_JSON, Project, read_file};
use crate::archive::Files;
use crate::limits::{MAX_ENTRY_BYTES, MAX_PROJECT_BYTES};
use crate::{Asset, Error, json, scratch2};

const ASSETS: &str = "assets";
const FORMATS: [&str; 15] =
    ["svg", "png", "jpg", "jpeg", "bmp", "gif", "webp", "wav", "wave", "mp3", "ogg", "ttf", "otf", "woff", "woff2"];

/// A path inside the folder, and what belongs there.
type UnpackedFile = (PathBuf, Arc<[u8]>);

impl Project {
    /// The content of each file of the folder, by its path there. `project.json` comes last.
    pub fn unpack(&self) -> Result<Vec<UnpackedFile>, Error> {
        let mut files = Vec::new();
        for name in self.named_files() {
            let Some(asset) = self.asset(&name) else { continue };
            if !is_asset_name(&name) {
                return Err(Error::AssetName(name));
            }
            files.push((Path::new(ASSETS).join(name), asset.bytes()?));
        }
        files.push((PROJECT_JSON.into(), (json::print_indented(&self.to_json()) + "\n").into_bytes().into()));
        Ok(files)
    }

    /// Reads a folder, with its files in `assets/` or beside `project.json`. Only those that it names are read.
    pub fn open_folder(folder: &Path) -> Result<Project, Error> {
        let refused = |cause| Error::Open { path: folder.to_owned(), cause: Box::new(cause) };
        let project_json = folder.join(PROJECT_JSON);
        if !project_json.is_file() {
            return Err(refused(Error::NotAProject("the folder holds no project.json".into())));
        }
        let root = json::parse(&json::decode(&read_file(&project_json, MAX_ENTRY_BYTES)?)).map_err(refused)?;
        let paths = Project::files_in_folder(folder);
        let read = |wanted: &dyn Fn(&String) -> bool| {
            let (mut files, mut total) = (Files::new(), 0);
            for (name, path) in paths.iter().filter(|(name, _)| wanted(name)) {
                let bytes = read_file(path, MAX_ENTRY_BYTES)?;
                total += bytes.len() as u64;
                Error::check_size("the project", total, MAX_PROJECT_BYTES)?;
                files.insert(name.clone(), Asset::new(bytes));
            }
            Ok::<_, Error>(files)
        };
        if scratch2::is_object(&root) {
            return Project::from_parsed(root, read(&|_| true)?).map_err(refused);
        }
        // Which name a costume goes by depends on which files there are.
        let empty = Asset::new(Vec::new());
        let project = Project::from_json(root).map_err(refused)?;
        let project = project.with_files(Files::from_iter(paths.iter().map(|(name, _)| (name.clone(), empty.clone()))));
        let named = project.named_files();
        Ok(project.with_files(read(&|name| named.contains(name))?))
    }

    /// The name and path of each picture, sound and font in a folder, those in `assets/` last.
    ///
    /// Symbolic links are left out, since one in a cloned repository could lead to any file.
    pub fn files_in_folder(folder: &Path) -> Vec<(String, PathBuf)> {
        let assets = Some(folder.join(ASSETS)).filter(|assets| !assets.is_symlink());
        let entries = [folder.to_owned()].into_iter().chain(assets).flat_map(fs::read_dir).flatten().flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        let named = files.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())));
        named.filter(|(name, _)| is_asset_name(name)).collect()
    }

    /// The files that costumes and sounds name, and that the project came without.
    pub fn missing_files(&self) -> Vec<String> {
        self.named_files().into_iter().filter(|name| !self.assets.contains_key(name)).collect()
    }
}

/// Whether this is the name of a plain media file on every system.
fn is_asset_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let Some((stem, format)) = lower.split_once('.') else { return false };
    let is_device = matches!(stem, "con" | "prn" | "aux" | "nul")
        || stem.len() == 4 && matches!(stem.trim_end_matches(|c: char| c.is_ascii_digit()), "com" | "lpt");
    let is_plain = stem.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | ' '));
    (1..=128).contains(&stem.len()) && is_plain && !is_device && FORMATS.contains(&format)
}
