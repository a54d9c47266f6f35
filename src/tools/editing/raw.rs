//! `project.json` as it is saved, for what no other tool reaches.

use anyhow::{Context, Result, anyhow, ensure};
use greenflag_mcp::{Call, Reply, suggest};
use greenflag_review::Finding;
use greenflag_sb3::{
    Members, catalogue,
    edit::{Kind, Patch},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::given;
use crate::{
    tools::{SB3, Tool, check},
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_get_target_json", "Gives a target's entry in project.json, or a part of it.", get)
            .sets(&[SB3])
            .read_only(),
        Tool::new(
            "sb3_patch_target",
            "Applies a JSON Patch to a target's entry in project.json, all or nothing.",
            patch,
        )
        .sets(&[SB3])
        .destructive(),
        Tool::new("sb3_enable_extension", "Lists an extension in the project.", enable_extension).sets(&[SB3]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Get {
    /// A sprite's name, or "Stage".
    name: String,
    /// A JSON Pointer, such as /blocks or /costumes/0.
    pointer: Option<String>,
    /// Skip this many of the value's members or items.
    #[serde(default)]
    offset: usize,
}

fn get(workspace: &mut Workspace, args: Get, _: &Call) -> Result<Reply> {
    let target = workspace.target(&args.name)?.json();
    let value =
        given(&args.pointer).map_or_else(|| Ok(target.to_value()), |pointer| follow(target, pointer).cloned())?;
    let reply = match value {
        Value::String(text) => Reply::text(text),
        Value::Array(items) => Reply::json(items.into_iter().skip(args.offset).collect::<Value>()),
        Value::Object(members) => Reply::json(members.into_iter().skip(args.offset).collect::<Value>()),
        other => Reply::json(other),
    };
    Ok(reply.paging("Pass a longer `pointer`, or `offset` to read further."))
}

fn follow<'a>(target: &'a Members, pointer: &str) -> Result<&'a Value> {
    let path = pointer.strip_prefix('/').context("`pointer` must start with a slash, as in /blocks.")?;
    let mut keys = path.split('/').map(|key| key.replace("~1", "/").replace("~0", "~"));
    let absent = |key: &str, advice| anyhow!("{pointer} leads nowhere: there is no {key:?}. {advice}");
    let first = keys.next().unwrap_or_default();
    let member = target.get(&first).ok_or_else(|| absent(&first, suggest(&first, target.iter().map(|it| it.0))))?;
    keys.try_fold(member, |value, key| match value {
        Value::Array(items) => (key.parse().ok().and_then(|index: usize| items.get(index)))
            .ok_or_else(|| absent(&key, format!("The array has {} items, counted from 0.", items.len()))),
        _ => value
            .get(&key)
            .ok_or_else(|| absent(&key, suggest(&key, value.as_object().into_iter().flat_map(Map::keys)))),
    })
}

#[derive(Deserialize, JsonSchema)]
struct PatchTarget {
    /// A sprite's name, or "Stage".
    name: String,
    /// RFC 6902 operations, such as {"op":"replace","path":"/x","value":10}. Paths start at the target.
    patch: Vec<Map<String, Value>>,
}

fn patch(workspace: &mut Workspace, args: PatchTarget, _: &Call) -> Result<Reply> {
    let (index, count) = (workspace.target(&args.name)?.index(), args.patch.len());
    let parse = |(at, operation)| {
        serde_json::from_value(Value::Object(operation))
            .with_context(|| format!("`patch[{at}]` is no JSON Patch operation"))
    };
    let patch = Patch(args.patch.into_iter().enumerate().map(parse).collect::<Result<_>>()?);
    workspace.edit(format!("patch {}", args.name), |project| Ok(project.patch_target(index, patch)?))?;

    let project = workspace.project()?;
    let target = project.target_at(index);
    let names = |kind| project.items(kind, index).into_iter().map(|item| item.name).collect::<Value>();
    let mut reply = json!({
        "patched": args.name,
        "ops": count,
        "target": {
            "name": target.name(), "isStage": target.is_stage(),
            "costumes": names(Kind::Costume), "sounds": names(Kind::Sound),
            "variables": names(Kind::Variable), "lists": names(Kind::List),
            "blocks": target.json()["blocks"].as_object().map_or(0, Map::len),
        },
    });
    let mut found = check::findings_in(project, Some(target.name()));
    found.retain(|finding| finding.target.is_some());
    if !found.is_empty() {
        reply["warnings"] = found.iter().map(Finding::detail).collect();
    }
    Ok(Reply::json(reply).paging("sb3_validate_blocks gives the warnings too."))
}

#[derive(Deserialize, JsonSchema)]
struct EnableExtension {
    /// Such as pen or music.
    id: String,
    /// Where TurboWarp loads one that Scratch lacks.
    url: Option<String>,
}

fn enable_extension(workspace: &mut Workspace, args: EnableExtension, _: &Call) -> Result<Reply> {
    let (id, url) = (args.id.trim(), given(&args.url));
    ensure!(!id.is_empty(), "`id` is blank. {}", suggest(id, catalogue::extensions()));
    workspace.edit(format!("enable extension {id}"), |project| {
        let added = project.enable_extension(id);
        if let Some(url) = url {
            project.set_extension_url(id, url);
        }
        let builtin = catalogue::extensions().any(|known| known == id);
        let mut reply = json!({"enabled": id, "added": added, "builtin": builtin, "extensions": project.extensions()});
        if !builtin && url.is_none() {
            let advice = suggest(id, catalogue::extensions());
            reply["note"] = format!("Scratch has no such extension, and TurboWarp needs its `url`. {advice}").into();
        }
        Ok(Reply::json(reply))
    })
}
