//! Back to JSON, for patches and apply configurations.

use base64::Engine;
use podfate_data::{Map, Value};

use super::{Dict, Val};
use crate::Error;
use crate::library::convert::text_of;

impl Val {
    /// This value as JSON. Bytes become base64, and times their text.
    pub fn to_json(&self) -> Result<Value, Error> {
        Ok(match self {
            Val::Null => Value::Null,
            Val::Bool(flag) => Value::Bool(*flag),
            Val::Int(number) => Value::Int(*number),
            Val::Uint(number) => i64::try_from(*number).map_or(Value::Float(*number as f64), Value::Int),
            Val::Double(number) if number.fract() == 0.0 && number.abs() < 9e15 => Value::Int(*number as i64),
            Val::Double(number) if number.is_finite() => Value::Float(*number),
            Val::Str(text) => text.into(),
            Val::Bytes(bytes) => base64::engine::general_purpose::STANDARD.encode(bytes).into(),
            Val::Duration(_) | Val::Timestamp(_) => text_of(self)?.into(),
            Val::List(list) => match list.as_json() {
                Some(json) => json,
                None => list.iter().map(|item| item.to_json()).collect::<Result<_, _>>()?,
            },
            Val::Map(map) => map.to_json()?,
            Val::Struct(object) => object.fields.to_json()?,
            Val::Optional(Some(value)) => value.to_json()?,
            Val::Optional(None) => return Err(Error::Runtime("optional.none() dereference".into())),
            Val::Unknown(why) => return Err(Error::Unknown(why.to_string())),
            _ => {
                return Err(Error::Runtime(
                    format!("type conversion error from '{}' to JSON", self.type_name()).into(),
                ));
            }
        })
    }
}

impl Dict {
    fn to_json(&self) -> Result<Value, Error> {
        if let Some(fields) = self.as_json() {
            return Ok(Value::Map(fields.clone()));
        }
        let field = |(key, value): (Val, Val)| match key {
            Val::Str(name) => Ok((name, value.to_json()?)),
            _ => Err(Error::Runtime(format!("map key is of type {}, not string", key.type_name()).into())),
        };
        Ok(self.iter().map(field).collect::<Result<Map, _>>()?.into())
    }
}
