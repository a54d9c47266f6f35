//! Phrases to blocks. A mistake is reported and the work goes on, so that all are found at once.

mod custom;
mod declare;
mod raw;
mod slots;

use greenflag_sb3::MAX_NESTING;
use greenflag_sb3::catalogue::{self, Part, Shape};
use greenflag_sb3::tree::{Block, Operand, Parameter, Scalar, Script};
use rustc_hash::FxHashMap;

use crate::advice::{self, TOO_DEEP, outline};
use crate::error::Report;
use crate::forms::{self, Form, Role};
use crate::identify::{Context, Meaning, namesake};
use crate::scope::{Kind, Parameters, Scope, Which};
use crate::syntax::{Bracket, Mark, Phrase, Slot};

pub struct Builder<'a> {
    pub scope: Scope<'a>,
    pub report: Report,
    parameters: Parameters,
    /// Whether the text may bring new variables, lists, messages and custom blocks.
    may_declare: bool,
    depth: usize,
}

impl<'a> Builder<'a> {
    pub fn new(scope: Scope<'a>, may_declare: bool) -> Self {
        Builder { scope, report: Report::new(!may_declare), parameters: Parameters::default(), may_declare, depth: 0 }
    }

    /// `above` is the script before it, if only a blank line parts them.
    pub fn script(&mut self, phrases: &[Phrase], above: Option<&Script>) -> Vec<Block> {
        self.parameters = Parameters::default();
        let blocks = self.stack(phrases, true);
        let is_open = |above: &Script| {
            let has_hat = above.blocks.first().is_some_and(|top| shape(top) == Some(Shape::Hat));
            has_hat && !above.blocks.last().is_some_and(catalogue::ends_stack)
        };
        let is_command = |top: &Block| matches!(shape(top), Some(Shape::Stack | Shape::CBlock | Shape::Cap));
        if above.is_some_and(is_open) && blocks.first().is_some_and(is_command) {
            self.report.warn(phrases[0].at, || {
                "these blocks have no hat, so they never run. If they continue the script above, remove the blank line"
                    .to_owned()
            });
        }
        blocks
    }

    pub fn snippet(&mut self, mut phrases: Vec<Phrase>) -> Vec<Block> {
        for hat in phrases.iter_mut().filter(|phrase| forms::role(phrase) == Some(Role::Hat)) {
            self.report
                .mistake(hat.at, || format!("{} starts a script. Give only the blocks to run now", outline(hat)));
            hat.marks.push(Mark::Broken);
        }
        if let [only] = &mut phrases[..]
            && only.wrapped().is_none()
            && matches!(self.context().identify(only), Meaning::Unknown)
        {
            only.bracket = Bracket::Round;
            if matches!(self.context().identify(only), Meaning::Unknown) {
                only.bracket = Bracket::None;
            }
        }
        self.stack(&phrases, true)
    }

