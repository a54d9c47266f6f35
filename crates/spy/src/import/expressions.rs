//! Expressions to reporters.

use ruff_python_ast::{BoolOp, Expr, ExprBoolOp, ExprCall, UnaryOp};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{
    Importer,
    pattern::{EXPRESSIONS, Found, Matches, Pattern, Position, stands_alone},
};
use crate::{
    catalogue::{Kind, Spec},
    model::{Block, Input, PackBlock},
    syntax::{self, name_of},
};

/// Python refuses 200 brackets inside one another, and ScratchPy Studio gives every operator a pair.
const MAX_REPORTER_DEPTH: usize = 30;

impl<'a> Importer<'a> {
    /// What goes in a slot of that kind to give `expr`.
    pub(super) fn input(&mut self, expr: &'a Expr, kind: Kind, position: Position) -> Input {
        let text =
            expr.as_string_literal_expr().map(|text| text.value.to_str()).filter(|text| syntax::reads_as_text(text));
        let takes_code = matches!(kind, Kind::Number | Kind::Condition | Kind::Raw);
        if let Some(text) = text.filter(|_| matches!(kind, Kind::Any | Kind::Text)) {
            return text.into();
        }
        if syntax::is_constant(expr) && kind != Kind::Text && kind != Kind::Condition && position != Position::Head {
            return self.source.of(expr).split_whitespace().collect::<String>().replace(['\\', '(', ')'], "").into();
        }
        self.depth += 1;
        let block = if self.depth < MAX_REPORTER_DEPTH { self.reporter(expr) } else { None };
        self.depth -= 1;
        block.map(Input::from).unwrap_or_else(|| {
            let is_simple = expr.is_name_expr() || expr.is_literal_expr() || syntax::is_constant(expr);
            self.report.python_expressions += usize::from(!is_simple);
            let code = self.code(expr, position);
            if takes_code { code.into() } else { Block::new("py_expr").with("code", code).into() }
        })
    }

    /// The source of `expr`, in brackets if it needs them there.
    fn code(&self, expr: &Expr, position: Position) -> String {
        let code = self.source.excerpt(expr.range());
        let is_closed = match expr {
            Expr::Tuple(tuple) => tuple.parenthesized,
            Expr::Generator(generator) => generator.parenthesized,
            Expr::Named(_) | Expr::Yield(_) | Expr::YieldFrom(_) => false,
            Expr::List(_) | Expr::Dict(_) | Expr::Set(_) | Expr::ListComp(_) | Expr::DictComp(_) | Expr::SetComp(_) => {
                true
            }
            _ if code.contains('\n') => false,
            Expr::UnaryOp(unary) if unary.op != UnaryOp::Not => position != Position::Head,
            Expr::NumberLiteral(_) => position != Position::Head,
            Expr::BoolOp(_) | Expr::BinOp(_) | Expr::UnaryOp(_) | Expr::Compare(_) | Expr::Await(_) => {
                position == Position::Free
            }
            Expr::If(_) | Expr::Lambda(_) => position == Position::Free,
            _ => true,
        };
        if is_closed { code } else { format!("({code})") }
    }

    fn reporter(&mut self, expr: &'a Expr) -> Option<Block> {
        match expr {
            Expr::Name(name) => self.name_reporter(&name.id).or_else(|| self.package_constant(expr)),
            Expr::BoolOp(chain) if chain.values.len() < MAX_REPORTER_DEPTH => Some(self.chain(chain)),
            Expr::FString(_) => Some(Block::new("text_fstring").with("t", self.sentence(expr)?)),
            Expr::Call(call) => {
                let named = self.function_call(call, true).or_else(|| self.package_call(call));
                named.or_else(|| self.fixed_reporter(expr)).or_else(|| Some(self.any_call(call)))
            }
            _ => self.package_constant(expr).or_else(|| self.fixed_reporter(expr)),
        }
    }

    fn fixed_reporter(&mut self, expr: &'a Expr) -> Option<Block> {
        EXPRESSIONS.iter().find_map(|pattern| self.matched(pattern, pattern.expression(expr)?))
    }

