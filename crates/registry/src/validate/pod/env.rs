//! Environment variables, and the downward API selectors that volumes use too (`ValidateEnv`, `ValidateEnvFrom` and
//! `validateObjectFieldSelector`, pkg/apis/core/validation/validation.go).

use std::collections::HashMap;

use podfate_data::{Quantity, Value};

use crate::error::Tightening;
use crate::field::Field;
use crate::gates;
use crate::names::Syntax;
use crate::resource::HUGE_PAGES;
use crate::validate::{metadata, paths};

const ENV_FIELDS: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
/// Field labels that the API server can convert, but that a variable may not select.
const OTHER_FIELDS: [&str; 5] =
    ["metadata.annotations", "metadata.labels", "spec.restartPolicy", "spec.schedulerName", "status.phase"];
const RESOURCES: &[&str] = &[
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];
const BYTE_DIVISORS: &str = "1, 1k, 1M, 1G, 1T, 1P, 1E, 1Ki, 1Mi, 1Gi, 1Ti, 1Pi, 1Ei";

pub fn env(container: &Field) {
    container.for_each("env", |variable| {
        let name = variable.at("name");
        if name.needed() {
            variable_name(&name);
        }
        variable.with("valueFrom", |source| value_source(source, variable.has("value")));
    });
    container.for_each("envFrom", |source| {
        source.with("prefix", variable_name);
        let mut count = 0;
        for reference in ["configMapRef", "secretRef"].iter().filter_map(|name| source.given(name)) {
            count += 1;
            if reference.at("name").needed() {
                metadata::name_prefix(&reference.at("name"), Syntax::DnsSubdomain);
            }
        }
        one_source(&source.unshown(), count, "`configMapRef` or `secretRef`");
    });
}

fn variable_name(name: &Field) {
    let relaxed = name.enabled(gates::RELAXED_ENVIRONMENT_VARIABLE_VALIDATION);
    name.tightened(Tightening::EnvNames, || name.is(if relaxed { Syntax::RelaxedEnvName } else { Syntax::EnvName }));
}

fn one_source(holder: &Field, count: usize, choices: &str) {
    match count {
        0 => holder.invalid_as("", format_args!("must specify one of: {choices}")),
        1 => {}
        _ => holder.invalid_as("", "may not have more than one field specified at a time"),
    }
}

fn value_source(source: &Field, has_value: bool) {
    source.with("fieldRef", |reference| {
        let offered: Vec<_> =
            ENV_FIELDS.into_iter().filter(|path| *path != "status.hostIPs" || source.since(28)).collect();
        field_reference(reference, &offered);
    });
    source.with("resourceFieldRef", |reference| resource_reference(reference, false));
    for reference in ["configMapKeyRef", "secretKeyRef"].iter().filter_map(|name| source.given(name)) {
        reference.at("name").is(Syntax::DnsSubdomain);
        reference.at("key").needs_to_be(Syntax::ConfigKey);
    }
    source.with("fileKeyRef", file_reference);
    if has_value && !source.is_empty() {
        return source.invalid_as("", "may not be specified when `value` is not empty");
    }
    let choices = if source.enabled(gates::ENV_FILES) {
        "`fieldRef`, `resourceFieldRef`, `configMapKeyRef`, `secretKeyRef` or `fileKeyRef`"
    } else {
        "`fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`"
    };
    one_source(source, source.entries().len(), choices);
}

/// A `fieldRef`, which may name one label, one annotation, or a field that is `offered`.
pub fn field_reference(reference: &Field, offered: &[&str]) {
    let path = reference.at("fieldPath");
    if !path.needed() {
        return;
    }
    let text = if path.str() == "spec.host" { "spec.nodeName" } else { path.str() };
    let known =
        OTHER_FIELDS.contains(&text) || ENV_FIELDS.contains(&text) && (text != "status.hostIPs" || path.since(28));
    let unconvertible = |why: &str, what: &str| path.invalid(format_args!("error converting fieldPath: {why}: {what}"));
    match text.strip_suffix("']").and_then(|open| open.split_once("['")).filter(|(map, _)| !map.is_empty()) {
        _ if reference["apiVersion"] != "v1" => unconvertible("unsupported pod version", reference["apiVersion"].str()),
        Some(("metadata.labels", key)) => _ = path.unshown().text_is(key, Syntax::QualifiedName),
        Some(("metadata.annotations", key)) if path.before(25) => metadata::annotation_key(&path.unshown(), key),
        Some(("metadata.annotations", key)) => _ = path.unshown().text_is(&key.to_lowercase(), Syntax::QualifiedName),
        Some(_) => unconvertible("field label does not support subscript", text),
        None if known => path.holding(&text.into()).among(offered),
        None => unconvertible("field label not supported", text),
    }
}

/// A `resourceFieldRef`. That of a volume must say which container it means.
pub fn resource_reference(reference: &Field, in_volume: bool) {
    let resource = reference.at("resource");
    let name = ["limits.", "requests."].iter().find_map(|side| resource.str().strip_prefix(side)).unwrap_or_default();
    let huge_pages = name.starts_with(HUGE_PAGES);
    if (!in_volume || reference.at("containerName").needed()) && resource.needed() {
        let offered = huge_pages && reference.enabled(gates::DOWNWARD_API_HUGE_PAGES);
        if !offered {
            resource.among(RESOURCES);
        }
    }
    let (divisors, subject) = match name {
        "cpu" => ("1m and 1", "cpu"),
        "memory" => (BYTE_DIVISORS, "memory"),
        "ephemeral-storage" => (BYTE_DIVISORS, "local ephemeral storage"),
        _ if huge_pages => (BYTE_DIVISORS, "hugepages"),
        _ => return,
    };
    let divisor = reference.at("divisor");
    if divisor.amount() != Quantity::ZERO && !divisors.split([',', ' ']).any(|allowed| allowed == divisor.str()) {
        let detail = format_args!("only divisor's values {divisors} are supported with the {subject} resource");
        divisor.invalid_as(resource.value, detail);
    }
}

fn file_reference(reference: &Field) {
    reference.at("key").needs_to_be(Syntax::RelaxedEnvName);
    reference.at("volumeName").needs_to_be(Syntax::DnsLabel);
    let path = reference.at("path");
    path.invalid_if(path.needed() && paths::climbs(path.str()), "must not contain '..'");
}

/// A `fileKeyRef` must name an `emptyDir` volume (`validateFileKeyRefVolumes`).
pub fn file_volumes(spec: &Field) {
    let mut volumes: Option<HashMap<&str, &Value>> = None;
    let by_name = || spec["volumes"].items().iter().map(|volume| (volume["name"].str(), volume)).collect();
    spec.for_each_container(|container| {
        for variable in container.at("env").each().filter(|variable| variable["valueFrom"].has("fileKeyRef")) {
            let name = variable.down("valueFrom.fileKeyRef.volumeName");
            match volumes.get_or_insert_with(by_name).get(name.str()) {
                None => name.not_found(),
                Some(volume) => name.invalid_if(!volume.has("emptyDir"), "referenced volume must be of type emptyDir"),
            }
        }
    });
}
