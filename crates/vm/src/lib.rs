//! A deterministic Scratch virtual machine.
