//! `greenflag test`, `greenflag report` and `sb3_test`.

use std::fs;

use greenflag_notation::{Mode, write};
use greenflag_sb3::Project;
use serde_json::{Value, json};

use crate::harness::{GAME, Sandbox, Session, assert_has};

const GAME_SPEC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/star-catcher.toml");
const WALKER: &str = "\
when flag clicked
set [My Score v] to (0)
go to x: (0) y: (0)
forever
if <key (right arrow v) pressed?> then
change x by (10)
end
end

when this sprite clicked
change [My Score v] by (1)
broadcast (ouch v)
create clone of (myself v)
play drum (1 v) for (0.25) beats

when [q v] key pressed
ask [What is 2 + 3?] and wait
say (join [You said ] (answer))";
const WALKS: &str = r#"
[[test]]
name = "walks"
sprite = "cat"
steps = [
  { run = "set y to (pick random (1) to (99))" },
  { hold = "right arrow", frames = 3 },
  { expect = "<(x position) = (30)>" },
]
"#;

fn project(scripts: &str) -> Vec<u8> {
    let mut project = Project::starter("Cat").unwrap();
    write(&mut project, 1, scripts, Mode::Replace).unwrap();
    project.to_bytes(1).unwrap()
}

/// A sandbox with `spec.toml` and `cat.sb3`.
fn with_spec(spec: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("spec.toml", spec);
    sandbox.write("cat.sb3", project(WALKER));
    sandbox
}

