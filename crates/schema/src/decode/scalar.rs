//! Scalars as Go reads them and writes them back.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use podfate_data::time::Timestamp;
use podfate_data::{Quantity, Value};

use super::mismatch::Fault;
use crate::Shape;

/// Go ignores the spare bits of the last character.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// The value as Go writes it, or `None` if that is how it was given.
pub(super) fn decode(value: &Value, shape: Shape) -> Result<Option<Value>, Fault> {
    let new = match (shape, value) {
        (Shape::Bool, Value::Bool(_))
        | (Shape::String | Shape::IntOrString, Value::Str(_))
        | (Shape::Int64, Value::Int(_))
        | (Shape::Float, Value::Int(_) | Value::Float(_)) => return Ok(None),
        (Shape::Int32 | Shape::IntOrString, Value::Int(number)) => {
            return i32::try_from(*number).map(|_| None).map_err(|_| Fault::Number);
        }
        (Shape::Int32 | Shape::Int64 | Shape::IntOrString, Value::Float(number)) => {
            let whole = Value::Int(whole(*number).ok_or(Fault::Number)?);
            return decode(&whole, shape).map(|_| Some(whole));
        }
        (Shape::Quantity, Value::Str(text)) if Quantity::is_plainly_canonical(text) => return Ok(None),
        (Shape::Quantity, _) => quantity(value)?,
        (Shape::Bytes, Value::Str(text)) => BASE64.encode(bytes(text).map_err(Fault::Base64)?).into(),
        (Shape::Bytes, Value::List(items)) => {
            let bytes: Option<Vec<u8>> = items.iter().map(|item| item.as_int()?.try_into().ok()).collect();
            BASE64.encode(bytes.ok_or(Fault::WrongType)?).into()
        }
        (Shape::Time | Shape::MicroTime, Value::Str(text)) => time(text, shape)?,
        _ => return Err(Fault::WrongType),
    };
    Ok((new != *value).then_some(new))
}

/// A whole float is accepted as an integer, since kubectl sends `2.0` as `2`.
fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() < i64::MAX as f64).then_some(number as i64)
}

fn quantity(value: &Value) -> Result<Value, Fault> {
    let stored = match value {
        Value::Str(text) => Quantity::stored_text(text.trim_matches(' ')),
        Value::Int(number) => Quantity::stored_text(&number.to_string()),
        Value::Float(number) => Quantity::stored_text(&number_text(*number)),
        _ => Quantity::stored_text(""),
    };
    stored.map(Value::from).map_err(Fault::Quantity)
}

/// A number as Go writes it in JSON.
pub(super) fn number_text(number: f64) -> String {
    match number.abs() {
        1e21.. => format!("{number:e}").replace('e', "e+"),
        size if size < 1e-6 && size != 0.0 => format!("{number:e}"),
        _ => number.to_string(),
    }
}

/// The bytes that base64 text holds, or the offset at which Go gives up.
fn bytes(text: &str) -> Result<Vec<u8>, usize> {
    let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
    let symbols: Vec<u8> = text.bytes().filter(|byte| !is_break(byte)).collect();
    BASE64.decode(&symbols).map_err(|_| {
        let data = symbols.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).count();
        let padding = symbols[data..].iter().take_while(|byte| **byte == b'=').count();
        let bad = match (data % 4, padding) {
            (started, 0) if data == symbols.len() => return text.len().saturating_sub(started),
            (2, 1) if data + 1 == symbols.len() => return text.len(),
            (2, 2..) => data + 2,
            (3, 1..) => data + 1,
            _ => data,
        };
        text.bytes().enumerate().filter(|(_, byte)| !is_break(byte)).nth(bad).map_or(text.len(), |(offset, _)| offset)
    })
}

/// A time is stored in UTC, and the zero time as null (`Time.MarshalJSON` and `MicroTime.MarshalJSON`,
/// k8s.io/apimachinery/pkg/apis/meta/v1/time.go and micro_time.go).
fn time(text: &str, shape: Shape) -> Result<Value, Fault> {
    let decimals =
        text.split_once(['.', ',']).map_or(0, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count());
    let instant = Timestamp::parse(text).filter(|_| shape == Shape::Time || decimals == 6).ok_or(Fault::Time)?;
    let precision = if shape == Shape::Time { 0 } else { 6 };
    let written = format!("{:.precision$}Z", instant.civil(0));
    Ok(if written.starts_with("0001-01-01T00:00:00") { Value::Null } else { written.into() })
}
