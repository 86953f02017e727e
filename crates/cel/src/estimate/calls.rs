//! The estimated cost of a call, and the size of its result. Where `dyn` lets several overloads fit, the dearest counts.

use super::size::{Contents, Size, pass, scaled, sum};
use super::{Estimator, NEW_LIST, Term};
use crate::syntax::{Expr, Kind};
use crate::{Type, Val};

/// A call's argument. The receiver of a method is the first.
struct Argument<'a> {
    term: Term<'a>,
    size: Size,
    of_type: &'a Type,
    /// Its value, if it is written as an integer.
    number: Option<i64>,
}

impl Argument<'_> {
    fn most(&self) -> u64 {
        self.size.most
    }

    fn may_be(&self, wanted: &Type) -> bool {
        self.of_type == wanted || *self.of_type == Type::Dyn
    }

    fn item_type(&self) -> &Type {
        self.of_type.parts().next().unwrap_or(&Type::Dyn)
    }

    fn number_or(&self, unknown: u64) -> u64 {
        self.number.map_or(unknown, |number| number.max(0).unsigned_abs())
    }
}

fn matching(text: &Argument, pattern: &Argument) -> u64 {
    pass(text.most().saturating_add(1)).saturating_mul(scaled(pattern.most(), 0.25))
}

/// `cost`, or that of the overloads which cost 1 where all of `args` leave them open.
fn dearest(cost: u64, args: &[Argument]) -> u64 {
    cost.max(u64::from(args.iter().all(|arg| *arg.of_type == Type::Dyn)))
}

fn new_list<'a>(length: Size, each: f64) -> Term<'a> {
    Term::sized(sum([scaled(length.most, each), NEW_LIST + 1]), length)
}

/// A new list, for which each item is compared with each other. Servers take the pairs to be its length.
pub(super) fn pairwise<'a>(length: Size, each: f64) -> Term<'a> {
    new_list(Size::up_to(length.most.saturating_mul(length.most)), each)
}

/// The cost of ordering two values.
pub(super) fn ordering(of: &Type) -> f64 {
    if matches!(of, Type::String | Type::Bytes | Type::Dyn) { 2.1 } else { 2.0 }
}

fn replaced(text: u64, old: Size, new: u64) -> u64 {
    match old.least {
        0 => text.saturating_add(1).saturating_mul(new).saturating_add(text),
        shortest if new <= shortest => text,
        shortest => text.div_ceil(shortest).saturating_mul(new),
    }
}

