//! Label selectors.

use podfate_data::{Release, Selector, Value, Version};

use super::metadata;
use crate::error::Tightening;
use crate::field::{Field, Report};
use crate::names::Syntax;

pub fn selector(selector: &Field) {
    metadata::labels(&selector.at("matchLabels"));
    selector.for_each("matchExpressions", |expression| {
        operands(expression);
        expression.at("key").is(Syntax::QualifiedName);
        if expression.since(26) {
            expression.tightened(Tightening::AffinitySelectorValues, || label_values(expression));
        }
    });
}

pub fn label_values(expression: &Field) {
    for value in expression.at("values").each() {
        value.is(Syntax::LabelValue);
    }
}

/// An expression has values if and only if its operator takes some.
pub fn operands(expression: &Field) {
    let values = expression.at("values");
    match expression["operator"].str() {
        "In" | "NotIn" => {
            values.needed_or("must be specified when `operator` is 'In' or 'NotIn'");
        }
        "Exists" | "DoesNotExist" => {
            values
                .forbidden_if(!values.is_empty(), "may not be specified when `operator` is 'Exists' or 'DoesNotExist'");
        }
        _ => expression.at("operator").invalid("not a valid selector operator"),
    }
}

/// Whether the selector picks these labels, unless it is too malformed to be used. An absent one picks nothing.
pub fn picks(written: &Value, labels: &Value) -> Option<bool> {
    let strictest = Release::stock(Version::NEWEST);
    let report = Report::new(&strictest);
    selector(&report.root(written));
    let usable = Selector::from_value(written).ok().filter(|_| report.into_errors().is_empty())?;
    Some(!written.is_null() && usable.matches(labels))
}

/// Says that the workload with this spec would not select its own pods.
pub fn misses_template(spec: &Field) {
    spec.down("template.metadata.labels").invalid_structure("`selector` does not match template `labels`");
}
