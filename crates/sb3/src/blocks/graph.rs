//! The links between a target's blocks. Like Scratch, this follows `next` and inputs and never trusts `parent`.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::limits::{MAX_NESTING, MAX_REPEATED_BLOCKS};
use crate::{Error, Members, json};

/// The first item of a saved input says which of a block and a shadow follow it.
pub(super) const SHADOW_ONLY: u64 = 1;
pub(super) const BLOCK_ONLY: u64 = 2;
pub(super) const BLOCK_OVER_SHADOW: u64 = 3;

/// One entry of `blocks`, with its keys looked up once.
pub(super) struct Node<'a> {
    pub id: &'a str,
    pub saved: &'a Value,
    pub opcode: &'a str,
    pub next: &'a Value,
    pub inputs: &'a Value,
    pub fields: &'a Value,
    pub mutation: &'a Value,
    pub shadow: bool,
    pub top_level: bool,
}

pub(super) struct Graph<'a> {
    /// In the order in which Scratch loads them.
    pub nodes: Vec<Node<'a>>,
    by_id: FxHashMap<&'a str, usize>,
}

impl<'a> Node<'a> {
    fn new(id: &'a str, saved: &'a Value) -> Self {
        let none = &Value::Null;
        let (opcode, shadow, top_level) = ("", false, false);
        let mut node =
            Node { id, saved, opcode, next: none, inputs: none, fields: none, mutation: none, shadow, top_level };
        for (key, value) in saved.as_object().into_iter().flatten() {
            match key.as_str() {
                "opcode" => node.opcode = value.as_str().unwrap_or_default(),
                "next" => node.next = value,
                "inputs" => node.inputs = value,
                "fields" => node.fields = value,
                "mutation" => node.mutation = value,
                "shadow" => node.shadow = json::is_truthy(value),
                "topLevel" => node.top_level = json::is_truthy(value),
                _ => {}
            }
        }
        node
    }

    /// What each input holds and covers.
    fn slots(&self) -> impl Iterator<Item = &'a Value> {
        self.inputs.as_object().into_iter().flatten().flat_map(|(_, input)| slots(input))
    }

    /// Scratch starts only what is flagged as top level, but finds a definition wherever it lies.
    pub fn starts_script(&self) -> bool {
        (self.top_level && !self.shadow) || self.opcode == "procedures_definition"
    }
}

impl<'a> Graph<'a> {
    pub fn new(target: &'a Members) -> Self {
        let nodes: Vec<_> =
            json::entries(&target["blocks"]).into_iter().map(|(id, saved)| Node::new(id, saved)).collect();
        let mut by_id = FxHashMap::with_capacity_and_hasher(nodes.len(), Default::default());
        // An entry that is an array gets a new id when Scratch loads it, so nothing can link to it.
        by_id.extend(
            nodes.iter().enumerate().filter(|(_, node)| node.saved.is_object()).map(|(at, node)| (node.id, at)),
        );
        Graph { nodes, by_id }
    }

    /// The id of every block, and every id that a block links to, even if nothing has it.
    pub fn mentioned_ids(&self) -> impl Iterator<Item = &'a str> {
        let links = self.nodes.iter().flat_map(|node| node.slots().chain([node.next])).filter_map(Value::as_str);
        self.nodes.iter().map(|node| node.id).chain(links)
    }

    /// The node that an id names.
    pub fn find(&self, link: &Value) -> Option<usize> {
        match link {
            Value::String(id) => self.by_id.get(id.as_str()).copied(),
            Value::Number(id) => self.by_id.get(id.to_string().as_str()).copied(),
            _ => None,
        }
    }
}

/// The number that starts a saved input or primitive. JavaScript cannot tell `4` from `4.0`.
pub(super) fn code(saved: &Value) -> Option<u64> {
    json::number(&saved[0]).map(|code| code as u64)
}

/// What a saved input evaluates, and the shadow under that. Each is an id, an inline primitive or `null`.
pub(super) fn slots(input: &Value) -> [&Value; 2] {
    match code(input) {
        Some(SHADOW_ONLY | BLOCK_ONLY) => [&input[1], &Value::Null],
        _ => [&input[1], &input[2]],
    }
}

/// Refuses a target whose tree would be too deep or too large, by walking what `read` would build without recursing.
pub(crate) fn check_limits(target: &Members) -> Result<(), Error> {
    enum Step {
        Enter { at: usize, depth: usize },
        Leave(usize),
    }
    let name = || json::string(&target["name"]);
    let graph = Graph::new(target);
    let mut on_path = vec![false; graph.nodes.len()];
    let mut allowance = graph.nodes.len() + MAX_REPEATED_BLOCKS;
    let tops = graph.nodes.iter().enumerate().filter(|(_, node)| node.starts_script());
    let mut steps: Vec<_> = tops.map(|(at, _)| Step::Enter { at, depth: 1 }).collect();
    while let Some(step) = steps.pop() {
        match step {
            Step::Leave(at) => on_path[at] = false,
            Step::Enter { at, .. } if on_path[at] => {}
            Step::Enter { at, depth } => {
                if depth > MAX_NESTING {
                    return Err(Error::TooDeep(name()));
                }
                allowance = allowance.checked_sub(1).ok_or_else(|| Error::TooTangled(name()))?;
                on_path[at] = true;
                steps.push(Step::Leave(at));
                let node = &graph.nodes[at];
                steps.extend(graph.find(node.next).map(|at| Step::Enter { at, depth }));
                let inside = node.slots().filter_map(|slot| graph.find(slot));
                steps.extend(inside.map(|at| Step::Enter { at, depth: depth + 1 }));
            }
        }
    }
    Ok(())
}
