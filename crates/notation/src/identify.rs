//! Which block a phrase stands for. Reading and printing both ask here, so they cannot disagree.
//!
//! The project's own names win when they are spelt exactly. Built-in blocks come next, and then own names in another
//! case.

use greenflag_sb3::catalogue::{FieldKind, InputKind, Part};
use greenflag_sb3::tree::LiteralKind;

use crate::forms::{self, Form};
use crate::menus::Pick;
use crate::scope::{Kind, Parameters, Procedure, Scope, labels_of};
use crate::syntax::{Bracket, Mark, Phrase, Slot, is_color, is_number};

pub enum Meaning<'a> {
    BuiltIn(&'static Form),
    Definition,
    Call(&'a Procedure),
    /// Marked as a call, of something that the target does not define.
    UndefinedCall,
    /// Reads a variable or a list, which may be yet to be made.
    Data(Kind, &'a str),
    Parameter {
        name: &'a str,
        boolean: bool,
    },
    /// A number, a colour or an empty slot.
    Literal(&'a str),
    Raw,
    Unknown,
}

/// How well a slot suits an input or a field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Wrong,
    /// A reporter that covers a menu.
    Unusual,
    Possible,
    Sure,
}

/// The names that one script can use.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub scope: &'a Scope<'a>,
    pub parameters: &'a Parameters,
}

impl<'a> Context<'a> {
    pub fn identify(self, phrase: &'a Phrase) -> Meaning<'a> {
        if phrase.has(&Mark::Raw) {
            return Meaning::Raw;
        }
        if forms::is_definition(phrase) {
            return Meaning::Definition;
        }
        let name = phrase.name().filter(|_| phrase.bracket != Bracket::None && phrase.opcode().is_none());
        if let Some(meaning) = name.and_then(|name| self.exact_name(phrase, name)) {
            return meaning;
        }

        let key = forms::key(phrase);
        let is_custom = phrase.category() == Some("procedures") || phrase.opcode() == Some("procedures_call");
        // Only TurboWarp has custom reporters, so those are never assumed.
        let may_call =
            is_custom || (phrase.bracket == Bracket::None && phrase.category().is_none() && phrase.opcode().is_none());
        let mut alike = self.scope.procedures.with_key(&key).filter(|_| may_call);
        let (first_alike, second_alike) = (alike.next(), alike.next());
        let exact = first_alike.and_then(|_| self.scope.procedures.with_labels(labels_of(phrase), phrase.twin()));
        if let Some(procedure) = exact.filter(|_| is_custom || !has_mouth(phrase)) {
            return Meaning::Call(procedure);
        }
        let form = self.best_form(phrase, &key).filter(|form| !is_custom || form.spec.category == "procedures");
        let only_alike = first_alike.filter(|_| second_alike.is_none());
        match (form, only_alike, name.and_then(|name| self.loose_name(phrase, name))) {
            (Some(form), None, _) => Meaning::BuiltIn(form),
            (Some(form), Some(_), _) if !form.is_alias && form.spec.extension().is_none() => Meaning::BuiltIn(form),
            (_, Some(procedure), _) => Meaning::Call(procedure),
            (None, None, Some(meaning)) => meaning,
            _ if is_custom => Meaning::UndefinedCall,
            _ => Meaning::Unknown,
        }
    }

    fn exact_name(self, phrase: &Phrase, name: &'a str) -> Option<Meaning<'a>> {
        let parameter = || self.parameters.get(name).map(|known| parameter(phrase, known));
        let declared = |kind| self.scope.data.has(kind, name).then_some(Meaning::Data(kind, name));
        match phrase.category() {
            Some("data") => Some(Meaning::Data(Kind::Variable, name)),
            Some("list") => Some(Meaning::Data(Kind::List, name)),
            Some("argument") => Some(Meaning::Parameter { name, boolean: phrase.bracket == Bracket::Angle }),
            Some("procedures") => parameter(),
            Some(_) => None,
            None if phrase.has(&Mark::Local) || phrase.has(&Mark::Global) => Some(Meaning::Data(Kind::Variable, name)),
            None if name.is_empty() || is_number(name) || is_color(name) => Some(Meaning::Literal(name)),
            None if phrase.has(&Mark::Number) || phrase.has(&Mark::Truth) => Some(Meaning::Literal(name)),
            None if phrase.bracket == Bracket::Angle && !forms::find(&forms::key(phrase)).is_empty() => parameter(),
            None => parameter().or_else(|| declared(Kind::Variable)).or_else(|| declared(Kind::List)),
        }
    }

    fn loose_name(self, phrase: &Phrase, name: &str) -> Option<Meaning<'a>> {
        let like = |kind| self.scope.data.like(kind, name).map(|found| Meaning::Data(kind, &found.name));
        let parameter = self.parameters.like(name).map(|known| parameter(phrase, known));
        parameter.or_else(|| like(Kind::Variable)).or_else(|| like(Kind::List)).filter(|_| phrase.category().is_none())
    }

    /// Of the built-in blocks with a phrase's words, the one that its marks name or that its slots suit best.
    pub fn best_form(self, phrase: &Phrase, key: &str) -> Option<&'static Form> {
        let is_named = |form: &Form| match phrase.opcode() {
            Some(opcode) => form.spec.opcode == opcode,
            None => phrase.category().map(|it| if it == "list" { "data" } else { it }) == Some(form.spec.category),
        };
        let is_placed = |form: &Form| match phrase.bracket {
            Bracket::None => !form.reports(),
            _ => form.reports() || phrase.has(&Mark::Stack),
        };
        let forms = forms::find(key).iter().filter(|form| is_placed(form));
        let forms = forms.filter(|form| is_named(form) || (!form.is_obscure() && phrase.opcode().is_none()));
        if forms.clone().nth(1).is_none() {
            return forms.clone().next();
        }
        // `max_by_key` takes the last of equals, and the table lists the usual block first.
        forms.rev().max_by_key(|form| {
            let fits =
                form.slots.iter().zip(phrase.slots()).map(|(&part, slot)| self.fit(form, part, slot.unwrapped()));
            let (worst, sure) = fits.fold((Fit::Sure, 0), |(worst, sure), fit| (worst.min(fit), sure + fit as usize));
            (is_named(form), worst > Fit::Wrong, form.spec.extension().is_none(), worst, sure)
        })
    }

    fn fit(self, form: &Form, part: Part, slot: &Slot) -> Fit {
        let is_menu = matches!(slot, Slot::Menu { .. });
        let is_marked = matches!(slot, Slot::Phrase(phrase) if !phrase.marks.is_empty());
        let name = slot.name().filter(|_| !is_marked);
        if let Some(menu) = forms::menu(form.spec, part) {
            let may_be_block = matches!((part, slot), (Part::Input(_), Slot::Phrase(_)));
            return match name.map(|name| self.scope.pick(menu, name)) {
                Some(Pick::Offered(_)) if is_menu || !self.is_own_name(slot) => Fit::Sure,
                _ if may_be_block => Fit::Unusual,
                Some(Pick::Offered(_) | Pick::Missing) => Fit::Possible,
                _ => Fit::Wrong,
            };
        }
        match (part, name) {
            (Part::Field(index), Some(name)) if form.spec.fields[index].kind == FieldKind::List => {
                let is_list = self.scope.data.has(Kind::List, name) && !self.is_own_name(slot);
                if is_menu || is_list { Fit::Sure } else { Fit::Wrong }
            }
            (Part::Field(_), _) if name.is_none() => Fit::Wrong,
            (Part::Input(index), _) if form.spec.inputs[index].kind == InputKind::Literal(LiteralKind::Color) => {
                if name.is_some_and(is_number) { Fit::Wrong } else { Fit::Possible }
            }
            (Part::Input(_), _) if is_menu => Fit::Wrong,
            _ => Fit::Possible,
        }
    }

    /// Whether a slot is the reporter of a variable or a parameter.
    fn is_own_name(self, slot: &Slot) -> bool {
        let Slot::Phrase(phrase) = slot else { return false };
        phrase
            .name()
            .is_some_and(|name| self.parameters.get(name).is_some() || self.scope.data.has(Kind::Variable, name))
    }
}

fn parameter<'a>(phrase: &Phrase, (name, boolean): (&'a str, bool)) -> Meaning<'a> {
    Meaning::Parameter { name, boolean: boolean || phrase.bracket == Bracket::Angle }
}

fn has_mouth(phrase: &Phrase) -> bool {
    phrase.slots().any(|slot| matches!(slot, Slot::Stack(_)))
}

/// The palette's block that has the same words as one of the project's own names, if any.
pub fn namesake(phrase: &Phrase) -> Option<&'static Form> {
    let is_value = phrase.bracket != Bracket::None;
    let is_usual = |form: &&Form| !form.is_alias && !form.spec.hidden && form.spec.extension().is_none();
    forms::find(&forms::key(phrase)).iter().filter(is_usual).find(|form| form.reports() == is_value)
}
