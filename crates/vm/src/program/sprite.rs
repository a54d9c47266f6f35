//! What a sprite and all its clones have in common, and the state that the sprite was saved in.

use std::sync::Arc;

use greenflag_render::{CostumeId, CostumeSource};
use greenflag_sb3::{Asset, Project, Target, unused_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Scope;
use crate::number::wrap;
use crate::target::Pose;
use crate::text::Symbols;
use crate::value::Value;

/// A script under a hat.
#[derive(Clone, Copy)]
pub(crate) struct Script {
    pub function: u32,
    /// The function that tests an edge-triggered hat.
    pub test: Option<u32>,
}

pub(crate) struct Costume {
    pub name: String,
    pub name_value: Value,
    pub id: CostumeId,
}

pub(crate) struct Sound {
    pub name: String,
    pub milliseconds: f64,
    pub file_name: String,
    pub asset: Option<Asset>,
}

pub(crate) struct Sprite {
    pub name: Arc<str>,
    pub pose: Pose,
    pub volume: f64,
    pub layer: Option<f64>,
    pub variables: Vec<Value>,
    pub lists: Vec<Vec<Value>>,
    pub scripts: Vec<Script>,
    /// Never empty.
    pub costumes: Vec<Costume>,
    pub sounds: Vec<Sound>,
    pub variable_named: FxHashMap<Value, u32>,
    pub costume_named: FxHashMap<Value, u32>,
    pub sound_named: FxHashMap<Value, u32>,
}

fn first_by_name<'a>(names: impl Iterator<Item = &'a String>, symbols: &mut Symbols) -> FxHashMap<Value, u32> {
    let mut indexes = FxHashMap::default();
    for (index, name) in (0..).zip(names) {
        indexes.entry(symbols.intern(name)).or_insert(index);
    }
    indexes
}

impl Sprite {
    pub(super) fn new(
        project: &Project,
        target: Target,
        scope: &Scope,
        symbols: &mut Symbols,
        sources: &mut Vec<CostumeSource>,
    ) -> Sprite {
        let costumes = load_costumes(project, target, symbols, sources);
        let sounds: Vec<Sound> = (target.sounds().into_iter())
            .map(|sound| Sound {
                milliseconds: 1000.0 * sound.sample_count / sound.rate,
                asset: project.asset(&sound.file_name),
                file_name: sound.file_name,
                name: sound.name,
            })
            .collect();
        Sprite {
            name: target.name().into(),
            pose: Pose {
                x: target.x(),
                y: target.y(),
                direction: wrap(target.direction(), -179.0, 180.0),
                size: target.size(),
                visible: target.visible(),
                draggable: target.draggable(),
                rotation_style: target.rotation_style(),
                costume: target.current_costume().min(costumes.len() - 1),
                effects: [0.0; 7],
            },
            volume: target.volume(),
            layer: target.layer_order(),
            variables: scope.variables.iter().map(|(_, value)| symbols.intern_scalar(value)).collect(),
            lists: (scope.lists.iter())
                .map(|(_, items)| items.iter().map(|item| symbols.intern_scalar(item)).collect())
                .collect(),
            scripts: Vec::new(),
            variable_named: first_by_name(scope.variables.iter().map(|(name, _)| name), symbols),
            costume_named: first_by_name(costumes.iter().map(|costume| &costume.name), symbols),
            sound_named: first_by_name(sounds.iter().map(|sound| &sound.name), symbols),
            costumes,
            sounds,
        }
    }
}

fn load_costumes(
    project: &Project,
    target: Target,
    symbols: &mut Symbols,
    sources: &mut Vec<CostumeSource>,
) -> Vec<Costume> {
    let mut saved = target.costumes();
    if saved.is_empty() {
        let (name, format, file_name) = (String::new(), "svg".to_owned(), String::new());
        saved.push(greenflag_sb3::Costume { name, format, file_name, rotation_center: None, bitmap_resolution: 1.0 });
    }
    let mut taken = FxHashSet::default();
    let load = |costume: greenflag_sb3::Costume| {
        let asset: Option<Asset> = project.asset(&costume.file_name);
        sources.push(CostumeSource {
            format: costume.format,
            bytes: Box::new(move || asset.as_ref()?.bytes().ok()),
            rotation_center: costume.rotation_center,
            bitmap_resolution: costume.bitmap_resolution,
        });
        let name = unused_name(&costume.name, |name| taken.contains(name));
        taken.insert(name.clone());
        Costume { name_value: symbols.intern(&name), name, id: CostumeId(sources.len() as u32 - 1) }
    };
    saved.into_iter().map(load).collect()
}
