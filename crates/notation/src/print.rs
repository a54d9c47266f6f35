//! Script trees to text.

mod custom;
mod numbers;
mod slots;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use greenflag_sb3::catalogue::{BlockSpec, InputKind, InputSpec, Part, Shape};
use greenflag_sb3::tree::{Block, Operand, Script};
use greenflag_sb3::{Project, Target};
use rustc_hash::FxHashSet;

use self::numbers::Observers;
use crate::build::ends_stack;
use crate::forms;
use crate::identify::{Context, Meaning};
use crate::scope::{Declaration, Kind, Parameters, Procedure, Scope};
use crate::syntax::{Bracket, LOCALS, Mark, Phrase, Slot, heading, render_line, render_note, render_stack};

/// A target's scripts and notes, as [`write`](crate::write()) takes them.
pub fn print(target: Target) -> String {
    Printer::new(target).document().text
}

/// The scripts of every target, each under a heading.
pub fn print_project(project: &Project) -> String {
    let observers = Rc::default();
    let section = |target: Target| {
        let text = Printer { observers: Rc::clone(&observers), ..Printer::new(target) }.document().text;
        format!("{}\n{}{text}", heading(target.name()), if text.is_empty() { "" } else { "\n" })
    };
    project.targets().map(section).collect::<Vec<_>>().join("\n")
}

/// Prints scripts and blocks as they read in one target.
pub struct Printer<'a> {
    target: Target<'a>,
    scripts: Vec<Script>,
    scope: Scope<'a>,
    observers: Rc<OnceCell<Observers>>,
}

/// All of a target's text, and where in it each script and note lies.
#[derive(Default)]
pub(crate) struct Document {
    pub text: String,
    pub scripts: Vec<Range<usize>>,
    /// With the id of each.
    pub notes: Vec<(Range<usize>, String)>,
}

impl<'a> Printer<'a> {
    pub fn new(target: Target<'a>) -> Self {
        let scripts = target.scripts();
        Printer { target, scope: Scope::new(Some(target), &scripts), scripts, observers: Rc::default() }
    }

    pub(crate) fn target(&self) -> Target<'a> {
        self.target
    }

    /// The target's scripts.
    pub fn scripts(&self) -> &[Script] {
        &self.scripts
    }

    /// Whole lines, each with its line end.
    pub fn script(&self, script: &Script) -> String {
        render_stack(&Pass::new(self).script(script))
    }

    /// One block of `script` with what its slots hold, but without its mouths, its comment or a line end.
    pub fn line(&self, script: &Script, block: &Block) -> String {
        let mut pass = Pass { skips_mouths: true, ..Pass::new(self) };
        pass.enter(script);
        render_line(&Phrase { comment: None, ..pass.block(block) })
    }

    pub(crate) fn document(&self) -> Document {
        let mut pass = Pass::new(self);
        let scripts: Vec<_> = self.scripts.iter().map(|script| render_stack(&pass.script(script))).collect();
        let mut document = Document::default();
        let mut add = |paragraph: &str| {
            document.text.extend((!document.text.is_empty()).then_some('\n'));
            document.text.push_str(paragraph);
            document.text.len() - paragraph.len()..document.text.len()
        };
        if !pass.locals.pieces.is_empty() {
            add(&format!("// {LOCALS} {}\n", render_line(&pass.locals)));
        }
        document.scripts = scripts.iter().map(|script| add(script)).collect();
        let notes = self.target.comments().into_iter().filter(|comment| comment.block_id.is_none());
        document.notes = notes.map(|note| (add(&render_note(&note.text)), note.id)).collect();
        document
    }
}

/// One walk over scripts, in order.
struct Pass<'a> {
    printer: &'a Printer<'a>,
    parameters: Parameters,
    skips_mouths: bool,
    /// The codes of the definitions met so far.
    defined: FxHashSet<String>,
    /// A slot for each of the sprite's own variables and lists met so far.
    locals: Phrase,
    local_ids: FxHashSet<(&'static str, &'a str)>,
    effects: Effects,
}

/// How many blocks have been met whose order of evaluation shows.
#[derive(Clone, Copy, Default)]
struct Effects {
    draws: usize,
    calls: usize,
    reads: usize,
}

impl<'a> Pass<'a> {
    fn new(printer: &'a Printer<'a>) -> Self {
        let (parameters, defined, locals, local_ids, effects) = Default::default();
        Pass { printer, parameters, skips_mouths: false, defined, locals, local_ids, effects }
    }

