//! The cluster's GPUs and its queues' quotas, beside what the judged workloads want and do not have yet.

use podfate_cluster::{NODE, POD, PodSet};
use podfate_data::resources::{self, ResourceList};
use podfate_data::{ObjectKey, Quantity, Text, Value, map};
use podfate_finding::{Evidence, Id, Phase};
use podfate_scheduler::Snapshot;
pub use podfate_scheduler::{Count, Stock, is_gpu};
pub use podfate_workload::Quota;

use crate::engine::Engine;
use crate::fate::{Admission, Fate, Wish};

/// What an overview needs of one fate.
pub struct Applicant {
    wish: Wish,
    queue: Option<Admission>,
    /// Whether its rollout waits for a pod beyond those that it has.
    is_surging: bool,
}

/// A queue's quota, and what is wanted of it.
pub struct WantedQuota {
    /// The quota.
    pub quota: Quota,
    /// What is wanted in this flavor, or in a queue with no other.
    pub wanted: Quantity,
    /// What is wanted in this flavor or another.
    pub wanted_anywhere: Quantity,
}

/// The room in a cluster.
#[derive(Default)]
pub struct Overview {
    /// The GPUs, by pool.
    pub gpus: Vec<Stock>,
    /// Whether the cluster's pods are all known. If not, more GPUs may be in use.
    pub knows_pods: bool,
    /// The quotas, with those of one queue together.
    pub quotas: Vec<WantedQuota>,
}

impl Applicant {
    /// `None` if the subject of `fate` asks for no pod.
    pub fn of(fate: &Fate) -> Option<Applicant> {
        let is_surging = fate.evidence(Phase::Scheduler).any(|it| *it == Evidence::Failed(Id::RolloutStuck));
        let applicant = || Applicant { wish: fate.wish.clone(), queue: fate.queue.clone(), is_surging };
        (!fate.wish.is_empty()).then(applicant)
    }

    /// The pods that have no node yet, in the stage that needs the most GPUs.
    fn waiting(&self, snapshot: Option<&Snapshot>) -> Vec<PodSet> {
        let gpus = |sets: &&Vec<PodSet>| {
            let amounts = sets.iter().flat_map(|set| gpus_of(&set.pod).into_values().map(|each| each.times(set.count)));
            amounts.fold(Quantity::ZERO, |sum, amount| sum + amount)
        };
        let mut sets = self.wish.stages.iter().max_by_key(gpus).cloned().unwrap_or_default();
        if let Some((snapshot, owner)) = snapshot.zip(self.wish.owner.as_ref()) {
            let labelled = self.wish.labels.iter().flat_map(|it| snapshot.pods_matching(&owner.namespace, it));
            let named = sets.iter().flat_map(|set| snapshot.pods_of(&ObjectKey::of(&set.pod)));
            let mut bound = Vec::from_iter(labelled.chain(named).chain(snapshot.pods_of(owner)));
            bound.sort_unstable();
            bound.dedup();
            for set in &mut sets {
                // A webhook that was not evaluated may have given the bound pods other CPUs and memory.
                let own = gpus_of(&set.pod);
                bound.retain(|id| {
                    let is_one = set.count > 0 && gpus_of(&snapshot.pod(*id).pod) == own;
                    set.count -= i64::from(is_one);
                    !is_one
                });
                set.count = set.count.max(self.is_surging.into());
            }
        }
        sets.retain(|set| set.count > 0);
        // The flavor that a queue picks later may bring tolerations.
        for set in sets.iter_mut().filter(|_| self.queue.as_ref().is_some_and(|queue| !queue.admitted)) {
            set.pod.entry("spec").entry("tolerations").push(map! { "operator" => "Exists" });
        }
        sets
    }
}

impl Engine {
    /// The room that the cluster has now, and what `applicants` want of it.
    pub fn overview(&self, applicants: &[Applicant]) -> Overview {
        let snapshot = self.snapshot().filter(|_| !self.all(&NODE).is_empty());
        let unwanted = |quota| WantedQuota { quota, wanted: Quantity::ZERO, wanted_anywhere: Quantity::ZERO };
        let mut quotas = Vec::from_iter(self.queues.iter().flat_map(|queue| queue.quotas(self)).map(unwanted));
        let mut waiting = Vec::new();
        for applicant in applicants {
            let sets = applicant.waiting(snapshot.as_ref());
            if let Some(admission) = applicant.queue.as_ref().filter(|_| !sets.is_empty()) {
                add_wanted(&mut quotas, admission, &sets);
            }
            waiting.extend(sets);
        }
        let gpus = snapshot.map(|snapshot| snapshot.gpus(&waiting)).unwrap_or_default();
        Overview { gpus, knows_pods: self.knows_all(&POD), quotas }
    }
}

fn gpus_of(pod: &Value) -> ResourceList {
    let mut requests = resources::of_pod(&pod["spec"], "requests");
    requests.retain(|resource, _| is_gpu(resource));
    requests
}

fn requests(sets: &[PodSet]) -> ResourceList {
    let mut total = ResourceList::new();
    for set in sets {
        let each = resources::of_pod(&set.pod["spec"], "requests");
        resources::add(&mut total, &each.into_iter().map(|(name, each)| (name, each.times(set.count))).collect());
    }
    total
}

fn add_wanted(quotas: &mut [WantedQuota], admission: &Admission, sets: &[PodSet]) {
    let is_own = |it: &&mut WantedQuota| it.quota.by == admission.by && it.quota.queue == admission.cluster_queue;
    let mut own = Vec::from_iter(quotas.iter_mut().filter(is_own));
    if admission.free.is_empty() {
        for (resource, amount) in requests(sets) {
            let mut flavors = Vec::from_iter(own.iter_mut().filter(|it| it.quota.resource == resource));
            match flavors.as_mut_slice() {
                [only] => only.wanted += amount,
                all => all.iter_mut().for_each(|it| it.wanted_anywhere += amount),
            }
        }
        return;
    }
    for row in own {
        let slot: (Text, Text) = (row.quota.flavor.clone(), row.quota.resource.clone());
        row.wanted += match (admission.free.get(&slot), admission.usage.get(&slot)) {
            // This leaves out what the workload holds already.
            (Some([before, after]), _) if admission.preempts.is_empty() => (*before - *after).max(Quantity::ZERO),
            (_, usage) => usage.copied().unwrap_or_default(),
        };
    }
}
