//! LeaderWorkerSet (sigs.k8s.io/lws: pkg/controllers, and pkg/webhooks/pod_webhook.go).

use podfate_cluster::generated;
use podfate_data::{Pointer, Value};
use podfate_workload::child::set_label;
use podfate_workload::{Child, Reconciled, Surge, share, template};

use super::{Operator, copies, labelled, replicas, set_labels};

pub(super) const OPERATOR: Operator = Operator {
    kinds: &[("leaderworkerset.x-k8s.io", "LeaderWorkerSet")],
    reconcile: |_, object, _| reconcile(object),
    ..Operator::BARE
};

const CREATOR: &str = "system:serviceaccount:kube-system:statefulset-controller";
const PREFIX: &str = "leaderworkerset.sigs.k8s.io";
const GROUP_INDEX: &str = "leaderworkerset.sigs.k8s.io/group-index";
const GROUP_KEY: &str = "leaderworkerset.sigs.k8s.io/group-key";
const WORKER_INDEX: &str = "leaderworkerset.sigs.k8s.io/worker-index";
const EXCLUSIVE: &str = "leaderworkerset.sigs.k8s.io/exclusive-topology";
const SUBGROUP_EXCLUSIVE: &str = "leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology";
/// The other labels that differ among its pods.
const NOT_FOLLOWED: [&str; 4] = [
    "apps.kubernetes.io/pod-index",
    "leaderworkerset.sigs.k8s.io/subgroup-index",
    "leaderworkerset.sigs.k8s.io/subgroup-key",
    "statefulset.kubernetes.io/pod-name",
];

fn reconcile(set: &Value) -> Reconciled {
    let count = replicas(&set["spec"]);
    let mut reconciled = groups(set, 0, count);
    if set.annotations().has(SUBGROUP_EXCLUSIVE) && set["spec"]["leaderWorkerTemplate"].has("subGroupPolicy") {
        let path = Pointer::new("/metadata/annotations").key(SUBGROUP_EXCLUSIVE);
        reconciled.findings.push(copies::gap("each subgroup needs a domain of its own", path));
    }
    let strategy = &set["spec"]["rolloutStrategy"]["rollingUpdateConfiguration"];
    let more = share(&strategy["maxSurge"], count, true).min(count);
    let keeps_all = strategy.get("maxUnavailable").is_some_and(|amount| share(amount, count, false) == 0);
    let surge = (keeps_all && more > 0 && strategy["partition"].int() < count).then(|| Surge {
        needed: groups(set, count, 1).children,
        created: groups(set, count, more).children,
        path: "/spec/rolloutStrategy",
        help: "With maxSurge: 0 and maxUnavailable: 1 each old group makes room first.",
    });
    Reconciled { pod_labels: labelled("leaderworkerset.sigs.k8s.io/name", set), surge, ..reconciled }
}

/// The pods of `count` groups from the index `first` on. A leader is made from the workers' template unless it has its
/// own.
fn groups(set: &Value, first: i64, count: i64) -> Reconciled {
    let group = &set["spec"]["leaderWorkerTemplate"];
    let workers = group["size"].as_int().unwrap_or(1).saturating_sub(1);
    let pods = |template: &str, each: i64, index: &str| {
        let path = format!("/spec/leaderWorkerTemplate/{template}");
        let mut children = template::pods(set, &path, CREATOR, |_| count.saturating_mul(each));
        children.iter_mut().for_each(|child| set_label(&mut child.object, WORKER_INDEX, index));
        children
    };
    let mut children = pods(if group.has("leaderTemplate") { "leaderTemplate" } else { "workerTemplate" }, 1, "0");
    if workers > 0 || group.has("leaderTemplate") {
        children.extend(pods("workerTemplate", workers, "1"));
    }
    let mut reconciled = Reconciled::from(children);
    let revision = generated::suffix(&[&group.to_string()], 10);
    let join_group = |child: &mut Child, index: i64| {
        let index = first.saturating_add(index).max(0).to_string();
        let key = generated::suffix(&[set.namespace(), set.name(), &index], 13);
        let labels =
            [("name", set.name()), ("group-index", &index), ("group-key", &key), ("template-revision-hash", &revision)];
        set_labels(&mut child.object, PREFIX, &labels);
        if let Some(topology) = set.annotations()[EXCLUSIVE].as_str() {
            copies::make_exclusive(child.object.entry("spec"), (GROUP_KEY, &key), topology, false);
        }
    };
    copies::number(&mut reconciled, &[GROUP_INDEX, GROUP_KEY], |_| count, join_group);
    let is_worker = |child: &Child| child.object.labels()[WORKER_INDEX] != "0";
    let number_worker = |child: &mut Child, index: i64| {
        if is_worker(child) {
            set_label(&mut child.object, WORKER_INDEX, (index + 1).to_string());
        }
    };
    copies::number(&mut reconciled, &[WORKER_INDEX], |child| if is_worker(child) { workers } else { 1 }, number_worker);
    copies::set_aside(&mut reconciled, &NOT_FOLLOWED);
    reconciled
}
