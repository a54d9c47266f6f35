//! A JSON object whose members are shared one by one, so that moving a sprite does not copy its blocks.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use crate::json;

/// A target's object in `project.json`. Indexing gives `null` for a key that is absent.
#[derive(Clone, Debug, Default)]
pub struct Members(Vec<(String, Arc<Value>)>);

impl Members {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.iter().find_map(|(name, value)| (name == key).then_some(value))
    }

    /// In file order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), &**value))
    }

    /// A copy of all of it.
    pub fn to_value(&self) -> Value {
        self.iter().map(|(key, value)| (key, value.clone())).collect()
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Into<Value>) {
        *self.slot(key) = Arc::new(value.into());
    }

    /// Copies the member first if another version of the project shares it.
    pub(crate) fn get_mut(&mut self, key: &str) -> &mut Value {
        Arc::make_mut(self.slot(key))
    }

    /// `document` as members that share all they can with these. One that is not `touched` is taken from here.
    pub(crate) fn updated(&self, document: Map<String, Value>, touched: impl Fn(&str) -> bool) -> Members {
        let old: FxHashMap<_, _> = self.0.iter().map(|(key, value)| (key.as_str(), value)).collect();
        let member = |(key, value): (String, Value)| {
            // Objects are equal whatever the order of their keys, so only other values can be found unchanged.
            let kept = old.get(key.as_str()).filter(|old| !touched(&key) || (!value.is_object() && ****old == value));
            let value = kept.map_or_else(|| Arc::new(value), |&old| old.clone());
            (key, value)
        };
        Members(document.into_iter().map(member).collect())
    }

    pub(crate) fn is_same_version(&self, other: &Members) -> bool {
        let address = |(key, value): &(String, Arc<Value>)| (key.clone(), Arc::as_ptr(value));
        self.0.iter().map(address).eq(other.0.iter().map(address))
    }

    pub(crate) fn print(&self) -> String {
        json::print_object(self.iter().map(|(key, value)| (key, json::print(value))))
    }

    fn slot(&mut self, key: &str) -> &mut Arc<Value> {
        let at = self.0.iter().position(|(name, _)| name == key).unwrap_or_else(|| {
            self.0.push((key.to_owned(), Arc::default()));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }
}

impl From<Map<String, Value>> for Members {
    fn from(object: Map<String, Value>) -> Self {
        Members(object.into_iter().map(|(key, value)| (key, Arc::new(value))).collect())
    }
}

impl Index<&str> for Members {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Value::Null)
    }
}
