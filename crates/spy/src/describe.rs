//! A project, its blocks and the kinds of block, as text to read.

use crate::{
    catalogue::{CATEGORIES, Catalogue, FIXED, Part, Shape, pack_specs},
    model::{Block, Input, Project, Tab},
};

impl Project {
    pub fn overview(&self) -> String {
        let tab = |tab: &Tab| {
            format!("tab {:<16} {} script(s), {} block(s)\n", tab.name, tab.scripts.len(), tab.block_count())
        };
        let line = |items: Vec<String>| if items.is_empty() { "-".to_owned() } else { items.join(", ") };
        format!(
            "{}\nvariables: {}\nlists: {}\ncustom blocks: {}\npackage blocks: {}",
            self.tabs.iter().map(tab).collect::<String>(),
            line(self.variables.iter().map(|name| format!("{name}={}", self.start_value(name))).collect()),
            line(self.lists.clone()),
            line(self.functions.iter().map(|each| format!("{}({})", each.name, each.params.join(", "))).collect()),
            line(self.packs.iter().map(|pack| format!("{} ({})", pack.module, pack.blocks.len())).collect()),
        )
    }

    pub fn outline(&self, tab: &Tab) -> String {
        let catalogue = Catalogue::of(self);
        let mut lines = vec![format!("tab: {}", tab.name)];
        lines.extend(tab.header_imports.iter().map(|import| format!("module import: {}", one_line(import))));
        for (index, script) in tab.scripts.iter().enumerate() {
            lines.push(format!("\nscript {} at ({:.0}, {:.0}):", index + 1, script.position.0, script.position.1));
            outline(&catalogue, &script.blocks, "    ", &mut lines);
        }
        if !tab.header_code.is_empty() {
            lines.push(format!("\nplain Python kept at the top of the file: {} chunk(s)", tab.header_code.len()));
        }
        lines.join("\n")
    }

    /// The kinds of block in one of the [`CATEGORIES`], or in all.
    pub fn block_types(&self, only: Option<&str>) -> String {
        let packages: Vec<_> = self.packs.iter().flat_map(pack_specs).collect();
        let mut lines = Vec::new();
        for category in CATEGORIES.into_iter().filter(|&category| only.is_none_or(|only| only == category)) {
            for (index, spec) in FIXED.iter().chain(&packages).filter(|spec| spec.category == category).enumerate() {
                if index == 0 {
                    lines.push(format!("== {}{} ==", category[..1].to_uppercase(), &category[1..]));
                }
                lines.push(format!("  {:<22} {:<46} -> {}", spec.id, spec.label, one_line(&spec.code)));
            }
        }
        if lines.is_empty() { "nothing here".to_owned() } else { lines.join("\n") }
    }
}

fn outline(catalogue: &Catalogue, blocks: &[Block], indent: &str, lines: &mut Vec<String>) {
    for block in blocks {
        let is_c = catalogue.get(&block.spec).is_some_and(|spec| spec.shape == Shape::C);
        for (index, row) in rows(catalogue, block).into_iter().enumerate() {
            lines.push(format!("{indent}{row}"));
            if let Some(branch) = block.branches.get(index) {
                outline(catalogue, branch, &format!("{indent}    "), lines);
            }
        }
        if is_c {
            lines.push(format!("{indent}end"));
        }
    }
}

fn rows(catalogue: &Catalogue, block: &Block) -> Vec<String> {
    let Some(spec) = catalogue.get(&block.spec) else { return vec![format!("missing block {}", block.spec)] };
    let part = |part: &Part| match part {
        Part::Words(words) => words.clone(),
        Part::Slot(slot) if slot.kind.is_dropdown() => match block.field(&slot.name).unwrap_or(&slot.default) {
            sign if sign.contains(['<', '>']) => sign.to_owned(),
            option => format!("<{option}>"),
        },
        Part::Slot(slot) => match block.value(&slot.name) {
            Some(Input::Block(inner)) => format!("({})", rows(catalogue, inner).join(" ")),
            Some(Input::Text(text)) => format!("[{}]", shortened(text)),
            None => format!("[{}]", slot.default),
        },
    };
    spec.rows.iter().map(|row| row.iter().map(part).collect::<Vec<_>>().join(" ")).collect()
}

fn shortened(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let start = &line[..line.floor_char_boundary(80)];
    if start.len() == text.len() { text.to_owned() } else { format!("{start}…") }
}

fn one_line(code: &str) -> String {
    code.trim().lines().map(str::trim).collect::<Vec<_>>().join(" ; ")
}
