//! Finds the block whose template is a given piece of Python, by comparing syntax trees.

use std::sync::LazyLock;

use ruff_python_ast::{Expr, ExprContext, Operator, Stmt, comparable::ComparableExpr};

use crate::{
    catalogue::{self, FIXED, Kind, Shape, Slot, Spec, fill},
    syntax::{self, name_of},
};

const HOLE: &str = "hole_";

/// Blocks that call support functions, that another block covers, or that the importer builds itself.
const UNMATCHED: [&str; 12] = [
    "event_",
    "sound_",
    "web_",
    "file_read",
    "file_lines",
    "file_write",
    "file_append",
    "file_json",
    "file_csv",
    "text_ask",
    "sys_timer",
    "var_",
];
const MATCHED_PYTHON: [&str; 6] = ["py_none", "py_type", "py_dict_new", "py_dict_get", "py_dict_set", "py_raise"];

pub static EXPRESSIONS: LazyLock<Vec<Pattern>> = LazyLock::new(|| patterns(Shape::Value));
pub static STATEMENTS: LazyLock<Vec<Pattern>> = LazyLock::new(|| patterns(Shape::Stack));

pub struct Pattern {
    pub spec: &'static Spec,
    /// The dropdown and the option that this pattern is for.
    pub choice: Option<(&'static str, &'static str)>,
    /// The modules that it names.
    pub modules: Vec<&'static str>,
    tree: Stmt,
}

pub enum Found<'a> {
    Expr(&'a Expr, Position),
    /// A literal that the template's `int(…)` and any offset turn into the one that was written.
    Integer(i64),
}

/// What surrounds a slot, which decides whether Python in it needs brackets.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Free,
    Operand,
    /// Before a dot, a bracket or `**`.
    Head,
}

pub type Matches<'a> = Vec<(&'static Slot, Found<'a>)>;

fn patterns(shape: Shape) -> Vec<Pattern> {
    let is_matched = |spec: &&Spec| match spec.id.as_str() {
        "text_fprint" | "text_fstring" | "control_wait_until" | "list_join" | "op_is_number" | "op_and" | "op_or" => {
            false
        }
        id if id.starts_with("py_") => MATCHED_PYTHON.contains(&id),
        id => !UNMATCHED.iter().any(|prefix| id.starts_with(prefix)),
    };
    let mut patterns = Vec::new();
    for spec in FIXED.iter().filter(|spec| spec.shape == shape).filter(is_matched) {
        let dropdown = spec.slots().find(|slot| !slot.options.is_empty());
        let options =
            dropdown.map_or(vec![None], |slot| slot.options.iter().map(|option| Some((slot, option))).collect());
        for option in options {
            let code = fill(&spec.code, |name| match option {
                Some((slot, option)) if slot.name == name => Some(spec.choice(slot, option)),
                _ => spec.slot(name).map(|_| format!("{HOLE}{name}")),
            });
            let tree = syntax::parse(&code).expect("templates are Python").into_suite().remove(0);
            let modules = spec.imports.iter().map(String::as_str).filter(|module| code.contains(module)).collect();
            let choice = option.map(|(slot, option)| (slot.name.as_str(), option.as_str()));
            patterns.push(Pattern { spec, choice, modules, tree });
        }
    }
    patterns
}

impl Pattern {
    pub fn expression<'a>(&self, expr: &'a Expr) -> Option<Matches<'a>> {
        let mut matcher = Matcher { spec: self.spec, found: Vec::new() };
        matcher.expr(&self.tree.as_expr_stmt()?.value, expr, Position::Free).then_some(matcher.found)
    }

    pub fn statement<'a>(&self, statement: &'a Stmt) -> Option<Matches<'a>> {
        let mut matcher = Matcher { spec: self.spec, found: Vec::new() };
        let fits = match (&self.tree, statement) {
            (Stmt::Expr(p), Stmt::Expr(s)) => matcher.expr(&p.value, &s.value, Position::Free),
            (Stmt::Assign(p), Stmt::Assign(s)) => {
                matcher.all(&p.targets, &s.targets, Position::Free) && matcher.expr(&p.value, &s.value, Position::Free)
            }
            (Stmt::Delete(p), Stmt::Delete(s)) => matcher.all(&p.targets, &s.targets, Position::Free),
            (Stmt::Return(p), Stmt::Return(s)) => matcher.optional(&p.value, &s.value),
            (Stmt::Raise(p), Stmt::Raise(s)) => s.cause.is_none() && matcher.optional(&p.exc, &s.exc),
            (Stmt::Pass(_), Stmt::Pass(_))
            | (Stmt::Break(_), Stmt::Break(_))
            | (Stmt::Continue(_), Stmt::Continue(_)) => true,
            _ => false,
        };
        fits.then_some(matcher.found)
    }
}

/// Matches `expr` with Python that has holes for the slots of a fixed block.
pub fn match_code<'a>(spec: &str, code: &str, expr: &'a Expr) -> Option<Matches<'a>> {
    let mut matcher = Matcher { spec: catalogue::fixed(spec)?, found: Vec::new() };
    let pattern = syntax::expression(&fill(code, |name| Some(format!("{HOLE}{name}"))))?;
    matcher.expr(&pattern, expr, Position::Free).then_some(matcher.found)
}

struct Matcher<'a> {
    spec: &'static Spec,
    found: Matches<'a>,
}

