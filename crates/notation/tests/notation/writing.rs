use greenflag_notation::{Kind, print_project};

use crate::*;

fn created(written: &Written) -> Vec<(Kind, &str, bool)> {
    written.created.iter().map(|it| (it.kind, it.name.as_str(), it.local)).collect()
}

#[test]
fn names_and_extensions_are_created_and_reported() {
    let mut project = project();
    let text = "say (lives)\nset [lives v] to (score)\nadd (speed :: local) to [log v]\nbroadcast (Go v)\npen down\n\
                set [☁ best v] to (speed)\n\nwhen I receive [go v]";
    let written = append(&mut project, CAT, text);
    let expected = [
        (Kind::Variable, "speed", true),
        (Kind::Variable, "lives", false),
        (Kind::List, "log", false),
        (Kind::Message, "Go", false),
        (Kind::Variable, "☁ best", false),
    ];
    assert_eq!(created(&written), expected);
    assert_eq!(
        (written.scripts, warnings(&written).as_str(), &written.extensions[..]),
        (2, "", &["pen".to_owned()][..])
    );
    assert_eq!(project.target_at(CAT).variables()[0].name, "speed");
    assert!(project.stage().variables().iter().any(|variable| variable.cloud));

    // Scratch allows no variable for all sprites with the name of one sprite's own.
    assert_eq!(created(&append(&mut project, DOG, "change [speed v] by (lives)")), [(Kind::Variable, "speed", true)]);
}

#[test]
fn a_sprites_own_variables_travel_with_its_text() {
    let text = text_of(&with_scripts("set [speed v] to (1) :: local\nadd (speed) to [path v] :: local"));
    assert!(text.starts_with("// for this sprite only: (speed) (path :: list)\n\nset [speed v] to (1)\n"), "{text}");
    let written = append(&mut project(), DOG, &text);
    assert_eq!(created(&written), [(Kind::Variable, "speed", true), (Kind::List, "path", true)]);
}

#[test]
fn a_refused_write_changes_nothing() {
    let mut project = with_scripts("show");
    let before = project.clone();
    let long_comment = format!("set [new v] to (1) // {}", "x".repeat(8001));
    for text in ["set [new v] to (1)\nnonsense", &long_comment] {
        assert!(write(&mut project, CAT, text, Mode::Replace).is_err());
        assert!(project.is_same_version(&before));
    }
}

#[test]
fn new_scripts_go_below_all_others() {
    let mut project = with_scripts(&format!("when flag clicked\n{}\nwhen flag clicked", "show\n".repeat(10)));
    append(&mut project, CAT, "hide");
    let tops: Vec<_> = scripts_of(&project).iter().map(|script| script.position.unwrap().1).collect();
    assert!(tops[1] - tops[0] > 11.0 * 48.0 && tops[2] - tops[1] > 2.0 * 48.0, "{tops:?}");
}

#[test]
fn replacing_keeps_the_ids_and_places_of_scripts_that_stay() {
    let mut project =
        with_scripts("when flag clicked\nsay (scroe) // typo\n\nwhen this sprite clicked\nhide\n\n// a note");
    let before = scripts_of(&project);
    write(
        &mut project,
        CAT,
        "when I start as a clone\n\nstamp\n\nwhen flag clicked\nsay (scroe) // typo",
        Mode::Replace,
    )
    .unwrap();
    assert_eq!(scripts_of(&project)[2], before[0]);
    assert!(text_of(&project).ends_with("// a note\n"));

    write(&mut project, CAT, "", Mode::Replace).unwrap();
    assert_eq!(text_of(&project), "// a note\n");
}

#[test]
fn a_project_is_printed_under_headings_that_a_target_takes_back() {
    assert_eq!(
        print_project(&with_scripts("show")),
        "// ===== Stage =====\n\n// ===== Cat =====\n\nshow\n\n// ===== Dog =====\n"
    );
    assert_eq!(text_of(&with_scripts("// ===== Cat =====\n\nshow")), "show\n");
}

#[test]
fn a_long_stack_needs_no_deep_recursion() {
    let text = format!("when green flag clicked\n{}", "change [score v] by (1)\n".repeat(20_000));
    assert_eq!(text_of(&with_scripts(&text)), text);
}
