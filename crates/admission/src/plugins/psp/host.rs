//! A policy's rules for host namespaces, host ports, sysctls, privileges and runtime classes.

use podfate_data::go::Quoted;
use podfate_data::{Pointer, Value};
use podfate_registry::gates;

use super::review::{Review, allows, in_ranges, invalid};
use crate::plugins::pod_security::is_safe_sysctl;

pub(super) fn namespaces(review: &mut Review) {
    for (field, noun) in [("hostNetwork", "network"), ("hostPID", "PID"), ("hostIPC", "IPC")] {
        if review.pod["spec"][field].is_true() && !review.rules[field].is_true() {
            let words = invalid(&review.in_context(field), true, format_args!("Host {noun} is not allowed to be used"));
            review.fault(
                review.here().key(field),
                field,
                format_args!("shares the node's {noun} namespace ({field})"),
                words,
            );
        }
    }
}

pub(super) fn sysctls(review: &mut Review) {
    for (index, sysctl) in review.own("sysctls").items().iter().enumerate() {
        let name = sysctl["name"].str();
        let matches =
            |pattern: &str| pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix));
        let is_in = |list: &str| review.rules[list].strs().any(matches);
        let (rule, adjective) = if is_in("forbiddenSysctls") {
            ("forbiddenSysctls", "")
        } else if is_safe_sysctl(name, 24) || is_in("allowedUnsafeSysctls") {
            continue;
        } else {
            ("allowedUnsafeSysctls", "unsafe ")
        };
        let words = format!(
            "pod.spec.securityContext.sysctls[{index}]: Forbidden: {adjective}sysctl {} is not allowed",
            Quoted(name)
        );
        review.fault(review.in_context("sysctls").index(index), rule, format_args!("sets the sysctl {name}"), words);
    }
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
    if review.own("privileged").is_true() && !rules["privileged"].is_true() {
        setting(review, "privileged", "runs privileged", "Privileged containers are not allowed");
    }
    let kind = review.own("procMount").as_str().unwrap_or("Default");
    // Without the gate, the server drops the list from the policy.
    let listed = rules.get("allowedProcMountTypes").filter(|_| review.release.enabled(gates::PROC_MOUNT_TYPE));
    if !listed.map_or(kind == "Default", |listed| allows(listed, kind)) {
        let path = review.in_context("procMount");
        let words = invalid(&path, Quoted(kind), "ProcMountType is not allowed");
        review.fault(path, "allowedProcMountTypes", format_args!("mounts /proc as {kind}"), words);
    }
    for (index, name) in review.own("capabilities")["add"].strs().enumerate() {
        if !allows(&rules["allowedCapabilities"], name)
            && !rules["defaultAddCapabilities"].strs().any(|given| given == name)
        {
            let list = review.in_context("capabilities").key("add");
            let words = invalid(&list, Quoted(name), "capability may not be added");
            review.fault(list.index(index), "allowedCapabilities", format_args!("adds the capability {name}"), words);
        }
    }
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

pub(super) fn hardening(review: &mut Review) {
    let (read_only, escalation) = ("readOnlyRootFilesystem", "allowPrivilegeEscalation");
    if review.rules[read_only].is_true() && review.own(read_only).is_false() {
        setting(review, read_only, "has a writable root filesystem", "ReadOnlyRootFilesystem must be set to true");
    }
    if review.rules[escalation].is_false() && review.own(escalation).is_true() {
        let why = "Allowing privilege escalation for containers is not allowed";
        setting(review, escalation, "allows privilege escalation", why);
    }
}

/// A switch of the `securityContext` is set against the policy's switch of the same name.
fn setting(review: &mut Review, field: &str, deed: &str, why: &str) {
    let path = review.in_context(field);
    let words = invalid(&path, review.own(field), why);
    review.fault(path, field, deed, words);
}
