//! Random projects, full of the values and control flow that a compiler gets wrong.

use fastrand::Rng;
use greenflag_sb3::Project;
use greenflag_sb3::tree::{Block, Operand, Parameter, Reference, Script, Signature};
use serde_json::json;

const VARIABLES: [&str; 6] = ["a", "b", "c", "own a", "own b", "own c"];
const LISTS: [&str; 3] = ["list", "other list", "own list"];
const MESSAGES: [&str; 2] = ["ping", "pong"];
const PLAIN: &str = "0|1|2|3|4|5|7|10|-1|-3|0.5|2.5|-2.5|0.1|16|360|65536|2147483647|1000003";
const ODD: &str = "|-0| |1e308|-1e308|5e-324|Infinity|-Infinity|NaN|9007199254740993|0.49999999999999994|01|1.0|0x10|true|false\
|abc|ABC|a|é|日本|a rather long text|last|random|all";
const MATHS: &str = "abs|floor|ceiling|sqrt|floor|sin|cos|tan|asin|atan|ln|e ^";

struct Generator<'a> {
    random: &'a mut Rng,
    procedures: Vec<Signature>,
    /// The custom block being defined.
    current: Option<usize>,
    /// How often a value is something other than a plain number. At 0 a program stays on the fast paths for long.
    oddness: f64,
}

pub fn project(random: &mut Rng) -> Project {
    let variables = |names: &[&str]| {
        json!(names.iter().map(|&it| (it.to_owned(), json!([it, 3]))).collect::<serde_json::Map<_, _>>())
    };
    let list = |name: &str| json!([name, [5, "1", 2.5, 3, 1, 8, 4, 2]]);
    let costumes = json!([{"name": "missing", "assetId": "0".repeat(32), "dataFormat": "svg"}]);
    let mut project = Project::from_json(json!({"meta": {"semver": "3.0.0"}, "targets": [
        {"isStage": true, "name": "Stage", "blocks": {}, "costumes": costumes, "sounds": [],
         "variables": variables(&VARIABLES[..3]), "lists": {LISTS[0]: list(LISTS[0]), LISTS[1]: list(LISTS[1])}},
        {"isStage": false, "name": "Sprite", "blocks": {}, "costumes": costumes, "sounds": [], "visible": random.u8(..4) == 0,
         "variables": variables(&VARIABLES[3..]), "lists": {LISTS[2]: list(LISTS[2])}},
    ]}))
    .unwrap();

    let signature = |index: usize| Signature {
        proccode: format!("block {index}"),
        parameters: (0..random.usize(..7))
            .map(|it| Parameter { id: format!("p{it}"), name: format!("p{it}"), boolean: false })
            .collect(),
        warp: random.u8(..4) > 0,
    };
    let procedures = (0..4).map(signature).collect();
    let oddness = [0.0, 0.02, 0.1, 0.3][random.usize(..4)];
    let mut generator = Generator { random, procedures, current: None, oddness };
    let mut scripts = Vec::new();
    for index in 0..generator.procedures.len() {
        generator.current = Some(index);
        scripts.push(generator.script(generator.procedures[index].definition()));
    }
    generator.current = None;
    let receive =
        |name| Block::new("event_whenbroadcastreceived").with_reference("BROADCAST_OPTION", Reference::new(name, name));
    for hat in [
        Block::new("event_whenflagclicked"),
        Block::new("control_start_as_clone"),
        receive(MESSAGES[0]),
        receive(MESSAGES[1]),
    ] {
        scripts.push(generator.script(hat));
    }
    let main_loop = Block::new("control_forever")
        .with_stack("SUBSTACK", [generator.call(), generator.statement(1), generator.call()]);
    scripts.push(Script::new([Block::new("event_whenflagclicked"), main_loop]));
    project.set_scripts(1, &scripts).unwrap();
    project
}

