//! Hats, procedures and functions. Those that nothing calls are left out.

use std::rc::Rc;

use greenflag_notation::layout::{Column, height};
use greenflag_sb3::catalogue::goboscript;
use greenflag_sb3::tree::{self, Block, Operand, Reference, Scalar, Signature};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::data::{Data, Type, column_names};
use super::target::Compiler;
use crate::syntax::ast::{self, Head, RoutineKind, Script, StatementKind, Storage, Unit};

/// What the script being compiled can see beyond its target's names.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub routine: Option<Rc<Routine<'a>>>,
    pub locals: FxHashMap<&'a str, Rc<Data<'a>>>,
    /// The expression is a declaration's, so no block can run for it.
    pub is_constant: bool,
}

/// A procedure or a function.
pub(super) struct Routine<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub definition: Block,
    /// With no inputs yet.
    pub call: Block,
    pub returns: Type<'a>,
    /// The variables in which a function leaves its result.
    pub results: Vec<Reference>,
    /// It leads to a cycle of calls.
    pub may_recurse: bool,
}

pub(super) struct Parameter<'a> {
    pub name: &'a str,
    pub shape: Type<'a>,
    pub default: Option<Vec<Scalar>>,
    /// One for each field.
    pub slots: Vec<tree::Parameter>,
}

impl<'a> Routine<'a> {
    pub fn parameter(&self, name: &str) -> Option<&Parameter<'a>> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }
}

impl<'a> Compiler<'a, '_, '_> {
    pub fn scripts(&mut self, unit: &Unit<'a>) -> Vec<tree::Script> {
        let scripts: Vec<_> = unit.scripts.iter().filter(|it| !self.extras.blocks.contains_key(it.name.text)).collect();
        let callees = self.callees(&scripts);
        let is_root = |script: &&Script| self.shared.is_decompiled || matches!(script.head, Head::Hat(_));
        let is_used = reachable(&callees, scripts.iter().map(is_root).collect());
        let may_recurse = leads_to_cycle(&callees);

        let mut used = Vec::new();
        for (index, &script) in scripts.iter().enumerate() {
            let mut routine = None;
            if let Head::Routine { kind, parameters, returns, warp } = &script.head {
                if !is_used[index] {
                    let title = format!("the {} `{}` is never called, and is left out", kind.noun(), script.name.text);
                    self.report.warning(script.name.span, title);
                    continue;
                }
                if !self.extras.loose.contains(script.name.text) {
                    let mut declared = self.declare_routine(script.name.text, parameters, *warp);
                    declared.may_recurse = may_recurse[index];
                    if *kind == RoutineKind::Function {
                        declared.returns = self.shape(*returns);
                        let names = column_names(&format!("{}:return", script.name.text), &declared.returns);
                        declared.results = names.into_iter().map(|name| self.new_variable(name, 0.into())).collect();
                    }
                    let declared = routine.insert(Rc::new(declared));
                    self.routines.entry((*kind, script.name.text)).or_insert(declared.clone());
                }
            }
            used.push((script, routine));
        }
        let mut column = Column::below(&[], &[]);
        let compile = |(script, routine)| {
            let script = tree::Script { position: None, blocks: self.script(script, routine) };
            tree::Script { position: Some(column.take(height(&script))), ..script }
        };
        used.into_iter().map(compile).collect()
    }

