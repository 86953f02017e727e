//! Conversions between types, which each type implements (`String.ConvertToType`, cel-go/common/types/string.go, and
//! its like).

use podfate_data::Text;

use podfate_data::time::{SECOND, Timestamp};

use super::time::{self, shifted};
use super::{Cost, Function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome, fail};

const TO_INT: &str = "(int) int; (uint) int; (double) int; (string) int; (timestamp) int; (duration) int";

pub const FUNCTIONS: &[Function] = &[
    pure("dyn", "(A) dyn", given!([value] => value.clone())),
    pure("type", "(A) type", given!([value] => Val::Type(value.type_name().into()))),
    pure("bool", "(bool) bool; (string) bool", to_bool),
    pure("int", TO_INT, to_int),
    pure("uint", "(uint) uint; (int) uint; (double) uint; (string) uint", to_uint),
    pure("double", "(double) double; (int) double; (uint) double; (string) double", to_double),
    pure("string", "(ORDERED) string", given!([value] => Val::Str(text_of(value)?))),
    pure("bytes", "(bytes) bytes; (string) bytes", to_bytes).costing(Cost::Scan),
    pure("duration", "(duration) duration; (string) duration", to_duration),
    pure("timestamp", "(timestamp) timestamp; (string) timestamp; (int) timestamp", to_timestamp),
];

/// 2^63.
const INT_RANGE: f64 = 9_223_372_036_854_775_808.0;

fn parsed(value: Option<Val>, target: &str) -> Outcome {
    value.map_or_else(|| fail(format_args!("type conversion error from 'string' to '{target}'")), Ok)
}

fn to_bool(args: &[Val]) -> Outcome {
    match args {
        [Val::Bool(flag)] => Ok(Val::Bool(*flag)),
        [Val::Str(text)] => match text.as_str() {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(Val::Bool(true)),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(Val::Bool(false)),
            _ => parsed(None, "bool"),
        },
        _ => Err(Fail::NoOverload),
    }
}

fn to_int(args: &[Val]) -> Outcome {
    let number = match args {
        [Val::Int(number) | Val::Duration(number)] => Some(*number),
        [Val::Uint(number)] => i64::try_from(*number).ok(),
        [Val::Double(number)] => (number.abs() < INT_RANGE).then_some(*number as i64),
        [Val::Timestamp(time)] => Some(time.seconds()),
        [Val::Str(text)] => return parsed(text.parse().ok().map(Val::Int), "int"),
        _ => return Err(Fail::NoOverload),
    };
    number.map_or_else(|| fail("integer overflow"), |number| Ok(Val::Int(number)))
}

fn to_uint(args: &[Val]) -> Outcome {
    let number = match args {
        [Val::Uint(number)] => Some(*number),
        [Val::Int(number)] => u64::try_from(*number).ok(),
        [Val::Double(number)] => (0.0..INT_RANGE * 2.0).contains(number).then_some(*number as u64),
        [Val::Str(text)] => return parsed(text.parse().ok().filter(|_| !text.starts_with('+')).map(Val::Uint), "uint"),
        _ => return Err(Fail::NoOverload),
    };
    number.map_or_else(|| fail("unsigned integer overflow"), |number| Ok(Val::Uint(number)))
}

fn to_double(args: &[Val]) -> Outcome {
    match args {
        [Val::Str(text)] if text.contains(['x', 'X']) && text.contains(['p', 'P']) && text.contains('0') => {
            Err(Fail::unknown("podfate cannot read hexadecimal floating-point numbers"))
        }
        [Val::Str(text)] => {
            let in_range = |number: &f64| number.is_finite() || !text.contains(|c: char| c.is_ascii_digit());
            parsed(text.parse().ok().filter(in_range).map(Val::Double), "double")
        }
        [number] => number.as_double().map(Val::Double).ok_or(Fail::NoOverload),
        _ => Err(Fail::NoOverload),
    }
}

fn to_bytes(args: &[Val]) -> Outcome {
    match args {
        [Val::Bytes(bytes)] => Ok(Val::Bytes(bytes.clone())),
        [Val::Str(text)] => Ok(Val::Bytes(text.as_bytes().into())),
        _ => Err(Fail::NoOverload),
    }
}

fn to_duration(args: &[Val]) -> Outcome {
    match args {
        [Val::Duration(span)] => Ok(Val::Duration(*span)),
        [Val::Str(text)] => parsed(Val::duration(text), "google.protobuf.Duration"),
        _ => Err(Fail::NoOverload),
    }
}

fn to_timestamp(args: &[Val]) -> Outcome {
    match args {
        [Val::Timestamp(time)] => Ok(Val::Timestamp(*time)),
        [Val::Int(seconds)] => shifted(Timestamp::EPOCH, i128::from(*seconds) * SECOND),
        [Val::Str(text)] => {
            Timestamp::parse(text).map_or_else(|| parsed(None, "google.protobuf.Timestamp"), |time| shifted(time, 0))
        }
        _ => Err(Fail::NoOverload),
    }
}

/// What `string()` gives.
pub fn text_of(value: &Val) -> Outcome<Text> {
    Ok(match value {
        Val::Str(text) => text.clone(),
        Val::Bool(flag) => flag.to_string().into(),
        Val::Int(number) => number.to_string().into(),
        Val::Uint(number) => number.to_string().into(),
        Val::Double(number) => double_text(*number).into(),
        Val::Duration(nanos) => format!("{}s", time::seconds(*nanos)).into(),
        Val::Timestamp(time) => time.to_string().into(),
        Val::Bytes(bytes) => match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => return fail("invalid UTF-8 in bytes, cannot convert to string"),
        },
        _ => return Err(Fail::NoOverload),
    })
}

/// Go's `%g`.
fn double_text(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => number.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None if number.is_nan() => "NaN".into(),
        None => if number > 0.0 { "+Inf" } else { "-Inf" }.into(),
    }
}
