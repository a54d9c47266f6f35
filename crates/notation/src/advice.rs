//! What to say about text that means nothing: the nearest block or name, and the usual slips.

use greenflag_sb3::catalogue::{BlockSpec, InputKind, Part, Shape};
use greenflag_sb3::tree::LiteralKind;

use crate::error::quote;
use crate::forms;
use crate::identify::Context;
use crate::scope::Procedure;
use crate::syntax::{Bracket, Phrase, Piece, Slot, is_number, render_line};

pub const TOO_DEEP: &str = "blocks nest more than 10,000 deep here. Split the script into custom blocks";
const _: () = assert!(greenflag_sb3::MAX_NESTING == 10_000);

const LONGEST_COMPARED: usize = 60;
const MOST_LISTED: usize = 12;
/// A name this like another is taken for a slip of the finger.
const SLIP: f64 = 0.75;

/// What Scratch lacks, by the key of what people write for it.
const MISSING: [(&[&str], &str); 7] = [
    (&["-\0"], "To negate, write `((0) - (a))`"),
    (&["\0>=\0"], "Scratch has no `>=`: write `<not <(a) < (b)>>`"),
    (&["\0<=\0"], "Scratch has no `<=`: write `<not <(a) > (b)>>`"),
    (&["\0!=\0", "\0≠\0"], "Scratch has no `!=`: write `<not <(a) = (b)>>`"),
    (&["true", "false"], "Scratch has no such block: an empty `<>` is false, and `<not <>>` is true"),
    (&["\0\0"], "For a remainder, write `((a) mod (b))`"),
    (&["return\0"], "Scratch's custom blocks give no value: set a variable. For TurboWarp's, add `:: custom`"),
];

fn comparable(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).take(LONGEST_COMPARED).flat_map(char::to_lowercase).collect()
}

fn spelling_likeness(a: &str, b: &str) -> f64 {
    strsim::normalized_damerau_levenshtein(&comparable(a), &comparable(b))
}

fn likeness(a: &str, b: &str) -> f64 {
    (spelling_likeness(a, b) + strsim::sorensen_dice(&comparable(a), &comparable(b))) / 2.0
}

fn best<T>(scored: impl Iterator<Item = (f64, T)>) -> Option<(f64, T)> {
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best })
}

/// A sentence, with a space before it, that names the nearest choice, or all if they are few. It may be empty.
pub fn did_you_mean<'a>(wrong: &str, choices: impl Iterator<Item = &'a str>) -> String {
    let choices: Vec<_> = choices.collect();
    let starts_with_it = |choice: &str| wrong.len() > 2 && comparable(choice).starts_with(&comparable(wrong));
    let score = |choice| spelling_likeness(wrong, choice).max(if starts_with_it(choice) { 0.5 } else { 0.0 });
    match best(choices.iter().map(|choice| (score(choice), choice))) {
        Some((score, choice)) if score >= 0.5 => format!(" Did you mean {}?", quote(choice)),
        Some(_) if choices.len() <= MOST_LISTED => {
            format!(" The choices are {}.", choices.into_iter().map(quote).collect::<Vec<_>>().join(", "))
        }
        _ => String::new(),
    }
}

/// The number and text of the line that most resembles `wrong`.
pub fn nearest_line<'a>(wrong: &str, text: &'a str) -> Option<(usize, &'a str)> {
    let wrong = comparable(wrong);
    let lines = (1..).zip(text.lines().map(str::trim));
    best(lines.map(|line| (strsim::sorensen_dice(&wrong, &comparable(line.1)), line))).map(|(_, line)| line)
}

fn key_of(spec: &BlockSpec) -> String {
    let word = |&part: &Part| match part {
        Part::Word(word) => forms::key_of_labels(&[word]),
        _ if forms::is_mouth(spec, part) => String::new(),
        _ => "\0".to_owned(),
    };
    spec.notation.iter().map(word).collect()
}

/// The built-in block that a phrase most resembles, and how much, from 0 to 1.
pub fn nearest_block(phrase: &Phrase) -> (f64, &'static BlockSpec) {
    let key = forms::key(phrase);
    let score = |spec: &BlockSpec| {
        let reports = matches!(spec.shape, Shape::Reporter | Shape::Boolean);
        let is_misplaced = reports == (phrase.bracket == Bracket::None);
        let is_rare = spec.hidden || spec.extension().is_some_and(|id| !matches!(id, "pen" | "music"));
        let starts_alike = spec.words().next().is_some_and(|word| phrase.starts_with(word));
        let weight = if is_misplaced || is_rare { 0.7 } else { 1.0 };
        let own = key_of(spec);
        let score = likeness(&key, &own) + if starts_alike { 0.1 } else { 0.0 };
        let unbracketed = if starts_alike && has_words(&key, &own) { 0.85 + own.len() as f64 / 1000.0 } else { 0.0 };
        score.max(unbracketed) * weight
    };
    best(forms::specs().map(|spec| (score(spec), spec))).expect("the catalogue has blocks")
}

/// Whether `key` has a block's words in their order, with anything in place of its slots: `set score to (1)`.
fn has_words(key: &str, block: &str) -> bool {
    let rest = block.split('\0').try_fold(key, |rest, words| Some(rest.split_once(words)?.1));
    rest.is_some() && key.ends_with(block.rsplit('\0').next().unwrap_or_default())
}

