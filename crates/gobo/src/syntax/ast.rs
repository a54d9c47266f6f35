//! The syntax tree of one sprite. Operators and blocks are held by their names in the source.

use crate::report::Span;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Unit<'a> {
    pub costumes: Vec<AssetLine>,
    pub sounds: Vec<AssetLine>,
    /// Statements such as `set_x 10;` at the top level.
    pub settings: Vec<(Name<'a>, Option<Expr<'a>>)>,
    pub structs: Vec<Record<'a>>,
    pub enums: Vec<Record<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    /// In the order of the source, which is the order in which Scratch starts them.
    pub scripts: Vec<Script<'a>>,
}

/// One entry of a `costumes` or `sounds` statement.
pub(crate) struct AssetLine {
    pub path: String,
    pub alias: Option<String>,
    pub span: Span,
}

/// A struct and its fields' defaults, or an enum and its variants' values.
pub(crate) struct Record<'a> {
    pub name: Name<'a>,
    pub members: Vec<(Name<'a>, Option<Expr<'a>>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Storage {
    Variable,
    Local,
    Cloud,
    List,
}

/// A variable or list, declared outright or by an assignment.
pub(crate) struct Declaration<'a> {
    pub storage: Storage,
    pub type_name: Option<Name<'a>>,
    pub name: Name<'a>,
    pub initial: Initial<'a>,
}

pub(crate) enum Initial<'a> {
    Default,
    Values(Vec<Expr<'a>>),
    Repeated(Box<[Expr<'a>; 2]>),
    File(String, Span),
}

pub(crate) struct Script<'a> {
    /// The procedure's or function's name, or the hat's keyword.
    pub name: Name<'a>,
    pub head: Head<'a>,
    pub body: Vec<Statement<'a>>,
    pub assigned: Vec<Declaration<'a>>,
    pub called: Vec<(RoutineKind, &'a str)>,
}

pub(crate) enum Head<'a> {
    Hat(Vec<Argument<'a>>),
    Routine { kind: RoutineKind, parameters: Vec<Parameter<'a>>, returns: Option<Name<'a>>, warp: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum RoutineKind {
    Procedure,
    Function,
}

pub(crate) struct Parameter<'a> {
    pub type_name: Option<Name<'a>>,
    pub name: Name<'a>,
    pub default: Option<Expr<'a>>,
}

pub(crate) struct Argument<'a> {
    pub keyword: Option<Name<'a>>,
    pub value: Expr<'a>,
}

pub(crate) struct Statement<'a> {
    pub kind: StatementKind<'a>,
    /// Of its first token.
    pub span: Span,
}

pub(crate) enum StatementKind<'a> {
    Call(Name<'a>, Vec<Argument<'a>>),
    /// With the operator of a compound assignment.
    Assign(Box<Place<'a>>, Option<&'a str>, Expr<'a>),
    Add(Expr<'a>, Name<'a>),
    Insert(Expr<'a>, Name<'a>, Box<Expr<'a>>),
    Delete(Name<'a>, Option<Expr<'a>>),
    Monitor {
        name: Name<'a>,
        visible: bool,
    },
    Return(Expr<'a>),
    If(Expr<'a>, Vec<Statement<'a>>, Option<Vec<Statement<'a>>>),
    Repeat(Expr<'a>, Vec<Statement<'a>>),
    Until(Expr<'a>, Vec<Statement<'a>>),
    Forever(Vec<Statement<'a>>),
}

/// `name`, `name.field`, `name[index]` or `name[index].field`.
pub(crate) struct Place<'a> {
    pub name: Name<'a>,
    pub index: Option<Expr<'a>>,
    pub field: Option<Name<'a>>,
}

pub(crate) struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// Of the tree below it, which the parser bounds so that walking it cannot overflow the stack.
    pub depth: u32,
}

pub(crate) enum ExprKind<'a> {
    Number(f64),
    Boolean(bool),
    Text(String),
    Name(&'a str),
    /// Without its `$`.
    Argument(&'a str),
    Call(&'a str, Vec<Argument<'a>>),
    Prefix(&'a str, Box<Expr<'a>>),
    /// Indexing is the operator `[]`.
    Infix(&'a str, Box<[Expr<'a>; 2]>),
    Field(Box<Expr<'a>>, Name<'a>),
    /// `"sprite"."x position"`.
    Property(Box<Expr<'a>>, String),
    Struct(&'a str, Vec<Argument<'a>>),
    Ternary(Box<[Expr<'a>; 3]>),
}

impl<'a> Expr<'a> {
    pub fn new(kind: ExprKind<'a>, span: Span) -> Self {
        let below = match &kind {
            ExprKind::Call(_, arguments) | ExprKind::Struct(_, arguments) => {
                arguments.iter().map(|argument| argument.value.depth).max()
            }
            ExprKind::Prefix(_, inner) | ExprKind::Field(inner, _) | ExprKind::Property(inner, _) => Some(inner.depth),
            ExprKind::Infix(_, operands) => operands.iter().map(|operand| operand.depth).max(),
            ExprKind::Ternary(parts) => parts.iter().map(|part| part.depth).max(),
            _ => None,
        };
        Expr { kind, span, depth: below.map_or(0, |depth| depth + 1) }
    }

    /// The name, if the expression is no more than that.
    pub fn as_name(&self) -> Option<Name<'a>> {
        if let ExprKind::Name(text) = self.kind { Some(Name { text, span: self.span }) } else { None }
    }
}

impl RoutineKind {
    pub fn noun(self) -> &'static str {
        match self {
            RoutineKind::Procedure => "procedure",
            RoutineKind::Function => "function",
        }
    }
}
