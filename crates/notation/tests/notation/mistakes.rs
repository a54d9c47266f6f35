use greenflag_notation::MAX_DIAGNOSTICS;
use greenflag_sb3::MAX_NESTING;

use crate::*;

#[test]
fn all_mistakes_come_at_once_with_their_places() {
    let text = "when flag clicked\nforevr\n  mvoe (10) steps\n  say (join [é] (x postion))\nend\nsay [unclosed";
    let refusal = refusal(text);
    let lines: Vec<_> = refusal.lines().collect();
    assert_eq!(lines.len(), 4, "{refusal}");
    assert_eq!(lines[0], "line 2, column 1: unknown block `forevr`. The nearest block is `forever`");
    assert_eq!(lines[1], "line 3, column 3: unknown block `mvoe (10) steps`. The nearest block is `move (10) steps`");
    assert_has(lines[2], "line 4, column 17: unknown block `(x postion)`. The nearest block is `(x position)`");
    assert_eq!(lines[3], "line 6, column 5: this `[` has no `]` on its line");
}

#[test]
fn the_usual_slips_are_named_once() {
    for (text, advice) in [
        ("wait until <(score) >= (1)>", "Scratch has no `>=`"),
        ("wait until <(score) <= (1)>", "Scratch has no `<=`"),
        ("repeat until <false>\nend", "an empty `<>` is false"),
        ("say ((1) + (2) + (3))", "Each operator needs its own brackets"),
        ("say (score + 1)", "Each operand needs brackets"),
        ("say (Hello!)", "Text goes in square brackets"),
        ("move (1,5) steps", "a number has only digits and a point"),
        ("if (score) > (1) then\nshow\nend", "unknown block"),
        ("if <(score) > (1) then\nshow\nend", "this `<` has no `>`"),
        ("if (1) then\nend", "this slot takes a condition"),
        ("move (1)) steps", "column 9: this `)` closes nothing"),
        ("\u{1b}[32mshow\u{1b}[0m", "colour codes"),
        ("set score to (1)", "`set [my variable v] to (0)`"),
        ("# setup", "A comment starts with `//`"),
        ("x position", "goes in a slot"),
        ("show\n(score)", "goes in a slot"),
        ("say (next costume)", "It is a command"),
        ("set [gost v] effect to (1)", "this menu has no `gost`. Did you mean `ghost`?"),
        ("when [spcae v] key pressed", "Did you mean `space`?"),
        ("set (join (1) (2)) to (1)", "this menu takes a choice"),
        ("set pen color to [red]", "takes a colour"),
        ("say [hi v]", "this slot has no menu"),
        ("forever\nend\nshow", "nothing can follow `forever` (line 1)"),
        ("show\nend", "this `end` closes nothing"),
        ("repeat (2)\nelse\nend", "this `else` belongs to no `if`"),
        ("forever\n  if <> then\n    show\n  hide\nend", "line 2, column 3: an `end` is missing"),
        ("define hop :: wrap", "Did you mean `warp`?"),
        ("define hop\n\ndefine hop", "is defined already"),
        ("define hop (n)\n\nhop", "The nearest block is `hop (n)`"),
        ("define twice (n)\nreturn (n)", "For TurboWarp's"),
        ("set [score v] to (1) :: local", "is for all sprites already"),
        ("// ===== Dog =====\nshow", "headed as those of `Dog`"),
    ] {
        let refusal = refusal(text);
        assert_has(&refusal, advice);
        assert_eq!(refusal.lines().count(), 1, "{refusal}");
    }
}

#[test]
fn what_may_be_meant_is_built_with_a_warning() {
    for (target, text, warning) in [
        (CAT, "say (scroe)", "`scroe` is a new variable, which nothing here sets. Did you mean `score`?"),
        (CAT, "set [Score v] to (1)", "the new variable `Score` is not the same as `score`"),
        (CAT, "point towards (Bird v)", "there is no sprite `Bird`"),
        (CAT, "when flag clicked\nshow\n\nhide", "line 4, column 1: these blocks have no hat"),
        (CAT, "set [timer v] to (1)\nsay (timer)", "For Scratch's block, add `:: sensing`"),
        (CAT, "wait until <(score)>", "round reporter"),
        (CAT, "hop :: custom", "has no definition"),
        (STAGE, "move (1) steps", "is for sprites"),
    ] {
        assert_has(&warnings(&append(&mut project(), target, text)), warning);
    }
}

#[test]
fn many_mistakes_are_counted() {
    let refusal = refusal(&"nonsense\n".repeat(5000));
    assert!(refusal.ends_with(&format!("and {} more mistakes", 5000 - MAX_DIAGNOSTICS)), "{refusal}");
}

#[test]
fn nesting_has_the_limit_of_a_project() {
    on_large_stack(|| {
        let reporters = |depth| format!("say {}(1){}", "(round ".repeat(depth), ")".repeat(depth));
        let loops = |depth| format!("{}show", "repeat (2)\n".repeat(depth));
        for nested in [&reporters as &dyn Fn(usize) -> String, &loops] {
            let text = text_of(&with_scripts(&nested(MAX_NESTING - 1)));
            assert!(text.len() < 200 * MAX_NESTING);
            assert_eq!(text_of(&with_scripts(&text)), text);
            assert_has(&refusal(&nested(3 * MAX_NESTING)), "nest more than 10,000 deep");
        }
        assert_has(&refusal(&"(".repeat(1_000_000)), "nest more than 10,000 deep");
        assert_has(&refusal(&format!("{}{}", "repeat (2)\n".repeat(9000), reporters(9000))), "10,000 deep");
    });
}
