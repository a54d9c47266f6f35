//! The state of a VM, as JSON. It is serialised straight from the VM, since lists can be long.

use greenflag_sb3::Scalar;
use greenflag_vm::{MonitorValue, MonitorView, TargetView, Vm};
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::{Value, json};

use crate::{EventLog, event::bubble_name};

/// The result of a run: how far it got, the state then, and what happened on the way.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    frames_run: u64,
    idle: bool,
    #[serde(flatten)]
    state: State<'a>,
    #[serde(flatten)]
    events: EventLog,
}

impl<'a> Report<'a> {
    pub fn new(vm: &'a Vm, frames_run: u64, events: EventLog) -> Self {
        Self { frames_run, idle: vm.thread_count() == 0, state: State::of(vm), events }
    }
}

/// Targets, monitors, bubbles, the open question, the number of threads and errors.
#[derive(Clone, Copy)]
pub struct State<'a> {
    vm: &'a Vm,
    only: Option<&'a str>,
    list_offset: usize,
}

impl<'a> State<'a> {
    pub fn of(vm: &'a Vm) -> Self {
        Self { vm, only: None, list_offset: 0 }
    }

    /// Narrows `targets` to those of one name, and leaves out the first `list_offset` items of each list.
    pub fn page(self, only: Option<&'a str>, list_offset: usize) -> Self {
        Self { only, list_offset, ..self }
    }
}

impl Serialize for State<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { vm, only, list_offset } = self;
        let back_to_front: Vec<u64> = vm.targets_by_layer().map(|target| target.id()).collect();
        let targets = || {
            vm.targets().filter(|target| only.is_none_or(|name| target.name() == name)).map(|target| {
                let layer = back_to_front.iter().position(|&id| id == target.id());
                Target { target, layer, list_offset }
            })
        };
        let bubbles = || {
            vm.targets().filter(|target| target.visible()).filter_map(|target| {
                let (kind, text) = target.bubble()?;
                Some(json!({"sprite": target.name(), "type": bubble_name(kind), "text": text}))
            })
        };
        let monitors = || vm.monitors().into_iter().filter(|monitor| monitor.visible).map(monitor);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("frame", &vm.frame())?;
        map.serialize_entry("targets", &Seq(targets))?;
        map.serialize_entry("monitors", &Seq(monitors))?;
        map.serialize_entry("bubbles", &Seq(bubbles))?;
        map.serialize_entry("question", &vm.question())?;
        map.serialize_entry("threadsRunning", &vm.thread_count())?;
        map.serialize_entry("errors", vm.errors())?;
        map.end()
    }
}

fn monitor(monitor: MonitorView) -> Value {
    let value = match &monitor.value {
        MonitorValue::Scalar(scalar) => Value::from(scalar),
        MonitorValue::List(items) => items.iter().map(Value::from).collect(),
    };
    json!({"label": monitor.label, "value": value, "mode": monitor.mode})
}

struct Target<'a> {
    target: TargetView<'a>,
    layer: Option<usize>,
    list_offset: usize,
}

impl Serialize for Target<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { target, layer, list_offset } = self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", target.name())?;
        map.serialize_entry("isStage", &target.is_stage())?;
        map.serialize_entry("isClone", &target.is_clone())?;
        if target.is_clone() {
            map.serialize_entry("id", &target.id())?;
        }
        if target.is_stage() {
            map.serialize_entry("backdrop", target.costume_name())?;
            map.serialize_entry("backdropNumber", &(target.costume_index() + 1))?;
        } else {
            for (key, value) in
                [("x", target.x()), ("y", target.y()), ("direction", target.direction()), ("size", target.size())]
            {
                map.serialize_entry(key, &number((value * 10.0 + 0.5).floor() / 10.0))?;
            }
            map.serialize_entry("visible", &target.visible())?;
            map.serialize_entry("costume", target.costume_name())?;
            map.serialize_entry("costumeNumber", &(target.costume_index() + 1))?;
            map.serialize_entry("layer", layer)?;
        }
        if target.effects().next().is_some() {
            map.serialize_entry("effects", &Map(|| target.effects().map(|(name, value)| (name, number(value)))))?;
        }
        let variables = || target.variables().map(|(name, value)| (name, Value::from(&value.to_scalar())));
        let lists = || {
            target.lists().map(|(name, list)| {
                (name, Seq(move || list.iter().skip(*list_offset).map(|item| Value::from(&item.to_scalar()))))
            })
        };
        map.serialize_entry("variables", &Map(variables))?;
        map.serialize_entry("lists", &Map(lists))?;
        map.end()
    }
}

pub(crate) fn number(value: f64) -> Value {
    // Adding zero turns -0 into the 0 that Scratch shows.
    Value::from(&Scalar::Number(value + 0.0))
}

/// Serialises what an iterator yields as an array, without collecting it.
struct Seq<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Seq<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// As [`Seq`], for the entries of an object.
struct Map<F>(F);

impl<F: Fn() -> I, I: Iterator<Item = (K, V)>, K: Serialize, V: Serialize> Serialize for Map<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}
