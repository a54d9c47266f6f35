//! Names, literals, conditions and f-strings.

use ruff_python_ast::{
    BoolOp, ConversionFlag, Expr, ExprFString, ExprIf, ExprSubscript, FStringPartRef, InterpolatedElement,
    InterpolatedStringElement, Number, UnaryOp, helpers::any_over_expr,
};
use ruff_text_size::Ranged;

use super::{
    Compiler, Outcome,
    operators::not,
    types::{Type, Value},
};
use crate::syntax::{self, name_of};

const TRUE: &str = "<(1) = (1)>";

impl<'a> Compiler<'a> {
    pub(super) fn value(&mut self, expr: &'a Expr) -> Outcome<Value> {
        if self.is_list(expr) {
            return Err("a list cannot be used here, since in Scratch it is not a value".into());
        }
        if let Some(number) = syntax::integer(expr).filter(|number| number.unsigned_abs() < 1 << 53) {
            return Ok(Value::int(number));
        }
        Ok(match expr {
            Expr::NumberLiteral(literal) => match literal.value {
                Number::Float(number) if number.is_finite() => Value::new(format!("({number})"), Type::Float),
                _ => return Err("Scratch holds only real numbers, and whole ones exactly only below 2**53".into()),
            },
            Expr::StringLiteral(literal) => self.literal(literal.value.to_str()),
            Expr::BooleanLiteral(literal) => Value::new(if literal.value { "[True]" } else { "[False]" }, Type::Bool),
            Expr::NoneLiteral(_) => Value::none(),
            Expr::FString(text) => self.sentence(text)?,
            Expr::Name(name) if name.id == "__name__" => Value::text("__main__"),
            Expr::Name(name) if self.is_variable(&name.id) => {
                let variable = self.qualified(&name.id);
                let kind = self.frame.current.get(&variable).copied().unwrap_or_else(|| self.type_of(&variable));
                if self.is_argument(&name.id) {
                    Value::new(format!("({} argument)", name.id), kind)
                } else {
                    Value::variable(&variable, kind)
                }
            }
            Expr::Name(_) | Expr::Attribute(_) => match self.library_name(expr).as_deref() {
                Some("math.pi") => Value::new(format!("({})", std::f64::consts::PI), Type::Float),
                Some("math.e") => Value::new(format!("({})", std::f64::consts::E), Type::Float),
                _ => return self.unsupported(expr),
            },
            Expr::UnaryOp(unary) if unary.op == UnaryOp::Not => Value::condition(not(&self.condition(&unary.operand)?)),
            Expr::UnaryOp(unary) if unary.op == UnaryOp::USub => {
                let operand = self.number(&unary.operand)?;
                self.arithmetic(Value::int(-1), ruff_python_ast::Operator::Mult, operand)?
            }
            Expr::BinOp(operation) => {
                let [left, right] = self.values([&operation.left, &operation.right])?;
                self.arithmetic(left, operation.op, right)?
            }
            Expr::BoolOp(chain) => Value::condition(self.chain(chain.op, &chain.values, true)?),
            Expr::Compare(comparison) => Value::condition(self.comparison(comparison)?),
            Expr::If(choice) => self.choice(choice)?,
            Expr::Subscript(item) if self.is_list(&item.value) => {
                let (list, index) = self.place(item)?;
                self.item(&list, &index)
            }
            Expr::Subscript(part) => self.substring(part)?,
            Expr::Call(call) => self.call(call)?,
            _ => return self.unsupported(expr),
        })
    }

    fn literal(&mut self, text: &str) -> Value {
        if !self.has_wide_text && text.chars().any(|c| c.len_utf16() > 1) {
            (self.has_wide_text, self.has_learned) = (true, true);
        }
        Value::text(text)
    }

    pub(super) fn is_variable(&self, name: &str) -> bool {
        let is_global = self.module.bindings.contains_key(name) || self.module.set_inside.contains(name);
        let is_data = if self.frame.scope.is_local(name) {
            !self.frame.scope.definitions.contains(name)
        } else {
            is_global && !self.module.definitions.contains(name)
        };
        is_data && !self.turtles.contains(name)
    }

