//! Values on their way into and out of the interpreter.

use std::mem::discriminant;
use std::sync::{Arc, OnceLock};

use podfate_data::{Map, Value};
use regorus::Value as Rego;

use crate::order::Ordered;

/// Shared structure lets a short policy build a value far too large to walk.
const MAX_NODES: usize = 1 << 22;
const MAX_DEPTH: usize = 200;
pub(crate) const TOO_LARGE: &str = "a value grows too large";

/// A `data` document. Its clones share the interpreter's form of it, which is made when that is first needed.
#[derive(Clone, Debug)]
pub struct Document {
    json: Value,
    converted: Arc<OnceLock<Rego>>,
}

impl Document {
    pub(crate) fn json(&self) -> &Value {
        &self.json
    }

    pub(crate) fn converted(&self) -> Rego {
        self.converted.get_or_init(|| from_json(&self.json)).clone()
    }
}

impl From<Value> for Document {
    fn from(json: Value) -> Document {
        Document { json, converted: Arc::default() }
    }
}

pub(crate) fn object(fields: impl Iterator<Item = (Rego, Rego)>) -> Rego {
    Rego::Object(regorus::Rc::new(fields.collect()))
}

pub(crate) fn from_json(value: &Value) -> Rego {
    match value {
        Value::Null => Rego::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Str(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(from_json).collect::<Vec<_>>().into(),
        Value::Map(map) => object(map.entries().iter().map(|(key, value)| (key.as_str().into(), from_json(value)))),
    }
}

/// A number's value as an integer, or else as a float. A float stays one though it is whole, since it rounds in sums.
pub(crate) fn of_number(value: &Rego) -> Option<Result<i128, f64>> {
    let (number, float) = (value.as_number().ok()?, Rego::from(0.5));
    let is_float = discriminant(number) == discriminant(float.as_number().ok()?);
    if is_float { number.as_f64().map(Err) } else { number.as_i128().map(Ok) }
}

/// Sets become lists, and a key that is no string becomes its JSON text.
pub(crate) fn to_json(value: &Rego) -> Result<Value, &'static str> {
    Ok(convert(&Ordered::new(value)?))
}

fn convert(value: &Ordered) -> Value {
    let key = |key: &Ordered| match key {
        Ordered::Scalar(Rego::String(text)) => text.to_string(),
        other => serde_json::to_string(&convert(other)).unwrap_or_default(),
    };
    match value {
        Ordered::Scalar(Rego::Bool(flag)) => Value::Bool(*flag),
        Ordered::Scalar(Rego::Number(number)) => number.as_i64().map(Value::Int).unwrap_or_else(|| {
            let nearest = number.format_decimal().parse().ok().filter(|float: &f64| float.is_finite());
            Value::Float(nearest.unwrap_or(f64::MAX))
        }),
        Ordered::Scalar(Rego::String(text)) => text.as_ref().into(),
        Ordered::Scalar(_) => Value::Null,
        Ordered::Array(items) | Ordered::Set(items) => items.iter().map(convert).collect(),
        Ordered::Object(fields) => {
            fields.iter().map(|(name, value)| (key(name), convert(value))).collect::<Map>().into()
        }
    }
}

/// Whether a value is small and shallow enough to be written out by recursion.
pub(crate) fn check_size(value: &Rego) -> Result<(), &'static str> {
    fn fits(value: &Rego, depth: usize, budget: &mut usize) -> bool {
        let cost = if let Rego::String(text) = value { 1 + text.len() / 16 } else { 1 };
        *budget = budget.saturating_sub(cost);
        if *budget == 0 || depth > MAX_DEPTH {
            return false;
        }
        let mut inner = |value| fits(value, depth + 1, budget);
        match value {
            Rego::Array(items) => items.iter().all(inner),
            Rego::Set(items) => items.iter().all(inner),
            Rego::Object(fields) => fields.iter().all(|(key, value)| inner(key) && inner(value)),
            _ => true,
        }
    }
    if fits(value, 0, &mut { MAX_NODES }) { Ok(()) } else { Err(TOO_LARGE) }
}
