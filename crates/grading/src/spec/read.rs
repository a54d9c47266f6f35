//! From TOML to a checked spec, gathering every mistake with its line.

use std::{collections::HashSet, ops::Range, path::PathBuf};

use greenflag_playtest::{shortened, without_controls};
use toml::Spanned;

use super::{Action, Always, Check, Spec, Step, Test, blocks::Use, written};
use crate::{
    Error,
    names::{Alternatives, loosely},
};

const MOST_SEEDS: usize = 1000;
const MOST_MISTAKES_SHOWN: usize = 20;

pub struct Reader<'a> {
    pub text: &'a str,
    /// Where the spec's pictures are.
    pub folder: PathBuf,
    line_starts: Vec<usize>,
    mistakes: Vec<(usize, String)>,
}

pub fn read(text: &str, name: &str, folder: PathBuf) -> Result<Spec, Error> {
    // Text that is copied from a web page is indented with no-break spaces.
    let text = &text.replace('\u{a0}', " ");
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut reader = Reader { text, folder, line_starts, mistakes: Vec::new() };
    match reader.spec() {
        Some(spec) if reader.mistakes.is_empty() => Ok(spec),
        _ => Err(Error::Spec(reader.describe_mistakes(name))),
    }
}

impl Reader<'_> {
    pub fn line(&self, span: Range<usize>) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }

    pub fn mistake<T>(&mut self, line: usize, message: impl Into<String>) -> Option<T> {
        self.mistakes.push((line, message.into()));
        None
    }

    pub fn require(&mut self, holds: bool, line: usize, message: impl Into<String>) -> Option<()> {
        if holds { Some(()) } else { self.mistake(line, message) }
    }

    fn source(&self, line: usize) -> &str {
        self.line_starts.get(line - 1).and_then(|&start| self.text[start..].lines().next()).unwrap_or_default()
    }

    fn describe_mistakes(mut self, name: &str) -> String {
        self.mistakes.sort_by_key(|&(line, _)| line);
        let describe = |(line, message): &(usize, String)| {
            let source = without_controls(&shortened(self.source(*line).trim()));
            format!("{name}, line {line}: {}\n    {source}", without_controls(message)).trim_end().to_owned()
        };
        let omitted = self.mistakes.len().saturating_sub(MOST_MISTAKES_SHOWN);
        let more = (omitted > 0).then(|| format!("and {omitted} more mistakes"));
        self.mistakes.iter().take(MOST_MISTAKES_SHOWN).map(describe).chain(more).collect::<Vec<_>>().join("\n")
    }

    fn spec(&mut self) -> Option<Spec> {
        let spec: written::Spec = match toml::from_str(self.text) {
            Ok(spec) => spec,
            Err(error) => {
                let line = self.line(error.span().unwrap_or_default());
                let advice = match self.source(line) {
                    source if source.contains(['“', '”', '„', '‘', '’']) => {
                        ". Text goes in straight quotes: \"so\""
                    }
                    source if source.starts_with("```") => ". Remove the lines of backticks, which are Markdown",
                    _ => "",
                };
                return self.mistake(line, format!("{}{advice}", error.message()));
            }
        };
        self.require(!spec.test.is_empty(), 1, "there is no test. Each starts with the line [[test]]");
        let seeds = self.seeds(spec.seeds, &[1]);
        let mut names = HashSet::new();
        let mut tests = Vec::new();
        for test in spec.test.into_iter().map(Spanned::into_inner) {
            let (name, line) = (test.name.get_ref().trim().to_owned(), self.line(test.name.span()));
            self.require(!name.is_empty(), line, "a test needs a name");
            self.require(names.insert(name.clone()), line, "an earlier test has this name");
            self.require(!test.steps.is_empty(), line, "this test has no steps");
            tests.push(self.test(name, test, &seeds));
        }
        let mut files = HashSet::new();
        for step in tests.iter().flat_map(|test| &test.steps) {
            if let Action::Screenshot(name) = &step.action {
                self.require(files.insert(name.to_lowercase()), step.line, "an earlier screenshot has this name");
            }
        }
        let alternatives = Alternatives::new(spec.names.into_iter().map(|(name, others)| (name, others.into())));
        Some(Spec { tests, alternatives })
    }

    fn seeds(&mut self, seeds: Option<Spanned<Vec<u32>>>, default: &[u32]) -> Vec<u32> {
        let Some(seeds) = seeds else { return default.to_vec() };
        let fits = (1..=MOST_SEEDS).contains(&seeds.get_ref().len());
        self.require(fits, self.line(seeds.span()), format!("list from 1 to {MOST_SEEDS} seeds"));
        seeds.into_inner()
    }

    fn test(&mut self, name: String, test: written::Test, seeds: &[u32]) -> Test {
        if let Some(points) = &test.points {
            let fits = (0.0..=1e6).contains(points.get_ref());
            self.require(fits, self.line(points.span()), "points run from 0 to 1000000");
        }
        let sprite: Vec<String> = test.sprite.map(Into::into).unwrap_or_default();
        let always = |text: &Spanned<String>| {
            let condition = self.blocks(text, Use::Condition, &sprite)?;
            Some(Always { line: self.line(text.span()), sprite: sprite.clone(), condition })
        };
        let always: Vec<_> = test.always.iter().filter_map(always).collect();
        let steps: Vec<_> = test.steps.into_iter().filter_map(|step| self.step(step, &sprite)).collect();
        self.check_memory(&always, &steps);
        let (points, seeds) = (test.points.map_or(1.0, Spanned::into_inner), self.seeds(test.seeds, seeds));
        Test { name, points, seeds, always, steps }
    }

    /// A name that is used before it is remembered would be looked for among the project's variables.
    fn check_memory(&mut self, always: &[Always], steps: &[Step]) {
        let remembered = |step: &Step| match &step.action {
            Action::Remember { name, .. } => Some(loosely(name)),
            _ => None,
        };
        let mut to_come: HashSet<String> = steps.iter().filter_map(remembered).collect();
        let uses = steps.iter().map(|step| match &step.action {
            Action::Run { blocks, .. }
            | Action::Remember { reporter: blocks, .. }
            | Action::Check(Check::Condition(blocks, _), _) => (step.line, Some(blocks), remembered(step)),
            _ => (step.line, None, None),
        });
        for (line, blocks, remembered) in always.iter().map(|it| (it.line, Some(&it.condition), None)).chain(uses) {
            for name in blocks.iter().flat_map(|blocks| blocks.variables()) {
                let message =
                    format!("({name}) is not remembered yet. If it is a variable, remember under another name");
                self.require(!to_come.contains(&loosely(name)), line, message);
            }
            remembered.map(|name| to_come.remove(&name));
        }
    }
}
