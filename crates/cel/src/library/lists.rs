//! Functions on lists (`Lists`, k8s.io/apiserver/pkg/cel/library/lists.go; `Lists`, cel-go/ext/lists.go) and on lists
//! as sets (`Sets`, cel-go/ext/sets.go).

use std::cmp::Ordering;

use super::operators::add;
use super::{Cost, Function, given, pure};
use crate::error::{Fail, Outcome, fail};
use crate::value::MOST_WEIGHT;
use crate::{Error, List, Val};

const SETS: &str = "(list(A), list(A)) bool";
const SAME: &str = "list(A).() list(A)";

pub const FUNCTIONS: &[Function] = &[
    pure("isSorted", "list(ORDERED).() bool", is_sorted).costing(Cost::Walk),
    pure("min", "list(ORDERED).() ORDERED", |args| extreme(args, "min", Ordering::Less)).costing(Cost::Walk),
    pure("max", "list(ORDERED).() ORDERED", |args| extreme(args, "max", Ordering::Greater)).costing(Cost::Walk),
    pure("sum", "list(int).() int", |args| sum(args, Val::Int(0))).costing(Cost::Walk),
    pure("sum", "list(uint).() uint", |args| sum(args, Val::Uint(0))).costing(Cost::Walk),
    pure("sum", "list(double).() double", |args| sum(args, Val::Double(0.0))).costing(Cost::Walk),
    pure("sum", "list(duration).() duration", |args| sum(args, Val::Duration(0))).costing(Cost::Walk),
    pure("indexOf", "list(A).(A) int", index_of).costing(Cost::Walk),
    pure("lastIndexOf", "list(A).(A) int", last_index_of).costing(Cost::Walk),
    pure("sets.contains", SETS, |args| sets(args, covers)).costing(Cost::Sets(1)).since(29),
    pure("sets.equivalent", SETS, |args| sets(args, |a, b| covers(a, b) && covers(b, a)))
        .costing(Cost::Sets(2))
        .since(29),
    pure("sets.intersects", SETS, |args| sets(args, intersect)).costing(Cost::Sets(1)).since(29),
    pure("lists.range", "(int) list(int)", range).costing(Cost::NewList).since(34),
    pure("slice", "list(A).(int, int) list(A)", slice).costing(Cost::NewList).since(34),
    pure("flatten", "list(list(A)).() list(A); list(dyn).(int) list(dyn)", flatten).costing(Cost::NewList).since(34),
    pure("reverse", SAME, given!([Val::List(list)] => Val::list(list.iter().rev()))).costing(Cost::NewList).since(34),
    pure("distinct", SAME, distinct).costing(Cost::SelfCompare).since(34),
    pure("sort", "list(ORDERED).() list(ORDERED)", sort).costing(Cost::SelfCompare).since(34),
    pure("includes", "dyn.(dyn) bool", includes).costing(Cost::Walk).since(37),
];

fn comparable(args: &[Val]) -> Outcome<&List> {
    match args {
        [Val::List(list)] if list.iter().all(|item| item.is_ordered()) => Ok(list),
        _ => Err(Fail::NoOverload),
    }
}

/// Items that cannot be compared with each other count as equal.
fn precedes(a: &Val, b: &Val, order: Ordering) -> bool {
    a.compare(b).is_ok_and(|found| found == order)
}

fn is_sorted(args: &[Val]) -> Outcome {
    Ok(Val::Bool(comparable(args)?.iter().is_sorted_by(|a, b| !precedes(a, b, Ordering::Greater))))
}

fn extreme(args: &[Val], name: &str, order: Ordering) -> Outcome {
    let found = comparable(args)?.iter().reduce(|best, next| if precedes(&next, &best, order) { next } else { best });
    found.map_or_else(|| fail(format_args!("{name} called on empty list")), Ok)
}

fn sum(args: &[Val], zero: Val) -> Outcome {
    let [Val::List(list)] = args else { return Err(Fail::NoOverload) };
    if list.get(0).is_some_and(|first| first.type_name() != zero.type_name()) {
        return Err(Fail::NoOverload);
    }
    list.iter().try_fold(zero, |total, item| add(&total, &item)).map_err(|failure| Error::from(failure).into())
}

