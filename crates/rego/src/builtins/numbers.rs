//! Arithmetic, and the numeric builtins whose results need a bound (OPA's v1/topdown/arithmetic.go and numbers.go).

use regorus::Value;

use super::{Arguments, Failure, MAX_ITEMS, Outcome, Own, array, collections, within};
use crate::document::TOO_LARGE;

pub(super) const BUILTINS: &[Own] = &[
    ("__plus", 2, plus),
    ("__minus", 2, minus),
    ("__mul", 2, multiply),
    ("__div", 2, divide),
    ("__rem", 2, remainder),
    ("plus", 2, plus),
    ("minus", 2, minus),
    ("mul", 2, multiply),
    ("div", 2, divide),
    ("rem", 2, remainder),
    ("abs", 1, |a| normalized(&a.lent_to("abs")?)),
    ("units.parse", 1, parse_units),
    ("bits.lsh", 2, shift_left),
    ("numbers.range", 2, |a| range(a.int(0)?, a.int(1)?, 1)),
    ("numbers.range_step", 3, |a| range(a.int(0)?, a.int(1)?, a.int(2)?)),
    ("to_number", 1, to_number),
];

/// Integers have no size limit, so repeated squaring would exhaust the memory.
const MAX_BITS: u64 = 4096;

fn checked<N: Into<Value>>(result: anyhow::Result<N>) -> Outcome {
    let value = result.map_err(|_| TOO_LARGE)?.into();
    let number = value.as_number()?;
    if number.as_i64().is_none() && number.as_big().is_some_and(|big| big.bits() > MAX_BITS) {
        return Err(TOO_LARGE.into());
    }
    Ok(value)
}

fn plus(arguments: &Arguments) -> Outcome {
    checked(arguments.get(0).as_number()?.add(arguments.get(1).as_number()?))
}

fn minus(arguments: &Arguments) -> Outcome {
    match arguments.get(0) {
        Value::Number(number) => checked(number.sub(arguments.get(1).as_number()?)),
        _ => collections::difference(arguments),
    }
}

fn multiply(arguments: &Arguments) -> Outcome {
    checked(arguments.get(0).as_number()?.mul(arguments.get(1).as_number()?))
}

fn divide(arguments: &Arguments) -> Outcome {
    normalized(&Value::from(arguments.get(0).as_number()?.clone().divide(arguments.get(1).as_number()?)?))
}

/// What OPA computes is an integer if it is whole, and so is a sum in regorus.
fn normalized(number: &Value) -> Outcome {
    checked(number.as_number()?.add(Value::from(0).as_number()?))
}

/// OPA's factor for `m` is not exact, so `1000m` stays a float.
fn parse_units(arguments: &Arguments) -> Outcome {
    let amount = arguments.lent_to("units.parse")?;
    let is_inexact = arguments.str(0)?.ends_with('m') && amount.as_number()?.as_i64() != Some(0);
    if is_inexact { Ok(amount) } else { normalized(&amount) }
}

fn remainder(arguments: &Arguments) -> Outcome {
    Ok(arguments.get(0).as_number()?.clone().modulo(arguments.get(1).as_number()?)?.into())
}

fn shift_left(arguments: &Arguments) -> Outcome {
    let by = u64::try_from(arguments.int(1)?).map_err(|_| Failure::Undefined)?;
    if by > MAX_BITS {
        return Err(TOO_LARGE.into());
    }
    checked(Ok(arguments.get(0).as_number()?.lsh(arguments.get(1).as_number()?).ok_or(Failure::Undefined)?))
}

fn range(from: i64, to: i64, step: i64) -> Outcome {
    let step = usize::try_from(step).ok().filter(|step| *step > 0).ok_or(Failure::Undefined)?;
    within(MAX_ITEMS, usize::try_from(from.abs_diff(to)).unwrap_or(usize::MAX) / step, 1)?;
    Ok(if from <= to { array((from..=to).step_by(step)) } else { array((to..=from).rev().step_by(step)) })
}

/// Strings are read as Go reads a float, which takes more than JSON does: `007`, `+1`, `.5`.
fn to_number(arguments: &Arguments) -> Outcome {
    match arguments.get(0) {
        Value::Null => Ok(0.into()),
        Value::Bool(flag) => Ok(i64::from(*flag).into()),
        Value::Number(_) => Ok(arguments.get(0).clone()),
        Value::String(text) => match (text.parse::<i128>(), text.parse::<f64>()) {
            (Ok(integer), _) => Ok(integer.into()),
            (_, Ok(float)) if float.is_finite() => Ok(float.into()),
            _ => Err(Failure::Undefined),
        },
        _ => Err(Failure::Undefined),
    }
}
