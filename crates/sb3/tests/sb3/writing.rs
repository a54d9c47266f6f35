//! Trees to saved blocks.

use greenflag_sb3::tree::{Block, LiteralKind, Operand, Parameter, Reference, Script, Signature};
use greenflag_sb3::{Error, Project};
use serde_json::json;

use crate::{outline, stage};

fn named(id: &str) -> Block {
    Block { id: Some(id.to_owned()), ..Block::new(id) }
}

#[test]
fn blocks_are_written_as_the_editor_writes_them() {
    let score = Operand::Variable(Reference::new("score", "v"));
    let set_size = Block::new("pen_setPenSizeTo").with_input("SIZE", 10.0).with_input("SIZE", score);
    let mut project = stage(json!({}));
    project.set_scripts(0, &[Script::new([Block::new("event_whenflagclicked"), set_size]).at(1.0, 2.5)]).unwrap();
    let expected = json!({
        "b1": {"opcode": "event_whenflagclicked", "next": "b2", "parent": null, "inputs": {}, "fields": {},
            "shadow": false, "topLevel": true, "x": 1, "y": 2.5},
        "b2": {"opcode": "pen_setPenSizeTo", "next": null, "parent": "b1",
            "inputs": {"SIZE": [3, [12, "score", "v"], [4, 10]]}, "fields": {}, "shadow": false, "topLevel": false},
    });
    assert_eq!(project.stage().json()["blocks"].to_string(), expected.to_string());
    assert_eq!(project.extensions(), ["pen"]);
}

#[test]
fn a_primitive_that_scratch_rejects_inline_is_written_in_full() {
    let block = named("a").with_input("COLOR", Operand::Literal(LiteralKind::Color, "red".into()));
    let mut project = stage(json!({}));
    project.set_scripts(0, &[Script::new([block])]).unwrap();
    let blocks = &project.stage().json()["blocks"];
    assert_eq!(blocks["a"]["inputs"]["COLOR"], json!([1, "b1"]));
    assert_eq!(blocks["b1"]["opcode"], "colour_picker");
}

#[test]
fn scripts_keep_their_order_whatever_ids_they_carry() {
    let mut project = stage(json!({}));
    project.set_scripts(0, &["2", "5", "3", "x", "9", "x"].map(|id| Script::new([named(id)]))).unwrap();
    project.add_scripts(0, &[Script::new([named("1")])]).unwrap();
    let scripts = project.stage().scripts();
    assert_eq!(outline(&scripts), ["2", "5", "3", "x", "9", "x", "1"]);
    let ids: Vec<_> = scripts.iter().map(|script| script.blocks[0].id.as_deref().unwrap()).collect();
    assert_eq!(ids, ["2", "5", "b1", "x", "b2", "b3", "b4"]);
}

#[test]
fn added_blocks_do_not_attach_to_a_dangling_link() {
    let mut project = stage(json!({"a": {"opcode": "a", "topLevel": true, "next": "b1"}}));
    project.add_scripts(0, &[Script::new([Block::new("fresh")]), Script::new([named("b1"), named("a")])]).unwrap();
    assert_eq!(outline(&project.stage().scripts()), ["a", "fresh", "b1 a"]);
}

#[test]
fn comments_and_unknown_keys_follow_their_blocks() {
    let mut project = Project::from_json(json!({"targets": [{"isStage": true,
        "blocks": {"a": {"opcode": "a", "topLevel": true, "next": "b", "mine": 1}, "b": {"opcode": "b"}},
        "comments": {"on a": {"blockId": "a", "text": "old", "x": 7}, "on b": {"blockId": "b", "text": "b"},
            "note": {"blockId": null, "text": "note"}},
    }]}))
    .unwrap();
    let script = Script::new([named("a").with_comment("new"), named("c").with_comment("added")]);
    project.set_scripts(0, &[script]).unwrap();
    let comments: Vec<_> =
        project.stage().comments().into_iter().map(|c| format!("{}: {} {}", c.id, c.text, c.x)).collect();
    assert_eq!(comments, ["on a: new 7", "note: note 0", "c_comment: added 400"]);
    let saved = &project.stage().json()["blocks"]["a"];
    assert_eq!((&saved["mine"], &saved["comment"]), (&json!(1), &json!("on a")));
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut project = stage(json!({}));
    let before = project.to_json_text();
    let script = Script::new([Block::new("pen_clear").with_comment("x".repeat(8001))]);
    assert!(matches!(project.add_scripts(0, &[script]), Err(Error::CommentTooLong)));
    assert_eq!(project.to_json_text(), before);
}

#[test]
fn a_signature_makes_a_matching_definition_and_call() {
    let parameter = |name: &str, boolean| Parameter { id: format!("id {name}"), name: name.to_owned(), boolean };
    let parameters = vec![parameter("height", false), parameter("twice", true)];
    let signature = Signature { proccode: "jump %s %b".into(), parameters, warp: true };
    let (definition, call) = (signature.definition(), signature.call());
    let prototype = definition.prototype().unwrap();
    assert!(prototype.is_warp());
    assert_eq!(prototype.argument_names(), ["height", "twice"]);
    assert_eq!((call.proccode(), call.argument_ids()), (Some("jump %s %b"), prototype.argument_ids()));
    assert_eq!((call.input("id height"), call.input("id twice")), (Some(&Operand::text("")), None));
}
