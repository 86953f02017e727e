//! Node affinity, pod affinity and pod anti-affinity (`validateAffinity`, pkg/apis/core/validation/validation.go).

use std::collections::{HashMap, HashSet};

use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::validate::selector;
use crate::walk::{PREFERRED, REQUIRED};

pub fn affinity(affinity: &Field) {
    let nodes = affinity.at("nodeAffinity");
    nodes.with(REQUIRED, node_selector);
    nodes.for_each(PREFERRED, |weighted| {
        weight(weighted);
        node_term(&weighted.at("preference"), false);
    });
    for pods in ["podAffinity", "podAntiAffinity"].iter().filter_map(|name| affinity.given(name)) {
        pods.for_each(REQUIRED, pod_term);
        pods.for_each(PREFERRED, |weighted| {
            weight(weighted);
            pod_term(&weighted.at("podAffinityTerm"));
        });
    }
}

pub fn node_selector(selector: &Field) {
    selector.at("nodeSelectorTerms").needed_or("must have at least one node selector term");
    selector.for_each("nodeSelectorTerms", |term| node_term(term, term.since(33)));
}

fn weight(weighted: &Field) {
    weighted.at("weight").within_or(1..=100, "must be in the range 1-100");
}

fn node_term(term: &Field, checks_values: bool) {
    term.for_each("matchExpressions", |expression| {
        if !matches!(expression["operator"].str(), "Gt" | "Lt") {
            selector::operands(expression);
        } else if expression["values"].items().len() != 1 {
            expression.at("values").required("must be specified single value when `operator` is 'Lt' or 'Gt'");
        }
        expression.at("key").is(Syntax::QualifiedName);
        if checks_values {
            expression.tightened(Tightening::NodeAffinityValues, || selector::label_values(expression));
        }
    });
    term.for_each("matchFields", |expression| {
        let values = expression.at("values");
        if !matches!(expression["operator"].str(), "In" | "NotIn") {
            expression.at("operator").invalid("not a valid selector operator");
        } else if values.items().len() != 1 {
            values.required("must be only one value when `operator` is 'In' or 'NotIn' for node field selector");
        }
        if expression["key"] != "metadata.name" {
            return expression.at("key").invalid("not a valid field selector key");
        }
        for name in values.each() {
            name.is(Syntax::DnsSubdomain);
        }
    });
}

fn pod_term(term: &Field) {
    term.with("labelSelector", selector::selector);
    term.with("namespaceSelector", selector::selector);
    for namespace in term.at("namespaces").shown_as("namespace").each() {
        namespace.unshown().is(Syntax::DnsLabel);
    }
    merged_label_keys(term);
    let key = term.at("topologyKey");
    key.needed_or("can not be empty");
    key.is(Syntax::QualifiedName);
}

/// A key of `matchLabelKeys` may not be in `labelSelector` too. Preparation has merged each key into a pod's selector
/// once already, so there only a second occurrence is an error (`ValidateMatchLabelKeysAndMismatchLabelKeys`).
pub fn merged_label_keys(term: &Field) {
    let (matched, selector) = (term.at("matchLabelKeys"), &term["labelSelector"]);
    for keys in ["matchLabelKeys", "mismatchLabelKeys"].iter().filter_map(|name| term.given(name)) {
        keys.forbidden_if(selector.is_null(), "must not be specified when labelSelector is not set");
        for key in keys.each().filter(|_| !selector.is_null()) {
            key.is(Syntax::QualifiedName);
        }
    }
    if matched.is_empty() {
        return;
    }
    let positions: HashMap<&str, usize> = matched.strs().zip(0..).collect();
    let mut seen: HashSet<&str> = selector["matchLabels"].entries().iter().map(|(key, _)| key.as_str()).collect();
    for key in selector["matchExpressions"].items().iter().map(|expression| expression["key"].str()) {
        if let Some(position) = positions.get(key).filter(|_| !seen.insert(key)) {
            matched.unshown().item(*position).invalid("exists in both matchLabelKeys and labelSelector");
        }
    }
    let mismatched: HashSet<&str> = term["mismatchLabelKeys"].strs().collect();
    for key in matched.each() {
        key.invalid_if(mismatched.contains(key.str()), "exists in both matchLabelKeys and mismatchLabelKeys");
    }
}
