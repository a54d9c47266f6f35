//! Expressions to reporters.

use std::rc::Rc;

use greenflag_sb3::catalogue::{self, Shape};
use greenflag_sb3::tree::{Block, Operand, Reference, Scalar};

use super::blocks::{operator, set_variable};
use super::data::{Data, Struct, Type};
use super::target::Compiler;
use crate::report::Span;
use crate::syntax::ast::{Argument, Expr, ExprKind, Name};

pub(super) enum Value<'a> {
    Plain(Operand),
    /// Each field's place in the struct and its value, in the order in which they are assigned.
    Struct(Rc<Struct<'a>>, Vec<(usize, Operand)>),
    /// An error has been reported.
    Unknown,
}

impl<'a> Compiler<'a, '_, '_> {
    pub fn value(&mut self, expr: &Expr<'a>) -> Value<'a> {
        let span = expr.span;
        Value::Plain(match &expr.kind {
            &ExprKind::Number(number) if self.shared.extras.numbers_as_text && !self.frame.is_constant => {
                Operand::text(Scalar::Number(number).to_string())
            }
            &ExprKind::Number(number) => number.into(),
            &ExprKind::Boolean(flag) => f64::from(flag).into(),
            ExprKind::Text(text) => text.as_str().into(),
            &ExprKind::Name(text) => {
                let Some(data) = self.data(Name { text, span }) else { return Value::Unknown };
                return self.spread(&data.shape, span, |_, column| data.reporter(column));
            }
            &ExprKind::Argument(text) => return self.argument(Name { text, span }),
            ExprKind::Call(..) | ExprKind::Ternary(_) if self.frame.is_constant => return self.not_constant(span),
            ExprKind::Call(text, arguments) => return self.call_reporter(Name { text, span }, arguments),
            ExprKind::Prefix(sign, operand) => self.prefix(sign, operand),
            ExprKind::Infix(sign, operands) => return self.infix(sign, operands, span),
            ExprKind::Field(owner, field) => return self.field(owner, *field),
            ExprKind::Property(object, property) => self.property(object, property),
            ExprKind::Struct(text, fields) => return self.struct_literal(Name { text, span }, fields),
            ExprKind::Ternary(parts) => return self.ternary(parts, Self::value),
        })
    }

    pub fn plain(&mut self, expr: &Expr<'a>) -> Operand {
        let value = self.value(expr);
        self.columns(value, &None, expr.span).pop().map_or_else(|| 0.0.into(), |(_, operand)| operand)
    }

    /// The parts of a value that must have that type. There are none if it has another.
    pub fn columns(&mut self, value: Value<'a>, expected: &Type<'a>, span: Span) -> Vec<(usize, Operand)> {
        let given = match (value, expected) {
            (Value::Unknown, _) => return Vec::new(),
            (Value::Plain(operand), None) => return vec![(0, operand)],
            (Value::Struct(given, fields), Some(expected)) if given.is_same(expected) => return fields,
            (Value::Struct(given, _), _) => Some(given),
            (Value::Plain(_), _) => None,
        };
        let noun =
            |shape: &Type| shape.as_ref().map_or("a plain value".into(), |it| format!("the struct `{}`", it.name));
        let advice = self.report.error(span, format!("expected {}, found {}", noun(expected), noun(&given)));
        if let (None, Some(given)) = (expected, given) {
            let (field, name) = (given.fields[0].0, given.name);
            advice.help(format!("take a field, as in `.{field}`, or put `{name}` before the name that is to hold it"));
        }
        Vec::new()
    }

    /// A value of that type, with each part made by `part`.
    pub fn spread(
        &mut self,
        shape: &Type<'a>,
        span: Span,
        mut part: impl FnMut(&mut Self, usize) -> Operand,
    ) -> Value<'a> {
        match shape {
            None => Value::Plain(part(self, 0)),
            Some(shape) if !self.generate(shape.fields.len(), span) => Value::Unknown,
            Some(shape) => {
                Value::Struct(shape.clone(), (0..shape.fields.len()).map(|at| (at, part(self, at))).collect())
            }
        }
    }

