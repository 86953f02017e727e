//! Warnings about a pod or pod template (`warningsForPodSpecAndMeta`, pkg/api/pod/warnings.go).

use std::collections::BTreeSet;

use podfate_data::Value;
use podfate_data::go::Quoted;

use super::{container, placement, volume, whole_bytes};
use crate::field::Field;
use crate::profile::{self, APPARMOR_DEPRECATED, APPARMOR_PREFIX, SECCOMP_POD, SECCOMP_PREFIX};
use crate::{address, gates};

/// An annotation, the minor version in which it stopped working, and the field that replaced it.
const DEAD_ANNOTATIONS: [(&str, u8, &str); 3] = [
    ("scheduler.alpha.kubernetes.io/critical-pod", 16, "priorityClassName"),
    ("security.alpha.kubernetes.io/sysctls", 11, "sysctls"),
    ("security.alpha.kubernetes.io/unsafe-sysctls", 11, "sysctls"),
];

pub fn pod(pod: &Field, is_pod: bool) {
    let (spec, annotations) = (pod.at("spec"), pod.down("metadata.annotations"));
    placement::node_labels(&spec);
    for (key, minor, successor) in DEAD_ANNOTATIONS.into_iter().filter(|(key, ..)| annotations.has(key)) {
        annotations.key(key).warn(format_args!("non-functional in v1.{minor}+; use the \"{successor}\" field instead"));
    }
    volume::volumes(&spec.at("volumes"));
    repeats(&spec.at("hostAliases"), "ip");
    if spec.before(26) {
        repeats(&spec.at("volumes"), "name");
    }
    repeats(&spec.at("imagePullSecrets"), "name");
    for secret in spec.at("imagePullSecrets").each().filter(|secret| secret["name"].is_empty()) {
        secret.at("name").warn("invalid empty name \"\"");
    }
    ["memory", "ephemeral-storage"].iter().for_each(|name| whole_bytes(&spec.at("overhead").key(name)));
    seccomp(&annotations.key(SECCOMP_POD), &spec);
    spec.for_each_container(|each| {
        if let Some((key, _)) = profile::container_annotation(&annotations, SECCOMP_PREFIX, each) {
            seccomp(&annotations.key(key), each);
        }
        // A Pod gets this warning earlier, from `prepare`.
        if !is_pod && spec.enabled(gates::APPARMOR_FIELDS) {
            apparmor(&annotations, each, &spec);
        }
        container::container(each);
    });
    container::ports(&spec);
    if spec["terminationGracePeriodSeconds"].int() < 0 && spec.since(26) {
        spec.at("terminationGracePeriodSeconds")
            .warn("must be >= 0; negative values are invalid and will be treated as 1");
    }
    placement::pod_selectors(&spec);
    if spec.since(33) {
        spec.at("dnsConfig").for_each("nameservers", ip_address);
        spec.for_each("hostAliases", |alias| ip_address(&alias.at("ip")));
    }
}

/// Warns of each item that has the same value in the field `key` as an earlier one.
pub fn repeats(list: &Field, key: &str) {
    let mut seen = BTreeSet::new();
    for item in list.each().filter(|item| !seen.insert(item[key].text())) {
        item.at(key).warn(format_args!("duplicate {key} {}", Quoted(item[key].str())));
    }
}

fn seccomp(annotation: &Field, holder: &Value) {
    if !annotation.is_null() && !holder["securityContext"].has("seccompProfile") {
        let state = match annotation.release().version.0 {
            ..=24 => "deprecated since v1.19, non-functional in v1.25+",
            25..=26 => "deprecated since v1.19, non-functional in a future release",
            _ => "non-functional in v1.27+",
        };
        annotation.warn(format_args!("{state}; use the \"seccompProfile\" field instead"));
    }
}

fn apparmor(annotations: &Field, container: &Value, spec: &Value) {
    let has_field = [container, spec].iter().any(|holder| holder["securityContext"].has("appArmorProfile"));
    if let Some((key, _)) =
        profile::container_annotation(annotations, APPARMOR_PREFIX, container).filter(|_| !has_field)
    {
        annotations.key(key).warn(APPARMOR_DEPRECATED);
    }
}

fn ip_address(ip: &Field) {
    let Some(canonical) = address::parse(ip.str()).map(|address| address.to_string()) else { return };
    let written = Quoted(ip.str());
    if address::ambiguity(ip.str()).is_some() {
        ip.warn(format_args!(
            "non-standard IP address {written} will be considered invalid in a future Kubernetes release: use \"{canonical}\""
        ));
    } else if canonical != ip.str() {
        ip.warn(format_args!("IPv6 address {written} should be in RFC 5952 canonical format (\"{canonical}\")"));
    }
}
