//! The top level of a source.

use super::ast::*;
use super::parser::{Parsed, Parser, Reported};
use super::token::{Kind, Token};
use crate::report::Report;

/// The words that only the top level may start with.
#[rustfmt::skip]
pub(super) const OPENERS: [&str; 17] = [
    "costumes", "sounds", "var", "list", "struct", "enum", "proc", "nowarp", "func", "on", "onflag", "onkey", "onclick",
    "onbackdrop", "onloudness", "ontimer", "onclone",
];

/// As much of the sprite as can be read. Errors go to the report.
pub(crate) fn parse<'a>(tokens: &[Token<'a>], report: &mut Report<'a>) -> Unit<'a> {
    let (mut parser, mut unit) = (Parser::new(tokens, report), Unit::default());
    while parser.peek().kind != Kind::End {
        let start = parser.at;
        if parser.declaration(&mut unit).is_err() {
            parser.recover(start);
        }
    }
    unit
}

impl<'a> Parser<'a, '_> {
    fn declaration(&mut self, unit: &mut Unit<'a>) -> Parsed<()> {
        let start = self.at;
        let keyword = self.advance();
        match keyword.text {
            ";" => {}
            "costumes" | "sounds" => {
                let lines = self.list(";", Self::asset_line)?;
                if keyword.text == "costumes" { &mut unit.costumes } else { &mut unit.sounds }.extend(lines);
                self.end_statement()?;
            }
            "set_x" | "set_y" | "set_size" | "set_volume" | "point_in_direction" => {
                unit.settings.push((keyword, Some(self.expression()?)));
            }
            "hide"
            | "set_rotation_style_left_right"
            | "set_rotation_style_all_around"
            | "set_rotation_style_do_not_rotate" => {
                unit.settings.push((keyword, None));
                self.end_statement()?;
            }
            "struct" => unit.structs.push(self.record()?),
            "enum" => unit.enums.push(self.record()?),
            "var" => self.data(Storage::Variable, unit)?,
            "cloud" => self.data(Storage::Cloud, unit)?,
            "list" => self.data(Storage::List, unit)?,
            "proc" | "nowarp" | "func" => unit.scripts.push(self.routine(keyword)?),
            hat if OPENERS.contains(&hat) => unit.scripts.push(self.hat(keyword)?),
            _ => {
                self.at = start;
                if self.peek().kind != Kind::Word {
                    return self.unexpected("a declaration or a hat");
                }
                let advice = self.report.error(keyword.span, format!("`{}` cannot start a script", keyword.text));
                advice.suggest(
                    keyword.text,
                    OPENERS,
                    "statements go inside a hat, such as `onflag { … }`, or a `proc`",
                );
                return Err(Reported);
            }
        }
        Ok(())
    }

    fn asset_line(&mut self) -> Parsed<AssetLine> {
        let start = self.peek().span;
        let path = self.text()?;
        let alias = self.eat("as").then(|| self.text()).transpose()?;
        Ok(AssetLine { path, alias, span: start.to(self.previous()) })
    }

    fn record(&mut self) -> Parsed<Record<'a>> {
        let name = self.name()?;
        self.expect("{")?;
        let members = self.list("}", |parser| Ok((parser.name()?, parser.default_value(Self::expression)?)))?;
        self.expect("}")?;
        Ok(Record { name, members })
    }

    fn default_value(&mut self, parse: fn(&mut Self) -> Parsed<Expr<'a>>) -> Parsed<Option<Expr<'a>>> {
        self.eat("=").then(|| parse(self)).transpose()
    }

    fn data(&mut self, storage: Storage, unit: &mut Unit<'a>) -> Parsed<()> {
        let (type_name, name) = self.typed_name()?;
        let (initial, outcome) = match self.initial(storage) {
            Ok(initial) => (initial, self.end_statement()),
            // It is declared all the same, so that its uses are not errors too.
            Err(reported) => (Initial::Default, Err(reported)),
        };
        unit.declarations.push(Declaration { storage, type_name, name, initial });
        outcome
    }

    fn initial(&mut self, storage: Storage) -> Parsed<Initial<'a>> {
        if storage == Storage::List && self.peek().kind == Kind::Text {
            return Ok(Initial::File(self.text()?, self.previous()));
        }
        if !self.eat("=") {
            return Ok(Initial::Default);
        }
        if storage != Storage::List {
            return Ok(Initial::Values(vec![self.expression()?]));
        }
        self.expect("[")?;
        let mut values = self.list("]", Self::expression)?;
        let initial = match values.len() == 1 && self.eat(";") {
            true => Initial::Repeated(Box::new([values.remove(0), self.expression()?])),
            false => Initial::Values(values),
        };
        self.expect("]")?;
        Ok(initial)
    }

    fn routine(&mut self, keyword: Name<'a>) -> Parsed<Script<'a>> {
        let warp = keyword.text != "nowarp";
        if !warp {
            self.expect("proc")?;
        }
        let name = self.name()?;
        let head = if keyword.text == "func" {
            self.expect("(")?;
            let parameters = self.list(")", Self::parameter)?;
            self.expect(")")?;
            let returns = self.is_name(0).then(|| self.advance());
            Head::Routine { kind: RoutineKind::Function, parameters, returns, warp }
        } else {
            if self.peek().text == "(" {
                return self.unexpected("the procedure's parameters, which take no parentheses");
            }
            let parameters = self.list("{", Self::parameter)?;
            Head::Routine { kind: RoutineKind::Procedure, parameters, returns: None, warp }
        };
        self.script(name, head)
    }

    fn parameter(&mut self) -> Parsed<Parameter<'a>> {
        let (type_name, name) = self.typed_name()?;
        Ok(Parameter { type_name, name, default: self.default_value(Self::expression)? })
    }

    fn hat(&mut self, keyword: Name<'a>) -> Parsed<Script<'a>> {
        let value = match keyword.text {
            "on" | "onkey" | "onbackdrop" => Some(Expr::new(ExprKind::Text(self.text()?), self.previous())),
            "onloudness" | "ontimer" => Some(self.expect(">").and_then(|()| self.head_expression())?),
            _ => None,
        };
        self.script(keyword, Head::Hat(value.map(|value| Argument { keyword: None, value }).into_iter().collect()))
    }

    fn script(&mut self, name: Name<'a>, head: Head<'a>) -> Parsed<Script<'a>> {
        let body = self.body();
        let (assigned, called) = (std::mem::take(&mut self.assigned), std::mem::take(&mut self.called));
        Ok(Script { name, head, body: body?, assigned, called })
    }
}
