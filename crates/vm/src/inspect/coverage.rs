//! Which blocks have run, and what they cost.

use std::sync::Arc;

use crate::Vm;
use crate::bytecode::{Function, Position};
use crate::exec::Tiering;
use crate::program::Program;

/// The work of each instruction of a program: one for each time that it ran, and more for a block that takes long.
#[derive(Clone)]
pub struct Coverage {
    program: Arc<Program>,
    work: Vec<Vec<u64>>,
}

/// A script under a hat, or a custom block.
pub struct ScriptWork<'a> {
    pub target: &'a str,
    /// Such as `when flag clicked`.
    pub title: &'a str,
    /// The hat, then the commands. A reporter counts as part of the block that holds it.
    pub blocks: Vec<BlockWork<'a>>,
}

pub struct BlockWork<'a> {
    pub id: &'a str,
    pub ran: bool,
    /// Without that of the blocks inside it, or of a custom block that it calls.
    pub work: u64,
}

impl Coverage {
    /// Of a program that has not run.
    pub fn new(program: &Arc<Program>) -> Coverage {
        let work = program.functions.iter().map(|function| vec![0; function.code.len()]).collect();
        Coverage { program: Arc::clone(program), work }
    }

    /// Blocks that are run from outside are not part of the program, and are not counted.
    #[inline]
    pub(crate) fn count(&mut self, at: Position, work: u64) {
        if let Some(function) = self.work.get_mut(at.function() as usize) {
            function[at.pc() as usize] += work;
        }
    }

    /// Adds the counts of another run of the same project.
    pub fn add(&mut self, other: &Coverage) {
        for (own, other) in self.work.iter_mut().flatten().zip(other.work.iter().flatten()) {
            *own += other;
        }
    }

    pub fn scripts(&self) -> impl Iterator<Item = ScriptWork<'_>> {
        let program = &*self.program;
        let procedures = (0..program.names.procedures.len() as u32).map(|function| (function, None));
        let scripts = program.sprites.iter().flat_map(|sprite| &sprite.scripts).map(|it| (it.function, it.test));
        procedures.chain(scripts).map(move |(index, test)| {
            let function = &program.functions[index as usize];
            let mut blocks = block_work(function, &self.work[index as usize]);
            blocks[0].work += test.map_or(0, |test| self.work[test as usize].iter().sum());
            ScriptWork { target: &program.sprites[function.sprite as usize].name, title: &function.title, blocks }
        })
    }
}

fn block_work<'a>(function: &'a Function, work: &[u64]) -> Vec<BlockWork<'a>> {
    let mut blocks: Vec<_> = function.block_ids.iter().map(|id| BlockWork { id, ran: false, work: 0 }).collect();
    let mut begun = 0;
    for (site, &work) in function.sites.iter().zip(work) {
        let block = site.block as usize;
        blocks[block].work += work;
        // A hat or a `forever` has no instruction at its start, and begins with the first block in it.
        while begun <= block {
            blocks[begun].ran = work > 0;
            begun += 1;
        }
    }
    blocks
}

impl Vm {
    /// Counts from now on, and stops using machine code, which does not count. Results stay the same.
    pub fn start_coverage(&mut self) {
        self.tiering = Tiering::default();
        self.coverage.get_or_insert_with(|| Box::new(Coverage::new(&self.program)));
    }

    /// The counts so far, if any are being kept. Counting ends.
    pub fn take_coverage(&mut self) -> Option<Coverage> {
        self.coverage.take().map(|coverage| *coverage)
    }
}
