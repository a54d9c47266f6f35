//! Blocks to Python.

mod support;
mod tidy;

use std::collections::{BTreeSet, HashSet};

use ruff_text_size::Ranged;

use crate::{
    catalogue::{Catalogue, Kind, Shape, Slot, Spec, fill},
    model::{Block, Input, Module, Project, Tab},
    syntax::{self, identifier, quote},
};

const INDENT: &str = "    ";

impl Project {
    /// The Python of a tab.
    pub fn python(&self, tab: &Tab) -> String {
        self.generate(tab, true)
    }

    /// The Python that a tab was made from, without the variables that the project supplies.
    pub(crate) fn source_of(&self, tab: &Tab) -> String {
        Generator::new(&Catalogue::of(self), true).module(self, tab, &Module::default())
    }

    /// Without `support`, the functions that blocks such as `ask` rely on are left undefined.
    pub(crate) fn generate(&self, tab: &Tab, support: bool) -> String {
        let catalogue = Catalogue::of(self);
        let mut generator = Generator::new(&catalogue, tab.module.is_some());
        match &tab.module {
            Some(module) => generator.module(self, tab, module),
            None => generator.program(self, tab, support),
        }
    }
}

pub struct Generator<'a> {
    catalogue: &'a Catalogue,
    /// Whether blocks are spelled as in the Python that they came from, and not word for word as their templates.
    as_written: bool,
    imports: BTreeSet<&'a str>,
    /// The templates that were used, which tell what support is needed.
    templates: BTreeSet<&'a str>,
    pub text: String,
}

impl<'a> Generator<'a> {
    pub fn new(catalogue: &'a Catalogue, as_written: bool) -> Self {
        Generator { catalogue, as_written, imports: BTreeSet::new(), templates: BTreeSet::new(), text: String::new() }
    }

    /// The scripts in order, as the statements of a module.
    fn module(&mut self, project: &Project, tab: &Tab, module: &Module) -> String {
        tab.header_code.iter().chain(&tab.header_imports).for_each(|code| self.line(code, ""));
        for script in &tab.scripts {
            let (hat, body) = (&script.blocks[0], &script.blocks[1..]);
            if hat.spec == "event_start" {
                self.stack(body, "");
            } else if hat.defines().is_some() {
                self.stack(&script.blocks[..1], "");
                self.suite(body, INDENT);
            }
        }
        let owned: HashSet<_> =
            project.tabs.iter().flat_map(|tab| &tab.module).flat_map(|module| &module.owns).collect();
        let supplied =
            declarations(project, |name| module.expects.contains(&identifier(name)) && !owned.contains(name));
        let mut text = std::mem::take(&mut self.text);
        if !supplied.is_empty() {
            text.insert_str(end_of_preamble(&text), &supplied);
        }
        text
    }

    /// ScratchPy's layout: the project's variables, the functions, and then every flag script inside `main`.
    fn program(&mut self, project: &Project, tab: &Tab, with_support: bool) -> String {
        let globals: HashSet<_> = project.variables.iter().chain(&project.lists).map(|name| identifier(name)).collect();
        let mut main = Vec::new();
        let mut loose = 0;
        for (index, script) in tab.scripts.iter().enumerate() {
            let (hat, body) = (&script.blocks[0], &script.blocks[1..]);
            let function = project.functions.iter().find(|function| hat.defines() == Some(&function.name));
            if hat.spec == "event_start" {
                main.extend_from_slice(body);
            } else if hat.spec == "event_receive" {
                let message = hat.field("msg").unwrap_or("message1");
                let header = format!("@when_i_receive({})\ndef on_{}_{index}():", quote(message), identifier(message));
                self.templates.insert("when_i_receive(");
                self.function(&header, body, |name| globals.contains(name));
            } else if let Some((function, spec)) = function.zip(self.catalogue.get(&hat.spec)) {
                let is_parameter = |name: &str| function.parameters().any(|parameter| identifier(parameter) == name);
                self.function(&spec.code, body, |name| globals.contains(name) && !is_parameter(name));
            } else {
                loose += 1;
            }
        }
        self.function("def main():", &main, |name| globals.contains(name));
        self.line("\n\nif __name__ == \"__main__\":\n    main()", "");
        if loose > 0 {
            self.line(&format!("\n# Left out for want of a hat: {loose} script(s)."), "");
        }
        let support = if with_support { support::needed_by(&self.templates) } else { Vec::new() };
        let mut imports = tab.header_imports.clone();
        imports.extend(self.import_lines().filter(|line| !tab.header_imports.contains(line)));
        let mut sections = vec![imports.join("\n")];
        sections.extend(tab.header_code.iter().cloned().chain(support.into_iter().map(str::to_owned)));
        sections.push(declarations(project, |_| true));
        sections.push(self.text.trim_start().to_owned());
        sections.retain(|section| !section.is_empty());
        sections.iter().map(|section| section.trim_end()).collect::<Vec<_>>().join("\n\n\n") + "\n"
    }

