//! Tests of the built binary: one module for each family of tools and for each command.

mod bridge;
mod check;
mod debugger;
mod editing;
mod first_use;
mod git;
mod harness;
mod other_files;
mod saving;

mod assimilate;
mod conformance;
mod contract;
mod gobo;
mod http;
mod project;
mod registry;
mod run;
mod scripts;
mod site;
mod spy;
mod vm;