fn index_of(args: &[Val]) -> Outcome {
    let [Val::List(list), wanted] = args else { return Err(Fail::NoOverload) };
    Ok(list.iter().position(|item| item == *wanted).map_or(Val::Int(-1), Val::from))
}

fn last_index_of(args: &[Val]) -> Outcome {
    let [Val::List(list), wanted] = args else { return Err(Fail::NoOverload) };
    Ok(list.iter().rposition(|item| item == *wanted).map_or(Val::Int(-1), Val::from))
}

fn includes(args: &[Val]) -> Outcome {
    match args {
        [Val::List(list), wanted] => Ok(Val::Bool(list.contains(wanted))),
        [single, wanted] => Ok(Val::Bool(single == wanted)),
        _ => Err(Fail::NoOverload),
    }
}

fn sets(args: &[Val], holds: fn(&List, &List) -> bool) -> Outcome {
    let [Val::List(a), Val::List(b)] = args else { return Err(Fail::NoOverload) };
    Ok(Val::Bool(holds(a, b)))
}

fn covers(whole: &List, part: &List) -> bool {
    part.iter().all(|item| whole.contains(&item))
}

fn intersect(a: &List, b: &List) -> bool {
    a.iter().any(|item| b.contains(&item))
}

fn range(args: &[Val]) -> Outcome {
    match args {
        [Val::Int(length)] if *length > MOST_WEIGHT as i64 / 16 => Err(Val::too_large()),
        [Val::Int(length)] => Ok(Val::list((0..*length).map(Val::Int))),
        _ => Err(Fail::NoOverload),
    }
}

fn slice(args: &[Val]) -> Outcome {
    let [Val::List(list), Val::Int(start), Val::Int(end)] = args else { return Err(Fail::NoOverload) };
    let why = match (usize::try_from(*start), usize::try_from(*end)) {
        (Err(_), _) | (_, Err(_)) => "negative indexes not supported".into(),
        _ if start > end => "start index must be less than or equal to end index".into(),
        (Ok(start), Ok(end)) if end <= list.len() => return Ok(Val::list(list.iter().take(end).skip(start))),
        _ => format!("list is length {}", list.len()),
    };
    fail(format_args!("cannot slice({start}, {end}), {why}"))
}

fn flatten(args: &[Val]) -> Outcome {
    let (list, depth) = match args {
        [Val::List(list)] => (list, 1),
        [Val::List(_), Val::Int(..0)] => return fail("level must be non-negative"),
        [Val::List(list), Val::Int(depth)] => (list, *depth),
        _ => return Err(Fail::NoOverload),
    };
    let mut flat = Vec::new();
    spread(list, depth, &mut flat)?;
    List::build(flat)
}

fn spread(list: &List, depth: i64, flat: &mut Vec<Val>) -> Outcome<()> {
    for item in list.iter() {
        match item {
            _ if flat.len() > MOST_WEIGHT / 16 => return Err(Val::too_large()),
            Val::List(inner) if depth > 0 => spread(&inner, depth - 1, flat)?,
            _ => flat.push(item),
        }
    }
    Ok(())
}

fn distinct(args: &[Val]) -> Outcome {
    let [Val::List(list)] = args else { return Err(Fail::NoOverload) };
    let mut kept = Vec::new();
    for item in list.iter() {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    Ok(Val::list(kept))
}

fn sort(args: &[Val]) -> Outcome {
    let [Val::List(list)] = args else { return Err(Fail::NoOverload) };
    sorted_by_key(list.iter().map(|item| (item.clone(), item)).collect())
}

/// Sorts the pairs by their second members, and returns their first.
pub fn sorted_by_key(mut pairs: Vec<(Val, Val)>) -> Outcome {
    if let Some((_, first)) = pairs.first() {
        if !first.is_ordered() {
            return fail("list elements must be comparable");
        }
        if pairs.iter().any(|(_, key)| key.type_name() != first.type_name()) {
            return fail("list elements must have the same type");
        }
        if pairs.iter().any(|(_, key)| key.compare(key).is_err()) {
            return Err(Fail::unknown("podfate cannot sort NaN"));
        }
    }
    pairs.sort_by(|a, b| a.1.compare(&b.1).unwrap_or(Ordering::Equal));
    Ok(Val::list(pairs.into_iter().map(|(item, _)| item)))
}