    fn context(&self) -> Context<'_> {
        Context { scope: &self.printer.scope, parameters: &self.parameters }
    }

    fn enter(&mut self, script: &Script) {
        let procedure = script.blocks.first().and_then(Procedure::read);
        self.parameters = procedure.map(|it| Parameters::new(&it.signature.parameters)).unwrap_or_default();
    }

    fn script(&mut self, script: &Script) -> Vec<Phrase> {
        self.enter(script);
        self.stack(&script.blocks, true)
    }

    fn stack(&mut self, blocks: &[Block], is_top: bool) -> Vec<Phrase> {
        let statement = |(index, block): (usize, &Block)| {
            let mut phrase = self.block(block);
            let is_first = is_top && index == 0;
            let is_hat = forms::spec(&block.opcode).is_some_and(|spec| spec.shape == Shape::Hat);
            let mut is_out_of_place = (is_hat && !is_first) || (ends_stack(block) && index + 1 < blocks.len());
            if phrase.bracket != Bracket::None {
                is_out_of_place = !is_first || blocks.len() > 1;
                let mut line = Phrase { comment: phrase.comment.take(), ..Phrase::default() };
                line.push_slot(Slot::Phrase(phrase));
                phrase = line;
            }
            if is_out_of_place && !phrase.has(&Mark::Raw) { phrase.marked(Mark::Stack) } else { phrase }
        };
        blocks.iter().enumerate().map(statement).collect()
    }

    /// A block in its own shape: a reporter in brackets, and any other as a line.
    fn block(&mut self, block: &Block) -> Phrase {
        let only_field = |name| block.field(name).filter(|_| block.fields.len() == 1 && block.inputs.is_empty());
        let mut data =
            |kind: Kind| only_field(kind.field()).map(|it| self.data(kind, it.id.as_deref(), &it.value.to_string()));
        let phrase = match block.opcode.as_str() {
            "procedures_definition" => self.definition(block),
            "procedures_call" => self.call(block),
            "argument_reporter_string_number" => {
                only_field("VALUE").map(|it| self.parameter(&it.value.to_string(), false))
            }
            "argument_reporter_boolean" => only_field("VALUE").map(|it| self.parameter(&it.value.to_string(), true)),
            "data_variable" => data(Kind::Variable),
            "data_listcontents" => data(Kind::List),
            opcode => forms::spec(opcode).filter(|spec| is_regular(block, spec)).map(|spec| self.built_in(block, spec)),
        };
        Phrase { comment: block.comment.clone(), ..phrase.unwrap_or_else(|| self.raw(block)) }
    }

    fn built_in(&mut self, block: &Block, spec: &'static BlockSpec) -> Phrase {
        let mut phrase = Phrase { bracket: Bracket::of(spec.shape), ..Phrase::default() };
        let is_exact = self.needs_exact(block, spec);
        phrase.marks.extend(is_exact.then_some(Mark::Exact));
        let mut effects = Vec::new();
        for &part in &spec.notation {
            match part {
                Part::Word(word) => phrase.push_words(word),
                Part::Field(index) => self.field(&mut phrase, block, &spec.fields[index], is_exact),
                Part::Input(index) => {
                    let (input, before) = (&spec.inputs[index], self.effects);
                    phrase.push_slot(self.input(&block.opcode, input, block.input(input.name), is_exact));
                    effects.push((
                        input.name,
                        if input.kind == InputKind::Substack { Effects::default() } else { self.effects.since(before) },
                    ));
                }
            }
        }
        phrase.marks.extend(order(block, &effects));
        let is_random_item = block.opcode == "data_itemoflist"
            && matches!(block.input("INDEX"), Some(Operand::Literal(_, index)) if matches!(&*index.to_string(), "random" | "any"));
        self.effects.draws += usize::from(block.opcode == "operator_random" || is_random_item);

        let is_read_back = |phrase: &Phrase| matches!(self.context().identify(phrase), Meaning::BuiltIn(form) if form.spec.opcode == spec.opcode);
        if !is_read_back(&phrase) {
            phrase.marks.insert(0, Mark::Category(spec.category));
            if !is_read_back(&phrase) {
                phrase.marks[0] = Mark::Opcode(&spec.opcode);
            }
        }
        phrase
    }

    fn note_local(&mut self, declared: &'a Declaration, twin: usize) {
        if declared.local && self.local_ids.insert((declared.kind.as_str(), &declared.id)) {
            let mut phrase = Phrase::plain(Bracket::Round, &declared.name);
            phrase.marks.extend((declared.kind == Kind::List).then_some(Mark::Category("list")));
            phrase.marks.extend((twin > 0).then_some(Mark::Twin(twin)));
            self.locals.push_slot(Slot::Phrase(phrase));
        }
    }
}

impl Effects {
    fn since(self, before: Effects) -> Effects {
        Effects { draws: self.draws - before.draws, calls: self.calls - before.calls, reads: self.reads - before.reads }
    }
}

/// Scratch evaluates inputs in the order of the file. That shows if two draw random numbers, or if one runs a custom
/// reporter that may change what another reads. `written` has the inputs in the order of the text.
fn order(block: &Block, written: &[(&str, Effects)]) -> Option<Mark> {
    let count = |of: fn(&Effects) -> usize| written.iter().filter(|(_, effects)| of(effects) > 0).count();
    if count(|it| it.draws) < 2 && (count(|it| it.calls) == 0 || count(|it| it.reads) < 2) {
        return None;
    }
    let saved: Vec<_> =
        block.inputs.iter().filter_map(|input| written.iter().position(|it| it.0 == input.name)).collect();
    (!saved.is_sorted()).then_some(Mark::Order(saved))
}

/// Whether the block has just what its notation has room for.
fn is_regular(block: &Block, spec: &BlockSpec) -> bool {
    let has_input = |input: &InputSpec| match (&input.kind, block.input(input.name)) {
        (InputKind::Substack, operand) => matches!(operand, None | Some(Operand::Blocks(_))),
        (_, Some(Operand::Blocks(blocks))) => blocks.len() == 1,
        (kind, operand) => operand.is_some() || *kind == InputKind::Boolean,
    };
    spec.words().next().is_some()
        && !block.shadow
        && (block.mutation.is_none() || block.opcode == "control_stop")
        && spec.inputs.iter().all(has_input)
        && block.inputs.iter().all(|input| input.value.is_none() || spec.input(&input.name).is_some())
        && block.fields.len() == spec.fields.len()
        && spec.fields.iter().all(|field| block.field(field.name).is_some())
}
