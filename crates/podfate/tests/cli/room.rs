//! What the tests of preemption and of autoscalers share.

use podfate_data::Value;

use crate::support::Desk;

pub const APART: &str = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
    {labelSelector: {matchLabels: {app: w}}, topologyKey: kubernetes.io/hostname}]}},";
pub const SPREAD: &str = "topologySpreadConstraints: [{labelSelector: {matchLabels: {app: w}}, maxSkew: 1,
    topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}],";

/// A node with 4 CPUs. Here and below, further fields each end in a comma.
pub fn node(name: &str, labels: &str, resources: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Node, metadata: {{name: {name}, labels: {{{labels} kubernetes.io/hostname: {name}}}}},
        status: {{allocatable: {{{resources} cpu: 4, pods: 110}}}}}}"
    )
}

pub fn cpu(amount: impl std::fmt::Display) -> String {
    format!("resources: {{requests: {{cpu: {amount}}}}},")
}

/// A workload of the group `apps`, whose name and label are `w`.
pub fn workload(kind: &str, own: &str, spec: &str, container: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: {kind}, metadata: {{name: w}}, spec: {{{own} selector: {{matchLabels: {{app: w}}}},
        template: {{metadata: {{labels: {{app: w}}}}, spec: {{{spec} containers: [{{{container} name: c, image: new}}]}}}}}}}}"
    )
}

pub fn replicas(count: u32, spec: &str, container: &str) -> String {
    workload("Deployment", &format!("replicas: {count},"), spec, container)
}

/// A pod of the Deployment `w`, from an earlier template.
pub fn old_pod(node: &str, spec: &str, container: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: w-abc-{node}, labels: {{app: w, pod-template-hash: abc}},
        ownerReferences: [{{apiVersion: apps/v1, kind: ReplicaSet, name: w-abc, uid: '1', controller: true}}]}},
        spec: {{{spec} nodeName: {node}, containers: [{{{container} name: c, image: old}}]}}}}"
    )
}

pub fn desk(cluster: &[String], manifest: &str) -> Desk {
    Desk::with(&[("cluster.yaml", &cluster.join("\n---\n")), ("in.yaml", manifest)])
}

pub fn check(cluster: &[String], manifest: &str, flags: &str) -> Answer {
    Answer(desk(cluster, manifest).run(&format!("check in.yaml --cluster cluster.yaml -o json {flags}")).result())
}

/// One result of a JSON report.
pub struct Answer(pub Value);

impl Answer {
    /// `room` lists the victims, and then each pool with its new nodes: `default/a gpu+2`.
    #[track_caller]
    pub fn is(self, verdict: &str, room: &str) -> Answer {
        let placement = &self.0["placement"];
        let pools = placement["newNodes"].items().iter().map(|it| format!("{}+{}", it["pool"].str(), it["count"]));
        let made: Vec<_> = placement["victims"].strs().map(String::from).chain(pools).collect();
        assert_eq!((self.0["verdict"].str(), &*made.join(" ")), (verdict, room), "{}", self.text());
        let has_error = self.0["findings"].items().iter().any(|finding| finding["severity"] == "error");
        assert_eq!(has_error, !matches!(verdict, "passes" | "unknown"), "{}", self.text());
        self
    }

    #[track_caller]
    pub fn places(self, count: i64) -> Answer {
        assert_eq!(self.0["replicas"]["placed"].as_int(), Some(count), "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Answer {
        assert!(self.text().contains(words), "{}", self.text());
        self
    }

    #[track_caller]
    pub fn lacks(self, words: &str) -> Answer {
        assert!(!self.text().contains(words), "{}", self.text());
        self
    }

    fn text(&self) -> String {
        let line = |found: &Value| ["severity", "id", "message", "help"].map(|field| found[field].str()).join(" ");
        self.0["findings"].items().iter().map(line).collect::<Vec<_>>().join("\n")
    }
}
