//! The parts of an input on which an answer can depend.

use podfate_data::Value;

use crate::document::{from_json, object};

/// Longer paths count as reading all below this depth, which bounds recursion.
const MAX_DEPTH: usize = 16;

/// What is read of a value. The default is no more than whether it exists, and what it is if it is a scalar.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    is_whole: bool,
    /// They are few, and mostly differ in length, so a scan is quickest.
    fields: Vec<(String, Footprint)>,
    /// What is read of every item or field, under a key that is computed or iterated over.
    each: Option<Box<Footprint>>,
}

static WHOLE: Footprint = Footprint { is_whole: true, fields: Vec::new(), each: None };

impl Footprint {
    /// Adds what lies at `path`, in which `None` stands for any key: all of it, or else its existence.
    pub(crate) fn add<'a>(&mut self, mut path: impl Iterator<Item = Option<&'a str>>, is_whole: bool) {
        let end = path.by_ref().take(MAX_DEPTH).fold(self, |outer, key| match key {
            Some(key) => outer.entry(key),
            None => outer.each.get_or_insert_default(),
        });
        end.is_whole |= is_whole || path.next().is_some();
    }

    fn entry(&mut self, key: &str) -> &mut Footprint {
        let position = self.fields.iter().position(|(name, _)| name == key).unwrap_or_else(|| {
            self.fields.push((key.into(), Footprint::default()));
            self.fields.len() - 1
        });
        &mut self.fields[position].1
    }

    /// What is read of one field.
    pub fn below(&self, key: &str) -> Footprint {
        self.field(key).cloned().unwrap_or_default()
    }

    fn field(&self, key: &str) -> Option<&Footprint> {
        let named = self.fields.iter().find(|(name, _)| name == key).map(|(_, inner)| inner);
        match (named, self.each.as_deref()) {
            _ if self.is_whole => Some(&WHOLE),
            (Some(_), Some(each)) if *each != Footprint::default() => Some(&WHOLE),
            (named, each) => named.or(each),
        }
    }

    /// The fields of a map that are read, each with what is read of it.
    fn fields_of<'a>(&'a self, map: &'a Value) -> impl Iterator<Item = (&'a str, &'a Value, &'a Footprint)> {
        map.entries().iter().filter_map(|(key, value)| Some((key.as_str(), value, self.field(key)?)))
    }

    /// Whether `a` and `b` agree in everything that is read, and so get the same answer.
    pub fn confuses(&self, a: &Value, b: &Value) -> bool {
        match (a, b) {
            _ if self.is_whole || a.shares_storage(b) => a == b,
            (Value::Map(_), Value::Map(_)) => {
                let is_matched =
                    |(key, a, inner): (&str, &Value, &Footprint)| b.get(key).is_some_and(|b| inner.confuses(a, b));
                self.fields_of(a).count() == self.fields_of(b).count() && self.fields_of(a).all(is_matched)
            }
            (Value::List(a), Value::List(b)) => self
                .each
                .as_ref()
                .is_none_or(|each| a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| each.confuses(a, b))),
            _ => a == b,
        }
    }

    /// Converts the parts of `value` that are read, for the interpreter.
    pub(crate) fn convert(&self, value: &Value) -> regorus::Value {
        match value {
            Value::Map(_) if !self.is_whole => {
                object(self.fields_of(value).map(|(key, value, inner)| (key.into(), inner.convert(value))))
            }
            Value::List(items) if !self.is_whole => {
                let each = self.each.iter().flat_map(|each| items.iter().map(|item| each.convert(item)));
                each.collect::<Vec<_>>().into()
            }
            _ => from_json(value),
        }
    }
}
