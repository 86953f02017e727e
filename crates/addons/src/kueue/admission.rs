//! Which objects Kueue decides on (`ReconcileGenericJob`, pkg/controller/jobframework).

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use podfate_cluster::Cluster;
use podfate_data::Value;
use podfate_finding::{Finding, Id};
use podfate_workload::{Admission, Candidate, Decision, Effect, Queue, Quota};

use super::config::Config;
use super::decision::{gap, held, unevaluated};
use super::integration::{self, Integration, Shape};
use super::job::{Index, Job};
use super::names::{FLAVOR, KUEUE, LOCAL_QUEUE, QUEUE_NAME, SUSPENDING_PARENT, label_path};
use super::pod_sets;
use super::queues::not_given;
use super::tree::Tree;
use super::workloads::Reader;

/// Kueue in a cluster that shows nothing of it, and may have it.
pub(super) struct Unseen;

impl Queue for Unseen {
    fn resume(&self, candidate: &Candidate) -> Option<Decision> {
        let Candidate { cluster, object, .. } = *candidate;
        let name = object.labels()[QUEUE_NAME].as_str().filter(|_| !cluster.settings().recreates)?;
        let findings = vec![not_given(cluster, &LOCAL_QUEUE, name).at(label_path(QUEUE_NAME), "")];
        match Integration::of(object) {
            Some(integration) => Some(unevaluated(integration, object, findings)),
            None => (!(candidate.children)(object).is_empty()).then(|| Decision { findings, ..Decision::default() }),
        }
    }
}

pub(super) struct Scheduler {
    config: Arc<Config>,
    index: OnceLock<Index>,
    /// Whether a thread has begun to build the index.
    is_begun: AtomicBool,
    workloads: Reader,
}

impl Scheduler {
    pub(super) fn new(config: Arc<Config>) -> Scheduler {
        Scheduler { config, index: OnceLock::new(), is_begun: AtomicBool::new(false), workloads: Reader::default() }
    }

    fn index(&self, cluster: &Cluster) -> &Index {
        if self.index.get().is_none() && self.is_begun.swap(true, Ordering::Relaxed) {
            self.workloads.read_ahead(cluster);
        }
        self.index.get_or_init(|| {
            let has_topology =
                |flavor: &&Value| flavor["spec"]["topologyName"].as_str().is_some() && self.config.is_topology_aware();
            let layouts =
                cluster.all(&FLAVOR).iter().filter(has_topology).map(|it| (it.name().into(), OnceLock::new()));
            Index { tree: Tree::of(cluster, self.workloads.batches(cluster)), layouts: layouts.collect() }
        })
    }

    /// The gaps for an object that Kueue seems to leave alone. Only a dry run shows that it does, where the configuration
    /// or the default LocalQueue is not known.
    fn doubts(&self, candidate: &Candidate) -> Option<Decision> {
        let (cluster, namespace) = (candidate.cluster, candidate.object.namespace());
        let is_first = candidate.owners.iter().all(|owner| Integration::of(owner).is_none());
        let settings = cluster.settings();
        if !is_first || settings.recreates || settings.observed && !settings.is_snapshot {
            return None;
        }
        let hides_default = settings.observed && !cluster.knows_all_in(&LOCAL_QUEUE, namespace);
        let gap =
            self.config.gap.clone().or_else(|| hides_default.then(|| not_given(cluster, &LOCAL_QUEUE, "default")))?;
        self.config
            .manages_namespace(cluster, namespace)
            .then(|| Decision { findings: vec![gap], ..Decision::default() })
    }
}

impl Queue for Scheduler {
    fn resume(&self, candidate: &Candidate) -> Option<Decision> {
        let (Candidate { cluster, object, owners, .. }, config) = (*candidate, &*self.config);
        let Some(integration) = Integration::enabled(config, object) else {
            let is_queued = object.labels().has(QUEUE_NAME) && config.is_external(object);
            let message = || format!("the operator of this {} makes its own Workload for Kueue", object["kind"].str());
            return is_queued
                .then(|| Decision { findings: vec![gap(message(), label_path(QUEUE_NAME))], ..Decision::default() });
        };
        let is_held = match integration.shape {
            Shape::Pod => integration.is_suspended(object),
            _ => integration::is_held(config, cluster, object, owners),
        };
        if !is_held {
            return self.doubts(candidate);
        }
        let sets = pod_sets::of(integration, object);
        let is_stopped = match integration.shape {
            Shape::Deployment => return None,
            Shape::StatefulSet if object["spec"]["template"].annotations()[SUSPENDING_PARENT] != "statefulset" => {
                return None;
            }
            Shape::StatefulSet | Shape::LeaderWorkerSet => {
                sets.iter().any(|set| set.template.annotations().has(SUSPENDING_PARENT))
            }
            _ => integration.is_suspended(object),
        };
        if !config.manages_namespace(cluster, object.namespace()) {
            let message = format!("Kueue does not manage the namespace {}, so nothing resumes it", object.namespace());
            let finding = Finding::error(Id::QueueNeverAdmits, message).by(KUEUE).at(label_path(QUEUE_NAME), "");
            return is_stopped.then(|| held(Admission::default(), vec![finding.help("Remove the label.")]));
        }
        let mut job = Job { config, index: self.index(cluster), candidate, integration, sets };
        let mut decision = job.decide(is_stopped)?;
        let is_released = matches!(decision.effect, Effect::Released { .. });
        decision.writes = (is_released && (candidate.is_watched)(&config.webhooks)).then(|| job.writes());
        if let Some(gap) = config.gap.as_ref().filter(|_| !cluster.settings().recreates) {
            // Requests may be left out or transformed, so only a fault of the queue itself is certain.
            decision.findings.iter_mut().filter(|it| it.id != Id::QueueBroken).for_each(Finding::doubt);
            decision.findings.push(gap.clone());
        }
        Some(decision)
    }

    fn quotas(&self, cluster: &Cluster) -> Vec<Quota> {
        super::quotas::of(&self.index(cluster).tree)
    }
}
