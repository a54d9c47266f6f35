use std::fs;

use greenflag_spy::{Error, Project};
use serde_json::json;

use crate::{code, convert, programs, resaved, run};

/// Reads `[[name, before, after], …]`, and prints the names of those that differ in their syntax tree or comments.
const COMPARE: &str = r##"
import ast, io, json, sys, tokenize
def comments(code):
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    return sorted(token.string[1:].strip() for token in tokens if token.type == tokenize.COMMENT)
def tree(code):
    try:
        return ast.dump(ast.parse(code)).replace(", kind='u'", ""), comments(code)
    except SyntaxError as error:
        return error
for name, before, after in json.load(sys.stdin.buffer):
    if tree(before) != tree(after):
        print(name)
"##;

#[test]
fn the_standard_library_comes_back_as_the_same_trees_and_comments() {
    let list = "import glob, os\nroot = os.path.dirname(os.__file__)\n\
        for part in ['', 'email', 'json', 'asyncio', 'logging']: print(*glob.glob(os.path.join(root, part, '*.py')), sep='|', end='|')";
    let Some(paths) = run(list, "") else { return };
    let sources = paths.split('|').filter_map(|path| Some((path, fs::read_to_string(path).ok()?)));
    let pairs: Vec<_> = sources.map(|(path, source)| json!([path, source, code(&convert(&source).0)])).collect();
    assert!(pairs.len() >= 200, "only {} files", pairs.len());
    assert_eq!(run(COMPARE, &json!(pairs).to_string()).unwrap(), "");
}

#[test]
fn programs_print_the_same_in_both_layouts() {
    let mut pairs = Vec::new();
    for program in programs("pitfalls.txt").into_iter().chain(programs("beginners.txt")) {
        let Some(expected) = run(&program.source, &program.input) else { return };
        let (project, _) = convert(&program.source);
        assert!(!expected.is_empty());
        assert_eq!(run(&code(&resaved(&project)), &program.input).unwrap(), expected, "{}", program.name);
        assert_eq!(run(&code(&project), &program.input).unwrap(), expected, "{}", program.name);
        pairs.push(json!([program.name, program.source, code(&project)]));
    }
    assert_eq!(run(COMPARE, &json!(pairs).to_string()).unwrap(), "");
}

#[test]
fn beginners_statements_become_blocks() {
    let reports: Vec<_> = programs("beginners.txt").iter().map(|program| convert(&program.source).1).collect();
    let statements: usize = reports.iter().map(|report| report.statements).sum();
    let kept: usize = reports.iter().map(|report| report.python_lines.len()).sum();
    println!("{kept} of {statements} statements stayed Python");
    assert!(reports.len() >= 20 && kept * 10 <= statements);
}

#[test]
fn tidy_python_comes_back_word_for_word() {
    let source = "\"\"\"Doc.\"\"\"\nimport math  # why\n\n\ndef area(r: float) -> float:\n    # inside\n    return math.pi * r ** 2\n\n\n\
        total = 0\nfor i in range(3):  # thrice\n    total -= (i + 1) * 2\n    if i == 0 and total:\n        pass\n    elif not i:\n        \
        print(f\"{i}\")\n    else:\n        print(\"5\", area(i))\n# end\n";
    let (project, report) = convert(source);
    assert_eq!(code(&project), source);
    assert_eq!(report.python_lines, [0usize; 0]);
    assert_eq!(code(&convert(&format!("\u{feff}{}", source.replace('\n', "\r\n"))).0), source);
}

#[test]
fn a_long_program_is_split_into_scripts_that_python_can_load() {
    let body = "    x = 1\n".repeat(500);
    let source = format!("{}def long():\n{body}long()\n", "print(1)\n".repeat(3000));
    let (project, report) = convert(&source);
    assert_eq!((code(&project), report.python_lines), (source, vec![3001]));
    if let Some(output) = run("import json, sys; print(len(json.load(sys.stdin)['files']))", &project.to_json()) {
        assert_eq!(output, "1");
    }
}

#[test]
fn bad_python_changes_nothing() {
    let (mut project, _) = convert("x = 1\n");
    let before = project.to_json();
    assert!(matches!(project.write_python("x = 1\nif x\n", "main", true), Err(Error::Syntax { line: 2, .. })));
    for deep in ["(".repeat(100_000), "-".repeat(100_000) + "1"] {
        assert!(project.write_python(&deep, "main", true).unwrap_err().to_string().contains("nests"));
    }
    assert_eq!(project.to_json(), before);
}

#[test]
fn tabs_do_not_disturb_each_other() {
    let mut project = Project::default();
    let sources = ["x = 1\ndef f(a):\n    return a\nprint(f(x))\n", "x = 2\ndef f(a, b):\n    x = 3\nf(x, y)\n"];
    for source in sources {
        project.write_python(source, "tab", false).unwrap();
    }
    assert_eq!([1, 2].map(|index| project.python(&project.tabs[index])), sources);
    project.remove_tab(1);
    assert_eq!(project.python(&project.tabs[1]), sources[1]);
    project.remove_tab(1);
    assert!(project.overview().contains("variables: score=0\nlists: things\ncustom blocks: -"));
}
