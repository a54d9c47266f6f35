//! Python's lists as Scratch's, which have names and are not values.

use ruff_python_ast::{Expr, ExprCall, ExprSubscript, Operator, helpers::any_over_expr};
use ruff_text_size::Ranged;

use super::{
    Compiler, Outcome,
    types::{Type, Value},
};
use crate::syntax::{self, name_of};

/// The blocks that go through a range, a list or text.
pub struct Walk {
    pub has_more: String,
    pub item: Value,
    pub advance: String,
}

impl<'a> Compiler<'a> {
    pub(super) fn is_list(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Name(name) => self.lists.contains(&self.qualified(&name.id)),
            Expr::BinOp(operation) => self.is_list(&operation.left),
            Expr::Call(call) => match &*call.func {
                Expr::Attribute(method) => method.attr.as_str() == "split",
                Expr::Name(name) if self.functions.contains_key(&*name.id) => {
                    self.lists.contains(&format!("{} result", name.id))
                }
                function => matches!(self.library_name(function).as_deref(), Some("list" | "sorted")),
            },
            _ => expr.is_list_expr(),
        }
    }

    pub(super) fn declare_list(&mut self, list: &str) -> Outcome<()> {
        self.has_learned |= self.lists.insert(list.to_owned());
        match self.frame.instance.definition {
            Some(function) if self.reaches(&function.name, &function.name) => {
                Err("a recursive function cannot make lists, since all its calls would share them".into())
            }
            _ => Ok(()),
        }
    }

    /// The Scratch list that holds the items of `expr`.
    pub(super) fn list(&mut self, expr: &'a Expr) -> Outcome<String> {
        match name_of(expr) {
            Some(name) if self.is_list(expr) => Ok(self.qualified(name)),
            _ if self.is_list(expr) || expr.is_tuple_expr() => {
                let list = format!("{} at {:?}", self.temporary_name(0), expr.range());
                self.build(&list, expr).map(|()| list)
            }
            _ => self.value(expr)?.kind.mismatch("a list"),
        }
    }

    pub(super) fn assign_list(&mut self, name: &'a str, value: &'a Expr) -> Outcome<()> {
        let list = self.qualified(name);
        if value.is_name_expr() || self.frame.instance.lists.values().any(|given| *given == list) {
            self.has_learned |= self.lists.insert(list);
            return Err("two names cannot share a list in Scratch. For a copy, use list(…)".into());
        }
        if self.has_effects(value) || any_over_expr(value, |part: &Expr| name_of(part) == Some(name)) {
            let source = self.list(value)?;
            self.declare_list(&list)?;
            self.copy(&source, &list);
            return Ok(());
        }
        self.build(&list, value)
    }

    pub(super) fn give_list(&mut self, value: &'a Expr) -> Outcome<()> {
        let is_own = |name: &str| self.frame.scope.is_local(name) && !self.frame.instance.lists.contains_key(name);
        let Some(function) = self.frame.instance.definition.filter(|_| name_of(value).is_none_or(is_own)) else {
            return Err("a function can return only a list that it made".into());
        };
        let (source, result) = (self.list(value)?, format!("{} result", function.name));
        self.declare_list(&result)?;
        self.copy(&source, &result);
        Ok(())
    }

    fn build(&mut self, list: &str, expr: &'a Expr) -> Outcome<()> {
        self.declare_list(list)?;
        self.emit(format!("delete all of [{list} v]"));
        match expr {
            Expr::List(_) | Expr::Tuple(_) => {
                let items = expr.as_list_expr().map(|it| &it.elts).or(expr.as_tuple_expr().map(|it| &it.elts));
                items.into_iter().flatten().try_for_each(|item| self.value(item).map(|item| self.append(list, item)))
            }
            Expr::BinOp(sum) if sum.op == Operator::Add && self.is_list(&sum.right) => {
                [&sum.left, &sum.right].into_iter().try_for_each(|part| self.extend(list, part))
            }
            Expr::BinOp(product) if product.op == Operator::Mult => {
                let (source, times) = (self.list(&product.left)?, self.int(&product.right)?);
                self.emit(format!("repeat {times}"));
                let walk = self.walk_list(&source);
                self.pour(list, walk);
                self.emit("end");
                Ok(())
            }
            Expr::Call(call) => self.build_from_call(list, call),
            _ => self.unsupported(expr),
        }
    }

    fn build_from_call(&mut self, list: &str, call: &'a ExprCall) -> Outcome<()> {
        match (&*call.func, &call.arguments.args[..]) {
            (Expr::Name(name), _) if self.functions.contains_key(&*name.id) => {
                if self.call(call)?.kind != Type::Unknown {
                    return Err(format!("`{}` does not always return a list", name.id));
                }
                self.copy(&format!("{} result", name.id), list);
                Ok(())
            }
            _ if !call.arguments.keywords.is_empty() => self.unsupported(call),
            (Expr::Attribute(method), [] | [_]) => {
                let text = self.string(&method.value)?;
                let text = self.hold(text);
                let separator = call.arguments.args.first().map_or(Ok(Value::text("")), |it| self.string(it))?;
                self.widen(&format!("{list} item"), Type::Text);
                self.emit(format!("py split into {list} {text} {separator}"));
                Ok(())
            }
            (Expr::Name(name), [source]) => {
                self.extend(list, source)?;
                if name.id == "sorted" { self.sort(list) } else { Ok(()) }
            }
            (Expr::Name(name), []) if name.id == "list" => Ok(()),
            _ => self.unsupported(call),
        }
    }

    fn append(&mut self, list: &str, item: Value) {
        let item = self.stored(item, &format!("{list} item"));
        self.emit(format!("py add to {list} {item} {}", self.line()));
    }

    fn extend(&mut self, list: &str, source: &'a Expr) -> Outcome<()> {
        self.walk(source).map(|walk| self.pour(list, walk))
    }

    fn copy(&mut self, source: &str, list: &str) {
        self.emit(format!("delete all of [{list} v]"));
        let walk = self.walk_list(source);
        self.pour(list, walk);
    }

    fn pour(&mut self, list: &str, walk: Walk) {
        self.emit(format!("repeat until {}", super::operators::not(&walk.has_more)));
        self.append(list, walk.item);
        self.emit(walk.advance + "\nend");
    }

    pub(super) fn walk(&mut self, expr: &'a Expr) -> Outcome<Walk> {
        let range = expr.as_call_expr().filter(|call| self.library_name(&call.func).as_deref() == Some("range"));
        if let Some(range) = range {
            let (bounds, step) = match &range.arguments.args[..] {
                [first, end, step] => (vec![first, end], syntax::integer(step).filter(|&step| step != 0)),
                bounds @ ([_] | [_, _]) => (bounds.iter().collect(), Some(1)),
                _ => return self.unsupported(range),
            };
            let step = step.ok_or("the step of a range must be written as a number")?;
            let mut bounds = self.sequence(&bounds, Self::int)?;
            let end = self.hold(bounds.remove(bounds.len() - 1));
            let (counter, advance) = self.counter(&bounds.pop().unwrap_or(Value::int(0)), step);
            return Ok(Walk {
                has_more: format!("<{counter} {} {end}>", if step > 0 { '<' } else { '>' }),
                item: counter,
                advance,
            });
        }
        if self.is_list(expr) || expr.is_tuple_expr() {
            return self.list(expr).map(|list| self.walk_list(&list));
        }
        let text = self.letters(expr)?;
        let text = self.hold(text);
        let (counter, advance) = self.counter(&Value::int(1), 1);
        let item = Value::new(format!("(letter {counter} of {text})"), Type::Text);
        Ok(Walk { has_more: format!("<not <{counter} > (length of {text})>>"), item, advance })
    }

    pub(super) fn walk_list(&mut self, list: &str) -> Walk {
        let (counter, advance) = self.counter(&Value::int(1), 1);
        Walk {
            has_more: format!("<not <{counter} > (length of [{list} v])>>"),
            item: self.item(list, &counter),
            advance,
        }
    }

    fn counter(&mut self, start: &Value, step: i64) -> (Value, String) {
        let counter = self.temporary();
        self.set(&counter, &start.code);
        (Value::variable(&counter, Type::Int), format!("change [{counter} v] by ({step})"))
    }

    pub(super) fn item(&self, list: &str, index: &Value) -> Value {
        Value::new(format!("(item {index} of [{list} v])"), self.type_of(&format!("{list} item")))
    }

    /// The list and the position in it, counted from 1, of `list[index]`.
    pub(super) fn place(&mut self, item: &'a ExprSubscript) -> Outcome<(String, Value)> {
        if item.slice.is_slice_expr() {
            return self.unsupported(item);
        }
        let (list, index) = (self.list(&item.value)?, self.int(&item.slice)?);
        let index = self.checked_index(&list, &index);
        Ok((list, index))
    }

    pub(super) fn checked_index(&mut self, list: &str, index: &Value) -> Value {
        self.runtime(format!("index {index} (length of [{list} v]) {}", self.line()), Type::Int)
    }

    /// Where `item` first is, counted from 1, or else 0.
    pub(super) fn position(&mut self, list: &str, item: Value) -> Outcome<Value> {
        match self.type_of(&format!("{list} item")).join(item.kind) {
            Type::Text => Ok(self.runtime(format!("find text in {list} {item}"), Type::Int)),
            kind if kind.is_numeric() => Ok(Value::new(format!("(item # of {item} in [{list} v])"), Type::Int)),
            kind => kind.mismatch("numbers or text"),
        }
    }

    fn sort(&mut self, list: &str) -> Outcome<()> {
        match self.type_of(&format!("{list} item")) {
            Type::Text => self.emit(format!("py sort text in {list} {}", self.line())),
            kind if kind.is_numeric() => self.emit(format!("py sort numbers in {list}")),
            kind => return kind.mismatch("numbers or text"),
        }
        Ok(())
    }

    /// Combines the items from left to right into a variable that starts as `start`, and has its type under `key`.
    pub(super) fn fold(
        &mut self,
        key: &str,
        walk: Walk,
        start: Value,
        combine: impl Fn(&mut Self, Value, Value) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let variable = self.temporary();
        let start = self.stored(start, key);
        self.set(&variable, &start.code);
        self.emit(format!("repeat until {}", super::operators::not(&walk.has_more)));
        let next = combine(self, Value::variable(&variable, self.type_of(key)), walk.item)?;
        let next = self.stored(next, key);
        self.set(&variable, &next.code);
        self.emit(walk.advance + "\nend");
        Ok(Value::variable(&variable, self.type_of(key)))
    }

    /// The items' text, with `separator` between.
    pub(super) fn join_items(&mut self, list: &str, separator: Value, quotes: bool) -> Outcome<Value> {
        let walk = self.walk_list(list);
        let all = self.fold("joined text", walk, Value::text(""), |this, so_far, item| {
            let item = match item.kind {
                Type::Text if quotes => this.runtime(format!("quoted {item}"), Type::Text),
                Type::Any => return item.kind.mismatch("items of one type"),
                _ => this.text(item),
            };
            Ok(Value::joined(&[so_far, separator.clone(), item]))
        })?;
        Ok(self.runtime(format!("slice {all} (length of {separator}) (length of {all})"), Type::Text))
    }

    pub(super) fn list_text(&mut self, expr: &'a Expr) -> Outcome<Value> {
        let list = self.list(expr)?;
        Ok(Value::joined(&[Value::text("["), self.join_items(&list, Value::text(", "), true)?, Value::text("]")]))
    }

    pub(super) fn list_method(&mut self, list: &str, method: &str, call: &'a ExprCall) -> Outcome<Value> {
        match (method, &call.arguments.args[..]) {
            ("append", [item]) => self.value(item).map(|item| self.append(list, item))?,
            ("insert", [index, item]) => {
                let index = self.int(index)?;
                let (index, item) = (self.hold(index), self.value(item)?);
                let item = self.stored(item, &format!("{list} item"));
                self.emit(format!("py insert into {list} {item} {index} {}", self.line()));
            }
            ("pop", arguments @ ([] | [_])) => {
                let index = arguments.first().map_or(Ok(Value::int(-1)), |index| self.int(index))?;
                let index = self.checked_index(list, &index);
                let item = self.hold(self.item(list, &index));
                self.emit(format!("delete {index} of [{list} v]"));
                return Ok(item);
            }
            ("remove" | "index", [item]) => {
                let item = self.value(item)?;
                let position = self.position(list, item)?;
                let position = self.hold(position);
                self.emit(format!("if <{position} = (0)> then\npy fail [ValueError] {}\nend", self.line()));
                if method == "index" {
                    return Ok(Value::new(format!("({position} - (1))"), Type::Int));
                }
                self.emit(format!("delete {position} of [{list} v]"));
            }
            ("clear", []) => self.emit(format!("delete all of [{list} v]")),
            ("reverse", []) => self.emit(format!("py reverse all in {list}")),
            ("sort", []) => self.sort(list)?,
            _ => return self.unsupported(call),
        }
        Ok(Value::none())
    }
}
