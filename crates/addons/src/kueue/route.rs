//! The way from a job to a ClusterQueue, and what stops it there whatever the quota.

use podfate_cluster::{Cluster, Lookup, NAMESPACE, key};
use podfate_data::{GroupKind, Pointer, Selector, Value};
use podfate_finding::{Finding, Id, Place, Remedy, some_of};

use super::config::namespace_labels;
use super::names::{
    CLUSTER_QUEUE, COHORT, KUEUE, LOCAL_QUEUE, PRIORITY_CLASS, QUEUE_NAME, WORKLOAD_PRIORITY_CLASS, is_stopped,
    label_path,
};
use super::pod_sets::PodSet;
use super::queues::{self, not_given};
use super::tree::{NodeId, Tree};

const POD_PRIORITY_CLASS: GroupKind = GroupKind::new("scheduling.k8s.io", "PriorityClass");

/// What is known of a job before its quota is counted.
#[derive(Default)]
pub(super) struct Route {
    /// Its ClusterQueue, if that exists.
    pub(super) queue: Option<NodeId>,
    pub(super) priority: i64,
    /// Whether the priority is a guess, since its class was not given.
    pub(super) is_priority_assumed: bool,
    pub(super) findings: Vec<Finding>,
    /// The first thing that Kueue says of it.
    pub(super) message: Option<String>,
}

fn never(message: String) -> Finding {
    Finding::error(Id::QueueNeverAdmits, message).by(KUEUE)
}

/// Whether a ClusterQueue takes Workloads from a namespace. Without a selector it takes none.
pub(super) fn selects(cluster: &Cluster, queue: &Value, namespace: &str) -> bool {
    let selector = &queue["spec"]["namespaceSelector"];
    !selector.is_null()
        && Selector::from_value(selector)
            .is_ok_and(|it| it.0.is_empty() || it.matches(&namespace_labels(cluster, namespace)))
}

impl Route {
    pub(super) fn of(cluster: &Cluster, tree: &Tree, job: &Value, sets: &[PodSet]) -> Route {
        let mut route = Route::default();
        route.follow_label(cluster, tree, job);
        route.find_priority(cluster, job, sets);
        route
    }

    pub(super) fn priority_of(cluster: &Cluster, job: &Value, sets: &[PodSet]) -> i64 {
        let mut route = Route::default();
        route.find_priority(cluster, job, sets);
        route.priority
    }

    pub(super) fn stop(&mut self, finding: Finding, message: impl Into<String>) {
        self.findings.push(finding);
        self.message.get_or_insert_with(|| message.into());
    }

    fn follow_label(&mut self, cluster: &Cluster, tree: &Tree, job: &Value) {
        let (name, namespace, label) = (job.labels()[QUEUE_NAME].str(), job.namespace(), label_path(QUEUE_NAME));
        let local = match cluster.get(&LOCAL_QUEUE, namespace, name) {
            Lookup::Present(local) => local,
            Lookup::Unknown if !name.is_empty() => {
                return self.findings.push(not_given(cluster, &LOCAL_QUEUE, name).at(label, ""));
            }
            _ => return self.stop(no_local_queue(cluster, tree, job), format!("LocalQueue {name} doesn't exist")),
        };
        if is_stopped(&local) {
            let finding = never(format!("LocalQueue {name} is stopped")).at(label, "");
            self.stop(
                finding.related(Place::of(&local, "/spec/stopPolicy", "")),
                format!("LocalQueue {name} is inactive"),
            );
        }
        let target = local["spec"]["clusterQueue"].str();
        self.queue = tree.cluster_queue(target);
        let Some((id, node)) = self.queue.map(|queue| (queue, &tree.nodes[queue])) else {
            if !cluster.knows_all(&CLUSTER_QUEUE) {
                return self.findings.push(not_given(cluster, &CLUSTER_QUEUE, target).at(label, ""));
            }
            let finding = Finding::error(
                Id::QueueBroken,
                format!("LocalQueue {name} leads to ClusterQueue {target}, which does not exist"),
            );
            let finding = finding.by(KUEUE).placed(Place::of(&local, "/spec/clusterQueue", ""));
            return self.stop(finding, format!("ClusterQueue {target} doesn't exist"));
        };
        let (queue, inactive) = (&node.object, || format!("ClusterQueue {target} is inactive"));
        for finding in tree.path(id).flat_map(|above| tree.inactivity(above)).cloned() {
            match finding.is_gap {
                true => self.findings.push(finding.at(label, "")),
                false => self.stop(finding.related(Place::field(label, "")), inactive()),
            }
        }
        if let Some((cohort, path)) = queues::parent(queue) {
            if node.is_circular {
                let message = format!(
                    "ClusterQueue {target} admits nothing, since the parents of its cohort {cohort} form a circle"
                );
                self.stop(
                    Finding::error(Id::QueueBroken, message).by(KUEUE).placed(Place::of(queue, path, "")),
                    inactive(),
                );
            } else if cluster.settings().observed && !cluster.knows_all(&COHORT) {
                self.findings.push(not_given(cluster, &COHORT, &cohort).at(label, ""));
            }
        }
        if selects(cluster, queue, namespace) {
            return;
        }
        let (why, help) = match queue["spec"]["namespaceSelector"].is_null() {
            true => (
                "has no namespaceSelector, and so takes no namespace".to_owned(),
                "Give it `namespaceSelector: {}` to take all.",
            ),
            false => (
                format!("does not select the namespace {namespace}"),
                "Name another queue, or have the namespace labelled.",
            ),
        };
        let finding = never(format!("ClusterQueue {target} {why}")).at(label, "").help(help);
        let mut finding = finding.related(Place::of(queue, "/spec/namespaceSelector", ""));
        if !queue["spec"]["namespaceSelector"].is_null() && cluster.get(&NAMESPACE, "", namespace) == Lookup::Unknown {
            finding.doubt();
        }
        self.stop(finding, "workload namespace doesn't match ClusterQueue selector");
    }

