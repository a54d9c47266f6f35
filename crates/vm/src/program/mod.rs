//! A project made ready to run. It never changes, so any number of VMs can share it.

mod hats;
mod names;
mod settings;
mod sprite;

use std::collections::BTreeSet;
use std::sync::Arc;

use greenflag_render::Costumes;
use greenflag_sb3::{Project, Target};
use rustc_hash::FxHashMap;

pub(crate) use hats::{Hats, ListenersId, Trigger};
pub(crate) use names::{Names, Procedure};
pub use settings::Settings;
pub(crate) use sprite::{Script, Sprite};

use crate::bytecode::{Function, Position};
use crate::exec::NativeCode;
use crate::lower::{self, Lowered, Lowering};
use crate::monitors::Monitor;
use crate::text::Symbols;
use crate::value::Value;

/// The stage is sprite 0, and target 0.
pub(crate) const STAGE: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Honour the settings that TurboWarp stores in a project, which the Scratch website ignores.
    pub turbowarp: bool,
}

#[derive(Clone)]
pub struct Program {
    pub(crate) functions: Arc<[Function]>,
    /// Numbered after `functions`. Their text is in the heap of the VM that added them, to its own copy of the program.
    pub(crate) snippets: Vec<Arc<Function>>,
    pub(crate) sprites: Arc<[Sprite]>,
    pub(crate) sprite_named: FxHashMap<Value, u32>,
    pub(crate) names: Arc<Names>,
    pub(crate) hats: Arc<Hats>,
    pub(crate) symbols: Arc<Symbols>,
    pub(crate) monitors: Arc<[Monitor]>,
    pub(crate) costumes: Arc<Costumes>,
    pub(crate) settings: Settings,
    pub(crate) tempo: f64,
    pub(crate) native: Arc<NativeCode>,
    warnings: Vec<String>,
}

impl Program {
    /// Walks script trees recursively, so it wants a stack of [`greenflag_sb3::STACK_SIZE`].
    pub fn new(project: &Project, options: Options) -> Arc<Program> {
        let stage = project.stage();
        let others = project.targets().filter(|target| target.index() != stage.index());
        let targets: Vec<Target> = std::iter::once(stage).chain(others).collect();
        let scripts: Vec<_> = targets.iter().map(|target| target.scripts()).collect();
        let names = Names::new(&targets, &scripts);

        let mut symbols = Symbols::new();
        let mut costumes = Vec::new();
        let mut sprites: Vec<Sprite> = (targets.iter().zip(&names.scopes))
            .map(|(&target, scope)| Sprite::new(project, target, scope, &mut symbols, &mut costumes))
            .collect();
        let mut sprite_named = FxHashMap::default();
        for (index, sprite) in sprites.iter().enumerate().skip(1) {
            sprite_named.entry(symbols.intern(&sprite.name)).or_insert(index as u32);
        }

        let mut hats = Hats::new(&names);
        let mut unknown = BTreeSet::new();
        let mut intern = |text: &str| symbols.intern(text);
        let mut lowered: Vec<Lowered> = (names.procedures.iter())
            .map(|procedure| {
                let blocks = &scripts[procedure.sprite as usize][procedure.script].blocks;
                Lowering::new(&names, procedure.sprite, &mut intern, &mut unknown).procedure(procedure, blocks)
            })
            .collect();
        for (sprite, scripts) in (0..).zip(&scripts) {
            for blocks in scripts.iter().map(|script| &script.blocks) {
                let Some(hat) = blocks.first() else { continue };
                let Some(trigger) = Trigger::of(hat, &names, sprite) else {
                    if hats::is_unknown_hat(hat) {
                        unknown.insert(hat.opcode.clone());
                    }
                    continue;
                };
                let function = lowered.len() as u32;
                lowered.push(Lowering::new(&names, sprite, &mut intern, &mut unknown).script(blocks));
                if trigger.is_edge() {
                    lowered.push(Lowering::new(&names, sprite, &mut intern, &mut unknown).hat_test(hat));
                }
                let scripts = &mut sprites[sprite as usize].scripts;
                hats.listen(&trigger, sprite, scripts.len() as u32);
                scripts.push(Script { function, test: trigger.is_edge().then_some(function + 1) });
            }
        }
        symbols.texts.seal();
        let monitored: Vec<_> = lowered.iter().flat_map(|it| it.monitored.iter().copied()).collect();
        let functions = lower::link(lowered, &mut sprites, &symbols.texts);

        let mut warnings: Vec<String> = unknown
            .iter()
            .map(|opcode| format!("the block {opcode} is not available here, and does nothing"))
            .collect();
        let settings = Settings::choose(stage, options, &mut warnings);
        Arc::new(Program {
            native: NativeCode::new(functions.len()).into(),
            monitors: Monitor::all(project, &names, &sprites, &monitored).into(),
            costumes: Arc::new(Costumes::new(costumes)),
            tempo: stage.tempo(),
            functions: functions.into(),
            snippets: Vec::new(),
            sprites: sprites.into(),
            sprite_named,
            names: names.into(),
            hats: hats.into(),
            symbols: symbols.into(),
            settings,
            warnings,
        })
    }

    #[inline]
    pub(crate) fn function(&self, position: Position) -> &Function {
        let index = position.function() as usize;
        self.functions.get(index).unwrap_or_else(|| &self.snippets[index - self.functions.len()])
    }

    /// What will not run as the project's author saw it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }
}
