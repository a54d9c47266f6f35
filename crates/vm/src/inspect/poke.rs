//! Writing into a run from outside.

use std::sync::Arc;

use greenflag_sb3::Scalar;

use crate::Vm;
use crate::list::List;
use crate::value::Value;

/// A change to one target. Variables, lists and costumes count from 0, in the order in which its view gives them.
#[derive(Clone, Debug)]
pub enum Poke {
    Variable(usize, Scalar),
    List(usize, Arc<[Scalar]>),
    Position(f64, f64),
    Direction(f64),
    Size(f64),
    Visible(bool),
    Costume(usize),
}

impl Vm {
    /// Has the effect of the block that makes the same change, so a sprite stays on the stage and its pen draws. It is
    /// safe between any two turns and in an interrupted frame: no tier holds a value across either.
    ///
    /// # Panics
    /// If the target, or its variable or list, does not exist.
    pub fn poke(&mut self, target_id: u64, poke: &Poke) {
        let target = self.target_with_id(target_id).expect("the caller found the target");
        match *poke {
            Poke::Variable(index, ref scalar) => self.targets[target].variables[index] = self.value_of(scalar),
            Poke::List(index, ref items) => {
                let items: Vec<Value> = items.iter().map(|item| self.value_of(item)).collect();
                self.note_growth_quietly(size_of_val(items.as_slice()));
                self.targets[target].lists[index] = List::from(items);
            }
            Poke::Position(x, y) => self.move_to(target, x, y),
            Poke::Direction(direction) => self.point_in(target, direction),
            Poke::Size(size) => self.resize(target, size),
            Poke::Visible(visible) => self.set_visible(target, visible),
            Poke::Costume(index) => self.wear(target, index as f64),
        }
        self.note_change();
    }

    fn value_of(&mut self, scalar: &Scalar) -> Value {
        match scalar {
            Scalar::Text(text) => self.texts.add_str(text),
            &Scalar::Number(number) => number.into(),
            &Scalar::Bool(flag) => flag.into(),
        }
    }
}
