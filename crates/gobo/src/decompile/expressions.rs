//! Reporters to expressions.

use greenflag_sb3::catalogue::goboscript::{self, Spelling};
use greenflag_sb3::catalogue::{self, BlockSpec, InputKind, Shape};
use greenflag_sb3::tree::{Block, LiteralKind, Operand, Scalar, Script};

use super::data::holds_list;
use super::scripts::Printer;
use crate::compile::{PLATFORM_TESTS, css_color};
use crate::syntax::token::quote;
use crate::syntax::{PREFIX_OPERATORS, Precedence};

pub(super) struct Expr {
    pub text: String,
    precedence: Precedence,
}

/// What a slot can tell about a literal that looks like a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    /// `5` and `"5"` are the same to it.
    Casting,
    /// It passes the value on, to blocks that may tell them apart.
    Exact,
    /// It holds a name, which is always text.
    Name,
}

impl Expr {
    pub fn term(text: String) -> Expr {
        Expr { text, precedence: Precedence::Term }
    }

    fn infix(left: Expr, sign: &str, right: Expr) -> Expr {
        let precedence = Precedence::of_infix(sign).expect("the sign is an operator");
        let [loosest_left, loosest_right] = precedence.operands();
        Expr { text: left.within(loosest_left) + " " + sign + " " + &right.within(loosest_right), precedence }
    }

    pub fn not(self) -> Expr {
        Expr { text: format!("not {}", self.within(Precedence::Prefix)), precedence: Precedence::Prefix }
    }

    fn within(self, loosest: Precedence) -> String {
        if self.precedence < loosest { format!("({})", self.text) } else { self.text }
    }
}

/// Whether most numbers whose type can matter are stored as text.
pub(super) fn prefers_text<'s>(scripts: impl Iterator<Item = &'s Script>) -> bool {
    let mut balance = 0isize;
    let mut count = |block: &Block| {
        for input in block.inputs.iter().filter(|input| slot_of(block, &input.name) == Slot::Exact) {
            match &input.value {
                Some(Operand::Literal(_, Scalar::Text(text))) => balance += isize::from(is_plain_number(text)),
                Some(Operand::Literal(_, Scalar::Number(_))) => balance -= 1,
                _ => {}
            }
        }
    };
    scripts.for_each(|script| script.visit(&mut count));
    balance >= 0
}

/// Whether it is a number with no exponent, written as Scratch would write it.
fn is_plain_number(text: &str) -> bool {
    !text.contains('e') && text.parse().is_ok_and(|n: f64| n.is_finite() && Scalar::Number(n).to_string() == text)
}

pub(super) fn slot_of(block: &Block, input: &str) -> Slot {
    match catalogue::get(&block.opcode).and_then(|spec| spec.input(input)) {
        None => Slot::Exact,
        Some(input) => match &input.kind {
            InputKind::Literal(LiteralKind::Text) if !block.opcode.starts_with("operator_") => Slot::Exact,
            InputKind::Broadcast => Slot::Name,
            InputKind::Menu { .. } if !block.opcode.starts_with("music_") => Slot::Name,
            _ => Slot::Casting,
        },
    }
}

/// The value of a literal or of a menu.
pub(super) fn literal(operand: &Operand) -> Option<&Scalar> {
    match operand {
        Operand::Literal(_, value) => Some(value),
        Operand::Blocks(blocks) if is_menu(&blocks[0]) => Some(&blocks[0].fields[0].value),
        _ => None,
    }
}

pub(super) fn is_menu(block: &Block) -> bool {
    let is_shadow = catalogue::get(&block.opcode).map_or(block.shadow, |spec| spec.shape == Shape::Menu);
    is_shadow && block.fields.len() == 1 && block.inputs.is_empty()
}

/// The block in an input, if it is the whole of one that has this opcode.
pub(super) fn inner<'b>(block: &'b Block, input: &str, opcode: &str) -> Option<&'b Block> {
    let Some(Operand::Blocks(blocks)) = block.input(input) else { return None };
    let [inner] = &blocks[..] else { return None };
    (inner.opcode == opcode && inner.comment.is_none() && regular(inner).is_some()).then_some(inner)
}

/// The block's entry in the catalogue, if it has the inputs and fields which that lists.
pub(super) fn regular(block: &Block) -> Option<&'static BlockSpec> {
    let spec = catalogue::get(&block.opcode)?;
    let is_optional = |kind: &InputKind| matches!(kind, InputKind::Boolean | InputKind::Substack);
    let has_inputs = spec.inputs.iter().all(|input| is_optional(&input.kind) || block.input(input.name).is_some());
    let has_fields = spec.fields.iter().all(|field| block.field(field.name).is_some());
    let place = |name: &str| spec.inputs.iter().position(|input| input.name == name);
    // The compiler reads the names of colours, and Scratch does not.
    let names_a_color = spec.inputs.iter().any(|input| {
        let text =
            block.input(input.name).and_then(literal).filter(|_| input.kind == InputKind::Literal(LiteralKind::Color));
        text.map(Scalar::to_string)
            .is_some_and(|text| css_color(&text).is_some_and(|it| !it.eq_ignore_ascii_case(&text)))
    });
    (has_inputs && has_fields && !names_a_color && is_in_order(block, place)).then_some(spec)
}

