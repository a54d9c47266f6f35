//! Tests of the built binary: one module for each family of tools and for each command.

mod assimilate;
mod bridge;
mod check;
mod conformance;
mod contract;
mod debugger;
mod editing;
mod first_use;
mod git;
mod gobo;
mod grading;
mod harness;
mod http;
mod other_files;
mod project;
mod reference;
mod registry;
mod run;
mod saving;
mod scripts;
mod site;
mod spy;
mod vm;
