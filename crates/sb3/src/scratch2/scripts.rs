//! Scratch 2's nested arrays, `[selector, argument…]`, to the script tree.

use serde_json::Value;

use super::comments::Comments;
use super::names::{LIST, Messages, Scope, VARIABLE};
use super::selectors::{Selector, choice};
use super::spread;
use crate::catalogue::{FieldKind, FieldSpec, InputKind, InputSpec, Part};
use crate::tree::{Block, Input, LiteralKind, Operand, Parameter, Reference, Script, Signature};
use crate::{Scalar, json};

/// The scripts of the stage or a sprite. As in Scratch, blocks that it does not know are left out.
pub(super) fn convert(
    object: &Value,
    scope: &mut Scope,
    stage: Option<&Scope>,
    messages: &mut Messages,
    comments: &mut Comments,
) -> Vec<Script> {
    let mut converter = Converter { scope, stage, messages, comments, count: 0 };
    let convert = |saved: &Value| {
        let [x, y] = spread(json::items(saved));
        Script::new(converter.stack(json::items(&saved[2]), false)).at(x, y)
    };
    json::items(&object["scripts"]).iter().map(convert).collect()
}

struct Converter<'a> {
    scope: &'a mut Scope,
    stage: Option<&'a Scope>,
    messages: &'a mut Messages,
    comments: &'a mut Comments,
    /// Of the blocks met so far.
    count: usize,
}

impl Converter<'_> {
    fn stack(&mut self, saved: &[Value], in_boolean_slot: bool) -> Vec<Block> {
        saved.iter().filter_map(|block| self.block(block, in_boolean_slot)).collect()
    }

    fn block(&mut self, saved: &Value, in_boolean_slot: bool) -> Option<Block> {
        let number = self.count;
        self.count += 1;
        let selector = Selector::find(saved[0].as_str()?)?;
        let mut block = match selector.spec.opcode.as_str() {
            "procedures_definition" => definition(saved),
            "procedures_call" => self.call(saved),
            "argument_reporter_string_number" => {
                let boolean = in_boolean_slot || saved[2] == "b";
                Parameter { id: String::new(), name: json::string(&saved[1]), boolean }.reporter()
            }
            "control_stop" => Block::stop(&json::string(&saved[1])),
            "event_whenthisspriteclicked" if self.scope.is_stage() => Block::new("event_whenstageclicked"),
            "event_whengreaterthan" if saved[1] == "video motion" => {
                let input = self.input("REFERENCE", &InputKind::Literal(LiteralKind::Number), &saved[2]);
                Block { inputs: Vec::from_iter(input), ..Block::new("videoSensing_whenMotionGreaterThan") }
            }
            _ => self.fill(selector, saved),
        };
        // A variable or list reporter is saved inline, where it cannot hold a comment.
        if !matches!(block.opcode.as_str(), "data_variable" | "data_listcontents") {
            self.comments.attach(number, &mut block);
        }
        Some(block)
    }

    fn fill(&mut self, selector: &Selector, saved: &Value) -> Block {
        let (spec, mut block) = (selector.spec, selector.block());
        let mut arguments = (1..).map(|at| &saved[at]);
        let mut next = || arguments.next().expect("the range never ends");
        for part in &spec.notation {
            match *part {
                Part::Input(at) => {
                    let InputSpec { name, kind, .. } = &spec.inputs[at];
                    block.inputs.extend(self.input(name, kind, next()));
                }
                Part::Field(at) if block.field(spec.fields[at].name).is_none() => {
                    block = self.with_field(block, &spec.fields[at], next());
                }
                _ => {}
            }
        }
        block
    }

    fn with_field(&mut self, block: Block, field: &FieldSpec, saved: &Value) -> Block {
        let reference = match field.kind {
            FieldKind::Variable => self.scope.refer(self.stage, VARIABLE, json::string(saved)),
            FieldKind::List => self.scope.refer(self.stage, LIST, json::string(saved)),
            FieldKind::Broadcast => self.messages.refer(&json::string(saved)),
            _ => return block.with_field(field.name, choice(field.name, literal(saved))),
        };
        block.with_reference(field.name, reference)
    }

    fn call(&mut self, saved: &Value) -> Block {
        let (signature, kinds) = signature(saved, &[]);
        let slots = signature.parameters.iter().zip(kinds).enumerate();
        let inputs = slots.filter_map(|(at, (parameter, kind))| self.input(&parameter.id, &kind, &saved[at + 2]));
        Block { inputs: inputs.collect(), ..signature.call() }
    }

    /// `None` for an empty slot that has no shadow.
    fn input(&mut self, name: &str, kind: &InputKind, saved: &Value) -> Option<Input> {
        let blocks = match saved {
            Value::Array(stack) if saved[0].is_array() => self.stack(stack, false),
            Value::Array(_) => self.stack(std::slice::from_ref(saved), *kind == InputKind::Boolean),
            _ => Vec::new(),
        };
        let shadow = self.shadow(kind, Some(saved).filter(|saved| !saved.is_array()));
        let (value, covered) = if blocks.is_empty() { (shadow?, None) } else { (operand(blocks), shadow) };
        Some(Input { name: name.to_owned(), value: Some(value), covered })
    }

    /// `typed` is `None` under a block, where Scratch puts values of its own. They show if it drops that block.
    fn shadow(&mut self, kind: &InputKind, typed: Option<&Value>) -> Option<Operand> {
        let typed_or = |default: Scalar| typed.map_or(default, literal);
        Some(match kind {
            InputKind::Literal(LiteralKind::Text) => Operand::text(typed_or("".into())),
            InputKind::Literal(LiteralKind::Color) => {
                Operand::Literal(LiteralKind::Color, typed.map_or("#990000".into(), color))
            }
            InputKind::Literal(kind) => Operand::Literal(*kind, typed_or(10.0.into())),
            InputKind::Broadcast => Operand::Broadcast(self.messages.refer(&typed_or("".into()).to_string())),
            InputKind::Menu { opcode, field } => {
                let default = if *field == "OBJECT" { "_stage_" } else { "" };
                Block::menu(opcode, field, choice(field, typed_or(default.into()))).into()
            }
            InputKind::Special { opcode, field } => Block::menu(*opcode, field, typed_or(60.0.into())).into(),
            InputKind::Boolean | InputKind::Substack | InputKind::Prototype => return None,
        })
    }
}