    fn context(&self) -> Context<'_> {
        Context { scope: &self.scope, parameters: &self.parameters }
    }

    fn stack(&mut self, phrases: &[Phrase], is_top: bool) -> Vec<Block> {
        let mut blocks = Vec::with_capacity(phrases.len());
        for (index, phrase) in phrases.iter().enumerate() {
            let Some(block) = self.statement(phrase) else { continue };
            let next = phrases.get(index + 1);
            if !phrase.has(&Mark::Stack) && !phrase.has(&Mark::Raw) {
                let is_alone = is_top && phrases.len() == 1;
                let is_hat = shape(&block) == Some(Shape::Hat);
                if phrase.wrapped().is_some() && !is_alone {
                    self.report.mistake(phrase.at, || {
                        format!("{} gives a value, so it goes in a slot of another block", outline(phrase))
                    });
                } else if is_hat && !(is_top && index == 0) {
                    self.report.mistake(phrase.at, || format!("{} can only start a script", outline(phrase)));
                } else if let Some(next) = next.filter(|_| ends_stack(&block)) {
                    self.report.mistake(next.at, || {
                        let way_out = "Move this block, or leave a blank line to start another script";
                        format!("nothing can follow {} (line {}). {way_out}", outline(phrase), phrase.at.line)
                    });
                }
            }
            blocks.push(block);
        }
        blocks
    }

    fn statement(&mut self, phrase: &Phrase) -> Option<Block> {
        if phrase.has(&Mark::Broken) {
            phrase.slots().filter(|slot| matches!(slot, Slot::Stack(_))).for_each(|mouth| self.check(mouth));
            return None;
        }
        let inner = match phrase.wrapped().map(Slot::unwrapped) {
            Some(Slot::Phrase(inner)) => inner,
            _ => phrase,
        };
        let mut block = match self.operand(inner)? {
            Operand::Blocks(mut blocks) => blocks.pop()?,
            Operand::Variable(to) => Block::new("data_variable").with_reference(Kind::Variable.field(), to),
            Operand::List(to) => Block::new("data_listcontents").with_reference(Kind::List.field(), to),
            Operand::Literal(..) | Operand::Broadcast(_) => {
                self.report.mistake(phrase.at, || format!("{} is only a value, not a block", outline(inner)));
                return None;
            }
        };
        block.comment = phrase.comment.clone().or(inner.comment.clone());
        Some(block)
    }

    /// What a phrase puts in a slot: a literal as text, a variable, a list or one block. `None` after a mistake.
    fn operand(&mut self, phrase: &Phrase) -> Option<Operand> {
        if self.depth > MAX_NESTING {
            self.report.mistake(phrase.at, || TOO_DEEP.to_owned());
            return None;
        }
        self.depth += 1;
        let mut operand = self.meaning(phrase);
        self.depth -= 1;
        if let Some(Operand::Blocks(blocks)) = &mut operand {
            blocks[0].comment.clone_from(&phrase.comment);
        }
        operand
    }

    fn meaning(&mut self, phrase: &Phrase) -> Option<Operand> {
        let block = match self.context().identify(phrase) {
            Meaning::Literal(text) => return Some(Operand::text(literal(phrase, text))),
            Meaning::Data(kind, name) => {
                let name = name.to_owned();
                self.warn_of_namesake(phrase);
                let reference = self.reference(kind, &name, Which::of(phrase), phrase.at)?;
                return Some(if kind == Kind::List { Operand::List(reference) } else { Operand::Variable(reference) });
            }
            Meaning::Parameter { name, boolean } => {
                Parameter { id: String::new(), name: name.to_owned(), boolean }.reporter()
            }
            Meaning::BuiltIn(form) => self.built_in(phrase, form)?,
            Meaning::Definition => self.definition(phrase),
            Meaning::Call(procedure) => {
                let signature = procedure.signature.clone();
                self.warn_of_namesake(phrase);
                self.call(phrase, &signature)
            }
            Meaning::UndefinedCall => self.undefined_call(phrase),
            Meaning::Raw => self.raw(phrase)?,
            Meaning::Unknown => return self.unknown(phrase),
        };
        Some(block.into())
    }

    fn warn_of_namesake(&mut self, phrase: &Phrase) {
        if let Some(form) = namesake(phrase).filter(|_| phrase.marks.is_empty()) {
            self.report.warn(phrase.at, || {
                let mark = Mark::Category(form.spec.category);
                format!("{} is taken as the project's own. For Scratch's block, add `:: {mark}`", outline(phrase))
            });
        }
    }

    fn built_in(&mut self, phrase: &Phrase, form: &'static Form) -> Option<Block> {
        let spec = form.spec;
        let is_in_place = |(&part, slot): (&Part, &Slot)| forms::is_mouth(spec, part) == matches!(slot, Slot::Stack(_));
        if form.slots.len() != phrase.slots().count() || !form.slots.iter().zip(phrase.slots()).all(is_in_place) {
            self.report.mistake(phrase.at, || format!("the block is written `{}`", advice::example(spec)));
            return None;
        }
        if spec.sprite_only && spec.shape != Shape::Hat && self.scope.target.is_some_and(|target| target.is_stage()) {
            self.report.doubt(phrase.at, || format!("{} is for sprites, not for the stage", outline(phrase)));
        }

        let mut block = Block::new(&spec.opcode);
        match form.preset {
            Some((Part::Field(index), value)) => block = block.with_field(spec.fields[index].name, value),
            Some((Part::Input(index), value)) => {
                block = block.with_input(spec.inputs[index].name, spec.inputs[index].shadow(value)?)
            }
            _ => {}
        }
        for (&part, slot) in form.slots.iter().zip(phrase.slots()) {
            match part {
                Part::Input(index) => block.inputs.extend(self.input(phrase, &spec.inputs[index], slot.unwrapped())),
                Part::Field(index) => block.fields.extend(self.field(phrase, &spec.fields[index], slot.unwrapped())),
                Part::Word(_) => {}
            }
        }
        put_in_order(&mut block, phrase, spec.inputs.iter().map(|input| input.name));
        Some(match block.field("STOP_OPTION") {
            Some(option) => Block::stop(&option.value.to_string()),
            None => block,
        })
    }

    /// A name that nothing declares is a new variable, unless it looks more like a slip.
    fn unknown(&mut self, phrase: &Phrase) -> Option<Operand> {
        if phrase.name().is_some() && phrase.bracket != Bracket::None {
            let mut bracketed = phrase.clone();
            forms::bracket_numbers(&mut bracketed, |key| !forms::find(key).is_empty());
            if bracketed.name().is_none() {
                return self.meaning(&bracketed);
            }
        }
        let is_command =
            || forms::find(&forms::key(phrase)).iter().any(|form| !form.reports() && form.spec.notation.len() > 1);
        match phrase.name().filter(|_| phrase.bracket == Bracket::Round && phrase.category().is_none() && !is_command())
        {
            Some(name) => self.undeclared_variable(phrase, name).map(Operand::Variable),
            None => {
                let context = Context { scope: &self.scope, parameters: &self.parameters };
                self.report.mistake(phrase.at, || advice::unknown_block(context, phrase));
                phrase.slots().for_each(|slot| self.check(slot));
                None
            }
        }
    }

    /// Looks for mistakes in a slot of a block that cannot be built. A lone name there could be anything.
    fn check(&mut self, slot: &Slot) {
        match slot.unwrapped() {
            Slot::Stack(phrases) if self.depth <= MAX_NESTING => drop(self.stack(phrases, false)),
            Slot::Phrase(phrase) if phrase.name().is_none() => drop(self.operand(phrase)),
            _ => {}
        }
    }
}

