use greenflag_sb3::catalogue::{Shape, goboscript};

use crate::{COSTUME, Folder, assert_has};

#[track_caller]
fn check(source: &str, expected: &[&str]) {
    assert_eq!(Folder::with(source).says(), expected, "{source}");
}

#[test]
fn operators_bind_as_documented() {
    for (expression, value) in [
        ("1 + two * 3", "7"),
        ("10 - two - 3", "5"),
        ("-7 // two", "-4"),
        ("-7 % two", "1"),
        ("-two * -two", "4"),
        ("1 & two + 3 & 4", "154"),
        ("1 & two == 12", "true"),
        ("two <= 2 and two >= 2 and two != 3", "true"),
        ("not two == 1", "true"),
        ("false or two == 2 and false", "false"),
        ("length \"abc\" + 1", "4"),
        ("\"abc\"[two] & (\"B\" in \"abc\") & (\"z\" not in \"abc\")", "btruetrue"),
        ("0xF_F + 0b11 + 0o10 + 1e+2 + true", "367"),
        ("\"\\u00e9\\\"\\ud83d\\ude00\"", "é\"😀"),
        ("\"x\" * 1 == \"x\"", "false"),
        ("\"Stage\".\"backdrop name\"", "blank"),
    ] {
        check(&format!("onflag {{ two = 2; say {expression}; }}"), &[value]);
    }
}

#[test]
fn variables_and_lists() {
    check("onflag { x = 7; x++; x -= 2; x *= 3; x //= 4; x %= 3; x &= 0; x /= 5; x--; say x; }", &["1"]);
    check(
        "list a = [1, 2]; list b = [\"x\"; 3];
         onflag { add 3 to a; insert 0 at a[1]; a[2] += 10; a[3]--; delete a[\"last\"]; say a; say length b;
                  say 11 in a; if 1 in a { say \"found\"; } delete a; say length a; }",
        &["0 11 1", "3", "2", "found", "0"],
    );
    check("proc p { local x = 1; say x; } onflag { x = 5; p; say x; }", &["1", "5"]);
}

#[test]
fn the_stage_shares_its_names() {
    let folder = Folder::with("onflag { wait 0; shared += E.B; p.x = 4; say shared & p.x & high; }");
    let stage = "enum E { A = 4, B } struct P { x } var P p; cloud high; onflag { shared = 1; }";
    assert_eq!(folder.write("stage.gs", format!("{COSTUME}{stage}")).says(), ["640"]);
    let project = folder.build();
    assert!(project.stage().variables().iter().any(|variable| variable.name == "☁ high" && variable.cloud));
    assert_eq!(project.target("main").unwrap().variables(), []);
}

#[test]
fn arguments_go_by_position_keyword_and_default() {
    check(
        "proc p a, b = 2, c = \"c\" { say $a & $b & $c; } func p(a = 1) { return $a * 2; }
         onflag { p 1; p 1, c: 3; p c: p(), a: p(a: p(2)); }",
        &["12c", "123", "822"],
    );
}

#[test]
fn recursion_keeps_the_results_so_far() {
    check("func f(n) { if $n < 2 { return $n; } return f($n - 1) + f($n - 2); } onflag { say f(10); }", &["55"]);
    check(
        "func a(n) { return if ($n == 0) \".\" else b($n) & b($n); } func b(n) { return $n & a($n - 1); }
         onflag { say a(2); }",
        &["21.1.21.1."],
    );
}

#[test]
fn conditions_are_worked_out_only_when_and_as_often_as_needed() {
    let next = "func next() { n += 1; return n; } var n;";
    check(&format!("{next} onflag {{ until next() > 3 {{}} say n; }}"), &["4"]);
    check(
        &format!("{next} onflag {{ say if (true) 9 else next(); if true {{}} elif next() {{}} say n; }}"),
        &["9", "0"],
    );
    check("list a = [5, 6]; onflag { if (if (true) 6 in a else false) { say 1; } if 2 { say 2; } }", &["1"]);
}

#[test]
fn structs_go_through_variables_lists_and_calls() {
    check(
        "struct P { x, y = 9 } list P all = [1, 2, 3, 4]; var P origin;
         func flip(P p) P { return P { y: $p.x, x: $p.y }; }
         onflag { P a = flip(all[2]); say a.x & a.y & origin.y; add P { x: 0 } to all; insert a at all[1];
                  all[2].y *= 4; delete all[3]; say all.x & \"/\" & all.y; say 9 in all.y; say flip(a).x & length all;
                  a = if (a.x == 4) origin else a; say a.y; a = P { x: 1, y: a.x }; say a.y; }",
        &["439", "4 1 0/3 8 9", "3", "33", "9", "1"],
    );
}

#[test]
fn macros_expand() {
    check("%define TWICE(x) (x) * 2\n%define N 3\nonflag { say TWICE(TWICE(N)); }", &["12"]);
    check("%define F(a) 1\n%define F(a, b) \\\n 2\nonflag { say F(0) & F((0), 0); }", &["12"]);
    check("var x = 1;\n%define x (x + 1)\nonflag { say x; }\n%undef x\nonflag { say x; }", &["2", "1"]);
    check("%define V 1 2\nonflag { CONCAT(a, 1) = STRINGIFY(V f(x)); say a1; }", &["1 2 f ( x )"]);
    check("%define A\nonflag {\n%if A\n%if not A\nsay 1;\n%else\nsay 2;\n%endif\n%else\nsay 3;\n%endif\n}", &["2"]);
}

#[test]
fn unused_code_is_left_out_with_a_warning() {
    let source = "proc unused { deeper; missing; } proc deeper {} onflag { stop_all; say \"never\"; }";
    let build = Folder::with(source).try_build().unwrap();
    let scripts = build.project.target("main").unwrap().scripts();
    assert_eq!(scripts.iter().map(|script| script.blocks.len()).collect::<Vec<_>>(), [2]);
    assert_has(&build.warnings, "`deeper` is never called");
    assert_has(&build.warnings, "can never run");
}

/// A source that uses every block which has a name of its own.
pub fn every_block() -> String {
    let is_word = |name: &str| name.len() > 3 || matches!(name, "say" | "ask");
    let statement = |spelling: &goboscript::Spelling| {
        let (name, arguments) = (spelling.name, vec!["v"; spelling.arguments.len()].join(", "));
        match spelling.block.shape {
            Shape::Hat => String::new(),
            Shape::Reporter | Shape::Boolean => format!("onclone {{\n    say {name}({arguments});\n}}\n\n"),
            _ => format!("onclone {{\n    {};\n}}\n\n", format!("{name} {arguments}").trim_end()),
        }
    };
    "var v = 0;\n\n".to_owned()
        + &goboscript::all().iter().filter(|it| is_word(it.name)).map(statement).collect::<String>()
}

#[test]
fn every_name_fills_all_the_slots_of_its_block() {
    for spelling in goboscript::all() {
        let mut filled: Vec<_> = spelling.arguments.iter().copied().chain(spelling.fixed.map(|it| it.0)).collect();
        let inputs = spelling.block.inputs.iter().map(|input| input.name);
        let mut slots: Vec<_> = inputs.chain(spelling.block.fields.iter().map(|field| field.name)).collect();
        filled.sort();
        slots.sort();
        assert_eq!(filled, slots, "{}", spelling.name);
    }
    let project = Folder::with(&every_block()).build();
    assert_eq!(greenflag_sb3::validate(&project), []);
    assert_eq!(project.extensions(), ["pen", "music"]);
}
