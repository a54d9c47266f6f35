//! Blocks that are written in Rust, lowered from their entries in [`crate::blocks`].

use greenflag_sb3::tree::{self, Block};

use super::Lowering;
use super::operands::{Source, Use, inputs_have_effects};
use crate::blocks::{Parameter, Primitive, Shape, primitive};
use crate::bytecode::{BlockFn, Instruction, Operand};
use crate::value::Value;

impl Lowering<'_> {
    pub(super) fn run(&mut self, run: BlockFn, given: &[Operand], result: Option<Operand>) {
        let mut arguments = [self.constant(Value::ZERO); 3];
        arguments[..given.len()].copy_from_slice(given);
        self.emit(Instruction::Block { run, arguments, result, retry: self.here() });
    }

    pub(super) fn report(&mut self, run: BlockFn, arguments: &[Operand]) -> Operand {
        let result = self.temporary();
        self.run(run, arguments, Some(result));
        result
    }

    /// Returns whether the block is a command.
    pub(super) fn command(&mut self, block: &Block) -> bool {
        let Some(primitive) = primitive(&block.opcode).filter(|it| it.shape == Shape::Command) else { return false };
        let arguments = self.arguments(block, primitive);
        self.run(primitive.run, &arguments, None);
        // A waiting block evaluates its inputs again on every pass, which shows only if they draw random numbers.
        if inputs_have_effects(block)
            && !self.calls_a_reporter(block)
            && let Some(Instruction::Block { retry, .. }) = self.out.function.code.last_mut()
        {
            *retry = self.statement_start;
        }
        true
    }

    pub(super) fn primitive_reporter(&mut self, block: &Block) -> Operand {
        match primitive(&block.opcode) {
            Some(primitive) if primitive.shape == Shape::Reporter => {
                let arguments = self.arguments(block, primitive);
                if block.opcode == "sensing_of" {
                    let name = (self.intern)(Source::of(block, "PROPERTY").text().unwrap_or_default());
                    self.out.property_reads.push((self.here(), name));
                }
                return self.report(primitive.run, &arguments);
            }
            Some(_) => {
                self.command(block);
            }
            None => {
                if !block.shadow && !block.opcode.starts_with("event_when") {
                    self.unknown.insert(block.opcode.clone());
                }
                self.evaluate_inputs(block);
            }
        }
        self.undefined()
    }

    /// For what they do rather than for their values.
    pub(super) fn evaluate_inputs(&mut self, block: &Block) {
        for input in block.inputs.iter().filter(|input| !input.name.starts_with("SUBSTACK")) {
            if let Some(operand) = &input.value {
                self.source(Source::from(operand), Use::Number);
            }
        }
    }

    fn arguments(&mut self, block: &Block, primitive: &Primitive) -> [Operand; 3] {
        let mut operands = [self.constant(Value::ZERO); 3];
        let mut wanted = [("", Use::Number); 3];
        for (wanted, parameter) in wanted.iter_mut().zip(primitive.parameters) {
            *wanted = match *parameter {
                Parameter::Number(name) => (name, Use::Number),
                Parameter::Text(name) | Parameter::Telling(name, _) => (name, Use::AsItIs),
                Parameter::Choice(..) | Parameter::Message(_) => continue,
            };
        }
        self.fill_inputs(block, &wanted[..primitive.parameters.len()], &mut operands);
        for (operand, parameter) in operands.iter_mut().zip(primitive.parameters) {
            match *parameter {
                Parameter::Telling(_, tells) => self.out.observed.push((*operand, tells)),
                Parameter::Choice(name, choices) => {
                    let chosen = Source::of(block, name).text().unwrap_or_default();
                    let index = choices.iter().position(|choice| choice.eq_ignore_ascii_case(chosen));
                    *operand = self.constant(index.unwrap_or(choices.len()));
                }
                Parameter::Message(name) => {
                    let message = match block.input(name) {
                        Some(tree::Operand::Broadcast(it)) => {
                            self.names.message(self.sprite, it.id.as_deref(), &it.name)
                        }
                        _ => None,
                    };
                    *operand = self.constant(message.map_or(Value::FALSE, |message| Value::from(message as usize)));
                }
                Parameter::Number(_) | Parameter::Text(_) => {}
            }
        }
        operands
    }
}
