//! Puts the compiled scripts into a project, with the parts of `runtime.txt` that they call.

use std::{collections::BTreeSet, error::Error};

use greenflag_notation::Mode;
use greenflag_sb3::{
    Project, Scalar,
    edit::{Kind, NewCostume},
};

/// The list that shows what was printed, a line an item.
pub const OUTPUT: &str = "output";

const RUNTIME: &str = include_str!("runtime.txt");
const SPRITE: usize = 1;
const ARROW: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg" width="12" height="12"><path d="M0 0L12 6L0 12L3 6Z"/></svg>"#;

/// Tk's names and values.
const COLOURS: &str = "black #000000 white #ffffff red #ff0000 green #008000 blue #0000ff yellow #ffff00 orange #ffa500 \
    purple #800080 pink #ffc0cb brown #a52a2a gray #808080 grey #808080 cyan #00ffff magenta #ff00ff gold #ffd700 \
    violet #ee82ee indigo #4b0082 navy #000080 lime #00ff00 teal #008080 maroon #800000 turquoise #40e0d0";

pub fn assemble(scripts: &[String], source: &str) -> Result<Project, Box<dyn Error>> {
    let has_turtle = scripts.iter().any(|script| script.contains("py turtle "));
    let start = if has_turtle { "py turtle start" } else { "hide" };
    let mut scripts = scripts.to_vec();
    scripts.insert(0, format!("when green flag clicked\npy start\n{start}\nprogram"));
    link(&mut scripts);
    let mut text = scripts.join("\n\n");
    if text.contains("\nwait ") {
        // Without screen refresh, what is printed before a pause would not show during it.
        let paced = |line: &str| {
            if line.starts_with("define py ") { line.to_owned() } else { line.trim_end_matches(" :: warp").to_owned() }
        };
        text = text.lines().map(paced).collect::<Vec<_>>().join("\n");
    }

    let mut project = Project::starter("Python")?;
    let blank = br#"<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>"#;
    project.add_costume(0, costume("backdrop1", blank), true)?;
    project.add_costume(SPRITE, costume("costume1", ARROW.as_bytes()), true)?;
    if text.contains("define py letter") || text.contains("[py.codes v]") {
        add_alphabet(&mut project, source)?;
    }
    if text.contains("[py.colours v]") {
        project.set_list(0, "py.colours", &COLOURS.split_whitespace().map(Scalar::from).collect::<Vec<_>>())?;
    }
    greenflag_notation::write(&mut project, SPRITE, &text, Mode::Replace)?;
    if let Some(output) = project.find(Kind::List, 0, OUTPUT).filter(|_| text.contains("define py write")) {
        project.set_monitor_visible(&output, true);
        project.set_monitor_size(&output, if has_turtle { [140, 100] } else { [470, 290] });
    }
    Ok(project)
}

fn costume(name: &str, svg: &[u8]) -> NewCostume {
    NewCostume {
        name: name.into(),
        format: "svg",
        bytes: svg.into(),
        rotation_center: [6.0, 6.0],
        bitmap_resolution: 1,
    }
}

/// Adds the runtime's blocks that are called. One whose name ends in `LIST` is copied for each list that it serves.
fn link(scripts: &mut Vec<String>) {
    let name_in = |line: &str| line.split(['(', '[', '<', ':']).next().unwrap_or_default().trim().to_owned();
    let blocks: Vec<_> =
        RUNTIME.split("\n\n").filter_map(|block| Some((name_in(block.strip_prefix("define ")?), block))).collect();
    let mut linked = BTreeSet::new();
    let mut scanned = 0;
    while scanned < scripts.len() {
        let calls: Vec<_> =
            scripts[scanned].lines().map(str::trim).filter(|line| line.starts_with("py ")).map(name_in).collect();
        for call in calls.into_iter().filter(|call| linked.insert(call.clone())) {
            scripts.extend(blocks.iter().find_map(|(name, block)| match name.strip_suffix("LIST") {
                Some(prefix) => call.strip_prefix(prefix).map(|list| block.replace("LIST", list)),
                None => (*name == call).then(|| (*block).to_owned()),
            }));
        }
        scanned += 1;
    }
}

/// Costume names are the only text that Scratch compares by case, so each letter that may matter gets a costume.
fn add_alphabet(project: &mut Project, source: &str) -> Result<(), Box<dyn Error>> {
    let written = source.chars().flat_map(|c| c.to_lowercase().chain(c.to_uppercase()));
    let cased = written.filter(|c| c.len_utf16() == 1 && (c.is_lowercase() || c.is_uppercase()));
    let letters: BTreeSet<_> = (' '..='~').chain('¡'..='ÿ').chain(cased).collect();
    let mut columns: [Vec<Scalar>; 4] = std::array::from_fn(|_| vec!["".into()]);
    for letter in letters {
        project.add_costume(SPRITE, costume(&format!("letter {letter}."), ARROW.as_bytes()), false)?;
        let row = [
            u32::from(letter).to_string(),
            letter.into(),
            letter.to_uppercase().to_string(),
            letter.to_lowercase().to_string(),
        ];
        columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell.into()));
    }
    for (name, column) in ["py.codes", "py.letters", "py.upper", "py.lower"].into_iter().zip(columns) {
        project.set_list(0, name, &column)?;
    }
    Ok(())
}