fn shape(block: &Block) -> Option<Shape> {
    forms::spec(&block.opcode).map(|spec| spec.shape)
}

/// As [`catalogue::ends_stack`], with TurboWarp's `return`.
pub fn ends_stack(block: &Block) -> bool {
    catalogue::ends_stack(block) || block.opcode == forms::RETURN.opcode
}

/// The editor stores whatever is typed as text.
fn literal(phrase: &Phrase, text: &str) -> Scalar {
    match text.parse() {
        Ok(number) if phrase.has(&Mark::Number) => Scalar::Number(number),
        _ if phrase.has(&Mark::Truth) => Scalar::Bool(text == "true"),
        _ => text.into(),
    }
}

/// Applies `:: order=…`, given the names of the inputs as they are written.
fn put_in_order<'a>(block: &mut Block, phrase: &Phrase, names: impl Iterator<Item = &'a str>) {
    let Some(Mark::Order(order)) = phrase.marks.iter().find(|mark| matches!(mark, Mark::Order(_))) else { return };
    let names: Vec<_> = names.collect();
    let ranks: FxHashMap<_, _> =
        order.iter().zip(0..).filter_map(|(&at, rank)| Some((*names.get(at)?, rank))).collect();
    block.inputs.sort_by_key(|input| ranks.get(input.name.as_str()).copied().unwrap_or(usize::MAX));
}
