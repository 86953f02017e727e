//! Kueue (sigs.k8s.io/kueue), after v0.19.2. It reads the API versions v1beta1 and v1beta2.

mod admission;
mod ask;
mod assignment;
mod config;
mod decision;
mod demand;
mod devices;
mod fair_sharing;
mod field;
mod flavor;
mod integration;
mod job;
mod ledger;
mod names;
mod own;
mod pod_sets;
mod preemption;
mod queues;
mod quotas;
mod reasons;
mod resume;
mod route;
mod schedule;
mod slots;
mod suitability;
mod topology;
mod tree;
mod webhooks;
mod workloads;
mod writes;

use std::sync::Arc;

use podfate_admission::webhook;
use podfate_cluster::Role::Capacity;
use podfate_cluster::{Cluster, KindInfo};

use crate::addon::{Addon, Extensions};
use config::Config;
pub(crate) use config::config_map_of;
pub use config::trim as trim_kueue_config;
use names::{CLUSTER_QUEUE, GROUP, LOCAL_QUEUE};
pub use topology::{confining_label, packing_gap};

static KINDS: [KindInfo; 8] = [
    KindInfo::cluster(GROUP, "AdmissionCheck", Capacity, &[]).with_status(&["conditions"]),
    KindInfo::cluster(GROUP, "ClusterQueue", Capacity, &[]).with_status(&["flavorsReservation", "pendingWorkloads"]),
    KindInfo::cluster(GROUP, "Cohort", Capacity, &[]),
    KindInfo::cluster(GROUP, "ResourceFlavor", Capacity, &[]),
    KindInfo::cluster(GROUP, "Topology", Capacity, &[]),
    KindInfo::cluster(GROUP, "WorkloadPriorityClass", Capacity, &[]),
    KindInfo::namespaced(GROUP, "LocalQueue", Capacity, &[]),
    KindInfo::namespaced(GROUP, "Workload", Capacity, &[]).with_status(&["admission", "conditions", "reclaimablePods"]),
];

pub(crate) struct Kueue;

impl Addon for Kueue {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        let served = webhook::endpoints(cluster).find(webhooks::is_kueues);
        let has_queues = !cluster.all(&LOCAL_QUEUE).is_empty() || !cluster.all(&CLUSTER_QUEUE).is_empty();
        if served.is_none() && !has_queues {
            if !cluster.knows_all(&LOCAL_QUEUE) {
                into.queues.push(Box::new(admission::Unseen));
            }
            return;
        }
        let config = Arc::new(Config::of(cluster, served.as_ref()));
        into.webhooks.push(Box::new(webhooks::Webhooks::new(cluster, config.clone(), served.is_some())));
        into.controllers.insert(CLUSTER_QUEUE, Box::new(queues::Activation));
        into.queues.push(Box::new(admission::Scheduler::new(config)));
    }
}
