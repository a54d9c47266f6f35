//! Assignments, branches, loops and function bodies.

use ruff_python_ast::{ElifElseClause, Expr, Stmt, StmtFor};
use ruff_text_size::Ranged;

use super::{
    Compiler, Frame, Instance, Outcome,
    types::{Type, Value},
};
use crate::{
    import::names::Scope,
    syntax::{self, name_of},
};

const MODULES: [&str; 5] = ["math", "random", "sys", "time", "turtle"];

impl<'a> Compiler<'a> {
    pub(super) fn function(&mut self, instance: Instance<'a>) {
        let Some(definition) = instance.definition else { return };
        let name = instance.name.clone();
        self.frame = Frame { instance, scope: Scope::of_function(definition), ..Frame::default() };
        let all = definition.parameters.args.iter().map(|each| each.name().as_str());
        let parameters: Vec<_> = all.filter(|name| !self.frame.instance.lists.contains_key(name)).collect();
        self.emit(format!(
            "define {name}{} :: warp",
            parameters.iter().map(|name| format!(" ({name} argument)")).collect::<String>()
        ));
        for parameter in parameters {
            let variable = self.qualified(parameter);
            let kind = self.type_of(&format!("{variable} argument"));
            if !self.is_argument(parameter) {
                let value = self.stored(Value::new(format!("({parameter} argument)"), kind), &variable);
                self.set(&variable, &value.code);
            }
            self.frame.current.insert(variable, kind);
        }
        self.suite(&definition.body);
        if !always_returns(&definition.body) && self.frame.scope.returns_value {
            self.give(Value::none());
        }
    }

    /// Whether it is a parameter that is never set, and so needs no variable.
    pub(super) fn is_argument(&self, name: &str) -> bool {
        self.frame.instance.definition.is_some_and(|it| it.parameters.includes(name))
            && self.frame.scope.is_set_once(name)
    }

    fn give(&mut self, value: Value) {
        let value = self.stored(value, &format!("{} result", self.frame.instance.name));
        self.set("py.result", &value.code);
    }

    pub(super) fn suite(&mut self, body: &'a [Stmt]) {
        let mut guards = 0;
        for (index, statement) in body.iter().enumerate() {
            let (temporaries, enclosing) = (self.frame.temporaries, self.frame.enclosing.len());
            self.at = statement.start();
            if let Err(reason) = self.statement(statement) {
                self.refusals.insert(statement.start(), reason);
            }
            self.frame.temporaries = temporaries;
            self.frame.enclosing.truncate(enclosing);
            if matches!(statement, Stmt::Return(_) | Stmt::Break(_) | Stmt::Continue(_)) {
                break;
            }
            if let Some(jump) = self.frame.jump.as_ref().filter(|_| index + 1 < body.len() && jumps(statement)) {
                self.emit(format!("if <({jump} :: variables) = [run]> then"));
                guards += 1;
            }
        }
        (0..guards).for_each(|_| self.emit("end"));
    }

