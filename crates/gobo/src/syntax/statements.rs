//! Statements.

use super::ast::*;
use super::declarations::OPENERS;
use super::parser::{Parsed, Parser, Reported};
use super::token::Kind;

impl<'a> Parser<'a, '_> {
    /// Statements in braces. One that cannot be read is reported and left out.
    pub(super) fn body(&mut self) -> Parsed<Vec<Statement<'a>>> {
        let open = self.peek().span;
        self.expect("{")?;
        self.nested(|parser| {
            let mut statements = Vec::new();
            while !parser.eat("}") {
                let (start, token) = (parser.at, parser.peek());
                let starts_script = matches!(token.text, "proc" | "nowarp" | "func")
                    || (token.text.starts_with("on") && OPENERS.contains(&token.text));
                if token.kind == Kind::End || starts_script {
                    parser.report.error(open, "this `{` is never closed").help("add a `}`");
                    break;
                }
                if !parser.eat(";") {
                    match parser.statement() {
                        Ok(kind) => statements.push(Statement { kind, span: token.span }),
                        Err(Reported) => parser.recover(start),
                    }
                }
            }
            Ok(statements)
        })
    }

    fn statement(&mut self) -> Parsed<StatementKind<'a>> {
        if self.peek().kind != Kind::Word {
            return self.unexpected("a statement");
        }
        let is_name = self.is_name(0);
        let first = self.advance();
        let statement = match first.text {
            "if" => return self.branch(),
            "repeat" => return Ok(StatementKind::Repeat(self.head_expression()?, self.body()?)),
            "until" => return Ok(StatementKind::Until(self.head_expression()?, self.body()?)),
            "forever" => return Ok(StatementKind::Forever(self.body()?)),
            "return" => StatementKind::Return(self.expression()?),
            "local" => self.declaring_assignment(Storage::Local)?,
            "cloud" => self.declaring_assignment(Storage::Cloud)?,
            "show" | "hide" if self.is_name(0) => {
                StatementKind::Monitor { name: self.advance(), visible: first.text == "show" }
            }
            "add" => StatementKind::Add(self.expression()?, self.expect("to").and_then(|()| self.name())?),
            "insert" => {
                let (value, name) = (self.expression()?, self.expect("at").and_then(|()| self.name())?);
                let Some(index) = self.index()? else { return self.unexpected("`[`") };
                StatementKind::Insert(value, name, Box::new(index))
            }
            "delete" => StatementKind::Delete(self.name()?, self.index()?),
            "var" | "list" | "struct" | "enum" | "costumes" | "sounds" => {
                let advice = self.report.error(first.span, format!("`{}` belongs at the top level", first.text));
                advice.help("move it out of the script. Inside one, `name = value;` makes a variable");
                return Err(Reported);
            }
            "else" | "elif" => {
                self.at -= 1;
                return self.unexpected("a statement");
            }
            _ if is_name && self.ahead(usize::from(self.is_name(0))).text == "=" => {
                self.at -= 1;
                self.declaring_assignment(Storage::Variable)?
            }
            _ if is_name && (matches!(self.peek().text, "[" | ".") || compound(self.peek().text).is_some()) => {
                self.assignment(first)?
            }
            _ => self.call(first)?,
        };
        self.end_statement()?;
        Ok(statement)
    }

    fn branch(&mut self) -> Parsed<StatementKind<'a>> {
        let (condition, then) = (self.head_expression()?, self.body()?);
        let span = self.peek().span;
        let otherwise = if self.eat("elif") {
            Some(vec![Statement { kind: self.nested(Self::branch)?, span }])
        } else if self.eat("else") {
            if self.peek().text == "if" {
                self.report.error(span.to(self.peek().span), "`else if` is written `elif`");
                return Err(Reported);
            }
            Some(self.body()?)
        } else {
            None
        };
        Ok(StatementKind::If(condition, then, otherwise))
    }

    fn call(&mut self, name: Name<'a>) -> Parsed<StatementKind<'a>> {
        if self.peek().text == "=" {
            self.at -= 1;
            return self.unexpected("a name");
        }
        self.called.push((RoutineKind::Procedure, name.text));
        if self.peek().text == "(" && self.is_argument_list() {
            let advice = self.report.error(self.peek().span, "a statement takes its arguments without parentheses");
            advice
                .help(format!("write `{0} a, b;` or `{0};`. A function's result is assigned: `x = f(a);`", name.text));
            return Err(Reported);
        }
        let arguments = if self.peek().text == "}" { Vec::new() } else { self.list(";", Self::argument)? };
        if self.peek().text == "{" {
            let advice = self.report.error(name.span, format!("`{}` does not take a body", name.text));
            advice.help("the loops are `repeat n`, `until condition` and `forever`");
            return Err(Reported);
        }
        Ok(StatementKind::Call(name, arguments))
    }

    /// Whether the parenthesis that is next holds nothing or a comma, and so cannot be an expression.
    fn is_argument_list(&self) -> bool {
        let mut depth = 0;
        for (ahead, token) in (0..).map(|ahead| (ahead, self.ahead(ahead))) {
            match token.text {
                "(" | "{" => depth += 1,
                ")" | "}" if depth == 1 => return ahead == 1,
                ")" | "}" => depth -= 1,
                "," if depth == 1 => return true,
                ";" | "" => break,
                _ => {}
            }
        }
        false
    }

    fn declaring_assignment(&mut self, storage: Storage) -> Parsed<StatementKind<'a>> {
        let (type_name, name) = self.typed_name()?;
        self.assigned.push(Declaration { storage, type_name, name, initial: Initial::Default });
        self.expect("=")?;
        Ok(StatementKind::Assign(Box::new(Place { name, index: None, field: None }), None, self.expression()?))
    }

    fn assignment(&mut self, name: Name<'a>) -> Parsed<StatementKind<'a>> {
        let index = self.index()?;
        let field = self.eat(".").then(|| self.name()).transpose()?;
        let operator = compound(self.peek().text);
        if operator.is_none() && self.peek().text != "=" {
            return self.unexpected("`=`");
        }
        let sign = self.advance();
        let (operator, value) = match sign.text {
            "++" => (Some("+"), Expr::new(ExprKind::Number(1.0), sign.span)),
            "--" => (Some("+"), Expr::new(ExprKind::Number(-1.0), sign.span)),
            _ => (operator, self.expression()?),
        };
        // As upstream has it, `x -= 1` declares `x` and `x += 1` does not.
        if index.is_none() && field.is_none() && operator != Some("+") {
            let initial = Initial::Default;
            self.assigned.push(Declaration { storage: Storage::Variable, type_name: None, name, initial });
        }
        Ok(StatementKind::Assign(Box::new(Place { name, index, field }), operator, value))
    }

    pub(super) fn index(&mut self) -> Parsed<Option<Expr<'a>>> {
        if !self.eat("[") {
            return Ok(None);
        }
        let index = self.expression()?;
        self.expect("]")?;
        Ok(Some(index))
    }
}

/// The operator in a sign such as `+=` or `++`.
fn compound(sign: &str) -> Option<&str> {
    matches!(sign, "++" | "--" | "+=" | "-=" | "*=" | "/=" | "//=" | "%=" | "&=").then(|| &sign[..sign.len() - 1])
}
