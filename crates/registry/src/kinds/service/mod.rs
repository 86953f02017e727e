//! Services.

mod addresses;
mod rules;

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::fill;
use crate::field::Field;
use crate::names::Syntax;
use crate::prepare::{gated, reset_status};
use crate::strategy::Strategy;
use crate::{Problem, change, gates, walk};

pub const STRATEGY: Strategy = Strategy {
    name_syntax,
    defaults,
    prepare,
    validate: Some(rules::service),
    validate_update,
    warn: rules::warn,
    ..Strategy::namespaced("", "Service")
};

/// A field, and whether a spec needs it.
type DependentField = (&'static str, fn(&Value) -> bool);

const TYPE_DEPENDENT: [DependentField; 9] = [
    ("clusterIP", has_cluster_ip),
    ("clusterIPs", has_cluster_ip),
    ("ipFamilies", has_cluster_ip),
    ("ipFamilyPolicy", has_cluster_ip),
    ("internalTrafficPolicy", has_cluster_ip),
    ("allocateLoadBalancerNodePorts", is_load_balancer),
    ("loadBalancerClass", is_load_balancer),
    ("healthCheckNodePort", |spec| is_load_balancer(spec) && spec["externalTrafficPolicy"] == "Local"),
    ("externalTrafficPolicy", |spec| has_node_ports(spec) || has_cluster_ip(spec) && spec.has("externalIPs")),
];
const GATED_FIELDS: &[gated::Feature] = &[(gates::SERVICE_TRAFFIC_DISTRIBUTION, &["trafficDistribution"])];
const ONCE_SET: &str = "may not change once set";

/// `ValidateServiceName`, pkg/apis/core/validation/validation.go.
fn name_syntax(release: &ServerVersion, is_update: bool) -> Syntax {
    if is_update && release.since(34) || release.enabled(gates::RELAXED_SERVICE_NAME_VALIDATION) {
        Syntax::DnsLabel
    } else {
        Syntax::Dns1035Label
    }
}

/// `SetDefaults_Service`, pkg/apis/core/v1/defaults.go.
fn defaults(service: &mut Value, release: &ServerVersion) {
    let spec = service.entry("spec");
    fill(spec, "sessionAffinity", "None");
    fill(spec, "type", "ClusterIP");
    if spec["sessionAffinity"] == "None" {
        spec.remove("sessionAffinityConfig");
    } else if spec["sessionAffinity"] == "ClientIP" {
        spec.entry("sessionAffinityConfig").entry("clientIP").set_default("timeoutSeconds", 10800);
    }
    for port in spec.items_of_mut("ports") {
        fill(port, "protocol", "TCP");
        fill(port, "targetPort", port["port"].int());
    }
    let kind = spec["type"].text();
    if matches!(&*kind, "NodePort" | "LoadBalancer")
        || kind == "ClusterIP" && spec.has("externalIPs") && release.since(28)
    {
        fill(spec, "externalTrafficPolicy", "Cluster");
    }
    if matches!(&*kind, "NodePort" | "LoadBalancer" | "ClusterIP") {
        spec.set_default("internalTrafficPolicy", "Cluster");
    }
    if kind == "LoadBalancer" {
        spec.set_default("allocateLoadBalancerNodePorts", true);
    }
}

/// An update that changes the type drops the fields that only the old type needs, unless it changes them too
/// (`dropTypeDependentFields`, pkg/registry/core/service/strategy.go).
fn prepare(service: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(service, old, GATED_FIELDS, release);
    reset_status(service, old, map! { "loadBalancer" => map! {} });
    let (spec, old) = (service.entry("spec"), &old.unwrap_or(Value::null())["spec"]);
    for (field, is_needed) in TYPE_DEPENDENT {
        if is_needed(old) && !is_needed(spec) && spec[field] == old[field] {
            spec.remove(field);
        }
    }
    let keeps_port = |port: &Value| old["ports"].items().iter().any(|former| former["nodePort"] == port["nodePort"]);
    let mut node_ports = spec["ports"].items().iter().filter(|port| port.has("nodePort"));
    if has_node_ports(old) && !has_node_ports(spec) && node_ports.all(keeps_port) {
        walk::remove(spec, "ports.*.nodePort");
    }
    Vec::new()
}

fn has_cluster_ip(spec: &Value) -> bool {
    spec["type"] != "ExternalName"
}

fn has_node_ports(spec: &Value) -> bool {
    matches!(spec["type"].str(), "NodePort" | "LoadBalancer")
}

fn is_load_balancer(spec: &Value) -> bool {
    spec["type"] == "LoadBalancer"
}

/// `ValidateServiceUpdate`, pkg/apis/core/validation/validation.go.
fn validate_update(service: &Field, old: &Value) {
    let (spec, old_spec) = (service.at("spec"), &old["spec"]);
    service.classed(Problem::Immutable, || allocations(&spec, old_spec));
}

/// A cluster IP or node port that an update leaves out keeps its value. An ExternalName Service has neither.
fn allocations(spec: &Field, old: &Value) {
    let is_either = |kind| [&spec["type"], &old["type"]].map(|own| *own == kind);
    if is_either("ExternalName") == [false; 2] {
        let (address, former) = (spec.at("clusterIP").shown_as("clusterIPs[0]"), &old["clusterIP"]);
        // A manifest does not show the address that was allocated, but that is never `None`.
        let is_other = if former.is_empty() { address.str() == "None" } else { address.value != former };
        if !address.is_empty() && is_other {
            address.holding(&vec![spec["clusterIP"].clone()].into()).invalid_structure(ONCE_SET);
        }
    }
    if is_either("LoadBalancer") == [true; 2] {
        if change::has_changed(spec, old, "loadBalancerClass") {
            spec.at("loadBalancerClass").invalid_optional(ONCE_SET);
        }
        let (port, former) = (spec.at("healthCheckNodePort"), old["healthCheckNodePort"].int());
        let is_needed = spec["externalTrafficPolicy"] == "Local";
        port.forbidden_if(is_needed && former != 0 && ![0, former].contains(&port.int()), "field is immutable");
    }
}
