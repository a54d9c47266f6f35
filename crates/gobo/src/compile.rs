//! A folder of sources to a project.

mod assets;
mod blocks;
mod calls;
mod data;
mod expressions;
mod scripts;
mod statements;
mod target;

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use greenflag_sb3::Project;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};

pub use self::assets::AssetKind;
pub(crate) use self::assets::{ASCII_PREFIX, MISSING};
pub(crate) use self::blocks::css_color;
pub(crate) use self::calls::{DEBUGGER_BLOCKS, PLATFORM_TESTS, debugger_proccode};
use self::target::{Compiled, Compiler, Shared};
use crate::config::Config;
use crate::extras::{Extras, TargetExtras};
use crate::folder::{Folder, stem_and_extension};
use crate::report::Report;
use crate::syntax::{self, Preprocessor};
use crate::{CONFIG_FILE, EXTRAS_FILE, STAGE, STD_VERSION};

pub struct Build {
    pub project: Project,
    /// With their excerpts. Empty if there are none.
    pub warnings: String,
}

/// Every error of a build, with excerpts and advice.
#[derive(Debug, thiserror::Error)]
#[error("the build failed with {count} error{}:\n\n{text}", if *count == 1 { "" } else { "s" })]
pub struct BuildError {
    pub count: usize,
    pub text: String,
}

/// Compiles the project in `dir`. The same sources always give the same project.
///
/// `find_std` gives the folder of a release of the standard library. It is called only if a source includes that.
pub fn build(dir: &Path, find_std: &dyn Fn(&str) -> Result<PathBuf, String>) -> Result<Build, BuildError> {
    let arena = Bump::new();
    let mut report = Report::default();
    let built = Folder::new(dir)
        .map_err(|cause| format!("{} {cause}", dir.display()))
        .and_then(|folder| compile(&folder, find_std, &arena, &mut report));
    match built.map_err(|cause| _ = report.error(None, cause)) {
        Ok(Some(project)) => Ok(Build { project, warnings: report.render() }),
        _ => Err(BuildError { count: report.errors, text: report.render() }),
    }
}

/// The stems of the sources in `dir`, the stage's among them, in alphabetical order.
pub fn sprites(dir: &Path) -> Vec<String> {
    Folder::new(dir).map(|folder| stems(&folder)).unwrap_or_default()
}

fn stems(folder: &Folder) -> Vec<String> {
    let paths = folder.glob("*.gs").unwrap_or_default();
    let mut stems: Vec<_> = paths.iter().map(|path| stem_and_extension(path).0.to_owned()).collect();
    stems.sort();
    stems
}

/// `None` if errors were reported. An `Err` is one more, after which nothing can be checked.
fn compile<'a>(
    folder: &Folder,
    find_std: &dyn Fn(&str) -> Result<PathBuf, String>,
    arena: &'a Bump,
    report: &mut Report<'a>,
) -> Result<Option<Project>, String> {
    let config = Config::read(folder, arena, report);
    let side_file = read_extras(folder)?;
    let (no_extras, no_target_extras) = (Extras::default(), TargetExtras::default());
    let extras = side_file.as_ref().unwrap_or(&no_extras);
    let stems = in_project_order(stems(folder), extras)?;
    let layers = layers(&stems, &config, report);

    let find_library = || find_std(std_version(&config)?);
    let mut preprocessor = Preprocessor::new(arena, folder, &find_library);
    let mut shared = Shared::new(folder, &config, extras, side_file.is_some());
    let mut targets: Vec<Compiled> = Vec::new();
    for (index, stem) in stems.iter().enumerate() {
        let Some(tokens) = preprocessor.run(&format!("{stem}.gs"), report) else { return Ok(None) };
        let unit = syntax::parse(&tokens, report);
        drop(tokens);
        let target_extras = extras.targets.get(stem).unwrap_or(&no_target_extras);
        let stage = targets.first().map(|stage| &stage.scope);
        let mut target = Compiler::new(index, stage, target_extras, &mut shared, report).compile(stem, &unit);
        target.json.insert("layerOrder".into(), layers.get(stem.as_str()).copied().unwrap_or(0).into());
        targets.push(target);
    }
    if report.errors > 0 {
        return Ok(None);
    }
    assemble(targets, &stems, shared).map(Some)
}

fn read_extras(folder: &Folder) -> Result<Option<Extras>, String> {
    let parse = |text: String| serde_json::from_str(&text).map_err(|cause| format!("is not valid: {cause}"));
    let extras = folder.has(EXTRAS_FILE).then(|| folder.text(EXTRAS_FILE).and_then(parse));
    extras.transpose().map_err(|cause| format!("{EXTRAS_FILE} {cause}"))
}

