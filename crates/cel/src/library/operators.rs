//! The operators and `size` of CEL's standard library (cel-go/common/stdlib/standard.go).

use std::cmp::Ordering;

use super::time::shifted;
use super::{Body, Cost, Function, function, given, pure, quantity};
use crate::Val;
use crate::error::{Fail, Outcome, fail};

const SAME_TYPES: &str = "(ORDERED, ORDERED) bool";
const MIXED_NUMBERS: &str = "(int, uint) bool; (int, double) bool; (uint, int) bool; (uint, double) bool; \
    (double, int) bool; (double, uint) bool";
const NUMBERS: &str = "(int, int) int; (uint, uint) uint; (double, double) double";
const SUMS: &str = "(int, int) int; (uint, uint) uint; (double, double) double; (string, string) string; \
    (bytes, bytes) bytes; (list(A), list(A)) list(A); (duration, duration) duration; \
    (timestamp, duration) timestamp; (duration, timestamp) timestamp";
const DIFFERENCES: &str = "(int, int) int; (uint, uint) uint; (double, double) double; (duration, duration) duration; \
    (timestamp, duration) timestamp; (timestamp, timestamp) duration";
const SIZES: &str = "(string) int; (bytes) int; (list(A)) int; (map(A, B)) int; \
    string.() int; bytes.() int; list(A).() int; map(A, B).() int";

pub const FUNCTIONS: &[Function] = &[
    function("_?_:_", "(bool, A, A) A", Body::Special),
    function("_[_]", "(list(A), int) A; (map(A, B), A) B", Body::Special),
    pure("!_", "(bool) bool", given!([Val::Bool(flag)] => Val::Bool(!flag))),
    pure("_==_", "(A, A) bool", equal).costing(Cost::Equality),
    pure("_!=_", "(A, A) bool", given!([a, b] => Val::Bool(a != b))).costing(Cost::Equality),
    pure("_<_", SAME_TYPES, |args| ordered(args, Ordering::is_lt)).costing(Cost::Order),
    pure("_<=_", SAME_TYPES, |args| ordered(args, Ordering::is_le)).costing(Cost::Order),
    pure("_>_", SAME_TYPES, |args| ordered(args, Ordering::is_gt)).costing(Cost::Order),
    pure("_>=_", SAME_TYPES, |args| ordered(args, Ordering::is_ge)).costing(Cost::Order),
    pure("_<_", MIXED_NUMBERS, |args| ordered(args, Ordering::is_lt)).since(28),
    pure("_<=_", MIXED_NUMBERS, |args| ordered(args, Ordering::is_le)).since(28),
    pure("_>_", MIXED_NUMBERS, |args| ordered(args, Ordering::is_gt)).since(28),
    pure("_>=_", MIXED_NUMBERS, |args| ordered(args, Ordering::is_ge)).since(28),
    pure("@in", "(A, list(A)) bool; (A, map(A, B)) bool", is_in).costing(Cost::Membership),
    pure("_+_", SUMS, given!([a, b] => add(a, b)?)).costing(Cost::Concatenation),
    pure("_-_", DIFFERENCES, subtract),
    pure("_*_", NUMBERS, multiply),
    pure("_/_", NUMBERS, divide),
    pure("_%_", "(int, int) int; (uint, uint) uint", remainder),
    pure("-_", "(int) int; (double) double", negate),
    pure("size", SIZES, given!([value] => value.size().ok_or(Fail::NoOverload)?.into())),
];

fn ordered(args: &[Val], holds: fn(Ordering) -> bool) -> Outcome {
    let [a, b] = args else { return Err(Fail::NoOverload) };
    Ok(Val::Bool(holds(a.compare(b)?)))
}

fn equal(args: &[Val]) -> Outcome {
    match args {
        [a, b] if quantity::refuses_comparison(a, b) => Err(Fail::NoOverload),
        [a, b] => Ok(Val::Bool(a == b)),
        _ => Err(Fail::NoOverload),
    }
}

