//! What a scalar means to Kubernetes, which reads YAML 1.1 and turns it into JSON.

use base64::Engine;
use podfate_data::{Text, Value};

/// The value of a scalar; `plain` says that it was written without quotes.
pub(crate) fn resolve(text: &str, plain: bool, tag: Option<&str>) -> Result<Value, String> {
    match tag {
        Some("binary") => {
            let packed: String = text.split_whitespace().collect();
            let bytes =
                base64::prelude::BASE64_STANDARD.decode(packed).map_err(|_| "!!binary holds no valid base64")?;
            Ok(String::from_utf8_lossy(&bytes).as_ref().into())
        }
        Some(tag @ ("int" | "float" | "bool" | "null")) => match (tag, resolve_plain(text)?) {
            ("int" | "float", value @ Value::Int(_))
            | ("float", value @ Value::Float(_))
            | ("bool", value @ Value::Bool(_))
            | ("null", value @ Value::Null) => Ok(value),
            _ => Err(format!("the value is no !!{tag}")),
        },
        None if plain => resolve_plain(text),
        _ => Ok(text.into()),
    }
}

/// The value of a word that is no string.
#[inline]
pub(crate) fn keyword(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Some(false.into()),
        _ => None,
    }
}

pub(crate) fn resolve_plain(text: &str) -> Result<Value, String> {
    Ok(match text {
        ".nan" | ".NaN" | ".NAN" => return Err(not_json(text)),
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) => {
            keyword(text).unwrap_or_else(|| text.into())
        }
        _ if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") => return Err(not_json(text)),
        _ => number(text).unwrap_or_else(|| text.into()),
    })
}

fn not_json(text: &str) -> String {
    format!("{text} is a number that JSON cannot hold; quote it to make it a string")
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn number(text: &str) -> Option<Value> {
    // Quantities are the commonest values that start like a number.
    if text.ends_with(['i', 'm']) {
        return None;
    }
    if text.contains('_') && !text.starts_with('.') {
        return number(&text.replace('_', ""));
    }
    let digits = unsigned(text);
    let (radix, magnitude) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'o' | b'O', ..] => (8, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    if !magnitude.starts_with(['+', '-'])
        && let Ok(magnitude) = u64::from_str_radix(magnitude, radix)
    {
        let signed = if text.starts_with('-') { -i128::from(magnitude) } else { magnitude.into() };
        return Some(i64::try_from(signed).map_or(Value::Float(signed as f64), Value::Int));
    }
    let float = text.parse::<f64>().ok().filter(|float| float.is_finite())?;
    // On its way through JSON, `2.0` becomes `2`.
    let whole = float.fract() == 0.0 && float.abs() < i64::MAX as f64;
    Some(if whole { Value::Int(float as i64) } else { Value::Float(float) })
}

/// The text that a value has as a map's key.
pub(crate) fn key(value: &Value) -> Option<Text> {
    match value {
        Value::Str(text) => Some(text.clone()),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => Some(value.to_string().into()),
        _ => None,
    }
}
