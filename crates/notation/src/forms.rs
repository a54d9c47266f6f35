//! Every way of spelling a built-in block, looked up by its words.

use std::sync::LazyLock;

use greenflag_sb3::catalogue::{self, BlockSpec, InputKind, InputSpec, Menu, Part, Shape};
use greenflag_sb3::tree::LiteralKind;
use rustc_hash::FxHashMap;

use crate::syntax::{Bracket, Mark, Phrase, Piece, Slot, is_number};

/// Stands for a slot in a key.
const SLOT: char = '\0';

/// Words that people use for one another, in lower case.
const SYNONYMS: [(&[&str], &str); 14] = [
    (&["sec", "secs", "second"], "seconds"),
    (&["step"], "steps"),
    (&["degree"], "degrees"),
    (&["layers"], "layer"),
    (&["colour"], "color"),
    (&["toward"], "towards"),
    (&["background"], "backdrop"),
    (&["gf", "@greenflag", "⚑", "🏳", "🏳️", "🏁", "🚩"], "flag"),
    (&["cw", "clockwise", "@turnright", "↻"], "right"),
    (&["ccw", "counterclockwise", "anticlockwise", "@turnleft", "↺"], "left"),
    (&["×"], "*"),
    (&["÷"], "/"),
    (&["−"], "-"),
    (&["=="], "="),
];

/// Other spellings: those of Scratch 2, and those that people and models write. `_` is a slot, and `=value` is a slot
/// that is not written because the words say what it holds.
const ALIASES: [(&str, &str); 41] = [
    ("event_whenflagclicked", "when flag clicked"),
    ("event_whenflagclicked", "when flag is clicked"),
    ("event_whenflagclicked", "when green flag is clicked"),
    ("event_whenkeypressed", "when key _ pressed"),
    ("event_whenkeypressed", "when _ key is pressed"),
    ("event_whenthisspriteclicked", "when sprite clicked"),
    ("event_whenthisspriteclicked", "when this sprite is clicked"),
    ("control_start_as_clone", "when I start as clone"),
    ("control_create_clone_of", "create a clone of _"),
    ("control_wait", "wait _"),
    ("control_repeat", "repeat _ times"),
    ("control_if", "if _"),
    ("control_if_else", "if _ else"),
    ("control_while", "repeat while _"),
    ("motion_turnright", "turn right _"),
    ("motion_turnleft", "turn left _"),
    ("motion_setrotationstyle", "set rotation style to _"),
    ("looks_switchcostumeto", "switch to costume _"),
    ("looks_switchbackdropto", "switch to backdrop _"),
    ("looks_gotofrontback", "go to _"),
    ("looks_goforwardbackwardlayers", "go back =backward _ layers"),
    ("looks_costumenumbername", "costume # =number"),
    ("looks_backdropnumbername", "backdrop # =number"),
    ("sound_play", "play sound _"),
    ("sensing_setdragmode", "set drag mode to _"),
    ("sensing_touchingobject", "touching the _"),
    ("sensing_keypressed", "_ key pressed"),
    ("sensing_coloristouchingcolor", "color _ is touching color _"),
    ("operator_random", "pick random from _ to _"),
    ("operator_random", "random _ to _"),
    ("operator_mathop", "_ _"),
    ("data_deleteoflist", "delete item _ of _"),
    ("data_deleteoflist", "delete last =last of _"),
    ("data_itemoflist", "item last =last of _"),
    ("data_itemoflist", "item random =random of _"),
    ("data_lengthoflist", "length of list _"),
    ("pen_clear", "clear"),
    ("music_setTempo", "set tempo to _ bpm"),
    ("text2speech_setLanguage", "set speech language to _"),
    ("videoSensing_setVideoTransparency", "set video transparency _"),
    ("faceSensing_whenFaceDetected", "when face detected"),
];

/// Extensions whose one-word reporters, such as `distance`, are far more often someone's variable.
const DEVICES: [&str; 6] = ["microbit", "ev3", "boost", "wedo2", "gdxfor", "makeymakey"];

/// TurboWarp's way out of a custom reporter. Scratch has no such block, so the catalogue does not.
pub static RETURN: LazyLock<BlockSpec> = LazyLock::new(|| BlockSpec {
    opcode: "procedures_return".to_owned(),
    category: "procedures",
    shape: Shape::Cap,
    hidden: true,
    sprite_only: false,
    stage_only: false,
    last: true,
    inputs: vec![InputSpec { name: "VALUE", kind: InputKind::Literal(LiteralKind::Text), default: "" }],
    fields: Vec::new(),
    notation: vec![Part::Word("return"), Part::Input(0)],
});

