//! The pod annotations that the API server validates (`ValidatePodSpecificAnnotations`,
//! pkg/apis/core/validation/validation.go).

use podfate_data::Value;

use super::{profiles, scheduling};
use crate::error::Tightening;
use crate::field::Field;
use crate::profile::APPARMOR_PREFIX;
use crate::{Problem, gates};

pub const MIRROR: &str = "kubernetes.io/config.mirror";
const TOLERATIONS: &str = "scheduler.alpha.kubernetes.io/tolerations";
const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";

pub fn annotations(annotations: &Field, spec: &Value) {
    let unbound_mirror = annotations.has(MIRROR) && !spec.has("nodeName");
    annotations.key(MIRROR).invalid_if(unbound_mirror, "must set spec.nodeName if mirror pod annotation is set");
    if !annotations[TOLERATIONS].is_empty() {
        tolerations(&annotations.key(TOLERATIONS));
    }
    if annotations.has(DELETION_COST) && annotations.enabled(gates::POD_DELETION_COST) {
        let cost = annotations.key(DELETION_COST);
        let padded = cost.str().starts_with(['+', '0']) && cost.str() != "0";
        cost.tightened(Tightening::DeletionCost, || {
            cost.invalid_if(padded || cost.str().parse::<i32>().is_err(), "must be a 32bit integer");
        });
    }
    profiles::annotations(annotations, spec);
}

/// The alpha annotation that holds tolerations as JSON (`ValidateTolerationsInPodAnnotations`).
fn tolerations(annotation: &Field) {
    let fault = match Value::from_json(annotation.str()) {
        Ok(list @ (Value::List(_) | Value::Null)) => {
            let parsed = annotation.shown_as(TOLERATIONS).holding(&list);
            return parsed.each().for_each(|toleration| scheduling::toleration(&toleration));
        }
        Ok(other) => format!("json: cannot unmarshal {} into Go value of type []core.Toleration", other.type_name()),
        Err(error) if error.is_eof() => "unexpected end of JSON input".into(),
        Err(error) => {
            let line = annotation.str().lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            let culprit = line.as_bytes().get(error.column().saturating_sub(1)).copied().map_or(' ', char::from);
            format!("invalid character '{culprit}' looking for beginning of value")
        }
    };
    annotation.unshown().invalid_as(TOLERATIONS, fault);
}

/// The AppArmor and mirror pod annotations are immutable (`ValidatePodSpecificAnnotationUpdates`).
pub fn update(annotations: &Field, old: &Value) {
    let refuse = |key: &str, verb: &str| {
        let subject = match key {
            MIRROR => "mirror pod annotation",
            _ if key.starts_with(APPARMOR_PREFIX) => "AppArmor annotations",
            _ => return,
        };
        annotations.key(key).forbidden(format_args!("may not {verb} {subject}"));
    };
    annotations.classed(Problem::Immutable, || {
        let changed = old.entries().iter().filter(|(key, value)| annotations[key.as_str()] != *value);
        changed.for_each(|(key, _)| refuse(key, "remove or update"));
        annotations.entries().iter().filter(|(key, _)| !old.has(key)).for_each(|(key, _)| refuse(key, "add"));
    });
}
