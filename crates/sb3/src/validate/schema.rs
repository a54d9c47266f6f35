//! The shapes that Scratch demands of `project.json` before it loads any of it.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{ProblemKind, Report};
use crate::limits::MAX_COMMENT_CHARACTERS;
use crate::{RotationStyle, Target, json};

/// What a value must be, in words and as a test.
#[derive(Clone, Copy)]
struct Shape(&'static str, fn(&Value) -> bool);

/// The members that an object must have, and the shapes of those that it may have.
struct Object(&'static [&'static str], &'static [(&'static str, Shape)]);

const TEXT: Shape = Shape("text", Value::is_string);
const NUMBER: Shape = Shape("a number", Value::is_number);
const WHOLE: Shape = Shape("a whole number", |value| is_whole_from(value, f64::MIN));
const FLAG: Shape = Shape("true or false", Value::is_boolean);
const OBJECT: Shape = Shape("an object", Value::is_object);
const ARRAY: Shape = Shape("an array", Value::is_array);
const LINK: Shape = Shape("an id or null", is_link);
const COORDINATE: Shape = Shape("a number or null", |value| value.is_number() || value.is_null());
const ASSET_ID: Shape = Shape("32 hexadecimal digits", |value| value.as_str().is_some_and(|id| is_hex(id, 32)));
const FILE_NAME: &str = "32 hexadecimal digits, a dot and a format";
const MUTATION_FLAG: Shape = Shape("true or false, as text or not", |value| {
    value.is_boolean() || value.is_null() || is_one_of(value, &["true", "false", "null"])
});

const META: Object = Object(
    &["semver"],
    &[
        (
            "semver",
            Shape("a version such as 3.0.0", |v| v.as_str().is_some_and(|v| v.starts_with("3.") && is_version(v))),
        ),
        (
            "vm",
            Shape("a version such as 0.2.0", |v| v.as_str().and_then(|v| v.split('-').next()).is_some_and(is_version)),
        ),
        ("agent", TEXT),
        ("origin", TEXT),
    ],
);

const TARGET: Object = Object(
    &["name", "isStage", "variables", "costumes", "sounds", "blocks"],
    &[
        ("currentCostume", Shape("a whole number from 0", |value| is_whole_from(value, 0.0))),
        ("blocks", OBJECT),
        ("variables", OBJECT),
        ("lists", OBJECT),
        ("broadcasts", OBJECT),
        ("comments", OBJECT),
        ("costumes", Shape("an array of at least one costume", |value| !json::items(value).is_empty())),
        ("sounds", ARRAY),
        ("volume", NUMBER),
    ],
);

const STAGE: &[(&str, Shape)] = &[
    ("name", Shape("\"Stage\" in the first target", |value| value == "Stage")),
    ("isStage", Shape("true in the first target", |value| value == true)),
    ("tempo", NUMBER),
    ("videoTransparency", NUMBER),
    ("videoState", Shape("on, off or on-flipped", |value| is_one_of(value, &["on", "off", "on-flipped"]))),
    ("layerOrder", Shape("0 for the stage", |value| value.as_f64() == Some(0.0))),
];

const SPRITE: &[(&str, Shape)] = &[
    ("name", Shape("text other than _stage_", |value| value.is_string() && value != "_stage_")),
    ("isStage", Shape("false after the first target", |value| value == false)),
    ("visible", FLAG),
    ("x", NUMBER),
    ("y", NUMBER),
    ("size", NUMBER),
    ("direction", NUMBER),
    ("draggable", FLAG),
    (
        "rotationStyle",
        Shape("all around, left-right or don't rotate", |v| v.as_str().and_then(RotationStyle::from_name).is_some()),
    ),
    ("layerOrder", Shape("a whole number from 1", |value| is_whole_from(value, 1.0))),
];

const COSTUME: Object = Object(
    &["assetId", "dataFormat", "name"],
    &[
        ("assetId", ASSET_ID),
        ("bitmapResolution", WHOLE),
        (
            "dataFormat",
            Shape("png, svg, jpeg, jpg, bmp or gif", |v| is_one_of(v, &["png", "svg", "jpeg", "jpg", "bmp", "gif"])),
        ),
        ("md5ext", Shape(FILE_NAME, |value| is_file_name(value, u8::is_ascii_alphabetic))),
        ("name", TEXT),
        ("rotationCenterX", NUMBER),
        ("rotationCenterY", NUMBER),
    ],
);

