//! What each kind of block looks like, and the Python that it stands for.
//!
//! A label marks a slot as `%k(name,default)` and a dropdown as `%k(name,a|b)`, where `k` gives its [`Kind`]. The code
//! names them as `{name}`, and the mouths of a C block as `{BODY0}` and `{BODY1}`.

use std::{collections::HashMap, sync::LazyLock};

use serde_json::Value;

use crate::{
    model::{Function, Pack, Project},
    syntax::{identifier, quote},
};

pub const CATEGORIES: [&str; 12] = [
    "events",
    "control",
    "operators",
    "text",
    "sound",
    "variables",
    "lists",
    "files",
    "web",
    "functions",
    "python",
    "packages",
];

pub static FIXED: LazyLock<Vec<Spec>> = LazyLock::new(|| read_table(include_str!("catalogue.txt")));
static BY_ID: LazyLock<HashMap<&str, &Spec>> =
    LazyLock::new(|| FIXED.iter().map(|spec| (spec.id.as_str(), spec)).collect());

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Hat,
    Stack,
    C,
    Value,
}

/// How the text in a slot or dropdown becomes Python.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    Text,
    /// A number, boolean or `None` as it stands, and anything else as text.
    Any,
    Condition,
    Raw,
    FString,
    Choice,
    QuotedChoice,
    NameChoice,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub kind: Kind,
    pub default: String,
    pub options: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Part {
    Words(String),
    Slot(Slot),
}

#[derive(Clone, Debug)]
pub struct Spec {
    pub id: String,
    pub category: &'static str,
    pub shape: Shape,
    pub label: String,
    pub rows: Vec<Vec<Part>>,
    pub code: String,
    pub imports: Vec<String>,
    /// A dropdown, an option and its Python, where that is not the option itself.
    choices: Vec<[String; 3]>,
}

impl Kind {
    pub fn is_dropdown(self) -> bool {
        matches!(self, Kind::Choice | Kind::QuotedChoice | Kind::NameChoice)
    }

    fn from_mark(mark: char) -> Option<Kind> {
        use Kind::*;
        let kinds = [Number, Text, Any, Condition, Raw, FString, Choice, QuotedChoice, NameChoice];
        Some(kinds["nsabrfdqD".find(mark)?])
    }
}

impl Spec {
    fn new(id: &str, category: &'static str, shape: &str, rows: &[&str], code: &str) -> Spec {
        Spec {
            id: id.to_owned(),
            category,
            shape: match shape {
                "hat" | "define" => Shape::Hat,
                "c" => Shape::C,
                "reporter" | "boolean" => Shape::Value,
                _ => Shape::Stack,
            },
            label: rows.join(" "),
            rows: rows.iter().map(|row| read_row(row)).collect(),
            code: code.to_owned(),
            imports: Vec::new(),
            choices: Vec::new(),
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.rows.iter().flatten().filter_map(|part| if let Part::Slot(slot) = part { Some(slot) } else { None })
    }

    pub fn slot(&self, name: &str) -> Option<&Slot> {
        self.slots().find(|slot| slot.name == name)
    }

    /// The Python for a dropdown that is set to `option`.
    pub fn choice(&self, slot: &Slot, option: &str) -> String {
        match (self.choices.iter().find(|[name, known, _]| *name == slot.name && known == option), slot.kind) {
            (Some([.., code]), _) => code.clone(),
            (None, Kind::QuotedChoice) => quote(option),
            (None, Kind::NameChoice) => identifier(option),
            (None, _) => option.to_owned(),
        }
    }
}

pub fn fixed(id: &str) -> Option<&'static Spec> {
    BY_ID.get(id).copied()
}

/// The fixed blocks, and those that a project's variables, functions and packages add.
pub struct Catalogue(HashMap<String, Spec>);

impl Catalogue {
    pub fn of(project: &Project) -> Catalogue {
        let variables = project.variables.iter().map(|name| name_spec("var", name));
        let lists = project.lists.iter().map(|name| name_spec("list", name));
        let functions = project.functions.iter().flat_map(function_specs);
        let all = variables.chain(lists).chain(functions).chain(project.packs.iter().flat_map(pack_specs));
        Catalogue(all.map(|spec| (spec.id.clone(), spec)).collect())
    }

    pub fn get(&self, id: &str) -> Option<&Spec> {
        fixed(id).or_else(|| self.0.get(id))
    }
}

fn name_spec(prefix: &str, name: &str) -> Spec {
    let spec = Spec::new(&format!("{prefix}::{name}"), "variables", "reporter", &[], &identifier(name));
    Spec { rows: vec![vec![Part::Words(name.to_owned())]], ..spec }
}

