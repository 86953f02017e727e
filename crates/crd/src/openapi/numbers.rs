//! `minimum`, `maximum` and `multipleOf`. An integer is compared with the bound truncated to an integer
//! (`MaximumNativeType`, k8s.io/kube-openapi/pkg/validation/validate/values.go).

use std::cmp::Ordering;

use podfate_data::Value;

use super::{formats, invalid};
use crate::node::Node;
use crate::report::{At, Class, Report, go_float};

const BOUNDS: [(&str, &str, Ordering, &str); 2] = [
    ("minimum", "exclusiveMinimum", Ordering::Greater, "greater than"),
    ("maximum", "exclusiveMaximum", Ordering::Less, "less than"),
];

pub fn check(node: &Node, report: &mut Report) {
    if formats::enforced(node.schema, report.release()) == Some("int32") && i32::try_from(node.value.int()).is_err() {
        let detail = format!("Checked value must be of type integer with format int32 in {}", node.path.dotted());
        let at = At(String::new(), node.path.pointer());
        report.fail(at, Class::Invalid, Some(&"".into()), &detail, "does not fit in 32 bits");
    }
    let mut refuse = |should: String| invalid(node, Class::Invalid, node.value, &should, report);
    if let Some(factor) = float(&node.schema["multipleOf"]).filter(|factor| !is_multiple(node.value, *factor)) {
        refuse(format!("should be a multiple of {}", shown(node.value, factor)));
    }
    for (keyword, exclusive, wanted, words) in BOUNDS {
        let Some(bound) = float(&node.schema[keyword]) else { continue };
        let order = match node.value {
            Value::Int(number) => Some(number.cmp(&(bound as i64))),
            other => float(other).and_then(|number| number.partial_cmp(&bound)),
        };
        let exclusive = node.schema[exclusive].is_true();
        if order != Some(wanted) && (exclusive || order != Some(Ordering::Equal)) {
            let or_equal = if exclusive { "" } else { " or equal to" };
            refuse(format!("should be {words}{or_equal} {}", shown(node.value, bound)));
        }
    }
}

fn float(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        _ => None,
    }
}

fn shown(value: &Value, bound: f64) -> String {
    if value.as_int().is_some() { (bound as i64).to_string() } else { go_float(bound) }
}

fn is_multiple(value: &Value, factor: f64) -> bool {
    if let Value::Int(number) = value {
        return number.checked_rem(factor as i64) == Some(0);
    }
    let times = float(value).unwrap_or_default() / factor;
    (times - times.round()).abs() <= times.abs() * 1e-9
}
