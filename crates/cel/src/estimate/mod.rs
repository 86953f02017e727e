//! The most that an expression can cost, as an API server estimates it before it stores one (`Cost`,
//! cel-go/checker/cost.go). The estimate is often far from the truth, and only the server's own figure matters.

mod calls;
mod loops;
mod place;
mod size;

use podfate_data::Version;

use crate::check::{self, Types};
use crate::syntax::{self, Expr, Kind, Member};
use crate::{Env, Type, Val};
use place::Place;
use size::{Contents, Size, sum};

const NEW_LIST: u64 = 10;
const NEW_MAP: u64 = 30;

/// The greatest size of what lies at a path, if it has one. The first step is the input's name. The others are fields
/// as they are written, `@items` for a list's items and a map's values, `@keys` and `@indices`.
pub type Sizes<'a> = &'a dyn Fn(&[&str]) -> Option<u64>;

impl Env {
    /// The cost that an API server of `version` estimates for an expression. There is none if it does not compile, or
    /// has a protobuf literal.
    pub fn estimate(&self, source: &str, version: Version, sizes: Sizes) -> Option<u64> {
        let expr = syntax::parse(source).ok()?;
        let types = check::types(self, source, &expr)?;
        let mut estimator = Estimator { env: self, minor: version.0, types: &types, sizes, locals: Vec::new() };
        Some(estimator.term(&expr)?.cost)
    }
}

/// The sizes in `device`, by the limits of a ResourceSlice (`sizeEstimator`,
/// k8s.io/dynamic-resource-allocation/cel/compile.go).
pub fn device_sizes(path: &[&str]) -> Option<u64> {
    match path.strip_prefix(&["device"])? {
        [] | ["capacity", "@items", "@items"] => Some(0),
        ["allowMultipleAllocations"] => Some(1),
        ["driver"] | ["attributes" | "capacity", "@keys"] => Some(63),
        ["attributes" | "capacity"] | ["attributes" | "capacity", "@items"] => Some(32),
        ["attributes" | "capacity", "@items", "@keys"] => Some(32),
        ["attributes", "@items", _] => Some(64),
        _ => None,
    }
}

/// What is known of a part of the expression.
#[derive(Clone, Default)]
struct Term<'a> {
    cost: u64,
    place: Place<'a>,
    /// The size that follows from the expression itself, or that was looked up already.
    size: Option<Size>,
    /// The size that a variable was bound with, which counts last.
    bound_size: Option<Size>,
    contents: Option<Contents>,
    is_scalar: bool,
}

impl Term<'_> {
    fn costing(cost: u64) -> Self {
        Term { cost, ..Term::default() }
    }

    fn sized(cost: u64, size: Size) -> Self {
        Term { size: Some(size), ..Term::costing(cost) }
    }
}

/// A macro's variable.
enum Local<'a> {
    Bound(Term<'a>),
    /// Before 1.33, each use of a loop's variable takes this step from the range anew.
    Step(Place<'a>, &'static str),
}

struct Estimator<'a> {
    env: &'a Env,
    minor: u8,
    types: &'a Types,
    sizes: Sizes<'a>,
    locals: Vec<(&'a str, Local<'a>)>,
}

impl<'a> Estimator<'a> {
    /// From 1.33 (cel-go 0.23), sizes follow variables and the members of literals, and each is looked up at once.
    fn follows_values(&self) -> bool {
        self.minor >= 33
    }

