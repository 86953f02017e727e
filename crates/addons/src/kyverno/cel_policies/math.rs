//! `math.*`: cel-go's library (github.com/google/cel-go/ext), and Kyverno's rounding to decimal places.

use podfate_cel::{Error, Val};

use super::library::{Answer, failure};

const EXTREME: &str = "(list(A)) A; (int) int; (uint) uint; (double) double; (A, A) A; (int, double) dyn; \
    (double, int) dyn; (A, A, A) A; (A, A, A, A) A; (A, A, A, A, A) A; (A, A, A, A, A, A) A";
const SIGNED: &str = "(int) int; (uint) uint; (double) double";
const ROUNDING: &str = "(double) double";
const TEST: &str = "(double) bool";
const BITS: &str = "(int, int) int; (uint, uint) uint";
const SHIFT: &str = "(int, int) int; (uint, int) uint";

pub(super) const FUNCTIONS: &[(&str, &str)] = &[
    ("math.abs", SIGNED),
    ("math.bitAnd", BITS),
    ("math.bitNot", "(int) int; (uint) uint"),
    ("math.bitOr", BITS),
    ("math.bitShiftLeft", SHIFT),
    ("math.bitShiftRight", SHIFT),
    ("math.bitXor", BITS),
    ("math.ceil", ROUNDING),
    ("math.floor", ROUNDING),
    ("math.greatest", EXTREME),
    ("math.isFinite", TEST),
    ("math.isInf", TEST),
    ("math.isNaN", TEST),
    ("math.least", EXTREME),
    ("math.round", "(double) double; (double, int) double"),
    ("math.sign", SIGNED),
    ("math.sqrt", "(int) double; (uint) double; (double) double"),
    ("math.trunc", ROUNDING),
];

pub(super) fn call(name: &str, args: &[Val]) -> Option<Answer> {
    Some(Ok(match (name.strip_prefix("math.")?, args) {
        (bits, _) if bits.starts_with("bit") => return Some(Err(Error::Unknown(format!("{name}() is not modelled")))),
        ("greatest" | "least", [Val::List(list)]) if list.is_empty() => {
            return Some(Err(failure(format!("{name}() argument must not be empty"))));
        }
        ("greatest" | "least", [Val::List(list)]) => return call(name, &list.iter().collect::<Vec<_>>()),
        (extreme @ ("greatest" | "least"), _) => {
            let sign = if extreme == "least" { 1.0 } else { -1.0 };
            let keyed = args.iter().map(|value| Some((float(value)? * sign, value))).collect::<Option<Vec<_>>>()?;
            keyed.into_iter().min_by(|(a, _), (b, _)| a.total_cmp(b))?.1.clone()
        }
        ("abs", [Val::Int(number)]) => {
            return Some(number.checked_abs().map(Val::Int).ok_or_else(|| failure("integer overflow")));
        }
        ("abs", [Val::Uint(number)]) => Val::Uint(*number),
        ("abs", [Val::Double(number)]) => Val::Double(number.abs()),
        ("sign", [Val::Int(number)]) => Val::Int(number.signum()),
        ("sign", [Val::Uint(number)]) => Val::Uint((*number).min(1)),
        ("sign", [Val::Double(number)]) => Val::Double(if *number == 0.0 { 0.0 } else { number.signum() }),
        ("ceil", [Val::Double(number)]) => Val::Double(number.ceil()),
        ("floor", [Val::Double(number)]) => Val::Double(number.floor()),
        ("trunc", [Val::Double(number)]) => Val::Double(number.trunc()),
        ("round", [Val::Double(number)]) => Val::Double(number.round()),
        ("round", [Val::Double(number), Val::Int(places)]) => {
            let shift = 10_f64.powf(*places as f64);
            Val::Double((number * shift).round() / shift)
        }
        ("sqrt", [number]) => Val::Double(float(number)?.sqrt()),
        ("isFinite", [Val::Double(number)]) => number.is_finite().into(),
        ("isInf", [Val::Double(number)]) => number.is_infinite().into(),
        ("isNaN", [Val::Double(number)]) => number.is_nan().into(),
        _ => return None,
    }))
}

fn float(value: &Val) -> Option<f64> {
    match value {
        Val::Int(number) => Some(*number as f64),
        Val::Uint(number) => Some(*number as f64),
        Val::Double(number) => Some(*number),
        _ => None,
    }
}
