//! What only files hold: blocks that the palette lacks, and names that clash.

use greenflag_sb3::edit::Kind;
use greenflag_sb3::tree::{Block, Operand, Reference};

use crate::*;

/// Checks how `blocks` print, and that the text gives blocks which print the same.
#[track_caller]
fn check(mut project: Project, blocks: impl IntoIterator<Item = Block>, text: &str) -> Vec<Block> {
    project.set_scripts(CAT, &[Script::new(blocks)]).unwrap();
    assert_eq!(text_of(&project).trim_end(), text);
    project.set_scripts(CAT, &[]).unwrap();
    append(&mut project, CAT, text);
    assert_eq!(text_of(&project).trim_end(), text);
    scripts_of(&project).remove(0).blocks
}

fn say(operand: impl Into<Operand>) -> Block {
    Block::new("looks_say").with_input("MESSAGE", operand)
}

#[test]
fn variables_of_one_name_stay_apart() {
    let mut project = project();
    let ids = [(STAGE, "first"), (STAGE, "second"), (CAT, "own")].map(|(owner, id)| {
        project.declare(Kind::Variable, owner, id, "x");
        id
    });
    let operands = ids.map(|id| Operand::Variable(Reference::new("x", id)));
    let text = "// for this sprite only: (x)\n\nsay (x :: global)\nsay (x :: global twin=2)\nsay (x)";
    let blocks = check(project, operands.clone().map(say), text);
    assert!(blocks.iter().map(|block| block.input("MESSAGE").unwrap()).eq(&operands));
}

#[test]
fn a_lost_variable_has_the_name_that_scratch_gives_it() {
    let mut project = project();
    project.declare(Kind::Variable, CAT, "own", "x");
    let lost = |name| say(Operand::Variable(Reference::new(name, "gone")));
    project.set_scripts(CAT, &[Script::new([lost("x"), lost("score"), lost("x")])]).unwrap();
    assert_eq!(text_of(&project), "say (x2 :: variables)\nsay (score)\nsay (x2 :: variables)\n");
}

#[test]
fn names_that_look_like_blocks_are_marked() {
    for text in [
        "say (timer :: variables)\nsay (timer :: sensing)",
        "say (10 :: variables)",
        "define stamp\n\ndefine show\nshow :: custom\nshow :: looks",
        "define end\nend :: custom",
        "define hop (score)\nsay (score)\nsay (score :: variables)",
        "say (n :: custom-arg)",
        "define hop (a)\n\ndefine hop <a> :: twin=2\nhop <> :: twin=2\n\ndefine hop (b) :: duplicate",
        "define twice (n)\nreturn ((twice (n) :: custom) * (2)) :: custom",
    ] {
        assert_eq!(text_of(&with_scripts(text)).trim_end(), text);
    }
}

#[test]
fn a_sprite_named_like_a_choice_is_told_from_it() {
    let mut project = project();
    project.add_sprite("edge", None).unwrap();
    let touching = |what| {
        let menu = Block::menu("sensing_touchingobjectmenu", "TOUCHINGOBJECTMENU", what);
        say(Block::new("sensing_touchingobject").with_input("TOUCHINGOBJECTMENU", menu))
    };
    check(project, [touching("edge"), touching("_edge_")], "say <touching (edge v)?>\nsay <touching (_edge_ v)?>");
}

#[test]
fn unknown_blocks_are_spelt_out() {
    let mut block = Block::new("loops_each")
        .with_field("MODE", "fast")
        .with_input("OF", Block::menu("loops_menu_kinds", "kinds", "cats"))
        .with_stack("SUBSTACK", [say("hi")]);
    block.mutation =
        Some([("children".to_owned(), Vec::<u8>::new().into()), ("count".to_owned(), 2.into())].into_iter().collect());
    let text = "loops_each MODE: [fast v] OF: (loops_menu_kinds kinds: [cats v] :: raw shadow) SUBSTACK: {\n  say [hi]\n\
                } with [{\"children\":[\\],\"count\":2}] :: raw";
    assert_eq!(check(project(), [block.clone()], text)[0].mutation, block.mutation);
}

#[test]
fn blocks_out_of_place_stay_there() {
    let blocks = [
        Block::stop("all"),
        Block::new("sensing_timer"),
        Block::new("event_whenflagclicked"),
        say(Block::new("looks_show")),
    ];
    let text =
        "stop [all v] :: stack\n(timer) :: stack\nwhen green flag clicked :: stack\nsay (show :: looks_show stack)";
    check(project(), blocks, text);
}

#[test]
fn numbers_are_marked_only_where_a_block_can_tell() {
    let add = |item: f64| Block::new("data_addtolist").with_input("ITEM", item).with_field("LIST", "names");
    let steps = Block::new("motion_movesteps").with_input("STEPS", 0.5);
    check(
        project(),
        [say(0.5), say(2.0), steps, add(1.0)],
        "say (0.5 :: number)\nsay (2)\nmove (0.5) steps\nadd (1) to [names v]",
    );
    let joined = say(Operand::List(Reference { name: "names".into(), id: None }));
    check(project(), [add(1.0), joined], "add (1 :: number) to [names v]\nsay (names :: list)");
}

#[test]
fn the_order_of_random_draws_is_kept() {
    let random = || Block::new("operator_random").with_input("FROM", "1").with_input("TO", "9");
    let go = |x: Operand| Block::new("motion_gotoxy").with_input("Y", random()).with_input("X", x);
    let text = "go to x: (pick random (1) to (9)) y: (pick random (1) to (9)) :: order=2,1\n\
                go to x: (0) y: (pick random (1) to (9))";
    assert_eq!(check(project(), [go(random().into()), go("0".into())], text)[0].inputs[0].name, "Y");
}
