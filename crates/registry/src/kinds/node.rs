//! Nodes.

use std::collections::HashSet;

use podfate_data::Value;
use podfate_data::go::Quoted;

use crate::address::Cidr;
use crate::defaults::round_amounts;
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::validate::network;
use crate::{ErrorKind, Problem, change, walk};

pub const STRATEGY: Strategy = Strategy {
    defaults: |node, _| {
        walk::change(node, "spec", &mut pod_ranges);
        walk::change(node, "status", &mut status_defaults);
    },
    validate: Some(validate),
    validate_update,
    ..Strategy::cluster("", "Node")
};

/// `podCIDR` is the first of `podCIDRs`, and wins where they differ (`Convert_v1_NodeSpec_To_core_NodeSpec`,
/// pkg/apis/core/v1/conversion.go).
fn pod_ranges(spec: &mut Value) {
    let (single, first) = (spec["podCIDR"].clone(), spec["podCIDRs"][0].clone());
    if single.is_empty() {
        walk::assign(spec, "podCIDR", &first);
    } else if single != first {
        spec.set("podCIDRs", vec![single]);
    }
}

/// `SetDefaults_NodeStatus`, pkg/apis/core/v1/defaults.go.
fn status_defaults(status: &mut Value) {
    round_amounts(status, "capacity");
    round_amounts(status, "allocatable");
    if let Some(capacity) = status.get("capacity").cloned() {
        status.set_default("allocatable", capacity);
    }
}

/// `ValidateNode`, pkg/apis/core/validation/validation.go.
fn validate(node: &Field, _: Option<&Value>) {
    let mut seen = HashSet::new();
    for taint in node.down("spec.taints").shown_alone("metadata.taints").each() {
        taint.at("key").is(Syntax::QualifiedName);
        let faults = Syntax::LabelValue.faults(taint["value"].str(), taint.release());
        taint.at("value").invalid_if(!faults.is_empty(), faults.join(";"));
        taint.at("effect").needs_one_of(&["NoSchedule", "PreferNoSchedule", "NoExecute"]);
        if !seen.insert((taint["key"].text(), taint["effect"].text())) {
            let detail = "taints must be unique by key and effect pair";
            let [key, value, effect] = ["key", "value", "effect"].map(|name| Quoted(taint[name].str()));
            let dump = format!("core.Taint{{Key:{key}, Value:{value}, Effect:{effect}, TimeAdded:<nil>}}");
            let json = format!(r#"{{"Key":{key},"Value":{value},"Effect":{effect},"TimeAdded":null}}"#);
            taint.fail(ErrorKind::Duplicate, Some(taint.reworded(34, dump, json)), &detail);
        }
    }
    ranges(&node.down("spec.podCIDRs"));
    for list in ["status.capacity", "status.allocatable"] {
        node.down(list).each_entry().for_each(|(name, amount)| crate::validate::pod::resources::amount(&amount, name));
    }
}

fn ranges(ranges: &Field) {
    let (mut widths, mut seen) = (Vec::new(), HashSet::new());
    for range in ranges.each() {
        if ranges.since(30) {
            network::cidr(&range, range.str(), network::NO_CIDR);
        } else if Cidr::parse(range.str()).is_none() {
            range.invalid_as(ranges.value, "must be valid CIDR");
        }
        if ranges.before(33) {
            range.unique(&mut seen);
        }
        widths.extend(Cidr::parse(range.str()).map(Cidr::width));
    }
    if widths.iter().collect::<HashSet<_>>().len() < widths.len() {
        ranges.invalid_structure("may specify no more than one CIDR for each IP family");
    }
}

/// `ValidateNodeUpdate`, pkg/apis/core/validation/validation.go.
fn validate_update(node: &Field, old: &Value) {
    let (spec, old) = (node.at("spec"), &old["spec"]);
    node.classed(Problem::Immutable, || {
        for (name, shown) in [("podCIDRs", "podCIDR"), ("providerID", "providerID")] {
            let detail = format_args!("node updates may not change {shown} except from \"\" to valid");
            spec.at(name).forbidden_if(old.has(name) && change::has_changed(&spec, old, name), detail);
        }
    });
}
