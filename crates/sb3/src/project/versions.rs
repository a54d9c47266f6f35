//! How two versions of a project differ, judged by what they share and without reading it.

use std::ptr;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Project;
use crate::json;

/// Roughly what a block and a list item take in memory.
const BLOCK_BYTES: usize = 1500;
const ITEM_BYTES: usize = 100;

impl Project {
    /// Whether one is a clone of the other that no edit has touched.
    pub fn is_same_version(&self, other: &Project) -> bool {
        Arc::ptr_eq(&self.root, &other.root)
            && Arc::ptr_eq(&self.assets, &other.assets)
            && self.targets.iter().map(Arc::as_ptr).eq(other.targets.iter().map(Arc::as_ptr))
    }

    /// Estimates the bytes of blocks, lists and assets that keeping this version beside `other` costs.
    pub fn size_apart_from(&self, other: &Project) -> usize {
        let shared = other.member_addresses();
        let members = self.targets.iter().flat_map(|target| target.iter());
        let size = |(key, member): (&str, &Value)| match (key, member.as_object()) {
            ("blocks", Some(blocks)) => blocks.len() * BLOCK_BYTES,
            ("lists", Some(lists)) => lists.values().map(|list| json::items(&list[1]).len() * ITEM_BYTES).sum(),
            _ => 0,
        };
        let assets = self.assets.iter().filter(|(name, _)| !other.assets.contains_key(*name));
        let unshared = members.filter(|&(_, member)| !shared.contains(&ptr::from_ref(member)));
        unshared.map(size).chain(assets.map(|(_, asset)| asset.size() as usize)).sum()
    }

    /// Where the members of its targets lie. A version with a member at the same address shares it.
    pub(crate) fn member_addresses(&self) -> FxHashSet<*const Value> {
        self.targets.iter().flat_map(|target| target.iter()).map(|(_, member)| ptr::from_ref(member)).collect()
    }
}
