//! Seeded properties: random trees with awkward names survive printing and reading, and damaged text never panics.

use fastrand::Rng;
use greenflag_notation::{GUIDE, parse};
use greenflag_sb3::catalogue::{self, BlockSpec, FieldKind, InputKind, Shape};
use greenflag_sb3::edit::Kind;
use greenflag_sb3::tree::{Block, Operand, Parameter, Reference, Signature};

use crate::*;

const PIECES: &str = "a|B|v| v|x position|timer|end|else|define|when |forever|show|length of|10|-1.5|#f00|edge|abs|all|é|猫|☁|\
                      (|)|[|]|<|>|{|}|\\|::|:|//|/|?|%|=|+|`|\"|u{41}| | |\n|\t|\r|\u{a0}|\u{200b}|run without screen refresh";

struct Generator {
    rng: Rng,
    project: Project,
    /// Variables, lists and messages.
    declared: [Vec<Reference>; 3],
    signatures: Vec<Signature>,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut it = Generator {
            rng: Rng::with_seed(seed),
            project: project(),
            declared: Default::default(),
            signatures: Vec::new(),
        };
        for (index, kind) in [Kind::Variable, Kind::List, Kind::Broadcast].into_iter().enumerate() {
            for number in 0..4 {
                let is_message = kind == Kind::Broadcast;
                let name = if is_message { format!("{}{number}", it.text()) } else { it.text() };
                let (id, owner) = (format!("{kind}{number}"), if is_message || it.rng.bool() { STAGE } else { CAT });
                it.project.declare(kind, owner, &id, &name);
                it.declared[index].push(Reference::new(name, id));
            }
        }
        for _ in 0..3 {
            let signature = it.signature();
            if it.signatures.iter().all(|other| other.proccode != signature.proccode) {
                it.signatures.push(signature);
            }
        }
        it
    }

    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> T {
        self.rng.choice(items.into_iter().collect::<Vec<_>>()).unwrap()
    }

    fn text(&mut self) -> String {
        (0..self.pick([0, 1, 1, 1, 2, 3])).map(|_| self.pick(PIECES.split('|'))).collect()
    }

    fn signature(&mut self) -> Signature {
        let (mut words, mut parameters) = (Vec::new(), Vec::new());
        for number in 1..self.rng.usize(2..5) {
            if self.rng.bool() {
                words.extend(self.text().replace('%', "").split_whitespace().map(str::to_owned));
            } else {
                let boolean = self.rng.bool();
                words.push(if boolean { "%b" } else { "%s" }.to_owned());
                parameters.push(Parameter { id: format!("p{number}"), name: self.text(), boolean });
            }
        }
        Signature { proccode: words.join(" "), parameters, warp: self.rng.bool() }
    }

    fn reference(&mut self, kind: usize) -> Reference {
        self.pick(self.declared[kind].clone())
    }

    fn spec(&mut self, shapes: &[Shape]) -> &'static BlockSpec {
        let is_named = |spec: &BlockSpec| spec.category == "procedures" || spec.words().next().is_none();
        let is_core = self.rng.bool();
        let specs = catalogue::all().iter().filter(|it| shapes.contains(&it.shape) && !is_named(it));
        self.pick(specs.filter(|spec| !is_core || spec.extension().is_none()))
    }

    fn reporter(&mut self, depth: u32) -> Operand {
        match self.rng.u8(..8) {
            0 | 1 => Operand::Variable(self.reference(0)),
            2 => Operand::List(self.reference(1)),
            3 => {
                let stray = Parameter { id: String::new(), name: self.text(), boolean: self.rng.bool() };
                let known: Vec<_> = self.signatures.iter().flat_map(|it| it.parameters.clone()).collect();
                self.pick(known.into_iter().chain([stray])).reporter().into()
            }
            _ => self.block(&[Shape::Reporter, Shape::Boolean], depth + 1).into(),
        }
    }

    fn block(&mut self, shapes: &[Shape], depth: u32) -> Block {
        let spec = self.spec(shapes);
        let mut block = spec.block();
        for field in &spec.fields {
            block = match &field.kind {
                FieldKind::Variable => block.with_reference(field.name, self.reference(0)),
                FieldKind::List => block.with_reference(field.name, self.reference(1)),
                FieldKind::Broadcast => block.with_reference(field.name, self.reference(2)),
                FieldKind::Dropdown(menu) if !menu.choices.is_empty() && self.rng.u8(..4) > 0 => {
                    block.with_field(field.name, self.pick(&menu.choices).value)
                }
                // Printing corrects the case of a choice such as `timer`.
                _ => block.with_field(field.name, self.text().replace("timer", "time")),
            };
        }
        for input in &spec.inputs {
            let nests = depth < 3 && self.rng.bool();
            let operand = match &input.kind {
                InputKind::Substack if nests => Some(Operand::Blocks(self.stack(depth + 1))),
                InputKind::Substack => None,
                InputKind::Broadcast if !nests => Some(Operand::Broadcast(self.reference(2))),
                _ if nests => Some(self.reporter(depth)),
                _ if self.rng.bool() => input.shadow(self.text()),
                _ => None,
            };
            block = operand.into_iter().fold(block, |block, operand| block.with_input(input.name, operand));
        }
        Block { comment: (self.rng.u8(..8) == 0).then(|| self.text()), ..block }
    }

    fn call(&mut self, depth: u32) -> Block {
        let signature = self.pick(self.signatures.clone());
        signature.parameters.iter().fold(signature.call(), |call, parameter| match self.rng.bool() {
            true => call.with_input(&parameter.id, self.reporter(depth)),
            false if parameter.boolean => call,
            false => call.with_input(&parameter.id, self.text().as_str()),
        })
    }

    fn stack(&mut self, depth: u32) -> Vec<Block> {
        let statement = |_| match self.rng.u8(..20) {
            0 => self.block(&[Shape::Cap, Shape::Hat, Shape::Reporter], depth),
            1 => Block::new(self.text()).with_input("A", self.reporter(depth)).with_field("B", self.text()),
            2..6 => self.call(depth),
            6..9 => self.block(&[Shape::CBlock], depth),
            _ => self.block(&[Shape::Stack], depth),
        };
        (0..3).map(statement).collect()
    }

    fn scripts(&mut self) -> Vec<Script> {
        let mut tops: Vec<_> = self.signatures.iter().map(Signature::definition).collect();
        tops.extend([self.block(&[Shape::Hat], 0), self.block(&[Shape::Stack], 0)]);
        self.rng.shuffle(&mut tops);
        tops.into_iter().map(|top| Script::new([top].into_iter().chain(self.stack(0)))).collect()
    }
}

