//! A project in the form that the website stores, checked against all that it would refuse.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt,
    sync::Arc,
};

use greenflag_sb3::{Asset, ProblemKind, Project, Target, catalogue};
use serde_json::Value;

use crate::{Error, Result, Version, error::require, limits};

const SHOWN_PROBLEMS: usize = 10;

pub struct Upload {
    pub(crate) json: String,
    pub(crate) assets: BTreeMap<AssetName, Arc<[u8]>>,
    /// Assets that the project names but came without. The website must have them already.
    pub(crate) absent: BTreeSet<AssetName>,
    sprites: usize,
    version: Version,
}

/// `MD5.FORMAT`, and so safe in a URL.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AssetName(String);

impl AssetName {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        let (hash, format) = name.split_once('.')?;
        let is_hash = hash.len() == 32 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        (is_hash && content_type(format).is_some()).then(|| Self(name.to_owned()))
    }

    pub(crate) fn content_type(&self) -> &'static str {
        self.0.split_once('.').and_then(|(_, format)| content_type(format)).unwrap_or_default()
    }
}

impl fmt::Display for AssetName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn content_type(format: &str) -> Option<&'static str> {
    Some(match &*format.to_ascii_lowercase() {
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "bmp" => "image/bmp",
        "gif" => "image/gif",
        "wav" | "wave" => "audio/wav",
        "mp3" => "audio/mpeg",
        _ => return None,
    })
}

/// A costume or a sound.
pub(crate) struct AssetUse {
    /// `costumes` or `sounds`.
    list: &'static str,
    index: usize,
    name: String,
    format: String,
    pub(crate) file_name: String,
}

pub(crate) fn asset_uses(target: Target) -> impl Iterator<Item = AssetUse> + use<> {
    let costumes = target.costumes().into_iter().map(|it| ("costumes", it.name, it.format, it.file_name));
    let sounds = target.sounds().into_iter().map(|it| ("sounds", it.name, it.format, it.file_name));
    (costumes.enumerate().chain(sounds.enumerate())).map(|(index, (list, name, format, file_name))| AssetUse {
        list,
        index,
        name,
        format,
        file_name,
    })
}

impl Upload {
    pub fn new(project: &Project) -> Result<Self> {
        let mut json = project.to_json();
        let (mut assets, mut absent) = (BTreeMap::new(), BTreeSet::new());
        let mut true_names = HashMap::new();
        for (index, target) in project.targets().enumerate() {
            for used in asset_uses(target) {
                let label = || format!("{:?} in the {} of {:?}", used.name, used.list, target.name());
                let unusable = |fault: &str| Error::Invalid(format!("{} {fault}. Replace or remove it.", label()));
                let Some(asset) = project.asset(&used.file_name) else {
                    absent.insert(AssetName::parse(&used.file_name).ok_or_else(|| unusable("has no file"))?);
                    continue;
                };
                if asset.size() > limits::ASSET_BYTES as u64 {
                    return Err(unusable(&format!(
                        "has {} bytes, and Scratch takes {}",
                        asset.size(),
                        limits::ASSET_BYTES
                    )));
                }
                // The website files an asset under its hash, whatever the project calls it.
                let bytes = asset.bytes()?;
                let hash = true_names.entry(used.file_name.clone()).or_insert_with(|| Asset::id_of(&bytes));
                let name = AssetName::parse(&format!("{hash}.{}", used.format));
                let name = name.ok_or_else(|| unusable("is of a format that Scratch does not take"))?;
                rename(&mut json["targets"][index][used.list][used.index], hash, &used.format);
                assets.insert(name, bytes);
            }
        }
        let renamed = Project::from_json(json)?;
        check_loadable(&renamed)?;
        let json = renamed.to_json_text();
        require!(
            json.len() <= limits::PROJECT_JSON_BYTES,
            "The project's JSON has {} bytes, and Scratch takes {}. Remove blocks or list items.",
            json.len(),
            limits::PROJECT_JSON_BYTES
        );
        Ok(Self { version: Version::of(json.as_bytes()), json, assets, absent, sprites: project.targets().len() - 1 })
    }

    /// The version that the website will hold once it has this.
    pub fn version(&self) -> Version {
        self.version
    }

    pub fn asset_count(&self) -> usize {
        self.assets.len()
    }

    pub fn absent_count(&self) -> usize {
        self.absent.len()
    }
}

/// Names the very content, so that a yes to one version is no yes to another.
impl fmt::Display for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "sprites: {}, assets: {}, checksum {}",
            self.sprites,
            self.assets.len() + self.absent.len(),
            self.version
        )
    }
}

fn rename(entry: &mut Value, hash: &str, format: &str) {
    if let Some(entry) = entry.as_object_mut() {
        entry.insert("assetId".into(), hash.into());
        entry.insert("dataFormat".into(), format.into());
        entry.insert("md5ext".into(), format!("{hash}.{format}").into());
    }
}

fn check_loadable(project: &Project) -> Result<()> {
    let blocks =
        project.targets().filter_map(|target| target.json()["blocks"].as_object()).flat_map(|all| all.values());
    let mut extensions: BTreeSet<_> =
        blocks.filter_map(|block| catalogue::extension_of(block["opcode"].as_str()?)).collect();
    extensions.retain(|id| catalogue::extensions().all(|built_in| built_in != *id));
    let foreign = Vec::from_iter(extensions).join(", ");
    require!(foreign.is_empty(), "Scratch lacks extensions that this project uses: {foreign}. Remove their blocks.");

    let mut problems = greenflag_sb3::validate(project);
    problems.retain(|problem| problem.kind == ProblemKind::Rejected);
    let lines: Vec<_> = problems.iter().take(SHOWN_PROBLEMS).map(ToString::to_string).collect();
    require!(
        lines.is_empty(),
        "Scratch could not load this project. Problems: {}.\n{}",
        problems.len(),
        lines.join("\n")
    );
    Ok(())
}
