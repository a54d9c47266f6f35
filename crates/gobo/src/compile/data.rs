//! Declarations of enums, structs, variables and lists, and the constants in them.

use std::rc::Rc;

use greenflag_sb3::tree::{Operand, Reference, Scalar};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::expressions::Value;
use super::target::Compiler;
use crate::limits::MAX_LIST_LENGTH;
use crate::report::Span;
use crate::syntax::ast::{Declaration, Expr, ExprKind, Initial, Name, Record, Storage, Unit};

/// The names that a target declares. A sprite also sees the stage's.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub data: FxHashMap<&'a str, Rc<Data<'a>>>,
    pub structs: FxHashMap<&'a str, Rc<Struct<'a>>>,
    pub enums: FxHashMap<&'a str, Rc<FxHashMap<&'a str, Scalar>>>,
}

pub(super) struct Struct<'a> {
    pub name: &'a str,
    /// With their defaults.
    pub fields: Vec<(&'a str, Option<Scalar>)>,
}

/// `None` for a plain value.
pub(super) type Type<'a> = Option<Rc<Struct<'a>>>;

/// A variable or a list.
pub(super) struct Data<'a> {
    pub is_list: bool,
    pub shape: Type<'a>,
    /// Scratch's variables or lists: one for each field.
    pub columns: Vec<Reference>,
}

impl Data<'_> {
    /// What blocks call the field that holds it.
    pub fn field_name(&self) -> &'static str {
        if self.is_list { "LIST" } else { "VARIABLE" }
    }

    pub fn reporter(&self, column: usize) -> Operand {
        let reference = self.columns[column].clone();
        if self.is_list { Operand::List(reference) } else { Operand::Variable(reference) }
    }
}

/// `name`, or `name.field` for each field.
pub(super) fn column_names(name: &str, shape: &Type) -> Vec<String> {
    let Some(shape) = shape else { return vec![name.to_owned()] };
    shape.fields.iter().map(|(field, _)| format!("{name}.{field}")).collect()
}

impl<'a> Compiler<'a, '_, '_> {
    pub fn declare_all(&mut self, unit: &Unit<'a>) {
        unit.enums.iter().for_each(|record| self.declare_enum(record));
        unit.structs.iter().for_each(|record| self.declare_struct(record));
        for declaration in &unit.declarations {
            let data = self.declare(declaration, "");
            if self.scope.data.insert(declaration.name.text, data).is_some() {
                self.redeclared(declaration.name);
            }
        }
        // An assignment that gives a type decides it, wherever it stands.
        for typed in [true, false] {
            for script in &unit.scripts {
                let is_local = |it: &&Declaration| it.storage == Storage::Local;
                let locals: rustc_hash::FxHashSet<_> =
                    script.assigned.iter().filter(is_local).map(|local| local.name.text).collect();
                for assigned in script.assigned.iter().filter(|assigned| assigned.type_name.is_some() == typed) {
                    if !locals.contains(assigned.name.text) && self.find_data(assigned.name.text).is_none() {
                        let data = self.declare(assigned, "");
                        self.scope.data.insert(assigned.name.text, data);
                    }
                }
            }
        }
    }

    pub fn redeclared(&mut self, name: Name) {
        self.report.error(name.span, format!("`{}` is declared twice", name.text)).help("rename or remove one");
    }

