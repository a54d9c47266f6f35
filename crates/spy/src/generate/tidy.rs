//! Spells a block as a person would: without the brackets and conversions that change nothing.

use crate::{
    catalogue::Spec,
    model::{Block, Input},
    syntax::reads_as_constant,
};

const COMPARISON: u8 = 4;
const POWER: u8 = 7;

/// How tightly a block's outermost operator binds, if its template is one in brackets.
fn precedence(spec: &str) -> Option<u8> {
    Some(match spec {
        "op_or" => 1,
        "op_and" => 2,
        "op_not" => 3,
        "op_compare" | "op_in_range" | "list_contains" | "text_contains" => COMPARISON,
        "op_add" | "op_sub" | "text_join" | "text_find" | "list_index" => 5,
        "op_mul" | "op_div" | "op_floordiv" | "op_mod" | "text_repeat" | "list_average" => 6,
        "op_pow" => POWER,
        _ => return None,
    })
}

pub fn needs_brackets(outer: &Block, slot: &str, inner: &Block) -> bool {
    let Some(inner) = precedence(&inner.spec) else { return false };
    if matches!(
        (outer.spec.as_str(), slot),
        ("py_dict_get" | "py_dict_set", "d") | ("py_attr", "obj") | ("py_call", "fn")
    ) {
        return true;
    }
    let is_operand = outer.spec.starts_with("op_") || outer.spec == "list_contains";
    let outer =
        if outer.spec == "control_repeat_until" { Some(3) } else { precedence(&outer.spec).filter(|_| is_operand) };
    outer.is_some_and(|outer| inner < outer || inner == outer && (slot != "a" || outer == COMPARISON || outer == POWER))
}

pub fn template(block: &Block, spec: &Spec) -> String {
    let mut code = spec.code.replace("not ({cond})", "not {cond}");
    if precedence(&spec.id).is_some() {
        code = code[1..code.len() - 1].to_owned();
    }
    if spec.id.contains("::") || !code.contains("t({") && !code.contains("str({") {
        return code;
    }
    for (name, input) in &block.values {
        let Input::Text(text) = input else { continue };
        if let Ok(number) = text.parse::<i64>() {
            for (suffix, offset) in [(" + 1", 1), (" - 1", -1), ("", 0)] {
                code = replace_call(
                    &code,
                    &format!("int({{{name}}}){suffix}"),
                    &number.saturating_add(offset).to_string(),
                );
            }
        } else if !reads_as_constant(text) {
            code = replace_call(&code, &format!("str({{{name}}})"), &format!("{{{name}}}"));
        }
    }
    if spec.id == "control_count" { code.replace("range(0, ", "range(") } else { code }
}

/// Replaces `call`, unless it is the end of a longer name, as `int(` is of `print(`.
fn replace_call(code: &str, call: &str, with: &str) -> String {
    let is_whole = |at: usize| !code[..at].ends_with(|last: char| last.is_ascii_alphabetic());
    match code.match_indices(call).find(|&(at, _)| is_whole(at)) {
        Some((at, _)) => [&code[..at], with, &code[at + call.len()..]].concat(),
        None => code.to_owned(),
    }
}
