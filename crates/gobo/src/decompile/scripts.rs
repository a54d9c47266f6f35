//! Scripts to hats, procedures and statements.

use std::collections::BTreeSet;
use std::rc::Rc;

use greenflag_sb3::catalogue::{self, Shape};
use greenflag_sb3::tree::{Block, Operand, Parameter};
use rustc_hash::FxHashMap;

use super::Source;
use super::data::Tables;
use super::expressions::{Slot, inner, is_in_order, regular, spelling};
use super::names::Names;
use crate::compile::{DEBUGGER_BLOCKS, debugger_proccode};
use crate::extras::{self, Foreign, TargetExtras};

/// Deeper blocks are not indented further, or the text would grow with the square of the depth.
const DEEPEST_INDENT: usize = 40;

/// Each with its identifier.
type Parameters = Rc<[(String, Parameter)]>;

#[derive(Clone)]
struct Procedure {
    identifier: String,
    parameters: Parameters,
}

pub(super) struct Printer<'p> {
    pub owner: usize,
    pub tables: &'p Tables,
    pub numbers_as_text: bool,
    pub extras: &'p mut TargetExtras,
    pub notes: &'p mut BTreeSet<String>,
    pub routine_names: Names,
    /// By proccode. Of two definitions, the first counts.
    procedures: FxHashMap<String, Procedure>,
    /// Of the script being printed.
    pub parameters: Parameters,
    /// Those of the blocks in the line being made.
    pub comments: Vec<String>,
    /// By what each stands for, and whether it is a function.
    pub stub_names: FxHashMap<(Foreign, bool), String>,
    pub stubs: String,
    text: String,
    depth: usize,
}

impl<'p> Printer<'p> {
    pub fn new(
        owner: usize,
        tables: &'p Tables,
        numbers_as_text: bool,
        extras: &'p mut TargetExtras,
        notes: &'p mut BTreeSet<String>,
    ) -> Self {
        let (routine_names, procedures, parameters, comments, stub_names, stubs, text) = Default::default();
        Printer {
            owner,
            tables,
            numbers_as_text,
            extras,
            notes,
            routine_names,
            procedures,
            parameters,
            comments,
            stub_names,
            stubs,
            text,
            depth: 0,
        }
    }

    pub fn print(mut self, source: &Source) -> String {
        let stacks: Vec<_> = source.scripts.iter().filter_map(|script| script.blocks.split_first()).collect();
        let procedures: Vec<_> = stacks.iter().map(|(top, _)| self.declare(top)).collect();
        for (script, procedure) in source.scripts.iter().filter(|script| !script.blocks.is_empty()).zip(procedures) {
            if !self.text.is_empty() {
                self.text.push('\n');
            }
            self.script(&script.blocks, procedure);
        }
        self.text + &self.stubs
    }

    pub fn note(&mut self, note: &str) {
        self.notes.insert(note.to_owned());
    }

    fn declare(&mut self, hat: &Block) -> Option<Procedure> {
        let prototype = hat.prototype().filter(|_| hat.opcode == "procedures_definition")?;
        let proccode = prototype.proccode()?;
        let mut kinds = proccode.split('%').skip(1).filter(|rest| rest.starts_with(['s', 'n', 'b']));
        let (mut names, mut defaults) =
            (prototype.argument_names().into_iter(), prototype.argument_defaults().into_iter());
        let mut original = extras::Procedure { proccode: proccode.to_owned(), ..extras::Procedure::default() };
        let (mut parameters, mut identifiers) = (Vec::new(), Names::default());
        for id in prototype.argument_ids() {
            let (name, boolean) =
                (names.next().unwrap_or_default(), kinds.next().is_some_and(|it| it.starts_with('b')));
            let (identifier, default) = (identifiers.identifier(&name), (&defaults.next().unwrap_or("".into())).into());
            let saved = extras::Parameter { id: id.clone(), name: name.clone(), boolean, default };
            original.parameters.insert(identifier.clone(), saved);
            parameters.push((identifier, Parameter { id, name, boolean }));
        }
        // One that was built from goboscript has its parameters' names in its text.
        let slots: String = parameters.iter().map(|(_, parameter)| format!(" {}: %s", parameter.name)).collect();
        let label = words(proccode.strip_suffix(&slots).unwrap_or(proccode));
        let procedure = Procedure { identifier: self.routine_names.routine(&label), parameters: parameters.into() };
        if procedure.identifier != proccode || !procedure.parameters.is_empty() {
            self.extras.procedures.insert(procedure.identifier.clone(), original);
        }
        self.procedures.entry(proccode.to_owned()).or_insert_with(|| procedure.clone());
        Some(procedure)
    }