    pub fn import_lines(&self) -> impl Iterator<Item = String> {
        let is_whole = |import: &str| import.starts_with("import ") || import.starts_with("from ");
        self.imports
            .iter()
            .map(move |&import| if is_whole(import) { import.to_owned() } else { format!("import {import}") })
    }

    fn function(&mut self, header: &str, body: &[Block], is_global: impl Fn(&str) -> bool) {
        self.line(&format!("\n\n{header}"), "");
        let mut assigned = BTreeSet::new();
        for block in body {
            block.visit(&mut |block| {
                let name = |name: &str| if block.spec == "py_assign" { name.to_owned() } else { identifier(name) };
                assigned.extend(block.assigns().map(name).filter(|name| is_global(name)));
            });
        }
        if !assigned.is_empty() {
            self.line(&format!("global {}", Vec::from_iter(assigned).join(", ")), INDENT);
        }
        self.suite(body, INDENT);
    }

    fn line(&mut self, code: &str, indent: &str) {
        self.text += indent;
        if indent.is_empty() || !code.contains('\n') {
            self.text += code;
        } else {
            let indented = |line: &str| if line.is_empty() { String::new() } else { format!("{indent}{line}") };
            self.text += &syntax::map_later_lines(code, indented);
        }
        self.text.push('\n');
    }

    fn suite(&mut self, blocks: &[Block], indent: &str) {
        let start = self.text.len();
        self.stack(blocks, indent);
        if self.text[start..].lines().map(str::trim_start).all(|line| line.is_empty() || line.starts_with('#')) {
            self.line("pass", indent);
        }
    }

    pub fn stack(&mut self, blocks: &[Block], indent: &str) {
        self.statements(blocks, indent, "");
    }

    /// `prefix` goes before the first statement, to turn an `if` into an `elif`.
    fn statements(&mut self, blocks: &[Block], indent: &str, mut prefix: &str) {
        let mut remark = None;
        for block in blocks {
            if self.as_written && block.style.main_only {
                continue;
            }
            if !self.text.is_empty() {
                self.text += &"\n".repeat(block.style.blank_lines.min(2));
            }
            let Some(spec) = self.spec_of(block) else {
                self.line(&format!("# missing block: {}", quote(&block.spec)), indent);
                continue;
            };
            if spec.id == "py_comment" {
                let comment = format!("# {}", self.slot(block, spec, "text").unwrap_or_default().replace('\n', "\n# "));
                if block.style.inline {
                    remark = Some(comment);
                } else {
                    self.line(comment.trim_end(), indent);
                }
                continue;
            }
            let template = self.template(block, spec);
            let mut lines = template.lines().filter(|line| !line.is_empty());
            while let Some(line) = lines.next() {
                let code = line.trim_start();
                let inner = format!("{indent}{}", &line[..line.len() - code.len()]);
                let branch = |index: usize| block.branches.get(index).map_or(&[][..], Vec::as_slice);
                if let Some(index) = code.strip_circumfix("{BODY", '}').and_then(|digits| digits.parse().ok()) {
                    self.suite(branch(index), &inner);
                } else if code == "else:" && spec.id == "control_if_else" && is_lone_if(branch(1)) {
                    self.statements(branch(1), indent, "el");
                    lines.next();
                } else {
                    let mut code = std::mem::take(&mut prefix).to_owned() + &self.fill(code, block, spec);
                    match remark.take() {
                        Some(comment) if code.contains('\n') => self.line(&comment, &inner),
                        Some(comment) => code = format!("{code}  {comment}"),
                        None => {}
                    }
                    self.line(&code, &inner);
                }
            }
        }
        remark.iter().for_each(|comment| self.line(comment, indent));
    }

