//! Custom blocks. Text knows one by its labels: the words before, between and after its slots.

use greenflag_sb3::tree::{Block, Parameter, Scalar, Script, Signature};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::forms::key_of_labels;
use crate::syntax::{Phrase, Piece};

pub(crate) struct Procedure {
    pub labels: Vec<String>,
    /// Its place among those with the same labels, whose codes differ only in spaces or kinds of slot.
    pub twin: usize,
    pub signature: Signature,
    /// What each argument is when a call leaves it out, if the project says.
    pub defaults: Option<Vec<Scalar>>,
    /// False while its definition is being replaced and the text has not brought it back.
    pub is_defined: bool,
}

#[derive(Default)]
pub(crate) struct Procedures {
    all: Vec<Procedure>,
    by_code: FxHashMap<String, usize>,
    by_labels: FxHashMap<(Vec<String>, usize), usize>,
    by_key: FxHashMap<String, Vec<usize>>,
    /// The codes of definitions that only the raw form can express.
    irregular: FxHashSet<String>,
}

impl Procedure {
    /// `None` unless it is a definition whose code, ids and names agree.
    pub fn read(definition: &Block) -> Option<Procedure> {
        let prototype = definition.prototype().filter(|_| definition.opcode == "procedures_definition")?;
        let proccode = prototype.proccode()?.to_owned();
        let (labels, booleans) = labels_of_code(&proccode);
        let (ids, names) = (prototype.argument_ids(), prototype.argument_names());
        let are_distinct = ids.iter().collect::<FxHashSet<_>>().len() == ids.len();
        if ids.len() != booleans.len() || names.len() < ids.len() || !are_distinct {
            return None;
        }
        let parameters = ids.into_iter().zip(names).zip(booleans);
        let parameters = parameters.map(|((id, name), boolean)| Parameter { id, name, boolean }).collect();
        let signature = Signature { proccode, parameters, warp: prototype.is_warp() };
        Some(Procedure { labels, twin: 0, signature, defaults: Some(prototype.argument_defaults()), is_defined: true })
    }

    /// One that is new, with a parameter of each name and kind.
    pub fn new(labels: Vec<String>, parameters: impl Iterator<Item = (String, bool)>, warp: bool) -> Procedure {
        let parameter = |(number, (name, boolean))| Parameter { id: format!("arg{number}"), name, boolean };
        let parameters: Vec<_> = (1..).zip(parameters).map(parameter).collect();
        let mut words = Vec::new();
        for (index, label) in labels.iter().enumerate() {
            let escaped =
                ["%s", "%n", "%b"].iter().fold(label.clone(), |text, it| text.replace(it, &format!("\\{it}")));
            words.extend((!label.is_empty()).then_some(escaped));
            words.extend(parameters.get(index).map(|slot| if slot.boolean { "%b" } else { "%s" }.to_owned()));
        }
        let signature = Signature { proccode: words.join(" "), parameters, warp };
        Procedure { labels, twin: 0, signature, defaults: None, is_defined: true }
    }

    /// Takes over the code and ids by which existing calls know `old`, as far as its slots allow.
    pub fn succeed(&mut self, old: &Procedure) {
        let (new, before) = (&mut self.signature, &old.signature);
        new.parameters.iter_mut().zip(&before.parameters).for_each(|(new, old)| new.id.clone_from(&old.id));
        if new.parameters.iter().map(|it| it.boolean).eq(before.parameters.iter().map(|it| it.boolean)) {
            new.proccode.clone_from(&before.proccode);
            self.defaults.clone_from(&old.defaults);
        }
    }

    pub fn definition(&self) -> Block {
        let definition = self.signature.definition();
        let (Some(defaults), Some(mut prototype)) = (&self.defaults, definition.prototype().cloned()) else {
            return definition;
        };
        let defaults: serde_json::Value = defaults.iter().map(serde_json::Value::from).collect();
        prototype.mutation.get_or_insert_default().insert("argumentdefaults".into(), defaults.to_string().into());
        definition.with_input("custom_block", prototype)
    }
}

