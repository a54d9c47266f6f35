//! The one description of every block that Scratch has: its shape, inputs, menus and English notation.
//!
//! Literal shadows such as `math_number` are not listed, since the script tree holds them as [`Operand::Literal`].

mod example;
pub mod goboscript;
mod menu;
mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use menu::{Choice, Menu, Names};

#[cfg(doc)]
use crate::tree::Operand;
use crate::tree::{Block, LiteralKind};

/// The categories that need no extension, in palette order.
pub const CORE_CATEGORIES: [&str; 9] =
    ["motion", "looks", "sound", "event", "control", "sensing", "operator", "data", "procedures"];

#[derive(Debug)]
pub struct BlockSpec {
    pub opcode: String,
    /// One of [`CORE_CATEGORIES`], or an extension's id.
    pub category: &'static str,
    pub shape: Shape,
    /// It runs, but the palette no longer offers it.
    pub hidden: bool,
    /// Only a sprite's palette offers it.
    pub sprite_only: bool,
    /// Only the stage's palette offers it.
    pub stage_only: bool,
    /// Nothing can be attached below it. For `control_stop`, ask [`ends_stack`].
    pub last: bool,
    pub inputs: Vec<InputSpec>,
    pub fields: Vec<FieldSpec>,
    /// Its words and slots in reading order, as English scratchblocks has them.
    pub notation: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Hat,
    Stack,
    CBlock,
    Cap,
    Reporter,
    Boolean,
    /// A shadow, found only in another block's input.
    Menu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Word(&'static str),
    /// An index into [`BlockSpec::inputs`].
    Input(usize),
    /// An index into [`BlockSpec::fields`].
    Field(usize),
}

#[derive(Debug)]
pub struct InputSpec {
    pub name: &'static str,
    pub kind: InputKind,
    /// What the palette shows in it, as stored. Empty where that is a name from the project.
    pub default: &'static str,
}

#[derive(Debug, PartialEq, Eq)]
pub enum InputKind {
    Literal(LiteralKind),
    Broadcast,
    /// A dropdown that is a shadow block, so a reporter can cover it.
    Menu {
        opcode: String,
        field: &'static str,
    },
    /// A shadow block with an editor of its own: `note` or `matrix`.
    Special {
        opcode: &'static str,
        field: &'static str,
    },
    Boolean,
    Substack,
    /// The `procedures_prototype` of a definition.
    Prototype,
}

#[derive(Debug)]
pub struct FieldSpec {
    pub name: &'static str,
    pub kind: FieldKind,
    /// As [`InputSpec::default`].
    pub default: &'static str,
}

#[derive(Debug, PartialEq, Eq)]
pub enum FieldKind {
    Dropdown(Menu),
    Variable,
    List,
    Broadcast,
    /// Free text, such as an argument's name.
    Text,
}

struct Catalogue {
    blocks: Vec<BlockSpec>,
    by_opcode: FxHashMap<String, usize>,
}

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let blocks = table::parse(&[include_str!("catalogue/core.txt"), include_str!("catalogue/extensions.txt")]);
    let by_opcode = blocks.iter().enumerate().map(|(at, block)| (block.opcode.clone(), at)).collect();
    Catalogue { blocks, by_opcode }
});

/// Every block and menu shadow, in palette order.
pub fn all() -> &'static [BlockSpec] {
    &CATALOGUE.blocks
}

pub fn get(opcode: &str) -> Option<&'static BlockSpec> {
    CATALOGUE.by_opcode.get(opcode).map(|&at| &CATALOGUE.blocks[at])
}

/// The ids of the extensions built into Scratch.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    all().chunk_by(|a, b| a.category == b.category).filter_map(|blocks| blocks[0].extension())
}

/// The extension that Scratch loads for an opcode, whether or not it has one of that id.
pub fn extension_of(opcode: &str) -> Option<&str> {
    const SHADOW_PREFIXES: [&str; 3] = ["argument", "colour", "math"];
    let (prefix, _) = opcode.split_once('_')?;
    (!prefix.is_empty() && !CORE_CATEGORIES.contains(&prefix) && !SHADOW_PREFIXES.contains(&prefix)).then_some(prefix)
}

/// The `count` blocks that `guess` most resembles, best first. It may lack the category or use the block's words.
pub fn nearest(guess: &str, count: usize) -> Vec<&'static BlockSpec> {
    const LONGEST_GUESS: usize = 64;
    fn letters(text: &str) -> String {
        text.chars().filter(char::is_ascii_alphanumeric).take(LONGEST_GUESS).collect::<String>().to_lowercase()
    }
    let likeness = |a: &str, b: &str| {
        let (a, b) = (letters(a), letters(b));
        if a.is_empty() { 0.0 } else { strsim::normalized_damerau_levenshtein(&a, &b) + strsim::sorensen_dice(&a, &b) }
    };
    let score = |block: &BlockSpec| {
        let name = block.opcode.split_once('_').map_or("", |(_, name)| name);
        let words: String = block.words().collect();
        let in_full = [block.opcode.as_str(), name, &words, &format!("{}{words}", block.category)];
        in_full.into_iter().map(|spelling| likeness(guess, spelling)).fold(0.0, f64::max)
    };
    let mut scored: Vec<_> = all().iter().map(|block| (score(block), block)).collect();
    // At equal scores a block comes before a menu, and then in palette order.
    scored.sort_by(|(a, x), (b, y)| b.total_cmp(a).then((x.shape == Shape::Menu).cmp(&(y.shape == Shape::Menu))));
    scored.into_iter().take(count).map(|(_, block)| block).collect()
}

/// Whether nothing can be attached below this very block.
pub fn ends_stack(block: &Block) -> bool {
    let stops_others = block.field("STOP_OPTION").is_some_and(|field| field.value.to_string().starts_with("other "));
    get(&block.opcode).is_some_and(|spec| spec.last) && !stops_others
}

impl BlockSpec {
    /// The extension that it belongs to, unless it is a core block.
    pub fn extension(&self) -> Option<&'static str> {
        (!CORE_CATEGORIES.contains(&self.category)).then_some(self.category)
    }

    pub fn input(&self, name: &str) -> Option<&InputSpec> {
        self.inputs.iter().find(|input| input.name == name)
    }

    pub fn field(&self, name: &str) -> Option<&FieldSpec> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Its notation without the slots.
    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        self.notation.iter().filter_map(|part| if let Part::Word(word) = part { Some(*word) } else { None })
    }
}

impl InputSpec {
    /// The choices, if it is a dropdown.
    pub fn menu(&self) -> Option<&'static Menu> {
        let InputKind::Menu { opcode, field } = &self.kind else { return None };
        get(opcode)?.field(field)?.menu()
    }
}

impl FieldSpec {
    /// The choices, if it is a dropdown.
    pub fn menu(&self) -> Option<&Menu> {
        if let FieldKind::Dropdown(menu) = &self.kind { Some(menu) } else { None }
    }
}

impl Shape {
    const ALL: [Shape; 7] =
        [Self::Hat, Self::Stack, Self::CBlock, Self::Cap, Self::Reporter, Self::Boolean, Self::Menu];

    pub fn as_str(self) -> &'static str {
        match self {
            Shape::Hat => "hat",
            Shape::Stack => "stack",
            Shape::CBlock => "c-block",
            Shape::Cap => "cap",
            Shape::Reporter => "reporter",
            Shape::Boolean => "boolean",
            Shape::Menu => "menu",
        }
    }
}