const SOUND: Object = Object(
    &["assetId", "dataFormat", "name"],
    &[
        ("assetId", ASSET_ID),
        ("dataFormat", Shape("wav, wave or mp3", |value| is_one_of(value, &["wav", "wave", "mp3"]))),
        ("md5ext", Shape(FILE_NAME, |value| is_file_name(value, u8::is_ascii_alphanumeric))),
        ("name", TEXT),
        ("rate", WHOLE),
        ("sampleCount", WHOLE),
    ],
);

const COMMENT: Object = Object(
    &["text"],
    &[
        ("blockId", LINK),
        (
            "text",
            Shape("text of at most 8,000 characters", |value| {
                value.as_str().is_some_and(|text| text.chars().count() <= MAX_COMMENT_CHARACTERS)
            }),
        ),
        ("minimized", FLAG),
        ("x", COORDINATE),
        ("y", COORDINATE),
        ("width", NUMBER),
        ("height", NUMBER),
    ],
);

const BLOCK: Object = Object(
    &["opcode"],
    &[
        ("opcode", TEXT),
        ("next", LINK),
        ("parent", LINK),
        ("inputs", OBJECT),
        ("fields", OBJECT),
        ("shadow", FLAG),
        ("topLevel", FLAG),
        ("x", NUMBER),
        ("y", NUMBER),
        ("comment", TEXT),
    ],
);

const MUTATION: Object = Object(
    // Without `children` the file passes the schema, but loading it throws.
    &["children"],
    &[
        ("tagName", Shape("\"mutation\"", |value| value == "mutation")),
        ("children", ARRAY),
        ("proccode", TEXT),
        ("argumentids", Shape("a JSON array inside text", Value::is_string)),
        ("warp", MUTATION_FLAG),
        ("hasnext", MUTATION_FLAG),
    ],
);

const VARIABLE: Shape = Shape("[name, value], or [name, value, true] for a cloud variable", |value| {
    is_tuple(value, &[Value::is_string, is_scalar, |cloud| cloud == true])
});

const LIST: Shape = Shape("[name, [items]], with only text, numbers and booleans as items", |value| {
    is_tuple(value, &[Value::is_string, |items| items.as_array().is_some_and(|items| items.iter().all(is_scalar))])
});

const LOOSE_REPORTER: Shape = Shape("a block, or [12 or 13, name, id, x, y]", is_data_reporter);

const INPUT: Shape = Shape(
    "[1, 2 or 3, then block ids, nulls or values such as [4, \"10\"], [9, \"#ff0000\"] or [12, name, id]]",
    |value| match value.as_array().map(Vec::as_slice) {
        Some([kind, slots @ ..]) => matches!(code(kind), 1..=3) && slots.iter().all(|it| is_link(it) || is_inline(it)),
        Some([]) => true,
        None => false,
    },
);

pub(super) fn meta(meta: &Value, report: &mut Report) {
    report.object(&["meta"], meta, &META);
}

/// Checks a target's own members, and what is inside those that are `wanted`.
pub(super) fn target(target: Target, wanted: impl Fn(&Value) -> bool, report: &mut Report) {
    let members = target.json();
    let of_its_kind = if target.index() == 0 { STAGE } else { SPRITE };
    TARGET.0.iter().filter(|key| members.get(key).is_none()).for_each(|key| report.missing(&[key]));
    for (key, member) in members.iter() {
        if let Some(shape) = shape_of(key, TARGET.1).or(shape_of(key, of_its_kind)) {
            report.expect(&[key], member, shape);
        }
        if !wanted(member) {
            continue;
        }
        let entries = member.as_object().into_iter().flatten();
        match key {
            "variables" => entries.for_each(|(id, saved)| report.expect(&[key, id], saved, VARIABLE)),
            "lists" => entries.for_each(|(id, saved)| report.expect(&[key, id], saved, LIST)),
            "broadcasts" => entries.for_each(|(id, saved)| report.expect(&[key, id], saved, TEXT)),
            "comments" => entries.for_each(|(id, saved)| report.object(&[key, id], saved, &COMMENT)),
            "blocks" => entries.for_each(|(id, saved)| report.block(id, saved)),
            "costumes" => report.assets(key, member, &COSTUME),
            "sounds" => report.assets(key, member, &SOUND),
            _ => {}
        }
    }
}

