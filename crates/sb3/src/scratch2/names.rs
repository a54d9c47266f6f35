//! Ids for variables, lists and messages, which Scratch 2 knows by name alone.

use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

use crate::json;
use crate::tree::Reference;

pub(super) const VARIABLE: &str = "variable";
pub(super) const LIST: &str = "list";

/// The variables and lists of the stage or of one sprite.
pub(super) struct Scope {
    layer: usize,
    ids: FxHashSet<String>,
}

impl Scope {
    pub fn new(object: &Value, layer: usize) -> Self {
        let mut scope = Scope { layer, ids: FxHashSet::default() };
        for (kind, table, key) in [(VARIABLE, "variables", "name"), (LIST, "lists", "listName")] {
            for saved in json::items(&object[table]) {
                scope.ids.insert(scope.own_id(kind, &json::string(&saved[key])));
            }
        }
        scope
    }

    pub fn is_stage(&self) -> bool {
        self.layer == 0
    }

    pub fn own_id(&self, kind: &str, name: &str) -> String {
        id(&format!("{kind}{}", self.layer), name)
    }

    pub fn find(&self, kind: &str, name: &str) -> Option<String> {
        Some(self.own_id(kind, name)).filter(|id| self.ids.contains(id))
    }

    /// What a block means by a name. One that nobody declares gets an id all the same, to be bound later.
    pub fn refer(&mut self, stage: Option<&Scope>, kind: &str, name: String) -> Reference {
        let id = self.find(kind, &name).or_else(|| stage?.find(kind, &name)).unwrap_or_else(|| {
            self.ids.insert(self.own_id(kind, &name));
            self.own_id(kind, &name)
        });
        Reference::new(name, id)
    }
}

/// The names of all messages by id, in lower case as Scratch makes them.
#[derive(Default)]
pub(super) struct Messages(Map<String, Value>);

impl Messages {
    pub fn refer(&mut self, name: &str) -> Reference {
        let name = name.to_lowercase();
        let id = id("message", &name);
        self.0.insert(id.clone(), name.as_str().into());
        Reference::new(name, id)
    }

    /// The stage's `broadcasts`. Scratch 3 has no nameless message, so that one takes the first free `messageN`.
    pub fn finish(mut self) -> Value {
        let mut names = (1..).map(|number| format!("message{number}"));
        let free = names.find(|name| !self.0.contains_key(&id("message", name)));
        if let Some(nameless) = self.0.get_mut(&id("message", "")) {
            *nameless = free.into();
        }
        self.0.into()
    }
}

/// The editor puts ids into XML as they are, so its special characters are spelled out.
fn id(prefix: &str, name: &str) -> String {
    let mut id = format!("{prefix}-");
    for c in name.chars() {
        match c {
            '<' | '>' | '&' | '\'' | '"' | '%' | '\0'..' ' => id.push_str(&format!("%{:02x}", c as u32)),
            _ => id.push(c),
        }
    }
    id
}
