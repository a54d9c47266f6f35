//! Blocks for the functions, classes and constants of a Python module.

use serde::Deserialize;
use serde_json::json;

use crate::{
    Error,
    catalogue::{Catalogue, Shape},
    generate::Generator,
    model::{Block, Pack, PackBlock, Project},
    syntax,
};

/// Run as `python -c SCRIPT module file`, it writes what [`Project::add_pack`] takes.
pub const INSPECT_SCRIPT: &str = include_str!("../python/inspect_module.py");

const MAX_BLOCKS: usize = 70;
const MAX_SLOTS: usize = 4;

/// Well-known packages whose module has another name.
const MODULE_NAMES: [(&str, &str); 9] = [
    ("beautifulsoup4", "bs4"),
    ("opencv-python", "cv2"),
    ("pillow", "PIL"),
    ("pygame-ce", "pygame"),
    ("pyserial", "serial"),
    ("python-dateutil", "dateutil"),
    ("python-dotenv", "dotenv"),
    ("pyyaml", "yaml"),
    ("scikit-learn", "sklearn"),
];

/// A package name with an optional version: nothing that pip could take for an option, an address or a file.
pub struct Requirement {
    pub text: String,
    pub module: String,
}

impl Requirement {
    pub fn parse(text: &str) -> Result<Requirement, Error> {
        let text = text.trim();
        let (name, version) = text.split_at(text.find(['=', '<', '>', '~', '!', ' ']).unwrap_or(text.len()));
        let is_word = |word: &str, marks: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };
        let is_bound = |bound: &str| {
            let number =
                ["==", ">=", "<=", "~=", "!=", "<", ">"].iter().find_map(|sign| bound.trim().strip_prefix(sign));
            number.is_some_and(|number| is_word(number.trim(), ".*+!"))
        };
        let endings = ["whl", "zip", "tar", "gz", "tgz", "bz2", "tbz", "xz", "txz", "tlz", "lz", "lzma"];
        let is_file = text.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&&*ending.to_lowercase()));
        if !is_word(name, "._-") || is_file || !(version.is_empty() || version.split(',').all(is_bound)) {
            let advice = "Give one name with an optional version, such as requests or requests==2.32.3";
            return Err(Error::Refused(format!("{text:?} is not a package name. {advice}.")));
        }
        let name = name.to_lowercase().replace('_', "-");
        let known = MODULE_NAMES.iter().find(|(package, _)| *package == name);
        let module = known.map_or_else(|| name.replace('-', "_"), |(_, module)| (*module).to_owned());
        Ok(Requirement { text: text.replace(' ', ""), module })
    }
}

pub fn package_of(module: &str) -> &str {
    let known = MODULE_NAMES.iter().find(|(_, name)| *name == module && module != "pygame");
    known.map_or(module, |(package, _)| package)
}

pub fn is_module_path(text: &str) -> bool {
    syntax::expression(text).as_ref().and_then(syntax::dotted).is_some_and(|path| path == text)
}

#[derive(Deserialize)]
struct Inspection {
    version: String,
    members: Vec<Member>,
}

#[derive(Deserialize)]
struct Member {
    name: String,
    kind: MemberKind,
    parameters: Option<Vec<Parameter>>,
    #[serde(default)]
    summary: String,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
enum MemberKind {
    Function,
    Class,
    Constant,
}

#[derive(Deserialize)]
struct Parameter {
    name: String,
    required: bool,
    positional: bool,
    keyword: bool,
    default: Option<String>,
}

impl Project {
    /// Adds the blocks of a module, and uses them in the tabs that were made from Python. Returns their number.
    pub fn add_pack(&mut self, module: &str, inspection: &str) -> Result<usize, Error> {
        let Inspection { version, mut members } =
            serde_json::from_str(inspection).map_err(|error| Error::Refused(error.to_string()))?;
        members.retain(|member| is_module_path(&member.name));
        members.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        let blocks: Vec<_> = members.iter().take(MAX_BLOCKS).map(|member| member.block(module)).collect();
        let count = blocks.len();
        let other = [("dist", package_of(module)), ("version", &version), ("color", "#0FBD8C"), ("dark", "#0B8E69")];
        let other = other.into_iter().map(|(key, value)| (key.to_owned(), json!(value))).collect();
        self.replace_pack(module, Some(Pack { module: module.to_owned(), blocks, other }))?;
        Ok(count)
    }

