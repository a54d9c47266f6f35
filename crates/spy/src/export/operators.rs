//! Arithmetic and comparison, with Python's answers where Scratch's differ.

use ruff_python_ast::{BoolOp, CmpOp, Expr, ExprCompare, Operator};

use super::{
    Compiler, Outcome,
    types::{Type, Value},
};

pub fn not(condition: &str) -> String {
    match condition.strip_circumfix("<not ", '>') {
        Some(inner) => inner.to_owned(),
        None => format!("<not {condition}>"),
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn arithmetic(&mut self, left: Value, op: Operator, right: Value) -> Outcome<Value> {
        use Type::*;
        let line = self.line();
        let kind = match (left.kind, op, right.kind) {
            (Unknown, ..) | (.., Unknown) => return Ok(Value::new("(0)", Unknown)),
            (Text, Operator::Add, Text) => return Ok(Value::joined(&[left, right])),
            (Text, Operator::Mult, Int) => return Ok(self.runtime(format!("repeated {left} {right}"), Text)),
            (Int, Operator::Mult, Text) => return Ok(self.runtime(format!("repeated {right} {left}"), Text)),
            (a, _, b) if !a.is_numeric() || !b.is_numeric() => {
                return Err(format!("`{}` cannot be done on {} and {}", op.as_str(), a.describe(), b.describe()));
            }
            (_, Operator::Div, _) | (Float, ..) | (.., Float) => Float,
            (Int, Operator::Pow, Int) if right.number().is_some_and(|power| power < 0.0) => Float,
            (a, _, b) => a.join(b),
        };
        let divides = matches!(op, Operator::Div | Operator::FloorDiv | Operator::Mod);
        let repeats = kind == Number || op == Operator::FloorDiv && kind != Int;
        let left = if repeats { self.simple(left) } else { left };
        let right = if repeats || divides { self.simple(right) } else { right };
        if divides && right.number().is_none_or(|divisor| divisor == 0.0) {
            self.emit(format!("py check divisor {right} {line}"));
        }
        let code = match op {
            Operator::Add | Operator::Sub | Operator::Mult | Operator::Div => {
                format!("({left} {} {right})", op.as_str())
            }
            Operator::Mod => format!("({left} mod {right})"),
            Operator::FloorDiv if kind == Int => format!("([floor v] of ({left} / {right}))"),
            Operator::FloorDiv => format!("(round (({left} - ({left} mod {right})) / {right}))"),
            Operator::Pow if right.number() == Some(0.5) => {
                self.runtime(format!("square root {left} {line}"), kind).code
            }
            Operator::Pow if right.kind == Int => {
                self.runtime(
                    format!("power {left} {right} [{}] {line}", if kind == Float { "float" } else { "int" }),
                    kind,
                )
                .code
            }
            Operator::Pow => return Err("Scratch cannot raise to a fractional power exactly, 0.5 aside".into()),
            _ => return Err(format!("Scratch has no `{}`", op.as_str())),
        };
        let is_small = |value: &Value| value.number().is_some_and(|number| number.abs() <= 1e6);
        let is_step = matches!(op, Operator::Add | Operator::Sub) && (is_small(&left) || is_small(&right));
        Ok(match kind {
            Number => self.runtime(format!("number {code} (join {left} {right}) {line}"), Number),
            Int if !(divides || is_step || is_small(&left) && is_small(&right) && op != Operator::Pow) => {
                self.runtime(format!("whole {code} {line}"), Int)
            }
            _ => Value::new(code, kind),
        })
    }

    pub(super) fn comparison(&mut self, comparison: &'a ExprCompare) -> Outcome<String> {
        if let Some((sought, op @ (CmpOp::In | CmpOp::NotIn), within)) = comparison.as_single() {
            let found = self.membership(sought, within)?;
            return Ok(if *op == CmpOp::In { found } else { not(&found) });
        }
        let left = self.value(comparison.first_operand())?;
        self.compare_with(left, &comparison.ops, comparison.comparators())
    }

    fn compare_with(&mut self, left: Value, ops: &'a [CmpOp], others: &'a [Expr]) -> Outcome<String> {
        let left = if self.has_effects(&others[0]) { self.hold(left) } else { left };
        let right = self.value(&others[0])?;
        if ops.len() == 1 {
            return self.compare(left, ops[0], right);
        }
        let right = self.hold(right);
        let first = self.compare(left, ops[0], right.clone())?;
        self.short_circuit(first, BoolOp::And, |this| this.compare_with(right, &ops[1..], &others[1..]))
    }

    pub(super) fn compare(&mut self, left: Value, op: CmpOp, right: Value) -> Outcome<String> {
        let is_equality = matches!(op, CmpOp::Eq | CmpOp::NotEq);
        let (left, right) = match left.kind.join(right.kind) {
            kind if kind.is_numeric() => (left, right),
            Type::Bool if is_equality => (self.text(left), self.text(right)),
            Type::Text if is_equality => {
                // Scratch's `=` is blind to case, and takes "1.0" for "1", unless both sides start with a letter.
                let is_caseless =
                    |text: &Value| text.is_literal() && text.code.to_lowercase() == text.code.to_uppercase();
                if is_caseless(&left) || is_caseless(&right) {
                    let [left, right] = [left, right].map(|text| Value::joined(&[Value::text("x"), text]));
                    (left, right)
                } else {
                    (self.runtime(format!("same {left} {right}"), Type::Int), Value::int(1))
                }
            }
            Type::Text => (self.runtime(format!("order {left} {right} {}", self.line()), Type::Int), Value::int(0)),
            _ => return Err(format!("{} and {} cannot be compared", left.kind.describe(), right.kind.describe())),
        };
        Ok(match op {
            CmpOp::Eq => format!("<{left} = {right}>"),
            CmpOp::NotEq => format!("<not <{left} = {right}>>"),
            CmpOp::Lt => format!("<{left} < {right}>"),
            CmpOp::GtE => format!("<not <{left} < {right}>>"),
            CmpOp::Gt => format!("<{left} > {right}>"),
            CmpOp::LtE => format!("<not <{left} > {right}>>"),
            _ => return Err(format!("Scratch has no `{}`", op.as_str())),
        })
    }

    fn membership(&mut self, item: &'a Expr, within: &'a Expr) -> Outcome<String> {
        let item = self.value(item)?;
        let item = self.hold(item);
        let position = if self.is_list(within) || within.is_tuple_expr() {
            let list = self.list(within)?;
            self.position(&list, item)?
        } else if item.kind.is(Type::Text) {
            let text = self.string(within)?;
            self.runtime(format!("search {text} {item}"), Type::Int)
        } else {
            return item.kind.mismatch("text");
        };
        Ok(format!("<{position} > (0)>"))
    }
}
