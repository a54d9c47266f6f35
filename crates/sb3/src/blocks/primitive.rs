//! The blocks that the editor saves inline as `[code, value, id]`, and that other tools may save in full.

use serde_json::Value;

use super::graph::Node;
use crate::json;
use crate::tree::{Block, Field, LiteralKind, Operand, Reference};

const BROADCAST: u64 = 11;
const VARIABLE: u64 = 12;
const LIST: u64 = 13;

/// The code, opcode and only field of each.
const PRIMITIVES: [(u64, &str, &str); 10] = [
    (4, "math_number", "NUM"),
    (5, "math_positive_number", "NUM"),
    (6, "math_whole_number", "NUM"),
    (7, "math_integer", "NUM"),
    (8, "math_angle", "NUM"),
    (9, "colour_picker", "COLOUR"),
    (10, "text", "TEXT"),
    (BROADCAST, "event_broadcast_menu", "BROADCAST_OPTION"),
    (VARIABLE, "data_variable", "VARIABLE"),
    (LIST, "data_listcontents", "LIST"),
];

fn operand(code: u64, value: &Value, id: &Value) -> Option<Operand> {
    let reference = || Reference { name: json::string(value), id: json::optional_string(id) };
    Some(match code {
        BROADCAST => Operand::Broadcast(reference()),
        VARIABLE => Operand::Variable(reference()),
        LIST => Operand::List(reference()),
        _ => Operand::Literal(LiteralKind::ALL.into_iter().find(|&kind| kind as u64 == code)?, value.into()),
    })
}

pub(super) fn from_inline(saved: &Value) -> Option<Operand> {
    operand(saved[0].as_u64()?, &saved[1], &saved[2])
}

pub(super) fn from_node(node: &Node) -> Option<Operand> {
    let &(code, _, field) = PRIMITIVES.iter().find(|(_, opcode, _)| *opcode == node.opcode)?;
    let saved = node.fields.get(field)?;
    operand(code, saved.get(0)?, &saved[1])
}

/// A variable or list reporter that lies loose in the workspace: `[code, name, id, x, y]`.
pub(super) fn loose_reporter(node: &Node) -> Option<Block> {
    let [code, name, id, _, ..] = json::items(node.saved) else { return None };
    let &(_, opcode, field) = PRIMITIVES.iter().find(|(known, ..)| *known >= VARIABLE && code == known)?;
    let field = Field { name: field.to_owned(), value: name.into(), id: json::optional_string(id) };
    Some(Block { id: Some(node.id.to_owned()), fields: vec![field], ..Block::new(opcode) })
}