    fn spec_of(&mut self, block: &Block) -> Option<&'a Spec> {
        let spec = self.catalogue.get(&block.spec)?;
        self.imports.extend(spec.imports.iter().map(String::as_str));
        if !self.as_written && !spec.id.contains("::") {
            self.templates.insert(&spec.code);
        }
        Some(spec)
    }

    fn template(&self, block: &Block, spec: &Spec) -> String {
        match &block.style.code {
            _ if !self.as_written => spec.code.clone(),
            Some(code) => code.clone(),
            None => tidy::template(block, spec),
        }
    }

    pub fn expression(&mut self, block: &Block) -> String {
        match self.spec_of(block) {
            Some(spec) if spec.shape == Shape::Value || !spec.code.is_empty() => {
                self.fill(&self.template(block, spec), block, spec)
            }
            // A variable that the project no longer lists is still that name.
            _ if ["var::", "list::", "param::"].iter().any(|prefix| block.spec.starts_with(prefix)) => {
                identifier(block.spec.rsplit("::").next().unwrap_or_default())
            }
            _ => format!("missing_block({})", quote(&block.spec)),
        }
    }

    fn fill(&mut self, template: &str, block: &Block, spec: &Spec) -> String {
        fill(template, |name| self.slot(block, spec, name))
    }

    fn slot(&mut self, block: &Block, spec: &Spec, name: &str) -> Option<String> {
        if let Some((outer, name)) = name.split_once('.') {
            let Some(Input::Block(inner)) = block.value(outer) else { return None };
            return self.slot(inner, self.catalogue.get(&inner.spec)?, name);
        }
        let slot = spec.slot(name)?;
        Some(match block.value(name) {
            _ if slot.kind.is_dropdown() => spec.choice(slot, block.field(name).unwrap_or(&slot.default)),
            Some(Input::Block(inner)) => {
                let code = self.expression(inner);
                if self.as_written && tidy::needs_brackets(block, name, inner) { format!("({code})") } else { code }
            }
            // The importer puts only expressions in these, so they need not be parsed again.
            Some(Input::Text(text)) if self.as_written && matches!(slot.kind, Kind::Number | Kind::Condition) => {
                text.clone()
            }
            Some(Input::Text(text)) => literal(slot, text),
            None => literal(slot, &slot.default),
        })
    }
}

fn is_lone_if(blocks: &[Block]) -> bool {
    let mut statements = blocks.iter().filter(|block| !block.style.inline);
    statements.next().is_some_and(|block| block.spec.starts_with("control_if")) && statements.next().is_none()
}

fn literal(slot: &Slot, text: &str) -> String {
    let trimmed = text.trim();
    match slot.kind {
        Kind::Number if trimmed.is_empty() => "0".to_owned(),
        Kind::Condition if trimmed.is_empty() => "False".to_owned(),
        Kind::Number | Kind::Condition if syntax::is_expression(trimmed) => trimmed.to_owned(),
        Kind::Number | Kind::Condition => quote(trimmed),
        Kind::Any if trimmed.is_empty() => quote(""),
        Kind::Any if syntax::reads_as_constant(trimmed) => trimmed.to_owned(),
        Kind::Any | Kind::Text => quote(text),
        Kind::FString => format!("f{}", quote(text)),
        _ => text.to_owned(),
    }
}

fn declarations(project: &Project, is_wanted: impl Fn(&String) -> bool) -> String {
    let variables = project.variables.iter().map(|name| (name, project.start_value(name)));
    let all = variables.chain(project.lists.iter().map(|name| (name, "[]")));
    all.filter(|(name, _)| is_wanted(name)).map(|(name, start)| format!("{} = {start}\n", identifier(name))).collect()
}

/// The start of the first line after the docstring and the imports.
fn end_of_preamble(code: &str) -> usize {
    let Ok(parsed) = syntax::parse(code) else { return 0 };
    let preamble =
        parsed.suite().iter().take_while(|s| syntax::is_docstring(s) || s.is_import_stmt() || s.is_import_from_stmt());
    let end = preamble.last().map(|statement| usize::from(statement.end()));
    end.map_or(0, |end| code[end..].find('\n').map_or(code.len(), |rest| end + rest + 1))
}
