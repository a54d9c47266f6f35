//! Which names a module and its functions set and use.

use std::collections::{BTreeSet, HashMap, HashSet};

use ruff_python_ast::{
    ExceptHandler, Expr, Parameter, Stmt, StmtFunctionDef,
    visitor::{self, Visitor},
};

use crate::syntax::{self, name_of};

/// One scope. What inner scopes set does not count, and what they use does.
#[derive(Default)]
pub struct Scope<'a> {
    /// In the order of their first binding.
    pub names: Vec<&'a str>,
    pub bindings: HashMap<&'a str, usize>,
    /// Used before they were set.
    pub expects: BTreeSet<&'a str>,
    /// Used by inner scopes that do not set them.
    pub captured: BTreeSet<&'a str>,
    pub globals: HashSet<&'a str>,
    /// Set by an inner scope that declares them global.
    pub set_inside: HashSet<&'a str>,
    pub lists: HashSet<&'a str>,
    /// Set to something that `+=` might change in place.
    pub mutable: HashSet<&'a str>,
    /// Set by `import`, `def` or `class`.
    pub definitions: HashSet<&'a str>,
    /// What an imported name stands for, such as `math.sqrt`.
    pub imports: HashMap<&'a str, String>,
    /// The top-level modules that are imported here or further in.
    pub modules: BTreeSet<&'a str>,
    pub returns_value: bool,
}

impl<'a> Scope<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut scope = Scope::default();
        scope.visit_body(body);
        scope
    }

    pub fn of_function(function: &'a StmtFunctionDef) -> Self {
        let mut scope = Scope::default();
        function.parameters.iter().for_each(|parameter| scope.visit_parameter(parameter.as_parameter()));
        scope.visit_body(&function.body);
        scope
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.bindings.contains_key(name) && !self.globals.contains(name)
    }

    pub fn is_set_once(&self, name: &str) -> bool {
        self.bindings.get(name) == Some(&1) && !self.set_inside.contains(name)
    }

    fn bind(&mut self, name: &'a str) {
        let count = self.bindings.entry(name).or_default();
        *count += 1;
        if *count == 1 {
            self.names.push(name);
        }
    }

    fn define(&mut self, name: &'a str) {
        self.bind(name);
        self.definitions.insert(name);
    }

    fn read(&mut self, name: &'a str) {
        if !self.bindings.contains_key(name) {
            self.expects.insert(name);
        }
    }

    fn assign(&mut self, target: &'a Expr, value: &'a Expr) {
        let Some(name) = name_of(target) else { return self.visit_expr(target) };
        self.bind(name);
        if is_list(value) {
            self.lists.insert(name);
        }
        if !self.is_immutable(value) {
            self.mutable.insert(name);
        }
    }

    fn is_immutable(&self, value: &Expr) -> bool {
        match value {
            Expr::BinOp(operation) => self.is_immutable(&operation.left) && self.is_immutable(&operation.right),
            Expr::Name(name) => self.bindings.contains_key(&*name.id) && !self.mutable.contains(&*name.id),
            Expr::Call(call) => {
                matches!(name_of(&call.func), Some("int" | "float" | "str" | "len" | "input" | "round"))
            }
            _ => syntax::is_constant(value) || value.is_string_literal_expr() || value.is_f_string_expr(),
        }
    }

    fn absorb(&mut self, inner: Scope<'a>) {
        self.captured.extend(inner.expects.iter().chain(&inner.captured).filter(|name| !inner.is_local(name)));
        self.set_inside.extend(inner.globals.iter().chain(&inner.set_inside));
        self.mutable.extend(inner.mutable.intersection(&inner.globals));
        self.modules.extend(inner.modules);
    }
}

impl<'a> Visitor<'a> for Scope<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                self.define(&function.name);
                self.absorb(Scope::of_function(function));
            }
            Stmt::ClassDef(class) => {
                self.define(&class.name);
                self.absorb(Scope::of(&class.body));
            }
            Stmt::Import(import) => {
                for alias in &import.names {
                    let root = alias.name.split('.').next().unwrap_or_default();
                    let (name, path) = alias.asname.as_ref().map_or((root, root), |name| (name, &alias.name));
                    if self.imports.insert(name, path.to_owned()).as_deref() != Some(path) {
                        self.define(name);
                    }
                    self.modules.insert(root);
                }
            }
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().filter(|_| import.level == 0);
                self.modules.extend(module.and_then(|module| module.split('.').next()));
                for alias in &import.names {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name).as_str();
                    self.define(name);
                    self.imports.extend(module.map(|module| (name, format!("{module}.{}", alias.name))));
                }
            }
            Stmt::Global(global) => self.globals.extend(global.names.iter().map(|name| name.as_str())),
            Stmt::Assign(assign) => {
                self.visit_expr(&assign.value);
                assign.targets.iter().for_each(|target| self.assign(target, &assign.value));
            }
            Stmt::AnnAssign(assign) if let Some(value) = &assign.value => {
                self.visit_expr(value);
                self.assign(&assign.target, value);
            }
            Stmt::AugAssign(assign) if let Some(name) = name_of(&assign.target) => {
                self.read(name);
                self.visit_expr(&assign.value);
                self.bind(name);
            }
            _ => {
                self.returns_value |= statement.as_return_stmt().is_some_and(|statement| statement.value.is_some());
                visitor::walk_stmt(self, statement);
            }
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if name.ctx.is_load() => self.read(&name.id),
            Expr::Name(name) => {
                self.bind(&name.id);
                self.mutable.insert(&name.id);
            }
            Expr::Lambda(_) | Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => {
                let mut inner = Scope::default();
                visitor::walk_expr(&mut inner, expr);
                self.absorb(inner);
            }
            _ => visitor::walk_expr(self, expr),
        }
    }

    fn visit_parameter(&mut self, parameter: &'a Parameter) {
        self.bind(&parameter.name);
        if !matches!(parameter.annotation().and_then(name_of), Some("int" | "float" | "str")) {
            self.mutable.insert(&parameter.name);
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name));
        visitor::walk_except_handler(self, handler);
    }
}

fn is_list(value: &Expr) -> bool {
    match value {
        Expr::Call(call) => match &*call.func {
            Expr::Attribute(method) => matches!(method.attr.as_str(), "split" | "splitlines" | "readlines"),
            function => matches!(name_of(function), Some("list" | "sorted")),
        },
        Expr::BinOp(operation) => operation.left.is_list_expr(),
        _ => value.is_list_expr() || value.is_list_comp_expr(),
    }
}

pub fn is_builtin(name: &str) -> bool {
    include_str!("builtins.txt").split_whitespace().any(|builtin| builtin == name)
}

pub fn is_standard_module(name: &str) -> bool {
    name.starts_with('_') || include_str!("standard_modules.txt").split_whitespace().any(|module| module == name)
}
