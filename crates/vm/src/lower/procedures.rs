//! Calls of custom blocks, and their arguments.

use greenflag_sb3::tree::Block;

use super::Lowering;
use super::operands::{Source, Use, any_reporter, inputs_have_effects};
use crate::bytecode::{Comparison, FIRST_ARGUMENT, Function, Instruction, Node, Operand, RESULT_SLOT};
use crate::exec::RECURSION_WINDOW;
use crate::text::word;

impl Lowering<'_> {
    /// Of two parameters with one name the last counts, and a name that is not a parameter gives 0.
    pub(super) fn argument(&mut self, block: &Block) -> Operand {
        let name = block.field("VALUE").map(|field| field.value.to_string());
        match self.parameters.iter().rposition(|parameter| Some(parameter) == name.as_ref()) {
            Some(index) => Operand::slot(FIRST_ARGUMENT + index as u32),
            None => self.constant(0.0),
        }
    }

    /// Custom reporters are TurboWarp's, whose compiler evaluates an input once where Scratch would do it again.
    pub(super) fn calls_a_reporter(&self, block: &Block) -> bool {
        block.inputs.iter().any(|input| any_reporter(input, &|block| block.opcode == "procedures_call"))
    }

    /// Gives the call's result, which is meaningful only if `wants_result`.
    pub(super) fn call(&mut self, block: &Block, wants_result: bool) -> Operand {
        let Some((function, procedure)) = block.proccode().and_then(|code| self.names.procedure(self.sprite, code))
        else {
            self.evaluate_inputs(block);
            return self.constant(word::EMPTY);
        };
        let base = self.reserve(FIRST_ARGUMENT + procedure.ids.len() as u32);
        let first_free = self.next_slot;
        let mut parameters: Vec<(u32, &String)> = (0..).zip(&procedure.ids).collect();
        parameters.sort_by_key(|(_, id)| block.inputs.iter().position(|input| input.name == **id));
        for (index, id) in parameters {
            let source = match (Source::of(block, id), procedure.defaults.get(index as usize)) {
                (Source::Missing, Some(default)) => Source::Literal(default),
                (source, _) => source,
            };
            let value = self.source(source, Use::AsItIs);
            self.assign(Operand::slot(base + FIRST_ARGUMENT + index), value);
            self.next_slot = first_free;
        }

        // After `stop this script`, Scratch evaluates the call's inputs once more, and uses up random numbers.
        let evaluates_again = !wants_result && inputs_have_effects(block) && !self.calls_a_reporter(block);
        let result = Operand::slot(base + RESULT_SLOT);
        if wants_result || evaluates_again {
            let value = if wants_result { self.constant(word::EMPTY) } else { self.constant(false) };
            self.emit(Instruction::Set { place: result, value });
        }
        self.emit(Instruction::Call { function, base, recursive: false });
        if evaluates_again {
            let stopped = self.constant(word::EMPTY);
            let test = self.node(Node::Compare(Comparison::Equal, result, stopped));
            let ran_to_its_end = self.emit(Instruction::Branch { test, when: false, to: 0 });
            self.evaluate_inputs(block);
            self.land([ran_to_its_end]);
        }
        self.next_slot = base + FIRST_ARGUMENT;
        result
    }
}

/// Marks each call whose callee could be among the callers that Scratch looks at.
pub(super) fn mark_recursive_calls(functions: &mut [Function]) {
    let callees: Vec<Vec<u32>> = (functions.iter())
        .map(|caller| {
            let calls = caller.code.iter().filter_map(|instruction| match instruction {
                Instruction::Call { function, .. } => Some(*function),
                _ => None,
            });
            calls.collect::<std::collections::BTreeSet<u32>>().into_iter().collect()
        })
        .collect();
    let mut callers = vec![Vec::new(); functions.len()];
    for (caller, callees) in callees.iter().enumerate() {
        callees.iter().for_each(|&callee| callers[callee as usize].push(caller));
    }

    // `reaches[f] == caller` once f is known to lead to the caller.
    let mut reaches = vec![usize::MAX; functions.len()];
    for caller in (0..functions.len()).filter(|&caller| !callees[caller].is_empty()) {
        reaches[caller] = caller;
        let mut frontier = vec![caller];
        for _ in 1..RECURSION_WINDOW {
            let above = frontier.iter().flat_map(|&function| &callers[function]).copied();
            frontier = above.filter(|&function| std::mem::replace(&mut reaches[function], caller) != caller).collect();
        }
        for instruction in &mut functions[caller].code {
            if let Instruction::Call { function, recursive, .. } = instruction {
                *recursive = reaches[*function as usize] == caller;
            }
        }
    }
}
