//! Warns of nodes that a DaemonSet seems meant for, but whose taints it does not tolerate. Its controller is silent on
//! those.

use std::collections::BTreeMap;

use podfate_cluster::NODE;
use podfate_data::pod::{containers, tolerates};
use podfate_data::{Pointer, Text, Value, map};
use podfate_finding::{Finding, Id, counted, some_of};

use crate::controller::Context;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const TOLERATIONS: &str = "/spec/template/spec/tolerations";
const MASTER: &str = "node-role.kubernetes.io/master";
const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
/// Labels that say where a pod can run, and not where it is meant to.
const PLATFORM_LABELS: [&str; 2] = ["kubernetes.io/os", "kubernetes.io/arch"];

/// A DaemonSet's template, and the nodes that it selects.
struct Daemon<'a> {
    spec: &'a Value,
    nodes: &'a [Value],
    selected: Vec<&'a Value>,
    /// The node labels that it requires, each with a value, or `None` if any will do.
    wanted: Vec<(&'a str, Option<&'a str>)>,
}

/// One warning for each taint.
pub(crate) fn warnings(context: &Context, set: &Value) -> Vec<Finding> {
    let (spec, nodes) = (&set["spec"]["template"]["spec"], context.cluster.all(&NODE));
    let wanted = wanted_labels(spec);
    let asks_for_devices = containers(spec)
        .any(|it| it.fields["resources"]["limits"].entries().iter().any(|(name, _)| name.contains('/')));
    if wanted.is_empty() && spec["tolerations"].is_empty() && !asks_for_devices {
        return Vec::new();
    }
    let mut tolerant = spec.clone();
    tolerant.set("tolerations", vec![map! { "operator" => "Exists" }]);
    let position = |name: &Text| nodes.binary_search_by(|node| node.name().cmp(name)).ok();
    let selected = (context.suitable_nodes)(&tolerant).iter().filter_map(position).map(|it| &nodes[it]).collect();
    let daemon = Daemon { spec, nodes, selected, wanted };
    let mut missed: BTreeMap<[&str; 3], (&Value, Vec<&Value>)> = BTreeMap::new();
    for (node, taint) in daemon.selected.iter().flat_map(|node| daemon.repelling(node).map(move |taint| (*node, taint)))
    {
        missed.entry(["key", "value", "effect"].map(|it| taint[it].str())).or_insert((taint, Vec::new())).1.push(node);
    }
    let warning = |(taint, nodes): (&Value, Vec<&Value>)| {
        let (why, path) = daemon.near_toleration(taint).or_else(|| daemon.other_sign(taint, &nodes))?;
        let names: Vec<_> = nodes.iter().map(|node| node.name()).collect();
        let (count, key, effect) = (counted(names.len(), "node"), taint["key"].str(), taint["effect"].str());
        let message =
            format!("it gets no pod on {count} with the taint {}, though {why}: {}", words(taint), some_of(&names));
        let help = format!(
            "If it is meant to run there, add the toleration {{key: {key}, operator: Exists, effect: {effect}}}."
        );
        Some(Finding::warning(Id::DaemonMissesNodes, message).by("daemon-set-controller").at(path, "").help(help))
    };
    missed.into_values().filter_map(warning).collect()
}

impl<'a> Daemon<'a> {
    /// The taints that keep it off a node. Those for a node's conditions come and go.
    fn repelling(&self, node: &'a Value) -> impl Iterator<Item = &'a Value> {
        node["spec"]["taints"].items().iter().filter(|taint| {
            taint["effect"] != "PreferNoSchedule"
                && !["node.kubernetes.io/", "node.cloudprovider.kubernetes.io/"]
                    .iter()
                    .any(|it| taint["key"].str().starts_with(it))
                && !self.spec["tolerations"].items().iter().any(|toleration| tolerates(toleration, taint))
        })
    }

    /// A toleration that misses `taint` only by its effect, or that matches no node because of its value or outdated
    /// key.
    fn near_toleration(&self, taint: &Value) -> Option<(String, Pointer)> {
        let mut tolerations = self.spec["tolerations"].items().iter().enumerate();
        let (index, toleration) = tolerations.find(|(_, toleration)| {
            let is_renamed = toleration["key"] == MASTER && taint["key"] == CONTROL_PLANE;
            let mut any_effect = Value::clone(toleration);
            any_effect.remove("effect");
            let mut taints = self.nodes.iter().flat_map(|node| node["spec"]["taints"].items());
            toleration["key"] == taint["key"] && tolerates(&any_effect, taint)
                || (toleration["key"] == taint["key"] || is_renamed)
                    && !taints.any(|other| tolerates(toleration, other))
        })?;
        Some((format!("it tolerates {}", words(toleration)), Pointer::new(TOLERATIONS).index(index)))
    }

    /// Another sign that it is meant for the `tainted` nodes: it requests the taint's resource, or selects them by a
    /// label.
    fn other_sign(&self, taint: &Value, tainted: &[&Value]) -> Option<(String, Pointer)> {
        let key = taint["key"].str();
        if containers(self.spec).any(|container| container.fields["resources"]["limits"].has(key)) {
            return Some((format!("it asks for {key}"), TOLERATIONS.into()));
        }
        let vendor = key.split_once('/').map(|(domain, _)| domain).filter(|domain| !domain.ends_with("kubernetes.io"));
        let (label, value) = self.wanted.iter().find(|(label, value)| {
            let has_it = |node: &&&Value| node.labels().get(label).is_some_and(|own| value.is_none_or(|it| *own == it));
            let is_akin = *label == key || vendor.is_some() && label.split('/').next() == vendor;
            let mut picked = self.selected.iter().filter(has_it);
            tainted.iter().any(|node| has_it(&node))
                && (is_akin || picked.all(|node| self.repelling(node).next().is_some()))
        })?;
        let selector = value.map_or(label.to_string(), |value| format!("{label}={value}"));
        Some((format!("it selects them by {selector}"), TOLERATIONS.into()))
    }
}

fn wanted_labels(spec: &Value) -> Vec<(&str, Option<&str>)> {
    let mut wanted: Vec<_> =
        spec["nodeSelector"].entries().iter().map(|(key, value)| (&**key, value.as_str())).collect();
    let terms = spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"].items();
    for test in terms.iter().flat_map(|term| term["matchExpressions"].items()) {
        match test["operator"].str() {
            "In" => wanted.extend(test["values"].strs().map(|value| (test["key"].str(), Some(value)))),
            "Exists" | "Gt" | "Lt" => wanted.push((test["key"].str(), None)),
            _ => {}
        }
    }
    wanted.retain(|(label, _)| !PLATFORM_LABELS.iter().any(|platform| label.ends_with(platform)));
    wanted
}

/// A taint or a toleration as `key=value:effect`.
fn words(taint: &Value) -> String {
    let part = |mark: &str, field: &str| {
        if taint[field].is_empty() { String::new() } else { format!("{mark}{}", taint[field].str()) }
    };
    format!("{}{}{}", taint["key"].str(), part("=", "value"), part(":", "effect"))
}
