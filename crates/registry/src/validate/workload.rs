//! Deployments, ReplicaSets, ReplicationControllers and DaemonSets.

use podfate_data::go::Quoted;
use podfate_data::{Selector, Value};

use super::{pod, selector};
use crate::field::Field;
use crate::{ErrorKind, gates};

const NO_PERCENTAGE: &str = "a valid percent string must be a numeric string followed by an ending '%' (e.g. '1%',  \
    or '93%', regex used for validation is '[0-9]+%')";

pub fn replication_controller(spec: &Field) {
    spec.at("minReadySeconds").not_negative();
    spec.needs(&["selector"]);
    spec.at("replicas").not_negative();
    if spec.at("template").needed() {
        if !Selector::from_labels(&spec["selector"]).matches(spec["template"].labels()) {
            selector::misses_template(spec);
        }
        replicated_template(spec, "ReplicationController", spec["replicas"].int() > 1);
    }
}

pub fn replica_set(spec: &Field, old: Option<&Value>) {
    spec.at("replicas").not_negative();
    spec.at("minReadySeconds").not_negative();
    selected_replicas(spec);
    fixed_selector(spec, old);
}

pub fn deployment(spec: &Field, old: Option<&Value>) {
    spec.at("replicas").not_negative();
    selected_replicas(spec);
    let strategy = spec.at("strategy");
    let rolling = strategy.at("rollingUpdate");
    match strategy["type"].str() {
        "Recreate" => rolling.unwanted("may not be specified when strategy `type` is 'Recreate'"),
        "RollingUpdate" => {
            let unavailable = rolling.at("maxUnavailable");
            if [share(&unavailable), share(&rolling.at("maxSurge"))] == [0, 0] {
                unavailable.invalid_int_or_string("may not be 0 when `maxSurge` is 0");
            }
            at_most_all(&unavailable);
        }
        _ => unknown_strategy(
            &strategy,
            ["DeploymentStrategy", "RollingUpdateDeployment"],
            &["Recreate", "RollingUpdate"],
        ),
    }
    spec.at("minReadySeconds").not_negative();
    spec.at("revisionHistoryLimit").not_negative();
    let deadline = spec.at("progressDeadlineSeconds");
    deadline.not_negative();
    deadline.invalid_if(deadline.int() <= spec["minReadySeconds"].int(), "must be greater than minReadySeconds");
    fixed_selector(spec, old);
}

pub fn daemon_set(spec: &Field, old: Option<&Value>) {
    let written = spec.at("selector");
    selector::selector(&written);
    if selector::picks(&written, spec["template"].labels()) == Some(false) {
        selector::misses_template(spec);
    }
    written.invalid_if(!written.is_null() && written.is_empty(), "empty selector is invalid for daemonset");
    replicated_template(spec, "DaemonSet", true);
    spec.at("minReadySeconds").not_negative();
    let strategy = spec.at("updateStrategy");
    match strategy["type"].str() {
        "OnDelete" => {}
        "RollingUpdate" => node_by_node(&strategy.at("rollingUpdate")),
        _ => unknown_strategy(
            &strategy,
            ["DaemonSetUpdateStrategy", "RollingUpdateDaemonSet"],
            &["RollingUpdate", "OnDelete"],
        ),
    }
    spec.at("revisionHistoryLimit").not_negative();
    fixed_selector(spec, old);
}

/// A DaemonSet's new pod starts either beside the old one or after it.
fn node_by_node(rolling: &Field) {
    let (unavailable, surge) = (rolling.at("maxUnavailable"), rolling.at("maxSurge"));
    let surges = rolling.enabled(gates::DAEMON_SET_UPDATE_SURGE);
    let used = [share(&unavailable) != 0, surges && share(&surge) != 0];
    at_most_all(&unavailable);
    at_most_all(&surge);
    match used {
        [true, true] => surge.invalid_int_or_string("may not be set when maxUnavailable is non-zero"),
        [false, false] => unavailable.required("cannot be 0 when maxSurge is 0"),
        _ => {}
    }
}

/// The server prints the whole strategy, under the names of its two Go types.
fn unknown_strategy(strategy: &Field, [outer, inner]: [&str; 2], supported: &[&str]) {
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

fn fixed_selector(spec: &Field, old: Option<&Value>) {
    old.inspect(|old| spec.at("selector").immutable(&old["selector"]));
}

/// Returns whether the selector can be used, without which the template is not looked into.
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

fn selected_replicas(spec: &Field) {
    if needed_selector(spec, "deployment", "invalid label selector") {
        replicated_template(spec, "ReplicaSet", spec["replicas"].int() > 1);
    }
}

fn replicated_template(spec: &Field, kind: &str, many: bool) {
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
