//! What Kueue sends to the API server to start a job (`ConstructWorkload` and `startJob`, pkg/controller/jobframework).

use podfate_cluster::generated;
use podfate_data::{Value, map};
use podfate_workload::{Candidate, Writes};

use super::job::Job;
use super::names::{GROUP, KUEUE, PRIORITY_CLASS, QUEUE_NAME, WORKLOAD, label_path};
use super::pod_sets::PodSet;
use super::route::Route;
use super::{demand, own};

/// A Workload's name keeps this much of its job's kind and name.
const LONGEST_PREFIX: usize = 247;

impl Job<'_> {
    pub(super) fn writes(&self) -> Writes {
        let (Candidate { cluster, object, old, .. }, tree) = (*self.candidate, &self.index.tree);
        let (own, recreates) = (own::holders(tree, self.candidate), cluster.settings().recreates);
        let (is_kept, is_gated) = (self.kept(&own).is_some(), self.integration.gates_pods());
        let needs_workload = !is_kept && !recreates && !self.sets.is_empty() && !tree.has_waiting(object);
        // A stored job's Workload is deleted before the one that replaces it is created.
        let is_replaced = old.is_some() && (self.is_manifests() || !tree.knows_workloads);
        // A running job that returns to the queue is suspended first.
        let is_resumed = !is_gated && !recreates && (!is_kept || self.integration.is_suspended(object));
        let suspended = is_resumed.then(|| {
            let mut job = object.clone();
            job.remove("status");
            self.integration.policy_mut(&mut job).into_iter().for_each(|policy| policy.set("suspend", true));
            job
        });
        Writes {
            by: KUEUE.into(),
            user: self.config.user.clone(),
            webhooks: self.config.webhooks.clone(),
            path: label_path(QUEUE_NAME).into(),
            created: needs_workload.then(|| self.workload()),
            added: if is_replaced { 0 } else { (self.copies() - own.len() as i64).max(0) },
            suspended,
        }
    }

    fn workload(&self) -> Value {
        let Candidate { cluster, object, .. } = *self.candidate;
        let (namespace, uid) = (object.namespace(), &object["metadata"]["uid"]);
        let prefix = format!("{}-{}", self.integration.kind.to_lowercase(), object.name());
        let prefix = &prefix[..prefix.floor_char_boundary(LONGEST_PREFIX)];
        let mut labels = map! { "kueue.x-k8s.io/job-uid" => uid.str() };
        for key in self.config.copied_labels().filter(|key| object.labels().has(key)) {
            labels.set(key, &object.labels()[key]);
        }
        let owner = map! {
            "apiVersion" => &object["apiVersion"],
            "blockOwnerDeletion" => true,
            "controller" => true,
            "kind" => &object["kind"],
            "name" => object.name(),
            "uid" => uid.str(),
        };
        let metadata = map! {
            "finalizers" => Value::from_iter(["kueue.x-k8s.io/resource-in-use"]),
            "labels" => labels,
            "name" => format!("{prefix}-{}", generated::suffix(&[namespace, prefix], 5)),
            "namespace" => namespace,
            "ownerReferences" => vec![owner],
        };
        let pod_set = |set: &PodSet| {
            let mut template = map! { "spec" => demand::adjusted(cluster, namespace, set).spec() };
            for field in ["annotations", "labels"].into_iter().filter(|it| set.template["metadata"].has(it)) {
                template.entry("metadata").set(field, &set.template["metadata"][field]);
            }
            let mut fields = map! { "count" => set.count, "name" => &set.name, "template" => template };
            set.min_count.into_iter().for_each(|least| fields.set("minCount", least));
            fields
        };
        let mut spec = map! {
            "active" => true,
            "podSets" => Value::from_iter(self.sets.iter().map(pod_set)),
            "priority" => Route::priority_of(cluster, object, &self.sets),
            "queueName" => object.labels()[QUEUE_NAME].str(),
        };
        let served = cluster.served_versions(&WORKLOAD);
        let is_v1beta1 = !served.is_empty() && served.iter().all(|version| version != "v1beta2");
        let of_pods =
            self.sets.iter().map(|set| ("scheduling.k8s.io", "PriorityClass", &set.spec()["priorityClassName"]));
        let mut classes =
            [(GROUP, "WorkloadPriorityClass", &object.labels()[PRIORITY_CLASS])].into_iter().chain(of_pods);
        match classes.find(|(.., name)| !name.is_empty()) {
            Some((.., name)) if is_v1beta1 => spec.set("priorityClassName", name),
            Some((group, kind, name)) => {
                spec.set("priorityClassRef", map! { "group" => group, "kind" => kind, "name" => name });
            }
            None => {}
        }
        let api_version = format!("{GROUP}/{}", if is_v1beta1 { "v1beta1" } else { "v1beta2" });
        map! { "apiVersion" => api_version, "kind" => "Workload", "metadata" => metadata, "spec" => spec }
    }
}
