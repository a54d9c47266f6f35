//! The `greenflag` binary: an MCP server and a command line over the same libraries.

mod bridge;
mod cli;
mod files;
mod gobo;
mod tools;
mod unpacked;
mod website;
mod workspace;

use std::{io, process::ExitCode, thread};

use clap::Parser;

/// Projects are millions of small allocations, which this serves much faster than the system does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    // Deeply nested scripts need more stack than a main thread has.
    let outcome = thread::Builder::new().stack_size(greenflag_sb3::STACK_SIZE).spawn(|| cli.execute());
    match outcome.map_err(Into::into).and_then(|command| command.join().unwrap_or(Ok(ExitCode::FAILURE))) {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// The reader of our output, such as `head`, has seen enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
