//! The controllers of kube-controller-manager (k8s.io/kubernetes/pkg/controller).

use podfate_cluster::POD;
use podfate_data::{Gvk, Selector, Value};

use crate::child::Idle;
use crate::controller::{Context, Controller, Reconciled};
use crate::{daemon_set, job, missed_nodes, replica_set, stateful_set};

/// All built-in controllers. For a kind that has none, it creates nothing.
pub struct BuiltIn;

impl Controller for BuiltIn {
    fn reconcile(&self, context: &Context, workload: &Value, old: Option<&Value>) -> Reconciled {
        let (cluster, gvk) = (context.cluster, Gvk::of(workload));
        let settled = old.filter(|old| !lacks_pods(context, old));
        let mut children = match (gvk.group.as_str(), gvk.kind.as_str()) {
            ("apps", "Deployment") => vec![replica_set::of_deployment(workload)],
            ("apps", "ReplicaSet") => vec![replica_set::pod(workload, "replicaset-controller")],
            ("", "ReplicationController") => vec![replica_set::pod(workload, "replication-controller")],
            ("apps", "StatefulSet") => stateful_set::claims_and_pod(cluster, workload, settled),
            ("apps", "DaemonSet") => vec![daemon_set::pod(context, workload)],
            ("batch", "CronJob") => vec![job::of_cron_job(workload)],
            ("batch", "Job") => vec![job::pod(workload, cluster.release())],
            _ => Vec::new(),
        };
        if let Some(idle) = settled.and_then(|old| changes_no_pod(workload, old)) {
            children.iter_mut().for_each(|child| _ = child.idle.get_or_insert_with(|| idle.clone()));
        }
        let is_daemon = gvk.is("apps", "DaemonSet");
        let findings = if is_daemon { missed_nodes::warnings(context, workload) } else { Vec::new() };
        Reconciled { findings, ..children.into() }
    }
}

/// How many pods a stored workload has, if its status tells.
pub fn current_pods(context: &Context, stored: &Value) -> Option<i64> {
    let status = &stored["status"];
    let field = match stored["kind"].str() {
        "DaemonSet" => "currentNumberScheduled",
        "Job" => "active",
        _ => "replicas",
    };
    (status.has("observedGeneration") || status.has("startTime") || context.is_live).then(|| status[field].int())
}

/// Whether a stored workload has fewer pods than it wants, or a pod without a node.
fn lacks_pods(context: &Context, stored: &Value) -> bool {
    let status = &stored["status"];
    let has_condition =
        |kind: &str| status["conditions"].items().iter().any(|one| one["type"] == kind && one["status"] == "True");
    let is_short = current_pods(context, stored).is_some_and(|current| match stored["kind"].str() {
        "DaemonSet" => current < status["desiredNumberScheduled"].int(),
        "Job" => current == 0 && !has_condition("Complete") && !has_condition("Failed"),
        _ => current < stored["spec"]["replicas"].int() || has_condition("ReplicaFailure"),
    });
    let selector = Selector::from_value(&stored["spec"]["selector"]).ok().filter(|selector| !selector.0.is_empty());
    let is_unplaced = |pod: &&Value| pod["status"]["phase"] == "Pending" && pod["spec"]["nodeName"].is_empty();
    let mut unplaced = context.cluster.list(&POD, stored.namespace()).iter().filter(is_unplaced);
    is_short || selector.is_some_and(|selector| unplaced.any(|pod| selector.matches(pod.labels())))
}

/// Why an update creates no pod, unless it rolls out a template, scales up or resumes.
fn changes_no_pod(workload: &Value, old: &Value) -> Option<Idle> {
    let (spec, former) = (&workload["spec"], &old["spec"]);
    let grows =
        ["replicas", "parallelism", "completions"].iter().any(|field| spec[*field].int() > former[*field].int())
            || workload["kind"] == "StatefulSet" && stateful_set::first_added(workload, old).is_some();
    let resumes = ["paused", "suspend"].iter().any(|field| former[*field].is_true());
    let rolls = matches!(workload["kind"].str(), "Deployment" | "StatefulSet" | "DaemonSet")
        && spec["updateStrategy"]["type"] != "OnDelete"
        && spec["template"] != former["template"];
    Idle::when(!(grows || resumes || rolls || workload["kind"] == "CronJob"), "the update replaces no pod", "/spec")
}
