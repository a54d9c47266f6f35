//! The part of a script that shows one block.

use greenflag_notation::Printer;
use greenflag_sb3::tree::{Block, Operand};
use rustc_hash::FxHashMap;

/// A script of up to this many lines is shown whole.
const WHOLE: usize = 14;
/// The lines shown on each side of a block in a longer one.
const CONTEXT: usize = 4;
const LONGEST_LINE: usize = 200;
/// Starts the comments by which blocks are found again in the text.
const TAG: &str = "greenflag-block-";

/// A script that was printed once for all the blocks of interest.
pub(crate) struct Listing<'a> {
    lines: Vec<String>,
    line_of: FxHashMap<&'a str, usize>,
}

impl<'a> Listing<'a> {
    pub fn new(printer: &Printer, script: usize, ids: &[&'a str]) -> Self {
        let mut script = printer.scripts()[script].clone();
        tag(&mut script.blocks, &ids.iter().copied().zip(0..).collect());
        let mut listing = Listing { lines: Vec::new(), line_of: FxHashMap::default() };
        for line in printer.script(&script).lines() {
            let tagged = line.rsplit_once(TAG).and_then(|(code, at)| Some((code, ids.get(at.parse::<usize>().ok()?)?)));
            listing.line_of.extend(tagged.map(|(_, &id)| (id, listing.lines.len())));
            let code = tagged.map_or(line, |(code, _)| code.trim_end().trim_end_matches("//").trim_end());
            listing.lines.push(match code.char_indices().nth(LONGEST_LINE) {
                Some((end, _)) => format!("{}…", &code[..end]),
                None => code.to_owned(),
            });
        }
        listing
    }

    /// The script's first line and those around the block.
    pub fn around(&self, id: &str) -> String {
        let (count, marked) = (self.lines.len(), self.line_of.get(id).copied().unwrap_or(0));
        let shown = match count {
            ..=WHOLE => 0..count,
            _ => marked.saturating_sub(CONTEXT)..count.min(marked + CONTEXT + 1),
        };
        let mut text = String::new();
        if shown.start > 0 {
            text.extend([self.lines[0].as_str(), "\n", if shown.start > 1 { "…\n" } else { "" }]);
        }
        for at in shown.clone() {
            text.extend([self.lines[at].as_str(), if at == marked { " // <- here\n" } else { "\n" }]);
        }
        text + if shown.end < count { "…\n" } else { "" }
    }
}

/// Replaces all comments with the numbers of the blocks of interest.
fn tag(blocks: &mut [Block], numbers: &FxHashMap<&str, usize>) {
    for block in blocks {
        block.comment = block.id.as_deref().and_then(|id| numbers.get(id)).map(|number| format!("{TAG}{number}"));
        for input in &mut block.inputs {
            if let Some(Operand::Blocks(inner)) = &mut input.value {
                tag(inner, numbers);
            }
        }
    }
}
