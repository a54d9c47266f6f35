//! Which of a project's scripts and blocks ran, and where the work went.

use std::collections::HashMap;

use greenflag_sb3::Project;
use greenflag_sb3::catalogue::{self, Shape};
use greenflag_sb3::tree::{Block, Operand};
use greenflag_vm::inspect::{BlockWork, Coverage, ScriptWork};
use serde::Serialize;

const BUSIEST_SHOWN: usize = 10;

/// Blocks are hats and commands. A reporter counts as part of the block that holds it.
///
/// To get one, call [`greenflag_vm::Vm::start_coverage`] before a run, and pass what `take_coverage` gives to [`Self::new`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CoverageReport {
    pub scripts: Tally,
    pub blocks: Tally,
    /// The scripts that did the most work, busiest first.
    pub busiest: Vec<BusyScript>,
    pub never_ran: Vec<UnrunScript>,
    pub partly_ran: Vec<PartlyRunScript>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub ran: usize,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScriptName {
    pub target: String,
    /// Its hat, such as `when flag clicked`, or else the opcode of its first block.
    pub script: String,
    /// The id of its first block.
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnrunScript {
    #[serde(flatten)]
    pub name: ScriptName,
    pub blocks: usize,
    /// Nothing can start it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_hat: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PartlyRunScript {
    #[serde(flatten)]
    pub name: ScriptName,
    /// Each stretch that never ran, by its first block.
    pub missed: Vec<Stretch>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stretch {
    pub id: String,
    pub opcode: String,
    pub blocks: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BusyScript {
    #[serde(flatten)]
    pub name: ScriptName,
    pub work: u64,
    /// Of all the work, to 0.1.
    pub percent: f64,
    pub busiest_block: String,
    pub opcode: String,
}

impl CoverageReport {
    /// `project` is the one that ran. Its scripts are walked recursively, which wants [`greenflag_sb3::STACK_SIZE`].
    pub fn new(project: &Project, coverage: &Coverage) -> Self {
        let counted: HashMap<_, _> = coverage.scripts().map(|it| ((it.target, it.blocks[0].id), it)).collect();
        let mut report = Self::default();
        for target in project.targets() {
            for script in target.scripts() {
                let Some(first) = script.blocks.first().filter(|first| !first.shadow) else { continue };
                let id = first.id.as_deref().unwrap_or_default();
                report.add(target.name(), &script.blocks, counted.get(&(target.name(), id)));
            }
        }
        let total: u64 = report.busiest.iter().map(|script| script.work).sum();
        report.busiest.sort_by_key(|script| std::cmp::Reverse(script.work));
        report.busiest.truncate(BUSIEST_SHOWN);
        for script in &mut report.busiest {
            script.percent = (1000.0 * script.work as f64 / total as f64).round() / 10.0;
        }
        report
    }

    fn add(&mut self, target: &str, stack: &[Block], counted: Option<&ScriptWork>) {
        let name = ScriptName {
            target: target.to_owned(),
            script: counted.map_or(stack[0].opcode.as_str(), |script| script.title).to_owned(),
            id: stack[0].id.clone().unwrap_or_default(),
        };
        let work: HashMap<&str, &BlockWork> = counted.iter().flat_map(|it| &it.blocks).map(|it| (it.id, it)).collect();
        let work_of = |block: &Block| work.get(block.id.as_deref()?);
        let has_run = |block: &Block| work_of(block).is_some_and(|work| work.ran);
        let blocks = commands(stack);
        self.scripts.total += 1;
        self.blocks.total += blocks.len();
        self.blocks.ran += blocks.iter().filter(|block| has_run(block)).count();

        let work: u64 = work.values().map(|block| block.work).sum();
        if let Some(block) = blocks.iter().max_by_key(|block| work_of(block).map(|it| it.work)).filter(|_| work > 0) {
            let (busiest_block, opcode) = (block.id.clone().unwrap_or_default(), block.opcode.clone());
            self.busiest.push(BusyScript { name: name.clone(), work, percent: 0.0, busiest_block, opcode });
        }
        if !has_run(&stack[0]) {
            let no_hat = counted.is_none() && catalogue::get(&stack[0].opcode).is_some_and(|it| it.shape != Shape::Hat);
            return self.never_ran.push(UnrunScript { name, blocks: blocks.len(), no_hat });
        }
        self.scripts.ran += 1;
        let mut missed = Vec::new();
        find_missed(stack, &has_run, &mut missed);
        if !missed.is_empty() {
            self.partly_ran.push(PartlyRunScript { name, missed });
        }
    }
}

fn substacks(block: &Block) -> impl Iterator<Item = &[Block]> {
    ["SUBSTACK", "SUBSTACK2"].into_iter().filter_map(|name| match block.input(name)? {
        Operand::Blocks(blocks) => Some(blocks.as_slice()),
        _ => None,
    })
}

/// The blocks of a stack and of the stacks inside them, in no set order.
fn commands(stack: &[Block]) -> Vec<&Block> {
    let mut blocks: Vec<&Block> = stack.iter().collect();
    let mut visited = 0;
    while let Some(&block) = blocks.get(visited) {
        blocks.extend(substacks(block).flatten());
        visited += 1;
    }
    blocks
}

fn find_missed(stack: &[Block], has_run: &impl Fn(&Block) -> bool, missed: &mut Vec<Stretch>) {
    let (ran, rest) = stack.split_at(stack.iter().take_while(|block| has_run(block)).count());
    ran.iter().flat_map(substacks).for_each(|inner| find_missed(inner, has_run, missed));
    missed.extend(rest.first().map(|first| Stretch {
        id: first.id.clone().unwrap_or_default(),
        opcode: first.opcode.clone(),
        blocks: commands(rest).len(),
    }));
}
