//! The script tree to saved blocks, in the editor's layout.

use rustc_hash::FxHashSet;
use serde_json::{Map, Value, json};

use super::comments::Comments;
use super::graph::{BLOCK_ONLY, BLOCK_OVER_SHADOW, Graph, SHADOW_ONLY};
use super::primitive;
use crate::tree::{Block, Input, Operand, Scalar, Script};
use crate::{Error, Members, json};

/// The keys of a saved block that the tree accounts for. Any other stays with its block.
const KNOWN_KEYS: [&str; 11] =
    ["opcode", "next", "parent", "inputs", "fields", "shadow", "topLevel", "x", "y", "mutation", "comment"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Replace,
    Append,
}

/// A copy of `target` that holds `scripts`.
pub(crate) fn write(target: &Members, scripts: &[Script], mode: Mode) -> Result<Members, Error> {
    let graph = Graph::new(target);
    let comments = Comments::new(target);
    let mut reserved: FxHashSet<&str> = graph.mentioned_ids().chain(comments.mentioned_ids()).collect();
    let (taken, blocks) = match mode {
        Mode::Replace => Default::default(),
        Mode::Append => (reserved.clone(), target["blocks"].as_object().cloned().unwrap_or_default()),
    };
    for script in scripts {
        script.visit(&mut |block| reserved.extend(block.id.as_deref()));
    }
    let mut writer =
        Writer { old: &target["blocks"], blocks, comments, reserved, taken, counter: 0, position: (0.0, 0.0) };

    // JavaScript puts keys that are array indices first, so a top block keeps one only while they ascend.
    let mut lowest_index = writer.blocks.is_empty().then_some(0);
    for script in scripts {
        let Some(top) = script.blocks.first() else { continue };
        let index = top.id.as_deref().and_then(json::array_index);
        let keeps_order = index.is_none_or(|index| lowest_index.is_some_and(|lowest| index >= lowest));
        let id = writer.claim(top.id.as_deref().filter(|_| keeps_order));
        lowest_index = json::array_index(&id).map(|index| index + 1);
        writer.script(script, id);
    }

    let replaced = graph.nodes.iter().filter(|node| mode == Mode::Replace && primitive::from_node(node).is_none());
    let comments = writer.comments.finish(&replaced.map(|node| node.id).collect())?;
    let mut written = target.clone();
    written.set("blocks", writer.blocks);
    if !comments.is_empty() || written.get("comments").is_some() {
        written.set("comments", comments);
    }
    Ok(written)
}

struct Writer<'a> {
    old: &'a Value,
    blocks: Map<String, Value>,
    comments: Comments<'a>,
    /// Ids that a fresh one must differ from.
    reserved: FxHashSet<&'a str>,
    /// Ids that a block may not keep, because another has them or a kept block links to them.
    taken: FxHashSet<&'a str>,
    counter: usize,
    /// Of the script being written.
    position: (f64, f64),
}

impl<'a> Writer<'a> {
    fn claim(&mut self, carried: Option<&'a str>) -> String {
        if let Some(id) = carried.filter(|id| !id.is_empty() && self.taken.insert(id)) {
            return id.to_owned();
        }
        loop {
            self.counter += 1;
            let id = format!("b{}", self.counter);
            if !self.reserved.contains(id.as_str()) {
                return id;
            }
        }
    }

    fn script(&mut self, script: &'a Script, id: String) {
        if let Some(inline) = primitive::to_loose_reporter(script) {
            self.blocks.insert(id, inline);
        } else {
            self.position = script.position.unwrap_or_default();
            self.stack(&script.blocks, id, None, script.position);
        }
    }

    /// Writes `blocks`, the first of them as `id`.
    fn stack(&mut self, blocks: &'a [Block], id: String, parent: Option<&str>, mut position: Option<(f64, f64)>) {
        let (mut parent, mut id) = (parent.map(str::to_owned), id);
        for (at, block) in blocks.iter().enumerate() {
            // A block comes before those inside it.
            self.blocks.insert(id.clone(), Value::Null);
            let mut inputs = Map::with_capacity(block.inputs.len());
            for input in &block.inputs {
                inputs.insert(input.name.clone(), self.input(input, &id));
            }
            let next = blocks.get(at + 1).map(|next| self.claim(next.id.as_deref()));
            let links = Links { next: next.as_deref(), parent: parent.as_deref(), position: position.take() };
            self.save(block, &id, inputs, links);
            parent = Some(std::mem::replace(&mut id, next.unwrap_or_default()));
        }
    }

    fn input(&mut self, input: &'a Input, parent: &str) -> Value {
        let value = self.operand(input.value.as_ref(), parent);
        Value::Array(match self.operand(input.covered.as_ref(), parent) {
            Value::Null if input.value.as_ref().is_none_or(Operand::is_shadow) => vec![SHADOW_ONLY.into(), value],
            Value::Null => vec![BLOCK_ONLY.into(), value],
            shadow => vec![BLOCK_OVER_SHADOW.into(), value, shadow],
        })
    }

    fn operand(&mut self, operand: Option<&'a Operand>, parent: &str) -> Value {
        match operand {
            None => Value::Null,
            Some(Operand::Blocks(blocks)) => {
                let Some(first) = blocks.first() else { return Value::Null };
                let id = self.claim(first.id.as_deref());
                self.stack(blocks, id.clone(), Some(parent), None);
                id.into()
            }
            Some(operand) => primitive::to_inline(operand).unwrap_or_else(|block| {
                let id = self.claim(None);
                self.save(&block, &id, Map::new(), Links { next: None, parent: Some(parent), position: None });
                id.into()
            }),
        }
    }

    fn save(&mut self, block: &Block, id: &str, inputs: Map<String, Value>, links: Links) {
        let top_level = links.parent.is_none();
        let fields =
            block.fields.iter().map(|field| (field.name.as_str(), json!([Value::from(&field.value), field.id])));
        let mut saved = Map::with_capacity(7);
        let mut set = |key: &str, value: Value| saved.insert(key.to_owned(), value);
        set("opcode", block.opcode.as_str().into());
        set("next", links.next.into());
        set("parent", links.parent.into());
        set("inputs", inputs.into());
        set("fields", fields.collect());
        set("shadow", (block.shadow && !top_level).into());
        set("topLevel", top_level.into());
        if let Some([x, y]) = links.position.and_then(coordinates) {
            set("x", x);
            set("y", y);
        }
        if let Some(mutation) = &block.mutation {
            set("mutation", mutation.clone().into());
        }
        if let Some(text) = &block.comment {
            set("comment", self.comments.attach(id, text, self.position).into());
        }
        for (key, value) in self.old[id].as_object().into_iter().flatten() {
            if !KNOWN_KEYS.contains(&key.as_str()) {
                set(key, value.clone());
            }
        }
        self.blocks.insert(id.to_owned(), saved.into());
    }
}

struct Links<'a> {
    next: Option<&'a str>,
    parent: Option<&'a str>,
    position: Option<(f64, f64)>,
}

/// A position as the editor writes it, unless it is nowhere.
pub(super) fn coordinates((x, y): (f64, f64)) -> Option<[Value; 2]> {
    (x.is_finite() && y.is_finite()).then(|| [x, y].map(|n| Value::from(&Scalar::Number(n))))
}
