//! Functions of numbers. Kyverno's also take quantities and durations.

use podfate_data::time::parse_duration;
use podfate_data::{Quantity, Value};

use super::{ANY, ARRAY, Call, Found, Function, NUMBER, Type};
use crate::Error;
use crate::go::{duration, float, number};

const BILLION: i128 = 1_000_000_000;

pub(super) const FUNCTIONS: &[Function] = &[
    ("abs", &[NUMBER], |call| Ok(number(call.number(0).abs()))),
    ("add", &[ANY, ANY], |call| add(call, call.value(0), call.value(1))),
    ("avg", &[&[Type::Numbers]], |call| {
        let items = call.value(0).items();
        Ok(number(items.iter().filter_map(float).sum::<f64>() / items.len() as f64))
    }),
    ("ceil", &[NUMBER], |call| Ok(number(call.number(0).ceil()))),
    ("divide", &[ANY, ANY], divide),
    ("floor", &[NUMBER], |call| Ok(number(call.number(0).floor()))),
    ("modulo", &[ANY, ANY], modulo),
    ("multiply", &[ANY, ANY], multiply),
    ("round", &[NUMBER, NUMBER], |call| match call.number(1) {
        places if places.fract() != 0.0 => Err(call.error("Non-integer argument(s) passed for round off")),
        places if places < 0.0 => Err(call.error("argument is out of bounds")),
        places => Ok(number((call.number(0) * 10_f64.powf(places)).round() / 10_f64.powf(places))),
    }),
    ("subtract", &[ANY, ANY], subtract),
    ("sum", &[ARRAY], |call| {
        let (first, rest) = (call.value(0).items().split_first())
            .ok_or_else(|| call.error("at least one element in the array is required"))?;
        rest.iter().try_fold(first.clone(), |sum, item| add(call, &sum, item))
    }),
    ("to_number", &[ANY], |call| {
        Ok(float(call.value(0)).or_else(|| call.str(0).parse().ok()).map(number).unwrap_or_default())
    }),
];

/// Text is a quantity if it can be, so `5m` is five thousandths and not five minutes.
#[derive(Clone, Copy)]
enum Operand {
    Number(f64),
    Quantity(Quantity),
    Duration(i64),
}

fn operand(call: &Call, value: &Value) -> Result<Operand, Error> {
    (float(value).map(Operand::Number))
        .or_else(|| value.str().parse().ok().map(Operand::Quantity))
        .or_else(|| parse_duration(value.str()).ok().map(Operand::Duration))
        .ok_or_else(|| call.error("invalid operand"))
}

fn operands(call: &Call) -> Result<(Operand, Operand), Error> {
    Ok((operand(call, call.value(0))?, operand(call, call.value(1))?))
}

fn mismatch(call: &Call) -> Found {
    Err(call.error("Types mismatch"))
}

fn add(call: &Call, left: &Value, right: &Value) -> Found {
    match (operand(call, left)?, operand(call, right)?) {
        (Operand::Number(a), Operand::Number(b)) => Ok(number(a + b)),
        (Operand::Quantity(a), Operand::Quantity(b)) => Ok((a + b).into()),
        (Operand::Duration(a), Operand::Duration(b)) => Ok(duration(a.wrapping_add(b)).into()),
        _ => mismatch(call),
    }
}

fn subtract(call: &mut Call) -> Found {
    match operands(call)? {
        (Operand::Number(a), Operand::Number(b)) => Ok(number(a - b)),
        (Operand::Quantity(a), Operand::Quantity(b)) => Ok((a - b).into()),
        (Operand::Duration(a), Operand::Duration(b)) => Ok(duration(a.wrapping_sub(b)).into()),
        _ => mismatch(call),
    }
}

fn multiply(call: &mut Call) -> Found {
    match operands(call)? {
        (Operand::Number(a), Operand::Number(b)) => Ok(number(a * b)),
        (Operand::Quantity(amount), Operand::Number(factor)) | (Operand::Number(factor), Operand::Quantity(amount)) => {
            let product = billionths(factor).and_then(|factor| amount.nanos().checked_mul(factor));
            quantity(call, amount, product.map(|product| product / BILLION))
        }
        (Operand::Duration(nanos), Operand::Number(factor)) | (Operand::Number(factor), Operand::Duration(nanos)) => {
            Ok(duration((nanos as f64 / 1e9 * factor * 1e9) as i64).into())
        }
        _ => mismatch(call),
    }
}

fn divide(call: &mut Call) -> Found {
    match checked_division(call)? {
        (Operand::Number(a), Operand::Number(b)) => Ok(number(a / b)),
        (Operand::Quantity(a), Operand::Quantity(b)) => Ok(number(a.nanos() as f64 / b.nanos() as f64)),
        (Operand::Duration(a), Operand::Duration(b)) => Ok(number(a as f64 / b as f64)),
        (Operand::Duration(nanos), Operand::Number(divisor)) => {
            Ok(duration((nanos as f64 / 1e9 / divisor * 1e9) as i64).into())
        }
        (Operand::Quantity(amount), Operand::Number(divisor)) => {
            // The quotient is cut to as many decimal places as the more precise operand is written with.
            let places = decimal_places(call.str(0)).max(decimal_places(&divisor.to_string()));
            let unit = 10_i128.pow(9 - places.min(9));
            let quotient = || amount.nanos().checked_mul(BILLION)?.checked_div(billionths(divisor)?);
            quantity(call, amount, quotient().map(|nanos| nanos / unit * unit))
        }
        _ => mismatch(call),
    }
}

fn modulo(call: &mut Call) -> Found {
    match checked_division(call)? {
        (Operand::Number(a), Operand::Number(b)) if a.fract() == 0.0 && b.fract() == 0.0 => Ok(number(a % b)),
        (Operand::Quantity(a), Operand::Quantity(b)) if a.nanos() % BILLION == 0 && b.nanos() % BILLION == 0 => {
            quantity(call, a, a.nanos().checked_rem(b.nanos()))
        }
        (Operand::Duration(a), Operand::Duration(b)) => Ok(duration(a.checked_rem(b).unwrap_or_default()).into()),
        (Operand::Number(_), Operand::Number(_)) | (Operand::Quantity(_), Operand::Quantity(_)) => {
            Err(call.error("Non-integer argument(s) passed for modulo"))
        }
        _ => mismatch(call),
    }
}

fn checked_division(call: &Call) -> Result<(Operand, Operand), Error> {
    let (dividend, divisor) = operands(call)?;
    let is_zero = match divisor {
        Operand::Number(number) => number == 0.0,
        Operand::Quantity(amount) => amount.is_zero(),
        Operand::Duration(nanos) => nanos == 0,
    };
    if is_zero { Err(call.error("Zero divisor passed")) } else { Ok((dividend, divisor)) }
}

fn billionths(number: f64) -> Option<i128> {
    number.to_string().parse().ok().map(Quantity::nanos)
}

fn decimal_places(quantity: &str) -> u32 {
    let fraction = quantity.split_once('.').map_or(0, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count());
    let suffix = quantity.chars().next_back().and_then(|suffix| "mun".find(suffix)).map_or(0, |index| 3 * (index + 1));
    (fraction + suffix).min(9) as u32
}

/// An amount with the suffixes of `like`.
fn quantity(call: &Call, like: Quantity, nanos: Option<i128>) -> Found {
    let nanos = nanos.ok_or_else(|| call.unknown("gives an amount too large for podfate"))?;
    Ok(Quantity::from_nanos(nanos, like.format()).into())
}
