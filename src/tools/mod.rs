//! The tool registry. Each family of tools is a module that exports its list.

mod blocks;
mod bridge;
mod check;
mod editing;
mod git;
mod gobo;
mod project;
mod screenshot;
pub mod scripts;
mod site;
mod social;
mod sprite_files;
mod spy;
mod test;
mod vm;

use crate::files::resolve_path;
use crate::workspace::Workspace;

pub type Tool = greenflag_mcp::Tool<Workspace>;

/// The default set. It holds only the main loop, since hosts take as few as 40 tools.
pub const CORE: &str = "core";
const SB3: &str = "sb3";
const PROJECT: &str = "project";
const SPY: &str = "spy";
const SOCIAL: &str = "social";
pub const TOOLSETS: [&str; 6] = [CORE, SB3, PROJECT, SPY, SOCIAL, "all"];

pub const INSTRUCTIONS: &str = "\
Builds, playtests and publishes Scratch projects, with no browser. One project is open at a time.
1. Start: sb3_new_project, or sb3_open_project (a file) or sb3_open_scratch_project (the website), then \
sb3_read_scripts to learn how it works.
2. Write: sb3_add_sprite and sb3_add_costume take SVG markup. sb3_write_scripts and sb3_edit_scripts take \
scratchblocks text; read their warnings. sb3_validate_blocks finds likely bugs, and sb3_undo takes an edit back.
3. Playtest: sb3_vm_green_flag (again after each edit), then sb3_vm_run with `inputs` and `answers`, or \
sb3_vm_run_until a condition. Time passes only in a run, at 30 frames a second, and the same calls give the same \
result. sb3_vm_poke and sb3_vm_snapshot skip ahead; sb3_vm_coverage shows what never ran. \
sb3_test checks rules again after every change.
4. See: `screenshot: true` on a run, or sb3_vm_record for motion. x is -240 to 240, y is -180 to 180, upwards.
5. Save: sb3_save_project. Edits are in memory until then.
6. Publish, if the user asks: sb3_scratch_login, sb3_push_to_scratch, sb3_share_project.
For more tools the user starts the server with `--toolsets core,NAME`: sb3 (single blocks, more debugging, git, cloud \
variables, studios), project (goboscript), spy (Python), social (the Scratch community) or all.";

/// Our tools have more than one name for a sprite and for a held key, and models carry them from tool to tool.
const SYNONYMS: &[(&str, &str)] = &[
    ("sprite", "target"),
    ("sprite", "name"),
    ("target", "name"),
    ("name", "target"),
    ("down", "isDown"),
    ("isDown", "down"),
    ("key", "keys"),
];

/// Every tool, in the order in which clients list them.
pub fn all() -> Vec<Tool> {
    let mut tools = Vec::new();
    tools.extend(project::tools());
    tools.extend(scripts::tools());
    tools.extend(editing::tools());
    tools.extend(blocks::tools());
    tools.extend(check::tools());
    tools.extend(sprite_files::tools());
    tools.extend(git::tools());
    tools.extend(bridge::tools());
    tools.extend(vm::tools());
    tools.extend(screenshot::tools());
    tools.extend(test::tools());
    tools.extend(site::tools());
    tools.extend(gobo::tools());
    tools.extend(social::tools());
    tools.extend(spy::tools());
    tools.into_iter().map(|tool| if tool.name.starts_with("sb3_") { tool.synonyms(SYNONYMS) } else { tool }).collect()
}

/// A number for a reply, with no fraction if it is whole.
fn number(value: f64) -> serde_json::Value {
    (&greenflag_sb3::Scalar::Number(value)).into()
}
