//! The differences between two projects that a person would care about. Ids and places in the workspace are not.

mod scripts;

use std::collections::VecDeque;
use std::hash::Hash;

use greenflag_sb3::{Project, Scalar, Target};
use rustc_hash::FxHashMap;
use serde_json::Value;

/// The members of a target that are compared in a way of their own.
const CONTENTS: [&str; 8] = ["name", "variables", "lists", "broadcasts", "blocks", "comments", "costumes", "sounds"];

/// Something named, with what is compared of it.
type Entry = (String, String);

/// A section for each target that changed, or nothing if none did.
pub fn diff(old: &Project, new: &Project) -> String {
    let mut text = String::new();
    let mut section = |title: String, body: String, always: bool| {
        if always || !body.is_empty() {
            text.extend([if text.is_empty() { "" } else { "\n" }, "=== ", &title, "\n", &body]);
        }
    };
    let mut targets = Matching::new(old.targets().collect(), new.targets().collect());
    targets.pair_by(|target| Some((target.is_stage(), target.name())));
    // A renamed sprite still has its pictures.
    targets.pair_by(|target| Some(target.costumes().into_iter().map(|it| it.file_name).collect::<Vec<_>>()));
    for (old, new) in targets.pairs() {
        let title = match (old.map(|it| it.name()), new.map(|it| it.name())) {
            (Some(old), Some(new)) if old == new => new.to_owned(),
            (Some(old), Some(new)) => format!("{new} (renamed from {old})"),
            (Some(old), None) => format!("{old} (removed)"),
            (None, new) => format!("{} (added)", new.unwrap_or_default()),
        };
        let is_new_name = old.map(|it| it.name()) != new.map(|it| it.name());
        section(title, target(old.copied(), new.copied()), is_new_name);
    }
    let mut body = String::new();
    compare(&mut body, extensions(old), extensions(new));
    compare(&mut body, monitors(old), monitors(new));
    section("Project".into(), body, false);
    text
}

fn target(old: Option<Target>, new: Option<Target>) -> String {
    let mut text = String::new();
    if let Some((old, new)) = old.zip(new) {
        compare(&mut text, properties(old), properties(new));
    }
    for entries in [data, media, notes] {
        compare(&mut text, old.map(entries).unwrap_or_default(), new.map(entries).unwrap_or_default());
    }
    text + &scripts::diff(old, new)
}

fn compare(text: &mut String, old: Vec<Entry>, new: Vec<Entry>) {
    let mut entries = Matching::new(old, new);
    entries.pair_by(|(name, _)| Some(name.clone()));
    for pair in entries.pairs() {
        let whole = |(name, value): &Entry| {
            if value.is_empty() { name.clone() } else { format!("{name}: {}", short(value, 0)) }
        };
        match pair {
            (Some((name, old)), Some((_, new))) if old != new => {
                let alike = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
                text.push_str(&format!("~ {name}: {} -> {}\n", short(old, alike), short(new, alike)));
            }
            (Some(old), None) => text.push_str(&format!("- {}\n", whole(old))),
            (None, Some(new)) => text.push_str(&format!("+ {}\n", whole(new))),
            _ => {}
        }
    }
}

/// As much of a value as fits on a line, including the character at `focus`.
fn short(value: &str, focus: usize) -> String {
    const WIDTH: usize = 120;
    let start = if focus < WIDTH { 0 } else { focus - WIDTH / 4 };
    let mut rest = value.chars().skip(start);
    let shown: String = rest.by_ref().take(WIDTH).collect();
    format!("{}{shown}{}", if start > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}

fn properties(target: Target) -> Vec<Entry> {
    let members = target.json().iter().filter(|(key, _)| !CONTENTS.contains(key));
    let shown = |value: &Value| value.as_f64().map_or_else(|| value.to_string(), |it| Scalar::Number(it).to_string());
    members.map(|(key, value)| (key.to_owned(), shown(value))).collect()
}

/// Values compare as Scratch shows them, since a run turns `0` into `"0"`.
fn data(target: Target) -> Vec<Entry> {
    let variables = target.variables().into_iter().map(|it| {
        (
            format!("{}variable {:?}", if it.cloud { "cloud " } else { "" }, it.name),
            format!("{:?}", it.value.to_string()),
        )
    });
    let lists = target.lists().into_iter().map(|it| {
        let items: Vec<_> = it.items.iter().map(Scalar::to_string).collect();
        (format!("list {:?}", it.name), format!("{items:?}"))
    });
    let messages = target.broadcasts().into_iter().map(|it| (format!("message {:?}", it.name), String::new()));
    variables.chain(lists).chain(messages).collect()
}

fn media(target: Target) -> Vec<Entry> {
    let costumes = target.costumes().into_iter().zip(1..).map(|(it, number)| {
        let center = it.rotation_center.map(|[x, y]| format!(", centre {x} {y}")).unwrap_or_default();
        (format!("costume {:?}", it.name), format!("#{number}, {}{center}", it.file_name))
    });
    let sounds = target.sounds().into_iter().zip(1..);
    costumes
        .chain(sounds.map(|(it, number)| (format!("sound {:?}", it.name), format!("#{number}, {}", it.file_name))))
        .collect()
}

fn notes(target: Target) -> Vec<Entry> {
    let notes = target.comments().into_iter().filter(|comment| comment.block_id.is_none());
    notes.map(|note| (format!("note {:?}", note.text), String::new())).collect()
}

fn extensions(project: &Project) -> Vec<Entry> {
    project.extensions().into_iter().map(|id| (format!("extension {id}"), String::new())).collect()
}

fn monitors(project: &Project) -> Vec<Entry> {
    let shown = project.monitors().into_iter().filter(|monitor| monitor.visible).map(|it| {
        let subject = it.params.first().map_or(it.opcode, |(_, name)| name.to_string());
        let owner = it.sprite_name.map(|name| format!(" of {name}")).unwrap_or_default();
        (format!("monitor {subject:?}{owner}"), format!("{} at {} {}", it.mode.as_str(), it.x, it.y))
    });
    shown.collect()
}

/// Two lists whose items are paired up in rounds, each by a looser key than the last.
struct Matching<T> {
    old: Vec<T>,
    new: Vec<T>,
    /// For each new item, the place of its old one.
    partners: Vec<Option<usize>>,
    is_paired: Vec<bool>,
}

impl<T> Matching<T> {
    fn new(old: Vec<T>, new: Vec<T>) -> Self {
        Matching { partners: vec![None; new.len()], is_paired: vec![false; old.len()], old, new }
    }

    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(&T) -> Option<K>) {
        let mut waiting = FxHashMap::<K, VecDeque<usize>>::default();
        for (at, item) in self.old.iter().enumerate().filter(|&(at, _)| !self.is_paired[at]) {
            key(item).into_iter().for_each(|key| waiting.entry(key).or_default().push_back(at));
        }
        for (item, partner) in self.new.iter().zip(&mut self.partners).filter(|(_, partner)| partner.is_none()) {
            *partner = key(item).and_then(|key| waiting.get_mut(&key)?.pop_front());
            partner.iter().for_each(|&at| self.is_paired[at] = true);
        }
    }

    /// Those that were removed, then the rest in their new order.
    fn pairs(&self) -> impl Iterator<Item = (Option<&T>, Option<&T>)> {
        let removed = self.old.iter().zip(&self.is_paired).filter(|(_, is_paired)| !**is_paired);
        let kept =
            self.partners.iter().zip(&self.new).map(|(partner, new)| (partner.map(|at| &self.old[at]), Some(new)));
        removed.map(|(old, _)| (Some(old), None)).chain(kept)
    }
}