fn function_specs(function: &Function) -> Vec<Spec> {
    let name = &function.name;
    let parameters = function.parameters().enumerate();
    let (slots, arguments): (String, Vec<_>) =
        parameters.map(|(index, name)| (format!(" %a(p{index},{name})"), format!("{{p{index}}}"))).unzip();
    let names: Vec<_> = function.parameters().map(identifier).collect();
    let header = format!("def {}({}):", identifier(name), names.join(", "));
    let label = format!("define {name} ({})", names.join(", "));
    let code = format!("{}({})", identifier(name), arguments.join(", "));
    let shape = if function.returns { "reporter" } else { "stack" };
    let mut specs = vec![
        Spec::new(&format!("func::{name}::def"), "functions", "define", &[&label], &header),
        Spec::new(&format!("func::{name}"), "functions", shape, &[&format!("{name}{slots}")], &code),
    ];
    specs.extend(function.parameters().map(|parameter| name_spec(&format!("param::{name}"), parameter)));
    specs
}

pub fn pack_specs(pack: &Pack) -> impl Iterator<Item = Spec> {
    pack.blocks.iter().map(|block| {
        let rows: Vec<_> = block.rows.iter().map(String::as_str).collect();
        let mut spec =
            Spec::new(&block.id, "packages", block.shape.as_deref().unwrap_or("reporter"), &rows, &block.code);
        spec.imports = block.imports.clone();
        for (slot, options) in block.other.get("maps").and_then(Value::as_object).into_iter().flatten() {
            for (option, code) in options.as_object().into_iter().flatten() {
                spec.choices.extend(code.as_str().map(|code| [slot.clone(), option.clone(), code.to_owned()]));
            }
        }
        spec
    })
}

/// `template`, with each `{name}` that `value` knows replaced.
pub fn fill(template: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('}').and_then(|(name, rest)| Some((value(name)?, rest))) {
            Some((text, rest)) => filled.extend([&text, rest]),
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

fn read_table(table: &'static str) -> Vec<Spec> {
    const MODULES: [&str; 9] =
        ["datetime", "json", "math", "os", "random", "subprocess", "sys", "time", "urllib.parse"];
    let mut specs: Vec<Spec> = Vec::new();
    let mut category = "";
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            category = heading.trim_end_matches(']');
            continue;
        }
        if let [id, shape, label, code] = line.splitn(4, " ::").map(str::trim).collect::<Vec<_>>()[..] {
            let rows: Vec<_> = label.find(" / else").map_or(vec![label], |at| vec![&label[..at], &label[at + 3..]]);
            specs.push(Spec::new(id, category, shape, &rows, &code.replace("\\n", "\n")));
        }
        let spec = specs.last_mut().expect("the table starts with a block");
        if let ["", "", slot, option, code] = line.splitn(5, ' ').collect::<Vec<_>>()[..] {
            spec.choices.push([slot, option, code].map(str::to_owned));
        }
        for module in MODULES {
            let is_used = line.split([' ', '(']).any(|word| word.starts_with(&format!("{module}.")));
            if is_used && !spec.imports.iter().any(|known| known == module) {
                spec.imports.push(module.to_owned());
            }
        }
    }
    specs
}

fn read_row(row: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut read = 0;
    let words = |text: &str| Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Part::Words(text.to_owned()));
    for (at, _) in row.match_indices('%') {
        if let Some((slot, length)) = read_slot(&row[at..]).filter(|_| at >= read) {
            parts.extend(words(&row[read..at]));
            parts.push(Part::Slot(slot));
            read = at + length;
        }
    }
    parts.extend(words(&row[read..]));
    parts
}

/// The slot whose mark starts `text`, and the mark's length.
fn read_slot(text: &str) -> Option<(Slot, usize)> {
    let kind = Kind::from_mark(text.chars().nth(1)?)?;
    let (body, _) = text[2..].strip_prefix('(')?.split_once(')').filter(|(body, _)| !body.contains('('))?;
    let (name, rest) = body.split_once(',').unwrap_or((body, ""));
    let is_listed = kind.is_dropdown() && !rest.starts_with('@');
    let options: Vec<_> = rest.split('|').filter(|_| is_listed).map(str::to_owned).collect();
    let default = if kind.is_dropdown() { options.first().cloned().unwrap_or_default() } else { rest.to_owned() };
    Some((Slot { name: name.trim().to_owned(), kind, default, options }, body.len() + 4))
}
