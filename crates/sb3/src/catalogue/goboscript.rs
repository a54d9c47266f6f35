//! What goboscript calls each block.
//!
//! A line of the table is `name opcode SLOT… SLOT=value`: the inputs and fields that the arguments fill, in order, and
//! at most one whose value the name itself fixes. The lines of one opcode go from the narrowest to the widest.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::BlockSpec;

/// One name for a block. A name may have several, told apart by their shape and their number of arguments.
#[derive(Debug)]
pub struct Spelling {
    pub name: &'static str,
    pub block: &'static BlockSpec,
    pub arguments: Vec<&'static str>,
    /// An input or field, and its value.
    pub fixed: Option<(&'static str, &'static str)>,
}

type Index = FxHashMap<&'static str, Vec<&'static Spelling>>;

static ALL: LazyLock<Vec<Spelling>> = LazyLock::new(|| {
    let lines = include_str!("goboscript.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(parse).collect()
});
static BY_NAME: LazyLock<Index> = LazyLock::new(|| index(|spelling| spelling.name));
static BY_OPCODE: LazyLock<Index> = LazyLock::new(|| index(|spelling| &spelling.block.opcode));

pub fn all() -> &'static [Spelling] {
    &ALL
}

pub fn named(name: &str) -> &'static [&'static Spelling] {
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

pub fn of_opcode(opcode: &str) -> &'static [&'static Spelling] {
    BY_OPCODE.get(opcode).map_or(&[], Vec::as_slice)
}

fn index(key: fn(&'static Spelling) -> &'static str) -> Index {
    let mut index = Index::default();
    all().iter().for_each(|spelling| index.entry(key(spelling)).or_default().push(spelling));
    index
}

fn parse(line: &'static str) -> Spelling {
    let (name, rest) = line.split_once(' ').expect("a name is followed by an opcode");
    let (words, value) = rest.split_once('=').map_or((rest, None), |(words, value)| (words, Some(value)));
    let mut words = words.split_whitespace();
    let block = words.next().and_then(super::get).expect("the opcode is in the catalogue");
    let fixed = value.and_then(|value| Some((words.next_back()?, value)));
    Spelling { name, block, arguments: words.collect(), fixed }
}
