//! Inputs and reporters. What has an effect is emitted as it is met, so the operands that come back have none.

use greenflag_sb3::tree::{self, Block, Scalar};

use super::Lowering;
use crate::bytecode::{Arithmetic, Comparison, Instruction, MathOp, Node, Operand, Space};
use crate::number::{number_to_string, parse_number};
use crate::value::Value;

/// Deeper operand trees are cut into several instructions, so that running one takes little native stack.
const DEEPEST_OPERAND: u32 = 24;

/// What a block does with an input, which decides the form that a literal in it takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Number,
    Truth,
    /// Compared, or a list index: the block cannot tell a number from the way it prints.
    Either,
    AsItIs,
}

/// An input or a field: Scratch hands both to a block under their names.
#[derive(Clone, Copy)]
pub(super) enum Source<'b> {
    Missing,
    Literal(&'b Scalar),
    Computed(&'b tree::Operand),
}

impl<'b> Source<'b> {
    pub fn of(block: &'b Block, name: &str) -> Source<'b> {
        match block.input(name) {
            Some(operand) => Source::from(operand),
            None => block.field(name).map_or(Source::Missing, |field| Source::Literal(&field.value)),
        }
    }

    pub fn text(self) -> Option<&'b str> {
        if let Source::Literal(Scalar::Text(text)) = self { Some(text) } else { None }
    }

    pub fn reporter(self) -> Option<&'b Block> {
        if let Source::Computed(tree::Operand::Blocks(blocks)) = self { blocks.first() } else { None }
    }
}

impl<'b> From<&'b tree::Operand> for Source<'b> {
    fn from(operand: &'b tree::Operand) -> Source<'b> {
        match operand {
            tree::Operand::Literal(_, scalar) => Source::Literal(scalar),
            tree::Operand::Blocks(blocks) if is_menu(&blocks[0]) => Source::Literal(&blocks[0].fields[0].value),
            _ => Source::Computed(operand),
        }
    }
}

/// A block with one field and no code of its own stands for the field's value.
fn is_menu(block: &Block) -> bool {
    let has_code = |opcode: &str| {
        opcode.starts_with("argument_") || opcode.starts_with("data_") || crate::blocks::primitive(opcode).is_some()
    };
    block.fields.len() == 1 && block.inputs.is_empty() && !has_code(&block.opcode)
}

/// Whether any block in an input passes the test.
pub(super) fn any_reporter(input: &tree::Input, test: &impl Fn(&Block) -> bool) -> bool {
    let Some(tree::Operand::Blocks(blocks)) = &input.value else { return false };
    !input.name.starts_with("SUBSTACK")
        && (test(&blocks[0]) || blocks[0].inputs.iter().any(|input| any_reporter(input, test)))
}

pub(super) fn is_random_index(source: Source) -> bool {
    matches!(source.text(), Some("random" | "any"))
}

/// Whether it matters how often the inputs are evaluated, since they draw random numbers or run a custom block.
pub(super) fn inputs_have_effects(block: &Block) -> bool {
    block.inputs.iter().any(|input| any_reporter(input, &has_effect))
}

fn has_effect(block: &Block) -> bool {
    matches!(block.opcode.as_str(), "operator_random" | "procedures_call" | "translate_getTranslate")
        || (block.opcode == "data_itemoflist" && is_random_index(Source::of(block, "INDEX")))
}

/// The number that a text is the exact print of.
pub(super) fn printed_number(text: &str) -> Option<f64> {
    // Exponents and the infinities are left as text: `pick random` and booleans treat them differently.
    let is_plain = text.len() < 25 && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-' || byte == b'.');
    is_plain.then(|| parse_number(text)).filter(|&number| number_to_string(number) == text)
}

