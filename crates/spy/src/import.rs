//! Python to blocks.
//!
//! The result must hold under two generators. Ours writes the scripts back in order, as the same syntax tree. ScratchPy
//! Studio's moves all top-level code into a `main` function, and takes any block that sets one of the project's
//! variables for a global. So a name becomes a project variable only if no function has a local so called, and `main`
//! is told to keep the rest global.

mod expressions;
pub(crate) mod names;
mod pattern;
mod source;
mod statements;

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange, TextSize};

use self::{names::Scope, source::Source};
use crate::{
    Error,
    catalogue::{Spec, pack_specs},
    model::{Block, Function, Module, PackBlock, Project, Script, Tab, module_name},
    packs::package_of,
    syntax::{self, identifier, name_of},
};

/// ScratchPy Studio reads a script by recursion, a level for each block, and Python stops that at 1,000.
const MAX_REACH: usize = 400;
const MAX_SCRIPT_LENGTH: usize = 90;

#[derive(Debug, Default)]
pub struct Report {
    pub tab: String,
    pub blocks: usize,
    /// A chunk of Python counts as one.
    pub statements: usize,
    /// The line of each statement that stayed Python.
    pub python_lines: Vec<usize>,
    /// Expressions that stayed Python inside a block, names and literals aside.
    pub python_expressions: usize,
    pub packages: Vec<String>,
}

impl Project {
    /// Converts Python into a tab. Without `replace`, a name that is taken gets a number. An error changes nothing.
    pub fn write_python(&mut self, source: &str, name: &str, replace: bool) -> Result<Report, Error> {
        let text = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let parsed = syntax::parse(&text)?;
        // Tabs that differ only in case would share a file on most disks.
        let find = |name: &str| self.tabs.iter().position(|tab| module_name(&tab.name).eq_ignore_ascii_case(name));
        let mut name = module_name(name);
        let replaced = find(&name).filter(|_| replace);
        if !replace && find(&name).is_some() {
            name = (2..).map(|number| format!("{name}{number}")).find(|name| find(name).is_none()).unwrap_or(name);
        }
        if let Some(index) = replaced {
            self.take_tab(index);
        }
        let comments = source::comments(parsed.tokens());
        let pack_blocks: Vec<_> =
            self.packs.iter().flat_map(|pack| pack.blocks.iter().cloned().zip(pack_specs(pack))).collect();
        let mut importer = Importer::new(Source::new(&text, parsed.tokens(), &comments), parsed.suite(), &pack_blocks);
        let mut tab = Tab::named(&name);
        let module = importer.declare(self, parsed.suite());
        importer.fill(&mut tab, parsed.suite());
        tab.module = Some(module);
        for known in &self.functions {
            importer.functions.remove(known.name.as_str());
        }
        let defined = tab.scripts.iter().filter_map(|script| script.blocks[0].defines());
        self.functions.extend(defined.filter_map(|name| importer.functions.remove(name)));
        arrange(&mut tab);
        let is_package =
            |module: &str| !names::is_standard_module(module) && self.tabs.iter().all(|tab| tab.name != module);
        let packages = importer.module.modules.iter().filter(|module| is_package(module));
        let packages = packages.map(|module| package_of(module).to_owned()).collect();
        let report = Report { tab: name, blocks: tab.block_count(), packages, ..importer.report };
        self.tabs.insert(replaced.unwrap_or(self.tabs.len()), tab);
        Ok(report)
    }
}

struct Importer<'a> {
    source: Source<'a>,
    module: Scope<'a>,
    /// The function being converted.
    function: Option<(&'a StmtFunctionDef, Scope<'a>)>,
    /// The project's variables and lists, with the prefix of their reporter's id.
    variables: HashMap<String, &'static str>,
    /// The functions that become custom blocks.
    functions: HashMap<&'a str, Function>,
    /// Package blocks, by the dotted name that they call.
    packages: HashMap<String, (&'a PackBlock, &'a Spec)>,
    /// How many reporters surround the one being made.
    depth: usize,
    report: Report,
}

