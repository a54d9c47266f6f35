//! Custom blocks, whose signature is kept in the mutation of their prototype and of each call.

use serde_json::{Map, Value};

use super::build::mutation;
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

/// What a custom block's definition and its calls must agree on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    pub proccode: String,
    pub parameters: Vec<Parameter>,
    pub warp: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub id: String,
    pub name: String,
    pub boolean: bool,
}

impl Parameter {
    /// The reporter that reads it inside the definition.
    pub fn reporter(&self) -> Block {
        let opcode = if self.boolean { "argument_reporter_boolean" } else { "argument_reporter_string_number" };
        Block::new(opcode).with_field("VALUE", self.name.as_str())
    }
}

impl Signature {
    /// The `define` hat, with its prototype.
    pub fn definition(&self) -> Block {
        let mut mutation = self.mutation();
        mutation.insert("argumentnames".into(), self.list(|parameter| &parameter.name));
        mutation.insert("argumentdefaults".into(), self.list(|parameter| if parameter.boolean { "false" } else { "" }));
        let mut prototype = Block { shadow: true, ..self.block("procedures_prototype", mutation) };
        for parameter in &self.parameters {
            prototype = prototype.with_input(&parameter.id, Block { shadow: true, ..parameter.reporter() });
        }
        Block::new("procedures_definition").with_input("custom_block", prototype)
    }

    /// A call with empty arguments. [`Block::with_input`] fills one by its parameter's id.
    pub fn call(&self) -> Block {
        let with_shadows = self.parameters.iter().filter(|parameter| !parameter.boolean);
        with_shadows.fold(self.block("procedures_call", self.mutation()), |call, slot| call.with_input(&slot.id, ""))
    }

    fn mutation(&self) -> Map<String, Value> {
        mutation([("proccode", self.proccode.as_str().into()), ("argumentids", self.list(|parameter| &parameter.id))])
    }

    fn block(&self, opcode: &str, mut mutation: Map<String, Value>) -> Block {
        mutation.insert("warp".into(), self.warp.to_string().into());
        Block { mutation: Some(mutation), ..Block::new(opcode) }
    }

    fn list(&self, item: impl Fn(&Parameter) -> &str) -> Value {
        self.parameters.iter().map(item).collect::<Value>().to_string().into()
    }
}
