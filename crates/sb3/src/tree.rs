//! The script tree: a target's flat, id-linked blocks as owned, nested data.
//!
//! The VM and every text form read and write this one shape. Stacks are vectors, so only nesting costs depth.

mod build;
mod procedure;

use std::fmt;

use serde_json::{Map, Value};

pub use procedure::{Parameter, Signature};

/// A value as a project stores it: in a variable, a list, a field or a literal input.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Text(String),
    Number(f64),
    Bool(bool),
}

/// A stack of blocks at the top level of a target's workspace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// Where it lies in the workspace; `None` until it is laid out.
    pub position: Option<(f64, f64)>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// `None` for a block that is not in a project yet, or that the file stores inline.
    pub id: Option<String>,
    pub opcode: String,
    /// In file order, which is the order in which Scratch evaluates them.
    pub inputs: Vec<Input>,
    pub fields: Vec<Field>,
    pub mutation: Option<Map<String, Value>>,
    pub shadow: bool,
    /// The text of the comment attached to this block.
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub name: String,
    /// What Scratch evaluates; `None` for an empty slot or a link to a block that does not exist.
    pub value: Option<Operand>,
    /// The shadow that a reporter covers, and that reappears if the reporter is pulled out.
    pub covered: Option<Operand>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Literal(LiteralKind, Scalar),
    Broadcast(Reference),
    Variable(Reference),
    List(Reference),
    /// One reporter or menu, or the stack inside a C block. Never empty.
    Blocks(Vec<Block>),
}

/// The kind of slot that holds a literal, with its code in `project.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralKind {
    Number = 4,
    PositiveNumber = 5,
    WholeNumber = 6,
    Integer = 7,
    Angle = 8,
    Color = 9,
    Text = 10,
}

/// A variable, list or message, by the name and id that the block gives for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub name: String,
    pub id: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub value: Scalar,
    /// The id of the variable, list or message that the field names.
    pub id: Option<String>,
}

impl Script {
    /// Calls `visitor` on every block, as [`Block::visit`] does.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Block)) {
        self.blocks.iter().for_each(|block| block.visit(visitor));
    }
}

impl Block {
    /// Calls `visitor` on this block and then on each inside it, menus and covered shadows included. Does not recurse.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Block)) {
        let mut unvisited = vec![self];
        while let Some(block) = unvisited.pop() {
            visitor(block);
            for operand in block.inputs.iter().flat_map(|input| [&input.value, &input.covered]).rev() {
                if let Some(Operand::Blocks(blocks)) = operand {
                    unvisited.extend(blocks.iter().rev());
                }
            }
        }
    }

    pub fn input(&self, name: &str) -> Option<&Operand> {
        self.inputs.iter().find(|input| input.name == name)?.value.as_ref()
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl LiteralKind {
    pub const ALL: [LiteralKind; 7] =
        [Self::Number, Self::PositiveNumber, Self::WholeNumber, Self::Integer, Self::Angle, Self::Color, Self::Text];
}

/// As JavaScript prints it.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Text(text) => f.write_str(text),
            Scalar::Number(number) => f.write_str(ryu_js::Buffer::new().format(*number)),
            Scalar::Bool(flag) => flag.fmt(f),
        }
    }
}
