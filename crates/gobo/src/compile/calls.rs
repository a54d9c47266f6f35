//! Calls of blocks, procedures and functions, and the arguments inside them.

use greenflag_sb3::catalogue::Shape;
use greenflag_sb3::catalogue::goboscript::{self, Spelling};
use greenflag_sb3::tree::{Block, Operand, Parameter, Reference, Signature};

use super::blocks::{filled, set_variable, text_input};
use super::expressions::{Value, item, list_block};
use super::scripts::Routine;
use super::target::Compiler;
use crate::syntax::ast::{Argument, Expr, Name, RoutineKind};

/// The blocks of TurboWarp's debugger, and how many arguments each takes. Scratch skips them.
pub(crate) const DEBUGGER_BLOCKS: [(&str, usize); 4] = [("log", 1), ("warn", 1), ("error", 1), ("breakpoint", 0)];

/// Arguments that need no parameter, and the reporters that they are. In Scratch they are all false.
pub(crate) const PLATFORM_TESTS: [(&str, &str); 3] =
    [("tw_is_compiled", "is compiled?"), ("tw_is_turbowarp", "is TurboWarp?"), ("tw_is_forkphorus", "is forkphorus?")];

pub(crate) fn debugger_proccode(name: &str, arity: usize) -> String {
    format!("\u{200b}\u{200b}{name}\u{200b}\u{200b}{}", " %s".repeat(arity))
}

/// Procedures are called where stack blocks go, and functions where reporters go.
fn spellings(name: &str, kind: RoutineKind) -> impl DoubleEndedIterator<Item = &'static Spelling> + Clone {
    goboscript::named(name).iter().copied().filter(move |spelling| is_of_kind(spelling, kind))
}

fn is_of_kind(spelling: &Spelling, kind: RoutineKind) -> bool {
    match spelling.block.shape {
        Shape::Reporter | Shape::Boolean => kind == RoutineKind::Function,
        shape => shape != Shape::Hat && kind == RoutineKind::Procedure,
    }
}

