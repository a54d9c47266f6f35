//! Blocks built from the catalogue, with each value in the kind of slot that the editor gives it.

use greenflag_sb3::catalogue::goboscript::{self, Spelling};
use greenflag_sb3::catalogue::{self, FieldKind, InputKind, InputSpec, Names};
use greenflag_sb3::tree::{Block, Input, LiteralKind, Operand, Reference, Scalar};

use super::target::Compiler;
use crate::extras::Foreign;
use crate::report::Span;
use crate::syntax::ast::{Argument, Expr, ExprKind, Name};

/// The operator of that name, on its operands in the order of the source.
pub(super) fn operator<const N: usize>(name: &str, mut operands: [Option<Operand>; N]) -> Operand {
    let spelling = goboscript::named(name)[0];
    spell(spelling, &mut operands).into()
}

/// Fills a block's first inputs, in the catalogue's order.
pub(super) fn filled<const N: usize>(mut block: Block, operands: [Operand; N]) -> Block {
    let spec = catalogue::get(&block.opcode).expect("the block is in the catalogue");
    block.inputs = spec.inputs.iter().zip(operands).map(|(slot, operand)| input(slot, operand)).collect();
    block
}

pub(super) fn set_variable(variable: &Reference, value: Operand) -> Block {
    filled(Block::new("data_setvariableto").with_reference("VARIABLE", variable.clone()), [value])
}

pub(super) fn conditional(opcode: &str, condition: Option<Operand>) -> Block {
    condition.into_iter().fold(Block::new(opcode), |block, condition| block.with_input("CONDITION", condition))
}

pub(super) fn branch(condition: Option<Operand>, then: Vec<Block>, otherwise: Option<Vec<Block>>) -> Block {
    let opcode = if otherwise.is_some() { "control_if_else" } else { "control_if" };
    conditional(opcode, condition).with_stack("SUBSTACK", then).with_stack("SUBSTACK2", otherwise.unwrap_or_default())
}

/// A slot that takes any value, as a custom block's does.
pub(super) fn text_input(name: &str, operand: Operand) -> Input {
    let slot = InputSpec { name: "", kind: InputKind::Literal(LiteralKind::Text), default: "" };
    Input { name: name.to_owned(), ..input(&slot, operand) }
}

/// An opaque colour in any notation of CSS, as `#rrggbb`.
pub(crate) fn css_color(text: &str) -> Option<String> {
    let color = text.parse::<svgtypes::Color>().ok().filter(|color| color.alpha == u8::MAX)?;
    Some(format!("#{:02x}{:02x}{:02x}", color.red, color.green, color.blue))
}

fn spell(spelling: &Spelling, operands: &mut [Option<Operand>]) -> Block {
    let mut take = |slot: &str| match spelling.fixed {
        Some((fixed, value)) if fixed == slot => Some(value.into()),
        _ => operands[spelling.arguments.iter().position(|&argument| argument == slot)?].take(),
    };
    let spec = spelling.block;
    let mut block = Block::new(&spec.opcode);
    block.inputs.reserve_exact(spec.inputs.len());
    block.inputs.extend(spec.inputs.iter().filter_map(|slot| Some(input(slot, take(slot.name)?))));
    for field in &spec.fields {
        block = match take(field.name) {
            Some(Operand::Literal(_, option)) if field.name == "STOP_OPTION" => Block::stop(&option.to_string()),
            Some(Operand::Literal(_, value)) => block.with_field(field.name, value),
            Some(Operand::Broadcast(message)) => block.with_reference(field.name, message),
            _ => block,
        };
    }
    block
}

/// A literal becomes the slot's own shadow, and a reporter covers that shadow.
fn input(slot: &InputSpec, operand: Operand) -> Input {
    let (value, covered) = match (operand, &slot.kind) {
        (Operand::Literal(_, value), &InputKind::Literal(kind)) => {
            (Operand::Literal(kind_for(kind, &value), value), None)
        }
        (Operand::Literal(_, value), InputKind::Menu { .. } | InputKind::Special { .. }) => {
            (slot.shadow(value.to_string()).expect("a menu has a shadow"), None)
        }
        (operand @ (Operand::Literal(..) | Operand::Broadcast(_)), _) => (operand, None),
        (operand, InputKind::Literal(LiteralKind::Text)) => (operand, Some("".into())),
        (operand, _) => (operand, slot.shadow(slot.default)),
    };
    Input { name: slot.name.to_owned(), value: Some(value), covered }
}

/// The slot's kind, unless its editor could not show the value.
fn kind_for(slot: LiteralKind, value: &Scalar) -> LiteralKind {
    match (slot, value) {
        (LiteralKind::Color, Scalar::Text(text))
            if text.len() == 7 && css_color(text).is_some() && text.starts_with('#') =>
        {
            slot
        }
        (LiteralKind::Color, _) => LiteralKind::Text,
        (_, Scalar::Text(text)) if !text.is_empty() && text.parse::<f64>().is_err() => LiteralKind::Text,
        _ => slot,
    }
}