/// Whether every input has a `place`, and evaluating them in the order of those draws the same random numbers.
pub(super) fn is_in_order(block: &Block, place: impl Fn(&str) -> Option<usize>) -> bool {
    let filled = || block.inputs.iter().filter(|input| input.value.is_some());
    let evaluated = || filled().filter(|input| !input.name.starts_with("SUBSTACK"));
    filled().all(|input| place(&input.name).is_some())
        && (evaluated().is_sorted_by_key(|input| place(&input.name))
            || evaluated()
                .filter(|input| input.value.as_ref().is_some_and(has_effects))
                .is_sorted_by_key(|it| place(&it.name)))
}

fn has_effects(operand: &Operand) -> bool {
    let Operand::Blocks(blocks) = operand else { return false };
    let mut found = false;
    blocks[0].visit(&mut |block| {
        let index = block.input("INDEX").and_then(literal).map(Scalar::to_string);
        found |= matches!(block.opcode.as_str(), "operator_random" | "procedures_call")
            || matches!(index.as_deref(), Some("random" | "any"));
    });
    found
}

/// The narrowest name that the language has for the block.
pub(super) fn spelling(block: &Block) -> Option<&'static Spelling> {
    let fits = |spelling: &&Spelling| {
        let Some((slot, fixed)) = spelling.fixed else { return spelling.name != "in" };
        let value = block.input(slot).and_then(literal).or_else(|| Some(&block.field(slot)?.value));
        // Scratch takes the choices that it stores in capitals in any case.
        value.map(Scalar::to_string).is_some_and(|value| value == fixed || value.to_uppercase() == fixed)
    };
    goboscript::of_opcode(&block.opcode).iter().copied().find(fits)
}

