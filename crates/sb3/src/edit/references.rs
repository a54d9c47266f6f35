//! The things that blocks and monitors name, where they are named, and renaming them.

use std::fmt;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{EditError, array};
use crate::blocks::{Mention, mentions};
use crate::catalogue::{self, Names};
use crate::{Monitor, Project, Target, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Sprite,
    Variable,
    List,
    Broadcast,
    /// The stage's costumes are its backdrops.
    Costume,
    Sound,
}

/// Something with a name, as [`Project::find`] gives it. It holds until the project is next changed.
#[derive(Clone, Debug)]
pub struct Item {
    pub kind: Kind,
    /// The target that it is, or that holds it.
    pub owner: usize,
    pub name: String,
    /// Its id, or for a costume or sound its index.
    pub key: String,
}

/// A block that names an item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    pub target: String,
    pub block_id: String,
    pub opcode: String,
}

impl Kind {
    /// Whether the blocks that name one are removed with it. Another costume, sound or message may take the name.
    pub fn takes_its_blocks(self) -> bool {
        matches!(self, Kind::Sprite | Kind::Variable | Kind::List)
    }

    /// The member of a target that holds items of this kind.
    pub(super) fn member(self) -> &'static str {
        match self {
            Kind::Sprite => "name",
            Kind::Variable => "variables",
            Kind::List => "lists",
            Kind::Broadcast => "broadcasts",
            Kind::Costume => "costumes",
            Kind::Sound => "sounds",
        }
    }

    /// Where an item's name lies in its entry, as a JSON pointer.
    fn name_pointer(self) -> &'static str {
        match self {
            Kind::Sprite | Kind::Broadcast => "",
            Kind::Variable | Kind::List => "/0",
            Kind::Costume | Kind::Sound => "/name",
        }
    }

    fn is_same_name(self, a: &str, b: &str) -> bool {
        a == b || (self == Kind::Broadcast && a.to_lowercase() == b.to_lowercase())
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Sprite => "sprite",
            Kind::Variable => "variable",
            Kind::List => "list",
            Kind::Broadcast => "message",
            Kind::Costume => "costume",
            Kind::Sound => "sound",
        })
    }
}

impl Use {
    fn new(target: Target, mention: &Mention) -> Self {
        let (block_id, opcode) = mention.user;
        Use { target: target.name().to_owned(), block_id: block_id.to_owned(), opcode: opcode.to_owned() }
    }
}

impl fmt::Display for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}) in {}", self.opcode, self.block_id, self.target)
    }
}

impl Project {
    /// The items of a kind that a target holds. Sprites and messages belong to the whole project.
    pub fn items(&self, kind: Kind, target: usize) -> Vec<Item> {
        let owner = if kind == Kind::Broadcast { self.stage().index() } else { target };
        let item = |key: String, saved: &Value| {
            let name = saved.pointer(kind.name_pointer()).map(json::string).unwrap_or_default();
            Item { kind, owner, name, key }
        };
        let member = &self.target_at(owner).json()[kind.member()];
        match kind {
            Kind::Sprite => (self.targets().filter(|target| !target.is_stage()))
                .map(|sprite| Item { kind, owner: sprite.index(), name: sprite.name().to_owned(), key: String::new() })
                .collect(),
            Kind::Costume | Kind::Sound => {
                json::items(member).iter().enumerate().map(|(index, saved)| item(index.to_string(), saved)).collect()
            }
            _ => json::entries(member).into_iter().map(|(id, saved)| item(id.to_owned(), saved)).collect(),
        }
    }

    /// The first of [`items`](Self::items) with that name. As in Scratch, the case of a message does not count.
    pub fn find(&self, kind: Kind, target: usize, name: &str) -> Option<Item> {
        self.items(kind, target).into_iter().find(|item| kind.is_same_name(&item.name, name))
    }

    /// The blocks that name an item, leaving out those that would go with it and menus that a reporter covers.
    pub fn uses(&self, item: &Item) -> Vec<Use> {
        let mut uses = Vec::new();
        for target in self.targets().filter(|target| item.kind != Kind::Sprite || target.index() != item.owner) {
            let mut seen = FxHashSet::default();
            let in_force = Scope::new(item, target).mentions().into_iter().filter(|mention| !mention.covered);
            uses.extend(in_force.filter(|mention| seen.insert(mention.user.0)).map(|it| Use::new(target, &it)));
        }
        uses
    }

    /// The blocks that hold `text` as a literal. A script may pass it on as a name, which no rename can follow.
    pub fn literal_uses(&self, text: &str) -> Vec<Use> {
        let mut uses = Vec::new();
        for target in self.targets() {
            mentions(target.json(), |mention| {
                if mention.is_literal() && !mention.covered && mention.name == text {
                    uses.push(Use::new(target, &mention));
                }
            });
        }
        uses
    }

