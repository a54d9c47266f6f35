//! Constructors for building trees in code.

use serde_json::{Map, Value};

use super::{Block, Field, Input, LiteralKind, Operand, Reference, Scalar, Script};

impl Script {
    /// A script that is not laid out yet.
    pub fn new(blocks: impl IntoIterator<Item = Block>) -> Self {
        Script { position: None, blocks: blocks.into_iter().collect() }
    }

    pub fn at(self, x: f64, y: f64) -> Self {
        Script { position: Some((x, y)), ..self }
    }
}

impl Block {
    pub fn new(opcode: impl Into<String>) -> Self {
        Block { opcode: opcode.into(), ..Block::default() }
    }

    /// The shadow block that holds a menu's choice.
    pub fn menu(opcode: impl Into<String>, field: &str, value: impl Into<Scalar>) -> Self {
        Block { shadow: true, ..Block::new(opcode).with_field(field, value) }
    }

    /// `stop`, with the mutation that tells the editor whether blocks may follow.
    pub fn stop(option: &str) -> Self {
        let block = Block::new("control_stop").with_field("STOP_OPTION", option);
        let has_next = !crate::catalogue::ends_stack(&block);
        Block { mutation: Some(mutation([("hasnext", has_next.to_string().into())])), ..block }
    }

    /// Fills an input. As in the editor, a reporter covers the shadow that was there.
    pub fn with_input(mut self, name: &str, value: impl Into<Operand>) -> Self {
        let value = value.into();
        match self.inputs.iter_mut().find(|input| input.name == name) {
            Some(input) => {
                let shadow = input.value.take().filter(Operand::is_shadow).or(input.covered.take());
                input.covered = shadow.filter(|_| !value.is_shadow());
                input.value = Some(value);
            }
            None => self.inputs.push(Input { name: name.to_owned(), value: Some(value), covered: None }),
        }
        self
    }

    /// Fills the mouth of a C block, or leaves it as it is when there are no `blocks`.
    pub fn with_stack(self, name: &str, blocks: impl IntoIterator<Item = Block>) -> Self {
        let blocks: Vec<_> = blocks.into_iter().collect();
        if blocks.is_empty() { self } else { self.with_input(name, Operand::Blocks(blocks)) }
    }

    pub fn with_field(self, name: &str, value: impl Into<Scalar>) -> Self {
        self.replacing(Field { name: name.to_owned(), value: value.into(), id: None })
    }

    /// Sets a field that names a variable, list or message.
    pub fn with_reference(self, name: &str, reference: Reference) -> Self {
        self.replacing(Field { name: name.to_owned(), value: reference.name.into(), id: reference.id })
    }

    pub fn with_comment(self, text: impl Into<String>) -> Self {
        Block { comment: Some(text.into()), ..self }
    }

    fn replacing(mut self, field: Field) -> Self {
        match self.fields.iter_mut().find(|old| old.name == field.name) {
            Some(old) => *old = field,
            None => self.fields.push(field),
        }
        self
    }
}

impl Operand {
    pub fn number(value: impl Into<Scalar>) -> Self {
        Operand::Literal(LiteralKind::Number, value.into())
    }

    pub fn text(value: impl Into<Scalar>) -> Self {
        Operand::Literal(LiteralKind::Text, value.into())
    }

    /// Whether it is part of the slot, rather than a block dropped into it.
    pub fn is_shadow(&self) -> bool {
        match self {
            Operand::Literal(..) | Operand::Broadcast(_) => true,
            Operand::Variable(_) | Operand::List(_) => false,
            Operand::Blocks(blocks) => blocks.first().is_some_and(|block| block.shadow),
        }
    }
}

impl Reference {
    pub fn new(name: impl Into<String>, id: impl Into<String>) -> Self {
        Reference { name: name.into(), id: Some(id.into()) }
    }
}

impl From<Block> for Operand {
    fn from(block: Block) -> Self {
        Operand::Blocks(vec![block])
    }
}

impl From<f64> for Operand {
    fn from(number: f64) -> Self {
        Operand::number(number)
    }
}

impl From<&str> for Operand {
    fn from(text: &str) -> Self {
        Operand::text(text)
    }
}

impl From<&str> for Scalar {
    fn from(text: &str) -> Self {
        Scalar::Text(text.to_owned())
    }
}

impl From<String> for Scalar {
    fn from(text: String) -> Self {
        Scalar::Text(text)
    }
}

impl From<f64> for Scalar {
    fn from(number: f64) -> Self {
        Scalar::Number(number)
    }
}

impl From<bool> for Scalar {
    fn from(flag: bool) -> Self {
        Scalar::Bool(flag)
    }
}

/// A mutation with the keys that Scratch expects of every one, followed by `attributes`.
pub(super) fn mutation<const N: usize>(attributes: [(&str, Value); N]) -> Map<String, Value> {
    let common = [("tagName", "mutation".into()), ("children", Value::Array(Vec::new()))];
    common.into_iter().chain(attributes).map(|(key, value)| (key.to_owned(), value)).collect()
}
