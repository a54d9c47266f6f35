//! Saved blocks to the script tree.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::comments::Comments;
use super::graph::{Graph, Node, SHADOW_ONLY, code, slots};
use super::primitive;
use crate::tree::{Block, Field, Input, Operand, Script};
use crate::{Members, json};

/// The scripts of a target that passed [`check_limits`](super::check_limits).
pub(crate) fn read(target: &Members) -> Vec<Script> {
    let graph = Graph::new(target);
    let mut reader = Reader {
        graph: &graph,
        comments: Comments::new(target),
        on_path: vec![false; graph.nodes.len()],
        path: Vec::new(),
        peer_shadows: None,
    };
    (0..graph.nodes.len()).filter_map(|at| reader.script(at)).collect()
}

struct Reader<'a> {
    graph: &'a Graph<'a>,
    comments: Comments<'a>,
    /// The blocks that lead to the one being read. A link back to one of them would close a cycle.
    path: Vec<usize>,
    on_path: Vec<bool>,
    /// The first primitive shadow of each opcode's input, gathered when a lost one is met.
    peer_shadows: Option<FxHashMap<(&'a str, &'a str), Operand>>,
}

impl<'a> Reader<'a> {
    fn script(&mut self, at: usize) -> Option<Script> {
        let node = &self.graph.nodes[at];
        let (blocks, x, y) = if node.starts_script() {
            (self.stack(at), &node.saved["x"], &node.saved["y"])
        } else {
            let reporter = Block { comment: self.comments.text(node.id), ..primitive::loose_reporter(node)? };
            (vec![reporter], &node.saved[3], &node.saved[4])
        };
        Some(Script { position: json::number(x).zip(json::number(y)), blocks })
    }

    fn stack(&mut self, first: usize) -> Vec<Block> {
        let outer = self.path.len();
        let mut blocks = Vec::with_capacity(1);
        let mut next = Some(first);
        while let Some(at) = next.filter(|&at| !self.on_path[at]) {
            let node = &self.graph.nodes[at];
            self.on_path[at] = true;
            self.path.push(at);
            blocks.push(self.block(node));
            next = self.graph.find(node.next);
        }
        for at in self.path.drain(outer..) {
            self.on_path[at] = false;
        }
        blocks
    }

    fn block(&mut self, node: &Node<'a>) -> Block {
        let mut inputs = Vec::with_capacity(node.inputs.as_object().map_or(0, |inputs| inputs.len()));
        for (name, saved) in arrays(node.inputs) {
            inputs.push(self.input(node.opcode, name, saved));
        }
        let field = |(name, saved): (&str, &Value)| Field {
            name: name.to_owned(),
            value: (&saved[0]).into(),
            id: json::optional_string(&saved[1]),
        };
        Block {
            id: Some(node.id.to_owned()),
            opcode: node.opcode.to_owned(),
            inputs,
            fields: arrays(node.fields).map(field).collect(),
            mutation: node.mutation.as_object().cloned(),
            shadow: node.shadow,
            comment: self.comments.text(node.id),
        }
    }

    fn input(&mut self, opcode: &'a str, name: &'a str, saved: &Value) -> Input {
        let [value, covered] = slots(saved);
        let (mut value, mut covered) = (self.operand(value), self.operand(covered));
        let shadow = shadow_slot(saved);
        if value.is_none() && shadow.is_string() && self.graph.find(shadow).is_none() {
            (value, covered) = (Some(self.replace_lost_shadow(opcode, name)), None);
        }
        Input { name: name.to_owned(), value, covered }
    }

    fn operand(&mut self, slot: &Value) -> Option<Operand> {
        let Some(at) = self.graph.find(slot) else { return primitive::from_inline(slot) };
        primitive::from_node(&self.graph.nodes[at])
            .or_else(|| Some(self.stack(at)).filter(|blocks| !blocks.is_empty()).map(Operand::Blocks))
    }

    /// Scratch fills the slot with a copy from the first block of the same kind, or else with empty text.
    fn replace_lost_shadow(&mut self, opcode: &'a str, name: &'a str) -> Operand {
        let graph = self.graph;
        let peers = self.peer_shadows.get_or_insert_with(|| {
            let mut peers = FxHashMap::default();
            for node in graph.nodes.iter().rev() {
                for (name, saved) in arrays(node.inputs) {
                    let slot = shadow_slot(saved);
                    let linked = || primitive::from_node(&graph.nodes[graph.find(slot)?]);
                    peers.extend(
                        primitive::from_inline(slot).or_else(linked).map(|shadow| ((node.opcode, name), shadow)),
                    );
                }
            }
            peers
        });
        peers.get(&(opcode, name)).cloned().unwrap_or_else(|| Operand::text(""))
    }
}

fn shadow_slot(input: &Value) -> &Value {
    slots(input)[usize::from(code(input) != Some(SHADOW_ONLY))]
}

/// The inputs or fields of a block. Scratch skips any that is not an array.
fn arrays(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    json::entries(object).into_iter().filter(|(_, saved)| saved.is_array())
}
