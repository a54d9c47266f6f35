//! Motion blocks.

use greenflag_sb3::RotationStyle;

use super::Parameter::{Choice, Number, Text};
use super::{DONE, Primitive, UNCHANGED, changed_if, command, done, reporter};
use crate::Vm;
use crate::native::Signal;
use crate::number::{degrees, radians, round};
use crate::target::Pose;
use crate::text::word;
use crate::threads::Wait;
use crate::value::Value;

pub(super) const BLOCKS: &[Primitive] = &[
    command("motion_movesteps", &[Number("STEPS")], move_steps),
    command("motion_gotoxy", &[Number("X"), Number("Y")], |vm, x, y, _| vm.shift(x, y, |_, x, y| (x, y))),
    command("motion_setx", &[Number("X")], |vm, x, y, _| vm.shift(x, y, |pose, x, _| (x, pose.y))),
    command("motion_sety", &[Number("Y")], |vm, y, x, _| vm.shift(x, y, |pose, _, y| (pose.x, y))),
    command("motion_changexby", &[Number("DX")], |vm, x, y, _| vm.shift(x, y, |pose, x, _| (pose.x + x, pose.y))),
    command("motion_changeyby", &[Number("DY")], |vm, y, x, _| vm.shift(x, y, |pose, _, y| (pose.x, pose.y + y))),
    command("motion_goto", &[Text("TO")], go_to),
    command("motion_turnright", &[Number("DEGREES")], |vm, by, _, _| vm.turn(by, |direction, by| direction + by)),
    command("motion_turnleft", &[Number("DEGREES")], |vm, by, _, _| vm.turn(by, |direction, by| direction - by)),
    command("motion_pointindirection", &[Number("DIRECTION")], |vm, to, _, _| vm.turn(to, |_, to| to)),
    command("motion_pointtowards", &[Text("TOWARDS")], point_towards),
    command("motion_glidesecstoxy", &[Number("SECS"), Number("X"), Number("Y")], glide),
    command("motion_glideto", &[Number("SECS"), Text("TO")], glide_to),
    command("motion_ifonedgebounce", &[], bounce),
    command("motion_setrotationstyle", &[Choice("STYLE", &["all around", "left-right", "don't rotate"])], set_style),
    reporter("motion_xposition", &[], |vm, _, _, _| tidy_coordinate(vm.mine().pose.x).into()),
    reporter("motion_yposition", &[], |vm, _, _, _| tidy_coordinate(vm.mine().pose.y).into()),
    reporter("motion_direction", &[], |vm, _, _, _| vm.mine().pose.direction.into()),
];

#[derive(Clone, Copy)]
pub(crate) struct Glide {
    start: f64,
    milliseconds: f64,
    from: (f64, f64),
    to: (f64, f64),
}

/// Hides the rounding errors that `move` leaves in a coordinate.
pub(crate) fn tidy_coordinate(coordinate: f64) -> f64 {
    if (coordinate - round(coordinate)).abs() < 1e-9 { round(coordinate) } else { coordinate }
}

impl Vm {
    #[inline(always)]
    fn shift(&mut self, x: Value, y: Value, destination: impl FnOnce(&Pose, f64, f64) -> (f64, f64)) -> Value {
        let (x, y) = (self.number(x), self.number(y));
        let pose = &self.mine().pose;
        let (before, (x, y)) = ([pose.x, pose.y].map(f64::to_bits), destination(pose, x, y));
        self.move_to(self.me(), x, y);
        // A hidden sprite that keeps going to one place, as a mouse pointer's does, need not be run 100 times a frame.
        let target = self.mine();
        changed_if(before != [target.pose.x, target.pose.y].map(f64::to_bits) || target.pen.is_down)
    }

    fn turn(&mut self, angle: Value, direction: impl FnOnce(f64, f64) -> f64) -> Value {
        let angle = self.number(angle);
        let direction = direction(self.mine().pose.direction, angle);
        done(self.point_in(self.me(), direction))
    }

    /// Where the mouse, or the sprite that a symbol names, is.
    pub(super) fn place_of(&self, symbol: Value) -> Option<(f64, f64)> {
        if symbol == word::MOUSE {
            return Some((self.input.mouse_x, self.input.mouse_y));
        }
        let pose = &self.targets[self.sprite_named(symbol)?].pose;
        Some((pose.x, pose.y))
    }

