//! Variables, lists and messages: those that the project has, and those that text brings.

use std::cell::{OnceCell, RefCell};

use greenflag_sb3::catalogue::FieldKind;
use greenflag_sb3::tree::Reference;
use greenflag_sb3::{Scalar, Target, unused_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::loosely;
use crate::syntax::{Mark, Phrase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Variable,
    List,
    Message,
}

/// A variable, list or message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub kind: Kind,
    pub id: String,
    pub name: String,
    /// It belongs to the sprite, not to the stage.
    pub local: bool,
}

/// Which of several with one name is meant. By default the sprite's own comes before the stage's.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Which {
    pub local: Option<bool>,
    pub twin: usize,
}

pub(crate) struct Data<'a> {
    target: Option<Target<'a>>,
    declared: Vec<Declaration>,
    /// How many of them the project had.
    existing: usize,
    tables: [Table; 3],
    others: OnceCell<Others>,
    last_id: usize,
    lost: [RefCell<Lost>; 3],
}

/// Indices into [`Data::declared`], for one kind.
#[derive(Default)]
struct Table {
    /// The stage's, then the sprite's.
    by_name: FxHashMap<String, [Vec<usize>; 2]>,
    by_loose_name: FxHashMap<String, usize>,
    by_id: FxHashMap<String, (usize, usize)>,
}

/// The names given so far to references whose ids nothing has.
#[derive(Default)]
struct Lost {
    by_name: FxHashMap<String, String>,
    taken: FxHashSet<String>,
}

/// What the whole project holds, which a new declaration must not clash with.
#[derive(Default)]
struct Others {
    ids: FxHashSet<String>,
    /// The first sprite that has a variable or list of each name.
    owners: [FxHashMap<String, String>; 3],
}

impl Kind {
    const ALL: [Kind; 3] = [Kind::Variable, Kind::List, Kind::Message];

    pub fn as_str(self) -> &'static str {
        ["variable", "list", "message"][self as usize]
    }

    /// The name of the field that holds one.
    pub(crate) fn field(self) -> &'static str {
        ["VARIABLE", "LIST", "BROADCAST_OPTION"][self as usize]
    }

    pub(crate) fn of_field_named(name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.field() == name)
    }

    pub(crate) fn of_field(kind: &FieldKind) -> Option<Kind> {
        match kind {
            FieldKind::Variable => Some(Kind::Variable),
            FieldKind::List => Some(Kind::List),
            FieldKind::Broadcast => Some(Kind::Message),
            FieldKind::Dropdown(_) | FieldKind::Text => None,
        }
    }

    /// Ids and names. [`Target::lists`] would also copy every item.
    fn declared_in(self, target: Target<'_>) -> impl Iterator<Item = (&String, String)> {
        let table = target.json()[["variables", "lists", "broadcasts"][self as usize]].as_object();
        table.into_iter().flatten().map(|(id, saved)| (id, Scalar::from(saved.get(0).unwrap_or(saved)).to_string()))
    }
}

impl Declaration {
    pub(crate) fn reference(&self) -> Reference {
        Reference::new(&self.name, &self.id)
    }
}

impl Which {
    pub fn of(phrase: &Phrase) -> Which {
        let local = phrase.has(&Mark::Local).then_some(true).or(phrase.has(&Mark::Global).then_some(false));
        Which { local, twin: phrase.twin() }
    }

    pub fn marks(self) -> impl Iterator<Item = Mark> {
        let owner = self.local.map(|local| if local { Mark::Local } else { Mark::Global });
        owner.into_iter().chain((self.twin > 0).then_some(Mark::Twin(self.twin)))
    }
}

impl<'a> Data<'a> {
    pub fn new(target: Option<Target<'a>>) -> Self {
        let (declared, tables, others, lost) = Default::default();
        let mut data = Data { target, declared, existing: 0, tables, others, last_id: 0, lost };
        let stage = target.map(|target| target.project().stage());
        for owner in stage.into_iter().chain(target.filter(|target| !target.is_stage())) {
            for kind in Kind::ALL {
                for (id, name) in kind.declared_in(owner) {
                    let local = !owner.is_stage() && kind != Kind::Message;
                    data.add(Declaration { kind, id: id.clone(), name, local });
                }
            }
        }
        data.existing = data.declared.len();
        data
    }