impl<'a> Compiler<'a, '_, '_> {
    pub fn call_statement(&mut self, name: Name<'a>, arguments: &[Argument<'a>]) {
        let block = if let Some(foreign) = self.extras.blocks.get(name.text) {
            self.foreign(name, foreign, arguments)
        } else if let Some(spelling) = self.spelling(name, RoutineKind::Procedure, arguments) {
            self.builtin(spelling, arguments)
        } else if let Some(routine) = self.routines.get(&(RoutineKind::Procedure, name.text)).cloned() {
            self.call(name, &routine, arguments)
        } else if DEBUGGER_BLOCKS.contains(&(name.text, arguments.len())) {
            let parameter = |_| Parameter { id: "arg0".into(), name: "arg0".into(), boolean: false };
            let (proccode, parameters) =
                (debugger_proccode(name.text, arguments.len()), arguments.iter().map(parameter));
            let call = Signature { proccode, parameters: parameters.collect(), warp: false }.call();
            arguments.iter().fold(call, |call, argument| call.with_input("arg0", self.plain(&argument.value)))
        } else {
            return self.unknown_call(name, RoutineKind::Procedure, arguments);
        };
        self.stack.push(block);
    }

    pub fn call_reporter(&mut self, name: Name<'a>, arguments: &[Argument<'a>]) -> Value<'a> {
        if let Some(foreign) = self.extras.blocks.get(name.text) {
            let mut block = self.foreign(name, foreign, arguments);
            return match foreign.opcode.is_empty() {
                true => block.inputs.pop().and_then(|input| input.value).map_or(Value::Unknown, Value::Plain),
                false => Value::Plain(block.into()),
            };
        }
        if let Some(spelling) = self.spelling(name, RoutineKind::Function, arguments) {
            return Value::Plain(self.builtin(spelling, arguments).into());
        }
        let Some(routine) = self.routines.get(&(RoutineKind::Function, name.text)).cloned() else {
            self.unknown_call(name, RoutineKind::Function, arguments);
            return Value::Unknown;
        };
        // A call that can come back to this statement would overwrite the results that it has so far.
        let is_reentrant = routine.may_recurse && self.frame.routine.as_ref().is_some_and(|caller| caller.may_recurse);
        let waiting = if is_reentrant { self.temporaries.clone() } else { Vec::new() };
        let call = self.call(name, &routine, arguments);
        if self.generate(waiting.len(), name.span) {
            self.keeping(&waiting, call);
        }
        self.spread(&routine.returns, name.span, |compiler, column| {
            let result = compiler.temporary();
            compiler.stack.push(set_variable(&result, Operand::Variable(routine.results[column].clone())));
            Operand::Variable(result)
        })
    }

    /// Runs `call`, and gives `variables` back the values that they had before it.
    fn keeping(&mut self, variables: &[Reference], call: Block) {
        if variables.is_empty() {
            return self.stack.push(call);
        }
        let list = self.saved_temporaries.take();
        let list = list.unwrap_or_else(|| self.new_list(format!("@{}.saved", self.index), serde_json::json!([])));
        let save =
            |variable: &Reference| filled(list_block("data_addtolist", &list), [Operand::Variable(variable.clone())]);
        self.stack.extend(variables.iter().map(save).chain([call]));
        for variable in variables.iter().rev() {
            self.stack.push(set_variable(variable, item(&list, "last".into())));
            self.stack.push(filled(list_block("data_deleteoflist", &list), ["last".into()]));
        }
        self.saved_temporaries = Some(list);
    }

    pub fn argument(&mut self, name: Name) -> Value<'a> {
        let routine = self.frame.routine.clone();
        if let Some(parameter) = routine.as_ref().and_then(|routine| routine.parameter(name.text)) {
            return self.spread(&parameter.shape, name.span, |_, column| parameter.slots[column].reporter().into());
        }
        if let Some((_, test)) = PLATFORM_TESTS.iter().find(|(known, _)| *known == name.text) {
            return Value::Plain(Block::new("argument_reporter_boolean").with_field("VALUE", *test).into());
        }
        let names = routine.iter().flat_map(|routine| &routine.parameters).map(|parameter| parameter.name);
        let advice = self.report.error(name.span, format!("there is no argument `{}` here", name.text));
        advice.suggest(name.text, names, "`$` reads an argument of the procedure around it. A variable takes no `$`");
        Value::Unknown
    }

    /// Where a name is the same for a sprite and the stage, the stage's block comes last.
    pub fn choose(
        &self,
        mut spellings: impl DoubleEndedIterator<Item = &'static Spelling>,
    ) -> Option<&'static Spelling> {
        if self.is_stage() { spellings.next_back() } else { spellings.next() }
    }

    fn spelling(&self, name: Name, kind: RoutineKind, arguments: &[Argument]) -> Option<&'static Spelling> {
        self.choose(spellings(name.text, kind).filter(|spelling| spelling.arguments.len() == arguments.len()))
    }

    fn call(&mut self, name: Name, routine: &Routine<'a>, arguments: &[Argument<'a>]) -> Block {
        let mut call = routine.call.clone();
        let errors = self.report.errors;
        let given = self.match_arguments(name, routine, arguments);
        let is_sound = self.report.errors == errors;
        for (parameter, given) in routine.parameters.iter().zip(given) {
            let mut parts = match (given, &parameter.default) {
                (Some(value), _) if parameter.slots[0].boolean => {
                    let condition = self.condition(value);
                    call = condition.into_iter().fold(call, |call, it| call.with_input(&parameter.slots[0].id, it));
                    continue;
                }
                (Some(expr), _) => {
                    let value = self.value(expr);
                    self.columns(value, &parameter.shape, expr.span)
                }
                (None, Some(default)) => default.iter().cloned().map(Operand::text).enumerate().collect(),
                (None, None) => {
                    if is_sound {
                        let title = format!("`{}` needs its argument `{}`", name.text, parameter.name);
                        self.report.error(name.span, title);
                    }
                    continue;
                }
            };
            parts.sort_by_key(|(column, _)| *column);
            call.inputs.extend(parts.into_iter().map(|(column, part)| text_input(&parameter.slots[column].id, part)));
        }
        call
    }

    /// The argument for each parameter, by position and then by keyword.
    fn match_arguments<'e>(
        &mut self,
        name: Name,
        routine: &Routine<'a>,
        arguments: &'e [Argument<'a>],
    ) -> Vec<Option<&'e Expr<'a>>> {
        let names = || routine.parameters.iter().map(|parameter| parameter.name);
        let positional = arguments.iter().filter(|argument| argument.keyword.is_none());
        let mut given: Vec<_> = positional.map(|argument| Some(&argument.value)).collect();
        if given.len() > routine.parameters.len() {
            self.wrong_count(name, &routine.parameters.len().to_string(), given.len());
        }
        given.resize(routine.parameters.len(), None);
        for (Name { text, span }, value) in arguments.iter().filter_map(|it| Some((it.keyword?, &it.value))) {
            match names().position(|parameter| parameter == text) {
                Some(at) if given[at].replace(value).is_none() => {}
                Some(_) => _ = self.report.error(span, format!("`{text}` is given twice")),
                None => {
                    let advice = self.report.error(span, format!("`{}` has no parameter `{text}`", name.text));
                    advice.suggest(text, names(), &format!("it takes: {}", names().collect::<Vec<_>>().join(", ")));
                }
            }
        }
        given
    }

    pub fn wrong_count(&mut self, name: Name, expected: &str, given: usize) {
        let plural = if expected == "1" { "" } else { "s" };
        self.report
            .error(name.span, format!("`{}` takes {expected} argument{plural}, and is given {given}", name.text));
    }

    fn unknown_call(&mut self, name: Name, kind: RoutineKind, arguments: &[Argument<'a>]) {
        arguments.iter().for_each(|argument| drop(self.value(&argument.value)));
        let mut counts: Vec<_> = spellings(name.text, kind).map(|it| it.arguments.len().to_string()).collect();
        counts.dedup();
        if !counts.is_empty() {
            return self.wrong_count(name, &counts.join(" or "), arguments.len());
        }
        let (other, noun, misuse) = match kind {
            RoutineKind::Procedure => (RoutineKind::Function, "block", "it gives a value, so use that: `x = name(…);`"),
            RoutineKind::Function => (RoutineKind::Procedure, "reporter", "it gives no value. Call it as a statement"),
        };
        let advice = self.report.error(name.span, format!("there is no {noun} or {} `{}`", kind.noun(), name.text));
        if self.routines.contains_key(&(other, name.text)) || spellings(name.text, other).next().is_some() {
            return advice.help(misuse);
        }
        let builtin = goboscript::all().iter().filter(|it| is_of_kind(it, kind)).map(|spelling| spelling.name);
        let own = self.routines.keys().filter(|(own, _)| *own == kind).map(|(_, name)| *name);
        advice.suggest(name.text, builtin.chain(own), "declare it in this sprite, or `%include` the file that does");
    }
}