impl<'a> Importer<'a> {
    fn new(source: Source<'a>, body: &'a [Stmt], pack_blocks: &'a [(PackBlock, Spec)]) -> Self {
        let path = |block: &PackBlock| block.code.split('(').next().unwrap_or_default().to_owned();
        Importer {
            source,
            module: Scope::of(body),
            function: None,
            variables: HashMap::new(),
            functions: HashMap::new(),
            packages: pack_blocks.iter().map(|(block, spec)| (path(block), (block, spec))).collect(),
            depth: 0,
            report: Report::default(),
        }
    }

    /// Chooses the custom blocks, and adds the module's variables and lists to the project.
    fn declare(&mut self, project: &mut Project, body: &'a [Stmt]) -> Module {
        let mut locals = HashSet::new();
        for definition in body.iter().filter_map(Stmt::as_function_def_stmt) {
            let scope = Scope::of_function(definition);
            if let Some(function) = self.custom_block(project, definition, &scope) {
                self.functions.insert(&definition.name, function);
                let is_local = |name: &&&str| scope.is_local(name) && !definition.parameters.includes(name);
                locals.extend(scope.names.iter().filter(is_local).map(|name| (*name).to_owned()));
            }
        }
        let known = |names: &[String], prefix| names.iter().map(|name| (name.clone(), prefix)).collect::<Vec<_>>();
        self.variables.extend(known(&project.variables, "var").into_iter().chain(known(&project.lists, "list")));
        let mut shared = HashSet::new();
        for tab in &project.tabs {
            shared.extend(tab.module.iter().flat_map(|module| &module.owns).cloned());
            let functions = tab.scripts.iter().filter(|script| script.blocks[0].defines().is_some());
            for block in functions.flat_map(|script| &script.blocks) {
                block.visit(&mut |block| locals.extend(block.assigns().map(str::to_owned)));
            }
        }
        let mut constants = HashMap::new();
        for assign in body.iter().rev().filter_map(Stmt::as_assign_stmt) {
            let is_constant = syntax::is_constant(&assign.value) || assign.value.is_string_literal_expr();
            let start = Some(self.source.of(&*assign.value)).filter(|start| is_constant && !start.contains('\n'));
            constants.extend(name_of(&assign.targets[0]).map(|name| (name, start.unwrap_or("0"))));
        }
        let mut module = Module::default();
        for &name in &self.module.names {
            let is_plain =
                identifier(name) == name && !name.starts_with("__") && !self.module.definitions.contains(name);
            if is_plain && !self.variables.contains_key(name) && !locals.contains(name) && !names::is_builtin(name) {
                let is_list = self.module.lists.contains(name);
                self.variables.insert(name.to_owned(), if is_list { "list" } else { "var" });
                if is_list {
                    project.lists.push(name.to_owned());
                } else {
                    project.variables.push(name.to_owned());
                    project.var_init.insert(name.to_owned(), constants.get(name).copied().unwrap_or("0").into());
                }
                module.owns.insert(name.to_owned());
            } else if shared.contains(name) {
                module.owns.insert(name.to_owned());
            }
        }
        let unset = self.module.captured.iter().filter(|name| !self.module.bindings.contains_key(*name));
        let expected = self.module.expects.iter().chain(unset).filter(|name| !names::is_builtin(name));
        module.expects = expected.map(|name| (*name).to_owned()).collect();
        self.variables.retain(|name, _| identifier(name) == *name);
        module
    }

    /// A `define` hat has only a name and plain parameters, which all tabs must agree on.
    fn custom_block(&self, project: &Project, definition: &StmtFunctionDef, scope: &Scope) -> Option<Function> {
        let (name, parameters) = (definition.name.as_str(), &definition.parameters);
        let params: Vec<_> = parameters.args.iter().map(|each| each.name().to_string()).collect();
        let is_plain = !definition.is_async
            && definition.decorator_list.is_empty()
            && parameters.len() == params.len()
            && parameters.args.iter().all(|each| each.default.is_none())
            && params.iter().all(|name| identifier(name) == *name)
            && (identifier(name) == name || name == "main")
            && self.module.is_set_once(name)
            && !self.module.expects.contains(name);
        let new = Function { name: name.to_owned(), params, returns: scope.returns_value, ..Function::default() };
        match project.functions.iter().find(|old| old.name == name) {
            Some(old) => (is_plain && old.params == new.params).then(|| old.clone()),
            None => is_plain.then_some(new),
        }
    }

