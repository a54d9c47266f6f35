//! Makes every block's variable, list or message one that is declared, as Scratch does when it loads a project.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::{Kind, object};
use crate::blocks::{self, Mention, Slot};
use crate::{Project, Target, json, unused_name};

const KINDS: [(Kind, &str); 3] =
    [(Kind::Variable, "VARIABLE"), (Kind::List, "LIST"), (Kind::Broadcast, "BROADCAST_OPTION")];

/// What binding changed.
#[derive(Debug, Default)]
pub struct Bound {
    /// The variables, lists and messages that the stage gained, each with the first target that uses it.
    pub declared: Vec<(Kind, String, usize)>,
    /// How many mentions got another name or id.
    pub corrected: usize,
}

/// What one target declares.
#[derive(Default)]
struct Table {
    names: FxHashMap<(Kind, String), String>,
    ids: FxHashMap<(Kind, String), String>,
}

impl Table {
    fn new(target: Target) -> Table {
        let mut table = Table::default();
        for (kind, _) in KINDS {
            for (id, saved) in json::entries(&target.json()[kind.member()]) {
                table.insert(kind, id, &json::string(if kind == Kind::Broadcast { saved } else { &saved[0] }));
            }
        }
        table
    }

    fn insert(&mut self, kind: Kind, id: &str, name: &str) {
        self.names.insert((kind, id.to_owned()), name.to_owned());
        self.ids.entry((kind, name.to_owned())).or_insert_with(|| id.to_owned());
    }

    /// The name and id of what has this id, or else of what has this name.
    fn find(&self, kind: Kind, id: Option<&str>, name: &str) -> Option<(String, String)> {
        let id = id.or_else(|| self.ids.get(&(kind, name.to_owned())).map(String::as_str))?;
        Some((self.names.get(&(kind, id.to_owned()))?.clone(), id.to_owned()))
    }
}

impl Project {
    /// Binds the mentions in all targets. The project runs as it did, but now says so itself.
    pub fn bind_references(&mut self) -> Bound {
        let count = self.targets().len();
        self.bind_references_of(0..count)
    }

    pub(super) fn bind_references_of(&mut self, targets: impl Iterator<Item = usize>) -> Bound {
        let before = self.clone();
        let stage = before.stage().index();
        let tables: Vec<_> = before.targets().map(Table::new).collect();
        let mut taken: FxHashSet<_> = tables.iter().flat_map(|table| table.ids.keys().cloned()).collect();
        let mut global = Table::new(before.stage());
        let mut bound = Bound::default();
        for index in targets {
            // What this target's undeclared names have become, which may be another name.
            let mut created = FxHashMap::<(Kind, String), (String, String)>::default();
            blocks::mentions(before.target_at(index).json(), |mention| {
                let Some(kind) = kind_of(&mention) else { return };
                let key = (kind, mention.name.to_string());
                let found = [(&tables[index], mention.id), (&global, mention.id), (&global, None)]
                    .into_iter()
                    .find_map(|(table, id)| table.find(kind, id, &mention.name));
                let (name, id) = found.or_else(|| created.get(&key).cloned()).unwrap_or_else(|| {
                    let name = unused_name(&mention.name, |name| taken.contains(&(kind, name.to_owned())));
                    let is_free =
                        |id: &&str| KINDS.iter().all(|it| self.stage().json()[it.0.member()].get(id).is_none());
                    let id = mention.id.filter(is_free).map_or_else(|| self.fresh_id(kind.member(), &name), Into::into);
                    object(self.members_mut(stage).get_mut(kind.member())).insert(id.clone(), declaration(kind, &name));
                    global.insert(kind, &id, &name);
                    taken.insert((kind, name.clone()));
                    bound.declared.push((kind, name.clone(), index));
                    created.entry(key).or_insert((name, id)).clone()
                });
                if name != mention.name || Some(&*id) != mention.id {
                    bound.corrected += 1;
                    rebind(&mut self.members_mut(index).get_mut("blocks")[mention.block], mention.slot, name, id);
                }
            });
        }
        bound
    }
}

fn kind_of(mention: &Mention) -> Option<Kind> {
    let is_literal = matches!(mention.slot, Slot::Input(..))
        && !matches!(mention.opcode, "data_variable" | "data_listcontents" | "event_broadcast_menu");
    KINDS.iter().find(|(_, field)| *field == mention.field && !is_literal).map(|&(kind, _)| kind)
}

fn declaration(kind: Kind, name: &str) -> Value {
    match kind {
        Kind::Variable => json!([name, 0]),
        Kind::List => json!([name, []]),
        _ => name.into(),
    }
}

fn rebind(block: &mut Value, slot: Slot, name: String, id: String) {
    let (saved, at) = match slot {
        Slot::Field(field) => (&mut block["fields"][field], 0),
        Slot::Input(input, layer) => (&mut block["inputs"][input][layer], 1),
        Slot::LooseReporter => (block, 1),
    };
    let saved = super::array(saved);
    saved.resize(saved.len().max(at + 2), Value::Null);
    (saved[at], saved[at + 1]) = (name.into(), id.into());
}
