//! Blocks that cannot be reached, and loops that cannot end.

use std::ptr;

use rustc_hash::FxHashMap;

use super::program::{field, stack};
use super::{Findings, Program, Use, starts_with_hat};
use crate::catalogue::{self, Shape};
use crate::tree::Block;

/// The ways in which running some blocks may end.
#[derive(Clone, Copy)]
struct Outcome {
    goes_on: bool,
    /// By `stop this script`, which in a definition returns to the caller.
    returns: bool,
    /// By anything else that ends the thread.
    stops: bool,
}

const GOES_ON: Outcome = Outcome { goes_on: true, returns: false, stops: false };

pub(super) fn check(program: &Program, findings: &mut Findings) {
    check_idle_scripts(program, findings);
    let mut flow = Flow { program, definitions: FxHashMap::default(), unreachable: Vec::new(), endless: Vec::new() };
    for at in program.live().filter(|at| ptr::eq(at.block, at.hat)) {
        flow.script(at.target, at.script);
    }
    let places: FxHashMap<_, _> = program.live().map(|at| (ptr::from_ref(at.block), at)).collect();
    for (rule, found) in [("unreachable", flow.unreachable), ("endless-loop", flow.endless)] {
        for (block, message) in found {
            if let Some(at) = places.get(&ptr::from_ref(block)) {
                findings.warn(rule, at, message.into());
            }
        }
    }
}

/// Stacks with no hat and definitions with no call, each kind as one finding for a target.
fn check_idle_scripts(program: &Program, findings: &mut Findings) {
    let is_stack = |at: &Use| {
        catalogue::get(&at.hat.opcode).is_some_and(|it| matches!(it.shape, Shape::Stack | Shape::CBlock | Shape::Cap))
    };
    let idle: Vec<_> = program.all.iter().filter(|at| ptr::eq(at.block, at.hat) && !program.is_live(at)).collect();
    for of_target in idle.chunk_by(|a, b| a.target == b.target) {
        let script = |at: &Use| &program.scripts[at.target][at.script];
        let loose: Vec<_> = of_target.iter().filter(|at| is_stack(at)).collect();
        if let Some(longest) = loose.iter().max_by_key(|at| script(at).blocks.len()) {
            let message = match loose.len() {
                1 => "These blocks have no hat above them, so they never run.".into(),
                count => format!("{count} stacks have no hat above them, so they never run. This is the longest."),
            };
            findings.warn("no-hat", longest, message);
        }
        let unused: Vec<_> =
            of_target.iter().filter(|at| starts_with_hat(script(at)) && script(at).blocks.len() > 1).collect();
        if let Some(first) = unused.first() {
            let message = match unused.len() {
                1 => "No script that runs uses this definition.".into(),
                count => format!("No script that runs uses this definition, or {} more here.", count - 1),
            };
            findings.warn("unused-definition", first, message);
        }
    }
}

struct Flow<'a> {
    program: &'a Program<'a>,
    definitions: FxHashMap<(usize, usize), Outcome>,
    unreachable: Vec<(&'a Block, &'static str)>,
    endless: Vec<(&'a Block, &'static str)>,
}

impl<'a> Flow<'a> {
    fn script(&mut self, target: usize, script: usize) -> Outcome {
        if let Some(&known) = self.definitions.get(&(target, script)) {
            return known;
        }
        // Until more is known, a call from within may end in any way.
        self.definitions.insert((target, script), Outcome { goes_on: true, returns: true, stops: true });
        let blocks = &self.program.scripts[target][script].blocks;
        let outcome = self.stack(target, blocks, blocks[0].prototype().is_some_and(Block::is_warp));
        self.definitions.insert((target, script), outcome);
        outcome
    }

    fn stack(&mut self, target: usize, blocks: &'a [Block], warp: bool) -> Outcome {
        let mut all = GOES_ON;
        for (at, block) in blocks.iter().enumerate() {
            let Outcome { goes_on, returns, stops } = self.block(target, block, warp);
            all = Outcome { goes_on, returns: all.returns || returns, stops: all.stops || stops };
            if !goes_on {
                let reason = match block.opcode.as_str() {
                    "procedures_call" => "This never runs, because the custom block above it never finishes.",
                    _ => "This never runs, because the script cannot get past the block above it.",
                };
                self.unreachable.extend(blocks.get(at + 1).map(|next| (next, reason)));
                break;
            }
        }
        all
    }

    fn block(&mut self, target: usize, block: &'a Block, warp: bool) -> Outcome {
        let body = self.stack(target, stack(block, "SUBSTACK"), warp);
        let (is_blank, has_exit) = (block.input("CONDITION").is_none(), body.returns || body.stops);
        match block.opcode.as_str() {
            "control_forever" => {
                if warp && !has_exit {
                    self.endless
                        .push((block, "This loop cannot end, and runs without screen refresh, so the project crawls."));
                }
                Outcome { goes_on: false, ..body }
            }
            "control_repeat_until" | "control_wait_until" if is_blank => {
                if !has_exit {
                    self.endless.push((block, "This has no condition, so it cannot end."));
                }
                Outcome { goes_on: false, ..body }
            }
            "control_if" | "control_if_else" => {
                let other = self.stack(target, stack(block, "SUBSTACK2"), warp);
                let returns = body.returns || other.returns;
                if is_blank && !stack(block, "SUBSTACK").is_empty() {
                    self.unreachable
                        .push((block, "This has no condition, so the blocks in its first branch never run."));
                }
                Outcome { goes_on: body.goes_on || other.goes_on, returns, stops: body.stops || other.stops }
            }
            "control_stop" => match field(block, "STOP_OPTION").as_str() {
                "all" => Outcome { goes_on: false, returns: false, stops: true },
                "this script" => Outcome { goes_on: false, returns: true, stops: false },
                _ => GOES_ON,
            },
            // It does nothing in a sprite that is not a clone.
            "control_delete_this_clone" => Outcome { stops: true, ..GOES_ON },
            "procedures_call" => {
                match block.proccode().and_then(|code| self.program.definitions.get(&(target, code))) {
                    Some(&script) => {
                        let called = self.script(target, script);
                        Outcome { goes_on: called.goes_on || called.returns, returns: false, stops: called.stops }
                    }
                    None => GOES_ON,
                }
            }
            opcode if catalogue::get(opcode).is_none() => Outcome { goes_on: true, returns: true, stops: true },
            _ => Outcome { goes_on: true, ..body },
        }
    }
}
