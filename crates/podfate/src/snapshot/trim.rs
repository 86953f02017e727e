//! What is left out of a cluster's objects: bulk that no verdict reads, and whatever may be secret.

use podfate_data::{Gvk, Map, Selector, Value};

use crate::report::redact::REDACTED;

/// Annotations in which tools keep a copy of the whole object, beside those named `last-applied`.
const COPIES: [&str; 2] = ["kapp.k14s.io/original", "objectset.rio.cattle.io/applied"];

/// `object` without bulk, and without its values if it is a Secret.
pub fn trimmed(mut object: Value) -> Value {
    let metadata = object.entry("metadata");
    for field in ["managedFields", "selfLink"] {
        metadata.remove(field);
    }
    if let Some(annotations) = metadata.get_mut("annotations") {
        annotations.make_map().retain(|key, _| !COPIES.contains(&key.as_str()) && !key.contains("last-applied"));
    }
    let gvk = Gvk::of(&object);
    match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("", "Secret") => {
            without_data(&mut object);
            // Some controllers copy the token into one.
            object.entry("metadata").remove("annotations");
        }
        ("", "Pod") => keep(&mut object, "status", &["phase", "nominatedNodeName", "qosClass"]),
        ("", "Node") => {
            object.get_mut("status").into_iter().for_each(|status| drop_fields(status, &["images", "volumesInUse"]))
        }
        ("apiextensions.k8s.io", _) => without_descriptions(object.entry("spec")),
        ("apps" | "batch", _) => _ = object.remove("status"),
        // Their status quotes the objects that violate them.
        (group, _) if group.ends_with(".gatekeeper.sh") || group.ends_with("kyverno.io") => _ = object.remove("status"),
        _ => {}
    }
    object
}

/// A ConfigMap keeps its values only if a policy's binding may take it as params.
pub fn drop_unread_data(objects: &mut [Value]) {
    let of_kind = |kind: &'static str| objects.iter().filter(move |object| object["kind"] == kind);
    let takes_config_maps = |policy: &&Value| policy["spec"]["paramKind"]["kind"] == "ConfigMap";
    let mut references = Vec::new();
    for (policy_kind, binding_kind) in [
        ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"),
        ("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"),
    ] {
        let policies: Vec<_> = of_kind(policy_kind).filter(takes_config_maps).map(Value::name).collect();
        let bindings = of_kind(binding_kind).filter(|binding| policies.contains(&binding["spec"]["policyName"].str()));
        references.extend(
            bindings.map(|binding| binding["spec"]["paramRef"].clone()).filter(|reference| !reference.is_null()),
        );
    }
    let selects = |reference: &Value, map: &Value| {
        let by_labels =
            || Selector::from_value(&reference["selector"]).is_ok_and(|selector| selector.matches(map.labels()));
        (reference["namespace"].is_empty() || reference["namespace"] == map.namespace())
            && if reference["name"].is_empty() { by_labels() } else { reference["name"] == map.name() }
    };
    for map in objects.iter_mut().filter(|object| object["kind"] == "ConfigMap") {
        if !references.iter().any(|reference| selects(reference, map)) {
            without_data(map);
        }
    }
}

/// Empties the values of a ConfigMap or Secret. Its keys stay, since pods name them.
fn without_data(object: &mut Value) {
    for field in ["data", "binaryData", "stringData"] {
        if let Some(data) = object.get_mut(field) {
            data.make_map().iter_mut().for_each(|(_, value)| *value = "".into());
        }
    }
}

fn keep(object: &mut Value, field: &str, kept: &[&str]) {
    if let Some(value) = object.get_mut(field) {
        value.make_map().retain(|key, _| kept.contains(&key.as_str()));
    }
}

fn drop_fields(value: &mut Value, fields: &[&str]) {
    value.make_map().retain(|key, _| !fields.contains(&key.as_str()));
}