/// All that Scratch acts on, and comments: a line for each block, input and field.
fn meaning(blocks: &[Block], lines: &mut Vec<String>) {
    for block in blocks {
        let signature =
            (block.proccode(), block.argument_names(), block.opcode.ends_with("prototype") && block.is_warp());
        lines.push(format!("{:?} {signature:?} {:?} {:?}", block.opcode, block.comment, block.fields));
        let mut inputs: Vec<_> = block.inputs.iter().filter(|input| input.value.is_some()).collect();
        inputs.sort_by_key(|input| &input.name);
        for input in inputs {
            lines.push(input.name.clone());
            match input.value.as_ref().unwrap() {
                Operand::Blocks(inner) => meaning(inner, lines),
                operand => lines.push(format!("{operand:?}")),
            }
        }
    }
    lines.push("end".to_owned());
}

#[test]
fn any_scripts_survive_printing_and_writing() {
    for seed in 0..std::env::var("SEEDS").map_or(300, |count| count.parse().unwrap()) {
        let mut generator = Generator::new(seed);
        let scripts = generator.scripts();
        let mut project = generator.project;
        project.set_scripts(CAT, &scripts).unwrap();
        let text = text_of(&project);
        let written =
            write(&mut project, CAT, &text, Mode::Replace).unwrap_or_else(|error| panic!("seed {seed}\n{text}{error}"));
        assert_eq!(written.created, [], "seed {seed}\n{text}");

        let [before, after] = [scripts, scripts_of(&project)].map(|scripts| {
            let mut lines = Vec::new();
            scripts.iter().for_each(|script| meaning(&script.blocks, &mut lines));
            lines
        });
        assert_eq!(before.iter().zip(&after).find(|(before, after)| before != after), None, "seed {seed}\n{text}");
        assert_eq!(before.len(), after.len(), "seed {seed}\n{text}");
    }
}

#[test]
fn damaged_text_is_read_or_refused() {
    let (project, mut rng) = (project(), Rng::with_seed(1));
    let examples: Vec<_> = GUIDE.split("```scratchblocks").skip(1).filter_map(|it| it.split("```").next()).collect();
    let pieces: Vec<_> = PIECES.split('|').chain([":: raw", ":: stack", ":: custom", "{\n", "\n}", ""]).collect();
    let mut refused = 0;
    for _ in 0..200 {
        let mut text = rng.choice(&examples).unwrap().to_string();
        for _ in 0..rng.usize(1..4) {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            text.replace_range(start..text.floor_char_boundary(start + rng.usize(..4)), rng.choice(&pieces).unwrap());
        }
        refused += usize::from(parse(&text, project.target_at(CAT)).is_err());
    }
    assert!((50..200).contains(&refused), "{refused}");
}
