//! The command line. Each command is a module with an `Args` and an `execute`.

mod assimilate;
mod build;
mod check;
mod completions;
mod decompile;
mod git;
mod grading;
mod run;
mod scripts;
mod serve;
mod site_check;
mod transport;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Build, playtest and publish Scratch projects. With no command, serves MCP on standard input and output.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Press the green flag and run a project
    Run(run::Args),
    /// Print a project's scripts as scratchblocks text
    Scripts(scripts::Args),
    /// Find a project's errors and likely bugs, or repair a damaged one
    Check(check::Args),
    /// Show how two projects differ, with scripts as text
    Diff(git::Diff),
    /// Write a project as a folder for git
    Unpack(git::Unpack),
    /// Make an .sb3 of an unpacked folder
    Pack(git::Pack),
    /// Test a project, or grade folders of them, against a spec
    Test(grading::test::Args),
    /// Merge the results of `test --json` into one report
    Report(grading::report::Args),
    /// Compile a folder of goboscript to an .sb3
    Build(build::Args),
    /// Turn a project into a folder of goboscript
    Decompile(decompile::Args),
    /// Check that the Scratch website still answers as expected. Only reads, and uses no login
    SiteCheck(site_check::Args),
    /// Serve MCP for Assimilate SCRATCH and Live FX, the unrelated colour-grading software
    Assimilate(assimilate::Args),
    /// Print the script that makes a shell complete these commands
    Completions(completions::Args),
}

impl Cli {
    pub fn execute(self) -> Result<ExitCode> {
        match self.command {
            None => serve::execute(self.serve),
            Some(Command::Run(args)) => run::execute(args),
            Some(Command::Scripts(args)) => scripts::execute(args),
            Some(Command::Check(args)) => check::execute(args),
            Some(Command::Diff(args)) => git::diff(args),
            Some(Command::Unpack(args)) => git::unpack(args),
            Some(Command::Pack(args)) => git::pack(args),
            Some(Command::Test(args)) => Ok(grading::exit_code(grading::test::execute(args))),
            Some(Command::Report(args)) => Ok(grading::exit_code(grading::report::execute(args))),
            Some(Command::Build(args)) => build::execute(args),
            Some(Command::Decompile(args)) => decompile::execute(args),
            Some(Command::SiteCheck(args)) => site_check::execute(args),
            Some(Command::Assimilate(args)) => assimilate::execute(args),
            Some(Command::Completions(args)) => completions::execute(args),
        }
    }
}
