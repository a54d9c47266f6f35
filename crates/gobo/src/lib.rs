//! Compiles and decompiles goboscript.
