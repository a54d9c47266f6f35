//! `greenflag` with no command: the MCP server.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use greenflag_mcp::Server;

use super::transport::Transport;
use crate::{
    tools,
    workspace::{Workspace, recovery},
};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The sets of tools to offer, separated by commas
    #[arg(long, env = "GREENFLAG_TOOLSETS", value_name = "SETS", value_delimiter = ',', default_value = tools::CORE)]
    #[arg(value_parser = PossibleValuesParser::new(tools::TOOLSETS))]
    toolsets: Vec<String>,
    /// Offer no tool that writes a file or to the Scratch website
    #[arg(long)]
    read_only: bool,
    /// Print the name of every tool, whatever its set, and exit
    #[arg(long)]
    list_tools: bool,
    #[command(flatten)]
    transport: Transport,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    // Remembered logins and recovered projects are files, which HTTP clients would share.
    let is_local = !args.transport.is_http();
    let new_workspace = if is_local { Workspace::for_local_user } else { Workspace::default };
    let workspace = move || new_workspace().serving(args.read_only);
    let recovered = recovery::notice();
    let instructions = [Some(tools::INSTRUCTIONS), recovered.as_deref().filter(|_| is_local)];
    let server = Server::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), tools::all(), workspace)
        .instructions(instructions.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
        .resources(vec![tools::scripts::guide()])
        .optional_prefix("sb3_")
        .stack_size(greenflag_sb3::STACK_SIZE)
        .read_only(args.read_only);
    if args.list_tools {
        server.offered().try_for_each(|tool| writeln!(io::stdout(), "{}", tool.name))?;
        return Ok(ExitCode::SUCCESS);
    }
    recovered.inspect(|notice| eprintln!("{notice}"));
    args.transport.serve(server.toolsets(&args.toolsets))?;
    Ok(ExitCode::SUCCESS)
}