    /// The block for a match, if its names mean here what they mean in the template.
    pub(super) fn matched(&mut self, pattern: &Pattern, matches: Matches<'a>) -> Option<Block> {
        let is_module = |module: &&str| self.imported(module).is_some_and(|path| path == *module);
        let fits = |(slot, found): &(&_, Found)| match (slot, found) {
            (crate::catalogue::Slot { kind: Kind::NameChoice, .. }, Found::Expr(name, _)) => {
                let name = name_of(name).unwrap_or_default();
                let is_method = pattern.spec.code.starts_with("{list}.");
                self.can_set(name) && (is_method || self.scope_of(name).lists.contains(name))
            }
            (_, Found::Integer(_)) => !self.is_bound("int"),
            _ => true,
        };
        if !pattern.modules.iter().all(is_module) || !matches.iter().all(fits) {
            return None;
        }
        let block = self.filled(&pattern.spec.id, matches);
        Some(pattern.choice.into_iter().fold(block, |block, (dropdown, option)| block.with_field(dropdown, option)))
    }

    pub(super) fn filled(&mut self, spec: &str, matches: Matches<'a>) -> Block {
        matches.into_iter().fold(Block::new(spec), |block, (slot, found)| match found {
            Found::Integer(number) => block.with(&slot.name, number.to_string()),
            Found::Expr(name, _) if slot.kind.is_dropdown() => {
                block.with_field(&slot.name, name_of(name).unwrap_or_default())
            }
            Found::Expr(expr, position) => block.with(&slot.name, self.input(expr, slot.kind, position)),
        })
    }

    fn name_reporter(&self, name: &str) -> Option<Block> {
        match &self.function {
            Some((function, _)) if function.parameters.includes(name) => {
                Some(format!("param::{}::{name}", function.name))
            }
            Some((_, scope)) if scope.is_local(name) => None,
            _ => self.variables.get(name).map(|prefix| format!("{prefix}::{name}")),
        }
        .map(Block::new)
    }

    fn chain(&mut self, chain: &'a ExprBoolOp) -> Block {
        let spec = if chain.op == BoolOp::And { "op_and" } else { "op_or" };
        let mut left = match &chain.values[0] {
            // As a block it could not be told from one longer chain.
            first @ Expr::BoolOp(inner) if inner.op == chain.op => self.code(first, Position::Operand).into(),
            first => self.input(first, Kind::Condition, Position::Operand),
        };
        let (last, middle) = chain.values[1..].split_last().expect("a chain has two values");
        for value in middle {
            left = Block::new(spec)
                .with("a", left)
                .with("b", self.input(value, Kind::Condition, Position::Operand))
                .into();
        }
        Block::new(spec).with("a", left).with("b", self.input(last, Kind::Condition, Position::Operand))
    }

