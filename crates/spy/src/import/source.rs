//! The text of the Python being imported: its lines, its comments and pieces of it to keep.

use ruff_python_ast::token::{Token, TokenKind, Tokens};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::syntax;

pub struct Source<'a> {
    pub text: &'a str,
    tokens: &'a [Token],
    /// The comments that have not been placed yet.
    pub comments: &'a [TextRange],
    line_starts: Vec<TextSize>,
}

pub fn comments(tokens: &Tokens) -> Vec<TextRange> {
    tokens.iter().filter(|token| token.kind().is_comment()).map(Ranged::range).collect()
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, tokens: &'a Tokens, comments: &'a [TextRange]) -> Self {
        let later = text.match_indices('\n').map(|(at, _)| TextSize::new(at as u32 + 1));
        Source { text, tokens, comments, line_starts: [TextSize::new(0)].into_iter().chain(later).collect() }
    }

    pub fn of(&self, node: impl Ranged) -> &'a str {
        &self.text[node.range()]
    }

    /// Counted from 1.
    pub fn line(&self, offset: TextSize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn indentation(&self, offset: TextSize) -> &'a str {
        let line = &self.text[TextRange::new(self.line_starts[self.line(offset) - 1], offset)];
        &line[..line.len() - line.trim_start().len()]
    }

    pub fn blank_lines_before(&self, offset: TextSize) -> usize {
        let before = self.text[..offset.into()].bytes().rev().take_while(u8::is_ascii_whitespace);
        before.filter(|&byte| byte == b'\n').count().saturating_sub(1).min(2)
    }

    /// Takes the next comment if it is `wanted`.
    pub fn take_comment(&mut self, wanted: impl Fn(&Self, TextRange) -> bool) -> Option<TextRange> {
        let (&next, rest) = self.comments.split_first().filter(|(next, _)| wanted(self, **next))?;
        self.comments = rest;
        Some(next)
    }

    /// Takes a comment that follows `end` on its line, with no statement between.
    pub fn take_trailing_comment(&mut self, end: TextSize) -> Option<TextRange> {
        let is_filler = |gap: &str| gap.bytes().all(|byte| b" \t;".contains(&byte));
        self.take_comment(|source, next| next.start() >= end && is_filler(source.of(TextRange::new(end, next.start()))))
    }

    pub fn has_comment_before(&self, end: TextSize) -> bool {
        self.comments.first().is_some_and(|next| next.start() < end)
    }

    /// The end of the colon that ends the header before a suite.
    pub fn colon_before(&self, suite: TextSize) -> TextSize {
        let before = &self.tokens[..self.tokens.partition_point(|token| token.start() < suite)];
        before.iter().rfind(|token| token.kind() == TokenKind::Colon).map_or(suite, Ranged::end)
    }

    /// The text of `range`, moved to the left margin.
    ///
    /// ScratchPy Studio indents every line of a block, even inside a string, so line breaks in strings become `\n`.
    /// Docstrings keep theirs.
    pub fn excerpt(&self, range: TextRange) -> String {
        if !self.of(range).contains('\n') {
            return self.of(range).to_owned();
        }
        let mut text = String::new();
        let mut copied = range.start();
        let first = self.tokens.partition_point(|token| token.start() < range.start());
        for (index, token) in
            self.tokens.iter().enumerate().skip(first).take_while(|(_, token)| token.end() <= range.end())
        {
            let is_text = matches!(token.kind(), TokenKind::String | TokenKind::FStringMiddle);
            if is_text
                && self.of(token).contains('\n')
                && !token.unwrap_string_flags().is_raw_string()
                && !self.is_statement(index)
            {
                text += self.of(TextRange::new(copied, token.start()));
                text += &escape_line_breaks(self.of(token));
                copied = token.end();
            }
        }
        text += self.of(TextRange::new(copied, range.end()));
        let margin = self.indentation(range.start());
        if margin.is_empty() {
            text
        } else {
            syntax::map_later_lines(&text, |line| line.strip_prefix(margin).unwrap_or(line).to_owned())
        }
    }

    fn is_statement(&self, token: usize) -> bool {
        let previous = self.tokens[..token].iter().map(Token::kind).rfind(|kind| !kind.is_trivia());
        previous.is_none_or(|kind| matches!(kind, TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent))
    }
}

fn escape_line_breaks(literal: &str) -> String {
    let mut escaped = String::new();
    for line in literal.split_inclusive('\n') {
        match line.strip_suffix('\n') {
            Some(line) if (line.len() - line.trim_end_matches('\\').len()) % 2 == 1 => {
                escaped += &line[..line.len() - 1]
            }
            Some(line) => escaped.extend([line, "\\n"]),
            None => escaped += line,
        }
    }
    escaped
}
