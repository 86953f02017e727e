//! Defaults of the kinds that admission plugins and policies read.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::{Gvk, Release, Value};

use super::{fill, inherit, round_amounts, volume};
use crate::walk;

const RBAC: &str = "rbac.authorization.k8s.io";

pub fn object(gvk: &Gvk, object: &mut Value, release: &Release) {
    match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("", "LimitRange") => walk::change(object, "spec.limits.*", &mut limit_range_item),
        ("", "Namespace") => namespace(object),
        ("", "Node") => walk::change(object, "status", &mut node_status),
        ("", "PersistentVolume") => {
            fill(object.entry("spec"), "persistentVolumeReclaimPolicy", "Retain");
            object.entry("spec").set_default("volumeMode", "Filesystem");
            volume::sources(object.entry("spec"), release);
            fill(object.entry("status"), "phase", "Pending");
        }
        ("", "ResourceQuota") => {
            walk::change(object, "spec", &mut |spec| round_amounts(spec, "hard"));
            walk::change(object, "status", &mut |status| {
                ["hard", "used"].iter().for_each(|k| round_amounts(status, k))
            });
        }
        ("", "Secret") => secret(object),
        ("", "Service") => service(object.entry("spec")),
        ("networking.k8s.io", "NetworkPolicy") => network_policy(object.entry("spec")),
        ("policy", "PodSecurityPolicy") => object.entry("spec").set_default("allowPrivilegeEscalation", true),
        ("scheduling.k8s.io", "PriorityClass") => object.set_default("preemptionPolicy", "PreemptLowerPriority"),
        ("storage.k8s.io", "CSIDriver") => driver(object.entry("spec")),
        ("storage.k8s.io", "StorageClass") => {
            object.set_default("reclaimPolicy", "Delete");
            object.set_default("volumeBindingMode", "Immediate");
        }
        (RBAC, "RoleBinding" | "ClusterRoleBinding") => binding(object),
        _ => {}
    }
}

fn limit_range_item(item: &mut Value) {
    if item["type"] == "Container" {
        for (heir, source) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")] {
            let amounts = item[source].clone();
            inherit(item, heir, &amounts);
        }
    }
    for key in ["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"] {
        round_amounts(item, key);
    }
}

fn namespace(namespace: &mut Value) {
    let name = namespace["metadata"]["name"].clone();
    if !name.is_empty() {
        namespace.entry("metadata").entry("labels").set("kubernetes.io/metadata.name", name);
    }
    fill(namespace.entry("status"), "phase", "Active");
}

fn node_status(status: &mut Value) {
    round_amounts(status, "capacity");
    round_amounts(status, "allocatable");
    if let Some(capacity) = status.get("capacity").cloned() {
        status.set_default("allocatable", capacity);
    }
}

fn secret(secret: &mut Value) {
    fill(secret, "type", "Opaque");
    for (key, text) in secret.remove("stringData").unwrap_or_default().entries() {
        secret.entry("data").set(key, STANDARD.encode(text.str()));
    }
}

fn service(spec: &mut Value) {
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
    if matches!(&*kind, "NodePort" | "LoadBalancer") || kind == "ClusterIP" && spec.has("externalIPs") {
        fill(spec, "externalTrafficPolicy", "Cluster");
    }
    if matches!(&*kind, "NodePort" | "LoadBalancer" | "ClusterIP") {
        spec.set_default("internalTrafficPolicy", "Cluster");
    }
    if kind == "LoadBalancer" {
        spec.set_default("allocateLoadBalancerNodePorts", true);
    }
}

fn network_policy(spec: &mut Value) {
    for route in ["ingress.*.ports.*", "egress.*.ports.*"] {
        walk::change(spec, route, &mut |port| port.set_default("protocol", "TCP"));
    }
    let directions: Value = ["Ingress"].into_iter().chain(spec.has("egress").then_some("Egress")).collect();
    fill(spec, "policyTypes", directions);
}

fn binding(binding: &mut Value) {
    fill(binding.entry("roleRef"), "apiGroup", RBAC);
    for subject in binding.items_of_mut("subjects") {
        if matches!(subject["kind"].str(), "User" | "Group") {
            fill(subject, "apiGroup", RBAC);
        }
    }
}

fn driver(spec: &mut Value) {
    spec.set_default("attachRequired", true);
    for name in ["podInfoOnMount", "requiresRepublish", "storageCapacity"] {
        spec.set_default(name, false);
    }
    spec.set_default("fsGroupPolicy", "ReadWriteOnceWithFSType");
    fill(spec, "volumeLifecycleModes", vec![Value::from("Persistent")]);
}
