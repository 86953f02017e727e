//! Warnings about deprecated node labels, and about null label selectors (`warningsForPodSpecAndMeta`,
//! pkg/api/pod/warnings.go, and `GetWarningsForNodeSelectorTerm`, pkg/api/node/util.go).

use crate::field::Field;
use crate::names::Syntax;
use crate::walk::{PREFERRED, REQUIRED};

const MATCHES_NOTHING: &str = "a null labelSelector results in matching no pod";

/// The warning for a deprecated node label.
pub fn deprecation(field: &Field, label: &str) -> Option<String> {
    let (minor, successor) = match label {
        "beta.kubernetes.io/arch" => (14, "kubernetes.io/arch"),
        "beta.kubernetes.io/os" => (14, "kubernetes.io/os"),
        "beta.kubernetes.io/instance-type" => (17, "node.kubernetes.io/instance-type"),
        "failure-domain.beta.kubernetes.io/region" => (17, "topology.kubernetes.io/region"),
        "failure-domain.beta.kubernetes.io/zone" => (17, "topology.kubernetes.io/zone"),
        "node-role.kubernetes.io/master" if field.since(31) => {
            return Some(r#"use "node-role.kubernetes.io/control-plane" instead"#.into());
        }
        _ => return None,
    };
    Some(format!("deprecated since v1.{minor}; use \"{successor}\" instead"))
}

pub fn label_key(key: &Field) {
    deprecation(key, key.str()).inspect(|advice| key.warn(format_args!("{} is {advice}", key.str())));
}

pub fn node_labels(spec: &Field) {
    for (label, entry) in spec.at("nodeSelector").each_entry() {
        deprecation(spec, label).inspect(|advice| entry.warn(advice));
    }
    let nodes = spec.down("affinity.nodeAffinity");
    nodes
        .at(REQUIRED)
        .for_each("nodeSelectorTerms", |term| term.for_each("matchExpressions", |test| label_key(&test.at("key"))));
    nodes.for_each(PREFERRED, |weighted| weighted.at("preference").for_each("matchExpressions", preference));
    spec.for_each("topologySpreadConstraints", |constraint| {
        label_key(&constraint.at("topologyKey"));
        needs_selector(constraint);
    });
}

fn preference(expression: &Field) {
    label_key(&expression.at("key"));
    for value in expression.at("values").each().filter(|_| expression.since(33)) {
        for fault in Syntax::LabelValue.faults(value.str(), value.release()) {
            value.warn(format_args!("{} is invalid, {fault}", value.str()));
        }
    }
}

fn needs_selector(term: &Field) {
    if !term.has("labelSelector") && term.since(27) {
        term.at("labelSelector").warn(MATCHES_NOTHING);
    }
}

pub fn pod_selectors(spec: &Field) {
    let Some(affinity) = spec.given("affinity") else { return };
    for name in ["podAffinity", "podAntiAffinity"] {
        affinity.at(name).for_each(REQUIRED, needs_selector);
        affinity.at(name).for_each(PREFERRED, |weighted| needs_selector(&weighted.at("podAffinityTerm")));
    }
}
