//! Costumes and sounds.

use std::sync::Arc;

use greenflag_sb3::Asset;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::target::{Compiler, Shared};
use crate::folder::stem_and_extension;
use crate::report::Span;
use crate::syntax::ast::AssetLine;

/// A costume whose name starts with this stands for one costume for each printable character.
pub(crate) const ASCII_PREFIX: &str = "@ascii/";

/// The key in the side file that marks an asset which the original project came without.
pub(crate) const MISSING: &str = "missing";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssetKind {
    Costume,
    Sound,
}

#[derive(Clone)]
pub(super) struct StoredFile {
    pub id: String,
    pub format: String,
    pub bytes: Arc<[u8]>,
}

impl AssetKind {
    pub fn noun(self) -> &'static str {
        match self {
            AssetKind::Costume => "costume",
            AssetKind::Sound => "sound",
        }
    }

    /// The statement that declares it, and also its list in `project.json`.
    pub fn keyword(self) -> &'static str {
        match self {
            AssetKind::Costume => "costumes",
            AssetKind::Sound => "sounds",
        }
    }

    /// The extensions of the files that Scratch takes.
    pub fn formats(self) -> &'static [&'static str] {
        match self {
            AssetKind::Costume => &["svg", "png", "jpg", "jpeg", "bmp", "gif"],
            AssetKind::Sound => &["wav", "wave", "mp3"],
        }
    }

    pub(crate) fn takes(self, path: &str) -> bool {
        self.formats().contains(&stem_and_extension(path).1.as_str())
    }
}

impl Shared<'_> {
    /// Reads a file for the project, once.
    pub fn store(&mut self, path: &str) -> Result<StoredFile, String> {
        if let Some(file) = self.files.get(path) {
            return Ok(file.clone());
        }
        let bytes: Arc<[u8]> = self.folder.bytes(path)?.into();
        let file = StoredFile { id: Asset::id_of(&bytes), format: stem_and_extension(path).1, bytes };
        self.files.insert(path.to_owned(), file.clone());
        Ok(file)
    }
}

impl Compiler<'_, '_, '_> {
    /// The target's `costumes` or `sounds`.
    pub fn assets(&mut self, kind: AssetKind, lines: &[AssetLine]) -> Vec<Value> {
        let (mut assets, mut names) = (Vec::new(), FxHashSet::default());
        for line in lines {
            for (name, path) in self.expand(kind, line) {
                if kind == AssetKind::Costume && !names.insert(name.clone()) {
                    let title = format!("two costumes are named `{name}`");
                    let advice = self.report.add(self.shared.strictness(), line.span, title);
                    advice.help("rename one with `as \"name\"`");
                }
                let mut asset = json!({"name": name});
                if let Err(cause) = self.describe(kind, &path, &mut asset) {
                    self.unreadable(&path, &cause, line.span);
                }
                assets.push(asset);
            }
        }
        assets
    }

    pub fn unreadable(&mut self, path: &str, cause: &str, span: Span) {
        let folder = self.shared.folder;
        let advice = self.report.error(span, format!("{path} {cause}"));
        if !folder.has(path) {
            let files = ["*", "*/*"].map(|pattern| folder.glob(pattern).unwrap_or_default()).concat();
            advice.suggest(path, files.iter().map(String::as_str), "paths start at the project's folder");
        }
    }

    /// The names and paths that a line stands for.
    fn expand(&mut self, kind: AssetKind, line: &AssetLine) -> Vec<(String, String)> {
        if line.path.contains('*') {
            let paths = self.shared.folder.glob(&line.path).map_err(|cause| format!("{} {cause}", line.path));
            let mut paths = paths.map_err(|title| _ = self.report.error(line.span, title)).unwrap_or_default();
            paths.retain(|path| kind.takes(path));
            if paths.is_empty() {
                self.report.warning(line.span, format!("no {} matches {}", kind.noun(), line.path));
            }
            return paths.into_iter().map(|path| (stem_and_extension(&path).0.to_owned(), path)).collect();
        }
        let name = line.alias.as_deref().unwrap_or(stem_and_extension(&line.path).0);
        match name.strip_prefix(ASCII_PREFIX).filter(|_| kind == AssetKind::Costume) {
            Some(prefix) => (' '..='~').map(|letter| (format!("{prefix}{letter}"), line.path.clone())).collect(),
            None => vec![(name.to_owned(), line.path.clone())],
        }
    }

    fn describe(&mut self, kind: AssetKind, path: &str, asset: &mut Value) -> Result<(), String> {
        let extras = self.shared.extras.assets.get(path);
        extras
            .into_iter()
            .flatten()
            .filter(|(key, _)| *key != MISSING)
            .for_each(|(key, value)| asset[key] = value.clone());
        if extras.is_some_and(|extras| extras.contains_key(MISSING)) && !self.shared.folder.has(path) {
            return Ok(());
        }
        if !kind.takes(path) && extras.is_none() {
            return Err(format!("is not a {} that Scratch takes: {}", kind.noun(), kind.formats().join(", ")));
        }
        let file = self.shared.store(path)?;
        if kind == AssetKind::Sound && asset["assetId"] != file.id {
            let info = greenflag_audio::probe(&file.bytes).map_err(|cause| format!("cannot be played: {cause}"))?;
            (asset["rate"], asset["sampleCount"]) = (info.rate.into(), info.sample_count.into());
        }
        if kind == AssetKind::Costume && file.format != "svg" && asset["bitmapResolution"].is_null() {
            asset["bitmapResolution"] = self.shared.config.bitmap_resolution.map_or(1, u8::from).into();
        }
        asset["md5ext"] = format!("{}.{}", file.id, file.format).into();
        (asset["assetId"], asset["dataFormat"]) = (file.id.into(), file.format.into());
        Ok(())
    }
}
