//! The blocks that the editor saves inline as `[code, value, id]`, and that other tools may save in full.

use serde_json::{Value, json};

use super::graph::{self, Node};
use super::write::coordinates;
use crate::json;
use crate::tree::{Block, Field, LiteralKind, Operand, Reference, Scalar, Script};

pub(super) const BROADCAST: u64 = 11;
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

/// The opcode and field of the block that a code stands for.
pub(super) fn full_form(code: u64) -> Option<(&'static str, &'static str)> {
    PRIMITIVES.iter().find(|(known, ..)| *known == code).map(|&(_, opcode, field)| (opcode, field))
}

impl LiteralKind {
    /// The shadow block that a literal of this kind stands for.
    pub fn opcode(self) -> &'static str {
        full_form(self as u64).expect("every code is listed").0
    }
}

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
    operand(graph::code(saved)?, &saved[1], &saved[2])
}

pub(super) fn from_node(node: &Node) -> Option<Operand> {
    let &(code, _, field) = PRIMITIVES.iter().find(|(_, opcode, _)| *opcode == node.opcode)?;
    let saved = node.fields.get(field)?;
    operand(code, saved.get(0)?, &saved[1])
}

/// A variable or list reporter that lies loose in the workspace: `[code, name, id, x, y]`.
pub(super) fn loose_reporter(node: &Node) -> Option<Block> {
    let [_, name, id, _, ..] = json::items(node.saved) else { return None };
    let code = graph::code(node.saved).filter(|&code| code >= VARIABLE)?;
    let (opcode, field) = full_form(code)?;
    let field = Field { name: field.to_owned(), value: name.into(), id: json::optional_string(id) };
    Some(Block { id: Some(node.id.to_owned()), fields: vec![field], ..Block::new(opcode) })
}

/// The inline form of an operand, or the block to save in full where Scratch would reject that form.
pub(super) fn to_inline(operand: &Operand) -> Result<Value, Box<Block>> {
    let (code, value, id) = match operand {
        Operand::Literal(kind, value) if fits_inline(*kind, value) => {
            return Ok(json!([*kind as u64, Value::from(value)]));
        }
        Operand::Literal(kind, value) => (*kind as u64, value.clone(), None),
        Operand::Broadcast(to) => (BROADCAST, to.name.as_str().into(), to.id.as_ref()),
        Operand::Variable(to) => (VARIABLE, to.name.as_str().into(), to.id.as_ref()),
        Operand::List(to) => (LIST, to.name.as_str().into(), to.id.as_ref()),
        Operand::Blocks(_) => unreachable!("blocks are linked by id"),
    };
    if let Some(id) = id {
        return Ok(json!([code, Value::from(&value), id]));
    }
    let (opcode, field) = full_form(code).expect("every code is listed");
    Err(Box::new(Block { shadow: operand.is_shadow(), ..Block::new(opcode).with_field(field, value) }))
}

fn fits_inline(kind: LiteralKind, value: &Scalar) -> bool {
    let is_rgb = |digits: &str| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    match (kind, value) {
        (LiteralKind::Color, Scalar::Text(text)) => text.strip_prefix('#').is_some_and(is_rgb),
        (LiteralKind::Color, _) | (_, Scalar::Bool(_)) => false,
        _ => true,
    }
}

/// The inverse of [`loose_reporter`], for a script that has no more to it than that form holds.
pub(super) fn to_loose_reporter(script: &Script) -> Option<Value> {
    let [block @ Block { comment: None, mutation: None, .. }] = &script.blocks[..] else { return None };
    let [Field { name: field, value: Scalar::Text(name), id: Some(id) }] = &block.fields[..] else { return None };
    let &(code, ..) =
        PRIMITIVES.iter().find(|known| known.0 >= VARIABLE && known.1 == block.opcode && known.2 == field)?;
    let [x, y] = coordinates(script.position?)?;
    block.inputs.is_empty().then(|| json!([code, name, id, x, y]))
}