impl Lowering<'_> {
    pub(super) fn inputs<const N: usize>(&mut self, block: &Block, wanted: [(&str, Use); N]) -> [Operand; N] {
        let mut operands = [Operand::slot(0); N];
        self.fill_inputs(block, &wanted, &mut operands);
        operands
    }

    /// Evaluates inputs in the file's order, as Scratch does.
    pub(super) fn fill_inputs(&mut self, block: &Block, wanted: &[(&str, Use)], operands: &mut [Operand]) {
        let place_in_file = |index: usize| block.inputs.iter().position(|input| input.name == wanted[index].0);
        let mut order = [0, 1, 2];
        let order = &mut order[..wanted.len()];
        order.sort_by_key(|&index| place_in_file(index));
        for &mut index in order {
            let (name, usage) = wanted[index];
            operands[index] = self.source(Source::of(block, name), usage);
            // A custom block in a later input could change what this one reads.
            let mut later = block.inputs.iter().skip(place_in_file(index).map_or(usize::MAX, |place| place + 1));
            if later.any(|input| any_reporter(input, &|block| block.opcode == "procedures_call")) {
                operands[index] = self.keep(operands[index]);
            }
        }
    }

    pub(super) fn source(&mut self, source: Source, usage: Use) -> Operand {
        match source {
            Source::Missing if usage == Use::Number => self.constant(0.0),
            Source::Missing if usage == Use::Truth => self.constant(false),
            Source::Missing => self.undefined(),
            Source::Literal(scalar) => self.literal(scalar, usage),
            Source::Computed(tree::Operand::Literal(_, scalar)) => self.literal(scalar, usage),
            Source::Computed(tree::Operand::Broadcast(message)) => self.literal(&message.name.as_str().into(), usage),
            Source::Computed(tree::Operand::Variable(it)) => self.variable(it.id.as_deref(), &it.name),
            Source::Computed(tree::Operand::List(it)) => self.list_contents(it.id.as_deref(), &it.name),
            Source::Computed(tree::Operand::Blocks(blocks)) => {
                self.operand_depth += 1;
                let operand = self.reporter(&blocks[0]);
                self.operand_depth -= 1;
                if self.operand_depth % DEEPEST_OPERAND == DEEPEST_OPERAND - 1 { self.keep(operand) } else { operand }
            }
        }
    }

    pub(super) fn literal(&mut self, scalar: &Scalar, usage: Use) -> Operand {
        let value = match scalar {
            Scalar::Number(number) => Value::from(*number),
            Scalar::Bool(truth) => Value::from(*truth),
            Scalar::Text(text) if usage == Use::Number => {
                Value::from(Some(parse_number(text)).filter(|number| !number.is_nan()).unwrap_or(0.0))
            }
            Scalar::Text(text) => match (usage == Use::Either).then(|| printed_number(text)).flatten() {
                Some(number) => Value::from(number),
                None => (self.intern)(text),
            },
        };
        self.constant(value)
    }

    /// Evaluates an operand now.
    pub(super) fn keep(&mut self, value: Operand) -> Operand {
        if matches!(value.space, Space::Slot | Space::Constant) {
            return value;
        }
        let place = self.temporary();
        self.emit(Instruction::Set { place, value });
        place
    }

    pub(super) fn reporter(&mut self, block: &Block) -> Operand {
        match block.opcode.as_str() {
            "operator_add" => self.arithmetic(Arithmetic::Add, block),
            "operator_subtract" => self.arithmetic(Arithmetic::Subtract, block),
            "operator_multiply" => self.arithmetic(Arithmetic::Multiply, block),
            "operator_divide" => self.arithmetic(Arithmetic::Divide, block),
            "operator_mod" => self.arithmetic(Arithmetic::Modulo, block),
            "operator_lt" => self.comparison(Comparison::Less, block),
            "operator_equals" => self.comparison(Comparison::Equal, block),
            "operator_gt" => self.comparison(Comparison::Greater, block),
            "operator_round" => self.math(Some(MathOp::Round), block),
            "operator_mathop" => self.math(Source::of(block, "OPERATOR").text().and_then(MathOp::from_menu), block),
            "operator_and" => self.logic(Node::And, block),
            "operator_or" => self.logic(Node::Or, block),
            "operator_not" => {
                let [operand] = self.inputs(block, [("OPERAND", Use::Truth)]);
                self.node(Node::Not(operand))
            }
            "operator_letter_of" => {
                let [position, text] = self.inputs(block, [("LETTER", Use::Number), ("STRING", Use::AsItIs)]);
                self.node(Node::Letter { position, text })
            }
            "operator_length" => {
                let [text] = self.inputs(block, [("STRING", Use::AsItIs)]);
                self.node(Node::Length(text))
            }
            "argument_reporter_string_number" | "argument_reporter_boolean" => self.argument(block),
            "procedures_call" => self.call(block, true),
            _ => match self.data_reporter(block) {
                Some(operand) => operand,
                None => self.primitive_reporter(block),
            },
        }
    }

    fn arithmetic(&mut self, operator: Arithmetic, block: &Block) -> Operand {
        let [left, right] = self.inputs(block, [("NUM1", Use::Number), ("NUM2", Use::Number)]);
        self.node(Node::Arithmetic(operator, left, right))
    }

    fn comparison(&mut self, operator: Comparison, block: &Block) -> Operand {
        let [left, right] = self.inputs(block, [("OPERAND1", Use::Either), ("OPERAND2", Use::Either)]);
        self.node(Node::Compare(operator, left, right))
    }

    fn math(&mut self, operator: Option<MathOp>, block: &Block) -> Operand {
        let [number] = self.inputs(block, [("NUM", Use::Number)]);
        match operator {
            Some(operator) => self.node(Node::Math(operator, number)),
            None => self.constant(0.0),
        }
    }

    fn logic(&mut self, node: fn(Operand, Operand) -> Node, block: &Block) -> Operand {
        let [left, right] = self.inputs(block, [("OPERAND1", Use::Truth), ("OPERAND2", Use::Truth)]);
        self.node(node(left, right))
    }

    /// Emits jumps, for [`Lowering::land`], that are taken if a condition's truth is `when`.
    pub(super) fn jump_on(&mut self, block: &Block, name: &str, when: bool) -> Vec<u32> {
        let source = Source::of(block, name);
        // Scratch evaluates both sides of `and` and `or`, but one may be skipped unless that would show.
        match source.reporter().map(|logic| (logic.opcode.as_str(), logic)) {
            Some(("operator_not", logic)) => self.jump_on(logic, "OPERAND", !when),
            Some(("operator_and", logic)) if !inputs_have_effects(logic) => self.short_circuit(logic, false, when),
            Some(("operator_or", logic)) if !inputs_have_effects(logic) => self.short_circuit(logic, true, when),
            _ => {
                let test = self.source(source, Use::Truth);
                vec![self.emit(Instruction::Branch { test, when, to: 0 })]
            }
        }
    }

    /// One side whose truth is `decisive` settles the answer.
    fn short_circuit(&mut self, logic: &Block, decisive: bool, when: bool) -> Vec<u32> {
        let mut settled = self.jump_on(logic, "OPERAND1", decisive);
        let mut jumps = self.jump_on(logic, "OPERAND2", when);
        if when == decisive {
            jumps.append(&mut settled);
        }
        self.land(settled);
        jumps
    }
}