/// The exit status, and standard output followed by standard error.
fn run(sandbox: &Sandbox, args: &str) -> (i32, String) {
    let output = sandbox.command(&args.split(' ').collect::<Vec<_>>()).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn rows(sandbox: &Sandbox, args: &str) -> Vec<Value> {
    run(sandbox, &format!("test spec.toml --json {args}")).1.lines().map(|line| line.parse().unwrap()).collect()
}

/// The result of one test of these steps on the walker.
fn outcome(steps: &str) -> Value {
    let spec = format!("names.points = ['my score']\n[[test]]\nname = 't'\nsprite = ['Dog', 'CAT']\nsteps = [{steps}]");
    rows(&with_spec(&spec), "cat.sb3").remove(0)
}

fn class() -> Sandbox {
    let sandbox = with_spec(WALKS);
    fs::create_dir_all(sandbox.path("class/late")).unwrap();
    sandbox.write("class/Ada.sb3", project(WALKER));
    sandbox.write("class/._Ada.sb3", "what macOS leaves");
    sandbox.write("class/broken.sb3", "PK");
    sandbox.write("class/late/slow.SB3", project(&WALKER.replace("(10)", "(1)")));
    let spin = "when flag clicked\nspin\n\ndefine spin\nspin";
    sandbox.write("class/runaway.sb3", project(spin.replace("define spin", "define spin :: warp").as_str()));
    sandbox.run(&["unpack", "cat.sb3", "class/unpacked"]).unwrap();
    sandbox
}

#[test]
fn the_example_game_passes_its_tests() {
    assert_has(&Sandbox::new().run(&["test", GAME_SPEC, GAME]).unwrap(), "5 of 5 tests passed");
}

#[test]
fn each_kind_of_step_can_pass_and_fail() {
    for (acts, holds, fails) in [
        ("{tap = 'ArrowRight'}", "expect = '<(x position) = (10)>'", "expect = '<(x position) = (20)>', within = 9"),
        (
            "{hold = 'right arrow'}",
            "expect = '<(x position) < (31)>', for = 3",
            "expect = '<(x position) < (31)>', for = 4",
        ),
        (
            "{hold = 'right arrow'}, {frames = 2}, {release = 'right arrow'}, {seconds = 1}",
            "expect = '<(x position) = (20)>'",
            "clones = 1",
        ),
        ("{move = [5, -7]}", "expect = '<(mouse y) = (-7)>'", "expect = '<mouse down?>'"),
        ("{click = 'cat'}", "expect = '<(points) = (1)>'", "expect = '<(myscore) = (0)>'"),
        ("{click = 'cat'}", "message = 'OUCH'", "clones = {min = 2}"),
        ("{click = 'cat'}", "sound = ''", "expect = '<(size) < (1)>', on = 'any clone'"),
        ("{click = 'cat'}, {click = [230, 170]}", "clones = 1", "message = 'ouch', within = 5"),
        ("{tap = 'q'}", "asks = '2+3'", "asks = 'name'"),
        (
            "{click = 'cat'}, {run = 'set y to (9)', on = 'every clone'}",
            "expect = '<(y position) = (9)>', on = 'every clone'",
            "expect = '<(y position) = (9)>'",
        ),
        ("{frames = 1}", "run = 'show'", "run = 'show', on = 'every clone'"),
        ("{tap = 'q'}, {answer = 15}", "says = 'you said 15'", "says = '5', within = 3"),
        (
            "{remember = '(y position)', as = 'y0'}, {run = 'change y by (4)'}",
            "expect = '<(y position) = ((y0) + (4))>'",
            "expect = '<(y position) = (y0)>'",
        ),
    ] {
        let [good, bad] = [holds, fails].map(|check| outcome(&format!("{{frames = 1}}, {acts}, {{{check}}}")));
        assert_eq!([&good["status"], &bad["status"]], ["pass", "fail"], "{good}\n{bad}");
    }
}

#[test]
fn a_screenshot_can_be_the_picture_to_match() {
    let sandbox = with_spec("[[test]]\nname = 't'\nsteps = [{frames = 1}, {screenshot = 'start'}]");
    let picture = rows(&sandbox, "cat.sb3")[0]["screenshots"][0].clone();
    let test = |name, step| format!("[[test]]\nname = '{name}'\nsteps = [{step}, {{picture = {picture}}}]\n");
    sandbox.write("spec.toml", test("same", "{frames = 9}") + &test("moved", "{hold = 'right arrow', frames = 3}"));
    sandbox.run(&["unpack", "cat.sb3", "folder"]).unwrap();
    let statuses: Vec<_> = rows(&sandbox, "cat.sb3 folder").iter().map(|row| row["status"].clone()).collect();
    assert_eq!(statuses, ["pass", "fail", "pass", "fail"]);
}

#[test]
fn always_is_checked_after_every_frame_with_every_seed() {
    let spec = "[[test]]\nname = 't'\nsprite = 'Cat'\nseeds = [7, 8]\nalways = ['<(x position) < (25)>']\nsteps = [{hold = 'right arrow', frames = 9}]";
    let failure = &rows(&with_spec(spec), "cat.sb3")[0]["failure"];
    assert_eq!([&failure["frame"], &failure["line"], &failure["seed"]], [3, 5, 7]);
    let passing = rows(&with_spec(&spec.replace("(25)", "(99)")), "cat.sb3");
    assert_eq!(passing[0]["frames"], 18);
}

#[test]
fn a_missing_name_is_told_with_those_that_there_are() {
    let message = |steps| outcome(steps)["failure"]["message"].as_str().unwrap().to_owned();
    assert_has(&message("{expect = '<(lives) = (1)>'}"), r#"no variable "lives". The project has "My Score""#);
    assert_has(&message("{click = 'Bat'}"), r#"The project has "Cat""#);
}

#[test]
fn a_failure_leaves_a_picture_and_a_scenario_that_replays_it() {
    let sandbox = with_spec(&WALKS.replace("<(x position) = (30)>", "<(x position) = (y position)>"));
    let failure = &rows(&sandbox, "cat.sb3")[0]["failure"];
    assert_eq!([&failure["step"], &failure["line"], &failure["frame"]], [3, 8, 3]);
    assert_eq!(image::open(sandbox.path(failure["screenshot"].as_str().unwrap())).unwrap().width(), 480);
    let replay = ["run", "cat.sb3", "--json", "--scenario", failure["scenarioFile"].as_str().unwrap()];
    let cat = &sandbox.run(&replay).unwrap().parse::<Value>().unwrap()["targets"][1];
    let seen =
        json!([{"name": "(x position)", "value": "30"}, {"name": "(y position)", "value": cat["y"].to_string()}]);
    assert_eq!((&failure["values"], &cat["x"]), (&seen, &json!(30)));
}

#[test]
fn mistakes_in_a_spec_are_told_with_their_lines_before_anything_runs() {
    let spec = WALKS.replace("right arrow", "rihgt").replace("<(x position) = (30)>", "(x position)");
    let (status, message) = run(&with_spec(&spec), "test spec.toml missing.sb3");
    assert_eq!(status, 2);
    assert_has(&message, "spec.toml, line 7: ");
    assert_has(&message, "spec.toml, line 8: this takes a condition");
    assert_has(&run(&with_spec(&WALKS.replace("\"walks\"", "“walks”")), "test spec.toml cat.sb3").1, "straight quotes");
    let from_notepad = format!("\u{feff}{}", WALKS.replace('\n', "\r\n").replace(' ', "\u{a0}"));
    assert_eq!(run(&with_spec(&from_notepad), "test spec.toml cat.sb3").0, 0);
}

#[test]
fn a_broken_or_runaway_project_is_one_row() {
    let sandbox = class();
    let summary = |row: &Value| format!("{} {}", row["project"], row["status"]).replace(r"\\", "/").replace('"', "");
    let expected =
        ["Ada.sb3 pass", "broken.sb3 error", "late/slow.SB3 fail", "runaway.sb3 error", "unpacked/project.json pass"];
    assert_eq!(
        rows(&sandbox, "class").iter().map(summary).collect::<Vec<_>>(),
        expected.map(|it| format!("class/{it}"))
    );
    let (status, text) = run(&sandbox, "test spec.toml class");
    assert_eq!(status, 1);
    assert_has(&text, "2 of 5 projects passed every test");
}

#[test]
fn each_submission_is_one_row_whatever_its_name() {
    let sandbox = with_spec(WALKS);
    sandbox.write("cat.sb3 (1)", project(WALKER));
    sandbox.write("cat.sb3.txt", "notes");
    let mut wrapped = zip::ZipWriter::new(fs::File::create(sandbox.path("wrapped.zip")).unwrap());
    wrapped.start_file("game.sb3", zip::write::SimpleFileOptions::default()).unwrap();
    wrapped.finish().unwrap();
    let found = rows(&sandbox, ". cat.sb3");
    assert_eq!(found.iter().map(|row| &row["status"]).collect::<Vec<_>>(), ["pass", "pass", "error"]);
    assert_has(&found[2].to_string(), "Unzip it first");
    #[cfg(target_os = "linux")]
    {
        let latin1: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"Ren\xe9.sb3");
        fs::write(sandbox.path("").join(latin1), project(WALKER)).unwrap();
        assert_eq!(rows(&sandbox, ".")[2]["project"], "./Ren%E9.sb3");
    }
}

#[test]
fn shards_merge_into_the_reports_of_one_run() {
    let sandbox = class();
    for shard in 1..=6 {
        let (_, lines) = run(&sandbox, &format!("test spec.toml class --json --details --shard {shard}/6"));
        sandbox.write(&shard.to_string(), lines);
    }
    for format in ["--json", "--csv", "--junit", "--html"] {
        let whole = run(&sandbox, &format!("test spec.toml class --details {format}"));
        assert_eq!(run(&sandbox, &format!("report 6 3 5 1 4 2 {format}")), whole, "{format}");
    }
    sandbox.write("other", fs::read_to_string(sandbox.path("1")).unwrap().replace("pass", "fail"));
    assert_eq!(run(&sandbox, "report 1 1").0, 0);
    assert_has(&run(&sandbox, "report 1 other").1, "Ada.sb3 has other marks");
    sandbox.write("cut", &fs::read(sandbox.path("1")).unwrap()[..40]);
    assert_has(&run(&sandbox, "report cut").1, "cut, line 1 is not a whole result");
}

#[test]
fn names_stay_text_in_every_report() {
    let sandbox = with_spec(&WALKS.replace("walks", "<script>&"));
    sandbox.write("=1+1.sb3", project("when flag clicked\nbroadcast [<b>lost v]"));
    assert_eq!(run(&sandbox, "test spec.toml =1+1.sb3 --csv a.csv --html a.html --junit a.xml").0, 1);
    let [csv, html, xml] = ["a.csv", "a.html", "a.xml"].map(|name| fs::read_to_string(sandbox.path(name)).unwrap());
    assert_has(&csv, "\"'=1+1.sb3\",\"fail\",0,1,0");
    assert_has(&html, "No script receives the message &quot;&lt;b&gt;lost&quot;");
    assert_has(&xml, r#"name="&lt;script&gt;&amp;"><failure"#);
    assert!(!html.contains("<script"));
}

#[test]
fn files_are_written_though_nobody_reads_the_summary() {
    let sandbox = class();
    let (_, closed) = std::io::pipe().unwrap();
    let status = sandbox.command(&["test", "spec.toml", "class", "--csv", "a.csv"]).stdout(closed).status().unwrap();
    assert_eq!((status.code(), fs::read_to_string(sandbox.path("a.csv")).unwrap().lines().count()), (Some(1), 6));
}

#[test]
fn a_report_never_replaces_a_project() {
    let sandbox = class();
    assert_eq!(run(&sandbox, "test spec.toml --csv cat.sb3 class").0, 2);
    assert_eq!(fs::read(sandbox.path("cat.sb3")).unwrap(), project(WALKER));
}

#[tokio::test]
async fn the_tool_tests_the_open_project_with_its_edits() {
    let session = Session::open(GAME).await;
    assert_eq!(session.json("sb3_test", json!({"path": GAME_SPEC})).await["points"], 7);
    session.json("sb3_edit_scripts", json!({"target": "Rover", "old": "by (-8)", "new": "by (8)"})).await;
    let arguments = json!({"spec": fs::read_to_string(GAME_SPEC).unwrap(), "only": "ARROW"});
    let reply = session.json("sb3_test", arguments.clone()).await;
    assert_eq!((&reply["failed"], &reply["results"][0]["failure"]["step"]), (&json!(1), &json!(5)));
    assert_eq!(session.image("sb3_test", arguments).await.width(), 480);
    assert_has(&session.error("sb3_test", json!({"spec": "[[test]]\nname = 1"})).await, "line 2");
}
