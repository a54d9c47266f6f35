//! Costumes, backdrops, effects, size and layers.

use greenflag_render::Effect;

use super::Parameter::{Choice, Number, Telling};
use super::{Parameter, Primitive, UNCHANGED, changed_if, command, done, reporter};
use crate::Vm;
use crate::lower::Tells;
use crate::number::round;
use crate::program::{STAGE, Trigger};
use crate::target::{EFFECT_NAMES, EFFECTS};
use crate::text::word;
use crate::value::{Unpacked, Value};

const BACKDROP: &[Parameter] = &[Telling("BACKDROP", Tells::NAME)];
const EFFECT: Parameter = Choice("EFFECT", &EFFECT_NAMES);
const NUMBER_OR_NAME: &[Parameter] = &[Choice("NUMBER_NAME", &["number"])];

pub(super) const BLOCKS: &[Primitive] = &[
    command("looks_show", &[], |vm, _, _, _| done(vm.set_visible(vm.me(), true))),
    command("looks_hide", &[], hide),
    command("looks_switchcostumeto", &[Telling("COSTUME", Tells::NAME)], switch_costume),
    command("looks_nextcostume", &[], |vm, _, _, _| done(vm.wear_next(vm.me(), 1.0))),
    command("looks_switchbackdropto", BACKDROP, |vm, backdrop, _, _| done(vm.switch_backdrop(backdrop))),
    command("looks_switchbackdroptoandwait", BACKDROP, |vm, to, _, _| vm.start_and_wait(|vm| vm.switch_backdrop(to))),
    command("looks_nextbackdrop", &[], next_backdrop),
    command("looks_changeeffectby", &[EFFECT, Number("CHANGE")], |vm, effect, by, _| {
        vm.adjust_effect(effect, by, true)
    }),
    command("looks_seteffectto", &[EFFECT, Number("VALUE")], |vm, effect, to, _| vm.adjust_effect(effect, to, false)),
    command("looks_cleargraphiceffects", &[], |vm, _, _, _| done(vm.clear_effects(vm.me()))),
    command("looks_changesizeby", &[Number("CHANGE")], change_size),
    command("looks_setsizeto", &[Number("SIZE")], set_size),
    command("looks_gotofrontback", &[Choice("FRONT_BACK", &["front"])], go_to_front_or_back),
    command("looks_goforwardbackwardlayers", &[Choice("FORWARD_BACKWARD", &["forward"]), Number("NUM")], go_layers),
    reporter("looks_size", &[], |vm, _, _, _| round(vm.mine().pose.size).into()),
    reporter("looks_costumenumbername", NUMBER_OR_NAME, |vm, how, _, _| vm.costume_of(vm.me(), how.index() == 0)),
    reporter("looks_backdropnumbername", NUMBER_OR_NAME, |vm, how, _, _| vm.costume_of(STAGE, how.index() == 0)),
];

impl Vm {
    pub(crate) fn costume_of(&self, target: u32, as_number: bool) -> Value {
        let index = self.targets[target].pose.costume;
        if as_number { (index + 1).into() } else { self.sprite_of(target).costumes[index].name_value }
    }

    fn wear_next(&mut self, target: u32, step: f64) {
        self.wear(target, self.targets[target].pose.costume as f64 + step);
    }

    /// A number is a costume number. Text is a name, then one of the menu's two extra choices, then a number.
    /// Returns whether it was any of those.
    fn switch(&mut self, target: u32, wanted: Value, [next, previous]: [Value; 2]) -> bool {
        if let Unpacked::Number(number) = wanted.unpack() {
            self.wear(target, number - 1.0);
            return true;
        }
        let symbol = self.symbol(wanted);
        match self.sprite_of(target).costume_named.get(&symbol).copied() {
            Some(index) => self.wear(target, f64::from(index)),
            None if symbol == next => self.wear_next(target, 1.0),
            None if symbol == previous => self.wear_next(target, -1.0),
            None => match self.texts.numeric(wanted) {
                number if number.is_nan() => return false,
                number => self.wear(target, number - 1.0),
            },
        }
        true
    }

    fn switch_backdrop(&mut self, wanted: Value) {
        let others = self.sprite_of(STAGE).costumes.len() - 1;
        if !self.switch(STAGE, wanted, [word::NEXT_BACKDROP, word::PREVIOUS_BACKDROP])
            && self.symbol(wanted) == word::RANDOM_BACKDROP
            && others > 0
        {
            let pick = (self.draw_random() * others as f64) as usize;
            self.wear(STAGE, (pick + usize::from(pick >= self.targets[STAGE].pose.costume)) as f64);
        }
        self.announce_backdrop();
    }

    fn announce_backdrop(&mut self) {
        let name = self.sprite_of(STAGE).costumes[self.targets[STAGE].pose.costume].name.to_uppercase();
        self.fire(&Trigger::Backdrop(name), None);
    }

    fn adjust_effect(&mut self, effect: Value, amount: Value, is_change: bool) -> Value {
        let (index, amount) = (effect.index(), self.number(amount));
        let Some(effect) = EFFECTS.get(index) else { return UNCHANGED };
        let value = if is_change { amount + self.mine().pose.effects[index] } else { amount };
        let value = match effect {
            Effect::Ghost => value.clamp(0.0, 100.0),
            Effect::Brightness => value.clamp(-100.0, 100.0),
            _ => value,
        };
        done(self.set_effect(self.me(), index, value))
    }
}

fn hide(vm: &mut Vm, _: Value, _: Value, _: Value) -> Value {
    if vm.mine().pose.visible { done(vm.set_visible(vm.me(), false)) } else { UNCHANGED }
}

fn switch_costume(vm: &mut Vm, costume: Value, _: Value, _: Value) -> Value {
    let before = vm.mine().pose.costume;
    vm.switch(vm.me(), costume, [word::NEXT_COSTUME, word::PREVIOUS_COSTUME]);
    changed_if(vm.mine().pose.costume != before)
}

fn next_backdrop(vm: &mut Vm, _: Value, _: Value, _: Value) -> Value {
    vm.wear_next(STAGE, 1.0);
    done(vm.announce_backdrop())
}

fn change_size(vm: &mut Vm, change: Value, _: Value, _: Value) -> Value {
    let size = vm.mine().pose.size + vm.number(change);
    done(vm.resize(vm.me(), size))
}

fn set_size(vm: &mut Vm, size: Value, _: Value, _: Value) -> Value {
    let size = vm.number(size);
    done(vm.resize(vm.me(), size))
}

fn go_to_front_or_back(vm: &mut Vm, end: Value, _: Value, _: Value) -> Value {
    done(vm.move_layers(vm.me(), if end.index() == 0 { f64::INFINITY } else { f64::NEG_INFINITY }))
}

fn go_layers(vm: &mut Vm, way: Value, layers: Value, _: Value) -> Value {
    let layers = vm.number(layers);
    done(vm.move_layers(vm.me(), if way.index() == 0 { layers } else { -layers }))
}
