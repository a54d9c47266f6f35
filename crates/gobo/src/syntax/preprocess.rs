//! Directives: `%include`, `%define`, `%undef` and `%if`.

use std::path::PathBuf;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::macros::Macros;
use super::token::{self, Kind, Token};
use crate::folder::{Folder, normalize};
use crate::limits::{MAX_EXPANDED_TOKENS, MAX_PREPROCESSOR_DEPTH};
use crate::report::{Report, Span};

const DIRECTIVES: [&str; 6] = ["include", "define", "undef", "if", "else", "endif"];
const LIBRARY_PREFIX: &str = "std/";

#[derive(Clone, PartialEq, Eq, Hash)]
struct FilePath {
    in_library: bool,
    path: String,
}

/// Reads the sources of one project. A file is read once, however many sprites include it.
pub(crate) struct Preprocessor<'a, 'p> {
    arena: &'a Bump,
    project: &'p Folder,
    find_library: &'p dyn Fn() -> Result<PathBuf, String>,
    library: Option<Result<Folder, String>>,
    files: FxHashMap<FilePath, (u32, &'a str)>,
    tokens_left: usize,
}

/// One sprite's source with all that it includes.
struct Unit<'a, 'r> {
    macros: Macros<'a>,
    included: FxHashSet<u32>,
    /// What has been read since the last directive.
    unexpanded: Vec<Token<'a>>,
    output: Vec<Token<'a>>,
    report: &'r mut Report<'a>,
}

struct Condition {
    span: Span,
    is_met: bool,
    /// Whether those around it are all met.
    is_reached: bool,
}

impl<'a, 'p> Preprocessor<'a, 'p> {
    pub fn new(arena: &'a Bump, project: &'p Folder, find_library: &'p dyn Fn() -> Result<PathBuf, String>) -> Self {
        let files = FxHashMap::default();
        Preprocessor { arena, project, find_library, library: None, files, tokens_left: MAX_EXPANDED_TOKENS }
    }