fn operand(blocks: Vec<Block>) -> Operand {
    let reference =
        |block: &Block| Reference { name: block.fields[0].value.to_string(), id: block.fields[0].id.clone() };
    match &blocks[..] {
        [block] if block.opcode == "data_variable" => Operand::Variable(reference(block)),
        [block] if block.opcode == "data_listcontents" => Operand::List(reference(block)),
        _ => Operand::Blocks(blocks),
    }
}

fn literal(saved: &Value) -> Scalar {
    if saved.is_null() { "".into() } else { saved.into() }
}

/// An opaque colour is saved as a negative number. Scratch 3 shows any other with an alpha as black.
fn color(saved: &Value) -> Scalar {
    const RANGE: i64 = 1 << 24;
    let packed = json::number(saved).map(|packed| packed as i64).filter(|packed| (-RANGE..RANGE).contains(packed));
    format!("#{:06x}", packed.unwrap_or(0).rem_euclid(RANGE)).into()
}

/// From `[selector, "jump %n high", …]`, with the kind of each argument's slot.
fn signature(saved: &Value, names: &[Value]) -> (Signature, Vec<InputKind>) {
    let proccode = json::string(&saved[1]);
    let kind = |word: &str| match word.get(..2)? {
        "%n" => Some(InputKind::Literal(LiteralKind::Number)),
        "%s" => Some(InputKind::Literal(LiteralKind::Text)),
        "%b" => Some(InputKind::Boolean),
        _ => None,
    };
    let kinds: Vec<_> = proccode.split_whitespace().filter_map(kind).collect();
    let parameter = |(at, kind): (usize, &InputKind)| Parameter {
        id: format!("input{at}"),
        name: names.get(at).map(json::string).unwrap_or_default(),
        boolean: *kind == InputKind::Boolean,
    };
    (Signature { parameters: kinds.iter().enumerate().map(parameter).collect(), proccode, warp: false }, kinds)
}

/// From `["procDef", code, names, defaults, warp]`.
fn definition(saved: &Value) -> Block {
    let (signature, _) = signature(saved, json::items(&saved[2]));
    let mut hat = Signature { warp: json::is_truthy(&saved[4]), ..signature }.definition();
    if let Some(Operand::Blocks(prototype)) = &mut hat.inputs[0].value
        && let Some(mutation) = prototype[0].mutation.as_mut().filter(|_| saved[3].is_array())
    {
        mutation.insert("argumentdefaults".into(), json::print(&saved[3]).into());
    }
    hat
}