impl<'a> Compiler<'a, '_, '_> {
    /// The block that a name of the language stands for, given as many arguments as it takes.
    pub fn builtin(&mut self, spelling: &'static Spelling, arguments: &[Argument<'a>]) -> Block {
        let mut operands = Vec::with_capacity(arguments.len());
        for (&slot, Argument { keyword, value }) in spelling.arguments.iter().zip(arguments) {
            if let Some(keyword) = keyword {
                self.report.error(keyword.span, "only procedures and functions take named arguments");
            }
            let operand = self.plain(value);
            operands.push(Some(self.resolve_literal(spelling, slot, operand, value)));
        }
        let mut block = spell(spelling, &mut operands);
        self.declare_covered_messages(&mut block);
        block
    }

    fn resolve_literal(&mut self, spelling: &Spelling, slot: &str, operand: Operand, source: &Expr) -> Operand {
        let Operand::Literal(_, value) = &operand else { return operand };
        let (input, field) = (spelling.block.input(slot), spelling.block.field(slot));
        match (input.map(|input| &input.kind), field.map(|field| &field.kind)) {
            (Some(InputKind::Broadcast), _) | (_, Some(FieldKind::Broadcast)) => {
                Operand::Broadcast(self.shared.message(value.to_string()))
            }
            (Some(InputKind::Literal(LiteralKind::Color)), _) if let ExprKind::Text(text) = &source.kind => {
                css_color(text).filter(|color| !color.eq_ignore_ascii_case(text)).map_or(operand, Operand::text)
            }
            (Some(InputKind::Menu { .. }), _) | (_, Some(FieldKind::Dropdown(_))) => {
                if let Some(menu) = input.and_then(InputSpec::menu).or_else(|| field?.menu()) {
                    self.check_choice(slot, menu, &value.to_string(), source.span);
                }
                operand
            }
            _ => operand,
        }
    }

    /// Reports a costume, backdrop or key that does not exist.
    fn check_choice(&mut self, slot: &str, menu: &catalogue::Menu, choice: &str, span: Span) {
        let fixed = menu.choices.iter().map(|choice| choice.value);
        if fixed.clone().any(|value| value == choice) {
            return;
        }
        let (noun, names) = match menu.names {
            Some(Names::Costumes) if !matches!(choice, "next costume" | "previous costume") => {
                ("costume", &self.costumes)
            }
            Some(Names::Backdrops) => ("backdrop", &self.shared.backdrops),
            None if slot == "KEY_OPTION" && choice != "enter" && choice.chars().count() != 1 => {
                let advice = self.report.warning(span, format!("Scratch has no key `{choice}`"));
                return advice.suggest(
                    choice,
                    fixed,
                    "keys are `space`, `enter`, `any`, `up arrow` and so on, or a letter",
                );
            }
            _ => return,
        };
        if !names.contains(choice) && choice.parse::<f64>().is_err() {
            let advice = self.report.add(self.shared.strictness(), span, format!("there is no {noun} `{choice}`"));
            advice.suggest(choice, names.iter().map(String::as_str), "add it with a `costumes` statement");
        }
    }

    fn declare_covered_messages(&mut self, block: &mut Block) {
        for input in &mut block.inputs {
            if let Some(Operand::Broadcast(message)) = &mut input.covered {
                *message = self.shared.message(std::mem::take(&mut message.name));
            }
        }
    }

    /// A block from the side file. With no opcode, it is only the holder of its one input.
    pub fn foreign(&mut self, name: Name, foreign: &Foreign, arguments: &[Argument<'a>]) -> Block {
        let mut block = Block { mutation: foreign.mutation.clone(), ..Block::new(&foreign.opcode) };
        if arguments.len() != foreign.inputs.len() {
            self.wrong_count(name, &foreign.inputs.len().to_string(), arguments.len());
        }
        let spec = catalogue::get(&foreign.opcode);
        for (slot, Argument { value, .. }) in foreign.inputs.iter().zip(arguments) {
            if slot.boolean {
                block = self.condition(value).into_iter().fold(block, |block, it| block.with_input(&slot.name, it));
                continue;
            }
            let known = spec.and_then(|spec| spec.input(&slot.name));
            match (self.plain(value), known, &slot.menu) {
                (Operand::Literal(_, choice), _, Some((opcode, field))) => {
                    block = block.with_input(&slot.name, Block::menu(opcode, field, choice));
                }
                (Operand::Literal(_, message), Some(known @ InputSpec { kind: InputKind::Broadcast, .. }), _) => {
                    block.inputs.push(input(known, Operand::Broadcast(self.shared.message(message.to_string()))));
                }
                (operand, Some(known), _) => block.inputs.push(input(known, operand)),
                (operand, None, _) => block.inputs.push(text_input(&slot.name, operand)),
            }
        }
        for (field, value) in &foreign.fields {
            block = match Scalar::from(value) {
                message if field == "BROADCAST_OPTION" => {
                    block.with_reference(field, self.shared.message(message.to_string()))
                }
                value => block.with_field(field, value),
            };
        }
        for (field, text) in &foreign.data {
            if let Some(data) = self.data(Name { text, ..name }) {
                block = block.with_reference(field, data.columns[0].clone());
            }
        }
        self.declare_covered_messages(&mut block);
        block
    }
}
