//! Reads the catalogue's tables. They are compiled in, so a mistake in one is a panic that any test meets.
//!
//! | Line | Means |
//! |---|---|
//! | `[category]` | The blocks below belong to it, and their opcodes start with `category_` |
//! | `name shape,flag… notation` | A block. `=name` is the whole opcode. Flags: `sprite`, `stage`, `hidden`, `last` |
//! | `@name choices` | Choices that several dropdowns share |
//!
//! A slot in the notation is `{NAME kind default}`.
//!
//! | Kind | Makes |
//! |---|---|
//! | `number`, `positive`, `whole`, `integer`, `angle`, `color`, `text` | An input with that literal |
//! | `message`, `note`, `matrix`, `boolean`, `stack`, `prototype` | Other inputs |
//! | `>name` | An input whose shadow is that menu block of the same category |
//! | `variable`, `list`, `received`, `typed` | A field that holds a variable, a list, a message or text |
//! | `of` | A dropdown field. Its choices follow: `value=label`, `value` or `+names`, parted by bars, or `@name` |

use rustc_hash::FxHashMap;

use super::{BlockSpec, Choice, FieldKind, FieldSpec, InputKind, InputSpec, Menu, Names, Part, Shape};
use crate::tree::LiteralKind;

type Text = &'static str;

#[derive(Default)]
struct Table {
    category: Text,
    shared_choices: FxHashMap<Text, Text>,
}

pub(super) fn parse(sources: &[Text]) -> Vec<BlockSpec> {
    let mut table = Table::default();
    let mut blocks = Vec::new();
    for line in sources.iter().flat_map(|source| source.lines()) {
        match line.chars().next() {
            None | Some('#') => {}
            Some('[') => table.category = line.trim_matches(['[', ']']),
            Some('@') => table.shared_choices.extend([first_word(line)]),
            Some(_) => blocks.push(table.block(line)),
        }
    }
    link_menus(&mut blocks);
    blocks
}

/// Gives each menu input its shadow's field, and that field's default if it has none of its own.
fn link_menus(blocks: &mut [BlockSpec]) {
    let shadows = blocks.iter().filter(|block| block.shape == Shape::Menu);
    let fields: FxHashMap<_, _> = shadows
        .flat_map(|block| block.fields.iter().map(|field| (block.opcode.clone(), (field.name, field.default))))
        .collect();
    for input in blocks.iter_mut().flat_map(|block| &mut block.inputs) {
        if let InputKind::Menu { opcode, field } = &mut input.kind {
            let (name, default) = fields[opcode];
            *field = name;
            if input.default.is_empty() {
                input.default = default;
            }
        }
    }
}

impl Table {
    fn block(&self, line: Text) -> BlockSpec {
        let (name, rest) = first_word(line);
        let (flags, notation) = first_word(rest);
        let has = |flag| flags.split(',').any(|given| given == flag);
        let shape = Shape::ALL.into_iter().find(|shape| has(shape.as_str())).expect("every block has a shape");
        let mut block = BlockSpec {
            opcode: self.opcode(name),
            category: self.category,
            shape,
            hidden: has("hidden"),
            sprite_only: has("sprite"),
            stage_only: has("stage"),
            last: has("last") || shape == Shape::Cap,
            inputs: Vec::new(),
            fields: Vec::new(),
            notation: Vec::new(),
        };
        for piece in notation.split('}') {
            let (words, slot) = piece.split_once('{').unwrap_or((piece, ""));
            block.notation.extend(words.split_whitespace().map(Part::Word));
            if !slot.is_empty() {
                self.add_slot(&mut block, slot);
            }
        }
        block
    }

    fn opcode(&self, name: &str) -> String {
        name.strip_prefix('=').map_or_else(|| format!("{}_{name}", self.category), str::to_owned)
    }

    fn add_slot(&self, block: &mut BlockSpec, slot: Text) {
        let (name, rest) = first_word(slot);
        let (kind, mut default) = first_word(rest);
        let kind = match kind {
            "variable" => FieldKind::Variable,
            "list" => FieldKind::List,
            "received" => FieldKind::Broadcast,
            "typed" => FieldKind::Text,
            "of" => {
                let menu = menu(if default.starts_with('@') { self.shared_choices[default] } else { default });
                default = menu.choices.first().map_or("", |choice| choice.value);
                FieldKind::Dropdown(menu)
            }
            _ => {
                block.notation.push(Part::Input(block.inputs.len()));
                return block.inputs.push(InputSpec { name, kind: self.input_kind(kind), default });
            }
        };
        block.notation.push(Part::Field(block.fields.len()));
        block.fields.push(FieldSpec { name, kind, default });
    }

    fn input_kind(&self, kind: Text) -> InputKind {
        match kind {
            "number" => InputKind::Literal(LiteralKind::Number),
            "positive" => InputKind::Literal(LiteralKind::PositiveNumber),
            "whole" => InputKind::Literal(LiteralKind::WholeNumber),
            "integer" => InputKind::Literal(LiteralKind::Integer),
            "angle" => InputKind::Literal(LiteralKind::Angle),
            "color" => InputKind::Literal(LiteralKind::Color),
            "text" => InputKind::Literal(LiteralKind::Text),
            "message" => InputKind::Broadcast,
            "note" => InputKind::Special { opcode: "note", field: "NOTE" },
            "matrix" => InputKind::Special { opcode: "matrix", field: "MATRIX" },
            "boolean" => InputKind::Boolean,
            "stack" => InputKind::Substack,
            "prototype" => InputKind::Prototype,
            _ => InputKind::Menu { opcode: self.opcode(kind.strip_prefix('>').expect("a kind of slot")), field: "" },
        }
    }
}

fn menu(choices: Text) -> Menu {
    let mut menu = Menu::default();
    for choice in choices.split('|') {
        if let Some(source) = choice.strip_prefix('+') {
            menu.names = Some(Names::ALL.into_iter().find(|names| names.as_str() == source).expect("a kind of name"));
        } else {
            let (value, label) = choice.split_once('=').unwrap_or((choice, choice));
            menu.choices.push(Choice { value, label });
        }
    }
    menu
}

fn first_word(text: Text) -> (Text, Text) {
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
