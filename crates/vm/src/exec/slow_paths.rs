//! What operands and list instructions mean for values of any kind. Both tiers come here when numbers will not do.
//!
//! Each is a [`BlockFn`](crate::bytecode::BlockFn); a list is passed as [`ListId::to_value`].

use crate::Vm;
use crate::bytecode::{ListId, MathOp};
use crate::number;
use crate::text::word;
use crate::value::Value;

pub fn number(vm: &mut Vm, value: Value, _: Value, _: Value) -> Value {
    vm.number(value).into()
}

pub fn truth(vm: &mut Vm, value: Value, _: Value, _: Value) -> Value {
    vm.texts.truth(value).into()
}

pub fn less(vm: &mut Vm, left: Value, right: Value, _: Value) -> Value {
    vm.texts.compare(left, right).is_lt().into()
}

pub fn equal(vm: &mut Vm, left: Value, right: Value, _: Value) -> Value {
    vm.texts.equal(left, right).into()
}

pub fn greater(vm: &mut Vm, left: Value, right: Value, _: Value) -> Value {
    vm.texts.compare(left, right).is_gt().into()
}

pub fn letter(vm: &mut Vm, position: Value, text: Value, _: Value) -> Value {
    let position = vm.number(position);
    vm.texts.letter(position, text)
}

pub fn length(vm: &mut Vm, text: Value, _: Value, _: Value) -> Value {
    vm.texts.length(text).into()
}

pub fn item(vm: &mut Vm, list: Value, index: Value, _: Value) -> Value {
    let list = ListId::from_value(list);
    vm.list_index(index, vm.list(list).len).map_or(word::EMPTY, |index| vm.list(list).items()[index])
}

pub fn replace(vm: &mut Vm, list: Value, index: Value, item: Value) -> Value {
    let list = ListId::from_value(list);
    if let Some(index) = vm.list_index(index, vm.list(list).len) {
        vm.list_mut(list).items_mut()[index] = item;
    }
    Value::ZERO
}

/// May raise a signal.
pub fn delete(vm: &mut Vm, list: Value, index: Value, _: Value) -> Value {
    let (list, len) = (ListId::from_value(list), vm.list(ListId::from_value(list)).len);
    if index.double().is_nan() && vm.symbol(index) == word::ALL {
        vm.list_mut(list).clear();
    } else if let Some(index) = vm.list_index(index, len) {
        vm.list_mut(list).remove(index);
        // Machine code deletes the last item itself, so that must not count.
        if index + 1 < len {
            vm.spend(index.min(len - index) / 32);
        }
    }
    Value::ZERO
}

/// These two take and give numbers, and need no VM.
pub extern "C" fn modulo(number: f64, divisor: f64) -> f64 {
    number::modulo(number, divisor)
}

pub extern "C" fn math(operator: MathOp, number: f64) -> f64 {
    operator.apply(number)
}
