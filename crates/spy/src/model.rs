//! A ScratchPy project. Keys that we do not know are kept.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, syntax};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Project {
    #[serde(flatten)]
    pub(crate) other: Map<String, Value>,
    #[serde(rename = "files", skip_deserializing)]
    pub tabs: Vec<Tab>,
    #[serde(default)]
    pub(crate) variables: Vec<String>,
    #[serde(default)]
    pub(crate) var_init: Map<String, Value>,
    #[serde(default)]
    pub(crate) lists: Vec<String>,
    #[serde(default)]
    pub(crate) functions: Vec<Function>,
    #[serde(default)]
    pub(crate) packs: Vec<Pack>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tab {
    pub name: String,
    #[serde(skip_deserializing)]
    pub(crate) scripts: Vec<Script>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) header_imports: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) header_code: Vec<String>,
    /// Marks a tab that was made from Python: its scripts are the module's statements, in order. ScratchPy Studio drops
    /// the mark when it saves, and the tab then takes that editor's layout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) module: Option<Module>,
    #[serde(flatten)]
    pub(crate) other: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Module {
    /// The project's variables and lists that exist for this module's sake, and go when it does.
    pub owns: BTreeSet<String>,
    /// Globals that it uses before it sets them, which the project may supply.
    pub expects: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub position: (f64, f64),
    /// Never empty.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub spec: String,
    pub id: String,
    pub values: Vec<(String, Input)>,
    pub fields: Vec<(String, String)>,
    pub branches: Vec<Vec<Block>>,
    pub style: Style,
    pub other: Vec<(String, Value)>,
}

#[derive(Clone, Debug)]
pub enum Input {
    Text(String),
    Block(Box<Block>),
}

/// How a block was spelled in the Python that it came from. The block means the same without it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Style {
    /// A template to use in place of the block's own, such as `{var} += {val}`. `{val.b}` is a slot of a slot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub blank_lines: usize,
    /// A comment that ends the next block's first line.
    #[serde(skip_serializing_if = "is_default")]
    pub inline: bool,
    /// A block that is needed only where the module's statements are moved into a `main` function.
    #[serde(skip_serializing_if = "is_default")]
    pub main_only: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Function {
    pub name: String,
    pub params: Vec<String>,
    pub returns: bool,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pack {
    pub module: String,
    pub blocks: Vec<PackBlock>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PackBlock {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
    pub rows: Vec<String>,
    pub code: String,
    pub imports: Vec<String>,
    /// The function's parameters that can be given by position, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub positional: Vec<String>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A tab's name, made fit to be that of a Python module.
pub fn module_name(name: &str) -> String {
    let name = syntax::word_characters(name);
    if name.starts_with(|first: char| !first.is_ascii_digit()) { name } else { format!("s_{name}") }
}

impl Default for Project {
    fn default() -> Self {
        let blank = r#"{"app": "ScratchPy Studio", "version": "1.7.0", "messages": ["message1"],
            "variables": ["score"], "var_init": {"score": "0"}, "lists": ["things"]}"#;
        Project::from_json(blank).expect("the blank project is valid")
    }
}

impl Project {
    /// Removes a tab. An empty `main` takes the place of the last one.
    pub fn remove_tab(&mut self, index: usize) -> Tab {
        let tab = self.take_tab(index);
        if self.tabs.is_empty() {
            self.tabs.push(Tab::named("main"));
        }
        tab
    }

    /// Removes a tab, with the variables, lists and functions that only it needed.
    pub(crate) fn take_tab(&mut self, index: usize) -> Tab {
        let tab = self.tabs.remove(index);
        let (mut mentioned, mut defined) = (BTreeSet::new(), BTreeSet::new());
        for other in &self.tabs {
            mentioned.extend(other.module.iter().flat_map(|module| &module.owns).map(String::as_str));
            other.visit(&mut |block| {
                mentioned.extend(block.spec.split("::").nth(1));
                mentioned.extend(block.fields.iter().map(|(_, value)| value.as_str()));
            });
        }
        defined.extend(tab.scripts.iter().filter_map(|script| script.blocks[0].defines()));
        self.functions.retain(|function| !defined.contains(&*function.name) || mentioned.contains(&*function.name));
        let stays =
            |name: &str| mentioned.contains(name) || !tab.module.iter().any(|module| module.owns.contains(name));
        self.variables.retain(|name| stays(name));
        self.lists.retain(|name| stays(name));
        self.var_init.retain(|name, _| stays(name));
        tab
    }

    /// Creates a list, or with a `start` a variable. Returns the tabs whose opening `set` block was changed to match.
    pub fn declare(&mut self, name: &str, start: Option<&str>) -> Result<Vec<String>, Error> {
        if name.is_empty() {
            return Err(Error::Refused("The name is empty.".into()));
        }
        if let Some(start) = start.filter(|start| !syntax::is_expression(start)) {
            let example = syntax::quote(start);
            return Err(Error::Refused(format!("The value must be a Python expression. For text, write {example}.")));
        }
        self.variables.retain(|known| known != name || start.is_some());
        self.lists.retain(|known| known != name || start.is_none());
        let names = if start.is_some() { &mut self.variables } else { &mut self.lists };
        if !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
        match start {
            Some(start) => self.var_init.insert(name.to_owned(), start.into()),
            None => self.var_init.shift_remove(name),
        };
        let mut changed = Vec::new();
        for tab in &mut self.tabs {
            let Some(module) = &mut tab.module else { continue };
            module.owns.remove(name);
            let top_level = tab.scripts.iter_mut().filter(|script| script.blocks[0].spec == "event_start");
            let first = top_level.flat_map(|script| &mut script.blocks).find(|block| block.assigns() == Some(name));
            if let Some((block, start)) = first.filter(|block| block.sets_constant()).zip(start) {
                block.values = vec![("val".into(), Input::Text(start.to_owned()))];
                block.spec = "var_set_expr".into();
                changed.push(tab.name.clone());
            }
        }
        Ok(changed)
    }

    pub(crate) fn start_value(&self, name: &str) -> &str {
        self.var_init.get(name).and_then(Value::as_str).filter(|start| !start.trim().is_empty()).unwrap_or("0")
    }
}

impl Tab {
    pub(crate) fn named(name: &str) -> Tab {
        Tab { name: name.to_owned(), ..Tab::default() }
    }

    pub(crate) fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Block)) {
        self.scripts.iter().flat_map(|script| &script.blocks).for_each(|block| block.visit(visitor));
    }

    pub(crate) fn visit_mut(&mut self, visitor: &mut impl FnMut(&mut Block)) {
        self.scripts.iter_mut().flat_map(|script| &mut script.blocks).for_each(|block| block.visit_mut(visitor));
    }

    pub fn block_count(&self) -> usize {
        let mut count = 0;
        self.visit(&mut |_| count += 1);
        count
    }
}

