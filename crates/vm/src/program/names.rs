//! Binds the ids and names in blocks to variables, lists, messages and custom blocks, repairing as Scratch does.

use std::sync::Arc;

use greenflag_sb3::tree::{self, Block, Scalar, Script};
use greenflag_sb3::{Target, unused_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::STAGE;
use crate::bytecode::{ListId, Operand, Space};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Variable,
    List,
    Message,
}

/// The place of a variable or list among its owner's, or of a message among all.
#[derive(Clone, Copy)]
struct Binding {
    is_local: bool,
    index: u32,
}

/// What one sprite, or the stage, declares.
#[derive(Default)]
pub(crate) struct Scope {
    pub variables: Vec<(String, Scalar)>,
    pub lists: Vec<(String, Vec<Scalar>)>,
    by_id: FxHashMap<(Kind, String), Binding>,
    by_name: FxHashMap<(Kind, String), Binding>,
    procedures: FxHashMap<String, u32>,
}

/// A custom block. Its place in [`Names::procedures`] is the number of its function.
pub(crate) struct Procedure {
    pub sprite: u32,
    pub script: usize,
    pub code: String,
    pub is_warp: bool,
    pub ids: Vec<String>,
    pub names: Vec<String>,
    pub defaults: Vec<Scalar>,
}

#[derive(Default)]
pub(crate) struct Names {
    pub scopes: Vec<Scope>,
    pub procedures: Vec<Procedure>,
    pub messages: Vec<Arc<str>>,
    /// Keyed in upper case: a hat hears a message in any case.
    message_named: FxHashMap<String, u32>,
}

impl Names {
    pub(super) fn new(targets: &[Target], scripts: &[Vec<Script>]) -> Names {
        let mut names = Names::default();
        for (sprite, (&target, scripts)) in (0..).zip(targets.iter().zip(scripts)) {
            names.scopes.push(Scope::default());
            names.declare_data(sprite, target);
            names.declare_procedures(sprite, scripts);
        }
        for (sprite, scripts) in (0..).zip(scripts) {
            let mut created = FxHashMap::default();
            let mut seen = FxHashSet::default();
            for script in scripts {
                visit_references(&script.blocks, &mut |kind, id, name| {
                    if id.is_none_or(|id| seen.insert((kind, id))) {
                        names.repair(sprite, kind, id, &name.to_string(), &mut created);
                    }
                });
            }
        }
        names
    }

    fn declare_data(&mut self, sprite: u32, target: Target) {
        let (lists, messages) = (target.lists(), target.broadcasts());
        // All three kinds share one table of ids in Scratch, where the later kind wins.
        let message_ids: FxHashSet<&str> = messages.iter().map(|message| message.id.as_str()).collect();
        let list_ids: FxHashSet<String> = lists.iter().map(|list| list.id.clone()).collect();
        for variable in target.variables() {
            if !list_ids.contains(&variable.id) && !message_ids.contains(variable.id.as_str()) {
                let binding = self.declare(sprite, Kind::Variable, &variable.id, variable.name);
                self.scopes[sprite as usize].variables[binding.index as usize].1 = variable.value;
            }
        }
        for list in lists.into_iter().filter(|list| !message_ids.contains(list.id.as_str())) {
            let binding = self.declare(sprite, Kind::List, &list.id, list.name);
            self.scopes[sprite as usize].lists[binding.index as usize].1 = list.items;
        }
        for message in &messages {
            self.declare(sprite, Kind::Message, &message.id, message.name.clone());
        }
    }

    fn declare(&mut self, sprite: u32, kind: Kind, id: &str, name: String) -> Binding {
        let scope = &mut self.scopes[sprite as usize];
        let index = match kind {
            Kind::Variable => {
                scope.variables.push((name.clone(), Scalar::Number(0.0)));
                scope.variables.len() as u32 - 1
            }
            Kind::List => {
                scope.lists.push((name.clone(), Vec::new()));
                scope.lists.len() as u32 - 1
            }
            Kind::Message => *self.message_named.entry(name.to_uppercase()).or_insert_with(|| {
                self.messages.push(name.as_str().into());
                self.messages.len() as u32 - 1
            }),
        };
        let binding = Binding { is_local: sprite != STAGE, index };
        scope.by_id.insert((kind, id.to_owned()), binding);
        scope.by_name.entry((kind, name)).or_insert(binding);
        binding
    }

    fn declare_procedures(&mut self, sprite: u32, scripts: &[Script]) {
        for (script, hat) in scripts.iter().enumerate().filter_map(|(index, it)| Some((index, it.blocks.first()?))) {
            let Some(prototype) = hat.prototype().filter(|_| hat.opcode == "procedures_definition") else { continue };
            let Some(code) = prototype.proccode() else { continue };
            self.scopes[sprite as usize].procedures.entry(code.to_owned()).or_insert_with(|| {
                self.procedures.push(Procedure {
                    sprite,
                    script,
                    code: code.to_owned(),
                    is_warp: prototype.is_warp(),
                    ids: prototype.argument_ids(),
                    names: prototype.argument_names(),
                    defaults: prototype.argument_defaults(),
                });
                self.procedures.len() as u32 - 1
            });
        }
    }

