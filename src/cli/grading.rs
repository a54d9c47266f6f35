//! `greenflag test` and `greenflag report`, which write the same reports.

mod outputs;
pub mod report;
pub mod test;

use std::process::ExitCode;

use anyhow::Result;

/// Status 1 is kept for a project that did not pass, so any other trouble is 2.
pub fn exit_code(all_passed: Result<bool>) -> ExitCode {
    match all_passed {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            if !crate::is_closed_pipe(&error) {
                eprintln!("error: {error:#}");
            }
            ExitCode::from(2)
        }
    }
}
