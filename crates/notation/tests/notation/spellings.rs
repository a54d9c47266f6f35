use greenflag_notation::{GUIDE, Printer, parse, parse_snippet};
use greenflag_sb3::catalogue::{self, Shape};
use greenflag_sb3::tree::{Block, Script};

use crate::*;

#[track_caller]
fn check(cases: &[(&[&str], &str)]) {
    for (spellings, printed) in cases {
        for text in spellings.iter().chain([printed]) {
            assert_eq!(text_of(&with_scripts(text)).trim_end(), *printed, "from {text:?}");
        }
    }
}

#[test]
fn words_may_vary() {
    check(&[
        (
            &["when flag clicked", "when gf clicked", "When @greenFlag clicked", "when ⚑ clicked"],
            "when green flag clicked",
        ),
        (&["turn cw (5) degrees", "turn @turnRight (5) degrees", "TURN ↻ [5] DEGREES"], "turn right (5) degrees"),
        (&["wait (1) secs", "wait 1 second", "wait  [1]\u{a0}seconds"], "wait (1) seconds"),
        (&["go to x:(1) y:(-2)", "go to x (1) y (-2)", "go to x: 1 y: -2"], "go to x: (1) y: (-2)"),
        (&["set size to (50)%", "set size to (50)"], "set size to (50) %"),
        (&["if on edge bounce"], "if on edge, bounce"),
        (&["clear", "erase all :: pen"], "erase all"),
        (&["stop all", "stop [ALL]"], "stop [all v]"),
        (&["go to front", "go to front layer", "go to [front v]"], "go to [front v] layer"),
        (&["go back (2) layers", "go [back v] (2) layers"], "go [backward v] (2) layers"),
        (
            &["when space key pressed", "when [Space] key pressed", "when (spacebar v) key pressed"],
            "when [space v] key pressed",
        ),
        (&["say (pick random 1 to 6)"], "say (pick random (1) to (6))"),
        (&["say (sqrt of (score))", "say (sqrt (score))", "say ((sqrt v) of (Score))"], "say ([sqrt v] of (score))"),
        (&["move (10) steps :: motion stack", "move ((10)) steps :: #ff0000"], "move (10) steps"),
    ]);
}

#[test]
fn menus_take_labels_values_and_reporters() {
    check(&[
        (&["go to [mouse pointer v]", "go to (mouse-pointer)", "go to [_mouse_]"], "go to (mouse-pointer v)"),
        (&["go to random position", "go to [Random Position v]"], "go to (random position v)"),
        (&["point towards [dog v]", "point towards (Dog)"], "point towards (Dog v)"),
        (&[], "point towards (score)"),
        (&["broadcast [go v]", "broadcast (go)", "broadcast [go]"], "broadcast (go v)"),
        (&["wait until <key [left v] pressed>"], "wait until <key (left arrow v) pressed?>"),
        (&["wait until <key [Enter] pressed>"], "wait until <key (enter v) pressed?>"),
        (&["set (score) to [0]", "set [score] to (0)"], "set [score v] to (0)"),
        (
            &["set instrument to ((4) Guitar v)", r"set instrument to (\(4\) Guitar v)", "set instrument to (4 v)"],
            "set instrument to [(4) Guitar v]",
        ),
        (&["set pen color to (#f80)"], "set pen color to [#ff8800]"),
        (&["delete (all v) of [names v]", "delete (all) of [names v]"], "delete [all] of [names v]"),
        (&["say [score v]"], "say (score)"),
        (&["say (names)"], "say (names :: list)"),
    ]);
}

#[test]
fn blocks_with_the_same_words_are_told_apart_by_their_slots() {
    for (text, opcode) in [
        ("(length of [names v])", "data_lengthoflist"),
        ("(length of (names))", "data_lengthoflist"),
        ("(length of (names :: list))", "operator_length"),
        ("(length of [apple])", "operator_length"),
        ("<[names v] contains [a]?>", "data_listcontainsitem"),
        ("<(score) contains [a]?>", "operator_contains"),
        ("([abs v] of (score))", "operator_mathop"),
        ("([x position v] of [Dog v])", "sensing_of"),
        ("([score v] of (Stage v))", "sensing_of"),
        ("set [pitch v] effect to (1)", "sound_seteffectto"),
        ("set [ghost v] effect to (1)", "looks_seteffectto"),
        ("set pen color to (score)", "pen_setPenColorToColor"),
        ("go to (nose v)", "motion_goto"),
        ("go to [nose v] :: faceSensing", "faceSensing_goToPart"),
        ("(distance)", "data_variable"),
        ("(distance :: ev3)", "ev3_getDistance"),
        ("set [abs v] to (1)\n\n([abs v] of (abs))", "operator_mathop"),
    ] {
        assert_eq!(scripts_of(&with_scripts(text)).last().unwrap().blocks[0].opcode, opcode, "{text}");
    }
}

#[test]
fn angle_brackets_are_told_from_comparisons() {
    check(&[
        (&["<[1]<(score)>", "< (1) < (score) >", "<<1 < (score)>>", "((1) < (score))"], "<(1) < (score)>"),
        (&["<(score)>[2]>", "<(score) > 2>"], "<(score) > (2)>"),
        (&["<<><<>>"], "<[] < []>"),
        (&["<<>><>>"], "<[] > []>"),
        (&["(join (1) <(1)==(1)>)"], "(join (1) <(1) = (1)>)"),
        (&["when distance<(5)"], "when distance < (5)"),
        (&["when [timer v]>(5)"], "when [timer v] > (5)"),
    ]);
}