impl Function {
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.params.iter().map(String::as_str).filter(|name| !name.trim().is_empty())
    }
}

impl Block {
    pub fn new(spec: impl Into<String>) -> Block {
        Block { spec: spec.into(), ..Block::default() }
    }

    pub fn with(mut self, slot: &str, input: impl Into<Input>) -> Block {
        self.values.push((slot.to_owned(), input.into()));
        self
    }

    pub fn with_field(mut self, name: &str, value: &str) -> Block {
        self.fields.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn spelled(mut self, code: String) -> Block {
        self.style.code = Some(code);
        self
    }

    pub fn value(&self, slot: &str) -> Option<&Input> {
        self.values.iter().find(|(name, _)| name == slot).map(|(_, input)| input)
    }

    pub fn field(&self, field: &str) -> Option<&str> {
        self.fields.iter().find(|(name, _)| name == field).map(|(_, value)| value.as_str())
    }

    /// The function whose `define` hat this is.
    pub fn defines(&self) -> Option<&str> {
        self.spec.strip_circumfix("func::", "::def")
    }

    /// The name that this block sets, which ScratchPy takes for a global if the project has one so called.
    pub fn assigns(&self) -> Option<&str> {
        match (self.spec.as_str(), self.value("target")) {
            ("var_set" | "var_change" | "var_set_expr" | "control_for_each" | "control_count", _) => self.field("var"),
            ("list_set_all", _) => self.field("list"),
            ("py_assign", Some(Input::Text(target))) => Some(target.trim()),
            _ => None,
        }
    }

    fn sets_constant(&self) -> bool {
        matches!((self.spec.as_str(), self.value("val")), ("var_set" | "var_set_expr", Some(Input::Text(_))))
    }

    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Block)) {
        visitor(self);
        for (_, input) in &self.values {
            if let Input::Block(block) = input {
                block.visit(visitor);
            }
        }
        self.branches.iter().flatten().for_each(|block| block.visit(visitor));
    }

    fn visit_mut(&mut self, visitor: &mut impl FnMut(&mut Block)) {
        visitor(self);
        for (_, input) in &mut self.values {
            if let Input::Block(block) = input {
                block.visit_mut(visitor);
            }
        }
        self.branches.iter_mut().flatten().for_each(|block| block.visit_mut(visitor));
    }
}

impl From<Block> for Input {
    fn from(block: Block) -> Self {
        Input::Block(Box::new(block))
    }
}

impl From<String> for Input {
    fn from(text: String) -> Self {
        Input::Text(text)
    }
}

impl From<&str> for Input {
    fn from(text: &str) -> Self {
        Input::Text(text.to_owned())
    }
}