fn is_in(args: &[Val]) -> Outcome {
    match args {
        [item, Val::List(list)] => Ok(Val::Bool(list.contains(item))),
        [key, Val::Map(map)] => Ok(Val::Bool(map.get(key).is_some())),
        _ => Err(Fail::NoOverload),
    }
}

fn signed(result: Option<i64>) -> Outcome<i64> {
    result.map_or_else(|| fail("integer overflow"), Ok)
}

fn unsigned(result: Option<u64>) -> Outcome {
    result.map_or_else(|| fail("unsigned integer overflow"), |number| Ok(Val::Uint(number)))
}

pub fn add(a: &Val, b: &Val) -> Outcome {
    match (a, b) {
        (Val::Int(a), Val::Int(b)) => signed(a.checked_add(*b)).map(Val::Int),
        (Val::Uint(a), Val::Uint(b)) => unsigned(a.checked_add(*b)),
        (Val::Double(a), Val::Double(b)) => Ok(Val::Double(a + b)),
        (Val::Str(a), Val::Str(b)) => Ok([a.as_str(), b].concat().into()),
        (Val::Bytes(a), Val::Bytes(b)) => Ok(Val::Bytes([&**a, b].concat().into())),
        (Val::List(a), Val::List(b)) => a.join(b),
        (Val::Duration(a), Val::Duration(b)) => signed(a.checked_add(*b)).map(Val::Duration),
        (Val::Timestamp(time), Val::Duration(span)) | (Val::Duration(span), Val::Timestamp(time)) => {
            shifted(*time, (*span).into())
        }
        _ => Err(Fail::NoOverload),
    }
}

fn subtract(args: &[Val]) -> Outcome {
    match args {
        [Val::Int(a), Val::Int(b)] => signed(a.checked_sub(*b)).map(Val::Int),
        [Val::Uint(a), Val::Uint(b)] => unsigned(a.checked_sub(*b)),
        [Val::Double(a), Val::Double(b)] => Ok(Val::Double(a - b)),
        [Val::Duration(a), Val::Duration(b)] => signed(a.checked_sub(*b)).map(Val::Duration),
        [Val::Timestamp(time), Val::Duration(span)] => shifted(*time, -i128::from(*span)),
        [Val::Timestamp(a), Val::Timestamp(b)] => signed((a.nanos() - b.nanos()).try_into().ok()).map(Val::Duration),
        _ => Err(Fail::NoOverload),
    }
}

fn multiply(args: &[Val]) -> Outcome {
    match args {
        [Val::Int(a), Val::Int(b)] => signed(a.checked_mul(*b)).map(Val::Int),
        [Val::Uint(a), Val::Uint(b)] => unsigned(a.checked_mul(*b)),
        [Val::Double(a), Val::Double(b)] => Ok(Val::Double(a * b)),
        _ => Err(Fail::NoOverload),
    }
}

fn divide(args: &[Val]) -> Outcome {
    match args {
        [Val::Int(_), Val::Int(0)] | [Val::Uint(_), Val::Uint(0)] => fail("division by zero"),
        [Val::Int(a), Val::Int(b)] => signed(a.checked_div(*b)).map(Val::Int),
        [Val::Uint(a), Val::Uint(b)] => unsigned(a.checked_div(*b)),
        [Val::Double(a), Val::Double(b)] => Ok(Val::Double(a / b)),
        _ => Err(Fail::NoOverload),
    }
}

fn remainder(args: &[Val]) -> Outcome {
    match args {
        [Val::Int(_), Val::Int(0)] | [Val::Uint(_), Val::Uint(0)] => fail("modulus by zero"),
        [Val::Int(a), Val::Int(b)] => signed(a.checked_rem(*b)).map(Val::Int),
        [Val::Uint(a), Val::Uint(b)] => unsigned(a.checked_rem(*b)),
        _ => Err(Fail::NoOverload),
    }
}

fn negate(args: &[Val]) -> Outcome {
    match args {
        [Val::Int(number)] => signed(number.checked_neg()).map(Val::Int),
        [Val::Double(number)] => Ok(Val::Double(-number)),
        [Val::Duration(span)] => signed(span.checked_neg()).map(Val::Duration),
        _ => Err(Fail::NoOverload),
    }
}