#[test]
fn layout_may_vary() {
    let printed = "when green flag clicked\nforever\n  if <mouse down?> then\n    show\n  else\n    hide\n  end\nend";
    let crlf = printed.replace('\n', " \r\n");
    let fenced = format!("\u{feff}```scratchblocks\n{printed}\n```\n");
    let spellings = [
        &crlf,
        &fenced,
        "when flag clicked\nforever\nif <mouse down> then\nshow\nelse\nhide",
        "\twhen flag clicked\n\n\t\tforever\n\n\tif <mouse down>\nshow\n\n  ELSE\nhide\nEnd\nend\n\n",
        "when flag clicked\n  forever\n    if <mouse down?> then\n      show\n    else\n      hide\n    end\n  end\nend",
        "when flag clicked\nforever {\nif <mouse down?> then {\nshow\n} else {\nhide\n}\n}",
    ];
    check(&[
        (&spellings, printed),
        (
            &["when flag clicked\nrepeat (2)\nshow\nwhen this sprite clicked"],
            "when green flag clicked\nrepeat (2)\n  show\nend\n\nwhen this sprite clicked",
        ),
        (
            &["if <> then\nshow\nelse if <> then\nhide\nend\nstamp"],
            "if <> then\n  show\nelse\n  if <> then\n    hide\n  end\nend\nstamp",
        ),
    ]);
}

#[test]
fn comments_and_escapes_are_kept() {
    check(&[
        (&["// why\nshow"], "show // why"),
        (&["// one\nshow // two"], "// one\n// two\nshow"),
        (&["repeat (2)\nshow\nend // done"], "repeat (2)\n  show // done\nend"),
        (&["// a note\n\nshow"], "show\n\n// a note"),
        (&[], "say [http://a.b] // C:\\new"),
        (&[], "say (x position :: // inside)"),
        (&[r"say [\[a\] \v]"], r"say [[a\] \v]"),
        (&[], r"say [two\nlines \\]"),
    ]);
}

#[test]
fn custom_blocks_may_be_called_before_their_definition() {
    let printed = "hop (3) <mouse down?> high\n\ndefine hop (n) <fast> high :: warp\nif <fast> then\n  say (n)\nend";
    let body = "if <fast> then\nsay (n :: custom)\nend";
    let hats = ["// run without screen refresh", ":: run without screen refresh", "(run without screen refresh)"];
    let texts = hats.map(|warp| format!("Hop 3 <mouse down?> high\n\nDefine hop [n] <fast> high {warp}\n{body}"));
    check(&[(&texts.each_ref().map(String::as_str), printed)]);

    let scripts = scripts_of(&with_scripts(printed));
    let (call, prototype) = (&scripts[0].blocks[0], scripts[1].blocks[0].prototype().unwrap());
    assert_eq!((call.proccode(), prototype.is_warp()), (Some("hop %s %b high"), true));
    assert_eq!(call.argument_ids(), prototype.argument_ids());
}

#[test]
fn every_block_of_the_catalogue_is_read_back() {
    let project = project();
    let printer = Printer::new(project.target_at(CAT));
    for spec in catalogue::all().iter().filter(|spec| spec.shape != Shape::Menu && spec.category != "procedures") {
        let text = printer.script(&Script::new([spec.block()]));
        assert!(!text.contains("raw"), "{text}");
        let parsed = parse(&text, project.target_at(CAT)).unwrap_or_else(|error| panic!("{text}{error}"));
        assert_eq!(parsed.scripts[0].blocks[0].opcode, spec.opcode, "{text}");
        assert_eq!(printer.script(&parsed.scripts[0]), text);
    }
}

#[test]
fn the_examples_in_the_guide_and_the_manual_are_right() {
    for page in [GUIDE, include_str!("../../../../docs/notation.md")] {
        let examples: Vec<_> = page.split("```scratchblocks").skip(1).filter_map(|it| it.split("```").next()).collect();
        assert!(!examples.is_empty());
        for example in examples {
            assert_eq!(warnings(&append(&mut project(), CAT, example)), "", "{example}");
        }
    }
}

#[test]
fn a_snippet_is_one_reporter_or_one_stack() {
    let project = with_scripts("define hop (n)");
    let opcodes = |text, target| -> Vec<String> {
        parse_snippet(text, target).unwrap().into_iter().map(|block: Block| block.opcode).collect()
    };
    let cat = Some(project.target_at(CAT));
    assert_eq!(opcodes("<(score) > (1)>", cat), ["operator_gt"]);
    assert_eq!(opcodes("(score) < 1", cat), ["operator_lt"]);
    assert_eq!(opcodes("x position", cat), ["motion_xposition"]);
    assert_eq!(opcodes("score", cat), ["data_variable"]);
    assert_eq!(opcodes("hop (1)\n\nshow", cat), ["procedures_call", "looks_show"]);
    assert_eq!(opcodes("<(lives) = (0)>", None), ["operator_equals"]);

    let refusal = |text| parse_snippet(text, cat).unwrap_err().to_string();
    assert_has(&refusal("set [scor v] to (1)"), "there is no variable `scor`. Did you mean `score`?");
    assert_has(&refusal("<touching (Dgo v)?>"), "there is no sprite `Dgo`");
    assert_has(&refusal("when flag clicked\nshow"), "starts a script");
    assert_has(&refusal("shwo"), "The nearest block is `show`");
    assert_has(&refusal(" "), "there is no block");
}
