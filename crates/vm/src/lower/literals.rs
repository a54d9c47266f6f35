//! Literals are text in the file. This turns one into a number wherever no block can tell the difference.
//!
//! A few blocks can: a bubble shows the number 0.5 as `0.50`, for one. So we follow, across the whole program, where
//! each variable, list and argument can end up, and keep as text only what such a block might meet.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowered;
use super::operands::printed_number;
use crate::bytecode::{FIRST_ARGUMENT, Function, Instruction, ListId, Node, Operand, RESULT_SLOT, Space};
use crate::input::is_key_code;
use crate::number::for_bubble;
use crate::program::{STAGE, Sprite};
use crate::text::Texts;
use crate::value::Value;

/// The ways in which a block tells a number from its text.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Tells(u8);

impl Tells {
    /// Fractions are rounded.
    pub const BUBBLE: Tells = Tells(1);
    /// Some numbers are key codes.
    pub const KEY: Tells = Tells(2);
    /// Text is first tried as the name of a costume or sound.
    pub const NAME: Tells = Tells(4);
    /// A list of single letters is joined without spaces.
    const LETTER: Tells = Tells(8);
    pub const ALL: Tells = Tells(15);

    fn includes(self, other: Tells) -> bool {
        self.0 & other.0 != 0
    }
}

/// Something that holds values. The first number is that of its sprite or function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Variable(u32, u32),
    List(u32, u32),
    Slot(u32, u32),
    Constant(u32, u32),
}

#[derive(Default)]
struct Flows {
    sources: FxHashMap<Cell, Vec<Cell>>,
    tells: FxHashMap<Cell, Tells>,
    /// The constants that are put somewhere, rather than used where they stand.
    stored: Vec<(u32, u32)>,
}

impl Flows {
    fn connect(&mut self, from: Option<Cell>, to: Option<Cell>) {
        let (Some(from), Some(to)) = (from, to) else { return };
        self.sources.entry(to).or_default().push(from);
        if let Cell::Constant(function, index) = from {
            self.stored.push((function, index));
        }
    }

    fn observe(&mut self, cell: Cell, tells: Tells) {
        let mut pending = vec![cell];
        while let Some(cell) = pending.pop() {
            let known = self.tells.entry(cell).or_default();
            if known.0 | tells.0 != known.0 {
                known.0 |= tells.0;
                pending.extend(self.sources.get(&cell).into_iter().flatten());
            }
        }
    }
}

fn list_cell(function: &Function, list: ListId) -> Cell {
    Cell::List(if list.is_local { function.sprite } else { STAGE }, list.index)
}

/// The cell whose value an operand gives unchanged, if any.
fn cell(id: u32, function: &Function, operand: Operand) -> Option<Cell> {
    Some(match operand.space {
        Space::Slot => Cell::Slot(id, operand.index),
        Space::Global => Cell::Variable(STAGE, operand.index),
        Space::Local => Cell::Variable(function.sprite, operand.index),
        Space::Constant => Cell::Constant(id, operand.index),
        Space::Node => match function.nodes[operand.index as usize] {
            Node::Item(list, _) => list_cell(function, list),
            _ => return None,
        },
    })
}

fn trace(lowered: &[Lowered], sprites: &[Sprite]) -> Flows {
    let mut flows = Flows::default();
    for (id, Lowered { function, property_reads, inserted, .. }) in (0..).zip(lowered) {
        let cell = |operand| cell(id, function, operand);
        for instruction in &function.code {
            match *instruction {
                Instruction::Set { place, value } => flows.connect(cell(value), cell(place)),
                Instruction::Push { list, item } | Instruction::Replace { list, item, .. } => {
                    flows.connect(cell(item), Some(list_cell(function, list)));
                }
                Instruction::Call { function: callee, base, .. } => {
                    let parameters = lowered[callee as usize].function.parameters;
                    for slot in FIRST_ARGUMENT..FIRST_ARGUMENT + parameters {
                        flows.connect(Some(Cell::Slot(id, base + slot)), Some(Cell::Slot(callee, slot)));
                    }
                    flows.connect(Some(Cell::Slot(callee, RESULT_SLOT)), Some(Cell::Slot(id, base + RESULT_SLOT)));
                }
                _ => {}
            }
        }
        for &(list, item) in inserted {
            flows.connect(cell(item), Some(list_cell(function, list)));
        }
        for &(pc, name) in property_reads {
            let Instruction::Block { result: Some(result), .. } = function.code[pc as usize] else { continue };
            for (owner, sprite) in (0..).zip(sprites) {
                flows
                    .connect(sprite.variable_named.get(&name).map(|&index| Cell::Variable(owner, index)), cell(result));
            }
        }
    }
    for (id, Lowered { function, observed, joined_lists, .. }) in (0..).zip(lowered) {
        for (cell, tells) in observed.iter().filter_map(|&(it, tells)| Some((cell(id, function, it)?, tells))) {
            flows.observe(cell, tells);
        }
        joined_lists.iter().for_each(|&list| flows.observe(list_cell(function, list), Tells::LETTER));
    }
    flows
}

pub(super) fn turn_into_numbers(lowered: &mut [Lowered], sprites: &mut [Sprite], texts: &Texts) {
    let flows = trace(lowered, sprites);
    let names: FxHashSet<Value> =
        sprites.iter().flat_map(|it| it.costume_named.keys().chain(it.sound_named.keys())).copied().collect();
    let convert = |cell: Cell, values: &mut [Value]| {
        let tells = flows.tells.get(&cell).copied().unwrap_or_default();
        for value in values.iter_mut().filter(|value| value.as_text().is_some() && texts.length(**value) < 25) {
            let text = texts.string(*value);
            let Some(number) = printed_number(&text) else { continue };
            let shows = (tells.includes(Tells::BUBBLE) && for_bubble(number) != text)
                || (tells.includes(Tells::KEY) && is_key_code(number))
                || (tells.includes(Tells::NAME) && names.contains(value))
                || (tells.includes(Tells::LETTER) && text.len() == 1);
            if !shows {
                *value = Value::from(number);
            }
        }
    };
    for &(function, index) in &flows.stored {
        let constant = &mut lowered[function as usize].function.constants[index as usize];
        convert(Cell::Constant(function, index), std::slice::from_mut(constant));
    }
    for (owner, sprite) in (0..).zip(sprites) {
        for (index, value) in (0..).zip(&mut sprite.variables) {
            convert(Cell::Variable(owner, index), std::slice::from_mut(value));
        }
        for (index, items) in (0..).zip(&mut sprite.lists) {
            convert(Cell::List(owner, index), items);
        }
    }
}
