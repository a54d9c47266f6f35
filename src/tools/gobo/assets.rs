//! The `costumes` and `sounds` statements of a sprite, and the files that they name.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use greenflag_gobo::{AssetEntry, AssetKind, SourceFile, file_name};
use greenflag_mcp::{Call, Reply, suggest};
use greenflag_site::limits::ASSET_BYTES;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Which, find};
use crate::{files::resolve_path, gobo, tools::Tool, workspace::Workspace};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("project_list_assets", "Lists the costumes and sounds in a goboscript sprite's source.", list)
            .read_only(),
        Tool::new(
            "project_add_costume",
            "Copies an image into assets/ and adds it to a goboscript sprite.",
            add_costume,
        )
        .writes(),
        Tool::new("project_add_sound", "Copies a sound into assets/ and adds it to a goboscript sprite.", add_sound)
            .writes(),
        Tool::new(
            "project_remove_asset",
            "Removes a costume or sound from a goboscript sprite. The file stays.",
            remove,
        )
        .writes()
        .destructive(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Sprite {
    /// The name of its .gs file. The Stage is "stage".
    sprite: String,
    #[serde(flatten)]
    which: Which,
}

struct Source {
    dir: PathBuf,
    stem: String,
    file: SourceFile,
}

impl Source {
    /// The sprite is chosen from the folder's own, so its name never makes a path.
    fn open(workspace: &mut Workspace, args: Sprite) -> Result<Source> {
        let dir = find(workspace, args.which.path)?.path;
        let (stems, wanted) = (greenflag_gobo::sprites(&dir), args.sprite.strip_suffix(".gs").unwrap_or(&args.sprite));
        let stem =
            stems.iter().find(|stem| *stem == wanted).or(stems.iter().find(|stem| stem.eq_ignore_ascii_case(wanted)));
        let stem = stem.with_context(|| format!("There is no sprite {wanted:?}. {}", suggest(wanted, &stems)))?.clone();
        Ok(Source { file: SourceFile::read(&dir, &stem).map_err(Error::msg)?, dir, stem })
    }

    fn save(&self) -> Result<()> {
        gobo::write_inside(&self.dir, &self.dir.join(format!("{}.gs", self.stem)), self.file.text.as_bytes())
    }

    /// `path` is where the file goes, from the project's folder.
    fn add(mut self, kind: AssetKind, name: &str, path: &str, bytes: &[u8]) -> Result<Reply> {
        let noun = kind.noun();
        ensure!(bytes.len() <= ASSET_BYTES, "The {noun} is over Scratch's limit of {ASSET_BYTES} bytes.");
        let is_taken = self.file.names(kind).iter().any(|taken| taken == name);
        ensure!(
            !is_taken,
            "'{}' already has a {noun} named '{name}'. Give another `name`, or remove it first.",
            self.stem
        );
        match kind {
            AssetKind::Costume => {
                greenflag_render::import_image(bytes).map(drop).map_err(|cause| anyhow!("The file {cause}."))?
            }
            AssetKind::Sound => greenflag_audio::probe(bytes).map(drop)?,
        }
        let target = self.dir.join(path);
        if target.exists() {
            let is_same = target.is_file() && fs::read(&target)? == bytes;
            ensure!(is_same, "{path} exists and differs. Rename the file, or delete that one.");
        } else {
            gobo::write_inside(&self.dir, &target, bytes)?;
        }
        // A pattern in the source may have picked the new file up.
        if !self.file.names(kind).iter().any(|taken| taken == name) {
            self.file.add(kind, path, name);
            self.save()?;
        }
        Ok(Reply::object(json!({"kind": noun, "name": name, "path": path, "exists": true})))
    }

    fn add_file(self, kind: AssetKind, file: &str, name: Option<String>) -> Result<Reply> {
        let path = locate(&self.dir, file)?;
        let format = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let formats = kind.formats();
        ensure!(
            formats.contains(&format.as_str()),
            "The file of a {} ends in one of: {}.",
            kind.noun(),
            formats.join(", ")
        );
        ensure!(path.metadata()?.len() <= ASSET_BYTES as u64, "{file} is over Scratch's limit of {ASSET_BYTES} bytes.");
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let in_assets = path.strip_prefix(&self.dir).ok().filter(|inside| inside.starts_with("assets"));
        let in_assets =
            in_assets.and_then(Path::to_str).filter(|inside| !inside.contains(['*']) && !inside.contains(".."));
        let place = in_assets
            .map_or_else(|| format!("assets/{}.{format}", file_name(&stem)), |inside| inside.replace('\\', "/"));
        let name = name.filter(|name| !name.is_empty());
        self.add(kind, name.as_deref().unwrap_or(&stem), &place, &fs::read(&path)?)
    }
}

/// A file argument. A relative path is tried in the project first.
pub(super) fn locate(dir: &Path, file: &str) -> Result<PathBuf> {
    let found = [dir.join(file), resolve_path(file)?].into_iter().find(|path| path.is_file());
    found.with_context(|| format!("There is no file {file}, in the project or from the working directory."))
}

fn list(workspace: &mut Workspace, args: Sprite, _: &Call) -> Result<Reply> {
    let source = Source::open(workspace, args)?;
    let assets = source.file.assets();
    let describe =
        |it: &AssetEntry| json!({"kind": it.kind.noun(), "name": it.name, "path": it.path, "exists": it.exists});
    let of_kind = |kind| assets.iter().filter(|entry| entry.kind == kind).map(describe).collect::<Value>();
    Ok(Reply::object(
        json!({"sprite": source.stem, "costumes": of_kind(AssetKind::Costume), "sounds": of_kind(AssetKind::Sound)}),
    ))
}

#[derive(Deserialize, JsonSchema)]
struct AddCostume {
    #[serde(flatten)]
    sprite: Sprite,
    /// An .svg, .png or .jpg. A relative path is tried in the project first.
    file: Option<String>,
    /// SVG markup in place of a file. Needs `name`.
    svg: Option<String>,
    /// Default: the file's name.
    name: Option<String>,
}

fn add_costume(workspace: &mut Workspace, args: AddCostume, _: &Call) -> Result<Reply> {
    let source = Source::open(workspace, args.sprite)?;
    match [args.svg, args.file, args.name].map(|text| text.filter(|text| !text.is_empty())) {
        [Some(svg), _, Some(name)] => {
            source.add(AssetKind::Costume, &name, &format!("assets/{}.svg", file_name(&name)), svg.as_bytes())
        }
        [None, Some(file), name] => source.add_file(AssetKind::Costume, &file, name),
        _ => bail!("Give `file`, or give `svg` and `name`."),
    }
}

#[derive(Deserialize, JsonSchema)]
struct AddSound {
    #[serde(flatten)]
    sprite: Sprite,
    /// An .mp3 or .wav. A relative path is tried in the project first.
    file: String,
    /// Default: the file's name.
    name: Option<String>,
}

fn add_sound(workspace: &mut Workspace, args: AddSound, _: &Call) -> Result<Reply> {
    Source::open(workspace, args.sprite)?.add_file(AssetKind::Sound, &args.file, args.name)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Costume,
    Sound,
}

#[derive(Deserialize, JsonSchema)]
struct Remove {
    #[serde(flatten)]
    sprite: Sprite,
    kind: Kind,
    name: String,
}

fn remove(workspace: &mut Workspace, args: Remove, _: &Call) -> Result<Reply> {
    let mut source = Source::open(workspace, args.sprite)?;
    let kind = match args.kind {
        Kind::Costume => AssetKind::Costume,
        Kind::Sound => AssetKind::Sound,
    };
    let (noun, name, stem) = (kind.noun(), &args.name, source.stem.clone());
    let entries: Vec<_> = source.file.assets().into_iter().filter(|entry| entry.kind == kind).collect();
    let entry = entries.iter().find(|entry| entry.name == *name).with_context(|| {
        format!("'{stem}' declares no {noun} '{name}'. {}", suggest(name, entries.iter().map(|entry| &entry.name)))
    })?;
    source.file.remove(entry);
    source.save()?;
    Ok(Reply::text(format!("Removed {noun} '{name}' from '{stem}'. The file {} was kept.", entry.path)))
}
