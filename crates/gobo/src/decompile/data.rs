//! Which variable, list or message each block means, with the repairs that Scratch makes on loading.

use std::collections::BTreeSet;

use greenflag_sb3::tree::{Operand, Scalar};
use greenflag_sb3::unused_name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Source;
use super::names::Names;

/// What the names of cloud variables start with.
pub(super) const CLOUD: &str = "☁ ";

/// A variable or a list.
pub(super) struct Datum {
    /// The place of its source. The stage's is 0.
    pub owner: usize,
    pub is_list: bool,
    pub is_cloud: bool,
    pub name: String,
    pub identifier: String,
    pub values: Vec<Scalar>,
}

/// An owner, whether a list is meant, and an id or a name.
type Key = (usize, bool, String);

#[derive(Default)]
pub(super) struct Tables {
    data: Vec<Datum>,
    by_owner: Vec<Vec<usize>>,
    by_id: FxHashMap<Key, usize>,
    by_name: FxHashMap<Key, usize>,
    messages: FxHashMap<(usize, String), String>,
}

impl Tables {
    pub fn new(sources: &[Source], notes: &mut BTreeSet<String>) -> Tables {
        let mut tables = Tables { by_owner: vec![Vec::new(); sources.len()], ..Tables::default() };
        for (owner, source) in sources.iter().enumerate() {
            tables.declare_all(owner, source, notes);
        }
        for (owner, source) in sources.iter().enumerate() {
            let mut created = FxHashMap::default();
            visit_references(source, &mut |is_list, id, name| {
                tables.repair(owner, is_list, id, name, &mut created, notes)
            });
        }
        // A sprite's identifiers differ from the stage's, so that it can name both.
        let mut shared = Names::default();
        for (owner, places) in tables.by_owner.iter().enumerate() {
            let mut own = (owner > 0 && !places.is_empty()).then(|| shared.clone());
            for &place in places {
                let Datum { name, identifier, .. } = &mut tables.data[place];
                *identifier = own.as_mut().unwrap_or(&mut shared).identifier(name.strip_prefix(CLOUD).unwrap_or(name));
            }
        }
        tables
    }

    pub fn declared_by(&self, owner: usize) -> impl Iterator<Item = &Datum> {
        self.by_owner[owner].iter().map(|&place| &self.data[place])
    }

    pub fn find(&self, owner: usize, is_list: bool, id: Option<&str>, name: &str) -> Option<&Datum> {
        let by_id = id.and_then(|id| look_up(&self.by_id, owner, is_list, id));
        by_id.or_else(|| look_up(&self.by_name, owner, is_list, name)).map(|place| &self.data[place])
    }

    /// The id decides, since a block's copy of the name can be stale.
    pub fn message(&self, owner: usize, id: Option<&str>, name: &str) -> String {
        let declared =
            id.and_then(|id| [owner, 0].iter().find_map(|&owner| self.messages.get(&(owner, id.to_owned()))));
        declared.map_or(name, String::as_str).to_owned()
    }

    fn declare_all(&mut self, owner: usize, source: &Source, notes: &mut BTreeSet<String>) {
        let messages = source.target.broadcasts().into_iter();
        self.messages.extend(messages.map(|message| ((owner, message.id), message.name)));
        let lists = source.target.lists();
        let list_ids: FxHashSet<_> = lists.iter().map(|list| list.id.clone()).collect();
        let variables =
            source.target.variables().into_iter().map(|it| (it.id, it.name, false, it.cloud, vec![it.value]));
        for (id, name, is_list, is_cloud, values) in
            variables.chain(lists.into_iter().map(|list| (list.id, list.name, true, false, list.items)))
        {
            // All three kinds share one table of ids in Scratch, where the later kind wins.
            if self.messages.contains_key(&(owner, id.clone())) || (!is_list && list_ids.contains(&id)) {
                notes.insert(format!("{name:?} is left out, as Scratch drops it for sharing its id with another."));
            } else {
                self.declare(&id, Datum { owner, is_list, is_cloud, name, identifier: String::new(), values });
            }
        }
    }

    fn declare(&mut self, id: &str, datum: Datum) -> usize {
        let place = self.data.len();
        self.by_id.insert((datum.owner, datum.is_list, id.to_owned()), place);
        self.by_name.entry((datum.owner, datum.is_list, datum.name.clone())).or_insert(place);
        self.by_owner[datum.owner].push(place);
        self.data.push(datum);
        place
    }

    /// An id that nothing declares gets the stage's variable of that name, or a new one on the stage.
    fn repair(
        &mut self,
        owner: usize,
        is_list: bool,
        id: Option<&str>,
        name: &str,
        created: &mut FxHashMap<Key, usize>,
        notes: &mut BTreeSet<String>,
    ) {
        if look_up(if id.is_some() { &self.by_id } else { &self.by_name }, owner, is_list, id.unwrap_or(name)).is_some()
        {
            return;
        }
        let (id, key) = (id.unwrap_or(name), (0, is_list, name.to_owned()));
        let place = self.by_name.get(&key).or(created.get(&key)).copied().unwrap_or_else(|| {
            let is_taken =
                |name: &str| (0..self.by_owner.len()).any(|at| self.by_name.contains_key(&(at, is_list, name.into())));
            let (name, values) = (unused_name(name, is_taken), if is_list { Vec::new() } else { vec![0.0.into()] });
            notes.insert(format!("{name:?} was used but not declared. It is now on the stage, where Scratch puts it."));
            self.declare(id, Datum { owner: 0, is_list, is_cloud: false, name, identifier: String::new(), values })
        });
        created.insert(key, place);
        self.by_id.insert((owner, is_list, id.to_owned()), place);
    }
}

/// Whether a field of that name holds a list, or else a variable. `None` if it holds neither.
pub(super) fn holds_list(field: &str) -> Option<bool> {
    matches!(field, "VARIABLE" | "LIST").then(|| field == "LIST")
}

fn look_up(table: &FxHashMap<Key, usize>, owner: usize, is_list: bool, key: &str) -> Option<usize> {
    [owner, 0].iter().find_map(|&owner| table.get(&(owner, is_list, key.to_owned())).copied())
}

fn visit_references(source: &Source, visit: &mut impl FnMut(bool, Option<&str>, &str)) {
    for script in &source.scripts {
        script.visit(&mut |block| {
            for field in &block.fields {
                if let Some(is_list) = holds_list(&field.name) {
                    visit(is_list, field.id.as_deref(), &field.value.to_string());
                }
            }
            for operand in block.inputs.iter().flat_map(|input| input.value.iter().chain(&input.covered)) {
                if let Operand::Variable(it) | Operand::List(it) = operand {
                    visit(matches!(operand, Operand::List(_)), it.id.as_deref(), &it.name);
                }
            }
        });
    }
}
