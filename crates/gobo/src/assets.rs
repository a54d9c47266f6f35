//! Lists, adds and removes the `costumes` and `sounds` statements in one source, and leaves the rest of it as it is.

use std::ops::Range;
use std::path::Path;

use crate::AssetKind;
use crate::folder::{Folder, decode, stem_and_extension};
use crate::syntax::token::{self, Kind, Token};

/// A source file, as text to edit. It keeps its line ends.
pub struct SourceFile {
    folder: Folder,
    pub text: String,
}

pub struct AssetEntry {
    pub kind: AssetKind,
    pub name: String,
    pub path: String,
    /// Whether the file is in the project, or any file matches the pattern.
    pub exists: bool,
    /// The text whose removal removes this entry alone.
    removable: Range<usize>,
    statement_end: usize,
}

impl SourceFile {
    pub fn read(dir: &Path, stem: &str) -> Result<SourceFile, String> {
        let folder = Folder::new(dir).map_err(|cause| format!("{} {cause}", dir.display()))?;
        let text = folder.bytes(&format!("{stem}.gs")).and_then(|bytes| decode(&bytes));
        Ok(SourceFile { folder, text: text.map_err(|cause| format!("{stem}.gs {cause}"))? })
    }

    /// The entries that are written out in this file. Those from macros and includes are not among them.
    pub fn assets(&self) -> Vec<AssetEntry> {
        let lines = token::lines(&self.text).filter(|(_, line)| !line.trim_start().starts_with('%'));
        let tokens: Vec<Token> = lines.flat_map(|(offset, line)| token::tokens(line, 0, offset)).collect();
        let mut entries = Vec::new();
        for statement in tokens.split_inclusive(|token| matches!(token.text, ";" | "}")) {
            for kind in [AssetKind::Costume, AssetKind::Sound] {
                if let Some(start) = statement.iter().position(|token| token.text == kind.keyword())
                    && let [keyword, listed @ .., end @ Token { text: ";", .. }] = &statement[start..]
                {
                    self.read_entries(kind, listed, keyword.span.start as usize..end.span.end as usize, &mut entries);
                }
            }
        }
        entries
    }

    /// The names that the entries of one kind give, patterns expanded.
    pub fn names(&self, kind: AssetKind) -> Vec<String> {
        let names = |entry: AssetEntry| match entry.path.contains('*') {
            true => self.matches(kind, &entry.path).iter().map(|path| stem_and_extension(path).0.to_owned()).collect(),
            false => vec![entry.name],
        };
        self.assets().into_iter().filter(|entry| entry.kind == kind).flat_map(names).collect()
    }

    /// Adds a statement after the last of its kind, or else after the last costume, or else at the top.
    pub fn add(&mut self, kind: AssetKind, path: &str, name: &str) {
        let alias =
            if stem_and_extension(path).0 == name { String::new() } else { format!(" as {}", token::quote(name)) };
        let statement = format!("{} {}{alias};", kind.keyword(), token::quote(path));
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let entries = self.assets();
        let Some(last) = entries.iter().rfind(|entry| entry.kind == kind).or(entries.last()) else {
            return self.text.insert_str(0, &(statement + line_end));
        };
        let rest = self.text[last.statement_end..].split(['\r', '\n']).next().unwrap_or_default();
        let is_only_comment = token::tokens(rest, 0, 0).next().is_none();
        let at = last.statement_end + if is_only_comment { rest.len() } else { 0 };
        self.text.insert_str(at, &format!("{line_end}{statement}"));
    }

    pub fn remove(&mut self, entry: &AssetEntry) {
        self.text.replace_range(entry.removable.clone(), "");
    }

    fn matches(&self, kind: AssetKind, pattern: &str) -> Vec<String> {
        self.folder.glob(pattern).into_iter().flatten().filter(|path| kind.takes(path)).collect()
    }

    fn read_entries(&self, kind: AssetKind, listed: &[Token], statement: Range<usize>, entries: &mut Vec<AssetEntry>) {
        let items: Vec<_> = listed.split(|token| token.text == ",").filter(|item| !item.is_empty()).collect();
        let start = |item: &[Token]| item[0].span.start as usize;
        let end = |item: &[Token]| item[item.len() - 1].span.end as usize;
        for (place, item) in items.iter().enumerate() {
            let text = |at: usize| token::unquote(item.get(at).filter(|it| it.kind == Kind::Text)?.text).ok();
            let Some(path) = text(0) else { continue };
            let removable = match (items[..place].last(), items.get(place + 1)) {
                (_, Some(next)) => start(item)..start(next),
                (Some(previous), None) => end(previous)..end(item),
                (None, None) => {
                    let rest = &self.text[statement.end..];
                    let after = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest);
                    statement.start..self.text.len() - after.len()
                }
            };
            let exists =
                if path.contains('*') { !self.matches(kind, &path).is_empty() } else { self.folder.has_file(&path) };
            let name = text(2).unwrap_or_else(|| stem_and_extension(&path).0.to_owned());
            entries.push(AssetEntry { kind, name, path, exists, removable, statement_end: statement.end });
        }
    }
}
