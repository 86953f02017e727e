//! The rules that Deployments, ReplicaSets, ReplicationControllers, DaemonSets and StatefulSets share
//! (`ValidatePodTemplateSpecForReplicaSet` and `ValidatePositiveIntOrPercent`, pkg/apis/apps/validation/validation.go).

use podfate_data::Value;
use podfate_data::go::Quoted;

use super::{pod, selector};
use crate::ErrorKind;
use crate::field::Field;

const NO_PERCENTAGE: &str = "a valid percent string must be a numeric string followed by an ending '%' (e.g. '1%',  \
    or '93%', regex used for validation is '[0-9]+%')";

/// Reports an unsupported strategy type. The API server prints the whole strategy, with the names of its two Go types.
pub fn unknown_strategy(strategy: &Field, [outer, inner]: [&str; 2], supported: &[&str]) {
    let (kind, rolling) = (Quoted(strategy["type"].str()), &strategy["rollingUpdate"]);
    let printed = if strategy.before(34) {
        let address = if rolling.is_null() { "nil" } else { "0xc000000000" };
        format!("apps.{outer}{{Type:{kind}, RollingUpdate:(*apps.{inner})({address})}}")
    } else if rolling.is_null() {
        format!(r#"{{"Type":{kind},"RollingUpdate":null}}"#)
    } else {
        let [unavailable, surge] =
            ["maxUnavailable", "maxSurge"].map(|name| rolling.get(name).cloned().unwrap_or(0.into()));
        format!(r#"{{"Type":{kind},"RollingUpdate":{{"MaxUnavailable":{unavailable},"MaxSurge":{surge}}}}}"#)
    };
    strategy.at("type").unshown().unsupported_as(Some(printed), supported);
}

/// Validates a required selector, and returns whether it is well formed. If it is not, the template is not validated.
pub fn needed_selector(spec: &Field, kind: &str, if_malformed: &str) -> bool {
    let written = spec.at("selector");
    if written.needed() {
        selector::selector(&written);
        written.invalid_if(written.is_empty(), format_args!("empty selector is invalid for {kind}"));
    }
    let picks = selector::picks(&written, spec["template"].labels());
    match picks {
        None => written.fail(ErrorKind::Invalid, Some(selector::printed(&written)), &if_malformed),
        Some(false) => selector::misses_template(spec),
        Some(true) => {}
    }
    picks.is_some()
}

pub fn selected_replicas(spec: &Field) {
    if needed_selector(spec, "deployment", "invalid label selector") {
        replicated_template(spec, "ReplicaSet", spec["replicas"].int() > 1);
    }
}

pub fn replicated_template(spec: &Field, kind: &str, many: bool) {
    let template = spec.at("template");
    pod::template(&template);
    if many && spec.before(29) {
        for volume in template.down("spec.volumes").each().filter(|volume| volume.has("gcePersistentDisk")) {
            let read_only = volume.down("gcePersistentDisk.readOnly");
            if !read_only.is_true() {
                let detail = "must be true for replicated pods > 1; GCE PD can only be mounted on multiple machines if it is read-only";
                read_only.invalid_as(false, detail);
            }
        }
    }
    runs_forever(&template.at("spec"), kind);
}

pub fn runs_forever(pod_spec: &Field, kind: &str) {
    pod_spec.at("restartPolicy").among(&["Always"]);
    pod_spec.at("activeDeadlineSeconds").unwanted(format_args!("activeDeadlineSeconds in {kind} is not Supported"));
}

fn percentage(share: &Value) -> Option<i64> {
    let digits = share.str().strip_suffix('%').filter(|digits| !digits.is_empty())?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().unwrap_or(i64::MAX))
}

/// Checks a count or percentage of pods, and returns its number.
pub fn share(share: &Field) -> i64 {
    share.not_negative();
    let Some(text) = share.as_str() else { return share.int() };
    percentage(share).unwrap_or_else(|| {
        share.invalid_int_or_string(NO_PERCENTAGE);
        text.parse().unwrap_or_default()
    })
}

pub fn at_most_all(share: &Field) {
    if percentage(share).is_some_and(|percent| percent > 100) {
        share.invalid_int_or_string("must not be greater than 100%");
    }
}
