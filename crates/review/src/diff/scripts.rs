//! Changed scripts, line by line.

use std::time::Duration;

use greenflag_notation::Printer;
use greenflag_sb3::Target;
use similar::{Algorithm, TextDiff};

use super::Matching;

const CONTEXT: usize = 3;
/// After this long, the rest of a script is shown as removed and added, which is longer but as true.
const PATIENCE: Duration = Duration::from_secs(1);

struct Printed {
    top_id: Option<String>,
    text: String,
}

pub(super) fn diff(old: Option<Target>, new: Option<Target>) -> String {
    let mut scripts = Matching::new(print(old), print(new));
    scripts.pair_by(|script| Some(script.text.clone()));
    let hat = |script: &Printed| script.text.lines().next().map(str::to_owned);
    scripts.pair_by(|script| script.top_id.clone().zip(hat(script)));
    scripts.pair_by(hat);
    scripts.pair_by(|script| script.top_id.clone());

    let mut text = String::new();
    for (old, new) in scripts.pairs() {
        let [old, new] = [old, new].map(|script| script.map_or("", |script| &script.text));
        if old != new {
            text.extend(["\n", &changed_lines(old, new)]);
        }
    }
    if !scripts.partners.iter().flatten().is_sorted() {
        text.push_str("\n~ the order in which scripts start\n");
    }
    text
}

fn print(target: Option<Target>) -> Vec<Printed> {
    let Some(printer) = target.map(Printer::new) else { return Vec::new() };
    let scripts = printer.scripts().iter();
    scripts
        .map(|it| Printed { top_id: it.blocks.first().and_then(|top| top.id.clone()), text: printer.script(it) })
        .collect()
}

/// The changes with a few lines around them, under the script's first line.
fn changed_lines(old: &str, new: &str) -> String {
    let lines = TextDiff::configure().algorithm(Algorithm::Patience).timeout(PATIENCE).diff_lines(old, new);
    let (mut text, mut shown) = (String::new(), 0);
    for group in lines.grouped_ops(CONTEXT) {
        let start = group[0].new_range().start;
        if shown == 0 && start > 0 {
            text.extend(["  ", lines.new_slice(0).unwrap_or_default()]);
            shown = 1;
        }
        text.extend((start > shown).then_some("  …\n"));
        for operation in &group {
            text.extend(lines.iter_changes(operation).map(|change| format!("{} {}", change.tag(), change.value())));
            shown = operation.new_range().end;
        }
    }
    text + if shown < lines.new_len() { "  …\n" } else { "" }
}
