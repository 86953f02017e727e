//! The errors of validation, as the API server words them (`kubeOpenAPIResultToFieldErrors`,
//! k8s.io/apiextensions-apiserver/pkg/apiserver/validation/validation.go) and in plain words.

use std::fmt::Display;

use podfate_data::go::Quoted;
use podfate_data::{Cause, Pointer, ServerVersion, Value};

use crate::Served;

/// The outcome of validation.
#[derive(Default, Debug)]
pub struct Validated {
    /// Why the API server refuses the object; none if it does not.
    pub faults: Vec<Fault>,
    /// The API server's warnings.
    pub warnings: Vec<String>,
    /// What podfate could not check.
    pub gaps: Vec<Gap>,
}

/// One thing that is wrong.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The entry of `details.causes` that the API server sends.
    pub cause: Cause,
    /// The value's place.
    pub pointer: Pointer,
    /// A plain sentence that names the field; none for a cause that only follows from the others.
    pub message: Option<String>,
}

/// A check that the API server makes and podfate cannot.
#[derive(Clone, Debug)]
pub struct Gap {
    /// The value's place.
    pub pointer: Pointer,
    /// Why not.
    pub why: String,
}

/// The types of field errors, which upstream calls `ErrorType`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Invalid,
    WrongType,
    Required,
    Unsupported,
    Forbidden,
    Duplicate,
    TooLong,
    TooMany,
    Internal,
}

impl Class {
    /// The `reason` of the status cause, and the start of its message.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Class::Invalid => ("FieldValueInvalid", "Invalid value"),
            Class::WrongType => ("FieldValueTypeInvalid", "Invalid value"),
            Class::Required => ("FieldValueRequired", "Required value"),
            Class::Unsupported => ("FieldValueNotSupported", "Unsupported value"),
            Class::Forbidden => ("FieldValueForbidden", "Forbidden"),
            Class::Duplicate => ("FieldValueDuplicate", "Duplicate value"),
            Class::TooLong => ("FieldValueTooLong", "Too long"),
            Class::TooMany => ("FieldValueTooMany", "Too many"),
            Class::Internal => ("InternalError", "Internal error"),
        }
    }
}

/// A field's path in the API server's message, and its true location.
#[derive(Clone)]
pub struct At(pub String, pub Pointer);

pub struct Report<'a> {
    pub served: Served<'a>,
    pub found: Validated,
    /// How many checks the value passed. Of alternatives that all fail, the one with the most is reported.
    pub progress: usize,
}

impl<'a> Report<'a> {
    pub fn new(served: Served<'a>) -> Report<'a> {
        Report { served, found: Validated::default(), progress: 0 }
    }

    pub fn release(&self) -> &'a ServerVersion {
        self.served.release
    }

    /// `plain` is the rest of a sentence that starts with the field's name.
    pub fn fail(&mut self, at: At, class: Class, value: Option<&Value>, detail: &str, plain: impl Display) {
        let fault = self.fault(at, class, value, detail, plain);
        self.found.faults.push(fault);
    }

    pub fn fault(&self, at: At, class: Class, value: Option<&Value>, detail: &str, plain: impl Display) -> Fault {
        let (At(field, pointer), (reason, opening)) = (at, class.words());
        let value = value.map(|value| printed(value, self.release())).unwrap_or_default();
        let parts: Vec<_> = [opening, &value, detail].into_iter().filter(|part| !part.is_empty()).collect();
        let field = if field.is_empty() { "<nil>".into() } else { field };
        let subject = if pointer.as_str().is_empty() { "the object".into() } else { pointer.to_field_path() };
        let cause = Cause { reason: reason.into(), message: parts.join(": "), field };
        Fault { cause, pointer, message: Some(format!("{subject} {plain}")) }
    }

    pub fn cannot_check(&mut self, pointer: Pointer, why: impl Display) {
        self.found.gaps.push(Gap { pointer, why: why.to_string() });
    }

    pub fn absorb(&mut self, other: Report) {
        self.progress += other.progress;
        self.found.faults.extend(other.found.faults);
        self.found.gaps.extend(other.found.gaps);
    }
}

/// A value as the release quotes it: in Go's syntax before 1.34, then as JSON.
pub fn printed(value: &Value, release: &ServerVersion) -> String {
    match value {
        Value::Str(text) => Quoted(text).to_string(),
        Value::Float(number) => go_float(*number),
        _ if release.since(34) => value.to_string(),
        Value::Null => "\"null\"".into(),
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(|item| printed(item, release)).collect();
            format!("[]interface {{}}{{{}}}", items.join(", "))
        }
        Value::Map(map) => {
            let entries =
                map.entries().iter().map(|(key, value)| format!("{}:{}", Quoted(key), printed(value, release)));
            format!("map[string]interface {{}}{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Value::Bool(_) | Value::Int(_) => value.to_string(),
    }
}

/// As Go's `%v`.
pub fn go_float(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}
