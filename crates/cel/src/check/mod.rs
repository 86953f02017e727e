//! Type-checks an expression, and resolves its names and functions (`Check`, cel-go/checker/checker.go).

mod calls;
mod infer;
mod literals;
pub mod macros;
mod names;

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Display;

use podfate_data::Text;

use crate::program::{Node, Program};
use crate::syntax::{Expr, Kind};
use crate::{CompileError, Env, Type, Val};
use infer::Inference;

/// The error is boxed to keep the frames of a deep descent small.
type Checked<T = (Node, Type)> = Result<T, Box<CompileError>>;

struct Checker<'a> {
    env: &'a Env,
    source: &'a str,
    types: Inference,
    locals: Vec<(&'a str, Type)>,
    /// Pairs of types in one literal that must be equal once inferred, with the offset of the second.
    alike: Vec<(Type, Type, usize)>,
    /// The arguments of `format` may mix types.
    in_format: bool,
    /// The types of the items of the list literal checked last.
    last_items: Vec<Type>,
    inputs_read: Cell<u64>,
    /// As in [`Program::path_ends`].
    ends: Vec<(Text, bool)>,
    /// The type of each part so far, if that is asked for.
    found: Option<Types>,
}

/// The types of the parts of one expression, by their addresses.
#[derive(Default)]
pub struct Types(HashMap<usize, Type>);

impl Types {
    /// There is none for a macro's variable where it is declared, or for a part of a dotted name.
    pub fn of(&self, part: &Expr) -> Option<&Type> {
        self.0.get(&std::ptr::from_ref(part).addr())
    }
}

/// The types in an expression, if it is well typed.
pub fn types<'a>(env: &'a Env, source: &'a str, expr: &Expr<'a>) -> Option<Types> {
    let mut checker = Checker { found: Some(Types::default()), ..Checker::new(env, source) };
    checker.check(expr).ok()?;
    let mut found = checker.found?;
    found.0.values_mut().for_each(|open| *open = checker.types.settled(open));
    Some(found)
}

/// Turns a tree into a program, or says why an API server would not.
pub fn check<'a>(env: &'a Env, source: &'a str, expr: &Expr<'a>) -> Result<Program, CompileError> {
    let mut checker = Checker::new(env, source);
    let (root, result) = checker.check(expr).map_err(|error| *error)?;
    checker.refuse_mixed_literals().map_err(|error| *error)?;
    let (result, inputs_read) = (checker.types.settled(&result), checker.inputs_read.get());
    checker.ends.sort_unstable();
    checker.ends.dedup();
    Ok(Program { source: source.into(), root, result, height: expr.height, inputs_read, ends: checker.ends })
}

fn literal_type(value: &Val) -> Type {
    match value {
        Val::Bool(_) => Type::Bool,
        Val::Int(_) => Type::Int,
        Val::Uint(_) => Type::Uint,
        Val::Double(_) => Type::Double,
        Val::Str(_) => Type::String,
        Val::Bytes(_) => Type::Bytes,
        _ => Type::Null,
    }
}

impl<'a> Checker<'a> {
    fn new(env: &'a Env, source: &'a str) -> Checker<'a> {
        Checker {
            env,
            source,
            types: Inference::default(),
            locals: Vec::new(),
            alike: Vec::new(),
            in_format: false,
            last_items: Vec::new(),
            inputs_read: Cell::new(0),
            ends: Vec::new(),
            found: None,
        }
    }

    fn check(&mut self, expr: &Expr<'a>) -> Checked {
        let checked = match &expr.kind {
            Kind::Literal(value) => Ok((Node::Const(value.clone()), literal_type(value))),
            Kind::Name(name) => self.name(name, expr.at),
            Kind::Select { target, field, optional } => self.path(expr, target, field, *optional),
            Kind::Call { name, member, args } => self.call(name, *member, args, expr.at),
            Kind::List(items) => self.list(items, expr.at),
            Kind::Map(entries) => self.map(entries, expr.at),
            Kind::Struct(name, fields) => self.structure(name, fields, expr.at),
        };
        if let (Some(found), Ok((_, own))) = (&mut self.found, &checked) {
            found.0.insert(std::ptr::from_ref(expr).addr(), own.clone());
        }
        checked
    }

    /// Checks an expression that must fit `wanted`.
    fn check_as(&mut self, expr: &Expr<'a>, wanted: &Type) -> Checked<Node> {
        let (node, found) = self.check(expr)?;
        if self.types.fits(wanted, &found) { Ok(node) } else { self.mismatch(expr.at, wanted, &found) }
    }

    fn refuse<T>(&self, at: usize, message: impl Display) -> Checked<T> {
        Err(Box::new(CompileError::at(self.source, at, message)))
    }

    fn mismatch<T>(&self, at: usize, wanted: &Type, found: &Type) -> Checked<T> {
        let [wanted, found] = [wanted, found].map(|open| self.types.settled(open));
        self.refuse(at, format_args!("expected type '{wanted}' but found '{found}'"))
    }

    fn undeclared<T>(&self, at: usize, name: &str) -> Checked<T> {
        self.refuse(at, format_args!("undeclared reference to '{name}' (in container '')"))
    }

    fn require_optional_syntax(&self, at: usize, syntax: &str) -> Checked<()> {
        if self.env.libraries < 28 { self.refuse(at, format_args!("unsupported syntax '{syntax}'")) } else { Ok(()) }
    }
}
