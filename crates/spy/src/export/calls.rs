//! Calls of the program's functions, and of Python's own.

use std::collections::{HashMap, HashSet};

use ruff_python_ast::{CmpOp, Expr, ExprCall, Operator, StmtFunctionDef};
use ruff_text_size::Ranged;

use super::{
    Compiler, Instance, Outcome,
    types::{Type, Value},
};
use crate::syntax::{self, name_of};

const MAX_INSTANCES: usize = 2000;

impl<'a> Compiler<'a> {
    pub(super) fn call(&mut self, call: &'a ExprCall) -> Outcome<Value> {
        let own = name_of(&call.func)
            .filter(|name| !self.frame.scope.is_local(name))
            .and_then(|name| self.functions.get(name));
        if let Some(&(definition, _)) = own {
            return self.own_function(definition, call);
        }
        match (self.library_name(&call.func).as_deref(), &*call.func) {
            (Some("print"), _) => self.print(call),
            _ if !call.arguments.keywords.is_empty() => self.unsupported(call),
            (Some(name), _) if let Some(command) = name.strip_prefix("turtle.") => self.turtle(command, call),
            (Some(name), _) => self.library(name, call),
            (None, Expr::Attribute(method)) if self.is_list(&method.value) => {
                let list = self.list(&method.value)?;
                self.list_method(&list, &method.attr, call)
            }
            (None, Expr::Attribute(method)) => {
                let text = self.string(&method.value)?;
                let text = self.hold(text);
                self.text_method(text, &method.attr, call)
            }
            _ => self.unsupported(call),
        }
    }

    /// Whether running the function `from` can lead to a call of `to`.
    pub(super) fn reaches(&self, from: &str, to: &str) -> bool {
        let (mut seen, mut unvisited) = (HashSet::new(), vec![from]);
        while let Some(name) = unvisited.pop() {
            let used = self.functions.get(name).into_iter().flat_map(|(_, scope)| scope.expects.iter().copied());
            unvisited.extend(used.filter(|&name| seen.insert(name)));
        }
        seen.contains(to)
    }

    fn own_function(&mut self, definition: &'a StmtFunctionDef, call: &'a ExprCall) -> Outcome<Value> {
        let parameters = &definition.parameters.args;
        let named =
            call.arguments.keywords.iter().map(|keyword| (keyword.arg.as_deref().unwrap_or_default(), &keyword.value));
        let mut given: Vec<_> =
            parameters.iter().map(|it| it.name().as_str()).zip(&call.arguments.args).chain(named).collect();
        let missing = parameters.iter().filter(|it| given.iter().all(|(name, _)| *name != it.name().as_str()));
        given.extend(missing.filter_map(|it| Some((it.name().as_str(), it.default()?))).collect::<Vec<_>>());
        let is_given = |name: &str| given.iter().any(|(given, _)| *given == name);
        if given.len() != parameters.len()
            || call.arguments.len() > given.len()
            || !parameters.iter().all(|it| is_given(it.name()))
        {
            return Err(format!("the arguments do not fit `{}`", definition.name));
        }
        let last_effect = given.iter().rposition(|(_, expr)| self.has_effects(expr)).unwrap_or(0);
        let (mut lists, mut values) = (HashMap::new(), HashMap::new());
        for (index, (parameter, expr)) in given.into_iter().enumerate() {
            if self.is_list(expr) {
                lists.insert(parameter, self.list(expr)?);
            } else {
                let value = self.value(expr)?;
                values.insert(parameter, if index < last_effect { self.hold(value) } else { value });
            }
        }
        let known = |it: &&Instance| it.definition.is_some_and(|it| it.range() == definition.range());
        let name = match self.instances.iter().filter(known).find(|it| it.lists == lists) {
            Some(instance) => instance.name.clone(),
            None if self.instances.len() >= MAX_INSTANCES => {
                return Err("the program needs too many custom blocks".into());
            }
            None => {
                let used = parameters
                    .iter()
                    .filter_map(|it| Some(format!(" with {} as {}", lists.get(it.name().as_str())?, it.name())));
                let name = format!("do {}{}", definition.name, used.collect::<String>());
                self.instances.push(Instance { definition: Some(definition), name: name.clone(), lists });
                name
            }
        };
        let mut block = name.clone();
        for parameter in parameters.iter().map(|it| it.name().as_str()) {
            if let Some(value) = values.remove(parameter) {
                block += &format!(" {}", self.stored(value, &format!("{name}.{parameter} argument")));
            }
        }
        let saved = self.live_variables(definition);
        saved.iter().for_each(|variable| self.emit(format!("add ({variable} :: variables) to [py.stack v]")));
        self.emit(block);
        for variable in saved.iter().rev() {
            self.set(variable, "(item (length of [py.stack v]) of [py.stack v])");
            self.emit("delete (length of [py.stack v]) of [py.stack v]");
        }
        let returns_value = self.functions[definition.name.as_str()].1.returns_value;
        Ok(if returns_value {
            self.hold(Value::variable("py.result", self.type_of(&format!("{name} result"))))
        } else {
            Value::none()
        })
    }

