//! Waiting, stopping, clones and the legacy counter. Loops and conditions are instructions.

use super::Parameter::{Number, Text};
use super::{Primitive, UNCHANGED, changed_if, command, done, reporter};
use crate::Vm;
use crate::events::EventKind;
use crate::native::Signal;
use crate::text::word;
use crate::value::Value;

pub(super) const BLOCKS: &[Primitive] = &[
    command("control_wait", &[Number("DURATION")], wait),
    command("control_create_clone_of", &[Text("CLONE_OPTION")], create_clone),
    command("control_delete_this_clone", &[], delete_this_clone),
    reporter("control_get_counter", &[], |vm, _, _, _| vm.counter.into()),
    command("control_incr_counter", &[], |vm, _, _, _| done(vm.counter += 1.0)),
    command("control_clear_counter", &[], |vm, _, _, _| done(vm.counter = 0.0)),
];

fn wait(vm: &mut Vm, seconds: Value, _: Value, _: Value) -> Value {
    vm.take_time(|vm| {
        vm.step.redraw = true;
        Some(1000.0 * vm.number(seconds))
    })
}

fn create_clone(vm: &mut Vm, name: Value, _: Value, _: Value) -> Value {
    let name = vm.symbol(name);
    let parent = if name == word::MYSELF { Some(vm.me()) } else { vm.sprite_named(name) };
    changed_if(parent.is_some_and(|parent| vm.create_clone(parent)))
}

fn delete_this_clone(vm: &mut Vm, _: Value, _: Value, _: Value) -> Value {
    if !vm.mine().is_clone() {
        return UNCHANGED;
    }
    vm.delete_clone(vm.me());
    vm.signal(Signal::Stop)
}

pub(crate) fn stop_all(vm: &mut Vm, _: Value, _: Value, _: Value) -> Value {
    vm.stop_everything();
    vm.record(EventKind::Stop);
    vm.signal(Signal::Stop)
}

pub(crate) fn stop_other_scripts(vm: &mut Vm, _: Value, _: Value, _: Value) -> Value {
    done(vm.stop_threads_of(vm.me(), vm.threads.running))
}
