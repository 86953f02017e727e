//! What the tests of KServe, Knative, the workflow engines and the gang schedulers share.

use podfate_data::Value;

use crate::room::{Answer, desk, node};

pub const SECURE: &str = "securityContext: {runAsNonRoot: true, runAsUser: 1000, allowPrivilegeEscalation: false,
    capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}},";

/// `metadata` and `rest` are further fields, which each end in a comma.
pub fn object(version: &str, kind: &str, name: &str, metadata: &str, rest: &str) -> String {
    format!("{{apiVersion: {version}, kind: {kind}, {rest} metadata: {{{metadata} name: {name}}}}}")
}

pub fn config_map(namespace: &str, name: &str, data: &str) -> String {
    object("v1", "ConfigMap", name, &format!("namespace: {namespace},"), &format!("data: {{{data}}},"))
}

pub fn quota(hard: &str) -> String {
    object("v1", "ResourceQuota", "q", "namespace: default,", &format!("spec: {{hard: {{{hard}}}}},"))
}

pub fn restricted() -> String {
    object("v1", "Namespace", "default", "labels: {pod-security.kubernetes.io/enforce: restricted},", "")
}

/// So many nodes with 4 CPUs, 64Gi and 4 GPUs each, and `more` objects.
pub fn nodes(count: usize, more: &[&str]) -> Vec<String> {
    let nodes = (0..count).map(|index| node(&format!("n{index}"), "", "memory: 64Gi, nvidia.com/gpu: 4,"));
    nodes.chain(more.iter().map(|object| object.to_string())).collect()
}

pub fn gpus(count: u32) -> String {
    format!("resources: {{limits: {{nvidia.com/gpu: {count}}}}},")
}

/// A configuration with one webhook on `resources` of `group`. `kind` is `Mutating` or `Validating`.
pub fn webhook(kind: &str, (service, name, path): (&str, &str, &str), group: &str, resources: &str) -> String {
    let hook = format!(
        "webhooks: [{{name: {name}, sideEffects: None, admissionReviewVersions: [v1],
        clientConfig: {{service: {{name: {service}, namespace: system, path: {path}}}}},
        rules: [{{apiGroups: ['{group}'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [{resources}]}}]}}],"
    );
    object("admissionregistration.k8s.io/v1", &format!("{kind}WebhookConfiguration"), name, "", &hook)
}

pub fn update(cluster: &[String], old: &str, new: &str) -> Answer {
    let desk = desk(cluster, new);
    desk.write("old.yaml", old);
    Answer(desk.run("check in.yaml --old old.yaml --cluster cluster.yaml -o json").result())
}

impl Answer {
    #[track_caller]
    pub fn wants(self, count: i64) -> Answer {
        assert_eq!(self.0["replicas"]["wanted"].as_int(), Some(count), "{}", self.0["findings"]);
        self
    }

    /// The message with which the API server refuses the first request that it does.
    pub fn refusal(&self) -> &str {
        let messages = self.0["requests"].items().iter().map(|request| &request["status"]["message"]);
        messages.filter_map(Value::as_str).next().unwrap_or_default()
    }
}
