//! Source text to a syntax tree: tokens, the preprocessor and the parser.

pub(crate) mod ast;
mod declarations;
mod expressions;
mod macros;
mod parser;
mod preprocess;
mod statements;
pub(crate) mod token;

pub(crate) use declarations::parse;
pub(crate) use expressions::{PREFIX_OPERATORS, Precedence};
pub(crate) use preprocess::Preprocessor;
