//! Fits the names in a spec to those that a project's author chose.

use std::collections::HashMap;

use greenflag_playtest::shortened;
use greenflag_sb3::catalogue::{self, FieldKind, Menu, Names};
use greenflag_sb3::tree::{Block, Field, LiteralKind, Operand, Reference};
use greenflag_sb3::{Project, Scalar, Target};
use greenflag_vm::{TargetView, Vm};

const MOST_LISTED: usize = 24;

/// A name without its case and spaces.
pub fn loosely(name: &str) -> String {
    name.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// Such as `"a", "b"`, or `none`.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST_LISTED).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        _ if shown.is_empty() => "none".to_owned(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text))
}

/// What else each name of a spec may be called.
pub struct Alternatives(HashMap<String, Vec<String>>);

impl Alternatives {
    pub fn new(lists: impl Iterator<Item = (String, Vec<String>)>) -> Self {
        let mut all = HashMap::<_, Vec<_>>::new();
        lists.for_each(|(name, others)| all.entry(loosely(&name)).or_default().extend(others));
        Self(all)
    }

    /// The place in `offered` of the first of the `wanted` names or their alternatives. An exact spelling wins over a
    /// loose one. The error names what there is.
    pub fn find(&self, kind: &str, wanted: &[impl AsRef<str>], offered: &[impl AsRef<str>]) -> Result<usize, String> {
        let others = wanted.iter().filter_map(|name| self.0.get(&loosely(name.as_ref()))).flatten();
        let candidates = wanted.iter().map(AsRef::as_ref).chain(others.map(String::as_str));
        let place = |name: &str| {
            offered.iter().position(|it| it.as_ref() == name).or_else(|| {
                let name = loosely(name);
                offered.iter().position(|it| loosely(it.as_ref()) == name)
            })
        };
        candidates.clone().find_map(place).ok_or_else(|| {
            let wanted: Vec<_> = candidates.map(quoted).collect();
            format!("there is no {kind} {}. The project has {}", wanted.join(" or "), listed(offered))
        })
    }

    pub fn pick(&self, kind: &str, wanted: &str, offered: &[impl AsRef<str>]) -> Result<String, String> {
        Ok(offered[self.find(kind, &[wanted], offered)?].as_ref().to_owned())
    }

    /// The sprite that has one of the names. With no name, or with its own, it is the stage.
    pub fn target<'a>(&self, project: &'a Project, wanted: &[impl AsRef<str>]) -> Result<Target<'a>, String> {
        if wanted.is_empty() {
            return Ok(project.stage());
        }
        let sprites: Vec<_> = project.targets().filter(|target| !target.is_stage()).collect();
        match self.find("sprite", wanted, &sprites.iter().map(|sprite| sprite.name()).collect::<Vec<_>>()) {
            Ok(index) => Ok(sprites[index]),
            Err(_) if wanted.iter().any(|name| loosely(name.as_ref()) == "stage") => Ok(project.stage()),
            Err(miss) => Err(miss),
        }
    }
}

/// A target in a run, and then its clones.
pub fn copies_of<'a>(vm: &'a Vm, target: Target<'a>) -> impl Iterator<Item = TargetView<'a>> {
    let (is_stage, name) = (target.is_stage(), target.name());
    vm.targets().filter(move |view| view.is_stage() == is_stage && (is_stage || view.name() == name))
}

pub fn original<'a>(vm: &'a Vm, target: Target<'a>) -> TargetView<'a> {
    copies_of(vm, target).next().expect("every target of a project is in its VM")
}

/// Rewrites blocks for one target: names become the project's, and remembered names their values.
pub struct Binder<'a> {
    pub alternatives: &'a Alternatives,
    pub vm: &'a Vm,
    pub target: Target<'a>,
    /// By loose name.
    pub memory: &'a HashMap<String, Scalar>,
}

