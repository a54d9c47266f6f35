//! Puts text into a project.

use std::ops::Range;

use greenflag_sb3::edit::{self, CommentChange};
use greenflag_sb3::tree::{Block, Script};
use greenflag_sb3::{Comment, Project};
use rustc_hash::FxHashSet;

use crate::error::{Diagnostic, Error, quote};
use crate::inherit::{Ancestor, inherit};
use crate::layout::{Column, height, unplace_overgrown};
use crate::parse::{Parsed, parse_in_place_of};
use crate::print::Printer;
use crate::scope::{Declaration, Kind};

/// The side of a new note.
const NOTE_SIZE: f64 = 200.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// After the target's own scripts.
    #[default]
    Append,
    /// In place of all of them. Notes on the workspace stay.
    Replace,
}

/// What a write did.
#[derive(Debug, Default)]
pub struct Written {
    /// How many scripts the text held.
    pub scripts: usize,
    pub created: Vec<Declaration>,
    /// The ids of the extensions that the project did not list before.
    pub extensions: Vec<String>,
    /// About scripts that are new or changed.
    pub warnings: Vec<Diagnostic>,
}

/// Gives scripts to the target at that [`index`](greenflag_sb3::Target::index), all or nothing.
///
/// Creates the variables, lists and messages that they need, lists their extensions and lays them out. A script that
/// replaces one like it keeps that one's position and ids.
pub fn write(project: &mut Project, target: usize, text: &str, mode: Mode) -> Result<Written, Error> {
    let printer = Printer::new(project.target_at(target));
    let count = printer.scripts().len();
    let replaced = if mode == Mode::Replace { 0..count } else { count..count };
    let (changed, written) = splice(&printer, text, replaced, &[])?;
    *project = changed;
    Ok(written)
}

/// The project with `text` in place of some of the printer's scripts, and of the notes with those ids.
pub(crate) fn splice(
    printer: &Printer,
    text: &str,
    replaced: Range<usize>,
    notes: &[&str],
) -> Result<(Project, Written), Error> {
    let (target, old) = (printer.target(), printer.scripts());
    let mut parsed = parse_in_place_of(text, target, old, replaced.clone())?;
    let ancestors = inherit(&mut parsed.scripts, &old[replaced.clone()], |script| printer.script(script));
    let mut warnings = warnings_about_changes(&mut parsed, &ancestors);
    let Parsed { scripts: new, notes: new_notes, created, .. } = parsed;
    let count = new.len();

    let mut scripts: Vec<_> =
        old[..replaced.start].iter().cloned().chain(new).chain(old[replaced.end..].iter().cloned()).collect();
    let written = replaced.start..replaced.start + count;
    warnings.extend(lost_definitions(&old[replaced.clone()], &scripts));
    let changed = written.clone().zip(&ancestors).filter_map(|(index, ancestor)| {
        ancestor.filter(|it| !it.is_unchanged).map(|it| (index, height(&old[replaced.start + it.index])))
    });
    unplace_overgrown(&mut scripts, &changed.collect::<Vec<_>>());
    let old_notes: Vec<_> = target.comments().into_iter().filter(|comment| comment.block_id.is_none()).collect();
    let mut column = Column::below(&scripts, &old_notes);
    for script in scripts[written.clone()].iter_mut().filter(|script| script.position.is_none()) {
        script.position = Some(column.take(height(script)));
    }

    let (before, mut project) = (target.project(), target.project().clone());
    for Declaration { kind, id, name, local } in &created {
        let kind = match kind {
            Kind::Variable => edit::Kind::Variable,
            Kind::List => edit::Kind::List,
            Kind::Message => edit::Kind::Broadcast,
        };
        project.declare(kind, if *local { target } else { before.stage() }.index(), id, name);
    }
    if replaced.is_empty() && replaced.end == old.len() {
        project.add_scripts(target.index(), &scripts[written])?;
    } else {
        project.set_scripts(target.index(), &scripts)?;
    }
    write_notes(&mut project, target.index(), &old_notes, notes, new_notes, &mut column)?;
    let extensions = project.extensions().into_iter().skip(before.extensions().len()).map(str::to_owned).collect();
    Ok((project, Written { scripts: count, created, extensions, warnings }))
}

fn warnings_about_changes(parsed: &mut Parsed, ancestors: &[Option<Ancestor>]) -> Vec<Diagnostic> {
    let mut warnings = std::mem::take(&mut parsed.warnings);
    warnings.retain(|warning| {
        let script = parsed.lines.partition_point(|&line| line <= warning.line).checked_sub(1);
        script.and_then(|script| ancestors[script]).is_none_or(|ancestor| !ancestor.is_unchanged)
    });
    warnings
}

/// Warns of each custom block that `scripts` still call, though its definition went with those `replaced`.
fn lost_definitions(replaced: &[Script], scripts: &[Script]) -> Vec<Diagnostic> {
    fn defined(scripts: &[Script]) -> FxHashSet<&str> {
        scripts.iter().filter_map(|script| script.blocks.first()?.prototype()?.proccode()).collect()
    }
    let mut lost = &defined(replaced) - &defined(scripts);
    let mut warnings = Vec::new();
    let mut check = |block: &Block| {
        if let Some(code) = block.proccode().filter(|code| lost.remove(*code)) {
            let message = format!("{} is still called, but is no longer defined. Change the calls too", quote(code));
            warnings.push(Diagnostic { line: 0, column: 0, message });
        }
    };
    scripts.iter().for_each(|script| script.visit(&mut check));
    warnings
}

/// Adds the notes that the target lacks. Those `replaced` lend them their boxes, or go unless the text repeats them.
fn write_notes(
    project: &mut Project,
    target: usize,
    old: &[Comment],
    replaced: &[&str],
    new: Vec<String>,
    column: &mut Column,
) -> Result<(), Error> {
    let (wanted, replaced): (FxHashSet<_>, FxHashSet<_>) = (new.iter().collect(), replaced.iter().copied().collect());
    let mut spare = old.iter().filter(|note| replaced.contains(note.id.as_str()) && !wanted.contains(&note.text));
    let mut present: FxHashSet<_> = old.iter().map(|note| &note.text).collect();
    for text in new.iter().filter(|text| present.insert(text)) {
        let change = CommentChange { text: Some(text.clone()), ..CommentChange::default() };
        match spare.next() {
            Some(note) => project.set_comment(target, &note.id, change)?,
            None => {
                let (x, y) = column.take(NOTE_SIZE);
                project.add_comment(target, CommentChange { x: Some(x), y: Some(y), ..change })?;
            }
        }
    }
    spare.for_each(|note| project.remove_comment(target, &note.id));
    Ok(())
}
