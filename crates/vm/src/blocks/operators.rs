//! The operators that draw a random number, make text or may take long. The others are operands.

use super::Parameter::Text;
use super::{Primitive, reporter};
use crate::Vm;
use crate::value::Value;

pub(super) const BLOCKS: &[Primitive] = &[
    reporter("operator_random", &[Text("FROM"), Text("TO")], random),
    reporter("operator_join", &[Text("STRING1"), Text("STRING2")], join),
    reporter("operator_contains", &[Text("STRING1"), Text("STRING2")], contains),
];

fn random(vm: &mut Vm, from: Value, to: Value, _: Value) -> Value {
    let (a, b) = (vm.number(from), vm.number(to));
    let (low, high) = if a <= b { (a, b) } else { (b, a) };
    Value::from(if low == high {
        low
    } else if vm.texts.looks_whole(from) && vm.texts.looks_whole(to) {
        low + (vm.draw_random() * (high + 1.0 - low)).floor()
    } else {
        vm.draw_random() * (high - low) + low
    })
}

fn join(vm: &mut Vm, left: Value, right: Value, _: Value) -> Value {
    let Some(joined) = vm.texts.join(left, right) else { return vm.text_too_long() };
    vm.note_text();
    joined
}

fn contains(vm: &mut Vm, text: Value, part: Value, _: Value) -> Value {
    let (text, part) = (vm.texts.handle(text), vm.texts.handle(part));
    vm.spend(vm.texts.units(text).len() / 8);
    vm.texts.contains(text, part).into()
}
