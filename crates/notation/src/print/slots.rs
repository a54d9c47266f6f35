//! What stands in the slots of a block, and the raw form of a block that has no notation.

use greenflag_sb3::catalogue::{self, BlockSpec, FieldSpec, InputKind, InputSpec, Menu, Shape};
use greenflag_sb3::tree::{Block, Field, LiteralKind, Operand, Scalar};

use super::Pass;
use crate::identify::{Meaning, namesake};
use crate::scope::{Kind, Which};
use crate::syntax::{Bracket, Mark, Phrase, Slot, is_color, is_number};

impl Pass<'_> {
    /// Whether the block holds something that would be corrected or refused if it were written plainly.
    pub(super) fn needs_exact(&self, block: &Block, spec: &BlockSpec) -> bool {
        let is_unspellable = |menu: &Menu, value: &Scalar| self.printer.scope.spell(menu, &value.to_string()).is_none();
        let field = |field: &FieldSpec| {
            field
                .menu()
                .zip(block.field(field.name))
                .is_some_and(|(menu, saved)| is_unspellable(menu, &usual_case(field, saved)))
        };
        let input = |input: &InputSpec| {
            block.input(input.name).and_then(constant).is_some_and(|value| match &input.kind {
                InputKind::Boolean => true,
                InputKind::Literal(LiteralKind::Color) => {
                    !matches!(&value, Scalar::Text(it) if is_color(it) && it.len() == "#rrggbb".len())
                }
                _ => input.menu().is_some_and(|menu| is_unspellable(menu, &value)),
            })
        };
        spec.fields.iter().any(field) || spec.inputs.iter().any(input)
    }

    fn choice(&self, menu: Option<&Menu>, value: &str, is_exact: bool, round: bool) -> Slot {
        Slot::menu(
            menu.filter(|_| !is_exact).and_then(|menu| self.printer.scope.spell(menu, value)).unwrap_or(value),
            round,
        )
    }

    pub(super) fn field(&mut self, phrase: &mut Phrase, block: &Block, spec: &FieldSpec, is_exact: bool) {
        let field = block.field(spec.name).expect("a regular block has its fields");
        match Kind::of_field(&spec.kind) {
            Some(kind) => self.naming_field(phrase, kind, field),
            None => phrase.push_slot(self.choice(spec.menu(), &usual_case(spec, field).to_string(), is_exact, false)),
        }
    }

    fn naming_field(&mut self, phrase: &mut Phrase, kind: Kind, field: &Field) {
        let (name, which) = self.name(kind, field.id.as_deref(), &field.value.to_string());
        phrase.push_slot(Slot::menu(&name, false));
        phrase.marks.extend(which.marks());
    }

    /// A reference keeps the name that it was saved with, which need not be that of what it refers to.
    fn name(&mut self, kind: Kind, id: Option<&str>, saved: &str) -> (String, Which) {
        let (found, which) = self.printer.scope.data.resolve(kind, id, saved);
        found.into_iter().for_each(|found| self.note_local(found, which.twin));
        (found.map_or_else(|| self.printer.scope.data.name_for_lost(kind, saved), |found| found.name.clone()), which)
    }

    pub(super) fn input(&mut self, opcode: &str, spec: &InputSpec, operand: Option<&Operand>, is_exact: bool) -> Slot {
        let Some(operand) = operand else {
            return if spec.kind == InputKind::Substack { Slot::Stack(Vec::new()) } else { empty_condition() };
        };
        match (&spec.kind, operand, constant(operand)) {
            (InputKind::Substack, Operand::Blocks(blocks), _) => self.mouth(blocks),
            (InputKind::Broadcast, Operand::Broadcast(to), _) => {
                Slot::menu(&self.name(Kind::Message, to.id.as_deref(), &to.name).0, true)
            }
            (InputKind::Broadcast, _, Some(value)) => Slot::menu(&value.to_string(), true),
            (InputKind::Menu { .. }, _, Some(value)) => match (&value, spec.menu()) {
                (Scalar::Number(_), Some(menu)) if menu.names.is_some() => literal(&value, true, true),
                (_, menu) => self.choice(menu, &value.to_string(), is_exact, true),
            },
            (InputKind::Boolean, _, Some(value)) if value == "".into() => Slot::text(""),
            (kind, _, Some(value)) => {
                let is_text = matches!(kind, InputKind::Literal(LiteralKind::Text | LiteralKind::Color));
                literal(&value, !is_text, self.printer.can_tell_from_text(opcode, spec, &value))
            }
            (_, _, None) => self.reporter(operand),
        }
    }

    fn mouth(&mut self, blocks: &[Block]) -> Slot {
        Slot::Stack(if self.skips_mouths { Vec::new() } else { self.stack(blocks, false) })
    }

    fn reporter(&mut self, operand: &Operand) -> Slot {
        self.effects.reads += 1;
        Slot::Phrase(match operand {
            Operand::Variable(to) => self.data(Kind::Variable, to.id.as_deref(), &to.name),
            Operand::List(to) => self.data(Kind::List, to.id.as_deref(), &to.name),
            Operand::Blocks(blocks) => match self.block(&blocks[0]) {
                phrase if phrase.bracket != Bracket::None => phrase,
                phrase if phrase.has(&Mark::Raw) => Phrase { bracket: Bracket::Round, ..phrase },
                phrase => Phrase { bracket: Bracket::Round, ..self.command_in_slot(&blocks[0], phrase) },
            },
            Operand::Literal(..) | Operand::Broadcast(_) => unreachable!("these are constants"),
        })
    }

    /// The editor allows no such thing, but Scratch runs it.
    fn command_in_slot(&mut self, block: &Block, mut phrase: Phrase) -> Phrase {
        phrase.marks.retain(|mark| !matches!(mark, Mark::Category(_) | Mark::Opcode(_)));
        match catalogue::get(&block.opcode) {
            Some(spec) if block.opcode != "procedures_definition" => {
                phrase.marked(Mark::Opcode(&spec.opcode)).marked(Mark::Stack)
            }
            _ => Phrase { comment: phrase.comment, ..self.raw(block) },
        }
    }

    pub(super) fn data(&mut self, kind: Kind, id: Option<&str>, saved: &str) -> Phrase {
        let (name, which) = self.name(kind, id, saved);
        let mut phrase = Phrase::plain(Bracket::Round, &name);
        let is_plain = kind == Kind::Variable
            && matches!(self.context().identify(&phrase), Meaning::Data(Kind::Variable, found) if found == name)
            && namesake(&phrase).is_none();
        phrase.marks.extend((!is_plain).then_some(Mark::Category(if kind == Kind::List { "list" } else { "data" })));
        phrase.marks.extend(which.marks());
        phrase
    }

    pub(super) fn raw(&mut self, block: &Block) -> Phrase {
        let mut phrase = Phrase { marks: vec![Mark::Raw], ..Phrase::default() };
        phrase.marks.extend(block.shadow.then_some(Mark::Shadow));
        match block.opcode.is_empty() || block.opcode.contains(char::is_whitespace) {
            true => phrase.push_slot(Slot::text(&block.opcode)),
            false => phrase.push_words(&block.opcode),
        }
        for field in &block.fields {
            phrase.push_words(&format!("{}:", field.name));
            match Kind::of_field_named(&field.name) {
                Some(kind) => self.naming_field(&mut phrase, kind, field),
                None => phrase.push_slot(Slot::menu(&field.value.to_string(), false)),
            }
        }
        for input in &block.inputs {
            phrase.push_words(&format!("{}:", input.name));
            phrase.push_slot(match &input.value {
                None => empty_condition(),
                Some(Operand::Literal(LiteralKind::Text, Scalar::Text(text))) => Slot::text(text),
                Some(Operand::Literal(_, value)) => literal(value, true, true),
                Some(Operand::Broadcast(to)) => {
                    Slot::menu(&self.name(Kind::Message, to.id.as_deref(), &to.name).0, true)
                }
                Some(Operand::Blocks(blocks)) if blocks.len() > 1 || input.name.starts_with("SUBSTACK") => {
                    self.mouth(blocks)
                }
                Some(operand) => match self.reporter(operand) {
                    // Only an input that covers no shadow takes just a condition.
                    Slot::Phrase(inner) if inner.has(&Mark::Raw) && input.covered.is_none() && !operand.is_shadow() => {
                        Slot::Phrase(Phrase { bracket: Bracket::Angle, ..inner })
                    }
                    slot => slot,
                },
            });
        }
        if let Some(mutation) = &block.mutation {
            phrase.push_words("with");
            phrase.push_slot(Slot::text(&serde_json::Value::Object(mutation.clone()).to_string()));
        }
        phrase
    }
}