    /// The tokens of a sprite, ending in [`Kind::End`]. `None` if some are missing, for a reason that was reported.
    pub fn run(&mut self, path: &str, report: &mut Report<'a>) -> Option<Vec<Token<'a>>> {
        let path = FilePath { in_library: false, path: path.to_owned() };
        let (file, text) = self.load(&path, report).map_err(|cause| _ = report.error(None, cause)).ok()?;
        let macros = Macros::new(self.arena, self.tokens_left);
        let mut unit =
            Unit { macros, included: FxHashSet::default(), unexpanded: Vec::new(), output: Vec::new(), report };
        self.read(&mut unit, &path, file, text, 0);
        unit.flush();
        self.tokens_left = unit.macros.tokens_left?;
        let span = unit.output.last().map_or(Span { file, start: 0, end: 0 }, |last| last.span);
        unit.output.push(Token { kind: Kind::End, text: "", span, origin: 0 });
        Some(unit.output)
    }

    fn read(&mut self, unit: &mut Unit<'a, '_>, path: &FilePath, file: u32, text: &'a str, depth: usize) {
        if !unit.included.insert(file) {
            return;
        }
        let mut conditions: Vec<Condition> = Vec::new();
        let mut lines = token::lines(text);
        while let Some((offset, line)) = lines.next() {
            let is_reached = conditions.last().is_none_or(|last| last.is_reached && last.is_met);
            let Some((directive, rest)) = split_directive(line) else {
                if is_reached {
                    unit.unexpanded.extend(token::tokens(line, file, offset).filter(|token| token.text != "\\"));
                }
                continue;
            };
            unit.flush();
            let span = Span { file, start: offset as u32, end: (offset + line.len()) as u32 };
            let mut words: Vec<Token> = token::tokens(rest, file, offset + line.len() - rest.len()).collect();
            match (directive, &words[..]) {
                ("if", [name]) => conditions.push(Condition { span, is_met: unit.macros.has(name.text), is_reached }),
                ("if", [not, name]) if not.text == "not" => {
                    conditions.push(Condition { span, is_met: !unit.macros.has(name.text), is_reached });
                }
                ("if", _) => {
                    unit.report.error(span, "`%if` takes a macro's name").help("write `%if NAME` or `%if not NAME`");
                    conditions.push(Condition { span, is_met: false, is_reached });
                }
                ("else" | "endif", _) => match conditions.pop() {
                    Some(open) if directive == "else" => conditions.push(Condition { is_met: !open.is_met, ..open }),
                    Some(_) => {}
                    None => _ = unit.report.error(span, format!("`%{directive}` has no `%if` before it")),
                },
                _ if !is_reached => {}
                ("define", [name, ..]) if name.kind == Kind::Word => {
                    while words.pop_if(|last| last.text == "\\").is_some() {
                        let Some((offset, line)) = lines.find(|(_, line)| !line.trim_start().starts_with('#')) else {
                            break;
                        };
                        words.extend(token::tokens(line, file, offset));
                    }
                    unit.macros.define(&words);
                }
                ("undef", [name]) => unit.macros.undefine(name.text),
                ("define" | "undef", _) => _ = unit.report.error(span, format!("`%{directive}` takes a name")),
                ("include", _) => {
                    let written = rest.split(" #").next().unwrap_or(rest).trim();
                    match self.include(path, written, depth, unit.report) {
                        Ok((path, (file, text))) => self.read(unit, &path, file, text, depth + 1),
                        Err(cause) => unit.report.error(span, cause).help(
                            "write `%include lib/file`, with no quotes or `;`. The path starts at the project's \
                             folder, or at this file's with `./` or `../`",
                        ),
                    }
                }
                _ => unit
                    .report
                    .error(span, format!("`%{directive}` is not a directive"))
                    .help("the directives are `%include`, `%define`, `%undef`, `%if`, `%if not`, `%else` and `%endif`"),
            }
        }
        for open in conditions {
            unit.report.error(open.span, "this `%if` is never closed").help("add `%endif`");
        }
    }

    fn include(
        &mut self,
        from: &FilePath,
        written: &str,
        depth: usize,
        report: &mut Report<'a>,
    ) -> Result<(FilePath, (u32, &'a str)), String> {
        if depth == MAX_PREPROCESSOR_DEPTH {
            return Err(format!("includes lie more than {MAX_PREPROCESSOR_DEPTH} deep"));
        }
        let written = written.replace('\\', "/");
        let (in_library, path) = match written.strip_prefix(LIBRARY_PREFIX) {
            Some(path) => (true, path.to_owned()),
            None if written.starts_with("./") || written.starts_with("../") => {
                (from.in_library, format!("{}/../{written}", from.path))
            }
            None => (false, written.clone()),
        };
        let stem = normalize(&path).map_err(|cause| format!("{written} {cause}"))?;
        let stem = stem.strip_suffix(".gs").unwrap_or(&stem);
        let candidates = [format!("{stem}.gs"), format!("{stem}/{}.gs", stem.rsplit('/').next().unwrap_or(stem))];
        let folder = self.folder(in_library)?;
        let path = candidates.iter().find(|path| folder.has_file(path)).unwrap_or(&candidates[0]).clone();
        let path = FilePath { in_library, path };
        self.load(&path, report).map(|file| (path, file))
    }

    fn folder(&mut self, in_library: bool) -> Result<&Folder, String> {
        if !in_library {
            return Ok(self.project);
        }
        let open = |path: PathBuf| Folder::new(&path).map_err(|cause| format!("{} {cause}", path.display()));
        let library = self.library.get_or_insert_with(|| (self.find_library)().and_then(open));
        library.as_ref().map_err(|cause| format!("the standard library is not available: {cause}"))
    }

    fn load(&mut self, path: &FilePath, report: &mut Report<'a>) -> Result<(u32, &'a str), String> {
        if let Some(&loaded) = self.files.get(path) {
            return Ok(loaded);
        }
        let name = format!("{}{}", if path.in_library { LIBRARY_PREFIX } else { "" }, path.path);
        let text = self.folder(path.in_library)?.text(&path.path).map_err(|cause| format!("{name} {cause}"))?;
        let text: &str = self.arena.alloc_str(&text);
        let loaded = (report.add_source(name, text, path.in_library), text);
        self.files.insert(path.clone(), loaded);
        Ok(loaded)
    }
}

impl Unit<'_, '_> {
    fn flush(&mut self) {
        self.macros.expand(std::mem::take(&mut self.unexpanded), &mut self.output, self.report);
    }
}

/// The directive's word and the rest of its line. Indented, an unknown word is the right side of a `%` operator.
fn split_directive(line: &str) -> Option<(&str, &str)> {
    let after_sign = line.trim_start().strip_prefix('%')?;
    let end = after_sign.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after_sign.len());
    let (word, rest) = after_sign.split_at(end);
    (DIRECTIVES.contains(&word) || (line.starts_with('%') && !word.is_empty())).then_some((word, rest))
}
