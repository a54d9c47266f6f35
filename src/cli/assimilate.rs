//! `greenflag assimilate`: the MCP server for Assimilate SCRATCH and Live FX.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use greenflag_openapi::{Mode, Settings, Spec};

use super::transport::Transport;

#[derive(clap::Args)]
#[command(after_help = "\
Settings, from the environment or a .env file:
  ASSIM_BASE  The REST server, by default http://localhost:8080/APIV2
  ASSIM_KEY   Its access key, if it has one
  ASSIM_SPEC  The path or URL of an OpenAPI file, by default Assimilate's own, downloaded once")]
pub struct Args {
    /// `readonly` only reads; `safe` also edits, but deletes nothing and writes no media; `full` does everything
    #[arg(long, default_value = "readonly")]
    #[arg(value_parser = PossibleValuesParser::new(Mode::ALL.map(Mode::name)).try_map(|name| name.parse::<Mode>()))]
    mode: Mode,
    /// Offer only the operations with one of these tags, separated by commas: System, Projects, Application
    #[arg(long, value_delimiter = ',')]
    tags: Vec<String>,
    /// Print the name of each tool on offer, and exit
    #[arg(long)]
    list: bool,
    /// Read settings from this file instead of .env in the working directory
    #[arg(long, value_name = "FILE")]
    env_file: Option<PathBuf>,
    #[command(flatten)]
    transport: Transport,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let settings = Settings::load(args.env_file.as_deref())?;
    let spec = Spec::load(settings.spec.as_deref())?;
    for warning in spec.warnings() {
        eprintln!("warning: {warning}");
    }
    let server = greenflag_openapi::server(spec, &settings, args.mode, &args.tags)?;
    if args.list {
        server.offered().try_for_each(|tool| writeln!(io::stdout(), "{}", tool.name))?;
    } else {
        args.transport.serve(server)?;
    }
    Ok(ExitCode::SUCCESS)
}
