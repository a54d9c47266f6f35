//! The parser's place in the tokens, and how it recovers from an error to find the next.

use greenflag_sb3::MAX_NESTING;

use super::ast::{Declaration, Name, RoutineKind};
use super::token::{self, Kind, Token};
use crate::report::{Report, Span};

/// An error that has been reported.
pub(super) struct Reported;

pub(super) type Parsed<T> = Result<T, Reported>;

pub(super) struct Parser<'a, 'r> {
    /// The last is [`Kind::End`].
    tokens: &'r [Token<'a>],
    pub at: usize,
    depth: usize,
    pub report: &'r mut Report<'a>,
    /// What the script being read assigns to and calls.
    pub assigned: Vec<Declaration<'a>>,
    pub called: Vec<(RoutineKind, &'a str)>,
}

impl<'a, 'r> Parser<'a, 'r> {
    pub fn new(tokens: &'r [Token<'a>], report: &'r mut Report<'a>) -> Self {
        Parser { tokens, at: 0, depth: 0, report, assigned: Vec::new(), called: Vec::new() }
    }

    pub fn peek(&self) -> &'r Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> &'r Token<'a> {
        &self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub fn previous(&self) -> Span {
        self.tokens[self.at.saturating_sub(1)].span
    }

    pub fn advance(&mut self) -> Name<'a> {
        let &Token { text, span, kind, .. } = self.peek();
        self.at += usize::from(kind != Kind::End);
        Name { text, span }
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected(&format!("`{text}`")) }
    }

    /// A `;` that is missing before a word or a `}` is reported, and reading goes on as if it were there.
    pub fn end_statement(&mut self) -> Parsed<()> {
        if self.eat(";") {
            return Ok(());
        }
        if !matches!(self.peek().kind, Kind::Word | Kind::End) && self.peek().text != "}" {
            return self.unexpected("`;`");
        }
        self.report.error(self.previous(), "expected `;` after this").help("a statement ends with `;`");
        Ok(())
    }

    pub fn is_name(&self, ahead: usize) -> bool {
        let token = self.ahead(ahead);
        token.kind == Kind::Word && !token::is_keyword(token.text)
    }

    pub fn name(&mut self) -> Parsed<Name<'a>> {
        if self.is_name(0) { Ok(self.advance()) } else { self.unexpected("a name") }
    }

    /// A name, and the name of a struct if one comes before it.
    pub fn typed_name(&mut self) -> Parsed<(Option<Name<'a>>, Name<'a>)> {
        let first = self.name()?;
        Ok(if self.is_name(0) { (Some(first), self.advance()) } else { (None, first) })
    }

    pub fn text(&mut self) -> Parsed<String> {
        if self.peek().kind != Kind::Text {
            return self.unexpected("text in double quotes");
        }
        let Name { text, span } = self.advance();
        Ok(token::unquote(text).unwrap_or_else(|escape| {
            let help = r#"write `\\` for a backslash. The other escapes are \" \n \t \r and \u1234"#;
            self.report.error(span, format!("`{escape}` is not an escape")).help(help);
            String::new()
        }))
    }

    /// Items parted by commas, up to but not including `closer`. A comma may follow the last.
    pub fn list<T>(&mut self, closer: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.peek().text != closer {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        Ok(items)
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.check_depth(0)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn check_depth(&mut self, below: u32) -> Parsed<()> {
        if self.depth + below as usize <= MAX_NESTING {
            return Ok(());
        }
        let title = format!("this is nested more than {MAX_NESTING} deep");
        self.report.error(self.peek().span, title).help("split it up with variables or procedures");
        Err(Reported)
    }

    pub fn unexpected<T>(&mut self, expected: &str) -> Parsed<T> {
        let (token, next) = (self.peek(), self.ahead(1));
        let found = match token.kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::Word if token::is_keyword(token.text) => format!("the keyword `{}`", token.text),
            _ => format!("`{}`", token.text.chars().take(30).collect::<String>()),
        };
        let advice = self.report.error(token.span, format!("expected {expected}, found {found}"));
        match token.text {
            "'" | "“" | "”" | "„" | "‘" | "’" | "«" => {
                advice.help("text goes in straight double quotes: \"so\"")
            }
            "//" | "/" if next.kind == Kind::Word || next.text == "*" => advice.help("a comment starts with `#`"),
            "!" | "|" | "&" => advice.help("the logical operators are `not`, `and` and `or`"),
            "=" => advice.help("`==` compares, and `=` assigns only in a statement of its own"),
            "." if next.kind == Kind::Number => advice.help("a number starts with a digit, as in `0.5`"),
            "`" => advice.help("commands are never run. Load a list from a file with `list name \"file.txt\";`"),
            open if open.starts_with('"') && token.kind == Kind::Invalid => {
                advice.help("close the text with `\"` on the same line. Write `\\n` for a line break");
            }
            _ if !token.text.is_ascii() && token.kind == Kind::Invalid => {
                advice.help("outside quotes and comments, only ASCII letters, digits and signs may be used");
            }
            _ => {}
        }
        Err(Reported)
    }

    /// Skips to the end of the statement or declaration that began at `start`.
    pub fn recover(&mut self, start: usize) {
        let braces = |token: &Token| isize::from(token.text == "{") - isize::from(token.text == "}");
        let mut open: isize = self.tokens[start..self.at].iter().map(braces).sum();
        while self.peek().kind != Kind::End {
            if self.peek().text == "}" && open <= 0 && self.at > start {
                return;
            }
            open += braces(self.peek());
            let ends = matches!(self.advance().text, ";" | "}");
            if ends && open <= 0 && !matches!(self.peek().text, "else" | "elif" | "," | ")" | "to" | "at") {
                return;
            }
        }
    }
}
