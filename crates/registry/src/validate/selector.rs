//! Label selectors (`ValidateLabelSelector`, k8s.io/apimachinery/pkg/apis/meta/v1/validation/validation.go).

use podfate_data::go::Quoted;
use podfate_data::{Selector, ServerVersion, Value, Version};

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

/// Whether the selector matches these labels, or `None` if it is malformed. An absent selector matches nothing.
pub fn picks(written: &Value, labels: &Value) -> Option<bool> {
    let strictest = ServerVersion::stock(Version::NEWEST);
    let report = Report::new(&strictest);
    selector(&report.root(written));
    let usable = Selector::from_value(written).ok().filter(|_| report.into_errors().is_empty())?;
    Some(!written.is_null() && usable.matches(labels))
}

/// Reports that a workload's selector does not match its template's labels.
pub fn misses_template(spec: &Field) {
    spec.down("template.metadata.labels").invalid_structure("`selector` does not match template `labels`");
}

/// A selector as the API server prints it, which before 1.34 is in Go's syntax.
pub fn printed(selector: &Field) -> String {
    let (labels, expressions) = (&selector["matchLabels"], &selector["matchExpressions"]);
    if selector.since(34) {
        let parts = [("matchLabels", labels), ("matchExpressions", expressions)];
        let given = parts.iter().filter(|(_, part)| !part.is_null()).map(|(name, part)| format!("\"{name}\":{part}"));
        return format!("{{{}}}", given.collect::<Vec<_>>().join(","));
    }
    let labels = labels.entries().iter().map(|(key, value)| format!("{}:{}", Quoted(key), Quoted(value.str())));
    let expressions = expressions.items().iter().map(|expression| {
        let [key, operator] = ["key", "operator"].map(|name| Quoted(expression[name].str()));
        let values = go_collection("[]string", expression["values"].strs().map(|value| Quoted(value).to_string()));
        format!("v1.LabelSelectorRequirement{{Key:{key}, Operator:{operator}, Values:{values}}}")
    });
    let labels = go_collection("map[string]string", labels);
    let expressions = go_collection("[]v1.LabelSelectorRequirement", expressions);
    format!("v1.LabelSelector{{MatchLabels:{labels}, MatchExpressions:{expressions}}}")
}

fn go_collection(go_type: &str, items: impl Iterator<Item = String>) -> String {
    match items.collect::<Vec<_>>().join(", ") {
        items if items.is_empty() => format!("{go_type}(nil)"),
        items => format!("{go_type}{{{items}}}"),
    }
}
