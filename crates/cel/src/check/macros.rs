//! `has`, and the macros that bind variables (`MakeHas`, `MakeAll` and their like, cel-go/parser/macro.go).

use super::{Checked, Checker};
use crate::Type;
use crate::program::{Loop, LoopKind, Mode, Node};
use crate::syntax::{Expr, Kind};

/// The macro that a method call with `count` arguments is, if any, and how many variables it binds.
pub fn recognize(name: &str, count: usize, libraries: u8) -> Option<(LoopKind, usize)> {
    let (kind, variables, since) = match (name, count) {
        ("all", 2) => (LoopKind::All, 1, 0),
        ("exists", 2) => (LoopKind::Exists, 1, 0),
        ("exists_one", 2) => (LoopKind::ExistsOne, 1, 0),
        ("filter", 2) => (LoopKind::Filter, 1, 0),
        ("map", 2 | 3) => (LoopKind::List, 1, 0),
        ("optMap", 2) => (LoopKind::OptMap, 1, 28),
        ("optFlatMap", 2) => (LoopKind::OptFlatMap, 1, 28),
        ("all", 3) => (LoopKind::All, 2, 32),
        ("exists", 3) => (LoopKind::Exists, 2, 32),
        ("exists_one" | "existsOne", 3) => (LoopKind::ExistsOne, 2, 32),
        ("transformList", 3 | 4) => (LoopKind::List, 2, 32),
        ("transformMap", 3 | 4) => (LoopKind::Map, 2, 32),
        ("transformMapEntry", 3 | 4) => (LoopKind::MapEntries, 2, 32),
        ("sortBy", 2) => (LoopKind::SortBy, 1, 34),
        _ => return None,
    };
    (libraries >= since).then_some((kind, variables))
}

impl<'a> Checker<'a> {
    pub(super) fn has(&mut self, argument: &Expr<'a>) -> Checked {
        match &argument.kind {
            Kind::Select { target, field, optional: false } => self.select(target, field, Mode::Presence, argument.at),
            _ => self.refuse(argument.at, "invalid argument to has() macro"),
        }
    }

    /// `args` are the range, the variables, perhaps a filter, and the body.
    pub(super) fn comprehension(&mut self, kind: LoopKind, variables: usize, args: &[Expr<'a>], at: usize) -> Checked {
        let [range, between @ .., body] = args else { return self.refuse(at, "a macro needs a body") };
        let (names, filter) = between.split_at_checked(variables).unwrap_or((between, &[]));
        let (range, bound) = self.range(kind, variables == 2, range)?;
        let outer = self.locals.len();
        self.bind(names, &bound)?;
        let filter = filter.first().map(|filter| self.check_as(filter, &Type::Bool)).transpose()?;
        let (node, found) = self.check(body)?;
        self.locals.truncate(outer);
        let [first, _] = bound;
        let result = self.loop_result(kind, first, found, body.at)?;
        Ok((Node::Loop(Box::new(Loop { kind, range, pairs: variables == 2, filter, body: node })), result))
    }

    /// `cel.bind(variable, value, body)`.
    pub(super) fn local_binding(&mut self, variable: &Expr<'a>, value: &Expr<'a>, body: &Expr<'a>) -> Checked {
        let ((range, bound), outer) = (self.check(value)?, self.locals.len());
        self.bind(std::slice::from_ref(variable), &[bound, Type::Dyn])?;
        let (body, result) = self.check(body)?;
        self.locals.truncate(outer);
        Ok((Node::Loop(Box::new(Loop { kind: LoopKind::Bind, range, pairs: false, filter: None, body })), result))
    }

    /// The range, and the types of the variables that it gives.
    fn range(&mut self, kind: LoopKind, pairs: bool, range: &Expr<'a>) -> Checked<(Node, [Type; 2])> {
        if matches!(kind, LoopKind::OptMap | LoopKind::OptFlatMap) {
            let value = self.types.fresh();
            let node = self.check_as(range, &Type::optional(value.clone()))?;
            return Ok((node, [self.types.current(&value), Type::Dyn]));
        }
        let (node, found) = self.check(range)?;
        let bound = match self.types.current(&found) {
            Type::List(item) if pairs => [Type::Int, (*item).clone()],
            Type::List(item) => [(*item).clone(), Type::Dyn],
            Type::Map(key, value) if kind != LoopKind::SortBy => [(*key).clone(), (*value).clone()],
            open @ (Type::Dyn | Type::Param(_)) if self.types.fits(&Type::Dyn, &open) => [Type::Dyn, Type::Dyn],
            other => {
                let why = "cannot be range of a comprehension (must be list, map, or dynamic)";
                return self.refuse(range.at, format_args!("expression of type '{other}' {why}"));
            }
        };
        Ok((node, bound))
    }

    fn bind(&mut self, names: &[Expr<'a>], types: &[Type; 2]) -> Checked<()> {
        let mut earlier = None;
        for (variable, declared) in names.iter().zip(types) {
            let Kind::Name(name) = variable.kind else {
                return self.refuse(variable.at, "argument must be a simple name");
            };
            if earlier.replace(name) == Some(name) {
                return self.refuse(variable.at, format_args!("duplicate variable name: {name}"));
            }
            self.locals.push((name, declared.clone()));
        }
        Ok(())
    }

    fn loop_result(&mut self, kind: LoopKind, first: Type, body: Type, at: usize) -> Checked<Type> {
        let (wanted, result) = match kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne => (Type::Bool, Type::Bool),
            LoopKind::Filter => (Type::Bool, Type::list(first)),
            LoopKind::Bind => return Ok(body),
            LoopKind::List => return Ok(Type::list(body)),
            LoopKind::Map => return Ok(Type::map(first, body)),
            LoopKind::OptMap => return Ok(Type::optional(body)),
            LoopKind::MapEntries => {
                let entries = Type::map(self.types.fresh(), self.types.fresh());
                (entries.clone(), entries)
            }
            LoopKind::OptFlatMap => (Type::optional(self.types.fresh()), body.clone()),
            LoopKind::SortBy => match self.types.current(&body) {
                Type::List(_) | Type::Map(..) | Type::Optional(_) | Type::Opaque(_) | Type::Object(_) => {
                    return self.refuse(at, format_args!("sortBy cannot order by '{body}'"));
                }
                _ => return Ok(Type::list(first)),
            },
        };
        if self.types.fits(&wanted, &body) {
            Ok(self.types.current(&result))
        } else {
            self.mismatch(at, &wanted, &body)
        }
    }
}