impl Printer<'_> {
    /// What is in an input, or else in the field of that name.
    pub fn slot(&mut self, block: &Block, name: &str) -> Expr {
        let kind = catalogue::get(&block.opcode).and_then(|spec| spec.input(name)).map(|input| &input.kind);
        match (block.input(name), block.field(name)) {
            (operand, _) if kind == Some(&InputKind::Boolean) => self.condition(operand, false),
            (Some(operand), _) => self.operand(operand, slot_of(block, name)),
            (None, Some(field)) => match (holds_list(name), field.value.to_string()) {
                (Some(is_list), text) => self.datum(is_list, field.id.as_deref(), &text),
                (None, text) => Expr::term(quote(&self.tables.message(self.owner, field.id.as_deref(), &text))),
            },
            (None, None) => Expr::term(quote("")),
        }
    }

    pub fn arguments(&mut self, block: &Block, spelling: &Spelling) -> String {
        spelling.arguments.iter().map(|name| self.slot(block, name).text).collect::<Vec<_>>().join(", ")
    }

    pub fn operand(&mut self, operand: &Operand, slot: Slot) -> Expr {
        match operand {
            _ if let Some(value) = literal(operand) => self.literal(value, slot),
            Operand::Broadcast(it) => Expr::term(quote(&self.tables.message(self.owner, it.id.as_deref(), &it.name))),
            Operand::Variable(it) => self.datum(false, it.id.as_deref(), &it.name),
            Operand::List(it) => self.datum(true, it.id.as_deref(), &it.name),
            Operand::Blocks(blocks) => {
                if blocks.len() > 1 {
                    self.note("Blocks that hung below a reporter, where Scratch never runs them, are left out.");
                }
                self.reporter(&blocks[0])
            }
            Operand::Literal(..) => unreachable!("a literal has a value"),
        }
    }

    /// What is in a boolean slot. An argument keeps its value, where other slots ask only whether it is true.
    pub fn condition(&mut self, operand: Option<&Operand>, is_argument: bool) -> Expr {
        let Some(operand) = operand else { return Expr::term("false".into()) };
        if let Operand::Blocks(blocks) = operand
            && let [block] = &blocks[..]
            && let Some(spec) = regular(block)
        {
            match spec.opcode.as_str() {
                "data_listcontainsitem" => return self.search(block, "in"),
                "data_itemnumoflist" if !is_argument => return self.search(block, "in"),
                opcode if spec.shape == Shape::Boolean || opcode == "data_itemoflist" => return self.reporter(block),
                _ => {}
            }
        }
        let value = self.operand(operand, Slot::Exact);
        self.as_it_is(value)
    }

    pub fn datum(&self, is_list: bool, id: Option<&str>, name: &str) -> Expr {
        let datum = self.tables.find(self.owner, is_list, id, name).expect("every reference has been declared");
        Expr::term(datum.identifier.clone())
    }

    pub fn reporter(&mut self, block: &Block) -> Expr {
        self.comments.extend(block.comment.clone());
        let is_reporter = |spec: &&BlockSpec| matches!(spec.shape, Shape::Reporter | Shape::Boolean);
        let native = regular(block).filter(is_reporter).and_then(|_| self.native_reporter(block));
        native.unwrap_or_else(|| self.foreign_reporter(block))
    }

    fn native_reporter(&mut self, block: &Block) -> Option<Expr> {
        let holds_list = |input| matches!(block.input(input), Some(Operand::List(_)));
        Some(match block.opcode.as_str() {
            "data_variable" => self.slot(block, "VARIABLE"),
            "data_listcontents" => self.slot(block, "LIST"),
            "data_itemoflist" => self.item(block),
            "data_lengthoflist" => prefix("length", self.slot(block, "LIST")),
            "data_itemnumoflist" => self.search(block, "in"),
            "data_listcontainsitem" => Expr::infix(self.search(block, "in"), ">", Expr::term("0".into())),
            "argument_reporter_string_number" | "argument_reporter_boolean" => self.argument(block)?,
            // These would be taken for the list's own length and items.
            "operator_length" | "operator_letter_of" if holds_list("STRING") => return None,
            "operator_letter_of" => {
                let text = self.slot(block, "STRING").within(Precedence::Term);
                Expr::term(format!("{text}[{}]", self.slot(block, "LETTER").text))
            }
            "operator_not" => self.negation(block),
            "sensing_of" => {
                let object = match block.input("OBJECT").and_then(literal).map(Scalar::to_string).as_deref() {
                    Some("Stage" | "stage") => return None,
                    Some("_stage_") => quote("Stage"),
                    _ => self.slot(block, "OBJECT").within(Precedence::Term),
                };
                Expr::term(format!("{object}.{}", quote(&block.field("PROPERTY")?.value.to_string())))
            }
            _ => match spelling(block)? {
                Spelling { name: "floor", .. } if let Some(quotient) = inner(block, "NUM", "operator_divide") => {
                    self.binary(quotient, "//")
                }
                Spelling { name, .. } if Precedence::of_infix(name).is_some() => self.binary(block, name),
                Spelling { name, arguments, .. } if PREFIX_OPERATORS.contains(name) => {
                    prefix(name, self.slot(block, arguments[0]))
                }
                spelling => Expr::term(format!("{}({})", spelling.name, self.arguments(block, spelling))),
            },
        })
    }

    pub fn item(&mut self, block: &Block) -> Expr {
        Expr::term(format!("{}[{}]", self.slot(block, "LIST").text, self.slot(block, "INDEX").text))
    }

    fn search(&mut self, block: &Block, sign: &str) -> Expr {
        Expr::infix(self.slot(block, "ITEM"), sign, self.slot(block, "LIST"))
    }

    fn binary(&mut self, block: &Block, sign: &str) -> Expr {
        let inputs = &goboscript::of_opcode(&block.opcode)[0].arguments;
        Expr::infix(self.slot(block, inputs[0]), sign, self.slot(block, inputs[1]))
    }

    fn negation(&mut self, block: &Block) -> Expr {
        for (opcode, sign) in [("operator_equals", "!="), ("operator_gt", "<="), ("operator_lt", ">=")] {
            if let Some(comparison) = inner(block, "OPERAND", opcode) {
                return self.binary(comparison, sign);
            }
        }
        match inner(block, "OPERAND", "data_listcontainsitem") {
            Some(search) => self.search(search, "not in"),
            None => self.slot(block, "OPERAND").not(),
        }
    }

    fn argument(&self, block: &Block) -> Option<Expr> {
        let (name, is_boolean) = (block.field("VALUE")?.value.to_string(), block.opcode.ends_with("boolean"));
        // Of two parameters with one name, the last counts.
        let identifier = match self.parameters.iter().rfind(|(_, parameter)| parameter.name == name) {
            Some((identifier, parameter)) => (parameter.boolean == is_boolean).then_some(identifier.as_str())?,
            None => PLATFORM_TESTS.iter().find(|(_, test)| is_boolean && *test == name)?.0,
        };
        Some(Expr::term(format!("${identifier}")))
    }

    fn literal(&self, value: &Scalar, slot: Slot) -> Expr {
        let text = value.to_string();
        let is_plain = is_plain_number(&text);
        let precedence = if text.starts_with('-') { Precedence::Prefix } else { Precedence::Term };
        let keeps_type =
            |is_text| (slot == Slot::Casting && is_plain) || (slot != Slot::Name && self.numbers_as_text == is_text);
        match value {
            Scalar::Text(_) if is_plain && keeps_type(true) => Expr { text, precedence },
            Scalar::Text(_) => Expr::term(quote(&text)),
            Scalar::Number(_) if keeps_type(false) => Expr { text, precedence },
            // Only an operator gives a real number there.
            Scalar::Number(_) => Expr::infix(Expr { text, precedence }, "+", Expr::term(quote("0"))),
            Scalar::Bool(flag) => Expr::term((!flag).to_string()).not(),
        }
    }
}

fn prefix(name: &str, operand: Expr) -> Expr {
    Expr { text: format!("{name}({})", operand.text), precedence: Precedence::Prefix }
}
