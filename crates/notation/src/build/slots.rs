//! What goes into the inputs and fields of a block.

use greenflag_sb3::catalogue::{FieldKind, FieldSpec, InputKind, InputSpec, Menu, Names, Shape};
use greenflag_sb3::tree::{Field, Input, LiteralKind, Operand, Scalar};

use super::{Builder, shape};
use crate::advice::{did_you_mean, outline};
use crate::error::{Place, quote};
use crate::identify::Meaning;
use crate::menus::Pick;
use crate::scope::{Kind, Which};
use crate::syntax::{Bracket, Mark, Phrase, Slot, is_color};

/// What a list block takes in place of a number.
const PLACES_IN_LIST: [&str; 4] = ["last", "all", "random", "any"];

impl Builder<'_> {
    pub(super) fn field(&mut self, block: &Phrase, spec: &FieldSpec, slot: &Slot) -> Option<Field> {
        let at = slot.at().unwrap_or(block.at);
        let Some(written) = slot.name() else {
            self.report.mistake(at, || "this menu takes a choice such as `[name v]`, not a block".to_owned());
            return None;
        };
        let (value, id) = match (&spec.kind, Kind::of_field(&spec.kind)) {
            (FieldKind::Dropdown(menu), _) => (self.choice(block, menu, written, at, false)?, None),
            (_, Some(kind)) => self.reference(kind, written, Which::of(block), at).map(|to| (to.name, to.id))?,
            _ => (written.to_owned(), None),
        };
        Some(Field { name: spec.name.to_owned(), value: value.into(), id })
    }

    /// `None` for a slot that stays empty, or after a mistake.
    pub(super) fn input(&mut self, block: &Phrase, spec: &InputSpec, slot: &Slot) -> Option<Input> {
        let value = match (&spec.kind, slot) {
            (InputKind::Substack, Slot::Stack(phrases)) => self.mouth(phrases)?,
            (_, Slot::Stack(_)) => {
                self.report.mistake(block.at, || format!("{} has no mouth for blocks", outline(block)));
                return None;
            }
            (InputKind::Boolean, _) => self.condition(block, slot)?,
            (InputKind::Menu { .. } | InputKind::Broadcast, _) => self.menu_input(block, spec, slot)?,
            _ => self.typed_input(block, spec, slot)?,
        };
        let covered = if value.is_shadow() { None } else { self.default_shadow(spec, block.at) };
        Some(Input { name: spec.name.to_owned(), value: Some(value), covered })
    }

    pub(super) fn mouth(&mut self, phrases: &[Phrase]) -> Option<Operand> {
        Some(self.stack(phrases, false)).filter(|blocks| !blocks.is_empty()).map(Operand::Blocks)
    }

    /// What lies under a reporter, and shows again when that is pulled out.
    fn default_shadow(&mut self, spec: &InputSpec, at: Place) -> Option<Operand> {
        if spec.kind == InputKind::Broadcast {
            let name =
                self.scope.data.names(Kind::Message).next().or(self.may_declare.then_some(spec.default))?.to_owned();
            return self.reference(Kind::Message, &name, Which::default(), at).map(Operand::Broadcast);
        }
        let first_label =
            spec.menu().filter(|_| spec.default.is_empty()).and_then(|menu| self.scope.labels(menu).next());
        spec.shadow(first_label.unwrap_or(spec.default))
    }

    fn condition(&mut self, block: &Phrase, slot: &Slot) -> Option<Operand> {
        let at = slot.at().unwrap_or(block.at);
        let operand = match slot {
            Slot::Phrase(phrase) if phrase.pieces.is_empty() && phrase.marks.is_empty() => return None,
            Slot::Phrase(phrase) => self.operand(phrase)?,
            Slot::Text(text, _) => Operand::text(text.as_str()),
            _ => Operand::text(slot.name()?),
        };
        let is_round = match &operand {
            Operand::Literal(..) if block.has(&Mark::Exact) => false,
            Operand::Literal(..) => {
                self.report.mistake(at, || "this slot takes a condition, such as `<(score) > (10)>`".to_owned());
                return None;
            }
            Operand::Blocks(blocks) => {
                shape(&blocks[0]) == Some(Shape::Reporter) && !blocks[0].opcode.starts_with("data_item")
            }
            _ => true,
        };
        if is_round {
            self.report.warn(at, || {
                "the editor cannot put a round reporter where a condition goes. Compare it, as in `<(x) = (1)>`"
                    .to_owned()
            });
        }
        Some(operand)
    }

    fn menu_input(&mut self, block: &Phrase, spec: &InputSpec, slot: &Slot) -> Option<Operand> {
        let at = slot.at().unwrap_or(block.at);
        if let Slot::Phrase(phrase) = slot
            && !self.is_choice(spec, phrase)
        {
            return match self.operand(phrase)? {
                Operand::Literal(_, value) if spec.kind != InputKind::Broadcast => spec.shadow(value),
                operand => Some(operand),
            };
        }
        match spec.menu() {
            Some(menu) => spec.shadow(self.choice(block, menu, slot.name()?, at, matches!(slot, Slot::Phrase(_)))?),
            None => self.reference(Kind::Message, slot.name()?, Which::default(), at).map(Operand::Broadcast),
        }
    }

    /// Whether `(name)` in a menu is a choice without its arrow, rather than a reporter.
    fn is_choice(&self, spec: &InputSpec, phrase: &Phrase) -> bool {
        let Some(name) = phrase.name().filter(|_| phrase.marks.is_empty() && phrase.bracket == Bracket::Round) else {
            return false;
        };
        let is_offered = match spec.menu() {
            Some(menu) => matches!(self.scope.pick(menu, name), Pick::Offered(_)),
            None => self.scope.data.has(Kind::Message, name),
        };
        match self.context().identify(phrase) {
            Meaning::Unknown => true,
            Meaning::Literal(_) => is_offered || spec.kind == InputKind::Broadcast,
            Meaning::Data(_, found) => is_offered && found != name,
            _ => false,
        }
    }

    /// `is_bare` says that it was written like a variable, with no arrow.
    fn choice(&mut self, block: &Phrase, menu: &Menu, written: &str, at: Place, is_bare: bool) -> Option<String> {
        let advice = || {
            let variable = quote(&format!("({written} :: variables)"));
            let other = if is_bare { format!(" For a new variable, write {variable}.") } else { String::new() };
            did_you_mean(written, self.scope.labels(menu)) + &other
        };
        match self.scope.pick(menu, written) {
            _ if block.has(&Mark::Exact) => {}
            Pick::Offered(value) => return Some(value.to_owned()),
            Pick::Missing if self.scope.target.is_none() || written.parse::<f64>().is_ok() => {}
            Pick::Missing if menu.names == Some(Names::Variables) && self.scope.data.has(Kind::Variable, written) => {}
            Pick::Missing => {
                let what = menu.names.map_or("", Names::as_str).trim_end_matches('s');
                self.report.doubt(at, || format!("there is no {what} {}.{}", quote(written), advice()));
            }
            Pick::Invalid => {
                self.report.mistake(at, || format!("this menu has no {}.{}", quote(written), advice()));
                return None;
            }
        }
        Some(written.to_owned())
    }

    fn typed_input(&mut self, block: &Phrase, spec: &InputSpec, slot: &Slot) -> Option<Operand> {
        let at = slot.at().unwrap_or(block.at);
        let place =
            PLACES_IN_LIST.into_iter().find(|place| slot.name().is_some_and(|name| name.eq_ignore_ascii_case(place)));
        let place = place.filter(|_| spec.name == "INDEX");
        let value = match (slot, place) {
            (Slot::Text(text, _), _) => text.as_str().into(),
            (Slot::Menu { .. }, Some(place)) => place.into(),
            (Slot::Phrase(phrase), Some(place)) if matches!(self.context().identify(phrase), Meaning::Unknown) => {
                place.into()
            }
            (Slot::Phrase(phrase), _) => match self.operand(phrase)? {
                Operand::Literal(_, value) => value,
                operand => return Some(operand),
            },
            _ => return self.menu_as_value(spec, slot.name()?, at),
        };
        if spec.kind != InputKind::Literal(LiteralKind::Color) || block.has(&Mark::Exact) {
            return spec.shadow(value);
        }
        match value {
            Scalar::Text(text) if is_color(&text) && text.len() == "#rgb".len() => {
                spec.shadow(text.chars().flat_map(|digit| [digit; 2]).skip(1).collect::<String>())
            }
            Scalar::Text(text) if is_color(&text) => spec.shadow(text),
            _ => {
                self.report.mistake(at, || "this slot takes a colour such as `[#ff0000]`, or a reporter".to_owned());
                None
            }
        }
    }

    /// People also write `[score v]` for a variable's reporter, and `(60 v)` for a number that has a picker.
    fn menu_as_value(&mut self, spec: &InputSpec, name: &str, at: Place) -> Option<Operand> {
        let phrase = Phrase { at, ..Phrase::plain(Bracket::Round, name) };
        match self.context().identify(&phrase) {
            Meaning::Literal(_) => spec.shadow(name),
            Meaning::Data(..) | Meaning::Parameter { .. } => self.operand(&phrase),
            _ if self.scope.target.is_none() => self.operand(&phrase),
            _ => {
                self.report.mistake(at, || {
                    format!(
                        "this slot has no menu. Write {} for text, or {} for a variable",
                        quote(&format!("[{name}]")),
                        outline(&phrase)
                    )
                });
                None
            }
        }
    }
}