/// The value of a slot that holds no reporter.
pub(super) fn constant(operand: &Operand) -> Option<Scalar> {
    match operand {
        Operand::Literal(_, value) => Some(value.clone()),
        Operand::Broadcast(to) => Some(to.name.as_str().into()),
        Operand::Blocks(blocks) => match &blocks[..] {
            [menu]
                if catalogue::get(&menu.opcode).is_some_and(|spec| spec.shape == Shape::Menu)
                    && menu.inputs.is_empty() =>
            {
                menu.fields.first().filter(|_| menu.fields.len() == 1).map(|field| field.value.clone())
            }
            _ => None,
        },
        Operand::Variable(_) | Operand::List(_) => None,
    }
}

/// Scratch reads these menus in any case, and projects from Scratch 2 hold them in lower case.
fn usual_case(spec: &FieldSpec, field: &Field) -> Scalar {
    let is_any_case = matches!(spec.name, "EFFECT" | "WHENGREATERTHANMENU" | "CURRENTMENU" | "OPERATOR");
    let (saved, choices) = (field.value.to_string(), spec.menu().into_iter().flat_map(|menu| &menu.choices));
    let usual = choices.map(|choice| choice.value).find(|value| is_any_case && value.eq_ignore_ascii_case(&saved));
    usual.map_or(saved.into(), Scalar::from)
}

fn empty_condition() -> Slot {
    Slot::Phrase(Phrase::plain(Bracket::Angle, ""))
}

fn literal(value: &Scalar, is_number_slot: bool, shows_type: bool) -> Slot {
    let text = value.to_string();
    let round = Phrase::plain(Bracket::Round, &text);
    match value {
        Scalar::Bool(_) => Slot::Phrase(round.marked(Mark::Truth)),
        Scalar::Number(_) if shows_type => Slot::Phrase(round.marked(Mark::Number)),
        _ if is_number(&text) || (text.is_empty() && is_number_slot) => Slot::Phrase(round),
        _ => Slot::text(&text),
    }
}
