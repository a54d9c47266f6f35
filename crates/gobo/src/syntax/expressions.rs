//! Expressions, by precedence climbing.

use super::ast::{Argument, Expr, ExprKind, RoutineKind};
use super::parser::{Parsed, Parser, Reported};
use super::token::{self, Kind};
use crate::report::Span;

#[rustfmt::skip]
pub(crate) const PREFIX_OPERATORS: [&str; 17] = [
    "not", "length", "round", "abs", "floor", "ceil", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "ln", "log",
    "antiln", "antilog",
];

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Or,
    And,
    Equality,
    Join,
    Order,
    Sum,
    Product,
    Prefix,
    Term,
}

impl Precedence {
    pub fn of_infix(operator: &str) -> Option<Precedence> {
        Some(match operator {
            "or" => Precedence::Or,
            "and" => Precedence::And,
            "==" | "!=" | "in" | "not in" => Precedence::Equality,
            "&" => Precedence::Join,
            "<" | "<=" | ">" | ">=" => Precedence::Order,
            "+" | "-" => Precedence::Sum,
            "*" | "/" | "//" | "%" => Precedence::Product,
            _ => return None,
        })
    }

    /// The loosest that the left and the right operand may be without parentheses. Only `&` groups to the right.
    pub fn operands(self) -> [Precedence; 2] {
        use Precedence::*;
        match self {
            Or => [Or, And],
            And => [And, Equality],
            Equality => [Equality, Join],
            Join => [Order, Join],
            Order => [Order, Sum],
            Sum => [Sum, Product],
            Product => [Product, Prefix],
            Prefix | Term => [self, self],
        }
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        self.ternary(false)
    }

    /// An expression that a body follows, so that `name {` is not a struct.
    pub(super) fn head_expression(&mut self) -> Parsed<Expr<'a>> {
        self.ternary(true)
    }

    pub(super) fn argument(&mut self) -> Parsed<Argument<'a>> {
        let keyword = (self.ahead(1).text == ":").then(|| self.name()).transpose()?;
        self.at += usize::from(keyword.is_some());
        Ok(Argument { keyword, value: self.expression()? })
    }

    fn ternary(&mut self, before_body: bool) -> Parsed<Expr<'a>> {
        let start = self.peek().span;
        if self.peek().text != "if" || self.ahead(1).text != "(" {
            return self.infix(Precedence::Or, before_body);
        }
        self.at += 2;
        self.nested(|parser| {
            let condition = parser.expression()?;
            parser.expect(")")?;
            let then = parser.expression()?;
            parser.expect("else")?;
            let otherwise = parser.ternary(before_body)?;
            parser.finish(ExprKind::Ternary(Box::new([condition, then, otherwise])), start)
        })
    }

    fn infix(&mut self, loosest: Precedence, before_body: bool) -> Parsed<Expr<'a>> {
        let start = self.peek().span;
        let mut left = self.prefix(before_body)?;
        loop {
            let is_not_in = self.peek().text == "not" && self.ahead(1).text == "in";
            let operator = if is_not_in { "not in" } else { self.peek().text };
            let Some(precedence) = Precedence::of_infix(operator).filter(|&found| found >= loosest) else {
                return Ok(left);
            };
            self.at += 1 + usize::from(is_not_in);
            let right = self.nested(|parser| parser.infix(precedence.operands()[1], before_body))?;
            left = self.finish(ExprKind::Infix(operator, Box::new([left, right])), start)?;
        }
    }

    fn prefix(&mut self, before_body: bool) -> Parsed<Expr<'a>> {
        let token = self.peek();
        if token.text != "-" && !(token.kind == Kind::Word && PREFIX_OPERATORS.contains(&token.text)) {
            return self.postfix(before_body);
        }
        self.at += 1;
        let operand = self.nested(|parser| parser.prefix(before_body))?;
        match operand.kind {
            ExprKind::Number(number) if token.text == "-" => self.finish(ExprKind::Number(0.0 - number), token.span),
            _ => self.finish(ExprKind::Prefix(token.text, Box::new(operand)), token.span),
        }
    }

    fn postfix(&mut self, before_body: bool) -> Parsed<Expr<'a>> {
        let start = self.peek().span;
        let mut term = self.term(before_body)?;
        loop {
            let kind = match self.peek().text {
                "[" => {
                    let Some(index) = self.nested(Self::index)? else { return Ok(term) };
                    ExprKind::Infix("[]", Box::new([term, index]))
                }
                "." => {
                    self.at += 1;
                    match self.peek().kind {
                        Kind::Text => ExprKind::Property(Box::new(term), self.text()?),
                        _ => ExprKind::Field(Box::new(term), self.name()?),
                    }
                }
                _ => return Ok(term),
            };
            term = self.finish(kind, start)?;
        }
    }

    fn term(&mut self, before_body: bool) -> Parsed<Expr<'a>> {
        let token = self.peek();
        let kind = match (token.kind, token.text) {
            (Kind::Number, _) => ExprKind::Number(token::number(self.advance().text)),
            (Kind::Text, _) => ExprKind::Text(self.text()?),
            (Kind::Argument, _) => ExprKind::Argument(&self.advance().text[1..]),
            (_, "true" | "false") => ExprKind::Boolean(self.advance().text == "true"),
            (_, "(") => {
                self.at += 1;
                let inner = self.nested(Self::expression)?;
                self.expect(")")?;
                return Ok(inner);
            }
            _ if self.is_name(0) => {
                let name = self.advance().text;
                if self.eat("(") {
                    self.called.push((RoutineKind::Function, name));
                    ExprKind::Call(name, self.arguments(")")?)
                } else if !before_body && self.opens_struct() {
                    self.at += 1;
                    ExprKind::Struct(name, self.arguments("}")?)
                } else {
                    ExprKind::Name(name)
                }
            }
            _ => return self.unexpected("a value"),
        };
        self.finish(kind, token.span)
    }

    fn opens_struct(&self) -> bool {
        self.peek().text == "{" && (self.ahead(1).text == "}" || matches!(self.ahead(2).text, ":" | "="))
    }

    fn arguments(&mut self, closer: &str) -> Parsed<Vec<Argument<'a>>> {
        let arguments = self.nested(|parser| {
            parser.list(closer, |parser| {
                if parser.ahead(1).text == "=" {
                    parser.report.error(parser.ahead(1).span, "a `:` goes between a name and its value, not `=`");
                    return Err(Reported);
                }
                parser.argument()
            })
        })?;
        self.expect(closer)?;
        Ok(arguments)
    }

    fn finish(&mut self, kind: ExprKind<'a>, start: Span) -> Parsed<Expr<'a>> {
        let expr = Expr::new(kind, start.to(self.previous()));
        self.check_depth(expr.depth)?;
        Ok(expr)
    }
}