impl Binder<'_> {
    pub fn bind(&self, blocks: &[Block]) -> Result<Vec<Block>, String> {
        let mut blocks = blocks.to_vec();
        blocks.iter_mut().try_for_each(|block| self.block(block))?;
        Ok(blocks)
    }

    fn block(&self, block: &mut Block) -> Result<(), String> {
        for input in &mut block.inputs {
            input.covered = None;
            input.value.iter_mut().try_for_each(|operand| self.operand(operand))?;
        }
        let asked = block.input("OBJECT").and_then(|operand| match operand {
            Operand::Blocks(menu) => Some(menu[0].field("OBJECT")?.value.to_string()),
            _ => None,
        });
        let specs = catalogue::get(&block.opcode).map_or(&[][..], |spec| &spec.fields);
        for Field { name, value, id } in &mut block.fields {
            let wanted = value.to_string();
            let bound = match specs.iter().find(|spec| spec.name == name).map(|spec| &spec.kind) {
                Some(FieldKind::Variable) => self.variable(&wanted)?,
                Some(FieldKind::List) => self.list(&wanted)?,
                Some(FieldKind::Broadcast) => self.message(&wanted)?,
                Some(FieldKind::Dropdown(menu)) => self.choice(menu, wanted, asked.as_deref())?,
                Some(FieldKind::Text) | None => continue,
            };
            (*value, *id) = (Scalar::Text(bound), None);
        }
        Ok(())
    }

    fn operand(&self, operand: &mut Operand) -> Result<(), String> {
        let named = |name| Reference { name, id: None };
        match operand {
            Operand::Variable(it) => match self.memory.get(&loosely(&it.name)) {
                Some(value) => *operand = Operand::Literal(LiteralKind::Text, value.clone()),
                None => *it = named(self.variable(&it.name)?),
            },
            Operand::List(it) => *it = named(self.list(&it.name)?),
            Operand::Broadcast(it) => *it = named(self.message(&it.name)?),
            Operand::Blocks(blocks) => blocks.iter_mut().try_for_each(|block| self.block(block))?,
            Operand::Literal(..) => {}
        }
        Ok(())
    }

    /// The target, and then the stage.
    fn scopes(&self) -> impl Iterator<Item = TargetView<'_>> {
        let stage = self.vm.targets().take(usize::from(!self.target.is_stage()));
        [original(self.vm, self.target)].into_iter().chain(stage)
    }

    fn variable(&self, wanted: &str) -> Result<String, String> {
        let names = |view: TargetView| view.variables().map(|(name, _)| name.to_owned()).collect();
        self.data("variable", wanted, names)
    }

    fn list(&self, wanted: &str) -> Result<String, String> {
        self.data("list", wanted, |view| view.lists().map(|(name, _)| name.to_owned()).collect())
    }

    fn data(&self, kind: &str, wanted: &str, names: impl Fn(TargetView) -> Vec<String>) -> Result<String, String> {
        self.alternatives.pick(kind, wanted, &self.scopes().flat_map(&names).collect::<Vec<_>>()).map_err(|miss| {
            match self.vm.targets().find(|&view| self.alternatives.pick(kind, wanted, &names(view)).is_ok()) {
                Some(owner) => format!("the {kind} {} is for the sprite {} only", quoted(wanted), quoted(owner.name())),
                None => miss,
            }
        })
    }

    fn message(&self, wanted: &str) -> Result<String, String> {
        self.alternatives.pick("message", wanted, &self.vm.messages().collect::<Vec<_>>())
    }

    /// `asked` is whom an `of` block asks about.
    fn choice(&self, menu: &Menu, wanted: String, asked: Option<&str>) -> Result<String, String> {
        let Some(names) = menu.names.filter(|_| menu.choices.iter().all(|choice| choice.value != wanted)) else {
            return Ok(wanted);
        };
        let offered = match asked.and_then(|name| self.target.project().target(name)) {
            Some(asked) => original(self.vm, asked).variables().map(|(name, _)| name.to_owned()).collect(),
            None => names.list(self.target),
        };
        let is_number = !matches!(names, Names::Sprites | Names::Variables) && wanted.parse::<f64>().is_ok();
        let found = self.alternatives.pick(names.as_str().trim_end_matches('s'), &wanted, &offered);
        found.or_else(|miss| if is_number { Ok(wanted) } else { Err(miss) })
    }
}
