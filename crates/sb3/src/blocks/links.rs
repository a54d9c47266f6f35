//! Links between a target's blocks that lead nowhere or disagree.

use serde_json::Value;

use super::graph::{Graph, slots};
use crate::{Members, json};

/// Reports each broken link, as a path into the target and what is wrong there.
pub(crate) fn check_links(target: &Members, mut report: impl FnMut(&[&str], String)) {
    let graph = Graph::new(target);
    let mut holders = vec![None; graph.nodes.len()];
    for (at, node) in graph.nodes.iter().enumerate() {
        let mut follow = |path: &[&str], link: &Value| match graph.find(link) {
            Some(held) if *holders[held].get_or_insert(at) != at => {
                report(path, format!("links to {link}, which another block links to as well"));
            }
            None if link.is_string() => report(path, format!("links to {link}, which is not a block of this target")),
            _ => {}
        };
        follow(&["blocks", node.id, "next"], node.next);
        for (name, input) in node.inputs.as_object().into_iter().flatten() {
            slots(input).into_iter().for_each(|slot| follow(&["blocks", node.id, "inputs", name], slot));
        }
    }

    for (node, holder) in graph.nodes.iter().zip(&holders).filter(|(node, _)| node.saved.is_object()) {
        let parent = &node.saved["parent"];
        let mut report = |key, message| report(&["blocks", node.id, key], message);
        match holder.map(|at| graph.nodes[at].id) {
            // The editor leaves covered and spare shadows with any parent at all.
            _ if node.shadow => {}
            Some(holder) if node.top_level => report("topLevel", format!("must be false, as {holder:?} links here")),
            Some(holder) if parent.is_string() && parent != holder => {
                report("parent", format!("must be {holder:?}, which links here, not {parent}"));
            }
            None if parent.is_string() => report("parent", format!("is {parent}, which does not link here")),
            None if !node.top_level => report("topLevel", "must be true, as no block links here".into()),
            _ => {}
        }
        for (name, _) in json::entries(node.fields).into_iter().filter(|(_, field)| !field.is_array()) {
            report("fields", format!("must give {name} as [value, id or null]"));
        }
    }

    // Each walk goes up through the holders, and has found a cycle if it meets its own trail.
    let mut trail = vec![None; graph.nodes.len()];
    for start in 0..graph.nodes.len() {
        let mut next = Some(start);
        while let Some(at) = next.filter(|&at| trail[at].is_none()) {
            trail[at] = Some(start);
            next = holders[at];
        }
        if let Some(at) = next.filter(|&at| trail[at] == Some(start)) {
            report(&["blocks", graph.nodes[at].id], "is in a circle of links".into());
        }
    }
}