impl Generator<'_> {
    fn pick<'t>(&mut self, choices: &'t str) -> &'t str {
        self.random.choice(choices.split('|').collect::<Vec<_>>()).unwrap()
    }

    fn is_odd(&mut self) -> bool {
        self.random.f64() < self.oddness
    }

    fn reference(&mut self, names: &[&str]) -> Reference {
        let name = names[self.random.usize(..names.len())];
        Reference::new(name, name)
    }

    fn on_variable(&mut self, opcode: &str) -> Block {
        Block::new(opcode).with_reference("VARIABLE", self.reference(&VARIABLES))
    }

    fn on_list(&mut self, opcode: &str) -> Block {
        Block::new(opcode).with_reference("LIST", self.reference(&LISTS))
    }

    fn fill(&mut self, block: Block, inputs: &[&str], depth: u32) -> Block {
        inputs.iter().fold(block, |block, input| block.with_input(input, self.value(depth)))
    }

    fn one_of(&mut self, opcodes: &str, inputs: &[&str], depth: u32) -> Block {
        let block = Block::new(self.pick(opcodes));
        self.fill(block, inputs, depth)
    }

    fn script(&mut self, hat: Block) -> Script {
        Script::new([hat].into_iter().chain(self.stack(2)))
    }

    fn stack(&mut self, depth: u32) -> Vec<Block> {
        (0..self.random.usize(1..5)).map(|_| self.statement(depth)).collect()
    }

    /// Mostly of a later block, so that most programs do not recurse without end.
    fn call(&mut self) -> Block {
        let first = self.current.filter(|_| self.random.u8(..8) > 0).map_or(0, |current| current + 1);
        let Some(callee) = self.random.choice(&self.procedures[first..]).cloned() else { return self.statement(0) };
        callee.parameters.iter().fold(callee.call(), |call, parameter| call.with_input(&parameter.id, self.value(1)))
    }

    fn statement(&mut self, depth: u32) -> Block {
        let (block, inputs): (Block, &[&str]) = match self.random.u8(..if depth == 0 { 14 } else { 24 }) {
            0..=3 => (self.on_variable("data_setvariableto"), &["VALUE"]),
            4 => (self.on_variable("data_changevariableby"), &["VALUE"]),
            5 => return self.on_variable("data_changevariableby").with_input("VALUE", self.pick("1|-1")),
            6 => (self.on_list("data_addtolist"), &["ITEM"]),
            7 | 8 => (self.on_list("data_replaceitemoflist").with_input("INDEX", self.index(1)), &["ITEM"]),
            9 => (
                self.on_list("data_deleteoflist")
                    .with_input("INDEX", if self.random.bool() { "last".into() } else { self.index(1) }),
                &[],
            ),
            10 => return self.rare_statement(),
            11..=13 => return self.call(),
            14..=17 => {
                let opcode = self.pick("control_if|control_if_else");
                let block = Block::new(opcode)
                    .with_input("CONDITION", self.condition(2))
                    .with_stack("SUBSTACK", self.stack(depth - 1));
                return if opcode == "control_if" {
                    block
                } else {
                    block.with_stack("SUBSTACK2", self.stack(depth - 1))
                };
            }
            18 => {
                let stop = Block::new("control_if").with_input("CONDITION", self.condition(1));
                return stop.with_stack("SUBSTACK", [Block::stop("this script")]);
            }
            _ => return self.looping(depth),
        };
        self.fill(block, inputs, 3)
    }

    fn looping(&mut self, depth: u32) -> Block {
        let block = match self.random.u8(..8) {
            0 => Block::new(self.pick("control_repeat_until|control_while")).with_input("CONDITION", self.condition(2)),
            1 => self.on_variable("control_for_each").with_input("VALUE", self.index(1)),
            2 => Block::new("control_repeat").with_input("TIMES", self.index(2)),
            _ => Block::new("control_repeat").with_input("TIMES", self.pick("2|3|5|20")),
        };
        block.with_stack("SUBSTACK", self.stack(depth - 1))
    }

    fn rare_statement(&mut self) -> Block {
        match self.random.u8(..12) {
            0 => Block::new("control_wait").with_input("DURATION", self.pick("0|0.05")),
            1 => Block::new(self.pick("event_broadcast|event_broadcastandwait"))
                .with_input("BROADCAST_INPUT", Operand::Broadcast(self.reference(&MESSAGES))),
            2 => Block::new("control_create_clone_of").with_input("CLONE_OPTION", "_myself_"),
            3 => Block::new("control_delete_this_clone"),
            4 => self.one_of("looks_say", &["MESSAGE"], 2),
            5 => self.one_of("sound_setvolumeto", &["VOLUME"], 1),
            6 => self.one_of("motion_gotoxy", &["X", "Y"], 2),
            7 => self.one_of("procedures_return", &["VALUE"], 2),
            8 => self.on_list("data_deletealloflist"),
            9 => Block::stop(self.pick("other scripts in sprite|other scripts in sprite|all")),
            _ => self.on_list("data_insertatlist").with_input("INDEX", self.index(1)).with_input("ITEM", self.value(1)),
        }
    }

    /// Usually within a short list.
    fn index(&mut self, depth: u32) -> Operand {
        match self.random.u8(..6) {
            _ if self.is_odd() => self.value(depth),
            0 => self.on_list("data_lengthoflist").into(),
            2 => self.leaf(),
            3 => self.one_of("operator_add|operator_subtract|operator_multiply", &["NUM1", "NUM2"], 0).into(),
            1 => self.pick("1|2|3|1.5").into(),
            _ => {
                let remainder = self.one_of("operator_mod", &["NUM1"], depth).with_input("NUM2", "4");
                Block::new("operator_add").with_input("NUM1", remainder).with_input("NUM2", "1").into()
            }
        }
    }

    fn condition(&mut self, depth: u32) -> Operand {
        let block = match self.random.u8(..8) {
            _ if self.is_odd() => return self.value(depth),
            0 if depth > 0 => Block::new("operator_not").with_input("OPERAND", self.condition(depth - 1)),
            1 | 2 if depth > 0 => Block::new(self.pick("operator_and|operator_or"))
                .with_input("OPERAND1", self.condition(depth - 1))
                .with_input("OPERAND2", self.condition(depth - 1)),
            _ => self.one_of("operator_lt|operator_gt|operator_equals", &["OPERAND1", "OPERAND2"], depth),
        };
        block.into()
    }

    fn value(&mut self, depth: u32) -> Operand {
        if depth == 0 || self.random.u8(..4) == 0 {
            return self.leaf();
        }
        let depth = depth - 1;
        if self.is_odd() {
            return self.odd_value(depth);
        }
        let block = match self.random.u8(..10) {
            0 => self.one_of("operator_mathop", &["NUM"], depth).with_field("OPERATOR", self.pick(MATHS)),
            1 => self.one_of("operator_round", &["NUM"], depth),
            2 | 3 => self.on_list("data_itemoflist").with_input("INDEX", self.index(depth)),
            _ => {
                let opcodes =
                    "operator_add|operator_subtract|operator_multiply|operator_divide|operator_mod|operator_mod";
                self.one_of(opcodes, &["NUM1", "NUM2"], depth)
            }
        };
        block.into()
    }

    fn odd_value(&mut self, depth: u32) -> Operand {
        let block = match self.random.u8(..9) {
            0 => return self.condition(depth),
            // One side is a literal, or the text would double at every turn.
            1 | 2 => self.one_of("operator_join", &["STRING1"], depth).with_input("STRING2", self.pick("x|7|.|Ж")),
            3 => self.one_of("operator_letter_of", &["STRING"], depth).with_input("LETTER", self.index(depth)),
            4 => self.one_of("operator_length", &["STRING"], depth),
            5 => self.one_of("operator_contains", &["STRING1", "STRING2"], depth),
            6 => self.one_of("operator_random", &["FROM", "TO"], depth),
            7 => self.on_list("data_itemnumoflist").with_input("ITEM", self.value(depth)),
            _ => self.call(),
        };
        block.into()
    }

    fn leaf(&mut self) -> Operand {
        let parameters = self.current.map_or(&[][..], |current| &self.procedures[current].parameters);
        let parameter = self.random.choice(parameters).map(Parameter::reporter);
        match (self.random.u8(..5), parameter) {
            _ if self.is_odd() => self.pick(ODD).into(),
            (0, Some(parameter)) => parameter.into(),
            (1 | 2, _) => self.pick(PLAIN).into(),
            _ => Operand::Variable(self.reference(&VARIABLES)),
        }
    }
}
