//! The macros that bind variables. A server prices what it expands each to, with an accumulator that costs 1 to read
//! (cel-go/parser/macro.go, cel-go/ext/comprehensions.go).

use super::calls::{ordering, pairwise};
use super::place::Place;
use super::size::{Contents, Size, sum};
use super::{Estimator, Local, NEW_LIST, NEW_MAP, Term};
use crate::Type;
use crate::program::LoopKind;
use crate::syntax::{Expr, Kind};

/// What appending to the accumulator costs: reading it, a list of one, and the addition.
const APPEND: u64 = NEW_LIST + 2;

/// The cost of a loop's own work: once, and in each round.
fn overhead(kind: LoopKind) -> (u64, u64) {
    match kind {
        LoopKind::All => (1, 3),
        LoopKind::Exists => (1, 4),
        LoopKind::ExistsOne => (2, 2),
        LoopKind::Filter => (NEW_LIST + 1, APPEND + 1),
        LoopKind::Map => (NEW_MAP + 1, 3),
        LoopKind::MapEntries => (NEW_MAP + 1, 2),
        _ => (NEW_LIST + 1, APPEND),
    }
}

fn variable_name<'a>(variable: &Expr<'a>) -> &'a str {
    if let Kind::Name(name) = variable.kind { name } else { "" }
}

impl<'a> Estimator<'a> {
    /// `args` are the range, the variables, perhaps a filter, and the body.
    pub(super) fn comprehension(&mut self, kind: LoopKind, variables: usize, args: &[Expr<'a>]) -> Option<Term<'a>> {
        let [range_expr, between @ .., body_expr] = args else { return None };
        let (names, filter) = between.split_at_checked(variables)?;
        if matches!(kind, LoopKind::OptMap | LoopKind::OptFlatMap) {
            return self.optional_map(kind == LoopKind::OptMap, range_expr, names.first()?, body_expr);
        }
        let (range, outer) = (self.term(range_expr)?, self.locals.len());
        self.bind_items(names, &range, self.type_of(range_expr));
        let filter = filter.first().map_or(Some(0), |filter| Some(self.term(filter)?.cost))?;
        let body = self.operand(body_expr)?;
        let item = if kind == LoopKind::Filter { self.operand(names.first()?)? } else { body.clone() };
        self.locals.truncate(outer);

        let (rounds, (once, each)) = (self.size(&range), overhead(kind));
        let cost = sum([range.cost, once, rounds.most.saturating_mul(sum([each, filter, body.cost]))]);
        let is_test = matches!(kind, LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne);
        Some(match kind {
            LoopKind::SortBy => {
                let sorting = pairwise(rounds, ordering(self.type_of(body_expr)));
                Term { cost: sum([cost, NEW_LIST + 2, sorting.cost]), ..sorting }
            }
            _ if self.minor < 30 || is_test && self.follows_values() => Term::costing(cost),
            LoopKind::Filter | LoopKind::List => {
                let contents = Some(Contents::of_list(Size::up_to(self.size(&item).most)));
                Term { contents, ..Term::sized(cost, rounds) }
            }
            _ => Term::sized(cost, rounds),
        })
    }

    fn bind_items(&mut self, names: &[Expr<'a>], range: &Term<'a>, range_type: &Type) {
        let is_list = range.contents.map_or(matches!(range_type, Type::List(_)), |contents| contents.is_list);
        for (position, variable) in names.iter().enumerate() {
            let is_value = position == 1 || names.len() == 1 && is_list;
            let key_step = if is_list { "@indices" } else { "@keys" };
            let step = if is_value { "@items" } else { key_step };
            let local = match range_type {
                _ if self.follows_values() => {
                    let bound_size = range.contents.map(|known| if is_value { known.value } else { known.key });
                    Local::Bound(Term { place: range.place.then(step), bound_size, ..Term::default() })
                }
                Type::List(_) | Type::Map(..) => Local::Step(range.place.clone(), step),
                _ => Local::Bound(Term::default()),
            };
            self.locals.push((variable_name(variable), local));
        }
    }

    /// `cel.bind`, which is a loop over an empty list with the value as its accumulator.
    pub(super) fn binding(&mut self, variable: &Expr<'a>, value: &Term<'a>, body: &Expr<'a>) -> Option<Term<'a>> {
        let name = variable_name(variable);
        let bound = match self.follows_values() {
            true => Term { size: None, bound_size: self.known_size(value), ..value.clone() },
            false => Term { place: Place::named(name), ..Term::default() },
        };
        self.locals.push((name, Local::Bound(bound)));
        let result = self.operand(body)?;
        self.locals.pop();
        let size = if self.follows_values() { result.size } else { (self.minor >= 30).then_some(Size::exactly(0)) };
        Some(Term { size, contents: result.contents, ..Term::costing(sum([NEW_LIST, value.cost, result.cost])) })
    }

    /// `optMap` and `optFlatMap` evaluate their receiver twice: to test it, and to bind its value.
    fn optional_map(&mut self, wraps: bool, of: &Expr<'a>, variable: &Expr<'a>, body: &Expr<'a>) -> Option<Term<'a>> {
        let access = self.term(of)?.cost.saturating_add(1);
        let result = self.binding(variable, &Term::costing(access), body)?;
        Some(Term::costing(sum([access, result.cost, u64::from(wraps)])))
    }
}