    /// The full name of a built-in or of something imported, such as `random.randint`.
    pub(super) fn library_name(&self, expr: &Expr) -> Option<String> {
        let written = syntax::dotted(expr)?;
        let (root, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
        match self.frame.scope.imports.get(root).or_else(|| self.module.imports.get(root)) {
            _ if self.turtles.contains(root) => Some(format!("turtle{rest}")),
            _ if self.is_variable(root) || self.functions.contains_key(root) => None,
            Some(path) => Some(format!("{path}{rest}")),
            None if crate::import::names::is_builtin(root) || root == "ask" => Some(written),
            None => Some(format!("{}.{written}", self.module.imports.get("*")?.strip_suffix(".*")?)),
        }
    }

    /// Whether evaluating it might change a variable or a list.
    pub(super) fn has_effects(&self, expr: &Expr) -> bool {
        any_over_expr(expr, |part: &Expr| {
            part.as_call_expr().is_some_and(|call| match &*call.func {
                Expr::Attribute(method) => method.attr.as_str() == "pop",
                function => name_of(function).is_some_and(|name| self.functions.contains_key(name)),
            })
        })
    }

    /// Evaluates from left to right, keeping what a later one might change.
    pub(super) fn sequence(
        &mut self,
        exprs: &[&'a Expr],
        each: fn(&mut Self, &'a Expr) -> Outcome<Value>,
    ) -> Outcome<Vec<Value>> {
        let last_effect = exprs.iter().rposition(|expr| self.has_effects(expr)).unwrap_or(0);
        let evaluate =
            |(index, &expr)| each(self, expr).map(|value| if index < last_effect { self.hold(value) } else { value });
        exprs.iter().enumerate().map(evaluate).collect()
    }

    pub(super) fn values<const N: usize>(&mut self, exprs: [&'a Expr; N]) -> Outcome<[Value; N]> {
        let values = self.sequence(&exprs, Self::value)?;
        Ok(std::array::from_fn(|index| values[index].clone()))
    }

    pub(super) fn number(&mut self, expr: &'a Expr) -> Outcome<Value> {
        self.value(expr)
            .and_then(|value| if value.kind.is_numeric() { Ok(value) } else { value.kind.mismatch("a number") })
    }

    pub(super) fn int(&mut self, expr: &'a Expr) -> Outcome<Value> {
        self.value(expr)
            .and_then(|value| if value.kind.is(Type::Int) { Ok(value) } else { value.kind.mismatch("an int") })
    }

    pub(super) fn string(&mut self, expr: &'a Expr) -> Outcome<Value> {
        self.value(expr)
            .and_then(|value| if value.kind.is(Type::Text) { Ok(value) } else { value.kind.mismatch("text") })
    }

    /// Text whose letters are to be counted.
    pub(super) fn letters(&mut self, expr: &'a Expr) -> Outcome<Value> {
        let text = self.string(expr)?;
        if self.has_wide_text {
            Err("Scratch counts an emoji as two letters, and this program's text has one".into())
        } else {
            Ok(text)
        }
    }

    /// What `print` shows.
    pub(super) fn shown(&mut self, expr: &'a Expr) -> Outcome<Value> {
        match expr {
            _ if self.is_list(expr) => self.list_text(expr),
            _ => self.value(expr).map(|value| self.text(value)),
        }
    }

    pub(super) fn condition(&mut self, expr: &'a Expr) -> Outcome<String> {
        match expr {
            Expr::BoolOp(chain) => self.chain(chain.op, &chain.values, false),
            Expr::BooleanLiteral(literal) if literal.value => Ok(TRUE.to_owned()),
            _ if self.is_list(expr) => Ok(format!("<(length of [{} v]) > (0)>", self.list(expr)?)),
            _ => self.value(expr).and_then(truth),
        }
    }

    /// `and` or `or`. Scratch evaluates both sides, so one that needs statements goes inside an `if`.
    fn chain(&mut self, op: BoolOp, values: &'a [Expr], needs_bool: bool) -> Outcome<String> {
        let test = |this: &mut Self, expr| match needs_bool.then(|| this.value(expr)).transpose()? {
            Some(value) if !value.kind.is(Type::Bool) => value.kind.mismatch("bools on both sides"),
            Some(value) => truth(value),
            None => this.condition(expr),
        };
        let mut left = test(self, &values[0])?;
        for expr in &values[1..] {
            left = self.short_circuit(left, op, |this| test(this, expr))?;
        }
        Ok(left)
    }

    pub(super) fn short_circuit(
        &mut self,
        left: String,
        op: BoolOp,
        right: impl FnOnce(&mut Self) -> Outcome<String>,
    ) -> Outcome<String> {
        let start = self.frame.lines.len();
        let right = right(self)?;
        if self.frame.lines.len() == start {
            return Ok(format!("<{left} {} {right}>", op.as_str()));
        }
        let result = self.temporary();
        let (test, skipped) = if op == BoolOp::And { (left, "False") } else { (not(&left), "True") };
        self.frame.lines.insert(start, format!("if {test} then"));
        let right = self.hold(Value::condition(right));
        self.emit(format!("set [{result} v] to {right}\nelse\nset [{result} v] to [{skipped}]\nend"));
        truth(Value::variable(&result, Type::Bool))
    }

    fn choice(&mut self, choice: &'a ExprIf) -> Outcome<Value> {
        let condition = self.condition(&choice.test)?;
        let (result, key) = (self.temporary(), format!("{} choice {:?}", self.frame.instance.name, choice.range()));
        for (opening, expr) in [(format!("if {condition} then"), &choice.body), ("else".to_owned(), &choice.orelse)] {
            self.emit(opening);
            let value = self.value(expr)?;
            let value = self.stored(value, &key);
            self.set(&result, &value.code);
        }
        self.emit("end");
        Ok(Value::variable(&result, self.type_of(&key)))
    }

    fn substring(&mut self, part: &'a ExprSubscript) -> Outcome<Value> {
        let text = self.letters(&part.value)?;
        let text = self.hold(text);
        let Expr::Slice(slice) = &*part.slice else {
            let index = self.int(&part.slice)?;
            let index = self.runtime(format!("index {index} (length of {text}) {}", self.line()), Type::Int);
            return Ok(Value::new(format!("(letter {index} of {text})"), Type::Text));
        };
        match (&slice.lower, &slice.upper, slice.step.as_deref().map(syntax::integer)) {
            (None, None, Some(Some(-1))) => Ok(self.runtime(format!("backwards {text}"), Type::Text)),
            (lower, upper, None) => {
                let mut bound = |bound: &'a Option<Box<Expr>>, default: String| match bound {
                    Some(expr) => self.int(expr).map(|value| self.hold(value).code),
                    None => Ok(default),
                };
                let (lower, upper) = (bound(lower, "(0)".into())?, bound(upper, format!("(length of {text})"))?);
                Ok(self.runtime(format!("slice {text} {lower} {upper}"), Type::Text))
            }
            _ => self.unsupported(part),
        }
    }

    fn sentence(&mut self, text: &'a ExprFString) -> Outcome<Value> {
        let mut parts = Vec::new();
        let has_effects =
            text.value.elements().filter_map(|it| it.as_interpolation()).any(|it| self.has_effects(&it.expression));
        for part in &text.value {
            match part {
                FStringPartRef::Literal(literal) => parts.push(self.literal(&literal.value)),
                FStringPartRef::FString(inner) => {
                    for element in &inner.elements {
                        let value = match element {
                            InterpolatedStringElement::Literal(literal) => self.literal(&literal.value),
                            InterpolatedStringElement::Interpolation(field) => self.field(field)?,
                        };
                        parts.push(if has_effects { self.hold(value) } else { value });
                    }
                }
            }
        }
        Ok(Value::joined(&parts))
    }

    /// A replacement field, with at most `[[fill]align][0][width][.places f|d|s]` for its format.
    fn field(&mut self, field: &'a InterpolatedElement) -> Outcome<Value> {
        if field.debug_text.is_some() || !matches!(field.conversion, ConversionFlag::None) {
            return self.unsupported(field);
        }
        let Some(format) = &field.format_spec else { return self.shown(&field.expression) };
        let format = &self.source[format.range()];
        let (layout, rest) = format.split_at(format.find(['<', '>', '^']).map_or(0, |at| at + 1));
        let (width, style) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let places = style.strip_circumfix('.', 'f').and_then(|it| it.parse::<u8>().ok()).filter(|&it| it <= 15);
        let value = self.value(&field.expression)?;
        let is_number = value.kind.is_numeric();
        let text = match (places, style) {
            _ if layout.chars().count() > 2 || !(is_number || value.kind == Type::Text) => {
                return self.unsupported(field);
            }
            (Some(places), _) if is_number => {
                self.runtime(format!("fixed {value} ({places}) {}", self.line()), Type::Text)
            }
            (None, "") => self.text(value),
            (None, "d") if value.kind.is(Type::Int) => self.text(value),
            (None, "s") if value.kind.is(Type::Text) => value,
            _ => return self.unsupported(field),
        };
        if width.is_empty() {
            return Ok(text);
        }
        let zeros = width.starts_with('0');
        let (fill, align) = match layout.split_at(layout.len().saturating_sub(1)) {
            ("", "") if is_number => (if zeros { "0" } else { " " }, if zeros { "=" } else { ">" }),
            ("", align) => (if zeros { "0" } else { " " }, if align.is_empty() { "<" } else { align }),
            given => given,
        };
        Ok(self.runtime(format!("pad {text} ({width}) {} {}", Value::text(fill), Value::text(align)), Type::Text))
    }
}

fn truth(value: Value) -> Outcome<String> {
    Ok(match value.kind {
        _ if value.is_condition() => value.code,
        Type::Bool | Type::None => format!("<{value} = [True]>"),
        Type::Text => format!("<(length of {value}) > (0)>"),
        Type::Any => return value.kind.mismatch("one type to tell true from false"),
        _ => format!("<not <{value} = (0)>>"),
    })
}