    /// Says whether the module had blocks. Those in use become plain Python.
    pub fn remove_pack(&mut self, module: &str) -> Result<bool, Error> {
        let exists = self.packs.iter().any(|pack| pack.module == module);
        if exists {
            self.replace_pack(module, None)?;
        }
        Ok(exists)
    }

    fn replace_pack(&mut self, module: &str, new: Option<Pack>) -> Result<(), Error> {
        let modules = self.tabs.iter().filter(|tab| tab.module.is_some());
        let sources: Vec<_> = modules.map(|tab| (tab.name.clone(), self.source_of(tab))).collect();
        let catalogue = Catalogue::of(self);
        let old = self.packs.iter().position(|pack| pack.module == module).map(|index| self.packs.remove(index));
        let stays = |old: &PackBlock| {
            new.iter().flat_map(|pack| &pack.blocks).any(|new| (&new.id, &new.code) == (&old.id, &old.code))
        };
        let gone: Vec<_> = old.iter().flat_map(|pack| &pack.blocks).filter(|block| !stays(block)).collect();
        for tab in self.tabs.iter_mut().filter(|tab| tab.module.is_none()) {
            let mut generator = Generator::new(&catalogue, false);
            tab.visit_mut(&mut |block| {
                let Some(spec) = catalogue.get(&block.spec).filter(|spec| gone.iter().any(|old| old.id == spec.id))
                else {
                    return;
                };
                generator.stack(std::slice::from_ref(block), "");
                let code = std::mem::take(&mut generator.text);
                let plain = Block::new(if spec.shape == Shape::Value { "py_expr" } else { "py_code" });
                *block = Block { id: block.id.clone(), ..plain.with("code", code.trim_end()) };
            });
            for line in generator.import_lines() {
                if !tab.header_imports.contains(&line) {
                    tab.header_imports.push(line);
                }
            }
        }
        self.packs.extend(new);
        sources.iter().try_for_each(|(name, source)| self.write_python(source, name, true).map(drop))
    }
}

impl Member {
    fn block(&self, module: &str) -> PackBlock {
        let path = format!("{module}.{}", self.name);
        let mut label = if self.kind == MemberKind::Class { format!("new {path}") } else { path.clone() };
        let mut arguments = Vec::new();
        let parameters =
            self.parameters.as_ref().filter(|all| all.iter().filter(|each| each.required).count() <= MAX_SLOTS);
        let required = parameters.into_iter().flatten().filter(|each| each.required).map(|each| (each, String::new()));
        let optional = parameters.into_iter().flatten().filter_map(|each| Some((each, each.slot_default()?)));
        for (index, (parameter, default)) in required.chain(optional).take(MAX_SLOTS).enumerate() {
            let name = &parameter.name;
            label += &format!(" {name} %a(p{index},{default})");
            let keyword = if parameter.required && parameter.positional { String::new() } else { format!("{name}=") };
            arguments.push(format!("{keyword}{{p{index}}}"));
        }
        let code = match parameters {
            _ if self.kind == MemberKind::Constant => path,
            Some(_) => format!("{path}({})", arguments.join(", ")),
            None => {
                label += " with %r(args,)";
                format!("{path}({{args}})")
            }
        };
        PackBlock {
            id: format!("pkg::{module}::{}", self.name),
            shape: Some("reporter".into()),
            rows: vec![label],
            code,
            imports: vec![module.to_owned()],
            positional: parameters
                .into_iter()
                .flatten()
                .filter(|each| each.positional)
                .map(|each| each.name.clone())
                .collect(),
            other: [("tip".to_owned(), json!(self.summary))].into_iter().collect(),
        }
    }
}

impl Parameter {
    /// The text that gives this parameter's default from a slot, if a label can hold it.
    fn slot_default(&self) -> Option<String> {
        let source = self.default.as_ref().filter(|source| self.keyword && source.len() <= 24)?;
        let text = match syntax::expression(source)? {
            constant if syntax::is_constant(&constant) => source.clone(),
            other => {
                Some(other.as_string_literal_expr()?.value.to_string()).filter(|text| syntax::reads_as_text(text))?
            }
        };
        (!text.contains(['(', ')', '%', '|', ',', '\n'])).then_some(text)
    }
}
