//! Gives each value that Scratch rejects the nearest one that it accepts, or else removes it.

use serde_json::{Value, json};

use crate::edit::{array, object};
use crate::limits::MAX_COMMENT_CHARACTERS;
use crate::{Error, Problem, ProblemKind, Project, Scalar, json, validate};

/// Mending one value can lay bare another inside it, or leave one missing.
const ROUNDS: usize = 4;

pub(super) fn repair(project: &mut Project, changes: &mut Vec<String>) -> Result<(), Error> {
    for _ in 0..ROUNDS {
        let mut problems = validate(project);
        problems.retain(|problem| problem.kind == ProblemKind::Rejected);
        if problems.is_empty() {
            break;
        }
        let mut root = project.to_json();
        let mut removed = Vec::new();
        for problem in &problems {
            let owner = problem.target.as_ref().map_or(String::new(), |(index, _)| format!("/targets/{index}"));
            let pointer = format!("{owner}{}", problem.pointer);
            let (parent, key) = pointer.rsplit_once('/').expect("a problem lies below the root");
            let key = key.replace("~1", "/").replace("~0", "~");
            let Some(holder) = root.pointer_mut(parent) else { continue };
            let slot = match (holder, key.parse::<usize>()) {
                (Value::Array(items), Ok(at)) => &mut items[at],
                (holder, _) => object(holder).entry(&key).or_insert(Value::Null),
            };
            let path: Vec<_> = problem.pointer.split('/').skip(1).collect();
            match mended(problem, &path, slot) {
                Some(value) => {
                    changes.push(format!("{problem}. It is now {:.80}", json::print(&value)));
                    *slot = value;
                }
                None => {
                    changes.push(format!("{problem}. Removed {:.80}", json::print(slot)));
                    removed.push((parent.to_owned(), key));
                }
            }
        }
        for (parent, key) in removed {
            root.pointer_mut(&parent).and_then(Value::as_object_mut).and_then(|holder| holder.shift_remove(&key));
        }
        *project = Project::from_json(root)?.with_files(project.files());
    }
    Ok(())
}

fn mended(problem: &Problem, path: &[&str], value: &Value) -> Option<Value> {
    let fits = |value: &Value| problem.fits.is_none_or(|fits| fits(value));
    let index = problem.target.as_ref().map_or(0, |(index, _)| *index);
    let text = |value: &Value| Value::from(json::string(value));
    let default = match path {
        ["meta"] => json!({"semver": "3.0.0"}),
        ["meta", "semver"] => "3.0.0".into(),
        ["isStage"] => return Some((index == 0).into()),
        ["name"] if index == 0 => return Some("Stage".into()),
        ["name"] => format!("Sprite{index}").into(),
        ["layerOrder"] => index.into(),
        ["variables" | "lists" | "broadcasts" | "blocks" | "comments"] => json!({}),
        ["sounds"] | ["blocks", _, "mutation", "children"] => json!([]),
        ["variables", id] => {
            let mut variable = vec![value.get(0).map_or((*id).into(), text), scalar(&value[1], 0.into())];
            variable.extend(json::is_truthy(&value[2]).then_some(true.into()));
            variable.into()
        }
        ["lists", id] => {
            let items: Value = json::items(&value[1]).iter().map(|item| scalar(item, "".into())).collect();
            vec![value.get(0).map_or((*id).into(), text), items].into()
        }
        ["costumes" | "sounds", at] => {
            let mut renamed = value.clone();
            object(&mut renamed).insert("name".into(), format!("{} ({at})", json::string(&value["name"])).into());
            return Some(renamed);
        }
        ["costumes" | "sounds", at, "name"] => format!("unnamed{at}").into(),
        ["comments", _, "text"] => json::string(value).chars().take(MAX_COMMENT_CHARACTERS).collect::<String>().into(),
        ["blocks", _] if value.is_array() => inline(value),
        ["blocks", _, "opcode"] => "unknown".into(),
        ["blocks", _, "inputs", _] => input(value),
        _ => Value::Null,
    };
    let mut candidates = respellings(value).into_iter().chain([default].into_iter().filter(|it| !it.is_null()));
    candidates.find(fits)
}

/// The same value in the other types that tools save it as.
fn respellings(value: &Value) -> Vec<Value> {
    let number = json::number(value).into_iter().flat_map(|number| [number, number.round()]);
    let mut spellings: Vec<Value> = number.map(|number| (&Scalar::Number(number)).into()).collect();
    match value {
        Value::Null | Value::Object(_) => {}
        Value::Array(_) => spellings.push(json::print(value).into()),
        _ => {
            let text = json::string(value);
            spellings.push((json::is_truthy(value) && !text.eq_ignore_ascii_case("false")).into());
            spellings.extend([text.as_str().into(), text.to_lowercase().into()]);
        }
    }
    spellings
}

fn scalar(value: &Value, default: Value) -> Value {
    if value.is_null() { default } else { (&Scalar::from(value)).into() }
}

fn input(saved: &Value) -> Value {
    let slot = |slot: &Value| match slot {
        Value::Array(_) => inline(slot),
        Value::Number(_) | Value::String(_) => json::string(slot).into(),
        _ => Value::Null,
    };
    let [_, slots @ ..] = json::items(saved) else { return Value::Null };
    let kind = json::number(&saved[0]).map(|kind| kind as u64).filter(|kind| (1..=3).contains(kind)).unwrap_or(3);
    let mut input = Value::from_iter(slots.iter().take(2).map(slot));
    array(&mut input).insert(0, kind.into());
    input
}

/// A value saved as `[code, value, id, x, y]`.
fn inline(saved: &Value) -> Value {
    let value = json::string(&saved[1]);
    match json::number(&saved[0]).map_or(0, |code| code as u64) {
        code @ 4..=8 => json!([code, value]),
        9 => match value.strip_prefix('#').filter(|rgb| rgb.bytes().all(|digit| digit.is_ascii_hexdigit())) {
            Some(rgb) if rgb.len() == 6 => json!([9, value]),
            // Any other colour means the same as text.
            _ => json!([10, value]),
        },
        code @ 11..=13 => {
            let mut mended = json!([code, value, saved[2].as_str().unwrap_or(&value)]);
            let position = json::items(saved).iter().skip(3).take(2).filter(|_| code != 11);
            array(&mut mended).extend(position.map(|it| json::number(it).unwrap_or(0.0).into()));
            mended
        }
        _ => json!([10, value]),
    }
}
