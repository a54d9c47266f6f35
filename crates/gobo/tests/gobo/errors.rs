use crate::{Folder, assert_has, on_big_stack};

#[test]
fn one_build_reports_errors_of_every_kind_and_file() {
    let folder = Folder::with("onflag {\n    score = 1\n    say scroe;\n    mvoe 10;\n    x = ;\n    say x;\n}\n");
    let error = folder.write("other.gs", "costumes \"blnk.svg\";\nonflag { goto 1, 2, 3; }").error();
    assert_eq!(error.count, 6, "{error}");
    for part in [
        "expected `;`",
        "main.gs:4:9",
        "4 |     say scroe;\n  |         ^^^^^",
        "did you mean `score`?",
        "did you mean `move`?",
        "expected a value",
        "did you mean `blank.svg`?",
        "`goto` takes 1 or 2 arguments, and is given 3",
    ] {
        assert_has(&error.text, part);
    }
}

#[test]
fn each_mistake_gives_one_error_with_its_way_out() {
    for (source, part) in [
        ("proc p a { say a; } onflag { p 1; }", "as in `$a`"),
        ("onflag { say timer; }", "as in `timer()`"),
        ("onflag { goto(1, 2); }", "without parentheses"),
        ("onflag { while 1 < 2 { hide; } }", "the loops are"),
        ("onflag { if true {} else if true {} }", "is written `elif`"),
        ("onflag { say “hi”; }", "straight double quotes"),
        ("onflag { say \"a\\q\"; }", "`\\q` is not an escape"),
        ("onflag { hide;\nonclick { show; }", "never closed"),
        ("onflg { hide; }", "did you mean `onflag`?"),
        ("onflag { switch_costume \"blnk\"; }", "did you mean `blank`?"),
        ("onflag { local x = 1; }", "only in a procedure"),
        ("list a; onflag { a = 1; }", "is a list, not a variable"),
        ("struct P { x } onflag { v = P { x: 1 }; }", "expected a plain value, found the struct `P`"),
        ("struct P { x, y } onflag { P v = P { x: 1 }; }", "`y` is missing"),
        ("proc p size {} onflag { p sise: 1; }", "did you mean `size`?"),
        ("func f() { return 1; } ontimer > f() {}", "a hat cannot call"),
        ("var a = timer();", "must be a constant"),
        ("var a; var a;", "declared twice"),
        ("list a = [0; 200001];", "from 0 to 200000"),
        ("%define F(a) a\nonflag { say F(1, 2); }", "takes 1 arguments, and is given 2"),
        ("%ifdef A\n", "is not a directive"),
        ("%if A\n", "add `%endif`"),
    ] {
        let error = Folder::with(source).error();
        assert_has(&error.text, part);
        assert_eq!(error.count, 1, "{error}");
    }
}

#[test]
fn runaway_sources_are_refused() {
    on_big_stack(|| {
        let doubling: String = (1..60).map(|n| format!("%define M{n} M{0} M{0}\n", n - 1)).collect();
        let text = "x".repeat(100_000);
        for (source, part) in [
            (format!("%define M0 \"{text}\"\n{doubling}M59"), "macros expand to more than"),
            ("%define W(x) x(x)\nW(W)".replace("x(x)", &format!("\"{text}\" x(x)")), "macros expand to more than"),
            (format!("onflag {{ say {}1; }}", "(".repeat(20_000)), "nested more than"),
            (format!("onflag {{ say 1{}; }}", " + timer()".repeat(20_000)), "nested more than"),
            (format!("list a = [\"{text}\"; 200000];"), "make more than"),
        ] {
            assert_has(&Folder::with(&source).error().text, part);
        }
    });
}

#[test]
fn no_cut_or_gap_in_a_source_panics() {
    let source = "%define M(a) CONCAT(a, 1)\nstruct P { x = 1 } enum E { A } list P l = [1; 2];\n\
                  func f(P p, b = E.A) P { return if ($b) $p else l[1]; }\nonkey \"é\" { P M(v) = f(P {}); l[1].x++; }";
    let folder = Folder::with(source);
    folder.build();
    let mut failures = 0;
    for (at, letter) in source.char_indices() {
        for damaged in [&source[..at], &[&source[..at], &source[at + letter.len_utf8()..]].concat()] {
            failures += usize::from(folder.write("main.gs", [crate::COSTUME, damaged].concat()).try_build().is_err());
        }
    }
    assert!(failures > source.len());
}
