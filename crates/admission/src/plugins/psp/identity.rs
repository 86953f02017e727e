//! Who a container runs as: user, groups and SELinux label.

use podfate_data::{Pointer, Value};

use crate::plugins::security_context::{Review, checks, in_ranges, invalid};

pub(super) fn pod_groups(review: &mut Review) {
    for field in ["fsGroup", "supplementalGroups"] {
        let place = review.in_context(field);
        groups(review, field, &place);
    }
}

pub(super) fn user(review: &mut Review) {
    let (strategy, (id, path)) = (&review.rules["runAsUser"], review.effective("runAsUser"));
    match (strategy["rule"].str(), id.as_int()) {
        ("MustRunAsNonRoot", _) => checks::non_root(review),
        ("MustRunAs", Some(id)) if !in_ranges(&strategy["ranges"], id) => {
            let words = review.invalid("runAsUser", id, must_be_in(strategy));
            review.fault(path, "runAsUser", format_args!("runs as user {id}"), words);
        }
        _ => {}
    }
    let place = review.here().key("securityContext");
    groups(review, "runAsGroup", &place);
}

/// `field` has the same name in the pod and in the policy. The server reports it at `place`.
fn groups(review: &mut Review, field: &str, place: &Pointer) {
    let (strategy, (stated, path)) = (&review.rules[field], review.effective(field));
    if !["MustRunAs", "MayRunAs"].contains(&strategy["rule"].str()) {
        return;
    }
    let ids: Vec<_> = stated.as_int().into_iter().chain(stated.items().iter().map(Value::int)).collect();
    let all = format!("[]int64{{{}}}", ids.iter().map(i64::to_string).collect::<Vec<_>>().join(", "));
    if ids.is_empty() && strategy["rule"] == "MustRunAs" {
        let words = invalid(place, &all, "unable to validate empty groups against required ranges");
        review.fault(path.clone(), field, format_args!("has an empty list of {field}"), words);
    }
    for id in ids.iter().filter(|id| !in_ranges(&strategy["ranges"], **id)) {
        let words = invalid(place, &all, format_args!("group {id} {}", must_be_in(strategy)));
        review.fault(path.clone(), field, format_args!("has the group {id} in {field}"), words);
    }
}

fn must_be_in(strategy: &Value) -> String {
    let ranges =
        strategy["ranges"].items().iter().map(|range| format!("{{{} {}}}", range["min"].int(), range["max"].int()));
    format!("must be in the ranges: [{}]", ranges.collect::<Vec<_>>().join(" "))
}

pub(super) fn se_linux(review: &mut Review) {
    if review.rules["seLinux"]["rule"] == "MustRunAs" {
        checks::se_linux(review, "seLinux");
    }
}
