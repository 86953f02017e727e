//! Tolerations, topology spread and scheduling gates (`ValidateTolerations`, `validateTopologySpreadConstraints` and
//! `validateSchedulingGates`, pkg/apis/core/validation/validation.go).

use std::collections::{HashMap, HashSet};

use podfate_data::Value;

use super::affinity;
use crate::error::Tightening;
use crate::field::Field;
use crate::gates;
use crate::names::Syntax;
use crate::validate::selector;

pub fn toleration(toleration: &Field) {
    let (key, operator) = (toleration.at("key"), toleration.at("operator"));
    let (value, effect) = (toleration.at("value"), toleration.at("effect"));
    if !key.is_empty() {
        key.is(Syntax::QualifiedName);
    } else if operator.str() != "Exists" {
        operator.invalid("operator must be Exists when `key` is empty, which means \"match all values and all keys\"");
    }
    let expires = toleration.has("tolerationSeconds");
    effect.invalid_if(
        expires && effect.str() != "NoExecute",
        "effect must be 'NoExecute' when `tolerationSeconds` is set",
    );
    match operator.str() {
        "" | "Equal" => {
            let faults = Syntax::LabelValue.faults(value.str(), toleration.release());
            value.shown_as("operator").invalid_if(!faults.is_empty(), faults.join(";"));
        }
        "Exists" if value.is_empty() => {}
        "Exists" => {
            let quoted = value.reworded(32, toleration.value, value.value);
            value.shown_as("operator").invalid_as(quoted, "value must be empty when `operator` is 'Exists'");
        }
        "Lt" | "Gt" if toleration.enabled(gates::TAINT_TOLERATION_COMPARISON_OPERATORS) => {
            let canonical = value.str().parse::<i64>().is_ok_and(|number| number.to_string() == value.str());
            value.invalid_if(!canonical, "must be a valid decimal integer in canonical form");
        }
        "Lt" | "Gt" if toleration.since(35) => {
            operator.tightened(Tightening::GatedValue, || operator.unsupported(&["Equal", "Exists", "Lt", "Gt"]));
        }
        _ => operator.unsupported(&["Equal", "Exists"]),
    }
    if !effect.is_empty() {
        effect.among(&["NoSchedule", "PreferNoSchedule", "NoExecute"]);
    }
}

pub fn gates(gates: &Field) {
    let mut names = HashSet::new();
    for gate in gates.each() {
        let name = gate.at("name").unshown();
        name.is(Syntax::QualifiedName);
        name.unique(&mut names);
    }
}

/// `workloadRef` and `schedulingGroup`, by which a pod joins a group that is scheduled together.
pub fn group(spec: &Field) {
    spec.with("workloadRef", |reference| {
        reference.at("name").is(Syntax::DnsSubdomain);
        reference.at("podGroup").is(Syntax::DnsLabel);
        reference.at("podGroupReplicaKey").may_be(Syntax::DnsLabel);
    });
    spec.down("schedulingGroup.podGroupName").may_be(Syntax::DnsSubdomain);
}

pub fn spread(constraints: &Field) {
    let identity = |constraint: &Value| (constraint["topologyKey"].text(), constraint["whenUnsatisfiable"].text());
    let last: HashMap<_, usize> = constraints.items().iter().map(identity).zip(0..).collect();
    for (index, constraint) in constraints.each().enumerate() {
        constraint.at("maxSkew").within_or(1..=i64::MAX, "must be greater than zero");
        constraint.at("topologyKey").needed_or("can not be empty");
        constraint.at("whenUnsatisfiable").among(&["DoNotSchedule", "ScheduleAnyway"]);
        let (key, action) = identity(&constraint);
        if last.get(&identity(&constraint)) != Some(&index) {
            constraint
                .at("topologyKey")
                .shown_as("{topologyKey, whenUnsatisfiable}")
                .duplicate_as(format!("{{{key}, {action}}}"));
        }
        constraint.with("minDomains", |domains| {
            domains.within_or(1..=i64::MAX, "must be greater than zero");
            let detail = format_args!("can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {action}");
            domains.invalid_if(action != "DoNotSchedule", detail);
        });
        for policy in ["nodeAffinityPolicy", "nodeTaintsPolicy"] {
            constraint.at(policy).one_of(&["Honor", "Ignore"]);
        }
        constraint.tightened(Tightening::SpreadLabelKeys, || spread_label_keys(&constraint));
        if constraint.since(27) {
            constraint.tightened(Tightening::SpreadSelector, || constraint.with("labelSelector", selector::selector));
        }
    }
}

fn spread_label_keys(constraint: &Field) {
    if constraint.enabled(gates::MATCH_LABEL_KEYS_IN_POD_TOPOLOGY_SPREAD_SELECTOR_MERGE) {
        return affinity::merged_label_keys(constraint);
    }
    let Some(keys) = constraint.given("matchLabelKeys") else { return };
    let selector = &constraint["labelSelector"];
    keys.forbidden_if(selector.is_null() && keys.since(27), "must not be specified when labelSelector is not set");
    let tested: HashSet<&str> = selector["matchExpressions"].items().iter().map(|test| test["key"].str()).collect();
    for key in keys.each() {
        key.is(Syntax::QualifiedName);
        let twice = tested.contains(key.str()) || selector["matchLabels"].has(key.str());
        key.invalid_if(twice, "exists in both matchLabelKeys and labelSelector");
    }
}