impl Report<'_> {
    fn block(&mut self, id: &str, saved: &Value) {
        if !saved.is_object() {
            return self.expect(&["blocks", id], saved, LOOSE_REPORTER);
        }
        self.object(&["blocks", id], saved, &BLOCK);
        for (name, input) in saved["inputs"].as_object().into_iter().flatten() {
            self.expect(&["blocks", id, "inputs", name], input, INPUT);
        }
        if let Some(mutation) = saved.get("mutation") {
            self.object(&["blocks", id, "mutation"], mutation, &MUTATION);
        }
    }

    fn assets(&mut self, key: &str, assets: &Value, object: &Object) {
        let mut seen = FxHashSet::default();
        for (index, saved) in json::items(assets).iter().enumerate() {
            let path = [key, &index.to_string()];
            self.object(&path, saved, object);
            if !seen.insert(saved) {
                self.add(ProblemKind::Rejected, &path, "repeats an earlier entry exactly; give it another name".into());
            }
        }
    }

    fn object(&mut self, path: &[&str], value: &Value, Object(required, shapes): &Object) {
        let Some(members) = value.as_object() else { return self.expect(path, value, OBJECT) };
        for &key in required.iter().filter(|&&key| !members.contains_key(key)) {
            self.missing(&[path, &[key]].concat());
        }
        for (key, member) in members {
            if let Some(shape) = shape_of(key, shapes).filter(|shape| !shape.1(member)) {
                self.expect(&[path, &[key]].concat(), member, shape);
            }
        }
    }

    fn missing(&mut self, path: &[&str]) {
        self.add(ProblemKind::Rejected, path, "is missing".into());
    }

    fn expect(&mut self, path: &[&str], value: &Value, Shape(wording, fits): Shape) {
        if !fits(value) {
            self.add(ProblemKind::Rejected, path, format!("must be {wording}"));
            self.problems.last_mut().expect("it was just added").fits = Some(fits);
        }
    }
}

fn shape_of(key: &str, shapes: &[(&str, Shape)]) -> Option<Shape> {
    shapes.iter().find(|(name, _)| *name == key).map(|&(_, shape)| shape)
}

fn is_inline(value: &Value) -> bool {
    let is_color = |it: &Value| it.as_str().and_then(|it| it.strip_prefix('#')).is_some_and(|rgb| is_hex(rgb, 6));
    match code(&value[0]) {
        4..=8 | 10 => is_tuple(value, &[Value::is_number, |it| it.is_string() || it.is_number()]),
        9 => is_tuple(value, &[Value::is_number, is_color]),
        11 => is_tuple(value, &[Value::is_number, Value::is_string, Value::is_string]),
        _ => is_data_reporter(value),
    }
}

fn is_data_reporter(value: &Value) -> bool {
    let [kind, Value::String(_), Value::String(_), position @ ..] = json::items(value) else { return false };
    matches!(code(kind), 12 | 13) && position.len() <= 2 && position.iter().all(Value::is_number)
}

/// An array whose items pass these tests. Scratch lets it stop short.
fn is_tuple(value: &Value, tests: &[fn(&Value) -> bool]) -> bool {
    value
        .as_array()
        .is_some_and(|items| items.len() <= tests.len() && items.iter().zip(tests).all(|(it, test)| test(it)))
}

fn code(value: &Value) -> u64 {
    value.as_f64().filter(|number| number.fract() == 0.0).unwrap_or_default() as u64
}

fn is_whole_from(value: &Value, lowest: f64) -> bool {
    value.as_f64().is_some_and(|number| number.fract() == 0.0 && number >= lowest)
}

fn is_link(value: &Value) -> bool {
    value.is_string() || value.is_null()
}

fn is_scalar(value: &Value) -> bool {
    value.is_string() || value.is_number() || value.is_boolean()
}

fn is_one_of(value: &Value, choices: &[&str]) -> bool {
    value.as_str().is_some_and(|text| choices.contains(&text))
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn is_file_name(value: &Value, is_format_letter: fn(&u8) -> bool) -> bool {
    let Some((id, format)) = value.as_str().and_then(|name| name.split_once('.')) else { return false };
    is_hex(id, 32) && !format.is_empty() && format.as_bytes().iter().all(is_format_letter)
}

fn is_version(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|digit| digit.is_ascii_digit());
    text.split('.').count() == 3 && text.split('.').all(is_digits)
}
