//! Parsing Python, and its lexical rules.

use ruff_python_ast::{
    AnyNodeRef, Expr, ModModule, Number, PySourceType, Stmt, UnaryOp,
    token::TokenKind,
    visitor::source_order::{SourceOrderVisitor, TraversalSignal},
};
use ruff_python_parser::{Mode, Parsed, lexer::lex, parse_expression, parse_module, parse_unchecked_source};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::{
    Error,
    limits::{MAX_SOURCE_BYTES, MAX_SYNTAX_DEPTH},
};

/// Python's keywords, and the names that ScratchPy's generated code keeps for itself.
const RESERVED: [&str; 39] = [
    "False",
    "None",
    "True",
    "and",
    "as",
    "assert",
    "async",
    "await",
    "break",
    "class",
    "continue",
    "def",
    "del",
    "elif",
    "else",
    "except",
    "finally",
    "for",
    "from",
    "global",
    "if",
    "import",
    "in",
    "is",
    "lambda",
    "nonlocal",
    "not",
    "or",
    "pass",
    "raise",
    "return",
    "try",
    "while",
    "with",
    "yield",
    "main",
    "broadcast",
    "print",
    "input",
];

pub fn parse(source: &str) -> Result<Parsed<ModModule>, Error> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Error::Refused(format!("The Python is over the limit of {} MB.", MAX_SOURCE_BYTES >> 20)));
    }
    let too_deep = || Error::Refused(format!("The Python nests more than {MAX_SYNTAX_DEPTH} deep."));
    if opens_too_much(source) {
        return Err(too_deep());
    }
    let parsed = parse_module(source).map_err(|error| Error::Syntax {
        line: line_of(source, error.location.start()),
        message: error.error.to_string(),
    })?;
    let mut gauge = DepthGauge::default();
    gauge.visit_body(parsed.suite());
    if gauge.exceeded { Err(too_deep()) } else { Ok(parsed) }
}

/// Checked before parsing, since the parser takes far more memory for a level of nesting than the source does.
fn opens_too_much(source: &str) -> bool {
    use TokenKind::*;
    let mut lexer = lex(source, Mode::Module);
    let (mut brackets, mut operators) = (0usize, 0usize);
    while brackets <= MAX_SYNTAX_DEPTH && operators <= 20 * MAX_SYNTAX_DEPTH {
        match lexer.next_token() {
            EndOfFile => return false,
            Lpar | Lsqb | Lbrace => (brackets, operators) = (brackets + 1, operators + 1),
            Rpar | Rsqb | Rbrace => brackets = brackets.saturating_sub(1),
            Comma | Newline => operators = 0,
            kind => operators += usize::from(kind.is_operator() || kind.is_keyword()),
        }
    }
    true
}

#[derive(Default)]
struct DepthGauge {
    depth: usize,
    exceeded: bool,
}

impl SourceOrderVisitor<'_> for DepthGauge {
    fn enter_node(&mut self, _: AnyNodeRef) -> TraversalSignal {
        self.depth += 1;
        self.exceeded |= self.depth > MAX_SYNTAX_DEPTH;
        if self.exceeded { TraversalSignal::Skip } else { TraversalSignal::Traverse }
    }

    fn leave_node(&mut self, _: AnyNodeRef) {
        self.depth = self.depth.saturating_sub(1);
    }
}

pub fn line_of(source: &str, offset: TextSize) -> usize {
    source.bytes().take(offset.into()).filter(|&byte| byte == b'\n').count() + 1
}

pub fn expression(text: &str) -> Option<Expr> {
    (!opens_too_much(text)).then(|| parse_expression(text).ok())?.map(Parsed::into_expr)
}

pub fn is_expression(text: &str) -> bool {
    expression(text).is_some()
}

