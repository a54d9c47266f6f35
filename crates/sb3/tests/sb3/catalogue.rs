use greenflag_sb3::Project;
use greenflag_sb3::catalogue::{self, InputKind, Part, Shape};
use greenflag_sb3::tree::{Block, Operand};
use serde_json::json;

#[test]
fn the_tables_are_consistent() {
    for block in catalogue::all() {
        let opcode = &block.opcode;
        assert!(std::ptr::eq(catalogue::get(opcode).unwrap(), block), "{opcode} is listed twice");
        let has_mouth = block.inputs.iter().any(|input| input.kind == InputKind::Substack);
        assert_eq!(has_mouth, block.shape == Shape::CBlock, "{opcode}");
        for input in block.inputs.iter().filter(|input| matches!(input.kind, InputKind::Menu { .. })) {
            let offered = input.menu().unwrap().choices.iter().any(|choice| choice.value == input.default);
            assert!(offered || input.default.is_empty(), "{opcode}");
        }
    }
    assert_eq!(catalogue::extensions().count(), 12);
}

#[test]
fn a_block_has_its_notation_and_its_default_shadows() {
    let glide = catalogue::get("motion_glideto").unwrap();
    assert_eq!(
        glide.notation,
        [Part::Word("glide"), Part::Input(0), Part::Word("secs"), Part::Word("to"), Part::Input(1)]
    );
    let expected = Block::new("motion_glideto")
        .with_input("SECS", Operand::number("1"))
        .with_input("TO", Block::menu("motion_glideto_menu", "TO", "_random_"));
    assert_eq!(glide.block(), expected);
}

#[test]
fn menus_map_labels_and_take_names_from_the_project() {
    let project = Project::from_json(json!({"targets": [{"isStage": true}, {"name": "Ball"}]})).unwrap();
    let menu = catalogue::get("sensing_touchingobject").unwrap().inputs[0].menu().unwrap();
    assert_eq!(menu.values(project.stage()), ["Ball", "_mouse_", "_edge_"]);
    assert_eq!((menu.label("_mouse_"), menu.label("Ball")), ("mouse-pointer", "Ball"));
    assert_eq!((menu.value("Edge"), menu.value("Ball")), (Some("_edge_"), None));
}

#[test]
fn likely_guesses_find_their_block() {
    for (guess, opcode) in [
        ("motion_move_steps", "motion_movesteps"),
        ("operators_add", "operator_add"),
        ("control_ifelse", "control_if_else"),
        ("pendown", "pen_penDown"),
        ("when green flag clicked", "event_whenflagclicked"),
        ("pen_erase_all", "pen_clear"),
    ] {
        assert_eq!(catalogue::nearest(guess, 5)[0].opcode, opcode);
    }
}

#[test]
fn only_stopping_other_scripts_lets_a_stack_go_on() {
    assert!(catalogue::ends_stack(&Block::new("control_forever")));
    assert!(catalogue::ends_stack(&Block::stop("this script")));
    assert_eq!(Block::stop("other scripts in sprite").mutation.unwrap()["hasnext"], "true");
}

#[test]
fn an_opcode_names_its_extension() {
    let extensions = ["pen_clear", "cpu_run", "looks_say", "math_number", "note"].map(catalogue::extension_of);
    assert_eq!(extensions, [Some("pen"), Some("cpu"), None, None, None]);
}
