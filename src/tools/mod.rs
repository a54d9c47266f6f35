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
Builds Scratch projects and playtests them on a headless VM. The loop: sb3_new_project or sb3_open_project; \
sb3_read_scripts, sb3_write_scripts and sb3_edit_scripts, in scratchblocks text; sb3_vm_load, sb3_vm_green_flag, then \
sb3_vm_run with `inputs` and `screenshot` to play and look. Time passes only during sb3_vm_run, at 30 frames to \
the second, and the same calls always give the same result. The stage spans x -240 to 240 and y -180 to 180, with y \
upwards. Starting the server with `--toolsets all` offers more tools.";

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
    tools.extend(site::tools());
    tools.extend(gobo::tools());
    tools.extend(social::tools());
    tools.extend(spy::tools());
    tools
}

/// A number for a reply, with no fraction if it is whole.
fn number(value: f64) -> serde_json::Value {
    (&greenflag_sb3::Scalar::Number(value)).into()
}
