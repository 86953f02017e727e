//! A policy's rules for host namespaces, host ports, sysctls, privileges and runtime classes.

use podfate_data::go::Quoted;
use podfate_data::{Pointer, Value};
use podfate_registry::gates;

use crate::plugins::pod_security::is_safe_sysctl;
use crate::plugins::security_context::{Review, allows, checks, in_ranges, invalid};

pub(super) fn namespaces(review: &mut Review) {
    ["hostNetwork", "hostPID", "hostIPC"].into_iter().for_each(|field| checks::host_namespace(review, field, field));
}

pub(super) fn sysctls(review: &mut Review) {
    checks::sysctls(review, |name| is_safe_sysctl(name, 24));
}

pub(super) fn runtime_class(review: &mut Review) {
    let (Some(name), Some(rule)) = (review.pod["spec"]["runtimeClassName"].as_str(), review.rules.get("runtimeClass"))
    else {
        return;
    };
    if !allows(&rule["allowedRuntimeClassNames"], name) {
        let words = format!("spec.runtimeClassName: Invalid value: {}", Quoted(name));
        review.fault(
            "/spec/runtimeClassName".into(),
            "runtimeClass",
            format_args!("has the runtime class {name}"),
            words,
        );
    }
}

pub(super) fn privileges(review: &mut Review) {
    let rules = review.rules;
    checks::privileged(review, "privileged");
    let kind = review.own("procMount").as_str().unwrap_or("Default");
    // Without the gate, the server drops the list from the policy.
    let listed = rules.get("allowedProcMountTypes").filter(|_| review.release.enabled(gates::PROC_MOUNT_TYPE));
    if !listed.map_or(kind == "Default", |listed| allows(listed, kind)) {
        let path = review.in_context("procMount");
        let words = invalid(&path, Quoted(kind), "ProcMountType is not allowed");
        review.fault(path, "allowedProcMountTypes", format_args!("mounts /proc as {kind}"), words);
    }
    checks::capabilities(review);
}

pub(super) fn ports(review: &mut Review) {
    let (Some(container), ranges) = (review.container, &review.rules["hostPorts"]) else { return };
    for (index, port) in container.fields["ports"].items().iter().map(|port| port["hostPort"].int()).enumerate() {
        if port > 0 && !in_ranges(ranges, port) {
            let allowed = ranges.items().iter().map(port_range).collect::<Vec<_>>().join(",");
            let why = format!("Host port {port} is not allowed to be used. Allowed ports: [{allowed}]");
            let words = invalid(&review.here().key("hostPort"), port, why);
            let path = review.here().join(&Pointer::new(format!("/ports/{index}/hostPort")));
            review.fault(path, "hostPorts", format_args!("takes the node's port {port}"), words);
        }
    }
}

fn port_range(range: &Value) -> String {
    let (min, max) = (range["min"].int(), range["max"].int());
    if min == max { min.to_string() } else { format!("{min}-{max}") }
}
