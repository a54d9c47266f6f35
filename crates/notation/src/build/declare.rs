//! The names that text brings. They are gathered first, so that a use may come before the block that makes them.

use greenflag_sb3::catalogue::{InputKind, Part};
use greenflag_sb3::tree::Reference;

use super::Builder;
use crate::advice::{did_you_mean, doubt_about_name};
use crate::error::{Place, quote};
use crate::forms;
use crate::identify::Meaning;
use crate::scope::{Kind, Which};
use crate::syntax::{Bracket, Line, LineKind, Mark, Phrase, Piece, Slot};

/// More twins than this are taken for a slip, since each one before the last has to be made too.
const MOST_TWINS: usize = 100;

struct Mention {
    kind: Kind,
    name: String,
    which: Which,
    at: Place,
}

impl Builder<'_> {
    /// Takes note of what `lines` define and name, and brackets their bare numbers.
    pub fn declare(&mut self, lines: &mut [Line]) {
        let mut mentions = Vec::new();
        for line in lines.iter_mut() {
            match &mut line.kind {
                LineKind::Phrase(phrase) if forms::is_definition(phrase) && self.may_declare => self.define(phrase),
                LineKind::Heading(name) => self.check_heading(name, line.at),
                LineKind::Locals(phrase) => mentions.extend(phrase.slots().filter_map(|slot| local(slot, line.at))),
                _ => {}
            }
        }
        for line in lines {
            if let LineKind::Phrase(phrase) = &mut line.kind
                && !forms::is_definition(phrase)
            {
                self.gather(phrase, &mut mentions);
            }
        }
        if self.may_declare || self.scope.target.is_none() {
            // Whose a variable is need be said only once, anywhere.
            mentions.sort_by_key(|mention| mention.which.local.map_or(2, usize::from));
            let wants_both = mentions.iter().any(|mention| mention.which.local == Some(false));
            mentions.iter().for_each(|mention| self.declare_data(mention, wants_both));
        }
    }

    fn check_heading(&mut self, name: &str, at: Place) {
        let Some(target) = self.scope.target.filter(|target| target.name() != name) else { return };
        if target.project().target(name).is_some() {
            self.report.mistake(at, || {
                format!(
                    "these scripts are headed as those of {}. Write each target's in a call of its own",
                    quote(name)
                )
            });
        }
    }

    fn gather(&self, phrase: &mut Phrase, mentions: &mut Vec<Mention>) {
        if phrase.has(&Mark::Broken) {
            return;
        }
        // Whether `(round 1)` is a name is not known yet.
        if phrase.bracket == Bracket::None || phrase.name().is_none() {
            let is_call = |key: &str| self.scope.procedures.with_key(key).next().is_some();
            if !phrase.escapes_keywords() {
                forms::bracket_numbers(phrase, |key| !forms::find(key).is_empty() || is_call(key));
            }
        }
        let (which, at) = (Which::of(phrase), phrase.at);
        let mut mention = |kind, name: &str| mentions.push(Mention { kind, name: name.to_owned(), which, at });
        match self.context().identify(phrase) {
            Meaning::Data(kind, name) if !phrase.marks.is_empty() => mention(kind, name),
            Meaning::BuiltIn(form) => {
                for (&part, slot) in form.slots.iter().zip(phrase.slots().map(Slot::unwrapped)) {
                    let kind = match part {
                        Part::Field(index) => Kind::of_field(&form.spec.fields[index].kind),
                        Part::Input(index) if form.spec.inputs[index].kind == InputKind::Broadcast => {
                            (!matches!(slot, Slot::Phrase(_))).then_some(Kind::Message)
                        }
                        _ => None,
                    };
                    kind.zip(slot.name()).into_iter().for_each(|(kind, name)| mention(kind, name));
                }
            }
            _ => {}
        }
        for piece in &mut phrase.pieces {
            match piece {
                Piece::Slot(Slot::Phrase(inner)) => self.gather(inner, mentions),
                Piece::Slot(Slot::Stack(inner)) => inner.iter_mut().for_each(|inner| self.gather(inner, mentions)),
                _ => {}
            }
        }
    }

    fn declare_data(&mut self, &Mention { kind, ref name, which, at }: &Mention, wants_both: bool) {
        let data = &self.scope.data;
        if data.find(kind, name, which).is_some() || self.same_message(kind, name).is_some() || which.twin >= MOST_TWINS
        {
            return;
        }
        let what = kind.as_str();
        if which.local == Some(true) && !wants_both && which.twin == 0 && data.has(kind, name) {
            return self.report.mistake(at, || {
                format!("the {what} {} is for all sprites already. Give this sprite's own another name", quote(name))
            });
        }
        if let Some(like) = data.like(kind, name).filter(|like| like.name != *name) {
            self.report.warn(at, || format!("the new {what} {} is not the same as {}", quote(name), quote(&like.name)));
        }
        self.scope.data.create(kind, name, which);
    }

    /// Scratch hears a message in any case.
    fn same_message(&self, kind: Kind, name: &str) -> Option<Reference> {
        let like = self.scope.data.like(kind, name).filter(|_| kind == Kind::Message)?;
        (like.name.to_uppercase() == name.to_uppercase()).then(|| like.reference())
    }

    pub(super) fn reference(&mut self, kind: Kind, name: &str, which: Which, at: Place) -> Option<Reference> {
        if self.scope.target.is_none() {
            return Some(Reference { name: name.to_owned(), id: None });
        }
        let data = &self.scope.data;
        let found = data.find(kind, name, which).or_else(|| data.like(kind, name).filter(|_| !self.may_declare));
        if let Some(found) = found.map(|found| found.reference()).or_else(|| self.same_message(kind, name)) {
            return Some(found);
        }
        if self.may_declare && which.twin < MOST_TWINS {
            return Some(self.scope.data.create(kind, name, which).reference());
        }
        self.report.mistake(at, || match data.owner(kind, name) {
            Some(owner) => belongs_to(name, owner),
            None => format!("there is no {} {}.{}", kind.as_str(), quote(name), did_you_mean(name, data.names(kind))),
        });
        None
    }

    /// The variable for a reporter that neither the project nor the rest of the text knows.
    pub(super) fn undeclared_variable(&mut self, phrase: &Phrase, name: &str) -> Option<Reference> {
        let (data, at) = (&self.scope.data, phrase.at);
        let owner = data.owner(Kind::Variable, name);
        if let Some(doubt) = doubt_about_name(phrase, name).filter(|_| owner.is_none()) {
            self.report.mistake(at, || doubt);
            return None;
        }
        self.report.warn(at, || match owner {
            Some(owner) => format!("a new variable is read that nothing sets: {}", belongs_to(name, owner)),
            None => {
                let known = self.parameters.names().chain(data.names(Kind::Variable));
                format!("{} is a new variable, which nothing here sets.{}", quote(name), did_you_mean(name, known))
            }
        });
        self.reference(Kind::Variable, name, Which::default(), at)
    }
}

fn belongs_to(name: &str, owner: &str) -> String {
    format!(
        "{} is for the sprite {} only. Others read a variable with `([{name} v] of ({owner} v))`",
        quote(name),
        quote(owner)
    )
}

/// One item of the line that lists a sprite's own variables and lists.
fn local(slot: &Slot, at: Place) -> Option<Mention> {
    let Slot::Phrase(phrase) = slot else { return None };
    let kind = if phrase.category() == Some("list") { Kind::List } else { Kind::Variable };
    Some(Mention { kind, name: phrase.name()?.to_owned(), which: Which { local: Some(true), twin: phrase.twin() }, at })
}
