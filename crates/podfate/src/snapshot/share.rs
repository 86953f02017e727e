//! What is left out of a snapshot, so that it is safe to share.

use std::collections::BTreeSet;

use podfate_data::{GroupKind, Gvk, Map, Value};
use podfate_engine::models::gatekeeper::{CONSTRAINTS, MUTATIONS, TEMPLATE};

use crate::report::redact::{REDACTED, is_copy};

/// The fields that hold what may be secret.
const HIDDEN: [&str; 7] = ["args", "command", "env", "httpHeaders", "mountOptions", "options", "volumeAttributes"];
/// The fields below which those names mean something else.
const KEPT: [&str; 6] = ["annotations", "dnsConfig", "labels", "matchLabels", "nodeSelector", "selector"];

/// `object` without environment values, commands and drivers' options, at whatever depth. Its shape stays valid.
///
/// `parameters` are the kinds that policies take as params.
pub(super) fn fit_to_share(object: &Value, parameters: &BTreeSet<GroupKind>) -> Value {
    let kind = Gvk::of(object).group_kind();
    let is_setting = parameters.contains(&kind) && podfate_schema::built_in(&kind).is_none();
    match (kind.group.as_str(), kind.kind.as_str()) {
        // These hold rules and schemas, in which such names are patterns.
        ("apiextensions.k8s.io" | "admissionregistration.k8s.io" | CONSTRAINTS, _) | ("", "ConfigMap" | "Secret") => {
            object.clone()
        }
        _ if is_setting || kind == TEMPLATE => object.clone(),
        ("storage.k8s.io", "StorageClass") => {
            let mut class = object.clone();
            class.make_map().retain(|key, _| !matches!(key.as_str(), "parameters" | "mountOptions"));
            class
        }
        (MUTATIONS, _) => without_assigned_values(object),
        _ => scrubbed("", object),
    }
}

/// A mutator says in a path where its value goes.
fn without_assigned_values(mutator: &Value) -> Value {
    let mut mutator = scrubbed("", mutator);
    let location = mutator["spec"]["location"].text();
    let steps = location.split(['.', '[', ']']).map(|step| step.trim_matches([' ', '"', '\'']));
    let Some(field) = steps.take_while(|step| !KEPT.contains(step)).find(|step| HIDDEN.contains(step)) else {
        return mutator;
    };
    let parameters = mutator.entry("spec").entry("parameters");
    for (holder, key) in [("assign", "value"), ("values", "fromList")] {
        if let Some(value) = parameters.get_mut(holder).and_then(|holder| holder.get_mut(key)) {
            *value = match &*value {
                Value::Str(_) => REDACTED.into(),
                Value::Map(_) if location.ends_with(']') => scrubbed(field, &vec![value.clone()].into())[0].clone(),
                Value::Map(_) if location.ends_with("valueFrom") => continue,
                _ => scrubbed(field, value),
            };
        }
    }
    mutator
}

fn scrubbed(key: &str, value: &Value) -> Value {
    let fields = |value: &Value, change: &dyn Fn(&str, &Value) -> Value| -> Value {
        value.entries().iter().map(|(key, inner)| (key.clone(), change(key, inner))).collect::<Map>().into()
    };
    let without_value = |item: &Value| match item.as_map() {
        Some(_) => fields(item, &|key, inner| if key == "value" { REDACTED.into() } else { inner.clone() }),
        None => REDACTED.into(),
    };
    match (key, value) {
        ("env" | "httpHeaders", Value::List(items)) => items.iter().map(without_value).collect(),
        (_, Value::List(items)) if HIDDEN.contains(&key) && !items.is_empty() => vec![Value::from(REDACTED)].into(),
        (_, Value::Map(_)) if HIDDEN.contains(&key) => fields(value, &|_, _| REDACTED.into()),
        (_, Value::Str(_)) if HIDDEN.contains(&key) => REDACTED.into(),
        ("annotations", Value::Map(_)) => {
            value.entries().iter().filter(|(key, _)| !is_copy(key)).cloned().collect::<Map>().into()
        }
        _ if KEPT.contains(&key) => value.clone(),
        (_, Value::List(items)) => items.iter().map(|item| scrubbed("", item)).collect(),
        (_, Value::Map(_)) => fields(value, &scrubbed),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::trim::trimmed;

    #[test]
    fn nothing_secret_is_left() {
        let objects = indoc::indoc! {"
            {apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {token: hunter2}}, data: {kept-key: hunter2}}
            ---
            apiVersion: apps/v1
            kind: StatefulSet
            metadata:
              annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2, kubernetes.io/change-cause: hunter2}
            spec:
              template:
                metadata: {annotations: {kopf.zalando.org/last-handled-configuration: hunter2}}
                spec:
                  nodeSelector: {env: kept-pool}
                  dnsConfig: {options: [{name: kept-option}]}
                  containers:
                  - args: [--password, hunter2]
                    env: [{name: KEPT_NAME, value: hunter2}]
                    readinessProbe: {httpGet: {httpHeaders: [{name: Authorization, value: hunter2}]}}
                    lifecycle: {preStop: {exec: {command: [hunter2]}}}
                  volumes: [{csi: {volumeAttributes: {password: hunter2}}}]
            ---
            {apiVersion: example.com/v1, kind: Task, spec: {env: {A: hunter2}, command: run hunter2, step: {env: [A=hunter2]}}}
            ---
            apiVersion: mutations.gatekeeper.sh/v1
            kind: Assign
            spec: {location: 'spec.containers[name:*].env[name:A].value', parameters: {assign: {value: hunter2}}}
            ---
            apiVersion: mutations.gatekeeper.sh/v1
            kind: ModifySet
            spec: {location: 'spec.containers[name: *].env', parameters: {values: {fromList: [{name: A, value: hunter2}]}}}
            ---
            {apiVersion: apps/v1, kind: ControllerRevision, data: {env: [{name: A, value: hunter2}]}}
            ---
            apiVersion: mutations.gatekeeper.sh/v1
            kind: AssignMetadata
            spec: {location: metadata.labels.env, parameters: {assign: {value: kept-label}}}
            ---
            {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Flags, spec: {parameters: {args: [--kept-flag]}}}
        "};
        let documents = podfate_yaml::read(objects).unwrap().into_iter();
        let shared: String =
            documents.map(|document| fit_to_share(&trimmed(document.value), &[].into()).to_string()).collect();
        assert!(!shared.contains("hunter2"), "{shared}");
        assert!(
            ["kept-key", "KEPT_NAME", "kept-pool", "kept-option", "kept-label", "--kept-flag"]
                .iter()
                .all(|kept| shared.contains(kept)),
            "{shared}"
        );
    }
}