impl<'a> Estimator<'a> {
    pub(super) fn function(&mut self, name: &str, member: bool, exprs: &[Expr<'a>]) -> Option<Term<'a>> {
        // A server comes to the receiver last, which matters to a `Place`.
        let (receiver, others) = exprs.split_at_checked(usize::from(member))?;
        let mut terms: Vec<_> = others.iter().chain(receiver).map(|expr| self.operand(expr)).collect::<Option<_>>()?;
        terms.rotate_right(receiver.len());
        let described = terms.into_iter().zip(exprs).map(|(term, expr)| {
            let number = if let Kind::Literal(Val::Int(number)) = expr.kind { Some(number) } else { None };
            Argument { size: self.size(&term), term, of_type: self.type_of(expr), number }
        });
        let args: Vec<_> = described.collect();
        if let ("_?_:_", [test, first, second]) = (name, args.as_slice()) {
            let cost = sum([test.term.cost, first.term.cost.max(second.term.cost)]);
            let contents = Contents::either(first.term.contents, second.term.contents);
            return Some(Term { contents, ..Term::sized(cost, first.size.either(second.size)) });
        }
        let mut own = self.of_kubernetes(name, &args).or_else(|| self.of_cel(name, member, &args));
        if let Some(own) = own.as_mut().filter(|_| self.minor < 26 && name != "_+_") {
            own.size = None;
        }
        let own = own.unwrap_or_else(|| Term::costing(1));
        Some(Term { cost: sum(args.iter().map(|arg| arg.term.cost).chain([own.cost])), ..own })
    }

    /// `coster.functionCost`, cel-go/checker/cost.go, and the estimators in cel-go/ext.
    fn of_cel(&self, name: &str, member: bool, args: &[Argument<'a>]) -> Option<Term<'a>> {
        let are_texts = [Type::String, Type::Bytes].iter().any(|text| args.iter().all(|arg| arg.may_be(text)));
        let pass_over = |text: &Argument, most| Term::sized(dearest(pass(text.most()), args), Size::up_to(most));
        Some(match (name, args) {
            ("_&&_" | "_||_", _) => Term::costing(0),
            ("_==_" | "_!=_", [a, b]) => Term::costing(pass(a.most().min(b.most()))),
            ("_<_" | "_<=_" | "_>_" | "_>=_", [a, b]) if are_texts => {
                Term::costing(dearest(pass(a.most().min(b.most())), args))
            }
            ("_+_", [a, b]) if are_texts || args.iter().any(|arg| matches!(arg.of_type, Type::List(_))) => {
                let size = a.size.plus(b.size);
                let cost = if are_texts { dearest(pass(size.most), args) } else { 1 };
                Term { contents: Contents::either(a.term.contents, b.term.contents), ..Term::sized(cost, size) }
            }
            ("_[_]", [holder, _]) if !matches!(holder.of_type, Type::Optional(_)) => {
                let size = holder.term.contents.map(|contents| contents.value);
                Term { place: holder.term.place.then("@items"), size, ..Term::costing(1) }
            }
            ("@in", [_, list]) if !matches!(list.of_type, Type::Map(..)) => {
                Term::costing(dearest(list.most(), std::slice::from_ref(list)))
            }
            ("dyn", [value]) if self.follows_values() => {
                Term { size: value.term.size, contents: value.term.contents, ..Term::costing(1) }
            }
            ("bytes", [text]) if text.may_be(&Type::String) => pass_over(text, text.most().wrapping_mul(4)),
            ("string", [bytes]) if bytes.may_be(&Type::Bytes) => pass_over(bytes, bytes.most()),
            ("strings.quote", [text]) => pass_over(text, text.most().wrapping_mul(2).wrapping_add(2)),
            ("format", [text, _]) | ("startsWith" | "endsWith", [_, text]) => Term::costing(pass(text.most())),
            ("contains", [text, part]) => Term::costing(pass(text.most()).saturating_mul(pass(part.most()))),
            ("matches", [text, pattern]) if member => Term::costing(matching(text, pattern)),
            ("sets.contains" | "sets.intersects" | "sets.equivalent", [a, b]) => {
                let directions = if name == "sets.equivalent" { 2 } else { 1 };
                Term::costing(a.most().saturating_mul(b.most()).saturating_mul(directions).saturating_add(1))
            }
            ("lists.range", [count]) => new_list(Size::exactly(count.number_or(u64::MAX)), 1.0),
            ("slice", [list, start, end]) => {
                new_list(Size::exactly(end.number_or(list.most()).wrapping_sub(start.number_or(0))), 1.0)
            }
            ("reverse" | "flatten", [list]) => new_list(list.size, 1.0),
            ("flatten", [list, depth]) => new_list(list.size, depth.number_or(u64::MAX) as f64),
            ("distinct", [list]) => pairwise(list.size, 2.0),
            ("sort", [list]) => pairwise(list.size, ordering(list.item_type())),
            _ => return None,
        })
    }

    /// `CostEstimator.EstimateCallCost`, k8s.io/apiserver/pkg/cel/library/cost.go.
    fn of_kubernetes(&self, name: &str, args: &[Argument<'a>]) -> Option<Term<'a>> {
        let parsing = |text: &Argument| if text.may_be(&Type::String) { pass(text.most()) } else { 0 };
        let rewriting = |text: &Argument, most| Term::sized(scaled(text.most(), 0.2), Size::up_to(most));
        Some(match (name, args) {
            ("isSorted" | "sum" | "max" | "min" | "indexOf" | "lastIndexOf" | "includes", [list, ..]) => {
                Term::costing(match list.of_type {
                    Type::List(item) if matches!(**item, Type::String | Type::Bytes) => {
                        list.most().saturating_mul(pass(self.longest_item(list)).saturating_add(1))
                    }
                    Type::List(_) => list.most(),
                    _ if name == "includes" => list.most(),
                    _ => pass(list.most()),
                })
            }
            ("url", [text]) if self.minor < 32 => Term::costing(pass(text.most())),
            ("url" | "lowerAscii" | "upperAscii" | "substring" | "trim", [text, ..]) => {
                Term::sized(pass(text.most()), text.size)
            }
            ("replace", [text, old, new, ..]) => rewriting(text, replaced(text.most(), old.size, new.most())),
            ("split", [text, _, limit @ ..]) => {
                rewriting(text, limit.first().and_then(|limit| limit.number).map_or(text.most(), i64::cast_unsigned))
            }
            ("join", [list, separator @ ..]) => {
                let item = if *list.of_type == Type::Dyn { 0 } else { self.longest_item(list) };
                let between = separator.first().map_or(0, Argument::most).saturating_mul(list.most().saturating_sub(1));
                let length = sum([list.most().saturating_mul(item), between]);
                Term::sized(pass(length), Size::up_to(length))
            }
            ("find" | "findAll", [text, pattern, ..]) => Term::sized(matching(text, pattern), Size::up_to(text.most())),
            ("ip" | "cidr" | "isIP" | "isCIDR" | "quantity" | "isQuantity", [text])
                if self.minor >= 30 && text.may_be(&Type::String) =>
            {
                Term::costing(pass(text.most()))
            }
            ("semver" | "isSemver", [text, ..]) if self.minor >= 33 => Term::costing(pass(text.most())),
            ("ip.isCanonical", [text]) => Term::costing(scaled(text.most(), 0.2)),
            ("containsIP", [_, address]) => Term::costing(sum([4, parsing(address)])),
            ("containsCIDR", [_, range]) => Term::costing(sum([7, parsing(range)])),
            ("validate", [_, text]) => Term::costing(scaled(pass(text.most()), 32.0)),
            ("_==_", [a, b]) if self.minor >= 32 && a.of_type == b.of_type => Term::costing(match a.of_type {
                Type::Opaque("kubernetes.NamedFormat") => 7,
                Type::Opaque("kubernetes.URL") => pass(b.term.size.map_or(1, |size| size.most)),
                Type::Opaque(_) => 1,
                _ => return None,
            }),
            _ => return None,
        })
    }

    /// Only the items of a list in an input have a size here, not those of a literal.
    fn longest_item(&self, list: &Argument) -> u64 {
        let mut steps = list.term.place.steps();
        steps.push("@items");
        Some(steps).filter(|steps| steps.len() > 1).and_then(|steps| (self.sizes)(&steps)).unwrap_or(u64::MAX)
    }
}
