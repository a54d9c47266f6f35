//! The names that a target's scripts can use.

mod data;
mod procedures;

use std::cell::OnceCell;

use greenflag_sb3::Target;
use greenflag_sb3::catalogue::Names;
use greenflag_sb3::tree::{Parameter, Script};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use data::{Data, Which};
pub use data::{Declaration, Kind};
pub(crate) use procedures::{Procedure, Procedures, labels_of, labels_of_code};

pub(crate) struct Scope<'a> {
    /// `None` where text is read before the project is known, and any name is taken on trust.
    pub target: Option<Target<'a>>,
    pub data: Data<'a>,
    pub procedures: Procedures,
    offered: [OnceCell<Offered>; 5],
}

/// The names that one kind of menu takes from the project.
#[derive(Default)]
pub(crate) struct Offered {
    pub names: Vec<String>,
    exact: FxHashSet<String>,
    loose: FxHashMap<String, usize>,
}

/// The parameters of the definition that a script starts with, and whether each is a boolean.
#[derive(Default)]
pub(crate) struct Parameters(FxHashMap<String, bool>);

impl<'a> Scope<'a> {
    /// `scripts` are the target's own.
    pub fn new(target: Option<Target<'a>>, scripts: &[Script]) -> Self {
        Scope { target, data: Data::new(target), procedures: Procedures::new(scripts), offered: Default::default() }
    }

    pub fn offered(&self, kind: Names) -> &Offered {
        self.offered[kind as usize].get_or_init(|| {
            let names = self.target.map(|target| kind.list(target)).unwrap_or_default();
            let loose = names.iter().enumerate().rev().map(|(index, name)| (loosely(name), index)).collect();
            Offered { exact: names.iter().cloned().collect(), loose, names }
        })
    }
}

impl Offered {
    pub fn has(&self, name: &str) -> bool {
        self.exact.contains(name)
    }

    pub fn like(&self, name: &str) -> Option<&str> {
        self.loose.get(&loosely(name)).map(|&index| self.names[index].as_str())
    }
}

impl Parameters {
    pub fn new(parameters: &[Parameter]) -> Self {
        Parameters(parameters.iter().map(|parameter| (parameter.name.clone(), parameter.boolean)).collect())
    }

    pub fn get(&self, name: &str) -> Option<(&str, bool)> {
        self.0.get_key_value(name).map(|(name, &boolean)| (name.as_str(), boolean))
    }

    pub fn like(&self, name: &str) -> Option<(&str, bool)> {
        self.get(self.names().filter(|known| known.eq_ignore_ascii_case(name)).min()?)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// A name without its case and spaces.
fn loosely(name: &str) -> String {
    name.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}
