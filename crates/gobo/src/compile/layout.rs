//! Places scripts in the editor's workspace.

use greenflag_sb3::tree::{Block, Operand, Script};

const ROW: f64 = 48.0;
const PADDING: f64 = 8.0;
const ARM: f64 = 32.0;
const GAP: f64 = 96.0;

/// One below another, in order.
pub(super) fn column(stacks: Vec<Vec<Block>>) -> Vec<Script> {
    let mut y = 0.0;
    let place = |blocks: Vec<Block>| {
        let top = y;
        y += stack_height(&blocks) + GAP;
        Script { position: Some((0.0, top)), blocks }
    };
    stacks.into_iter().map(place).collect()
}

fn stack_height(blocks: &[Block]) -> f64 {
    blocks.iter().map(height).sum()
}

fn height(block: &Block) -> f64 {
    let (mut row, mut mouths) = (ROW, 0.0);
    for input in &block.inputs {
        match &input.value {
            Some(Operand::Blocks(inner)) if input.name.starts_with("SUBSTACK") => mouths += stack_height(inner) + ARM,
            Some(Operand::Blocks(inner)) => row = row.max(stack_height(inner) + PADDING),
            _ => {}
        }
    }
    row + mouths
}
