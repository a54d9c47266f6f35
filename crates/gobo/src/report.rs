//! Errors and warnings, gathered in one pass and shown with the source they point at.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use rustc_hash::FxHashSet;

use crate::limits::MAX_SHOWN;

/// A range of bytes in one of a [`Report`]'s files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From here to the end of `other`, unless a macro has put that somewhere else.
    pub fn to(self, other: Span) -> Span {
        if other.file == self.file && other.end > self.end { Span { end: other.end, ..self } } else { self }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Severity {
    Error,
    Warning,
}

struct Source<'a> {
    name: String,
    text: &'a str,
    is_library: bool,
}

struct Message {
    severity: Severity,
    span: Option<Span>,
    title: String,
    help: Option<String>,
}

#[derive(Default)]
pub(crate) struct Report<'a> {
    sources: Vec<Source<'a>>,
    messages: Vec<Message>,
    /// A file that several sprites include is compiled for each, and reported on once.
    seen: FxHashSet<(Option<Span>, String)>,
    pub errors: usize,
    pub warnings: usize,
}

/// Adds the way out to the message that was just made.
pub(crate) struct Advice<'r>(Option<&'r mut Message>);

impl Advice<'_> {
    pub fn help(self, help: impl Into<String>) {
        if let Some(message) = self.0 {
            message.help = Some(help.into());
        }
    }

    /// Names the choice that is nearest to `wrong`, or else gives the `fallback` advice.
    pub fn suggest<'c>(self, wrong: &str, choices: impl IntoIterator<Item = &'c str>, fallback: &str) {
        const LONGEST_COMPARED: usize = 100;
        if self.0.is_none() || wrong.len() > LONGEST_COMPARED {
            return;
        }
        let wrong = wrong.to_lowercase();
        let likeness = |choice: &str| strsim::normalized_damerau_levenshtein(&wrong, &choice.to_lowercase());
        let nearest = (choices.into_iter().map(|choice| (likeness(choice), choice)))
            .filter(|&(likeness, _)| likeness >= 0.6)
            .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)));
        self.help(nearest.map_or_else(|| fallback.to_owned(), |(_, choice)| format!("did you mean `{choice}`?")));
    }
}

impl<'a> Report<'a> {
    /// Returns the number that spans give for the file.
    pub fn add_source(&mut self, name: String, text: &'a str, is_library: bool) -> u32 {
        self.sources.push(Source { name, text, is_library });
        self.sources.len() as u32 - 1
    }

    pub fn error(&mut self, span: impl Into<Option<Span>>, title: impl Into<String>) -> Advice<'_> {
        self.add(Severity::Error, span, title)
    }

    pub fn warning(&mut self, span: impl Into<Option<Span>>, title: impl Into<String>) -> Advice<'_> {
        self.add(Severity::Warning, span, title)
    }

    pub fn add(&mut self, severity: Severity, span: impl Into<Option<Span>>, title: impl Into<String>) -> Advice<'_> {
        let (span, title) = (span.into(), title.into());
        let in_library = span.is_some_and(|span| self.sources[span.file as usize].is_library);
        if (severity == Severity::Warning && in_library) || !self.seen.insert((span, title.clone())) {
            return Advice(None);
        }
        let count = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count > MAX_SHOWN {
            return Advice(None);
        }
        self.messages.push(Message { severity, span, title, help: None });
        Advice(self.messages.last_mut())
    }

    /// The errors in the order of the source, or the warnings if there are none.
    pub fn render(mut self) -> String {
        let (severity, count) =
            if self.errors > 0 { (Severity::Error, self.errors) } else { (Severity::Warning, self.warnings) };
        self.messages.retain(|message| message.severity == severity);
        self.messages.sort_by_key(|message| message.span.map(|span| (span.file, span.start)));
        let mut parts: Vec<String> = self.messages.iter().map(|message| self.excerpt(message)).collect();
        if count > MAX_SHOWN {
            parts.push(format!("… and {} more", count - MAX_SHOWN));
        }
        parts.join("\n\n")
    }

    fn excerpt(&self, message: &Message) -> String {
        let level = if message.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&message.title));
        if let Some(span) = message.span {
            let Source { name, text, .. } = &self.sources[span.file as usize];
            let start = span.start as usize;
            let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
            let line = text[line_start..].lines().next().unwrap_or_default();
            let marked = start - line_start..(span.end as usize - line_start).min(line.len());
            let number = text[..line_start].bytes().filter(|&byte| byte == b'\n').count() + 1;
            let snippet = Snippet::source(line).path(name.as_str()).line_start(number);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(marked)));
        }
        if let Some(help) = &message.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }
}
