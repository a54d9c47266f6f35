//! Blocks as they come out of the palette.

use super::{BlockSpec, InputKind, InputSpec, Shape};
use crate::tree::{Block, Operand, Reference, Scalar};

impl BlockSpec {
    /// The block with its default shadows and fields, to be completed with [`Block::with_input`] and its like.
    ///
    /// Blocks that carry a mutation come from [`Block::stop`] and [`Signature`](crate::tree::Signature) instead.
    pub fn block(&self) -> Block {
        let mut block = Block { shadow: self.shape == Shape::Menu, ..Block::new(&self.opcode) };
        for input in &self.inputs {
            if let Some(shadow) = input.shadow(input.default) {
                block = block.with_input(input.name, shadow);
            }
        }
        self.fields.iter().fold(block, |block, field| block.with_field(field.name, field.default))
    }
}

impl InputSpec {
    /// This input's kind of shadow holding `value`; `None` if it has no shadow that holds a value.
    pub fn shadow(&self, value: impl Into<Scalar>) -> Option<Operand> {
        let value = value.into();
        Some(match &self.kind {
            InputKind::Literal(kind) => Operand::Literal(*kind, value),
            InputKind::Broadcast => Operand::Broadcast(Reference { name: value.to_string(), id: None }),
            InputKind::Menu { opcode, field } => Block::menu(opcode, field, value).into(),
            InputKind::Special { opcode, field } => Block::menu(*opcode, field, value).into(),
            InputKind::Boolean | InputKind::Substack | InputKind::Prototype => return None,
        })
    }
}
