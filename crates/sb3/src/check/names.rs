//! Costumes, sounds, sprites, definitions and parameters that blocks name, and that are not there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{constant, field};
use super::{Findings, Program, Use};
use crate::Scalar;
use crate::catalogue::{self, Names};
use crate::tree::Block;

/// Parameters that other editors answer, and that projects use to find out where they run.
const PROBES: [&str; 5] = ["is compiled?", "is turbowarp?", "is penguinmod?", "is forkphorus?", "last key pressed"];

pub(super) fn check(program: &Program, findings: &mut Findings) {
    let mut lookup = Lookup { program, names: FxHashMap::default(), parameters: FxHashMap::default() };
    let mut reported = FxHashSet::default();
    for at in program.live() {
        if let Some((rule, message)) = lookup.missing(at)
            && reported.insert((at.target, message.clone()))
        {
            findings.warn(rule, at, message);
        }
    }
}

struct Lookup<'a> {
    program: &'a Program<'a>,
    names: FxHashMap<(usize, &'static str), FxHashSet<String>>,
    parameters: FxHashMap<(usize, usize), FxHashSet<String>>,
}

impl Lookup<'_> {
    fn missing(&mut self, at: &Use) -> Option<(&'static str, String)> {
        let block = at.block;
        match block.opcode.as_str() {
            "procedures_call" => {
                // TurboWarp's debugger has blocks of this kind, marked with zero-width spaces.
                let code = block.proccode().filter(|code| !code.contains('\u{200b}'))?;
                let message = || format!("The custom block {code:?} has no definition here, so it does nothing.");
                (!self.program.definitions.contains_key(&(at.target, code))).then(|| ("missing-definition", message()))
            }
            "argument_reporter_string_number" | "argument_reporter_boolean" => {
                let name = field(block, "VALUE");
                let own = || at.hat.prototype().map(Block::argument_names).into_iter().flatten().collect();
                let is_known = self.parameters.entry((at.target, at.script)).or_insert_with(own).contains(&name)
                    || PROBES.contains(&name.to_lowercase().as_str());
                let message =
                    || format!("The parameter {name:?} is used outside its definition, where it is always 0.");
                (!is_known).then(|| ("stray-parameter", message()))
            }
            "event_whenbackdropswitchesto" => {
                let name = field(block, "BACKDROP");
                let names = self.names(0, "upper case", Names::Backdrops, str::to_uppercase);
                let message = || format!("There is no backdrop {name:?}, so this script never starts.");
                (!names.contains(&name.to_uppercase())).then(|| ("missing-costume", message()))
            }
            _ => self.missing_choice(at).or_else(|| self.missing_property(at)),
        }
    }

    fn missing_choice(&mut self, at: &Use) -> Option<(&'static str, String)> {
        let menus = catalogue::get(&at.block.opcode)?.inputs.iter().filter_map(|it| Some((it.name, it.menu()?)));
        let (input, menu, kind) = menus.filter_map(|(input, menu)| Some((input, menu, menu.names?))).next()?;
        let value = constant(at.block, input)?;
        let name = value.to_string();
        // Costumes and sounds also go by number, and a blank is a common way to say "none".
        let is_number = matches!(value, Scalar::Number(_)) || name.trim().parse::<f64>().is_ok();
        let (rule, noun, is_accepted) = match kind {
            Names::Sprites => ("missing-sprite", "sprite", false),
            Names::Costumes => {
                ("missing-costume", "costume", is_number || matches!(&*name, "next costume" | "previous costume"))
            }
            Names::Backdrops => ("missing-costume", "backdrop", is_number),
            Names::Sounds => ("missing-sound", "sound", is_number || name.starts_with(|c: char| c.is_ascii_digit())),
            Names::Variables => return None,
        };
        let owner = if matches!(kind, Names::Costumes | Names::Sounds) { at.target } else { 0 };
        let is_there = is_accepted
            || name.trim().is_empty()
            || menu.choices.iter().any(|choice| choice.value == name)
            || self.names(owner, kind.as_str(), kind, str::to_owned).contains(&name);
        (!is_there)
            .then(|| (rule, format!("There is no {noun} {name:?}{}.", if owner == 0 { "" } else { " in this sprite" })))
    }

    /// A variable that an `of` block asks another sprite for.
    fn missing_property(&mut self, at: &Use) -> Option<(&'static str, String)> {
        let spec = catalogue::get(&at.block.opcode).filter(|spec| spec.opcode == "sensing_of")?;
        let (name, owner) = (field(at.block, "PROPERTY"), constant(at.block, "OBJECT")?.to_string());
        let owner = self.program.project.target(&owner)?;
        let variables = || owner.variables().into_iter().map(|variable| variable.name).collect();
        let is_there = name == "background #"
            || spec.fields[0].menu()?.choices.iter().any(|choice| choice.value == name)
            || self.names.entry((owner.index(), "variables")).or_insert_with(variables).contains(&name);
        (!is_there)
            .then(|| ("missing-variable", format!("{} has no variable {name:?}, so this is always 0.", owner.name())))
    }

    fn names(
        &mut self,
        target: usize,
        key: &'static str,
        kind: Names,
        spell: fn(&str) -> String,
    ) -> &FxHashSet<String> {
        let target = self.program.project.target_at(target);
        let list = || kind.list(target).iter().map(|name| spell(name)).collect();
        self.names.entry((target.index(), key)).or_insert_with(list)
    }
}