    fn fill(&mut self, tab: &mut Tab, body: &'a [Stmt]) {
        let rest = &body[self.header(tab, body)..];
        let end = TextSize::of(self.source.text);
        let mut stack = Vec::new();
        let mut demoted = false;
        let start = self.mark();
        for (index, statement) in rest.iter().enumerate() {
            let next = rest.get(index + 1).map_or(end, Ranged::start);
            self.comments_before(statement.start(), &mut stack);
            match statement
                .as_function_def_stmt()
                .filter(|definition| self.functions.contains_key(definition.name.as_str()))
            {
                Some(definition) if let Some(blocks) = self.definition(definition, next) => {
                    add_flag_scripts(tab, &mut stack);
                    tab.scripts.push(Script { blocks, ..Script::default() });
                }
                Some(definition) => demoted |= self.functions.remove(definition.name.as_str()).is_some(),
                None => stack.extend(self.statement(statement, next)),
            }
        }
        if demoted {
            // Calls of a function that turned out not to fit a script were already made into its block.
            self.rewind(start);
            tab.scripts.clear();
            return self.fill(tab, body);
        }
        self.comments_before(end, &mut stack);
        add_flag_scripts(tab, &mut stack);
        self.keep_globals(tab, &body[..body.len() - rest.len()]);
    }

    /// Moves the docstring and the leading imports, with their comments, to the header. Returns how many statements.
    fn header(&mut self, tab: &mut Tab, body: &[Stmt]) -> usize {
        let is_header = |(index, statement): &(usize, &Stmt)| {
            statement.is_import_stmt()
                || statement.is_import_from_stmt()
                || *index == 0 && syntax::is_docstring(statement)
        };
        let count = body.iter().enumerate().take_while(is_header).count();
        if !tab.header_code.is_empty() || !tab.header_imports.is_empty() {
            return count;
        }
        let mut start = TextSize::new(0);
        if self.source.text.starts_with("#!") && count == 0 {
            tab.header_code.extend(self.source.take_comment(|_, _| true).map(|line| self.source.of(line).to_owned()));
        }
        for statement in &body[..count] {
            while self.source.take_comment(|_, comment| comment.start() < statement.end()).is_some() {}
            let end = self.source.take_trailing_comment(statement.end()).map_or(statement.end(), TextRange::end);
            let text = self.source.of(TextRange::new(start, end)).trim_start_matches([' ', '\t', ';']);
            let place = if syntax::is_docstring(statement) { &mut tab.header_code } else { &mut tab.header_imports };
            place.push(text.strip_prefix('\n').unwrap_or(text).to_owned());
            start = end;
        }
        count
    }

    fn definition(&mut self, definition: &'a StmtFunctionDef, next: TextSize) -> Option<Vec<Block>> {
        let colon = self.source.colon_before(definition.body[0].start());
        let header = self.source.of(TextRange::new(definition.start(), colon));
        if self.source.has_comment_before(colon) || header.contains(['"', '\'', '\\']) && header.contains('\n') {
            return None;
        }
        let end = self.source.take_trailing_comment(colon).map_or(colon, TextRange::end);
        let header = self.source.of(TextRange::new(definition.start(), end));
        let mut hat = Block::new(format!("func::{}::def", definition.name)).spelled(header.to_owned());
        hat.style.blank_lines = self.source.blank_lines_before(definition.start());
        self.function = Some((definition, Scope::of_function(definition)));
        let blocks: Vec<_> = [hat].into_iter().chain(self.suite(&definition.body, next)).collect();
        self.function = None;
        self.report.statements += 1;
        (reach(&blocks) <= MAX_REACH).then_some(blocks)
    }

