use greenflag_playtest::{Engine, Player, State};
use serde_json::json;

use crate::{convert, programs, run};

/// Makes `input` show the answer, as a terminal does.
const ECHO: &str =
    "def input(prompt='', read=input):\n    answer = read(prompt)\n    print(answer)\n    return answer\n";

/// What the exported project prints.
fn play(source: &str, input: &str) -> Result<String, String> {
    let (project, _) = convert(source);
    let exported = project.export(&project.tabs[0]).map_err(|error| error.to_string())?;
    assert_eq!(greenflag_sb3::validate(&exported).len(), 0);
    let mut player = Player::new(&exported, Engine::default());
    player.start(&serde_json::from_value(json!({"answers": input.lines().collect::<Vec<_>>()})).unwrap()).unwrap();
    player.run(3000, true, |_, _| Ok::<_, ()>(false)).unwrap();
    let state = json!(State::of(&player.vm));
    let lines = state["targets"][0]["lists"]["output"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
    Ok(lines.collect::<Vec<_>>().join("\n").trim_end().to_owned())
}

#[test]
fn exports_print_what_cpython_prints() {
    let mut differences = Vec::new();
    for program in programs("beginners.txt").into_iter().chain(programs("differences.txt")) {
        let Some(expected) = run(&format!("{ECHO}{}", program.source), &program.input) else { return };
        let printed = play(&program.source, &program.input).unwrap_or_else(|refusal| refusal);
        let first = expected.lines().zip(printed.lines()).find(|(expected, printed)| expected != printed);
        if printed != expected {
            differences.push(format!("{}: {first:?}\n{printed}", program.name));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn errors_stop_the_project_and_name_the_line() {
    for (line, error) in [
        ("1 / (x - 2)", "ZeroDivisionError"),
        ("[1][x]", "IndexError"),
        ("int('1.5')", "ValueError"),
        ("float('abc')", "ValueError"),
        ("x ** 60", "A whole number is too large for Scratch"),
    ] {
        assert_eq!(play(&format!("x = 2\nprint({line})\nprint(x)"), "").unwrap(), format!("{error} on line 2"));
    }
}

#[test]
fn what_scratch_cannot_do_is_refused_by_line() {
    for (source, reason) in [
        ("a = [1]\nb = a", "line 2: two names cannot share a list"),
        ("import math\nprint(math.sin(1))", "line 2: `math.sin(1)`"),
        ("x = 1\nprint('a' + x)", "line 2: `+` cannot be done on text and an int"),
        ("x = 1\nclass A: pass", "line 2: `class A: pass`"),
        ("def f(n):\n    xs = [n]\n    f(n)\nf(1)", "line 2: a recursive function cannot make lists"),
        ("x = '🎉'\nprint(len(x))", "line 2: Scratch counts an emoji"),
        ("x = 1\nprint(undefined)", "line 2: `undefined`"),
    ] {
        let refusal = play(source, "").unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
}
