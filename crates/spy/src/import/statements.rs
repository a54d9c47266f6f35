//! Statements to stack blocks, with their comments.

use ruff_python_ast::{ElifElseClause, ExceptHandler, Expr, Operator, Stmt, StmtAugAssign, StmtFor, StmtTry, StmtWith};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{
    Importer, MAX_REACH,
    pattern::{self, Position, STATEMENTS},
    reach,
};
use crate::{
    catalogue::Kind,
    model::{Block, Input},
    syntax::{self, name_of},
};

/// ScratchPy Studio indents each `elif` further, and Python allows 100 levels.
const MAX_CLAUSES: usize = 60;

/// Where the importer was, so that it can give up on a statement and keep it as Python.
pub(super) struct Mark<'a>(&'a [TextRange], [usize; 3]);

impl<'a> Importer<'a> {
    pub(super) fn mark(&self) -> Mark<'a> {
        Mark(
            self.source.comments,
            [self.report.statements, self.report.python_lines.len(), self.report.python_expressions],
        )
    }

    pub(super) fn rewind(&mut self, Mark(comments, [statements, chunks, expressions]): Mark<'a>) {
        self.source.comments = comments;
        (self.report.statements, self.report.python_expressions) = (statements, expressions);
        self.report.python_lines.truncate(chunks);
    }

    /// The blocks of an indented suite. Comments after it belong to it while they are indented as far.
    pub(super) fn suite(&mut self, body: &'a [Stmt], next: TextSize) -> Vec<Block> {
        let mut blocks = Vec::new();
        for (index, statement) in body.iter().enumerate() {
            self.comments_before(statement.start(), &mut blocks);
            blocks.extend(self.statement(statement, body.get(index + 1).map_or(next, Ranged::start)));
        }
        let margin = self.source.indentation(body[0].start()).len();
        while let Some(comment) = self.source.take_comment(|source, comment| {
            comment.start() < next && margin > 0 && source.indentation(comment.start()).len() >= margin
        }) {
            blocks.push(self.comment(comment));
        }
        blocks
    }

    pub(super) fn comments_before(&mut self, end: TextSize, blocks: &mut Vec<Block>) {
        while let Some(comment) = self.source.take_comment(|_, comment| comment.start() < end) {
            blocks.push(self.comment(comment));
        }
    }

    fn comment(&self, range: TextRange) -> Block {
        let text = &self.source.of(range)[1..];
        let mut block = Block::new("py_comment").with("text", text.strip_prefix(' ').unwrap_or(text));
        block.style.blank_lines = self.source.blank_lines_before(range.start());
        block
    }

    /// The comment that ends the line at `end`, as a block to go before that line's.
    fn remark(&mut self, end: TextSize) -> Option<Block> {
        let comment = self.source.take_trailing_comment(end)?;
        let mut block = self.comment(comment);
        block.style.inline = true;
        Some(block)
    }

    /// A statement's block, after the one for the comment on its line. `next` is where the following code starts.
    pub(super) fn statement(&mut self, statement: &'a Stmt, next: TextSize) -> Vec<Block> {
        let mark = self.mark();
        let converted = self.convert(statement, next).filter(|blocks| reach(blocks) <= MAX_REACH);
        let mut blocks = converted.unwrap_or_else(|| {
            self.rewind(mark);
            vec![self.keep(statement)]
        });
        self.report.statements += 1;
        blocks[0].style.blank_lines = self.source.blank_lines_before(statement.start());
        blocks
    }

    fn keep(&mut self, statement: &Stmt) -> Block {
        while self.source.take_comment(|_, comment| comment.start() < statement.end()).is_some() {}
        let end = self.source.take_trailing_comment(statement.end()).map_or(statement.end(), TextRange::end);
        let code = self.source.excerpt(TextRange::new(statement.start(), end));
        self.report.python_lines.push(self.source.line(statement.start()));
        Block::new(if code.contains('\n') { "py_code" } else { "py_stmt" }).with("code", code)
    }

    fn convert(&mut self, statement: &'a Stmt, next: TextSize) -> Option<Vec<Block>> {
        match statement {
            Stmt::If(branch) if branch.elif_else_clauses.len() < MAX_CLAUSES => {
                self.branch(&branch.test, &branch.body, &branch.elif_else_clauses, next)
            }
            Stmt::While(repeat) if repeat.orelse.is_empty() => self.wrap(&repeat.body, next, |this| {
                Some(match repeat.test.as_boolean_literal_expr() {
                    Some(literal) if literal.value => Block::new("control_forever"),
                    _ => Block::new("control_while")
                        .with("cond", this.input(&repeat.test, Kind::Condition, Position::Free)),
                })
            }),
            Stmt::For(each) if each.orelse.is_empty() && !each.is_async => {
                self.wrap(&each.body, next, |this| this.for_loop(each))
            }
            Stmt::With(with) if !with.is_async => self.wrap(&with.body, next, |this| this.with_file(with)),
            Stmt::Try(attempt) => self.attempt(attempt, next),
            _ if self.source.has_comment_before(statement.end()) => None,
            _ => {
                let block = self.simple(statement)?;
                Some(self.remark(statement.end()).into_iter().chain([block]).collect())
            }
        }
    }

    /// A C block around `body`. One with comments in the midst of its header stays Python.
    fn wrap(
        &mut self,
        body: &'a [Stmt],
        next: TextSize,
        header: impl FnOnce(&mut Self) -> Option<Block>,
    ) -> Option<Vec<Block>> {
        let colon = self.source.colon_before(body[0].start());
        if self.source.has_comment_before(colon) {
            return None;
        }
        let mut block = header(self)?;
        let remark = self.remark(colon);
        block.branches.push(self.suite(body, next));
        Some(remark.into_iter().chain([block]).collect())
    }

    fn branch(
        &mut self,
        test: &'a Expr,
        body: &'a [Stmt],
        rest: &'a [ElifElseClause],
        next: TextSize,
    ) -> Option<Vec<Block>> {
        let spec = if rest.is_empty() { "control_if" } else { "control_if_else" };
        let header =
            |this: &mut Self| Some(Block::new(spec).with("cond", this.input(test, Kind::Condition, Position::Free)));
        let mut blocks = self.wrap(body, rest.first().map_or(next, Ranged::start), header)?;
        if let [clause, rest @ ..] = rest {
            let block = blocks.last_mut()?;
            self.comments_before(clause.start(), &mut block.branches[0]);
            block.branches.push(match &clause.test {
                Some(test) => self.branch(test, &clause.body, rest, next)?,
                None => self.suite(&clause.body, next),
            });
        }
        Some(blocks)
    }

    fn for_loop(&mut self, each: &'a StmtFor) -> Option<Block> {
        let name = name_of(&each.target).filter(|name| self.can_set(name))?;
        let range = each
            .iter
            .as_call_expr()
            .filter(|call| name_of(&call.func) == Some("range") && call.arguments.keywords.is_empty());
        let bounds: Option<Vec<_>> = range
            .filter(|_| !self.is_bound("int"))
            .and_then(|call| call.arguments.args.iter().map(syntax::integer).collect());
        let count = |first: i64, end: i64| {
            Block::new("control_count").with("a", first.to_string()).with("b", (end - 1).to_string())
        };
        let block = match bounds.as_deref() {
            Some([times]) if name == "_" => return Some(Block::new("control_repeat").with("times", times.to_string())),
            Some(&[end]) => count(0, end),
            Some(&[first, end]) if first != 0 => count(first, end),
            _ => Block::new("control_for_each").with("seq", self.input(&each.iter, Kind::Any, Position::Free)),
        };
        Some(block.with_field("var", name))
    }

    fn with_file(&mut self, with: &'a StmtWith) -> Option<Block> {
        let [item] = &with.items[..] else { return None };
        let name = name_of(item.optional_vars.as_deref()?)?;
        ["r", "w", "a"].into_iter().find_map(|mode| {
            let code = format!("open({{path}}, '{mode}', encoding='utf-8')");
            let matches = pattern::match_code("file_with", &code, &item.context_expr)?;
            Some(self.filled("file_with", matches).with("var", name).with_field("mode", mode))
        })
    }

    fn attempt(&mut self, attempt: &'a StmtTry, next: TextSize) -> Option<Vec<Block>> {
        let [ExceptHandler::ExceptHandler(handler)] = &attempt.handlers[..] else { return None };
        let is_plain = attempt.orelse.is_empty() && attempt.finalbody.is_empty() && !attempt.is_star;
        let name = handler
            .name
            .as_deref()
            .filter(|_| is_plain && handler.type_.as_deref().and_then(name_of) == Some("Exception"))?;
        let mut blocks =
            self.wrap(&attempt.body, handler.start(), |_| Some(Block::new("control_try").with("err", name)))?;
        blocks.last_mut()?.branches.push(self.suite(&handler.body, next));
        Some(blocks)
    }

    fn simple(&mut self, statement: &'a Stmt) -> Option<Block> {
        if let Some(value) = statement.as_expr_stmt().map(|statement| &*statement.value)
            && let Some(block) = self.named_call(value)
        {
            return Some(block);
        }
        if let Some(block) = STATEMENTS.iter().find_map(|pattern| self.matched(pattern, pattern.statement(statement)?))
        {
            return Some(block);
        }
        match statement {
            Stmt::Expr(call) if call.value.is_call_expr() => {
                Some(Block::new("py_do").with("code", self.input(&call.value, Kind::Raw, Position::Free)))
            }
            Stmt::Assign(assign) if let [target] = &assign.targets[..] => self.assignment(target, &assign.value),
            Stmt::AnnAssign(assign) if assign.simple => {
                let annotation =
                    Some(self.source.of(&*assign.annotation)).filter(|text| !text.contains(['{', '\n']))?;
                let block =
                    self.assignment(&assign.target, assign.value.as_ref()?).filter(|block| block.spec == "var_set")?;
                Some(block.spelled(format!("{{var}}: {annotation} = {{val}}")))
            }
            Stmt::AugAssign(assign) => self.update(assign),
            Stmt::Assert(assert) => {
                let message = self.input(assert.msg.as_ref()?, Kind::Any, Position::Free);
                Some(
                    Block::new("py_assert")
                        .with("cond", self.input(&assert.test, Kind::Condition, Position::Free))
                        .with("msg", message),
                )
            }
            Stmt::Import(_) => {
                Some(Block::new("py_import").with("module", self.source.of(statement).strip_prefix("import ")?))
            }
            Stmt::ImportFrom(_) => {
                let code = self.source.excerpt(statement.range());
                let (module, names) = code.strip_prefix("from ")?.split_once(" import ")?;
                Some(Block::new("py_from_import").with("module", module).with("names", names))
            }
            _ => None,
        }
    }

    /// A call of a custom block or a package, or the printing of an f-string.
    fn named_call(&mut self, value: &'a Expr) -> Option<Block> {
        let call = value.as_call_expr()?;
        if let ([only], [], Some("print")) =
            (&call.arguments.args[..], &call.arguments.keywords[..], name_of(&call.func))
        {
            return Some(Block::new("text_fprint").with("msg", self.sentence(only)?));
        }
        self.function_call(call, false).or_else(|| Some(Block::new("py_do").with("code", self.package_call(call)?)))
    }

    fn assignment(&mut self, target: &'a Expr, value: &'a Expr) -> Option<Block> {
        match name_of(target) {
            Some(name) if self.can_set(name) => Some(
                Block::new("var_set").with_field("var", name).with("val", self.input(value, Kind::Any, Position::Free)),
            ),
            Some(name) if self.would_become_global(name) => None,
            _ => {
                let target = Some(self.source.of(target)).filter(|target| !target.contains('\n'))?;
                Some(
                    Block::new("py_assign")
                        .with("target", target)
                        .with("value", self.input(value, Kind::Raw, Position::Free)),
                )
            }
        }
    }

    /// `x += 1` and its kin. The blocks say `x = x + 1`, which is the same only where `x` cannot change in place.
    fn update(&mut self, assign: &'a StmtAugAssign) -> Option<Block> {
        let name =
            name_of(&assign.target).filter(|name| self.can_set(name) && !self.scope_of(name).mutable.contains(name))?;
        let operator = match assign.op {
            Operator::Add => None,
            Operator::Sub => Some("op_sub"),
            Operator::Mult => Some("op_mul"),
            Operator::Div => Some("op_div"),
            Operator::FloorDiv => Some("op_floordiv"),
            Operator::Mod => Some("op_mod"),
            Operator::Pow => Some("op_pow"),
            _ => return None,
        };
        let amount: Input = self.input(&assign.value, Kind::Number, Position::Operand);
        let block = match operator {
            None => Block::new("var_change").with("val", amount).spelled("{var} += {val}".into()),
            Some(operator) => {
                let result = Block::new(operator)
                    .with("a", self.input(&assign.target, Kind::Number, Position::Operand))
                    .with("b", amount);
                Block::new("var_set").with("val", result).spelled(format!("{{var}} {}= {{val.b}}", assign.op.as_str()))
            }
        };
        Some(block.with_field("var", name))
    }
}
