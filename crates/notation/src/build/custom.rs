//! Definitions and calls of custom blocks.

use greenflag_sb3::tree::{Block, Input, Signature};

use super::{Builder, put_in_order};
use crate::advice::outline;
use crate::forms::argument;
use crate::scope::{Parameters, Procedure, labels_of};
use crate::syntax::{Bracket, Mark, Phrase, Piece, Slot, WARP};

impl Builder<'_> {
    /// Makes a definition known to calls above and below it.
    pub(super) fn define(&mut self, phrase: &mut Phrase) {
        if !phrase.has(&Mark::Exact) && take_warp_words(phrase) {
            phrase.marks.push(Mark::Warp);
        }
        if let Some(slot) = phrase.slots().find(|slot| slot.name().is_none()) {
            self.report
                .mistake(slot.at().unwrap_or(phrase.at), || "a parameter is just a name, such as `(size)`".to_owned());
        }
        if !self.scope.procedures.define(described(phrase)) && !phrase.has(&Mark::Duplicate) {
            self.report.mistake(phrase.at, || {
                format!("{} is defined already. Edit that definition, or give this one another name", outline(phrase))
            });
        }
    }

    pub(super) fn definition(&mut self, phrase: &Phrase) -> Block {
        let mut procedure = described(phrase);
        if let Some(defined) = self.scope.procedures.with_labels(procedure.labels.clone(), procedure.twin) {
            procedure.succeed(defined);
        }
        self.parameters = Parameters::new(&procedure.signature.parameters);
        procedure.definition()
    }

    pub(super) fn call(&mut self, phrase: &Phrase, signature: &Signature) -> Block {
        let mut block = Block { inputs: Vec::new(), ..signature.call() };
        for (parameter, slot) in signature.parameters.iter().zip(phrase.slots()) {
            let input = self.input(phrase, argument(parameter.boolean), slot.unwrapped());
            block.inputs.extend(input.map(|input| Input { name: parameter.id.clone(), ..input }));
        }
        put_in_order(&mut block, phrase, signature.parameters.iter().map(|parameter| parameter.id.as_str()));
        if phrase.bracket != Bracket::None && !phrase.has(&Mark::Stack) {
            let shape = if phrase.bracket == Bracket::Round { "1" } else { "2" };
            block.mutation.get_or_insert_default().insert("return".into(), shape.into());
        }
        block
    }

    pub(super) fn undefined_call(&mut self, phrase: &Phrase) -> Block {
        if self.scope.target.is_some() {
            self.report.warn(phrase.at, || format!("{} has no definition here, so it does nothing", outline(phrase)));
        }
        self.call(phrase, &Procedure::new(labels_of(phrase), parameters(phrase), false).signature)
    }
}

fn described(definition: &Phrase) -> Procedure {
    let mut labels = labels_of(definition);
    labels[0] = labels[0].split_once(' ').map_or("", |(_, words)| words).to_owned();
    Procedure { twin: definition.twin(), ..Procedure::new(labels, parameters(definition), definition.has(&Mark::Warp)) }
}

/// The name in each slot, and whether that is a boolean.
fn parameters(phrase: &Phrase) -> impl Iterator<Item = (String, bool)> {
    let is_boolean = |slot: &Slot| matches!(slot.unwrapped(), Slot::Phrase(phrase) if phrase.bracket == Bracket::Angle);
    phrase.slots().map(move |slot| (slot.name().unwrap_or_default().to_owned(), is_boolean(slot)))
}

/// Removes a closing "run without screen refresh", bracketed or not, and says whether there was one.
fn take_warp_words(definition: &mut Phrase) -> bool {
    match definition.pieces.last_mut() {
        Some(Piece::Slot(slot)) if slot.name().is_some_and(|name| name.eq_ignore_ascii_case(WARP)) => {
            definition.pieces.pop().is_some()
        }
        Some(Piece::Label(label)) if label.to_ascii_lowercase().ends_with(WARP) => {
            label.truncate(label.len() - WARP.len());
            true
        }
        _ => false,
    }
}