    fn scopes(&self) -> impl Iterator<Item = &Scope<'a>> {
        [&self.scope].into_iter().chain(self.stage)
    }

    pub fn find_data(&self, name: &str) -> Option<Rc<Data<'a>>> {
        self.frame.locals.get(name).or_else(|| self.scopes().find_map(|scope| scope.data.get(name))).cloned()
    }

    pub fn find_enum(&self, name: &str) -> Option<Rc<FxHashMap<&'a str, Scalar>>> {
        self.scopes().find_map(|scope| scope.enums.get(name)).cloned()
    }

    /// The variable or list of that name, which is reported if there is none.
    pub fn data(&mut self, name: Name) -> Option<Rc<Data<'a>>> {
        self.find_data(name.text).or_else(|| {
            let Name { text, span } = name;
            let advice = self.report.error(span, format!("there is no variable or list `{text}`"));
            if self.frame.routine.as_ref().is_some_and(|routine| routine.parameter(text).is_some()) {
                advice.help(format!("an argument is read with `$`, as in `${text}`"));
            } else if !greenflag_sb3::catalogue::goboscript::named(text).is_empty() {
                advice.help(format!("a reporter is called with parentheses, as in `{text}()`"));
            } else {
                let tables = [&self.frame.locals, &self.scope.data].into_iter().chain(self.stage.map(|it| &it.data));
                let declare =
                    format!("declare it with `var {text};` or `list {text};`, in stage.gs if sprites share it");
                advice.suggest(text, tables.flat_map(|table| table.keys().copied()), &declare);
            }
            None
        })
    }

    /// The struct of that name, which is reported if there is none.
    pub fn shape(&mut self, name: Option<Name>) -> Type<'a> {
        let Name { text, span } = name?;
        let found = self.scopes().find_map(|scope| scope.structs.get(text)).cloned();
        if found.is_none() {
            let names = [&self.scope].into_iter().chain(self.stage).flat_map(|scope| scope.structs.keys().copied());
            let advice = self.report.error(span, format!("there is no struct `{text}`"));
            advice.suggest(text, names, &format!("declare it with `struct {text} {{ x, y }}`"));
        }
        found
    }

    /// Adds a variable or list to the target, with `prefix` before its name.
    pub fn declare(&mut self, declaration: &Declaration<'a>, prefix: &str) -> Rc<Data<'a>> {
        let &Declaration { storage, type_name, name, ref initial } = declaration;
        let shape = self.shape(type_name);
        let real_name = match self.extras.names.get(name.text).filter(|_| storage != Storage::Local) {
            Some(real_name) => real_name.clone(),
            None if storage == Storage::Cloud => format!("☁ {}", name.text),
            None => format!("{prefix}{}", name.text),
        };
        let names = column_names(&real_name, &shape);
        let (is_list, width) = (storage == Storage::List, names.len());
        self.generate(width, name.span);
        let values = if is_list { self.items(initial, &shape, name) } else { self.starting_values(initial, &shape) };
        let has_booleans = self.extras.booleans.contains(name.text);
        let json = |value: &Scalar| match value {
            Scalar::Text(text) if has_booleans && matches!(text.as_str(), "true" | "false") => (text == "true").into(),
            _ => Json::from(value),
        };
        let mut columns = Vec::with_capacity(width);
        for (column, real_name) in names.into_iter().enumerate() {
            columns.push(match is_list {
                true => self.new_list(real_name, values.iter().skip(column).step_by(width).map(json).collect()),
                false => self.new_variable(real_name, values.get(column).map_or(0.into(), json)),
            });
        }
        if storage == Storage::Cloud {
            self.mark_cloud(name, &columns);
        }
        Rc::new(Data { is_list, shape, columns })
    }

    pub fn new_variable(&mut self, name: String, value: Json) -> Reference {
        let id = format!("v{}_{}", self.index, self.variables.len());
        self.variables.insert(id.clone(), json!([name, value]));
        Reference::new(name, id)
    }

    pub fn new_list(&mut self, name: String, items: Json) -> Reference {
        let id = format!("l{}_{}", self.index, self.lists.len());
        self.lists.insert(id.clone(), Json::Array(vec![name.as_str().into(), items]));
        Reference::new(name, id)
    }

    fn mark_cloud(&mut self, name: Name, columns: &[Reference]) {
        if !self.is_stage() {
            let advice = self.report.warning(name.span, "Scratch keeps only the stage's variables in the cloud");
            return advice.help(format!("declare it with `cloud {};` in stage.gs", name.text));
        }
        for id in columns.iter().filter_map(|column| column.id.as_ref()) {
            let saved = &mut self.variables[id];
            *saved = json!([saved[0], self.extras.cloud_values.get(name.text).unwrap_or(&saved[1]), true]);
        }
    }

    fn starting_values(&mut self, initial: &Initial<'a>, shape: &Type<'a>) -> Vec<Scalar> {
        if let Initial::Values(values) = initial {
            return values.iter().flat_map(|value| self.constants(value, shape)).collect();
        }
        let fields = shape.iter().flat_map(|shape| &shape.fields);
        fields.map(|(_, default)| default.clone().unwrap_or(Scalar::Number(0.0))).collect()
    }

    /// A list's starting items, with the fields of each in a row.
    fn items(&mut self, initial: &Initial<'a>, shape: &Type<'a>, name: Name) -> Vec<Scalar> {
        let width = shape.as_ref().map_or(1, |shape| shape.fields.len());
        let row = |compiler: &mut Self, value: &Expr<'a>| match value.kind {
            ExprKind::Struct(..) => compiler.constants(value, shape),
            _ => vec![compiler.constant(value)],
        };
        let mut items: Vec<Scalar> = match initial {
            Initial::Default => Vec::new(),
            Initial::Values(values) => values.iter().flat_map(|value| row(self, value)).collect(),
            Initial::Repeated(parts) => {
                let (row, count) = (row(self, &parts[0]), self.length(&parts[1]) * width);
                let cost = row.iter().map(|item| 1 + item.to_string().len() / 16).max().unwrap_or(1);
                let count = if self.generate(count * cost, parts[1].span) { count } else { 0 };
                row.into_iter().cycle().take(count).collect()
            }
            Initial::File(path, span) => match self.shared.folder.text(path) {
                Ok(text) => self.lines(&text, path, *span),
                Err(cause) => {
                    self.unreadable(path, &cause, *span);
                    Vec::new()
                }
            },
        };
        if !items.len().is_multiple_of(width) {
            let title = format!("the last item lacks some of its {width} fields, and is left out");
            self.report.warning(name.span, title);
            items.truncate(items.len() / width * width);
        }
        items
    }

    /// Every line is an item as it stands. Space that an editor may have left is pointed out, since it cannot be seen.
    fn lines(&mut self, text: &str, path: &str, span: Span) -> Vec<Scalar> {
        let count = text.lines().count();
        let is_stray =
            |&(line, number): &(&str, usize)| line.ends_with([' ', '\t']) || (line.is_empty() && number == count);
        if let Some((line, number)) = text.lines().zip(1..).find(is_stray).filter(|_| !self.shared.is_decompiled) {
            let fault = if line.is_empty() {
                "is empty, and is the list's last item"
            } else {
                "ends in a space, which its item keeps"
            };
            self.report.warning(span, format!("line {number} of {path} {fault}")).help("remove it if it is not meant");
        }
        text.lines().map(Scalar::from).collect()
    }

    fn length(&mut self, length: &Expr<'a>) -> usize {
        let number = self.constant(length).to_string().parse().ok();
        number.filter(|number| (0.0..=MAX_LIST_LENGTH as f64).contains(number)).unwrap_or_else(|| {
            self.report.error(length.span, format!("a list's length is a number from 0 to {MAX_LIST_LENGTH}"));
            0.0
        }) as usize
    }

    pub fn constant(&mut self, expr: &Expr<'a>) -> Scalar {
        self.constants(expr, &None).pop().unwrap_or(Scalar::Number(0.0))
    }

    /// A constant of that type, as its fields in their declared order.
    pub fn constants(&mut self, expr: &Expr<'a>, shape: &Type<'a>) -> Vec<Scalar> {
        let was_constant = std::mem::replace(&mut self.frame.is_constant, true);
        let value = self.value(expr);
        self.frame.is_constant = was_constant;
        let mut columns = self.columns(value, shape, expr.span);
        columns.sort_by_key(|(column, _)| *column);
        let scalar = |(_, operand)| match operand {
            Operand::Literal(_, scalar) => scalar,
            _ => {
                self.not_constant(expr.span);
                Scalar::Number(0.0)
            }
        };
        columns.into_iter().map(scalar).collect()
    }

    pub fn not_constant(&mut self, span: Span) -> Value<'a> {
        self.report.error(span, "this must be a constant").help("give a number, text, or an enum's variant");
        Value::Unknown
    }

    fn declare_enum(&mut self, record: &Record<'a>) {
        let (mut variants, mut next) = (FxHashMap::default(), 0.0);
        for (variant, value) in &record.members {
            let value = value.as_ref().map_or(Scalar::Number(next), |value| self.constant(value));
            if let Scalar::Number(number) = value {
                next = number + 1.0;
            }
            if variants.insert(variant.text, value).is_some() {
                self.redeclared(*variant);
            }
        }
        if self.scope.enums.insert(record.name.text, Rc::new(variants)).is_some() {
            self.redeclared(record.name);
        }
    }

    fn declare_struct(&mut self, record: &Record<'a>) {
        let (mut fields, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for (field, default) in &record.members {
            if !seen.insert(field.text) {
                self.redeclared(*field);
            }
            fields.push((field.text, default.as_ref().map(|default| self.constant(default))));
        }
        if fields.is_empty() {
            self.report.error(record.name.span, "a struct needs at least one field");
            fields.push(("", Some(Scalar::Number(0.0))));
        }
        let shape = Rc::new(Struct { name: record.name.text, fields });
        if self.scope.structs.insert(record.name.text, shape).is_some() {
            self.redeclared(record.name);
        }
    }
}