    fn destination(&mut self, name: Value) -> Option<(Value, Value)> {
        let (x, y) = match self.symbol(name) {
            word::RANDOM_PLACE => {
                let sides = [self.program.settings.width, self.program.settings.height];
                sides.map(|side| round(f64::from(side) * (self.draw_random() - 0.5))).into()
            }
            symbol => self.place_of(symbol)?,
        };
        Some((x.into(), y.into()))
    }
}

fn move_steps(vm: &mut Vm, steps: Value, _: Value, _: Value) -> Value {
    vm.shift(steps, Value::ZERO, |pose, steps, _| {
        let (sin, cos) = libm::sincos(radians(90.0 - pose.direction));
        (pose.x + steps * cos, pose.y + steps * sin)
    })
}

fn go_to(vm: &mut Vm, name: Value, _: Value, _: Value) -> Value {
    vm.destination(name).map_or(UNCHANGED, |(x, y)| vm.shift(x, y, |_, x, y| (x, y)))
}

fn point_towards(vm: &mut Vm, name: Value, _: Value, _: Value) -> Value {
    let direction = match vm.symbol(name) {
        word::RANDOM_PLACE => round(vm.draw_random() * 360.0) - 180.0,
        symbol => {
            let Some((x, y)) = vm.place_of(symbol) else { return UNCHANGED };
            let pose = &vm.mine().pose;
            90.0 - degrees(libm::atan2(y - pose.y, x - pose.x))
        }
    };
    done(vm.point_in(vm.me(), direction))
}

fn glide(vm: &mut Vm, seconds: Value, x: Value, y: Value) -> Value {
    let now = vm.clock.now;
    let (x, y) = match vm.thread().wait {
        Wait::Glide(Glide { start, milliseconds, from, to }) if now - start < milliseconds => {
            let along = |from: f64, to: f64| from + (now - start) / milliseconds * (to - from);
            let (x, y) = (along(from.0, to.0), along(from.1, to.1));
            let changed = vm.shift(Value::ZERO, Value::ZERO, |_, _, _| (x, y));
            vm.signal(Signal::Blocked);
            return changed;
        }
        Wait::Glide(glide) => glide.to,
        _ => {
            let (milliseconds, to) = (vm.number(seconds) * 1000.0, (vm.number(x), vm.number(y)));
            if milliseconds > 0.0 {
                let from = (vm.mine().pose.x, vm.mine().pose.y);
                vm.thread().wait = Wait::Glide(Glide { start: now, milliseconds, from, to });
                vm.signal(Signal::Retry);
                return DONE;
            }
            to
        }
    };
    vm.thread().wait = Wait::None;
    done(vm.move_to(vm.me(), x, y))
}

/// The destination is looked up on every pass, though only the first one counts.
fn glide_to(vm: &mut Vm, seconds: Value, name: Value, _: Value) -> Value {
    let Some((x, y)) = vm.destination(name) else { return done(vm.thread().wait = Wait::None) };
    glide(vm, seconds, x, y)
}

fn set_style(vm: &mut Vm, style: Value, _: Value, _: Value) -> Value {
    if let Some(&style) =
        [RotationStyle::AllAround, RotationStyle::LeftRight, RotationStyle::DontRotate].get(style.index())
    {
        vm.mine().pose.rotation_style = style;
    }
    done(vm.send_direction_and_size(vm.me()))
}

fn bounce(vm: &mut Vm, _: Value, _: Value, _: Value) -> Value {
    let (me, drawable) = (vm.me(), vm.mine().drawable);
    let (right, top) = (f64::from(vm.program.settings.width) / 2.0, f64::from(vm.program.settings.height) / 2.0);
    vm.spend(16);
    let bounds = vm.scene.bounds(drawable);
    // In a corner, the first of these wins.
    let gaps = [right + bounds.left, top - bounds.top, right - bounds.right, top + bounds.bottom];
    let Some(edge) = gaps.iter().position(|&gap| gap <= 0.0) else { return UNCHANGED };

    let (up, across) = libm::sincos(radians(90.0 - vm.mine().pose.direction));
    let away = |part: f64| part.abs().max(0.2);
    let (across, down) = [(away(across), -up), (across, away(up)), (-away(across), -up), (across, -away(up))][edge];
    vm.point_in(me, degrees(libm::atan2(down, across)) + 90.0);

    let bounds = vm.scene.bounds(drawable);
    let push_in = |low: f64, high: f64, edge: f64| (-edge - low).max(0.0) + (edge - high).min(0.0);
    let Pose { x, y, .. } = vm.mine().pose;
    done(vm.move_to(me, x + push_in(bounds.left, bounds.right, right), y + push_in(bounds.bottom, bounds.top, top)))
}
