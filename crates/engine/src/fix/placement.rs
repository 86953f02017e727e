//! Gets a pod onto a node that it is meant for, by a toleration or a node selector.

use std::collections::BTreeMap;

use podfate_cluster::{Cluster, NODE};
use podfate_data::pod::tolerates;
use podfate_data::{Pointer, Value, map};
use podfate_finding::{Id, Verdict};

use super::draft::Draft;
use super::{Search, is_through};
use crate::engine::Engine;
use crate::fate::Fate;

impl Search<'_> {
    /// Only a draft that passes counts, so no toleration ever breaks a placement rule.
    pub(super) fn place(&mut self, draft: &Draft, fate: &Fate) -> Option<(Draft, Fate)> {
        let is_lost = matches!(fate.verdict(), Verdict::Unschedulable | Verdict::Misplaced);
        // If a webhook failed open, the pod lacks what it would have added, and the fix is to repair the webhook.
        let lacks_a_webhook = fate.findings.iter().any(|finding| finding.id == Id::WebhookFailedOpen);
        let [spec] = &draft.specs()[..] else { return None };
        if !is_lost || lacks_a_webhook || !self.options.allow_unsafe {
            return None;
        }
        let confined = confined(self.cluster, draft, spec, &fate.subject.namespace);
        let mut tolerations = missing_tolerations(self.cluster, draft.get(spec));
        tolerations.insert(0, Vec::new());
        let bases = [Some(draft).filter(|_| fate.verdict() == Verdict::Unschedulable), confined.as_ref()];
        let candidates =
            tolerations.iter().flat_map(|tolerations| bases.into_iter().flatten().map(move |base| (base, tolerations)));
        for (base, tolerations) in candidates {
            let mut candidate = base.clone();
            for toleration in tolerations {
                candidate.append(&spec.clone().key("tolerations"), toleration.clone(), "so that it fits a node");
            }
            if candidate.object != draft.object {
                let fate = self.try_out(&candidate)?;
                if is_through(&fate) && fate.placement.as_ref().is_some_and(|placement| placement.is_certain) {
                    return Some((candidate, fate));
                }
            }
        }
        None
    }
}

/// The draft with a node selector for the labels that placement rules name.
fn confined(cluster: &Engine, draft: &Draft, spec: &Pointer, namespace: &str) -> Option<Draft> {
    let template =
        super::draft::split(spec).map(|(template, _)| draft.get(&template).labels().clone()).unwrap_or_default();
    let pod = map! { "metadata" => map! { "labels" => template, "namespace" => namespace } };
    let rules = cluster.options().expectations.iter().filter(|rule| rule.selects(&pod));
    let mut confined = draft.clone();
    for (key, value) in rules.flat_map(|rule| rule.labels()) {
        confined.set(&spec.clone().key("nodeSelector").key(key), value, "to keep it on the nodes that it is meant for");
    }
    (confined.object != draft.object).then_some(confined)
}

/// For each set of nodes with the same taints, the tolerations that the pod lacks; the fewest first.
fn missing_tolerations(cluster: &Cluster, spec: &Value) -> Vec<Vec<Value>> {
    let bars = |taint: &&Value| {
        taint["effect"] != "PreferNoSchedule" && !spec["tolerations"].items().iter().any(|own| tolerates(own, taint))
    };
    // These mark an unhealthy node or the control plane, so no toleration is added for them.
    let is_reserved = |taint: &Value| {
        ["node.kubernetes.io/", "node-role.kubernetes.io/", "CriticalAddonsOnly"]
            .iter()
            .any(|start| taint["key"].str().starts_with(start))
    };
    let toleration = |taint: &Value| {
        let mut toleration = map! { "effect" => &taint["effect"], "key" => &taint["key"] };
        match taint["value"].is_empty() {
            true => toleration.set("operator", "Exists"),
            false => toleration.set("value", &taint["value"]),
        }
        toleration
    };
    let mut distinct = BTreeMap::new();
    for node in cluster.all(&NODE) {
        let taints: Vec<_> = node["spec"]["taints"].items().iter().filter(bars).collect();
        if !taints.is_empty() && !taints.iter().any(|taint| is_reserved(taint)) {
            let tolerations: Vec<_> = taints.into_iter().map(toleration).collect();
            distinct.insert((tolerations.len(), Value::from(tolerations.clone()).to_string()), tolerations);
        }
    }
    distinct.into_values().collect()
}