    fn type_of(&self, expr: &Expr) -> &'a Type {
        self.types.of(expr).unwrap_or(&Type::Dyn)
    }

    fn is_scalar(&self, found: &Type) -> bool {
        match found {
            Type::Optional(inner) => self.follows_values() && self.is_scalar(inner),
            _ => matches!(found, Type::Bool | Type::Int | Type::Uint | Type::Double | Type::Duration | Type::Timestamp),
        }
    }

    fn known_size(&self, term: &Term) -> Option<Size> {
        let looked_up = || {
            let steps = term.place.steps();
            if steps.is_empty() { None } else { (self.sizes)(&steps).map(Size::up_to) }
        };
        term.size.or_else(looked_up).or(term.is_scalar.then_some(Size::exactly(1))).or(term.bound_size)
    }

    fn size(&self, term: &Term) -> Size {
        self.known_size(term).unwrap_or(Size::ANY)
    }

    /// An argument or a member of a literal.
    fn operand(&mut self, expr: &Expr<'a>) -> Option<Term<'a>> {
        let mut term = self.term(expr)?;
        if self.follows_values() {
            term.size = self.known_size(&term);
        }
        Some(term)
    }

    fn term(&mut self, expr: &Expr<'a>) -> Option<Term<'a>> {
        let mut term = match &expr.kind {
            Kind::Literal(value) => Some(self.literal(value)),
            Kind::Name(name) => Some(self.name(name)),
            Kind::Select { target, field, optional } => self.select(target, field, *optional),
            Kind::Call { name, member, args } => self.call(name, *member, args),
            Kind::List(items) => self.list(items),
            Kind::Map(entries) => self.map(entries),
            Kind::Struct(..) => None,
        }?;
        term.is_scalar = self.is_scalar(self.type_of(expr));
        term.contents = term.contents.filter(|_| self.follows_values());
        Some(term)
    }

    fn literal(&self, value: &Val) -> Term<'a> {
        let length = match value {
            Val::Str(text) if self.minor < 28 => text.len(),
            _ => value.size().unwrap_or(1),
        };
        Term::sized(0, Size::exactly(length as u64))
    }

    fn name(&self, name: &'a str) -> Term<'a> {
        match self.locals.iter().rfind(|(local, _)| *local == name) {
            Some((_, Local::Bound(term))) => Term { cost: 1, ..term.clone() },
            Some((_, Local::Step(range, step))) => Term { place: range.then(step), ..Term::costing(1) },
            None => Term { place: Place::named(name), ..Term::costing(1) },
        }
    }

    fn select(&mut self, target: &Expr<'a>, field: &'a str, optional: bool) -> Option<Term<'a>> {
        // The checker gives no type to the start of a dotted name.
        let Some(holder) = self.types.of(target) else { return Some(self.name(target.root_name()?)) };
        let term = self.term(target)?;
        if optional {
            return Some(Term::costing(term.cost.saturating_add(1)));
        }
        let step = u64::from(matches!(holder, Type::Map(..) | Type::Object(_)));
        Some(Term { place: term.place.then(field), ..Term::costing(term.cost.saturating_add(step)) })
    }

    /// The cost of some members of a literal, and the size of any of them.
    fn members<'e>(&mut self, members: impl Iterator<Item = &'e Expr<'a>>) -> Option<(u64, Size)>
    where
        'a: 'e,
    {
        let terms: Vec<_> = members.map(|member| self.operand(member)).collect::<Option<_>>()?;
        let size = terms.iter().map(|term| self.size(term)).reduce(Size::either);
        Some((sum(terms.iter().map(|term| term.cost)), size.unwrap_or(Size::exactly(0))))
    }

    fn list(&mut self, items: &[Member<'a, ()>]) -> Option<Term<'a>> {
        let (cost, value) = self.members(items.iter().map(|item| &item.value))?;
        let whole = Term::sized(sum([NEW_LIST, cost]), Size::exactly(items.len() as u64));
        Some(Term { contents: Some(Contents::of_list(value)), ..whole })
    }

    fn map(&mut self, entries: &[Member<'a, Expr<'a>>]) -> Option<Term<'a>> {
        let (of_keys, key) = self.members(entries.iter().map(|entry| &entry.key))?;
        let (of_values, value) = self.members(entries.iter().map(|entry| &entry.value))?;
        let whole = Term::sized(sum([NEW_MAP, of_keys, of_values]), Size::exactly(entries.len() as u64));
        Some(Term { contents: Some(Contents { is_list: false, key, value }), ..whole })
    }

    fn call(&mut self, name: &str, member: bool, args: &[Expr<'a>]) -> Option<Term<'a>> {
        match (name, member, args) {
            ("has", false, [Expr { kind: Kind::Select { target, .. }, .. }]) => {
                let holder = self.term(target)?.cost;
                Some(Term::costing(if self.minor < 28 { 0 } else { sum([holder, u64::from(self.minor == 28)]) }))
            }
            ("bind", true, [_, variable, value, body]) => {
                let value = self.term(value)?;
                self.binding(variable, &value, body)
            }
            (_, true, [receiver, rest @ ..]) if self.types.of(receiver).is_none() => {
                self.function(&format!("{}.{name}", receiver.dotted_name()?), false, rest)
            }
            (_, true, [_, rest @ ..]) => match check::macros::recognize(name, rest.len(), self.env.libraries) {
                Some((kind, variables)) => self.comprehension(kind, variables, args),
                None => self.function(name, true, args),
            },
            _ => self.function(name, false, args),
        }
    }
}
