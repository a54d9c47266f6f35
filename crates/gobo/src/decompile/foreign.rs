//! Blocks that goboscript lacks. Each becomes a call of an empty procedure or function, which the side file explains.

use std::collections::BTreeSet;

use greenflag_sb3::catalogue::{self, InputKind};
use greenflag_sb3::tree::{Block, Operand};

use super::data::holds_list;
use super::expressions::{Expr, Slot, is_menu, slot_of};
use super::names::Names;
use super::scripts::Printer;
use crate::EXTRAS_FILE;
use crate::extras::{Foreign, ForeignInput};
use crate::syntax::token::quote;

impl Printer<'_> {
    pub fn foreign_reporter(&mut self, block: &Block) -> Expr {
        if block.inputs.iter().any(|input| is_stack(&input.name) && input.value.is_some()) {
            self.note("The blocks inside a C block that was used as a reporter are left out.");
        }
        let (foreign, arguments) = self.describe(block, Vec::new());
        Expr::term(format!("{}({arguments})", self.stub(foreign, true)))
    }

    pub fn foreign_statement(&mut self, block: &Block) {
        let listed = catalogue::get(&block.opcode).into_iter().flat_map(|spec| &spec.inputs).map(|input| input.name);
        let names = listed.chain(block.inputs.iter().map(|input| input.name.as_str())).filter(|name| is_stack(name));
        let stacks: Vec<&str> = names.collect::<BTreeSet<_>>().into_iter().collect();
        if stacks.len() > 2 {
            self.note("Only the first two branches of a block with more are kept.");
        }
        let (foreign, arguments) = self.describe(block, stacks.iter().take(2).map(|&name| name.to_owned()).collect());
        let name = self.stub(foreign, !stacks.is_empty());
        match stacks[..] {
            [] => self.call(&name, &arguments),
            [only] => self.c_block(&format!("repeat {name}({arguments})"), block, only),
            [first, second, ..] => {
                self.line(&format!("if {name}({arguments}) {{"));
                self.inside(block, first);
                self.c_block("} else", block, second);
            }
        }
    }

    /// Puts a value into a boolean slot, where the compiler would otherwise compare it with 1.
    pub fn as_it_is(&mut self, value: Expr) -> Expr {
        let inputs = vec![ForeignInput { name: "value".into(), ..ForeignInput::default() }];
        Expr::term(format!("{}({})", self.stub(Foreign { inputs, ..Foreign::default() }, true), value.text))
    }

    fn describe(&mut self, block: &Block, stacks: Vec<String>) -> (Foreign, String) {
        let opcode = if block.opcode.is_empty() { "undefined".into() } else { block.opcode.clone() };
        let mut foreign = Foreign { opcode, stacks, mutation: block.mutation.clone(), ..Foreign::default() };
        let mut arguments = Vec::new();
        for input in block.inputs.iter().filter(|input| !is_stack(&input.name)) {
            let Some(value) = &input.value else { continue };
            let known = catalogue::get(&block.opcode).and_then(|spec| spec.input(&input.name));
            let has_no_shadow = input.covered.is_none() && !value.is_shadow();
            let boolean = known.map_or(has_no_shadow, |known| known.kind == InputKind::Boolean);
            let menu = match value {
                Operand::Blocks(blocks) if known.is_none() && is_menu(&blocks[0]) => {
                    Some((blocks[0].opcode.clone(), blocks[0].fields[0].name.clone()))
                }
                _ => None,
            };
            let slot = if menu.is_some() { Slot::Exact } else { slot_of(block, &input.name) };
            arguments.push(if boolean { self.condition(Some(value), true) } else { self.operand(value, slot) }.text);
            foreign.inputs.push(ForeignInput { name: input.name.clone(), boolean, menu });
        }
        for field in &block.fields {
            let (name, id, text) = (field.name.clone(), field.id.as_deref(), field.value.to_string());
            match holds_list(&name) {
                Some(is_list) => _ = foreign.data.insert(name, self.datum(is_list, id, &text).text),
                None if id.is_some() => {
                    _ = foreign.fields.insert(name, self.tables.message(self.owner, id, &text).into())
                }
                None => _ = foreign.fields.insert(name, (&field.value).into()),
            }
        }
        (foreign, arguments.join(", "))
    }

    /// The name of the procedure or function that stands for `foreign`, declared on first use.
    fn stub(&mut self, foreign: Foreign, is_function: bool) -> String {
        let key = (foreign, is_function);
        if let Some(name) = self.stub_names.get(&key) {
            return name.clone();
        }
        let foreign = &key.0;
        let proccode = foreign.mutation.as_ref().and_then(|mutation| mutation.get("proccode")?.as_str());
        let label = match proccode {
            _ if foreign.opcode.is_empty() => "as_condition".to_owned(),
            Some(proccode) => format!("call {}", super::scripts::words(proccode)),
            None => {
                let choices = foreign.fields.values().filter_map(|value| value.as_str());
                let words = [foreign.opcode.as_str()].into_iter().chain(foreign.data.values().map(String::as_str));
                words.chain(choices).collect::<Vec<_>>().join(" ")
            }
        };
        let (name, mut names) = (self.routine_names.routine(&label), Names::default());
        let parameters: Vec<_> = foreign.inputs.iter().map(|it| names.identifier(&it.name.to_lowercase())).collect();
        let parameters = parameters.join(", ");
        let (meaning, result) = match foreign.opcode.as_str() {
            "" => ("a value in a boolean slot".to_owned(), "$value"),
            opcode => {
                self.notes.insert(format!(
                    "goboscript has no word for {opcode}, so a stand-in holds its place. Other compilers leave that empty."
                ));
                (format!("the block {}", quote(opcode)), "0")
            }
        };
        let declaration = match is_function {
            true => format!("func {name}({parameters}) {{ return {result}; }}"),
            false => format!("{} {{}}", format!("proc {name} {parameters}").trim_end()),
        };
        self.stubs += &format!("\n# Stands for {meaning}: see {EXTRAS_FILE}.\n{declaration}\n");
        self.extras.blocks.insert(name.clone(), foreign.clone());
        self.stub_names.insert(key, name.clone());
        name
    }
}

fn is_stack(input: &str) -> bool {
    input.starts_with("SUBSTACK")
}