    /// The label's WorkloadPriorityClass, or else the pods' PriorityClass (`ExtractPriority`, pkg/controller/jobframework).
    fn find_priority(&mut self, cluster: &Cluster, job: &Value, sets: &[PodSet]) {
        let (labelled, policy) = (&job.labels()[PRIORITY_CLASS], &job["spec"]["runPolicy"]["schedulingPolicy"]);
        let (kind, name, path): (_, _, Pointer) = if !labelled.is_empty() {
            (WORKLOAD_PRIORITY_CLASS, labelled, label_path(PRIORITY_CLASS).into())
        } else if !policy["priorityClass"].is_empty() {
            (POD_PRIORITY_CLASS, &policy["priorityClass"], "/spec/runPolicy/schedulingPolicy/priorityClass".into())
        } else if let Some(set) = sets.iter().find(|set| !set.spec()["priorityClassName"].is_empty()) {
            (POD_PRIORITY_CLASS, &set.spec()["priorityClassName"], set.path_of("/spec/priorityClassName"))
        } else {
            let defaults = cluster.all(&POD_PRIORITY_CLASS).iter().filter(|class| class["globalDefault"].is_true());
            self.priority = defaults.map(|class| class["value"].int()).min().unwrap_or(0);
            return;
        };
        let name = name.str();
        match cluster.get(&kind, "", name) {
            Lookup::Present(class) => self.priority = class["value"].int(),
            Lookup::Unknown => {
                self.is_priority_assumed = true;
                self.findings
                    .push(Finding::assumption(key(&kind, "", name), format!("{} {name} exists", kind.kind)).by(KUEUE));
            }
            Lookup::Absent => {
                let message = format!(
                    "{} {name} does not exist, so Kueue makes no Workload for it and reports nothing",
                    kind.kind
                );
                let meant = podfate_schema::nearest(name, cluster.all(&kind).iter().map(Value::name));
                let finding = Finding { help: meant.map(|meant| format!("Did you mean {meant}?")), ..never(message) };
                self.findings.push(finding.at(path, "").cured_by(meant.map(|meant| Remedy::Set(meant.into()))));
            }
        }
    }
}

/// The cure is the LocalQueue whose name was misspelt, or else the only one that works.
fn no_local_queue(cluster: &Cluster, tree: &Tree, job: &Value) -> Finding {
    let (name, namespace) = (job.labels()[QUEUE_NAME].str(), job.namespace());
    let works = |local: &&Value| {
        let takes_it = |queue| !tree.is_inactive(queue) && selects(cluster, &tree.nodes[queue].object, namespace);
        !is_stopped(local) && tree.cluster_queue(local["spec"]["clusterQueue"].str()).is_some_and(takes_it)
    };
    let names = Vec::from_iter(cluster.list(&LOCAL_QUEUE, namespace).iter().filter(works).map(Value::name));
    let meant =
        podfate_schema::nearest(name, names.iter().copied()).or(names.first().copied().filter(|_| names.len() == 1));
    let message = match name {
        "" => format!("Kueue manages every job in {namespace}, and this one names no queue"),
        _ => format!("LocalQueue {name} does not exist in {namespace}"),
    };
    let help = match meant {
        Some(meant) => format!("Set the label {QUEUE_NAME} to {meant}."),
        None if names.is_empty() => {
            "No LocalQueue there leads to a ClusterQueue that admits it. Have one created.".to_owned()
        }
        None => format!("Set the label {QUEUE_NAME} to one of {}.", some_of(&names)),
    };
    never(message).at(label_path(QUEUE_NAME), "").help(help).cured_by(meant.map(|meant| Remedy::Set(meant.into())))
}