    fn statement(&mut self, statement: &'a Stmt) -> Outcome<()> {
        let is_top_level = self.frame.instance.definition.is_none() && self.frame.enclosing.is_empty();
        match statement {
            _ if syntax::is_docstring(statement) => {}
            Stmt::Pass(_) | Stmt::Global(_) => {}
            Stmt::Import(import) if import.names.iter().all(|alias| MODULES.contains(&alias.name.as_str())) => {}
            Stmt::ImportFrom(import) if import.module.as_deref().is_some_and(|module| MODULES.contains(&module)) => {}
            Stmt::FunctionDef(definition) if is_top_level => {
                let parameters = &definition.parameters;
                let is_plain = parameters.len() == parameters.args.len()
                    && definition.decorator_list.is_empty()
                    && !definition.is_async;
                let has_plain_defaults = parameters
                    .args
                    .iter()
                    .filter_map(|each| each.default())
                    .all(|it| it.is_literal_expr() || syntax::is_constant(it));
                if !(is_plain && has_plain_defaults && self.module.is_set_once(&definition.name)) {
                    return Err("a function must be defined once, with plain parameters and constant defaults".into());
                }
            }
            Stmt::Expr(statement) => drop(self.value(&statement.value)?),
            Stmt::Assign(assign) if let [target] = &assign.targets[..] => self.assignment(target, &assign.value)?,
            Stmt::AnnAssign(assign) if let Some(value) = &assign.value => self.assignment(&assign.target, value)?,
            Stmt::AugAssign(assign) if !self.has_effects(&assign.target) => {
                let [old, amount] = self.values([&assign.target, &assign.value])?;
                let new = self.arithmetic(old, assign.op, amount)?;
                self.assign(&assign.target, new)?;
            }
            Stmt::Delete(delete) if let [Expr::Subscript(item)] = &delete.targets[..] => {
                let (list, index) = self.place(item)?;
                self.emit(format!("delete {index} of [{list} v]"));
            }
            Stmt::Return(result) if self.frame.instance.definition.is_some() => {
                match result.value.as_deref() {
                    Some(list) if self.is_list(list) => self.give_list(list)?,
                    Some(value) => self.value(value).map(|value| self.give(value))?,
                    None if self.frame.scope.returns_value => self.give(Value::none()),
                    None => {}
                }
                self.emit("stop [this script v]");
            }
            Stmt::Break(_) | Stmt::Continue(_) if let Some(jump) = self.frame.jump.clone() => {
                self.set(&jump, if statement.is_break_stmt() { "[break]" } else { "[continue]" });
            }
            Stmt::If(branch) => {
                self.enter(statement);
                let outcome = self.branch(&branch.test, &branch.body, &branch.elif_else_clauses);
                self.merge(statement);
                outcome?;
            }
            Stmt::While(repeat) if repeat.orelse.is_empty() => {
                self.repeat(statement, &repeat.body, |this| this.condition(&repeat.test), |_| Ok(()))?;
            }
            Stmt::For(each) if each.orelse.is_empty() && !each.is_async => self.for_loop(statement, each)?,
            _ => return self.unsupported(statement),
        }
        Ok(())
    }

    fn assignment(&mut self, target: &'a Expr, value: &'a Expr) -> Outcome<()> {
        match (target, value) {
            (Expr::Tuple(targets), Expr::Tuple(values)) if targets.len() == values.len() => {
                let values = values
                    .iter()
                    .map(|value| self.value(value).map(|value| self.hold(value)))
                    .collect::<Outcome<Vec<_>>>()?;
                targets.iter().zip(values).try_for_each(|(target, value)| self.assign(target, value))
            }
            (Expr::Name(name), _) if self.makes_turtle(value) => self.name_turtle(&name.id, value),
            (Expr::Name(name), _) if self.is_list(value) => self.assign_list(&name.id, value),
            _ => {
                let value = self.value(value)?;
                let value = if self.has_effects(target) { self.hold(value) } else { value };
                self.assign(target, value)
            }
        }
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: Value) -> Outcome<()> {
        if let Expr::Subscript(item) = target {
            let (list, index) = self.place(item)?;
            let value = self.stored(value, &format!("{list} item"));
            self.emit(format!("replace item {index} of [{list} v] with {value}"));
            return Ok(());
        }
        let Some(name) = name_of(target) else { return self.unsupported(target) };
        let (variable, kind) = (self.qualified(name), value.kind);
        if self.lists.contains(&variable) {
            return Err(format!("`{name}` is a list elsewhere, and in Scratch it cannot be both"));
        }
        let value = self.stored(value, &variable);
        self.set(&variable, &value.code);
        for start in self.frame.enclosing.clone() {
            self.widen(&format!("{variable} in {start:?}"), kind);
        }
        if self.frame.scope.is_local(name) || !self.module.set_inside.contains(name) {
            self.frame.current.insert(variable, kind);
        }
        Ok(())
    }

    /// The variables that a statement sets, with the key for all that each may hold inside or after it.
    fn set_in(&self, statement: &'a Stmt) -> Vec<(String, String)> {
        let names = Scope::of(std::slice::from_ref(statement)).names.into_iter();
        let tracked = names.filter(|name| self.frame.scope.is_local(name) || !self.module.set_inside.contains(name));
        tracked
            .map(|name| self.qualified(name))
            .map(|variable| (format!("{variable} in {:?}", statement.start()), variable))
            .collect()
    }

