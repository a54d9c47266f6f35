//! Tests of the built binary: one module for each family of tools and for each command.

mod bridge;
mod debugger;
mod editing;
mod harness;
mod saving;

mod assimilate;
mod conformance;
mod http;
mod project;
mod registry;
mod run;
mod scripts;
mod site;
mod vm;
