//! Scenarios, traces and state reports for Scratch projects.