    fn enter(&mut self, statement: &'a Stmt) {
        self.frame.enclosing.push(statement.start());
        for (key, variable) in self.set_in(statement) {
            self.widen(&key, self.frame.current.get(&variable).copied().unwrap_or_default());
        }
    }

    fn merge(&mut self, statement: &'a Stmt) {
        for (key, variable) in self.set_in(statement) {
            self.frame.current.insert(variable, self.type_of(&key));
        }
    }

    fn branch(&mut self, test: &'a Expr, body: &'a [Stmt], rest: &'a [ElifElseClause]) -> Outcome<()> {
        self.at = test.start();
        let condition = self.condition(test)?;
        let before = self.frame.current.clone();
        self.emit(format!("if {condition} then"));
        self.suite(body);
        if let [clause, rest @ ..] = rest {
            self.frame.current = before;
            self.emit("else");
            match &clause.test {
                Some(test) => self.branch(test, &clause.body, rest)?,
                None => self.suite(&clause.body),
            }
        }
        self.emit("end");
        Ok(())
    }

    /// A loop that does `step` and then `body` while `test` holds.
    fn repeat(
        &mut self,
        statement: &'a Stmt,
        body: &'a [Stmt],
        test: impl FnOnce(&mut Self) -> Outcome<String>,
        step: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        self.enter(statement);
        self.merge(statement);
        let jump = self.temporary();
        let start = self.frame.lines.len();
        let condition = test(self)?;
        let is_plain = self.frame.lines.len() == start && !body.iter().any(jumps);
        if is_plain {
            self.emit(format!("repeat until {}", super::operators::not(&condition)));
        } else {
            let run = format!("set [{jump} v] to [run]");
            self.frame.lines.insert(start, format!("{run}\nrepeat until <({jump} :: variables) = [break]>\n{run}"));
            self.emit(format!("if {condition} then"));
        }
        step(self)?;
        let outer = self.frame.jump.replace(jump.clone());
        self.suite(body);
        self.frame.jump = outer;
        self.emit(if is_plain { "end".to_owned() } else { format!("else\nset [{jump} v] to [break]\nend\nend") });
        self.merge(statement);
        Ok(())
    }

    fn for_loop(&mut self, statement: &'a Stmt, each: &'a StmtFor) -> Outcome<()> {
        if name_of(&each.iter).is_some_and(|name| self.is_list(&each.iter) && Scope::of(&each.body).is_local(name)) {
            return Err("the list is replaced inside the loop over it".into());
        }
        let walk = self.walk(&each.iter)?;
        let step = |this: &mut Self| {
            this.assign(&each.target, walk.item)?;
            this.emit(walk.advance);
            Ok(())
        };
        self.repeat(statement, &each.body, |_| Ok(walk.has_more), step)
    }
}

/// Whether it holds a `break` or `continue` for the loop around it.
fn jumps(statement: &Stmt) -> bool {
    match statement {
        Stmt::If(branch) => {
            branch.body.iter().chain(branch.elif_else_clauses.iter().flat_map(|it| &it.body)).any(jumps)
        }
        _ => statement.is_break_stmt() || statement.is_continue_stmt(),
    }
}

fn always_returns(body: &[Stmt]) -> bool {
    fn breaks(statement: &Stmt) -> bool {
        let inside =
            statement.as_if_stmt().map(|it| it.body.iter().chain(it.elif_else_clauses.iter().flat_map(|it| &it.body)));
        statement.is_break_stmt() || inside.into_iter().flatten().any(breaks)
    }
    body.iter().any(|statement| match statement {
        Stmt::If(branch) => {
            let clauses = &branch.elif_else_clauses;
            clauses.last().is_some_and(|last| last.test.is_none())
                && always_returns(&branch.body)
                && clauses.iter().all(|clause| always_returns(&clause.body))
        }
        Stmt::While(repeat) => {
            repeat.test.as_boolean_literal_expr().is_some_and(|it| it.value) && !repeat.body.iter().any(breaks)
        }
        _ => statement.is_return_stmt(),
    })
}

impl Type {
    pub(super) fn mismatch<T>(self, wanted: &str) -> Outcome<T> {
        Err(format!("this needs {wanted}, and is given {}", self.describe()))
    }
}