    /// The inside of an f-string, if quoting it again gives the same one.
    pub(super) fn sentence(&self, expr: &Expr) -> Option<&'a str> {
        let quoted = self.source.of(expr.as_f_string_expr()?).strip_prefix('f')?;
        let quote = quoted.chars().next().filter(|quote| "'\"".contains(*quote))?;
        let inside = quoted[1..].strip_suffix(quote)?;
        (!inside.contains(|c: char| c == quote || c == '"' || c == '\\' || c.is_control())).then_some(inside)
    }

    /// A call of one of the tab's custom blocks, if that has the wanted shape.
    pub(super) fn function_call(&mut self, call: &'a ExprCall, as_reporter: bool) -> Option<Block> {
        let name = name_of(&call.func).filter(|name| !self.is_local(name))?;
        let function = self.functions.get(name).filter(|function| function.returns == as_reporter)?;
        let arguments = &call.arguments;
        if arguments.args.len() != function.params.len()
            || !arguments.keywords.is_empty()
            || !arguments.args.iter().all(stands_alone)
        {
            return None;
        }
        let mut block = Block::new(format!("func::{name}"));
        for (index, argument) in arguments.args.iter().enumerate() {
            block = block.with(&format!("p{index}"), self.input(argument, Kind::Any, Position::Free));
        }
        Some(if name == "main" { block.spelled(format!("main({})", slots(arguments.args.len()))) } else { block })
    }

    fn any_call(&mut self, call: &'a ExprCall) -> Block {
        let block = match &*call.func {
            Expr::Attribute(method) => Block::new("py_attr")
                .with("obj", self.input(&method.value, Kind::Raw, Position::Head))
                .with("attr", method.attr.as_str()),
            function => Block::new("py_call").with("fn", self.code(function, Position::Head)),
        };
        block.with("args", self.arguments(call))
    }

    fn arguments(&mut self, call: &'a ExprCall) -> Input {
        match &call.arguments.args[..] {
            [only] if call.arguments.keywords.is_empty() && stands_alone(only) && !only.is_generator_expr() => {
                self.input(only, Kind::Raw, Position::Free)
            }
            _ => {
                let (brackets, one) = (call.arguments.range(), TextSize::new(1));
                self.source.excerpt(TextRange::new(brackets.start() + one, brackets.end() - one)).into()
            }
        }
    }

    /// The package block for a dotted name, and that name as it was written.
    fn package_member(&self, expr: &Expr) -> Option<(&'a PackBlock, &'a Spec, String)> {
        if self.packages.is_empty() {
            return None;
        }
        let written = syntax::dotted(expr)?;
        let (root, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
        let path = format!("{}{rest}", self.imported(root)?);
        let (block, spec) = self.packages.get(&path)?;
        // The block imports its module, which must not displace something else of that name.
        let module = path.split('.').next()?;
        (!self.is_bound(module) || self.imported(module) == Some(module)).then_some((block, spec, written))
    }

    fn package_constant(&self, expr: &Expr) -> Option<Block> {
        let (member, _, written) = self.package_member(expr)?;
        (!member.code.contains('(')).then(|| Block::new(&member.id).spelled(written))
    }

    pub(super) fn package_call(&mut self, call: &'a ExprCall) -> Option<Block> {
        let (member, spec, written) = self.package_member(&call.func)?;
        let template = member.code.split_once('(')?.1.strip_suffix(')')?;
        if template == "{args}" {
            return Some(
                Block::new(&member.id).with("args", self.arguments(call)).spelled(format!("{written}({{args}})")),
            );
        }
        let parameters = template.split(", ").filter(|parameter| !parameter.is_empty()).map(|parameter| {
            let (keyword, slot) =
                parameter.split_once('=').map_or((None, parameter), |(keyword, slot)| (Some(keyword), slot));
            Some((keyword, spec.slot(slot.strip_circumfix('{', '}')?)?))
        });
        let parameters: Vec<_> = parameters.collect::<Option<_>>()?;
        let position_of = |name: &str| member.positional.iter().position(|known| known == name);
        let index_for = |position: Option<usize>, name: Option<&str>| {
            let is_at = |index, keyword: Option<&str>| {
                position.is_some() && keyword.map_or(Some(index), position_of) == position
            };
            parameters
                .iter()
                .enumerate()
                .position(|(index, &(keyword, _))| is_at(index, keyword) || name.is_some() && keyword == name)
        };
        let mut given = Vec::new();
        for (position, value) in call.arguments.args.iter().enumerate() {
            given.push((index_for(Some(position), None).filter(|_| stands_alone(value))?, String::new(), value));
        }
        for keyword in &call.arguments.keywords {
            let name = keyword.arg.as_deref()?;
            given.push((index_for(position_of(name), Some(name))?, format!("{name}="), &keyword.value));
        }
        let is_required = |index: usize| parameters[index].0.is_none() || parameters[index].1.default.is_empty();
        let is_given = |index| given.iter().any(|(given, ..)| *given == index);
        if !given.is_sorted_by(|a, b| a.0 < b.0)
            || (0..parameters.len()).any(|index| is_required(index) && !is_given(index))
        {
            return None;
        }
        let mut block = Block::new(&member.id);
        let mut spelling = Vec::new();
        for (index, keyword, value) in given {
            let slot = parameters[index].1;
            block = block.with(&slot.name, self.input(value, slot.kind, Position::Free));
            spelling.push(format!("{keyword}{{{}}}", slot.name));
        }
        Some(block.spelled(format!("{written}({})", spelling.join(", "))))
    }
}

fn slots(count: usize) -> String {
    (0..count).map(|index| format!("{{p{index}}}")).collect::<Vec<_>>().join(", ")
}
