//! How much of an object goes into a snapshot: nothing that may be secret, and all else that a verdict may read.

use std::collections::{BTreeSet, HashSet};

use podfate_addons::gatekeeper::MUTATIONS;
use podfate_data::{GroupKind, Gvk, Text, Value};
use podfate_engine::kubelet::left_out_value;

use crate::sensitive::{self, Class, Field, Found};

/// What the policies of one cluster read.
pub(super) struct Sharing {
    /// The kinds that they take as params.
    parameters: BTreeSet<GroupKind>,
    /// The annotations that they may name.
    annotations: HashSet<String>,
}

impl Sharing {
    pub(super) fn among(objects: &[Value]) -> Sharing {
        let parameters = objects.iter().filter_map(|object| object["spec"].get("paramKind"));
        let mut annotations = HashSet::new();
        let is_policy =
            |object: &&Value| Field::root(object) == Field::Policy && object["kind"] != "CustomResourceDefinition";
        for text in objects.iter().filter(is_policy).map(|policy| policy["spec"].to_string()) {
            let is_in_key = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | '/');
            let mut last = "";
            for word in text.split(|c| !is_in_key(c)).filter(|word| !word.is_empty()) {
                let selected = word.split_once("annotations.").and_then(|(_, rest)| rest.split('.').next());
                let is_key = word.contains('/') || last.trim_end_matches('.').ends_with("annotations");
                annotations.extend(selected.into_iter().chain(is_key.then_some(word)).map(str::to_owned));
                last = word;
            }
        }
        Sharing { parameters: parameters.map(|kind| Gvk::of(kind).group_kind()).collect(), annotations }
    }

    /// `object` as the snapshot holds it. Its shape stays valid.
    pub(super) fn shared(&self, object: &Value) -> Value {
        let kind = Gvk::of(object).group_kind();
        // By now a ConfigMap has values only if a verdict may rest on them.
        let is_parameters = object["kind"] == "ConfigMap"
            || self.parameters.contains(&kind) && podfate_schema::built_in(&kind).is_none();
        let mut shared = sensitive::rewritten(object, |found| self.stand_in(found, is_parameters));
        // Istio's settings are documents, in which one field's name must not hide the whole.
        if object["kind"] == "ConfigMap" && object.annotations().has(podfate_cluster::VALUES_LEFT_OUT) {
            for (key, settings) in podfate_addons::istio::essentials(object) {
                let settings = Field::Ordinary.rewritten(&settings, |found| self.stand_in(found, false));
                shared.entry("data").set(key, settings.to_string());
            }
        }
        if kind.group == MUTATIONS {
            self.redact_assigned_values(&mut shared);
        }
        shared
    }

    fn stand_in(&self, found: &Found, is_parameters: bool) -> Option<Text> {
        let is_kept = match found.class {
            // What trimming leaves of a value.
            _ if left_out_value(true, found.text) == found.text || found.text == "\0" => true,
            Class::Value(_) if podfate_addons::kyverno::reads::is_flag(found.text) => true,
            Class::Annotation(key) => found.is_plain() || self.annotations.contains(key) && !found.shows_a_credential(),
            Class::Value(_) => is_parameters && (found.is_plain() || !found.shows_a_credential()),
            Class::Url => false,
        };
        // The marker shows, as trimming does, that no variable or argument could hold the value.
        let is_flawed = || matches!(found.class, Class::Value(_)) && left_out_value(false, found.text) == "\0";
        (!is_kept).then(|| if is_flawed() { format!("{}\0", found.stand_in()).into() } else { found.stand_in() })
    }

    /// A Gatekeeper mutator says in its `location` where its value goes, as in `spec.containers[name: *].env`.
    fn redact_assigned_values(&self, mutator: &mut Value) {
        let location = mutator["spec"]["location"].text();
        let place = steps(&location).fold(Field::Ordinary, |field, step| match step.strip_prefix('[') {
            Some(_) => field.item(""),
            None => field.key(step.trim_matches(['"', '\''])),
        });
        for path in ["/spec/parameters/assign/value", "/spec/parameters/values/fromList"] {
            if let Some(value) = podfate_data::Pointer::new(path).find_mut(mutator) {
                *value = place.rewritten(value, |found| self.stand_in(found, false));
            }
        }
    }
}

/// The keys of a mutator's location with their quotes, and its list selectors with their brackets.
fn steps(location: &str) -> impl Iterator<Item = &str> {
    let mut rest = location;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(['.', ' ']);
        let end = match rest.chars().next()? {
            '[' => rest.find(']').map(|end| end + 1),
            quote @ ('"' | '\'') => rest[1..].find(quote).map(|end| end + 2),
            _ => rest.find(['.', '[', ' ']),
        };
        let step;
        (step, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(step)
    })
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
            ---
            apiVersion: kyverno.io/v1
            kind: ClusterPolicy
            spec:
              rules:
              - validate: {pattern: {env: [{name: A, value: kept-pattern}], command: [kept-command]}}
                preconditions: object.metadata.annotations.owner == object.metadata.annotations['a.example/db']
                context: [{apiCall: {service: {url: 'https://u:hunter2@kept-host', headers: [{key: A, value: hunter2}]}}}]
            ---
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations:
                {owner: kept-owner, other: hunter2, a.example/db: 'password=hunter2', scheduler.alpha.kubernetes.io/node-selector: a=kept-node}
            ---
            {apiVersion: storage.k8s.io/v1, kind: StorageClass, parameters: {kept-parameter: hunter2}}
            ---
            {apiVersion: example.com/v1, kind: Repo, spec: {adminPassword: hunter2, secretName: kept-name, values: 'token: hunter2'}}
        "};
        let objects: Vec<_> = podfate_yaml::read(objects).unwrap().into_iter().map(|one| trimmed(one.value)).collect();
        let sharing = Sharing::among(&objects);
        let shared: String = objects.iter().map(|object| sharing.shared(object).to_string()).collect();
        assert!(!shared.contains("hunter2"), "{shared}");
        let kept = "key pool option label flag pattern command host owner node parameter name";
        assert_eq!(kept.split(' ').find(|kept| !shared.contains(&format!("kept-{kept}"))), None, "{shared}");
        assert!(shared.contains("KEPT_NAME"));
    }
}
