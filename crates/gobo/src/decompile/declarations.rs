//! The top of a source: assets, the starting pose, variables and lists.

use std::fmt::Write;

use greenflag_sb3::catalogue::goboscript;
use greenflag_sb3::tree::Scalar;
use greenflag_sb3::{Asset, Project, RotationStyle, Target};
use serde_json::{Map, Value, json};

use super::data::{CLOUD, Datum};
use super::names::Names;
use super::{Decompiled, Source};
use crate::STAGE;
use crate::compile::{ASCII_PREFIX, AssetKind, MISSING};
use crate::extras::{Extras, TargetExtras};
use crate::folder::stem_and_extension;
use crate::syntax::token::quote;

/// A list of text with more items than this goes into a file of its own.
const LONGEST_INLINE_LIST: usize = 50;
const LINE_WIDTH: usize = 100;

/// The keys of a target that the source or the compiler accounts for.
#[rustfmt::skip]
const SAID: [&str; 16] = [
    "isStage", "variables", "lists", "broadcasts", "blocks", "comments", "costumes", "sounds", "layerOrder", "volume",
    "x", "y", "size", "direction", "visible", "rotationStyle",
];

pub(super) fn assets(project: &Project, source: &Source, extras: &mut Extras, output: &mut Decompiled) -> String {
    let costumes = source.target.costumes().into_iter().map(|it| (it.name, it.format, it.file_name));
    let sounds = source.target.sounds().into_iter().map(|it| (it.name, it.format, it.file_name));
    let (mut text, mut names) = (String::new(), Names::default());
    for (kind, assets) in [(AssetKind::Costume, costumes.collect::<Vec<_>>()), (AssetKind::Sound, sounds.collect())] {
        let keyword = kind.keyword();
        let all_saved = source.target.json().get(keyword).and_then(Value::as_array).into_iter().flatten();
        for ((name, format, file_name), saved) in assets.into_iter().zip(all_saved) {
            let extension: String = format.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
            let extension = if extension.is_empty() { "bin" } else { &extension };
            let path = format!("assets/{}/{}.{extension}", source.stem, names.file_name(&name));
            let mut properties = saved.as_object().cloned().unwrap_or_default();
            let is_sayable = !name.starts_with(ASCII_PREFIX);
            properties.retain(|key, _| key != "name" || !is_sayable);
            if let Some(Ok(bytes)) = project.asset(&file_name).map(|asset| asset.bytes()) {
                properties.retain(|key, _| !matches!(key.as_str(), "assetId" | "md5ext" | "dataFormat"));
                // Its length is kept only for as long as the file is the same.
                properties.extend((kind == AssetKind::Sound).then(|| ("assetId".into(), Asset::id_of(&bytes).into())));
                output.files.push((path.clone(), bytes));
            } else {
                properties.insert(MISSING.into(), true.into());
                output.notes.insert(format!("The project came without {path}. The build still names its old file."));
            }
            let needs_alias = is_sayable && stem_and_extension(&path).0 != name;
            let alias = if needs_alias { format!(" as {}", quote(&name)) } else { String::new() };
            _ = writeln!(text, "{keyword} {}{alias};", quote(&path));
            extras.assets.insert(path, properties);
        }
    }
    text
}

pub(super) fn settings(target: Target, stem: &str, extras: &mut TargetExtras) -> String {
    let name = if stem == STAGE { "Stage" } else { stem };
    let defaults = json!({"name": name, "currentCostume": 0, "draggable": false, "tempo": 60});
    let unsaid = target.json().iter().filter(|(key, value)| !SAID.contains(key) && defaults[key] != **value);
    extras.properties = unsaid.map(|(key, value)| (key.to_owned(), value.clone())).collect();
    let comments = target.json().get("comments").and_then(Value::as_object).into_iter().flatten();
    let notes: Map<_, _> = (comments.filter(|(_, comment)| comment["blockId"].as_str().is_none_or(str::is_empty)))
        .map(|(id, comment)| (id.clone(), comment.clone()))
        .collect();
    extras.properties.extend((!notes.is_empty()).then(|| ("comments".into(), notes.into())));

    let mut text = String::new();
    for (setting, value, default) in [
        ("set_x", target.x(), 0.0),
        ("set_y", target.y(), 0.0),
        ("set_size", target.size(), 100.0),
        ("point_in_direction", target.direction(), 90.0),
        ("set_volume", target.volume(), 100.0),
    ] {
        if value != default {
            _ = writeln!(text, "{setting} {};", Scalar::Number(value));
        }
    }
    let style = Some(target.rotation_style()).filter(|&style| style != RotationStyle::AllAround);
    for spelling in goboscript::of_opcode("motion_setrotationstyle") {
        if spelling.fixed.map(|(_, style)| style) == style.map(RotationStyle::as_str) {
            _ = writeln!(text, "{};", spelling.name);
        }
    }
    text + if target.visible() { "" } else { "hide;\n" }
}

pub(super) fn data<'t>(
    data: impl Iterator<Item = &'t Datum>,
    stem: &str,
    extras: &mut TargetExtras,
    output: &mut Decompiled,
) -> String {
    let (mut text, mut file_names) = (String::new(), Names::default());
    for datum @ Datum { name, identifier, values, .. } in data {
        if datum.is_cloud {
            extras.cloud_values.insert(identifier.clone(), (&values[0]).into());
            _ = write!(text, "cloud {identifier};");
        } else if !datum.is_list {
            _ = write!(text, "var {identifier} = {};", constant(&values[0]));
        } else if values.len() > LONGEST_INLINE_LIST && values.iter().all(fits_on_a_line) {
            let path = format!("lists/{stem}/{}.txt", file_names.file_name(identifier));
            _ = write!(text, "list {identifier} {};", quote(&path));
            output.add_text(path, values.iter().map(|value| format!("{value}\n")).collect());
        } else {
            _ = write!(text, "list {identifier}{};", items(values));
        }
        if *name != format!("{}{identifier}", if datum.is_cloud { CLOUD } else { "" }) {
            extras.names.insert(identifier.clone(), name.clone());
            _ = write!(text, " # {}", quote(name));
        }
        text.push('\n');
        if !datum.is_cloud && values.iter().any(|value| matches!(value, Scalar::Bool(_))) {
            extras.booleans.insert(identifier.clone());
            if values.iter().any(|value| matches!(value, Scalar::Text(text) if text == "true" || text == "false")) {
                output.notes.insert(format!("In the list {name:?}, the texts \"true\" and \"false\" become booleans."));
            }
        }
    }
    text
}

fn constant(value: &Scalar) -> String {
    if let Scalar::Number(_) = value { value.to_string() } else { quote(&value.to_string()) }
}

fn fits_on_a_line(value: &Scalar) -> bool {
    matches!(value, Scalar::Text(text) if !text.contains(['\n', '\r', '\0', '\u{feff}']))
}

/// What follows a list's name.
fn items(values: &[Scalar]) -> String {
    match values {
        [] => return String::new(),
        [first, ..]
            if (10..=crate::limits::MAX_LIST_LENGTH).contains(&values.len()) && values.iter().all(|it| it == first) =>
        {
            return format!(" = [{}; {}]", constant(first), values.len());
        }
        _ => {}
    }
    let mut lines = vec![String::new()];
    for item in values.iter().map(constant) {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line = item,
            Some(line) if line.len() + item.len() < LINE_WIDTH => _ = write!(line, ", {item}"),
            _ => lines.push(item),
        }
    }
    if let [line] = &lines[..] { format!(" = [{line}]") } else { format!(" = [\n    {}\n]", lines.join(",\n    ")) }
}
