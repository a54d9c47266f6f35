//! Definitions, calls and parameters of custom blocks. Each gives `None` for a block that needs the raw form.

use greenflag_sb3::tree::{Block, Operand, Scalar};

use super::slots::constant;
use super::{Pass, order};
use crate::forms::{self, Role, argument};
use crate::identify::{Meaning, namesake};
use crate::scope::{Procedure, labels_of_code};
use crate::syntax::{Bracket, Mark, Phrase, Piece, Slot, WARP};

impl Pass<'_> {
    pub(super) fn definition(&mut self, block: &Block) -> Option<Phrase> {
        let Procedure { labels, signature, .. } = Procedure::read(block)?;
        let procedures = &self.printer.scope.procedures;
        if procedures.is_irregular(&signature.proccode) {
            return None;
        }
        let mut phrase = Phrase::plain(Bracket::None, "define");
        for (index, label) in labels.iter().enumerate() {
            phrase.push_words(label);
            if let Some(parameter) = signature.parameters.get(index) {
                let bracket = if parameter.boolean { Bracket::Angle } else { Bracket::Round };
                phrase.push_slot(Slot::Phrase(Phrase::plain(bracket, &parameter.name)));
            }
        }
        let mut words = labels.iter().chain(signature.parameters.iter().map(|parameter| &parameter.name));
        let twin = procedures.with_code(&signature.proccode).map_or(0, |procedure| procedure.twin);
        phrase.marks.extend(signature.warp.then_some(Mark::Warp));
        phrase.marks.extend((twin > 0).then_some(Mark::Twin(twin)));
        phrase.marks.extend(words.any(|it| it.to_ascii_lowercase().ends_with(WARP)).then_some(Mark::Exact));
        phrase.marks.extend((!self.defined.insert(signature.proccode)).then_some(Mark::Duplicate));
        Some(phrase)
    }

    pub(super) fn call(&mut self, block: &Block) -> Option<Phrase> {
        let (code, procedures) = (block.proccode()?, &self.printer.scope.procedures);
        let undefined;
        let procedure = match procedures.with_code(code) {
            Some(procedure) => procedure,
            None => {
                undefined = self.undefined(block, code)?;
                &undefined
            }
        };
        if block.inputs.iter().any(|input| matches!(&input.value, Some(Operand::Blocks(blocks)) if blocks.len() > 1)) {
            return None;
        }

        let bracket = match block.mutation.as_ref()?.get("return").map(|shape| Scalar::from(shape).to_string()) {
            None => Bracket::None,
            Some(shape) if shape == "2" => Bracket::Angle,
            Some(_) => Bracket::Round,
        };
        let mut phrase = Phrase { bracket, ..Phrase::default() };
        let mut effects = Vec::new();
        for (index, label) in procedure.labels.iter().enumerate() {
            phrase.push_words(label);
            let Some(parameter) = procedure.signature.parameters.get(index) else { break };
            // An argument that the call leaves out takes the definition's default.
            let default = procedure.defaults.as_ref().and_then(|defaults| defaults.get(index)).cloned();
            let default = (!parameter.boolean).then(|| Operand::text(default.unwrap_or("".into())));
            let (operand, before) = (block.input(&parameter.id).or(default.as_ref()), self.effects);
            if parameter.boolean && operand.and_then(constant).is_some() && !phrase.has(&Mark::Exact) {
                phrase.marks.push(Mark::Exact);
            }
            let slot = self.input(&block.opcode, argument(parameter.boolean), operand, false);
            phrase.push_slot(slot);
            effects.push((parameter.id.as_str(), self.effects.since(before)));
        }
        phrase.marks.extend(order(block, &effects));
        phrase.marks.extend((procedure.twin > 0).then_some(Mark::Twin(procedure.twin)));
        self.effects.calls += 1;

        let is_read_back = |phrase: &Phrase| match self.context().identify(phrase) {
            Meaning::Call(found) => found.signature.proccode == code,
            meaning => !procedure.is_defined && matches!(meaning, Meaning::UndefinedCall),
        };
        let has_words = phrase.pieces.iter().any(|piece| matches!(piece, Piece::Label(_)));
        let is_plain =
            has_words && namesake(&phrase).is_none() && forms::role(&phrase).is_none_or(|role| role == Role::Plain);
        if !is_plain || !is_read_back(&phrase) {
            phrase.marks.insert(0, Mark::Category("procedures"));
            if !is_read_back(&phrase) {
                phrase.marks[0] = Mark::Opcode("procedures_call");
            }
        }
        Some(phrase)
    }

    /// What a call of nothing says about itself, if its words give the very same code and call nothing else.
    fn undefined(&self, call: &Block, code: &str) -> Option<Procedure> {
        let (procedures, ids) = (&self.printer.scope.procedures, call.argument_ids());
        let (labels, booleans) = labels_of_code(code);
        let is_taken =
            procedures.is_irregular(code) || procedures.with_key(&forms::key_of_labels(&labels)).next().is_some();
        let mut procedure = Procedure::new(labels, booleans.into_iter().map(|boolean| (String::new(), boolean)), false);
        if is_taken || procedure.signature.proccode != code || procedure.signature.parameters.len() != ids.len() {
            return None;
        }
        procedure.signature.parameters.iter_mut().zip(ids).for_each(|(parameter, id)| parameter.id = id);
        Some(Procedure { is_defined: false, ..procedure })
    }

    pub(super) fn parameter(&self, name: &str, is_boolean: bool) -> Phrase {
        let phrase = Phrase::plain(if is_boolean { Bracket::Angle } else { Bracket::Round }, name);
        match self.context().identify(&phrase) {
            Meaning::Parameter { name: found, boolean } if found == name && boolean == is_boolean => phrase,
            _ => phrase.marked(Mark::Category("argument")),
        }
    }
}