    /// What goes into a boolean slot. An empty slot is false, and what is not a boolean is compared with 1.
    pub fn condition(&mut self, expr: &Expr<'a>) -> Option<Operand> {
        let operand = match &expr.kind {
            &ExprKind::Boolean(flag) => return flag.then(|| operator("not", [None])),
            ExprKind::Call(name, _) if self.extras.blocks.contains_key(*name) => return Some(self.plain(expr)),
            ExprKind::Infix("in", operands) => return Some(self.find(operands, "data_listcontainsitem")),
            ExprKind::Ternary(parts) => {
                // A variable cannot go into a boolean slot, so it holds "true" or "false".
                let as_boolean = |compiler: &mut Self, expr: &Expr<'a>| {
                    Value::Plain(operator("not", [Some(operator("not", [compiler.condition(expr)]))]))
                };
                let Value::Plain(chosen) = self.ternary(parts, as_boolean) else { return None };
                chosen
            }
            _ => self.plain(expr),
        };
        Some(if fits_boolean_slot(&operand) { operand } else { operator("==", [Some(operand), Some(1.0.into())]) })
    }

    fn prefix(&mut self, sign: &str, operand: &Expr<'a>) -> Operand {
        match sign {
            "-" => {
                let operand = self.plain(operand);
                self.arithmetic("-", 0.0.into(), operand)
            }
            "not" => operator("not", [self.condition(operand)]),
            "length" if let Some((list, column)) = self.list_of(operand) => {
                list_block("data_lengthoflist", &list.columns[column.unwrap_or(0)]).into()
            }
            _ => operator(sign, [Some(self.plain(operand))]),
        }
    }

    fn infix(&mut self, sign: &str, operands: &[Expr<'a>; 2], span: Span) -> Value<'a> {
        let [left, right] = operands;
        Value::Plain(match (sign, &left.kind, &right.kind) {
            ("and" | "or", ..) => operator(sign, [self.condition(left), self.condition(right)]),
            ("in", ..) => self.find(operands, "data_itemnumoflist"),
            ("not in", ..) => operator("not", [Some(self.find(operands, "data_listcontainsitem"))]),
            (">", ExprKind::Infix("in", inner), ExprKind::Number(0.0)) if self.list_of(&inner[1]).is_some() => {
                self.find(inner, "data_listcontainsitem")
            }
            ("[]", ..) if let Some((list, column)) = self.list_of(left) => {
                let index = self.plain(right);
                match column {
                    Some(column) => item(&list.columns[column], index),
                    None => return self.spread(&list.shape, span, |_, at| item(&list.columns[at], index.clone())),
                }
            }
            _ => {
                let (left, right) = (self.plain(left), self.plain(right));
                self.arithmetic(sign, left, right)
            }
        })
    }

    /// A decompiled project keeps the blocks that it had.
    fn arithmetic(&self, sign: &str, left: Operand, right: Operand) -> Operand {
        let folded = fold(sign, &left, &right).filter(|_| self.frame.is_constant || !self.shared.is_decompiled);
        folded.map_or_else(|| binary(sign, left, right), Operand::from)
    }

    /// `item in list`, as the block `opcode`, or else `part in text`.
    fn find(&mut self, [sought, place]: &[Expr<'a>; 2], opcode: &str) -> Operand {
        let sought = self.plain(sought);
        match self.list_of(place) {
            Some((list, Some(column))) => {
                super::blocks::filled(list_block(opcode, &list.columns[column]), [sought]).into()
            }
            _ => operator("in", [Some(sought), Some(self.plain(place))]),
        }
    }

    /// The list that `name` or `name.field` is, and its column unless that is a whole list of structs.
    fn list_of(&mut self, expr: &Expr<'a>) -> Option<(Rc<Data<'a>>, Option<usize>)> {
        let (name, field) = match &expr.kind {
            ExprKind::Field(owner, field) => (owner.as_name()?, Some(*field)),
            _ => (expr.as_name()?, None),
        };
        let list = self.find_data(name.text).filter(|data| data.is_list)?;
        let column = match field {
            Some(field) => Some(self.column(&list.shape, field).unwrap_or(0)),
            None => list.shape.is_none().then_some(0),
        };
        Some((list, column))
    }

    /// The place of a field in a struct, which is reported if it has none.
    pub fn column(&mut self, shape: &Type<'a>, field: Name) -> Option<usize> {
        let Some(shape) = shape else {
            self.report.error(field.span, format!("this is not a struct, so it has no field `{}`", field.text));
            return None;
        };
        let names = || shape.fields.iter().map(|(name, _)| *name);
        names().position(|name| name == field.text).or_else(|| {
            let advice = self.report.error(field.span, format!("`{}` has no field `{}`", shape.name, field.text));
            advice.suggest(field.text, names(), &format!("its fields are {}", names().collect::<Vec<_>>().join(", ")));
            None
        })
    }

    fn field(&mut self, owner: &Expr<'a>, field: Name) -> Value<'a> {
        if let Some(name) = owner.as_name() {
            if let Some(variants) = self.find_enum(name.text) {
                return variants.get(field.text).map_or_else(
                    || {
                        let advice =
                            self.report.error(field.span, format!("`{}` has no variant `{}`", name.text, field.text));
                        advice.suggest(field.text, variants.keys().copied(), "add it to the enum");
                        Value::Unknown
                    },
                    |value| Value::Plain(Operand::text(value.clone())),
                );
            }
            let found = self.data(name).and_then(|data| Some(data.reporter(self.column(&data.shape, field)?)));
            return found.map_or(Value::Unknown, Value::Plain);
        }
        // Only the one field is built, or indexes inside indexes would cost time exponential in their depth.
        if let ExprKind::Infix("[]", operands) = &owner.kind
            && let Some((list, None)) = self.list_of(&operands[0])
        {
            let (index, column) = (self.plain(&operands[1]), self.column(&list.shape, field));
            return column.map_or(Value::Unknown, |column| Value::Plain(item(&list.columns[column], index)));
        }
        let (shape, parts) = match self.value(owner) {
            Value::Unknown => return Value::Unknown,
            Value::Plain(_) => (None, Vec::new()),
            Value::Struct(shape, parts) => (Some(shape), parts),
        };
        let column = self.column(&shape, field);
        parts.into_iter().find(|(at, _)| Some(*at) == column).map_or(Value::Unknown, |(_, part)| Value::Plain(part))
    }

    fn property(&mut self, object: &Expr<'a>, property: &str) -> Operand {
        let object = match &object.kind {
            ExprKind::Text(name) if matches!(name.as_str(), "Stage" | "stage") => "_stage_".into(),
            _ => self.plain(object),
        };
        super::blocks::filled(Block::new("sensing_of").with_field("PROPERTY", property), [object]).into()
    }

    fn struct_literal(&mut self, name: Name, fields: &[Argument<'a>]) -> Value<'a> {
        let shape = self.shape(Some(name));
        let Some(declared) = shape.clone().filter(|it| self.generate(it.fields.len(), name.span)) else {
            return Value::Unknown;
        };
        let (mut parts, mut is_given) = (Vec::new(), vec![false; declared.fields.len()]);
        let errors = self.report.errors;
        for Argument { keyword, value } in fields {
            let Some(field) = keyword else {
                self.report.error(value.span, "a field's value follows its name and a `:`");
                continue;
            };
            if let Some(column) = self.column(&shape, *field) {
                if std::mem::replace(&mut is_given[column], true) {
                    self.report.error(field.span, format!("`{}` is given twice", field.text));
                }
                parts.push((column, self.plain(value)));
            }
        }
        let is_sound = self.report.errors == errors;
        for (column, (field, default)) in declared.fields.iter().enumerate().filter(|(at, _)| !is_given[*at]) {
            match default {
                Some(default) => parts.push((column, Operand::text(default.clone()))),
                None if is_sound => _ = self.report.error(name.span, format!("the field `{field}` is missing")),
                None => {}
            }
        }
        Value::Struct(declared, parts)
    }

    /// Sets temporary variables in the branches of an `if`, so that only the chosen value is worked out.
    fn ternary(
        &mut self,
        [test, first, second]: &[Expr<'a>; 3],
        lower: fn(&mut Self, &Expr<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let condition = self.condition(test);
        let (then, first_value) = self.apart(|compiler| lower(compiler, first));
        let (otherwise, second_value) = self.apart(|compiler| lower(compiler, second));
        let shape = match &first_value {
            Value::Unknown => return Value::Unknown,
            Value::Plain(_) => None,
            Value::Struct(shape, _) => Some(shape.clone()),
        };
        let results: Vec<_> = (0..shape.as_ref().map_or(1, |it| it.fields.len())).map(|_| self.temporary()).collect();
        let branches = [(then, first_value, first.span), (otherwise, second_value, second.span)];
        let [then, otherwise] = branches.map(|(mut stack, value, span)| {
            let parts = self.columns(value, &shape, span);
            stack.extend(parts.into_iter().map(|(column, part)| set_variable(&results[column], part)));
            stack
        });
        self.stack.push(super::blocks::branch(condition, then, Some(otherwise)));
        self.spread(&shape, test.span, |_, column| Operand::Variable(results[column].clone()))
    }

    /// A variable that holds a value until the end of the statement.
    pub fn temporary(&mut self) -> Reference {
        let variable = self.new_variable(format!("@{}.{}", self.index, self.variables.len()), 0.into());
        self.temporaries.push(variable.clone());
        variable
    }
}

impl Struct<'_> {
    /// A struct that the stage and a sprite both include is declared twice, and is one type.
    fn is_same(&self, other: &Struct) -> bool {
        self.name == other.name && self.fields.iter().map(|field| field.0).eq(other.fields.iter().map(|field| field.0))
    }
}

/// The result of arithmetic on two numbers, where it is beyond doubt.
fn fold(sign: &str, left: &Operand, right: &Operand) -> Option<f64> {
    let (&Operand::Literal(_, Scalar::Number(a)), &Operand::Literal(_, Scalar::Number(b))) = (left, right) else {
        return None;
    };
    let result = match sign {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "//" => (a / b).floor(),
        _ => return None,
    };
    (result.is_finite() && result.to_bits() != (-0.0f64).to_bits()).then_some(result)
}

/// An operator on two plain values.
pub(super) fn binary(sign: &str, left: Operand, right: Operand) -> Operand {
    let operands = [Some(left), Some(right)];
    match sign {
        "!=" => operator("not", [Some(operator("==", operands))]),
        "<=" => operator("not", [Some(operator(">", operands))]),
        ">=" => operator("not", [Some(operator("<", operands))]),
        "//" => operator("floor", [Some(operator("/", operands))]),
        _ => operator(sign, operands),
    }
}

pub(super) fn list_block(opcode: &str, list: &Reference) -> Block {
    Block::new(opcode).with_reference("LIST", list.clone())
}

pub(super) fn item(list: &Reference, index: Operand) -> Operand {
    super::blocks::filled(list_block("data_itemoflist", list), [index]).into()
}

/// Whether the editor lets it be dropped into a boolean slot.
fn fits_boolean_slot(operand: &Operand) -> bool {
    let Operand::Blocks(blocks) = operand else { return false };
    let opcode = blocks[0].opcode.as_str();
    opcode == "data_itemoflist" || catalogue::get(opcode).is_some_and(|spec| spec.shape == Shape::Boolean)
}