impl<'a> Matcher<'a> {
    fn expr(&mut self, pattern: &Expr, expr: &'a Expr, position: Position) -> bool {
        use Position::*;
        if let Some(slot) = self.hole(pattern) {
            return self.bind(slot, expr, position);
        }
        if let Some(fits) = self.conversion(pattern, expr) {
            return fits;
        }
        match (pattern, expr) {
            (Expr::Name(p), Expr::Name(e)) => p.id == e.id,
            (Expr::Attribute(p), Expr::Attribute(e)) => p.attr.id == e.attr.id && self.expr(&p.value, &e.value, Head),
            (Expr::BinOp(p), Expr::BinOp(e)) => {
                let left = if p.op == Operator::Pow { Head } else { Operand };
                p.op == e.op && self.expr(&p.left, &e.left, left) && self.expr(&p.right, &e.right, Operand)
            }
            (Expr::UnaryOp(p), Expr::UnaryOp(e)) => p.op == e.op && self.expr(&p.operand, &e.operand, Operand),
            (Expr::Compare(p), Expr::Compare(e)) => p.ops == e.ops && self.all(&p.operands, &e.operands, Operand),
            (Expr::Subscript(p), Expr::Subscript(e)) => {
                (p.ctx == ExprContext::Load) == (e.ctx == ExprContext::Load)
                    && self.expr(&p.value, &e.value, Head)
                    && self.expr(&p.slice, &e.slice, Free)
            }
            (Expr::Slice(p), Expr::Slice(e)) => {
                e.step.is_none() && self.optional(&p.lower, &e.lower) && self.optional(&p.upper, &e.upper)
            }
            (Expr::Call(p), Expr::Call(e)) => {
                let (wanted, given) = (&p.arguments.keywords, &e.arguments.keywords);
                wanted.len() == given.len()
                    && self.expr(&p.func, &e.func, Head)
                    && self.all(&p.arguments.args, &e.arguments.args, Free)
                    && wanted
                        .iter()
                        .zip(given)
                        .all(|(p, e)| p.arg.as_deref() == e.arg.as_deref() && self.expr(&p.value, &e.value, Free))
            }
            (Expr::List(_), Expr::List(e)) => e.elts.is_empty(),
            (Expr::Dict(_), Expr::Dict(e)) => e.items.is_empty(),
            _ => pattern.is_literal_expr() && expr.is_literal_expr() && ComparableExpr::from(pattern) == expr.into(),
        }
    }

    /// Decides the patterns `int({x})`, `int({x}) ± 1` and `str({x})` against a literal, which needs no conversion.
    fn conversion(&mut self, pattern: &Expr, expr: &'a Expr) -> Option<bool> {
        let (call, offset) = match pattern {
            Expr::BinOp(p) if syntax::integer(&p.right) == Some(1) => {
                (&*p.left, if p.op == Operator::Add { -1 } else { 1 })
            }
            _ => (pattern, 0),
        };
        let call = call.as_call_expr()?;
        let slot = self.hole(call.arguments.args.first()?)?;
        let is_whole_block = matches!(self.spec.id.as_str(), "op_convert");
        let is_plain =
            |expr: &Expr| expr.as_string_literal_expr().is_some_and(|text| syntax::reads_as_text(text.value.to_str()));
        match name_of(&call.func)? {
            "int" | "str"
                if expr.as_call_expr().and_then(|call| call.arguments.args.first()).is_some_and(is_literal) =>
            {
                Some(false)
            }
            "int" if !is_whole_block && let Some(number) = syntax::integer(expr) => {
                self.found.push((slot, Found::Integer(number.checked_add(offset)?)));
                // A block's first item is item 1, so it has no way to say "from the end".
                Some(offset != 1 || number >= 0)
            }
            "str" if !is_whole_block && is_plain(expr) => Some(self.bind(slot, expr, Position::Free)),
            _ => None,
        }
    }

    fn hole(&self, pattern: &Expr) -> Option<&'static Slot> {
        self.spec.slot(name_of(pattern)?.strip_prefix(HOLE)?)
    }

    fn bind(&mut self, slot: &'static Slot, expr: &'a Expr, position: Position) -> bool {
        if let Some((_, Found::Expr(earlier, _))) = self.found.iter().find(|(bound, _)| bound.name == slot.name) {
            return name_of(expr).is_some() && name_of(expr) == name_of(earlier);
        }
        self.found.push((slot, Found::Expr(expr, position)));
        if slot.kind == Kind::NameChoice { expr.is_name_expr() } else { stands_alone(expr) }
    }

    fn all(&mut self, patterns: &[Expr], exprs: &'a [Expr], position: Position) -> bool {
        patterns.len() == exprs.len()
            && patterns.iter().zip(exprs).all(|(pattern, expr)| self.expr(pattern, expr, position))
    }

    fn optional(&mut self, pattern: &Option<Box<Expr>>, expr: &'a Option<Box<Expr>>) -> bool {
        match (pattern, expr) {
            (Some(pattern), Some(expr)) => self.expr(pattern, expr, Position::Free),
            _ => pattern.is_none() && expr.is_none(),
        }
    }
}

fn is_literal(expr: &Expr) -> bool {
    expr.is_literal_expr() || syntax::is_constant(expr)
}

/// Whether it is still Python when put in brackets, as `*rest` and `1:2` are not.
pub fn stands_alone(expr: &Expr) -> bool {
    match expr {
        Expr::Tuple(tuple) => !tuple.elts.iter().any(Expr::is_slice_expr),
        _ => !expr.is_slice_expr() && !expr.is_starred_expr(),
    }
}
