//! The built-in guide and language reference.

use anyhow::{Context, Result};
use greenflag_gobo::LANGUAGE_VERSION;
use greenflag_mcp::{Call, NoArgs, Reply, suggest};
use greenflag_sb3::catalogue::{
    Part, Shape,
    goboscript::{self, Spelling},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{tools::Tool, workspace::Workspace};

const GUIDE: &str = include_str!("../../../docs/goboscript-guide.md");
const LANGUAGE: &str = include_str!("../../../docs/goboscript-language.md");

enum Page {
    Guide,
    /// Sections of the reference, by their headings.
    Sections(&'static [&'static str]),
    /// A category of the catalogue: its statements, or its reporters.
    Blocks(&'static str),
    Reporters(&'static str),
}

/// Under the names that goboscript's own manual has for them.
const PAGES: [(&str, Page); 34] = [
    ("getting-started/index", Page::Guide),
    ("getting-started/basic-examples", Page::Guide),
    ("install", Page::Guide),
    ("configuration", Page::Sections(&["Settings"])),
    ("standard-library", Page::Sections(&["The standard library"])),
    ("recipes/workarounds", Page::Sections(&["Recipes"])),
    ("language/syntax", Page::Sections(&["Syntax"])),
    ("language/sprites", Page::Sections(&["Sprites"])),
    ("language/costumes", Page::Sections(&["Costumes and sounds"])),
    ("language/sounds", Page::Sections(&["Costumes and sounds"])),
    ("language/variables", Page::Sections(&["Variables"])),
    ("language/lists", Page::Sections(&["Lists"])),
    ("language/operators", Page::Sections(&["Operators"])),
    ("language/control-flow", Page::Sections(&["Control flow"])),
    ("language/hat-blocks", Page::Sections(&["Hats"])),
    ("language/custom-blocks", Page::Sections(&["Procedures"])),
    ("language/functions", Page::Sections(&["Procedures", "Functions"])),
    ("language/structs", Page::Sections(&["Structs"])),
    ("language/enums", Page::Sections(&["Enums"])),
    ("language/macros", Page::Sections(&["The preprocessor"])),
    ("language/blocks/motion", Page::Blocks("motion")),
    ("language/blocks/looks", Page::Blocks("looks")),
    ("language/blocks/sound", Page::Blocks("sound")),
    ("language/blocks/events", Page::Blocks("event")),
    ("language/blocks/control", Page::Blocks("control")),
    ("language/blocks/sensing", Page::Blocks("sensing")),
    ("language/blocks/pen", Page::Blocks("pen")),
    ("language/blocks/music", Page::Blocks("music")),
    ("language/blocks/debugger", Page::Sections(&["Debugging"])),
    ("language/reporters/motion", Page::Reporters("motion")),
    ("language/reporters/looks", Page::Reporters("looks")),
    ("language/reporters/sound", Page::Reporters("sound")),
    ("language/reporters/sensing", Page::Reporters("sensing")),
    ("language/all", Page::Sections(&[])),
];

pub fn tools() -> Vec<Tool> {
    let tools = [
        Tool::new(
            "project_editing_guide",
            "How to make a game in goboscript, and Scratch's limits. Read it first.",
            guide,
        ),
        Tool::new(
            "project_goboscript_docs_help",
            "Reads a page of the goboscript reference, or lists the pages.",
            page,
        ),
        Tool::new(
            "project_check_toolchain",
            "Reports the goboscript compiler and decompiler, which are built in.",
            toolchain,
        ),
    ];
    tools.map(Tool::read_only).into()
}

fn guide(_: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    Ok(Reply::text(GUIDE))
}

fn toolchain(_: &mut Workspace, _: NoArgs, _: &Call) -> Result<Reply> {
    let version = env!("CARGO_PKG_VERSION");
    Ok(Reply::object(json!({
        "tools": {
            "goboscript": format!("goboscript {LANGUAGE_VERSION}, built into greenflag {version}"),
            "sb2gs": format!("the decompiler built into greenflag {version}"),
        },
        "missing": [],
        "ready": true,
        "install_docs": "https://aspiz.uk/goboscript/docs",
        "install_commands": {"goboscript": "", "sb2gs": ""},
        "note": "Nothing needs installing.",
    })))
}

#[derive(Deserialize, JsonSchema)]
struct Help {
    /// Such as "language/lists" or "language/blocks/motion". Default: the list of pages.
    page: Option<String>,
}

fn page(_: &mut Workspace, args: Help, _: &Call) -> Result<Reply> {
    let names = PAGES.iter().map(|(name, _)| *name);
    let Some(wanted) = args.page.filter(|page| !page.is_empty()) else {
        return Ok(Reply::text(names.fold("Pages:\n".to_owned(), |index, name| index + "- " + name + ".md\n")));
    };
    let wanted = wanted.trim_matches('/').trim_start_matches("docs/").trim_end_matches(".md");
    let found = PAGES.iter().find(|(name, _)| *name == wanted || name.ends_with(&format!("/{wanted}")));
    let (name, page) = found.with_context(|| format!("There is no page {wanted:?}. {}", suggest(wanted, names)))?;
    Ok(Reply::text(match page {
        Page::Guide => GUIDE.to_owned(),
        Page::Sections([]) => LANGUAGE.to_owned(),
        Page::Sections(headings) => {
            let is_wanted = |section: &&str| section.lines().next().is_some_and(|heading| headings.contains(&heading));
            LANGUAGE.split("\n## ").filter(is_wanted).flat_map(|section| ["## ", section, "\n"]).collect()
        }
        Page::Blocks(category) => table(name, category, &[Shape::Stack, Shape::Cap]),
        Page::Reporters(category) => table(name, category, &[Shape::Reporter, Shape::Boolean]),
    }))
}

fn table(title: &str, category: &str, shapes: &[Shape]) -> String {
    let listed =
        goboscript::all().iter().filter(|it| it.block.category == category && shapes.contains(&it.block.shape));
    listed
        .fold(format!("## {title}\n\n| goboscript | Scratch |\n|---|---|\n"), |table, spelling| table + &row(spelling))
}

fn row(Spelling { name, block, arguments, fixed }: &Spelling) -> String {
    let slot = |slot: &str| match fixed {
        Some((fixed, value)) if *fixed == slot => format!("[{}]", value.trim_matches('_').to_lowercase()),
        _ => format!("({slot})"),
    };
    let words = block.notation.iter().map(|part| match *part {
        Part::Word(word) => word.to_owned(),
        Part::Input(index) => slot(block.inputs[index].name),
        Part::Field(index) => slot(block.fields[index].name),
    });
    let usage = match block.shape {
        Shape::Reporter | Shape::Boolean => format!("{name}({})", arguments.join(", ")),
        _ => format!("{name} {}", arguments.join(", ")).trim_end().to_owned() + ";",
    };
    format!("| `{usage}` | {} |\n", words.collect::<Vec<_>>().join(" "))
}
