//! Macro expansion. A macro is not expanded inside its own body, and the total is bounded.

use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::token::{self, Kind, Token};
use crate::limits::{MAX_EXPANDED_TOKENS, MAX_PREPROCESSOR_DEPTH};
use crate::report::Report;

struct Definition<'a> {
    /// `None` for a macro that is used without parentheses.
    arity: Option<usize>,
    /// Each token, with the parameter that it names.
    body: Vec<(Token<'a>, Option<usize>)>,
}

/// One use of a macro. [`Token::origin`] is its place among all.
#[derive(Clone, Copy)]
struct Expansion<'a> {
    name: &'a str,
    within: u32,
    depth: usize,
}

pub(super) struct Macros<'a> {
    arena: &'a Bump,
    definitions: FxHashMap<&'a str, Vec<Rc<Definition<'a>>>>,
    expansions: Vec<Expansion<'a>>,
    /// `None` once a limit has been passed.
    pub tokens_left: Option<usize>,
    open_stringifies: usize,
}

impl<'a> Macros<'a> {
    pub fn new(arena: &'a Bump, tokens_left: usize) -> Self {
        let expansions = vec![Expansion { name: "", within: 0, depth: 0 }];
        let definitions = FxHashMap::default();
        Macros { arena, definitions, expansions, tokens_left: Some(tokens_left), open_stringifies: 0 }
    }