    /// For each script, the places of those that it calls.
    fn callees(&mut self, scripts: &[&Script<'a>]) -> Vec<Vec<usize>> {
        let mut places = FxHashMap::default();
        for (index, script) in scripts.iter().enumerate() {
            if let Head::Routine { kind, .. } = script.head
                && places.insert((kind, script.name.text), index).is_some()
            {
                self.redeclared(script.name);
            }
        }
        scripts.iter().map(|script| script.called.iter().filter_map(|key| places.get(key).copied()).collect()).collect()
    }

    fn declare_routine(&mut self, name: &str, declared: &[ast::Parameter<'a>], warp: bool) -> Routine<'a> {
        // What the side file says of a procedure holds while its parameters are the same.
        let original = self.extras.procedures.get(name).filter(|original| {
            let is_known =
                |it: &ast::Parameter| it.type_name.is_none() && original.parameters.contains_key(it.name.text);
            original.parameters.len() == declared.len() && declared.iter().all(is_known)
        });
        let mut parameters: Vec<Parameter> = Vec::new();
        for ast::Parameter { type_name, name, default } in declared {
            if parameters.iter().any(|earlier| earlier.name == name.text) {
                self.redeclared(*name);
            }
            let shape = self.shape(*type_name);
            let slots = match original.map(|original| &original.parameters[name.text]) {
                Some(it) => vec![tree::Parameter { id: it.id.clone(), name: it.name.clone(), boolean: it.boolean }],
                None => (column_names(name.text, &shape).into_iter())
                    .map(|name| tree::Parameter { id: name.clone(), name, boolean: false })
                    .collect(),
            };
            self.generate(slots.len(), name.span);
            let default = default.as_ref().map(|default| self.constants(default, &shape));
            parameters.push(Parameter { name: name.text, shape, default, slots });
        }

        let slots: Vec<_> = parameters.iter().flat_map(|parameter| parameter.slots.clone()).collect();
        let proccode = match original {
            Some(original) => original.proccode.clone(),
            None => self.new_proccode(name, &slots),
        };
        let signature = Signature { proccode, parameters: slots, warp };
        let mut definition = signature.definition();
        if let (Some(original), Some(Operand::Blocks(prototype))) = (original, &mut definition.inputs[0].value) {
            let defaults: Json = declared.iter().map(|it| original.parameters[it.name.text].default.clone()).collect();
            prototype[0]
                .mutation
                .get_or_insert_default()
                .insert("argumentdefaults".into(), defaults.to_string().into());
        }
        let call = Block { inputs: Vec::new(), ..signature.call() };
        Routine { parameters, definition, call, returns: None, results: Vec::new(), may_recurse: false }
    }

    /// A procedure and a function may share a name, but Scratch tells custom blocks apart only by their text.
    fn new_proccode(&self, name: &str, slots: &[tree::Parameter]) -> String {
        let is_taken = [RoutineKind::Procedure, RoutineKind::Function]
            .iter()
            .any(|&kind| self.routines.contains_key(&(kind, name)));
        let start = if is_taken { format!("{name} 2") } else { name.to_owned() };
        slots.iter().fold(start, |proccode, slot| proccode + " " + &slot.name + ": %s")
    }

    fn script(&mut self, script: &Script<'a>, routine: Option<Rc<Routine<'a>>>) -> Vec<Block> {
        self.frame = Frame { routine: routine.clone(), ..Frame::default() };
        self.declare_locals(script);
        let blocks = match (&script.head, routine, &script.body[..]) {
            (Head::Hat(arguments), ..) => {
                let spelling = self.choose(goboscript::named(script.name.text).iter().copied());
                let (preparation, hat) = self.apart(|it| it.builtin(spelling.expect("every hat is listed"), arguments));
                if !preparation.is_empty() {
                    let advice = self.report.error(script.name.span, "a hat cannot call a function or hold an `if`");
                    advice.help("work the value out in another script, and keep it in a variable");
                }
                [hat].into_iter().chain(self.body(&script.body)).collect()
            }
            (_, Some(routine), body) => {
                let mut blocks: Vec<_> = [routine.definition.clone()].into_iter().chain(self.body(body)).collect();
                // A function ends there anyway.
                blocks.pop_if(|last| !routine.results.is_empty() && *last == Block::stop("this script"));
                blocks
            }
            (_, None, [ast::Statement { kind: StatementKind::Return(value), .. }]) => match self.plain(value) {
                Operand::Blocks(blocks) => blocks,
                Operand::Variable(it) => vec![Block::new("data_variable").with_reference("VARIABLE", it)],
                Operand::List(it) => vec![Block::new("data_listcontents").with_reference("LIST", it)],
                Operand::Literal(..) | Operand::Broadcast(_) => Vec::new(),
            },
            (_, None, body) => self.body(body),
        };
        self.frame = Frame::default();
        blocks
    }

    fn declare_locals(&mut self, script: &Script<'a>) {
        let mut locals: Vec<_> = script.assigned.iter().filter(|it| it.storage == Storage::Local).collect();
        locals.sort_by_key(|local| local.type_name.is_none());
        for local in locals {
            if matches!(script.head, Head::Hat(_)) {
                let advice = self.report.error(local.name.span, "`local` works only in a procedure or a function");
                advice.help("leave the word out, for a variable of this sprite");
            }
            if !self.frame.locals.contains_key(local.name.text) {
                let data = self.declare(local, &format!("{}:", script.name.text));
                self.frame.locals.insert(local.name.text, data);
            }
        }
    }
}

/// Extends `reached` to all that those call.
fn reachable(callees: &[Vec<usize>], mut reached: Vec<bool>) -> Vec<bool> {
    let mut unvisited: Vec<_> = (0..callees.len()).filter(|&script| reached[script]).collect();
    while let Some(script) = unvisited.pop() {
        unvisited.extend(callees[script].iter().filter(|&&callee| !std::mem::replace(&mut reached[callee], true)));
    }
    reached
}

/// What is left once every script whose calls all end has been struck off.
fn leads_to_cycle(callees: &[Vec<usize>]) -> Vec<bool> {
    let mut callers = vec![Vec::new(); callees.len()];
    for (caller, callees) in callees.iter().enumerate() {
        callees.iter().for_each(|&callee| callers[callee].push(caller));
    }
    let mut open_calls: Vec<_> = callees.iter().map(Vec::len).collect();
    let mut ending: Vec<_> = (0..callees.len()).filter(|&script| open_calls[script] == 0).collect();
    while let Some(script) = ending.pop() {
        for &caller in &callers[script] {
            open_calls[caller] -= 1;
            ending.extend((open_calls[caller] == 0).then_some(caller));
        }
    }
    open_calls.into_iter().map(|count| count > 0).collect()
}