    /// An id that nothing declares gets the stage's variable of that name, or a new one on the stage.
    fn repair(
        &mut self,
        sprite: u32,
        kind: Kind,
        id: Option<&str>,
        name: &str,
        created: &mut FxHashMap<(Kind, String), Binding>,
    ) {
        let is_known = match id {
            Some(id) => self.find(sprite, |scope| &scope.by_id, kind, id).is_some(),
            None => self.find(sprite, |scope| &scope.by_name, kind, name).is_some(),
        };
        if is_known {
            return;
        }
        let (id, key) = (id.unwrap_or(name), (kind, name.to_owned()));
        let binding =
            self.scopes[STAGE as usize].by_name.get(&key).or(created.get(&key)).copied().unwrap_or_else(|| {
                let is_taken = |name: &str| {
                    let key = (kind, name.to_owned());
                    kind != Kind::Message && self.scopes.iter().any(|scope| scope.by_name.contains_key(&key))
                };
                let binding = self.declare(STAGE, kind, id, unused_name(name, is_taken));
                created.insert(key, binding);
                binding
            });
        self.scopes[sprite as usize].by_id.insert((kind, id.to_owned()), binding);
    }

    fn find(
        &self,
        sprite: u32,
        table: impl Fn(&Scope) -> &FxHashMap<(Kind, String), Binding>,
        kind: Kind,
        key: &str,
    ) -> Option<Binding> {
        let key = (kind, key.to_owned());
        [sprite, STAGE].iter().find_map(|&owner| table(&self.scopes[owner as usize]).get(&key).copied())
    }

    fn resolve(&self, sprite: u32, kind: Kind, id: Option<&str>, name: &str) -> Option<Binding> {
        id.and_then(|id| self.find(sprite, |scope| &scope.by_id, kind, id))
            .or_else(|| self.find(sprite, |scope| &scope.by_name, kind, name))
    }

    pub fn variable(&self, sprite: u32, id: Option<&str>, name: &str) -> Option<Operand> {
        let Binding { is_local, index } = self.resolve(sprite, Kind::Variable, id, name)?;
        Some(Operand { space: if is_local { Space::Local } else { Space::Global }, index })
    }

    pub fn list(&self, sprite: u32, id: Option<&str>, name: &str) -> Option<ListId> {
        self.resolve(sprite, Kind::List, id, name).map(|Binding { is_local, index }| ListId { is_local, index })
    }

    pub fn message(&self, sprite: u32, id: Option<&str>, name: &str) -> Option<u32> {
        self.resolve(sprite, Kind::Message, id, name).map(|binding| binding.index).or_else(|| self.message_named(name))
    }

    pub fn message_named(&self, name: &str) -> Option<u32> {
        self.message_named.get(&name.to_uppercase()).copied()
    }

    /// The first variable or list in the blocks that the sprite cannot see.
    pub fn first_missing(&self, sprite: u32, blocks: &[Block]) -> Option<String> {
        let mut missing = None;
        visit_references(blocks, &mut |kind, id, name| {
            if kind != Kind::Message && self.resolve(sprite, kind, id, &name.to_string()).is_none() {
                let kind = if kind == Kind::List { "list" } else { "variable" };
                missing.get_or_insert_with(|| format!("{kind} \"{name}\""));
            }
        });
        missing
    }

    pub fn procedure(&self, sprite: u32, code: &str) -> Option<(u32, &Procedure)> {
        let function = *self.scopes[sprite as usize].procedures.get(code)?;
        Some((function, &self.procedures[function as usize]))
    }
}

fn visit_references<'a>(blocks: &'a [Block], visit: &mut impl FnMut(Kind, Option<&'a str>, &dyn std::fmt::Display)) {
    for block in blocks {
        for field in &block.fields {
            match field.name.as_str() {
                "VARIABLE" => visit(Kind::Variable, field.id.as_deref(), &field.value),
                "LIST" => visit(Kind::List, field.id.as_deref(), &field.value),
                "BROADCAST_OPTION" => visit(Kind::Message, field.id.as_deref(), &field.value),
                _ => {}
            }
        }
        for operand in block.inputs.iter().flat_map(|input| input.value.iter().chain(&input.covered)) {
            match operand {
                tree::Operand::Variable(it) => visit(Kind::Variable, it.id.as_deref(), &it.name),
                tree::Operand::List(it) => visit(Kind::List, it.id.as_deref(), &it.name),
                tree::Operand::Broadcast(it) => visit(Kind::Message, it.id.as_deref(), &it.name),
                tree::Operand::Blocks(blocks) => visit_references(blocks, visit),
                tree::Operand::Literal(..) => {}
            }
        }
    }
}
