//! Field errors in the words of Kueue's webhooks (`Error`, k8s.io/apimachinery/pkg/util/validation/field).

use std::fmt::{Display, Write};

use podfate_data::go::Quoted;
use podfate_data::{Pointer, ServerVersion, Value};
use podfate_registry::names::Syntax;

pub(super) struct Fault {
    pub(super) path: Pointer,
    /// What follows the field's name.
    text: String,
}

impl Fault {
    pub(super) fn new(path: impl Into<Pointer>, text: impl Into<String>) -> Fault {
        Fault { path: path.into(), text: text.into() }
    }

    pub(super) fn invalid(path: impl Into<Pointer>, value: impl Into<Value>, why: impl Display) -> Fault {
        Fault::new(path, format!("Invalid value: {}: {why}", printed(&value.into())))
    }

    pub(super) fn forbidden(path: impl Into<Pointer>, why: impl Display) -> Fault {
        Fault::new(path, format!("Forbidden: {why}"))
    }

    pub(super) fn required(path: impl Into<Pointer>, why: impl Display) -> Fault {
        Fault::new(path, format!("Required value: {why}"))
    }

    pub(super) fn duplicate(path: impl Into<Pointer>, value: &Value) -> Fault {
        Fault::new(path, format!("Duplicate value: {}", printed(value)))
    }

    /// The fault if a field has changed. An absent string is an empty one.
    pub(super) fn immutable(path: impl Into<Pointer>, new: &Value, old: &Value) -> Option<Fault> {
        let is_same = new == old || new.is_empty() && old.is_empty();
        let shown = if new.is_null() && old.as_str().is_some() { "".into() } else { new.clone() };
        (!is_same).then(|| Fault::invalid(path, shown, "field is immutable"))
    }

    /// The fault if `value` is given, and lacks the syntax.
    pub(super) fn syntax(
        path: impl Into<Pointer>,
        value: &Value,
        syntax: Syntax,
        release: &ServerVersion,
    ) -> Option<Fault> {
        let faults = syntax.faults(value.as_str()?, release);
        (!faults.is_empty()).then(|| Fault::invalid(path, value, faults.join(",")))
    }

    pub(super) fn at(self, path: Pointer) -> Fault {
        Fault { path, ..self }
    }

    /// As its `Display`, but without the example and the regular expression of a syntax.
    pub(super) fn plain(&self) -> String {
        let text = self.to_string();
        text.split(" (e.g. '").next().unwrap_or_default().to_owned()
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: {}", field_name(&self.path), self.text)
    }
}

/// A path as Kueue writes it: `metadata.labels[kueue.x-k8s.io/queue-name]`.
pub(super) fn field_name(path: &Pointer) -> String {
    let (mut name, mut is_in_map) = (String::new(), false);
    for token in path.tokens() {
        _ = match is_in_map || token.parse::<usize>().is_ok() {
            true => write!(name, "[{token}]"),
            false => write!(name, "{}{token}", if name.is_empty() { "" } else { "." }),
        };
        is_in_map = matches!(&*token, "labels" | "annotations") || token.ends_with("ReplicaSpecs");
    }
    name
}

fn printed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| Quoted(text).to_string())
}

/// Go's `strconv.Atoi`, with its error.
pub(super) fn integer(text: &str) -> Result<i64, String> {
    text.parse().map_err(|error: std::num::ParseIntError| {
        use std::num::IntErrorKind::{NegOverflow, PosOverflow};
        let why =
            if matches!(error.kind(), PosOverflow | NegOverflow) { "value out of range" } else { "invalid syntax" };
        format!("strconv.Atoi: parsing {}: {why}", Quoted(text))
    })
}
