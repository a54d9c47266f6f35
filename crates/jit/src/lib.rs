//! Compiles greenflag's bytecode to machine code.
