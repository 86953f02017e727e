//! The comprehension macros. Each is charged the cost of the loop that cel-go expands it to (`makeQuantifier`,
//! cel-go/parser/macro.go).

use std::sync::Arc;

use super::{LIST_COST, Run};
use crate::error::{Fail, Outcome, fail};
use crate::library::convert::text_of;
use crate::library::{Cost, lists};
use crate::program::{Loop, LoopKind, Pricing};
use crate::{Dict, List, Val};

/// The index or key at a position of a list or map, and its value.
fn member(range: &Val, position: usize) -> Option<(Val, Val)> {
    match range {
        Val::List(list) => Some((position.into(), list.get(position)?)),
        Val::Map(map) => map.entry_at(position),
        _ => None,
    }
}

impl Run<'_> {
    pub(super) fn comprehension(&mut self, each: &Loop) -> Outcome {
        if each.kind == LoopKind::Bind {
            return self.with_binding(each);
        }
        let start = self.own.cost;
        let range = self.node(&each.range)?;
        // These macros name their receiver twice, or bind it.
        if matches!(each.kind, LoopKind::OptMap | LoopKind::OptFlatMap | LoopKind::SortBy) {
            self.doubt(self.own.cost.saturating_sub(start) + 2 * LIST_COST);
        }
        let outer = self.locals.len();
        let outcome = match (each.kind, &range) {
            (LoopKind::OptMap | LoopKind::OptFlatMap, _) => self.map_optional(each, range),
            (LoopKind::All | LoopKind::Exists, Val::List(_) | Val::Map(_)) => self.quantify(each, &range),
            (_, Val::List(_) | Val::Map(_)) => {
                self.gather(each, &range).and_then(|kept| self.assemble(each.kind, kept))
            }
            _ => fail(format_args!("got '{}', expected iterable type", range.go_type())),
        };
        self.locals.truncate(outer);
        self.charge(1).and(outcome)
    }

    /// A server evaluates the variable on first use, so its error counts only if the body needs it.
    fn with_binding(&mut self, each: &Loop) -> Outcome {
        let (start, value, outer) = (self.own.cost, self.node(&each.range), self.locals.len());
        self.doubt(self.own.cost.saturating_sub(start) + LIST_COST);
        self.locals.push(value.clone().unwrap_or_else(|_| Val::Unknown("".into())));
        let outcome = self.node(&each.body);
        self.locals.truncate(outer);
        outcome.map_err(|failure| value.err().filter(|_| failure.is_unknown()).unwrap_or(failure))
    }

    /// Binds the variables to the member at `position`, and gives the first of them.
    fn bind(&mut self, each: &Loop, range: &Val, position: usize, outer: usize) -> Option<&Val> {
        let (key, value) = member(range, position)?;
        self.locals.truncate(outer);
        match range {
            _ if each.pairs => self.locals.extend([key, value]),
            Val::List(_) => self.locals.push(value),
            _ => self.locals.push(key),
        }
        self.locals.get(outer)
    }

    fn quantify(&mut self, each: &Loop, range: &Val) -> Outcome {
        let decisive = each.kind == LoopKind::Exists;
        let (outer, whole_range) = (self.locals.len(), self.blamed());
        let (mut pending, mut position) = (None, 0);
        let (mut failed_at, start) = (None, self.own.cost);
        while self.bind(each, range, position, outer).is_some() {
            position += 1;
            self.charge(3 + u64::from(decisive))?;
            match self.condition(&each.body) {
                Ok(flag) if flag == decisive => {
                    let members = range.size().unwrap_or(0);
                    // A server may meet the deciding key of a map first or last.
                    if matches!(range, Val::Map(_)) && members > 1 {
                        let each = self.own.cost.saturating_sub(start) / position as u64;
                        self.doubt(each.saturating_mul(members as u64));
                    }
                    // It tests the loop's condition once more, if there is another member.
                    self.charge(if position < members { 2 + u64::from(decisive) } else { 0 })?;
                    return Ok(Val::Bool(decisive));
                }
                Ok(_) => {}
                Err(failure) => {
                    failed_at = failed_at.or_else(|| self.blamed());
                    self.postpone(&mut pending, failure)?;
                }
            }
        }
        self.blame_again(failed_at.or(whole_range));
        pending.map_or(Ok(Val::Bool(!decisive)), Err)
    }

    /// The first variable and the body's value, for each member that is kept.
    fn gather(&mut self, each: &Loop, range: &Val) -> Outcome<Vec<(Val, Val)>> {
        let (outer, mut blamed) = (self.locals.len(), self.blamed());
        let selects = matches!(each.kind, LoopKind::Filter | LoopKind::ExistsOne);
        let filter = if selects { Some(&each.body) } else { each.filter.as_ref() };
        let (mut kept, mut position, mut failed) = (Vec::new(), 0, None);
        while let Some(first) = self.bind(each, range, position, outer).cloned() {
            position += 1;
            self.add_work(16)?;
            let step = filter.map_or(Ok(true), |filter| self.condition(filter)).and_then(|is_kept| {
                if !is_kept {
                    return Ok(());
                }
                if kept.is_empty() && filter.is_some() {
                    blamed = self.blamed();
                }
                self.charge(match each.kind {
                    LoopKind::Filter => LIST_COST + 3,
                    LoopKind::List | LoopKind::SortBy => LIST_COST + 2,
                    LoopKind::Map => 3,
                    _ => 2,
                })?;
                kept.push((first, if selects { Val::Null } else { self.node(&each.body)? }));
                Ok(())
            });
            match step {
                Ok(()) => {}
                Err(failure) if self.counts_past(&failure) => {
                    self.doubt(LIST_COST);
                    self.charge(0)?;
                    failed = failed.or(Some(failure));
                }
                Err(failure) => return Err(failed.unwrap_or(failure)),
            }
        }
        if matches!((each.kind, range), (LoopKind::Filter | LoopKind::List, Val::Map(_))) {
            self.order.arrange(&mut kept);
        }
        self.blame_again(blamed);
        failed.map_or(Ok(kept), Err)
    }

    fn assemble(&mut self, kind: LoopKind, kept: Vec<(Val, Val)>) -> Outcome {
        match kind {
            LoopKind::ExistsOne => self.charge(1).map(|()| Val::Bool(kept.len() == 1)),
            LoopKind::Filter => List::build(kept.into_iter().map(|(item, _)| item).collect()),
            LoopKind::Map => Dict::build(kept),
            LoopKind::MapEntries => merge_entries(kept),
            LoopKind::SortBy => {
                let keys = Val::list(kept.iter().map(|(_, key)| key.clone()));
                let price = Cost::SelfCompare.charge(&[keys], Pricing::Resolved, true);
                self.doubt(price);
                self.charge(price)?;
                lists::sorted_by_key(kept)
            }
            _ => List::build(kept.into_iter().map(|(_, value)| value).collect()),
        }
    }

    fn map_optional(&mut self, each: &Loop, range: Val) -> Outcome {
        let Val::Optional(value) = range else {
            return Err(Fail::no_such_overload(Some(format!("hasValue({})", range.type_name()))));
        };
        let Some(value) = value else { return Ok(Val::Optional(None)) };
        self.locals.push(Arc::unwrap_or_clone(value));
        self.charge(3)?;
        let mapped = self.node(&each.body)?;
        if each.kind == LoopKind::OptMap { Val::optional(Some(mapped)).bounded() } else { Ok(mapped) }
    }
}

fn merge_entries(kept: Vec<(Val, Val)>) -> Outcome {
    let mut entries = Vec::new();
    for (_, addition) in kept {
        let Val::Map(addition) = addition else { return Err(Fail::NoOverload) };
        entries.extend(addition.iter());
        if entries.len() > crate::value::MOST_WEIGHT / 16 {
            return Err(Val::too_large());
        }
    }
    let numbered = entries.iter().enumerate().map(|(position, (key, _))| (key.clone(), position.into()));
    let Val::Map(last) = Dict::build(numbered.collect())? else { return Err(Fail::NoOverload) };
    match entries.iter().enumerate().find(|(position, (key, _))| last.get(key) != Some((*position).into())) {
        Some((_, (key, _))) => fail(format_args!("insert failed: key {} already exists", text_of(key)?)),
        None => Dict::build(entries),
    }
}
