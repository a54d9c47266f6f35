//! Python to a Scratch project that computes what Python does, or a refusal that names the lines.
//!
//! The compiler writes scratchblocks text. It learns types by compiling the program again until none changes.

mod calls;
mod expressions;
mod lists;
mod operators;
mod package;
mod statements;
mod turtle;
mod types;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_text_size::{Ranged, TextSize};

use self::types::{Type, Value};
use crate::{
    Error,
    import::names::Scope,
    model::{Project, Tab},
    syntax,
};

/// Why a line cannot be exported.
type Outcome<T> = Result<T, String>;

const MAX_PASSES: usize = 200;
const MAX_REFUSALS: usize = 30;

impl Project {
    /// A Scratch project whose list `output` shows what the tab would show in a terminal.
    pub fn export(&self, tab: &Tab) -> Result<greenflag_sb3::Project, Error> {
        let source = self.generate(tab, false);
        let parsed = syntax::parse(&source)?;
        let mut compiler = Compiler::new(&source, parsed.suite());
        let is_settled = (0..MAX_PASSES).any(|_| !compiler.pass(parsed.suite()));
        if !is_settled {
            return Err(Error::Refused("The program's types depend on each other too deeply to export.".into()));
        }
        if compiler.refusals.is_empty() {
            return package::assemble(&compiler.scripts, &source).map_err(|error| Error::Refused(error.to_string()));
        }
        let line = |(at, reason): (&TextSize, _)| format!("\nline {}: {reason}", syntax::line_of(&source, *at));
        let lines: String = compiler.refusals.iter().take(MAX_REFUSALS).map(line).collect();
        Err(Error::Refused(format!(
            "Scratch cannot do what {} statement(s) do. Lines are those of the tab's code:{lines}",
            compiler.refusals.len()
        )))
    }
}

/// A function, with the Scratch lists that it is given. Scratch cannot pass a list, so each choice is its own block.
#[derive(Clone, Default)]
struct Instance<'a> {
    definition: Option<&'a StmtFunctionDef>,
    /// Empty for the module.
    name: String,
    lists: HashMap<&'a str, String>,
}

/// What is known while one function is compiled.
#[derive(Default)]
struct Frame<'a> {
    instance: Instance<'a>,
    scope: Scope<'a>,
    lines: Vec<String>,
    /// The number of temporary variables in use.
    temporaries: usize,
    /// The type that a variable has here, which may be narrower than all that it ever holds.
    current: HashMap<String, Type>,
    /// Where each `if` and loop around this point starts.
    enclosing: Vec<TextSize>,
    /// The variable through which `break` and `continue` reach the innermost loop.
    jump: Option<String>,
}

#[derive(Default)]
struct Compiler<'a> {
    source: &'a str,
    module: Scope<'a>,
    functions: HashMap<&'a str, (&'a StmtFunctionDef, Scope<'a>)>,
    /// The type of each variable, list item and result. It only ever widens.
    types: HashMap<String, Type>,
    lists: BTreeSet<String>,
    /// The names that hold the turtle or its screen.
    turtles: BTreeSet<&'a str>,
    turtle_made_at: Option<TextSize>,
    /// Whether text that Scratch counts differently, such as an emoji, is ever more than printed.
    has_wide_text: bool,
    has_learned: bool,
    instances: Vec<Instance<'a>>,
    frame: Frame<'a>,
    /// The start of the statement being compiled.
    at: TextSize,
    line_starts: Vec<usize>,
    scripts: Vec<String>,
    refusals: BTreeMap<TextSize, String>,
}

impl<'a> Compiler<'a> {
    fn new(source: &'a str, body: &'a [Stmt]) -> Self {
        let definitions = body.iter().filter_map(Stmt::as_function_def_stmt);
        let functions = definitions.map(|each| (each.name.as_str(), (each, Scope::of_function(each)))).collect();
        let line_starts = source.match_indices('\n').map(|(at, _)| at + 1).collect();
        Compiler { source, module: Scope::of(body), functions, line_starts, ..Compiler::default() }
    }

