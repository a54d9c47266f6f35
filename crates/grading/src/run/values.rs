//! What a condition saw when it failed.

use greenflag_notation::Printer;
use greenflag_sb3::Scalar;
use greenflag_sb3::catalogue::{self, Shape};
use greenflag_sb3::tree::{Block, Operand, Script};

use super::{Run, checks::Condition};
use crate::names::{loosely, quoted};
use crate::row::Seen;

const MOST_VALUES: usize = 12;

impl Run<'_> {
    /// The value of each reporter in the condition, operators aside.
    pub(super) fn values_in(&mut self, condition: &Condition) -> Vec<Seen> {
        let Some(id) = condition.culprit(&mut self.player.vm) else {
            return vec![Seen { name: "the number of clones".to_owned(), value: "0".to_owned() }];
        };
        let printer = Printer::new(condition.target);
        let mut seen: Vec<Seen> = Vec::new();
        for block in reporters(&condition.blocks.tree[0]).into_iter().take(MOST_VALUES) {
            let variable = block.field("VARIABLE").map(|field| field.value.to_string());
            let remembered = variable.as_ref().and_then(|name| self.memory.get(&loosely(name))).cloned();
            let script = Script::new([block]);
            let name = variable.map_or_else(|| printer.line(&script, &script.blocks[0]), |name| format!("({name})"));
            let name = if remembered.is_some() { format!("the remembered {name}") } else { name };
            let value = remembered.or_else(|| self.value(condition.target, id, &script.blocks).ok());
            seen.extend(value.map(|value| Seen { name, value: show(&value) }).filter(|it| !seen.contains(it)));
        }
        seen
    }
}

fn show(value: &Scalar) -> String {
    match value {
        Scalar::Text(text) if text.len() > 30 || text.parse::<f64>().is_err() => quoted(text),
        _ => value.to_string(),
    }
}

/// Those inside a condition, which itself is known to be false.
fn reporters(condition: &Block) -> Vec<Block> {
    let mut found = Vec::new();
    condition.visit(&mut |block| {
        for operand in block.inputs.iter().filter_map(|input| input.value.as_ref()) {
            found.extend(match operand {
                Operand::Variable(it) => Some(Block::new("data_variable").with_field("VARIABLE", it.name.as_str())),
                Operand::List(it) => Some(Block::new("data_listcontents").with_field("LIST", it.name.as_str())),
                Operand::Blocks(blocks) => blocks.first().filter(|block| senses(block)).cloned(),
                Operand::Literal(..) | Operand::Broadcast(_) => None,
            });
        }
    });
    found
}

fn senses(block: &Block) -> bool {
    catalogue::get(&block.opcode).is_some_and(|spec| spec.shape != Shape::Menu && spec.category != "operator")
}
