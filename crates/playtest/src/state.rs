//! The state of a VM, as JSON. It is serialised straight from the VM, since lists can be long.

use std::collections::HashMap;

use greenflag_sb3::Scalar;
use greenflag_vm::{ListView, MonitorValue, MonitorView, TargetView, ValueView, Vm};
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::{Value, json};

use crate::{EventLog, event::bubble_name};

/// A brief state is cut if it has more list items and characters than this, which is far more than a reply can show.
const MOST_IN_BRIEF: usize = 100_000;
/// How many items and characters the lists and texts of a cut state share.
const ROOM_WHEN_CUT: usize = 4000;
const LONGEST_ITEM_WHEN_CUT: usize = 200;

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

    /// See [`State::brief`].
    pub fn brief(self) -> Self {
        Self { state: self.state.brief(), ..self }
    }
}

/// Targets, monitors, bubbles, the open question, the number of threads and errors.
#[derive(Clone, Copy)]
pub struct State<'a> {
    vm: &'a Vm,
    only: Option<&'a str>,
    list_offset: usize,
    cut: Cut,
}

/// The most that is shown of each list, of each item and of each variable.
#[derive(Clone, Copy)]
struct Cut {
    items: usize,
    item_length: usize,
    text_length: usize,
}

impl Cut {
    const NOTHING: Cut = Cut { items: usize::MAX, item_length: usize::MAX, text_length: usize::MAX };

    fn of_list(self, list: ListView, offset: usize) -> impl Iterator<Item = Value> {
        list.iter().skip(offset).take(self.items).map(move |item| Value::from(&item.to_short_scalar(self.item_length)))
    }
}

impl<'a> State<'a> {
    pub fn of(vm: &'a Vm) -> Self {
        Self { vm, only: None, list_offset: 0, cut: Cut::NOTHING }
    }

    /// Narrows `targets` to those of one name, and leaves out the first `list_offset` items of each list.
    pub fn page(self, only: Option<&'a str>, list_offset: usize) -> Self {
        Self { only, list_offset, ..self }
    }

    /// Cuts the lists and texts of a huge state, so that building a reply costs little whatever the project holds. A
    /// target whose data is cut gives the true lengths under `listLengths` and `textLengths`.
    pub fn brief(self) -> Self {
        let monitored = self.vm.monitors().into_iter().filter_map(|monitor| match monitor.value {
            MonitorValue::List(list) if monitor.visible => Some(list),
            _ => None,
        });
        let lists: Vec<_> = self.targets().flat_map(|it| it.lists()).map(|(_, list)| list).chain(monitored).collect();
        let variables = || self.targets().flat_map(|target| target.variables()).map(|(_, value)| value);
        let mut size = 0;
        let mut values = variables().chain(lists.iter().flat_map(|list| list.iter().skip(self.list_offset)));
        if !values.any(|value| {
            size += 1 + value.text_len();
            size > MOST_IN_BRIEF
        }) {
            return self;
        }
        let long_lists = lists.iter().filter(|list| list.len() > 10).count();
        let long_texts = variables().filter(|value| value.text_len() > LONGEST_ITEM_WHEN_CUT).count();
        let share = |sharers: usize, least: usize| (ROOM_WHEN_CUT / sharers.max(1)).max(least);
        let (items, text_length) = (share(long_lists, 10), share(long_texts, LONGEST_ITEM_WHEN_CUT));
        Self { cut: Cut { items, item_length: LONGEST_ITEM_WHEN_CUT, text_length }, ..self }
    }

    fn targets(self) -> impl Iterator<Item = TargetView<'a>> {
        self.vm.targets().filter(move |target| self.only.is_none_or(|name| target.name() == name))
    }
}

impl Serialize for State<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { vm, list_offset, cut, .. } = self;
        let layers: HashMap<u64, usize> = vm.targets_by_layer().map(|target| target.id()).zip(0..).collect();
        let targets = || {
            self.targets().map(|target| Target { target, layer: layers.get(&target.id()).copied(), list_offset, cut })
        };
        let bubbles = || {
            vm.targets().filter(|target| target.visible()).filter_map(|target| {
                let (kind, text) = target.bubble()?;
                Some(json!({"sprite": target.name(), "type": bubble_name(kind), "text": text}))
            })
        };
        let monitors = || vm.monitors().into_iter().filter(|monitor| monitor.visible).map(|it| monitor(it, cut));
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

fn monitor(monitor: MonitorView, cut: Cut) -> Value {
    json!({"label": monitor.label, "value": cut_monitor_value(&monitor.value, cut), "mode": monitor.mode})
}

fn cut_monitor_value(value: &MonitorValue, cut: Cut) -> Value {
    match value {
        MonitorValue::Scalar(Scalar::Text(text)) => text.chars().take(cut.text_length).collect::<String>().into(),
        MonitorValue::Scalar(scalar) => Value::from(scalar),
        MonitorValue::List(list) => cut.of_list(*list, 0).collect(),
    }
}

/// A monitor's value for a listing: at most 100 items of a list, and the start of a long text.
pub fn monitor_value(value: &MonitorValue) -> Value {
    cut_monitor_value(value, Cut { items: 100, item_length: LONGEST_ITEM_WHEN_CUT, text_length: ROOM_WHEN_CUT })
}

/// A variable's value for a listing: only the start of a long text.
pub fn short_value(value: ValueView) -> Value {
    Value::from(&value.to_short_scalar(ROOM_WHEN_CUT))
}

struct Target<'a> {
    target: TargetView<'a>,
    layer: Option<usize>,
    list_offset: usize,
    cut: Cut,
}

impl Serialize for Target<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { target, layer, list_offset, cut } = self;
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
        let variables =
            || target.variables().map(|(name, value)| (name, Value::from(&value.to_short_scalar(cut.text_length))));
        let lists = || target.lists().map(|(name, list)| (name, Seq(move || cut.of_list(list, *list_offset))));
        map.serialize_entry("variables", &Map(variables))?;
        map.serialize_entry("lists", &Map(lists))?;
        let is_cut = |list: &ListView| list.len().saturating_sub(*list_offset) > cut.items;
        let cut_lists = || target.lists().filter(|(_, list)| is_cut(list)).map(|(name, list)| (name, list.len()));
        if cut_lists().next().is_some() {
            map.serialize_entry("listLengths", &Map(cut_lists))?;
        }
        let lengths = || target.variables().map(|(name, value)| (name, value.text_len()));
        let cut_texts = || lengths().filter(|&(_, length)| length > cut.text_length);
        if cut_texts().next().is_some() {
            map.serialize_entry("textLengths", &Map(cut_texts))?;
        }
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