/// The stage, then the sprites that the side file lists, then the rest.
fn in_project_order(mut stems: Vec<String>, extras: &Extras) -> Result<Vec<String>, String> {
    let listed: FxHashMap<_, _> = extras.order.iter().zip(0..).collect();
    stems.sort_by_cached_key(|stem| (stem != STAGE, listed.get(stem).copied().unwrap_or(usize::MAX)));
    match stems.first() {
        Some(first) if first == STAGE => Ok(stems),
        _ => Err("there is no stage.gs. Add one, in lower case, with a line such as `costumes \"blank.svg\";`".into()),
    }
}

/// Each sprite's layer, from 1. Those that `layers` leaves out go in front.
fn layers<'s>(stems: &'s [String], config: &'s Config, report: &mut Report) -> FxHashMap<&'s str, usize> {
    let sprites: FxHashSet<&str> = stems[1..].iter().map(String::as_str).collect();
    let mut layers = FxHashMap::default();
    for name in config.layers.iter().flatten().map(String::as_str) {
        if !sprites.contains(name) {
            let advice = report.error(None, format!("`layers` in {CONFIG_FILE} names `{name}`, which is not a sprite"));
            advice.suggest(name, sprites.iter().copied(), "remove it from the list");
        } else if layers.insert(name, layers.len() + 1).is_some() {
            report.error(None, format!("`layers` in {CONFIG_FILE} names `{name}` twice"));
        }
    }
    for name in &stems[1..] {
        let next = layers.len() + 1;
        layers.entry(name).or_insert(next);
    }
    layers
}

fn std_version(config: &Config) -> Result<&str, String> {
    let version = config.std.as_deref().map_or(STD_VERSION, |version| version.trim_start_matches('v'));
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    match version.split('.').collect::<Vec<_>>()[..] {
        ["0", _, _] => Err(format!("`std = \"{version}\"` in {CONFIG_FILE} turns it off")),
        ref parts @ [_, _, _] if parts.iter().all(|part| is_number(part)) => Ok(version),
        _ => Err(format!("`std` in {CONFIG_FILE} must be a version such as \"{STD_VERSION}\"")),
    }
}

fn assemble(mut targets: Vec<Compiled>, stems: &[String], mut shared: Shared) -> Result<Project, String> {
    let extras = shared.extras;
    let monitors: Value = extras.monitors.iter().filter_map(|monitor| monitor_json(monitor, &targets, stems)).collect();
    let stage = &mut targets[0].json;
    stage["broadcasts"] = shared.messages.iter().map(|(name, id)| (id, name.as_str())).collect();
    if let Some(text) = shared.config.turbowarp_comment()
        && let Value::Object(comments) = &mut stage["comments"]
    {
        comments.retain(|_, comment| comment["text"].as_str().is_none_or(|text| !text.contains("_twconfig_")));
        let note =
            json!({"blockId": null, "x": -400, "y": 0, "width": 350, "height": 170, "minimized": false, "text": text});
        comments.insert("twconfig".into(), note);
    }
    for path in &extras.files {
        shared.store(path).map_err(|cause| format!("{path}, which {EXTRAS_FILE} names, {cause}"))?;
    }

    let mut root = json!({"targets": null, "monitors": monitors, "extensions": []});
    extras.properties.iter().for_each(|(key, value)| root[key] = value.clone());
    root["targets"] = targets.iter_mut().map(|target| std::mem::take(&mut target.json)).collect();
    root["meta"] = json!({"semver": "3.0.0", "vm": "0.2.0", "agent": "greenflag"});
    let mut project = Project::from_json(root).map_err(|error| error.to_string())?;
    for (index, target) in targets.into_iter().enumerate() {
        project.set_scripts(index, &target.scripts).map_err(|error| error.to_string())?;
    }
    for file in shared.files.into_values() {
        project.add_asset(&file.format, file.bytes).map_err(|error| error.to_string())?;
    }
    Ok(project)
}

/// `None` if what it showed has gone from the source.
fn monitor_json(
    monitor: &crate::extras::Monitor,
    targets: &[Compiled],
    stems: &[String],
) -> Option<Map<String, Value>> {
    let mut saved = monitor.properties.clone();
    if let Some((stem, name)) = &monitor.shows {
        let data = targets[stems.iter().position(|other| other == stem)?].scope.data.get(name.as_str())?;
        let reference = data.columns.first()?;
        saved.insert("id".into(), reference.id.clone().into());
        saved.insert("params".into(), json!({data.field_name(): reference.name}));
    }
    Some(saved)
}