/// A block as the palette shows it, on one line.
pub fn example(spec: &'static BlockSpec) -> String {
    let mut phrase = Phrase { bracket: Bracket::of(spec.shape), ..Phrase::default() };
    for &part in &spec.notation {
        let shown = |value: &'static str| match forms::menu(spec, part) {
            _ if value.is_empty() => "name",
            Some(menu) => menu.label(value),
            None => value,
        };
        match part {
            Part::Word(word) => phrase.push_words(word),
            Part::Field(index) => phrase.push_slot(Slot::menu(shown(spec.fields[index].default), false)),
            Part::Input(index) => phrase.push_slot(match (&spec.inputs[index].kind, spec.inputs[index].default) {
                (InputKind::Substack, _) => Slot::Stack(Vec::new()),
                (InputKind::Boolean, _) => Slot::Phrase(Phrase::plain(Bracket::Angle, "")),
                (InputKind::Menu { .. } | InputKind::Broadcast, value) => Slot::menu(shown(value), true),
                (InputKind::Literal(LiteralKind::Text | LiteralKind::Color), value) if !is_number(value) => {
                    Slot::text(value)
                }
                (_, value) => Slot::Phrase(Phrase::plain(Bracket::Round, value)),
            }),
        }
    }
    render_line(&phrase)
}

fn call_example(procedure: &Procedure) -> String {
    let mut phrase = Phrase::default();
    for (index, label) in procedure.labels.iter().enumerate() {
        phrase.push_words(label);
        if let Some(parameter) = procedure.signature.parameters.get(index) {
            let bracket = if parameter.boolean { Bracket::Angle } else { Bracket::Round };
            phrase.push_slot(Slot::Phrase(Phrase::plain(bracket, &parameter.name)));
        }
    }
    render_line(&phrase)
}

/// A phrase as a message quotes it: its own words, with what its slots hold cut short.
pub fn outline(phrase: &Phrase) -> String {
    let shorten = |piece: &Piece| match piece {
        Piece::Slot(Slot::Phrase(inner)) if inner.name().is_none() => {
            Piece::Slot(Slot::Phrase(Phrase::plain(inner.bracket, "…")))
        }
        Piece::Slot(Slot::Stack(_)) => Piece::Slot(Slot::Stack(Vec::new())),
        piece => piece.clone(),
    };
    quote(&render_line(&Phrase {
        bracket: phrase.bracket,
        pieces: phrase.pieces.iter().map(shorten).collect(),
        ..Phrase::default()
    }))
}

pub fn unknown_block(context: Context, phrase: &Phrase) -> String {
    let key = forms::key(phrase);
    let (score, spec) = nearest_block(phrase);
    let own =
        context.scope.procedures.defined().map(|it| (likeness(&key, &forms::key_of_labels(&it.labels)) + 0.1, it));
    let operators = phrase.pieces.iter().filter(|piece| matches!(piece, Piece::Label(label) if is_operator(label)));
    let advice = match (MISSING.iter().find(|(keys, _)| keys.contains(&key.as_str())), forms::find(&key).first()) {
        (Some((_, advice)), _) => (*advice).to_owned(),
        _ if key.starts_with('#') => "A comment starts with `//`".to_owned(),
        (_, Some(form)) if form.is_obscure() => format!("For the block of that name, add `:: {}`", form.spec.category),
        (_, Some(form)) if form.reports() => {
            format!("It gives a value, so it goes in a slot: {}", quote(&example(form.spec)))
        }
        (_, Some(_)) => "It is a command, so it goes on a line of its own".to_owned(),
        _ if phrase.bracket != Bracket::None && context.scope.procedures.with_key(&key).next().is_some() => {
            "A custom block goes on a line of its own. For TurboWarp's custom reporters, add `:: custom`".to_owned()
        }
        _ if operators.count() > usize::from(matches!(phrase.pieces.first(), Some(Piece::Slot(_)))) => {
            let nearest = quote(&example(spec));
            format!("Each operator needs its own brackets, as in `<((a) + (b)) > (c)>`. The nearest block is {nearest}")
        }
        _ => match best(own).filter(|(own_score, _)| *own_score >= score) {
            Some((_, procedure)) => format!("The nearest block is {}", quote(&call_example(procedure))),
            None => format!("The nearest block is {}", quote(&example(spec))),
        },
    };
    format!("unknown block {}. {advice}", outline(phrase))
}

fn is_operator(word: &str) -> bool {
    matches!(word, "+" | "-" | "*" | "/" | "<" | ">" | "=" | "and" | "or" | "mod")
}

/// Why `(name)`, which is no known variable, is more likely a mistake than a new one.
pub fn doubt_about_name(phrase: &Phrase, name: &str) -> Option<String> {
    const VERBS: [&str; 9] =
        ["pick random ", "length of ", "distance to ", "item ", "letter ", "join ", "abs ", "sqrt ", "touching "];
    let lower = name.to_lowercase();
    let advice = if name.contains(['+', '*', '/', '=', '<', '>', '^']) || name.contains(" - ") || name.starts_with('-')
    {
        "Each operand needs brackets, as in `((x) + (1))`".to_owned()
    } else if name.contains(['!', '"', ',']) || name.starts_with(|c: char| c.is_ascii_digit() || c == '\'') {
        "Text goes in square brackets, and a number has only digits and a point".to_owned()
    } else {
        let reporters =
            forms::specs().filter(|spec| spec.shape == Shape::Reporter && spec.extension().is_none() && !spec.hidden);
        let misspelt = best(reporters.map(|spec| (spelling_likeness(name, &key_of(spec)), spec)));
        // `(time)`, `(side)` and `(mouse z)` are only a letter from a block, too.
        let misspelt = misspelt.filter(|(score, _)| *score > SLIP && name.len() > 5).map(|(_, spec)| spec);
        let unbracketed = || VERBS.iter().any(|verb| lower.starts_with(verb)).then(|| nearest_block(phrase).1);
        format!("The nearest block is {}", quote(&example(misspelt.or_else(unbracketed)?)))
    };
    Some(format!("unknown block {}. {advice}. For a new variable of that name, add `:: variables`", outline(phrase)))
}