fn without_descriptions(schema: &mut Value) {
    if schema.as_map().is_some() {
        // A property that is named `description` holds a map.
        schema.make_map().retain(|key, value| key != "description" || value.as_str().is_none());
        let inner = schema.make_map().iter_mut().filter(|(key, _)| !matches!(key.as_str(), "default" | "enum"));
        inner.for_each(|(_, value)| without_descriptions(value));
    }
    schema.items_mut().iter_mut().for_each(without_descriptions);
}

/// `object` without environment values, commands and drivers' options, at whatever depth. Its shape stays valid.
pub fn fit_to_share(object: &Value) -> Value {
    let gvk = Gvk::of(object);
    match (gvk.group.as_str(), gvk.kind.as_str()) {
        // These hold rules and schemas, in which such names are patterns.
        ("apiextensions.k8s.io" | "admissionregistration.k8s.io" | "templates.gatekeeper.sh", _)
        | ("", "ConfigMap") => object.clone(),
        ("storage.k8s.io", "StorageClass") => {
            let mut class = object.clone();
            drop_fields(&mut class, &["parameters", "mountOptions"]);
            class
        }
        ("mutations.gatekeeper.sh", _) => without_assigned_values(object),
        _ => scrubbed("", object),
    }
}

/// A mutator says in a path where its value goes.
fn without_assigned_values(mutator: &Value) -> Value {
    let mut mutator = scrubbed("", mutator);
    let location = mutator["spec"]["location"].text();
    let is_hidden = location.contains(".env[") || location.ends_with(".command") || location.ends_with(".args");
    let parameters = mutator.entry("spec").entry("parameters");
    for (holder, field) in [("assign", "value"), ("values", "fromList")].into_iter().filter(|_| is_hidden) {
        if let Some(value) = parameters.get_mut(holder).and_then(|holder| holder.get_mut(field)) {
            *value = match &*value {
                Value::Str(_) if location.ends_with(".value") => REDACTED.into(),
                Value::List(_) => scrubbed("args", value),
                _ => scrubbed("env", &vec![value.clone()].into())[0].clone(),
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
        None => item.clone(),
    };
    match (key, value) {
        ("command" | "args" | "mountOptions", Value::List(items)) if !items.is_empty() => {
            vec![Value::from(REDACTED)].into()
        }
        ("env" | "httpHeaders", Value::List(items)) => items.iter().map(without_value).collect(),
        ("volumeAttributes" | "options", Value::Map(_)) => fields(value, &|_, _| REDACTED.into()),
        ("labels" | "annotations" | "matchLabels", _) => value.clone(),
        (_, Value::List(items)) => items.iter().map(|item| scrubbed("", item)).collect(),
        (_, Value::Map(_)) => fields(value, &scrubbed),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_secret_is_left() {
        let objects = indoc::indoc! {"
            {apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {token: hunter2}}, data: {kept-key: hunter2}}
            ---
            apiVersion: apps/v1
            kind: StatefulSet
            metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}
            spec:
              template:
                spec:
                  containers:
                  - args: [--password, hunter2]
                    env: [{name: KEPT_NAME, value: hunter2}]
                    readinessProbe: {httpGet: {httpHeaders: [{name: Authorization, value: hunter2}]}}
                    lifecycle: {preStop: {exec: {command: [hunter2]}}}
                  volumes: [{csi: {volumeAttributes: {password: hunter2}}}]
            ---
            apiVersion: mutations.gatekeeper.sh/v1
            kind: Assign
            spec: {location: 'spec.containers[name:*].env[name:A].value', parameters: {assign: {value: hunter2}}}
        "};
        let documents = podfate_yaml::read(objects).unwrap().into_iter();
        let shared: String = documents.map(|document| fit_to_share(&trimmed(document.value)).to_string()).collect();
        assert!(!shared.contains("hunter2"), "{shared}");
        assert!(shared.contains("kept-key") && shared.contains("KEPT_NAME"));
    }
}
