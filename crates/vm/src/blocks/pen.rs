//! The pen extension.

use greenflag_render::Pen;

use super::Parameter::{Number, Text};
use super::{Parameter, Primitive, changed_if, command, done};
use crate::Vm;
use crate::color::{to_hsv, to_rgb};
use crate::inspect::PenCall;
use crate::number::wrap;
use crate::text::word;
use crate::value::Value;

const PARAMETER: &[Parameter] = &[Text("COLOR_PARAM"), Number("VALUE")];

pub(super) const BLOCKS: &[Primitive] = &[
    command("pen_clear", &[], clear),
    command("pen_stamp", &[], stamp),
    command("pen_penDown", &[], pen_down),
    command("pen_penUp", &[], |vm, _, _, _| changed_if(std::mem::take(&mut vm.mine().pen.is_down))),
    command("pen_setPenColorToColor", &[Text("COLOR")], set_color),
    command("pen_setPenColorParamTo", PARAMETER, |vm, which, to, _| vm.adjust_pen(which, to, false)),
    command("pen_changePenColorParamBy", PARAMETER, |vm, which, by, _| vm.adjust_pen(which, by, true)),
    command("pen_setPenSizeTo", &[Number("SIZE")], |vm, to, _, _| vm.adjust_pen_size(to, false)),
    command("pen_changePenSizeBy", &[Number("SIZE")], |vm, by, _, _| vm.adjust_pen_size(by, true)),
    command("pen_setPenHueToNumber", &[Number("HUE")], |vm, hue, _, _| {
        vm.adjust_legacy_pen(hue, |pen, hue| (pen.hue, pen.transparency) = (wrap(hue / 2.0, 0.0, 100.0), 0.0))
    }),
    command("pen_changePenHueBy", &[Number("HUE")], |vm, by, _, _| {
        vm.adjust_legacy_pen(by, |pen, by| pen.hue = wrap(by / 2.0 + pen.hue, 0.0, 100.0))
    }),
    command("pen_setPenShadeToNumber", &[Number("SHADE")], |vm, shade, _, _| {
        vm.adjust_legacy_pen(shade, |pen, shade| pen.shade = shade.rem_euclid(200.0))
    }),
    command("pen_changePenShadeBy", &[Number("SHADE")], |vm, by, _, _| {
        vm.adjust_legacy_pen(by, |pen, by| pen.shade = (pen.shade + by).rem_euclid(200.0))
    }),
];

/// The colour's parts go from 0 to 100.
#[derive(Clone, Copy)]
pub(crate) struct PenState {
    pub is_down: bool,
    hue: f64,
    saturation: f64,
    brightness: f64,
    transparency: f64,
    /// Scratch 2's lightness: 100 is the lightest, and it wraps at 200.
    shade: f64,
    tip: Pen,
}

impl Default for PenState {
    fn default() -> PenState {
        let tip = Pen { color: [0.0, 0.0, 1.0, 1.0], diameter: 1.0 };
        PenState {
            is_down: false,
            hue: 66.66,
            saturation: 100.0,
            brightness: 100.0,
            transparency: 0.0,
            shade: 50.0,
            tip,
        }
    }
}

impl PenState {
    fn mix_ink(&mut self) {
        let [red, green, blue] = to_rgb([self.hue * 360.0 / 100.0, self.saturation / 100.0, self.brightness / 100.0]);
        self.tip.color =
            [red / 255.0, green / 255.0, blue / 255.0, 1.0 - self.transparency / 100.0].map(|it| it as f32);
    }