    fn script(&mut self, blocks: &[Block], procedure: Option<Procedure>) {
        let top = &blocks[0];
        self.parameters = procedure.as_ref().map(|procedure| procedure.parameters.clone()).unwrap_or_default();
        let shape = catalogue::get(&top.opcode).map(|spec| spec.shape);
        let head = match (procedure, regular(top).and(spelling(top))) {
            (Some(Procedure { identifier, parameters }), _) => {
                let keyword = if top.prototype().is_some_and(Block::is_warp) { "proc" } else { "nowarp proc" };
                let names: Vec<_> = parameters.iter().map(|(name, _)| name.as_str()).collect();
                format!("{keyword} {identifier} {}", names.join(", "))
            }
            (None, Some(hat)) if shape == Some(Shape::Hat) => {
                let sign = if top.opcode == "event_whengreaterthan" { "> " } else { "" };
                format!("{} {sign}{}", hat.name, self.arguments(top, hat))
            }
            _ => return self.loose(blocks, shape),
        };
        self.comments.extend(top.comment.clone());
        self.line(&format!("{} {{", head.trim_end()));
        self.stack(&blocks[1..]);
        self.line("}");
    }

    /// A script with no hat, or with one that goboscript lacks, is wrapped in a routine that the compiler takes off.
    fn loose(&mut self, blocks: &[Block], shape: Option<Shape>) {
        let name = self.routine_names.routine(if shape == Some(Shape::Hat) { "hat_script" } else { "loose_script" });
        if let ([reporter], Some(Shape::Reporter | Shape::Boolean)) = (blocks, shape) {
            let value = self.reporter(reporter).text;
            self.line(&format!("func {name}() {{ return {value}; }}"));
        } else {
            self.line(&format!("nowarp proc {name} {{"));
            self.stack(blocks);
            self.line("}");
        }
        self.extras.loose.insert(name);
    }

    pub fn line(&mut self, line: &str) {
        let indent = "    ".repeat(self.depth.min(DEEPEST_INDENT));
        for comment in std::mem::take(&mut self.comments) {
            self.note("Comments on blocks are now comments in the source, which a build leaves out.");
            for line in comment.split(['\n', '\r']) {
                self.text.extend([&indent, format!("# {}", line.replace('\0', "")).trim_end(), "\n"]);
            }
        }
        self.text.extend([&indent, line, "\n"]);
    }

    pub fn call(&mut self, name: &str, arguments: &str) {
        self.line(&[name, if arguments.is_empty() { "" } else { " " }, arguments, ";"].concat());
    }

    pub fn c_block(&mut self, head: &str, block: &Block, input: &str) {
        if block.input(input).is_none() {
            return self.line(&format!("{head} {{}}"));
        }
        self.line(&format!("{head} {{"));
        self.inside(block, input);
        self.line("}");
    }

    pub fn inside(&mut self, block: &Block, input: &str) {
        match block.input(input) {
            Some(Operand::Blocks(blocks)) => self.stack(blocks),
            Some(_) => {
                self.note("A value that stood in place of a stack of blocks, where it does nothing, is left out.")
            }
            None => {}
        }
    }

    fn stack(&mut self, blocks: &[Block]) {
        self.depth += 1;
        for (block, place) in blocks.iter().zip(1..) {
            self.comments.extend(block.comment.clone());
            // The compiler would drop what follows it.
            let is_cap_too_soon = place < blocks.len() && catalogue::ends_stack(block);
            if is_cap_too_soon || self.statement(block).is_none() {
                self.foreign_statement(block);
            }
        }
        self.depth -= 1;
    }

