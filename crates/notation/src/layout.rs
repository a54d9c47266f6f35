//! Where scripts go in the editor's workspace. New ones form a column below all that is there, so widths do not matter.

use greenflag_sb3::Comment;
use greenflag_sb3::tree::{Block, Operand, Script};

/// These are a little more than the editor draws.
const ROW: f64 = 52.0;
const NESTED_REPORTER: f64 = 8.0;
const ARM: f64 = 32.0;
const HAT: f64 = 48.0;
const GAP: f64 = 64.0;

pub fn height(script: &Script) -> f64 {
    HAT + stack_height(&script.blocks)
}

fn stack_height(blocks: &[Block]) -> f64 {
    blocks.iter().map(block_height).sum()
}

fn block_height(block: &Block) -> f64 {
    let (mut row, mut mouths) = (ROW, 0.0);
    for input in &block.inputs {
        match &input.value {
            Some(Operand::Blocks(blocks)) if input.name.starts_with("SUBSTACK") => mouths += stack_height(blocks),
            Some(Operand::Blocks(blocks)) => row = row.max(stack_height(blocks) + NESTED_REPORTER),
            _ => {}
        }
    }
    let spec = greenflag_sb3::catalogue::get(&block.opcode);
    let arms = spec.iter().flat_map(|spec| &spec.inputs).filter(|input| input.name.starts_with("SUBSTACK"));
    row + mouths + arms.map(|input| if block.input(input.name).is_some() { ARM } else { 2.0 * ARM }).sum::<f64>()
}

/// Gives out places below everything.
pub struct Column {
    x: f64,
    y: f64,
}

impl Column {
    pub fn below(scripts: &[Script], notes: &[Comment]) -> Column {
        let scripts = scripts.iter().filter_map(|script| script.position.map(|(x, y)| (x, y + height(script))));
        let corners = scripts.chain(notes.iter().map(|note| (note.x, note.y + note.height)));
        let corner = corners.reduce(|(left, bottom), (x, y)| (left.min(x), bottom.max(y)));
        corner.map_or(Column { x: 0.0, y: 0.0 }, |(x, y)| Column { x: x.round(), y: y.round() + GAP })
    }

    pub fn take(&mut self, height: f64) -> (f64, f64) {
        let next = self.y + height + GAP;
        (self.x, std::mem::replace(&mut self.y, next))
    }
}

/// Takes the position from each script that has grown over the top of another. `grown` has its index and old height.
pub fn unplace_overgrown(scripts: &mut [Script], grown: &[(usize, f64)]) {
    /// How far to the side a script is taken to reach.
    const WIDTH: f64 = 300.0;
    let mut tops: Vec<_> = scripts.iter().filter_map(|script| script.position).collect();
    tops.sort_by(|a, b| a.1.total_cmp(&b.1));
    for &(index, old_height) in grown {
        let Some((x, y)) = scripts[index].position else { continue };
        let bottom = y + height(&scripts[index]) - HAT;
        let below = tops[tops.partition_point(|top| top.1 < y + old_height - HAT)..].iter();
        if below.take_while(|top| top.1 < bottom).any(|top| (top.0 - x).abs() < WIDTH) {
            scripts[index].position = None;
        }
    }
}