    /// Darkens or lightens the pure hue, as Scratch 2 did.
    fn apply_shade(&mut self) {
        let shade = if self.shade > 100.0 { 200.0 - self.shade } else { self.shade };
        let mix = |from: f64, to: f64, part: f64| if part >= 1.0 { to } else { (1.0 - part) * from + part * to };
        let shaded = to_rgb([self.hue * 360.0 / 100.0, 1.0, 1.0]).map(|pure| {
            if shade < 50.0 { mix(0.0, pure, (10.0 + shade) / 60.0) } else { mix(pure, 255.0, (shade - 50.0) / 60.0) }
        });
        let [hue, saturation, value] = to_hsv(shaded);
        (self.hue, self.saturation, self.brightness) = (100.0 * hue / 360.0, 100.0 * saturation, 100.0 * value);
    }
}

impl Vm {
    pub(crate) fn draw_line(&mut self, target: u32, (x, y): (f64, f64)) {
        let target = &self.targets[target];
        self.scene.pen_line(target.pen.tip, x, y, target.pose.x, target.pose.y);
        self.mark_stage(PenCall::Line([x, y], [target.pose.x, target.pose.y]), 32);
    }

    fn mark_stage(&mut self, call: PenCall, effort: usize) {
        self.pen_calls.push(call);
        self.step.redraw = true;
        self.spend(effort);
    }

    fn adjust_pen(&mut self, which: Value, amount: Value, is_change: bool) -> Value {
        let (which, amount) = (self.symbol(which), self.number(amount));
        let adjusted = |old: f64| if is_change { amount + old } else { amount };
        let pen = &mut self.mine().pen;
        match which {
            word::COLOR => pen.hue = wrap(adjusted(pen.hue), 0.0, 100.0),
            word::SATURATION => pen.saturation = adjusted(pen.saturation).clamp(0.0, 100.0),
            word::BRIGHTNESS => pen.brightness = adjusted(pen.brightness).clamp(0.0, 100.0),
            word::TRANSPARENCY => pen.transparency = adjusted(pen.transparency).clamp(0.0, 100.0),
            _ => {}
        }
        done(pen.mix_ink())
    }

    fn adjust_pen_size(&mut self, amount: Value, is_change: bool) -> Value {
        let (least, most) = if self.program.settings.misc_limits { (1.0, 1200.0) } else { (0.0, f64::MAX) };
        let amount = self.number(amount);
        let size = &mut self.mine().pen.tip.diameter;
        done(*size = (amount + if is_change { *size } else { 0.0 }).clamp(least, most))
    }

    fn adjust_legacy_pen(&mut self, amount: Value, adjust: impl FnOnce(&mut PenState, f64)) -> Value {
        let amount = self.number(amount);
        let pen = &mut self.mine().pen;
        adjust(pen, amount);
        pen.apply_shade();
        done(pen.mix_ink())
    }
}

fn clear(vm: &mut Vm, _: Value, _: Value, _: Value) -> Value {
    vm.scene.pen_clear();
    done(vm.mark_stage(PenCall::Clear, 32))
}

fn stamp(vm: &mut Vm, _: Value, _: Value, _: Value) -> Value {
    let (drawable, id) = (vm.mine().drawable, vm.mine().id);
    vm.scene.pen_stamp(drawable);
    done(vm.mark_stage(PenCall::Stamp(id), 512))
}

fn pen_down(vm: &mut Vm, _: Value, _: Value, _: Value) -> Value {
    let target = &mut vm.targets[vm.threads.running_target];
    target.pen.is_down = true;
    vm.scene.pen_point(target.pen.tip, target.pose.x, target.pose.y);
    let call = PenCall::Point([target.pose.x, target.pose.y]);
    done(vm.mark_stage(call, 16))
}

fn set_color(vm: &mut Vm, color: Value, _: Value, _: Value) -> Value {
    let [red, green, blue, alpha] = vm.color(color).map(f64::from);
    let [hue, saturation, value] = to_hsv([red, green, blue]);
    let pen = &mut vm.mine().pen;
    (pen.hue, pen.saturation, pen.brightness) = (hue / 360.0 * 100.0, saturation * 100.0, value * 100.0);
    (pen.transparency, pen.shade) = (100.0 * (1.0 - alpha / 255.0), pen.brightness / 2.0);
    done(pen.mix_ink())
}
