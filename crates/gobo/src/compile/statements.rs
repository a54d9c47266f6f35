//! Statements to stacks of blocks.

use std::rc::Rc;

use greenflag_sb3::catalogue;
use greenflag_sb3::tree::{Block, Operand};

use super::blocks::{branch, conditional, filled, set_variable};
use super::data::Data;
use super::expressions::{binary, item, list_block};
use super::target::Compiler;
use crate::syntax::ast::{Expr, ExprKind, Name, Place, Statement, StatementKind};

impl<'a> Compiler<'a, '_, '_> {
    /// The blocks that `compile` adds, kept off the current stack.
    pub fn apart<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> (Vec<Block>, T) {
        let outer = std::mem::take(&mut self.stack);
        let result = compile(self);
        (std::mem::replace(&mut self.stack, outer), result)
    }

    pub fn body(&mut self, statements: &[Statement<'a>]) -> Vec<Block> {
        let compile = |compiler: &mut Self| {
            let mut end = None;
            for (statement, next) in statements.iter().zip(1..) {
                compiler.temporaries.clear();
                compiler.statement(statement);
                if let Some(next) = statements.get(next).filter(|_| end.is_none() && compiler.ends_stack(statement)) {
                    compiler.report.warning(next.span, "this can never run, and is left out");
                    end = Some(compiler.stack.len());
                }
            }
            compiler.stack.truncate(end.unwrap_or(usize::MAX));
        };
        self.apart(compile).0
    }

    /// A block from the side file had something below it in the original, whatever it is.
    fn ends_stack(&self, statement: &Statement) -> bool {
        let is_foreign = match &statement.kind {
            StatementKind::Call(name, _) => self.extras.blocks.contains_key(name.text),
            StatementKind::If(..) | StatementKind::Repeat(..) => true,
            _ => false,
        };
        !is_foreign && self.stack.last().is_some_and(catalogue::ends_stack)
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        let block = match &statement.kind {
            StatementKind::Call(name, arguments) => return self.call_statement(*name, arguments),
            StatementKind::Assign(place, operator, value) => return self.assign(place, *operator, value),
            StatementKind::Add(value, list) => return self.add(value, *list, None),
            StatementKind::Insert(value, list, index) => return self.add(value, *list, Some(index)),
            StatementKind::Delete(list, index) => return self.delete(*list, index.as_ref()),
            &StatementKind::Monitor { name, visible } => return self.monitor(name, visible),
            StatementKind::Return(value) => self.give_result(value),
            StatementKind::If(head, then, otherwise)
                if let Some(block) = self.foreign_c_block(head, then, otherwise) =>
            {
                block
            }
            StatementKind::Repeat(head, body) if let Some(block) = self.foreign_c_block(head, body, &None) => block,
            StatementKind::If(condition, then, otherwise) => {
                branch(self.condition(condition), self.body(then), otherwise.as_ref().map(|body| self.body(body)))
            }
            StatementKind::Repeat(times, body) => {
                filled(Block::new("control_repeat"), [self.plain(times)]).with_stack("SUBSTACK", self.body(body))
            }
            StatementKind::Until(condition, body) => self.until(condition, body),
            StatementKind::Forever(body) => Block::new("control_forever").with_stack("SUBSTACK", self.body(body)),
        };
        self.stack.push(block);
    }

    fn foreign_c_block(
        &mut self,
        head: &Expr<'a>,
        first: &[Statement<'a>],
        second: &Option<Vec<Statement<'a>>>,
    ) -> Option<Block> {
        let ExprKind::Call(text, arguments) = &head.kind else { return None };
        let foreign = self.extras.blocks.get(*text).filter(|foreign| !foreign.stacks.is_empty())?;
        let block = self.foreign(Name { text, span: head.span }, foreign, arguments);
        let bodies = [first].into_iter().chain(second.as_deref());
        Some(
            foreign
                .stacks
                .iter()
                .zip(bodies)
                .fold(block, |block, (name, body)| block.with_stack(name, self.body(body))),
        )
    }

    /// What the condition needs done first is done before the loop, and again at the end of each turn.
    fn until(&mut self, condition: &Expr<'a>, body: &[Statement<'a>]) -> Block {
        let (preparation, condition) = self.apart(|compiler| compiler.condition(condition));
        let mut body = self.body(body);
        if !body.last().is_some_and(catalogue::ends_stack) {
            body.extend_from_slice(&preparation);
        }
        self.stack.extend(preparation);
        let opcode = if body.is_empty() { "control_wait_until" } else { "control_repeat_until" };
        conditional(opcode, condition).with_stack("SUBSTACK", body)
    }

    fn give_result(&mut self, expr: &Expr<'a>) -> Block {
        let value = self.value(expr);
        if let Some(routine) = self.frame.routine.clone().filter(|routine| !routine.results.is_empty()) {
            let parts = self.columns(value, &routine.returns, expr.span);
            self.stack.extend(parts.into_iter().map(|(column, part)| set_variable(&routine.results[column], part)));
        } else {
            let advice = self.report.warning(expr.span, "only a function returns a value, so this one is lost");
            advice.help("use `stop_this_script;`, or make this a `func`");
        }
        Block::stop("this script")
    }

    fn assign(&mut self, place: &Place<'a>, operator: Option<&str>, expr: &Expr<'a>) {
        let index = place.index.as_ref().map(|index| self.plain(index));
        let value = self.value(expr);
        let Some(data) = self.data_of_kind(place.name, index.is_some()) else { return };
        let parts = match place.field {
            Some(field) => {
                let Some(column) = self.column(&data.shape, field) else { return };
                self.columns(value, &None, expr.span).into_iter().map(|(_, part)| (column, part)).collect()
            }
            None => self.columns(value, &data.shape, expr.span),
        };
        for (column, part) in parts {
            let target = &data.columns[column];
            self.stack.push(match (&index, operator) {
                (None, None) => set_variable(target, part),
                (None, Some("+")) => {
                    filled(Block::new("data_changevariableby").with_reference("VARIABLE", target.clone()), [part])
                }
                (None, Some(sign)) => set_variable(target, binary(sign, data.reporter(column), part)),
                (Some(index), _) => {
                    let part =
                        operator.into_iter().fold(part, |part, sign| binary(sign, item(target, index.clone()), part));
                    filled(list_block("data_replaceitemoflist", target), [index.clone(), part])
                }
            });
        }
    }

    fn add(&mut self, expr: &Expr<'a>, name: Name, index: Option<&Expr<'a>>) {
        let index = index.map(|index| self.plain(index));
        let value = self.value(expr);
        let Some(list) = self.data_of_kind(name, true) else { return };
        for (column, part) in self.columns(value, &list.shape, expr.span) {
            self.stack.push(match &index {
                Some(index) => filled(list_block("data_insertatlist", &list.columns[column]), [part, index.clone()]),
                None => filled(list_block("data_addtolist", &list.columns[column]), [part]),
            });
        }
    }

    fn delete(&mut self, name: Name, index: Option<&Expr<'a>>) {
        let index: Option<Operand> = index.map(|index| self.plain(index));
        let Some(list) = self.data_of_kind(name, true).filter(|it| self.generate(it.columns.len(), name.span)) else {
            return;
        };
        self.stack.extend(list.columns.iter().map(|column| match &index {
            Some(index) => filled(list_block("data_deleteoflist", column), [index.clone()]),
            None => list_block("data_deletealloflist", column),
        }));
    }

    fn monitor(&mut self, name: Name, visible: bool) {
        let Some(data) = self.data(name).filter(|data| self.generate(data.columns.len(), name.span)) else { return };
        let opcode = match (visible, data.is_list) {
            (true, true) => "data_showlist",
            (true, false) => "data_showvariable",
            (false, true) => "data_hidelist",
            (false, false) => "data_hidevariable",
        };
        let block = |column: &_| Block::new(opcode).with_reference(data.field_name(), Clone::clone(column));
        self.stack.extend(data.columns.iter().map(block));
    }

    fn data_of_kind(&mut self, name: Name, is_list: bool) -> Option<Rc<Data<'a>>> {
        let data = self.data(name)?;
        if data.is_list == is_list {
            return Some(data);
        }
        let Name { text, span } = name;
        let (title, help) = match is_list {
            true => ("is a variable, not a list", format!("declare a list with `list {text};`")),
            false => ("is a list, not a variable", format!("set an item with `{text}[1] = …;`, or `add … to {text};`")),
        };
        self.report.error(span, format!("`{text}` {title}")).help(help);
        None
    }
}