/// The input that holds an argument of a custom block.
pub fn argument(boolean: bool) -> &'static InputSpec {
    static VALUE: InputSpec = InputSpec { name: "", kind: InputKind::Literal(LiteralKind::Text), default: "" };
    static CONDITION: InputSpec = InputSpec { name: "", kind: InputKind::Boolean, default: "" };
    if boolean { &CONDITION } else { &VALUE }
}

#[derive(Clone, Debug)]
pub struct Form {
    pub spec: &'static BlockSpec,
    /// The inputs and fields that its slots fill, in order.
    pub slots: Vec<Part>,
    /// A slot that the words fill, and its value.
    pub preset: Option<(Part, &'static str)>,
    /// It is not how the block is printed.
    pub is_alias: bool,
}

impl Form {
    pub fn reports(&self) -> bool {
        matches!(self.spec.shape, Shape::Reporter | Shape::Boolean)
    }

    /// Whether it counts only when its category is given.
    pub fn is_obscure(&self) -> bool {
        let is_one_word = self.spec.shape == Shape::Reporter && self.spec.notation.len() == 1;
        let is_rare = self.spec.hidden || DEVICES.contains(&self.spec.category);
        (is_one_word && is_rare) || self.spec.opcode == RETURN.opcode
    }
}

static FORMS: LazyLock<FxHashMap<String, Vec<Form>>> = LazyLock::new(|| {
    let printed = specs().map(|spec| (spec, spec.notation.clone(), None, false));
    let spellings: Vec<_> = printed.chain(ALIASES.into_iter().map(alias)).collect();
    let mut forms: FxHashMap<String, Vec<Form>> = FxHashMap::default();
    let mut add = |spec: &'static BlockSpec, parts: &[Part], preset, is_alias| {
        let mut key = String::new();
        for &part in parts {
            match part {
                Part::Word(words) => push_key(&mut key, words),
                _ if is_mouth(spec, part) => {}
                _ => key.push(SLOT),
            }
        }
        let slots = parts.iter().copied().filter(|part| !matches!(part, Part::Word(_))).collect();
        forms.entry(key).or_default().push(Form { spec, slots, preset, is_alias });
    };
    for (spec, parts, preset, is_alias) in &spellings {
        if parts.iter().any(|part| matches!(part, Part::Word(_))) {
            add(spec, parts, *preset, *is_alias);
        }
    }
    // A menu's choice may be written as plain words: `stop all`, `go to front layer`, `(sqrt of (2))`.
    for (spec, parts, ..) in
        spellings.iter().filter(|(spec, _, preset, _)| preset.is_none() && spec.extension().is_none())
    {
        let Some((at, menu)) = parts.iter().enumerate().find_map(|(at, &part)| Some((at, menu(spec, part)?))) else {
            continue;
        };
        for choice in &menu.choices {
            let mut worded = parts.clone();
            worded[at] = Part::Word(choice.label);
            add(spec, &worded, Some((parts[at], choice.value)), true);
        }
    }
    forms
});

type Spelling = (&'static BlockSpec, Vec<Part>, Option<(Part, &'static str)>, bool);

fn alias((opcode, spelling): (&str, &'static str)) -> Spelling {
    let spec = catalogue::get(opcode).expect("an alias names a block");
    let mut slots = spec.notation.iter().copied().filter(|part| !matches!(part, Part::Word(_)));
    let mut next_slot = || slots.next().expect("an alias has no more slots than its block");
    let (mut parts, mut preset) = (Vec::new(), None);
    for word in spelling.split(' ') {
        match word.strip_prefix('=') {
            Some(value) => preset = Some((next_slot(), value)),
            None => parts.push(if word == "_" { next_slot() } else { Part::Word(word) }),
        }
    }
    parts.extend(slots);
    (spec, parts, preset, true)
}

/// The blocks that have words of their own.
pub fn specs() -> impl Iterator<Item = &'static BlockSpec> {
    let has_words = |spec: &&BlockSpec| spec.category != "procedures" && spec.words().next().is_some();
    catalogue::all().iter().filter(has_words).chain([&*RETURN])
}

pub fn spec(opcode: &str) -> Option<&'static BlockSpec> {
    catalogue::get(opcode).or_else(|| Some(&*RETURN).filter(|spec| spec.opcode == opcode))
}

pub fn is_mouth(spec: &BlockSpec, part: Part) -> bool {
    matches!(part, Part::Input(index) if spec.inputs[index].kind == InputKind::Substack)
}

