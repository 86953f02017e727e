//! Who a container runs as: user, groups and SELinux label.

use std::collections::BTreeSet;

use podfate_data::go::Quoted;
use podfate_data::{Pointer, Value};

use super::review::{Review, in_ranges, invalid};

pub(super) fn pod_groups(review: &mut Review) {
    for field in ["fsGroup", "supplementalGroups"] {
        let place = review.in_context(field);
        groups(review, field, &place);
    }
}

pub(super) fn user(review: &mut Review) {
    let (strategy, (id, path)) = (&review.rules["runAsUser"], review.effective("runAsUser"));
    let (promise, promise_path) = review.effective("runAsNonRoot");
    let why = match (strategy["rule"].str(), id.as_int()) {
        ("MustRunAsNonRoot", _) if promise.is_false() => {
            let words = invalid(&review.in_context("runAsNonRoot"), false, "must be true");
            review.fault(promise_path, "runAsUser", "may run as root", words);
            None
        }
        ("MustRunAsNonRoot", Some(0)) => Some("running with the root UID is forbidden".into()),
        ("MustRunAs", Some(id)) if !in_ranges(&strategy["ranges"], id) => Some(must_be_in(strategy)),
        _ => None,
    };
    if let Some(why) = why {
        let words = invalid(&review.in_context("runAsUser"), id, why);
        review.fault(path, "runAsUser", format_args!("runs as user {id}"), words);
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
    let (strategy, (label, path)) = (&review.rules["seLinux"], review.effective("seLinuxOptions"));
    if strategy["rule"] != "MustRunAs" {
        return;
    }
    for field in ["level", "role", "type", "user"] {
        let (own, required) = (label[field].str(), strategy["seLinuxOptions"][field].str());
        if own != required && (field != "level" || level(own) != level(required)) {
            let words = invalid(
                &review.in_context("seLinuxOptions").key(field),
                Quoted(own),
                format_args!("must be {required}"),
            );
            review.fault(
                path.clone().key(field),
                "seLinux",
                format_args!("has the SELinux {field} {}", Quoted(own)),
                words,
            );
        }
    }
}

/// An SELinux level, as its sensitivity and its categories in any order.
fn level(text: &str) -> (&str, BTreeSet<&str>) {
    text.split_once(':')
        .map_or((text, BTreeSet::new()), |(sensitivity, categories)| (sensitivity, categories.split(',').collect()))
}
