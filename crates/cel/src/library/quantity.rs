//! Resource quantities (`Quantity`, k8s.io/apiserver/pkg/cel/library/quantity.go).

use std::cmp::Ordering;

use podfate_data::{Quantity, QuantityFormat};

use super::{Cost, Function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome, fail};
use crate::value::Opaque;

const TEST: &str = "Quantity.(Quantity) bool";
const SUM: &str = "Quantity.(Quantity) Quantity; Quantity.(int) Quantity";

pub const FUNCTIONS: &[Function] = &[
    pure("quantity", "(string) Quantity", given!([Val::Str(text)] => Opaque::Quantity(Amount::parse(text)?).into()))
        .costing(Cost::Passes(1))
        .since(28),
    pure("isQuantity", "(string) bool", given!([Val::Str(text)] => text.parse::<Quantity>().is_ok().into()))
        .costing(Cost::Passes(1))
        .since(28),
    pure("sign", "(Quantity) int", given!([a] => Val::Int(amount(a)?.nanos.signum() as i64))).since(28),
    pure("isGreaterThan", TEST, |args| Ok(compare(args)?.is_gt().into())).since(28),
    pure("isLessThan", TEST, |args| Ok(compare(args)?.is_lt().into())).since(28),
    pure("compareTo", "Quantity.(Quantity) int", |args| Ok(Val::Int(compare(args)? as i64))).since(28),
    pure("isInteger", "Quantity.() bool", given!([a] => amount(a)?.integer().is_some().into())).since(28),
    pure("asInteger", "Quantity.() int", as_integer).since(28),
    pure("asApproximateFloat", "Quantity.() double", given!([a] => Val::Double(amount(a)?.approximate()))).since(28),
    pure("add", SUM, |args| sum(args, 1)).since(28),
    pure("sub", SUM, |args| sum(args, -1)).since(28),
];

/// A quantity, with those details of Go's representation that affect results: `isInteger` is false for `1000m` and
/// `1.5Gi`.
#[derive(Clone, Copy, Debug)]
pub struct Amount {
    nanos: i128,
    /// The power of ten of its last digit, if Go holds it as a scaled int64 and not as a big decimal.
    scale: Option<i32>,
    /// It came from `add` or `sub`. On the right of `==`, such a quantity is `no such overload` upstream.
    computed: bool,
}

impl PartialEq for Amount {
    fn eq(&self, other: &Amount) -> bool {
        self.nanos == other.nanos && !other.computed
    }
}

/// The scale of a well-formed quantity, if it is written briefly enough for 64 bits.
fn written_scale(text: &str, format: QuantityFormat) -> Option<i32> {
    let unsigned = text.trim_start_matches(['+', '-']).trim_start_matches('0');
    let (number, suffix) = unsigned.split_at(unsigned.find(char::is_alphabetic).unwrap_or(unsigned.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let (whole, fraction) = (i32::try_from(whole.len().max(1)).ok()?, i32::try_from(fraction.len()).ok()?);
    let thousands =
        || "num kMGTPE".find(suffix.replace('K', "k").chars().next().unwrap_or(' ')).map(|at| at as i32 - 3);
    let power = match format {
        QuantityFormat::Binary => return (fraction == 0 && whole + thousands()? * 3 < 15).then_some(0),
        QuantityFormat::Exponent => suffix.get(1..)?.parse().ok()?,
        QuantityFormat::Decimal => thousands()? * 3,
    };
    i32::checked_sub(power, fraction).filter(|scale| *scale >= -9 && whole + fraction <= 18)
}

impl Amount {
    pub fn parse(text: &str) -> Outcome<Amount> {
        let quantity: Quantity = text.parse().map_err(Fail::runtime)?;
        Amount::new(quantity.nanos(), written_scale(text, quantity.format()))
    }

    fn new(nanos: i128, scale: Option<i32>) -> Outcome<Amount> {
        if nanos.unsigned_abs() > 10u128.pow(37) {
            Err(Val::too_large())
        } else {
            Ok(Amount { nanos, scale, computed: false })
        }
    }

    fn integer(self) -> Option<i64> {
        self.scale.filter(|scale| *scale >= 0).and_then(|_| (self.nanos / 1_000_000_000).try_into().ok())
    }

    /// `asApproximateFloat`, which multiplies the digits by a power of ten in floating point.
    fn approximate(self) -> f64 {
        let scale = self.scale.unwrap_or(-9).min(28);
        (self.nanos / 10i128.pow((scale + 9) as u32)) as f64 * 10f64.powi(scale)
    }
}

fn amount(value: &Val) -> Outcome<Amount> {
    if let Some(Opaque::Quantity(amount)) = value.as_opaque() { Ok(*amount) } else { Err(Fail::NoOverload) }
}

/// Whether `a == b` is an error rather than false.
pub fn refuses_comparison(a: &Val, b: &Val) -> bool {
    amount(a).is_ok() && !matches!(b, Val::Null) && !amount(b).is_ok_and(|b| !b.computed)
}

fn compare(args: &[Val]) -> Outcome<Ordering> {
    let [a, b] = args else { return Err(Fail::NoOverload) };
    Ok(amount(a)?.nanos.cmp(&amount(b)?.nanos))
}

fn as_integer(args: &[Val]) -> Outcome {
    let [value] = args else { return Err(Fail::NoOverload) };
    amount(value)?.integer().map_or_else(|| fail("cannot convert value to integer"), |whole| Ok(Val::Int(whole)))
}

fn sum(args: &[Val], sign: i128) -> Outcome {
    let (a, b) = match args {
        [a, Val::Int(whole)] => (amount(a)?, Amount::new(i128::from(*whole) * 1_000_000_000, Some(0))?),
        [a, b] => (amount(a)?, amount(b)?),
        _ => return Err(Fail::NoOverload),
    };
    let scale = a.scale.zip(b.scale).map(|(first, second)| match (a.nanos, b.nanos) {
        (_, 0) => first,
        (0, _) => second,
        _ => first.min(second),
    });
    Ok(Opaque::Quantity(Amount { computed: true, ..Amount::new(a.nanos + sign * b.nanos, scale)? }).into())
}
