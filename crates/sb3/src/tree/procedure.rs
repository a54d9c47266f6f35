//! Custom blocks, whose signature is kept in the mutation of their prototype and of each call.

use serde_json::Value;

use super::{Block, Operand, Scalar};
use crate::json;

impl Block {
    /// The prototype inside a `procedures_definition`.
    pub fn prototype(&self) -> Option<&Block> {
        match self.input("custom_block")? {
            Operand::Blocks(blocks) => blocks.first(),
            _ => None,
        }
    }

    /// The name of a custom block, with `%s`, `%n` or `%b` for each argument.
    pub fn proccode(&self) -> Option<&str> {
        self.mutation.as_ref()?.get("proccode")?.as_str()
    }

    /// The names of the inputs that hold a call's arguments.
    pub fn argument_ids(&self) -> Vec<String> {
        self.mutation_list("argumentids", json::string)
    }

    pub fn argument_names(&self) -> Vec<String> {
        self.mutation_list("argumentnames", json::string)
    }

    /// What each argument is when a call has no input for it.
    pub fn argument_defaults(&self) -> Vec<Scalar> {
        self.mutation_list("argumentdefaults", |value| value.into())
    }

    /// Whether a prototype runs without screen refresh. Scratch parses text here as JSON.
    pub fn is_warp(&self) -> bool {
        match self.mutation.as_ref().and_then(|mutation| mutation.get("warp")) {
            Some(Value::Bool(warp)) => *warp,
            Some(Value::String(source)) => serde_json::from_str(source).is_ok_and(|warp| json::is_truthy(&warp)),
            _ => false,
        }
    }

    fn mutation_list<T>(&self, key: &str, read: impl Fn(&Value) -> T) -> Vec<T> {
        self.mutation.as_ref().map(|mutation| json::embedded_list(mutation, key)).iter().flatten().map(read).collect()
    }
}
