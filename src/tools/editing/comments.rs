//! The comments in a project's workspaces.

use anyhow::{Result, bail, ensure};
use greenflag_mcp::{Call, Reply};
use greenflag_sb3::{Comment, Target, edit::CommentChange};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::given;
use crate::{
    tools::{SB3, Tool, number},
    workspace::Workspace,
};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("sb3_list_comments", "Lists the comments among the project's scripts.", list)
            .sets(&[SB3])
            .read_only(),
        Tool::new("sb3_add_comment", "Adds a comment to a target's workspace or to a block.", add).sets(&[SB3]),
        Tool::new("sb3_set_comment", "Changes a workspace comment. What is not given stays.", set).sets(&[SB3]),
        Tool::new("sb3_remove_comment", "Removes a workspace comment.", remove).sets(&[SB3]).destructive(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// A sprite's name, or "Stage". Default: all.
    target: Option<String>,
    /// Skip this many.
    #[serde(default)]
    offset: usize,
}

fn list(workspace: &mut Workspace, args: List, _: &Call) -> Result<Reply> {
    let targets = workspace.targets(given(&args.target))?.into_iter();
    let comments = targets.flat_map(|target| target.comments().into_iter().map(move |it| describe(target, it)));
    Ok(Reply::json(comments.skip(args.offset).collect::<Value>()).paging("Pass `offset` to read further."))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Placement {
    /// The block to attach it to. Empty text sets it loose.
    block_id: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
    width: Option<f64>,
    height: Option<f64>,
    minimized: Option<bool>,
}

impl Placement {
    fn with_text(self, text: Option<String>) -> CommentChange {
        let Placement { block_id, x, y, width, height, minimized } = self;
        let block_id = block_id.map(|id| Some(id).filter(|id| !id.is_empty()));
        CommentChange { text, block_id, x, y, width, height, minimized }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Add {
    /// A sprite's name, or "Stage".
    target: String,
    text: String,
    #[serde(flatten)]
    placement: Placement,
}

fn add(workspace: &mut Workspace, args: Add, _: &Call) -> Result<Reply> {
    let target = workspace.target(&args.target)?.index();
    let change = args.placement.with_text(Some(args.text));
    let id = workspace.edit("add comment", |project| Ok(project.add_comment(target, change)?))?;
    reply_with(workspace.project()?.target_at(target), &id)
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    /// From sb3_list_comments.
    comment_id: Option<String>,
    /// Another name for `comment_id`.
    id: Option<String>,
    /// Needed only if several targets have a comment of that id.
    target: Option<String>,
}

impl Which {
    /// The comment's id, and the target that has it if any does.
    fn locate(&self, workspace: &Workspace) -> Result<(&str, Option<usize>)> {
        let Some(id) = given(&self.comment_id).or(given(&self.id)) else { bail!("`comment_id` is required.") };
        let mut owners = workspace.targets(given(&self.target))?;
        owners.retain(|target| target.json()["comments"].get(id).is_some());
        let names: Vec<_> = owners.iter().map(|target| target.name()).collect();
        ensure!(names.len() < 2, "{} each have a comment {id:?}. Say which with `target`.", names.join(" and "));
        Ok((id, owners.first().map(|target| target.index())))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Set {
    #[serde(flatten)]
    which: Which,
    text: Option<String>,
    #[serde(flatten)]
    placement: Placement,
}

fn set(workspace: &mut Workspace, args: Set, _: &Call) -> Result<Reply> {
    let (id, target) = args.which.locate(workspace)?;
    let Some(target) = target else { bail!("There is no comment {id:?}. sb3_list_comments gives the ids.") };
    let change = args.placement.with_text(args.text);
    workspace.edit("change comment", |project| Ok(project.set_comment(target, id, change)?))?;
    reply_with(workspace.project()?.target_at(target), id)
}

fn remove(workspace: &mut Workspace, args: Which, _: &Call) -> Result<Reply> {
    let (id, target) = args.locate(workspace)?;
    if let Some(target) = target {
        workspace.edit("remove comment", |project| {
            project.remove_comment(target, id);
            Ok(())
        })?;
    }
    Ok(Reply::json(json!({"removed": target.is_some()})))
}

fn reply_with(target: Target, id: &str) -> Result<Reply> {
    Ok(Reply::json(target.comments().into_iter().find(|comment| comment.id == id).map(|it| describe(target, it))))
}

fn describe(target: Target, comment: Comment) -> Value {
    json!({
        "id": comment.id, "target": target.name(), "text": comment.text, "blockId": comment.block_id,
        "x": number(comment.x), "y": number(comment.y), "width": number(comment.width), "height": number(comment.height),
        "minimized": comment.minimized,
    })
}