    /// Compiles everything that the module reaches, and says whether that taught it anything.
    fn pass(&mut self, body: &'a [Stmt]) -> bool {
        (self.has_learned, self.instances, self.frame) = (false, Vec::new(), Frame::default());
        self.scripts.clear();
        self.refusals.clear();
        let lists = self.lists.len();
        self.emit("define program :: warp");
        self.suite(body);
        self.scripts.push(self.frame.lines.join("\n"));
        let mut compiled = 0;
        while let Some(instance) = self.instances.get(compiled).cloned() {
            self.function(instance);
            self.scripts.push(self.frame.lines.join("\n"));
            compiled += 1;
        }
        if self.lists.len() > lists {
            // These came from taking a list for a single value.
            self.types.clear();
        }
        self.has_learned
    }

    fn emit(&mut self, line: impl Into<String>) {
        self.frame.lines.push(line.into());
    }

    /// The current line's number, as an argument for the blocks that report Python's errors.
    fn line(&self) -> String {
        format!("({})", self.line_starts.partition_point(|&start| start <= self.at.to_usize()) + 1)
    }

    fn unsupported<T>(&self, node: impl Ranged) -> Outcome<T> {
        let code = self.source[node.range()].lines().next().unwrap_or_default();
        Err(format!("`{}` has no equal in Scratch", &code[..code.floor_char_boundary(60)]))
    }

    fn type_of(&self, key: &str) -> Type {
        self.types.get(key).copied().unwrap_or_default()
    }

    fn widen(&mut self, key: &str, new: Type) -> Type {
        let joined = self.type_of(key).join(new);
        self.has_learned |= self.types.insert(key.to_owned(), joined).unwrap_or_default() != joined;
        joined
    }

    /// The Scratch name of a Python variable or list.
    fn qualified(&self, name: &str) -> String {
        match self.frame.instance.lists.get(name) {
            Some(list) => list.clone(),
            None if self.frame.scope.is_local(name) => format!("{}.{name}", self.frame.instance.name),
            None if name == package::OUTPUT => format!("my {name}"),
            None => name.to_owned(),
        }
    }

    fn temporary_name(&self, number: usize) -> String {
        format!("{}.{number}", if self.frame.instance.name.is_empty() { "program" } else { &self.frame.instance.name })
    }

    fn temporary(&mut self) -> String {
        self.frame.temporaries += 1;
        self.temporary_name(self.frame.temporaries)
    }

    fn set(&mut self, variable: &str, code: &str) {
        self.emit(format!("set [{variable} v] to {code}"));
    }

    /// The value as it is now, in a form that is cheap to repeat and that later code cannot change.
    fn hold(&mut self, value: Value) -> Value {
        if value.is_literal() {
            return value;
        }
        let variable = self.temporary();
        if value.is_condition() {
            self.emit(format!(
                "if {} then\nset [{variable} v] to [True]\nelse\nset [{variable} v] to [False]\nend",
                value.code
            ));
        } else {
            self.set(&variable, &value.code);
        }
        Value::variable(&variable, value.kind)
    }

    /// The value in a form that is cheap to repeat.
    fn simple(&mut self, value: Value) -> Value {
        if value.is_condition() || value.code[1..].contains(['(', '[']) { self.hold(value) } else { value }
    }

    /// Runs one of the blocks of `runtime.txt`, and gives its result.
    fn runtime(&mut self, call: String, kind: Type) -> Value {
        self.emit(format!("py {call}"));
        self.hold(Value::variable("py.result", kind))
    }

    /// The value as it is stored under `key`. Where floats mix with other types, they are kept as their text.
    fn stored(&mut self, value: Value, key: &str) -> Value {
        match (value.kind, self.widen(key, value.kind)) {
            (Type::Float, Type::Number | Type::Any) => Value { kind: Type::Float, ..self.text(value) },
            _ if value.is_condition() => self.hold(value),
            _ => value,
        }
    }

    /// What `str` gives.
    fn text(&mut self, value: Value) -> Value {
        let value = match value.kind {
            Type::Float => self.runtime(format!("float text {} {}", value.code, self.line()), Type::Text),
            _ if value.is_condition() => self.hold(value),
            _ => value,
        };
        Value { kind: Type::Text, ..value }
    }
}
