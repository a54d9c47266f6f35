//! Saved blocks to trees, however they are linked.

use greenflag_sb3::tree::{Block, Operand, Reference, Script};
use greenflag_sb3::{Error, MAX_NESTING, STACK_SIZE};
use serde_json::{Value, json};

use crate::{opcodes, outline, stage, try_stage};

fn scripts(blocks: Value) -> Vec<Script> {
    stage(blocks).stage().scripts()
}

/// `count` blocks, each of which links to the following one as `link` says.
fn chain(count: usize, link: impl Fn(String) -> Value) -> Value {
    let block = |at: usize| {
        let mut block = link(format!("n{}", at + 1));
        block["topLevel"] = (at == 0).into();
        (format!("n{at}"), block)
    };
    (0..count).map(block).collect()
}

fn nested(depth: usize) -> Value {
    chain(depth, |id| json!({"opcode": "control_if", "inputs": {"SUBSTACK": [2, id]}}))
}

#[test]
fn scripts_start_in_javascripts_key_order() {
    let ids = ["b", "10", "07", "2", "4294967295", "a"];
    let blocks = ids.into_iter().map(|id| (id, json!({"opcode": id, "topLevel": true}))).collect();
    assert_eq!(outline(&scripts(blocks)), ["2", "10", "b", "07", "4294967295", "a"]);
}

#[test]
fn only_the_top_level_flag_or_a_definition_starts_a_script() {
    let scripts = scripts(json!({
        "a": {"opcode": "unflagged", "parent": null},
        "b": {"opcode": "flagged", "parent": "a", "topLevel": true},
        "c": {"opcode": "shadow", "topLevel": true, "shadow": true},
        "d": {"opcode": "procedures_definition"},
        "e": [12, "score", "id", 3, 4],
        "f": null,
    }));
    assert_eq!(outline(&scripts), ["flagged", "procedures_definition", "data_variable"]);
    assert_eq!(scripts[2].position, Some((3.0, 4.0)));
}

#[test]
fn shared_blocks_repeat_and_cycles_and_dangling_links_end() {
    let scripts = scripts(json!({
        "a": {"opcode": "a", "topLevel": true, "next": "c"},
        "b": {"opcode": "b", "topLevel": true, "next": "gone", "inputs": {"IN": [2, "c"], "LOST": [2, "gone"]}},
        "c": {"opcode": "c", "next": "d", "inputs": {"SELF": [2, "c"]}},
        "d": {"opcode": "d", "next": "c"},
    }));
    assert_eq!(outline(&scripts), ["a c d", "b"]);
    assert_eq!(scripts[0].blocks[1].input("SELF"), None);
    assert_eq!(scripts[1].blocks[0].input("LOST"), None);
    assert!(matches!(scripts[1].blocks[0].input("IN"), Some(Operand::Blocks(inner)) if opcodes(inner) == ["c", "d"]));
}

#[test]
fn primitives_saved_in_full_read_like_inline_ones() {
    let top = |input: Value| json!({"opcode": "looks_say", "topLevel": true, "inputs": {"MESSAGE": input}});
    let full = scripts(json!({
        "a": top(json!([3, "v", "n"])),
        "v": {"opcode": "data_variable", "fields": {"VARIABLE": ["score", "id"]}},
        "n": {"opcode": "math_number", "shadow": true, "fields": {"NUM": ["5"]}},
    }));
    assert_eq!(full, scripts(json!({"a": top(json!([3, [12, "score", "id"], [4.0, "5"]]))})));
    let input = &full[0].blocks[0].inputs[0];
    assert_eq!(input.value, Some(Operand::Variable(Reference::new("score", "id"))));
    assert_eq!(input.covered, Some(Operand::number("5")));
}

#[test]
fn a_lost_shadow_is_copied_from_a_block_of_the_same_kind() {
    let scripts = scripts(json!({
        "a": {"opcode": "move", "topLevel": true, "inputs": {"STEPS": [1, "gone"], "OTHER": [1, "gone"]}},
        "b": {"opcode": "move", "inputs": {"STEPS": [1, [4, "7"]]}},
    }));
    assert_eq!(scripts[0].blocks[0].input("STEPS"), Some(&Operand::number("7")));
    assert_eq!(scripts[0].blocks[0].input("OTHER"), Some(&Operand::text("")));
}

#[test]
fn a_long_stack_needs_no_deep_call_stack() {
    let mut project = stage(chain(20_000, |id| json!({"opcode": "looks_show", "next": id})));
    project.set_scripts(0, &project.stage().scripts()).unwrap();
    assert_eq!(project.stage().scripts()[0].blocks.len(), 20_000);
}

#[test]
fn nesting_works_up_to_its_limit() {
    assert!(matches!(try_stage(nested(MAX_NESTING + 1)), Err(Error::TooDeep(_))));
    let at_the_limit = || {
        let mut project = stage(nested(MAX_NESTING));
        let scripts = project.stage().scripts();
        let deeper = Script::new([Block::new("control_forever").with_stack("SUBSTACK", scripts[0].blocks.clone())]);
        assert!(matches!(project.set_scripts(0, &[deeper]), Err(Error::TooDeep(_))));
        project.set_scripts(0, &scripts).unwrap();
        assert!(project.stage().scripts() == scripts);
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(at_the_limit).unwrap().join().unwrap();
}

#[test]
fn blocks_that_double_at_every_level_are_refused() {
    let blocks = chain(64, |id| json!({"opcode": "operator_add", "inputs": {"NUM1": [2, id], "NUM2": [2, id]}}));
    assert!(matches!(try_stage(blocks), Err(Error::TooTangled(_))));
}

#[test]
fn mutations_are_read_as_scratch_reads_them() {
    let with = |mutation: Value| Block { mutation: mutation.as_object().cloned(), ..Block::default() };
    for (warp, expected) in
        [(json!(true), true), (json!("true"), true), (json!("false"), false), (json!("null"), false)]
    {
        assert_eq!(with(json!({"warp": warp})).is_warp(), expected);
    }
    let block = with(json!({"argumentids": "not JSON", "argumentdefaults": r#"["", 1, false]"#}));
    assert!(block.argument_ids().is_empty());
    assert_eq!(block.argument_defaults(), ["".into(), 1.0.into(), false.into()]);
}
