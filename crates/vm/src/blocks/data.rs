//! The list and monitor blocks that are not instructions. A list is passed as [`ListId::to_value`].

use super::{UNCHANGED, done};
use crate::Vm;
use crate::bytecode::ListId;
use crate::limits::TEXT_LENGTH;
use crate::list::List;
use crate::monitors::Data;
use crate::native::Signal;
use crate::program::STAGE;
use crate::text::word;
use crate::value::Value;

impl Vm {
    #[inline]
    fn owner(&self, list: ListId) -> u32 {
        if list.is_local { self.me() } else { STAGE }
    }

    #[inline]
    pub(crate) fn list(&self, list: ListId) -> &List {
        &self.targets[self.owner(list)].lists[list.index as usize]
    }

    #[inline]
    pub(crate) fn list_mut(&mut self, list: ListId) -> &mut List {
        let owner = self.owner(list);
        &mut self.targets[owner].lists[list.index as usize]
    }

    /// The index from 0, among `count` places, that a block's index stands for.
    #[inline]
    pub(crate) fn list_index(&mut self, index: Value, count: usize) -> Option<usize> {
        let position = match self.texts.numeric(index) {
            position if !position.is_nan() => position as i64 as usize,
            _ if count == 0 => return None,
            _ => match self.symbol(index) {
                word::LAST => count,
                word::RANDOM | word::ANY => 1 + (self.draw_random() * count as f64) as usize,
                _ => return None,
            },
        };
        Some(position.wrapping_sub(1)).filter(|&index| index < count)
    }

    fn find(&mut self, list: Value, item: Value) -> Option<usize> {
        let list = ListId::from_value(list);
        let items = self.targets[self.owner(list)].lists[list.index as usize].items();
        let found = self.texts.position(items, item);
        self.spend(found.unwrap_or(items.len()) / 8);
        found
    }
}

/// Counts from 1, and is 0 for an empty list.
pub(crate) fn random_index(vm: &mut Vm, list: Value, _: Value, _: Value) -> Value {
    vm.list_index(word::RANDOM, vm.list(ListId::from_value(list)).len).map_or(0, |index| index + 1).into()
}

pub(crate) fn clear(vm: &mut Vm, list: Value, _: Value, _: Value) -> Value {
    done(vm.list_mut(ListId::from_value(list)).clear())
}

pub(crate) fn insert(vm: &mut Vm, list: Value, index: Value, item: Value) -> Value {
    let list = ListId::from_value(list);
    let len = vm.list(list).len;
    let Some(index) = vm.list_index(index, len + 1) else { return UNCHANGED };
    let grown = vm.list_mut(list).insert(index, item);
    vm.note_growth(grown);
    done(vm.spend((len - index) / 32))
}

pub(crate) fn number_of(vm: &mut Vm, list: Value, item: Value, _: Value) -> Value {
    vm.find(list, item).map_or(0, |index| index + 1).into()
}

pub(crate) fn contains(vm: &mut Vm, list: Value, item: Value, _: Value) -> Value {
    vm.find(list, item).is_some().into()
}

/// Items are joined with spaces, unless every one is a single letter.
pub(crate) fn contents(vm: &mut Vm, list: Value, _: Value, _: Value) -> Value {
    let items = vm.list(ListId::from_value(list)).items();
    let is_spelled = items.iter().all(|item| item.as_text().is_some_and(|handle| vm.texts.units(handle).len() == 1));
    let mut units = Vec::with_capacity(items.len() * 8);
    for (index, &item) in items.iter().enumerate() {
        if index > 0 && !is_spelled {
            units.push(u16::from(b' '));
        }
        vm.texts.with_units(item, |item| units.extend_from_slice(item));
        if units.len() > TEXT_LENGTH {
            return vm.text_too_long();
        }
    }
    vm.spend(items.len() * 2);
    let text = vm.texts.add(&units);
    vm.note_text();
    text
}

impl Vm {
    pub(super) fn text_too_long(&mut self) -> Value {
        self.signal(Signal::TextTooLong);
        word::EMPTY
    }
}

/// No block can see whether a monitor is shown.
pub(crate) fn show_variable(vm: &mut Vm, owner: Value, index: Value, visible: Value) -> Value {
    vm.show_monitor(Data::Variable(owner.index() as u32, index.index() as u32), visible == Value::TRUE);
    UNCHANGED
}

pub(crate) fn show_list(vm: &mut Vm, owner: Value, index: Value, visible: Value) -> Value {
    vm.show_monitor(Data::List(owner.index() as u32, index.index() as u32), visible == Value::TRUE);
    UNCHANGED
}
