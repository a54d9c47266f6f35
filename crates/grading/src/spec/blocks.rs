//! The scratchblocks text in a spec.

use greenflag_notation::parse_snippet;
use greenflag_sb3::catalogue::{self, Shape};
use greenflag_sb3::tree::{Block, Operand};
use toml::Spanned;

use super::read::Reader;

/// Blocks whose names are still the spec's own.
pub struct Blocks {
    pub text: String,
    pub tree: Vec<Block>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Condition,
    Reporter,
    Stack,
}

impl Blocks {
    /// The names that are read as variables inside other blocks.
    pub fn variables(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for block in &self.tree {
            block.visit(&mut |block| {
                names.extend(block.inputs.iter().filter_map(|input| match &input.value {
                    Some(Operand::Variable(variable)) => Some(variable.name.as_str()),
                    _ => None,
                }));
            });
        }
        names
    }
}

impl Reader<'_> {
    pub fn blocks(&mut self, text: &Spanned<String>, used_as: Use, sprite: &[String]) -> Option<Blocks> {
        let (line, source) = (self.line(text.span()), &self.text[text.span()]);
        let tree = match parse_snippet(text.get_ref(), None) {
            Ok(tree) => tree,
            Err(greenflag_notation::Error::Text { mistakes, .. }) => {
                // TOML drops a line end that follows the opening quotes.
                let skipped = usize::from(source.lines().next().is_some_and(|first| matches!(first, "\"\"\"" | "'''")));
                let last = line + source.matches('\n').count();
                for mut mistake in mistakes {
                    if used_as == Use::Condition && !text.get_ref().contains('(') {
                        mistake.message += ". Variables and numbers go in round brackets: <(score) > (10)>";
                    }
                    self.mistake::<()>((line + skipped + mistake.line.saturating_sub(1)).min(last), mistake.message);
                }
                return None;
            }
            Err(error) => return self.mistake(line, error.to_string()),
        };
        let mut fault = misfit(&tree, used_as);
        for block in &tree {
            block.visit(&mut |block| fault = fault.or_else(|| objection(block, used_as, sprite.is_empty())));
        }
        match fault {
            Some(fault) => self.mistake(line, fault),
            None => Some(Blocks { text: text.get_ref().trim().to_owned(), tree }),
        }
    }
}

fn misfit(tree: &[Block], used_as: Use) -> Option<&'static str> {
    let shape = tree.first().and_then(|block| catalogue::get(&block.opcode)).map(|spec| spec.shape);
    let reports = matches!(shape, Some(Shape::Boolean | Shape::Reporter));
    match used_as {
        Use::Condition if shape != Some(Shape::Boolean) => Some("this takes a condition, such as <(score) > (10)>"),
        Use::Reporter if !reports => Some("this takes a reporter, such as (x position)"),
        Use::Stack if reports => Some("`run` takes commands, such as `set x to (0)`. To check a value, use `expect`"),
        _ => None,
    }
}

fn objection(block: &Block, used_as: Use, is_for_stage: bool) -> Option<&'static str> {
    let picks_item = matches!(
        block.input("INDEX"),
        Some(Operand::Literal(_, place)) if matches!(&*place.to_string(), "random" | "any")
    );
    match catalogue::get(&block.opcode) {
        _ if used_as != Use::Stack && (picks_item || block.opcode == "operator_random") => {
            Some("looking at a project must not change it, and this would use up one of its random numbers")
        }
        Some(spec) if spec.sprite_only && is_for_stage => {
            Some("the stage has no such block. Say whose it is, with sprite = \"its name\"")
        }
        None if !block.shadow => Some("this block is not one of Scratch's"),
        _ => None,
    }
}