/// Whether it is a number, a boolean or `None`.
pub fn is_constant(expr: &Expr) -> bool {
    let is_real =
        |expr: &Expr| expr.as_number_literal_expr().is_some_and(|n| !matches!(n.value, Number::Complex { .. }));
    match expr {
        Expr::UnaryOp(signed) => matches!(signed.op, UnaryOp::USub | UnaryOp::UAdd) && is_real(&signed.operand),
        _ => is_real(expr) || expr.is_boolean_literal_expr() || expr.is_none_literal_expr(),
    }
}

/// Whether a slot that takes anything would read this text as a constant and not as a string.
pub fn reads_as_constant(text: &str) -> bool {
    let text = text.trim();
    if text.parse::<u32>().is_ok() && (text == "0" || text.starts_with(|first| ('1'..='9').contains(&first))) {
        return true;
    }
    let could_be = text.starts_with(|first: char| first.is_ascii_digit() || "+-.(TFN#\\".contains(first));
    could_be && expression(text).is_some_and(|expr| is_constant(&expr))
}

pub fn integer(expr: &Expr) -> Option<i64> {
    match expr {
        Expr::NumberLiteral(number) => number.value.as_int()?.as_i64(),
        Expr::UnaryOp(negated) if negated.op == UnaryOp::USub && negated.operand.is_number_literal_expr() => {
            integer(&negated.operand).filter(|&number| number != 0).map(|number| -number)
        }
        _ => None,
    }
}

pub fn name_of(expr: &Expr) -> Option<&str> {
    expr.as_name_expr().map(|name| name.id.as_str())
}

/// `a.b.c`, for an expression that is no more than that.
pub fn dotted(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Attribute(attribute) => Some(format!("{}.{}", dotted(&attribute.value)?, attribute.attr)),
        _ => name_of(expr).map(str::to_owned),
    }
}

pub fn is_docstring(statement: &Stmt) -> bool {
    statement.as_expr_stmt().is_some_and(|statement| statement.value.is_string_literal_expr())
}

/// A string literal. JSON's escapes are all Python's too.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn word_characters(text: &str) -> String {
    text.trim().chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// The Python name that ScratchPy gives to a variable or function.
pub fn identifier(name: &str) -> String {
    match word_characters(name) {
        name if name.is_empty() => "value".to_owned(),
        name if name.starts_with(|first: char| first.is_ascii_digit()) => format!("_{name}"),
        name if RESERVED.contains(&name.as_str()) => name + "_",
        name => name,
    }
}

/// `code`, with `change` applied to each line after the first, except those that continue a string.
pub fn map_later_lines(code: &str, change: impl Fn(&str) -> String) -> String {
    let mut strings: Vec<TextRange> = Vec::new();
    if code.contains('\n') && ["\"\"\"", "'''", "\\\n"].iter().any(|mark| code.contains(mark)) {
        let parsed = parse_unchecked_source(code, PySourceType::Python);
        let is_text = |kind| matches!(kind, TokenKind::String | TokenKind::FStringMiddle | TokenKind::TStringMiddle);
        strings.extend(parsed.tokens().iter().filter(|token| is_text(token.kind())).map(Ranged::range));
    }
    let mut lines = code.split('\n');
    let mut result = lines.next().unwrap_or_default().to_owned();
    let mut newline = TextSize::of(&result);
    for line in lines {
        let string = strings.get(strings.partition_point(|string| string.end() <= newline));
        result.push('\n');
        result += &if string.is_some_and(|string| string.contains(newline)) { line.to_owned() } else { change(line) };
        newline += TextSize::of(line) + TextSize::new(1);
    }
    result
}

/// Whether a slot that takes anything would give this very string back.
pub fn reads_as_text(text: &str) -> bool {
    // Python's idea of white space includes some control characters, and the parser puts U+FFFD for a lone surrogate.
    let is_odd = |c: char| c == '\u{fffd}' || c.is_control() && c != '\n' && c != '\t';
    text.is_empty() || !(text.trim().is_empty() || text.contains(is_odd) || reads_as_constant(text))
}
