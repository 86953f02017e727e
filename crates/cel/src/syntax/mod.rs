//! Parses an expression into a syntax tree (`Parser.Parse`, cel-go/parser/parser.go).

mod lexer;
mod parser;
mod strings;

pub use parser::{RESERVED, parse};

use crate::Val;

/// Operators are calls named as API servers name them in errors: `_+_`, `!_`, `@in`, `_[_]`.
#[derive(Debug)]
pub struct Expr<'a> {
    pub kind: Kind<'a>,
    /// The byte that an error points at.
    pub at: usize,
    pub height: usize,
}

#[derive(Debug)]
pub enum Kind<'a> {
    Literal(Val),
    Name(&'a str),
    Select {
        target: Box<Expr<'a>>,
        field: &'a str,
        optional: bool,
    },
    /// The receiver of a `member` call is its first argument.
    Call {
        name: &'a str,
        member: bool,
        args: Vec<Expr<'a>>,
    },
    List(Vec<Member<'a, ()>>),
    Map(Vec<Member<'a, Expr<'a>>>),
    Struct(String, Vec<Member<'a, &'a str>>),
}

/// One member of a list, map or struct literal.
#[derive(Debug)]
pub struct Member<'a, K> {
    pub key: K,
    pub value: Expr<'a>,
    pub optional: bool,
}

impl<'a> Expr<'a> {
    fn new(at: usize, kind: Kind<'a>) -> Expr<'a> {
        let below = match &kind {
            Kind::Literal(_) | Kind::Name(_) => None,
            Kind::Select { target, .. } => Some(target.height),
            Kind::Call { args, .. } => args.iter().map(|arg| arg.height).max(),
            Kind::List(items) => items.iter().map(|item| item.value.height).max(),
            Kind::Map(entries) => entries.iter().map(|entry| entry.key.height.max(entry.value.height)).max(),
            Kind::Struct(_, fields) => fields.iter().map(|field| field.value.height).max(),
        };
        Expr { kind, at, height: below.map_or(0, |height| height + 1) }
    }

    /// The first name of `a.b.c`.
    pub fn root_name(&self) -> Option<&'a str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            Kind::Select { target, optional: false, .. } => target.root_name(),
            _ => None,
        }
    }

    /// The whole of `a.b.c`.
    pub fn dotted_name(&self) -> Option<String> {
        match &self.kind {
            Kind::Name(name) => Some((*name).into()),
            Kind::Select { target, field, optional: false } => Some(target.dotted_name()? + "." + field),
            _ => None,
        }
    }
}
