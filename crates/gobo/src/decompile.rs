//! A project to a folder of sources that builds back to the same behaviour.

mod data;
mod declarations;
mod expressions;
mod foreign;
mod names;
mod scripts;

use std::collections::BTreeSet;
use std::sync::Arc;

use greenflag_sb3::tree::Script;
use greenflag_sb3::{Project, Target};
use serde_json::Value;

use self::data::Tables;
use self::names::Names;
pub use self::names::file_name;
use self::scripts::Printer;
use crate::extras::{self, Extras, TargetExtras};
use crate::{CONFIG_FILE, EXTRAS_FILE, STAGE};

#[derive(Default)]
pub struct Decompiled {
    /// By path. Every path is relative, has `/` between its parts and is safe on every system.
    pub files: Vec<(String, Arc<[u8]>)>,
    /// What was repaired or could not be kept, and what other compilers will build differently.
    pub notes: BTreeSet<String>,
}

impl Decompiled {
    fn add_text(&mut self, path: impl Into<String>, text: String) {
        self.files.push((path.into(), text.into_bytes().into()));
    }
}

/// One target, on its way to a source.
struct Source<'p> {
    target: Target<'p>,
    stem: String,
    scripts: Vec<Script>,
}

pub fn decompile(project: &Project) -> Decompiled {
    let sources = sources(project);
    let mut output = Decompiled::default();
    let tables = Tables::new(&sources, &mut output.notes);
    let mut extras = Extras {
        numbers_as_text: expressions::prefers_text(sources.iter().flat_map(|source| &source.scripts)),
        order: sources[1..].iter().map(|source| source.stem.clone()).collect(),
        ..Extras::default()
    };
    for (index, source) in sources.iter().enumerate() {
        let mut own = TargetExtras::default();
        let sections = [
            declarations::assets(project, source, &mut extras, &mut output),
            declarations::settings(source.target, &source.stem, &mut own),
            declarations::data(tables.declared_by(index), &source.stem, &mut own, &mut output),
            Printer::new(index, &tables, extras.numbers_as_text, &mut own, &mut output.notes).print(source),
        ];
        let sections: Vec<_> = sections.into_iter().filter(|section| !section.is_empty()).collect();
        output.add_text(format!("{}.gs", source.stem), sections.join("\n"));
        if own != TargetExtras::default() {
            extras.targets.insert(source.stem.clone(), own);
        }
    }
    keep_root(project, &sources, &tables, &mut extras, &mut output);
    output.add_text(CONFIG_FILE, config(&sources[1..]));
    output.add_text(EXTRAS_FILE, serde_json::to_string_pretty(&extras).expect("every key is text") + "\n");
    output
}

/// The stage first.
fn sources(project: &Project) -> Vec<Source<'_>> {
    let (stage, mut stems) = (project.stage(), Names::default());
    let sprites = project.targets().filter(|target| target.index() != stage.index());
    let named = [(stage, STAGE)].into_iter().chain(sprites.map(|sprite| (sprite, sprite.name())));
    named.map(|(target, name)| Source { target, stem: stems.file_name(name), scripts: target.scripts() }).collect()
}

fn config(sprites: &[Source]) -> String {
    let mut layers: Vec<_> = sprites.iter().collect();
    // Scratch keeps the file's order unless every sprite has a layer.
    if layers.iter().all(|source| source.target.layer_order().is_some()) {
        let layer = |source: &Source| source.target.layer_order().unwrap_or_default();
        layers.sort_by(|a, b| layer(a).total_cmp(&layer(b)));
    }
    let layers: toml::value::Array = layers.iter().map(|source| source.stem.as_str().into()).collect();
    format!("# From back to front.\nlayers = {}\n", toml::Value::Array(layers))
}

/// Monitors, and all else that `project.json` holds beside its targets.
fn keep_root(project: &Project, sources: &[Source], tables: &Tables, extras: &mut Extras, output: &mut Decompiled) {
    let Value::Object(mut root) = project.without_targets() else { return };
    let saved = root.shift_remove("monitors").unwrap_or_default();
    for (monitor, saved) in project.monitors().iter().zip(saved.as_array().into_iter().flatten()) {
        let mut properties = saved.as_object().cloned().unwrap_or_default();
        let is_owner = |source: &Source| Some(source.target.name()) == monitor.sprite_name.as_deref();
        let owner = sources.iter().skip(1).position(is_owner).map_or(0, |sprite| sprite + 1);
        let name = monitor.params.first().map(|(_, name)| name.to_string()).unwrap_or_default();
        let shows = matches!(monitor.opcode.as_str(), "data_variable" | "data_listcontents")
            .then(|| tables.find(owner, monitor.opcode != "data_variable", Some(&monitor.id), &name))
            .flatten()
            .map(|datum| (sources[datum.owner].stem.clone(), datum.identifier.clone()));
        if shows.is_some() {
            properties.retain(|key, _| !matches!(key.as_str(), "id" | "params"));
        }
        extras.monitors.push(extras::Monitor { shows, properties });
    }

    root.retain(|key, value| !matches!(key.as_str(), "targets" | "meta") && *value != Value::Array(Vec::new()));
    let (text, mut names) = (Value::Object(root.clone()).to_string(), Names::default());
    for name in project.asset_names().filter(|name| text.contains(&format!("\"{name}\""))) {
        if let Some(Ok(bytes)) = project.asset(name).map(|asset| asset.bytes()) {
            let path = format!("assets/{}", names.file_name(name));
            extras.files.push(path.clone());
            output.files.push((path, bytes));
        }
    }
    extras.properties = root;
}
