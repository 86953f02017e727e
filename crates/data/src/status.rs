//! The `Status` with which the API server refuses a request (`NewInvalid`, `NewForbidden` and their like,
//! k8s.io/apimachinery/pkg/api/errors/errors.go).

use std::fmt::Display;

use crate::go::{self, Quoted};
use crate::{GroupKind, Resource, Value};

/// A refusal in the API server's own words.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Status {
    /// The HTTP status code.
    pub code: u16,
    /// The machine-readable reason, such as `Forbidden`; may be empty.
    pub reason: String,
    /// The message that clients print.
    pub message: String,
    /// `details.causes`.
    pub causes: Vec<Cause>,
}

/// One entry of `details.causes`.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Cause {
    /// Such as `FieldValueInvalid`; may be empty.
    pub reason: String,
    /// What is wrong, without the field's path.
    pub message: String,
    /// The field's path as the API server writes it; may be empty.
    pub field: String,
}

impl Status {
    /// A status with no causes.
    pub fn new(code: u16, reason: &str, message: impl Into<String>) -> Status {
        Status { code, reason: reason.into(), message: message.into(), causes: Vec::new() }
    }

    /// From a `Status` as an API server or webhook sends it.
    pub fn from_value(given: &Value) -> Status {
        let text = |value: &Value| value.str().to_owned();
        let cause = |cause: &Value| Cause {
            reason: text(&cause["reason"]),
            message: text(&cause["message"]),
            field: text(&cause["field"]),
        };
        Status {
            code: u16::try_from(given["code"].int()).unwrap_or(0),
            reason: text(&given["reason"]),
            message: text(&given["message"]),
            causes: given["details"]["causes"].items().iter().map(cause).collect(),
        }
    }

    /// 400.
    pub fn bad_request(message: impl Into<String>) -> Status {
        Status::new(400, "BadRequest", message)
    }

    /// 403: `pods "name" is forbidden: why`.
    pub fn forbidden(resource: &Resource, name: &str, why: impl Display) -> Status {
        let subject = if name.is_empty() { resource.to_string() } else { format!("{resource} {}", Quoted(name)) };
        Status::new(403, "Forbidden", format!("{subject} is forbidden: {why}"))
    }

    /// 422: `Pod "name" is invalid: field: why`.
    pub fn invalid(kind: &GroupKind, name: &str, causes: Vec<Cause>) -> Status {
        let errors = go::aggregate(causes.iter().map(|cause| format!("{}: {}", cause.field, cause.message)));
        Status { causes, ..Status::new(422, "Invalid", format!("{kind} {} is invalid: {errors}", Quoted(name))) }
    }

    /// 500: `Internal error occurred: why`.
    pub fn internal(why: impl Display) -> Status {
        let causes = vec![Cause { message: why.to_string(), ..Cause::default() }];
        Status { causes, ..Status::new(500, "InternalError", format!("Internal error occurred: {why}")) }
    }
}
