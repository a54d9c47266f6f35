use greenflag_notation::edit;

use crate::*;

const SCRIPTS: &str = "\
when green flag clicked
repeat (10) // main loop
  move (10) steps
  hop (1)
end

define hop (n)
change y by (n) // up

when this sprite clicked
move (10) steps
say [ouch]

// a note
";

#[track_caller]
fn edited(old: &str, new: &str) -> (Project, Written) {
    let mut project = with_scripts(SCRIPTS);
    let written = edit(&mut project, CAT, old, new).unwrap_or_else(|error| panic!("{old:?}: {error}"));
    assert_eq!(validate(&project), []);
    (project, written)
}

#[test]
fn an_edit_leaves_other_scripts_and_its_own_ids_alone() {
    let (before, (after, _)) = (with_scripts(SCRIPTS), edited("repeat (10)", "repeat (20)"));
    assert_eq!(after.to_json_text(), before.to_json_text().replacen(r#"[6,"10"]"#, r#"[6,"20"]"#, 1));
}

#[test]
fn a_passage_may_be_part_of_a_line_or_span_scripts() {
    for (old, new, exact_old, exact_new) in [
        ("ouch", "hey", "ouch", "hey"),
        ("hop (1)", "", "  hop (1)\n", ""),
        ("  hop (1)\n", "hop (2)\nshow\n", "hop (1)", "hop (2)\n  show"),
        ("Move [10] steps\r\nhop (1)", "show", "move (10) steps\n  hop (1)", "show"),
        ("// up\n\nwhen this sprite clicked\n", "\n", " // up\n\nwhen this sprite clicked", ""),
        (
            "when this sprite clicked\nmove (10) steps\nsay [ouch]",
            "",
            "when this sprite clicked\nmove (10) steps\nsay [ouch]\n\n",
            "",
        ),
        ("hop (1)\nend", "end\n\nwhen I start as a clone", "  hop (1)\nend", "end\n\nwhen I start as a clone"),
        ("a note", "another", "a note", "another"),
        ("// a note", "", "\n// a note\n", ""),
    ] {
        assert_eq!(text_of(&edited(old, new).0), SCRIPTS.replacen(exact_old, exact_new, 1), "{old:?}");
    }
}

#[test]
fn calls_keep_working_when_their_definition_changes() {
    let (project, written) =
        edited("define hop (n)\nchange y by (n)", "define hop (height) :: warp\nchange y by (height)");
    assert_has(&text_of(&project), "  hop (1)\n");
    assert_eq!(warnings(&written), "");
    assert_has(&warnings(&edited("define hop", "define leap").1), "`hop %s` is still called");
}

#[test]
fn a_script_that_outgrows_its_place_moves() {
    let place = |project: &Project| scripts_of(project)[0].position.unwrap();
    assert_eq!(place(&edited("hop (1)", "hop (1)\nshow").0), place(&with_scripts(SCRIPTS)));
    let (grown, _) = edited("hop (1)", &"show\n".repeat(10));
    assert!(place(&grown).1 > scripts_of(&grown)[2].position.unwrap().1);
}

#[test]
fn a_passage_that_is_missing_or_repeated_is_refused() {
    let refusal = |old, new| edit(&mut with_scripts(SCRIPTS), CAT, old, new).unwrap_err().to_string();
    assert_has(&refusal("move (10) steps", "show"), "at lines 3, 11");
    assert_has(&refusal("say [ouch!]", "show"), "line 12: `say [ouch]`");
    assert_has(&refusal("", "show"), "`old` is blank");
    assert_has(&refusal("hop (1)", "show\n  shwo"), "line 2, column 3: unknown block `shwo`");
    assert_has(&refusal("hop (1)", "end"), "outside the passage, at `end`");
}