    /// Opens the first flag script with what keeps the module's names global inside ScratchPy Studio's `main`.
    fn keep_globals(&self, tab: &mut Tab, header: &[Stmt]) {
        let header = Scope::of(header);
        let mut handled: HashSet<_> = self.functions.keys().copied().filter(|&name| name != "main").collect();
        handled.extend(header.names.iter().filter(|name| self.module.is_set_once(name)));
        let flag_scripts = tab.scripts.iter().filter(|script| script.blocks[0].spec == "event_start");
        for block in flag_scripts.flat_map(|script| &script.blocks) {
            block.visit(&mut |block| handled.extend(block.assigns().filter(|name| self.variables.contains_key(*name))));
        }
        let is_shared = |name: &str| {
            self.module.captured.contains(name)
                || self.module.set_inside.contains(name)
                || self.module.expects.contains(name)
                || self.module.definitions.contains(name)
        };
        let names: Vec<_> = self
            .module
            .names
            .iter()
            .copied()
            .filter(|&name| name != "*" && is_shared(name) && !handled.contains(name))
            .collect();
        if names.is_empty() {
            return;
        }
        let mut code = format!("global {}", names.join(", "));
        if self.functions.contains_key("main") {
            code += "; main = main_";
        }
        let mut block = Block::new("py_stmt").with("code", code);
        block.style.main_only = true;
        match tab.scripts.iter_mut().find(|script| script.blocks[0].spec == "event_start") {
            Some(script) => script.blocks.insert(1, block),
            None => add_flag_scripts(tab, &mut vec![block]),
        }
    }

    fn is_local(&self, name: &str) -> bool {
        self.function.as_ref().is_some_and(|(_, scope)| scope.is_local(name))
    }

    fn scope_of(&self, name: &str) -> &Scope<'a> {
        self.function.as_ref().map(|(_, scope)| scope).filter(|scope| scope.is_local(name)).unwrap_or(&self.module)
    }

    fn is_bound(&self, name: &str) -> bool {
        self.scope_of(name).bindings.contains_key(name)
    }

    /// What `name` stands for, if it is only ever imported.
    fn imported(&self, name: &str) -> Option<&str> {
        let scope = self.scope_of(name);
        scope.imports.get(name).filter(|_| scope.is_set_once(name)).map(String::as_str)
    }

    fn would_become_global(&self, name: &str) -> bool {
        let is_parameter = self.function.as_ref().is_some_and(|(function, _)| function.parameters.includes(name));
        self.is_local(name) && !is_parameter && self.variables.contains_key(name)
    }

    /// Whether a dropdown can name this variable.
    fn can_set(&self, name: &str) -> bool {
        identifier(name) == name && !self.would_become_global(name)
    }
}

fn add_flag_scripts(tab: &mut Tab, stack: &mut Vec<Block>) {
    let mut blocks = vec![Block::new("event_start")];
    let last = stack.len();
    for (index, block) in stack.drain(..).enumerate() {
        let may_end = !block.style.inline;
        blocks.push(block);
        if index + 1 == last || may_end && blocks.len() > MAX_SCRIPT_LENGTH {
            let blocks = std::mem::replace(&mut blocks, vec![Block::new("event_start")]);
            tab.scripts.push(Script { blocks, ..Script::default() });
        }
    }
}

/// How deep the linked form of a stack nests, reporters aside.
fn reach(blocks: &[Block]) -> usize {
    let inside = |block: &Block| block.branches.iter().map(|branch| reach(branch) + 1).max().unwrap_or(0);
    blocks.iter().enumerate().map(|(index, block)| index + 1 + inside(block)).max().unwrap_or(0)
}

/// Stacks the scripts in one column, and gives each block an id that depends only on its tab and place.
fn arrange(tab: &mut Tab) {
    fn rows(blocks: &[Block]) -> usize {
        blocks.iter().map(|block| 1 + block.branches.iter().map(|branch| rows(branch) + 1).sum::<usize>()).sum()
    }
    let mut y = 40.0;
    for script in &mut tab.scripts {
        script.position = (40.0, y);
        y += 80.0 + 52.0 * rows(&script.blocks) as f64;
    }
    let mut hasher = DefaultHasher::new();
    tab.name.hash(&mut hasher);
    let mut next = hasher.finish() >> 17;
    tab.visit_mut(&mut |block| {
        block.id = format!("{next:012x}");
        next += 1;
    });
}
