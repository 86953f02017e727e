//! Reporting field errors and warnings, worded as k8s.io/apimachinery/pkg/util/validation/field/errors.go words them.

use std::fmt::Display;

use podfate_data::Value;
use podfate_data::go::Quoted;

use super::Field;
use crate::error::Tightening;
use crate::{ErrorKind, FieldError, Problem};

impl Field<'_> {
    #[cold]
    pub fn fail(&self, kind: ErrorKind, value: Option<String>, detail: &dyn Display) {
        let (field, detail, place) = (self.to_string(), detail.to_string(), self.pointer());
        self.report.errors.borrow_mut().push(FieldError {
            field,
            kind,
            value,
            detail,
            place,
            problem: Problem::Invalid,
            tightenings: 0,
        });
    }

    /// A value as this version prints it. An absent one is printed as an empty string.
    #[cold]
    fn print(&self, value: &Value) -> Option<String> {
        Some(match value {
            Value::Null | Value::Str(_) => Quoted(value.str()).to_string(),
            _ => value.to_string(),
        })
    }

    #[cold]
    pub fn warn(&self, message: impl Display) {
        self.warn_unplaced(format!("{self}: {message}"));
    }

    /// A warning that does not start with the field's path.
    #[cold]
    pub fn warn_unplaced(&self, message: String) {
        self.report.warnings.borrow_mut().push(message);
    }

    #[cold]
    pub fn required(&self, detail: impl Display) {
        self.fail(ErrorKind::Required, None, &detail);
    }

    #[cold]
    pub fn forbidden(&self, detail: impl Display) {
        self.fail(ErrorKind::Forbidden, None, &detail);
    }

    #[cold]
    pub fn invalid(&self, detail: impl Display) {
        self.invalid_as(self.value, detail);
    }

    /// Reports `Invalid value`, quoting `value` instead of the field's own.
    #[cold]
    pub fn invalid_as(&self, value: impl Into<Value>, detail: impl Display) {
        self.fail(ErrorKind::Invalid, self.print(&value.into()), &detail);
    }

    /// Reports `Invalid value` for a pointer field, which is printed as null if absent.
    #[cold]
    pub fn invalid_optional(&self, detail: impl Display) {
        if self.is_null() {
            self.fail(ErrorKind::Invalid, Some(self.reworded(34, "\"null\"", "null").into()), &detail);
        } else {
            self.invalid(detail);
        }
    }

    /// Reports `Invalid value` for a list or map, which is printed as JSON.
    #[cold]
    pub fn invalid_structure(&self, detail: impl Display) {
        self.fail(ErrorKind::Invalid, Some(self.value.to_string()), &detail);
    }

    /// Reports `Invalid value` for an IntOrString field.
    #[cold]
    pub fn invalid_int_or_string(&self, detail: impl Display) {
        let (kind, number, text) = (u8::from(self.as_str().is_some()), self.int(), Quoted(self.str()));
        let dump = format!("intstr.IntOrString{{Type:{kind}, IntVal:{number}, StrVal:{text}}}");
        let json = if self.is_null() { "0".into() } else { self.value.to_string() };
        self.fail(ErrorKind::Invalid, Some(self.reworded(34, dump, json)), &detail);
    }

    /// Reports `Invalid value` for a quantity, which is a Go structure before 1.34.
    #[cold]
    pub fn invalid_amount(&self, amount: &Value, detail: impl Display) {
        let printed = self.reworded(34, format!("resource.Quantity{{{}}}", amount.str()), amount.to_string());
        self.fail(ErrorKind::Invalid, Some(printed), &detail);
    }

    /// Reports `Invalid value` without quoting a value.
    pub fn invalid_unquoted(&self, detail: impl Display) {
        self.fail(ErrorKind::Invalid, None, &detail);
    }

    #[cold]
    pub fn unsupported(&self, supported: &[&str]) {
        self.unsupported_as(self.print(self), supported);
    }

    /// Reports `Unsupported value`, quoting `printed` instead of the field's own.
    #[cold]
    pub fn unsupported_as(&self, printed: Option<String>, supported: &[&str]) {
        let list: Vec<String> = supported.iter().map(|value| Quoted(value).to_string()).collect();
        self.fail(ErrorKind::NotSupported, printed, &format_args!("supported values: {}", list.join(", ")));
    }

    #[cold]
    pub fn duplicate(&self) {
        self.duplicate_as(self.value);
    }

    #[cold]
    pub fn duplicate_as(&self, value: impl Into<Value>) {
        self.fail(ErrorKind::Duplicate, self.print(&value.into()), &"");
    }

    #[cold]
    pub fn not_found(&self) {
        self.fail(ErrorKind::NotFound, self.print(self), &"");
    }

    #[cold]
    pub fn too_long(&self, most: usize) {
        let bound = self.reworded(32, "must have at most", "may not be more than");
        self.fail(ErrorKind::TooLong, None, &format_args!("{bound} {most} bytes"));
    }

    /// How many errors there are so far.
    pub fn error_count(&self) -> usize {
        self.report.errors.borrow().len()
    }

    /// Applies `rules`, and marks each error that they report with `problem`.
    pub fn classed(&self, problem: Problem, rules: impl FnOnce()) {
        let first = self.error_count();
        rules();
        self.report.errors.borrow_mut().iter_mut().skip(first).for_each(|error| error.problem = problem);
    }

    /// Applies `rules`, from which an update is exempt if the stored object already breaks them.
    pub fn tightened<T>(&self, tightening: Tightening, rules: impl FnOnce() -> T) {
        let first = self.error_count();
        rules();
        let bit = 1 << tightening as u32;
        self.report.errors.borrow_mut().iter_mut().skip(first).for_each(|error| error.tightenings |= bit);
    }
}
