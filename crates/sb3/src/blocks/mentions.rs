//! Every place in a target's saved blocks that can hold the name of something in the project.

use std::borrow::Cow;

use serde_json::Value;

use super::graph::{Graph, Node, code, slots};
use super::primitive::{self, BROADCAST};
use crate::{Members, json};

/// A field, or a value stored inline.
pub(crate) struct Mention<'a> {
    /// The entry of `blocks` that stores it, and where.
    pub block: &'a str,
    pub slot: Slot<'a>,
    /// The block and field that it is or stands for. A literal has the opcode and input that hold it.
    pub opcode: &'a str,
    pub field: &'a str,
    pub name: Cow<'a, str>,
    pub id: Option<&'a str>,
    /// The id and opcode of the block that a person would point at: for a menu, the one around it.
    pub user: (&'a str, &'a str),
    /// A reporter lies over it.
    pub covered: bool,
    /// What an `of` block asks about, unless a reporter decides that.
    pub object: Option<Cow<'a, str>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Slot<'a> {
    Field(&'a str),
    Input(&'a str, usize),
    LooseReporter,
}

impl Mention<'_> {
    pub fn is_literal(&self) -> bool {
        matches!(self.slot, Slot::Input(input, _) if input == self.field && self.opcode == self.user.1)
    }
}

impl Slot<'_> {
    /// The name itself, in the block that the mention was found in.
    pub fn in_block(self, block: &mut Value) -> &mut Value {
        match self {
            Slot::Field(name) => &mut block["fields"][name][0],
            Slot::Input(name, index) => &mut block["inputs"][name][index][1],
            Slot::LooseReporter => &mut block[1],
        }
    }
}

pub(crate) fn mentions<'a>(target: &'a Members, mut visit: impl FnMut(Mention<'a>)) {
    let graph = Graph::new(target);
    let mut holders = vec![None; graph.nodes.len()];
    for node in &graph.nodes {
        for (_, layer, held) in held_values(node) {
            if let Some(at) = graph.find(held).filter(|&at| graph.nodes[at].shadow) {
                holders[at] = Some(((node.id, node.opcode), layer > 0));
            }
        }
    }
    for (node, holder) in graph.nodes.iter().zip(holders) {
        let (user, covered) = holder.unwrap_or(((node.id, node.opcode), node.shadow));
        let mention = |slot, (opcode, field), name: &'a Value, id: &'a Value| {
            let (name, id) = (text(name), id.as_str());
            Mention { block: node.id, slot, opcode, field, name, id, user, covered, object: None }
        };
        if let Some(place) = named_primitive(node.saved) {
            let loose = mention(Slot::LooseReporter, place, &node.saved[1], &node.saved[2]);
            visit(Mention { user: (node.id, place.0), ..loose });
        }
        for (field, saved) in node.fields.as_object().into_iter().flatten().filter(|(_, it)| it.get(0).is_some()) {
            let object = if node.opcode == "sensing_of" { object_of(&graph, node) } else { None };
            visit(Mention { object, ..mention(Slot::Field(field), (node.opcode, field), &saved[0], &saved[1]) });
        }
        for (input, layer, held) in held_values(node).filter(|(.., held)| held.get(1).is_some()) {
            let place = named_primitive(held).unwrap_or((node.opcode, input));
            let inline = mention(Slot::Input(input, layer + 1), place, &held[1], &held[2]);
            visit(Mention { covered: covered || layer > 0, ..inline });
        }
    }
}

/// Each input's name with what it evaluates, at layer 0, and what that covers, at layer 1.
fn held_values<'a>(node: &Node<'a>) -> impl Iterator<Item = (&'a str, usize, &'a Value)> + use<'a> {
    let inputs = node.inputs.as_object().into_iter().flatten();
    inputs.flat_map(|(name, input)| slots(input).into_iter().enumerate().map(|(layer, it)| (name.as_str(), layer, it)))
}

/// The opcode and field that an inline message, variable or list stands for.
fn named_primitive(saved: &Value) -> Option<(&'static str, &'static str)> {
    primitive::full_form(code(saved).filter(|&code| code >= BROADCAST && saved.get(1).is_some())?)
}

fn object_of<'a>(graph: &Graph<'a>, node: &Node<'a>) -> Option<Cow<'a, str>> {
    let held = &node.inputs["OBJECT"][1];
    match graph.find(held) {
        Some(menu) => graph.nodes[menu].fields["OBJECT"].get(0).map(text),
        None => code(held).filter(|&code| code < BROADCAST).map(|_| text(&held[1])),
    }
}

fn text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| json::string(value).into(), Cow::Borrowed)
}
