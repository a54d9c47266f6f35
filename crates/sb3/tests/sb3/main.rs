mod catalogue;
mod editing;
mod files;
mod reading;
mod round_trip;
mod scratch2;
mod writing;

use greenflag_sb3::tree::{Block, Script};
use greenflag_sb3::{Error, Project};
use serde_json::{Value, json};

/// A project that is only a stage with these blocks.
fn try_stage(blocks: Value) -> Result<Project, Error> {
    Project::from_json(json!({"targets": [{"isStage": true, "name": "Stage", "blocks": blocks}]}))
}

fn stage(blocks: Value) -> Project {
    try_stage(blocks).unwrap()
}

fn opcodes(blocks: &[Block]) -> Vec<&str> {
    blocks.iter().map(|block| block.opcode.as_str()).collect()
}

/// The opcodes of each script's own stack.
fn outline(scripts: &[Script]) -> Vec<String> {
    scripts.iter().map(|script| opcodes(&script.blocks).join(" ")).collect()
}