    fn add(&mut self, declaration: Declaration) {
        let (table, index) = (&mut self.tables[declaration.kind as usize], self.declared.len());
        let twins = &mut table.by_name.entry(declaration.name.clone()).or_default()[usize::from(declaration.local)];
        table.by_id.insert(declaration.id.clone(), (index, twins.len()));
        twins.push(index);
        table.by_loose_name.entry(loosely(&declaration.name)).or_insert(index);
        self.declared.push(declaration);
    }

    fn is_for_sprite(&self) -> bool {
        self.target.is_none_or(|target| !target.is_stage())
    }

    pub fn find(&self, kind: Kind, name: &str, which: Which) -> Option<&Declaration> {
        let twins = self.tables[kind as usize].by_name.get(name)?;
        let local = which.local.map_or(!twins[1].is_empty(), |local| local && self.is_for_sprite());
        twins[usize::from(local)].get(which.twin).map(|&index| &self.declared[index])
    }

    pub fn has(&self, kind: Kind, name: &str) -> bool {
        self.tables[kind as usize].by_name.contains_key(name)
    }

    /// One whose name differs at most in case and spaces.
    pub fn like(&self, kind: Kind, name: &str) -> Option<&Declaration> {
        self.tables[kind as usize].by_loose_name.get(&loosely(name)).map(|&index| &self.declared[index])
    }

    pub fn names(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.declared.iter().filter(move |declared| declared.kind == kind).map(|declared| declared.name.as_str())
    }

    /// What Scratch takes a saved reference to mean, and how to say that. A lost id stands for a name on the stage.
    pub fn resolve(&self, kind: Kind, id: Option<&str>, name: &str) -> (Option<&Declaration>, Which) {
        let table = &self.tables[kind as usize];
        let (found, twin) = match id.map(|id| table.by_id.get(id)) {
            Some(Some(&(index, twin))) => (Some(&self.declared[index]), twin),
            Some(None) => (self.find(kind, name, Which { local: Some(false), twin: 0 }), 0),
            None => (self.find(kind, name, Which::default()), 0),
        };
        let is_hidden = found.is_some_and(|found| !found.local && !table.by_name[&found.name][1].is_empty());
        (found, Which { local: is_hidden.then_some(false), twin: if kind == Kind::Message { 0 } else { twin } })
    }

    /// The name of what Scratch makes for a lost reference: its own, unless a sprite has that.
    pub fn name_for_lost(&self, kind: Kind, name: &str) -> String {
        let Lost { by_name, taken } = &mut *self.lost[kind as usize].borrow_mut();
        let is_taken = |name: &str| self.owner(kind, name).is_some() || self.has(kind, name) || taken.contains(name);
        let unused = by_name.entry(name.to_owned()).or_insert_with(|| unused_name(name, is_taken)).clone();
        taken.insert(unused.clone());
        unused
    }

    /// The sprite that keeps a variable or list of that name to itself.
    pub fn owner(&self, kind: Kind, name: &str) -> Option<&str> {
        self.others().owners[kind as usize].get(name).map(String::as_str)
    }

    /// Makes one, after any twins before it. A name that another sprite keeps to itself cannot be the stage's.
    pub fn create(&mut self, kind: Kind, name: &str, which: Which) -> &Declaration {
        let has_own = self.tables[kind as usize].by_name.get(name).is_some_and(|twins| !twins[1].is_empty());
        let local = which.local.unwrap_or_else(|| has_own || self.owner(kind, name).is_some());
        let local = local && kind != Kind::Message && self.is_for_sprite();
        let which = Which { local: Some(local), ..which };
        while self.find(kind, name, which).is_none() {
            let id = self.fresh_id(kind);
            self.add(Declaration { kind, id, name: name.to_owned(), local });
        }
        self.find(kind, name, which).expect("it has just been made")
    }

    fn fresh_id(&mut self, kind: Kind) -> String {
        loop {
            self.last_id += 1;
            let id = format!("{}-{}", kind.as_str(), self.last_id);
            if !self.others().ids.contains(&id) {
                return id;
            }
        }
    }

    fn others(&self) -> &Others {
        self.others.get_or_init(|| {
            let mut others = Others::default();
            for target in self.target.iter().flat_map(|target| target.project().targets()) {
                for kind in Kind::ALL {
                    for (id, name) in kind.declared_in(target) {
                        others.ids.insert(id.clone());
                        if !target.is_stage() && kind != Kind::Message {
                            others.owners[kind as usize].entry(name).or_insert_with(|| target.name().to_owned());
                        }
                    }
                }
            }
            others
        })
    }

    pub fn into_created(mut self) -> Vec<Declaration> {
        self.declared.split_off(self.existing)
    }
}