    /// Prints nothing if the language cannot say it.
    fn statement(&mut self, block: &Block) -> Option<()> {
        if block.opcode == "procedures_call" {
            return self.procedure_call(block);
        }
        let spec = regular(block).filter(|spec| matches!(spec.shape, Shape::Stack | Shape::CBlock | Shape::Cap))?;
        let mut slot = |name| self.slot(block, name).text;
        let line = match block.opcode.as_str() {
            "control_if" | "control_if_else" => {
                self.branch(block);
                return Some(());
            }
            "control_forever" => "forever".to_owned(),
            "control_repeat" => format!("repeat {}", slot("TIMES")),
            "control_repeat_until" => format!("until {}", slot("CONDITION")),
            "control_while" => format!("until {}", self.slot(block, "CONDITION").not().text),
            "control_wait_until" => format!("until {} {{}}", slot("CONDITION")),
            "data_setvariableto" | "data_replaceitemoflist" => self.assignment(block),
            "data_changevariableby" => match (slot("VARIABLE"), slot("VALUE").as_str()) {
                (variable, "1") => format!("{variable}++;"),
                (variable, "-1") => format!("{variable}--;"),
                (variable, amount) => format!("{variable} += {amount};"),
            },
            "data_showvariable" | "data_showlist" => format!("show {};", slot(spec.fields[0].name)),
            "data_hidevariable" | "data_hidelist" => format!("hide {};", slot(spec.fields[0].name)),
            "data_addtolist" => format!("add {} to {};", slot("ITEM"), slot("LIST")),
            "data_insertatlist" => format!("insert {} at {};", slot("ITEM"), self.item(block).text),
            "data_deleteoflist" => format!("delete {};", self.item(block).text),
            "data_deletealloflist" => format!("delete {};", slot("LIST")),
            _ => {
                let spelling = spelling(block)?;
                let arguments = self.arguments(block, spelling);
                self.call(spelling.name, &arguments);
                return Some(());
            }
        };
        if spec.shape == Shape::CBlock {
            self.c_block(&line, block, "SUBSTACK")
        } else {
            self.line(&line)
        }
        Some(())
    }

    fn branch(&mut self, mut block: &Block) {
        let mut keyword = "if";
        loop {
            let condition = self.slot(block, "CONDITION").text;
            self.line(&format!("{keyword} {condition} {{"));
            self.inside(block, "SUBSTACK");
            match ["control_if", "control_if_else"].iter().find_map(|opcode| inner(block, "SUBSTACK2", opcode)) {
                Some(next) => (block, keyword) = (next, "} elif"),
                None if block.opcode == "control_if" => return self.line("}"),
                None => return self.c_block("} else", block, "SUBSTACK2"),
            }
        }
    }

    /// `x = x * 2` is written `x *= 2`. For a variable, `+=` is another block.
    fn assignment(&mut self, block: &Block) -> String {
        let is_item = block.opcode == "data_replaceitemoflist";
        let (place, input) = if is_item { (self.item(block), "ITEM") } else { (self.slot(block, "VARIABLE"), "VALUE") };
        let opcodes = [
            "operator_add",
            "operator_subtract",
            "operator_multiply",
            "operator_divide",
            "operator_mod",
            "operator_join",
        ];
        if let Some(operator) = opcodes[usize::from(!is_item)..].iter().find_map(|opcode| inner(block, input, opcode))
            && let Some(sign) = spelling(operator)
        {
            let comments = self.comments.len();
            if self.slot(operator, sign.arguments[0]).text == place.text {
                return format!("{} {}= {};", place.text, sign.name, self.slot(operator, sign.arguments[1]).text);
            }
            self.comments.truncate(comments);
        }
        format!("{} = {};", place.text, self.slot(block, input).text)
    }

    fn procedure_call(&mut self, block: &Block) -> Option<()> {
        let proccode = block.proccode()?;
        let Procedure { identifier, parameters } = self.procedures.get(proccode).cloned().or_else(|| {
            let &(name, arity) =
                DEBUGGER_BLOCKS.iter().find(|&&(name, arity)| debugger_proccode(name, arity) == proccode)?;
            let parameter = (String::new(), Parameter { id: "arg0".into(), name: String::new(), boolean: false });
            Some(Procedure { identifier: name.to_owned(), parameters: vec![parameter; arity].into() })
        })?;
        let is_complete = parameters.iter().all(|(_, it)| it.boolean || block.input(&it.id).is_some());
        if !is_complete || !is_in_order(block, |id| parameters.iter().position(|(_, it)| it.id == id)) {
            return None;
        }
        let argument = |(_, parameter): &(String, Parameter)| match block.input(&parameter.id) {
            Some(operand) if !parameter.boolean => self.operand(operand, Slot::Exact).text,
            operand => self.condition(operand, true).text,
        };
        let arguments = parameters.iter().map(argument).collect::<Vec<_>>().join(", ");
        self.call(&identifier, &arguments);
        Some(())
    }
}

/// A custom block's text without its slots.
pub(super) fn words(proccode: &str) -> String {
    ["%s", "%n", "%b"].iter().fold(proccode.to_owned(), |text, slot| text.replace(slot, " "))
}