    /// The variables that a call of `callee` could overwrite by coming back into the current function.
    fn live_variables(&self, callee: &StmtFunctionDef) -> Vec<String> {
        if !self.frame.instance.definition.is_some_and(|caller| self.reaches(&callee.name, &caller.name)) {
            return Vec::new();
        }
        let locals =
            self.frame.scope.names.iter().filter(|name| self.frame.scope.is_local(name) && !self.is_argument(name));
        let temporaries = (1..=self.frame.temporaries).map(|number| self.temporary_name(number));
        locals.map(|name| self.qualified(name)).chain(temporaries).collect()
    }

    fn print(&mut self, call: &'a ExprCall) -> Outcome<Value> {
        let (mut separator, mut end) = (Value::text(" "), None);
        let shown = |this: &mut Self, expr: &'a Expr| match expr {
            Expr::StringLiteral(literal) => Ok(Value::text(literal.value.to_str())),
            _ => this.shown(expr),
        };
        let arguments: Vec<_> = call.arguments.args.iter().collect();
        let lists_first = arguments.iter().position(|it| it.is_name_expr() && self.is_list(it));
        if lists_first.is_some_and(|first| arguments[first..].iter().any(|it| self.has_effects(it))) {
            return Err("a later argument might change the list that is printed. Print it on its own".into());
        }
        let texts = self.sequence(&arguments, shown)?;
        for keyword in &call.arguments.keywords {
            match keyword.arg.as_deref() {
                Some("sep") if !self.has_effects(&keyword.value) => separator = self.string(&keyword.value)?,
                Some("end") if !self.has_effects(&keyword.value) => end = Some(self.string(&keyword.value)?),
                Some("flush") if keyword.value.is_literal_expr() => {}
                _ => return self.unsupported(keyword),
            }
        }
        let mut parts: Vec<_> = texts.into_iter().flat_map(|text| [separator.clone(), text]).skip(1).collect();
        let block = if end.is_some() { "write" } else { "print" };
        parts.extend(end);
        self.emit(format!("py {block} {}", Value::joined(&parts)));
        Ok(Value::none())
    }

    fn library(&mut self, name: &str, call: &'a ExprCall) -> Outcome<Value> {
        use Type::{Float, Int, Number, Text};
        let line = self.line();
        Ok(match (name, &call.arguments.args[..]) {
            ("input", []) => self.runtime("input []".into(), Text),
            ("input" | "ask", [prompt]) => {
                let prompt = self.shown(prompt)?;
                let prompt = if name == "ask" { Value::joined(&[prompt, Value::text(" ")]) } else { prompt };
                self.runtime(format!("input {prompt}"), Text)
            }
            ("str", [value]) => self.shown(value)?,
            ("bool", [value]) => Value::condition(self.condition(value)?),
            ("int" | "float", [value]) => {
                let (value, kind) = (self.value(value)?, if name == "int" { Int } else { Float });
                match value.kind {
                    Text => self.runtime(format!("read {name} {value} {line}"), kind),
                    Int if kind == Int => value,
                    given if given.is_numeric() && kind == Int => self.runtime(format!("truncate {value} {line}"), Int),
                    given if given.is_numeric() => Value { kind, ..value },
                    given => return given.mismatch("a number or text"),
                }
            }
            ("len", [list]) if self.is_list(list) => Value::new(format!("(length of [{} v])", self.list(list)?), Int),
            ("len", [text]) => Value::new(format!("(length of {})", self.letters(text)?), Int),
            ("abs", [value]) => {
                let value = self.number(value)?;
                let value = self.simple(value);
                let code = format!("([abs v] of {value})");
                if value.kind == Number {
                    self.runtime(format!("number {code} {value} {line}"), Number)
                } else {
                    Value::new(code, value.kind)
                }
            }
            ("round", [value]) => {
                self.number(value).map(|value| self.runtime(format!("scaled {value} (0) {line}"), Int))?
            }
            ("round", [value, places]) if let Some(places @ 0..=15) = syntax::integer(places) => {
                let value = self.number(value)?;
                let value = self.simple(value);
                let rounded = self.runtime(format!("rounded {value} ({places}) {line}"), value.kind);
                if value.kind == Number {
                    self.runtime(format!("number {rounded} {value} {line}"), Number)
                } else {
                    rounded
                }
            }
            ("sum", [items]) => {
                let walk = self.walk(items)?;
                self.fold(
                    &format!("{} sum {:?}", self.frame.instance.name, call.range()),
                    walk,
                    Value::int(0),
                    |this, total, item| this.arithmetic(total, Operator::Add, item),
                )?
            }
            ("min" | "max", arguments @ [_, ..]) => self.extreme(name, arguments)?,
            ("ord", [letter]) => self.string(letter).map(|letter| self.runtime(format!("ord {letter} {line}"), Int))?,
            ("chr", [code]) => self.int(code).map(|code| self.runtime(format!("chr {code} {line}"), Text))?,
            ("math.sqrt", [value]) => {
                self.number(value).map(|value| self.runtime(format!("square root {value} {line}"), Float))?
            }
            ("math.floor" | "math.ceil", [value]) => {
                let (value, function) = (self.number(value)?, if name == "math.ceil" { "ceiling" } else { "floor" });
                self.runtime(format!("whole ([{function} v] of {value}) {line}"), Int)
            }
            ("random.random", []) => self.hold(Value::new("(pick random (0.0) to (1.0))", Float)),
            ("random.randint" | "random.randrange", arguments @ ([_, _] | [_]))
                if arguments.len() == 2 || name.ends_with("range") =>
            {
                let mut bounds = self.sequence(&arguments.iter().collect::<Vec<_>>(), Self::int)?;
                let high = bounds.remove(bounds.len() - 1);
                let high = if name.ends_with("range") { format!("({high} - (1))") } else { high.code };
                self.runtime(format!("random {} {high} {line}", bounds.pop().unwrap_or(Value::int(0))), Int)
            }
            ("random.choice", [items]) => {
                let list = self.list(items)?;
                let index = self.runtime(format!("random (1) (length of [{list} v]) {line}"), Int);
                self.item(&list, &index)
            }
            ("random.shuffle", [items]) => {
                self.list(items).map(|list| self.command(format!("py shuffle all in {list}")))?
            }
            ("time.sleep", [seconds]) => {
                self.number(seconds).map(|seconds| self.command(format!("wait {seconds} seconds")))?
            }
            ("exit" | "quit" | "sys.exit", code @ ([] | [_])) if code.iter().all(syntax::is_constant) => {
                self.command("py exit".into())
            }
            _ => return self.unsupported(call),
        })
    }

    pub(super) fn command(&mut self, block: String) -> Value {
        self.emit(block);
        Value::none()
    }

    fn extreme(&mut self, name: &str, arguments: &'a [Expr]) -> Outcome<Value> {
        let key = format!("{} extreme {:?}", self.frame.instance.name, arguments[0].start());
        let better = |this: &mut Self, best: Value, item: Value| {
            let (item, result) = (this.stored(item, &key), this.temporary());
            let (item, best) = (this.simple(item), this.stored(best, &key));
            let wins = this.compare(item.clone(), if name == "max" { CmpOp::Gt } else { CmpOp::Lt }, best.clone())?;
            this.emit(format!("if {wins} then\nset [{result} v] to {item}\nelse\nset [{result} v] to {best}\nend"));
            Ok(Value::variable(&result, this.type_of(&key)))
        };
        if let [items] = arguments {
            let list = self.list(items)?;
            let first = self.checked_index(&list, &Value::int(0));
            let walk = self.walk_list(&list);
            return self.fold(&key, walk, self.item(&list, &first), better);
        }
        let mut values = self.sequence(&arguments.iter().collect::<Vec<_>>(), Self::value)?;
        let first = values.remove(0);
        values.into_iter().try_fold(first, |best, item| better(self, best, item))
    }

    fn text_method(&mut self, text: Value, method: &str, call: &'a ExprCall) -> Outcome<Value> {
        Ok(match (method, &call.arguments.args[..]) {
            ("upper" | "lower", []) => {
                self.runtime(format!("change case {text} [{method}] {}", self.line()), Type::Text)
            }
            ("strip", []) => self.runtime(format!("strip {text}"), Type::Text),
            ("isdigit", []) => {
                Value::condition(format!("<{} = (1)>", self.runtime(format!("digits {text}"), Type::Int)))
            }
            ("startswith", [start]) => {
                let start = self.string(start)?;
                Value::condition(format!("<{} = (1)>", self.runtime(format!("search {text} {start}"), Type::Int)))
            }
            ("join", [items]) if self.is_list(items) => {
                let list = self.list(items)?;
                match self.type_of(&format!("{list} item")) {
                    kind if kind.is(Type::Text) => self.join_items(&list, text, false)?,
                    kind => return kind.mismatch("text"),
                }
            }
            _ => return self.unsupported(call),
        })
    }
}
