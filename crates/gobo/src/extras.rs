//! `greenflag.json`: what a decompiled project holds that goboscript cannot say. Other compilers ignore the file.
//!
//! Entries are keyed by the names in the source, and one whose name has gone from the source has no effect.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Extras {
    /// Whether `5` in a script is stored as text, as the Scratch editor stores it.
    pub numbers_as_text: bool,
    /// The sources' stems, in the order of the project's list of sprites.
    pub order: Vec<String>,
    pub targets: BTreeMap<String, TargetExtras>,
    /// More keys for the costume or sound that is made from each path.
    pub assets: BTreeMap<String, Map<String, Value>>,
    pub monitors: Vec<Monitor>,
    /// More keys for `project.json`.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Map<String, Value>,
    /// Files that those keys name, such as fonts.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct TargetExtras {
    /// More keys for the target in `project.json`.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Map<String, Value>,
    /// The real names of variables and lists.
    #[serde(skip_serializing_if = "is_default")]
    pub names: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub cloud_values: Map<String, Value>,
    /// Variables and lists in whose starting values `"true"` and `"false"` are booleans.
    #[serde(skip_serializing_if = "is_default")]
    pub booleans: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub procedures: BTreeMap<String, Procedure>,
    /// Procedures and functions that only wrap a script which has no hat, or one that goboscript lacks.
    #[serde(skip_serializing_if = "is_default")]
    pub loose: BTreeSet<String>,
    /// Procedures and functions that stand for a block which goboscript lacks.
    #[serde(skip_serializing_if = "is_default")]
    pub blocks: BTreeMap<String, Foreign>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Procedure {
    pub proccode: String,
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: BTreeMap<String, Parameter>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Parameter {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub boolean: bool,
    /// What it is when a call leaves its slot empty.
    pub default: Value,
}

/// A block, less what the source gives for its inputs.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Foreign {
    /// With none, the one argument goes into its slot as it is, though it is not of that slot's shape.
    pub opcode: String,
    #[serde(skip_serializing_if = "is_default")]
    pub inputs: Vec<ForeignInput>,
    /// The inputs that the bodies of an `if` or a `repeat` fill.
    #[serde(skip_serializing_if = "is_default")]
    pub stacks: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub fields: Map<String, Value>,
    /// Fields that hold a variable or a list, by its name in the source.
    #[serde(skip_serializing_if = "is_default")]
    pub data: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub mutation: Option<Map<String, Value>>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ForeignInput {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub boolean: bool,
    /// The opcode and field of a menu that the catalogue does not know.
    #[serde(skip_serializing_if = "is_default")]
    pub menu: Option<(String, String)>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Monitor {
    /// The stem of the source that declares the variable or list it shows, and that one's name there.
    #[serde(skip_serializing_if = "is_default")]
    pub shows: Option<(String, String)>,
    pub properties: Map<String, Value>,
}