impl Procedures {
    pub fn new(scripts: &[Script]) -> Self {
        let mut procedures = Procedures::default();
        let mut twins: FxHashMap<Vec<String>, usize> = FxHashMap::default();
        for hat in scripts.iter().filter_map(|script| script.blocks.first()) {
            let Some(code) = hat.prototype().and_then(Block::proccode) else { continue };
            if procedures.by_code.contains_key(code) || procedures.irregular.contains(code) {
                continue;
            }
            match Procedure::read(hat) {
                Some(procedure) => {
                    let count = twins.entry(procedure.labels.clone()).or_default();
                    procedures.add(Procedure { twin: std::mem::replace(count, *count + 1), ..procedure });
                }
                None => procedures.irregular.extend([code.to_owned()]),
            }
        }
        procedures
    }

    fn add(&mut self, procedure: Procedure) {
        let index = self.all.len();
        self.by_code.insert(procedure.signature.proccode.clone(), index);
        self.by_labels.insert((procedure.labels.clone(), procedure.twin), index);
        self.by_key.entry(key_of_labels(&procedure.labels)).or_default().push(index);
        self.all.push(procedure);
    }

    /// Forgets that the definitions which `scripts` start with exist, but not their codes and ids.
    pub fn withdraw(&mut self, scripts: &[Script], kept: &[&[Script]]) {
        for (scripts, is_defined) in [(scripts, false)].into_iter().chain(kept.iter().map(|&kept| (kept, true))) {
            for code in scripts.iter().filter_map(|script| script.blocks.first()?.prototype()?.proccode()) {
                if let Some(&index) = self.by_code.get(code) {
                    self.all[index].is_defined = is_defined;
                }
            }
        }
    }

    /// Adds a definition from text, and says whether it is the only one with its labels.
    pub fn define(&mut self, mut procedure: Procedure) -> bool {
        let index = self.by_labels.get(&(procedure.labels.clone(), procedure.twin)).copied();
        if let Some(old) = index.map(|index| &self.all[index]) {
            if old.is_defined {
                return false;
            }
            procedure.succeed(old);
        }
        while self.by_code.get(&procedure.signature.proccode).is_some_and(|&other| Some(other) != index) {
            procedure.signature.proccode.push(' ');
        }
        match index {
            Some(index) => {
                self.by_code.insert(procedure.signature.proccode.clone(), index);
                self.all[index] = procedure;
            }
            None => self.add(procedure),
        }
        true
    }

    pub fn with_code(&self, code: &str) -> Option<&Procedure> {
        self.by_code.get(code).map(|&index| &self.all[index])
    }

    pub fn is_irregular(&self, code: &str) -> bool {
        self.irregular.contains(code)
    }

    pub fn with_labels(&self, labels: Vec<String>, twin: usize) -> Option<&Procedure> {
        self.by_labels.get(&(labels, twin)).map(|&index| &self.all[index]).filter(|procedure| procedure.is_defined)
    }

    /// Those whose words are the same but for case, spaces and punctuation.
    pub fn with_key(&self, key: &str) -> impl Iterator<Item = &Procedure> {
        self.by_key.get(key).into_iter().flatten().map(|&index| &self.all[index]).filter(|it| it.is_defined)
    }

    pub fn defined(&self) -> impl Iterator<Item = &Procedure> {
        self.all.iter().filter(|procedure| procedure.is_defined)
    }
}

/// The labels of a call or a definition: one more than it has slots.
pub(crate) fn labels_of(phrase: &Phrase) -> Vec<String> {
    let mut labels = vec![String::new()];
    for piece in &phrase.pieces {
        match piece {
            Piece::Label(label) => *labels.last_mut().expect("there is a first") = with_single_spaces(label),
            Piece::Slot(_) => labels.push(String::new()),
        }
    }
    labels
}

/// The labels of a `proccode`, and whether each slot between them is a boolean.
pub(crate) fn labels_of_code(code: &str) -> (Vec<String>, Vec<bool>) {
    let (mut labels, mut booleans, mut label) = (Vec::new(), Vec::new(), String::new());
    let mut letters = code.chars().peekable();
    while let Some(c) = letters.next() {
        match letters.next_if(|next| c == '%' && matches!(next, 's' | 'n' | 'b')) {
            Some(kind) if label.ends_with('\\') => {
                label.pop();
                label.extend([c, kind]);
            }
            Some(kind) => {
                labels.push(with_single_spaces(&std::mem::take(&mut label)));
                booleans.push(kind == 'b');
            }
            None => label.push(c),
        }
    }
    labels.push(with_single_spaces(&label));
    (labels, booleans)
}

fn with_single_spaces(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ")
}
