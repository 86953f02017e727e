//! Values on their way to the builtins, which take the interpreter's, and out of an evaluation.

use std::collections::BTreeSet;

use podfate_data::{Map, Value};
use regorus::Value as Rego;

use super::Stop;
use super::code::Form;
use super::heap::Heap;
use super::value::{Kind, Val};
use crate::builtins::Builtin;
use crate::document::{object, of_number, to_json};

/// With more than this to convert for one call, the interpreter is quicker.
const MOST_NODES: usize = 1 << 14;
const MOST_DEPTH: usize = 64;

/// How many more values may be converted.
struct Budget(usize);

pub(super) fn call<'a>(builtin: &Builtin, arguments: &[Val<'a>], heap: &'a Heap) -> Result<Val<'a>, Stop> {
    let mut budget = Budget(MOST_NODES);
    let arguments = arguments.iter().map(|argument| budget.lend(*argument, 0)).collect::<Option<_>>();
    match builtin.evaluate(arguments.ok_or(Stop::Declined)?).map_err(|_| Stop::Declined)? {
        Rego::Undefined => Err(Stop::Undefined),
        result => Budget(MOST_NODES).take(&result, heap, 0).ok_or(Stop::Declined),
    }
}

/// As [`to_json`].
pub(super) fn exported(value: Val) -> Option<Value> {
    Budget(MOST_NODES).export(value, 0)
}

/// Undefined for what is no number.
pub(super) fn number(value: Val) -> Rego {
    match value {
        Val::Int(number) => number.into(),
        Val::Float(number) => number.into(),
        Val::Big(number) => (*number).into(),
        _ => Rego::Undefined,
    }
}

impl Budget {
    fn spend(&mut self, text: Option<&str>, depth: usize) -> Option<()> {
        self.0 = self.0.checked_sub(1 + text.map_or(0, str::len) / 64)?;
        (depth <= MOST_DEPTH).then_some(())
    }

    fn lend(&mut self, value: Val, depth: usize) -> Option<Rego> {
        self.spend(value.as_str(), depth)?;
        let mut lend = |part| self.lend(part, depth + 1);
        Some(match value.kind() {
            Kind::Null => Rego::Null,
            Kind::Bool => matches!(value, Val::Bool(true)).into(),
            Kind::Number => number(value),
            Kind::String => value.as_str()?.into(),
            Kind::Array => value.values().map(lend).collect::<Option<Vec<_>>>()?.into(),
            Kind::Set => value.values().map(lend).collect::<Option<BTreeSet<_>>>()?.into(),
            Kind::Object => {
                let fields = value.entries().map(|(key, value)| Some((lend(key)?, lend(value)?)));
                object(fields.collect::<Option<Vec<_>>>()?.into_iter())
            }
        })
    }

    fn take<'a>(&mut self, value: &Rego, heap: &'a Heap, depth: usize) -> Option<Val<'a>> {
        self.spend(None, depth)?;
        let take = |part| self.take(part, heap, depth + 1);
        let (form, parts): (Form, Option<Vec<Val>>) = match value {
            Rego::Undefined => return None,
            Rego::Null => return Some(Val::Null),
            Rego::Bool(flag) => return Some(Val::Bool(*flag)),
            Rego::String(text) => return heap.text(text),
            Rego::Number(_) => {
                return match of_number(value)? {
                    Ok(integer) => i64::try_from(integer).ok().map(Val::Int).or_else(|| heap.big(integer)),
                    Err(float) => Some(Val::Float(float)),
                };
            }
            Rego::Array(items) => (Form::Array, items.iter().map(take).collect()),
            Rego::Set(members) => (Form::Set, members.iter().map(take).collect()),
            Rego::Object(fields) => (Form::Object, fields.iter().flat_map(<[_; 2]>::from).map(take).collect()),
        };
        heap.make(form, &parts?)
    }

    fn export(&mut self, value: Val, depth: usize) -> Option<Value> {
        self.spend(value.as_str(), depth)?;
        let mut export = |part| self.export(part, depth + 1);
        match value.kind() {
            Kind::Null => Some(Value::Null),
            Kind::Bool => Some(matches!(value, Val::Bool(true)).into()),
            Kind::Number => to_json(&number(value)).ok(),
            Kind::String => value.as_str().map(Value::from),
            Kind::Array | Kind::Set => value.values().map(export).collect(),
            Kind::Object => {
                let fields = value.entries().map(|(key, value)| Some((key.as_str()?, export(value)?)));
                fields.collect::<Option<Map>>().map(Value::from)
            }
        }
    }
}