pub fn menu(spec: &'static BlockSpec, part: Part) -> Option<&'static Menu> {
    match part {
        Part::Input(index) => spec.inputs[index].menu(),
        Part::Field(index) => spec.fields[index].menu(),
        Part::Word(_) => None,
    }
}

/// The forms with those words, the printed ones first.
pub fn find(key: &str) -> &'static [Form] {
    FORMS.get(key).map_or(&[], Vec::as_slice)
}

/// A phrase's words and the places of its slots, without what people leave out or vary: case, spaces, `?:,%`.
pub fn key(phrase: &Phrase) -> String {
    let mut key = String::new();
    for piece in &phrase.pieces {
        match piece {
            Piece::Label(label) => push_key(&mut key, label),
            Piece::Slot(Slot::Stack(_)) => {}
            Piece::Slot(_) => key.push(SLOT),
        }
    }
    key
}

/// The [`key`] of labels with a slot between each two.
pub fn key_of_labels(labels: &[impl AsRef<str>]) -> String {
    let mut key = String::new();
    for (index, label) in labels.iter().enumerate() {
        key.extend((index > 0).then_some(SLOT));
        push_key(&mut key, label.as_ref());
    }
    key
}

fn push_key(key: &mut String, label: &str) {
    for word in label.split(|c: char| c.is_whitespace() || matches!(c, '?' | ':' | ',' | '%' | SLOT)) {
        let start = key.len();
        key.extend(word.chars().flat_map(char::to_lowercase));
        if let Some((_, usual)) = SYNONYMS.iter().find(|(words, _)| words.contains(&&key[start..])) {
            key.replace_range(start.., usual);
        }
    }
}

/// The part that a line plays in the shape of a script.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Hat,
    /// It has a mouth, which the lines below it fill.
    Opens,
    Else,
    ElseIf,
    End,
}

/// `None` for a line that is neither a keyword nor a built-in block.
pub fn role(line: &Phrase) -> Option<Role> {
    let unless_stacked = |role| Some(if line.has(&Mark::Stack) { Role::Plain } else { role });
    if is_definition(line) {
        return unless_stacked(Role::Hat);
    }
    if line.escapes_keywords() || line.slots().any(|slot| matches!(slot, Slot::Stack(_))) {
        return Some(Role::Plain);
    }
    let key = key(line);
    match key.as_str() {
        "end" | "endif" | "endrepeat" | "endforever" | "enddefine" => Some(Role::End),
        "else" => Some(Role::Else),
        "elseif\0then" | "elseif\0" => Some(Role::ElseIf),
        _ => match find(&key).first()?.spec.shape {
            Shape::Hat => unless_stacked(Role::Hat),
            Shape::CBlock => Some(Role::Opens),
            _ => Some(Role::Plain),
        },
    }
}

pub fn is_definition(phrase: &Phrase) -> bool {
    phrase.bracket == Bracket::None
        && phrase.starts_with("define")
        && phrase.opcode().is_none()
        && !phrase.has(&Mark::Raw)
}

/// Makes a slot of each bare number among the words, as in `move 10 steps`, if only that gives words that are `known`.
pub fn bracket_numbers(phrase: &mut Phrase, known: impl Fn(&str) -> bool) {
    let has_number = |piece: &Piece| matches!(piece, Piece::Label(label) if label.split_whitespace().any(is_number));
    if !phrase.pieces.iter().any(has_number) || phrase.has(&Mark::Raw) || known(&key(phrase)) {
        return;
    }
    // A stand-in for each slot that was there spares copying what it holds.
    let mut bracketed = Phrase::default();
    for piece in &phrase.pieces {
        match piece {
            Piece::Slot(Slot::Stack(_)) => bracketed.push_slot(Slot::Stack(Vec::new())),
            Piece::Slot(_) => bracketed.push_slot(Slot::text("")),
            Piece::Label(label) => label.split_whitespace().for_each(|word| match is_number(word) {
                true => {
                    bracketed.push_slot(Slot::Phrase(Phrase { at: phrase.at, ..Phrase::plain(Bracket::Round, word) }))
                }
                false => bracketed.push_words(word),
            }),
        }
    }
    if known(&key(&bracketed)) {
        let slots = std::mem::replace(&mut phrase.pieces, bracketed.pieces)
            .into_iter()
            .filter(|piece| matches!(piece, Piece::Slot(_)));
        let stand_ins =
            phrase.pieces.iter_mut().filter(|piece| matches!(piece, Piece::Slot(Slot::Text(..) | Slot::Stack(_))));
        stand_ins.zip(slots).for_each(|(stand_in, slot)| *stand_in = slot);
    }
}