    pub fn has(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    /// Takes the tokens after `%define`, the name first.
    pub fn define(&mut self, line: &[Token<'a>]) {
        let (parameters, body) = split_parameters(line).map_or((None, &line[1..]), |(names, body)| (Some(names), body));
        let parameter = |token: &Token| parameters.iter().flatten().position(|&name| name == token.text);
        let body = body.iter().map(|token| (*token, parameter(token))).collect();
        let definition = Definition { arity: parameters.as_ref().map(Vec::len), body };
        let overloads = self.definitions.entry(line[0].text).or_default();
        overloads.retain(|old| old.arity != definition.arity);
        overloads.push(Rc::new(definition));
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    pub fn expand(&mut self, mut input: Vec<Token<'a>>, output: &mut Vec<Token<'a>>, report: &mut Report<'a>) {
        // The next token is the last, so that an expansion is pushed back to be read again.
        input.reverse();
        output.reserve(input.len());
        while let Some(token) = input.pop().filter(|_| self.tokens_left.is_some()) {
            match self.replace(token, &mut input, report) {
                Some(replacement) => input.extend(replacement.into_iter().rev()),
                None => output.push(token),
            }
        }
    }

    /// What `name` and its arguments stand for, if it is a macro.
    fn replace(
        &mut self,
        name: Token<'a>,
        input: &mut Vec<Token<'a>>,
        report: &mut Report<'a>,
    ) -> Option<Vec<Token<'a>>> {
        if name.kind != Kind::Word {
            return None;
        }
        let is_call = input.last().is_some_and(|next| next.text == "(");
        let Some(overloads) = self.definitions.get(name.text).filter(|_| !self.is_inside_itself(name)) else {
            return match name.text {
                "CONCAT" if is_call => Some(self.concat(name, input, report)),
                "STRINGIFY" if is_call => Some(self.stringify(name, input, report)),
                _ => None,
            };
        };
        let takes_arguments = is_call && overloads.iter().any(|definition| definition.arity.is_some());
        let inside = if takes_arguments { take_parenthesised(name, input, report) } else { Vec::new() };
        let arguments = split_arguments(&inside);
        let arity = takes_arguments.then_some(arguments.len());
        let Some(definition) = overloads.iter().find(|definition| definition.arity == arity).cloned() else {
            let counts: Vec<_> = overloads.iter().filter_map(|it| Some(it.arity?.to_string())).collect();
            let title = format!("`{}` takes {} arguments, and is given {}", name.text, counts.join(" or "), arity?);
            report.error(name.span, title);
            return Some(vec![Token { kind: Kind::Number, text: "0", ..name }]);
        };

        let depth = self.expansions[name.origin as usize].depth + 1;
        self.expansions.push(Expansion { name: name.text, within: name.origin, depth });
        let origin = self.expansions.len() as u32 - 1;
        let mut replacement = Vec::with_capacity(definition.body.len());
        for &(token, parameter) in &definition.body {
            let own = [Token { span: name.span, origin, ..token }];
            let tokens = parameter.map_or(&own[..], |index| arguments[index]);
            if !self.charge(name, tokens, depth, report) {
                break;
            }
            replacement.extend_from_slice(tokens);
        }
        Some(replacement)
    }

    fn is_inside_itself(&self, name: Token) -> bool {
        let mut expansion = self.expansions[name.origin as usize];
        while expansion.depth > 0 && expansion.name != name.text {
            expansion = self.expansions[expansion.within as usize];
        }
        expansion.depth > 0
    }

    fn concat(&mut self, name: Token<'a>, input: &mut Vec<Token<'a>>, report: &mut Report<'a>) -> Vec<Token<'a>> {
        let inside = take_parenthesised(name, input, report);
        if let [left, Token { text: ",", .. }, right] = inside[..]
            && self.charge(name, &inside, 0, report)
            && let joined = &*self.arena.alloc_str(&[left.text, right.text].concat())
            && let [token] = token::tokens(joined, 0, 0).collect::<Vec<_>>()[..]
        {
            return vec![Token { kind: token.kind, text: token.text, ..name }];
        }
        report.error(name.span, "`CONCAT` takes two tokens that together make one").help("as in `CONCAT(item, 1)`");
        vec![name]
    }

    fn stringify(&mut self, name: Token<'a>, input: &mut Vec<Token<'a>>, report: &mut Report<'a>) -> Vec<Token<'a>> {
        let (inside, mut expanded) = (take_parenthesised(name, input, report), Vec::new());
        self.open_stringifies += 1;
        if self.charge(name, &inside, self.open_stringifies, report) {
            self.expand(inside, &mut expanded, report);
        }
        self.open_stringifies -= 1;
        let text = token::quote(&expanded.iter().map(|token| token.text).collect::<Vec<_>>().join(" "));
        let quoted = Token { kind: Kind::Text, text: self.arena.alloc_str(&text), ..name };
        self.charge(name, &[quoted], 0, report);
        vec![quoted]
    }

    /// Counts `tokens` against the limits, and says whether expansion may go on.
    fn charge(&mut self, name: Token, tokens: &[Token], depth: usize, report: &mut Report) -> bool {
        let Some(left) = self.tokens_left else { return false };
        let cost = tokens.iter().map(|token| 1 + token.text.len() / 16).sum();
        self.tokens_left = left.checked_sub(cost).filter(|_| depth <= MAX_PREPROCESSOR_DEPTH);
        if self.tokens_left.is_none() {
            let title = match depth > MAX_PREPROCESSOR_DEPTH {
                true => format!("macros lie more than {MAX_PREPROCESSOR_DEPTH} deep here"),
                false => format!("macros expand to more than {MAX_EXPANDED_TOKENS} tokens"),
            };
            report.error(name.span, title).help("use a `func` or a `proc` for the larger ones");
        }
        self.tokens_left.is_some()
    }
}

/// The parameters and the body of `NAME(a, b) body`. In `NAME (a)` and `NAME (a + b)` the parentheses are the body.
fn split_parameters<'a, 'l>(line: &'l [Token<'a>]) -> Option<(Vec<&'a str>, &'l [Token<'a>])> {
    let [name, open @ Token { text: "(", .. }, rest @ ..] = line else { return None };
    let end = rest.iter().position(|token| token.kind != Kind::Word && token.text != ",")?;
    let (names, body) = (rest[..end].iter().filter(|token| token.text != ","), &rest[end + 1..]);
    let is_list = rest[end].text == ")" && (open.span.start == name.span.end || !body.is_empty());
    is_list.then(|| (names.map(|token| token.text).collect(), body))
}

/// Takes a pair of parentheses from the input, and returns what lies between them.
fn take_parenthesised<'a>(name: Token, input: &mut Vec<Token<'a>>, report: &mut Report) -> Vec<Token<'a>> {
    input.pop();
    let (mut inside, mut depth) = (Vec::new(), 0);
    while let Some(token) = input.pop() {
        depth += nesting(&token);
        if depth < 0 {
            return inside;
        }
        inside.push(token);
    }
    report.error(name.span, format!("the `(` after `{}` is never closed", name.text));
    inside
}

fn split_arguments<'a, 'l>(inside: &'l [Token<'a>]) -> Vec<&'l [Token<'a>]> {
    let mut depth = 0;
    let separates = |token: &Token| {
        depth += nesting(token);
        depth == 0 && token.text == ","
    };
    if inside.is_empty() { Vec::new() } else { inside.split(separates).collect() }
}

fn nesting(token: &Token) -> isize {
    isize::from(token.text == "(") - isize::from(token.text == ")")
}
