//! Sensing blocks, `ask` aside.

use super::Parameter::{Choice, Telling, Text};
use super::{Primitive, changed_if, command, done, reporter};
use crate::Vm;
use crate::lower::Tells;
use crate::program::STAGE;
use crate::text::word;
use crate::value::Value;

/// What Scratch reports without a microphone.
pub(super) const LOUDNESS: f64 = -1.0;
/// What it reports for the distance to nothing.
const FAR: f64 = 10_000.0;
pub(crate) const DATE_PARTS: [&str; 7] = ["year", "month", "date", "dayofweek", "hour", "minute", "second"];

pub(super) const BLOCKS: &[Primitive] = &[
    reporter("sensing_touchingobject", &[Text("TOUCHINGOBJECTMENU")], touching),
    reporter("sensing_touchingcolor", &[Text("COLOR")], |vm, color, _, _| vm.touches_color(color, None)),
    reporter("sensing_coloristouchingcolor", &[Text("COLOR"), Text("COLOR2")], |vm, own, other, _| {
        vm.touches_color(other, Some(own))
    }),
    reporter("sensing_distanceto", &[Text("DISTANCETOMENU")], distance),
    reporter("sensing_of", &[Text("PROPERTY"), Text("OBJECT")], property),
    reporter("sensing_keypressed", &[Telling("KEY_OPTION", Tells::KEY)], |vm, key, _, _| vm.is_key_down(key).into()),
    reporter("sensing_mousedown", &[], |vm, _, _, _| vm.input.is_mouse_down.into()),
    reporter("sensing_mousex", &[], |vm, _, _, _| vm.input.mouse_x.into()),
    reporter("sensing_mousey", &[], |vm, _, _, _| vm.input.mouse_y.into()),
    command("sensing_setdragmode", &[Choice("DRAG_MODE", &["draggable"])], |vm, mode, _, _| {
        done(vm.mine().pose.draggable = mode.index() == 0 && vm.me() != STAGE)
    }),
    reporter("sensing_timer", &[], |vm, _, _, _| vm.clock.timer().into()),
    command("sensing_resettimer", &[], |vm, _, _, _| {
        let had_run = vm.clock.timer() != 0.0;
        vm.clock.reset_timer();
        changed_if(had_run)
    }),
    reporter("sensing_current", &[Choice("CURRENTMENU", &DATE_PARTS)], |vm, part, _, _| {
        (vm.clock.date().get(part.index()).map_or(0, |&value| value) as f64).into()
    }),
    reporter("sensing_dayssince2000", &[], |vm, _, _, _| vm.clock.days_since_2000().into()),
];

pub(super) fn touching(vm: &mut Vm, name: Value, _: Value, _: Value) -> Value {
    let drawable = vm.mine().drawable;
    vm.spend(32);
    Value::from(match vm.symbol(name) {
        word::MOUSE => vm.scene.touching_point(drawable, vm.input.mouse_x, vm.input.mouse_y),
        word::EDGE => vm.scene.touching_edge(drawable),
        symbol => vm.sprite_named(symbol).is_some_and(|sprite| {
            vm.spend(vm.targets.drawables[sprite as usize].len() * 2);
            vm.scene.touching_drawables(drawable, &vm.targets.drawables[sprite as usize])
        }),
    })
}

impl Vm {
    fn touches_color(&mut self, color: Value, own_color: Option<Value>) -> Value {
        let mut rgb = |value| {
            let [red, green, blue, _] = self.color(value);
            [red, green, blue]
        };
        let (color, mask) = (rgb(color), own_color.map(rgb));
        self.spend(1024);
        let drawable = self.mine().drawable;
        self.scene.touching_color(drawable, color, mask).into()
    }
}

fn distance(vm: &mut Vm, name: Value, _: Value, _: Value) -> Value {
    let place = vm.place_of(vm.symbol(name)).filter(|_| vm.me() != STAGE);
    let pose = &vm.mine().pose;
    place.map_or(FAR, |(x, y)| ((pose.x - x) * (pose.x - x) + (pose.y - y) * (pose.y - y)).sqrt()).into()
}

fn property(vm: &mut Vm, property: Value, owner: Value, _: Value) -> Value {
    let (property, owner) = (vm.symbol(property), vm.symbol(owner));
    let Some(owner) = (if owner == word::STAGE { Some(STAGE) } else { vm.sprite_named(owner) }) else {
        return Value::ZERO;
    };
    let target = &vm.targets[owner];
    match (property, owner == STAGE) {
        (word::X_POSITION, false) => target.pose.x.into(),
        (word::Y_POSITION, false) => target.pose.y.into(),
        (word::DIRECTION, false) => target.pose.direction.into(),
        (word::SIZE, false) => target.pose.size.into(),
        (word::COSTUME_NUMBER, false) | (word::BACKDROP_NUMBER | word::BACKGROUND_NUMBER, true) => {
            vm.costume_of(owner, true)
        }
        (word::COSTUME_NAME, false) | (word::BACKDROP_NAME, true) => vm.costume_of(owner, false),
        (word::VOLUME, _) => target.volume.into(),
        _ => vm.sprite_of(owner).variable_named.get(&property).map_or(Value::ZERO, |&it| target.variables[it as usize]),
    }
}
