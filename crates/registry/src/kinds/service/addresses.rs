//! What the API server checks while it allocates a Service's addresses and node ports. It stops at the first step that
//! fails, before any other validation (pkg/registry/core/service/storage/alloc.go).
//!
//! Which ranges and address families a cluster has is not known here.

use std::collections::{HashMap, HashSet};

use podfate_data::Value;

use super::{has_cluster_ip, has_node_ports};
use crate::field::Field;
use crate::validate::network;
use crate::{address, walk};

/// The spec with `clusterIPs` in line with `clusterIP`, and what an update leaves out taken from the stored Service
/// (`normalizeClusterIPs` and `patchAllocatedValues`, pkg/registry/core/service/storage/storage.go).
pub fn normalized(spec: &Value, old: &Value) -> Value {
    let mut spec = spec.clone();
    if !old.is_null() && has_cluster_ip(old) && has_cluster_ip(&spec) {
        for key in ["clusterIP", "clusterIPs", "ipFamilyPolicy"] {
            if !spec.has(key) {
                walk::assign(&mut spec, key, &old[key]);
            }
        }
    }
    let is_stale = !old.is_null() && spec["clusterIP"] != old["clusterIP"] && spec["clusterIPs"] == old["clusterIPs"];
    if is_stale {
        spec.remove("clusterIPs");
    }
    if spec.has("clusterIP") && !spec.has("clusterIPs") {
        spec.set("clusterIPs", vec![spec["clusterIP"].clone()]);
    }
    spec
}

/// Returns whether allocation gets through.
pub fn allocate(spec: &Field, old: &Value) -> bool {
    let steps: [&dyn Fn(); 3] = [&|| families(spec), &|| policy(spec, old), &|| node_ports(spec, old)];
    let errors = spec.error_count();
    !has_cluster_ip(spec)
        || steps.iter().all(|step| {
            step();
            spec.error_count() == errors
        })
}

/// `ValidateServiceClusterIPsRelatedFields`, pkg/apis/core/validation/validation.go.
fn families(spec: &Field) {
    let (addresses, families) = (spec.at("clusterIPs"), spec.at("ipFamilies"));
    if !spec.has("clusterIP") && !addresses.is_empty() {
        addresses.invalid_structure("must be empty when `clusterIP` is not specified");
    } else if spec["clusterIP"] != addresses[0] {
        addresses.invalid_structure("first value must match `clusterIP`");
    }
    let mut seen = HashSet::new();
    for family in families.each() {
        family.among(&["IPv4", "IPv6"]);
        family.unique(&mut seen);
    }
    spec.at("ipFamilyPolicy").one_of(&["PreferDualStack", "RequireDualStack", "SingleStack"]);
    let errors = spec.error_count();
    for (index, written) in addresses.each().enumerate() {
        if index > 0 || written.str() != "None" {
            let primary = spec.at("clusterIP").shown_at(&written);
            network::ip(if primary.value == written.value { &primary } else { &written });
        } else if addresses.items().len() > 1 {
            addresses.invalid_structure("'None' must be the first and only value");
        }
    }
    let are_sound = spec.error_count() == errors;
    if addresses.items().len() > 2 {
        addresses.invalid_structure("may only hold up to 2 values");
    }
    let family_of = |text: &str| address::parse(text).map(|address| if address.is_ipv4() { "IPv4" } else { "IPv6" });
    if are_sound && addresses.items().len() > 1 && addresses.strs().map(family_of).collect::<HashSet<_>>().len() < 2 {
        addresses.invalid_structure("may specify no more than one IP for each IP family");
    }
    for (index, written) in addresses.each().enumerate().filter(|_| are_sound) {
        let wanted = families[index].str();
        let is_other = matches!(wanted, "IPv4" | "IPv6") && family_of(written.str()).is_some_and(|own| own != wanted);
        written.invalid_if(is_other, format_args!("expected an {wanted} value as indicated by `ipFamilies[{index}]`"));
    }
}

/// `initIPFamilies`.
fn policy(spec: &Field, old: &Value) {
    let policy = spec.at("ipFamilyPolicy");
    let is_bare = spec["clusterIP"] == "None" && !spec.has("selector");
    let is_single = policy.as_str().map_or(!is_bare, |policy| policy == "SingleStack");
    for (list, one, several) in
        [("clusterIPs", "cluster IP", "cluster IPs"), ("ipFamilies", "IP family", "IP families")]
    {
        let count = spec[list].items().len();
        if is_single && count == 2 && spec[list] != old[list] {
            let detail =
                format_args!("must be 'RequireDualStack' or 'PreferDualStack' when multiple {several} are specified");
            policy.invalid_as("SingleStack", detail);
        }
        let is_reduced = !is_single && count > 0 && count < old[list].items().len();
        policy.invalid_if(is_reduced, format_args!("must be 'SingleStack' to release the secondary {one}"));
    }
}

/// Entries may share a node port only if they share `port` too (`initNodePorts`), and none may take the port that is
/// held for health checks.
fn node_ports(spec: &Field, old: &Value) {
    let (ports, mut owners) = (spec.at("ports"), HashMap::new());
    for entry in ports.each().filter(|entry| has_node_ports(spec) && entry.has("nodePort")) {
        let owner = *owners.entry(entry["nodePort"].int()).or_insert(entry["port"].int());
        if old.is_null() && owner != entry["port"].int() || entry["nodePort"] == old["healthCheckNodePort"] {
            return entry.at("nodePort").invalid("provided port is already allocated");
        }
    }
}

/// The port for health checks that a dry run makes up: one above the highest so far
/// (`PortAllocationOperation.AllocateNext`, pkg/registry/core/service/portallocator/operation.go).
pub fn dry_health_port(spec: &Value) -> i64 {
    let next = |highest: i64| if highest == 0 { 32769 } else { highest.saturating_add(1) };
    let ports = spec["ports"].items().iter();
    next(ports.fold(0, |highest, port| port["nodePort"].as_int().map_or(next(highest), |own| own.max(highest))))
}
