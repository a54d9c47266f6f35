//! Which block each Scratch 2 selector becomes.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Scalar;
use crate::catalogue::{self, BlockSpec};
use crate::tree::Block;

pub(super) struct Selector {
    pub spec: &'static BlockSpec,
    /// The value of the block's only field, where Scratch 2 had a separate block for each.
    fixed: Option<&'static str>,
}

static SELECTORS: LazyLock<FxHashMap<&str, Selector>> = LazyLock::new(|| {
    let mut table = FxHashMap::default();
    let rows = include_str!("selectors.txt").lines().filter_map(|line| line.split_once(" < "));
    for (opcode, selectors) in rows {
        let spec = catalogue::get(opcode).expect("selectors.txt names only blocks of the catalogue");
        for entry in selectors.split(' ') {
            let with_value = entry.split_once('/').filter(|(_, value)| !value.is_empty());
            let (selector, fixed) = with_value.map_or((entry, None), |(selector, value)| (selector, Some(value)));
            table.insert(selector, Selector { spec, fixed });
        }
    }
    table
});

impl Selector {
    pub fn find(name: &str) -> Option<&'static Selector> {
        let of_wedo = name.strip_prefix("LEGO WeDo 2.0").and_then(|rest| rest.strip_prefix(['.', '\u{1f}']));
        SELECTORS.get(of_wedo.unwrap_or(name)).filter(|it| (it.spec.category == "wedo2") == of_wedo.is_some())
    }

    /// The block before any argument is filled in.
    pub fn block(&self) -> Block {
        let block = Block::new(&self.spec.opcode);
        match self.fixed {
            Some(value) => block.with_field(self.spec.fields[0].name, value),
            None => block,
        }
    }
}

/// What Scratch 3 stores for a choice of a dropdown.
pub(super) fn choice(field: &str, value: Scalar) -> Scalar {
    match (field, &value) {
        ("CURRENTMENU", Scalar::Text(text)) => text.replace(' ', "").to_uppercase().into(),
        ("OBJECT", Scalar::Text(text)) if text == "Stage" => "_stage_".into(),
        _ => value,
    }
}