    /// Renames an item, in every menu, field, reporter and monitor too.
    pub fn rename(&mut self, item: &Item, name: &str) -> Result<(), EditError> {
        if item.name == name {
            return Ok(());
        }
        if !item.kind.is_same_name(&item.name, name) {
            // A sprite sees the stage's variables and lists beside its own.
            let is_data = matches!(item.kind, Kind::Variable | Kind::List);
            let is_global = self.target_at(item.owner).is_stage();
            let meets = |other: &Target| other.index() == item.owner || (is_data && (is_global || other.is_stage()));
            self.targets().filter(meets).try_for_each(|other| self.check_name(item.kind, other.index(), name))?;
        }
        let before = self.clone();
        for target in before.targets() {
            for mention in Scope::new(item, target).mentions() {
                let block = &mut self.members_mut(target.index()).get_mut("blocks")[mention.block];
                *mention.slot.in_block(block) = name.into();
            }
        }
        for (index, monitor) in before.monitors().iter().enumerate() {
            if let Some(pointer) = monitor_mention(&before, item, monitor) {
                set(&mut array(&mut self.root_mut()["monitors"])[index], pointer, name);
            }
        }
        let member = self.members_mut(item.owner).get_mut(item.kind.member());
        let entry = match item.kind {
            Kind::Sprite => member,
            Kind::Costume | Kind::Sound => &mut member[item.index()],
            _ => &mut member[&item.key],
        };
        set(entry, item.kind.name_pointer(), name);
        Ok(())
    }
}

impl Item {
    /// The place of a costume or sound.
    pub fn index(&self) -> usize {
        self.key.parse().unwrap_or_default()
    }
}

fn set(value: &mut Value, pointer: &str, name: &str) {
    if let Some(place) = value.pointer_mut(pointer) {
        *place = name.into();
    }
}

/// Where a monitor names an item, as a JSON pointer.
pub(super) fn monitor_mention(project: &Project, item: &Item, monitor: &Monitor) -> Option<&'static str> {
    let owner = project.target_at(item.owner);
    let is_its_own = monitor.id == item.key && monitor.sprite_name.as_ref().is_none_or(|name| name == owner.name());
    let asks_about_it = monitor.param("OBJECT").is_some_and(|object| object.to_string() == item.name);
    match item.kind {
        Kind::Sprite if monitor.sprite_name.as_ref() == Some(&item.name) => Some("/spriteName"),
        Kind::Sprite if asks_about_it => Some("/params/OBJECT"),
        Kind::Variable if is_its_own && monitor.opcode == "data_variable" => Some("/params/VARIABLE"),
        Kind::List if is_its_own && monitor.opcode == "data_listcontents" => Some("/params/LIST"),
        _ => None,
    }
}

/// An item as the blocks of one target see it.
pub(super) struct Scope<'a> {
    item: &'a Item,
    target: Target<'a>,
    /// Whether its name alone leads to it from here.
    answers_to_name: bool,
}

impl<'a> Scope<'a> {
    pub fn new(item: &'a Item, target: Target<'a>) -> Self {
        let mut searched = [target, target.project.stage()].into_iter();
        let found = searched.find_map(|owner| target.project.find(item.kind, owner.index(), &item.name));
        let answers_to_name = found.is_some_and(|found| found.owner == item.owner && found.key == item.key);
        Scope { item, target, answers_to_name }
    }

    pub fn mentions(&self) -> Vec<Mention<'a>> {
        let mut found = Vec::new();
        mentions(self.target.json(), |mention| found.extend(self.is_meant_by(&mention).then_some(mention)));
        found
    }

    /// Scratch looks a variable or list up by id, in the target and then the stage, and only then by name.
    pub fn resolves(&self, name: &str, id: Option<&str>) -> bool {
        let has = |owner: &Target, id| owner.json()[self.item.kind.member()].get(id).is_some();
        match id.and_then(|id| [self.target, self.target.project.stage()].into_iter().find(|owner| has(owner, id))) {
            Some(owner) => owner.index() == self.item.owner && id == Some(&self.item.key),
            None => self.answers_to_name && name == self.item.name,
        }
    }

    fn is_meant_by(&self, mention: &Mention) -> bool {
        let (item, owner) = (self.item, self.target.project.target_at(self.item.owner));
        let is_in_menu = |names| mention.name == item.name && menu_names(mention) == Some(names);
        let is_own = self.target.index() == item.owner;
        match item.kind {
            Kind::Sprite => is_in_menu(Names::Sprites),
            Kind::Sound => is_own && is_in_menu(Names::Sounds),
            Kind::Costume => {
                (is_own && is_in_menu(Names::Costumes)) || (owner.is_stage() && is_in_menu(Names::Backdrops))
            }
            Kind::Broadcast => {
                mention.field == "BROADCAST_OPTION"
                    && (mention.id == Some(&item.key) || item.kind.is_same_name(&mention.name, &item.name))
            }
            Kind::List => mention.field == "LIST" && self.resolves(&mention.name, mention.id),
            Kind::Variable if is_in_menu(Names::Variables) => {
                mention.object.as_deref() == Some(if owner.is_stage() { "_stage_" } else { owner.name() })
            }
            Kind::Variable => mention.field == "VARIABLE" && self.resolves(&mention.name, mention.id),
        }
    }
}

/// The project's names that the mention's menu offers.
fn menu_names(mention: &Mention) -> Option<Names> {
    let spec = catalogue::get(mention.opcode)?;
    spec.field(mention.field).and_then(|field| field.menu()).or_else(|| spec.input(mention.field)?.menu())?.names
}
