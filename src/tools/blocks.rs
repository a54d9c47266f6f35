//! The block catalogue, and searching the open project's blocks.

use anyhow::Result;
use greenflag_mcp::{Call, Reply};
use greenflag_notation::Printer;
use greenflag_sb3::{
    BlockQuery, Project, Target,
    catalogue::{self, BlockSpec, FieldKind, FieldSpec, InputKind, InputSpec, Menu, Shape},
    tree::{Block, Script, Signature},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{CORE, SB3, Tool, editing::given};
use crate::workspace::Workspace;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_list_blocks", "Lists Scratch's blocks, each as text and by opcode.", list)
            .sets(&[CORE, SB3])
            .read_only(),
        Tool::new("sb3_get_block_schema", "Describes how project.json stores one kind of block.", schema)
            .sets(&[SB3])
            .read_only(),
        Tool::new("sb3_find_blocks", "Finds the open project's blocks that match every filter given.", find)
            .sets(&[SB3])
            .read_only(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// motion, looks, sound, event, control, sensing, operator, data, procedures, or an extension such as pen or music.
    /// Default: all but the extensions.
    category: Option<String>,
}

fn list(_: &mut Workspace, args: List, _: &Call) -> Result<Reply> {
    let category = given(&args.category).map(|category| match category.to_lowercase() {
        // The palette's names for them.
        name if name == "events" || name == "operators" => name.trim_end_matches('s').to_owned(),
        name if name == "variables" || name == "lists" => "data".to_owned(),
        name if name == "my blocks" => "procedures".to_owned(),
        name => name,
    });
    let is_wanted = |spec: &&BlockSpec| match &category {
        Some(category) => spec.category.eq_ignore_ascii_case(category),
        None => spec.extension().is_none(),
    };
    let sample = Project::starter("Sprite1")?;
    let printer = Printer::new(sample.target_at(1));
    let entry = |spec: &BlockSpec| {
        let mut entry = heading(spec);
        entry["text"] = printer.script(&Script::new([palette_block(spec)])).trim_end().into();
        entry["inputs"] = spec.inputs.iter().map(|input| input.name).collect();
        entry["fields"] = spec.fields.iter().map(|field| field.name).collect();
        entry
    };
    let palette = catalogue::all().iter().filter(|spec| !spec.hidden && spec.shape != Shape::Menu);
    Ok(Reply::json(palette.filter(is_wanted).map(entry).collect::<Value>()))
}

/// A block as the palette offers it, with a stand-in wherever that is a name from the project.
fn palette_block(spec: &BlockSpec) -> Block {
    const NAME: &str = "name";
    let signature = Signature { proccode: "my block".into(), ..Signature::default() };
    let mut block = match spec.opcode.as_str() {
        "procedures_definition" => return signature.definition(),
        "procedures_call" => return signature.call(),
        _ => spec.block(),
    };
    for input in spec.inputs.iter().filter(|input| input.default.is_empty() && input.menu().is_some()) {
        block = input.shadow(NAME).into_iter().fold(block, |block, shadow| block.with_input(input.name, shadow));
    }
    let unnamed = spec.fields.iter().filter(|field| field.default.is_empty());
    unnamed.fold(block, |block, field| block.with_field(field.name, NAME))
}

fn heading(spec: &BlockSpec) -> Value {
    let mut heading = json!({"opcode": spec.opcode, "category": spec.category, "shape": spec.shape.as_str()});
    if let Some(extension) = spec.extension() {
        heading["extension"] = extension.into();
    }
    heading
}

#[derive(Deserialize, JsonSchema)]
struct Schema {
    opcode: String,
    /// The sprite whose costumes and sounds fill the menus. Default: the first.
    target: Option<String>,
}

fn schema(workspace: &mut Workspace, args: Schema, _: &Call) -> Result<Reply> {
    let Some(spec) = catalogue::get(&args.opcode) else {
        let closest: Value = catalogue::nearest(&args.opcode, 5).iter().map(|spec| spec.opcode.as_str()).collect();
        let message = "Scratch has no block of this opcode. sb3_list_blocks names them all.";
        return Ok(Reply::json(json!({"opcode": args.opcode, "found": false, "message": message, "closest": closest})));
    };
    let target = match (workspace.project(), given(&args.target)) {
        (Err(_), _) => None,
        (Ok(_), Some(name)) => Some(workspace.target(name)?),
        (Ok(project), None) => project.targets().find(|target| !target.is_stage()).or(Some(project.stage())),
    };
    let mut reply = heading(spec);
    reply["inputs"] = spec.inputs.iter().map(|input| describe_input(input, target)).collect();
    reply["fields"] = spec.fields.iter().map(|field| describe_field(field, target)).collect();
    reply["example"] = example(spec);
    if let Some(extension) = spec.extension() {
        reply["requiresExtension"] = extension.into();
        reply["enableHint"] = format!("When patching it in, call sb3_enable_extension with id {extension:?}.").into();
    }
    Ok(Reply::json(reply))
}

fn describe_input(input: &InputSpec, target: Option<Target>) -> Value {
    let mut entry = match &input.kind {
        InputKind::Literal(kind) => {
            json!({"kind": "primitive", "shadow": kind.opcode(), "code": *kind as u8, "default": input.default})
        }
        InputKind::Broadcast => json!({"kind": "primitive-ref", "shadow": "event_broadcast_menu", "code": 11}),
        InputKind::Menu { opcode, field } => json!({"kind": "menu", "menuOpcode": opcode, "menuField": field}),
        InputKind::Special { opcode, .. } => json!({"kind": "special", "shadowType": opcode}),
        InputKind::Prototype => json!({"kind": "special", "shadowType": "procedures_prototype"}),
        InputKind::Boolean => json!({"kind": "boolean"}),
        InputKind::Substack => json!({"kind": "substack"}),
    };
    entry["name"] = input.name.into();
    with_options(entry, input.menu(), target)
}

fn describe_field(field: &FieldSpec, target: Option<Target>) -> Value {
    let kind = match field.kind {
        FieldKind::Dropdown(_) | FieldKind::Text => "dropdown",
        FieldKind::Variable => "variable",
        FieldKind::List => "list",
        FieldKind::Broadcast => "broadcast",
    };
    with_options(json!({"name": field.name, "kind": kind, "byRef": is_by_id(field)}), field.menu(), target)
}

fn is_by_id(field: &FieldSpec) -> bool {
    matches!(field.kind, FieldKind::Variable | FieldKind::List | FieldKind::Broadcast)
}

fn with_options(mut entry: Value, menu: Option<&Menu>, target: Option<Target>) -> Value {
    let Some(menu) = menu else { return entry };
    entry["options"] = match target {
        Some(target) => menu.values(target).into(),
        None => menu.choices.iter().map(|choice| choice.value).collect(),
    };
    if let (Some(names), None) = (menu.names, target) {
        entry["optionsNote"] = format!("It also offers the project's {}.", names.as_str()).into();
    }
    entry
}

/// The block as saved, with <placeholders> for the ids and names that only the project can give.
fn example(spec: &BlockSpec) -> Value {
    let input = |input: &InputSpec| match &input.kind {
        InputKind::Literal(kind) => json!([1, [*kind as u8, input.default]]),
        InputKind::Broadcast => json!([1, [11, "<message name>", "<message id>"]]),
        InputKind::Menu { opcode, .. } => json!([1, format!("<id of a shadow {opcode}>")]),
        InputKind::Special { opcode, .. } => json!([1, format!("<id of a shadow {opcode}>")]),
        InputKind::Prototype => json!([1, "<id of a shadow procedures_prototype>"]),
        InputKind::Boolean => json!([2, "<id of a boolean block>"]),
        InputKind::Substack => json!([2, "<id of the first block inside>"]),
    };
    let field = |field: &FieldSpec| match is_by_id(field) {
        true => json!(["<name>", "<id>"]),
        false => json!([if field.default.is_empty() { "<name>" } else { field.default }, null]),
    };
    let is_hat = spec.shape == Shape::Hat;
    let mut example = json!({
        "opcode": spec.opcode, "next": null, "parent": (!is_hat).then_some("<id of the block above or around it>"),
        "inputs": Value::from_iter(spec.inputs.iter().map(|it| (it.name, input(it)))),
        "fields": Value::from_iter(spec.fields.iter().map(|it| (it.name, field(it)))),
        "shadow": spec.shape == Shape::Menu, "topLevel": is_hat,
    });
    if is_hat {
        (example["x"], example["y"]) = (0.into(), 0.into());
    }
    example
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Find {
    /// Part of an opcode.
    #[serde(default)]
    opcode: String,
    /// A field's value, or a variable, list or message that the block names.
    #[serde(default)]
    field_value: String,
    #[serde(default)]
    input_name: String,
    /// Only the first block of each script.
    #[serde(default)]
    hat: bool,
    /// A sprite's name, or "Stage". Default: all.
    target: Option<String>,
    /// Default 50.
    #[schemars(range(max = 200))]
    limit: Option<usize>,
    /// Skip this many matches.
    #[serde(default)]
    offset: usize,
}

fn find(workspace: &mut Workspace, args: Find, _: &Call) -> Result<Reply> {
    let Find { opcode, field_value, input_name, hat, .. } = args;
    let query = BlockQuery { opcode, field_value, input_name, top_level_only: hat };
    let limit = args.limit.filter(|&limit| limit > 0).unwrap_or(50);
    let targets = workspace.targets(given(&args.target))?.into_iter();
    let mut found = targets.flat_map(|target| target.find_blocks(&query).map(move |it| (target, it))).skip(args.offset);
    let matches: Value = (found.by_ref().take(limit))
        .map(|(target, block)| {
            let inputs = block.saved["inputs"].as_object().into_iter().flat_map(Map::keys);
            let mut entry = json!({
                "target": target.name(), "id": block.id, "opcode": block.opcode, "topLevel": block.top_level,
                "shadow": block.saved["shadow"] == true, "parent": block.saved["parent"], "next": block.saved["next"],
                "inputs": Value::from_iter(inputs.cloned()), "fields": Value::from_iter(block.fields),
            });
            if !block.references.is_empty() {
                entry["references"] = Value::from_iter(block.references);
            }
            entry
        })
        .collect();
    let reply = json!({"matches": matches, "truncated": found.next().is_some()});
    Ok(Reply::json(reply).paging("Pass a smaller `limit`, and `offset` to read further."))
}
