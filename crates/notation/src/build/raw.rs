//! Blocks that are spelt out: `opcode INPUT: (1) FIELD: [choice v] with [mutation] :: raw`.

use greenflag_sb3::tree::{Block, Input, Operand};

use super::Builder;
use crate::scope::{Kind, Which};
use crate::syntax::{Bracket, Mark, Phrase, Piece, Slot};

impl Builder<'_> {
    pub(super) fn raw(&mut self, phrase: &Phrase) -> Option<Block> {
        let block = self.spelt_out(phrase);
        if block.is_none() {
            self.report.mistake(phrase.at, || {
                "a raw block is written `opcode INPUT: (1) FIELD: [choice v] with [mutation as JSON] :: raw`".to_owned()
            });
        }
        block
    }

    fn spelt_out(&mut self, phrase: &Phrase) -> Option<Block> {
        let mut pieces = phrase.pieces.iter();
        let (opcode, mut label) = match pieces.next()? {
            Piece::Label(words) => words.split_once(' ').unwrap_or((words, "")),
            Piece::Slot(Slot::Text(opcode, _)) => (opcode.as_str(), ""),
            Piece::Slot(_) => return None,
        };
        let mut block = Block { shadow: phrase.has(&Mark::Shadow), ..Block::new(opcode) };
        for piece in pieces {
            match piece {
                Piece::Label(words) => label = words,
                Piece::Slot(slot) => {
                    block = match (std::mem::take(&mut label), slot) {
                        ("with", Slot::Text(json, _)) => {
                            Block { mutation: Some(serde_json::from_str(json).ok()?), ..block }
                        }
                        (label, slot) => self.named_slot(block, label.strip_suffix(':')?, slot, Which::of(phrase)),
                    }
                }
            }
        }
        label.is_empty().then_some(block)
    }

    fn named_slot(&mut self, mut block: Block, name: &str, slot: &Slot, which: Which) -> Block {
        let mut covered = None;
        let value = match slot {
            Slot::Menu { name: choice, round: false, at } => {
                return match Kind::of_field_named(name).and_then(|kind| self.reference(kind, choice, which, *at)) {
                    Some(reference) => block.with_reference(name, reference),
                    None => block.with_field(name, choice.as_str()),
                };
            }
            Slot::Menu { name, at, .. } => {
                self.reference(Kind::Message, name, Which::default(), *at).map(Operand::Broadcast)
            }
            Slot::Text(text, _) => Some(Operand::text(text.as_str())),
            Slot::Stack(phrases) => self.mouth(phrases),
            Slot::Phrase(phrase)
                if phrase.bracket == Bracket::Angle && phrase.pieces.is_empty() && phrase.marks.is_empty() =>
            {
                None
            }
            Slot::Phrase(phrase) => match self.operand(phrase) {
                Some(Operand::Literal(_, value)) => Some(Operand::number(value)),
                value => {
                    let is_reporter =
                        phrase.bracket == Bracket::Round && value.as_ref().is_some_and(|it| !it.is_shadow());
                    covered = is_reporter.then(|| Operand::text(""));
                    value
                }
            },
        };
        block.inputs.push(Input { name: name.to_owned(), value, covered });
        block
    }
}
